//! The syntax of Macro Assembler AS 1.42.

mod addresses;
mod builtins;
mod charsets;
mod conditions;
mod data;
mod directives;
mod floats;
mod head;
mod instructions;
mod macros;
mod names;
mod numbers;
mod operand;
mod predefined;
mod repeats;
mod sections;
mod structures;
mod symbols;
mod targets;
mod tools;

use crate::extension::{Binary::*, *};

pub static AS: Dialect = TABLES;

/// For the operands of an instruction in which a dot comes before the number of a bit.
static WITHOUT_DOTS: Dialect =
    Dialect { classes: Classes::new("_", "", "", ";"), reals: Reals::None, ..TABLES };

#[rustfmt::skip]
const TABLES: Dialect = Dialect {
    name: "as",
    cpu_tags: &["as"],
    classes: Classes::new("_.", "", "", ";").with("\\", Classes::MAYBE_BLANK),
    quotes: &[escaping(b'"', operand::escape), escaping(b'\'', operand::escape)],
    binary: &[
        ("+", Add, 5), ("-", Subtract, 5), ("*", Multiply, 6), ("/", Divide, 6), ("#", Remainder, 6),
        ("<<", ShiftLeft, 12), (">>", ShiftRight, 12), ("><", Mirror, 11),
        ("&&", Both, 4), ("&", And, 10), ("||", Either, 3), ("|", Or, 9),
        ("==", Equal, 1), ("=", Equal, 1), ("<>", NotEqual, 1), ("!=", NotEqual, 1),
        ("<=", LessOrEqual, 1), ("<", Less, 1), (">=", GreaterOrEqual, 1), (">", Greater, 1),
        ("!!", OnlyOne, 2), ("!", Xor, 8), ("^", Power, 7),
    ],
    prefix: &[
        ("-", Unary::Negate, 5), ("+", Unary::Plus, 5), ("~~", Unary::Not, 13), ("~", Unary::Complement, 13),
    ],
    short_circuits: true,
    operator: builtins::text_operator,
    builtins: builtins::BUILTINS,
    operand: operand::operand,
    operand_first: &[true; 256],
    own_name: names::resolve,
    directives: directives::DIRECTIVES,
    dotted_directives: true,
    labels: Labels::Hook(head::head),
    macros: Macros::Text(macros::expand),
    before_source: targets::start,
    reals: Reals::Apart,
    characters: Characters::FirstHighest(4),
    overlap: Overlap::Overwrite,
    ..Dialect::COMMON
};

/// What directives have set up that decides how a line is read.
#[derive(Default)]
struct Reading {
    target: targets::Target,
    numbers: numbers::Numbers,
    /// By the name.
    words: Vec<names::Word>,
    /// By the span of each macro's parameters.
    signatures: BTreeMap<Span, Rc<macros::Signature>>,
    structures: structures::Structures,
    addresses: addresses::Addresses,
    charsets: charsets::Charsets,
}

/// All else that statements have set up in this walk.
#[derive(Default)]
struct State {
    /// What `SAVE` has put aside.
    saved: Vec<targets::Saved>,
    names: names::Names,
    sections: Vec<sections::Section>,
    switches: Vec<conditions::Switch>,
    symbols: symbols::Symbols,
    /// How many calls of `VAL` are running.
    evaluations: u32,
}

#[inline(always)]
fn reading(reader: &Reader) -> &Reading {
    reader.own()
}

fn change(reader: &mut Reader) -> &mut Reading {
    reader.change_own()
}

#[inline(always)]
fn state(host: &mut dyn Host) -> &mut State {
    host.state()
}
