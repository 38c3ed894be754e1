//! The syntaxes, one module each.

pub mod native;
mod pasmo;

use super::Dialect;

pub const ALL: &[&Dialect] = &[&native::NATIVE, &pasmo::PASMO];
