//! `romsmith init`.

use crate::folder::Folder;

#[test]
fn a_new_project_builds_for_every_cpu() {
    let folder = Folder::with(&[]);
    for (cpu, _) in romsmith::cpu::built_in() {
        folder.succeeds(&format!("init {cpu} --cpu {cpu}"));
        folder.succeeds(&format!("build {cpu}"));
        assert!(!folder.read(&format!("{cpu}/target/asm/firmware.bin")).is_empty());
    }
}

#[test]
fn a_cpu_file_is_named_from_the_project() {
    let folder = Folder::with(&[("new/my.cpu", "extends z80\n")]);
    folder.succeeds("init new --cpu new/my.cpu");
    assert!(folder.text("new/asm.toml").contains("cpu = \"my.cpu\""));
    folder.succeeds("build new");
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::with(&[("build.rs", "mine"), (".gitignore", "mine")]);
    folder.ends("init --cpu z80 --cargo", 1, &["build.rs` exists"]);
    folder.ends("init --cpu z81", 2, &["z80"]);
    assert_eq!(folder.list(""), [".gitignore", "build.rs"]);
    folder.succeeds("init --cpu z80");
    assert_eq!(folder.text("build.rs") + &folder.text(".gitignore"), "minemine");
}
