//! `romsmith test`. The manual's examples show what it prints.

use crate::folder::Folder;

const MANIFEST: &str = "cpu = 'z80'
test.gives = { call = 'main', expect.a = 1 }
test.misspelt = { call = 'mian' }";

fn project() -> Folder {
    Folder::with(&[("game/asm.toml", MANIFEST), ("game/asm/main.asm", "main: ld a,VALUE\n ret")])
}

#[test]
fn the_status_tells_whether_all_passed() {
    let folder = project();
    folder.succeeds("test game --filter gives -D VALUE=1");
    folder.ends(
        "test game --filter gives -D VALUE=2",
        1,
        &["game/asm.toml:2:", "game/asm/main.asm:2:"],
    );
    folder.ends("test game -D VALUE=1", 1, &["did you mean `main`?"]);
    folder.ends("test game --filter gives", 1, &["undefined symbol `VALUE`"]);
    folder.ends("test game --filter nothing -D VALUE=1", 1, &["no test has `nothing`"]);
    folder.write("game/asm.toml", "cpu = 'z80'").ends("test game -D VALUE=1", 1, &["has no tests"]);
    folder.write("game/asm.toml", "[tests.one]").ends("test game", 1, &["did you mean `test`?"]);
    folder.write("game/asm.toml", "cpu = 'z80'\ntest = 1").ends(
        "test game -D VALUE=1",
        1,
        &["[test.NAME]"],
    );
    assert_eq!(folder.list("game"), ["asm", "asm.toml"]);
}

#[test]
fn tests_change_nothing_in_a_build() {
    let folder = project();
    folder.succeeds("build game -D VALUE=1");
    assert_eq!(folder.read("game/target/asm/main.bin"), [0x3E, 1, 0xC9]);
}

#[test]
fn coverage_names_the_files_of_libraries_and_replaces_no_source() {
    let folder = project();
    folder
        .write("math/value.inc", "main: ld a,1\n ret")
        .write("game/asm/main.asm", " include \"sums/value.inc\"");
    let test = "test game --filter gives --libraries sums=math --coverage";
    folder.succeeds(&format!("{test} new/lcov.info"));
    let lcov = folder.text("new/lcov.info");
    let file = lcov.lines().find_map(|line| line.strip_prefix("SF:")).unwrap();
    assert_eq!(std::fs::read(file).unwrap(), folder.read("math/value.inc"));
    folder.ends(&format!("{test} math/value.inc"), 1, &["it is an input"]);
}
