//! The reports of a ca65 project.

use crate::folder::Folder;

const MANIFEST: &str = "syntax = 'ca65'
sources = ['main.s', 'draw.s']
link-script = 'rom.cfg'
outputs = ['bin', 'lst', 'sym', 'map', 'html', 'd']";

const SCRIPT: &str = r#"MEMORY {
    ZP:  start = $10, size = $10, file = "";
    ROM: start = $c000, size = $100;
    CHR: start = 0, size = 4, file = "tiles.chr", fill = yes;
}
SEGMENTS {
    ZEROPAGE: load = ZP, type = zp;
    CODE:     load = ROM;
    TILES:    load = CHR;
}"#;

const SHARED: &str = ".global draw\n.globalzp cell\n.macro put value\n lda #value\n.endmacro";
const MAIN: &str = r#".include "shared.inc"
.zeropage
cell: .res 1
.code
.proc reset
 put 3
@again: jsr draw
 bne @again
.endproc"#;
const DRAW: &str = r#".include "shared.inc"
draw: inc cell
 rts
.segment "TILES"
.incbin "art.bin""#;

fn built() -> Folder {
    let folder = Folder::with(&[
        ("asm.toml", MANIFEST),
        ("rom.cfg", SCRIPT),
        ("shared.inc", SHARED),
        ("main.s", MAIN),
        ("draw.s", DRAW),
        ("art.bin", "ab"),
    ]);
    folder.succeeds("build");
    folder
}

/// The lines of an output, with one blank between their words.
fn lines(folder: &Folder, extension: &str) -> Vec<String> {
    let text = folder.text(&format!("target/asm/main.{extension}"));
    text.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[track_caller]
fn has_lines(folder: &Folder, extension: &str, wanted: &[&str]) {
    let found = lines(folder, extension);
    for line in wanted {
        assert!(found.iter().any(|it| it == line), "no `{line}` in {found:#?}");
    }
}

#[test]
fn the_listing_has_linked_bytes_and_cycles() {
    let wanted = [
        "6 c000 a9 03 [ 2] + lda #value",
        "7 c002 20 07 c0 [ 6] @again: jsr draw",
        "8 c005 d0 fb [ 4] bne @again",
        "2 c007 e6 10 [ 5] draw: inc cell",
    ];
    has_lines(&built(), "lst", &wanted);
}

#[test]
fn the_maps_show_areas_segments_and_symbols() {
    let folder = built();
    has_lines(&folder, "map", &["- c000 - c0ff 10 246 ROM", "- 0010 1 ZEROPAGE in ZP"]);
    assert_eq!(lines(&folder, "sym"), ["0010 cell", "C000 reset", "C002 reset@again", "C007 draw"]);
    let page = folder.text("target/asm/main.html");
    for name in ["ROM", "ZEROPAGE", "reset@again", "draw.s"] {
        assert!(page.contains(name), "{name}");
    }
}

#[test]
fn each_file_is_written_and_each_input_is_in_the_depfile() {
    let folder = built();
    assert_eq!(folder.read("target/asm/main.bin"), b"\xA9\x03\x20\x07\xC0\xD0\xFB\xE6\x10\x60");
    assert_eq!(folder.read("target/asm/tiles.chr"), b"ab\0\0");
    has_lines(&folder, "d", &["rom.cfg:", "shared.inc:", "main.s:", "draw.s:", "art.bin:"]);
}
