//! Compares the random programs of a syntax with what its own tool makes of them.

use anyhow::{Result, bail, ensure};
use romsmith_tests::Case;
use romsmith_tests::programs::{Grammar, shrink};

use super::Scratch;
use crate::tools;

const PROGRAMS: u64 = 1_000;

/// The tool of a syntax.
pub struct Peer {
    pub syntax: &'static str,
    /// What it is given as `main.asm`.
    pub source: fn(&Case) -> String,
    /// They write `theirs.bin`. `CPU` stands for the name of the CPU.
    pub commands: &'static [&'static str],
}

impl Peer {
    pub fn check_programs(&self, scratch: &Scratch) -> Result<()> {
        let (grammar, mut refused) = (Grammar::of(self.syntax), 0);
        let differs =
            |it: &Case| matches!(self.with_image(scratch, it), Ok(Some(it)) if it.check().is_err());
        for seed in 0..PROGRAMS {
            let case = grammar.program(seed).case;
            match self.with_image(scratch, &case)?.map(|it| it.check()) {
                None => refused += 1,
                Some(Ok(())) => {}
                Some(Err(_)) => {
                    let short = self.with_image(scratch, &shrink(&case, differs))?.unwrap_or(case);
                    let ours = short.check().err().unwrap_or_default();
                    let Case { name, cpu, source, hex, .. } = short;
                    let theirs = hex.unwrap_or_default();
                    bail!(
                        "{name}, for {cpu}:\n{source}the peer wrote {theirs:.192}, but here: {ours}"
                    );
                }
            }
        }
        ensure!(refused <= PROGRAMS / 10, "the peer refuses {refused} of {PROGRAMS} programs");
        Ok(())
    }

    /// The case with the peer's image as its expected result, unless the peer refuses it.
    fn with_image(&self, scratch: &Scratch, case: &Case) -> Result<Option<Case>> {
        scratch.write("main.asm", (self.source)(case))?;
        for (name, text) in &case.files {
            scratch.write(name, text)?;
        }
        let is_built = self.build(scratch, &case.cpu)?;
        // A shrunk case must not find a file that it has dropped.
        case.files.keys().try_for_each(|name| std::fs::remove_file(scratch.path(name)))?;
        if !is_built {
            return Ok(None);
        }
        let hex = scratch.read("theirs.bin")?.iter().map(|byte| format!("{byte:02x} ")).collect();
        Ok(Some(Case { hex: Some(hex), ..case.clone() }))
    }

    fn build(&self, scratch: &Scratch, cpu: &str) -> Result<bool> {
        for line in self.commands {
            let line = line.replace("CPU", cpu);
            let words: Vec<_> = line.split(' ').collect();
            if !tools::attempt(&mut scratch.command(words[0], &words[1..]))?.status.success() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
