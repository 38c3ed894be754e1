//! Libraries as folders and as crates, and `--features`.

use crate::folder::{Folder, said};

const MAIN: &str = " include \"math/divide.inc\"";
const IMAGE: &str = "rom/target/asm/main.bin";

/// A project `rom`, and beside it a library in a folder that does not have its name.
fn project(libraries: &str) -> Folder {
    Folder::with(&[
        ("rom/asm.toml", &format!("cpu = 'z80'\nlibraries = {libraries}\n")),
        ("rom/asm/main.asm", MAIN),
        ("far/away/divide.inc", "divide: db 1\n include \"tables.inc\""),
        ("far/away/tables.inc", " db 2"),
    ])
}

fn package(folder: &Folder, rest: &str) {
    folder.write("rom/Cargo.toml", format!("[package]\nname = 'rom'\nedition = '2024'\n{rest}"));
    folder.write("rom/src/lib.rs", "");
}

/// Makes a library crate whose `divide.inc` has this text.
fn library(folder: &Folder, path: &str, dependencies: &str, text: &str) {
    folder.succeeds(&format!("init {path} --cargo --library"));
    let manifest = format!("{path}/Cargo.toml");
    folder.write(&manifest, folder.text(&manifest) + dependencies);
    folder.write(&format!("{path}/asm/divide.inc"), text);
}

#[test]
fn only_the_depfile_tells_where_a_library_is() {
    let folder = project("{ math = '../far/away' }");
    folder.succeeds("build rom --debug --outputs bin,lst,json,elf,html,map,d");
    assert_eq!(folder.read(IMAGE), [1, 2]);
    let text = |extension| {
        String::from_utf8_lossy(&folder.read(&format!("rom/target/asm/main.{extension}")))
            .replace('\\', "")
    };
    for extension in ["lst", "json", "elf", "html"] {
        let text = text(extension);
        assert!(text.contains("math/tables.inc") && !text.contains("far/"), "{extension}: {text}");
    }
    assert!(text("d").contains("far/away/tables.inc"));

    folder.write("far/away/tables.inc", " db nothing");
    let said = said(&folder.command("build rom").output().unwrap());
    assert!(said.contains("--> math/tables.inc:1:") && !said.contains("far/"), "{said}");
}

#[test]
fn a_library_gives_binaries_and_cpus_in_any_letter_case() {
    let folder = project("{ math = '../far/away' }");
    folder.write("far/away/my.cpu", "extends z80\n").write("far/away/data/Sine.bin", [7]);
    folder.write("rom/asm/main.asm", " cpu \"math/my.cpu\"\n halt\n incbin \"math/DATA/sine.bin\"");
    folder.succeeds("build rom");
    assert_eq!(folder.read(IMAGE), [0x76, 7]);
}

#[test]
fn folders_with_a_librarys_name_stay_apart_from_it() {
    let folder = project("{ math = '../far/away', other = '../other' }");
    folder.write("rom/asm/math/divide.inc", " db 9").write("rom/math/tables.inc", " db 3");
    folder.write("other/all.inc", MAIN).write("other/math/divide.inc", " db 4");
    let main = format!("{MAIN}\n include \"./math/divide.inc\"\n include \"other/all.inc\"");
    folder.write("rom/asm/main.asm", main).succeeds("build rom");
    assert_eq!(folder.read(IMAGE), [1, 2, 9, 4]);

    // The settings name the project's own folder.
    folder.write("rom/asm/main.asm", " include \"tables.inc\"");
    folder.write("rom/math/a.asm", " include \"tables.inc\"");
    folder.write("rom/math/b.S", " include \"tables.inc\"");
    for setting in ["include = 'math'", "sources = 'math/a.asm'", "sources = 'math/b.S'"] {
        let manifest = format!("cpu = 'z80'\nlibraries.math = '../far/away'\n{setting}");
        folder.write("rom/asm.toml", manifest).succeeds("build rom");
        assert_eq!(folder.read(IMAGE), [3], "{setting}");
    }
}

#[test]
fn an_option_replaces_the_library_of_its_name() {
    let folder = project("['math', { other = '../far' }]");
    folder.write("new/divide.inc", " db 5\n include \"other/away/tables.inc\"");
    folder.succeeds("build rom --libraries math=new");
    assert_eq!(folder.read(IMAGE), [5, 2]);
}

#[test]
fn mistakes_in_the_manifest_and_the_source_are_named() {
    for (libraries, texts) in [
        ("[]", &["if `math` is a library, name it in `libraries`"][..]),
        ("['math']", &["the library `math`, since there is no Cargo.toml", "asm.toml:2:14"]),
        ("['../far']", &["\"../far\" cannot be the name of a library"]),
        ("{ math = 3 }", &["expected a path"]),
        ("{ math = 'no' }", &["cannot find the folder `no` of the library `math`"]),
        ("{ math = '../far' }", &["`math` has no file `divide.inc`; it has `away`", "main.asm:1"]),
        (
            "[{ math = 'asm' }, { math = '../far' }]",
            &["two libraries are named `math`", "`../far`"],
        ),
    ] {
        project(libraries).ends("build rom", 1, texts);
    }
}

/// `math` comes by path, and its own library from a registry. Another registry lists a
/// dev-dependency, but does not have it.
#[test]
fn crates_are_found_without_the_dev_dependencies() {
    let folder = project("['math']");
    let inner = "inner = { version = '0.1', registry = 'ours' }\n";
    library(&folder, "math", inner, " db 1\n include \"inner/divide.inc\"");
    library(&folder, "vendor/inner", "", " include \"lib.inc\"\n text \"A\"");
    folder.write("vendor/inner/.cargo-checksum.json", r#"{"files":{}}"#);
    let entry = r#"{"name":"absent","vers":"1.0.0","deps":[],"features":{},"cksum":"00"}"#;
    folder.write("listed/index/ab/se/absent", entry).write(
        ".cargo/config.toml",
        "net.offline = true\nregistries.ours.index = 'file:///ours'\n[source]\n\
         ours = { registry = 'file:///ours', replace-with = 'vendor' }\nvendor.directory = 'vendor'\n\
         crates-io.replace-with = 'listed'\nlisted.local-registry = 'listed'",
    );
    let renamed = "sums = { package = 'math', path = '../math' }";
    package(&folder, &format!("[dependencies]\n{renamed}\n[dev-dependencies]\nabsent = '1'"));
    folder.succeeds("build rom --outputs bin,d");
    assert_eq!(folder.read(IMAGE), *b"\x01A\0");
    let depfile = folder.text("rom/target/asm/main.d");
    for input in ["inner/asm/lib.inc", "math/Cargo.toml", "rom/Cargo.toml", "rom/Cargo.lock"] {
        assert!(depfile.contains(input), "no {input} in {depfile}");
    }
}

#[test]
fn mistakes_with_crates_are_named() {
    let folder = project("['math']");
    library(&folder, "math", "inner.path = '../inner'", "");
    library(&folder, "inner", "", "");
    folder.write("rust/Cargo.toml", "[package]\nname = 'rust'\nedition = '2024'");
    folder.write("rust/src/lib.rs", "");
    package(&folder, "[dependencies]\nmath.path = '../math'\nrust.path = '../rust'");
    let fails = |option: &str, texts| folder.ends(&format!("build rom {option}"), 1, texts);
    fails("--libraries maths", &["cannot find the library `maths`", "did you mean `math`?"]);
    fails("--libraries inner", &["cannot find the library `inner`", "cargo add"]);
    fails("--libraries rust", &["the crate `rust` is no assembly library"]);
    fails("--libraries inner=far", &["two libraries are named `inner`", "that `math` depends on"]);
    package(&folder, "[dependencies]\nmath.path = '../gone'");
    fails("", &["`cargo tree` failed", "asm.toml:2:14", "gone"]);
}

#[test]
fn features_define_what_they_do_in_a_build_script() {
    let folder = project("[]");
    let names = ["FEATURE_TURBO", "FEATURE_FAST_BOOT", "FEATURE_PAL"];
    folder.write("rom/asm/main.asm", names.map(|it| format!(" db $defined({it}) & 1\n")).concat());
    let gives = |option: &str, expected: [u8; 3]| {
        folder.succeeds(&format!("build rom {option}"));
        assert_eq!(folder.read(IMAGE), expected, "{option}");
    };
    gives("--features fast-boot,pal", [0, 1, 1]);
    package(
        &folder,
        "[features]\ndefault = ['pal']\nturbo = ['fast-boot']\nfast-boot = []\npal = []",
    );
    gives("", [0, 0, 0]);
    gives("--features turbo", [1, 1, 0]);
    gives("--features default --features fast-boot", [0, 1, 1]);
    folder.ends("build rom --features trubo", 1, &["trubo"]);
}

#[test]
fn only_crates_and_features_need_cargo() {
    let folder = project("{ math = '../far/away' }");
    package(&folder, "");
    let run = |line| folder.command(line).env("CARGO", folder.path("absent")).output().unwrap();
    assert!(run("build rom").status.success());
    assert!(said(&run("build rom --libraries math")).contains("cannot run Cargo"));
}

#[test]
fn the_manual_and_the_example_have_the_script_that_init_writes() {
    let folder = Folder::with(&[]);
    folder.succeeds("init . --cargo --library");
    let script = folder.text("build.rs");
    assert!(include_str!("../../../docs/libraries.md").contains(&script));
    assert_eq!(include_str!("../../../example-firmware/routines/build.rs"), script);
}
