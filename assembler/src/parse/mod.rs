//! Reads text as statements, by the tables of a syntax.

mod blocks;
mod calls;
mod classes;
mod context;
pub(crate) mod conventions;
pub(crate) mod date;
pub(crate) mod dialect;
pub(crate) mod directives;
mod expression;
mod head;
pub(crate) mod hooks;
mod host;
mod marks;
mod mistakes;
pub(crate) mod numbers;
mod operands;
pub(crate) mod parser;
mod raw_text;
pub(crate) mod reals;
pub(crate) mod repeats;
mod statement;
pub(crate) mod strings;
mod unclosed;

pub(crate) use calls::{Fragment, MacroCall, Template};
pub(crate) use context::{Context, Core, Macro, Operation, Translation};
pub(crate) use dialect::{Characters, Dialect, LocalOwner, Macros, Reals};
pub(crate) use hooks::{Finished, Hooks};
pub(crate) use host::{EachRound, Host};
pub(crate) use parser::Parser;
pub(crate) use raw_text::{Mention, Named};
pub(crate) use reals::as_real;
pub(crate) use statement::*;
