//! A folder never holds files of two builds, nor what a killed one left.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::folder::Folder;

#[test]
fn the_parts_of_an_earlier_image_are_removed() {
    for (command, out, stem) in [
        ("asm asm/main.asm -o out/rom.bin", "out", "rom"),
        ("asm asm/main.asm --out-dir out", "out", "main"),
        ("build", "target/asm", "main"),
    ] {
        let folder = Folder::with(&[("asm.toml", "")]);
        folder.write(&format!("{out}/{stem}.9.bin"), "the user's own");
        for (source, options, parts) in [
            (" ds 6", "--split 2", &["0.bin", "1.bin", "2.bin", "9.bin", "bin"][..]),
            (" ds 4", "--split 2 --outputs bin", &["0.bin", "1.bin", "9.bin", "bin"]),
            (" ds 4", "--split lanes=2", &["9.bin", "bin", "lane0.bin", "lane1.bin"]),
            ("", "--split lanes=2", &["9.bin"]),
            (" ds 2", "--split 2", &["0.bin", "9.bin", "bin"]),
            (" ds 2", "", &["9.bin", "bin"]),
        ] {
            folder.write("asm/main.asm", source);
            folder.ends(&format!("{command} --cpu z80 {options}"), 0, &[]);
            let expected: Vec<_> = parts.iter().map(|part| format!("{stem}.{part}")).collect();
            assert_eq!(folder.list(out), expected, "{command} {options}");
        }
        assert!(!folder.path(out).join(".romsmith-outputs").exists(), "{command}");
    }
}

#[test]
fn the_parts_of_another_image_and_changed_parts_are_kept() {
    let folder = Folder::with(&[("big.asm", " ds 3"), ("small.asm", " ds 1")]);
    folder.succeeds("asm big.asm --cpu z80 --split 1 -o a.bin");
    folder.succeeds("asm big.asm --cpu z80 --split 1 -o b.bin");
    folder.write("a.2.bin", "patched").succeeds("asm small.asm --cpu z80 --split 1 -o a.bin");
    let mut names = folder.list("");
    names.retain(|name| name.ends_with(".bin"));
    assert_eq!(names, ["a.0.bin", "a.2.bin", "a.bin", "b.0.bin", "b.1.bin", "b.2.bin", "b.bin"]);
}

#[test]
fn an_image_with_no_bytes_removes_its_earlier_outputs() {
    let folder = Folder::with(&[("main.asm", "x: nop")]);
    let asm = "asm main.asm --cpu z80 -o a.bin -o a.hex -o a.sym -o a.lst";
    folder.succeeds(asm);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 5, "a ledger or a lock is left");
    folder.write("main.asm", "x equ 1").ends(asm, 0, &["no bytes"]);
    assert_eq!(folder.list(""), ["a.lst", "main.asm"]);
    folder.ends("asm main.asm --cpu z80 --format bin -o main.asm", 0, &["no bytes"]);
    assert_eq!(folder.text("main.asm"), "x equ 1");
}

/// The different bytes in all the images and parts in a folder.
fn fills(folder: &Folder, name: &str) -> BTreeSet<u8> {
    let images = folder.list(name).into_iter().filter(|it| it.ends_with(".bin"));
    images.flat_map(|image| folder.read(&format!("{name}/{image}"))).collect()
}

#[test]
fn builds_at_once_leave_the_files_of_one() {
    let folder = Folder::with(&[("asm.toml", ""), ("asm/main.asm", " ds 100")]);
    let commands = ["build --out-dir out", "asm asm/main.asm -o out/main.bin"];
    fs::create_dir(folder.path("out")).unwrap();
    for round in 0..5 {
        let start = |index: usize| {
            let (command, fill) = (commands[index % 2], round * 4 + index);
            folder.command(&format!("{command} -q --cpu z80 --split 1 --fill {fill}")).spawn()
        };
        let builds: Vec<_> = (0..4).map(|index| start(index).unwrap()).collect();
        builds.into_iter().for_each(|mut build| assert!(build.wait().unwrap().success()));
        assert_eq!((fills(&folder, "out").len(), folder.list("out").len()), (1, 101));
    }
}

#[test]
fn a_build_that_is_killed_among_its_renames_leaves_no_mixed_set() {
    let folder = Folder::with(&[("main.asm", " ds 1000")]);
    let asm = |fill| format!("asm main.asm -q --cpu z80 --split 1 -o a.bin --fill {fill}");
    // It is killed once the middle part has left, and once the new one has arrived.
    for has_arrived in [false, true] {
        folder.succeeds(&asm(1));
        let mut build = folder.command(&asm(2)).spawn().unwrap();
        let is_time = || fs::read(folder.path("a.500.bin")).map_or(!has_arrived, |it| it == [2]);
        while !is_time() && build.try_wait().unwrap().is_none() {}
        build.kill().and_then(|()| build.wait()).unwrap();
        assert!(fills(&folder, ".").len() <= 1);
    }
    folder.write("main.asm", " nop").succeeds(&asm(3));
    assert_eq!(folder.list(""), ["a.0.bin", "a.bin", "main.asm"]);
}

#[test]
fn a_killed_build_frees_its_folder_and_the_next_one_clears_up() {
    let folder = Folder::with(&[("main.asm", " nop"), ("a.hex", "earlier")]);
    // More than a pipe holds, so it stays at the point where its files are staged.
    let mut command = folder.command("asm main.asm --cpu z80 --size 2M --pad -o a.bin -o -");
    let mut build = command.stdout(Stdio::piped()).spawn().unwrap();
    build.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    build.kill().and_then(|()| build.wait()).unwrap();
    assert!(folder.list("")[0].ends_with(".tmp"));
    folder.succeeds("asm main.asm --cpu z80 -o b.bin");
    assert_eq!(folder.list(""), ["a.hex", "b.bin", "main.asm"]);
}
