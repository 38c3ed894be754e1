//! Make and Ninja rebuild by our depfile exactly when an input changes.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::Scratch;

const ASM: &str = "asm src/main.asm --cpu z80 -I 'my lib' -o rom.bin -o rom.d";

pub fn check(scratch: &Scratch) -> Result<()> {
    scratch.write("Makefile", format!("rom.bin:\n\t$(ROMSMITH) {ASM}\n-include rom.d\n"))?;
    rebuilds_exactly(scratch, "make", "rom.bin").context("under make")?;

    let rule = format!("rule asm\n command = $$ROMSMITH {ASM}\n depfile = rom.d\n");
    scratch.write("build.ninja", rule + "build rom.bin: asm\n")?;
    rebuilds_exactly(scratch, "ninja", "rom.bin").context("under ninja")?;

    let manifest =
        "cpu = 'z80'\nsources = 'src/main.asm'\ninclude = 'my lib'\noutputs = ['bin', 'd']";
    scratch.write("asm.toml", manifest)?;
    let rule = "out/main.bin:\n\t$(ROMSMITH) build --out-dir out\n-include out/main.d\n";
    scratch.write("Makefile", rule)?;
    rebuilds_exactly(scratch, "make", "out/main.bin").context("with a manifest under make")
}

fn rebuilds_exactly(scratch: &Scratch, tool: &str, image: &str) -> Result<()> {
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
    _ = fs::remove_file(scratch.path("src/a $1 #2.inc"));
    edit("my lib/a $1 #2.inc", " db 1")?;
    edit("src/data.bin", "A")?;
    edit("src/main.asm", " include \"a $1 #2.inc\"\n incbin \"data.bin\"")?;
    expect("the start", b"\x01A")?;
    edit("my lib/a $1 #2.inc", " db 2")?;
    expect("an edit of an include", b"\x02A")?;
    edit("src/data.bin", "B")?;
    expect("an edit of a binary", b"\x02B")?;
    edit("my lib/a $1 #2.inc", " db 2 ; the same bytes")?;
    expect("an edit of a comment", b"\x02B")?;
    edit("my lib/unused.inc", " db 9")?;
    ensure!(!builds()?, "a file that is no input caused a build");
    edit("src/a $1 #2.inc", " db 3")?;
    expect("a new file that shadows an include", b"\x03B")?;
    edit("src/main.asm", " db 4")?;
    fs::remove_file(scratch.path("src/data.bin"))?;
    expect("an input was deleted", b"\x04")
}
