//! The traps, and the words for what went wrong.

use romsmith::diagnostic::{Diagnostic, Related};
use romsmith::image::Line;

use crate::Bench;
use crate::names::Target;
use crate::state::{Frame, Site};

/// A mistake that fails a test unless the test allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trap {
    /// A write to a stored region that no `RAM` region shares. If allowed, it changes nothing.
    RomWrite,
    /// A read of RAM that nothing has written, or of a port that nothing answers. If allowed, it
    /// gives $FF.
    UnwrittenRead,
    /// Running bytes that the source gives as data.
    RunsData,
    /// Running bytes that the source does not give.
    RunsOutside,
    /// An opcode that the CPU does not have.
    IllegalOpcode,
    /// A return that does not find the stack as the call left it.
    UnbalancedStack,
}

impl Trap {
    /// Each trap, with its name in a manifest and in messages.
    pub const ALL: [(Self, &str); 6] = [
        (Self::RomWrite, "rom-write"),
        (Self::UnwrittenRead, "unwritten-read"),
        (Self::RunsData, "runs-data"),
        (Self::RunsOutside, "runs-outside"),
        (Self::IllegalOpcode, "illegal-opcode"),
        (Self::UnbalancedStack, "unbalanced-stack"),
    ];
}

/// Why a run failed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cause {
    Limit,
    Halted,
    RomWrite(u16),
    Unwritten(u16),
    Unanswered(u16),
    Data(Site),
    Outside(Site),
    Illegal(Site),
    /// A return with so many bytes more on the stack than there should be.
    Unbalanced(i16),
    /// The routine that the test called returns to this address.
    Misled(u16),
    Uncalled,
}

impl Cause {
    pub fn trap(self) -> Option<Trap> {
        Some(match self {
            Self::Limit | Self::Halted => return None,
            Self::RomWrite(_) => Trap::RomWrite,
            Self::Unwritten(_) | Self::Unanswered(_) => Trap::UnwrittenRead,
            Self::Data(_) => Trap::RunsData,
            Self::Outside(_) => Trap::RunsOutside,
            Self::Illegal(_) => Trap::IllegalOpcode,
            Self::Unbalanced(_) | Self::Misled(_) | Self::Uncalled => Trap::UnbalancedStack,
        })
    }
}

/// The most calls that a failure holds, from the innermost on.
const MOST_CALLS: usize = 64;
/// The most bytes that are shown of each side of a mismatch.
const MOST_BYTES: usize = 16;

impl Bench {
    /// The message for a run that has just failed.
    pub(crate) fn failure(&self, cause: Cause) -> Diagnostic {
        let at = |address| self.describe(self.bus.memory.index(address), address);
        let site = |site: Site| self.describe(site.cell, site.address);
        let (message, cure) = match cause {
            Cause::Limit => (
                format!(
                    "the CPU is still running after the limit of {}",
                    count(self.limit, "cycle")
                ),
                "if it needs more, raise `max-cycles`, or in Rust the `limit`",
            ),
            Cause::Halted => (
                "the CPU halts, and no interrupt will wake it".into(),
                "a test in Rust can raise one, with `interrupt_every`",
            ),
            Cause::RomWrite(address) => (format!("a write to {}, which is ROM", at(address)), ""),
            Cause::Unwritten(address) => (
                format!("a read of {}, which nothing has written", at(address)),
                "give it a value or, if it is a device, an `input`",
            ),
            Cause::Unanswered(port) => (
                format!("a read of port ${:02X}, which nothing answers", port & 0xFF),
                "give it an `input`",
            ),
            Cause::Data(it) => (format!("the CPU runs into data at {}", site(it)), ""),
            Cause::Outside(it) => (
                format!("the CPU runs out of the image, to {}", site(it)),
                "if a routine is there, a test in Rust can stand in for it with `on_call`",
            ),
            Cause::Illegal(it) => {
                let bytes = [0, 1].map(|offset| self.bus.peek(it.address.wrapping_add(offset)));
                (
                    format!(
                        "an illegal opcode at {}: ${:02X} ${:02X}",
                        site(it),
                        bytes[0],
                        bytes[1]
                    ),
                    "",
                )
            }
            Cause::Unbalanced(depth) => {
                let bytes = count(depth.unsigned_abs().into(), "byte");
                let more = if depth > 0 { "more" } else { "fewer" };
                (format!("a return with {bytes} {more} on the stack than the call left there"), "")
            }
            Cause::Misled(pc) => {
                (format!("a return to {}, since the address on the stack has changed", at(pc)), "")
            }
            Cause::Uncalled => ("a return, though no routine was called".into(), ""),
        };
        let mut error = Diagnostic::error(message);
        error.name = Trap::ALL.iter().find(|it| Some(it.0) == cause.trap()).map(|it| it.1.into());
        let allow = error.name.as_ref().map(|name| format!("if it is meant, `allow` \"{name}\""));
        error.help = Some(cure.to_string()).filter(|it| !it.is_empty()).or(allow);
        if let Cause::Data(it) = cause {
            error.related.extend(self.related("the data is here", it));
        }
        if let Some(line) = self.state.last.and_then(|it| self.program.line_at(it.cell)) {
            error.location = Some(self.program.locate(line.span));
            error.backtrace.extend(self.macro_calls(line));
        }
        let same_call =
            |one: &Frame, other: &Frame| (one.caller, one.routine) == (other.caller, other.routine);
        for frames in self.state.frames.chunk_by(same_call).rev().take(MOST_CALLS) {
            let (frame, times) = (frames[0], frames.len());
            let Some(line) = frame.caller.and_then(|it| self.program.line_at(it.cell)) else {
                continue;
            };
            let how =
                if frame.is_interrupt { "which interrupted this" } else { "called from here" };
            let times = if times > 1 { format!(" {times} times") } else { String::new() };
            let message = format!("in {}, {how}{times}", site(frame.routine));
            error.backtrace.push(Related::new(message, self.program.locate(line.span)));
            error.backtrace.extend(self.macro_calls(line));
        }
        error
    }

    fn macro_calls(&self, line: &Line) -> impl Iterator<Item = Related> {
        self.program.macros_around(line).map(|(name, expansion)| {
            let message = format!("in the macro `{name}`, called from here");
            Related::new(message, self.program.locate(expansion.call))
        })
    }

    fn related(&self, message: &str, site: Site) -> Option<Related> {
        Some(Related::new(message, self.program.locate(self.program.line_at(site.cell)?.span)))
    }

    /// An address for a message, with its name if it has one.
    pub(crate) fn describe(&self, cell: usize, address: u16) -> String {
        match self.program.name_of(cell, address) {
            Some(name) => format!("`{name}` (${address:04X})"),
            None => format!("${address:04X}"),
        }
    }

    /// An error about what a run has left, which shows where it ended.
    pub(crate) fn after_run(&self, message: String) -> Diagnostic {
        let mut error = Diagnostic::error(message);
        error.related.extend(self.state.last.and_then(|it| self.related("the CPU stood here", it)));
        error
    }

    /// The error for a register, or for bytes of memory, that are not as expected.
    pub(crate) fn mismatch(
        &self,
        name: &str,
        target: Target,
        expected: &[u16],
        found: &[Option<u16>],
    ) -> Diagnostic {
        let ([expected], [found]) = (expected, found) else {
            return self.bytes_mismatch(&format!("`{name}`"), expected, found);
        };
        let show = |value| number(value, target.bits());
        let found =
            found.map_or("nothing has written it".into(), |it| format!("found {}", show(it)));
        self.after_run(format!("expected `{name}` to be {}, but {found}", show(*expected)))
    }

    pub(crate) fn bytes_mismatch(
        &self,
        what: &str,
        expected: &[u16],
        found: &[Option<u16>],
    ) -> Diagnostic {
        let expected: Vec<_> = expected.iter().copied().map(Some).collect();
        let first = expected.iter().zip(found).take_while(|(one, other)| one == other).count();
        let (start, lengths) = (first.saturating_sub(MOST_BYTES / 2), [&expected[..], found]);
        let start = if lengths.iter().all(|it| it.len() <= MOST_BYTES) { 0 } else { start };
        let mut error = self
            .after_run(format!("{what} is not as expected, from offset {first} on"))
            .note(format!("expected {}", dump(&expected, start)))
            .note(format!("   found {}", dump(found, start)));
        if found.contains(&None) {
            error = error.note("nothing has written the bytes shown as `--`");
        }
        error
    }
}

pub(crate) fn count(number: u64, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn number(value: u16, bits: u32) -> String {
    match bits {
        1 => (value != 0).to_string(),
        _ => format!("{value} (${value:0digits$X})", digits = bits.div_ceil(4) as usize),
    }
}

/// Some of the bytes from `start` on, in hex and as ASCII.
fn dump(bytes: &[Option<u16>], start: usize) -> String {
    if bytes.is_empty() {
        return "nothing".into();
    }
    let shown = &bytes[start..bytes.len().min(start + MOST_BYTES)];
    let hex = shown.iter().map(|it| it.map_or("--".into(), |byte| format!("{byte:02x}")));
    let printable = |byte: &Option<u16>| byte.filter(|it| (0x20..0x7F).contains(it));
    let text: String =
        shown.iter().map(|it| printable(it).map_or('.', |it| it as u8 as char)).collect();
    let dots = |is_cut: bool| is_cut.then(|| "...".to_string());
    let words: Vec<_> = dots(start > 0)
        .into_iter()
        .chain(hex)
        .chain(dots(start + MOST_BYTES < bytes.len()))
        .collect();
    format!("{}  \"{text}\" ({})", words.join(" "), count(bytes.len() as u64, "byte"))
}
