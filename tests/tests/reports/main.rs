//! The listing, the symbol files, the map, JSON and the page.

mod symbols;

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
        let outcome = assemble(&case.sources(), &options, &mut case.files());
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
        let mut stored: usize = assembly.segments.iter().map(|segment| segment.bytes.len()).sum();
        // What a linker fills has no line.
        if case.syntax.as_deref() == Some("rgbds") {
            let in_rom = assembly.sections.iter().filter(|it| it.load.is_some());
            stored = in_rom.map(|it| it.size as usize).sum();
        }
        let is_whole = bytes >= stored || options.linking.script.is_some();
        assert!(is_whole, "{}: {bytes} of {stored} bytes are listed", case.name);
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
    let pages =
        [include_str!("../../../docs/outputs.md"), include_str!("../../../docs/debugging.md")];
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
