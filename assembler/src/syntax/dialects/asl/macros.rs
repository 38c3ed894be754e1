//! Textual macros and repeats, and the labels that are private to them.

use std::collections::HashMap;
use std::rc::Rc;

use super::{names, state, tools};
use crate::diagnostic::{Fault, Result, quoted};
use crate::expr::{Expr, Name, Value};
use crate::source::Span;
use crate::syntax::substitute::check_growth;
use crate::syntax::{Action, Context, Host, List, Macro, Parser};

#[derive(Default)]
pub struct Macros {
    /// By the span of the macro's parameters.
    signatures: HashMap<Span, Rc<Signature>>,
    /// By the depth of its frame, the expansion that was last started there.
    expansions: Vec<Expansion>,
    /// The text of the call that `SHIFT` is having expanded again.
    shifted: Option<String>,
}

#[derive(Default)]
struct Signature {
    /// Each with its default.
    parameters: Vec<(String, String)>,
    options: Options,
}

/// What the arguments in braces ask for.
#[derive(Clone, Copy, Default)]
struct Options {
    global_symbols: bool,
    takes_label: bool,
    is_public: bool,
}

#[derive(Default)]
struct Expansion {
    is_private: bool,
    /// Nothing if its text does not tell.
    labels: Option<Labels>,
    call: Option<Call>,
}

/// The labels that a text may define. Other names are not sought in its expansion.
#[derive(Default)]
struct Labels {
    /// Sorted.
    plain: Vec<Name>,
    has_temporaries: bool,
}

struct Call {
    body: Span,
    signature: Rc<Signature>,
    /// One for each parameter, and then any others.
    arguments: Vec<String>,
    /// The values of [`IMPLICIT`].
    implicit: [Option<String>; 4],
}

const IMPLICIT: [&str; 4] = ["allargs", "argcount", "attribute", "__label__"];

/// Passes over all arguments, and gives those that are not in braces.
fn split_options(parser: &mut Parser) -> Result<(Vec<Span>, Options)> {
    let (mut rest, mut options) = (Vec::new(), Options::default());
    for span in tools::arguments(parser) {
        let braced = parser.slice(span).strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        let option = braced.unwrap_or_default().trim().to_ascii_lowercase();
        let (name, is_on) = option.strip_prefix("no").map_or((&*option, true), |it| (it, false));
        match name.split(':').next().unwrap_or_default() {
            "globalsymbols" => options.global_symbols = is_on,
            "intlabel" => options.takes_label = is_on,
            "public" => options.is_public = is_on,
            "expand" | "expif" | "expmacro" | "exprest" | "export" => {}
            "global" => {
                return Err(Fault::new(span, "`{GLOBAL}` is not supported").help("use `{PUBLIC}`"));
            }
            _ => rest.push(span),
        }
    }
    Ok((rest, options))
}

/// An argument as it is inserted: on one line, and in capitals outside its strings.
fn inserted(parser: &mut Parser, span: Span) -> String {
    let mut text = String::with_capacity(span.range().len());
    parser.at = span.start as usize;
    while parser.at < span.end as usize {
        let (start, length, is_string) =
            (parser.at, text.len(), parser.string_end(parser.at).is_some());
        parser.skip_token();
        text.push_str(parser.slice(parser.span_from(start)));
        if !is_string {
            text[length..].make_ascii_uppercase();
        }
        let gap = parser.slice(parser.span(parser.token_end, parser.at.min(span.end as usize)));
        text.push_str(if gap.contains('\\') { " " } else { gap });
    }
    text
}

fn parameter_name(written: &str, span: Span) -> Result<String> {
    let is_name = written.starts_with(|c: char| c.is_ascii_alphabetic())
        && written.bytes().all(|it| it.is_ascii_alphanumeric());
    let message = || {
        format!("{} is no name for a parameter: it has only letters and digits", quoted(written))
    };
    is_name.then(|| written.into()).ok_or_else(|| Fault::new(span, message()))
}

fn read_signature(parser: &mut Parser) -> Result<Signature> {
    let (spans, options) = split_options(parser)?;
    if let Some(&span) = spans.get(usize::from(u8::MAX)) {
        return Err(Fault::new(span, format!("a macro is limited to {} parameters", u8::MAX)));
    }
    let parameter = |span: Span| {
        let written = parser.slice(span);
        let (name, default) = written.split_once('=').unwrap_or((written, ""));
        Ok((parameter_name(name.trim(), span)?, default.trim().to_owned()))
    };
    Ok(Signature { parameters: spans.into_iter().map(parameter).collect::<Result<_>>()?, options })
}

fn signature(context: &mut Context, header: Span) -> Rc<Signature> {
    if let Some(known) = state(context).macros.signatures.get(&header) {
        return known.clone();
    }
    let source = context.sources.get(header.source).clone();
    let read = read_signature(&mut Parser::new(context, &source, header)).unwrap_or_default();
    state(context).macros.signatures.entry(header).or_insert(Rc::new(read)).clone()
}

pub fn define(parser: &mut Parser) -> Result<Action> {
    parser.need_label()?;
    let start = parser.at;
    read_signature(parser)?;
    Ok(Action::Macro { parameters: List::default(), header: parser.span_from(start) })
}

pub fn takes_label(context: &mut Context, index: u32) -> bool {
    signature(context, context.macros[index as usize].header).options.takes_label
}

/// Hides the macros from this index on, unless they are public.
pub fn hide_from(host: &mut dyn Host, first: usize) -> Result<()> {
    let context = host.context();
    let count = context.macros.len();
    for index in first..count {
        if !signature(context, context.macros[index].header).options.is_public {
            let hidden = Macro { name: Name(0), parameters: Vec::new(), ..*context.macros[index] };
            context.macros[index] = Rc::new(hidden);
        }
    }
    if first >= count {
        return Ok(());
    }
    context.switch_core(context.core);
    host.charge(1_000 + count * 8)
}

pub fn expand(host: &mut dyn Host, definition: &Macro, text: Span) -> Result<String> {
    if let Some(text) = state(host.context()).macros.shifted.take() {
        return Ok(text);
    }
    let signature = signature(host.context(), definition.header);
    let body = definition.body.unwrap_or(definition.header);
    let call = tools::reread(host, text, |parser| bind(parser, signature, body))?;
    let expanded = expand_call(host, &call)?;
    begin(host, call.signature.options, &[&expanded], Some(call));
    Ok(expanded)
}

fn bind(parser: &mut Parser, signature: Rc<Signature>, body: Span) -> Result<Call> {
    let before = parser.source.text()[..parser.at].rsplit(['\n', '\r']).next().unwrap_or_default();
    let mut words = before.split([' ', '\t', ':']).filter(|it| !it.is_empty()).rev();
    let attribute = words.next().and_then(|it| it.split_once('.')).map(|it| it.1);
    let has_attributes = state(parser.context).target.family.has_attributes();
    let label = words.next().unwrap_or_default();

    let spans = tools::arguments(parser);
    let (parameters, mut has_keyword) = (&signature.parameters, false);
    let (mut arguments, mut all) = (vec![None; parameters.len().max(spans.len())], Vec::new());
    for (position, &span) in spans.iter().enumerate() {
        let text = inserted(parser, span);
        all.push(if parser.slice(span).contains(['\n', '\r']) {
            text.clone()
        } else {
            parser.slice(span).into()
        });
        let keyword =
            text.split_once('=').filter(|it| !it.1.starts_with('=')).and_then(|(name, value)| {
                let index =
                    parameters.iter().position(|it| it.0.eq_ignore_ascii_case(name.trim_end()));
                Some((index?, value.trim_start().to_owned()))
            });
        if let Some((index, value)) = keyword {
            has_keyword = true;
            if arguments[index].replace(value).is_some() {
                return Err(Fault::new(span, "this parameter already has an argument"));
            }
        } else if has_keyword {
            return Err(Fault::new(span, "after a keyword argument, all others must be named too"));
        } else {
            arguments[position] = Some(text).filter(|it| !it.is_empty());
        }
    }
    let defaults = parameters.iter().map(|it| it.1.as_str()).chain(std::iter::repeat(""));
    let arguments = arguments
        .into_iter()
        .zip(defaults)
        .map(|(it, default)| it.unwrap_or_else(|| default.into()));
    let implicit = [
        Some(all.join(",")),
        Some(spans.len().to_string()),
        attribute.or(has_attributes.then_some("")).map(String::from),
        signature.options.takes_label.then(|| label.into()),
    ];
    Ok(Call { body, arguments: arguments.collect(), signature, implicit })
}

fn expand_call(host: &mut dyn Host, call: &Call) -> Result<String> {
    let arguments = call.arguments.iter().map(String::as_str).chain(std::iter::repeat(""));
    let own = call.signature.parameters.iter().map(|it| it.0.as_str()).zip(arguments);
    let implicit = IMPLICIT.iter().zip(&call.implicit);
    let implicit = implicit.filter_map(|(name, value)| Some((*name, value.as_deref()?)));
    substitute(host, call.body, &own.chain(implicit).collect::<Vec<_>>())
}

/// Replaces names wherever no letter or digit adjoins them, even in strings and other names.
fn substitute(host: &mut dyn Host, body: Span, pairs: &[(&str, &str)]) -> Result<String> {
    host.charge(body.range().len() * pairs.len() / 32)?;
    let text = host.context().sources.text(body);
    let (bytes, mut out) = (text.as_bytes(), String::with_capacity(text.len() + 32));
    let is_part = |at: usize| at < bytes.len() && bytes[at].is_ascii_alphanumeric();
    let (mut at, mut copied) = (0, 0);
    while at < bytes.len() {
        let mut end = at;
        while is_part(end) {
            end += 1;
        }
        if bytes[at..].starts_with(b"__") && !is_part(at + IMPLICIT[3].len()) {
            end = bytes.len().min(at + IMPLICIT[3].len());
        }
        let word = &bytes[at..end];
        if end > at
            && let Some((_, value)) =
                pairs.iter().find(|it| it.0.as_bytes().eq_ignore_ascii_case(word))
        {
            out.extend([&text[copied..at], value]);
            copied = end;
            check_growth(&out, body, body)?;
        } else if !is_part(at) {
            end = at + 1;
        }
        at = end;
    }
    out.push_str(&text[copied..]);
    Ok(out)
}

/// Takes note of the expansion of these texts that is about to start.
fn begin(host: &mut dyn Host, options: Options, texts: &[&str], call: Option<Call>) {
    let (depth, is_private) = (host.depth(), !options.global_symbols);
    let context = host.context();
    let labels = labels_in(context, if is_private { texts } else { &[] });
    let is_unknown = labels.is_none();
    let expansions = &mut state(context).macros.expansions;
    expansions.resize_with(depth, Default::default);
    expansions.push(Expansion { is_private, labels, call });
    if is_unknown {
        forget_labels(context, depth);
    }
}

fn labels_in(context: &mut Context, texts: &[&str]) -> Option<Labels> {
    let mut labels = Labels::default();
    for line in texts.iter().flat_map(|text| text.split(['\n', '\r'])) {
        let code = line.trim_start();
        let end = code.bytes().position(|it| matches!(it, b' ' | b'\t' | b':' | b';' | b'='));
        let (first, rest) = code.split_at(end.unwrap_or(code.len()));
        if first.eq_ignore_ascii_case("include") {
            return None;
        }
        if first.is_empty() || code.len() < line.len() && !rest.starts_with(':') {
            continue;
        }
        let operation =
            rest.trim_start_matches([' ', '\t', ':']).split([' ', '\t']).next().unwrap_or_default();
        let is_named = |it: &&str| it.eq_ignore_ascii_case(operation);
        let is_set = is_named(&"set") && !rest.contains(',');
        if is_set || operation.starts_with('=') || ["equ", "eval", "label"].iter().any(is_named) {
            continue;
        }
        if first.contains('{') {
            return None;
        }
        if !first.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_') {
            labels.has_temporaries = true;
            continue;
        }
        let name = context.names.intern(first);
        let name = context.names.folded(name);
        if !std::mem::replace(&mut state(context).names.facts(name).may_be_private, true) {
            context.epoch += 1;
        }
        labels.plain.push(name);
    }
    labels.plain.sort_unstable();
    Some(labels)
}

fn may_hold(context: &mut Context, depth: usize, name: Name) -> bool {
    let is_temporary = context.names.text(name).contains([' ', '.']);
    let Expansion { is_private, labels, .. } = &state(context).macros.expansions[depth];
    let holds = |labels: &Labels| {
        if is_temporary {
            labels.has_temporaries
        } else {
            labels.plain.binary_search(&name).is_ok()
        }
    };
    *is_private && labels.as_ref().is_none_or(holds)
}

/// Has every name sought in an expansion.
fn forget_labels(context: &mut Context, depth: usize) {
    let state = state(context);
    state.macros.expansions[depth].labels = None;
    if !std::mem::replace(&mut state.names.any_may_be_private, true) {
        context.epoch += 1;
    }
}

/// How many of the noted expansions may still be running.
fn running(host: &mut dyn Host) -> usize {
    host.depth().min(state(host.context()).macros.expansions.len())
}

/// The labels of running expansions that a name may mean, the innermost first.
pub fn private_candidates(host: &mut dyn Host, name: Name) -> Result<Vec<Name>> {
    let (mut candidates, count) = (Vec::new(), running(host));
    for depth in (1..count).rev() {
        if let Some(serial) = host.expansion(depth)
            && may_hold(host.context(), depth, name)
        {
            candidates.push(names::private(host.context(), serial, name));
        }
        host.charge(2)?;
    }
    Ok(candidates)
}

/// The expansion that a label defined here is private to, if any.
pub fn hold_label(host: &mut dyn Host, name: Name) -> Option<u32> {
    (1..running(host)).rev().find_map(|depth| {
        let serial = host.expansion(depth)?;
        let context = host.context();
        let is_private = state(context).macros.expansions[depth].is_private;
        if is_private && !may_hold(context, depth, name) {
            forget_labels(context, depth);
        }
        is_private.then_some(serial)
    })
}

/// Drops the first argument, for the lines of the macro that remain.
pub fn shift(host: &mut dyn Host, _: &[Expr], _: Span, statement: Span) -> Result<()> {
    let depth = host.depth() - 1;
    let arguments = host.expansion(depth).and(host.macro_arguments());
    let call = state(host.context()).macros.expansions.get_mut(depth).and_then(|it| it.call.take());
    let (Some(arguments), Some(mut call)) = (arguments, call) else {
        return Err(Fault::new(statement, "`SHIFT` belongs in a macro, outside any repeat"));
    };
    call.arguments.drain(..call.arguments.len().min(1));
    call.implicit[0] = Some(call.arguments.join(","));
    call.implicit[1] = Some(call.arguments.len().to_string());
    host.charge(call.arguments.len())?;
    let text = expand_call(host, &call)?;
    forget_labels(host.context(), depth);
    let macros = &mut state(host.context()).macros;
    macros.expansions[depth].call = Some(call);
    macros.shifted = Some(text);
    host.expand_again(arguments)
}

/// Reads the one expression of a `REPT` or a `WHILE`, and takes note of the repeat.
fn begin_repeat(host: &mut dyn Host, text: Span, body: Span) -> Result<Expr> {
    let (expr, options) = tools::parse(host, text, |parser| {
        let (spans, options) = split_options(parser)?;
        let ([span], end) = (&spans[..], parser.at) else {
            return Err(Fault::new(text, "expected one expression"));
        };
        parser.at = span.start as usize;
        let expr = tools::value(parser)?;
        if expr.span.end < span.end {
            return Err(parser.expected("the end of the statement"));
        }
        parser.at = end;
        Ok((expr, options))
    })?;
    let source = host.context().sources.get(body.source).clone();
    begin(host, options, &[&source.text()[body.range()]], None);
    host.charge(body.range().len() / 8).map(|()| expr)
}

pub fn repeat(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let count = begin_repeat(host, text, body)?;
    let rounds = Value::fixed(tools::integer(host, count)?.unwrap_or(0).max(0));
    let rounds = tools::constant(host.context(), rounds, count.span);
    host.run(Action::Repeat(rounds), None, body)
}

pub fn repeat_while(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let condition = begin_repeat(host, text, body)?;
    host.run(Action::While(condition), None, body)
}

/// Reads the parameter of an `IRP` or an `IRPC`, and passes over the other arguments.
fn read_loop(parser: &mut Parser) -> Result<(String, Vec<Span>, Options)> {
    let (mut spans, options) = split_options(parser)?;
    if spans.len() < 2 {
        return Err(parser.expected("a parameter, and what it is to stand for"));
    }
    let first = spans.remove(0);
    Ok((parameter_name(parser.slice(first), first)?, spans, options))
}

fn repeat_over(
    host: &mut dyn Host,
    name: &str,
    items: &[String],
    options: Options,
    body: Span,
) -> Result<()> {
    let mut texts = Vec::new();
    for item in items {
        let text = substitute(host, body, &[(name, item)])?;
        host.charge(16 + text.len() / 4)?;
        texts.push(text);
    }
    begin(host, options, &texts.iter().map(String::as_str).collect::<Vec<_>>(), None);
    host.repeat_texts(texts, body)
}

pub fn over_arguments(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let (name, spans, options) = tools::parse(host, text, read_loop)?;
    let items: Vec<_> =
        tools::reread(host, text, |parser| spans.iter().map(|&it| inserted(parser, it)).collect());
    repeat_over(host, &name, &items, options, body)
}

pub fn over_characters(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let (name, spans, options) = tools::parse(host, text, read_loop)?;
    let expr = tools::reread(host, spans[0], |parser| parser.expression())?;
    if expr.span.end < spans[spans.len() - 1].end {
        return Err(Fault::new(text, "`IRPC` takes a parameter and one string"));
    }
    let value = host.evaluate(expr)?;
    if value.is_unknown() {
        return host.integer(&value, text).map(drop);
    }
    // The character will stand between quotes, where it must not end the string or the line.
    let spelt = |c: char| match c {
        '\\' | '\'' | '"' | '\0'..='\x1F' => format!("\\x{:02x}", c as u8),
        _ => c.into(),
    };
    let items: Vec<_> = host.string(&value, expr.span)?.chars().map(spelt).collect();
    repeat_over(host, &name, &items, options, body)
}
