//! The error of a failed build.

use std::fmt;

use romsmith::diagnostic::{self, Diagnostic, MessageFormat};

/// Why a build failed. `Display` and `Debug` both show the messages with their source lines.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The errors, as data. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(diagnostic::render(&self.diagnostics, MessageFormat::Human, false).trim_end())
    }
}

// `unwrap` and a `main` that returns a `Result` print this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Gathers messages, so that one run shows every mistake.
#[derive(Debug, Default)]
pub(crate) struct Messages(pub Vec<Diagnostic>);

impl Messages {
    /// The value, or nothing after noting the error.
    pub fn keep<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.0.extend(error.diagnostics)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// Fails with the messages if any is an error.
    pub fn finish(self) -> Result<(), Error> {
        if self.has_errors() { Err(Error { diagnostics: self.0 }) } else { Ok(()) }
    }
}
