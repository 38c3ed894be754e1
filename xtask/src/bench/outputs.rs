//! Each output format and report, and the commands that read images back.

use anyhow::Result;
use romsmith::output::Output;

use super::job::{Job, PRINTED, Proof, Runner};
use super::programs::{ROM, program};
use super::styles::Z80;
use super::table::Pair;

const SIZE: (usize, &str) = (ROM, "routines");

pub fn measure() -> Result<()> {
    let runner = Runner::new()?;
    let raw = z80_rom(&runner, Output::Bin, "--outputs bin")?;
    let print = |name: &str, pair: Pair| {
        pair.print(name, &format!("{:.1} times `bin`", pair.against(raw)));
    };
    for output in Output::ALL {
        let (name, settings) = (format!("Output {}", output.name()), output.name());
        match output {
            Output::Bin => raw.print(&name, "z80-rom, as are those below"),
            Output::Rim | Output::BinTape => paper_tape(&runner, output)?.print(&name, "im6100"),
            // These are in the topic `machines`.
            Output::Tap | Output::Sna | Output::Sms | Output::Gb => {}
            Output::Rom | Output::Nes | Output::Prg | Output::Crt => {}
            // A rule needs a target.
            Output::Depfile => print(&name, z80_rom(&runner, output, "--outputs bin,d")?),
            _ => print(&name, z80_rom(&runner, output, &format!("--outputs {settings}"))?),
        }
    }
    print("Output elf with `debug`", z80_rom(&runner, Output::Elf, "--outputs elf --debug")?);
    let reports = z80_rom(&runner, Output::Lst, "--outputs bin,lst,sym,map")?;
    print("Outputs bin, lst, sym and map", reports);

    read_back(&runner, "dis --cpu z80", "bin", |_| "ld a,(hl)".into())?;
    for format in ["bin", "hex", "elf", "t88", "wav"] {
        read_back(&runner, "inspect", format, |size| format!(" {size} bytes"))?;
    }
    Ok(())
}

fn z80_rom(runner: &Runner, output: Output, settings: &str) -> Result<Pair> {
    runner.pair(SIZE, |scratch, routines| {
        let program = program(&Z80, routines);
        let file = format!("out/main.{}", output.extension());
        let proof = match output {
            _ if output.is_image() => Proof::Inspected(file, format!(" {} bytes", program.size)),
            Output::Map => Proof::Holds(file, format!("{:04X}", program.size - 1)),
            Output::Depfile => Proof::Holds(file, "main.asm".into()),
            _ => Proof::Holds(file, format!("again{}", routines - 1)),
        };
        Job::assemble(scratch, &program.text, &format!("--cpu z80 {settings}"), proof)
    })
}

fn paper_tape(runner: &Runner, output: Output) -> Result<Pair> {
    runner.pair((4000, "words"), |scratch, words| {
        let file = format!("out/main.{}", output.extension());
        let proof = Proof::Inspected(file, format!(" {words} words"));
        let settings = format!("--cpu im6100 --outputs {}", output.name());
        Job::assemble(scratch, &"\ttad 5\n".repeat(words), &settings, proof)
    })
}

/// Times a command on z80-rom in some format. `prints` gets the size of the image.
fn read_back(runner: &Runner, call: &str, format: &str, prints: fn(usize) -> String) -> Result<()> {
    let pair = runner.pair(SIZE, |scratch, routines| {
        let program = program(&Z80, routines);
        scratch.write("main.asm", program.text)?;
        scratch.line(&format!("romsmith asm main.asm --cpu z80 -o rom.{format}"))?;
        let proof = Proof::Holds(PRINTED.into(), prints(program.size));
        Ok(Job { arguments: format!("{call} rom.{format}"), proof })
    })?;
    pair.print(&format!("`{call} rom.{format}`"), "");
    Ok(())
}
