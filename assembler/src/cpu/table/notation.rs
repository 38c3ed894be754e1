//! Checks that a source can be cut into the pieces that a row expects.

use std::ops::Range;

use super::definition::{Definition, Kind};
use super::pattern::Element;
use super::scanner::{Parsed, mistake};

/// Checks the punctuation of the row at `range` against the table's notation.
pub(super) fn check(table: &Definition, elements: &[Element], range: &Range<usize>) -> Parsed<()> {
    let notation = &table.description.notation;
    let refuse = |why: &str, cure: &str| {
        let message = format!("this row can never match: {why}");
        Err(mistake(range.clone(), message).help(format!("declare `{cure}`")))
    };
    elements.split(|it| *it == Element::Mark(b',')).try_for_each(|operand| match *operand {
        [Element::Capture(Kind::Mode(mode)), ..] => {
            table.rows_of(mode).try_for_each(|row| check(table, &row.pattern.elements, range))
        }
        [Element::Mark(mark), Element::Capture(Kind::Value(_)), ..] => match char::from(mark) {
            '(' if notation.indirect_parentheses => Ok(()),
            '(' => refuse("parentheses around a value only group", "notation indirect-parentheses"),
            mark if notation.prefixes.contains(mark) => Ok(()),
            mark => refuse(
                &format!("`{mark}` is read as part of the value"),
                &format!("prefixes {mark}"),
            ),
        },
        _ => Ok(()),
    })
}
