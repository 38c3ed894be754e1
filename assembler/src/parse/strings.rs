//! String literals, with the quotes and escapes that a syntax lists.

use super::Parser;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Expr, Op};
use crate::source::Span;
use crate::value::Value;

/// Reads the text after a backslash into the string, and gives the number of bytes that it took.
/// It gives nothing if the escape is wrong.
pub(crate) type Escape = fn(&str, &mut String) -> Option<usize>;

#[derive(Clone, Copy)]
pub(crate) struct Quote {
    pub mark: u8,
    pub escape: Option<Escape>,
    /// Whether two marks inside the string stand for one.
    pub doubles: bool,
}

impl Quote {
    /// The offset after the string that starts at `start`, if it closes on its line.
    fn end(self, text: &[u8], start: usize) -> Option<usize> {
        let mut at = start + 1;
        loop {
            match text[at] {
                b'\n' | b'\r' => return None,
                b'\\' if self.escape.is_some() && !matches!(text[at + 1], b'\n' | b'\r') => at += 1,
                byte if byte == self.mark && self.doubles && text[at + 1] == byte => at += 1,
                byte if byte == self.mark => return Some(at + 1),
                _ => {}
            }
            at += 1;
        }
    }

    /// The same, with the rules that apply: `'\'` is a backslash if the string would otherwise not
    /// close before the line's comment.
    fn scan(self, text: &[u8], start: usize) -> Option<(usize, Self)> {
        let end = self.end(text, start);
        if text[start..].starts_with(b"'\\'")
            && end.is_none_or(|end| is_rest_of_line(&text[start + 3..], end - start - 3))
        {
            return Some((start + 3, Self { escape: None, ..self }));
        }
        Some((end?, self))
    }
}

/// Whether the quote that ends `length` bytes into `text` belongs to a comment or to a later
/// operand, so that what precedes `text` is a whole `'\'`.
fn is_rest_of_line(text: &[u8], length: usize) -> bool {
    let before_comment = text[..length].split(|&byte| byte == b';').next().unwrap_or_default();
    let in_comment = before_comment.len() < length;
    let runs_on = text[length].is_ascii_alphanumeric();
    runs_on || in_comment && before_comment.last().is_some_and(u8::is_ascii_whitespace)
}

impl Parser<'_> {
    /// The rules of the string that starts at `at`, if one does.
    #[inline]
    pub fn quote_at(&self, at: usize) -> Option<Quote> {
        self.dialect.quotes.iter().find(|it| it.mark == self.text[at]).copied()
    }

    /// The offset after the string that starts at `at`, if one does and it closes. A quote that
    /// ends a name, as in `af'`, starts none.
    pub fn string_end(&self, at: usize) -> Option<usize> {
        let quote = self.quote_at(at).filter(|_| !self.reader.unclosed.is_past_limit())?;
        // It is inside a string that never closes, which must not be scanned again for each one.
        if at > 0 && self.text[at - 1] == b'\\' && quote.escape.is_some() {
            return None;
        }
        if quote.mark == b'\'' && at > 0 && self.text[at - 1].is_ascii_alphanumeric() {
            let start =
                (0..at).rev().take(8).take_while(|&it| self.text[it].is_ascii_alphanumeric());
            let word = &self.text[start.last()?..=at];
            let words = &self.reader.description().words;
            if words.iter().any(|it| it.name.as_bytes().eq_ignore_ascii_case(word)) {
                return None;
            }
        }
        let end = quote.scan(self.text, at).map(|it| it.0);
        if end.is_none() {
            let searched = memchr::memchr2(b'\n', b'\r', &self.text[at..]).unwrap_or(0);
            self.reader.unclosed.note(self.span(at, at + 1), searched);
        }
        end
    }

    /// Reads the string that is next, by these rules, and appends it to `out`.
    pub fn string(&mut self, quote: Quote, out: &mut String) -> Result<()> {
        let start = self.at;
        let Some((end, quote)) = quote.scan(self.text, start) else {
            return Err(self.unclosed_string(start));
        };
        let mut rest = self.slice(self.span(start + 1, end - 1));
        self.check_decoded(self.span(start, end))?;
        let mark = quote.mark as char;
        while let Some(at) = rest.find(|c| c == mark || c == '\\' && quote.escape.is_some()) {
            out.push_str(&rest[..at]);
            let after = &rest[at + 1..];
            let taken = match quote.escape {
                Some(escape) if rest.as_bytes()[at] == b'\\' => {
                    escape(after, out).ok_or_else(|| self.wrong_escape(end - 2 - after.len()))?
                }
                _ => {
                    out.push(mark);
                    1
                }
            };
            // An escape that gives a number means that byte, whatever the charset makes of its letter.
            if !self.reader.keeps_ascii()
                && after.starts_with(|it: char| it.is_ascii_digit() || matches!(it, 'x' | 'X'))
                && let Some(last) = out.pop()
            {
                out.push(if last.is_ascii() { crate::source::stand_in(last as u8) } else { last });
            }
            rest = after.get(taken..).unwrap_or_default();
        }
        out.push_str(rest);
        self.advance(end - start);
        Ok(())
    }

    /// The error for the backslash at `at` and what follows it.
    pub fn wrong_escape(&self, at: usize) -> Fault {
        Fault::new(self.span(at, at + 2), "this is no escape sequence for a byte")
            .help("a backslash is written `\\\\`")
    }

    pub fn unclosed_string(&mut self, start: usize) -> Fault {
        self.skip_line();
        Fault::new(self.span(start, self.at), "this string is not closed on its line")
            .help(format!("end it with `{}`", self.text[start] as char))
    }

    /// Fails if the span holds bytes that could not be decoded.
    pub fn check_decoded(&self, span: Span) -> Result<()> {
        match self.slice(span).find(char::REPLACEMENT_CHARACTER) {
            Some(at) => Err(self.undecodable(span.start as usize + at)),
            None => Ok(()),
        }
    }

    /// Emits the string that is next.
    pub fn string_operand(&mut self, quote: Quote) -> Result<()> {
        let (start, mut text) = (self.at, String::new());
        self.string(quote, &mut text)?;
        self.emit_text(text, start)
    }

    /// Emits a string that was read from offset `start` on.
    pub fn emit_text(&mut self, text: String, start: usize) -> Result<()> {
        let value = Value::text(text).map_err(|why| Fault::new(self.span_from(start), why))?;
        self.emit_constant(value);
        Ok(())
    }

    pub fn emit_constant(&mut self, value: Value) {
        self.emit(Op::Constant(self.reader.code.constants.len() as u32));
        self.reader.code.constants.push(value);
    }

    /// Reads the name of a file or a CPU: a string without escapes, or all up to a blank or comma.
    pub fn plain_text(&mut self, what: &str) -> Result<Expr> {
        self.expr_of(|parser| {
            let (start, mut text) = (parser.at, String::new());
            if let Some(quote) = parser.quote_at(start) {
                parser.string(Quote { escape: None, ..quote }, &mut text)?;
                return parser.emit_text(text, start);
            }
            let ends = |c: char| c.is_whitespace() || matches!(c, ',' | ';');
            let name = parser.rest().split(ends).next().unwrap_or_default();
            if name.is_empty() || parser.at_end() || name.starts_with(['“', '”', '‘', '’'])
            {
                return Err(parser.expected(what));
            }
            parser.advance(name.len());
            parser.check_decoded(parser.span_from(start))?;
            parser.emit_text(name.into(), start)
        })
    }
}

/// The character that C writes as a backslash and this letter.
pub(crate) fn control_character(letter: char) -> Option<char> {
    let index = "abtnvfr".find(letter)?;
    Some(char::from(7 + index as u8))
}

/// The number of digits that start the text, up to `most`, and their value.
pub(crate) fn leading_digits(text: &str, radix: u32, most: usize) -> (usize, u32) {
    let digits = text.chars().take(most).map_while(|it| it.to_digit(radix));
    digits.fold((0, 0), |(count, code), digit| (count + 1, code * radix + digit))
}
