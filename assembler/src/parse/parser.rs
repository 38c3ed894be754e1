//! The cursor over a text, and the smallest things that it reads: blanks, marks and names.
//!
//! Every text ends in a line feed, and nothing here steps over one unasked, so scanning needs no
//! test for the end. Every method that reads something also skips the blanks after it.

use super::Reader;
use super::dialect::{Classes, Comment, Dialect};
use crate::diagnostic::Result;
use crate::expr::{Expr, Interner, List, Name, NameKind, Op, Reference};
use crate::source::{Source, SourceId, Span, line_end};

pub(crate) struct Parser<'a> {
    pub reader: &'a mut Reader,
    pub dialect: &'static Dialect,
    pub source: &'a Source,
    pub text: &'a [u8],
    pub id: SourceId,
    pub at: usize,
    /// Where the last token ended, before the blanks after it.
    pub token_end: usize,
    /// No statement starts at or after this offset.
    pub end: usize,
    /// The parameters of the native macro whose body this is.
    pub parameters: &'a [Name],
    /// The module of that macro, which is not the one that is open.
    pub module: Option<Name>,
    /// The label of the statement, which a directive may take from its operands instead.
    pub label: Option<Expr>,
    /// The mnemonic whose operands are being read, if they are an instruction's.
    pub mnemonic: Name,
    /// Whether the text is one statement, whose body is elsewhere.
    pub is_excerpt: bool,
    pub(super) depth: u32,
    /// Bit n turns the nth doubtful word or parenthesis of an instruction into an expression.
    pub(super) other_choices: u32,
    pub(super) choices: u8,
}

/// A name with its lower-case form and its offset.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub name: Name,
    pub folded: Name,
    pub at: usize,
}

/// Whether a character is a blank in any script.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n' | '\r') || c == '\u{FEFF}'
}

impl<'a> Parser<'a> {
    /// A parser for `span`, which lies in `source`.
    #[inline]
    pub fn new(reader: &'a mut Reader, source: &'a Source, span: Span) -> Self {
        Self {
            dialect: reader.dialect,
            reader,
            source,
            text: source.text().as_bytes(),
            id: span.source,
            at: span.start as usize,
            token_end: span.start as usize,
            end: span.end as usize,
            parameters: &[],
            module: None,
            label: None,
            mnemonic: Name::EMPTY,
            is_excerpt: false,
            depth: 0,
            other_choices: 0,
            choices: 0,
        }
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.text[self.at]
    }

    /// The byte so far after the next one, or a line feed past the end.
    #[inline]
    pub fn peek_at(&self, ahead: usize) -> u8 {
        if self.at + ahead < self.text.len() { self.text[self.at + ahead] } else { b'\n' }
    }

    #[inline(always)]
    pub fn is(&self, byte: u8, class: u8) -> bool {
        self.dialect.classes.0[byte as usize] & class != 0
    }

    /// Steps over a token of `length` bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn advance(&mut self, length: usize) {
        self.at += length;
        self.token_end = self.at;
        self.skip_blanks();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip_blanks(&mut self) {
        let (text, classes) = (self.text, &self.dialect.classes.0);
        let mut at = self.at;
        while classes[text[at] as usize] & Classes::BLANK != 0 {
            at += 1;
        }
        self.at = at;
        if classes[text[at] as usize] & Classes::MAYBE_BLANK != 0 {
            self.skip_odd_blanks();
        }
    }

    /// Skips the blanks of other scripts, long comments, and a backslash that joins the next line.
    #[cold]
    fn skip_odd_blanks(&mut self) {
        loop {
            let rest = self.rest();
            let is_blank = |c| is_blank(c) && !(c.is_ascii() && self.is(c as u8, Classes::END));
            let after = rest.trim_start_matches(is_blank);
            // Where a blank ends the operand, passing over one would join a comment to it.
            if self.is(b' ', Classes::END)
                && !self.only_blanks_before()
                && after.bytes().next().is_some_and(|it| !self.is(it, Classes::END))
            {
                return;
            }
            let joined = after.strip_prefix('\\').filter(|_| self.is(b'\\', Classes::MAYBE_BLANK));
            // A separator with blanks after it joins lines only where no statement could end.
            let may_trail = || {
                self.dialect.separator != Some(b'\\')
                    || matches!(self.text[..self.at].trim_ascii_end(), [.., b',' | b'(' | b'['])
            };
            let joined = joined.and_then(|line| {
                let line = if may_trail() { line.trim_start_matches(is_blank) } else { line };
                line.strip_prefix("\r\n").or_else(|| line.strip_prefix(['\n', '\r']))
            });
            let joined = joined.filter(|next| !next.is_empty());
            self.at += rest.len() - joined.unwrap_or(after).len();
            if joined.is_none() {
                let Some(end) = self.comment_end() else { return };
                self.at = end;
            }
        }
    }

    /// The offset after the comment of [`Dialect::comments`] that is next, if one is. A block that
    /// never closes is none, nor is one that would join the code of two lines.
    pub fn comment_end(&self) -> Option<usize> {
        let rest = &self.text[self.at..];
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let (open, close) = match *self.dialect.comments.iter().find(|it| {
            let (Comment::Line(open) | Comment::Block(open, _)) = it;
            rest.starts_with(open.as_bytes())
        })? {
            Comment::Line(_) => return Some(self.at + rest.iter().position(is_line_end)?),
            Comment::Block(open, close) => (open.as_bytes(), close.as_bytes()),
        };
        let (mut depth, mut length) = (1u32, open.len());
        while depth > 0 {
            let Some(next) = rest.get(length..).filter(|_| !self.reader.unclosed.is_past_limit())
            else {
                self.reader.unclosed.note(self.span(self.at, self.at + open.len()), length);
                return None;
            };
            (depth, length) = match next {
                next if next.starts_with(close) => (depth - 1, length + close.len()),
                next if next.starts_with(open) => (depth + 1, length + open.len()),
                _ => (depth, length + 1),
            };
        }
        let is_code = |byte: &&u8| !self.is(**byte, Classes::BLANK);
        let parts = |byte: &u8| self.is(*byte, Classes::END | Classes::MAYBE_BLANK);
        let joins_code = rest[..length].iter().any(is_line_end)
            && !self.text[..self.at].iter().rfind(is_code).is_none_or(parts)
            && !rest[length..].iter().find(is_code).is_none_or(parts);
        if joins_code {
            self.reader.unclosed.note(self.span(self.at, self.at + open.len()), length);
        }
        (!joins_code).then_some(self.at + length)
    }

    /// Runs `read`, and then goes back to where the parser stood.
    pub fn look<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.at, self.token_end);
        let seen = read(self);
        (self.at, self.token_end) = before;
        seen
    }

    /// The text from here to the end of the file.
    pub fn rest(&self) -> &'a str {
        self.source.text().get(self.at..).unwrap_or_default()
    }

    pub fn slice(&self, span: Span) -> &'a str {
        self.source.text().get(span.range()).unwrap_or_default()
    }

    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.text[self.at] == mark;
        if found {
            self.advance(1);
        }
        found
    }

    /// Whether this lower-case text is next, in any case and not as the start of a longer name.
    pub fn sees(&self, token: &str) -> bool {
        let token = token.as_bytes();
        let mut index = 0;
        while index < token.len() {
            if self.text[self.at + index].to_ascii_lowercase() != token[index] {
                return false;
            }
            index += 1;
        }
        !(self.is(token[index - 1], Classes::NAME_PART)
            && !matches!(token[index - 1], b'!' | b'?')
            && self.is(self.text[self.at + index], Classes::NAME_PART | Classes::NAME_FILLER))
    }

    pub fn eat_token(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{}`", mark as char))) }
    }

    /// Whether the statement ends here.
    #[inline]
    pub fn at_end(&self) -> bool {
        self.is(self.text[self.at], Classes::END)
    }

    /// Whether an operand ends here.
    #[inline]
    pub fn at_operand_end(&self) -> bool {
        self.text[self.at] == b',' || self.at_end()
    }

    /// Whether the line holds only blanks up to here.
    pub fn only_blanks_before(&self) -> bool {
        let before = self.source.text().get(..self.at).unwrap_or_default();
        self.in_column_one(before.trim_end_matches(is_blank).len())
    }

    pub fn in_column_one(&self, at: usize) -> bool {
        at == 0 || matches!(self.text[at - 1], b'\n' | b'\r')
    }

    /// From `start` to the end of the last token.
    #[inline]
    pub fn span_from(&self, start: usize) -> Span {
        let end = if self.token_end > start { self.token_end } else { start };
        Span { source: self.id, start: start as u32, end: end as u32 }
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span { source: self.id, start: start as u32, end: end as u32 }
    }

    /// Whether a name is next, with or without a prefix.
    #[inline]
    pub fn sees_word(&self) -> bool {
        let class = self.dialect.classes.0[self.text[self.at] as usize];
        class & Classes::NAME_START != 0
            || class & Classes::NAME_PREFIX != 0
                && self.is(self.text[self.at + 1], Classes::NAME_PART | Classes::NAME_PREFIX)
    }

    /// Reads the name that [`sees_word`](Self::sees_word) saw.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn word(&mut self) -> Word {
        let (text, classes) = (self.text, &self.dialect.classes.0);
        let start = self.at;
        let mut hash = text[start] as u64;
        let mut at = start + 1;
        while classes[text[at] as usize] & Classes::NAME_PART != 0 {
            hash = hash.wrapping_mul(Interner::BASE).wrapping_add(text[at] as u64);
            at += 1;
        }
        if classes[text[at] as usize] & (Classes::NAME_PREFIX | Classes::NAME_FILLER) != 0 {
            return self.compound_word();
        }
        let (name, folded) = self.reader.names.intern_hashed(&text[start..at], hash);
        self.advance(at - start);
        Word { name, folded, at: start }
    }

    /// Reads a name with several prefixes, with fillers, or with members (`x.y`).
    #[cold]
    fn compound_word(&mut self) -> Word {
        let (start, mut at, mut spelling) = (self.at, self.at, String::new());
        let mut in_prefix = true;
        loop {
            let byte = self.text[at];
            in_prefix &= self.is(byte, Classes::NAME_PREFIX);
            let is_member = byte == b'.' && self.is(self.text[at + 1], Classes::NAME_START);
            if at == start || in_prefix || is_member || self.is(byte, Classes::NAME_PART) {
                spelling.push(byte as char);
            } else if !self.is(byte, Classes::NAME_FILLER) {
                break;
            }
            at += 1;
        }
        self.advance(at - start);
        let name = self.reader.names.intern(&spelling);
        Word { name, folded: self.reader.names.folded(name), at: start }
    }

    /// Reads a name, which the message calls `what` if there is none.
    pub fn expect_word(&mut self, what: &str) -> Result<Word> {
        if self.sees_word() { Ok(self.word()) } else { Err(self.expected(what)) }
    }

    /// Tells what kind of name a word is.
    #[inline]
    pub fn reference(&mut self, word: Word) -> Reference {
        let reference = Reference { kind: NameKind::Plain, name: word.name, at: word.at as u32 };
        if !self.parameters.is_empty()
            && let Some(index) =
                self.parameters.iter().position(|&it| it == self.reader.key(word.name))
        {
            return Reference { kind: NameKind::Parameter(index as u8), ..reference };
        }
        if self.is(self.text[word.at], Classes::NAME_PREFIX) {
            return (self.dialect.prefixed_name)(self, reference);
        }
        reference
    }

    #[inline]
    pub fn emit(&mut self, op: Op) {
        self.reader.code.ops.push(op);
    }

    /// The ops from index `first` on, as the expression that started at offset `start`.
    #[inline]
    pub fn finish_expr(&self, first: usize, start: usize) -> Expr {
        let end = self.reader.code.ops.len() as u32;
        Expr { start: first as u32, end, span: self.span_from(start) }
    }

    /// Makes an expression of whatever ops `read` emits.
    pub fn expr_of(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<Expr> {
        let (first, start) = (self.reader.code.ops.len(), self.at);
        read(self)?;
        Ok(self.finish_expr(first, start))
    }

    /// Reads one or more items with commas between them.
    pub fn list(&mut self, item: fn(&mut Self) -> Result<Expr>) -> Result<List> {
        let first = self.reader.code.exprs.len();
        loop {
            let expr = item(self)?;
            self.reader.code.exprs.push(expr);
            if !self.eat(b',') {
                return Ok(List::new(first, self.reader.code.exprs.len()));
            }
        }
    }

    /// Goes to the line end that is next.
    #[inline(always)]
    pub fn skip_line(&mut self) {
        self.at = line_end(self.text, self.at);
    }
}
