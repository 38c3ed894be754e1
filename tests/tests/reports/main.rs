//! The listing, the symbol files, the map, JSON and the page.

use std::path::Path;

use romsmith::output::{Output, OutputOptions};
use romsmith::report::{Row, for_each_row};
use romsmith::source::MemoryFiles;
use romsmith::{Detail, Options, Product, assemble};
use romsmith_tests::{cases_in, data_files};
use serde_json::{Value, json};

/// A report on the first of the files.
fn report_on(output: Output, cpu: &str, sources: &[(&str, &str)]) -> String {
    try_report_on(output, cpu, sources).unwrap()
}

/// The report, or the message that refuses it.
fn try_report_on(output: Output, cpu: &str, sources: &[(&str, &str)]) -> Result<String, String> {
    let mut files = MemoryFiles::default();
    for (name, text) in sources {
        files.insert(name, *text);
    }
    let options = Options::for_cpu(cpu).with_detail(Detail::Lines);
    let outcome = assemble(&[sources[0].0.into()], &options, &mut files);
    let assembly = match outcome.product {
        Product::Complete(assembly) => assembly,
        Product::Faulty(assembly) if output == Output::Lst => assembly,
        _ => panic!("{}", romsmith_tests::shown(&outcome.diagnostics)),
    };
    let rendered = romsmith_toolbox::render(output, &assembly, &OutputOptions::default());
    rendered.map(|it| String::from_utf8(it.bytes).unwrap()).map_err(|it| it.to_string())
}

fn report(output: Output, source: &str) -> String {
    report_on(output, "z80", &[("main.asm", source)])
}

#[track_caller]
fn same(found: &str, wanted: &str) {
    assert!(found == wanted.trim_start_matches('\n'), "found:\n{found}\nwanted:{wanted}");
}

#[test]
fn the_listing_shows_values_bytes_cycles_and_expansions() {
    let source = "\
pad macro
  nop ; wait
endm
cols equ 40

top: ld b, cols
  pad
  warn \"a message follows its line\"
  djnz top ; the larger count
less = -1
name = \"abc\"
";
    let listing = r#"
main.asm:
    1                                           pad macro
    2                                             nop ; wait
    3                                           endm
    4       0028(40)                            cols equ 40
    5
    6  0000 06 28                    [ 7]       top: ld b, cols
    7                                             pad
    7  0002 00                       [ 4]     +   nop ; wait
    7                                         + endm(PAD)
    8                                             warn "a message follows its line"
    *  [WARN] a message follows its line
    9  0003 10 fb                    [13]         djnz top ; the larger count
   10       ffff(-1)                            less = -1
   11       "abc"                               name = "abc"
"#;
    same(&report(Output::Lst, source), listing);
    same(&report(Output::Lst, &source.replace('\n', "\r\n")), listing);
}

#[test]
fn the_listing_continues_data_and_shrinks_fills_and_files() {
    let main =
        "  db \"0123456789\"\n  ds 256\n  incbin \"a.bin\"\n  include \"b.inc\"\nlast:\n; end";
    let files = [("main.asm", main), ("a.bin", "aaaaaaaabbbbbbbbcc"), ("b.inc", "  nop \\ ret")];
    let listing = r#"
main.asm:
    1  0000 30 31 32 33 34 35 36 37               db "0123456789"
       0008 38 39
    2  000a ff ... (0100 bytes)                   ds 256
    3  010a 61 61 61 61 61 61 61 61               incbin "a.bin"
       011a 63 63
    4                                             include "b.inc"
b.inc:
    1  011c 00                       [ 4]         nop \ ret
    1  011d c9                       [10]
main.asm:
    5  011e                                     last:
    6                                           ; end
"#;
    same(&report_on(Output::Lst, "z80", &files), listing);
}

#[test]
fn the_listing_shows_rounds_at_the_endr_and_obeys_list() {
    let source = "  rept 2
  db $i
  endr
  list 0
  db 9
  list 2
  rept [7]
  db $v
  endr
  if 0
  skipped
  endif
";
    let listing = "
main.asm:
    1                                             rept 2
    2                                             db $i
    3                                             endr
    3  0000 00                                +   db $i
    3  0001 01                                +   db $i
    4                                             list 0
    7                                             rept [7]
    8                                             db $v
    9                                             endr
    9       0001(1)                           + $COUNT
    9       0000(0)                           + $I
    9       7                                 + $V
    9  0003 07                                +   db $v
   10                                             if 0
   11                                             skipped
   12                                             endif
";
    same(&report(Output::Lst, source), listing);
}

#[test]
fn the_listing_of_a_faulty_program_has_its_errors() {
    let listing = report(Output::Lst, "  db 256\n  nop\n");
    let rows: Vec<_> = listing.lines().collect();
    assert!(rows[2].starts_with("    *  [ERR] 256") && rows[3].ends_with("nop"), "{listing}");
}

#[test]
fn a_message_from_a_macro_follows_the_call_that_caused_it() {
    let lib = "m macro n\n  if n\n  warn \"odd\"\n  endif\nendm\n  m 1\n  m 0";
    let listing = report_on(Output::Lst, "z80", &[("a.asm", " include \"b\"\n nop"), ("b", lib)]);
    assert!(!listing.contains("+   if"), "{listing}");
    assert!(listing.contains("+ endm(M)\n    *  [WARN] odd\n    7 "), "{listing}");
}

#[test]
fn rows_stop_at_their_limit() {
    let source = format!(" rept 10000\n nop ;{}\n endr", "x".repeat(100_000));
    let options = Options::for_cpu("z80").with_detail(Detail::Lines);
    let assembly = romsmith::assemble_text(&source, &options).into_result().unwrap();
    let error = for_each_row(&assembly, |_| {}).unwrap_err().to_string();
    assert!(error.contains("256 MiB") && error.contains("main.asm:2:"), "{error}");
}

/// The cases are in every syntax, each of which expands text in its own way.
#[test]
fn every_case_is_listed_line_by_line_with_all_its_bytes() {
    for case in data_files("cases", "toml").iter().flat_map(|path| cases_in(path)) {
        let options = case.options().0.with_detail(Detail::Lines);
        let outcome = assemble(&["main.asm".into()], &options, &mut case.files());
        let (Product::Complete(assembly) | Product::Faulty(assembly)) = &outcome.product else {
            continue;
        };
        let (mut bytes, mut last) = (0, 0);
        let check = |row: Row| {
            bytes += row.line.map_or(0, |line| line.bytes.len());
            if assembly.sources.get(row.file).path() == Path::new("main.asm") {
                assert!(row.number <= last + 1, "{}: line {} is missing", case.name, last + 1);
                last = last.max(row.number);
            }
        };
        for_each_row(assembly, check).unwrap();
        // Some syntaxes let later bytes replace earlier ones.
        let stored: usize = assembly.segments.iter().map(|segment| segment.bytes.len()).sum();
        assert!(bytes >= stored, "{}: {bytes} of {stored} bytes are listed", case.name);
        let mut debug = OutputOptions::default();
        debug.debug = assembly.executable.is_none();
        let is_good = matches!(outcome.product, Product::Complete(_));
        let outputs = [Output::Lst, Output::Json, Output::Html, Output::Elf];
        for &output in &outputs[..if is_good { outputs.len() } else { 1 }] {
            let rendered = romsmith_toolbox::render(output, assembly, &debug);
            assert!(rendered.is_ok(), "{}: {rendered:?}", case.name);
        }
    }
}

#[test]
fn reports_count_words_on_a_twelve_bit_cpu() {
    let source = [("main.asm", "  org 128\n  dw 1,2,3,4,5,6,4095\nnext: dw 0\n")];
    let listing = "
main.asm:
    1                                             org 128
    2  0080 001 002 003 004 005 006               dw 1,2,3,4,5,6,4095
       0086 fff
    3  0087 000                                 next: dw 0
";
    same(&report_on(Output::Lst, "im6100", &source), listing);
    same(&report_on(Output::Sym, "im6100", &source), "0087 NEXT\n");
    assert!(report_on(Output::Map, "im6100", &source).contains("0080 - 0087  0008\n"));
}

const BANKED: &str = "\
  org $1200
zero:
main proc
@@: nop
.loop: djnz .loop
  jr @b
endp
  org $d000, rel, 1
main_loop: jp main_loop
less equ -2
  org $1210
what?: db 1
";

#[test]
fn the_map_has_segments_and_gaps() {
    let map = "
offset   load   type  range        size
------  ------  ----  -----------  ----
     0    1200  ABS   1200 - 1204  0005
     5    1205  REL   d000 - d002  0003
     8    1208  GAP   1208 - 120f  0008
    10    1210  ABS   1210 - 1210  0001

bank  range          used    free  region
----  -----------  ------  ------  ------
   0  1200 - 1204       5       0  (image)
   1  d000 - d00a       3       8  (image)
   0  1210 - 1210       1       0  (image)
";
    same(&report(Output::Map, BANKED), map);
}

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
fn ram_takes_addresses_and_a_struct_does_not() {
    let source =
        "pt struct\nx: ds 1\ny: dw 0\nends\n section ram, $c000\nv: ds pt\n endsection\n nop";
    let json: Value = serde_json::from_str(&report(Output::Json, source)).unwrap();
    assert_eq!(json["reserved"], json!([{"run": 0xC000, "size": 3, "section": "ram"}]));
    assert_eq!(
        json["lines"][0],
        json!({"kind": "reserved", "run": 0xC000, "size": 3, "file": 0, "line": 6, "expansion": 0})
    );
}

const HOSTILE: &str = "<script>\"'</script>.inc";

fn hostile_report(output: Output) -> String {
    let main =
        format!("m macro\n jr z,$\nendm\n org 16\ngo: m ; </script><!--\n include `{HOSTILE}`");
    report_on(output, "z80", &[("main.asm", &main), (&HOSTILE.replace('\\', "/"), "\n dw 1")])
}

#[test]
fn json_has_the_line_of_every_address() {
    let json: Value = serde_json::from_str(&hostile_report(Output::Json)).unwrap();
    assert_eq!(json["files"], json!(["main.asm", HOSTILE]));
    assert_eq!(
        json["segments"],
        json!([{"kind": "absolute", "load": 16, "run": 16, "size": 4, "bank": 0}])
    );
    assert_eq!(
        json["symbols"],
        json!([{"name": "GO", "value": 16, "kind": "code", "size": 4, "segment": 0, "bank": 0, "file": 0, "line": 5}])
    );
    assert_eq!(
        json["lines"],
        json!([
            {"kind": "code", "run": 16, "load": 16, "size": 2, "file": 0, "line": 2, "expansion": 1,
             "min_cycles": 7, "max_cycles": 12},
            {"kind": "data", "run": 18, "load": 18, "size": 2, "file": 1, "line": 2, "expansion": 2},
        ])
    );
    assert_eq!(
        json["expansions"][1],
        json!({"kind": "macro", "name": "m", "parent": 0, "file": 0, "line": 5})
    );
}

#[test]
fn source_text_cannot_end_the_data_of_the_page() {
    let page = hostile_report(Output::Html);
    let data = page.split("application/json\">").nth(1).unwrap().split('<').next().unwrap();
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!(data[1][5][2], "go: m ; </script><!--");
    assert_eq!(data[0]["files"][1][1], HOSTILE);
}

/// Each `asm` block of the pages, and after it the blocks that are marked with an output's name.
#[test]
fn the_examples_in_the_docs_are_what_is_written() {
    let pages = [include_str!("../../docs/outputs.md"), include_str!("../../docs/debugging.md")];
    for page in pages {
        let (mut source, mut checked) = ("", 0);
        for block in page.split("```").skip(1).step_by(2) {
            let (mark, text) = block.split_once('\n').unwrap();
            if mark == "asm" {
                source = text;
            } else if let Ok(output) = mark.parse() {
                same(&report(output, source), text);
                checked += 1;
            }
        }
        assert!(checked > 0);
    }
}

#[test]
fn the_map_the_json_and_the_listing_show_sections() {
    let source = "
  region banked, $4000, $10, banks 1, 2
  region ram, $c000, $20, ram
  section fast in banked, bank 2, run ram
go: jp go
  endsection
  section spare in banked, optional
  nop
  endsection
";
    let tables = "
bank  range          used    free  region
----  -----------  ------  ------  ------
   1  4000 - 400f       0      16  banked
   2  4000 - 400f       3      13  banked
   -  c000 - c01f       3      29  ram

bank  address    size  section
----  -------  ------  -------
   2     c000       3  fast in banked, runs in ram
   -  dropped       1  spare in banked
";
    let map = report(Output::Map, source);
    assert!(map.ends_with(tables), "{map}");
    let json: serde_json::Value = serde_json::from_str(&report(Output::Json, source)).unwrap();
    let bank = json!({"region": "banked", "kind": "stored", "bank": 2, "run": 0x4000, "load": 0x4010, "size": 16, "used": 3, "free": 13});
    assert_eq!((&json["usage"][1], &json["symbols"][0]["bank"]), (&bank, &json!(2)));
    assert_eq!(
        (&json["sections"][1]["dropped"], json["lines"].as_array().unwrap().len()),
        (&json!(true), 1)
    );
    let listing = report(Output::Lst, source);
    assert_eq!(
        listing.lines().find(|it| it.ends_with("nop")).unwrap().split_whitespace().count(),
        2
    );
}
