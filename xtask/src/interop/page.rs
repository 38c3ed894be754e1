//! The page works in Chromium, on a large program whose text tries to be markup.

use anyhow::{Context, Result, ensure};

use super::Scratch;

const HOSTILE: &str = "</script><script>document.title='taken'</script><img src=x> \" ' <!--";

pub fn check(scratch: &Scratch) -> Result<()> {
    let mut source = format!("  org 0 ; {HOSTILE}\nstart: call r2999\n  include \"<b>'.inc\"\n");
    for index in 0..3000 {
        source += &format!("r{index}:\n{}  ret\n", "  inc a\n".repeat(8));
    }
    source += &format!("big:\n{}  org $c000\ntable: db 1,2,3\n", "  nop\n".repeat(500));
    scratch.write("main.asm", source)?;
    scratch.write("<b>'.inc", "inner: nop\n")?;
    scratch.line("romsmith asm main.asm --cpu z80 -o <i>rom.html")?;

    let mut page = scratch.read("<i>rom.html")?;
    page.extend(format!("<script>{}</script>", include_str!("page.js")).bytes());
    scratch.write("test.html", page)?;
    let options = "--headless --no-sandbox --disable-background-networking --user-data-dir=profile";
    let dom =
        scratch.line(&format!("chromium {options} --window-size=1280,800 --dump-dom test.html"))?;
    let verdict = dom.split("data-verdict=\"").nth(1).and_then(|rest| rest.split('"').next());
    let verdict = verdict.context("the checks did not run")?;
    ensure!(verdict == "passed", "{verdict}");
    Ok(())
}
