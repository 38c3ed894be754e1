//! Runs each image on an emulated CPU, and reads what it shows.

use example_firmware::{MZ700_TAPE, apple1, apple1_keystrokes, mz700};
use romsmith_test::Bench;

fn bench(image: &str) -> Bench {
    romsmith_test::project!("asm.toml").bench(image)
}

/// The rows that every machine should show.
fn expected_rows() -> Vec<String> {
    let primes: Vec<u32> = (2..256).filter(|n| (2..*n).all(|divisor| n % divisor != 0)).collect();
    let rows = primes.chunks(10).map(|row| row.iter().map(|prime| format!("{prime:4}")).collect());
    ["PRIMES BELOW 256".into()].into_iter().chain(rows).collect()
}

/// The same as 25 rows of so many columns.
fn expected_screen(columns: usize) -> Vec<u8> {
    let rows = expected_rows().into_iter().chain(std::iter::repeat(String::new()));
    rows.take(25).flat_map(|row| format!("{row:columns$}").into_bytes()).collect()
}

#[test]
fn the_mz700_shows_the_primes_in_white_on_blue() {
    assert_eq!((&MZ700_TAPE[1..8], &MZ700_TAPE[128..]), (&b"PRIMES\r"[..], &mz700::IMAGE[..]));
    let display_code = |character: u8| match character {
        b'A'..=b'Z' => character - b'A' + 1,
        b'0'..=b'9' => character - b'0' + 0x20,
        _ => 0,
    };
    let expected: Vec<u8> = expected_screen(40).into_iter().map(display_code).collect();
    let mut z80 = bench("mz700");
    z80.reset().run_to("finished");
    assert_eq!(z80.read("screen", 1000), expected);
    assert_eq!(z80.read("colours", 1000), [0x71; 1000]);
}

#[test]
fn the_pc8801_shows_the_primes_and_keeps_its_attributes() {
    let mut z80 = bench("pc8801");
    z80.write("screen", [0x55; 25 * 120]).reset().run_to("finished");
    let expected = expected_screen(80);
    let rows = expected.chunks(80).flat_map(|row| [row, &[0x55; 40]].concat());
    assert_eq!(z80.read("screen", 25 * 120), rows.collect::<Vec<_>>());
}

#[test]
fn the_apple1_shows_the_primes_and_returns_to_the_monitor() {
    let mut m6502 = bench("apple1");
    let shown = m6502.record(0xD012);
    m6502.input(0xD012, [0]).reset().run_to(0xFF1F);
    let rows = expected_rows();
    assert_eq!(shown.take(), format!("{}\r{}", rows[0], rows[1..].concat()).as_bytes());
}

#[test]
fn the_c_code_types_the_image_into_the_apple1() {
    let mut buffer = [0; 2000];
    let keys = str::from_utf8(apple1_keystrokes(&mut buffer).unwrap()).unwrap();
    let lines = apple1::IMAGE.chunks(8).zip((apple1::LOAD..).step_by(8)).map(|(bytes, address)| {
        let bytes: String = bytes.iter().map(|byte| format!(" {byte:02X}")).collect();
        format!("\r{address:04X}:{bytes}")
    });
    assert_eq!(keys, format!("{}\r{:04X}R\r", lines.collect::<String>(), apple1::ENTRY));
}
