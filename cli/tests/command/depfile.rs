//! What the `d` output says. `cargo xtask interop` gives it to Make and Ninja.

use crate::folder::Folder;

#[test]
fn a_depfile_with_no_other_output_still_has_a_rule() {
    let folder = Folder::with(&[("a.asm", " nop")]);
    let rule = |target: &str| format!("{target}: \\\n  a.asm\n\na.asm:\n");
    folder.succeeds("asm a.asm --cpu z80 --outputs d --out-dir out");
    assert_eq!(folder.text("out/a.d"), rule("out/a.d"));
    assert_eq!(folder.succeeds("asm a.asm --cpu z80 --format d -o -"), rule("a.bin"));
}

#[test]
fn a_target_is_escaped_only_where_make_would_take_it_for_another_file() {
    let folder = Folder::with(&[("a.asm", " nop")]);
    let asm = "asm a.asm --cpu z80 -o rom[1].bin -o rom.d";
    folder.succeeds(asm);
    assert!(folder.text("rom.d").starts_with("rom[1].bin:"));
    folder.write("rom1.bin", "").succeeds(asm);
    assert!(folder.text("rom.d").starts_with("rom\\[1].bin:"));
}

#[test]
fn the_folders_that_the_preprocessor_searched_in_vain_are_listed() {
    for (source, folders) in [
        ("#if __has_include(\"x.h\")\n#endif", &["src", "flags", "lib"][..]),
        ("#if __has_include ( <x.h> )\n#endif", &["flags", "lib"]),
        ("#if __has_include(<sub/x.h>)\n#endif", &["flags", "lib/sub"]),
        ("#define X \"x.h\"\n#if __has_include(X)\n#endif", &["src", "flags", "lib"]),
        ("#include <has.h>\n#if HAS_X\n#endif", &["src", "flags", "lib"]),
        ("#include <next.h>", &["flags", "lib"]),
        ("#ifndef __has_include\n#define __has_include(x) 0\n#endif", &[]),
    ] {
        let folder = Folder::with(&[
            ("src/a.S", &format!("{source}\n nop")),
            ("flags/other.h", ""),
            ("lib/has.h", "#define HAS_X __has_include(\"x.h\")"),
            ("lib/next.h", "#if __has_include_next(<x.h>)\n#endif"),
            ("lib/sub/other.h", ""),
        ]);
        let mut command = folder.command("asm src/a.S --cpu z80 -I lib -I . -o a.bin -o a.d");
        assert!(command.env("CFLAGS", "-Iflags").output().unwrap().status.success(), "{source}");
        let rule = folder.text("a.d");
        for name in ["src", "flags", "lib", "lib/sub"] {
            assert_eq!(rule.contains(&format!("\n{name}:")), folders.contains(&name), "{source}");
        }
    }
}

#[cfg(unix)]
#[test]
fn an_odd_name_is_given_as_a_link_for_as_long_as_it_is_an_input() {
    let folder = Folder::with(&[("a.asm", " include \"a[1].inc\""), ("a[1].inc", " db 1")]);
    let asm = "asm a.asm --cpu z80 --out-dir out/deep --outputs bin,d";
    folder.succeeds(asm);
    let rule = folder.text("out/deep/a.d");
    assert_eq!(folder.text(rule.lines().last().unwrap().trim_end_matches(':')), " db 1");
    assert!(!rule.contains('['), "{rule}");
    assert!(folder.succeeds("asm a.asm --cpu z80 --format d -o -").contains("a\\[1].inc"));
    folder.write("a.asm", " nop").succeeds(asm);
    assert_eq!(folder.list("out/deep"), ["a.bin", "a.d"]);
}
