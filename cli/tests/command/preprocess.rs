//! Sources that go through the C preprocessor.

use crate::folder::{Folder, said};

const ASM: &str = "asm main.S --cpu z80 -o rom.bin";

#[test]
fn macros_expand_and_assembler_notation_survives() {
    let source = "#include <io.h>\n#if SPEED > 1\n ld a,PORT ; it's PORT\n#endif\n ex af,af'\n \
                  db $FF, linux, NAME, \"a  //é\"\nlinux equ 7\n; 日本語\n";
    let folder = Folder::with(&[
        ("main.S", source),
        ("c/io.h", "#pragma once\n#define PORT 5\n#define FF 1"),
    ]);
    folder.succeeds(&format!("{ASM} -I c -D SPEED=2 -D NAME=a\"b --charset utf-8"));
    assert_eq!(folder.read("rom.bin"), b"\x3E\x05\x08\xFF\x07a\"ba  //\xC3\xA9");
}

#[test]
fn the_setting_beats_the_extension() {
    let folder = Folder::with(&[("a.asm", "#define N 1\n db N"), ("main.S", " db 2")]);
    folder.succeeds("asm a.asm --cpu z80 --preprocess -o rom.bin");
    assert_eq!(folder.read("rom.bin"), [1]);
    let without_compiler =
        |arguments: &str| folder.command(arguments).env("CC", "absent-cc").output().unwrap();
    assert!(without_compiler(&format!("{ASM} --preprocess=false")).status.success());
    assert!(said(&without_compiler(ASM)).contains("cannot run the C preprocessor: `absent-cc`"));
}

#[test]
fn messages_and_listings_name_the_original_place() {
    let gap = "\n".repeat(20);
    let source = format!("/* one\n two */\n#include \"a b.h\"\n{gap}\tld     a,   300 ; why\n");
    let folder = Folder::with(&[("main.S", &source), ("a b.h", "#define BIG 999\n\n db BIG\n")]);
    folder.ends(
        &format!("{ASM} -o rom.lst"),
        1,
        &["main.S:24:14", "ld     a,   300", "a b.h:3:", "999"],
    );
    let listing = folder.text("rom.lst");
    assert!(
        listing.contains("a b.h:\n    3  0000") && listing.contains("\n   24  0001"),
        "{listing}"
    );
}

#[test]
fn the_preprocessors_own_messages_have_a_place() {
    let folder = Folder::with(&[("main.S", " nop\n#include \"absent.h\"")]);
    folder.ends(ASM, 1, &["main.S:2:10", "absent.h"]);
    folder.write("main.S", "#warning careful\n nop").ends(ASM, 0, &["main.S:1:2", "careful"]);
    folder.ends(&format!("{ASM} --deny preprocessor"), 1, &["careful"]);
    folder.write("main.S", "#include \"main.S\"\n".repeat(2)).ends(
        ASM,
        1,
        &["main.S:1:", "nested"],
    );
    let doubling: String = (0..20).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    folder.write("main.S", doubling + "M0").ends(
        &format!("{ASM} --max-size 64K"),
        1,
        &["max-size"],
    );
}

#[test]
fn a_comment_that_would_swallow_code_is_refused() {
    let folder = Folder::with(&[("a.h", " nop ; in c:\\\n ret")]);
    folder.write("main.S", " nop ; see lib/*.inc\n ret ; */").ends(ASM, 1, &["main.S:1:15"]);
    folder.write("main.S", "#include \"a.h\"").ends(ASM, 1, &["a.h:1:13", "joins the next line"]);
    folder.write("main.S", b" nop ; \x95\x5c\n ret");
    folder.ends(&format!("{ASM} --encoding shift_jis"), 1, &["main.S:1:8", "joins the next line"]);
    folder.write("main.S", b"\xff\xfe;\0\n\0").ends(ASM, 1, &["UTF-16"]);
    folder.write("main.S", "/* a; b\n */ db \";/*\", \\\n 1 ; /* fine */\n").succeeds(ASM);
    if cfg!(unix) {
        folder.write("main.S", "#include \"/dev/null\"").ends(ASM, 1, &["main.S:1:1", "device"]);
    }
}
