//! iNES files: a header, the program ROM and the tiles.

use crate::image::{Assembly, RegionKind, Usage};

const SIGNATURE: &[u8] = b"NES\x1A";
const PROGRAM_UNIT: usize = 0x4000;
const TILE_UNIT: usize = 0x2000;

/// The `nes` output. It holds the banks of the regions, without the gaps between them.
pub(crate) fn file(assembly: &Assembly) -> Result<Vec<u8>, String> {
    let (raw, start) = (assembly.raw(), assembly.range().start);
    let banks: Vec<&Usage> =
        assembly.usage.iter().filter(|it| it.region.is_some() && it.load.is_some()).collect();
    // The bytes of all banks but those of one kind, and how far they are written.
    let join = |left_out: RegionKind| {
        let (mut bytes, mut written) = (Vec::new(), 0);
        for bank in banks.iter().filter(|it| it.kind != left_out) {
            let rest = raw.get((bank.load.unwrap_or(0) - start) as usize..).unwrap_or_default();
            let (end, part) =
                (bytes.len() + bank.size as usize, rest.len().min(bank.size as usize));
            if end > 64 << 20 {
                return Err("the regions have more than the 64 MiB that `nes` holds".to_string());
            }
            bytes.extend_from_slice(&rest[..part]);
            written = if bank.used > 0 { bytes.len() } else { written };
            bytes.resize(end, assembly.fill as u8);
        }
        Ok((bytes, written))
    };
    if raw.len() >= 16 && raw.starts_with(SIGNATURE) {
        if !assembly.header.given.is_empty() {
            return Err("the source has a header of its own, so `header` cannot be set".into());
        } else if assembly.is_linked {
            let length = length_by(&raw);
            return if length <= raw.len() { Ok(raw) } else { Err(miscount(length, raw.len())) };
        } else if banks.first().is_some_and(|it| it.size.is_multiple_of(TILE_UNIT as u64)) {
            return Err("the source's own iNES header lies in the program ROM; leave it out, or \
                        declare the regions, with `REGION header, 0, 16, UNMAPPED` first"
                .into());
        }
        let (mut file, written) =
            if banks.is_empty() { (raw.clone(), raw.len()) } else { join(RegionKind::Ram)? };
        let (length, has) = (length_by(&file), file.len());
        if !(written..=has).contains(&length) {
            return Err(miscount(length, has));
        }
        file.truncate(length);
        return Ok(file);
    }
    if assembly.machine.is_none() {
        return Err("`nes` needs `machine = \"nes\"`, or a source with an iNES header".into());
    }
    let ((program, _), (mut tiles, written)) =
        (join(RegionKind::Unmapped)?, join(RegionKind::Stored)?);
    // A cartridge without tiles has RAM for them.
    tiles.truncate(if written == 0 { 0 } else { tiles.len() });
    let last = banks.iter().rfind(|it| it.kind == RegionKind::Stored);
    if last.is_none_or(|it| it.addresses().end != 0x1_0000) {
        let what = if assembly.is_linked { "area of the link script" } else { "stored region" };
        return Err(format!("the last {what} must end at $FFFF, where the vectors are"));
    }
    Ok([header(assembly, program.len(), tiles.len())?.into(), program, tiles].concat())
}

fn miscount(counted: usize, present: usize) -> String {
    format!("the source's header counts {counted} bytes, and there are {present}")
}

/// The mapper that the header of a file names.
pub(crate) fn mapper(file: &[u8]) -> u32 {
    let high = if is_version_2(file) { file[8] & 15 } else { 0 };
    u16::from_be_bytes([high, file[7] & 0xF0 | file[6] >> 4]).into()
}

fn is_version_2(header: &[u8]) -> bool {
    header[7] & 0x0C == 8
}

fn length_by(header: &[u8]) -> usize {
    let high = usize::from(if is_version_2(header) { header[9] } else { 0 });
    let (program, tiles) = (usize::from(header[4]), usize::from(header[5]));
    let trainer = if header[6] & 4 == 0 { 0 } else { 512 };
    16 + trainer
        + (high % 16 * 256 + program) * PROGRAM_UNIT
        + (high / 16 * 256 + tiles) * TILE_UNIT
}

/// It is iNES, unless something needs NES 2.0.
fn header(assembly: &Assembly, program: usize, tiles: usize) -> Result<[u8; 16], String> {
    let fields = &assembly.header;
    let mapper = fields.number("mapper", 0, 4095)?.unwrap_or(0);
    let submapper = fields.number("submapper", 0, 15)?.unwrap_or(0);
    let mirroring = fields.choice("mirroring", &["horizontal", "vertical", "four-screen"])?;
    let timing = fields.choice("timing", &["ntsc", "pal", "both", "dendy"])?.unwrap_or(0);
    let has_battery = fields.flag("battery")? == Some(true);
    let most = match mapper {
        0 => [2, 1],
        2 => [256, 1],
        3 => [2, 256],
        _ => [0x800; 2],
    };
    let memories =
        [("program", program, PROGRAM_UNIT, most[0]), ("tile", tiles, TILE_UNIT, most[1])];
    for (what, size, unit, most) in memories {
        if size != 0 && (size < unit || !size.is_power_of_two() || size / unit > most) {
            let (least, most) = (unit >> 10, (most * unit) >> 10);
            return Err(format!(
                "the {what} ROM has {size} bytes, and mapper {mapper} takes a power of two from \
                 {least} to {most} KiB"
            ));
        }
    }
    let (program, tiles) = (program / PROGRAM_UNIT, tiles / TILE_UNIT);
    let mut header = super::padded::<16>(SIGNATURE, 0);
    (header[4], header[5], header[7]) = (program as u8, tiles as u8, mapper as u8 & 0xF0);
    header[6] =
        (mapper as u8) << 4 | u8::from(has_battery) << 1 | [0, 1, 8][mirroring.unwrap_or(0)];
    if mapper > 255 || submapper > 0 || timing > 0 || program.max(tiles) > 255 {
        // 64 << 7 bytes.
        const RAM: u8 = 7;
        header[7] |= 8;
        header[8] = (submapper << 4 | mapper >> 8) as u8;
        header[9] = (tiles / 256 * 16 + program / 256) as u8;
        header[10] = if has_battery { RAM << 4 } else { 0 };
        (header[11], header[12]) = (if tiles == 0 { RAM } else { 0 }, timing as u8);
    }
    Ok(header)
}
