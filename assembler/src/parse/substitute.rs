//! The tools of textual macros: cutting a call into arguments, and replacing names in a body.

use super::dialect::Classes;
use super::{Context, Parser};
use crate::diagnostic::{Fault, Result};
use crate::expr::Value;
use crate::source::Span;

/// A stretch of a body that [`substitute`] offers for replacement.
#[derive(Clone, Copy)]
pub(crate) enum Token<'a> {
    /// A run of the characters of names and numbers.
    Name(&'a str),
    /// A string with its quotes.
    String(&'a str),
    /// The text from a character that is neither on, to the end of the body.
    Other(&'a str),
}

/// Cuts text at the commas outside strings and outside the pairs in `brackets`, such as `"()<>"`.
/// The parts have no blanks around them.
pub(crate) fn split_arguments(context: &mut Context, text: Span, brackets: &str) -> Vec<String> {
    let source = context.sources.get(text.source).clone();
    let parser = Parser::new(context, &source, text);
    let (mut arguments, mut start, mut depth) = (Vec::new(), parser.at, 0u32);
    let mut at = start;
    while at < parser.end {
        let byte = parser.text[at];
        match brackets.bytes().position(|it| it == byte) {
            Some(index) if index % 2 == 0 => depth += 1,
            Some(_) => depth = depth.saturating_sub(1),
            None if byte == b',' && depth == 0 => {
                arguments.push(parser.slice(parser.span(start, at)).trim().to_owned());
                start = at + 1;
            }
            None => at = parser.string_end(at).map_or(at, |end| end - 1),
        }
        at += 1;
    }
    if text.end > text.start {
        arguments.push(parser.slice(parser.span(start, parser.end)).trim().to_owned());
    }
    arguments
}

/// Copies `body` without its comments. `replace` sees each token: it either appends other text and
/// says how many bytes that stands for, or leaves the token to be copied.
pub(crate) fn substitute(
    context: &mut Context,
    body: Span,
    replace: &mut dyn FnMut(Token, &mut String) -> Option<usize>,
) -> Result<String> {
    let source = context.sources.get(body.source).clone();
    let mut parser = Parser::new(context, &source, body);
    let text = source.text().get(..parser.end).unwrap_or_default();
    let mut out = String::with_capacity(body.range().len() + 32);
    while parser.at < parser.end {
        let (start, first) = (parser.at, parser.peek());
        if parser.at_end()
            && !matches!(first, b'\n' | b'\r')
            && Some(first) != parser.dialect.separator
        {
            if !(parser.is(first, Classes::LEAD) && (parser.dialect.lead)(&mut parser)) {
                parser.skip_line();
            }
            continue;
        }
        if parser.is(first, Classes::MAYBE_BLANK)
            && let Some(end) = parser.comment_end()
        {
            // Its line ends keep the text in step with its origin.
            let lines = source.line_index(end) - source.line_index(start);
            out.extend(std::iter::repeat_n('\n', lines).chain([' ']));
            parser.at = end;
            continue;
        }
        let mut end = start + 1;
        let token = if parser.is(first, Classes::NAME_PART) {
            let inside = Classes::NAME_PART | Classes::NAME_FILLER;
            while end < text.len() && parser.is(parser.text[end], inside) {
                end += 1;
            }
            Token::Name(&text[start..end])
        } else if let Some(after) = parser.string_end(start).filter(|&after| after <= text.len()) {
            end = after;
            Token::String(&text[start..end])
        } else {
            while !text.is_char_boundary(end) {
                end += 1;
            }
            Token::Other(&text[start..])
        };
        match replace(token, &mut out) {
            Some(length) => end = start + length,
            None => out.push_str(&text[start..end]),
        }
        check_growth(&out, body, parser.span(start, end))?;
        parser.at = end;
    }
    Ok(out)
}

/// Fails at `place` if the text that is being made from `body` has grown too much.
pub(crate) fn check_growth(out: &str, body: Span, place: Span) -> Result<()> {
    if out.len() > Value::LARGEST + body.range().len() {
        let message = format!("substitution adds more than the limit of {} bytes", Value::LARGEST);
        return Err(Fault::new(place, message));
    }
    Ok(())
}
