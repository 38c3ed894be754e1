//! Textual macros: their parameters, their arguments and the text of a call.

use super::targets::Family;
use super::{change, reading, tools};
use crate::extension::*;

#[derive(Default)]
pub struct Signature {
    parameters: Rc<[String]>,
    defaults: Vec<String>,
    options: Options,
}

/// What the arguments in braces ask for.
#[derive(Clone, Copy, Default)]
pub struct Options {
    global_symbols: bool,
    takes_label: bool,
    is_public: bool,
}

impl Options {
    /// The names that are private to each expansion.
    pub fn holds(self) -> Option<Holds> {
        (!self.global_symbols).then_some(Holds::Labels)
    }
}

/// Names are replaced wherever no letter or digit adjoins them, even in strings and other names.
const TEXT: TextRules = TextRules {
    words: None,
    ignores_case: true,
    words_in_strings: Some(Classes::new("0123456789", "", "", "")),
    has_escapes: false,
    joining: Joining::None,
};
const LABEL: &str = "__label__";

/// Passes over all arguments, and gives those that are not in braces.
pub fn split_options(parser: &mut Parser) -> Result<(Vec<TextArgument>, Options)> {
    let (mut rest, mut options) = (Vec::new(), Options::default());
    for argument in tools::arguments(parser) {
        let span = argument.span;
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
            _ => rest.push(argument),
        }
    }
    Ok((rest, options))
}

pub fn parameter_name(written: &str, span: Span) -> Result<String> {
    let is_name = written.starts_with(|c: char| c.is_ascii_alphabetic())
        && written.bytes().all(|it| it.is_ascii_alphanumeric());
    let why = "it has only letters and digits";
    ensure!(is_name, span, "{} is no name for a parameter: {why}", quoted(written));
    Ok(written.into())
}

fn read_signature(parser: &mut Parser) -> Result<Signature> {
    let (written, options) = split_options(parser)?;
    if let Some(&TextArgument { span, .. }) = written.get(usize::from(u8::MAX)) {
        bail!(span, "a macro is limited to {} parameters", u8::MAX);
    }
    let parameter = |TextArgument { span, .. }| {
        let written = parser.slice(span);
        let (name, default) = written.split_once('=').unwrap_or((written, ""));
        Ok((parameter_name(name.trim(), span)?, default.trim().to_owned()))
    };
    let (names, defaults): (Vec<_>, _) =
        written.into_iter().map(parameter).collect::<Result<_>>()?;
    Ok(Signature { parameters: names.into(), defaults, options })
}

fn signature(reader: &mut Reader, header: Span) -> Rc<Signature> {
    if let Some(known) = reading(reader).signatures.get(&header) {
        return known.clone();
    }
    let read = reader.parse(header, read_signature).unwrap_or_default();
    change(reader).signatures.entry(header).or_insert(Rc::new(read)).clone()
}

pub fn define(parser: &mut Parser) -> Result<Action> {
    parser.need_label()?;
    let start = parser.at;
    read_signature(parser)?;
    Ok(Action::Macro { parameters: List::default(), header: parser.span_from(start) })
}

pub fn takes_label(reader: &mut Reader, index: u32) -> bool {
    signature(reader, reader.macro_at(index).header).options.takes_label
}

/// Forgets the macros from this index on, unless they are public.
pub fn forget_from(reader: &mut Reader, first: u32) {
    reader.budget.charge(8 * (reader.macro_count() - first) as usize);
    for index in first..reader.macro_count() {
        if !signature(reader, reader.macro_at(index).header).options.is_public {
            reader.forget_macro(index);
        }
    }
}

pub fn expand(host: &mut dyn Host, definition: &Macro, text: Span) -> Result<Expansion> {
    let signature = signature(host.reader(), definition.header);
    let given = tools::argument_rules(host.reader()).split(host, text)?;
    let call = host.reader().parse(text, |parser| bind(parser, definition, &signature, given))?;
    text_of(host, &call).map(|text| (call, Some(text)))
}

fn bind(
    parser: &mut Parser,
    definition: &Macro,
    signature: &Signature,
    given: Vec<TextArgument>,
) -> Result<MacroCall> {
    let (operation, label) = words_before(parser);
    let attribute = operation.bytes().position(|it| it == b'.').map(|dot| &operation[dot + 1..]);
    let has_attributes = reading(parser.reader).target.family == Family::Motorola;

    let (parameters, count, mut has_keyword) = (&signature.parameters, given.len(), false);
    let (mut arguments, mut all) = (vec![None; parameters.len().max(count)], String::new());
    all.reserve(parser.end - parser.at);
    for (position, TextArgument { span, text }) in given.into_iter().enumerate() {
        let written = parser.slice(span);
        let is_continued = written.bytes().any(|it| matches!(it, b'\n' | b'\r'));
        all.extend((position > 0).then_some(','));
        all.push_str(if is_continued { &text } else { written });
        if let Some((index, value)) = keyword(&text, parameters) {
            has_keyword = true;
            if arguments[index].replace(value.to_owned()).is_some() {
                bail!(span, "this parameter already has an argument");
            }
        } else if has_keyword {
            bail!(span, "after a keyword argument, all others must be named too");
        } else {
            arguments[position] = Some(text).filter(|it| !it.is_empty());
        }
    }
    let or_default = |(index, given): (usize, Option<String>)| {
        given.or_else(|| signature.defaults.get(index).cloned()).unwrap_or_default()
    };
    let arguments = arguments.into_iter().enumerate().map(or_default).collect();
    let mut implicit = vec![("allargs".into(), all), ("argcount".into(), count.to_string())];
    if let Some(attribute) = attribute.or(has_attributes.then_some("")) {
        implicit.push(("attribute".into(), attribute.into()));
    }
    if signature.options.takes_label {
        implicit.push((LABEL.into(), label.into()));
    }
    let holds = signature.options.holds();
    Ok(MacroCall { implicit, holds, ..MacroCall::new(definition, parameters.clone(), arguments) })
}

/// The last two words of the line before the parser, the later first.
fn words_before<'t>(parser: &Parser<'t>) -> (&'t str, &'t str) {
    let mut end = parser.at;
    let mut word = || {
        let parts = |it: &u8| matches!(it, b' ' | b'\t' | b':');
        let is_part = |it: &&u8| !parts(it) && !matches!(it, b'\n' | b'\r');
        let last = end - parser.text[..end].iter().rev().take_while(|it| parts(it)).count();
        end = last - parser.text[..last].iter().rev().take_while(is_part).count();
        parser.slice(parser.span(end, last))
    };
    (word(), word())
}

/// The index of the parameter and the value, if an argument is `name=value`.
fn keyword<'t>(argument: &'t str, parameters: &[String]) -> Option<(usize, &'t str)> {
    let (name, value) = argument.split_at(argument.bytes().position(|it| it == b'=')?);
    let index = parameters.iter().position(|it| it.eq_ignore_ascii_case(name.trim_end()))?;
    (!value.starts_with("==")).then(|| (index, value[1..].trim_start()))
}

pub fn text_of(host: &mut dyn Host, call: &MacroCall) -> Result<String> {
    let label = call.implicit.iter().position(|it| it.0 == LABEL);
    // It is the one name that is no word.
    TEXT.expand(host, call, &mut |token| {
        let (Token::Other(rest), Some(index)) = (token, label) else { return None };
        let (name, after) = rest.split_at_checked(LABEL.len())?;
        let goes_on = after.starts_with(|it: char| it.is_ascii_alphanumeric());
        (name.eq_ignore_ascii_case(LABEL) && !goes_on)
            .then_some((Fragment::Implicit(index), name.len()))
    })
}

/// Drops the first argument, for the lines of the macro that remain.
pub fn shift(host: &mut dyn Host, given: Given) -> Result<()> {
    let (Some(0), Some(mut call)) = (host.nesting().repeats_in_call, host.calls().last().cloned())
    else {
        bail!(given.body, "`SHIFT` belongs in a macro, outside any repeat");
    };
    call.shift();
    call.implicit[0].1 = call.arguments.join(",");
    call.implicit[1].1 = call.arguments.len().to_string();
    let text = text_of(host, &call)?;
    host.replace_call(call, text)
}
