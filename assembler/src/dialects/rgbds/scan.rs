//! Tokens.

use super::operators::Operator;
use super::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    /// The end of a line. The scanner stays before it.
    End,
    Number(i32),
    /// A string or a character, as a range of the statement's strings.
    Text(u32, u32),
    Character(u32, u32),
    Name(Name),
    /// A name with a dot in it.
    Local(Name),
    /// So many anonymous labels ahead, or back if it is negative.
    Anonymous(i32),
    Keyword(Keyword),
    Operator(Operator),
    /// `+=` and its like.
    Update(Operator),
    DoubleColon,
    Mark(u8),
}

/// Whether the name of a string symbol is replaced by its text.
#[derive(Clone, Copy)]
pub enum Texts {
    Expand,
    Keep,
}

/// The bytes that can continue a name.
pub static IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'#' | b'$' | b'@');
        byte += 1;
    }
    table
};

impl Rgbasm<'_> {
    /// The next byte, once what starts there has been substituted.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> u8 {
        match self.line.byte() {
            b'\\' | b'{' => self.substitute(),
            byte => byte,
        }
    }

    #[inline(always)]
    pub(super) fn take(&mut self, wanted: u8) -> bool {
        let is_next = self.peek() == wanted;
        if is_next {
            self.line.at += 1;
        }
        is_next
    }

    /// The text from this offset to the end of the last token that was passed.
    #[inline(always)]
    pub(super) fn since(&self, start: u32) -> Span {
        let end = if self.last_end > start { self.last_end } else { start };
        Span { source: self.unit.statement.source, start, end }
    }

    /// The token in hand, as far as it has been read.
    pub(super) fn token_span(&self) -> Span {
        Span { end: self.line.end_offset().max(self.token_start), ..self.since(self.token_start) }
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Fault {
        if self.token == Token::End {
            return Fault::new(
                self.since(self.last_end),
                format!("expected {what}, but the line ends here"),
            );
        }
        let found = self.unit.object.sources.text(self.token_span());
        Fault::new(self.token_span(), format!("expected {what}, found {}", quoted(found)))
    }

    /// Passes the token in hand if it is this mark.
    #[inline(always)]
    pub(super) fn accept(&mut self, mark: u8) -> Result<bool> {
        let is_next = matches!(self.token, Token::Mark(it) if it == mark);
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, mark: u8) -> Result<()> {
        if self.accept(mark)? { Ok(()) } else { Err(self.expected(&format!("`{}`", mark as char))) }
    }

    /// Passes the comma after an item, and says whether another follows. A list may end in one.
    #[inline(always)]
    pub(super) fn has_more(&mut self) -> Result<bool> {
        Ok(self.accept(b',')? && !matches!(self.token, Token::End | Token::DoubleColon))
    }

    #[inline(always)]
    pub(super) fn advance(&mut self) -> Result<()> {
        self.scan(Texts::Expand)
    }

    /// Reads the next token.
    pub(super) fn scan(&mut self, texts: Texts) -> Result<()> {
        use Binary::*;
        self.last_end = self.line.end_offset();
        self.token = loop {
            let mut byte = self.peek();
            while byte == b' ' || byte == b'\t' {
                self.line.at += 1;
                byte = self.peek();
            }
            self.token_start = self.line.start_offset();
            self.line.at += 1;
            let operator = match byte {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => {
                    self.line.at -= 1;
                    match self.word(texts)? {
                        Token::End => continue,
                        token => break token,
                    }
                }
                b'\n' | b'\r' | b';' => {
                    self.line.at -= 1;
                    if byte == b';' {
                        self.line.skip_to_end();
                    }
                    break Token::End;
                }
                b'[' if self.take(b'[') => {
                    bail!(self.token_span(), "fragment literals, `[[ ]]`, are not supported")
                }
                b',' | b'(' | b')' | b'[' | b']' | b'~' | b'?' => break Token::Mark(byte),
                b'0'..=b'9' | b'$' | b'`' => break Token::Number(self.number(byte)?),
                b'&' | b'%' if self.starts_digits(byte) => break Token::Number(self.number(byte)?),
                b'"' | b'\'' => break self.literal(byte, false)?,
                b'#' if self.take(b'"') => break self.literal(b'"', true)?,
                b'#' if matches!(self.peek(), b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.') => {
                    break self.name().0;
                }
                b'@' => break Token::Name(self.symbols.here),
                b':' => break self.after_colon(),
                b'\\' => {
                    self.continue_line()?;
                    continue;
                }
                b'/' if self.take(b'*') => {
                    self.skip_comment()?;
                    continue;
                }
                b'=' if !self.take(b'=') => break Token::Mark(byte),
                b'!' if !self.take(b'=') => break Token::Mark(byte),
                b'=' => {
                    break Token::Operator(if self.take(b'=') {
                        Operator::SameText
                    } else {
                        Operator::Shared(Equal)
                    });
                }
                b'!' => {
                    break Token::Operator(if self.take(b'=') {
                        Operator::OtherText
                    } else {
                        Operator::Shared(NotEqual)
                    });
                }
                b'<' if self.take(b'<') => Operator::ShiftLeft,
                b'<' => {
                    break Token::Operator(Operator::Shared(if self.take(b'=') {
                        LessOrEqual
                    } else {
                        Less
                    }));
                }
                b'>' if !self.take(b'>') => {
                    break Token::Operator(Operator::Shared(if self.take(b'=') {
                        GreaterOrEqual
                    } else {
                        Greater
                    }));
                }
                b'>' if self.take(b'>') => break Token::Operator(Operator::ShiftRightUnsigned),
                b'>' => Operator::ShiftRight,
                b'+' if self.take(b'+') => break Token::Operator(Operator::Join),
                b'*' if self.take(b'*') => break Token::Operator(Operator::Shared(Power)),
                b'|' if self.take(b'|') => break Token::Operator(Operator::Shared(Either)),
                b'&' if self.take(b'&') => break Token::Operator(Operator::Shared(Both)),
                b'+' => Operator::Shared(Add),
                b'-' => Operator::Shared(Subtract),
                b'*' => Operator::Shared(Multiply),
                b'|' => Operator::Shared(Or),
                b'&' => Operator::Shared(And),
                b'^' => Operator::Shared(Xor),
                b'/' => Operator::Divide,
                b'%' => Operator::Modulo,
                _ => return Err(self.stray_character()),
            };
            break if self.take(b'=') {
                Token::Update(operator)
            } else {
                Token::Operator(operator)
            };
        };
        Ok(())
    }

    /// Reads a keyword or a name. Having replaced a string symbol instead, it gives [`Token::End`].
    #[inline(always)]
    fn word(&mut self, texts: Texts) -> Result<Token> {
        let start = self.line.at;
        let (token, folded) = self.name();
        let Token::Name(name) = token else { return Ok(token) };
        match self.symbols.keyword(folded) {
            Keyword::None if matches!(texts, Texts::Expand) && self.symbols.is_text(name) => {
                self.expand_text(name, start).map(|()| Token::End)
            }
            Keyword::None => Ok(token),
            keyword => Ok(Token::Keyword(keyword)),
        }
    }

    /// Reads a name, and gives it in lower case too.
    #[inline(always)]
    fn name(&mut self) -> (Token, Name) {
        let (start, mut hash, mut has_dot) = (self.line.at, 0u64, false);
        loop {
            let (bytes, mut at) = (self.line.bytes.as_slice(), self.line.at);
            while IN_NAME[bytes[at] as usize] {
                hash = hash.wrapping_mul(Interner::BASE).wrapping_add(bytes[at] as u64);
                has_dot |= bytes[at] == b'.';
                at += 1;
            }
            self.line.at = at;
            if !IN_NAME[self.peek() as usize] {
                break;
            }
        }
        let text = &self.line.bytes[start..self.line.at];
        let (name, folded) = self.unit.object.names.intern_hashed(text, hash);
        // `.` and `..` are the names of the labels that are in scope.
        (
            if has_dot && !matches!(text, b"." | b"..") {
                Token::Local(name)
            } else {
                Token::Name(name)
            },
            folded,
        )
    }

    fn after_colon(&mut self) -> Token {
        let (sign, mut count) = (self.peek(), 0i32);
        while matches!(sign, b'+' | b'-') && self.take(sign) {
            count = count.saturating_add(if sign == b'+' { 1 } else { -1 });
        }
        match count {
            0 if self.take(b':') => Token::DoubleColon,
            0 => Token::Mark(b':'),
            _ => Token::Anonymous(count),
        }
    }

    /// Goes on in the next line, after a backslash.
    pub(super) fn continue_line(&mut self) -> Result<()> {
        while matches!(self.line.byte(), b' ' | b'\t') {
            self.line.at += 1;
        }
        if self.line.byte() == b';' {
            self.line.skip_to_end();
        }
        ensure!(
            matches!(self.line.byte(), b'\n' | b'\r'),
            self.token_span(),
            "only a comment can follow the backslash that continues a line"
        );
        self.pass_line_end();
        Ok(())
    }

    /// Passes a comment whose `/*` has been read.
    pub(super) fn skip_comment(&mut self) -> Result<()> {
        let start = self.token_span();
        while !self.line.bytes[self.line.at..].starts_with(b"*/") {
            match self.line.byte() {
                b'\n' | b'\r' => ensure!(self.pass_line_end(), start, "this comment has no `*/`"),
                _ => self.line.at += 1,
            }
        }
        self.line.at += 2;
        Ok(())
    }

    #[cold]
    fn stray_character(&mut self) -> Fault {
        let rest = String::from_utf8_lossy(&self.line.bytes[self.line.at - 1..]);
        let stray = rest.chars().next().unwrap_or_default();
        while self.line.byte() & 0xC0 == 0x80 {
            self.line.at += 1;
        }
        let message =
            format!("`{}` (U+{:04X}) has no meaning here", stray.escape_debug(), stray as u32);
        Fault::new(self.token_span(), message)
    }
}
