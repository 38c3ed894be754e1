//! The messages of a build.

use romsmith::Error;
use romsmith::diagnostic::Diagnostic;

/// Gathers messages, so that one run shows every mistake.
#[derive(Debug, Default)]
pub(crate) struct Messages(pub Vec<Diagnostic>);

impl Messages {
    /// The value, or nothing after noting the error.
    pub fn keep<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.0.extend(error)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// Fails with the messages if any is an error.
    pub fn finish(self) -> Result<(), Error> {
        if self.has_errors() { Err(self.0.into()) } else { Ok(()) }
    }
}
