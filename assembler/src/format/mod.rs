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

pub(crate) use split::cut;
pub use split::{Part, Split};

/// A name as a field of fixed width: cut short, or filled up.
pub(crate) fn padded<const WIDTH: usize>(name: &[u8], fill: u8) -> [u8; WIDTH] {
    std::array::from_fn(|at| name.get(at).copied().unwrap_or(fill))
}
