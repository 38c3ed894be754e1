//! The hooks of a syntax that rewrites its statements before they are parsed.

use super::{Context, Host};
use crate::diagnostic::Result;
use crate::expr::Name;
use crate::image::SavedFile;
use crate::source::Span;

/// With these, no statement is kept: each is parsed just before it runs, so the parser may rely on
/// the dialect's state.
pub(crate) struct Hooks {
    /// Runs between statements. It is given the text between them, and told whether a file or a
    /// macro ends there.
    pub between: fn(&mut dyn Host, Span, bool) -> Result<()>,
    /// Gives the text to read instead of the statement that starts the span, if there is any.
    pub rewrite: fn(&mut dyn Host, Span) -> Result<Option<Rewritten>>,
    /// Is offered a mnemonic and operands that the CPU has no form for, and says if it took them.
    pub no_form: fn(&mut dyn Host, Name, Span) -> Result<bool>,
    /// Says, after a walk, whether it took something for granted that turned out otherwise.
    pub is_stale: fn(&mut Context) -> bool,
    /// Runs once the last pass has ended without errors.
    pub finish: fn(&mut dyn Host) -> Finished,
}

/// The parts of an [`Assembly`](crate::image::Assembly) that only the dialect knows.
#[derive(Default)]
pub(crate) struct Finished {
    pub saved: Vec<SavedFile>,
    pub is_in_source_order: bool,
}

/// One statement, after substitution.
pub(crate) struct Rewritten {
    pub text: String,
    /// The offset at which the original ends.
    pub end: u32,
}
