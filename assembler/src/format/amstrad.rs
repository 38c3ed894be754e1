//! The Amstrad CPC's files: AMSDOS binaries, cartridges and tapes.

use super::{padded, put_words, tap};

/// The milliseconds of silence after a block of data.
const PAUSE: u16 = 1000;
pub(crate) const DATA_SYNC: u8 = 0x16;
const HEADER_SYNC: u8 = 0x2C;
pub(crate) const EMPTY_TAPE: &[u8] = b"ZXTape!\x1A\x01\x0A";

/// The header that the disk system reads, then the data.
pub(crate) fn amsdos(kind: u8, address: u16, start: u16, data: &[u8]) -> Vec<u8> {
    let (mut header, length) = ([0; 128], data.len() as u16);
    header[0x12] = kind;
    put_words(&mut header, &[(0x15, address), (0x18, length), (0x1A, start), (0x40, length)]);
    let sum = super::sum(&header);
    put_words(&mut header, &[(0x43, sum)]);
    [&header, data].concat()
}

/// A RIFF file with a chunk for each of the first pages of memory.
pub(crate) fn cartridge(memory: &[u8], count: usize) -> Vec<u8> {
    const PAGE: usize = 0x4000;
    let mut file =
        [*b"RIFF", (4 + count as u32 * (8 + PAGE as u32)).to_le_bytes(), *b"AMS!"].concat();
    for (number, page) in memory.chunks(PAGE).take(count).enumerate() {
        let name = format!("cb{number:02}");
        file.extend([name.as_bytes(), &(PAGE as u32).to_le_bytes(), page].concat());
    }
    file
}

/// A TZX block with the firmware's timing: 256 bytes at a time, each with a checksum.
fn record(sync: u8, data: &[u8], pause: u16) -> Vec<u8> {
    let mut bytes = vec![sync];
    for chunk in data.chunks(256) {
        let segment = padded::<256>(chunk, 0);
        let sum = crc::Crc::<u16>::new(&crc::CRC_16_GENIBUS).checksum(&segment);
        bytes.extend(segment.into_iter().chain(sum.to_be_bytes()));
    }
    bytes.extend([0xFF; 4]);
    let mut head = [0; 19];
    let (zero, one) = (1165, 2330);
    (head[0], head[13]) = (0x11, 8);
    put_words(&mut head, &[(1, one), (3, zero), (5, zero), (7, zero), (9, one)]);
    put_words(&mut head, &[(11, 4096), (14, pause)]);
    head[16..].copy_from_slice(&(bytes.len() as u32).to_le_bytes()[..3]);
    [&head, &bytes[..]].concat()
}

/// The blocks of a file on tape, with a header before every 2 KiB.
pub(crate) fn tape_file(
    name: &[u8],
    is_basic: bool,
    [address, start]: [u16; 2],
    data: &[u8],
) -> Vec<u8> {
    const BLOCK: usize = 2048;
    let mut blocks = Vec::new();
    for (index, block) in data.chunks(BLOCK).enumerate() {
        let mut header = [0; 64];
        header[..16].copy_from_slice(&padded::<16>(name, 0));
        let flag = |is_set| if is_set { 0xFF } else { 0 };
        (header[16], header[17]) = (index as u8 + 1, flag((index + 1) * BLOCK >= data.len()));
        (header[18], header[23]) = (if is_basic { 0 } else { 2 }, flag(index == 0));
        let place = address + (index * BLOCK) as u16;
        put_words(&mut header, &[(19, block.len() as u16), (21, place)]);
        put_words(&mut header, &[(24, data.len() as u16), (26, start)]);
        blocks.extend([record(HEADER_SYNC, &header, 10), record(DATA_SYNC, block, PAUSE)].concat());
    }
    blocks
}

/// A block without a header, in the firmware's format or in the ZX Spectrum's.
pub(crate) fn headless(sync: u8, data: &[u8], is_spectrum: bool) -> Result<Vec<u8>, &'static str> {
    if !is_spectrum {
        return Ok(record(sync, data, PAUSE));
    }
    Ok([&[0x10][..], &PAUSE.to_le_bytes(), &tap::block(sync, data)?].concat())
}
