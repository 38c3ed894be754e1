//! Tests of firmware on the Z80.

use anyhow::{Result, ensure};

use super::job::{Job, PRINTED, Proof, Runner, cpu_time, median};
use super::programs::lines;
use super::table;
use crate::scratch::Scratch;
use crate::tools;

pub fn manifests() -> Result<()> {
    let runner = Runner::new()?;
    for (name, options) in [("", ""), (", with a trace", "--profile --coverage out/lcov")] {
        let pair = runner.pair((1000, "tests"), |scratch, count| {
            let source = lines(count, |n| format!("add{n}:\tld de,{n}\n\tadd hl,de\n\tret"));
            let tests = lines(count, |n| {
                format!("test.t{n} = {{ call = 'add{n}', given.hl = 7, expect.hl = {} }}", n + 7)
            });
            test(scratch, &source, &tests, options, &format!("\n{count} passed, 0 failed"))
        })?;
        pair.print(&format!("A test for each routine{name}"), "");
    }
    let pair = runner.pair((1_000_000, "rounds"), |scratch, rounds| {
        let source = "wait:\tld b,100\n\tdjnz $\n\tdec de\n\tld a,d\n\tor e\n\tjr nz,wait\n\tret\n";
        let outer = rounds / 100;
        // By the data book. The last round of each loop is 5 cycles shorter.
        let cycles = outer * (7 + 100 * 13 - 5 + 6 + 4 + 4 + 12) - 5 + 10;
        let table =
            format!("test.long = {{ call = 'wait', given.de = {outer}, cycles = {cycles} }}");
        test(scratch, source, &table, "", "\n1 passed, 0 failed")
    })?;
    pair.print("A test of a long loop", "");
    Ok(())
}

fn test(scratch: &Scratch, source: &str, tests: &str, options: &str, prints: &str) -> Result<Job> {
    scratch.write("main.asm", source)?;
    scratch.write("asm.toml", format!("cpu = 'z80'\nsources = 'main.asm'\n{tests}"))?;
    let proof = Proof::Holds(PRINTED.into(), prints.into());
    Ok(Job { arguments: format!("test {options}"), proof })
}

/// Beside the bare emulator crate.
pub fn emulator() -> Result<()> {
    for (profile, folder, rounds) in [("release", "release", "10"), ("dev", "debug", "1")] {
        let build = ["build", "--profile", profile, "-p", "romsmith-test", "--example", "speed"];
        tools::succeed(tools::cargo().args(build))?;
        let example = tools::target_folder()?.join(folder).join("examples/speed");
        let scratch = Scratch::new(example.with_extension(std::env::consts::EXE_EXTENSION))?;
        for way in ["loop", "calls"] {
            let time = |emulator| -> Result<_> {
                let mut command = scratch.command("romsmith", &[emulator, way, rounds]);
                let times = (0..5).map(|_| cpu_time(&scratch, &mut command, true));
                Ok((median(times.collect::<Result<_>>()?), scratch.read(PRINTED)?))
            };
            let (bench, bare) = (time("bench")?, time("bare")?);
            ensure!(bench.1 == bare.1, "the two count other cycles");
            let remark = format!("{:.1} times the bare crate", bench.0.div_duration_f64(bare.0));
            table::single(&format!("{rounds} x 65536 products, {way}, {folder}"), bench.0, &remark);
        }
    }
    Ok(())
}
