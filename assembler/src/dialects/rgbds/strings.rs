//! String literals, and the arguments of a macro call, which are text too.

use super::*;

/// The escapes that stand for another character, each with that.
const ESCAPES: [(u8, u8); 4] = [(b'n', b'\n'), (b'r', b'\r'), (b't', b'\t'), (b'0', 0)];

/// What becomes of a literal.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Value,
    /// It stays a literal, to be read again in a macro.
    Argument,
}

/// Appends text as a literal would spell it, if it needs to escape these marks.
pub fn append_escaped(out: &mut Vec<u8>, text: &[u8], marks: &[u8]) {
    for &byte in text {
        match ESCAPES.iter().find(|it| it.1 == byte) {
            Some(&(letter, _)) => out.extend([b'\\', letter]),
            None if byte == b'\\' || marks.contains(&byte) => out.extend([b'\\', byte]),
            None => out.push(byte),
        }
    }
}

impl Rgbasm<'_> {
    /// Reads a string or a character, whose first quote has been passed.
    pub(super) fn literal(&mut self, quote: u8, is_raw: bool) -> Result<Token> {
        let start = self.strings.len();
        self.quoted(quote, is_raw, Reading::Value)?;
        let (text, mut at) = (&self.strings[start..], 0);
        while at < text.len() && text[at] != 0xEF {
            at += 1;
        }
        if at < text.len() && String::from_utf8_lossy(text).contains(char::REPLACEMENT_CHARACTER) {
            let fault = Fault::new(
                self.token_span(),
                "this string holds bytes that are not text in the file's encoding",
            );
            return Err(fault.help("save the file as UTF-8, or set `encoding`"));
        }
        let (start, end) = (start as u32, self.strings.len() as u32);
        Ok(if quote == b'"' { Token::Text(start, end) } else { Token::Character(start, end) })
    }

    /// Appends a literal to the strings.
    fn quoted(&mut self, quote: u8, is_raw: bool, reading: Reading) -> Result<()> {
        let opening = self.token_span();
        let is_long = quote == b'"' && self.line.bytes[self.line.at..].starts_with(b"\"\"");
        let quotes: &[u8] = if is_long { b"\"\"\"" } else { &[quote] };
        let kept = if reading == Reading::Argument { quotes } else { &[] };
        self.line.at += quotes.len() - 1;
        self.strings.extend_from_slice(kept);
        loop {
            let (bytes, start) = (self.line.bytes.as_slice(), self.line.at);
            let mut at = start;
            while !matches!(bytes[at], b'"' | b'\'' | b'\\' | b'{' | b'\n' | b'\r') {
                at += 1;
            }
            self.strings.extend_from_slice(&bytes[start..at]);
            self.line.at = at;
            match bytes[at] {
                byte if byte == quote && (!is_long || bytes[at..].starts_with(quotes)) => break,
                b'\n' | b'\r' => {
                    ensure!(
                        is_long && self.pass_line_end(),
                        opening,
                        "this string has no closing quote"
                    );
                    self.strings.push(b'\n');
                }
                b'\\' | b'{' if !is_raw => self.escape(reading)?,
                byte => {
                    self.strings.push(byte);
                    self.line.at += 1;
                }
            }
        }
        self.line.at += quotes.len();
        self.strings.extend_from_slice(kept);
        Ok(())
    }

    /// Appends what a backslash or a brace in a literal stands for.
    fn escape(&mut self, reading: Reading) -> Result<()> {
        let (start, length) = (self.line.at, self.strings.len());
        if !self.append_substitution()? {
            let letter = self.line.bytes[start + 1];
            self.line.at += 1;
            if matches!(letter, b' ' | b'\t' | b'\r' | b'\n') {
                return self.continue_line();
            }
            let byte = self.escaped(b"")?;
            self.strings.push(byte);
        }
        if reading == Reading::Argument {
            let text = self.strings.split_off(length);
            append_escaped(&mut self.strings, &text, b"\"'{");
        }
        self.unit.spend(self.strings.len() - length)
    }

    /// Reads the character after a backslash. These marks can be escaped too.
    fn escaped(&mut self, marks: &[u8]) -> Result<u8> {
        let letter = self.line.byte();
        self.line.at += 1;
        match ESCAPES.iter().find(|it| it.0 == letter) {
            Some(&(_, byte)) => Ok(byte),
            None if b"\\\"'{}".contains(&letter) || marks.contains(&letter) => Ok(letter),
            None => bail!(self.token_span(), "`\\{}` is no escape", letter.escape_ascii()),
        }
    }

    /// Reads the next argument of a call as a range of the strings, unless the line has no more.
    pub(super) fn argument(&mut self) -> Result<Option<(usize, usize)>> {
        let (mut start, mut depth) = (self.strings.len(), 0u32);
        let has_comma = loop {
            let (bytes, from) = (self.line.bytes.as_slice(), self.line.at);
            let mut at = from;
            while !matches!(
                bytes[at],
                b'"' | b'\''
                    | b'#'
                    | b';'
                    | b'/'
                    | b','
                    | b'('
                    | b')'
                    | b'\\'
                    | b'{'
                    | b'\n'
                    | b'\r'
            ) {
                at += 1;
            }
            self.strings.extend_from_slice(&bytes[from..at]);
            self.line.at = at;
            let mut byte = self.peek();
            if matches!(byte, b';' | b'\n' | b'\r') {
                break false;
            }
            self.token_start = self.line.start_offset();
            self.line.at += 1;
            match byte {
                b',' if depth == 0 => break true,
                b'(' => depth += 1,
                b')' => depth = depth.saturating_sub(1),
                b'"' | b'\'' => {
                    self.quoted(byte, false, Reading::Argument)?;
                    continue;
                }
                b'#' if self.take(b'"') => {
                    self.strings.push(b'#');
                    self.quoted(b'"', true, Reading::Argument)?;
                    continue;
                }
                b'/' if self.take(b'*') => {
                    self.skip_comment()?;
                    continue;
                }
                b'\\' if matches!(self.line.byte(), b' ' | b'\t' | b'\r' | b'\n') => {
                    self.continue_line()?;
                    continue;
                }
                b'\\' => byte = self.escaped(b",()")?,
                _ => {}
            }
            self.strings.push(byte);
        };
        let (text, mut end) = (self.strings.as_slice(), self.strings.len());
        while start < end && matches!(text[start], b' ' | b'\t') {
            start += 1;
        }
        while start < end && matches!(text[end - 1], b' ' | b'\t') {
            end -= 1;
        }
        Ok(if has_comma || start < end { Some((start, end)) } else { None })
    }
}
