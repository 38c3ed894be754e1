//! The start of a line: anything in column 1 is a label, and so is a word with a colon.

use super::{addresses, instructions, macros, names, operand, reading, structures, symbols, tools};
use crate::extension::*;

pub fn head(parser: &mut Parser) -> Result<Head> {
    parser.dialect = parser.reader.dialect;
    let start = parser.at;
    if !parser.in_column_one(start) {
        // Most lines have only an operation, whose word is then read just once.
        let word = parser.sees_word().then(|| parser.word());
        if let Some(word) = word
            && !matches!(parser.text[parser.token_end], b':' | b'{')
        {
            return Ok(Head { label: None, operation: meaning(parser, word, false), at: start });
        }
        parser.at = start;
        if !sees_colon(parser) {
            return operation_after(parser, None);
        }
    }
    if !parser.peek().is_ascii_alphabetic() && parser.attempt(sets_address).is_some() {
        let operation = Operation::Directive(&addresses::ORG);
        return Ok(Head { label: None, operation, at: parser.at });
    }
    let label = read_label(parser)?;
    if parser.peek() == b':' && parser.peek_at(1) != b'=' {
        parser.advance(1);
    }
    operation_after(parser, Some(label))
}

fn operation_after(parser: &mut Parser, mut label: Option<Expr>) -> Result<Head> {
    let at = parser.at;
    let operation = if parser.at_end() || at >= parser.end {
        Operation::None
    } else if parser.sees_word() || parser.peek() == b'{' {
        let word = parser.word();
        if parser.text[at] == b'{' || parser.text[parser.token_end] == b'{' {
            parser.at = at;
            Operation::Directive(&COMPOSED)
        } else {
            meaning(parser, word, label.is_some())
        }
    } else if parser.eat(b'!') {
        let word = parser.expect_word("an instruction")?;
        match parser.reader.unhidden_operation(word.folded) {
            Operation::Mnemonic(name) => instructions::refine(parser, name, label.is_some()),
            other => other,
        }
    } else if parser.eat_token(":=") {
        Operation::Directive(&symbols::SET)
    } else if parser.eat(b'=') {
        Operation::Directive(&symbols::EQU)
    } else {
        return Err(parser.expected("an instruction or a directive"));
    };
    if let (Operation::Macro(index), Some(_)) = (operation, label)
        && macros::takes_label(parser.reader, index)
    {
        label = None;
    }
    Ok(Head { label, operation, at })
}

/// An operation whose name is known only when it is run. Its line is then read again.
const COMPOSED: Directive = Directive::new(|parser| {
    let name = parser.expr_of(|it| operand::emit_name(it, names::VALUE).map(drop))?;
    let run: Hook = |host, given| {
        let name = host.name_of(given.exprs[0])?;
        let reader = host.reader();
        let line = format!(" {} {}", reader.names.text(name), reader.sources.text(given.text));
        let line = reader.substituted(line, given.exprs[0].span)?;
        host.include(line)
    };
    tools::custom(parser, run, &[name])
});

/// Whether the word that is next ends in a colon.
fn sees_colon(parser: &Parser) -> bool {
    let is_part = |it: &u8| parser.is(*it, Classes::NAME_PART) || b"$+-/{}".contains(it);
    let length = parser.text[parser.at..].iter().take_while(|it| is_part(it)).count();
    length > 0 && parser.peek_at(length) == b':'
}

/// Reads the start of `* = address`, if that is next.
fn sets_address(parser: &mut Parser) -> Option<()> {
    let mut words = ["=", ":=", "equ", "set"].into_iter();
    (operand::eat_address(parser) && words.any(|it| parser.eat_token(it))).then_some(())
}

fn read_label(parser: &mut Parser) -> Result<Expr> {
    if parser.peek() == b'#' {
        let line = parser.rest_of_statement();
        return Err(Fault::new(line, "AS's preprocessor (`#define`) is not supported")
            .help("use `EQU`, `FUNCTION` or a macro"));
    }
    parser.expr_of(|parser| {
        if matches!(parser.peek(), b'+' | b'-' | b'/') {
            operand::emit_marks(parser, 1, names::LABEL);
        } else if !operand::emit_name(parser, names::LABEL)? {
            return Err(parser.expected("a label, as this is column 1"));
        }
        Ok(())
    })
}

/// What a word is in the light of the rest of its line, and of the structures defined so far.
#[inline]
fn meaning(parser: &mut Parser, word: Word, has_label: bool) -> Operation {
    let operation = parser.reader.operation(word.name, word.folded);
    match operation {
        Operation::Mnemonic(name) => instructions::refine(parser, name, has_label),
        Operation::None if reading(parser.reader).structures.defines(word.folded) => {
            Operation::Directive(&structures::INSTANCE)
        }
        // A macro may be called with an attribute, as in `store.w`.
        Operation::None => {
            let written = parser.slice(parser.span_from(word.at));
            let Some((stem, _)) = written.split_once('.') else { return operation };
            let stem = parser.reader.names.intern(&stem.to_ascii_lowercase());
            let found = parser.reader.operation(stem, stem);
            if matches!(found, Operation::Macro(_)) { found } else { operation }
        }
        _ => operation,
    }
}
