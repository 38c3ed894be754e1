//! The symbols that AS defines, and the functions that ask about a name. A program's own definition
//! of such a symbol hides it from then on.

use super::{addresses, builtins, names, operand, state, tools};
use crate::extension::{Host, Parser, Result, Span, Value};

type Getter = fn(&mut dyn Host, Span) -> Value;

fn text(text: impl Into<String>) -> Value {
    Value::Text(text.into().into())
}

#[rustfmt::skip]
const SYMBOLS: &[(&str, Getter)] = &[
    ("true", |_, _| Value::fixed(1)),
    ("false", |_, _| Value::fixed(0)),
    ("constpi", |_, _| Value::Real(std::f64::consts::PI)),
    ("floatmax", |_, _| Value::Real(f64::MAX)),
    ("version", |_, _| Value::fixed(0x142F)),
    ("architecture", |_, _| text("romsmith")),
    ("casesensitive", |_, _| Value::fixed(0)),
    ("padding", |_, _| Value::fixed(0)),
    ("compmode", |_, _| Value::fixed(0)),
    ("z80syntax", |_, _| Value::fixed(0)),
    ("liston", |_, _| Value::fixed(1)),
    ("macexp", |_, _| Value::fixed(1)),
    ("nestmax", |_, _| Value::fixed(256)),
    ("relaxed", |host, _| Value::fixed(state(host.context()).numbers.is_relaxed.into())),
    ("bigendian", |host, _| Value::fixed(state(host.context()).target.is_big_endian.into())),
    ("momcpuname", |host, _| text(&state(host.context()).target.name)),
    ("momcpu", |host, _| Value::fixed(state(host.context()).target.number())),
    ("mompass", |host, _| Value::fixed(if host.is_first_pass() { 1 } else { 2 })),
    ("momsegment", |host, _| text(addresses::SEGMENTS[state(host.context()).addresses.segment].0)),
    ("momsection", |host, _| {
        let name = state(host.context()).sections.last().map(|it| it.name);
        text(host.context().names.text(name.unwrap_or_default()).to_ascii_uppercase())
    }),
    ("momline", |host, span| Value::fixed(host.context().sources.file_line(span).1 as i64)),
    ("momfile", |host, span| {
        let sources = &host.context().sources;
        text(sources.get(sources.file(span.source)).path().file_name().unwrap_or_default().to_string_lossy())
    }),
    ("date", |host, _| {
        let date = host.context().date();
        text(format!("{:02}/{:02}/{:02}", date.month, date.day, date.year.rem_euclid(100)))
    }),
    ("time", |host, _| {
        let date = host.context().date();
        text(format!("{:02}:{:02}:{:02}", date.hour, date.minute, date.second))
    }),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    SYMBOLS.iter().map(|it| it.0)
}

pub fn value(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let index = host.integer(&arguments[0], span)?.unwrap_or(0);
    let (name, get) = SYMBOLS[index as usize];
    if !host.options().defines.iter().any(|it| it.0.eq_ignore_ascii_case(name)) {
        return Ok(get(host, span));
    }
    let name = host.context().names.intern(name);
    let setting = tools::named(host.context(), name, names::VALUE, span);
    host.evaluate(setting)
}

/// Emits a call of a function whose argument is a name and not its value, if this is one.
pub fn emit_inquiry(parser: &mut Parser, function: &str, start: usize) -> Result<bool> {
    let builtin = match function {
        "symtype" => builtins::SEGMENT_OF,
        "assumedval" => builtins::ASSUMED,
        _ => return Ok(false),
    };
    parser.advance(1);
    emit_about_name(parser, builtin, start)?;
    parser.expect(b')').map(|()| true)
}

/// Emits a hidden function of the name that is next.
pub fn emit_about_name(parser: &mut Parser, builtin: u16, start: usize) -> Result<()> {
    let name = parser.expect_word("a name")?.folded;
    parser.emit_constant(Value::Word(name));
    builtins::emit_hidden(parser, builtin, 1, start);
    Ok(())
}

/// What is known of the symbol that [`emit_about_name`] has named.
pub fn facts_of(host: &mut dyn Host, argument: &Value, span: Span) -> Result<names::Facts> {
    let Value::Word(name) = *argument else { return Ok(Default::default()) };
    let full = names::find(host, name, span)?;
    Ok(*state(host.context()).names.facts(full))
}

/// Reads the name that a directive defines among its arguments.
pub fn emit_defined_name(parser: &mut Parser) -> Result<()> {
    if operand::emit_name(parser, names::VALUE)? { Ok(()) } else { Err(parser.expected("a name")) }
}
