//! The syntaxes, one module each.

mod asl;
mod asm80;
mod axx;
mod fsh;
mod intel;
mod motorola;
pub mod native;
mod pasmo;
mod sjasmplus;

use crate::extension::Dialect;

pub const ALL: &[&Dialect] = &[
    &native::NATIVE,
    &pasmo::PASMO,
    &asl::AS,
    &sjasmplus::SJASMPLUS,
    &asm80::ASM80,
    &intel::INTEL,
    &motorola::MOTOROLA,
    &fsh::FSH,
    &axx::AXX,
];
