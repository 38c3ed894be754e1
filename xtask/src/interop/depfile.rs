//! Make and Ninja rebuild by our depfile exactly when an input changes.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::Scratch;

const ASM: &str = "asm src/main.asm --cpu z80 -I 'my lib' -o rom.bin -o rom.d";

/// Names that one of the tools reads in a way of its own.
const INCLUDES: [&str; 6] =
    ["a $1 #2.inc", "a[1].inc", "Bob's.inc", "R&D.inc", "50%=a;b*.inc", "a(1)"];

pub fn check(scratch: &Scratch) -> Result<()> {
    // What Make would take `a[1].inc` for.
    scratch.write("my lib/a1.inc", "")?;
    scratch.write("Makefile", format!("rom.bin:\n\t$(ROMSMITH) {ASM}\n-include rom.d\n"))?;
    let rule = format!("rule asm\n command = $$ROMSMITH {ASM}\n depfile = rom.d\n");
    scratch.write("build.ninja", rule + "build rom.bin: asm\n")?;
    for (tool, include) in ["make", "ninja"].iter().flat_map(|it| INCLUDES.map(|name| (it, name))) {
        rebuilds_exactly(scratch, tool, "rom.bin", include)
            .with_context(|| format!("under {tool}, with `{include}`"))?;
    }

    let manifest =
        "cpu = 'z80'\nsources = 'src/main.asm'\ninclude = 'my lib'\noutputs = ['bin', 'd']";
    scratch.write("asm.toml", manifest)?;
    let rule = "out/main.bin:\n\t$(ROMSMITH) build --out-dir out\n-include out/main.d\n";
    scratch.write("Makefile", rule)?;
    for include in &INCLUDES[..2] {
        rebuilds_exactly(scratch, "make", "out/main.bin", include)
            .context("with a manifest under make")?;
    }
    remakes_a_lone_depfile(scratch)
}

/// Make starts again after it has remade a file that it includes, until that is up to date.
fn remakes_a_lone_depfile(scratch: &Scratch) -> Result<()> {
    let recipe = "test 0$(MAKE_RESTARTS) = 0 && $(ROMSMITH) build --outputs d --out-dir lone";
    scratch.write("Makefile", format!("lone/main.d:\n\t{recipe}\ninclude lone/main.d\n"))?;
    for source in [" db 1", " db 2"] {
        thread::sleep(Duration::from_millis(30));
        scratch.write("src/main.asm", source)?;
        ensure!(scratch.run("make", &[])?.contains(" used, "), "a lone depfile was not remade");
    }
    Ok(())
}

fn rebuilds_exactly(scratch: &Scratch, tool: &str, image: &str, include: &str) -> Result<()> {
    let builds = || Ok::<_, anyhow::Error>(scratch.run(tool, &[])?.contains(" used, "));
    let edit = |name: &str, text: &str| {
        // File dates are coarser than this program is fast.
        thread::sleep(Duration::from_millis(30));
        scratch.write(name, text)
    };
    let expect = |why: &str, bytes: &[u8]| {
        ensure!(builds()?, "nothing was built after {why}");
        ensure!(scratch.read(image)? == bytes, "the image is stale after {why}");
        ensure!(!builds()?, "an idle build ran after {why}");
        Ok(())
    };
    let (far, near) = (&format!("my lib/{include}"), &format!("src/{include}"));
    _ = fs::remove_file(scratch.path(near));
    edit(far, " db 1")?;
    edit("src/data.bin", "A")?;
    edit("src/main.asm", &format!(" include \"{include}\"\n incbin \"data.bin\""))?;
    expect("the start", b"\x01A")?;
    edit(far, " db 2")?;
    expect("an edit of an include", b"\x02A")?;
    edit("src/data.bin", "B")?;
    expect("an edit of a binary", b"\x02B")?;
    edit(far, " db 2 ; the same bytes")?;
    expect("an edit of a comment", b"\x02B")?;
    edit("my lib/unused.inc", " db 9")?;
    ensure!(!builds()?, "a file that is no input caused a build");
    edit(near, " db 3")?;
    expect("a new file that shadows an include", b"\x03B")?;
    fs::remove_file(scratch.path(near))?;
    scratch.run("ln", &["-s", "../my lib/unused.inc", near])?;
    thread::sleep(Duration::from_millis(30));
    scratch.run("touch", &["src/main.asm"])?;
    expect("an include became a link", b"\x09B")?;
    thread::sleep(Duration::from_millis(30));
    scratch.run("ln", &["-sf", &format!("../{far}"), near])?;
    expect("a link was led to an older file", b"\x02B")?;
    edit("src/main.asm", " db 4")?;
    fs::remove_file(scratch.path("src/data.bin"))?;
    expect("an input was deleted", b"\x04")
}
