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
fn a_new_package_has_a_first_test_where_there_is_an_emulator() {
    let folder = Folder::with(&[]);
    let cpus = romsmith_test::cpu::BUILT_IN.into_iter().chain(["2A03"]).map(|it| ("cpu", it));
    for (key, name) in cpus.chain(romsmith::machine::built_in().iter().map(|it| ("machine", it.0)))
    {
        folder.succeeds(&format!("init {name} --{key} {name} --cargo"));
        assert!(folder.succeeds(&format!("test {name}")).starts_with("test doubles ... ok"));
        assert_eq!(folder.list(&format!("{name}/tests")), ["firmware.rs"]);
    }
    folder.succeeds("init other --cpu 8048 --cargo");
    assert!(!folder.text("other/Cargo.toml").contains("[[test]]"));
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

#[test]
fn a_new_project_gives_each_machine_a_file_that_verifies() {
    let folder = Folder::with(&[]);
    let outputs = ["mzt", "t88", "tap", "rom", "sms", "gb", "nes", "prg", "crt"];
    assert_eq!(romsmith::machine::built_in().len(), outputs.len());
    for ((machine, _), output) in romsmith::machine::built_in().iter().zip(outputs) {
        assert!(folder.succeeds("machines").contains(machine));
        folder.succeeds(&format!("init {machine} --machine {machine}"));
        folder.succeeds(&format!("build {machine} --deny warnings"));
        folder.succeeds(&format!("inspect {machine}/target/asm/firmware.{output}"));
    }
    folder.ends("init --machine gamegirl", 2, &["gameboy"]);
}

#[test]
fn a_new_package_has_the_feature_that_its_syntax_needs() {
    let folder = Folder::with(&[]);
    for (name, settings, feature, output) in [
        ("a", "--syntax rgbds", Some("rgbds"), "bin"),
        ("b", "--syntax RGBDS --machine gameboy", Some("rgbds"), "gb"),
        ("c", "--syntax ca65 --cpu 65c02", Some("ca65"), "bin"),
        ("d", "--syntax ca65 --machine nes", Some("ca65"), "nes"),
        ("e", "--syntax ca65 --machine c64", Some("ca65"), "prg"),
        ("f", "--syntax sjasmplus --machine zx48", None, "tap"),
    ] {
        folder.succeeds(&format!("init {name} --cargo {settings}"));
        let package = folder.text(&format!("{name}/Cargo.toml"));
        let listed = package.split_once("features = [\"").and_then(|it| it.1.split('"').next());
        assert_eq!(listed, feature, "{settings}");
        folder.succeeds(&format!("build {name} --deny warnings"));
        folder.succeeds(&format!("inspect {name}/target/asm/firmware.{output}"));
        assert!(folder.succeeds(&format!("test {name}")).starts_with("test doubles ... ok"));
    }
    // The load address, `10 SYS 2061`, and then `ldx #0`.
    let program = folder.read("e/target/asm/firmware.prg");
    assert!(program.starts_with(b"\x01\x08\x0B\x08\x0A\0\x9E2061\0\0\0\xA2\0"));
    assert!(program.ends_with(b"HELLO\r\0\x0A\x60"));
    folder.ends("init g --syntax rgbds --cpu z80", 1, &["needs the CPU `sm83`"]);
}
