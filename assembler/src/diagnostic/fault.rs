//! An error inside the assembler, whose places are still spans.

use std::borrow::Borrow;
use std::fmt::Display;
use std::path::{Component, PathBuf};

use super::{Diagnostic, Related};
use crate::source::{LoadError, Sources, Span};

/// The result of anything that a source can get wrong.
pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// One pointer wide, so that a [`Result`] costs little when all is well.
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    span: Span,
    diagnostic: Diagnostic,
    related: Vec<(Span, String)>,
    is_fatal: bool,
}

impl Fault {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self::from(span, Diagnostic::error(message))
    }

    /// An error that ends the assembly, as passing a limit does.
    #[cold]
    pub fn fatal(span: Span, message: impl Into<String>) -> Self {
        Self::new(span, message).ending_all(true)
    }

    pub fn ending_all(mut self, is_fatal: bool) -> Self {
        self.0.is_fatal = is_fatal;
        self
    }

    pub fn is_fatal(&self) -> bool {
        self.0.is_fatal
    }

    #[cold]
    pub fn warning(span: Span, name: &str, message: impl Into<String>) -> Self {
        Self::from(span, Diagnostic::warning(name, message))
    }

    pub fn from(span: Span, diagnostic: Diagnostic) -> Self {
        Self(Box::new(Parts { span, diagnostic, related: Vec::new(), is_fatal: false }))
    }

    /// The error for a file that the source names at `span`.
    pub fn unloadable(why: LoadError, span: Span) -> Self {
        let fault = Self::new(span, why.to_string());
        let LoadError::NotFound { name, folders } = why else { return fault };
        let shown = |it: &PathBuf| {
            if it.as_os_str().is_empty() { "`.`".into() } else { format!("`{}`", it.display()) }
        };
        let folders: Vec<String> = folders.iter().map(shown).collect();
        let mut help = "if it is elsewhere, add its folder to `include` (`-I`)".to_string();
        if let [Component::Normal(first), _, ..] = name.components().collect::<Vec<_>>()[..] {
            help += &format!("; if `{}` is a library, name it in `libraries`", first.display());
        }
        fault.note(format!("it was sought in {}", folders.join(", "))).help(help)
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.diagnostic.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub fn maybe_help(mut self, help: Option<String>) -> Self {
        if help.is_some() {
            self.0.diagnostic.help = help;
        }
        self
    }

    pub fn suggest(self, nearest: Option<&str>) -> Self {
        self.maybe_help(nearest.map(|name| format!("did you mean `{name}`?")))
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.0.related.push((span, message.into()));
        self
    }

    pub fn maybe_related(self, span: Option<Span>, message: &str) -> Self {
        if let Some(span) = span { self.related(span, message) } else { self }
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// The message without its places.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }

    pub fn locate(self, sources: &Sources) -> Diagnostic {
        let Parts { span, mut diagnostic, related, .. } = *self.0;
        let located = |(span, message)| Related { message, location: sources.locate(span) };
        diagnostic.related.extend(related.into_iter().map(located));
        diagnostic.location.get_or_insert_with(|| sources.locate(span));
        diagnostic
    }
}

/// Returns an error, given its place and a format string.
macro_rules! bail {
    ($span:expr, $($message:tt)+) => { return Err($crate::diagnostic::Fault::new($span, format!($($message)+))) };
}

/// Returns an error unless a condition holds. It is given whole, or as for [`bail`].
macro_rules! ensure {
    ($holds:expr, $error:expr) => { if !$holds { return Err($error.into()) } };
    ($holds:expr, $($fault:tt)+) => { if !$holds { $crate::diagnostic::bail!($($fault)+) } };
}

pub(crate) use {bail, ensure};

/// A user's text as a message quotes it: in backquotes, and cut if it is long.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("`{}...`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// "1 byte", "2 bytes".
pub(crate) fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// "a, b or c", where `word` is "or".
pub(crate) fn listed<S: Borrow<str> + Display>(items: &[S], word: &str) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} {word} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
