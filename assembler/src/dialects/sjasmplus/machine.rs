//! Plays the bytes of a pass into the device's memory and the open files, and carries out each
//! request for a file at its place among them.

use std::fmt::Write;

use super::device::{self, Guard, Mapping, NO_DEVICE, TOP};
use super::saves::{HexFile, Stream};
use super::{State, spectrum, state, within};
use crate::extension::*;

/// What a request can get wrong is said at its directive.
pub type Outcome<T = ()> = Result<T, String>;
pub type Task = fn(&mut Machine, &Request) -> Outcome;

/// A directive that waits for the bytes before it.
struct Deferred {
    task: Task,
    arguments: Vec<Value>,
    mapping: Option<Rc<Mapping>>,
    is_displaced: bool,
    span: Span,
}

#[derive(Default)]
pub struct Outputs {
    /// Whether any slot has held another page than its first, or `DISP` has named one.
    pub has_paged: bool,
    deferred: Vec<Deferred>,
    machine: Machine,
    /// The first source file.
    pub main: SourceId,
    /// The address after `END`.
    pub start: Option<Value>,
}

impl Outputs {
    pub fn has_requests(&self) -> bool {
        !self.deferred.is_empty()
    }
}

/// The arguments of a directive, as they have settled.
pub struct Request {
    arguments: Vec<Argument>,
    pub span: Span,
}

enum Argument {
    Missing,
    Number(i64),
    /// The text, and its bytes in the image.
    Text(String, Vec<u8>),
}

impl Request {
    pub fn text(&self, index: usize) -> &str {
        if let Some(Argument::Text(text, _)) = self.arguments.get(index) { text } else { "" }
    }

    pub fn bytes(&self, index: usize) -> &[u8] {
        if let Some(Argument::Text(_, bytes)) = self.arguments.get(index) { bytes } else { &[] }
    }

    /// A number within limits, if it is given.
    pub fn optional(&self, at: usize, what: &str, least: i64, most: i64) -> Outcome<Option<i64>> {
        let Some(&Argument::Number(number)) = self.arguments.get(at) else { return Ok(None) };
        within(number, what, least, most).map(Some)
    }

    pub fn number(&self, index: usize, what: &str, least: i64, most: i64) -> Outcome<i64> {
        self.optional(index, what, least, most)?.ok_or_else(|| format!("{what} is missing"))
    }

    pub fn word(&self, index: usize, what: &str) -> Outcome<Option<u16>> {
        Ok(self.optional(index, what, 0, 0xFFFF)?.map(|it| it as u16))
    }
}

#[derive(Default)]
pub struct Machine {
    /// The number of requests and of runs that have been played, and the bytes of the next run.
    played: (usize, usize, usize),
    mapping: Option<Rc<Mapping>>,
    memories: HashMap<String, Vec<u8>>,
    /// The address after the last byte, and the `ORG` before that.
    last_write: (i64, Option<Span>),
    /// Without a device: whether an `ORG` has moved the address after the first byte, that `ORG`
    /// until it has been warned of, and which addresses have bytes.
    has_appended: bool,
    unchecked_origin: Option<Span>,
    taken: Vec<bool>,
    is_displaced: bool,
    /// The directive that was played last.
    span: Span,
    pub start: Option<u16>,
    pub files: Vec<SavedFile>,
    /// The files that only `EMPTYTRD` and `SAVETRD` have written, and so are sound disks.
    pub disks: HashSet<usize>,
    /// The name of a file that is given none.
    default_name: String,
    pub output: Option<Stream>,
    pub output_size: Option<usize>,
    /// The file and the contents of an open `TAPOUT`.
    pub block: Option<(usize, Vec<u8>)>,
    pub hex: Option<HexFile>,
    faults: Vec<Fault>,
    /// Work that has not been charged yet.
    pub work: usize,
}

impl Machine {
    pub fn mapping(&self) -> Outcome<Rc<Mapping>> {
        self.mapping.clone().ok_or(NO_DEVICE.into())
    }

    /// All pages of the device, in order.
    pub fn memory(&mut self) -> Outcome<&mut Vec<u8>> {
        let device = self.mapping()?.device.clone();
        if !self.memories.contains_key(&device.name) {
            let mut memory = vec![0; (device.pages * device.page_size) as usize];
            self.work += memory.len();
            spectrum::initialise(&device, &mut memory);
            self.memories.insert(device.name.clone(), memory);
        }
        self.memories.get_mut(&device.name).ok_or(NO_DEVICE.into())
    }

    /// The bytes that the CPU sees from an address on, up to the end of memory at most.
    pub fn read(&mut self, start: i64, length: i64) -> Outcome<Vec<u8>> {
        let (mapping, mut bytes) = (self.mapping()?, Vec::with_capacity(length as usize));
        let memory = self.memory()?;
        for (_, place) in pieces(&mapping, start, length) {
            bytes.extend_from_slice(&memory[place]);
        }
        self.work += bytes.len();
        Ok(bytes)
    }

    /// The index of the file that a request names first, which is empty if it is new.
    pub fn named(&mut self, request: &Request) -> usize {
        let name = if request.arguments.is_empty() { &self.default_name } else { request.text(0) };
        let name = name.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or(name);
        let name = name.replace('\\', "/");
        self.work += self.files.len() + name.len();
        self.files.iter().position(|it| it.name == name).unwrap_or_else(|| {
            self.files.push(SavedFile { name, bytes: Vec::new(), span: request.span });
            self.files.len() - 1
        })
    }

    /// The same for a file that is about to be written.
    pub fn file(&mut self, request: &Request) -> usize {
        let file = self.named(request);
        self.disks.remove(&file);
        file
    }

    /// Whether bytes that are emitted still go to this file.
    pub fn is_open(&self, file: usize) -> bool {
        self.output.as_ref().is_some_and(|it| it.file == file)
            || self.block.as_ref().is_some_and(|it| it.0 == file)
            || self.hex.as_ref().is_some_and(|it| it.file == file)
    }

    /// Replaces the contents of that file.
    pub fn save(&mut self, request: &Request, bytes: Vec<u8>) -> Outcome {
        let file = self.file(request);
        ensure!(!self.is_open(file), "the file is still open; end it first");
        self.work += bytes.len();
        self.files[file].bytes = bytes;
        Ok(())
    }

    pub fn warn(&mut self, name: &str, message: &str) {
        self.faults.push(Fault::warning(self.span, name, message));
    }

    /// Takes bytes of a run, which start `skipped` bytes into it.
    fn write(&mut self, run: &Run, skipped: usize, bytes: &[u8]) {
        self.work += bytes.len() / 8;
        if let Some(output) = &mut self.output {
            self.work += output.write(&mut self.files, bytes);
        }
        self.block.iter_mut().for_each(|(_, block)| block.extend_from_slice(bytes));
        self.hex.iter_mut().for_each(|hex| hex.write(run.run + skipped as i64, bytes));
        let Some(mapping) = self.mapping.clone().filter(|_| !bytes.is_empty()) else {
            return self.check_addresses(run.run as usize + skipped, bytes.len());
        };
        let start = run.load + skipped as i64;
        if start + bytes.len() as i64 > TOP {
            let message = "these bytes are stored past the end of the device's memory";
            self.faults.push(Fault::new(run.origin.unwrap_or(self.span), message));
        }
        for (address, place) in pieces(&mapping, start, bytes.len() as i64) {
            if self.last_write == (address, run.origin) && address % mapping.device.page_size == 0 {
                self.check_guard(&mapping, address);
            }
            self.last_write = (address + place.len() as i64, run.origin);
            if let (true, Ok(memory)) = (run.is_written, self.memory()) {
                let from = (address - start) as usize;
                memory[place.clone()].copy_from_slice(&bytes[from..from + place.len()]);
            }
        }
    }

    /// Warns if bytes that are appended have addresses that earlier ones have.
    fn check_addresses(&mut self, start: usize, count: usize) {
        self.taken.resize(TOP as usize, false);
        let Some(taken) = self.taken.get_mut(start..start + count).filter(|_| !self.is_displaced)
        else {
            return;
        };
        if let Some(origin) = self.unchecked_origin.take_if(|_| taken.contains(&true)) {
            let message =
                "this goes back over addresses that have bytes, and the new ones are appended";
            let help = "to overwrite them, start the source with a `DEVICE`";
            self.faults.push(Fault::warning(origin, "overwrite", message).help(help));
        }
        taken.fill(true);
    }

    /// Bytes have run from the slot that ends at this address into the next.
    fn check_guard(&mut self, mapping: &Mapping, address: i64) {
        let Some(slot) = mapping.slot_at(address - 1) else { return };
        let message = format!("bytes run past the end of slot {slot}, at ${address:04X}");
        let span = self.last_write.1.unwrap_or(self.span);
        let note = "a slot wraps only between two statements, or in a binary file";
        self.faults.push(match mapping.slots[slot].1 {
            Guard::None => return,
            Guard::Warning => Fault::warning(span, "slot-end", message),
            Guard::Error => Fault::new(span, message),
            Guard::NextPage => Fault::new(span, message).note(note),
        });
    }
}

/// Cuts a range of addresses at the slots: each part's address, and its place in memory.
pub fn pieces(mapping: &Mapping, start: i64, length: i64) -> Vec<(i64, std::ops::Range<usize>)> {
    let (size, end) = (mapping.device.page_size, (start + length).min(TOP));
    let (mut pieces, mut address) = (Vec::new(), start);
    while let Some(page) = mapping.page_at(address).filter(|_| address < end) {
        let (place, count) =
            (page * size + address % size, (size - address % size).min(end - address));
        pieces.push((address, place as usize..(place + count) as usize));
        address += count;
    }
    pieces
}

/// Has `task` carried out when the bytes up to here are known.
pub fn defer(host: &mut dyn Host, task: Task, arguments: &[Expr], span: Span) -> Result<()> {
    host.charge(64 + arguments.len() * 16)?;
    let value =
        |&it: &Expr| if it.start == it.end { Ok(Value::Nothing) } else { host.evaluate(it) };
    let arguments = arguments.iter().map(value).collect::<Result<_>>()?;
    host.relocate(Move::Mark, [None; 2], span)?;
    let State { memory, outputs, .. } = state(host);
    let (mapping, is_displaced) = (memory.mapping.clone(), memory.displacement.is_some());
    outputs.deferred.push(Deferred { task, arguments, mapping, is_displaced, span });
    Ok(())
}

/// The hook that defers a task with the arguments of its directive.
macro_rules! deferred {
    ($task:expr) => {
        (|host, given| super::machine::defer(host, $task, given.exprs, given.text)) as Hook
    };
}
pub(super) use deferred;

/// Tells the machine that the paging or the displacement has changed.
pub fn note_change(host: &mut dyn Host, span: Span) -> Result<()> {
    defer(host, |_, _| Ok(()), &[], span)
}

fn request(host: &mut dyn Host, deferred: &Deferred) -> Result<Request> {
    let argument = |value: &Value| match value {
        Value::Text(text) => {
            Ok(Argument::Text(text.to_string(), host.reader().encode(text, deferred.span)?))
        }
        &Value::Number(number) => {
            Ok(host.tape().pin(number).map_or(Argument::Missing, Argument::Number))
        }
        _ => Ok(Argument::Missing),
    };
    let arguments = deferred.arguments.iter().map(argument).collect::<Result<_>>()?;
    Ok(Request { arguments, span: deferred.span })
}

/// Plays all that this pass has emitted and asked for since the last call.
fn catch_up(host: &mut dyn Host, outputs: &mut Outputs) -> Result<()> {
    let Outputs { deferred, machine, .. } = outputs;
    loop {
        host.charge(4 + std::mem::take(&mut machine.work))?;
        let ((done, index, skipped), layout) = (machine.played, host.tape().watch());
        let is_due = layout.marks.get(done) == Some(&index);
        if let Some(deferred) = deferred.get(done).filter(|_| is_due) {
            (machine.mapping, machine.span) = (deferred.mapping.clone(), deferred.span);
            machine.is_displaced = deferred.is_displaced;
            machine.played.0 += 1;
            if let Err(why) = (deferred.task)(machine, &request(host, deferred)?) {
                machine.faults.push(Fault::new(deferred.span, why));
            }
            continue;
        }
        let Some(run) = layout.runs.get(index) else {
            let bytes = &layout.out.bytes[layout.current.offset..];
            machine.write(&layout.current, skipped, &bytes[skipped..]);
            machine.played.2 = bytes.len();
            return Ok(());
        };
        let size = run.size as usize;
        match run.is_written {
            true => machine.write(run, skipped, &layout.out.bytes[run.offset..][skipped..size]),
            false => machine.write(run, 0, &vec![0; size]),
        }
        machine.played = (done, index + 1, 0);
    }
}

/// `{address}` and `{b address}`.
pub fn peek(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    device::mapping(host, span)?;
    host.charge(128)?;
    let length = host.integer(&arguments[1], span)?.unwrap_or(1);
    let address = host.integer(&arguments[0], span)?.unwrap_or(0);
    let mut outputs = std::mem::take(&mut state(host).outputs);
    let played = catch_up(host, &mut outputs);
    let bytes = within(address, "the address", 0, TOP - length)
        .and_then(|it| outputs.machine.read(it, length));
    state(host).outputs = outputs;
    let bytes = played.and(bytes.map_err(|why| Fault::new(span, why)))?;
    Ok(Value::fixed(bytes.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte))))
}

pub fn finish(host: &mut dyn Host) -> Finished {
    let mut outputs = std::mem::take(&mut state(host).outputs);
    let as_address = |it: &Value| Some(host.integer(it, Span::default()).ok()?? as u16);
    let start = outputs.start.as_ref().and_then(as_address);
    let main = host.reader().sources.get(outputs.main).path().with_extension("out");
    let default_name = main.file_name().unwrap_or_default().to_string_lossy().into();
    outputs.machine = Machine { start, default_name, ..Machine::default() };
    let played = catch_up(host, &mut outputs);
    let mut machine = outputs.machine;
    let closed = machine.close_output().and(machine.close_block()).err();
    machine.close_hex(start);
    let faults = played.err().into_iter().chain(closed.map(|why| Fault::new(machine.span, why)));
    machine.faults.into_iter().chain(faults).for_each(|fault| host.complain(fault));
    let has_own_pages = outputs.has_paged;
    Finished { saved: machine.files, is_in_source_order: machine.has_appended, has_own_pages }
}

/// An `ORG` without a device, given the address before it and the one after.
pub fn append(machine: &mut Machine, request: &Request) -> Outcome {
    let address = |index| request.number(index, "the address", 0, TOP);
    machine.has_appended |= address(0)? != address(1)?;
    machine.unchecked_origin = Some(request.span);
    Ok(())
}

/// `DISPLAY`.
pub fn display(machine: &mut Machine, request: &Request) -> Outcome {
    let (mut line, mut key) = (String::new(), "h");
    for argument in &request.arguments {
        _ = match (argument, key) {
            (Argument::Text(text, _), _) if text.starts_with('\0') => {
                key = &text[1..];
                continue;
            }
            (Argument::Text(text, _), _) => write!(line, "{text}"),
            (&Argument::Number(number), "d") => write!(line, "{}", number as u32),
            (&Argument::Number(number), "b") => write!(line, "%{:08b}", number as u8),
            (&Argument::Number(number), "c") => write!(line, "'{}'", (number as u8).escape_ascii()),
            (&Argument::Number(number), "a") => write!(line, "0x{0:04X}, {0}", number as u32),
            (&Argument::Number(number), _) => write!(line, "0x{:04X}", number as u32),
            (Argument::Missing, _) => Ok(()),
        };
    }
    let line: String = line.chars().take(2000).collect();
    machine.faults.push(Fault::from(request.span, Diagnostic::new(Severity::Info, line)));
    Ok(())
}
