//! Checks against outside programs, one file for each topic.
//!
//! A topic's programs are listed in `packages.txt`.

mod assemblers;
mod audio;
mod ca65;
mod coff;
mod depfile;
mod editor;
mod elf;
mod install;
mod libraries;
mod machines;
mod page;
mod pasmo;
mod pdp8;
mod programs;
mod records;
mod testing;

use anyhow::{Result, ensure};

use crate::scratch::Scratch;
use crate::tools;

type Check = fn(&Scratch) -> Result<()>;

const TOPICS: &[(&str, Check)] = &[
    // One a line, in alphabetical order.
    ("assemblers", assemblers::check),
    ("audio", audio::check),
    ("ca65", ca65::check),
    ("coff", coff::check),
    ("depfile", depfile::check),
    ("editor", editor::check),
    ("elf", elf::check),
    ("install", install::check),
    ("libraries", libraries::check),
    ("machines", machines::check),
    ("page", page::check),
    ("pasmo", pasmo::check),
    ("pdp8", pdp8::check),
    ("records", records::check),
    ("testing", testing::check),
];

/// Runs the named topics, or all.
pub fn run(chosen: &[String]) -> Result<()> {
    let topics = tools::choose(TOPICS, chosen)?;
    let romsmith = tools::romsmith()?;
    let mut failures = 0;
    for (name, check) in topics {
        match check(&Scratch::new(romsmith.clone())?) {
            Ok(()) => println!("{name}: ok"),
            Err(error) => {
                println!("{name}: FAILED: {error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} topics failed");
    Ok(())
}
