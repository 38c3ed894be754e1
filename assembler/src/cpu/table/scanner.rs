//! Reads the words, numbers and marks of one entry of a table.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::diagnostic::{Fault, nearest};
use crate::source::Span;

pub(super) type Parsed<T> = Result<T, Fault>;

/// A mistake at a place in a table's text. Whoever reports it knows the file.
pub(super) fn mistake(range: Range<usize>, message: impl Into<String>) -> Fault {
    let span = Span { start: range.start as u32, end: range.end as u32, ..Span::default() };
    Fault::new(span, message)
}

/// The nearest of `known`, if one is near. The first in the alphabet wins a tie.
pub(super) fn guess<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(word, BTreeSet::from_iter(known))
}

/// A position in a text. Blanks, line ends and comments before a token are skipped.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start }
    }

    /// The next byte, blank or not; 0 at the end.
    pub fn touching(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// The first byte of the next token; 0 at the end.
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.touching() {
                b' ' | b'\r' | b'\n' => self.at += 1,
                b';' => _ = self.rest_of_line(),
                byte => return byte,
            }
        }
    }

    /// Everything from here up to the line's end, comments too.
    pub fn rest_of_line(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let line = rest.split_once('\n').map_or(rest, |it| it.0);
        self.at += line.len();
        line
    }

    /// The offset of the next token.
    pub fn start(&mut self) -> usize {
        self.peek();
        self.at
    }

    pub fn is_done(&mut self) -> bool {
        self.start() >= self.text.len()
    }

    /// Takes `token` if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.text.as_bytes()[self.start()..].starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// Takes `keyword` if it is the whole of the next name.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.name() == keyword;
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expect_end(&mut self) -> Parsed<()> {
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let start = self.start();
        self.at += self.text[start..].bytes().take_while(|&it| belongs(it)).count();
        &self.text[start..self.at]
    }

    /// Letters, digits, `_` and the byte `also`. It may be empty.
    pub fn run(&mut self, also: u8) -> &'a str {
        self.take_while(|it| {
            matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'A'..=b'F') || it == also
        })
    }

    /// Letters, digits and `_`. It may be empty.
    pub fn identifier(&mut self) -> &'a str {
        self.run(b'_')
    }

    /// The name of a setting, set, value, mode or warning. It may be empty.
    pub fn name(&mut self) -> &'a str {
        self.run(b'-')
    }

    /// A word of the CPU's, such as `af'`. It may be empty.
    pub fn word(&mut self) -> &'a str {
        self.run(b'\'')
    }

    /// Everything up to the next blank or comment.
    pub fn chunk(&mut self) -> &'a str {
        self.take_while(|it| it > b' ' && it != b';')
    }

    /// A number, with an optional minus sign.
    pub fn number(&mut self) -> Parsed<i64> {
        let mut before = *self;
        let negative = self.eat("-");
        let prefix = self.peek();
        self.at += matches!(prefix, b'$' | b'%') as usize;
        let (digits, radix) = match (prefix, self.identifier().as_bytes()) {
            (b'$', digits) | (b'0', [_, b'x', digits @ ..]) => (digits, 16),
            (b'0'..=b'9', [digits @ .., b'h']) => (digits, 16),
            (b'%', digits) | (b'0', [_, b'b', digits @ ..]) => (digits, 2),
            (_, digits) => (digits, 10),
        };
        let value = digits.iter().filter(|&&it| it != b'_').try_fold(0i64, |value, &digit| {
            value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
        });
        let value = value.filter(|_| !digits.is_empty()).map(|it| if negative { -it } else { it });
        value.ok_or_else(|| before.expected("a number of at most 63 bits"))
    }

    /// A number within limits.
    pub fn number_in(&mut self, min: i64, max: i64) -> Parsed<i64> {
        let start = self.start();
        match self.number()? {
            value if (min..=max).contains(&value) => Ok(value),
            _ => Err(self.fault(start, format!("expected a number from {min} to {max}"))),
        }
    }

    /// A text in double quotes, if one comes next.
    pub fn string(&mut self) -> Parsed<Option<&'a str>> {
        if !self.eat("\"") {
            return Ok(None);
        }
        let unclosed = || self.fault(self.at - 1, "this text has no closing quote");
        let (text, _) = { *self }.rest_of_line().split_once('"').ok_or_else(unclosed)?;
        self.at += text.len() + 1;
        Ok(Some(text))
    }

    /// A mistake in what was read since `start`.
    pub fn fault(&self, start: usize, message: impl Into<String>) -> Fault {
        mistake(start..self.at, message)
    }

    /// The mistake that the next token is not `what`.
    pub fn expected(&mut self, what: &str) -> Fault {
        let start = self.start();
        let rest = self.text[start..].chars().take_while(|it| !" \r\n;".contains(*it));
        let found: String = rest.take(24).collect();
        let shown = if found.is_empty() {
            "nothing".into()
        } else {
            format!("`{}`", found.replace(char::is_control, "?"))
        };
        let fault = mistake(start..start + found.len(), format!("expected {what}, found {shown}"));
        let odd = found.chars().find(|it| !it.is_ascii_graphic());
        fault.maybe_help(odd.map(|it| format!("U+{:04X} is not printable ASCII", it as u32)))
    }
}
