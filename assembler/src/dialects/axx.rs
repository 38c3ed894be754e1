//! axx's own source syntax. The pattern file's format decides the directives, and its core reads
//! every expression, since those are 128 bits wide and can name the file's symbols.

use crate::extension::*;

/// The syntax with a pattern file in the colon format.
pub static AXX: Dialect = Dialect {
    case_sensitive: true,
    directives: &[
        (".equ", EQU),
        (".org", ORG),
        (".align", Directive::new(align)),
        (".ascii", Directive::new(|p| ascii(p, ""))),
        (".asciz", Directive::new(|p| ascii(p, "\0"))),
        (".zero", Directive::new(|p| space(p, 1, Some(0)))),
        (".resb", Directive::new(|p| space(p, 1, None))),
        (".resw", Directive::new(|p| space(p, 2, None))),
        (".resd", Directive::new(|p| space(p, 4, None))),
        (".resq", Directive::new(|p| space(p, 8, None))),
        (".include", INCLUDE),
        (".section .segment .endsection .endsegment .export .global", IGNORED),
        (".extern .reloctype .labelc", REFUSED),
    ],
    reserves_words: true,
    ..BOTH
};

static WITH_COLUMNS: Dialect = Dialect { directives: &[("equ", EQU), ("org", ORG)], ..BOTH };

const BOTH: Dialect = Dialect {
    name: "axx",
    cpu_tags: &["axx"],
    for_cpu: Some(for_cpu),
    classes: Classes::new("_.", "", "", ";"),
    quotes: &[QUOTE],
    builtins: &[builtin(0, "", evaluate), builtin(0, "", boundary)],
    labels: Labels::WithColon,
    fill: 0,
    overlap: Overlap::Overwrite,
    ..Dialect::COMMON
};

/// The indexes of the built-in functions, which a source cannot name.
const EVALUATE: u16 = 0;
const BOUNDARY: u16 = 1;

const QUOTE: Quote = escaping(b'"', escape);
/// Sizes count the CPU's words, whatever their width.
const ONE_UNIT: u8 = 1;

const EQU: Directive = Directive::new(|p| {
    p.need_label()?;
    let name = p.label.map(|label| p.slice(label.span));
    let (value, steps) = read(p, name)?;
    let Some(steps) = steps else {
        return Ok(Action::Define { kind: Definition::Constant, value });
    };
    let estimate = emit_estimate(p, value, &steps);
    let label = p.label.take().unwrap_or_default();
    p.hook(define, &[label, value, estimate], value.span)
})
.naming(Naming::Always);

const ORG: Directive = Directive::new(|p| {
    let address = expression(p)?;
    let pads = p.eat(b',');
    if pads && !p.eat_token("p") {
        return Err(p.expected("`p`"));
    }
    p.hook(if pads { pad_to } else { move_to }, &[address], address.span)
});

fn for_cpu(cpu: &mut dyn Cpu) -> Result<&'static Dialect, String> {
    let reader = cpu.expression_reader();
    let reader = reader.ok_or("the `axx` syntax needs a pattern file as its `cpu`: `NAME.axx`")?;
    Ok(if reader.has_dotted_directives() { &AXX } else { &WITH_COLUMNS })
}

fn core(reader: &mut Reader, span: Span) -> Result<&mut dyn ExpressionReader> {
    let reader = reader.cpu_mut().core.expression_reader();
    reader.ok_or_else(|| Fault::new(span, "the CPU is not a pattern file"))
}

fn expression(parser: &mut Parser) -> Result<Expr> {
    read(parser, None).map(|it| it.0)
}

/// Has the core read an expression, which may be the value of the constant `name`. Its code is the
/// form, the address, each label, and a call. One with labels may have an estimate too.
fn read(parser: &mut Parser, name: Option<&str>) -> Result<(Expr, Option<Vec<Estimate>>)> {
    let (first, start) = (parser.reader.code.ops.len(), parser.at);
    let span = parser.raw_rest()?;
    let text = parser.slice(span);
    let read = core(parser.reader, span)?.read(text, name);
    let read = read.map_err(|why| Fault::new(span, why))?;
    parser.emit(Op::Number(read.form.0 as i64));
    parser.emit(match read.reads_address {
        true => Op::System { which: System::Address, at: span.start },
        false => Op::Number(0),
    });
    for label in &read.labels {
        let at = |offset| start + offset;
        parser.emit_symbol(&text[label.clone()], parser.span(at(label.start), at(label.end)));
    }
    parser.emit_hidden(EVALUATE, 2 + read.labels.len(), span.end as usize);
    parser.at = start;
    parser.advance(text[..read.length].trim_end().len());
    Ok((parser.finish_expr(first, start), read.estimate.filter(|_| !read.labels.is_empty())))
}

fn emit_estimate(parser: &mut Parser, exact: Expr, steps: &[Estimate]) -> Expr {
    let ops = &mut parser.reader.code.ops;
    let (start, address) = (ops.len() as u32, exact.start as usize + 1);
    for &step in steps {
        ops.push(match step {
            Estimate::Number(number) => Op::Number(number),
            Estimate::Address => ops[address],
            Estimate::Label(index) => ops[address + 1 + index],
            Estimate::Unary(op) => Op::Unary(op),
            Estimate::Binary(op) => Op::Binary { op, level: 0, at: exact.span.start },
        });
    }
    Expr { start, end: ops.len() as u32, ..exact }
}

/// Defines a constant by its estimate, unless the core gives another value. The assembler resolves a
/// whole chain of estimates between two passes, where the core would need a pass for each link.
fn define(host: &mut dyn Host, Given { exprs, body, .. }: Given) -> Result<()> {
    let (label, exact, estimate) = (exprs[0], exprs[1], exprs[2]);
    let agree = match (host.evaluate(exact), host.evaluate(estimate)) {
        (Ok(exact), Ok(estimate)) => {
            host.integer(&exact, body)? == host.integer(&estimate, body)?
        }
        _ => false,
    };
    let value = if agree { estimate } else { exact };
    host.run(Action::Define { kind: Definition::Constant, value }, Some(label), body)
}

/// The value of an expression, given its form, the address and its labels.
fn evaluate(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let numbers = arguments.iter().map(|it| Ok(host.integer(it, span)?.unwrap_or(0)));
    let numbers = numbers.collect::<Result<Vec<_>>>()?;
    host.charge(span.range().len() + 64)?;
    let core = core(host.reader(), span)?;
    let value = core.evaluate(Form(numbers[0] as u64), numbers[1], &numbers[2..]);
    if core.has_new_wide_constant() {
        host.tape().watch();
    }
    value.map(Value::fixed).map_err(|why| Fault::new(span, why))
}

fn align(parser: &mut Parser) -> Result<Action> {
    let to = parser.expr_of(|parser| {
        let count = if parser.at_end() { 0 } else { expression(parser).map(|_| 1)? };
        parser.emit_hidden(BOUNDARY, count, parser.at);
        Ok(())
    })?;
    Ok(Action::Align { to, value: None })
}

/// The last boundary that an `.align` gave.
#[derive(Default)]
struct LastBoundary(Option<i64>);

/// The boundary of an `.align`: the one given, or else the last that was, or else 16.
fn boundary(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let given = arguments.first().map(|it| host.integer(it, span)).transpose()?.flatten();
    let LastBoundary(last) = host.state();
    *last = given.or(*last);
    Ok(Value::fixed(last.unwrap_or(16)))
}

fn space(parser: &mut Parser, units: i64, value: Option<i64>) -> Result<Action> {
    let count = expression(parser)?;
    let count = parser.combine(count, Binary::Multiply, units);
    let value = value.map(|value| parser.reader.single(Op::Number(value), count.span));
    Ok(Action::Space { bits: ONE_UNIT, count, value })
}

fn ascii(parser: &mut Parser, end: &str) -> Result<Action> {
    let (start, mut text) = (parser.at, String::new());
    ensure!(parser.peek() == QUOTE.mark, parser.expected("a string in double quotes"));
    parser.string(QUOTE, &mut text)?;
    let item = parser.text_from(start, text + end)?;
    let items = parser.list_of(&[item]);
    Ok(Action::Data { size: DataSize::Bits(ONE_UNIT), items, strings: Strings::Bytes })
}

/// A backslash that starts no escape stands for itself.
fn escape(text: &str, out: &mut String) -> Option<usize> {
    let first = text.chars().next().unwrap_or_default();
    let (digits, code) = leading_digits(text.get(1..).unwrap_or_default(), 16, 2);
    let (character, length) = match first {
        '0' => ('\0', 1),
        't' | 'n' | 'r' => (control_character(first)?, 1),
        '\\' | '"' => (first, 1),
        'x' | 'X' if digits > 0 => (raw_byte(code as u8), 1 + digits),
        _ => ('\\', 0),
    };
    out.push(character);
    Some(length)
}

/// `.org address`. Unlike other syntaxes', its label is the address before the move.
fn move_to(host: &mut dyn Host, given: Given) -> Result<()> {
    host.set_origin(Origin::Absolute, given.exprs[0], given.body)
}

/// `.org address,p`, which writes the fill up to an address that lies ahead.
fn pad_to(host: &mut dyn Host, given: Given) -> Result<()> {
    let (here, there) = (host.here(), host.evaluate(given.exprs[0])?);
    match (host.integer(&here, given.text)?, host.integer(&there, given.text)?) {
        (Some(here), Some(there)) if there > here => {
            let count = host.reader().single(Op::Number(there.saturating_sub(here)), given.text);
            let fill = Op::System { which: System::Fill, at: given.text.start };
            let value = Some(host.reader().single(fill, given.text));
            host.run(Action::Space { bits: ONE_UNIT, count, value }, None, given.body)
        }
        _ => move_to(host, given),
    }
}
