//! Runs each image on an emulated CPU, and reads what it shows.

use example_firmware::{MZ700_TAPE, apple1, apple1_keystrokes, mz700, pc8801};
use iz80::{Machine, PlainMachine, Reg16};
use mos6502::instruction::Nmos6502;
use mos6502::memory::Bus;

const MOST_STEPS: usize = 200_000;

/// The rows that every machine should show.
fn expected_rows() -> Vec<String> {
    let primes: Vec<u32> = (2..256).filter(|n| (2..*n).all(|divisor| n % divisor != 0)).collect();
    let rows = primes.chunks(10).map(|row| row.iter().map(|prime| format!("{prime:4}")).collect());
    ["PRIMES BELOW 256".into()].into_iter().chain(rows).collect()
}

/// The memory of a Z80 machine once the program has reached `finished`.
fn run_z80(image: &[u8], load: u16, entry: u16, finished: u16) -> PlainMachine {
    let mut machine = PlainMachine::new();
    (0..=u16::MAX).for_each(|address| machine.poke(address, 0x55));
    image.iter().zip(load..).for_each(|(&byte, address)| machine.poke(address, byte));
    let mut cpu = iz80::Cpu::new_z80();
    cpu.registers().set_pc(entry);
    cpu.registers().set16(Reg16::SP, load);
    for _ in 0..MOST_STEPS {
        if cpu.registers().pc() == finished {
            return machine;
        }
        cpu.execute_instruction(&mut machine);
    }
    panic!("the program does not finish");
}

/// The 25 rows of a screen, without the blank ones at its end.
fn screen(
    machine: &mut PlainMachine,
    start: u16,
    columns: u16,
    row_size: u16,
    shown: fn(u8) -> char,
) -> Vec<String> {
    let mut text = String::new();
    for row in 0..25 {
        text.extend(
            (0..columns).map(|column| shown(machine.peek(start + row * row_size + column))),
        );
        text.push('\n');
    }
    text.trim_end().lines().map(|row| row.trim_end().into()).collect()
}

#[test]
fn the_mz700_tape_shows_the_primes_in_white_on_blue() {
    let word = |offset: usize| u16::from_le_bytes([MZ700_TAPE[offset], MZ700_TAPE[offset + 1]]);
    assert_eq!(&MZ700_TAPE[1..8], b"PRIMES\r");
    assert_eq!(&MZ700_TAPE[128..], mz700::IMAGE);
    let mut machine = run_z80(&MZ700_TAPE[128..], word(0x14), word(0x16), mz700::symbols::FINISHED);
    let display_code = |code| match code {
        0 => ' ',
        1..=26 => char::from(b'A' + code - 1),
        0x20..=0x29 => char::from(b'0' + code - 0x20),
        _ => '?',
    };
    assert_eq!(screen(&mut machine, 0xD000, 40, 40, display_code), expected_rows());
    assert!((0xD800..0xD800 + 1000).all(|address| machine.peek(address) == 0x71));
}

#[test]
fn the_pc8801_shows_the_primes_and_keeps_its_attributes() {
    let mut machine =
        run_z80(pc8801::IMAGE, pc8801::LOAD, pc8801::ENTRY, pc8801::symbols::FINISHED);
    assert_eq!(screen(&mut machine, 0xF3C8, 80, 120, char::from), expected_rows());
    assert!((80..120).all(|offset| machine.peek(0xF3C8 + offset) == 0x55));
}

/// Memory, and a display that is busy for a moment after each character.
struct Apple1 {
    memory: Vec<u8>,
    is_busy: bool,
    rows: Vec<String>,
}

impl Bus for Apple1 {
    fn get_byte(&mut self, address: u16) -> u8 {
        match address {
            0xD012 => u8::from(std::mem::take(&mut self.is_busy)) << 7,
            _ => self.memory[usize::from(address)],
        }
    }

    fn set_byte(&mut self, address: u16, value: u8) {
        if address != 0xD012 {
            return self.memory[usize::from(address)] = value;
        }
        assert!(!std::mem::replace(&mut self.is_busy, true), "the display was busy");
        let row = self.rows.last_mut().unwrap();
        row.extend((value != b'\r').then_some(char::from(value)));
        if value == b'\r' || row.len() == 40 {
            self.rows.push(String::new());
        }
    }
}

#[test]
fn the_apple1_shows_the_primes_once_the_c_code_has_typed_them_in() {
    let mut buffer = [0; 2000];
    let keys = str::from_utf8(apple1_keystrokes(&mut buffer).unwrap()).unwrap();
    let hex = |digits: &str| usize::from_str_radix(digits, 16).unwrap();
    let (lines, start) = keys.trim().rsplit_once('\r').unwrap();
    let mut memory = vec![0x55; 0x1_0000];
    for (address, bytes) in lines.split('\r').map(|line| line.split_once(": ").unwrap()) {
        bytes.split(' ').zip(hex(address)..).for_each(|(byte, at)| memory[at] = hex(byte) as u8);
    }
    assert_eq!(&memory[apple1::LOAD.into()..][..apple1::SIZE], apple1::IMAGE);

    let machine = Apple1 { memory, is_busy: false, rows: vec![String::new()] };
    let mut cpu = mos6502::cpu::CPU::new(machine, Nmos6502);
    cpu.registers.program_counter = hex(start.strip_suffix('R').unwrap()) as u16;
    let in_monitor = (0..MOST_STEPS).any(|_| {
        cpu.single_step();
        cpu.registers.program_counter == 0xFF1F
    });
    assert!(in_monitor, "the program does not finish");
    assert_eq!(cpu.memory.rows, expected_rows());
}
