//! The syntaxes, one module each.

mod axx;
mod fsh;
pub mod native;
mod pasmo;

use super::Dialect;

pub const ALL: &[&Dialect] = &[&native::NATIVE, &pasmo::PASMO, &fsh::FSH, &axx::AXX];
