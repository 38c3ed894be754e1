//! The formats that hold an image, against their descriptions and against the readers.

use romsmith::diagnostic::Diagnostic;
use romsmith::image::{Assembly, SymbolKind};
use romsmith::output::{Output, OutputOptions, Rendered, WavMachine};
use romsmith::{Detail, Options, assemble_text};
use romsmith_tests::{Random, bytes};
use romsmith_toolbox::read::{Contents, read};

fn assemble(cpu: &str, source: &str) -> Assembly {
    let options = Options::for_cpu(cpu).with_detail(Detail::Lines);
    assemble_text(source, &options).into_result().unwrap()
}

fn named(stem: &str) -> OutputOptions {
    OutputOptions::for_stem(stem)
}

fn render(output: Output, cpu: &str, source: &str) -> Result<Rendered, Diagnostic> {
    romsmith_toolbox::render(output, &assemble(cpu, source), &named("rom"))
}

fn file(output: Output, cpu: &str, source: &str) -> Vec<u8> {
    render(output, cpu, source).unwrap().bytes
}

fn text(output: Output, cpu: &str, source: &str) -> String {
    String::from_utf8(file(output, cpu, source)).unwrap()
}

#[test]
fn every_output_is_found_by_its_name_in_any_case() {
    for output in Output::ALL {
        assert_eq!(output.name().to_uppercase().parse(), Ok(output));
    }
    assert_eq!("S19".parse(), Ok(Output::Srec));
    assert!("mtz".parse::<Output>().unwrap_err().to_string().contains("did you mean `mzt`"));
}

#[test]
fn intel_hex_leaves_out_gaps_and_extends_addresses() {
    assert_eq!(
        text(Output::Hex, "z80", " org $30\n db 2,$33,$7a\n org $100\n db 1"),
        ":0300300002337A1E\n:0101000001FD\n:00000001FF\n"
    );
    assert_eq!(
        text(Output::Hex, "65816", " org $ffff\n db 1,2\n end $10000"),
        ":01FFFF000100\n:020000040001F9\n:0100000002FD\n:0400000500010000F6\n:00000001FF\n"
    );
}

#[test]
fn s_records_take_the_shortest_address() {
    assert_eq!(
        text(Output::Srec, "6809", " org $1200\n db 1,2"),
        "S0060000524F4D0B\nS10512000102E5\nS5030001FB\nS9031200EA\n"
    );
    assert_eq!(
        text(Output::Srec, "65816", " org $10000\n db 1"),
        "S0060000524F4D0B\nS20501000001F8\nS5030001FB\nS804010000FA\n"
    );
}

#[test]
fn paper_tape_has_the_frames_of_the_loaders() {
    let frames = |output, cpu, source| {
        let tape = file(output, cpu, source);
        assert!(tape.starts_with(&[0o200; 16]) && tape.ends_with(&[0o200; 16]));
        tape[16..tape.len() - 16].to_vec()
    };
    let source = " org 0o200\n dw 0o7300, 0o7402";
    assert_eq!(frames(Output::Rim, "im6100", source), [0o102, 0, 0o73, 0, 0o102, 1, 0o74, 2]);
    assert_eq!(frames(Output::BinTape, "im6100", source), [0o102, 0, 0o73, 0, 0o74, 2, 2, 0o73]);
    // A run into the next field needs a field frame, which the sum leaves out, and a new origin.
    assert_eq!(
        frames(Output::BinTape, "hd6120", " org 0o7777\n dw 1, 2"),
        [0o177, 0o77, 0, 1, 0o310, 0o100, 0, 0, 2, 4, 1]
    );
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    for (output, cpu, source, cause) in [
        (Output::Mzt, "im6100", " dw 1", "12-bit words"),
        (Output::T88, "im6100", " dw 1", "12-bit words"),
        (Output::Wav, "im6100", " dw 1", "12-bit words"),
        (Output::Rim, "z80", " nop", "8-bit units"),
        (Output::BinTape, "z80", " nop", "8-bit units"),
        (Output::Rim, "hd6120", " org 0o10000\n dw 1", "ends at 0o7777"),
        (Output::Mzt, "z80", " ds 65536", "holds 65535"),
        (Output::T88, "65816", " org $ffff\n dw 1", "runs to $10000"),
        (Output::Mzt, "65816", " db 1\n end $10000", "entry address is $10000"),
        (Output::Mzt, "z80", "", "empty image"),
    ] {
        let message = render(output, cpu, source).unwrap_err().message;
        assert!(message.contains(cause), "{output} for {cpu}: {message}");
    }
}

#[test]
fn a_tape_is_named_after_its_file_unless_that_is_not_ascii() {
    let assembly = assemble("z80", " nop");
    for (output, stem, name, warnings) in [
        (Output::Mzt, "game", "GAME", 0),
        (Output::T88, "longer-name", "LONGER", 0),
        (Output::Mzt, "ゲーム", "OUTPUT", 1),
        (Output::T88, "a\rb", "T88BIN", 1),
    ] {
        let tape = romsmith_toolbox::render(output, &assembly, &named(stem)).unwrap();
        assert_eq!(read(&tape.bytes, output).unwrap().blocks[0].name.as_deref(), Some(name));
        assert_eq!(tape.warnings.len(), warnings);
    }
}

#[test]
fn split_cuts_by_size_and_by_lane() {
    let parts = |split: &str, source| {
        let mut options = named("rom");
        options.split = Some(split.parse().unwrap());
        let rendered = romsmith_toolbox::render(Output::Bin, &assemble("z80", source), &options)?;
        let parts = rendered.parts.iter().map(|part| format!("{}={:?}", part.label, part.bytes));
        Ok::<_, Diagnostic>(parts.collect::<Vec<_>>().join(" "))
    };
    let source = " db 0,1,2,3,4";
    assert_eq!(parts("2", source).unwrap(), "0=[0, 1] 1=[2, 3] 2=[4]");
    assert_eq!(parts("Lanes = 2", source).unwrap(), "lane0=[0, 2, 4] lane1=[1, 3]");
    assert_eq!(parts("lanes=2,$2", source).unwrap(), "lane0.0=[0, 2] lane0.1=[4] lane1.0=[1, 3]");
    assert!(parts("2", " ds 16384").unwrap_err().message.contains("8192 files"));
    for wrong in ["0", "", "lanes", "lanes=0", "2,4", "chips=2"] {
        assert!(wrong.parse::<romsmith::output::Split>().is_err(), "{wrong}");
    }
}

#[test]
fn elf_symbols_keep_the_case_of_their_definitions() {
    let source = " call MUL8\nMul8 proc\n.nextBit: ret\nendp\nrow##2: nop\nUP equ 1";
    let elf = read(&file(Output::Elf, "z80", source), Output::Elf).unwrap();
    let names: Vec<_> = elf.symbols.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["Mul8", "Mul8.nextBit", "row2", "UP"]);
}

/// The numbers are those of `include/elf/z80.h` in binutils.
#[test]
fn elf_flags_tell_the_z80s_apart() {
    for (cpu, flags) in [("z80", 1), ("z180", 2), ("r800", 3), ("sm83", 5)] {
        let elf = file(Output::Elf, cpu, " nop");
        assert_eq!((&elf[18..20], &elf[36..40]), (&[220, 0][..], &[flags, 0, 0, 0][..]), "{cpu}");
    }
}

#[test]
fn elf_keeps_run_addresses_and_symbols() {
    let source = " org $100\n db 1\n org $d000, rel\ngo: nop\n ret\nt: dw 1\nn equ -2\n end go";
    let elf = read(&file(Output::Elf, "z80", source), Output::Elf).unwrap();
    let blocks: Vec<_> = elf.blocks.iter().map(|block| (block.load, block.run)).collect();
    assert_eq!((blocks, elf.entry), (vec![(0x100, 0x100), (0x101, 0xD000)], Some(0xD000)));
    let symbols: Vec<_> =
        elf.symbols.iter().map(|it| (&*it.name, it.value, it.size, it.kind)).collect();
    assert_eq!(
        symbols,
        [
            ("go", 0xD000, 2, SymbolKind::Code),
            ("t", 0xD002, 2, SymbolKind::Data),
            ("n", 0xFFFF_FFFE, 0, SymbolKind::Constant),
        ]
    );
}

/// The byte address of the first block, and all of them laid out with gaps filled.
fn laid_out(contents: &Contents, fill: &[u8]) -> (u64, Vec<u8>) {
    let mut blocks: Vec<_> = contents.blocks.iter().collect();
    blocks.sort_by_key(|block| block.load);
    let (start, mut image) = (blocks[0].load, Vec::new());
    for block in blocks {
        let gap = (block.load - start) as usize * contents.unit_bytes - image.len();
        image.extend(fill.iter().cycle().take(gap).chain(&block.bytes));
    }
    (start * contents.unit_bytes as u64, image)
}

#[track_caller]
fn reads_back(assembly: &Assembly, output: Output, options: &OutputOptions) {
    let file = romsmith_toolbox::render(output, assembly, options).unwrap().bytes;
    let (contents, fill) = (read(&file, output).unwrap(), assembly.fill_bytes());
    let image = (assembly.range().start * fill.len() as u64, assembly.raw());
    assert!(laid_out(&contents, &fill) == image, "{output} differs for {:?}", assembly.segments);
    assert_eq!(contents.warnings, [""; 0]);
}

/// Segments of random words, with and without gaps, some of which run elsewhere.
fn random_source(random: &mut Random, top: i64, word_bits: u32, longest: i64) -> String {
    let (mut source, mut address) = (String::new(), random.within(0..=top - 12 * longest));
    for _ in 0..random.within(1..=3) {
        source += &format!(" org {address}\n");
        if random.bits() & 3 == 0 {
            source += " org 0, rel\n";
        }
        let count = random.within(1..=longest);
        let words: Vec<_> =
            (0..count).map(|_| (random.bits() >> (64 - word_bits)).to_string()).collect();
        source += &format!(" dw {}\n", words.join(","));
        address += 2 * count + random.pick(&[0, 1, longest]);
    }
    source
}

#[test]
fn every_format_reads_back_as_the_image() {
    let mut random = Random(8);
    let anywhere = [Output::Elf, Output::Hex, Output::Srec];
    for (cpu, top, word_bits, own) in [
        ("z80", 0x1_0000, 16, &[Output::Mzt, Output::T88][..]),
        ("6809", 0x1_0000, 16, &[Output::Mzt]),
        ("65816", 0x1_0E00, 16, &[]),
        ("65816", 0x100_0000, 16, &[]),
        ("im6100", 0o10000, 12, &[Output::Rim, Output::BinTape]),
        ("hd6120", 0o100000, 12, &[Output::BinTape]),
    ] {
        for round in 0..40 {
            let assembly = assemble(cpu, &random_source(&mut random, top, word_bits, 300));
            for &output in anywhere.iter().chain(own) {
                let mut options = OutputOptions::default();
                options.debug = round % 2 == 0;
                reads_back(&assembly, output, &options);
            }
        }
    }
}

#[test]
fn a_t88_of_all_memory_takes_several_tags() {
    let assembly = assemble("z80", " ds 40000, 1\n ds 25536, 2");
    reads_back(&assembly, Output::T88, &named("big"));
}

#[test]
fn audio_reads_back_for_every_machine_and_polarity() {
    let mut random = Random(9);
    for (wav_machine, wav_invert) in [
        (WavMachine::Mz700, false),
        (WavMachine::Mz700, true),
        (WavMachine::Pc8801, true),
        (WavMachine::Pc8801Slow, false),
        (WavMachine::Pc8001, false),
    ] {
        let assembly = assemble("z80", &random_source(&mut random, 0x1_0000, 16, 60));
        let mut options = named("rom");
        options.wav_machine = wav_machine;
        options.wav_invert = wav_invert;
        reads_back(&assembly, Output::Wav, &options);
    }
}

#[test]
fn a_pulse_starts_high_unless_it_is_inverted() {
    for wav_invert in [false, true] {
        let mut options = named("rom");
        options.wav_invert = wav_invert;
        let wav =
            romsmith_toolbox::render(Output::Wav, &assemble("z80", " nop"), &options).unwrap();
        // After a header of 44 bytes, 240 and 264 microseconds are 12 samples each.
        let high: Vec<_> = wav.bytes[44..68].iter().map(|&sample| sample > 128).collect();
        assert_eq!(high, [[!wav_invert; 12], [wav_invert; 12]].concat());
    }
}

#[test]
fn tapes_with_several_blocks_are_read() {
    let tapes =
        |output| [" org $1200\n db 1,2", " org $3000\n db 3"].map(|it| file(output, "z80", it));
    let ([first, second], padding) = (tapes(Output::T88), vec![0x1A; 5]);
    // The second loses its signature and version, and the first its end tag.
    let t88 = [&first[..first.len() - 4], &bytes("7777 0100 00"), &second[30..]].concat();
    let mzt = [tapes(Output::Mzt).concat(), padding].concat();
    for (output, tape, warning) in
        [(Output::Mzt, mzt, "padding"), (Output::T88, t88, "does not start")]
    {
        let contents = read(&tape, output).unwrap();
        let blocks: Vec<_> = contents.blocks.iter().map(|it| (it.load, &it.bytes[..])).collect();
        assert_eq!(blocks, [(0x1200, &[1, 2][..]), (0x3000, &[3])]);
        assert!(contents.warnings[0].contains(warning), "{:?}", contents.warnings);
    }
}

#[test]
fn hex_is_read_as_other_tools_and_editors_save_it() {
    let text =
        "\u{feff}:020000021000ec\r\n\r\n:02ffff000102fd \r:0400000310000005E4\n:00000001FF\n\x1a";
    let contents = read(text.as_bytes(), Output::Hex).unwrap();
    let blocks: Vec<_> = contents.blocks.iter().map(|it| (it.load, &it.bytes[..])).collect();
    assert_eq!(blocks, [(0x1_FFFF, &[1][..]), (0x1_0000, &[2])]);
    assert_eq!(contents.entry, Some(0x1_0005));
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let good = |output| {
        file(
            output,
            if output == Output::BinTape { "im6100" } else { "z80" },
            " org $200\n dw $900",
        )
    };
    let changed = |output, at: usize, byte| {
        let mut file = good(output);
        file[at] = byte;
        (output, file)
    };
    let cut = |output, length: usize| (output, good(output)[..length].to_vec());
    for ((output, file), cause) in [
        (changed(Output::Mzt, 0x12, 3), "it has 2 of its 3 bytes"),
        (changed(Output::Mzt, 0x12, 1), "the header of block 2"),
        (changed(Output::T88, 0x7F, 0), "record for $0200, the checksum is $00 and should be $F5"),
        (changed(Output::T88, 0x7A, 0), "in the address record"),
        (cut(Output::T88, 0x83), "without an end tag"),
        (changed(Output::Hex, 9, b'1'), "line 1: the checksum is $F3 and should be $E3"),
        (changed(Output::Hex, 2, b'3'), "line 1: it has 7 bytes, and its count asks for 8"),
        (cut(Output::Hex, 16), "no end record"),
        (changed(Output::Srec, 25, b'1'), "line 2: the checksum"),
        (changed(Output::BinTape, 19, 1), "the checksum is 0o0154 and should be 0o0155"),
        (cut(Output::BinTape, 22), "no trailer"),
        (changed(Output::Elf, 0x46, 1), "segment 0 runs past the end"),
        (cut(Output::Wav, 100), "read"),
    ] {
        let message = read(&file, output).unwrap_err().message;
        assert!(message.contains(cause), "{output}: {message}");
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let mut random = Random(10);
    for output in Output::ALL.into_iter().filter(|it| it.is_image()) {
        let cpu = if matches!(output, Output::Rim | Output::BinTape) { "im6100" } else { "z80" };
        let machine = match output {
            Output::Tap | Output::Sna => Some("zx48"),
            Output::Sms | Output::Nes => Some(output.name()),
            Output::Rom => Some("msx"),
            Output::Gb => Some("gameboy"),
            Output::Prg => Some("c64"),
            Output::Crt => Some("c64-cartridge"),
            _ => None,
        };
        let good = if let Some(machine) = machine {
            let mut options = Options::default();
            options.machine = Some(machine.into());
            let assembly = assemble_text(" nop", &options).into_result().unwrap();
            romsmith_toolbox::render(output, &assembly, &OutputOptions::default()).unwrap().bytes
        } else {
            let whole = file(output, cpu, " org $200\ngo: dw 1,2,3\n org $220\n dw 4\n end go");
            whole.into_iter().take(1000).collect()
        };
        for _ in 0..2000 {
            let mut damaged = good.clone();
            for _ in 0..random.within(1..=4) {
                let at = random.bits() as usize % damaged.len().min(*random.pick(&[64, 1000]));
                let any = random.bits() as u8;
                damaged[at] = *random.pick(&[0, 0xFF, b'0', any]);
            }
            damaged.truncate(random.bits() as usize % (damaged.len() * 4));
            if let Ok(contents) = read(&damaged, output) {
                assert!(contents.to_string().starts_with("format"));
            }
        }
    }
}
