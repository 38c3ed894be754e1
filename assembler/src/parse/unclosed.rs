//! Bounds the searches for the end of a string or a comment that has none.
//!
//! Reading goes on after the opening mark, so a text full of them would take quadratic time.

use std::cell::Cell;

use crate::diagnostic::Fault;
use crate::source::Span;

const MOST_BYTES: usize = 1 << 28;

/// The bytes that were searched in vain, and the mark at which they passed the limit.
#[derive(Default)]
pub(crate) struct Unclosed(Cell<usize>, Cell<Option<Span>>);

impl Unclosed {
    /// Notes a search that failed.
    #[cold]
    pub fn note(&self, mark: Span, bytes: usize) {
        self.0.set(self.0.get().saturating_add(bytes));
        self.1.set(self.1.get().or((self.0.get() > MOST_BYTES).then_some(mark)));
    }

    /// Whether to search no more, since the assembly will end with [`fault`](Self::fault).
    pub fn is_past_limit(&self) -> bool {
        self.0.get() > MOST_BYTES
    }

    pub fn fault(&self) -> Option<Fault> {
        let message = "too many strings or comments are never closed";
        let message = || {
            format!("{message}: searching for their ends passes the limit of {MOST_BYTES} bytes")
        };
        self.1.get().map(|mark| Fault::fatal(mark, message()))
    }
}
