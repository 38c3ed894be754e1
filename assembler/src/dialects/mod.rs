//! The syntaxes, one module each.

#[cfg(feature = "as")]
mod asl;
#[cfg(feature = "asm80")]
mod asm80;
#[cfg(feature = "axx")]
mod axx;
#[cfg(feature = "ca65")]
mod ca65;
#[cfg(feature = "fsh")]
mod fsh;
#[cfg(feature = "intel")]
mod intel;
#[cfg(feature = "motorola")]
mod motorola;
pub mod native;
#[cfg(feature = "pasmo")]
mod pasmo;
#[cfg(feature = "rgbds")]
mod rgbds;
#[cfg(feature = "sjasmplus")]
mod sjasmplus;

use crate::extension::*;

/// The syntaxes of this build.
pub const ALL: &[&Dialect] = &[
    &native::NATIVE,
    #[cfg(feature = "pasmo")]
    &pasmo::PASMO,
    #[cfg(feature = "as")]
    &asl::AS,
    #[cfg(feature = "sjasmplus")]
    &sjasmplus::SJASMPLUS,
    #[cfg(feature = "asm80")]
    &asm80::ASM80,
    #[cfg(feature = "intel")]
    &intel::INTEL,
    #[cfg(feature = "motorola")]
    &motorola::MOTOROLA,
    #[cfg(feature = "fsh")]
    &fsh::FSH,
    #[cfg(feature = "axx")]
    &axx::AXX,
];

/// Those whose sources are units.
#[cfg(feature = "units")]
pub const TOOLCHAINS: &[&units::Toolchain] = &[
    #[cfg(feature = "rgbds")]
    &rgbds::RGBDS,
    #[cfg(feature = "ca65")]
    &ca65::CA65,
];

/// The syntaxes that a build may leave out. Each has a Cargo feature of its name.
pub const OPTIONAL: &[&str] =
    &["pasmo", "as", "sjasmplus", "asm80", "intel", "motorola", "fsh", "axx", "rgbds", "ca65"];
