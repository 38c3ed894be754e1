//! The script runs when an input changes, and only then.

use crate::package::Package;

#[test]
fn every_kind_of_file_is_watched() {
    let package = Package::new("files");
    let table = |opcode| format!("extends z80\nzap => {opcode}\n");
    package.write("asm.toml", "cpu = 'cpus/my.cpu'\ninclude = ['lib one', 'lib two']");
    package.write("cpus/my.cpu", table("$10")).write("lib one/other.inc", "");
    package
        .write("lib two/a.inc", " db 1")
        .write("asm/b.bin", [2])
        .write("asm/c.json", "{\"x\":[3]}");
    let source =
        " include \"a.inc\"\n incbin \"b.bin\"\n charmap c3, \"c.json\"\n db c3(\"x\")\n zap\n";
    package.write("asm/main.asm", source).prints("01020310");

    package.write("lib two/a.inc", " db 4").prints("04020310");
    package.write("asm/b.bin", [5]).prints("04050310");
    package.write("asm/c.json", "{\"x\":[6]}").prints("04050610");
    package.write("cpus/my.cpu", table("$11")).prints("04050611");
    package.write("lib one/a.inc", " db 7").prints("07050611");
    package.write("asm/a.inc", " db 8").prints("08050611");
    package.remove("asm/a.inc").prints("07050611");
    package.write("asm/main.asm", " ds 1").prints("ff");
    package.write("asm.toml", "cpu = 'z80'\nfill = '0AAh'").prints("aa");

    package.write("README.md", "").write("asm/notes.txt", "").write("lib one/a.inc", "").is_idle();
}

#[test]
fn globs_and_folders_see_files_come_and_go() {
    let package = Package::new("globs");
    package.write("asm.toml", "cpu = 'z80'\nsources = ['asm/z.asm', 'asm/*.asm', 'more']");
    package.write("asm/z.asm", " db 1").write("asm/b.asm", " db 2").write("more/m.s", " db 3");
    package.prints("010203");
    package.write("asm/a.asm", " db 4").write("asm/.#a.asm", "lock").prints("01040203");
    package.write("more/deep/d.asm", " db 5").remove("asm/b.asm").prints("01040503");
    package.write("notes/n.asm", " db 6").is_idle();
}

#[test]
fn a_folder_that_holds_target_is_never_trusted() {
    let package = Package::holding_target("root");
    package.write("asm/main.asm", " include \"a.inc\"").write("lib/a.inc", " db 1");
    package.write("asm.toml", "cpu = 'z80'\ninclude = ['lib']").prints("01");

    package.write("main.asm", " include \"a.inc\"");
    package.write("asm.toml", "cpu = 'z80'\ninclude = ['lib']\nsources = ['main.asm']");
    let outcome = package.cargo(&["run"]);
    assert!(
        outcome.stderr.contains("on every build") && outcome.stderr.contains("`asm/`"),
        "{outcome:?}"
    );
    assert_eq!(package.write("a.inc", " db 2").cargo(&["run"]).stdout, "02");
}

#[test]
fn features_and_variables_count() {
    let mut package = Package::new("features");
    package
        .write("asm/main.asm", " ifdef FEATURE_FAST_BOOT\n db 1\n else\n db 2\n endif")
        .prints("02");
    assert_eq!(package.cargo(&["run", "--features", "fast-boot"]).stdout, "01");
    package.environment = vec![("UNRELATED", "1"), ("CC", "no-such-compiler")];
    package.is_idle();
    package.write("asm/main.asm", " db 3").prints("03");
    package.environment.push(("SOURCE_DATE_EPOCH", "86400"));
    assert!(package.cargo(&["build"]).script_ran);
}

#[test]
fn c_headers_are_watched() {
    let mut package = Package::new("headers");
    package.write("asm.toml", "cpu = 'z80'\nsources = ['asm/main.S']\ninclude = ['c']");
    package.write("asm/main.S", "#include \"a.h\"\n db A1, B1");
    package.write("c/a.h", "#include \"b.h\"\n#define A1 1").write("c/b.h", "#define B1 2");
    package.prints("0102");
    package.write("c/b.h", "#ifndef B1\n#define B1 3\n#endif").prints("0103");
    package.write("c/unused.h", "").is_idle();
    package.environment = vec![("CFLAGS", "-g3 -DB1=4")];
    package.prints("0104");
    package.write("asm/a.h", "#define A1 5").prints("0504");
}

#[test]
fn a_header_that_was_only_looked_for_is_watched() {
    let package = Package::new("probes");
    package.write("asm.toml", "cpu = 'z80'\nsources = ['asm/main.S']\ninclude = ['c']");
    package.write("asm/main.S", "#if __has_include(<board.h>)\n db 1\n#else\n db 2\n#endif");
    package.write("c/other.h", "").prints("02");
    package.write("c/board.h", "").prints("01");
    package.remove("c/board.h").prints("02");
}

#[cfg(unix)]
#[test]
fn a_link_that_now_leads_to_an_older_file_is_seen() {
    let package = Package::new("links");
    let link = |name: &str, target: &str| {
        _ = std::fs::remove_file(package.path(name));
        std::os::unix::fs::symlink(target, package.path(name)).unwrap();
        &package
    };
    for (name, byte) in [("one/a.inc", 1), ("two/a.inc", 2), ("far/x.inc", 3), ("far/y.inc", 4)] {
        package.write(name, format!(" db {byte}"));
    }
    package.write("asm/main.asm", " include \"../board/a.inc\"\n include \"b.inc\"");
    link("board", "one");
    link("asm/b.inc", "../far/x.inc").prints("0103");
    link("board", "two").prints("0203");
    link("far/next", "y.inc");
    link("asm/b.inc", "../far/next").prints("0204");
    link("far/next", "x.inc").prints("0203");
}

#[test]
fn an_asset_that_the_script_reads_is_watched() {
    let package = Package::new("assets");
    package.write("asm/main.asm", " incbin \"tiles.bin\"").write("art/other", "").script(
        r#"let mut build = romsmith_build::Build::new();
        let tiles = build.read("art/tiles.bin").unwrap_or(vec![0]);
        build.manifest("asm.toml").file("tiles.bin", [tiles[0] + 1]).build();"#,
    );
    package.prints("01");
    package.write("art/tiles.bin", [1]).prints("02");
    package.write("art/tiles.bin", [2]).prints("03");
}

#[test]
fn outputs_are_rewritten_or_removed_only_when_due() {
    let package = Package::new("outputs");
    let main = "cpu = 'z80'\n[image.main]\nsources = ['asm/main.asm']\n";
    package.write("asm.toml", format!("{main}[image.other]\nsources = ['asm/other.asm']"));
    let script = |name| {
        format!(
            "romsmith_build::build(\"asm.toml\");
             romsmith_build::Build::new().cpu(\"z80\").image({name:?}).source(\"asm/main.asm\").build();"
        )
    };
    package.script(&script("extra"));
    package.write("asm/main.asm", " db 1").write("asm/other.asm", " db 2").prints("01");
    let dates = |names: &[&str]| -> Vec<_> {
        names.iter().map(|name| package.output(name).metadata().ok()?.modified().ok()).collect()
    };
    let kept = ["main.bin", "main.rs", "extra.bin"];
    let (before, other) = (dates(&kept), dates(&["other.bin"]));
    package.write("asm/other.asm", " db 3").prints("01");
    assert!(dates(&kept) == before && !before.contains(&None) && dates(&["other.bin"]) != other);

    package.write("asm.toml", main).prints("01");
    assert_eq!((dates(&kept), dates(&["other.bin", "other.rs"])), (before, vec![None, None]));
    package.script(&script("renamed")).prints("01");
    assert!(package.output("renamed.bin").exists() && !package.output("extra.bin").exists());
}

#[test]
fn what_the_script_generates_causes_no_rerun() {
    let package = Package::new("generated");
    package.write("asm/main.asm", " incbin \"tiles.bin\"\n include \"table.inc\"").script(
        r#"let out_dir = std::env::var("OUT_DIR").unwrap();
        std::fs::write(format!("{out_dir}/table.inc"), " db 2").unwrap();
        romsmith_build::Build::new().manifest("asm.toml").file("tiles.bin", [1]).include(out_dir).build();"#,
    );
    package.prints("0102");
    package.write("asm/tiles.bin", [9]).fails(&["tiles.bin` hides a generated file"]);
}

#[test]
fn an_edit_during_a_build_is_seen_by_the_next() {
    let package = Package::new("race");
    package.write("asm/main.asm", " db 1").script(
        r#"std::thread::sleep(std::time::Duration::from_millis(50));
        if romsmith_build::build("asm.toml")[0].assembly.raw() == [1] {
            std::fs::write("asm/main.asm", " db 2").unwrap();
        }"#,
    );
    assert_eq!(package.cargo(&["run"]).stdout, "01");
    package.prints("02");
}
