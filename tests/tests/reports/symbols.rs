//! The symbol files, for debuggers and for other programs.

use super::*;

#[test]
fn symbol_files_spell_names_as_their_readers_need() {
    let rows = |output| report(output, BANKED).replace('\n', "|");
    assert_eq!(rows(Output::Sym), "1200 MAIN|1200 ZERO|1201 MAIN.LOOP|1210 WHAT?|D000 MAIN_LOOP|");
    assert_eq!(
        rows(Output::Vice),
        "al C:1200 .MAIN|al C:1200 .ZERO|al C:1201 .MAIN_LOOP_2|al C:1210 .WHAT?|al C:D000 .MAIN_LOOP|"
    );
    assert_eq!(
        rows(Output::BankSym),
        "00:1200 MAIN|00:1200 ZERO|00:1201 MAIN.LOOP|00:1210 WHAT_|01:D000 MAIN_LOOP|"
    );
    let snes = report_on(Output::BankSym, "65816", &[("main.asm", " org $c18000\nreset: nop")]);
    assert_eq!(snes, "[labels]\nC1:8000 RESET\n");
}

#[test]
fn vice_gets_only_labels_that_it_takes() {
    let source = [("main.asm", " org $ffff\npc: nop\nfar: nop")];
    assert_eq!(report_on(Output::Vice, "65816", &source), "al C:FFFF ._PC\n");
}

/// Mesen puts a label below $8000 at `bank * $4000 + address % $4000` in the ROM, and one from $C000
/// to $DFFF at `bank * $1000 + address % $1000` in work RAM.
#[test]
fn game_boy_banks_lead_to_the_labels_bytes() {
    let source = " org $3fff
low: nop
high: nop
 org $c000, rel
copied: nop
 org $8000
 phase $4000
third: nop
 dephase
 section ram, $d000
count: ds 1
 endsection";
    let rows = report_on(Output::BankSym, "sm83", &[("main.asm", source)]).replace('\n', "|");
    assert_eq!(rows, "00:3FFF LOW|00:C000 COPIED|01:4000 HIGH|01:D000 COUNT|02:4000 THIRD|");
}

/// The rows that Mesen gets, in the order of their text.
fn mesen_rows(cpu: &str, source: &str) -> String {
    let text = report_on(Output::Mlb, cpu, &[("main.asm", source)]);
    let mut rows: Vec<_> = text.lines().collect();
    rows.sort_unstable();
    rows.join(" ")
}

/// A section with one label.
fn section(name: &str, place: &str, statement: &str) -> String {
    format!(" section {name} in {place}\n{name}: {statement}\n endsection\n")
}

/// Mesen counts the program ROM from the end of the header and of any trainer, and the tiles from
/// the end of the program ROM. The 2 KiB of RAM repeat up to $2000.
#[test]
fn mesen_gets_the_memories_of_the_nes() {
    for (flags, header_size) in [(0, 16), (4, 528)] {
        let source = [
            format!(" region head, $6000 - {header_size}, {header_size}, unmapped\n"),
            " region low, $6000, $2000
 region prg, $8000, $2000, banks 1, 3
 region chr, 0, $2000, unmapped
 region ram, $300, $1000, ram
 region save, $5c00, $400, ram\n"
                .into(),
            section("header", "head", &format!("db 'N','E','S',26,2,1,{flags},0,0,0")),
            section("play", "prg, bank 2, at $8123", "nop\nafter:"),
            section("copied", "prg, bank 3, run ram, at $400", "nop"),
            section("early", "low, at $6002", "nop"),
            section("tiles", "chr, at $10", "db 1"),
            section("mirror", "ram, at $801", "ds 1"),
            section("score", "save", "ds 1"),
        ];
        assert_eq!(
            mesen_rows("6502", &source.concat()),
            "NesChrRom:0010:TILES NesInternalRam:0001:MIRROR NesInternalRam:0400:COPIED \
             NesMemory:5C00:SCORE NesPrgRom:0002:EARLY NesPrgRom:4123:PLAY"
        );
    }
}

#[test]
fn mesen_gets_the_banks_of_the_game_boy() {
    let source = [
        " region home, 0, $4000
 region rom, $4000, $4000, banks 1, 3
 region save, $a000, $2000, banks 0, 3, ram
 region fixed, $c000, $1000, ram
 region work, $d000, $1000, banks 1, 7, ram
 region high, $ff80, $7f, ram\n"
            .into(),
        section("play", "rom, bank 3, at $4001", "nop"),
        section("dma", "rom, bank 2, run high, at $ff82", "nop"),
        section("score", "save, bank 2, at $a003", "ds 1"),
        section("count", "fixed, at $c004", "ds 1"),
        section("level", "work, bank 5, at $d005", "ds 1"),
    ];
    assert_eq!(
        mesen_rows("sm83", &source.concat()),
        "GbCartRam:4003:SCORE GbHighRam:0002:DMA GbPrgRom:C001:PLAY GbWorkRam:0004:COUNT \
         GbWorkRam:5005:LEVEL"
    );
}

#[test]
fn mesen_gets_the_memories_of_the_snes() {
    let source = " org $808000
 ds $8000
 org $818000, rel
play: nop
 section low, $801234
near: ds 1
 endsection
 section high, $7f0001
far: ds 1
 endsection
 section save, $700002
score: ds 1
 endsection";
    assert_eq!(
        mesen_rows("65816", source),
        "SnesMemory:700002:SCORE SnesPrgRom:8000:PLAY SnesWorkRam:10001:FAR SnesWorkRam:1234:NEAR"
    );
}

/// Mesen takes letters, digits, `_` and `@`. A later row replaces one with its name or its place.
#[test]
fn mesen_gets_distinct_names_and_the_global_one_last() {
    let source = "main proc
.go: nop
endp
main_go: nop
 section ram, $e001
what?: ds 1
 endsection";
    same(
        &report(Output::Mlb, source),
        "SmsPrgRom:0000:MAIN_GO_0\nSmsPrgRom:0000:MAIN\nSmsPrgRom:0001:MAIN_GO\nSmsWorkRam:0001:WHAT_\n",
    );
}

/// DeZog takes four pages of 16 KiB for a machine without banks, and page -1 for a plain number.
#[test]
fn dezog_gets_the_lines_and_symbols_of_a_flat_program() {
    let source = "twice macro
 nop
 nop
endm
less equ -2
 org $8000
main: twice
 db 1
 include \"lib.asm\"";
    let files = [("main.asm", source), ("lib.asm", " org $c000, rel\nwhat?: ret")];
    let wanted = "
|SLD.data.version|1
|0||0|-1|-1|Z|pages.size:16384,pages.count:4,slots.count:4,slots.adr:0,16384,32768,49152
main.asm|7||0|2|32768|T|
main.asm|7||0|2|32769|T|
lib.asm|2||0|3|49152|T|
main.asm|5||0|-1|-2|L|,LESS,,+equ
main.asm|7||0|2|32768|L|,MAIN,
lib.asm|2||0|3|49152|L|,WHAT_,
";
    same(&report_on(Output::Sld, "z80", &files), wanted);
}

/// DeZog takes eight pages for a Spectrum 128, which has page 5 at $4000 and page 2 at $8000.
#[test]
fn dezog_gets_the_pages_of_the_spectrum_128() {
    let source = [
        " region low, $6000, $6000\n region paged, $c000, $4000, banks 0, 7\n".into(),
        section("main", "low, at $7fff", "nop\n nop"),
        section("one", "paged, bank 1", "ret"),
        section("six", "paged, bank 6", "ret"),
    ];
    let wanted = "
|SLD.data.version|1
|0||0|-1|-1|Z|pages.size:16384,pages.count:8,slots.count:4,slots.adr:0,16384,32768,49152
main.asm|4||0|5|32767|T|
main.asm|5||0|2|32768|T|
main.asm|8||0|1|49152|T|
main.asm|11||0|6|49152|T|
main.asm|4||0|5|32767|L|,MAIN,
main.asm|8||0|1|49152|L|,ONE,
main.asm|11||0|6|49152|L|,SIX,
";
    same(&report(Output::Sld, &source.concat()), wanted);
}

#[test]
fn debuggers_get_no_record_that_might_be_wrong() {
    let switched = " region code, 0, $4000\n region save, $8000, $4000, banks 0, 1, ram\n";
    let switched = switched.to_owned() + &section("score", "save, bank 1", "ds 1");
    let short = " db 'N','E','S',26,1\n org $8000\nmain: nop";
    let copied = " region code, $8000, 9\n region top, $c000, 9, banks 0, 7, ram\n";
    let copied = copied.to_owned() + &section("fast", "code, run top", "nop");
    for (output, cpu, file, source, wanted) in [
        (Output::Mlb, "6809", "a.asm", " nop", "no console for the `6809`"),
        (Output::Mlb, "6502", "a.asm", " org $8000\n ds 16", "iNES header"),
        (Output::Mlb, "6502", "a.asm", short, "past the program ROM"),
        (Output::Sld, "z80", "a.asm", &copied, "which page `fast` is copied to"),
        (Output::Mlb, "sm83", "a.asm", " org $150\nmain: nop", "runs at $150, but is at $0"),
        (Output::Mlb, "z80", "a.asm", &switched, "`SCORE`: the place of its bank"),
        (Output::Sld, "6502", "a.asm", " nop", "not the `6502`"),
        (Output::Sld, "z80", "a.asm", &switched, "no page for bank 0 at $8000"),
        (Output::Sld, "z80", "a.asm", " nop\n org 0, rel\n nop", "which page holds this $0000"),
        (Output::Sld, "z80", "a|b.asm", " nop", "file name \"a|b.asm\""),
        (Output::Sld, "z80", "a\nb.asm", " nop", "file name \"a\\nb.asm\""),
    ] {
        let message = try_report_on(output, cpu, &[(file, source)]).unwrap_err();
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn the_equ_file_can_be_included() {
    let equates = report(Output::Equ, BANKED);
    for (syntax, cpu, word, hex) in [
        ("native", "z80", "dw", "0012 00d0 1012 feff"),
        ("pasmo", "z80", "dw", "0012 00d0 1012 feff"),
        ("sjasmplus", "z80", "dw", "0012 00d0 1012 feff"),
        ("asm80", "z80", "dw", "0012 00d0 1012 feff"),
        ("intel", "8080", "dw", "0012 00d0 1012 feff"),
        ("as", "z80", "dw", "0012 00d0 1012 feff"),
        ("as", "6809", "fdb", "1200 d000 1210 fffe"),
        ("motorola", "6809", "fdb", "1200 d000 1210 fffe"),
    ] {
        let options = Options::for_cpu(cpu).with_syntax(syntax.parse().unwrap());
        let source = format!("{equates} {word} MAIN,MAIN_LOOP,WHAT_,LESS");
        assert_eq!(
            romsmith_tests::image(&source, &options),
            romsmith_tests::bytes(hex),
            "{syntax}"
        );
    }
}

#[test]
fn dezog_gets_nothing_for_the_pages_of_sjasmplus() {
    let options = Options::for_cpu("z80").with_syntax("sjasmplus".parse().unwrap());
    let options = options.with_detail(Detail::Lines);
    for (origin, is_written) in
        [("org $c000", true), ("org $c000, 3", false), ("disp $c000, 3", false)]
    {
        let end = if origin.starts_with("disp") { " ent" } else { "" };
        let source = format!(" device zxspectrum128\n {origin}\n nop\n{end}");
        let assembly = romsmith::assemble_text(&source, &options).into_result().unwrap();
        let rendered = romsmith::output::render(Output::Sld, &assembly, &OutputOptions::default());
        assert_eq!(rendered.is_ok(), is_written, "{origin}");
    }
}
