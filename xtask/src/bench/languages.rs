//! Each CPU and each syntax, beside native Z80.

use std::fs;

use anyhow::{Result, bail};
use romsmith::syntax::Syntax;

use super::job::{Job, PRINTED, Proof, Runner};
use super::programs::{ROM, program};
use super::styles::{self, Style};
use super::table::Pair;
use crate::scratch::Scratch;
use crate::tools;

pub fn cpus() -> Result<()> {
    let (runner, mut rows) = (Runner::new()?, Rows::default());
    for (cpu, _) in romsmith::cpu::built_in() {
        let style = styles::of(cpu)?;
        rows.add(&format!("CPU {cpu}"), style, by_size(&runner, style, cpu, ROM * 10)?);
    }
    let table = fs::read(tools::repository().join("assembler/cpus/z80.cpu"))?;
    let pair = runner.pair((ROM * 10, "routines"), |scratch, routines| {
        scratch.write("mine.cpu", &table)?;
        let source = program(&styles::Z80, routines).text;
        Job::assemble(scratch, &source, "--cpu mine.cpu", native_image(scratch, &source, "z80")?)
    })?;
    rows.add("A user's table (the Z80's)", &styles::Z80, pair);
    Ok(())
}

pub fn syntaxes() -> Result<()> {
    const AXX: Style = Style { equ: Some(": .equ"), origin: ".org 0", ..styles::Z80 };
    let (runner, mut rows) = (Runner::new()?, Rows::default());
    for syntax in Syntax::all().map(Syntax::name) {
        // The style of the source, then the same program in the native syntax.
        let (cpu, style, native) = match syntax {
            "native" | "pasmo" | "as" | "sjasmplus" | "asm80" => ("z80", styles::Z80, styles::Z80),
            "intel" => ("8080", styles::I8080, styles::I8080),
            "motorola" => ("6800", styles::M6800, styles::M6800),
            "axx" => ("z80.axx", AXX, styles::Z80),
            "fsh" => {
                rows.add("Syntax fsh", &styles::FSH, by_size(&runner, &styles::FSH, "fsh", ROM)?);
                continue;
            }
            // These have a topic of their own.
            "rgbds" | "ca65" => continue,
            _ => bail!("there is no program for the syntax `{syntax}`"),
        };
        let pair = runner.pair((ROM, "routines"), |scratch, routines| {
            scratch.write("z80.axx", styles::Z80_PATTERNS)?;
            let twin = program(&native, routines).text;
            let proof = native_image(scratch, &twin, cpu.trim_end_matches(".axx"))?;
            let settings = format!("--cpu {cpu} --syntax {syntax}");
            Job::assemble(scratch, &program(&style, routines).text, &settings, proof)
        })?;
        rows.add(&format!("Syntax {syntax}, for {cpu}"), &style, pair);
    }
    Ok(())
}

/// Times a CPU in its own syntax. The image must be as large as the data book says.
fn by_size(runner: &Runner, style: &Style, cpu: &str, routines: usize) -> Result<Pair> {
    runner.pair((routines, "routines"), |scratch, routines| {
        let program = program(style, routines);
        let proof = Proof::Holds(PRINTED.into(), format!(", {} ", program.size));
        Job::assemble(scratch, &program.text, &format!("--cpu {cpu}"), proof)
    })
}

fn native_image(scratch: &Scratch, source: &str, cpu: &str) -> Result<Proof> {
    scratch.write("native.asm", source)?;
    scratch.line(&format!("romsmith asm native.asm --cpu {cpu} -o native.bin"))?;
    scratch.read("native.bin").map(Proof::Image)
}

/// Prints rows with their time for a line against that of the first, which is native Z80.
#[derive(Default)]
struct Rows {
    first: Option<Pair>,
}

impl Rows {
    fn add(&mut self, name: &str, style: &Style, pair: Pair) {
        let lines = program(style, pair.size).text.lines().count();
        let pair = Pair { size: lines, unit: "lines", ..pair };
        let ratio = pair.against(*self.first.get_or_insert(pair));
        pair.print(name, &format!("{ratio:.1} times native Z80 a line"));
    }
}
