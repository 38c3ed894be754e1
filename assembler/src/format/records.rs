//! Intel HEX and Motorola S-records: the segments at their load addresses, without the gaps.

use crate::diagnostic::Diagnostic;
use crate::image::{Assembly, Machine, Segment};
use crate::output::Output;

/// The data bytes in a full record. Every loader and programmer takes this many.
const RECORD_BYTES: usize = 16;

/// Intel HEX. Only an image that passes 64 KiB gets extended address records, and only one with a
/// stated entry gets a start record.
pub(crate) fn intel_hex(assembly: &Assembly) -> Result<Vec<u8>, Diagnostic> {
    const DATA: u8 = 0;
    const END: u8 = 1;
    const START_SEGMENT: u8 = 3;
    const UPPER_ADDRESS: u8 = 4;
    const START_LINEAR: u8 = 5;
    let extent = Extent::of(assembly, "hex")?;
    let mut text = Vec::new();
    let mut record = |kind, address, data: &[u8]| intel_record(&mut text, kind, address, data);
    let mut upper = 0;
    each_record(assembly, &mut |address, data| {
        if address >> 16 != upper {
            upper = address >> 16;
            record(UPPER_ADDRESS, 0, &(upper as u16).to_be_bytes());
        }
        record(DATA, address as u16, data);
    });
    if assembly.entry.is_some() {
        let kind = if extent.highest > 0xFFFF { START_LINEAR } else { START_SEGMENT };
        record(kind, 0, &extent.entry.to_be_bytes());
    }
    record(END, 0, &[]);
    Ok(text)
}

/// Appends one record of Intel HEX.
pub(crate) fn intel_record(text: &mut Vec<u8>, kind: u8, address: u16, data: &[u8]) {
    let [high, low] = address.to_be_bytes();
    line(text, b":", &[data.len() as u8, high, low, kind], data, 0);
}

/// S-records with the shortest addresses that will do, and `name` in the header.
pub(crate) fn s_records(assembly: &Assembly, name: &str) -> Result<Vec<u8>, Diagnostic> {
    /// The length of the module name in Motorola's header.
    const NAME_BYTES: usize = 20;
    let extent = Extent::of(assembly, "srec")?;
    let (width, data_kind, end_kind) = match extent.highest {
        0..=0xFFFF => (2, b"S1", b"S9"),
        0x1_0000..=0xFF_FFFF => (3, b"S2", b"S8"),
        _ => (4, b"S3", b"S7"),
    };
    let mut text = Vec::new();
    let mut record = |kind: &[u8], width: usize, address: u32, data: &[u8]| {
        let mut head = u64::from(address).to_be_bytes();
        head[7 - width] = (width + data.len() + 1) as u8;
        line(&mut text, kind, &head[7 - width..], data, 0xFF);
    };
    let name: Vec<u8> = name.bytes().filter(u8::is_ascii).take(NAME_BYTES).collect();
    record(b"S0", 2, 0, &name);
    let mut count = 0;
    each_record(assembly, &mut |address, data| {
        record(data_kind, width, address, data);
        count += 1;
    });
    match count {
        0..=0xFFFF => record(b"S5", 2, count, &[]),
        0x1_0000..=0xFF_FFFF => record(b"S6", 3, count, &[]),
        _ => {}
    }
    record(end_kind, width, extent.entry, &[]);
    Ok(text)
}

/// Byte addresses that are known to fit in 32 bits.
struct Extent {
    entry: u32,
    /// The last byte or the entry, whichever is higher.
    highest: u32,
}

impl Extent {
    fn of(assembly: &Assembly, format: &str) -> Result<Self, Diagnostic> {
        let bytes = |address: u64| u128::from(address) * assembly.cpu.unit_bytes() as u128;
        let entry = bytes(assembly.entry_or_load());
        let ends = assembly.segments.iter().map(|it| record_address(assembly, it) + it.size);
        let end = ends.max().unwrap_or(0);
        let highest = bytes(end).saturating_sub(1).max(entry);
        let highest = u32::try_from(highest).map_err(|_| {
            Diagnostic::error(format!("`{format}` ends at $FFFFFFFF, and cannot hold ${highest:X}"))
        })?;
        Ok(Self { entry: entry as u32, highest })
    }
}

fn record_address(assembly: &Assembly, segment: &Segment) -> u64 {
    if assembly.is_in_source_order { segment.run } else { segment.load }
}

/// Gives the byte address and the data of each record. None crosses a 64 KiB boundary.
fn each_record(assembly: &Assembly, record: &mut dyn FnMut(u32, &[u8])) {
    // A cartridge's checksum counts the fill of its gaps, which a blank chip may not have.
    let is_summed =
        |it: &Machine| it.outputs.iter().any(|it| matches!(it, Output::Gb | Output::Sms));
    let whole = assembly.machine.as_ref().is_some_and(is_summed).then(|| assembly.raw());
    let blocks = assembly.segments.iter().map(|it| (record_address(assembly, it), &it.bytes[..]));
    let blocks = blocks
        .filter(|_| whole.is_none())
        .chain(whole.as_deref().map(|it| (assembly.range().start, it)));
    for (start, mut rest) in blocks {
        let mut address = start * assembly.cpu.unit_bytes() as u64;
        while !rest.is_empty() {
            let room = 0x1_0000 - (address & 0xFFFF) as usize;
            let data;
            (data, rest) = rest.split_at(rest.len().min(RECORD_BYTES).min(room));
            record(address as u32, data);
            address += data.len() as u64;
        }
    }
}

/// Writes a record, with the checksum that makes its bytes add up to `total`.
fn line(text: &mut Vec<u8>, start: &[u8], head: &[u8], data: &[u8], total: u8) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let digits = |byte: u8| [DIGITS[(byte >> 4) as usize], DIGITS[(byte & 15) as usize]];
    let mut checksum = total;
    text.extend_from_slice(start);
    for &byte in head.iter().chain(data) {
        text.extend_from_slice(&digits(byte));
        checksum = checksum.wrapping_sub(byte);
    }
    text.extend_from_slice(&digits(checksum));
    text.push(b'\n');
}
