//! The source of the full-stack-hello virtual machine: a label, an instruction and a comment.
//!
//! There are no expressions and no directives, and the core reads the instruction as text.

use crate::extension::*;

pub static FSH: Dialect = Dialect {
    name: "fsh",
    cpu_tags: &["fsh"],
    // A label may hold almost any character, so nothing is a name and every line is read here.
    classes: CLASSES,
    odd_statement: |_| Some(const { &Directive::new(line) }),
    case_sensitive: true,
    // Enough of a string to find its end. The core reads what it says.
    quotes: &[escaping(b'"', |_, _| Some(0)), escaping(b'\'', |_, _| Some(0))],
    ..Dialect::COMMON
};

const CLASSES: Classes = {
    let (mut classes, mut byte) = (Classes::new("", "", "", ";"), 0);
    while byte < classes.0.len() {
        classes.0[byte] &= !Classes::NAME_START;
        byte += 1;
    }
    classes
};

/// A label alone on its line leaves the core an empty statement, which may take a number.
fn line(parser: &mut Parser) -> Result<Action> {
    let (start, rest) = (parser.at, parser.rest());
    let ends_word = |it: char| it.is_whitespace() || matches!(it, ':' | ';' | '"' | '\'');
    let (word, after) = rest.split_at(rest.find(ends_word).unwrap_or_default());
    if !word.is_empty() && after.starts_with(':') {
        let span = parser.span(start, start + word.len());
        let name = parser.reader.names.intern(word);
        parser.check_decoded(span)?;
        parser.label = Some(parser.reader.single(name_op(NameKind::Plain, name, start), span));
        parser.advance(word.len());
        parser.advance(1);
    }
    parser.raw_instruction(Name::EMPTY, parser.at)
}
