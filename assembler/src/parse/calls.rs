//! Calls of textual macros, as data. The folder `expand` makes their text.

use std::borrow::Cow;
use std::rc::Rc;

use super::{Epoch, Macro};
use crate::source::Span;
use crate::symbols::Holds;

/// A body, and what the names in it stand for during one call or one round of a repeat.
#[derive(Clone)]
pub(crate) struct MacroCall {
    pub body: Span,
    pub parameters: Rc<[String]>,
    /// In the order of the parameters. There may be more, and those that are missing are empty.
    pub arguments: Vec<String>,
    /// Further names that the syntax binds, each with its text.
    pub implicit: Vec<(Cow<'static, str>, String)>,
    /// Which names belong to the call, if any do.
    pub holds: Option<Holds>,
}

impl MacroCall {
    pub fn new(definition: &Macro, parameters: Rc<[String]>, arguments: Vec<String>) -> Self {
        let body = definition.body.unwrap_or(definition.header);
        Self { body, parameters, arguments, implicit: Vec::new(), holds: None }
    }

    /// A round of a repeat, before its one parameter is given an item.
    pub fn round(body: Span, parameter: String, holds: Option<Holds>) -> Self {
        let (parameters, arguments, implicit) = ([parameter].into(), Vec::new(), Vec::new());
        Self { body, parameters, arguments, implicit, holds }
    }

    /// Drops the first argument.
    pub fn shift(&mut self) {
        self.arguments.drain(..self.arguments.len().min(1));
    }

    /// The parameters, and then the implicit names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(String::as_str).chain(self.implicit.iter().map(|it| &*it.0))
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
