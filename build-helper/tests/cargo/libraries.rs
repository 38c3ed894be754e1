//! Library crates, from a project outside the checkout. `cargo xtask interop` has those from git.

use std::fs;
use std::path::Path;

use crate::package::Package;

fn library(package: &Package, folder: &str, name: &str, version: u8, rest: &str, text: &str) {
    let manifest = format!(
        "[package]\nname = '{name}'\nversion = '{version}.0.0'\nedition = '2024'\n\
         links = '{name}-{version}'\n[dependencies]\n{rest}"
    );
    package
        .write(&format!("{folder}/Cargo.toml"), manifest)
        .write(
            &format!("{folder}/build.rs"),
            include_str!("../../../example-firmware/routines/build.rs"),
        )
        .write(&format!("{folder}/src/lib.rs"), "")
        .write(&format!("{folder}/asm/all.inc"), text);
}

fn firmware(folder: &Path, name: &str, dependencies: &str) -> Package {
    let package = Package::at(folder.join("rom"), name);
    let manifest = fs::read_to_string(package.path("Cargo.toml")).unwrap();
    package.write("Cargo.toml", format!("{manifest}[dependencies]\n{dependencies}"));
    package.write("asm.toml", "cpu = 'z80'\nlibraries = ['math']");
    package.write("asm/main.asm", " include \"math/all.inc\"");
    package
}

#[test]
fn an_edit_to_a_library_or_to_one_of_its_own_rebuilds() {
    let folder = tempfile::tempdir().unwrap();
    let package = firmware(folder.path(), "library-edits", "math.path = '../math'");
    library(&package, "../math", "math", 1, "", " include \"near.inc\"");
    package.write("../math/asm/near.inc", " db 1").prints("01");
    package.write("../math/asm/near.inc", " db 2").prints("02");
    package.write("../math/asm/unused.inc", " db 9").is_idle();

    library(&package, "../inner", "inner", 1, "", " db 3");
    library(
        &package,
        "../math",
        "math",
        1,
        "inner.path = '../inner'",
        " include \"inner/all.inc\"",
    );
    package.prints("03").write("../inner/asm/all.inc", " db 4").prints("04");
    package.write("../inner/asm/all.inc", " db nothing").fails(&["--> inner/all.inc:1:"]);
    package.remove("../inner/asm/all.inc").fails(&["the library `inner` has no file `all.inc`"]);
    package.write("../inner/asm/all.inc", " db 5").prints("05");

    library(&package, "../newer", "inner", 2, "", " db 6");
    let both = "inner.path = '../inner'\nnewer = { package = 'inner', path = '../newer' }";
    library(&package, "../math", "math", 1, both, "");
    package.fails(&["two libraries are named `inner`", "asm.toml:2:14"]);
    package.write("asm.toml", "cpu = 'z80'\nlibraries = ['maths']");
    package.fails(&["cannot find the library `maths`", "did you mean `math`?"]);
}

/// Nothing in the firmware's own folder tells of the patch.
#[test]
fn the_outer_workspace_chooses_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let package = firmware(folder.path(), "library-user", "math = '1'");
    library(&package, "../math", "math", 1, "", " db 7");
    package.write("src/lib.rs", r#"include!(concat!(env!("OUT_DIR"), "/main.rs"));"#);
    let outer = Package::at(folder.path().join("outer"), "library-outer");
    let manifest = fs::read_to_string(outer.path("Cargo.toml")).unwrap();
    let rest =
        "[dependencies]\nlibrary-user.path = '../rom'\n[patch.crates-io]\nmath.path = '../math'";
    outer.write("Cargo.toml", manifest + rest).script("println!(\"cargo::rerun-if-changed=src\");");
    outer.write("src/main.rs", r#"fn main() { print!("{:?}", library_user::main::IMAGE) }"#);
    outer.prints("[7]");
}

/// Cargo takes the moved crates for the same ones, so it would not ask the library again.
#[test]
fn a_moved_project_does_not_read_from_its_old_place() {
    let folder = tempfile::tempdir().unwrap();
    let package = firmware(folder.path(), "library-moved", "math.path = 'math'");
    library(&package, "math", "math", 1, "", " db 1");
    package.prints("01");
    let moved = Package::at(folder.path().join("new"), "library-moved");
    fs::remove_dir_all(moved.path("")).unwrap();
    fs::rename(package.path(""), moved.path("")).unwrap();
    library(&package, "math", "math", 1, "", " db 8");
    moved.write("math/asm/all.inc", " db 2").prints("02");
}
