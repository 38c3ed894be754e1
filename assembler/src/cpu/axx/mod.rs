//! A CPU described by an axx pattern file.
//!
//! `reader` turns the file into a `table` of rows. For each statement, `search` has `matcher` fit
//! the likely rows' `pattern`s, and what the winner captures becomes a short program that sets its
//! variables. In each pass that program runs, and then the row's `output`.

mod constant;
mod core;
mod directive;
mod expression;
mod labels;
mod macros;
mod matcher;
mod output;
mod pattern;
mod reader;
mod search;
mod symbols;
mod table;
mod text;
mod values;

use std::path::Path;

use self::core::PatternCpu;
use self::values::Grammar;
use super::{Cpu, Request};
use crate::diagnostic::Diagnostic;
use crate::source::Loader;

/// The name of axx's own source syntax.
const SYNTAX: &str = "axx";

/// The two layouts of a pattern file, which also differ in their rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    /// Fields are separated by blanks.
    #[default]
    Column,
    /// Fields are separated by `::`.
    Colon,
}

/// Makes a core of the pattern file that is asked for.
pub(super) fn load(request: Request, loader: &mut Loader) -> Result<Box<dyn Cpu>, Vec<Diagnostic>> {
    let source = loader.find_source(request.name, request.named_in.unwrap_or(Path::new("")));
    let source = source.map_err(|why| vec![Diagnostic::error(why.to_string())])?;
    let name = source.path().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let table = reader::read(source, loader)?;
    let grammar = if request.habits.contains(&SYNTAX) { Grammar::Axx } else { Grammar::Host };
    Ok(Box::new(PatternCpu::new(name, table, grammar)))
}
