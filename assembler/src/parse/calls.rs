//! Calls of textual macros, as data. The folder `expand` makes their text.

use super::{Epoch, Macro};
use crate::source::Span;
use crate::symbols::Holds;

/// A body, and what the names in it stand for during one call or one round of a repeat.
#[derive(Clone, Default)]
pub(crate) struct MacroCall {
    pub body: Span,
    pub parameters: Vec<String>,
    /// In the order of the parameters. There may be more, and those that are missing are empty.
    pub arguments: Vec<String>,
    /// Further names that the syntax binds, each with its text.
    pub implicit: Vec<(String, String)>,
    /// Which names belong to the call, if any do.
    pub holds: Option<Holds>,
}

impl MacroCall {
    pub fn new(definition: &Macro, parameters: Vec<String>, arguments: Vec<String>) -> Self {
        let body = definition.body.unwrap_or(definition.header);
        Self { body, parameters, arguments, ..Self::default() }
    }

    /// A round of a repeat, before its one parameter is given an item.
    pub fn round(body: Span, parameter: String, holds: Option<Holds>) -> Self {
        Self { body, parameters: vec![parameter], holds, ..Self::default() }
    }

    /// Drops the first argument.
    pub fn shift(&mut self) {
        self.arguments.drain(..self.arguments.len().min(1));
    }

    /// The parameters, and then the implicit names.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.parameters.iter().chain(self.implicit.iter().map(|it| &it.0))
    }
}

/// A body cut up at its parameters, with all that the cutting depended on.
pub(crate) struct Template {
    /// Each with the place that it comes from.
    pub fragments: Vec<(Fragment, Span)>,
    pub names: Vec<String>,
    pub argument_count: usize,
    pub epoch: Epoch,
}

pub(crate) enum Fragment {
    Text(String),
    /// By its index in [`MacroCall::arguments`].
    Argument(usize),
    /// By its index in [`MacroCall::implicit`].
    Implicit(usize),
    /// Joins the fragment after it to the text so far.
    Join,
}
