//! The directives that save the Amstrad CPC's files.

use super::machine::{Machine, Outcome, Request, deferred};
use super::saves;
use super::{custom, unsupported};
use crate::extension::amstrad::{DATA_SYNC, EMPTY_TAPE};
use crate::extension::*;

/// `SAVEAMSDOS file, address, length, start, type`.
pub fn amsdos(machine: &mut Machine, request: &Request) -> Outcome {
    let (address, data) = machine.exact_range(request, 1)?;
    let start = request.word(3, "the start")?.unwrap_or(0);
    let kind = request.optional(4, "the type", 0, 255)?.unwrap_or(2) as u8;
    machine.save(request, amstrad::amsdos(kind, address, start, &data))
}

/// `SAVECPR file, pages`.
pub fn cartridge(machine: &mut Machine, request: &Request) -> Outcome {
    if machine.mapping()?.device.name != "AMSTRADCPCPLUS" {
        return Err("a cartridge needs the device `AMSTRADCPCPLUS`".into());
    }
    let count = request.optional(1, "the number of pages", 1, 32)?.unwrap_or(32) as usize;
    let file = amstrad::cartridge(machine.memory()?, count);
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

fn append(machine: &mut Machine, request: &Request, blocks: &[u8]) -> Outcome {
    let file = machine.file(request);
    if machine.files[file].bytes.is_empty() {
        return Err("the tape must first be made in this source, with `SAVECDT EMPTY`".into());
    }
    machine.append_blocks(file, blocks)
}

/// `BASIC` or `CODE file, name, address, length, start`.
fn tape_file(machine: &mut Machine, request: &Request, is_basic: bool) -> Outcome {
    let (address, data) = machine.exact_range(request, 2)?;
    let start = if is_basic { 0 } else { request.word(4, "the start")?.unwrap_or(address) };
    append(
        machine,
        request,
        &amstrad::tape_file(request.bytes(1), is_basic, [address, start], &data),
    )
}

/// `HEADLESS file, address, length, sync, format`, where format 1 is the ZX Spectrum's.
fn headless(machine: &mut Machine, request: &Request) -> Outcome {
    let (_, data) = machine.exact_range(request, 1)?;
    let sync = request.optional(3, "the sync byte", 0, 255)?.map_or(DATA_SYNC, |it| it as u8);
    let is_spectrum = request.optional(4, "the format", 0, 1)? == Some(1);
    append(machine, request, &amstrad::headless(sync, &data, is_spectrum)?)
}
