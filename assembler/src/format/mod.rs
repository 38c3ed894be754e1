//! The formats that hold an image.
//!
//! Those that address bytes (ELF, Intel HEX, S-records) hold a unit that is wider than a byte as
//! the raw image does, so their addresses are the CPU's times [`Description::unit_bytes`].
//!
//! [`Description::unit_bytes`]: crate::cpu::Description::unit_bytes

pub(crate) mod cassette;
pub(crate) mod elf;
pub(crate) mod paper_tape;
pub(crate) mod records;
mod split;
pub(crate) mod tap;
#[cfg(feature = "zx0")]
mod zx0;

pub(crate) use split::cut;
pub use split::{Part, Split};
#[cfg(feature = "zx0")]
pub(crate) use zx0::compress;

#[cfg(not(feature = "zx0"))]
pub(crate) fn compress(_: &[u8], _: &mut dyn FnMut(usize) -> bool) -> Result<Vec<u8>, String> {
    Err(crate::diagnostic::left_out("format", "zx0", "zx0"))
}

/// A name as a field of fixed width: cut short, or filled up.
pub(crate) fn padded<const WIDTH: usize>(name: &[u8], fill: u8) -> [u8; WIDTH] {
    std::array::from_fn(|at| name.get(at).copied().unwrap_or(fill))
}
