//! Source syntaxes. Each is data and a few hooks, and all lower to one form of statement.

mod blocks;
mod classes;
mod context;
mod conventions;
mod date;
mod dialect;
mod dialects;
mod directives;
mod expression;
mod head;
mod hooks;
mod host;
mod marks;
mod mistakes;
mod numbers;
mod operands;
mod parser;
mod raw_text;
mod reals;
mod repeats;
mod statement;
mod strings;
mod substitute;
mod unclosed;

use std::fmt;
use std::str::FromStr;

pub(crate) use context::{Context, Core, Macro, Operation, Translation};
pub(crate) use dialect::{Characters, Dialect, LocalOwner, Macros, Reals};
pub(crate) use hooks::{Finished, Hooks};
pub(crate) use host::{EachRound, Host};
pub(crate) use parser::Parser;
pub(crate) use raw_text::{Mention, Named};
pub(crate) use reals::as_real;
pub(crate) use statement::*;

use crate::diagnostic::nearest;

/// A source syntax, parsed from its name in any letter case.
#[derive(Clone, Copy)]
pub struct Syntax(pub(crate) &'static Dialect);

impl Syntax {
    /// romsmith's own language.
    pub const NATIVE: Self = Self(&dialects::native::NATIVE);

    /// Every syntax.
    pub fn all() -> impl Iterator<Item = Syntax> {
        dialects::ALL.iter().copied().map(Self)
    }

    /// Its name in settings.
    pub fn name(self) -> &'static str {
        self.0.name
    }
}

impl PartialEq for Syntax {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Syntax {}

impl fmt::Debug for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Syntax {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|syntax| syntax.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            match nearest(name, names.iter().copied()) {
                Some(near) => format!("unknown syntax `{name}`; did you mean `{near}`?"),
                None => format!("unknown syntax `{name}`; there are {}", names.join(", ")),
            }
        })
    }
}

/// Reads an integer in any notation of the native syntax.
///
/// ```
/// use romsmith::syntax::parse_number;
/// assert_eq!(parse_number("$1200"), Some(0x1200));
/// assert_eq!(parse_number("-0ah"), Some(-10));
/// assert_eq!(parse_number("start"), None);
/// ```
pub fn parse_number(text: &str) -> Option<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    if digits.is_empty() {
        return None;
    }
    let line = format!("{digits}\n");
    let (value, length) = Syntax::NATIVE.0.numbers.read(line.as_bytes())?;
    (length == digits.len()).then_some((value.ok()? as i64).wrapping_mul(sign))
}
