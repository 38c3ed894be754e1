//! Plain Motorola source, as the freeware assemblers (as0, as9) and the listings of the time have it.
//!
//! A line is fields between blanks, and all after the operand is a comment. So a blank ends a
//! statement here, and only the reader of heads and the directives step over one.

use crate::extension::{Binary::*, *};

#[rustfmt::skip]
pub static MOTOROLA: Dialect = Dialect {
    name: "motorola",
    cpu_tags: &["motorola", "long-if-ahead"],
    classes: Classes::new("_.", "$", "", ";").ending_at_blanks().with("0123456789*:", Classes::MARGIN),
    skip_margin: lead,
    case_sensitive: true,
    numbers: NumberRules { prefixes: &[("$", 16), ("%", 2), ("@", 8)], ..NumberRules::DECIMAL },
    binary: &[
        ("+", Add, 1), ("-", Subtract, 1), ("*", Multiply, 1), ("/", Divide, 1),
        ("&", And, 1), ("|", Or, 1), ("^", Xor, 1), ("%", Remainder, 1),
    ],
    prefix: &[("-", Unary::Negate, 2), ("+", Unary::Plus, 2)],
    operand,
    directives: &[
        ("equ", EQU), ("set", SET), ("org", ORG), ("rmb", DS), ("bsz zmb", BSZ),
        ("fcb", Directive::new(|p| data(p, 8))),
        ("fdb", Directive::new(|p| data(p, 16))),
        ("fcc", Directive::new(characters)),
        ("fill", Directive::new(fill)),
        ("end", Directive::new(end)),
        ("nam name ttl opt pag page spc mon", Directive::new(|p| { p.skip_line(); Ok(Action::None) })),
        ("macr ifc ifnc ifeq ifne ifge ifgt ifle iflt endc reg xdef xref asct bsct csct dsct psct comm", REFUSED),
    ],
    labels: Labels::Hook(head),
    arithmetic: Arithmetic { width: Width::Signed32, truth: 1 },
    ..Dialect::COMMON
};

/// By the index of each mnemonic that has been seen, whether it takes no operand.
#[derive(Default)]
struct Inherent(Vec<Option<bool>>);

fn skip_gap(parser: &mut Parser) {
    parser.at = gap_end(parser);
    if parser.is(parser.peek(), Classes::MAYBE_BLANK | Classes::BLANK) {
        parser.at = parser.text.len() - parser.rest().trim_start_matches(is_blank).len();
    }
}

#[inline(always)]
fn gap_end(parser: &Parser) -> usize {
    let (text, mut at) = (parser.text, parser.at);
    while matches!(text[at], b' ' | b'\t') {
        at += 1;
    }
    at
}

/// Whether `at` is where a label would start: in column 1, or one blank after a line number.
fn starts_line(parser: &Parser, at: usize) -> bool {
    parser.in_column_one(at)
        || parser.text[at - 1] == b' ' && at > 1 && ends_line_number(parser, at - 1)
}

fn ends_line_number(parser: &Parser, at: usize) -> bool {
    let digits = parser.text[..at].iter().rev().take_while(|it| it.is_ascii_digit()).count();
    digits > 0 && parser.in_column_one(at - digits)
}

/// Skips a line number, the blanks that start a line, or a comment.
fn lead(parser: &mut Parser) -> bool {
    match parser.peek() {
        b'0'..=b'9' => return parser.skip_line_number(),
        b'*' => parser.skip_line(),
        // A label without a name.
        b':' => {
            parser.at += 1;
            skip_gap(parser);
        }
        _ if parser.only_blanks_before() || ends_line_number(parser, parser.at) => skip_gap(parser),
        _ => parser.skip_line(),
    }
    true
}

fn head(parser: &mut Parser) -> Result<Head> {
    if !parser.sees_word() {
        return parser.operation_after(None);
    }
    let (mut word, mut label) = (parser.word(), None);
    if starts_line(parser, word.at) || parser.peek() == b':' {
        label = Some(parser.name_from(word, Usage::Value)?);
        parser.eat(b':');
        skip_gap(parser);
        if parser.at_end() || parser.peek() == b'*' {
            return Ok(Head { label, operation: Operation::None, at: parser.at });
        }
        word = parser.expect_word("an instruction or a directive")?;
    }
    let mut operation = parser.reader.operation(word.name, word.folded);
    if !matches!(operation, Operation::Directive(_)) {
        operation = with_accumulator(parser, word.folded).unwrap_or(operation);
    }
    match operation {
        Operation::Mnemonic(mnemonic) if is_inherent(parser.reader, mnemonic) => {}
        Operation::None => {}
        _ => skip_gap(parser),
    }
    Ok(Head { label, operation, at: word.at })
}

/// Reads the field after a 6800's mnemonic if it is the accumulator, as in `LDA A`.
fn with_accumulator(parser: &mut Parser, stem: Name) -> Option<Operation> {
    let gap = gap_end(parser) - parser.at;
    let letter = parser.peek_at(gap).to_ascii_lowercase();
    if !matches!(letter, b'a' | b'b') || !parser.is(parser.peek_at(gap + 1), Classes::END) {
        return None;
    }
    let reader = &mut *parser.reader;
    let name = reader.names.intern(&format!("{}{}", reader.names.text(stem), letter as char));
    let operation = reader.operation(name, name);
    let is_6800 = reader.cpu().core.knows("ldaa");
    (is_6800 && matches!(operation, Operation::Mnemonic(_))).then(|| {
        parser.advance(gap + 1);
        operation
    })
}

fn is_inherent(reader: &mut Reader, mnemonic: Name) -> bool {
    if let Some(&Some(known)) = reader.own::<Inherent>().0.get(mnemonic.0 as usize) {
        return known;
    }
    let (cpu, names) = reader.cpu_and_names();
    let name = names.text(mnemonic);
    let is_inherent = cpu.core.select(name, &[]).is_ok() && cpu.core.forms(name).len() <= 1;
    *entry(&mut reader.change_own::<Inherent>().0, mnemonic).insert(is_inherent)
}

/// `*` and `.` are the address, and `'c` is a character, with or without a closing quote.
fn operand(parser: &mut Parser) -> Result<bool> {
    let start = parser.at;
    if parser.peek() != b'\'' {
        let may_be_dot = !parser.is(parser.peek_at(1), Classes::NAME_PART);
        return Ok(parser.address_if(b'*') || may_be_dot && parser.address_if(b'.'));
    }
    // An editor may have taken the blank of `' ` from the end of the line.
    let written = parser.rest()[1..].chars().next().filter(|it| !matches!(it, '\n' | '\r'));
    parser.advance(1 + written.map_or(0, char::len_utf8));
    parser.check_decoded(parser.span_from(start))?;
    parser.eat(b'\'');
    parser.emit_text(written.unwrap_or(' ').into(), start).map(|()| true)
}

/// An item may be left out, and is then 0. Before a byte, `<` takes the low one.
fn data(parser: &mut Parser, bits: u8) -> Result<Action> {
    let first = parser.reader.code.exprs.len();
    loop {
        let is_first = parser.reader.code.exprs.len() == first;
        let item = match parser.peek() {
            b'<' if bits == 8 => {
                parser.advance(1);
                let whole = parser.expression()?;
                parser.apply(Unary::Low, whole)
            }
            b',' => parser.constant(0),
            _ if parser.at_end() && !is_first => parser.constant(0),
            _ if bits == 16 => word(parser)?,
            _ => parser.expression()?,
        };
        parser.reader.code.exprs.push(item);
        if !parser.eat(b',') {
            let (size, items) =
                (DataSize::Bits(bits), List::new(first, parser.reader.code.exprs.len()));
            return Ok(Action::Data { size, items, strings: Strings::Number });
        }
        skip_gap(parser);
    }
}

/// A distance from here, as in `FDB target-*`, goes round the top of memory as a long branch does.
fn word(parser: &mut Parser) -> Result<Expr> {
    let expr = parser.expression()?;
    Ok(match parser.reader.code.ops[expr.start as usize..] {
        [Op::Name { .. }, Op::System { .. }, Op::Binary { op: Subtract, .. }] => {
            parser.apply(Unary::Word, expr)
        }
        _ => expr,
    })
}

/// `FCC /text/`, or `FCC count,text`, which is filled up with blanks.
fn characters(parser: &mut Parser) -> Result<Action> {
    let digits = parser.rest().bytes().take_while(u8::is_ascii_digit).count();
    let count =
        parser.rest()[..digits].parse::<u8>().ok().filter(|_| parser.peek_at(digits) == b',');
    let text = match count {
        Some(count) => counted_text(parser, digits + 1, count.into())?,
        None => parser.delimited_text()?,
    };
    Ok(parser.bytes(&[text]))
}

fn counted_text(parser: &mut Parser, skipped: usize, count: usize) -> Result<Expr> {
    let (start, line) = (parser.at, parser.rest()[skipped..].chars());
    let text: String = line.take(count).take_while(|it| !matches!(it, '\n' | '\r')).collect();
    parser.advance(skipped + text.len());
    parser.check_decoded(parser.span_from(start))?;
    parser.text_from(start, format!("{text:count$}"))
}

/// `FILL value,count`.
fn fill(parser: &mut Parser) -> Result<Action> {
    let value = Some(parser.expression()?);
    parser.expect(b',')?;
    skip_gap(parser);
    Ok(Action::Space { bits: 8, count: parser.expression()?, value })
}

/// Lines after it are still assembled.
fn end(parser: &mut Parser) -> Result<Action> {
    if parser.peek() == b'*' {
        parser.skip_line();
    }
    Ok(Action::Entry { address: parser.optional_expression()?, stop: Stop::Nowhere })
}
