//! What the tests of every area share: cases as data, and ways to assemble a text.

mod case;
mod modes;
pub mod programs;
mod random;
mod tables;

use std::path::{Path, PathBuf};

pub use case::{Case, cases_in};
pub use modes::{check_modes_agree, check_modes_agree_on};
pub use random::Random;
use romsmith::diagnostic::{Diagnostic, MessageFormat, render};
use romsmith::{Options, assemble_text};
pub use tables::{disassembly, load_table};

/// The files with this extension in a folder of this crate, in order. There must be some.
pub fn data_files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|it| it.extension() == Some(extension.as_ref())).collect();
    assert!(!paths.is_empty(), "{} has no .{extension} file", folder.display());
    paths.sort();
    paths
}

/// The bytes that hexadecimal digits stand for. Blanks mean nothing.
pub fn bytes(hex: &str) -> Vec<u8> {
    let digits: Vec<char> = hex.chars().filter(|c| !c.is_whitespace()).collect();
    let byte = |pair: &[char]| u8::from_str_radix(&String::from_iter(pair), 16).unwrap();
    digits.chunks(2).map(byte).collect()
}

/// Diagnostics as the command prints them.
pub fn shown(diagnostics: &[Diagnostic]) -> String {
    render(diagnostics, MessageFormat::Human, false)
}

/// The raw image of a source that must assemble.
#[track_caller]
pub fn image(source: &str, options: &Options) -> Vec<u8> {
    match assemble_text(source, options).into_result() {
        Ok(assembly) => assembly.raw(),
        Err(diagnostics) => panic!("{}\nin:\n{source}", shown(&diagnostics)),
    }
}
