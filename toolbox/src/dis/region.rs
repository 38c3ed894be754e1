//! Places a file's bytes at the CPU's addresses.

use std::collections::BTreeMap;
use std::ops::Range;

use romsmith::cpu::{ByteOrder, Description};

use crate::read::Contents;

/// The source of so many bytes, and the work of making it, take about 1 GiB.
const MOST_BYTES: usize = 8 << 20;

/// Whole units that lie together, within the CPU's memory.
pub(super) struct Region<'a> {
    pub load: u64,
    pub run: Range<u64>,
    pub bytes: &'a [u8],
}

/// The value of one unit.
pub(super) fn unit(cpu: &Description, bytes: &[u8]) -> u64 {
    let join = |value, &byte| value << 8 | u64::from(byte);
    match cpu.byte_order {
        ByteOrder::Big => bytes.iter().fold(0, join),
        ByteOrder::Little => bytes.iter().rev().fold(0, join),
    }
}

/// One of the file's addresses, counted in the CPU's units.
pub(super) fn address(cpu: &Description, contents: &Contents, address: u64) -> u64 {
    address.saturating_mul(contents.unit_bytes as u64) / cpu.unit_bytes() as u64
}

/// The regions of a file. With `org`, all move so that the first starts there. What lies past the
/// top of memory is taken for further banks, which run where the block starts. A block that
/// overlaps an earlier one, as programs on one tape do, is stored after all the others.
pub(super) fn regions<'a>(
    contents: &'a Contents,
    cpu: &Description,
    org: Option<u64>,
) -> Result<Vec<Region<'a>>, String> {
    let (size, limit, bits) = (cpu.unit_bytes(), cpu.address_limit, cpu.unit_bits);
    let first = contents.blocks.first().map_or(0, |it| address(cpu, contents, it.run));
    let place =
        |at| address(cpu, contents, at).wrapping_add(org.unwrap_or(first).wrapping_sub(first));
    if contents.blocks.iter().map(|it| it.bytes.len()).sum::<usize>() > MOST_BYTES {
        return Err(format!(
            "an image of more than {} MiB is too large to disassemble",
            MOST_BYTES >> 20
        ));
    }
    let (mut regions, mut loaded) = (Vec::new(), BTreeMap::<u64, u64>::new());
    for block in &contents.blocks {
        let (mut load, mut run) = (place(block.load), place(block.run));
        if block.bytes.len() % size != 0 {
            return Err(format!(
                "{} bytes are not a whole number of {bits}-bit units",
                block.bytes.len()
            ));
        }
        if let Some(index) = block.bytes.chunks(size).position(|it| unit(cpu, it) >> bits != 0) {
            return Err(format!(
                "the unit at ${:X} has more than {bits} bits",
                load.wrapping_add(index as u64)
            ));
        }
        if load.max(run) > u64::from(u32::MAX) || run >= limit && org.is_some() {
            return Err(format!(
                "${:X} is past the top of the {}'s memory",
                load.max(run),
                cpu.name
            ));
        }
        let units = (block.bytes.len() / size) as u64;
        if loaded.range(..load + units).next_back().is_some_and(|(_, &end)| end > load) {
            load = loaded.last_key_value().map_or(load, |(_, &end)| end);
        }
        loaded.extend((units > 0).then_some((load, load + units)));
        run %= limit;
        for bytes in block.bytes.chunks(((limit - run) as usize).saturating_mul(size)) {
            let units = (bytes.len() / size) as u64;
            regions.push(Region { load, run: run..run + units, bytes });
            load += units;
        }
    }
    Ok(regions)
}
