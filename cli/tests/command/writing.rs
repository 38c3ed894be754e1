//! No build costs the user a good file.

use crate::folder::Folder;

const ALL: &str = "asm main.asm --cpu z80 -o a.bin -o a.mzt -o a.lst -o a.sym -o a.map";

#[test]
fn each_kind_of_failure_writes_only_what_helps_with_it() {
    for (source, status, written) in [
        (" db (", 1, &[][..]),
        (" db 300", 1, &["a.lst"]),
        (" org $ffff\n nop\n org 0, rel\n nop", 1, &["a.lst", "a.map", "a.sym"]),
        (" warn \"hm\"\n nop", 0, &["a.bin", "a.lst", "a.map", "a.mzt", "a.sym"]),
    ] {
        let names = ["a.bin", "a.lst", "a.map", "a.mzt", "a.sym"];
        let folder = Folder::with(&names.map(|name| (name, "earlier")));
        folder.write("main.asm", source).ends(ALL, status, &[]);
        let changed: Vec<_> =
            names.into_iter().filter(|name| folder.read(name) != b"earlier").collect();
        assert_eq!((changed.as_slice(), folder.list("").len()), (written, 6), "{source}");
    }
}

#[test]
fn one_output_that_cannot_be_written_holds_back_the_other_images() {
    let folder = Folder::with(&[("main.asm", "x: nop"), ("a.bin", "earlier"), ("a.mzt/file", "")]);
    folder.ends(ALL, 1, &["cannot write `a.mzt`"]);
    assert_eq!(folder.text("a.bin"), "earlier");
    assert_eq!(folder.list(""), ["a.bin", "a.lst", "a.map", "a.mzt", "a.sym", "main.asm"]);
}

#[test]
fn one_bad_image_holds_back_the_others() {
    let manifest = "cpu = 'z80'\nsources = 'asm'\neach = true";
    let folder =
        Folder::with(&[("asm.toml", manifest), ("asm/a.asm", " db 1"), ("asm/b.asm", " db 2")]);
    folder.succeeds("build");
    folder.write("asm/a.asm", " db 3").write("asm/b.asm", " db 300").ends(
        "build",
        1,
        &["b.asm:1:"],
    );
    assert_eq!([folder.read("target/asm/a.bin"), folder.read("target/asm/b.bin")], [[1], [2]]);
}

#[test]
fn an_output_never_replaces_an_input_or_another_output() {
    let folder =
        Folder::with(&[("main.asm", " incbin \"data.bin\""), ("data.bin", "data"), ("sub/x", "")]);
    for (outputs, text) in [
        ("-o data.bin", "overwrite an input"),
        ("-o sub/../main.asm --format bin", "overwrite an input"),
        ("-o a.0.bin -o ./a.bin --split 2", "two outputs"),
        ("-o - -o -", "standard output"),
    ] {
        folder.ends(&format!("asm main.asm --cpu z80 {outputs}"), 1, &[text]);
    }
    assert_eq!(folder.list(""), ["data.bin", "main.asm", "sub"]);
    assert_eq!(folder.text("data.bin"), "data");
}

#[test]
fn a_failed_listing_never_replaces_a_source_that_was_not_reached() {
    let folder = Folder::with(&[("a.asm", " db 300\n end"), ("b.lst", " nop")]);
    folder.ends("asm a.asm b.lst --cpu z80 -o b.lst", 1, &["overwrite an input"]);
    assert_eq!(folder.text("b.lst"), " nop");
}

#[test]
fn only_a_manifests_own_untouched_outputs_are_removed() {
    let folder = Folder::with(&[
        ("one/asm/main.asm", " db 1"),
        ("two/asm/main.asm", " db 2"),
        ("out/mine.bin", ""),
    ]);
    let build = |project: &str, image: &str| {
        let manifest =
            format!("cpu = 'z80'\n[image.{image}]\nsources = 'asm'\noutputs = ['bin', 'hex']");
        folder
            .write(&format!("{project}/asm.toml"), manifest)
            .succeeds(&format!("build {project} --out-dir out"));
    };
    build("one", "a");
    build("two", "b");
    folder.write("out/a.hex", "patched by its owner");
    build("one", "c");
    assert_eq!(folder.list("out"), ["a.hex", "b.bin", "b.hex", "c.bin", "c.hex", "mine.bin"]);
}

#[test]
fn builds_at_once_leave_whole_files() {
    let folder = Folder::with(&[
        ("asm.toml", "cpu = 'z80'\nsize = '256K'\npad = true"),
        ("asm/main.asm", " ds 1"),
    ]);
    let builds: Vec<_> = (0..6)
        .map(|fill| folder.command(&format!("build -q --fill {fill}")).spawn().unwrap())
        .collect();
    builds.into_iter().for_each(|mut build| assert!(build.wait().unwrap().success()));
    let image = folder.read("target/asm/main.bin");
    assert!(image == vec![image[0]; 256 << 10]);
    assert_eq!(folder.list("target/asm"), ["main.bin"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_midway_leaves_the_earlier_image() {
    let folder = Folder::with(&[("main.asm", " ds 60000"), ("a.bin", "earlier")]);
    // A limit on the size of files kills the writer or, with the signal ignored, fails the write.
    for (trap, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        let script =
            format!("{trap} ulimit -c 0; ulimit -f 8; exec \"$0\" asm main.asm --cpu z80 -o a.bin");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_romsmith")]).current_dir(folder.path(""));
        assert_eq!(shell.output().unwrap().status.code(), status);
        assert_eq!(folder.text("a.bin"), "earlier");
    }
}

#[cfg(unix)]
#[test]
fn the_users_link_is_followed_and_one_in_the_output_folder_is_not() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[
        ("asm.toml", "cpu = 'z80'"),
        ("asm/main.asm", " db 1"),
        ("real", "earlier"),
    ]);
    std::fs::create_dir_all(folder.path("target/asm")).unwrap();
    symlink("../../real", folder.path("target/asm/main.bin")).unwrap();
    folder.succeeds("build");
    assert_eq!(folder.text("real"), "earlier");

    symlink("real", folder.path("link.bin")).unwrap();
    symlink("asm/main.asm", folder.path("source.bin")).unwrap();
    folder.succeeds("asm asm/main.asm --cpu z80 -o link.bin");
    assert_eq!(folder.read("real"), [1]);
    std::fs::remove_file(folder.path("real")).unwrap();
    folder.succeeds("asm asm/main.asm --cpu z80 -o link.bin");
    assert_eq!(folder.read("real"), [1]);
    folder.ends("asm asm/main.asm --cpu z80 -o source.bin", 1, &["overwrite an input"]);
}

#[test]
fn a_source_replaces_only_outputs() {
    for command in ["asm main.asm -o rom.bin", "build --out-dir ."] {
        let files = [("asm.toml", "sources = 'main.asm'"), ("Makefile", "all:"), ("same.bin", "A")];
        let folder = Folder::with(&files);
        folder.write(".git/config", "[core]").write("rom.bin", "old").write("main.bin", "old");
        let run = format!("{command} --cpu z80 --syntax sjasmplus");
        let saving = |name: &str, byte: char| {
            let source = format!(" device zxspectrum48\n db '{byte}'\n savebin \"{name}\",0,1");
            folder.write("main.asm", source)
        };
        saving("Makefile", 'A').ends(&run, 1, &["main.asm:3:", "Makefile` is not an output"]);
        for name in [".git/config", ".git/hooks/new", ".romsmith-outputs"] {
            saving(name, 'A').ends(&run, 1, &["main.asm:3:", "hidden file"]);
        }
        assert_eq!([folder.text("Makefile"), folder.text(".git/config")], ["all:", "[core]"]);

        let declared = if command.starts_with("asm") { "rom.bin" } else { "main.bin" };
        for name in [declared, "new/a.bin", "same.bin"] {
            for byte in ['A', 'B'] {
                saving(name, byte).succeeds(&run);
                assert_eq!(folder.text(name), byte.to_string());
            }
        }
        // An emulator may write to a disk image, which is still an output.
        folder.write("same.bin", "played with").succeeds(&run);
        assert_eq!(folder.text("same.bin"), "B");
    }
}

#[test]
fn a_source_saves_files_only_in_the_output_folder_and_only_on_success() {
    let folder = Folder::with(&[("elsewhere/keep", "")]);
    let asm = "asm main.asm --cpu z80 --syntax sjasmplus --out-dir out";
    let saving = |name: &str, more: &str| {
        let source = format!(" device zxspectrum48\n db 7\n savebin \"{name}\",0,1\n{more}");
        folder.write("main.asm", source)
    };
    let absolute = folder.path("a.bin").to_string_lossy().replace('\\', "/");
    for name in ["../a.bin", "sub/../../a.bin", &absolute] {
        saving(name, "").ends(asm, 1, &["main.asm:3:", "within the output folder"]);
    }
    saving("a.bin", " jp nowhere").ends(asm, 1, &["nowhere"]);
    saving("main.bin", " db 8").ends(asm, 1, &["two outputs"]);
    assert_eq!(folder.list(""), ["elsewhere", "main.asm"]);

    saving("sub/a.bin", "").succeeds(asm);
    assert_eq!(folder.read("out/sub/a.bin"), [7]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../elsewhere", folder.path("out/link")).unwrap();
        saving("link/keep", "").ends(asm, 1, &["out of the output folder"]);
    }
}
