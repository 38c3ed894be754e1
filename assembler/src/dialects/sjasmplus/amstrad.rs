//! The Amstrad CPC's files: AMSDOS binaries, cartridges and tapes.

use super::machine::{Machine, Outcome, Request, deferred};
use super::saves;
use super::{custom, unsupported};
use crate::extension::*;

/// The milliseconds of silence after a block of data.
const PAUSE: u16 = 1000;
const DATA_SYNC: u8 = 0x16;
const HEADER_SYNC: u8 = 0x2C;
const EMPTY_TAPE: &[u8] = b"ZXTape!\x1A\x01\x0A";

/// `SAVEAMSDOS file, address, length, start, type`.
pub fn amsdos(machine: &mut Machine, request: &Request) -> Outcome {
    let (address, data) = machine.exact_range(request, 1)?;
    let (length, start) = (data.len() as u16, request.word(3, "the start")?.unwrap_or(0));
    let mut header = [0; 128];
    header[0x12] = request.optional(4, "the type", 0, 255)?.unwrap_or(2) as u8;
    put_words(&mut header, &[(0x15, address), (0x18, length), (0x1A, start), (0x40, length)]);
    let sum = header.iter().map(|&it| u16::from(it)).sum();
    put_words(&mut header, &[(0x43, sum)]);
    machine.save(request, [&header, &data[..]].concat())
}

/// `SAVECPR file, pages`: a RIFF file with a chunk for each page.
pub fn cartridge(machine: &mut Machine, request: &Request) -> Outcome {
    const PAGE: usize = 0x4000;
    if machine.mapping()?.device.name != "AMSTRADCPCPLUS" {
        return Err("a cartridge needs the device `AMSTRADCPCPLUS`".into());
    }
    let count = request.optional(1, "the number of pages", 1, 32)?.unwrap_or(32) as usize;
    let mut file =
        [*b"RIFF", (4 + count as u32 * (8 + PAGE as u32)).to_le_bytes(), *b"AMS!"].concat();
    for (number, page) in machine.memory()?.chunks(PAGE).take(count).enumerate() {
        let name = format!("cb{number:02}");
        file.extend([name.as_bytes(), &(PAGE as u32).to_le_bytes(), page].concat());
    }
    machine.save(request, file)
}

/// `SAVECDT kind file, ...`.
pub fn save_tape(parser: &mut Parser) -> Result<Action> {
    let word = parser.expect_word("`EMPTY`, `BASIC`, `CODE` or `HEADLESS`")?;
    let span = parser.span_from(word.at);
    let (run, shape) = match parser.reader.names.text(word.folded) {
        "empty" => (deferred!(|machine, request| machine.save(request, EMPTY_TAPE.into())), "f"),
        "basic" => (deferred!(|machine, request| tape_file(machine, request, true)), "ffnn"),
        "code" => (deferred!(|machine, request| tape_file(machine, request, false)), "ffnn?"),
        "headless" => (deferred!(headless), "fnn??"),
        _ => return Err(unsupported(span, &format!("`SAVECDT {}`", parser.slice(span)))),
    };
    custom(parser, run, |parser| saves::arguments(parser, shape))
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

fn append(machine: &mut Machine, request: &Request, blocks: &[u8]) -> Outcome {
    let file = machine.file(request);
    if machine.files[file].bytes.is_empty() {
        return Err("the tape must first be made in this source, with `SAVECDT EMPTY`".into());
    }
    machine.append_blocks(file, blocks)
}

/// `BASIC` or `CODE file, name, address, length, start`: a header before every 2 KiB.
fn tape_file(machine: &mut Machine, request: &Request, is_basic: bool) -> Outcome {
    const BLOCK: usize = 2048;
    let (address, data) = machine.exact_range(request, 2)?;
    let start = if is_basic { 0 } else { request.word(4, "the start")?.unwrap_or(address) };
    for (index, block) in data.chunks(BLOCK).enumerate() {
        let mut header = [0; 64];
        header[..16].copy_from_slice(&padded::<16>(request.bytes(1), 0));
        let flag = |is_set| if is_set { 0xFF } else { 0 };
        (header[16], header[17]) = (index as u8 + 1, flag((index + 1) * BLOCK >= data.len()));
        (header[18], header[23]) = (if is_basic { 0 } else { 2 }, flag(index == 0));
        let place = address + (index * BLOCK) as u16;
        put_words(&mut header, &[(19, block.len() as u16), (21, place)]);
        put_words(&mut header, &[(24, data.len() as u16), (26, start)]);
        let records = [record(HEADER_SYNC, &header, 10), record(DATA_SYNC, block, PAUSE)];
        append(machine, request, &records.concat())?;
    }
    Ok(())
}

/// `HEADLESS file, address, length, sync, format`, where format 1 is the ZX Spectrum's.
fn headless(machine: &mut Machine, request: &Request) -> Outcome {
    let (_, data) = machine.exact_range(request, 1)?;
    let sync = request.optional(3, "the sync byte", 0, 255)?.map_or(DATA_SYNC, |it| it as u8);
    if request.optional(4, "the format", 0, 1)? != Some(1) {
        return append(machine, request, &record(sync, &data, PAUSE));
    }
    let block = tap::block(sync, &data)?;
    append(machine, request, &[&[0x10], &PAUSE.to_le_bytes()[..], &block].concat())
}
