//! What a CPU reads and writes: memory with its traps, and the closures that stand for devices.

use std::cell::RefCell;
use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use crate::failure::{Cause, Trap};
use crate::memory::{ADDRESSES, ByAddress, CLAIMED, CODE, Memory, ROM, SAVED, UNWRITTEN};

/// Where a device is. A number or a range of them converts to addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Io {
    /// A port. One up to $FF answers whatever the upper half of the Z80's port address is.
    Port(u16),
    /// Addresses in memory.
    Addresses(RangeInclusive<u16>),
}

impl From<u16> for Io {
    fn from(address: u16) -> Self {
        Self::Addresses(address..=address)
    }
}

impl From<RangeInclusive<u16>> for Io {
    fn from(addresses: RangeInclusive<u16>) -> Self {
        Self::Addresses(addresses)
    }
}

impl Io {
    fn answers(&self, number: u16, is_port: bool) -> bool {
        match self {
            Self::Port(port) => is_port && (number == *port || number & 0xFF == *port),
            Self::Addresses(addresses) => !is_port && addresses.contains(&number),
        }
    }
}

/// The bytes that are written to a port or an address.
#[derive(Clone, Debug, Default)]
pub struct Recording(pub(crate) Rc<RefCell<Vec<u8>>>);

impl Recording {
    /// Those that were written since the last time.
    pub fn take(&self) -> Vec<u8> {
        self.0.take()
    }
}

type Reader = Box<dyn FnMut(u16) -> u8>;
type Writer = Box<dyn FnMut(&mut Memory, u16, u8)>;

/// The bits of `Bus::watched`.
const READ: u8 = 1;
const WRITE: u8 = 2;
pub(crate) const ARRIVAL: u8 = 4;

/// The memory and the ports that a [`Core`](crate::cpu::Core) works on.
pub struct Bus {
    pub(crate) memory: Memory,
    /// For each address, the kinds of access that a closure or a run waits for.
    pub(crate) watched: ByAddress<u8>,
    readers: Vec<(Io, Reader)>,
    writers: Vec<(Io, Writer)>,
    pub(crate) allowed: Vec<Trap>,
    /// The first trap that the present instruction has sprung.
    pub(crate) sprung: Option<Cause>,
}

impl Bus {
    /// Reads a byte of memory.
    #[inline(always)]
    pub fn read(&mut self, address: u16) -> u8 {
        let cell = self.memory.view[address as usize];
        if cell.marks & UNWRITTEN == 0 && self.watched[address as usize] & READ == 0 {
            return cell.value;
        }
        self.read_device(address, false)
    }

    /// Writes a byte of memory.
    #[inline(always)]
    pub fn write(&mut self, address: u16, value: u8) {
        let cell = &mut self.memory.cells[self.memory.index(address)];
        if cell.marks & (SAVED | ROM) == SAVED && self.watched[address as usize] & WRITE == 0 {
            cell.value = value;
            self.memory.view[address as usize].value = value;
        } else {
            self.write_with_care(address, value);
        }
    }

    /// Reads a port.
    pub fn read_port(&mut self, port: u16) -> u8 {
        self.read_device(port, true)
    }

    /// Writes a port.
    pub fn write_port(&mut self, port: u16, value: u8) {
        self.write_device(port, true, value);
    }

    /// Looks at a byte of memory, without any trap or device taking notice.
    #[inline(always)]
    pub fn peek(&self, address: u16) -> u8 {
        self.memory.view[address as usize].value
    }

    pub(crate) fn new(memory: Memory) -> Self {
        let (readers, writers, allowed, sprung) = Default::default();
        Self { memory, watched: Box::new([0; ADDRESSES]), readers, writers, allowed, sprung }
    }

    /// Whether the instruction at an address can run without a look from the bench.
    #[inline(always)]
    pub(crate) fn is_plain(&self, address: u16) -> bool {
        self.memory.view[address as usize].marks & CODE != 0
            && self.watched[address as usize] & ARRIVAL == 0
            && self.sprung.is_none()
    }

    /// Of two readers that answer, the later counts.
    pub(crate) fn add_reader(&mut self, io: Io, reader: Reader) {
        self.watch(&io, READ);
        self.readers.retain(|it| it.0 != io);
        self.readers.push((io, reader));
    }

    /// Every writer that answers is called.
    pub(crate) fn add_writer(&mut self, io: Io, writer: Writer) {
        self.watch(&io, WRITE);
        self.writers.push((io, writer));
    }

    fn watch(&mut self, io: &Io, access: u8) {
        if let Io::Addresses(addresses) = io {
            addresses.clone().for_each(|address| self.watched[usize::from(address)] |= access);
        }
    }

    /// Notes a trap, unless the test allows it.
    pub(crate) fn spring(&mut self, cause: Cause) {
        if cause.trap().is_none_or(|trap| !self.allowed.contains(&trap)) {
            self.sprung.get_or_insert(cause);
        }
    }

    #[cold]
    fn read_device(&mut self, number: u16, is_port: bool) -> u8 {
        let reader = self.readers.iter_mut().rfind(|it| it.0.answers(number, is_port));
        if let Some((_, reader)) = reader {
            return reader(number);
        }
        self.spring(if is_port { Cause::Unanswered(number) } else { Cause::Unwritten(number) });
        0xFF
    }

    #[cold]
    fn write_with_care(&mut self, address: u16, value: u8) {
        let index = self.memory.index(address);
        let is_rom = self.memory.cells[index].marks & ROM != 0;
        if !is_rom {
            self.memory.put(index, address, value);
        }
        if self.watched[address as usize] & WRITE != 0 {
            self.write_device(address, false, value);
        } else if is_rom {
            self.spring(Cause::RomWrite(address));
        }
    }

    fn write_device(&mut self, number: u16, is_port: bool, value: u8) {
        for (_, writer) in self.writers.iter_mut().filter(|it| it.0.answers(number, is_port)) {
            writer(&mut self.memory, number, value);
        }
    }

    /// The highest stretch of at least `wanted` addresses that nothing uses, or else the longest.
    pub(crate) fn free_stretch(&self, within: Range<usize>, wanted: usize) -> Range<usize> {
        let (mut best, mut end) = (within.end..within.end, within.end);
        for address in within.rev() {
            let marks = self.memory.view[address].marks;
            if marks & (UNWRITTEN | CLAIMED) != UNWRITTEN || self.watched[address] != 0 {
                end = address;
            } else if end - address > best.len() {
                best = address..end;
                if best.len() >= wanted {
                    break;
                }
            }
        }
        best
    }
}

impl fmt::Debug for Bus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Bus").field("allowed", &self.allowed).finish_non_exhaustive()
    }
}
