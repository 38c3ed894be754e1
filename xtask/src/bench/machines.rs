//! The file of each machine, and compression.

use anyhow::Result;
use romsmith_tests::Random;

use super::job::{Job, Proof, Runner};
use super::programs::{ROM, program};
use super::styles::{self, Style};

/// Each machine with its CPU and its formats. The audio of tapes is among the outputs.
const MACHINES: &[(&str, &str, &[&str])] = &[
    ("mz700", "z80", &["mzt"]),
    ("pc8801", "z80", &["t88"]),
    ("zx48", "z80", &["tap", "sna"]),
    ("msx", "z80", &["rom"]),
    ("sms", "z80", &["sms"]),
    ("gameboy", "sm83", &["gb"]),
    ("nes", "6502", &["nes"]),
    ("c64", "6502", &["prg"]),
    ("c64-cartridge", "6502", &["crt"]),
];

pub fn formats() -> Result<()> {
    let runner = Runner::new()?;
    for &(machine, cpu, formats) in MACHINES {
        let style = Style { origin: "", ..*styles::of(cpu)? };
        for format in formats {
            // These nearly fill the 16 KiB that every machine has room for.
            let pair = runner.pair((350, "routines"), |scratch, routines| {
                let proof = Proof::Inspected(format!("out/main.{format}"), (*format).into());
                let settings = format!("--machine {machine} --outputs {format}");
                Job::assemble(scratch, &program(&style, routines).text, &settings, proof)
            })?;
            pair.print(&format!("Machine {machine}, as {format}"), "");
        }
    }
    Ok(())
}

pub fn compression() -> Result<()> {
    let (runner, mut draws) = (Runner::new()?, Random(1));
    let text = program(&styles::Z80, ROM).text;
    let code =
        romsmith::assemble_text(&text, &romsmith::Options::for_cpu("z80")).into_result()?.raw();
    let mut random = |length| (0..length).map(|_| draws.within(0..=255) as u8).collect::<Vec<_>>();
    let padded = (0..200).flat_map(|n| [random(32), vec![0; 128 + n]].concat()).collect();
    let inputs =
        [("code", code), ("text", text.into()), ("padding", padded), ("noise", random(40_000))];
    for (name, bytes) in inputs {
        let pair = runner.pair((40_000, "bytes"), |scratch, length| {
            scratch.write("data.bin", &bytes[..length])?;
            let proof = Proof::Packed(bytes[..length].into());
            Job::assemble(scratch, "\tinczx0 \"data.bin\"\n", "--cpu z80", proof)
        })?;
        pair.print(&format!("INCZX0 of {name}"), "");
    }
    Ok(())
}
