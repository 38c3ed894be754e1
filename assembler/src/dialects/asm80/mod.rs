//! The syntax of ASM80, the assembler of the online IDE of that name.

mod data;
mod expression;
mod macros;
mod survey;

use crate::extension::{Binary::*, *};

#[rustfmt::skip]
pub static ASM80: Dialect = Dialect {
    name: "asm80",
    cpu_tags: &["asm80"],
    classes: Classes::new("_", "", ".@", ";"),
    numbers: NumberRules {
        prefixes: &[("$", 16), ("0x", 16), ("%", 2), ("0b", 2), ("0o", 8)],
        suffixes: &[(b'h', 16), (b'b', 2), (b'o', 8), (b'q', 8)],
        ..NumberRules::DECIMAL
    },
    quotes: &[escaping(b'"', expression::escape), escaping(b'\'', expression::escape)],
    binary: &[
        ("+", Add, 2), ("-", Subtract, 2), ("||", Join, 2), ("*", Multiply, 3),
        ("/", Quotient, 4), ("%", Remainder, 4), ("#", Remainder, 4), ("^", Power, 5), ("&", And, 6), ("|", Or, 7),
        ("=", Equal, 1), ("!=", NotEqual, 1),
        ("?<=", LessOrEqual, 1), ("?<", Less, 1), ("?>=", GreaterOrEqual, 1), ("?>", Greater, 1),
    ],
    prefix: &[("-", Unary::Negate, 4), ("+", Unary::Plus, 4), ("<", Unary::Low, 8), (">", Unary::High, 8)],
    operator: expression::text_operator,
    builtins: expression::BUILTINS,
    operand: expression::operand,
    prefixed_name,
    directives: &[
        ("equ =", Directive::new(|p| definition(p, Definition::Constant)).naming(Naming::Always)),
        (".set :=", Directive::new(|p| definition(p, Definition::Set)).naming(Naming::Always)),
        ("org", Directive::new(|p| address(p, |host, given| change_address(host, given, Origin::Absolute)))),
        (".phase", Directive::new(|p| address(p, |host, given| change_address(host, given, Origin::Phase)))),
        (".dephase", Directive::new(|p| p.hook(dephase, &[], p.operation_span()))),
        ("db defb .byte fcb", data::BYTES), ("dw defw .word fdb", data::WORDS), ("dd", data::LONGS),
        ("df", data::SINGLES), ("dff", data::DOUBLES), ("dfzxs", data::SPECTRUM_REALS),
        ("fcc", data::FCC), (".cstr", data::CSTR), (".pstr", data::PSTR), (".istr", data::ISTR),
        ("ds defs defm .res rmb", DS), ("fill", data::FILL), ("bsz zmb", BSZ), ("align", ALIGN),
        ("if", Directive::new(|p| p.condition(|p| expression::whole(p).map(drop), true)).role(Role::If)),
        ("ifn", Directive::new(|p| p.condition(|p| expression::whole(p).map(drop), false)).role(Role::If)),
        ("ifdef", IFDEF), ("ifndef", IFNDEF), ("else", ELSE), ("endif", ENDIF),
        (".error", Directive::new(|p| p.plain_message(Severity::Error))),
        (".include", survey::INCLUDE), (".incbin", INCBIN),
        (".macro", macros::MACRO), (".rept", REPT), (".endm", ENDM),
        (".block", Directive::new(|p| { p.rest_of_statement(); Ok(Action::Begin(Block::Private)) })),
        (".endblock", Directive::new(|_| Ok(Action::End(Block::Private)))),
        (".cseg .dseg .eseg .bsseg .zpseg .heapseg", Directive::new(|p| Ok(segment(p.operation_span())))),
        (".segment", Directive::new(|p| p.plain_text("the name of a segment").map(|it| segment(it.span)))),
        (".ent", ENTRY),
        (".cpu", Directive::new(cpu)),
        (".pragma", survey::PRAGMA),
        ("end .engine .binfrom .binto .file .loc .debuginfo .macpack .feature .setcpu", IGNORED),
        (".export .extern .frame .frame_indirect .setphase .zeropage", REFUSED),
    ],
    dotted_directives: true,
    labels: Labels::ByPosition { alone: Alone::Nowhere },
    loose_parentheses: true,
    macros: Macros::Text(macros::expand),
    before_source: survey::survey,
    reals: Reals::Cut,
    characters: Characters::FirstHighest(4),
    charset: Some(Encoding::ISO_8859_1),
    fill: 0,
    overlap: Overlap::Overwrite,
    ..Dialect::COMMON
};

/// What a walk keeps.
#[derive(Default)]
struct State {
    /// `.pragma float`: an expression keeps its fraction.
    keeps_fractions: bool,
    is_in_phase: bool,
    macro_calls: u64,
    /// The files that have been searched for macros and pragmas.
    surveyed: HashSet<SourceId>,
    /// The blocks that have been included, each by its file and its name.
    blocks: HashSet<(SourceId, String)>,
}

/// `@name` is `name` outside all blocks.
fn prefixed_name(parser: &mut Parser, reference: Reference) -> Reference {
    let names = &mut parser.reader.names;
    match names.text(reference.name).strip_prefix('@').map(String::from) {
        Some(name) => Reference { kind: NameKind::Global, name: names.intern(&name), ..reference },
        None => reference,
    }
}

fn definition(parser: &mut Parser, kind: Definition) -> Result<Action> {
    parser.need_label()?;
    Ok(Action::Define { kind, value: expression::whole(parser)? })
}

/// As a hook, a change of address leaves the statement's label at the address before it.
fn address(parser: &mut Parser, run: Hook) -> Result<Action> {
    let (text, address) = (parser.operation_span(), parser.expression()?);
    parser.hook(run, &[address], text)
}

fn change_address(host: &mut dyn Host, given: Given, kind: Origin) -> Result<()> {
    let state = host.state::<State>();
    if state.is_in_phase {
        let fault = Fault::new(given.text, "the address cannot be set inside a `.phase`");
        return Err(fault.help("put `.dephase` before it"));
    }
    state.is_in_phase = kind == Origin::Phase;
    host.set_origin(kind, given.exprs[0], given.text)
}

fn dephase(host: &mut dyn Host, given: Given) -> Result<()> {
    host.state::<State>().is_in_phase = false;
    host.run(Action::Dephase, None, given.text)
}

fn segment(text: Span) -> Action {
    let run = |host: &mut dyn Host, given: Given| {
        let name = host.written(given.text).trim_matches(['.', '"', '\'']).to_ascii_lowercase();
        let counter = if name == "cseg" { Name::EMPTY } else { host.reader().names.intern(&name) };
        let space = if name == "bsseg" { Space::Apart } else { Space::Image };
        host.relocate(Move::Counter(counter, space), [None; 2], given.text)
    };
    Action::Custom { run, arguments: List::default(), text }
}

/// The `cpu` setting wins, as the file's extension does in ASM80.
fn cpu(parser: &mut Parser) -> Result<Action> {
    let name = parser.plain_text("the name of a CPU")?;
    let has_cpu = !parser.reader.description().name.is_empty();
    Ok(if has_cpu { Action::None } else { Action::Cpu { name, yields: false } })
}
