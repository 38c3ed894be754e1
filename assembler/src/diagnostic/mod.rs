//! Errors, warnings and notes, as data.

mod budget;
mod fault;
mod messages;
mod render;
mod suggest;
mod warning;

pub(crate) use budget::Budget;
pub(crate) use fault::{Fault, Result, bail, counted, ensure, listed, quoted};
pub(crate) use messages::{Footing, Messages, Scene};
pub use render::{MessageFormat, render};
pub(crate) use suggest::HintBudget;
pub use suggest::nearest;
pub use warning::{WARNINGS, WarningPolicy};

use crate::source::Location;

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Something that the source asked to have shown.
    Info,
    /// A likely mistake. The image is still made.
    Warning,
    /// A mistake. No image is made.
    Error,
}

/// One message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How grave it is.
    pub severity: Severity,
    /// The name of a warning, by which it is allowed or denied.
    pub name: Option<String>,
    /// The cause, in one sentence without a full stop.
    pub message: String,
    /// Where it is, unless it concerns no place in a file.
    pub location: Option<Location>,
    /// Other places that explain it, such as the first of two definitions.
    pub related: Vec<Related>,
    /// The macro calls, repeats and includes that led to `location`, innermost first.
    pub backtrace: Vec<Related>,
    /// Further facts. Each may have several lines.
    pub notes: Vec<String>,
    /// The cure.
    pub help: Option<String>,
}

/// A place that a [`Diagnostic`] refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    /// What the place has to do with it.
    pub message: String,
    /// The place.
    pub location: Location,
}

impl Related {
    /// A place, and what it has to do with the diagnostic.
    pub fn new(message: impl Into<String>, location: Location) -> Self {
        Self { message: message.into(), location }
    }
}

impl Diagnostic {
    /// A message with no place yet.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            name: None,
            message: message.into(),
            location: None,
            related: Vec::new(),
            backtrace: Vec::new(),
            notes: Vec::new(),
            help: None,
        }
    }

    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// A named warning with no place yet.
    pub fn warning(name: impl Into<String>, message: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::new(Severity::Warning, message) }
    }

    /// Sets the place, if there is one.
    pub fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self { location: location.into(), ..self }
    }

    /// Adds a further fact.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Sets the cure.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Whether it stops the image from being made.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The message for something whose Cargo feature is off.
pub(crate) fn left_out(kind: &str, name: &str, feature: &str) -> String {
    format!(
        "the {kind} `{name}` needs the Cargo feature `{feature}` of romsmith or romsmith-build, which is off"
    )
}
