//! Plain Intel source, as CP/M's ASM and MAC read it.

mod macros;

use crate::extension::{Binary::*, *};

#[rustfmt::skip]
pub static INTEL: Dialect = Dialect {
    name: "intel",
    cpu_tags: &["intel"],
    classes: Classes::new("_?@", ".", "", ";!").with("$", Classes::NAME_FILLER).with("0123456789;*", Classes::MARGIN),
    separator: Some(b'!'),
    skip_margin: lead,
    numbers: NumberRules {
        suffixes: &[(b'h', 16), (b'b', 2), (b'o', 8), (b'q', 8), (b'd', 10)],
        fillers: b"$",
        ..NumberRules::DECIMAL
    },
    quotes: &[doubling(b'\''), doubling(b'"')],
    binary: &[
        ("+", Add, 5), ("-", Subtract, 5),
        ("*", Multiply, 6), ("/", Divide, 6), ("mod", Remainder, 6), ("shl", ShiftLeft, 6), ("shr", ShiftRight, 6),
        ("eq", Equal, 4), ("ne", NotEqual, 4), ("lt", Less, 4), ("le", LessOrEqual, 4),
        ("gt", Greater, 4), ("ge", GreaterOrEqual, 4),
        ("=", Equal, 4), ("<>", NotEqual, 4), ("<=", LessOrEqual, 4), ("<", Less, 4),
        (">=", GreaterOrEqual, 4), (">", Greater, 4),
        ("and", And, 2), ("or", Or, 1), ("xor", Xor, 1),
    ],
    prefix: &[("-", Unary::Negate, 5), ("+", Unary::Plus, 5), ("not", Unary::Complement, 3)],
    operand,
    directives: &[
        ("equ", EQU), ("set", SET), ("org", ORG), ("end", END), ("ds", DS),
        ("db", Directive::new(|p| data(p, 8, Strings::Bytes))),
        ("dw", Directive::new(|p| data(p, 16, Strings::Number))),
        ("if", Directive::new(condition).role(Role::If)), ("else", ELSE), ("endif", ENDIF),
        ("macro", MACRO), ("endm", ENDM), ("exitm", EXITM), ("local", macros::LOCAL),
        ("rept", macros::REPT), ("irp", macros::IRP), ("irpc", macros::IRPC),
        ("maclib", Directive::new(library)),
        ("title page eject", Directive::new(|p| p.optional_expression().map(|_| Action::None))),
        ("aseg", Directive::new(|_| Ok(Action::None))),
        ("public", PUBLIC),
        ("cseg dseg common extrn stkln", REFUSED),
    ],
    labels: Labels::ByPosition { alone: Alone::Anywhere },
    odd_statement: |parser| parser.eat(b'$').then_some(&CONTROL),
    macros: Macros::Text(macros::expand),
    bodies_end_conditions: true,
    arithmetic: Arithmetic { width: Width::Unsigned16, truth: 0xFFFF },
    characters: Characters::FirstLowest(2),
    restates_symbols: true,
    ..Dialect::COMMON
};

/// What follows the `$` of a control line: MAC's `$-MACRO`, or Intel's `$EJECT` and `$INCLUDE(f)`.
const CONTROL: Directive = Directive::new(|parser| {
    const OF_THE_LISTING: &str = "title eject list nolist gen nogen cond nocond paging nopaging \
        pagelength pagewidth print noprint symbols nosymbols xref noxref debug nodebug save restore \
        macrofile mod85";
    if parser.eat_token("include") {
        parser.expect(b'(')?;
        let start = parser.at;
        let name = parser.rest().split([')', '\n', '\r']).next().unwrap_or_default();
        parser.advance(name.len());
        let name = parser.text_from(start, name.trim())?;
        return parser.expect(b')').map(|()| Action::Include(name));
    }
    let is_switch = matches!(parser.peek(), b'+' | b'-' | b'*');
    if !is_switch && !OF_THE_LISTING.split(' ').any(|it| parser.sees(it)) {
        parser.expect_word("a control such as `EJECT`")?;
        return Err(parser.refusal());
    }
    (IGNORED.parse)(parser)
});

/// Skips a line number, or a comment up to a `!` that has a statement after it.
fn lead(parser: &mut Parser) -> bool {
    if parser.peek().is_ascii_digit() {
        return parser.skip_line_number();
    }
    let mut from = parser.at;
    loop {
        let at = from + memchr::memchr3(b'!', b'\n', b'\r', &parser.text[from..]).unwrap_or(0);
        if parser.text[at] != b'!' || starts_statement(parser, at + 1) {
            parser.at = at;
            return true;
        }
        from = at + 1;
    }
}

/// Whether the text at `at` is a statement, and not the rest of a sentence.
fn starts_statement(parser: &mut Parser, at: usize) -> bool {
    parser.at = at;
    parser.skip_blanks();
    (0..2).any(|_| {
        parser.sees_word() && {
            let word = parser.word();
            parser.peek() == b':'
                || !matches!(parser.reader.operation(word.name, word.folded), Operation::None)
        }
    })
}

fn operand(parser: &mut Parser) -> Result<bool> {
    if parser.emit_nul() {
        return Ok(true);
    }
    if !parser.sees_word() {
        return Ok(parser.address_if(b'$'));
    }
    let is_high = parser.sees("high");
    let takes_a_byte = is_high || parser.sees("low");
    let word = parser.word();
    // ASM has no such operators, so its programs use the words as names.
    if takes_a_byte
        && !parser.at_operand_end()
        && parser.peek() != b')'
        && parser.binary_operator().is_none()
    {
        parser.nested(Parser::emit_expression)?;
        parser.emit(Op::Unary(if is_high { Unary::High } else { Unary::Low }));
    } else if let Some(value) = value_of_word(parser.reader, word.folded) {
        // A symbol of the same name wins, wherever it is defined.
        parser.emit_name(word, Usage::HasValue)?;
        parser.emit_choice(&mut |parser| parser.emit_name(word, Usage::Value), &mut |parser| {
            parser.emit(Op::Number(value));
            Ok(())
        })?;
    } else {
        parser.emit_name(word, Usage::Value)?;
    }
    Ok(true)
}

/// The number of a register, or the opcode of a mnemonic whose operands are all 0.
fn value_of_word(reader: &mut Reader, folded: Name) -> Option<i64> {
    if reader.is_register(folded) {
        let number = match reader.names.text(folded) {
            "sp" | "psw" => 6,
            name => ["b", "c", "d", "e", "h", "l", "m", "a"].iter().position(|it| *it == name)?,
        };
        return reader.cpu().core.knows("mvi").then_some(number as i64);
    }
    let Operation::Mnemonic(_) = reader.operation(folded, folded) else { return None };
    let (cpu, names) = reader.cpu_and_names();
    let mnemonic = names.text(folded);
    let pieces = [Piece::Value, Piece::Mark(','), Piece::Value];
    let form = [0, 1, 3].iter().find_map(|&it| cpu.core.select(mnemonic, &pieces[..it]).ok());
    let form = form.filter(|_| !cpu.description.stateful)?;
    let zero = Operand { value: Some(0), looks_ahead: false };
    let mut encoder = Encoder::new(&cpu.description, 0, vec![zero; 2]);
    cpu.core.encode(form, &mut encoder);
    encoder.finish().0.first().map(|&opcode| opcode.into())
}

/// Only bit 0 of a condition counts.
fn condition(parser: &mut Parser) -> Result<Action> {
    parser.expression().map(|it| Action::If(parser.combine(it, And, 1)))
}

/// In a list, `$` is the address of its own item.
fn data(parser: &mut Parser, bits: u8, strings: Strings) -> Result<Action> {
    let items = parser.list(Parser::expression)?;
    let code = &parser.reader.code;
    let first = code.exprs[items.start as usize];
    let is_address = |op: &Op| matches!(op, Op::System { which: System::Address, .. });
    if !code.ops[first.end as usize..].iter().any(is_address) {
        return Ok(Action::Data { size: DataSize::Bits(bits), items, strings });
    }
    let run = if bits == 8 { emit_in_turn::<8> } else { emit_in_turn::<16> };
    Ok(Action::Custom { run, arguments: items, text: first.span })
}

fn emit_in_turn<const BITS: u8>(host: &mut dyn Host, given: Given) -> Result<()> {
    given.exprs.iter().try_for_each(|&item| {
        let value = host.evaluate(item)?;
        host.emit(&[value], BITS, item.span)
    })
}

/// `MACLIB name` reads `name.LIB`.
fn library(parser: &mut Parser) -> Result<Action> {
    let start = parser.at;
    ensure!(!parser.at_end(), parser.expected("the name of a library"));
    let span = parser.rest_of_statement();
    let name = parser.slice(span);
    let extension = if name.contains('.') { "" } else { ".LIB" };
    parser.text_from(start, format!("{name}{extension}")).map(Action::Include)
}
