//! The macros and repeats of MAC, which replace text.

use crate::extension::*;

const TEXT: TextRules = TextRules {
    words: Some(Classes::new("0123456789_?@.", "", "", "").with("$", Classes::NAME_FILLER)),
    ignores_case: true,
    words_in_strings: Some(Classes::new("0123456789_?@", "", "", "")),
    has_escapes: false,
    joining: Joining::BesideParameter('&'),
};
const ARGUMENTS: ArgumentRules = ArgumentRules {
    angles: Angles::Anywhere('^'),
    upper_case: true,
    is_blank: |it| matches!(it, ' ' | '\t'),
    ..ArgumentRules::COMMAS
};

/// By the time that it runs, its names have been replaced by unique ones.
pub const LOCAL: Directive = Directive::new(|p| {
    let directive = p.operation_span();
    ensure!(p.rest().starts_with("??"), directive, "`LOCAL` can stand only in a macro or a repeat");
    p.names("a name").map(|_| Action::None)
});
pub const REPT: Directive =
    repeating(|p| p.expression().and_then(|count| p.hook(repeat, &[count], count.span)));
/// `IRP parameter, <arguments>`.
pub const IRP: Directive = repeating(|p| iteration(p, iterate::<false>));
/// `IRPC parameter, characters`.
pub const IRPC: Directive = repeating(|p| iteration(p, iterate::<true>));

/// How many local names have been made.
#[derive(Default)]
struct Locals(u64);

fn iteration(parser: &mut Parser, run: Hook) -> Result<Action> {
    let start = parser.expect_word("a parameter")?.at;
    parser.expect(b',')?;
    if !parser.at_end() {
        parser.rest_of_statement();
    }
    parser.hook(run, &[], parser.span_from(start))
}

pub fn expand(host: &mut dyn Host, definition: &Macro, text: Span) -> Result<Expansion> {
    let arguments = arguments_in(host, text)?;
    let parameters = definition.spellings.iter().map(|it| it.to_uppercase()).collect();
    let mut call = MacroCall::new(definition, parameters, arguments);
    let locals = local_names(host, call.body)?;
    text_of(host, &mut call, &locals).map(|text| (call, Some(text)))
}

fn repeat(host: &mut dyn Host, Given { exprs, body, .. }: Given) -> Result<()> {
    if local_names(host, body)?.is_empty() {
        return host.run(Action::Repeat(exprs[0]), None, body);
    }
    match host.evaluate_integer(exprs[0])?.unwrap_or(0) {
        0 => Ok(()),
        rounds => repeat_over(host, body, "", vec![String::new(); rounds as usize]),
    }
}

fn iterate<const BY_CHARACTER: bool>(host: &mut dyn Host, given: Given) -> Result<()> {
    let [parameter, list] = &arguments_in(host, given.text)?[..] else {
        let fault = Fault::new(given.text, "expected a parameter and one list");
        return Err(fault.help("put the list between `<` and `>`"));
    };
    let strings = |_: &mut dyn Host, at, _| Ok(string_at(list, at));
    let items = match BY_CHARACTER {
        true => list.chars().map(String::from).collect(),
        false => ARGUMENTS.split_text(host, list, given.text, strings)?,
    };
    repeat_over(host, given.body, parameter, items)
}

/// An empty list makes one round.
fn repeat_over(host: &mut dyn Host, body: Span, name: &str, mut items: Vec<String>) -> Result<()> {
    items.resize(items.len().max(1), String::new());
    let locals = local_names(host, body)?;
    let call = MacroCall::round(body, name.replace('$', ""), None);
    host.repeat_over(call, items, &|host, call| text_of(host, &mut call.clone(), &locals))
}

/// The arguments of a call, with each `%expression` replaced by its value.
fn arguments_in(host: &mut dyn Host, span: Span) -> Result<Vec<String>> {
    let source = host.reader().sources.get(span.source).clone();
    let text = &source.text()[span.range()];
    ARGUMENTS.split_text(host, text, span, |host, at, is_first| {
        if !(is_first && text[at..].starts_with('%')) {
            return Ok(string_at(text, at));
        }
        let rest = Span { start: span.start + at as u32, ..span };
        let mut parser = Parser::new(host.reader(), &source, rest);
        parser.advance(1);
        let expr = parser.expression()?;
        let value = host.evaluate_integer(expr)?.unwrap_or(0);
        Ok(Some((value.to_string().into(), (expr.span.end - span.start) as usize)))
    })
}

/// The string that starts here, if one does, with one quote for each two inside it.
fn string_at(text: &str, start: usize) -> Literal<'_> {
    let quote = text[start..].chars().next().filter(|it| matches!(it, '\'' | '"'))?;
    let (mut out, mut at) = (String::from(quote), start + 1);
    while let Some(length) = text[at..].find(quote) {
        out.push_str(&text[at..=at + length]);
        at += length + 1;
        if !text[at..].starts_with(quote) {
            break;
        }
        at += 1;
    }
    Some((out.into(), at))
}

/// The names that the body declares `LOCAL`, outside the bodies that it holds.
fn local_names(host: &mut dyn Host, body: Span) -> Result<Vec<String>> {
    host.charge(body.range().len())?;
    let (mut names, mut depth) = (Vec::new(), 0u32);
    let mut words = host.written(body).as_bytes().windows(5);
    if !words.any(|it| it[0] | 0x20 == b'l' && it.eq_ignore_ascii_case(b"local")) {
        return Ok(names);
    }
    let source = host.reader().sources.get(body.source).clone();
    let mut parser = Parser::new(host.reader(), &source, body);
    while parser.find_statement() {
        if let Ok(Head { operation: Operation::Directive(directive), at, .. }) = parser.head() {
            match directive.role {
                Role::Open(_) => depth += 1,
                Role::Close(_) => depth = depth.saturating_sub(1),
                _ if depth == 0
                    && parser.slice(parser.span_from(at)).eq_ignore_ascii_case("local") =>
                {
                    let listed = parser.names("a name").unwrap_or_default();
                    let reader = &parser.reader;
                    let listed = reader.code.names[listed.range()].iter();
                    names.extend(listed.map(|&it| reader.names.text(it).to_uppercase()));
                }
                _ => {}
            }
        }
        parser.rest_of_statement();
    }
    Ok(names)
}

/// Makes the text of one expansion, in which each local name stands for a new one.
fn text_of(host: &mut dyn Host, call: &mut MacroCall, locals: &[String]) -> Result<String> {
    let Locals(count) = host.state();
    for name in locals {
        *count += 1;
        call.implicit.push((name.clone().into(), format!("??{count:04}")));
    }
    TEXT.expand(host, call, &mut |_| None)
}
