//! The directives that save the ZX Spectrum's tapes and snapshots.

use super::device::Device;
use super::machine::{Machine, Outcome, Request};
use super::saves;
use super::unsupported;
use crate::extension::spectrum::STACK;
use crate::extension::*;

const PAGE: usize = 0x4000;

/// Where an address is in memory, as that is paged at the start.
fn place(device: &Device, address: usize) -> usize {
    device.first_pages[address / PAGE] as usize * PAGE + address % PAGE
}

pub fn initialise(device: &Device, memory: &mut [u8]) {
    let Some(ram_top) = device.ram_top else { return };
    spectrum::initialise(ram_top as u16, &mut |start, bytes| {
        (start..).zip(bytes).for_each(|(address, &byte)| memory[place(device, address)] = byte);
    });
}

/// `SAVESNA file, start`.
pub fn snapshot(machine: &mut Machine, request: &Request) -> Outcome {
    let mapping = machine.mapping()?;
    let device = &*mapping.device;
    if !device.is_spectrum() {
        return Err("a snapshot needs a device from `ZXSPECTRUM48` to `ZXSPECTRUM8192`".into());
    }
    let start = request.word(1, "the start")?.or(machine.start);
    let start = start.ok_or("there is no start address, here or after `END`")?;
    let (is_48k, memory) = (device.pages == 4, machine.memory()?);
    let basic = device.ram_top.map_or(0x4002, |it| it as usize + 1 - STACK.len());
    let is_at = |address, bytes: &[u8]| {
        (address..).zip(bytes).all(|(at, it)| memory[place(device, at)] == *it)
    };
    let is_whole = is_at(basic, &STACK) && (!is_48k || is_at(basic - 2, &[0, 0]));
    // A 48K snapshot has no field for the program counter: that is popped from the stack.
    let stack = match (is_48k, is_whole) {
        (true, true) => basic - 2,
        (true, false) => 0x4000,
        (false, true) => basic,
        (false, false) => 0x6000,
    };
    if is_48k {
        put_words(memory, &[(stack, start)]);
    }
    let mut file = spectrum::registers(start, stack as u16);
    let visible = if is_48k { [1, 2, 3] } else { [5, 2, mapping.slots[3].0 as usize] };
    let page = |number: usize| &memory[number * PAGE..][..PAGE];
    visible.iter().for_each(|&number| file.extend_from_slice(page(number)));
    if !is_48k {
        file.extend(start.to_le_bytes().into_iter().chain([(0x10 + visible[2]) as u8, 0]));
        file.extend((0..8).filter(|it| !visible.contains(it)).flat_map(page));
    }
    if is_48k && !is_whole {
        machine.warn("snapshot", "BASIC's stack is overwritten, so the start address takes the first two bytes of the screen");
    } else if device.pages > 8 {
        machine.warn("snapshot", "a snapshot holds only the first 128 KiB");
    }
    machine.save(request, file)
}

impl Machine {
    pub fn append_blocks(&mut self, file: usize, blocks: &[u8]) -> Outcome {
        self.files[file].bytes.extend_from_slice(blocks);
        self.work += blocks.len();
        Ok(())
    }

    pub fn close_block(&mut self) -> Outcome {
        let Some((file, block)) = self.block.take() else { return Ok(()) };
        self.append_blocks(file, &tap::block(block[0], &block[1..])?)
    }
}

fn flag(request: &Request, index: usize) -> Outcome<u8> {
    Ok(request.optional(index, "the flag", 0, 255)?.unwrap_or(0xFF) as u8)
}

pub fn open_block(machine: &mut Machine, request: &Request) -> Outcome {
    machine.close_block()?;
    machine.block = Some((machine.file(request), vec![flag(request, 1)?]));
    Ok(())
}

pub fn close_block(machine: &mut Machine, _: &Request) -> Outcome {
    machine.block.as_ref().ok_or("there is no `TAPOUT` here to end")?;
    machine.close_block()
}

/// Reads the arguments of `SAVETAP`.
pub fn tape_arguments(parser: &mut Parser) -> Result<Vec<Expr>> {
    let (word, file) = (parser.operation_span(), saves::arguments(parser, "f")?);
    let has_comma = parser.eat(b',');
    let is = |kind: &str| {
        has_comma && parser.sees(kind) && parser.rest()[kind.len()..].trim_start().starts_with(',')
    };
    let shape = if is("basic") || is("code") {
        "wfnn??"
    } else if is("numbers") || is("chars") {
        "wfnn?"
    } else if is("headless") {
        "wn??"
    } else {
        let help = "save blocks with `SAVETAP file, CODE, name, start, length`, or use `SAVESNA`";
        return Err(unsupported(word, "`SAVETAP` of all memory with a loader").help(help));
    };
    Ok([file, saves::arguments(parser, shape)?].concat())
}

pub fn tape_file(machine: &mut Machine, request: &Request) -> Outcome {
    /// In a header, a line that does not run by itself, or a word that means nothing.
    const NONE: u16 = 0x8000;
    let file = machine.file(request);
    if request.text(1) == "headless" {
        let (_, data) = machine.range(request, 2)?;
        return machine.append_blocks(file, &tap::block(flag(request, 4)?, &data)?);
    }
    let (start, data) = machine.range(request, 3)?;
    let (length, first, second) =
        (data.len() as u16, request.word(5, "the parameter")?, request.word(6, "the parameter")?);
    let variable = |bits: u16| match first.filter(|&it| it != 0).unwrap_or(1) & 0x1F {
        letter @ 1..=26 => Ok((letter | bits) << 8),
        _ => Err("the name of a variable must be a letter"),
    };
    let (kind, first, second) = match (request.text(1), first) {
        ("basic", Some(line @ 0x4000..)) if line != NONE => {
            return Err(format!("there is no line {line}"));
        }
        ("basic", _) => (0, first.unwrap_or(NONE), second.unwrap_or(length)),
        ("numbers", _) => (1, variable(0x80)?, NONE),
        ("chars", _) => (2, variable(0xC0)?, NONE),
        _ => (3, first.unwrap_or(start), second.unwrap_or(NONE)),
    };
    machine.append_blocks(file, &tap::file(kind, request.bytes(2), [first, second], &data)?)
}
