//! ZX0: another project's decompressor gives each input back, and so do ours on emulators.

use iz80::{Machine, PlainMachine, Reg16};
use romsmith::output::{Output, OutputOptions, render};
use romsmith::source::MemoryFiles;
use romsmith::{Options, assemble, assemble_text};
use romsmith_tests::{Random, image, shown};
use romsmith_toolbox::read::read;

const TEXT: &[u8] = include_bytes!("../../LICENSE-APACHE");
const LIBRARY: &str = " include \"romsmith/zx0.inc\"\n";

/// The image of a source that can name the file `data`, or its errors.
fn build(source: &str, data: &[u8], options: &Options) -> Result<Vec<u8>, String> {
    let mut files = MemoryFiles::default();
    files.insert("main.asm", source).insert("data", data);
    let result = assemble(&["main.asm".into()], options, &mut files).into_result();
    result.map(|it| it.raw()).map_err(|why| shown(&why))
}

fn compress(data: &[u8]) -> Vec<u8> {
    build(" inczx0 \"data\"", data, &Options::for_cpu("65816")).unwrap()
}

fn decompress(mut stream: &[u8]) -> Vec<u8> {
    let data = zx0decompress::decompress(&mut stream).unwrap();
    assert!(stream.is_empty(), "there are bytes after the end mark");
    data
}

fn noise(size: usize, values: u64) -> Vec<u8> {
    let mut random = Random(size as u64);
    (0..size).map(|_| (random.bits() % values) as u8).collect()
}

/// Inputs of at most 8 KiB, with lengths and offsets on both sides of a byte's worth.
fn samples() -> Vec<Vec<u8>> {
    let mut all = vec![TEXT[..8000].into(), noise(8000, 256), noise(2000, 3), vec![0; 8000]];
    for size in [1, 2, 3, 127, 128, 129, 255, 256, 257, 258, 512, 513] {
        all.extend([vec![7; size], noise(size, 256), noise(size, 256).repeat(2)]);
    }
    // Records that differ in one byte, so that an offset is repeated.
    all.push((0..=255).flat_map(|it| [1, 2, it, 4, 5]).collect());
    all
}

/// The last copy has the largest offset.
fn far_copy() -> Vec<u8> {
    [noise(40, 256), vec![0; 32_600], noise(40, 256)].concat()
}

#[test]
fn another_decompressor_gives_the_input_back() {
    let too_far = [noise(40, 256), vec![0; 32_601], noise(40, 256)].concat();
    assert!(compress(&far_copy()).len() + 30 < compress(&too_far).len());
    let small = (1..300).map(|size| noise(size, 1 + size as u64 % 5));
    let blocks = [noise(65_537, 256), noise(9_000, 256).repeat(16)];
    for data in samples().into_iter().chain(small).chain(blocks).chain([far_copy(), too_far]) {
        let stream = compress(&data);
        assert!(decompress(&stream) == data, "{} bytes", data.len());
        assert!(read(&stream, Output::Zx0).unwrap().blocks[0].bytes == data);
    }
}

#[test]
fn streams_are_as_short_as_those_of_other_compressors() {
    // The example in the documentation of `zx0decompress`.
    assert_eq!(compress(b"ABRA ABRACADABRA").len(), 14);
    // salvador 1.4.2 makes 4223 bytes of it.
    assert!(compress(TEXT).len() <= 4223 * 1001 / 1000);
}

#[test]
fn inczx0_takes_a_part_of_a_file_and_refuses_an_empty_one() {
    let z80 = Options::for_cpu("z80");
    let built = build(" inczx0 \"data\", 2, 5\n db $rsize", b"0123456789", &z80).unwrap();
    let (size, stream) = built.split_last().unwrap();
    assert_eq!((*size, decompress(stream)), (5, b"23456".into()));
    let message = build(" inczx0 \"data\"", b"", &z80).unwrap_err();
    assert!(
        message.contains("no bytes to compress") && message.contains("main.asm:1"),
        "{message}"
    );
}

#[test]
fn the_output_is_the_raw_image_compressed() {
    let source = " org $100\n db 1,2\n org $200\n db 3";
    let assembly = assemble_text(source, &Options::for_cpu("z80")).into_result().unwrap();
    let file = render(Output::Zx0, &assembly, &OutputOptions::default()).unwrap().bytes;
    assert_eq!(decompress(&file), assembly.raw());
    let read = |bytes: &[u8]| read(bytes, Output::Zx0);
    assert!(read(&file[..file.len() - 1]).is_err());
    assert!(read(&[&file[..], &[0]].concat()).is_err());
}

#[test]
fn work_is_charged_once_and_in_proportion_to_the_size() {
    let with_work = |source, data: &[u8], work| {
        let mut options = Options::for_cpu("65816");
        options.limits.work = work;
        build(source, data, &options)
    };
    let message = with_work(" inczx0 \"data\"", TEXT, 1_000_000).unwrap_err();
    assert!(message.contains("limit of 1000000 steps"), "{message}");
    let often = " if late > 0\n rept 20\n inczx0 \"data\"\n endr\n endif\nlate equ 1";
    with_work(often, TEXT, 5_000_000).unwrap();

    let growing_runs = (0..250).flat_map(|length| [vec![0; length], vec![1]].concat()).collect();
    let two_runs = [vec![0; 10_000], vec![1], vec![0; 20_000]].concat();
    let mut fibonacci = (vec![0], vec![0, 1]);
    while fibonacci.1.len() < 20_000 {
        fibonacci = (fibonacci.1.clone(), [fibonacci.1, fibonacci.0].concat());
    }
    for data in [growing_runs, two_runs, fibonacci.1, b"ab".repeat(15_000), noise(8_000, 2)] {
        let stream = with_work(" inczx0 \"data\"", &data, 1_500 * data.len() as u64).unwrap();
        assert!(decompress(&stream) == data);
    }
}

/// Where the Z80 and the 6502 unpack to. It is not the start of a page.
const TARGET: usize = 0x4081;

#[track_caller]
fn assert_holds_only(memory: &[u8], data: &[u8]) {
    assert!(memory[..data.len()] == *data, "{} bytes were not unpacked", data.len());
    assert_eq!(memory[data.len()], 0xEE, "it wrote past the end");
}

#[test]
fn the_z80_unpacks() {
    let source = format!(
        " ld sp,0\n ld hl,packed\n ld de,{TARGET}\n call zx0.unpack\n halt\n{LIBRARY}packed: inczx0 \"data\""
    );
    for data in samples().into_iter().chain([far_copy()]) {
        let rom = build(&source, &data, &Options::for_cpu("z80")).unwrap();
        let (mut machine, mut cpu) = (PlainMachine::new(), iz80::Cpu::new_z80());
        (0..=0xFFFF).for_each(|at| machine.poke(at, *rom.get(at as usize).unwrap_or(&0xEE)));
        let halts = |_| {
            cpu.execute_instruction(&mut machine);
            cpu.is_halted()
        };
        assert!((0..1_000_000).any(halts));
        let memory: Vec<u8> = (0..=0xFFFF).map(|at| machine.peek(at)).collect();
        assert_holds_only(&memory[TARGET..], &data);
        let ends = [Reg16::HL, Reg16::DE, Reg16::SP].map(|it| cpu.registers().get16(it) as usize);
        assert_eq!(ends, [rom.len(), TARGET + data.len(), 0]);
    }
}

struct Memory(Vec<u8>);

#[rustfmt::skip]
impl emulator_6502::Interface6502 for Memory {
    fn read(&mut self, address: u16) -> u8 { self.0[address as usize] }
    fn write(&mut self, address: u16, byte: u8) { self.0[address as usize] = byte }
}

#[test]
fn the_6502_unpacks() {
    let program = format!(
        " lda #<packed\n sta zx0.source\n lda #>packed\n sta zx0.source+1
          lda #<{TARGET}\n sta zx0.target\n lda #>{TARGET}\n sta zx0.target+1
          jsr zx0.unpack\n inc $ff\ndone: jmp done\n{LIBRARY}packed: inczx0 \"data\"\n"
    );
    let with_regions = format!(" region code, $200, $3000\n region zp, $10, $20, ram\n{program}");
    let without = format!("zx0_variables equ $10\n org $200\n{program}");
    let inputs = samples().into_iter().chain([far_copy()]);
    for (data, source) in inputs.zip([with_regions, without].iter().cycle()) {
        let rom = build(source, &data, &Options::for_cpu("6502")).unwrap();
        let mut memory = Memory(vec![0xEE; 0x10000]);
        memory.0[0x200..][..rom.len()].copy_from_slice(&rom);
        let mut cpu = emulator_6502::MOS6502::new_start(0x200);
        let is_done = |_| {
            cpu.execute_instruction(&mut memory);
            memory.0[0xFF] != 0xEE
        };
        assert!((0..1_000_000).any(is_done));
        assert_holds_only(&memory.0[TARGET..], &data);
        let word = |at: usize| usize::from(memory.0[at]) + 256 * usize::from(memory.0[at + 1]);
        assert_eq!(word(0x12), TARGET + data.len());
        assert!(memory.0[..word(0x10)].ends_with(&compress(&data)));
    }
}

/// A screen and a clock that do nothing.
struct Idle;

#[rustfmt::skip]
impl gameboy_core::PixelMapper for Idle {
    fn map_pixel(&mut self, _: usize, _: gameboy_core::Color) {}
    fn cgb_map_pixel(&mut self, _: usize, _: gameboy_core::CGBColor) {}
}

#[rustfmt::skip]
impl gameboy_core::RTC for Idle {
    fn get_current_time(&self) -> u64 { 0 }
}

#[test]
fn the_sm83_unpacks() {
    // The header says MBC1 with 8 KiB of RAM, whose last byte is cleared at the end.
    let source = format!(
        " region code, 0, $8000\n org $100\n jp start\n ds $147-$,0\n db 2,0,2\n ds $150-$,0
start: di\n ld a,$0a\n ld (0),a\n ld hl,packed\n ld de,$a000\n call zx0.unpack
          xor a\n ld ($bfff),a\ndone: jr done\npacked: inczx0 \"data\"\n{LIBRARY}"
    );
    for data in samples() {
        let mut rom = build(&source, &data, &Options::for_cpu("sm83")).unwrap();
        rom.resize(0x8000, 0);
        let mut gameboy = gameboy_core::Gameboy::from_rom(rom, Box::new(Idle)).unwrap();
        gameboy.get_cartridge_mut().get_ram_mut().fill(0xEE);
        let is_done = |_| {
            gameboy.emulate(&mut Idle);
            gameboy.get_cartridge().get_ram()[0x1FFF] == 0
        };
        assert!((0..1_000_000).any(is_done));
        assert_holds_only(gameboy.get_cartridge().get_ram(), &data);
    }
}

#[test]
fn the_library_takes_no_room_unless_it_is_called() {
    let regions = " region code, $200, $1000\n region zp, 0, 4, ram\n";
    for cpu in ["z80", "r800", "sm83", "6502", "65c02"] {
        for source in [[regions, LIBRARY, LIBRARY], [LIBRARY, LIBRARY, regions]] {
            assert_eq!(image(&(source.concat() + " db 1"), &Options::for_cpu(cpu)), [1], "{cpu}");
        }
    }
}

#[test]
fn the_library_says_what_it_lacks() {
    for (cpu, cause) in [("6809", "only for the Z80"), ("6502", "`zx0_variables`")] {
        let message = build(LIBRARY, b"", &Options::for_cpu(cpu)).unwrap_err();
        assert!(message.contains(cause) && message.matches("error:").count() == 1, "{message}");
    }
}

#[test]
fn a_symbol_can_still_be_named_region() {
    let source = "region equ 1\n db $defined(region), $defined(region code), $defined(regions)";
    assert_eq!(image(source, &Options::for_cpu("z80")), [1, 0, 0]);
}
