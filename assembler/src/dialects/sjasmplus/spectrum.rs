//! The ZX Spectrum's memory as BASIC leaves it, its tapes and its snapshots.

use super::device::Device;
use super::machine::{Machine, Outcome, Request};
use super::saves::{self, put_words};
use super::unsupported;
use crate::extension::*;

const PAGE: usize = 0x4000;

/// The system variables that are not zero after a program has been loaded, as words.
#[rustfmt::skip]
const SYSTEM_VARIABLES: &[(usize, &[u16])] = &[
    (0x5C00, &[0xFF, 0, 0xFF]),                              // KSTATE
    (0x5C09, &[0x0114]),                                     // REPDEL, REPPER
    (0x5C10, &[1, 6, 0x0B, 1, 1, 6, 0x10]),                  // STRMS
    (0x5C36, &[0x3C00, 0x40, 0xCCFF, 1]),                    // CHARS to TV_FLAG
    (0x5C48, &[0x38]),                                       // BORDCR
    (0x5C4B, &[0x5CCB, 0, 0x5CB6, 0x5CB6, 0x5CCB, 0]),       // VARS to NXTLIN
    (0x5C57, &[0x5CCA, 0x5CCC, 0x5CCC, 0x5CCC, 0]),          // DATADD to X_PTR
    (0x5C61, &[0x5CCE, 0x5CCE, 0x5CCE]),                     // WORKSP to STKEND
    (0x5C68, &[0x5C92, 0x0210]),                             // MEM, FLAGS2, DF_SZ
    (0x5C7B, &[0xFF58, 0, 0x5B21]),                          // UDG, COORDS, P_POSN
    (0x5C82, &[0x1721, 0x4000, 0x50E0, 0x1821, 0x1721, 0x3801, 0x3800]), // ECHO_E to ATTR_T
    (0x5CB4, &[0xFFFF]),                                     // P_RAMT
    (0x5CB6, &[0x09F4, 0x10A8, 0x4B]), (0x5CBB, &[0x09F4, 0x15C4, 0x53]), // the channels K and S,
    (0x5CC0, &[0x0F81, 0x15C4, 0x52]), (0x5CC5, &[0x09F4, 0x15C4, 0x50]), // R and P
    (0x5CCA, &[0x8080, 0x800D]),                             // an empty program and edit line
];

/// The user-defined graphics, which start as the letters A to U. The top row is the highest byte.
#[rustfmt::skip]
const GRAPHICS: [u64; 21] = [
    0x003C42427E424200, 0x007C427C42427C00, 0x003C424040423C00, 0x0078444242447800,
    0x007E407C40407E00, 0x007E407C40404000, 0x003C42404E423C00, 0x0042427E42424200,
    0x003E080808083E00, 0x0002020242423C00, 0x0044487048444200, 0x0040404040407E00,
    0x0042665A42424200, 0x004262524A464200, 0x003C424242423C00, 0x007C42427C404000,
    0x003C4242524A3C00, 0x007C42427C444200, 0x003C403C02423C00, 0x00FE101010101000,
    0x0042424242423C00,
];

/// What lies at `RAMTOP`: the return to BASIC's main loop, and the end mark of the `GO SUB` stack.
const STACK: [u8; 4] = [0x03, 0x13, 0x00, 0x3E];

/// Where an address is in memory, as that is paged at the start.
fn place(device: &Device, address: usize) -> usize {
    device.first_pages[address / PAGE] as usize * PAGE + address % PAGE
}

pub fn initialise(device: &Device, memory: &mut [u8]) {
    let Some(ram_top) = device.ram_top else { return };
    let mut put = |start: usize, bytes: &[u8]| {
        (start..).zip(bytes).for_each(|(address, &byte)| memory[place(device, address)] = byte);
    };
    put(0x5800, &[0x38; 768]);
    put(0xFF58, GRAPHICS.map(u64::to_be_bytes).as_flattened());
    for (start, words) in SYSTEM_VARIABLES {
        put(*start, &words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>());
    }
    let stack = ram_top as usize + 1 - STACK.len();
    put(0x5CB2, &(ram_top as u16).to_le_bytes());
    put(0x5C3D, &(stack as u16).to_le_bytes());
    put(stack, &STACK);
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
    // The registers as `USR` leaves them: I, the other set, HL, DE, BC, IY, IX, AF, SP, IM, border.
    let mut file = vec![0; 27];
    put_words(&mut file, &[(1, 0x2758), (3, 0x369B), (7, 0x44), (9, 0x2D2B), (11, 0x5CDC)]);
    put_words(&mut file, &[(13, start), (15, 0x5C3A), (17, 0xFF3C), (21, 0x54)]);
    put_words(&mut file, &[(23, stack as u16)]);
    (file[0], file[25], file[26]) = (0x3F, 1, 7);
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
