//! Finds the mistakes in a table's rows, so that using it later cannot go wrong.

use std::ops::Range;

use super::definition::{Definition, Kind};
use super::encoding::Bit;
use super::formula::Formula;
use super::pattern::{Capture, Element};
use super::row::{Action, Row, Rule};
use super::scanner::{Parsed, mistake};
use super::vocabulary::Spelling;
use crate::diagnostic::{Diagnostic, Related};

const DEEPEST_MODE: usize = 8;
/// The most combinations of modes that one mnemonic, and a whole table, may have.
const MOST_FORMS: u64 = 4096;
const MOST_IN_ALL: u64 = 250_000;
/// The most parts that a pattern may have with its modes written out.
const MOST_PARTS: u64 = 128;

/// The mistakes of every row.
pub(super) fn check(table: &Definition) -> Vec<Diagnostic> {
    let mut checker = Checker { table, sizes: vec![None; table.modes.len()] };
    let mut errors = Vec::new();
    let mut forms = vec![0; table.rows.len()];
    for (index, text) in table.rows.iter().enumerate() {
        let row = table.row(index).as_ref().map_err(Clone::clone);
        match row.and_then(|row| checker.check_row(row, &text.range)) {
            Ok(count) => forms[index] = count,
            Err(_) if errors.len() == super::MOST_ERRORS => break,
            Err(fault) => errors.push(table.files[text.file].diagnose(fault)),
        }
    }
    if errors.is_empty() {
        errors.extend(check_size(table, &forms));
    }
    if errors.is_empty() {
        errors = find_hidden_rows(table);
    }
    errors
}

fn at_row(table: &Definition, row: usize, message: impl Into<String>) -> Diagnostic {
    let text = &table.rows[row];
    table.files[text.file].diagnose(mistake(text.range.clone(), message))
}

fn check_size(table: &Definition, forms: &[u64]) -> Option<Diagnostic> {
    let count = |spellings: &[Spelling]| spellings.iter().map(|it| forms[it.row]).sum::<u64>();
    let mnemonics = || table.names.mnemonics().map(|it| it.1);
    let largest = mnemonics().max_by_key(|it| count(it))?;
    (count(largest) > MOST_FORMS || mnemonics().map(count).sum::<u64>() > MOST_IN_ALL).then(|| {
        let message = format!(
            "modes may combine in {MOST_FORMS} ways for a mnemonic, and {MOST_IN_ALL} in all"
        );
        at_row(table, largest[0].row, message)
    })
}

/// How far a pattern can grow when its modes are written out.
#[derive(Clone, Copy, Default)]
struct Size {
    forms: u64,
    parts: u64,
    depth: usize,
    /// The most bits in a code, and whether there are any units.
    code: usize,
    has_units: bool,
}

struct Checker<'a> {
    table: &'a Definition,
    sizes: Vec<Option<Size>>,
}

impl Checker<'_> {
    /// The number of forms that a sound row has.
    fn check_row(&mut self, row: &Row, range: &Range<usize>) -> Parsed<u64> {
        let refuse = |message: String| mistake(range.clone(), message);
        let size =
            self.measure_row(row, 0).filter(|it| it.depth <= DEEPEST_MODE).ok_or_else(|| {
                refuse(format!("modes contain each other in a circle, or over {DEEPEST_MODE} deep"))
            })?;
        if size.forms > MOST_FORMS || size.parts > MOST_PARTS {
            let message =
                format!("a row's modes may make {MOST_FORMS} forms of {MOST_PARTS} parts");
            return Err(refuse(message));
        }
        for (index, capture) in row.pattern.captures.iter().enumerate() {
            self.check_capture(row, index, capture)?;
        }
        if row.rules.iter().any(Rule::always_fails) {
            return Err(refuse("this row can never match: its condition is always false".into()));
        }
        if !row.pattern.is_mode {
            super::notation::check(self.table, &row.pattern.elements, range)?;
        }
        Ok(size.forms)
    }

    fn measure_row(&mut self, row: &Row, depth: usize) -> Option<Size> {
        let (code, has_units) = (row.encoding.code.len(), !row.encoding.units.is_empty());
        let parts = row.pattern.elements.len() as u64;
        let mut size = Size { forms: 1, parts, depth: 0, code, has_units };
        for capture in &row.pattern.captures {
            if let Kind::Mode(mode) = capture.kind {
                let inner = self.measure_mode(mode, depth + 1)?;
                size.forms = size.forms.saturating_mul(inner.forms);
                size.parts = size.parts.saturating_add(inner.parts);
                size.depth = size.depth.max(inner.depth + 1);
            }
        }
        Some(size)
    }

    fn measure_mode(&mut self, mode: usize, depth: usize) -> Option<Size> {
        if self.sizes[mode].is_none() && depth <= DEEPEST_MODE {
            let table = self.table;
            let mut all = Size::default();
            for row in table.rows_of(mode) {
                // A failure is remembered as a depth that no row may have.
                let size =
                    self.measure_row(row, depth).unwrap_or(Size { depth: DEEPEST_MODE, ..all });
                all.forms = all.forms.saturating_add(size.forms);
                all.parts = all.parts.max(size.parts);
                all.depth = all.depth.max(size.depth);
                all.code = all.code.max(size.code);
                all.has_units |= size.has_units;
            }
            self.sizes[mode] = Some(all);
        }
        self.sizes[mode]
    }

    fn check_capture(&self, row: &Row, index: usize, capture: &Capture) -> Parsed<()> {
        let Some(letter) = capture.letter.map(char::from) else { return Ok(()) };
        let refuse = |message: String| Err(mistake(capture.range.clone(), message));
        let encoding = &row.encoding;
        let mut bits = encoding.code.iter().chain(&encoding.units);
        let is_stored = bits.any(|it| matches!(*it, Bit::Of(of, _) if of as usize == index));
        let needed = match &capture.kind {
            Kind::Set(set) | Kind::List(set) => self.table.sets[*set].bits(),
            Kind::Value(value) => value.bits(),
            Kind::Mode(mode) => {
                let Some(size) = self.sizes[*mode] else { return Ok(()) };
                let places =
                    encoding.units.iter().filter(|it| **it == Bit::Units(index as u8)).count();
                if places > 1 || places == 0 && size.has_units {
                    return refuse(format!(
                        "the units of this mode need one `{letter}` on its own in the encoding"
                    ));
                }
                size.code as u32
            }
        };
        let width = encoding.widths[index];
        if width > 0 && width < needed {
            return refuse(format!(
                "this needs {needed} bits, but the field `{letter}` has {width}"
            ));
        }
        let is_it = &|term: &Formula| (*term == Formula::Capture(index)).then_some(());
        let uses_it = |rule: &Rule| rule.formula.find(is_it).is_some() || rule.refusal().is_some();
        if needed > 0 && !is_stored && !row.rules.iter().any(uses_it) {
            return refuse(format!("the capture `{letter}` is not used in the encoding"));
        }
        Ok(())
    }
}

/// Rows that lose, whatever their operands, to another of the same file.
fn find_hidden_rows(table: &Definition) -> Vec<Diagnostic> {
    /// Comparing rows takes quadratic time, so a row is compared with this many at most.
    const NEIGHBOURS: usize = 256;
    // A row is hidden only if it has a rival under each of its mnemonics.
    let (mut rivals, mut can_win) = (vec![None; table.rows.len()], vec![false; table.rows.len()]);
    let mut compare = |rows: &[usize]| {
        for (place, &row) in rows.iter().enumerate() {
            if !can_win[row] {
                let near = rows[place.saturating_sub(NEIGHBOURS / 2)..].iter().take(NEIGHBOURS);
                rivals[row] = near.copied().find(|&other| hides(table, other, row));
                can_win[row] = rivals[row].is_none();
            }
        }
    };
    table.modes.iter().for_each(|rows| compare(rows));
    for (_, spellings) in table.names.mnemonics() {
        compare(&spellings.iter().map(|it| it.row).collect::<Vec<_>>());
    }
    let hidden = rivals.iter().enumerate().filter_map(|(row, rival)| Some((row, (*rival)?)));
    let report = |(row, rival)| {
        let mut error = at_row(table, row, "this row can never match");
        let message = "this row takes all the same operands, and is chosen first".into();
        let location = at_row(table, rival, "").location;
        error.related.extend(location.map(|location| Related { message, location }));
        error
    };
    hidden.take(super::MOST_ERRORS).map(report).collect()
}

fn hides(table: &Definition, winner: usize, loser: usize) -> bool {
    let (Ok(one), Ok(other)) = (table.row(winner), table.row(loser)) else { return false };
    let (wide, narrow) = (&one.pattern.elements, &other.pattern.elements);
    wide.len() == narrow.len()
        && (one.encoding.units.len(), winner) < (other.encoding.units.len(), loser)
        && table.rows[winner].file == table.rows[loser].file
        && wide.iter().zip(narrow).all(|(wide, narrow)| covers(table, wide, narrow))
        && !one.rules.iter().any(|it| matches!(it.action, Action::Guard))
}

fn covers(table: &Definition, wide: &Element, narrow: &Element) -> bool {
    let has = |set: &usize, word| table.sets[*set].code_of(word).is_some();
    match (wide, narrow) {
        (Element::Capture(Kind::Value(wide)), Element::Capture(Kind::Value(narrow))) => {
            wide.covers(narrow)
        }
        (Element::Capture(Kind::Set(set)), Element::Word(word)) => has(set, *word),
        (Element::Capture(Kind::Set(set)), Element::Capture(Kind::Set(narrow))) => {
            table.sets[*narrow].members.iter().all(|it| has(set, it.name))
        }
        _ => wide == narrow,
    }
}
