//! The first program of a new project.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use romsmith::diagnostic::Diagnostic;
use romsmith::image::Assembly;
use romsmith::source::{DiskFiles, Files};
use romsmith::{Options, assemble};

pub(super) const SOURCE: &str = "asm/main.asm";
pub(super) const SCRIPT: &str = "asm/link.cfg";

pub(super) struct Program {
    pub source: String,
    /// Its link script, if it needs one.
    pub script: Option<&'static str>,
    pub assembly: Assembly,
}

macro_rules! starters {
    ($($machine:literal $(in $syntax:literal)? $(with $script:literal)?,)*) => {
        &[$((
            $machine,
            include_str!(concat!("../../../starters/", $machine, $(".", $syntax,)? ".asm")),
            &[$(include_str!(concat!("../../../starters/", $script)))?],
        )),*]
    };
}

/// A machine, a program that shows something on it, and any link script for that.
const STARTERS: &[(&str, &str, &[&str])] = starters![
    "mz700", "pc8801", "zx48", "msx", "sms", "gameboy", "nes", "c64", "c64-cartridge",
    "gameboy" in "rgbds",
    "nes" in "ca65" with "nes.cfg",
    "c64" in "ca65" with "c64.cfg",
];

/// Every CPU has one of these ways to wait for ever, or else takes data.
fn plain_programs() -> impl Iterator<Item = String> {
    let hello = "start:\n        print $42\n        halt\n".to_string();
    let loops = ["jp start", "jmp start", "br start", "bctr,un start", "bra start", "b start"];
    let others = ["nop", "dw 0", "db 0"];
    let body = |line| format!("; The program starts here.\n\nstart:\n        {line}\n");
    let in_section = body("jp start").replace("start:", "SECTION \"main\", ROM0\nstart:");
    [hello].into_iter().chain(loops.into_iter().chain(others).map(body)).chain([in_section])
}

/// The first program that assembles with these settings, which suits a user's own CPU too.
pub(super) fn first(options: &Options) -> Result<Program, Vec<Diagnostic>> {
    let starters = STARTERS.iter().filter(|it| Some(it.0) == options.machine.as_deref());
    let starters = starters.map(|it| (it.1.to_string(), it.2.first().copied()));
    let mut said = Vec::new();
    for (source, script) in starters.chain(plain_programs().map(|it| (it, None))) {
        let mut options = options.clone();
        options.linking.script = script.map(|_| SCRIPT.into());
        let mut files = Unwritten { source: &source, script, disk: DiskFiles::default() };
        let outcome = assemble(&[SOURCE.into()], &options, &mut files);
        let is_clean = outcome.diagnostics.is_empty();
        match outcome.into_result() {
            Ok(assembly) if is_clean => return Ok(Program { source, script, assembly }),
            Ok(_) => {}
            Err(error) => said = error.into(),
        }
    }
    // What is wrong with the settings is the same for every program.
    said.retain(|it| it.location.as_ref().is_none_or(|it| it.path != Path::new(SOURCE)));
    if said.is_empty() {
        said.push(Diagnostic::error("`init` has no first program for these settings"));
    }
    Err(said)
}

/// The files that are to be written, and the disk, where a CPU's file may be.
struct Unwritten<'a> {
    source: &'a str,
    script: Option<&'a str>,
    disk: DiskFiles,
}

impl Files for Unwritten<'_> {
    fn read(&mut self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.script {
            _ if path == Path::new(SOURCE) => Ok(self.source.into()),
            Some(script) if path == Path::new(SCRIPT) => Ok(script.into()),
            _ => self.disk.read(path, limit),
        }
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.disk.list(folder)
    }
}
