//! What `machine` adds to an image. The expected bytes are those of each format's description.

use romsmith::image::Assembly;
use romsmith::output::{Output, OutputOptions, render};
use romsmith::source::MemoryFiles;
use romsmith::{Detail, Options, assemble};
use romsmith_tests::{Case, bytes, check_modes_agree, shown};
use romsmith_toolbox::read::read;

const BOARD: &str = "; A 6809 board
cpu 6809
outputs hex
fill 0
sizes 8K
field serial number 1 65535
field name text 4
field rom choice small large
[rom=small] region code, $E000, 8K
[rom=large] region code, $C000, 16K
region ram, 0, $7F00, ram
bytes $FFF0 \"ID\" serial name
bytes $FFFC @nmi @entry
";

/// `settings` is the machine, then header fields as `name=value`, then flags of the command.
fn case(settings: &str, source: &str) -> Case {
    let mut words = settings.split_whitespace();
    let machine = words.next().filter(|&it| it != "none");
    let mut case = Case { source: source.replace('|', "\n "), ..Case::default() };
    case.args.extend(machine.into_iter().flat_map(|it| ["--machine".into(), it.into()]));
    while let Some(word) = words.next() {
        match word {
            "--cpu" => case.cpu = words.next().unwrap().into(),
            "--syntax" => case.syntax = words.next().map(Into::into),
            _ if word.contains('=') => case.args.extend(["--header".into(), word.into()]),
            _ => case.args.push(word.into()),
        }
    }
    case.files.insert("board.machine".into(), BOARD.into());
    case
}

fn attempt(settings: &str, source: &str) -> Result<Assembly, String> {
    let case = case(settings, source);
    check_modes_agree(&case).unwrap();
    let options = case.options().0.with_detail(Detail::Lines);
    let outcome = assemble(&["main.asm".into()], &options, &mut case.files());
    outcome.into_result().map_err(|error| error.to_string())
}

fn written(output: Output, settings: &str, source: &str) -> Result<Vec<u8>, String> {
    let rendered = render(output, &attempt(settings, source)?, &OutputOptions::for_stem("demo"));
    rendered.map(|it| it.bytes).map_err(|error| shown(&[error]))
}

/// The file, which our reader must verify without a warning.
#[track_caller]
fn file(output: Output, settings: &str, source: &str) -> Vec<u8> {
    let file = written(output, settings, source).unwrap_or_else(|why| panic!("{why}"));
    assert_eq!(read(&file, output).unwrap().warnings, [""; 0]);
    file
}

#[track_caller]
fn holds(file: &[u8], at: usize, hex: &str) {
    assert_eq!(file[at..][..bytes(hex).len()], bytes(hex), "at {at:#x}");
}

#[test]
fn a_c64_program_starts_with_a_sys_line_that_grows_with_the_entry() {
    let prg = |source| file(Output::Prg, "c64", source);
    assert_eq!(prg("|rts"), bytes("0108 0b08 0a00 9e 32303631 00 0000 60"));
    let high = prg("|section data in code|ds 9000,1|endsection|rts");
    holds(&high, 0, "0108 0c08 0a00 9e 3131303632 00 0000 01");
    assert_eq!(high[11062 - 0x7FF..], [0x60]);
    let own = "|org $801|db $0b,8,1,0,$9e,\"2061\",0,0,0|rts";
    assert_eq!(prg(own), bytes("0108 0b08 0100 9e 32303631 00 0000 60"));
    assert_eq!(attempt("c64", own).unwrap().entry, Some(2061));
    assert_eq!(file(Output::Prg, "none --cpu 6502", "|org $c000|rts"), bytes("00c0 60"));
}

#[test]
fn strings_are_petscii_but_numbered_escapes_are_not() {
    let source = r#"|lda #'a'|db "aZ1\x41\n£""#;
    holds(&file(Output::Prg, "c64", source), 14, "a941 41 da 31 41 0d 5c");
    holds(&file(Output::Prg, "c64 --charset ascii", "|db \"aZ\""), 14, "61 5a");
}

#[test]
fn a_c64_cartridge_has_one_chip_of_8_or_16_kib() {
    let small = file(Output::Crt, "c64-cartridge title=AB", "|rts\nnmi: rti");
    assert!(small.starts_with(b"C64 CARTRIDGE   ") && small.len() == 80 + 0x2000);
    holds(&small, 0x10, "00000040 0100 0000 00 01 000000000000 414200");
    holds(&small, 0x40, "43484950 00002010 0000 0000 8000 2000 0980 0a80 c3c2cd3830 60 40 ff");
    let large = file(Output::Crt, "c64-cartridge", "|rts|org $a000|rts");
    holds(&large, 0x18, "00 00");
    holds(&large, 0x44, "00004010 0000 0000 8000 4000");
}

#[test]
fn a_tape_has_a_loader_and_leaves_out_the_gap_below_the_code() {
    let tape = file(Output::Tap, "zx48", "|org $9000|nop\ngo: ret|entry go");
    let line = [&bytes("000a 1a00 fdb0")[..], b"\"36863\":\xEF\"\"\xAF:\xF9\xC0\xB0\"36865\"\r"];
    holds(&tape, 0, "1300 00 00 44454d4f202020202020 1e00 0a00 1e00");
    assert_eq!(tape[24..54], line.concat());
    holds(&tape, 55, "1300 00 03 44454d4f202020202020 0200 0090 0080");
    assert_eq!(tape[76..], bytes("0400 ff 00c9 36"));
    holds(&file(Output::Mzt, "mz700", "|org $2000|nop|ret"), 0x12, "0200 0020 0020");
}

#[test]
fn a_snapshot_has_its_stack_below_the_program_and_its_variables() {
    let source =
        "|region code,$9000,$100|region ram,$8000,$100,ram|ret|section v in ram|ds 1|endsection";
    let snapshot = file(Output::Sna, "zx48", source);
    assert_eq!(snapshot.len(), 49179);
    holds(&snapshot, 23, "fa7f");
    holds(&snapshot, 27 + 0x7FFA - 0x4000, "0090");
    holds(&snapshot, 27 + 0x9000 - 0x4000, "c9");
}

#[test]
fn an_msx_rom_has_its_header_first_and_a_size_that_chips_have() {
    for (source, length) in
        [("|ret", 0x2000), ("|ret|org $6000|ret", 0x4000), ("|ret|org $8000|ret", 0x8000)]
    {
        let rom = file(Output::Rom, "msx", source);
        holds(&rom, 0, "4142 1040 000000000000000000000000 c9");
        assert_eq!(rom.len(), length);
    }
    holds(&file(Output::Rom, "msx", "|region code,$8000,$4000|ret"), 0, "4142 1080");
    holds(
        &file(Output::Rom, "msx", "|org $4000|db \"AB\"|dw go,1|ds 10,0\ngo: ret"),
        0,
        "4142 1040 0100",
    );
}

#[test]
fn a_master_system_rom_has_vectors_a_header_and_a_checksum() {
    let rom = file(Output::Sms, "sms product=123456 version=3 --fill 0", "|ret");
    holds(&rom, 0, "c3 0300 c9");
    holds(&rom, 0x66, "ed45");
    // $C3 + 3 + $C9 + $ED + $45
    holds(&rom, 0x7FF0, "544d522053454741 0000 c102 5634 c3 4c");
    let banked =
        file(Output::Sms, "sms --fill 0", "|ret|section b in banked, bank 4|db 5|endsection");
    assert_eq!((banked.len(), banked[0x1_0000]), (0x2_0000, 5));
    holds(&banked, 0x7FFA, "c602 0000 00 4f");
    let own = "|org 0|di|org $66|nop|retn|org $7ff0|db \"TMR SEGA\",1,2,0,0,3,4,5,$3c";
    let own = file(Output::Sms, "sms --fill 0", own);
    holds(&own, 0, "f3 00");
    holds(&own, 0x7FF8, "0102 2502 03 04 05 3c");
}

#[test]
fn every_output_of_a_cartridge_has_the_bytes_that_its_checksum_counts() {
    for (machine, output) in [("sms", Output::Sms), ("gameboy", Output::Gb)] {
        let (source, settings) =
            ("|ret|org $7fe0|ret|org $7fef|ret", format!("{machine} --fill 0"));
        let rom = file(output, &settings, source);
        assert_eq!(file(Output::Bin, &settings, source), rom);
        let hex = read(&file(Output::Hex, &settings, source), Output::Hex).unwrap();
        assert_eq!(hex.blocks[0].bytes[..0x7FF0], rom[..0x7FF0]);
    }
}

#[test]
fn a_game_boy_header_follows_from_the_banks_that_are_used() {
    let far = |bank| format!("|ret|section b in banked, bank {bank}|nop|endsection");
    let saved = "|ret|section s in sram, bank 2|ds 1|endsection".to_string();
    for (fields, source, length, header) in [
        ("", far(1), 0x8000, "00 3030 00 00 00 00 01 33 00"),
        ("", far(2), 0x1_0000, "00 3030 00 19 01 00"),
        ("", far(8), 0x4_0000, "00 3030 00 19 03 00"),
        ("", saved, 0x8000, "00 3030 00 1b 00 03"),
        (
            "mapper=mbc3+battery+ram ram-size=2 sgb=true color=only",
            far(2),
            0x1_0000,
            "c0 3030 03 13 01 02",
        ),
        (
            "licensee=AB non-japanese=false old-licensee=1 version=7",
            far(1),
            0x8000,
            "00 4142 00 00 00 00 00 01 07",
        ),
    ] {
        let settings = format!("gameboy title=DEMO {fields}");
        let rom = file(Output::Gb, &settings, &source);
        assert_eq!(rom.len(), length);
        holds(&rom, 0x100, "00 c3 0000 ceed6666");
        holds(&rom, 0x134, &format!("44454d4f 0000000000000000000000 {header}"));
        let machine = attempt(&settings, &source).unwrap().machine.unwrap();
        assert_eq!((&*machine.name, machine.mapper), ("gameboy", Some(rom[0x147].into())));
    }
}

#[test]
fn a_game_boy_source_keeps_what_it_has_of_a_header() {
    for settings in ["gameboy", "none --cpu sm83"] {
        let blank = file(Output::Gb, settings, "|org $100|di|jp go|ds $150-$\ngo: ret");
        holds(&blank, 0x100, "f3 c3 5001 ceed");
        holds(&blank, 0x143, "00 3030 00 00 00 00 01 33 00");
        let own = "|org $150\ngo: ret|entry go|org $134|db \"OWN\"|org $147|db 1,2";
        let own = file(Output::Gb, settings, own);
        holds(&own, 0x100, "00 c3 5001");
        holds(&own, 0x134, "4f574e00");
        holds(&own, 0x147, "01 02 00");
        assert_eq!(own.len(), 0x2_0000);
    }
}

#[test]
fn an_nes_file_has_the_vectors_at_the_end_of_its_last_bank() {
    let source = "|rts\nNMI: rti|section late in code, optional\nirq: rti|endsection|section t in chr|db 9|endsection";
    let plain = file(Output::Nes, "nes mirroring=vertical", source);
    holds(&plain, 0, "4e45531a 02 01 01 00 0000000000000000 60 40 40");
    holds(&plain, 16 + 0x7FFA, "0180 0080 0280 09");
    assert_eq!(plain.len(), 16 + 0x8000 + 0x2000);
    let source = "|rts|section b in banked, bank 1|db 7|endsection";
    let banked = file(Output::Nes, "nes mapper=2 battery=true timing=pal", source);
    holds(&banked, 0, "4e45531a 08 00 22 08 00 00 70 07 01");
    holds(&banked, 16 + 0x4000, "07");
    assert_eq!(banked[16 + 0x1_FFFA..], bytes("00c0 00c0 00c0"));
    assert_eq!(attempt("nes mapper=2", source).unwrap().machine.unwrap().mapper, Some(2));
}

#[test]
fn an_nes_source_may_bring_regions_vectors_and_a_header() {
    let mmc1 = "|region banked,$8000,$4000,banks 0,2|region code,$c000,$4000|rts";
    holds(&file(Output::Nes, "nes mapper=1", mmc1), 4, "04 00 10");
    let own = "|region head,0,16,unmapped|region code,$c000,$4000
 section head in head|db \"NES\",$1a,1,0,1|ds 9,0|endsection|db 0|org $c123\ngo: rts|org $fffc|dw go";
    let rom = file(Output::Nes, "nes", own);
    holds(&rom, 4, "01 00 01");
    assert_eq!((rom[16 + 0x123], &rom[16 + 0x3FFA..]), (0x60, &bytes("23c1 23c1 23c1")[..]));
    for source in [own, "|org $8123\ngo: rts"] {
        assert_eq!(written(Output::Mlb, "nes", source).unwrap(), b"NesPrgRom:0123:GO\n");
    }
    let tiles = "|rts|section t in chr, at 16\ntile: db 1|endsection";
    assert_eq!(written(Output::Mlb, "nes mapper=2", tiles).unwrap(), b"NesChrRom:0010:TILE\n");
}

#[test]
fn a_board_of_ones_own_is_described_in_a_file() {
    let settings = "board.machine serial=0x1234 name=AB";
    let rom = file(Output::Bin, settings, "|nop\nnmi: rti");
    holds(&rom, 0, "12 3b 00");
    assert_eq!(rom[0x1FF0..], bytes("4944 1234 41420000 00000000 e001 e000"));
    let outputs = attempt(settings, "|nop").unwrap().machine.unwrap().outputs;
    assert_eq!(outputs, [Output::Hex]);
}

#[test]
fn the_machine_works_with_every_syntax_and_with_a_library() {
    for syntax in ["native", "pasmo", "as", "sjasmplus", "asm80", "intel"] {
        let rom = file(Output::Sms, &format!("sms --syntax {syntax}"), "|ei|org 200|di|org 100|ei");
        assert_eq!(
            [rom[0], rom[1], rom[3], rom[100], rom[200]],
            [0xC3, 3, 0xFB, 0xFB, 0xF3],
            "{syntax}"
        );
    }
    for (machine, _) in romsmith::machine::built_in() {
        let assembly = attempt(
            machine,
            "|include \"romsmith/zx0.inc\"\ngo: nop|section v in ram|ds 9|endsection",
        )
        .unwrap();
        let go = assembly.symbols.iter().find(|it| it.name == "GO").unwrap();
        assert_eq!(assembly.entry, Some(go.value as u64), "{machine}");
        assert_eq!(assembly.segments[go.segment.unwrap()].run, go.value as u64, "{machine}");
    }
}

#[test]
fn what_cannot_boot_is_refused() {
    let far = "|ret|section b in banked, bank 32|nop|endsection";
    let saved = "|ret|section s in sram, bank 1|ds 1|endsection";
    let wrong_order = "|region code,$c000,$4000|region banked,$8000,$4000|rts";
    let short = "|region head,0,16,unmapped|region code,$c000,$4000|section h in head|db \"NES\",$1a,2|ds 11,0|endsection|rts";
    #[rustfmt::skip]
    let refusals = [
        (Output::Bin, "gamebot", "|nop", "did you mean `gameboy`"),
        (Output::Bin, "c64 --cpu z80", "|nop", "not for the `z80`"),
        (Output::Bin, "none --cpu z80 title=A", "|nop", "no field `title`"),
        (Output::Gb, "none --cpu z80", "|nop", "`gb` is for the sm83"),
        (Output::Crt, "c64", "|nop", "cannot load `crt`"),
        (Output::Mlb, "c64", "|nop", "no console for the machine"),
        (Output::Prg, "c64", "|section a in code|rts|endsection", "has no entry"),
        (Output::Prg, "c64", "|org $801|lda #8|rts", "needs $0801-$080C"),
        (Output::Prg, "c64", "|db $0b,8,1,0,$9e,\"2061\",0,0,0|rts", "belongs at $0801"),
        (Output::Prg, "c64", "|rts|ds 38899,1", "1 byte too large"),
        (Output::Prg, "c64", "|db \"{\"", "no code in PETSCII"),
        (Output::Prg, "c64", "|region code,$c000,$100|rts", "no stored region has the addresses"),
        (Output::Crt, "none --cpu 6502", "|org $9000|rts", "from $8000 on"),
        (Output::Tap, "zx48", "|org $5000|ret", "lies in no stored region"),
        (Output::Tap, "zx48", "|region code,$5d00,$100|ret", "over BASIC"),
        (Output::Sna, "zx48", "|region code,$5d00,$100|ret|org $5dbf|ret", "has its stack"),
        (Output::Tap, "zx48 --syntax sjasmplus", "|device zxspectrum128|org $c000|ret|page 1|org $c001|ret", "switches the pages"),
        (Output::Rom, "msx", "|org $4000|di|ret", "needs $4000-$400F"),
        (Output::Rom, "msx", "|db \"AB\"|dw 0", "belongs at $4000"),
        (Output::Rom, "msx", "|org $8000|ret", "sees at first"),
        (Output::Rom, "msx --entry 0x4011", "|org $4000|db \"AB\"|dw $4010|ds 14,0", "own bytes start the machine at $4010"),
        (Output::Sms, "sms", "|ret|org $7fe0|ds 32,7", "no `TMR SEGA` header"),
        (Output::Sms, "sms", "|org 1|ret", "needs $0000-$0002"),
        (Output::Sms, "sms", "|org $100|dw $sum(0,$10)", "fills in later"),
        (Output::Sms, "sms version=16", "|ret", "from 0 to 15"),
        (Output::Gb, "gameboy", "|org $100|ds 40,$3c|ret", "where the logo goes"),
        (Output::Gb, "gameboy", "|section t in code, at $f0\ntable: ds 32,0|endsection|ret", "needs $0100-$0103"),
        (Output::Gb, "gameboy titel=A", "|ret", "did you mean `title`"),
        (Output::Gb, "gameboy title=1234567890123456 color=only", "|ret", "at most 15"),
        (Output::Gb, "gameboy mapper=MBC4", "|ret", "a name like"),
        (Output::Gb, "gameboy mapper=0", far, "reaches 2"),
        (Output::Gb, "gameboy mapper=MBC1", far, "bank 32"),
        (Output::Gb, "gameboy mapper=MBC5", saved, "bank 1 of the cartridge's RAM"),
        (Output::Gb, "gameboy ram-size=2", saved, "bank 1 of the cartridge's RAM"),
        (Output::Gb, "gameboy", &format!("{far}|org $147|db $19,1"), "does not hold 33 banks"),
        (Output::Gb, "gameboy", "|section b in banked\ngo: nop|endsection|entry go", "not certain"),
        (Output::Nes, "nes mapper=1", "|rts", "no stored region for the machine"),
        (Output::Nes, "nes prg=64", "|rts", "no field `prg`"),
        (Output::Nes, "nes", "|rts|section b in banked|nop|endsection", "`banked`"),
        (Output::Nes, "nes mapper=2", "|rts|section b in banked, bank 7|nop|endsection", "bank 7"),
        (Output::Nes, "nes", "|rts|section v in zp\nnmi: ds 1|endsection", "no code for its vector"),
        (Output::Nes, "nes", "|region banked,$8000,$4000,banks 0,2|region code,$c000,$4000|rts", "mapper 0 takes"),
        (Output::Nes, "nes", "|region code,$8000,$8000,banks 0,65535|rts", "past 1024 banks"),
        (Output::Nes, "nes", wrong_order, "must end at $FFFF"),
        (Output::Nes, "nes", short, "counts 32784 bytes"),
        (Output::Nes, "nes --syntax ca65", "|.byte \"NES\",$1a,1|.res 20", "counts 16400 bytes"),
        (Output::Nes, "nes", "|db \"NES\",$1a|ds 12,0|rts", "lies in the program ROM"),
        (Output::Nes, "none --cpu 6502", "|rts", "needs `machine"),
        (Output::Bin, "board.machine rom=large", "|nop", "the machine takes 8192"),
        (Output::Bin, "board.machine serial=0", "|nop", "from 1 to 65535"),
    ];
    for (output, settings, source, cause) in refusals {
        let said = written(output, settings, source).err().unwrap_or_default();
        assert!(said.contains(cause), "{settings}: {source}: {said}");
    }
}

#[test]
fn a_mistake_in_a_machine_file_has_a_place_and_no_damage_panics() {
    let said = |text: &str| {
        let (mut options, mut files) = (Options::default(), MemoryFiles::default());
        options.machine = Some("board.machine".into());
        files.insert("board.machine", text).insert("main.asm", " nop");
        let outcome = assemble(&["main.asm".into()], &options, &mut files);
        assert!(outcome.inputs.read.contains(std::path::Path::new("board.machine")));
        shown(&outcome.diagnostics)
    };
    for (line, place, cause) in [
        ("regoin code, 0, 1", ":2:1", "expected one of"),
        ("region code, 0", ":2:15", "found the end of the line"),
        ("region code, $8000, $9000", ":2:1", "past the CPU's last address"),
        ("bytes 0 256", ":2:9", "from 0 to $FF"),
        ("bytes 0 serial", ":2:9", "no field `serial`"),
        ("[size=1] fill 0", ":2:1", "no field `size`"),
        ("outputs lst", ":2:9", "holds an image"),
        ("fill 0 0", ":2:8", "the end of the line"),
    ] {
        let said = said(&format!("cpu z80\n{line}"));
        assert!(said.contains(&format!("board.machine{place}")) && said.contains(cause), "{said}");
    }
    let mut random = romsmith_tests::Random(16);
    let scraps =
        ["", " 0", "$FFFF", "é", "\"", "[", " start", " banks 0 3", " ram", "\n", " @", "9", ";"];
    for (_, text) in romsmith::machine::built_in().iter().chain([&("", BOARD)]) {
        for _ in 0..60 {
            let (at, mut damaged) = (random.bits() as usize % text.len(), text.to_string());
            let end = text.len().min(at + random.bits() as usize % 6);
            damaged.replace_range(at..end, random.pick::<&str>(&scraps));
            said(&damaged);
        }
    }
}

#[test]
fn the_readers_find_a_wrong_byte() {
    for (output, machine, at, cause) in [
        (Output::Gb, "gameboy", 0x110, "logo"),
        (Output::Gb, "gameboy", 0x134, "header's checksum"),
        (Output::Gb, "gameboy", 0x7000, "global checksum"),
        (Output::Sms, "sms", 0x7000, "the checksum is"),
        (Output::Nes, "nes", 4, "cut short"),
        (Output::Tap, "zx48", 30, "checksum of block 2"),
        (Output::Crt, "c64-cartridge", 0x47, "wrong mark or length"),
    ] {
        let mut damaged = file(output, machine, "|nop");
        damaged[at] ^= 1;
        let message = read(&damaged, output).unwrap_err().message;
        assert!(message.contains(cause), "{output}: {message}");
    }
}
