//! A syntax or a CPU works if its Cargo feature is on, and otherwise the error names the feature.
//! `cargo xtask features` runs this with none.

use romsmith_build::{Build, Error};

fn assemble(cpu: &str, syntax: Option<&str>, source: &str) -> Result<Vec<u8>, Error> {
    let folder = tempfile::tempdir().unwrap();
    let patterns = folder.path().join("tiny.axx");
    std::fs::write(&patterns, "NOP :: 0x00\n").unwrap();
    let mut build = Build::new();
    build.out_dir(folder.path().join("out"));
    build.cpu(if cpu == "tiny.axx" { patterns.to_str().unwrap() } else { cpu });
    if let Some(syntax) = syntax {
        build.syntax(syntax);
    }
    let images = build.image("rom").source_text("rom.asm", source).try_build()?;
    Ok(images[0].assembly.raw())
}

#[test]
fn native_z80_needs_no_feature() {
    assert_eq!(assemble("z80", None, "again: djnz again").unwrap(), [0x10, 0xFE]);
}

#[test]
fn what_is_left_out_names_its_feature() {
    macro_rules! check {
        ($feature:literal, $cpu:literal, $syntax:expr, $source:literal) => {
            let result = assemble($cpu, $syntax, $source);
            if cfg!(feature = $feature) {
                assert!(!result.unwrap().is_empty());
            } else {
                let message = result.unwrap_err().to_string();
                assert!(message.contains(concat!("Cargo feature `", $feature, "`")), "{message}");
            }
        };
    }
    check!("pasmo", "z80", Some("pasmo"), " nop");
    check!("as", "z80", Some("AS"), " nop");
    check!("sjasmplus", "z80", Some("sjasmplus"), " nop");
    check!("asm80", "z80", Some("asm80"), " nop");
    check!("intel", "8080", Some("intel"), " nop");
    check!("motorola", "6800", Some("motorola"), " nop");
    check!("zx0", "z80", None, " inczx0 \"rom.asm\"");
    check!("zx0", "z80", None, " include \"romsmith/zx0.inc\"");
    check!("fsh", "fsh", None, "halt");
    check!("axx", "tiny.axx", None, "nop");
    check!("axx", "tiny.axx", Some("native"), " nop");
    check!("im6100", "pdp8", None, " nop");
    check!("im6100", "z80", None, " cpu \"hd6120\"\n nop");
}

#[test]
fn a_machine_works_or_names_its_feature() {
    let (folder, mut build) = (tempfile::tempdir().unwrap(), Build::new());
    build.machine("c64").out_dir(&folder).image("rom").source_text("rom.asm", " rts");
    let result = build.try_build();
    if cfg!(feature = "machines") {
        assert_eq!(result.unwrap()[0].outputs, [folder.path().join("rom.prg")]);
    } else {
        assert!(result.unwrap_err().to_string().contains("Cargo feature `machines`"));
    }
}

/// With no `out_dir`, the `OUT_DIR` that `cargo test` sets makes this count as a build script.
#[cfg(not(feature = "link"))]
#[test]
fn linking_names_its_feature() {
    let mut build = Build::new();
    build.cpu("z80").link(true).image("rom").source_text("rom.asm", " nop");
    let message = build.try_build().unwrap_err().to_string();
    assert!(message.contains("Cargo feature `link`"), "{message}");
}
