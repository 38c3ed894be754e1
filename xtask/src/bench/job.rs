//! Times whole processes, and checks that they did their work.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::table::Pair;
use crate::scratch::Scratch;
use crate::tools;

/// The file that takes all that a job prints.
pub const PRINTED: &str = "printed";

/// What shows that a job was done.
pub enum Proof {
    /// `out/main.bin` has these bytes.
    Image(Vec<u8>),
    /// `out/main.bin` is these bytes in ZX0.
    Packed(Vec<u8>),
    /// This file holds this text, in any letter case.
    Holds(String, String),
    /// `romsmith inspect` verifies this file, and says this of it.
    Inspected(String, String),
    /// The command fails and prints this text.
    Refusal(String),
}

/// One call of a program, which writes to the folder `out`.
pub struct Job {
    /// The arguments, between blanks.
    pub arguments: String,
    pub proof: Proof,
}

impl Job {
    /// Saves a source, and gives the job of assembling it with some settings.
    pub fn assemble(scratch: &Scratch, source: &str, settings: &str, proof: Proof) -> Result<Self> {
        scratch.write("main.asm", source)?;
        Ok(Self { arguments: format!("asm main.asm --out-dir out {settings}"), proof })
    }

    fn run(&self, scratch: &Scratch) -> Result<Duration> {
        // An output that is already there would not be written again.
        _ = fs::remove_dir_all(scratch.path("out"));
        let arguments: Vec<_> = self.arguments.split_whitespace().collect();
        let must_succeed = !matches!(self.proof, Proof::Refusal(_));
        cpu_time(scratch, &mut scratch.command("romsmith", &arguments), must_succeed)
    }

    fn check(&self, scratch: &Scratch) -> Result<()> {
        let (text, wanted) = match &self.proof {
            Proof::Image(bytes) => {
                ensure!(scratch.read("out/main.bin")? == *bytes, "the image has other bytes");
                return Ok(());
            }
            Proof::Packed(bytes) => {
                let unpacked = zx0decompress::decompress(&mut &scratch.read("out/main.bin")?[..])?;
                ensure!(unpacked == *bytes, "the image unpacks to other bytes");
                return Ok(());
            }
            Proof::Holds(file, wanted) => (tools::text(&scratch.read(file)?), wanted),
            Proof::Inspected(file, wanted) => {
                (scratch.run("romsmith", &["inspect", file])?, wanted)
            }
            Proof::Refusal(wanted) => (tools::text(&scratch.read(PRINTED)?), wanted),
        };
        let is_there = text.to_lowercase().contains(&wanted.to_lowercase());
        ensure!(is_there, "`{wanted}` is missing from:\n{text:.1000}");
        Ok(())
    }
}

const ENOUGH: Duration = Duration::from_millis(200);

/// Runs jobs with one program, each in a new folder.
pub struct Runner(pub PathBuf);

impl Runner {
    /// For the optimised command.
    pub fn new() -> Result<Self> {
        crate::dist::build().map(Self)
    }

    /// The median times of the job that `prepare` makes for a tenth of `size`, then for `size`.
    pub fn pair(
        &self,
        (size, unit): (usize, &'static str),
        prepare: impl Fn(&Scratch, usize) -> Result<Job>,
    ) -> Result<Pair> {
        let try_out = |size| -> Result<_> {
            let scratch = Scratch::new(self.0.clone())?;
            let job = prepare(&scratch, size)?;
            let done = job.run(&scratch).and_then(|_| job.check(&scratch));
            done.with_context(|| format!("`{}` on {size} {unit}", job.arguments))?;
            Ok(move || job.run(&scratch))
        };
        let (run_small, run_large) = (try_out(size / 10)?, try_out(size)?);
        let (mut small, mut large) = (Vec::new(), Vec::new());
        // They take turns, so that a slow spell hits both. Quick jobs vary more and get more runs.
        while large.len() < 3 || large.len() < 21 && large.iter().sum::<Duration>() < ENOUGH {
            small.push(run_small()?);
            large.push(run_large()?);
        }
        Ok(Pair { small: median(small), large: median(large), size, unit })
    }
}

/// The user and system time of a process and its children, on which other load has little effect.
pub fn cpu_time(scratch: &Scratch, command: &mut Command, must_succeed: bool) -> Result<Duration> {
    let printed = File::create(scratch.path(PRINTED))?;
    let used = command.stdout(printed.try_clone()?).stderr(printed).spawn()?.wait4()?;
    ensure!(
        used.status.code() == Some(if must_succeed { 0 } else { 1 }),
        "{command:?} ended with {}:\n{:.1000}",
        used.status,
        tools::text(&scratch.read(PRINTED)?)
    );
    Ok(used.rusage.utime + used.rusage.stime)
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
