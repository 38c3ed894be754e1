//! The page works in Chromium. Each script holds figures that were worked out from its source.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use super::Scratch;

const HOSTILE: &str = "</script><script>document.title='taken'</script><img src=x> \" ' <!--";

pub fn check(scratch: &Scratch) -> Result<()> {
    scratch.write("<b>'.inc", "inner: nop\n")?;
    let flat = include_str!("flat.asm").replace("FAR", &format!("{}needle", "hay ".repeat(900)));
    let pages = [
        ("<i>rom", "", &*large(), include_str!("large.js")),
        ("flat", "--size 8K", &flat, include_str!("flat.js")),
        ("origins", "", include_str!("origins.asm"), include_str!("origins.js")),
        ("regions", "", include_str!("regions.asm"), include_str!("regions.js")),
        ("many", "", &many_sections(), include_str!("many.js")),
    ];
    let mut faults = String::new();
    for (name, options, source, script) in pages {
        scratch.write("main.asm", source)?;
        scratch.line(&format!("romsmith asm main.asm --cpu z80 {options} -o {name}.html"))?;
        let mut page = scratch.read(&format!("{name}.html"))?;
        let user = include_str!("user.js").replace("/* checks */", script);
        page.extend(format!("<script>{user}</script>").bytes());
        scratch.write("test.html", page)?;
        // The page has another layout in a narrow window.
        for size in ["1280,800", "500,700"] {
            let verdict = browse(scratch, size)?;
            if verdict != "passed" {
                _ = write!(faults, "\n`{name}` in a window of {size}:\n{verdict}");
            }
        }
    }
    ensure!(faults.is_empty(), "{faults}");
    Ok(())
}

fn browse(scratch: &Scratch, size: &str) -> Result<String> {
    let options = "--headless --no-sandbox --disable-background-networking --user-data-dir=profile";
    let dom =
        scratch.line(&format!("chromium {options} --window-size={size} --dump-dom test.html"))?;
    let verdict = dom.split("data-verdict=\"").nth(1).and_then(|rest| rest.split('"').next());
    Ok(verdict.context("the checks did not run")?.into())
}

/// A long program whose text tries to be markup.
fn large() -> String {
    let mut source = format!("  org 0 ; {HOSTILE}\nstart: call r2999\n  include \"<b>'.inc\"\n");
    for index in 0..3000 {
        _ = write!(source, "r{index}:\n{}  ret\n", "  inc a\n".repeat(8));
    }
    source + &format!("big:\n{}  org $c000\ntable: db 1,2,3\n", "  nop\n".repeat(500))
}

/// 10,000 sections of 100 bytes, of which 40 fit in each of 256 banks.
fn many_sections() -> String {
    let mut source = String::from("  region rom, $4000, $1000, banks 0, 255\n");
    for index in 0..10_000 {
        _ = write!(source, "  section s{index} in rom\nr{index}: ret\n  ds 99, 1\n  endsection\n");
    }
    source
}
