//! A ca65 project in a build script.

use crate::package::Package;

/// It is in `asm`, since `.incbin` searches its folder, which is then watched.
const MANIFEST: &str = "syntax = 'ca65'
sources = ['main.s', 'draw.s']
link-script = '../rom.cfg'
include = '../inc'
binary-include = '../art'";

const MAIN: &str = r#"include!(concat!(env!("OUT_DIR"), "/main.rs"));
fn main() {
    let (done, draw, speed): (u16, u16, u8) =
        (main::symbols::RESET_DONE, main::symbols::DRAW, main::symbols::SPEED);
    print!("{done:x} {draw:x} {speed} ");
    main::IMAGE.iter().for_each(|byte| print!("{byte:02x}"));
}"#;

#[test]
fn its_symbols_have_types_and_each_of_its_files_is_watched() {
    let script = |start| {
        format!("MEMORY {{ ROM: start = ${start}, size = 99; }} SEGMENTS {{ CODE: load = ROM; }}")
    };
    let package = Package::new("ca65");
    package.turn_on("ca65").script("romsmith_build::build(\"asm/asm.toml\");");
    package.write("asm/asm.toml", MANIFEST).write("src/main.rs", MAIN);
    package.write("rom.cfg", script("8000")).write("art/tile.chr", [7]);
    package.write("inc/shared.inc", "SPEED = 3\n.global draw");
    let include = ".include \"shared.inc\"\n";
    package.write("asm/main.s", format!("{include}.proc reset\n jsr draw\ndone: rts\n.endproc"));
    package.write("asm/draw.s", format!("{include}draw: lda #SPEED\n .incbin \"tile.chr\""));
    package.prints("8003 8004 3 20048060a90307");

    package.write("rom.cfg", script("c000")).prints("c003 c004 3 2004c060a90307");
    package.write("art/tile.chr", [8]).prints("c003 c004 3 2004c060a90308");
    package.write("inc/shared.inc", "SPEED = 4\n.global draw");
    package.prints("c003 c004 4 2004c060a90408");
    // New files hide those in `inc` and `art`.
    package.write("asm/shared.inc", "SPEED = 5\n.global draw");
    package.prints("c003 c004 5 2004c060a90508");
    package.write("asm/tile.chr", [9]).prints("c003 c004 5 2004c060a90509");
    package.write("README.md", "").write("inc/shared.inc", "").is_idle();
}
