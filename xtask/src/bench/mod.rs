//! Measurements, one file for each group of rows.

mod build_script;
mod programs;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

type Group = fn() -> Result<()>;

const GROUPS: &[(&str, Group)] = &[
    // One a line, in the order of the table.
    ("build-script", build_script::measure),
];

/// Prints the rows of the named groups, or of all.
pub fn run(chosen: &[String]) -> Result<()> {
    for (_, measure) in crate::tools::choose(GROUPS, chosen)? {
        measure()?;
    }
    Ok(())
}

/// Prints one row of the table.
fn row(name: &str, time: Duration, remark: &str) {
    println!("{}", format!("{name:<52}{:>12.2} ms  {remark}", time.as_secs_f64() * 1e3).trim_end());
}

/// The median time of a whole process, which must succeed. `prepare` gives it anew for each run.
fn median(runs: usize, mut prepare: impl FnMut() -> Result<Command>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let mut command = prepare()?;
        let start = Instant::now();
        let status = command.stdout(Stdio::null()).status()?;
        times.push(start.elapsed());
        ensure!(status.success(), "{command:?} failed");
    }
    times.sort();
    Ok(times[runs / 2])
}
