//! Checks that a source can be cut into the pieces that a row expects.

use super::definition::{Definition, Kind};
use super::pattern::Element;
use super::row::Row;

/// What is wrong with a row's punctuation under the table's notation, and the cure.
pub(super) fn check(table: &Definition, row: &Row) -> Result<(), (String, String)> {
    check_operands(table, &row.pattern.elements, true)
}

fn check_operands(
    table: &Definition,
    elements: &[Element],
    mut opens: bool,
) -> Result<(), (String, String)> {
    let notation = &table.description.notation;
    for (index, element) in elements.iter().enumerate() {
        match (element, elements.get(index + 1)) {
            (Element::Capture(Kind::Mode(mode)), _) if opens => {
                for row in table.modes[*mode].iter().filter_map(|&it| table.row(it).as_ref().ok()) {
                    check_operands(table, &row.pattern.elements, true)?;
                }
            }
            (Element::Mark(b'('), Some(Element::Capture(Kind::Value(_))))
                if opens && !notation.indirect_parentheses =>
            {
                let message = "this row can never match: parentheses around a value only group";
                return Err((message.into(), "declare `notation indirect-parentheses`".into()));
            }
            (&Element::Mark(mark), Some(Element::Capture(Kind::Value(_))))
                if opens && !b"(,".contains(&mark) && !notation.prefixes.contains(mark as char) =>
            {
                let mark = mark as char;
                let message =
                    format!("this row can never match: `{mark}` is read as part of the value");
                return Err((message, format!("declare `prefixes {mark}`")));
            }
            _ => {}
        }
        opens = *element == Element::Mark(b',');
    }
    Ok(())
}
