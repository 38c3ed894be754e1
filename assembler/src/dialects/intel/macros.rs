//! The macros and repeats of MAC, which replace text.

use crate::extension::{
    Action, Body, Classes, Directive, Expr, Fault, Head, Hook, Host, List, Macro, Operation,
    Parser, Result, Role, Span, Token, substitute,
};

/// By the time that it runs, its names have been replaced by unique ones.
pub const LOCAL: Directive = Directive::new(|p| {
    let directive = p.operation_span();
    if !p.rest().starts_with("??") {
        return Err(Fault::new(directive, "`LOCAL` can stand only in a macro or a repeat"));
    }
    p.names("a name").map(|_| Action::None)
});
pub const REPT: Directive = Directive::new(|p| {
    let count = p.expression()?;
    Ok(Action::Custom { run: repeat, arguments: p.list_of(&[count]), text: count.span })
})
.role(Role::Open(Body::Repeat));
/// `IRP parameter, <arguments>`.
pub const IRP: Directive =
    Directive::new(|p| iteration(p, repeat_over_arguments)).role(Role::Open(Body::Repeat));
/// `IRPC parameter, characters`.
pub const IRPC: Directive =
    Directive::new(|p| iteration(p, repeat_over_characters)).role(Role::Open(Body::Repeat));

/// How many local names have been made.
#[derive(Default)]
struct Locals(u64);

/// Names in upper case, each with the text that replaces it.
type Replacements = Vec<(String, String)>;

fn iteration(parser: &mut Parser, run: Hook) -> Result<Action> {
    let start = parser.expect_word("a parameter")?.at;
    parser.expect(b',')?;
    if !parser.at_end() {
        parser.rest_of_statement();
    }
    Ok(Action::Custom { run, arguments: List::default(), text: parser.span_from(start) })
}

pub fn expand(host: &mut dyn Host, definition: &Macro, arguments: Span) -> Result<String> {
    let arguments =
        arguments_in(host, arguments)?.into_iter().chain(std::iter::repeat(String::new()));
    let names = &host.context().names;
    let parameters = definition.parameters.iter().map(|&it| names.text(it).to_uppercase());
    let replacements = parameters.zip(arguments).collect();
    let body = definition.body.unwrap_or(definition.header);
    let locals = local_names(host, body);
    replace(host, body, replacements, &locals)
}

fn repeat(host: &mut dyn Host, count: &[Expr], _: Span, body: Span) -> Result<()> {
    if local_names(host, body).is_empty() {
        return host.run(Action::Repeat(count[0]), None, body);
    }
    let rounds = host.evaluate_integer(count[0])?.unwrap_or(0);
    repeat_over(host, "", vec![String::new(); rounds as usize], body)
}

/// The parameter of an iteration, and the one argument after it.
fn parameter_and_list(host: &mut dyn Host, text: Span) -> Result<[String; 2]> {
    arguments_in(host, text)?.try_into().map_err(|_| {
        Fault::new(text, "expected a parameter and one list")
            .help("put the list between `<` and `>`")
    })
}

fn repeat_over_arguments(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let [parameter, list] = parameter_and_list(host, text)?;
    let arguments = split(&list, text, &mut |_| Ok(None))?;
    repeat_over(host, &parameter, arguments, body)
}

fn repeat_over_characters(host: &mut dyn Host, _: &[Expr], text: Span, body: Span) -> Result<()> {
    let [parameter, list] = parameter_and_list(host, text)?;
    let mut characters: Vec<_> = list.chars().map(String::from).collect();
    // Like an empty list, no characters make one round.
    characters.resize(characters.len().max(1), String::new());
    repeat_over(host, &parameter, characters, body)
}

fn repeat_over(host: &mut dyn Host, parameter: &str, items: Vec<String>, body: Span) -> Result<()> {
    let locals = local_names(host, body);
    let round = |item| replace(host, body, vec![(parameter.replace('$', ""), item)], &locals);
    let rounds = items.into_iter().map(round).collect::<Result<_>>()?;
    host.repeat_texts(rounds, body)
}

/// The arguments of a call, with each `%expression` replaced by its value.
fn arguments_in(host: &mut dyn Host, text: Span) -> Result<Vec<String>> {
    host.charge(text.range().len())?;
    let source = host.context().sources.get(text.source).clone();
    split(&source.text()[text.range()], text, &mut |offset| {
        let rest = Span { start: text.start + offset as u32, ..text };
        let mut parser = Parser::new(host.context(), &source, rest);
        parser.advance(1);
        let expr = parser.expression()?;
        let value = host.evaluate_integer(expr)?.unwrap_or(0);
        Ok(Some((value, (expr.span.end - text.start) as usize)))
    })
}

/// Given the offset of a `%`, gives the value of the expression after it, and where that ends.
type Evaluate<'a> = &'a mut dyn FnMut(usize) -> Result<Option<(i64, usize)>>;

/// Cuts text at its commas. Each part loses its outermost `<` and `>`, the `^` that protects a
/// character, and lower case outside strings.
fn split(text: &str, span: Span, evaluate: Evaluate) -> Result<Vec<String>> {
    let (mut arguments, mut argument) = (Vec::new(), String::new());
    // Blanks count only if more follows them, or inside brackets.
    let (mut at, mut depth, mut kept) = (0, 0u32, 0);
    while let Some(character) = text[at..].chars().next() {
        let start = at;
        at += character.len_utf8();
        match character {
            ',' if depth == 0 => {
                argument.truncate(kept);
                arguments.push(std::mem::take(&mut argument));
            }
            ' ' | '\t' if depth == 0 => {
                argument.extend((kept > 0).then_some(character));
                continue;
            }
            '%' if depth == 0 && kept == 0 => match evaluate(start)? {
                Some((value, end)) => (argument, at) = (value.to_string(), end),
                None => argument.push('%'),
            },
            '<' => {
                argument.extend((depth > 0).then_some('<'));
                depth += 1;
            }
            '>' if depth > 0 => {
                depth -= 1;
                argument.extend((depth > 0).then_some('>'));
            }
            '^' => {
                let next = text[at..].chars().next();
                at += next.map_or(0, char::len_utf8);
                argument.extend(next.map(|it| it.to_ascii_uppercase()));
            }
            '\'' | '"' => at = copy_string(text, start, &mut argument),
            _ => argument.push(character.to_ascii_uppercase()),
        }
        kept = argument.len();
    }
    if depth > 0 {
        let fault = Fault::new(span, "a `<` among these arguments is never closed");
        return Err(fault.help("`;` and `!` end the statement unless they are in a string"));
    }
    argument.truncate(kept);
    arguments.push(argument);
    Ok(arguments)
}

/// Copies the string at `start`, with one quote for each two inside it, and gives its end.
fn copy_string(text: &str, start: usize, out: &mut String) -> usize {
    let (quote, mut at) = (&text[start..=start], start + 1);
    out.push_str(quote);
    while let Some(length) = text[at..].find(quote) {
        out.push_str(&text[at..=at + length]);
        at += length + 1;
        if !text[at..].starts_with(quote) {
            break;
        }
        at += 1;
    }
    at
}

/// The names that the body declares `LOCAL`, outside the bodies that it holds.
fn local_names(host: &mut dyn Host, body: Span) -> Vec<String> {
    let source = host.context().sources.get(body.source).clone();
    let (mut names, mut depth) = (Vec::new(), 0u32);
    let mut words = source.text().as_bytes()[body.range()].windows(5);
    if !words.any(|it| it[0] | 0x20 == b'l' && it.eq_ignore_ascii_case(b"local")) {
        return names;
    }
    let mut parser = Parser::new(host.context(), &source, body);
    while parser.find_statement() {
        if let Ok(Head { operation: Operation::Directive(directive), at, .. }) = parser.head() {
            match directive.role {
                Role::Open(_) => depth += 1,
                Role::Close(_) => depth = depth.saturating_sub(1),
                _ if depth == 0
                    && parser.slice(parser.span_from(at)).eq_ignore_ascii_case("local") =>
                {
                    let listed = parser.names("a name").unwrap_or_default();
                    let context = &parser.context;
                    let listed = context.code.names[listed.range()].iter();
                    names.extend(listed.map(|&it| context.names.text(it).to_uppercase()));
                }
                _ => {}
            }
        }
        parser.rest_of_statement();
    }
    names
}

/// Makes the text of one expansion. An `&` beside a replaced name joins it to its neighbour.
fn replace(
    host: &mut dyn Host,
    body: Span,
    mut replacements: Replacements,
    locals: &[String],
) -> Result<String> {
    host.charge(128 + body.range().len() * (16 + replacements.len() + locals.len()) / 4)?;
    let Locals(count) = host.context().state();
    for name in locals {
        *count += 1;
        replacements.push((name.clone(), format!("??{count:04}")));
    }
    let find = |name: &str| {
        let letters = name.bytes().filter(|&it| it != b'$').map(|it| it.to_ascii_uppercase());
        replacements.iter().find(|it| letters.clone().eq(it.0.bytes())).map(|it| &*it.1)
    };
    let mut follows_name = false;
    let text = substitute(host.context(), body, &mut |token, out| {
        let followed_name = std::mem::take(&mut follows_name);
        match token {
            Token::Name(name) => {
                out.push_str(find(name)?);
                follows_name = true;
                Some(name.len())
            }
            Token::Other(rest) => {
                let after = rest.strip_prefix('&')?;
                (followed_name || find(leading_name(after)).is_some()).then_some(1)
            }
            Token::String(string) => {
                replace_in_string(string, &replacements, out);
                Some(string.len())
            }
        }
    })?;
    host.charge(text.len())?;
    Ok(text)
}

fn leading_name(text: &str) -> &str {
    let is_part = |byte: &u8| super::INTEL.classes.0[*byte as usize] & Classes::NAME_PART != 0;
    &text[..text.bytes().take_while(|it| is_part(it) && *it != b'.').count()]
}

/// In a string a name is replaced only if it is in upper case and touches an `&`.
fn replace_in_string(string: &str, replacements: &Replacements, out: &mut String) {
    let (mut copied, mut at) = (0, 0);
    // `substitute` refuses what is larger, so there is no need to go on.
    while at < string.len() && out.len() <= 2 * crate::extension::Value::LARGEST {
        let name = string.get(at..).map_or("", leading_name);
        let end = at + name.len().max(1);
        let (before, after) = (
            at > 0 && string.as_bytes()[at - 1] == b'&',
            string.as_bytes().get(end) == Some(&b'&'),
        );
        let found =
            replacements.iter().find(|it| (before || after) && !name.is_empty() && it.0 == name);
        if let Some((_, text)) = found {
            out.push_str(&string[copied..copied.max(at - usize::from(before))]);
            out.push_str(text);
            copied = end + usize::from(after);
        }
        at = end;
    }
    out.push_str(&string[copied..]);
}
