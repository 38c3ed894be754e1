//! What a failed build shows, keeps and recovers from.

use std::fs;

use crate::package::Package;

#[test]
fn errors_show_their_lines_and_any_cure_builds_again() {
    let package = Package::new("errors");
    package.write("asm/main.asm", " db 1").prints("01");
    package.write("asm/main.asm", " db 2\n ld a,300\n jp nowhere");
    let outcome = package.fails(&["main.asm:2:7", " ld a,300", "main.asm:3:5"]);
    assert!(!outcome.stderr.contains("cargo::"), "{}", outcome.stderr);
    assert_eq!(fs::read(package.output("main.bin")).unwrap(), [1]);
    package.fails(&["main.asm:2:7"]);

    package.write("asm/main.asm", " include \"later.inc\"").fails(&["main.asm:1:", "later.inc"]);
    package.write("asm/later.inc", " db 3").prints("03");
    package.write("asm.toml", "cpu = 'z80'\ninclude = ['lib']").fails(&["asm.toml:2:12", "`lib`"]);
    package.write("lib/empty.inc", "").prints("03");
}

#[test]
fn a_script_that_goes_on_after_an_error_still_reruns_for_the_cure() {
    let package = Package::new("lenient");
    package
        .script("_ = romsmith_build::try_build(\"asm.toml\");")
        .write("src/main.rs", "fn main() {}");
    package.write("asm/main.asm", " include \"later.inc\"").prints("");
    package.write("asm/later.inc", " db 3").prints("");
    assert_eq!(fs::read(package.output("main.bin")).unwrap(), [3]);
}

#[test]
fn no_text_becomes_a_directive() {
    let package = Package::new("injection");
    package.write("src/main.rs", "fn main() { print!(\"{:?}\", option_env!(\"INJECTED\")); }");
    let text = r"x\ncargo::rustc-env=INJECTED=1\n  cargo:rustc-env=INJECTED=2\rcargo::error=3";
    package.write("asm/main.asm", format!(" warn \"{text}\"\n info \"{text}\"\n nop"));
    let outcome = package.cargo(&["run"]);
    assert!(outcome.stdout == "None" && outcome.stderr.contains("main.asm:1:"), "{outcome:?}");

    if cfg!(unix) {
        package.write("asm.toml", "cpu = 'z80'\nsources = ['asm']");
        package.write("asm/x\ncargo::rustc-env=INJECTED=1\n.asm", " nop");
        package.fails(&["Cargo cannot be told of the path"]);
    }
}

#[test]
fn a_heavy_output_names_its_feature() {
    let package = Package::new("toolbox");
    package.write("asm.toml", "cpu = 'z80'\noutputs = ['html']").write("asm/main.asm", " nop");
    package.fails(&["asm.toml:2:12", "features = [\"toolbox\"]"]);
    package.write("asm.toml", "cpu = 'z80'\noutputs = ['elf']\ndebug = true");
    package.fails(&["asm.toml:2:12", "features = [\"dwarf\"]"]);
}
