//! The symbols that AS defines, and the functions that ask about a name. A program's own definition
//! of such a symbol hides it from then on.

use super::{addresses, names, operand, reading, state, tools};
use crate::extension::*;

type Getter = fn(&mut dyn Host, Span) -> Value;

fn text(text: impl Into<String>) -> Value {
    Value::Text(text.into().into())
}

#[rustfmt::skip]
const SYMBOLS: &[(&str, Getter)] = &[
    ("true liston macexp", |_, _| Value::fixed(1)),
    ("false casesensitive padding compmode z80syntax", |_, _| Value::fixed(0)),
    ("constpi", |_, _| Value::Real(std::f64::consts::PI)),
    ("floatmax", |_, _| Value::Real(f64::MAX)),
    ("version", |_, _| Value::fixed(0x142F)),
    ("architecture", |_, _| text("romsmith")),
    ("nestmax", |_, _| Value::fixed(256)),
    ("relaxed", |host, _| Value::fixed(reading(host.reader()).numbers.is_relaxed.into())),
    ("bigendian", |host, _| Value::fixed(reading(host.reader()).target.is_big_endian.into())),
    ("momcpuname", |host, _| text(&reading(host.reader()).target.name)),
    ("momcpu", |host, _| Value::fixed(reading(host.reader()).target.number())),
    ("mompass", |host, _| Value::fixed(if host.is_first_pass() { 1 } else { 2 })),
    ("momsegment", |host, _| text(addresses::SEGMENTS[reading(host.reader()).addresses.segment].0)),
    ("momsection", |host, _| {
        let name = state(host).sections.last().map(|it| it.name);
        text(host.reader().names.text(name.unwrap_or_default()).to_ascii_uppercase())
    }),
    ("momline", |host, span| Value::fixed(host.reader().sources.file_line(span).1 as i64)),
    ("momfile", |host, span| {
        let sources = &host.reader().sources;
        text(sources.get(sources.file(span.source)).path().file_name().unwrap_or_default().to_string_lossy())
    }),
    ("date", |host, _| {
        let date = host.reader().date();
        text(format!("{:02}/{:02}/{:02}", date.month, date.day, date.year.rem_euclid(100)))
    }),
    ("time", |host, _| {
        let date = host.reader().date();
        text(format!("{:02}:{:02}:{:02}", date.hour, date.minute, date.second))
    }),
];

pub fn all() -> impl Iterator<Item = (&'static str, Getter)> {
    SYMBOLS.iter().flat_map(|&(names, get)| names.split(' ').map(move |name| (name, get)))
}

pub fn value(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let index = host.integer(&arguments[0], span)?.unwrap_or(0);
    let Some((name, get)) = all().nth(index as usize) else { return Ok(Value::UNKNOWN) };
    state(host).names.predefined_uses |= 1 << index;
    if !host.options().defines.iter().any(|it| it.0.eq_ignore_ascii_case(name)) {
        return Ok(get(host, span));
    }
    let name = host.reader().names.intern(name);
    let setting = tools::named(host.reader(), name, names::VALUE, span);
    host.evaluate(setting)
}

/// Emits a hidden function of the name that is next.
pub fn emit_about_name(parser: &mut Parser, builtin: u16, start: usize) -> Result<()> {
    let name = parser.expect_word("a name")?.folded;
    parser.emit_constant(Value::Word(name));
    parser.emit_hidden(builtin, 1, start);
    Ok(())
}

/// The symbol that [`emit_about_name`] has named.
fn named(host: &mut dyn Host, argument: &Value, span: Span) -> Result<Name> {
    let &Value::Word(name) = argument else { return Ok(Name::EMPTY) };
    names::resolve(host, name, names::VALUE, Access::Ask, span)
}

pub fn is_used(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let name = named(host, &arguments[0], span)?;
    Ok(Value::fixed((host.last_use(name) == LastUse::ThisWalk).into()))
}

pub fn segment_of(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let name = named(host, &arguments[0], span)?;
    Ok(Value::fixed(entry(&mut state(host).names.segments, name).map_or(-1, i64::from)))
}

/// Reads the name that a directive defines among its arguments.
pub fn emit_defined_name(parser: &mut Parser) -> Result<()> {
    if operand::emit_name(parser, names::VALUE)? { Ok(()) } else { Err(parser.expected("a name")) }
}
