//! The syntax of sjasmplus 1.23.

mod amstrad;
mod data;
mod defines;
mod device;
mod directives;
mod fakes;
mod filter;
mod head;
mod instructions;
mod machine;
mod macros;
mod names;
mod operands;
mod options;
mod saves;
mod spectrum;
mod structs;
mod substitution;
mod trdos;

use std::cell::RefCell;

use crate::extension::{Binary::*, *};

#[rustfmt::skip]
pub static SJASMPLUS: Dialect = Dialect {
    name: "sjasmplus",
    cpu_tags: &["sjasmplus"],
    classes: Classes::new("_", ".!?#@", ".@!", ";:").with("/\\", Classes::MAYBE_BLANK),
    separator: Some(b':'),
    comments: &[Comment::Line("//"), Comment::Block("/*", "*/")],
    case_sensitive: true,
    numbers: NumberRules {
        prefixes: &[("0x", 16), ("0b", 2), ("0q", 8), ("$", 16), ("#", 16), ("%", 2)],
        suffixes: &[(b'h', 16), (b'b', 2), (b'o', 8), (b'q', 8), (b'd', 10)],
        fillers: b"_'",
        ..NumberRules::DECIMAL
    },
    quotes: &[escaping(b'"', operands::escape), doubling(b'\'')],
    binary: &[
        ("+", Add, 10), ("-", Subtract, 10),
        ("*", Multiply, 11), ("/", Divide, 11), ("%", Remainder, 11), ("mod", Remainder, 11),
        (">>>", ShiftRightUnsigned, 9), (">>", ShiftRight, 9), ("shr", ShiftRight, 9),
        ("<<", ShiftLeft, 9), ("shl", ShiftLeft, 9),
        ("<?", Least, 8), (">?", Greatest, 8),
        ("<=", LessOrEqual, 7), ("<", Less, 7), (">=", GreaterOrEqual, 7), (">", Greater, 7),
        ("==", Equal, 6), ("=", Equal, 6), ("!=", NotEqual, 6),
        ("&&", Both, 2), ("||", Either, 1),
        ("&", And, 5), ("and", And, 5), ("^", Xor, 4), ("xor", Xor, 4), ("|", Or, 3), ("or", Or, 3),
    ],
    prefix: &[
        ("-", Unary::Negate, TIGHTEST), ("+", Unary::Plus, TIGHTEST),
        ("~", Unary::Complement, TIGHTEST), ("!", Unary::Not, TIGHTEST),
    ],
    builtins: operands::BUILTINS,
    operand: operands::operand,
    operand_first: &byte_set("0123456789\"'"),
    own_name: |host, name, _, access, _| Ok(names::resolve(host, name, access)),
    directives: directives::DIRECTIVES,
    dotted_directives: true,
    labels: Labels::Hook(head::head),
    square_brackets: true,
    loose_parentheses: true,
    words_in_one_case: true,
    searches_main_folder: true,
    macros: Macros::Text(macros::bind),
    rewriter: Some(Rewriter { between, rewrite: substitution::rewrite }),
    no_form: instructions::no_form,
    end_walk: |host| names::is_stale(host) | device::is_stale(host),
    finish: machine::finish,
    for_cpu: Some(|cpu| match cpu.description().unit_bits {
        8 => Ok(&SJASMPLUS),
        _ => Err("the syntax `sjasmplus` is only for CPUs with 8-bit bytes".into()),
    }),
    arithmetic: Arithmetic { width: Width::Signed32, truth: -1 },
    characters: Characters::FirstHighest(4),
    fill: 0,
    space_is_written: true,
    overlap: Overlap::Overwrite,
    ..Dialect::COMMON
};

/// The level of all prefix operators.
const TIGHTEST: u8 = 12;

/// What the source has set up so far in this walk. Nearly all of it can change how a line is read.
#[derive(Default)]
struct State {
    has_begun: bool,
    options: options::Options,
    names: names::Names,
    defines: defines::Defines,
    structs: structs::Structs,
    memory: device::Memory,
    outputs: machine::Outputs,
    /// Only saves work, so it changes within an epoch.
    scanned: RefCell<BTreeMap<Span, Rc<substitution::Scanned>>>,
}

/// The state, where nothing is changed.
fn seen(host: &mut dyn Host) -> &State {
    host.reader().own()
}

fn state(host: &mut dyn Host) -> &mut State {
    host.reader().change_own()
}

fn between(host: &mut dyn Host, gap: Span, text_ends: bool) -> Result<()> {
    let State { has_begun, names, memory, .. } = seen(host);
    let (measures, wraps) = (names.measures(), memory.wraps);
    let here = Span { start: gap.end, ..gap };
    if !has_begun {
        let State { has_begun, outputs, .. } = state(host);
        (*has_begun, outputs.main) = (true, gap.source);
        defines::begin(host);
        device::begin(host, here)?;
    }
    if measures && (text_ends || names::has_boundary(host.written(gap))) {
        names::end_sizes(host, names::Boundary::Main, here)?;
    }
    if wraps && !text_ends { device::wrap_slot(host, here) } else { Ok(()) }
}

/// Parses text while a statement runs.
fn parse<T>(host: &mut dyn Host, text: Span, read: impl FnOnce(&mut Parser) -> T) -> T {
    host.reader().parse(text, |parser| {
        parser.skip_blanks();
        read(parser)
    })
}

/// An action for a hook, whose expressions `read` gives.
fn custom(
    parser: &mut Parser,
    run: Hook,
    read: impl FnOnce(&mut Parser) -> Result<Vec<Expr>>,
) -> Result<Action> {
    let (word, start) = (parser.operation_span(), parser.at);
    let exprs = read(parser)?;
    parser.hook(run, &exprs, if parser.at == start { word } else { parser.span_from(start) })
}

/// A value with limits, for a decision. While it is unknown, it is the least.
fn integer_in(host: &mut dyn Host, expr: Expr, what: &str, least: i64, most: i64) -> Result<i64> {
    let value = host.evaluate_integer(expr)?.unwrap_or(least);
    within(value, what, least, most).map_err(|why| Fault::new(expr.span, why))
}

fn within(value: i64, what: &str, least: i64, most: i64) -> Result<i64, String> {
    let outside = || format!("{what} must be {least} to {most}, but is {value}");
    (least..=most).contains(&value).then_some(value).ok_or_else(outside)
}

fn unsupported(span: Span, what: &str) -> Fault {
    Fault::new(span, format!("{what} is not supported"))
}
