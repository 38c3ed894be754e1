//! romsmith's own syntax, which is that of yas80.

mod builtins;
mod charmaps;
mod directives;
mod format;
mod labels;
mod sections;
mod values;

use crate::extension::{Binary::*, *};

#[rustfmt::skip]
pub static NATIVE: Dialect = Dialect {
    name: "native",
    cpu_tags: &["native"],
    classes: Classes::new("_?", "", ".@", ";\\").with("\\", Classes::MAYBE_BLANK),
    separator: Some(b'\\'),
    numbers: NumberRules {
        prefixes: &[("$", 16), ("0x", 16), ("%", 2), ("0b", 2), ("0o", 8)],
        suffixes: &[(b'h', 16), (b'b', 2), (b'o', 8), (b'q', 8), (b'd', 10)],
        fillers: b"_",
        radix: 10,
    },
    quotes: &[
        Quote { mark: b'"', escape: Some(escape), doubles: false },
        Quote { mark: b'\'', escape: Some(escape), doubles: true },
        Quote { mark: b'`', escape: None, doubles: false },
    ],
    binary: &[
        ("+", Add, 4), ("-", Subtract, 4), ("*", Multiply, 5), ("&&", Both, 2), ("&", And, 5),
        ("/", Divide, 5), ("%", Remainder, 5), ("<<", ShiftLeft, 5), (">>", ShiftRight, 5),
        ("||", Either, 1), ("|", Or, 4), ("^", Xor, 4),
        ("==", Equal, 3), ("!=", NotEqual, 3), ("<=", LessOrEqual, 3), ("<", Less, 3),
        (">=", GreaterOrEqual, 3), (">", Greater, 3),
    ],
    prefix: &[
        ("-", Unary::Negate, 6), ("+", Unary::Plus, 6), ("~", Unary::Complement, 6), ("!", Unary::Not, 6),
        ("<", Unary::Low, 6), (">", Unary::High, 6),
    ],
    short_circuits: true,
    warns_of_precedence: true,
    indexes_arrays: true,
    calls_values: true,
    joiner: Some("##"),
    builtin_for: |name| system_names().any(|it| it[1..] == *name).then(|| format!("${name}")),
    builtins: builtins::BUILTINS,
    operand,
    operand_first: &byte_set("[\"'`"),
    operand_takes_names: false,
    operator: values::operator,
    is_true: values::is_true,
    prefixed_name,
    directives: directives::DIRECTIVES,
    dotted_directives: true,
    odd_statement: directives::odd_statement,
    reserves_words: true,
    charset: Some(Encoding::SHIFT_JIS),
    space_is_written: true,
    needs_charset: values::western_character,
    unused_label: Some(labels::judge_unused),
    self_includes: 0,
    ..Dialect::COMMON
};

/// What a name that starts with `$` is, unless it is among the built-in functions.
#[derive(Clone, Copy)]
enum SystemName {
    Constant(i64),
    Value(System),
    Operator(Unary),
    Query(Query),
    OfSection(Query),
    /// Combines any number of arguments.
    Fold(Binary),
    Defined,
    IsR800,
}

#[rustfmt::skip]
const SYSTEM_NAMES: &[(&str, SystemName)] = {
    use SystemName as S;
    &[
        ("$i", S::Value(System::Round)), ("$v", S::Value(System::Element)), ("$count", S::Value(System::RoundCount)),
        ("$l $low $lo", S::Operator(Unary::Low)), ("$h $high $hi", S::Operator(Unary::High)),
        ("$w $word", S::Operator(Unary::Word)), ("$defined", S::Defined),
        ("$pass", S::Value(System::Pass)), ("$stage2", S::Value(System::Stage2)),
        ("$fill", S::Value(System::Fill)), ("$rsize", S::Value(System::BytesRead)), ("$r800", S::IsR800),
        ("$on $true", S::Constant(1)), ("$off $false", S::Constant(0)),
        ("$cmap_err", S::Constant(-1)), ("$cmap_thru", S::Constant(-2)),
        ("$bank", S::Query(Query::Bank)), ("$cycles", S::Query(Query::MaxCycles)),
        ("$mincycles", S::Query(Query::MinCycles)), ("$sum", S::Query(Query::Sum)),
        ("$crc16", S::Query(Query::Crc16)), ("$crc32", S::Query(Query::Crc32)),
        ("$xor", S::Query(Query::Xor)), ("$peek", S::Query(Query::Peek)),
        ("$start", S::OfSection(Query::Start)), ("$size", S::OfSection(Query::Size)), ("$stored", S::OfSection(Query::Stored)),
        ("$min", S::Fold(Least)), ("$max", S::Fold(Greatest)),
    ]
};

fn escape(text: &str, out: &mut String) -> Option<usize> {
    let (skip, radix, most) = if text.starts_with('x') { (1, 16, 2) } else { (0, 8, 3) };
    if let (count @ 1.., code) = leading_digits(&text[skip..], radix, most) {
        out.push(raw_byte(code.try_into().ok()?));
        return Some(skip + count);
    }
    let known = match text.chars().next().unwrap_or_default() {
        letter @ ('"' | '\'' | '\\') => Some(letter),
        'e' => Some('\x1B'),
        letter => control_character(letter),
    };
    out.push(known.unwrap_or('\\'));
    Some(known.map_or(0, |_| 1))
}

fn operand(parser: &mut Parser) -> Result<bool> {
    match parser.peek() {
        b'$' => {}
        b'[' | b'"' | b'\'' | b'`' => return values::emit_literal(parser).map(|()| true),
        _ => return Ok(parser.address_if(b'*')),
    }
    let (start, at) = (parser.at, parser.at as u32);
    if parser.eat_token("$$") {
        parser.emit(Op::System { which: System::LoadAddress, at });
        return Ok(true);
    }
    if !parser.is(parser.peek_at(1), Classes::NAME_PART) {
        return Ok(parser.address_if(b'$'));
    }
    parser.word();
    let name = parser.slice(parser.span_from(start)).to_ascii_lowercase();
    let Some(&(_, meaning)) = SYSTEM_NAMES.iter().find(|it| it.0.split(' ').any(|it| it == name))
    else {
        return if parser.emit_builtin(&name, start)? {
            Ok(true)
        } else {
            Err(unknown(parser, start))
        };
    };
    let op = match meaning {
        SystemName::Constant(value) => Op::Number(value),
        SystemName::Value(which) => Op::System { which, at },
        SystemName::IsR800 => Op::Number((parser.reader.description().name == "r800").into()),
        SystemName::Operator(op) => parser.emit_call(start, (1, 1)).map(|_| Op::Unary(op))?,
        SystemName::Query(query) => {
            let arity = query.arity() as u8;
            parser.emit_call(start, (arity, arity)).map(|_| Op::Query { query, at })?
        }
        SystemName::OfSection(query) => {
            parser.expect(b'(')?;
            sections::name(parser, NameSpace::Section)?;
            parser.expect(b')').map(|()| Op::Query { query, at })?
        }
        SystemName::Fold(op) => {
            (1..parser.emit_call(start, (2, u8::MAX))?).for_each(|_| parser.emit_binary(op));
            return Ok(true);
        }
        SystemName::Defined => {
            parser.expect(b'(')?;
            sections::defined(parser)?;
            return parser.expect(b')').map(|()| true);
        }
    };
    parser.emit(op);
    Ok(true)
}

fn system_names() -> impl Iterator<Item = &'static str> {
    let builtins = builtins::BUILTINS.iter().map(|it| it.names);
    SYSTEM_NAMES.iter().map(|it| it.0).chain(builtins).flat_map(|names| names.split(' '))
}

fn unknown(parser: &Parser, start: usize) -> Fault {
    let span = parser.span_from(start);
    let name = parser.slice(span);
    let (quoted, near) = (quoted(name), nearest(name, system_names().map(|it| it as &str)));
    Fault::new(span, format!("{quoted} is neither a hexadecimal number nor a system name"))
        .suggest(near.filter(|_| !name[1..].starts_with(|c: char| c.is_ascii_digit())))
}

fn prefixed_name(parser: &mut Parser, reference: Reference) -> Reference {
    let written = parser.reader.names.text(parser.reader.names.folded(reference.name));
    let direction = |way| Some(if way == b'f' { Direction::Forward } else { Direction::Backward });
    let (label, direction) = match *written.as_bytes() {
        [b'.', ..] => return Reference { kind: NameKind::Local, ..reference },
        [b'@', label @ (b'@' | b'0'..=b'9')] => (label, None),
        [b'@', label @ b'0'..=b'9', way @ (b'f' | b'b')] => (label, direction(way)),
        [b'@', way @ (b'f' | b'b')] => (b'@', direction(way)),
        _ => return Reference { kind: NameKind::Private, ..reference },
    };
    let name = parser.reader.names.intern(&format!("@{}", label as char));
    Reference { kind: NameKind::Anonymous { direction, is_local: true }, name, ..reference }
}
