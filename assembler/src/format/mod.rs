//! The formats that hold an image.
//!
//! Those that address bytes (ELF, Intel HEX, S-records) hold a unit that is wider than a byte as
//! the raw image does, so their addresses are the CPU's times [`Description::unit_bytes`].
//!
//! [`Description::unit_bytes`]: crate::cpu::Description::unit_bytes

#[cfg(feature = "sjasmplus")]
pub(crate) mod amstrad;
pub(crate) mod cassette;
#[cfg(feature = "machines")]
pub(crate) mod commodore;
pub(crate) mod elf;
pub(crate) mod gameboy;
#[cfg(feature = "machines")]
pub(crate) mod master_system;
#[cfg(feature = "machines")]
pub(crate) mod nes;
pub(crate) mod paper_tape;
pub(crate) mod records;
pub(crate) mod spectrum;
mod split;
pub(crate) mod tap;
#[cfg(feature = "sjasmplus")]
pub(crate) mod trdos;
#[cfg(feature = "zx0")]
mod zx0;

pub(crate) use split::cut;
pub use split::{Part, Split};
#[cfg(feature = "zx0")]
pub(crate) use zx0::compress;

use crate::diagnostic::Diagnostic;
use crate::image::Assembly;

#[cfg(not(feature = "zx0"))]
pub(crate) fn compress(_: &[u8], _: &mut dyn FnMut(usize) -> bool) -> Result<Vec<u8>, String> {
    Err(crate::diagnostic::left_out("format", "zx0", "zx0"))
}

/// A name as a field of fixed width: cut short, or filled up.
pub(crate) fn padded<const WIDTH: usize>(name: &[u8], fill: u8) -> [u8; WIDTH] {
    std::array::from_fn(|at| name.get(at).copied().unwrap_or(fill))
}

/// Stores little-endian words at their offsets.
pub(crate) fn put_words(bytes: &mut [u8], words: &[(usize, u16)]) {
    for &(at, word) in words {
        bytes[at..at + 2].copy_from_slice(&word.to_le_bytes());
    }
}

/// The load address and the bytes of an image that a 16-bit monitor can load.
fn block(assembly: &Assembly, format: &str) -> Result<(u16, Vec<u8>), Diagnostic> {
    let (cpu, range) = (&assembly.cpu, assembly.range());
    if cpu.unit_bits != 8 {
        let (name, bits) = (&cpu.name, cpu.unit_bits);
        let message = format!("`{format}` holds bytes, and `{name}` has {bits}-bit words");
        return Err(Diagnostic::error(message).help("`bin`, `hex`, `srec` and `elf` hold any word"));
    }
    if range.is_empty() {
        return Err(Diagnostic::error(format!("`{format}` cannot hold an empty image")));
    }
    if range.end > 0x1_0000 {
        let last = range.end - 1;
        let message = format!("the image runs to ${last:X}, and `{format}` ends at $FFFF");
        return Err(Diagnostic::error(message));
    }
    // A machine's region may start far below the program, and a tape would spend minutes on the gap.
    let has_gap = assembly.machine.is_some() && format != "crt";
    let start = if has_gap { assembly.segments[0].load } else { range.start };
    Ok((start as u16, assembly.raw().split_off((start - range.start) as usize)))
}

fn entry(assembly: &Assembly, format: &str) -> Result<u16, Diagnostic> {
    let entry = assembly.entry_or_load();
    u16::try_from(entry).map_err(|_| {
        Diagnostic::error(format!("the entry address is ${entry:X}, and `{format}` ends at $FFFF"))
    })
}

/// The raw image as a cartridge holds it: from address 0 on, and as long as the machine wants.
pub(crate) fn from_address_0(assembly: &Assembly) -> Result<Vec<u8>, String> {
    let (start, fill) = (assembly.range().start, assembly.fill as u8);
    if start >= 0x8000 {
        return Err(format!("the image starts at ${start:04X}, and a cartridge at $0000"));
    }
    let mut rom = [vec![fill; start as usize], assembly.raw()].concat();
    let least = assembly.machine.as_ref().and_then(|it| it.length).unwrap_or(0);
    rom.resize(rom.len().max((start + least) as usize), fill);
    Ok(rom)
}

fn sum(bytes: &[u8]) -> u16 {
    let (mut sum, mut at) = (0u16, 0);
    while at < bytes.len() {
        (sum, at) = (sum.wrapping_add(bytes[at] as u16), at + 1);
    }
    sum
}
