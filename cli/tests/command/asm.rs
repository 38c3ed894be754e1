//! `romsmith asm` and its arguments.

use std::fs::File;

use crate::folder::{Folder, said};

#[test]
fn settings_are_options() {
    let source = " include \"a.inc\"\n db SPEED, ON, NAME\nhere: dw here\n ds 1";
    let folder =
        Folder::with(&[("main.asm", source), ("one/a.inc", " db 1"), ("two/a.inc", " db 2")]);
    let line = folder.succeeds(
        "asm main.asm --cpu Z80 -I one -I two -D SPEED=$10 -DON -D NAME=ok --org 1200h --fill 0 \
         --size 10 --pad --split 6 -o rom.bin",
    );
    assert_eq!(folder.read("rom.bin"), b"\x01\x10\x01ok\x05\x12\0\0\0");
    assert_eq!(folder.read("rom.1.bin"), b"\x12\0\0\0");
    assert_eq!(
        line,
        "rom: $1200-$1207, 7 bytes used, 3 free of 10 -> rom.bin, rom.0.bin, rom.1.bin\n"
    );
}

#[test]
fn the_format_comes_from_the_name_or_the_option() {
    let folder = Folder::with(&[("main.asm", " ret")]);
    folder.succeeds("asm main.asm --cpu z80 -o a.HEX -o b.img --format bin");
    folder.succeeds("asm main.asm --cpu z80 -o c.bin --format hex");
    assert!(folder.text("a.HEX").starts_with(":01000000C936"));
    assert_eq!((folder.read("b.img"), folder.read("c.bin")), (vec![0xC9], folder.read("a.HEX")));
}

#[test]
fn a_dash_is_standard_input_or_output() {
    let folder = Folder::with(&[("a.inc", " db 1"), ("lib/a.inc", " db 2")]);
    let pipe = |source: &str| {
        let input = File::open(folder.write("input", source).path("input")).unwrap();
        folder.command("asm - --cpu z80 -I lib -o -").stdin(input).output().unwrap()
    };
    assert_eq!(pipe(" include \"a.inc\"\n ret").stdout, [1, 0xC9]);
    assert!(said(&pipe("\n db 300")).contains("--> <stdin>:2:5"));
}

#[test]
fn each_source_can_be_an_image() {
    let folder = Folder::with(&[("demos/a.asm", " db 1"), ("demos/b.asm", " db 2")]);
    folder.succeeds("asm demos --cpu z80 --each --out-dir out --outputs bin,hex");
    assert_eq!(folder.list("out"), ["a.bin", "a.hex", "b.bin", "b.hex"]);
    folder.ends("asm demos --cpu z80 --each -o one.bin", 1, &["2 images"]);
}

#[test]
fn a_wrong_call_has_status_2_and_bad_input_has_1() {
    let folder = Folder::with(&[("main.asm", " nop")]);
    for (arguments, text) in [
        ("", "Usage"),
        ("asm main.asm --cpu z80", "--output"),
        ("asm main.asm --cpu z80 -o a.mtz", "did you mean `mzt`"),
        ("asm main.asm --cpu z80 -o a.bin --org high", "an address"),
        ("asm main.asm --cpu z80 -o a.bin --syntax nativ", "native"),
        ("asm main.asm --cpu z80 -o a.bin -D 1=2", "the name of a constant"),
        ("asm main.asm --cpu z81 -o a.bin", "z80"),
    ] {
        folder.ends(arguments, 2, &[text]);
    }
    folder.ends("asm mian.asm --cpu z80 -o a.bin", 1, &["did you mean `main.asm`"]);
    folder.ends("asm main.asm --cpu z80 -o a.bin -I lib", 1, &["include folder `lib`"]);
    assert_eq!(folder.list(""), ["main.asm"]);
}

#[test]
fn editors_get_short_or_json_messages() {
    let folder = Folder::with(&[("main.asm", " db 300")]);
    folder.ends(
        "asm main.asm --cpu z80 -o a.bin --message-format short",
        1,
        &["main.asm:1:5: error"],
    );
    folder.ends("asm main.asm --cpu z80 -o a.bin --message-format json", 1, &["\"line\":1"]);
}

#[test]
fn completions_know_the_options_of_subcommands() {
    assert!(Folder::with(&[]).succeeds("completions bash").contains("--load-name"));
}

#[test]
fn free_space_is_shown_only_where_memory_has_a_size() {
    let folder = Folder::with(&[("main.asm", " nop"), ("toy.axx", "NOP :: 0")]);
    let line = "asm main.asm --cpu toy.axx -o a.bin";
    assert_eq!(folder.succeeds(line), "a: $0000-$0000, 1 byte used -> a.bin\n");
    assert!(folder.succeeds(&format!("{line} --size 8")).contains("7 free of 8"));
}
