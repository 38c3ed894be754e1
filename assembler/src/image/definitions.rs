//! Where names are defined and used, as an editor needs it.

use crate::source::Span;

/// A name that the source defines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Definition {
    /// The full name, as reports spell it. A private or anonymous one starts with a blank.
    pub name: String,
    /// What it is the name of.
    pub kind: DefinitionKind,
    /// Where the definition writes the name.
    pub span: Span,
    /// Where statements that ran refer to it or assign to it, in the order of their texts.
    pub uses: Vec<Span>,
}

/// What a [`Definition`] defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DefinitionKind {
    /// An address.
    Label,
    /// A value that never changes.
    Constant,
    /// A value that can be assigned again.
    Variable,
    /// A function of the source's own.
    Function,
    /// A macro.
    Macro,
}
