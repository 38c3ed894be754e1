//! The errors that public functions return.

use std::fmt;
use std::ops::Deref;

use crate::diagnostic::{self, Diagnostic, MessageFormat};

/// Why something could not be made: its diagnostics, of which at least one is an error.
///
/// `Display` and `Debug` both show the messages with their source lines. It dereferences to a slice
/// of them.
///
/// ```
/// fn rom(source: &str) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
///     Ok(romsmith::assemble_text(source, &romsmith::Options::for_cpu("z80")).into_result()?.raw())
/// }
///
/// let shown = rom(" jp nowhere").unwrap_err().to_string();
/// assert!(shown.contains("main.asm:1:5") && shown.contains("jp nowhere"), "{shown}");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The messages, as data.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic].into()
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics }
    }
}

impl From<Error> for Vec<Diagnostic> {
    fn from(error: Error) -> Self {
        error.diagnostics
    }
}

impl Deref for Error {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl IntoIterator for Error {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.diagnostics.into_iter()
    }
}

impl<'a> IntoIterator for &'a Error {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(diagnostic::render(self, MessageFormat::Human, false).trim_end())
    }
}

// `unwrap` and a `main` that returns a `Result` print this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Why a word is not the name of a syntax, an output, an encoding or the like.
///
/// ```
/// let error = "mtz".parse::<romsmith::output::Output>().unwrap_err();
/// assert_eq!(error.to_string(), "unknown output format `mtz`; did you mean `mzt`?");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError(pub(crate) String);

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ParseError {}
