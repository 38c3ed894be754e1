//! Textual macros: one splitter of arguments and one expander, which follow each syntax's rules.

pub(crate) mod arguments;
pub(crate) mod text;
