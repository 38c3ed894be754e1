//! Textual macros: their parameters, their arguments and the text of a call.

use std::collections::HashMap;
use std::rc::Rc;

use super::expansions::{begin, forget_labels};
use super::{state, tools};
use crate::extension::{
    Action, Context, Expr, Fault, Host, List, Macro, Name, Parser, Result, Span, check_growth,
    quoted,
};

#[derive(Default)]
pub struct Macros {
    /// By the span of the macro's parameters.
    signatures: HashMap<Span, Rc<Signature>>,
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
pub struct Options {
    pub global_symbols: bool,
    takes_label: bool,
    is_public: bool,
}

pub struct Call {
    body: Span,
    signature: Rc<Signature>,
    /// One for each parameter, and then any others.
    arguments: Vec<String>,
    /// The values of [`IMPLICIT`].
    implicit: [Option<String>; 4],
}

const IMPLICIT: [&str; 4] = ["allargs", "argcount", "attribute", "__label__"];

/// Passes over all arguments, and gives those that are not in braces.
pub fn split_options(parser: &mut Parser) -> Result<(Vec<Span>, Options)> {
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
pub fn inserted(parser: &mut Parser, span: Span) -> String {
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

pub fn parameter_name(written: &str, span: Span) -> Result<String> {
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
    let call = host.context().parse(text, |parser| bind(parser, signature, body))?;
    host.charge(call.arguments.len() * 32 + text.range().len())?;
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
pub fn substitute(host: &mut dyn Host, body: Span, pairs: &[(&str, &str)]) -> Result<String> {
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

/// Drops the first argument, for the lines of the macro that remain.
pub fn shift(host: &mut dyn Host, _: &[Expr], _: Span, statement: Span) -> Result<()> {
    let depth = host.depth() - 1;
    let arguments = host.expansion(depth).and(host.macro_arguments());
    let call = state(host.context()).expansions.get_mut(depth).and_then(|it| it.call.take());
    let (Some(arguments), Some(mut call)) = (arguments, call) else {
        return Err(Fault::new(statement, "`SHIFT` belongs in a macro, outside any repeat"));
    };
    call.arguments.drain(..call.arguments.len().min(1));
    call.implicit[0] = Some(call.arguments.join(","));
    call.implicit[1] = Some(call.arguments.len().to_string());
    host.charge(call.arguments.len())?;
    let text = expand_call(host, &call)?;
    forget_labels(host.context(), depth);
    let state = state(host.context());
    (state.expansions[depth].call, state.macros.shifted) = (Some(call), Some(text));
    host.expand_again(arguments)
}
