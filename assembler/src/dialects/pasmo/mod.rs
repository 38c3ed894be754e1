//! The syntax of pasmo 0.5.

mod macros;

use crate::extension::{Binary::*, *};

#[rustfmt::skip]
pub static PASMO: Dialect = Dialect {
    name: "pasmo",
    cpu_tags: &["pasmo"],
    classes: Classes::new("_?@.", "", "", ";").with("$", Classes::NAME_FILLER).with("0123456789", Classes::MARGIN),
    skip_margin: |parser| parser.skip_line_number(),
    case_sensitive: true,
    numbers: NumberRules {
        prefixes: &[("0x", 16), ("$", 16), ("#", 16), ("&h", 16), ("&x", 2), ("&o", 8), ("&", 16), ("%", 2)],
        suffixes: &[(b'h', 16), (b'b', 2), (b'o', 8), (b'q', 8), (b'd', 10)],
        fillers: b"$",
        radix: 10,
    },
    quotes: &[escaping(b'"', escape), doubling(b'\'')],
    binary: &[
        ("*", Multiply, 9), ("/", Divide, 9), ("mod", Remainder, 9), ("%", Remainder, 9),
        ("shl", ShiftLeft, 9), ("<<", ShiftLeft, 9), ("shr", ShiftRight, 9), (">>", ShiftRight, 9),
        ("+", Add, 8), ("-", Subtract, 8),
        ("==", Equal, 7), ("=", Equal, 7), ("!=", NotEqual, 7), ("<=", LessOrEqual, 7), ("<", Less, 7),
        (">=", GreaterOrEqual, 7), (">", Greater, 7),
        ("eq", Equal, 7), ("ne", NotEqual, 7), ("le", LessOrEqual, 7), ("lt", Less, 7),
        ("ge", GreaterOrEqual, 7), ("gt", Greater, 7),
        ("&&", Both, 3), ("||", Either, 2),
        ("and", And, 5), ("&", And, 5), ("or", Or, 4), ("|", Or, 4), ("xor", Xor, 4),
    ],
    prefix: &[
        ("-", Unary::Negate, 6), ("+", Unary::Plus, 6), ("not", Unary::Complement, 6),
        ("~", Unary::Complement, 6), ("!", Unary::Not, 6), ("high", Unary::High, 1), ("low", Unary::Low, 1),
    ],
    short_circuits: true,
    operand,
    directives: &[
        ("equ", EQU), ("defl", SET), ("org", ORG), ("end", END),
        ("db defb defm", DB), ("dw defw", DW), ("ds defs", DS),
        ("if", IF), ("ifdef", IFDEF), ("ifndef", IFNDEF), ("else", ELSE), ("endif", ENDIF),
        ("include", INCLUDE), ("incbin", INCBIN),
        ("macro", MACRO), ("rept", macros::REPT), ("irp", macros::IRP), ("endm", ENDM), ("exitm", EXITM),
        (".shift", macros::SHIFT),
        (".error", Directive::new(|p| p.plain_message(Severity::Error))),
        (".warning", Directive::new(|p| p.plain_message(Severity::Warning))),
        ("proc", Directive::new(|_| Ok(Action::Begin(Block::Scope)))),
        ("endp", Directive::new(|_| Ok(Action::End(Block::Scope)))),
        ("local", Directive::new(|p| p.names("a name").map(Action::Local))),
        ("public", PUBLIC),
        (".8080 .z80", REFUSED),
    ],
    labels: Labels::ByPosition { alone: Alone::Anywhere },
    square_brackets: true,
    loose_parentheses: true,
    warns_of_parentheses: true,
    macros: Macros::Text(macros::expand),
    bodies_end_conditions: true,
    arithmetic: Arithmetic { width: Width::Unsigned16, truth: 0xFFFF },
    fill: 0,
    space_is_written: true,
    overlap: Overlap::Overwrite,
    ..Dialect::COMMON
};

fn escape(text: &str, out: &mut String) -> Option<usize> {
    let (skip, radix, most) = if text.starts_with(['x', 'X']) { (1, 16, 2) } else { (0, 8, 3) };
    let (count, code) = leading_digits(&text[skip..], radix, most);
    if skip + count > 0 {
        out.push(raw_byte(code as u8));
        return Some(skip + count);
    }
    let letter = text.chars().next().unwrap_or('\\');
    out.push(control_character(letter).filter(|_| "ntra".contains(letter)).unwrap_or(letter));
    Some(letter.len_utf8())
}

fn operand(parser: &mut Parser) -> Result<bool> {
    match parser.peek() | 0x20 {
        b'd' if parser.eat_token("defined") => parser.name(Usage::DefinedAbove).map(|_| true),
        b'n' => Ok(parser.emit_nul()),
        _ => Ok(parser.address_if(b'$')),
    }
}
