//! The syntax of pasmo 0.5.

use crate::diagnostic::Result;
use crate::expr::{Arithmetic, Binary::*, Expr, Unary, Usage, Width, raw_byte};
use crate::source::Span;
use crate::syntax::dialect::{Alone, Classes, Dialect, Directive, Labels, Macros, Overlap};
use crate::syntax::directives::*;
use crate::syntax::numbers::NumberRules;
use crate::syntax::strings::{Quote, control_character};
use crate::syntax::substitute::{Token, split_arguments, substitute};
use crate::syntax::{Action, Block, Body, Host, List, Macro, Parser, Role};

#[rustfmt::skip]
pub static PASMO: Dialect = Dialect {
    name: "pasmo",
    habits: &["pasmo"],
    classes: Classes::new("_?@.", "", "", ";").with("$", Classes::NAME_FILLER),
    case_sensitive: true,
    numbers: NumberRules {
        prefixes: &[("0x", 16), ("$", 16), ("#", 16), ("&h", 16), ("&x", 2), ("&o", 8), ("&", 16), ("%", 2)],
        suffixes: &[(b'h', 16), (b'b', 2), (b'o', 8), (b'q', 8), (b'd', 10)],
        fillers: b"$",
        radix: 10,
    },
    quotes: &[
        Quote { mark: b'"', escape: Some(escape), doubles: false },
        Quote { mark: b'\'', escape: None, doubles: true },
    ],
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
    operand,
    directives: &[
        ("equ", EQU), ("defl", SET), ("org", ORG), ("end", END),
        ("db defb defm", DB), ("dw defw", DW), ("ds defs", DS),
        ("if", IF), ("ifdef", IFDEF), ("ifndef", IFNDEF), ("else", ELSE), ("endif", ENDIF),
        ("include", INCLUDE), ("incbin", INCBIN),
        ("macro", MACRO), ("rept", REPT), ("irp", IRP), ("endm", closes(Body::Macro.bit() | Body::Repeat.bit())),
        ("exitm", Directive::new(|_| Ok(Action::Exit { condition: None, whole: true }))),
        ("proc", Directive::new(|_| Ok(Action::Begin(Block::Scope)))),
        ("endp", Directive::new(|_| Ok(Action::End(Block::Scope)))),
        ("local", Directive::new(|p| p.names("a name").map(Action::Local))),
        ("public", IGNORED),
    ],
    labels: Labels::ByPosition { alone: Alone::Anywhere },
    square_brackets: true,
    loose_parentheses: true,
    macros: Macros::Text(expand),
    arithmetic: Arithmetic { width: Width::Unsigned16, truth: 0xFFFF },
    fill: 0,
    space_is_written: true,
    overlap: Overlap::Overwrite,
    ..Dialect::COMMON
};

const IRP: Directive = Directive::new(|p| {
    Ok(Action::Custom {
        run: repeat_over_arguments,
        arguments: List::default(),
        text: p.rest_of_statement(),
    })
})
.role(Role::Open(Body::Repeat));

fn escape(text: &str, out: &mut String) -> usize {
    let (skip, radix, most) = if text.starts_with(['x', 'X']) { (1, 16, 2) } else { (0, 8, 3) };
    let digits = text[skip..].chars().take(most).map_while(|c| c.to_digit(radix));
    let (count, code) =
        digits.fold((0, 0), |(count, code), digit| (count + 1, code * radix + digit));
    if skip + count > 0 {
        out.push(raw_byte(code as u8));
        return skip + count;
    }
    let letter = text.chars().next().unwrap_or('\\');
    out.push(control_character(letter).filter(|_| "ntra".contains(letter)).unwrap_or(letter));
    letter.len_utf8()
}

fn operand(parser: &mut Parser) -> Result<bool> {
    if parser.eat_token("defined") {
        parser.name(Usage::DefinedAbove)?;
    } else if parser.eat_token("nul") {
        let is_empty = parser.rest_of_statement().range().is_empty();
        parser.emit(crate::expr::Op::Number(parser.dialect.arithmetic.boolean(is_empty)));
    } else {
        return Ok(parser.address_if(b'$'));
    }
    Ok(true)
}

fn expand(host: &mut dyn Host, definition: &Macro, arguments: Span) -> Result<String> {
    let context = host.context();
    let arguments = split_arguments(context, arguments, "");
    let parameters: Vec<_> =
        definition.parameters.iter().map(|&it| context.names.text(it).to_owned()).collect();
    replace_tokens(host, definition.body.unwrap_or(definition.header), &parameters, &arguments)
}

fn repeat_over_arguments(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let items = split_arguments(host.context(), text, "");
    let (parameter, arguments) = items.split_at(items.len().min(1));
    let rounds =
        arguments.chunks(1).map(|argument| replace_tokens(host, body, parameter, argument));
    let rounds = rounds.collect::<Result<_>>()?;
    host.repeat_texts(rounds, body)
}

/// Replaces whole tokens, and joins those on either side of `##`.
fn replace_tokens(
    host: &mut dyn Host,
    body: Span,
    parameters: &[String],
    arguments: &[String],
) -> Result<String> {
    substitute(host.context(), body, &mut |token, out| match token {
        Token::Name(name) => {
            let index = parameters.iter().position(|it| it == name)?;
            out.push_str(arguments.get(index).map_or("", String::as_str));
            Some(name.len())
        }
        Token::Other(rest) => {
            let after = rest.strip_prefix("##")?.trim_start_matches([' ', '\t']);
            out.truncate(out.trim_end_matches([' ', '\t']).len());
            Some(rest.len() - after.len())
        }
        Token::String(_) => None,
    })
}
