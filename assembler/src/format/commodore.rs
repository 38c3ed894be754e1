//! The Commodore 64's programs and cartridges.

use super::{block, padded};
use crate::diagnostic::Diagnostic;
use crate::image::Assembly;

/// The `prg` output: the load address, then the image. A linker has written both.
pub(crate) fn program(assembly: &Assembly) -> Result<Vec<u8>, Diagnostic> {
    if assembly.is_linked {
        return Ok(assembly.raw());
    }
    let (load, image) = block(assembly, "prg")?;
    Ok([&load.to_le_bytes(), &image[..]].concat())
}

/// The `crt` output: a plain cartridge of 8 or 16 KiB.
pub(crate) fn cartridge(assembly: &Assembly, name: &str) -> Result<Vec<u8>, Diagnostic> {
    const CHIP: usize = 0x2000;
    if assembly.is_linked && assembly.raw().starts_with(b"C64 CARTRIDGE") {
        return Ok(assembly.raw());
    }
    let (load, mut rom) = block(assembly, "crt")?;
    if load != 0x8000 || rom.len() > 2 * CHIP {
        let last = usize::from(load) + rom.len() - 1;
        return Err(Diagnostic::error(format!(
            "the image is ${load:04X}-${last:04X}, and `crt` holds up to 16 KiB from $8000 on"
        )));
    }
    rom.resize(rom.len().next_multiple_of(CHIP), assembly.fill as u8);
    let title = assembly.header.text("title", 32).map_err(Diagnostic::error)?;
    let title = title.filter(|it| !it.is_empty()).unwrap_or(name.as_bytes());
    let (size, game_line) = (rom.len() as u16, u8::from(rom.len() == CHIP));
    let mut file = b"C64 CARTRIDGE   \0\0\0\x40\x01\0\0\0\0".to_vec();
    file.extend(padded::<7>(&[game_line], 0));
    file.extend(padded::<32>(title, 0));
    file.extend(b"CHIP\0\0");
    file.extend([size + 16, 0, 0, load, size].map(u16::to_be_bytes).as_flattened());
    file.append(&mut rom);
    Ok(file)
}
