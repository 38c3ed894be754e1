//! Tests of firmware on the Z80, beside the bare emulator crate.

use anyhow::{Result, ensure};

use super::job::{PRINTED, cpu_time, median};
use super::table;
use crate::scratch::Scratch;
use crate::tools;

pub fn measure() -> Result<()> {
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
