//! Expressions whose value has to wait for the linker.

use super::SymbolId;
use crate::expr::{Binary, List, Unary};

/// One step of a formula, which is in postfix form.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Term {
    Number(i64),
    Symbol(SymbolId),
    /// So far into one of the unit's fragments.
    Address {
        fragment: u32,
        offset: i64,
    },
    Unary(Unary),
    Binary(Binary),
    /// An operator that only one syntax has. It gives its result, or why there is none.
    Own(fn(i64, i64) -> Result<i64, &'static str>),
    /// The bank of the section that the address on the stack is in.
    Bank,
    /// Keeps so many of the lowest bits, and warns if that changes more than the sign.
    Cut(u8),
}

/// The value of an expression, as far as a unit knows it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Amount {
    Known(i64),
    /// These of the unit's terms.
    Later(List),
}

/// What [`Term::Cut`] makes of a value, and its warning.
#[inline]
pub(super) fn cut(value: i64, bits: u8) -> (i64, Option<String>) {
    let limit = 1i64 << bits;
    let warning = (value < -limit || value >= limit).then(|| too_wide(value, bits));
    (value & (limit - 1), warning)
}

#[cold]
fn too_wide(value: i64, bits: u8) -> String {
    format!("{value} (${:X}) does not fit in {bits} bits", value as u32)
}
