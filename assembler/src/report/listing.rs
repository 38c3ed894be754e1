//! The listing: each line with its address, bytes and cycles.
//!
//! ```text
//!     3  0002 00                       [ 4]     +   nop
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use super::text::{LOWER, hex_width, put_decimal, put_hex};
use super::{Row, for_each_row};
use crate::diagnostic::{Diagnostic, Severity};
use crate::image::{Assembly, ExpansionKind, Line, LineKind};
use crate::source::SourceId;

/// The widths of the columns that follow the address and its space.
const UNITS: usize = 25;
const CYCLES: usize = 9;
const MARK: usize = 2;
/// The characters that a value has in place of the units and the cycles.
const ROOM: usize = UNITS + CYCLES - 1;

pub(crate) fn render(assembly: &Assembly) -> Result<Vec<u8>, Diagnostic> {
    let highest = assembly.segments.iter().map(|it| it.run + it.size - 1);
    let highest = highest.chain(assembly.reserved.iter().map(|it| it.run)).max();
    // A unit that is too wide for one number is shown byte by byte.
    let shown_bits = if assembly.cpu.unit_bits > 64 { 8 } else { assembly.cpu.unit_bits as usize };
    let unit_digits = shown_bits.div_ceil(4);
    let mut listing = Listing {
        assembly,
        text: Vec::with_capacity(assembly.lines.len() * 80),
        address_digits: hex_width(highest.unwrap_or(0), 4),
        unit_digits,
        row_bytes: ((UNITS - 1) / (unit_digits + 1)).max(1) * shown_bits.div_ceil(8),
        file: None,
        messages: messages_by_place(assembly)?,
        place: None,
    };
    for_each_row(assembly, |row| listing.add(row))?;
    for message in std::mem::take(&mut listing.messages).into_values().flatten() {
        listing.message(message);
    }
    Ok(listing.text)
}

/// A line and its file, in the order that is quicker to compare.
type Place<'a> = (usize, &'a Path);
type Messages<'a> = BTreeMap<Option<Place<'a>>, Vec<&'a Diagnostic>>;

/// A message from a macro, a repeat or a function belongs at the statement that ran it.
fn messages_by_place(assembly: &Assembly) -> Result<Messages<'_>, Diagnostic> {
    let (mut messages, mut statements) = (Messages::new(), BTreeSet::new());
    if assembly.messages.iter().any(|message| !message.backtrace.is_empty()) {
        for_each_row(assembly, |row| {
            if row.line.is_some() && !row.expanded && !row.text.is_empty() {
                statements.insert((row.number, assembly.sources.get(row.file).path()));
            }
        })?;
    }
    for message in &assembly.messages {
        let calls = message.backtrace.iter().map(|call| &call.location);
        let places = message.location.iter().chain(calls).map(|it| (it.line, it.path.as_path()));
        let place = places.clone().find(|it| statements.contains(it)).or(places.clone().next());
        messages.entry(place).or_default().push(message);
    }
    Ok(messages)
}

struct Listing<'a> {
    assembly: &'a Assembly,
    text: Vec<u8>,
    address_digits: usize,
    unit_digits: usize,
    /// The bytes of the image that one row shows.
    row_bytes: usize,
    file: Option<SourceId>,
    /// The messages that are not yet shown.
    messages: Messages<'a>,
    /// The place of the row before, if there are any such messages.
    place: Option<Place<'a>>,
}

impl<'a> Listing<'a> {
    fn add(&mut self, row: Row) {
        if !self.messages.is_empty() {
            self.move_to((row.number, self.assembly.sources.get(row.file).path()));
        }
        if row.list == 0 {
            return;
        }
        let Some(line) = row.line else { return self.plain(&row) };
        match &line.kind {
            LineKind::Enter | LineKind::Leave => self.edge(row, line),
            LineKind::Number(number) => self.number(&row, *number),
            LineKind::Value(value) => self.value(&row, value),
            LineKind::Other if line.bytes.is_empty() && row.text.is_empty() => {}
            LineKind::Other if line.bytes.is_empty() => self.plain(&row),
            _ => self.statement(&row, line),
        }
    }

    /// A row with nothing but its number and its text.
    fn plain(&mut self, row: &Row) {
        self.start(row);
        self.end(row);
    }

    /// Shows the messages of a line once all its rows are shown.
    fn move_to(&mut self, place: Place<'a>) {
        let before = self.place.replace(place);
        if before.is_some_and(|before| before != place) {
            for message in self.messages.remove(&before).unwrap_or_default() {
                self.message(message);
            }
        }
    }

    fn message(&mut self, message: &Diagnostic) {
        let kind = match message.severity {
            Severity::Info => "INFO",
            Severity::Warning => "WARN",
            Severity::Error => "ERR",
        };
        let text = message.message.replace(char::is_control, " ");
        _ = writeln!(self.text, "    *  [{kind}] {text}");
    }

    /// The rows at the start and the end of an expansion.
    fn edge(&mut self, row: Row, line: &Line) {
        match (&self.assembly.expansions[line.expansion as usize].kind, &line.kind) {
            (ExpansionKind::Macro(name), LineKind::Leave) => {
                self.plain(&Row { text: &format!("endm({})", name.to_ascii_uppercase()), ..row });
            }
            (ExpansionKind::Round { index, count, element }, LineKind::Enter) if row.list > 1 => {
                if let Some(count) = count {
                    self.number(&Row { text: "$COUNT", ..row }, *count as i64);
                }
                self.number(&Row { text: "$I", ..row }, *index as i64);
                if let Some(element) = element {
                    self.value(&Row { text: "$V", ..row }, element);
                }
            }
            _ => {}
        }
    }

    fn number(&mut self, row: &Row, number: i64) {
        let bits = match number {
            -0x8000..0 => u64::from(number as u16),
            -0x8000_0000..0 => u64::from(number as u32),
            _ => number as u64,
        };
        self.show(row, &format!("{bits:04x}({number})"));
    }

    fn value(&mut self, row: &Row, value: &str) {
        let mut value: String = value.chars().take(ROOM + 1).collect();
        if value.chars().count() > ROOM {
            value = format!("{value:.0$}...", ROOM - 3);
        }
        self.show(row, &value.replace(char::is_control, " "));
    }

    fn show(&mut self, row: &Row, value: &str) {
        let at = self.start(row) + self.address_digits + 1;
        self.text.truncate(at);
        _ = write!(self.text, "{value:ROOM$} {:MARK$}", "");
        self.end(row);
    }

    fn statement(&mut self, row: &Row, line: &Line) {
        let (bytes, room) = (self.assembly.bytes(line), self.row_bytes);
        let unit = self.assembly.cpu.unit_bytes();
        let at = self.start(row);
        let shrinks = bytes.len() > room && matches!(line.kind, LineKind::Fill);
        let first = room.min(if shrinks { unit } else { bytes.len() });
        let after = self.put_units(at, line.run, &bytes[..first]);
        if shrinks {
            let word = if unit == 1 { "bytes" } else { "words" };
            let note = format!("... ({:04x} {word})", bytes.len() / unit);
            let mut field = &mut self.text[after..];
            _ = field.write(note.as_bytes());
        }
        if let LineKind::Code(Some(cycles)) = line.kind {
            let at = at + self.address_digits + 1 + UNITS;
            let digits = if cycles.max < 100 { 2 } else { cycles.max.ilog10() as usize + 1 };
            self.text[at] = b'[';
            put_decimal(&mut self.text[at + 1..at + 1 + digits], cycles.max.into());
            self.text[at + 1 + digits] = b']';
        }
        self.end(row);
        if bytes.len() <= room || shrinks {
            return;
        }
        let last = (bytes.len() - 1) / room * room;
        let from = if matches!(line.kind, LineKind::Binary) { last } else { room };
        for offset in (from..bytes.len()).step_by(room) {
            let at = self.text.len() + 7;
            self.text.resize(at + self.address_digits + 1 + UNITS, b' ');
            let part = &bytes[offset..bytes.len().min(offset + room)];
            let after = self.put_units(at, line.run + (offset / unit) as u64, part);
            self.text[after - 1] = b'\n';
            self.text.truncate(after);
        }
    }

    /// Fills in the address and the units, and returns the offset after them and their space.
    fn put_units(&mut self, at: usize, address: u64, bytes: &[u8]) -> usize {
        let text = &mut self.text[..];
        put_hex(&mut text[at..at + self.address_digits], address, LOWER);
        let mut at = at + self.address_digits + 1;
        for unit in bytes.chunks(self.unit_digits.div_ceil(2)) {
            put_hex(&mut text[at..at + self.unit_digits], self.assembly.cpu.unit(unit), LOWER);
            at += self.unit_digits + 1;
        }
        at
    }

    /// Writes a row up to its source, blank but for the number. Returns the offset of the address.
    fn start(&mut self, row: &Row) -> usize {
        if self.file != Some(row.file) {
            self.file = Some(row.file);
            let path = self.assembly.sources.get(row.file).portable_path();
            _ = writeln!(self.text, "{}:", path.replace(char::is_control, " "));
        }
        let (start, digits) = (self.text.len(), (row.number.max(1).ilog10() as usize + 1).max(5));
        let address = start + digits + 2;
        self.text.resize(address + self.address_digits + 1 + UNITS + CYCLES + MARK, b' ');
        put_decimal(&mut self.text[start..start + digits], row.number as u64);
        address
    }

    fn end(&mut self, row: &Row) {
        if row.expanded {
            let mark = self.text.len() - MARK;
            self.text[mark] = b'+';
        }
        if row.text.is_empty() {
            self.text.truncate(self.text.trim_ascii_end().len());
        }
        self.text.extend_from_slice(row.text.as_bytes());
        self.text.push(b'\n');
    }
}
