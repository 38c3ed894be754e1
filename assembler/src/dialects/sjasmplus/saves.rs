//! The directives that write plain files: streams of the bytes as they are emitted, and parts of
//! the device's memory.

use super::device::TOP;
use super::machine::{Machine, Outcome, Request, deferred};
use super::{custom, operands};
use crate::extension::*;

/// The longest file that a source may ask for.
const LARGEST: i64 = 64 << 20;

/// Reads a directive's arguments, one for each letter of `shape`: `f` is the name of a file, `w` a
/// word and `n` a number. `F`, `W` and `?` are the same where the list may end before
/// them, and `_` is a number that may also be empty. `N` is a number that only a comma calls for.
pub fn arguments(parser: &mut Parser, shape: &str) -> Result<Vec<Expr>> {
    let mut exprs = Vec::with_capacity(shape.len());
    for kind in shape.chars() {
        if parser.at_end() && !kind.is_ascii_lowercase() || kind == 'N' && parser.peek() != b',' {
            break;
        }
        if !exprs.is_empty() {
            parser.expect(b',')?;
        }
        exprs.push(match kind {
            'f' | 'F' => operands::file_name(parser)?,
            'w' | 'W' => {
                let word = parser.expect_word("a word")?;
                parser.text_from(word.at, parser.reader.names.text(word.folded).to_owned())?
            }
            '_' if parser.peek() == b',' => Expr::default(),
            _ => parser.expression()?,
        });
    }
    Ok(exprs)
}

/// The argument with this index, unless it is left out.
pub fn given(arguments: &[Expr], index: usize) -> Option<Expr> {
    arguments.get(index).copied().filter(|it| it.start < it.end)
}

/// An open `OUTPUT`.
pub struct Stream {
    pub file: usize,
    position: usize,
    written: usize,
}

impl Stream {
    /// Says by how much the file grew.
    pub fn write(&mut self, files: &mut [SavedFile], bytes: &[u8]) -> usize {
        let (file, end) = (&mut files[self.file].bytes, self.position + bytes.len());
        if bytes.is_empty() {
            return 0;
        }
        let growth = end.saturating_sub(file.len());
        file.resize(file.len() + growth, 0);
        file[self.position..end].copy_from_slice(bytes);
        (self.position, self.written) = (end, self.written + bytes.len());
        growth
    }
}

/// An open `HEXOUT`.
#[derive(Default)]
pub struct HexFile {
    pub file: usize,
    text: Vec<u8>,
    /// The record that is being filled.
    address: i64,
    data: Vec<u8>,
}

impl HexFile {
    pub fn write(&mut self, start: i64, bytes: &[u8]) {
        for (address, &byte) in (start..).zip(bytes) {
            if self.data.len() == 16 || self.address + self.data.len() as i64 != address {
                self.end_record();
                self.address = address;
            }
            self.data.push(byte);
        }
    }

    fn end_record(&mut self) {
        if !self.data.is_empty() {
            intel_record(&mut self.text, 0, self.address as u16, &std::mem::take(&mut self.data));
        }
    }

    fn finish(mut self, start: Option<u16>) -> Vec<u8> {
        self.end_record();
        if let Some(start) = start {
            intel_record(&mut self.text, 3, 0, &u32::from(start).to_be_bytes());
        }
        intel_record(&mut self.text, 1, 0, &[]);
        self.text
    }
}

impl Machine {
    pub fn close_output(&mut self) -> Outcome {
        let Some(mut output) = self.output.take() else { return Ok(()) };
        let size = self.output_size.take().unwrap_or(output.written);
        let over = || format!("the output has {} bytes, but its `SIZE` is {size}", output.written);
        let padding = size.checked_sub(output.written).ok_or_else(over)?;
        self.work += output.write(&mut self.files, &vec![0; padding]);
        Ok(())
    }

    pub fn close_hex(&mut self, start: Option<u16>) {
        if let Some(hex) = self.hex.take() {
            let file = hex.file;
            self.files[file].bytes = hex.finish(start);
            self.work += self.files[file].bytes.len();
        }
    }

    /// The memory that two arguments give by its address and length. Without a length, or with 0,
    /// it goes on to the end.
    pub fn range(&mut self, request: &Request, index: usize) -> Outcome<(u16, Vec<u8>)> {
        let start = request.number(index, "the address", 0, TOP - 1)?;
        let length = request.optional(index + 1, "the length", 0, i64::MAX)?;
        let length = length.filter(|&it| it > 0).unwrap_or(TOP).min(TOP - start);
        Ok((start as u16, self.read(start, length)?))
    }

    /// The same for a range that must lie in memory as it is given.
    pub fn exact_range(&mut self, request: &Request, index: usize) -> Outcome<(u16, Vec<u8>)> {
        let room = TOP - request.number(index, "the address", 0, TOP - 1)?;
        request.number(index + 1, "the length", 1, room)?;
        self.range(request, index)
    }
}

pub fn open_output(machine: &mut Machine, request: &Request) -> Outcome {
    machine.close_output()?;
    let (count, file) = (machine.files.len(), machine.file(request));
    let bytes = &mut machine.files[file].bytes;
    let position = match request.text(1) {
        "" | "t" => {
            bytes.clear();
            0
        }
        "a" | "r" if file == count => {
            return Err("only a file that this source has written can be opened again".into());
        }
        "a" => bytes.len(),
        "r" => 0,
        _ => return Err("the mode must be `t`, `a` or `r`".into()),
    };
    machine.output = Some(Stream { file, position, written: 0 });
    Ok(())
}

pub fn set_size(machine: &mut Machine, request: &Request) -> Outcome {
    let size = request.number(0, "the size", -1, LARGEST)?;
    let Ok(size) = usize::try_from(size) else { return Ok(()) };
    let earlier = machine.output_size.replace(size).unwrap_or(size);
    ensure!(earlier == size, format!("the size has already been set to {earlier}"));
    Ok(())
}

/// `FPOS position`, which is relative if it has a sign.
pub fn seek(parser: &mut Parser) -> Result<Action> {
    fn move_to(machine: &mut Machine, request: &Request, is_relative: bool) -> Outcome {
        let output = machine.output.as_mut().ok_or("`FPOS` needs an open `OUTPUT`")?;
        let base = if is_relative { output.position as i64 } else { 0 };
        output.position =
            (base + request.number(0, "the position", -base, LARGEST - base)?) as usize;
        Ok(())
    }
    let run = match parser.peek() {
        b'+' | b'-' => deferred!(|machine, request| move_to(machine, request, true)),
        _ => deferred!(|machine, request| move_to(machine, request, false)),
    };
    custom(parser, run, |parser| arguments(parser, "n"))
}

pub fn binary(machine: &mut Machine, request: &Request) -> Outcome {
    let (_, bytes) = machine.range(request, 1)?;
    machine.save(request, bytes)
}

/// `SAVEDEV file, page, offset, length`.
pub fn pages(machine: &mut Machine, request: &Request) -> Outcome {
    let device = machine.mapping()?.device.clone();
    let size = device.pages * device.page_size;
    let page = request.number(1, "the page", 0, device.pages - 1)? * device.page_size;
    let start = page + request.number(2, "the offset", -page, size - page - 1)?;
    let end = start + request.number(3, "the length", 1, size - start)?;
    let bytes = machine.memory()?[start as usize..end as usize].to_vec();
    machine.save(request, bytes)
}

/// `SAVE3DOS file, address, length, type, second word, third word`.
pub fn plus3dos(machine: &mut Machine, request: &Request) -> Outcome {
    let (address, data) = machine.exact_range(request, 1)?;
    let kind = request.optional(3, "the type", 0, 3)?.unwrap_or(3);
    let usual = [0x8000, 0xFFFF, 0xFFFF, address][kind as usize];
    let second = request.word(4, "the second word")?.unwrap_or(usual);
    let third = request.word(5, "the third word")?.unwrap_or(data.len() as u16);
    machine.save(request, spectrum::plus3dos(kind as u8, [second, third], &data))
}

/// The start address of a HEX file, where -1 is none.
fn hex_start(request: &Request, index: usize) -> Outcome<Option<Option<u16>>> {
    Ok(request.optional(index, "the start", -1, 0xFFFF)?.map(|it| u16::try_from(it).ok()))
}

/// `SAVEHEX file, address, length, start`. No record crosses from one slot to the next.
pub fn hex(machine: &mut Machine, request: &Request) -> Outcome {
    let ((address, data), mapping) = (machine.exact_range(request, 1)?, machine.mapping()?);
    let mut hex = HexFile::default();
    for (start, place) in super::machine::pieces(&mapping, address.into(), data.len() as i64) {
        hex.write(start, &data[start as usize - usize::from(address)..][..place.len()]);
        hex.end_record();
    }
    machine.save(request, hex.finish(hex_start(request, 3)?.flatten()))
}

pub fn open_hex(machine: &mut Machine, request: &Request) -> Outcome {
    machine.close_hex(machine.start);
    machine.hex = Some(HexFile { file: machine.file(request), ..HexFile::default() });
    Ok(())
}

pub fn close_hex(machine: &mut Machine, request: &Request) -> Outcome {
    machine.hex.as_ref().ok_or("there is no `HEXOUT` here to end")?;
    machine.close_hex(hex_start(request, 0)?.unwrap_or(machine.start));
    Ok(())
}
