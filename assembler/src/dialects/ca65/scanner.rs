//! Cuts the text of a file into tokens.

use super::features::Features;
use super::keywords::{KEYWORDS, Role};
use super::queue::BATCH;
use super::{Kind, Token};
use crate::extension::units::*;

/// What the scanners of a unit share.
#[derive(Clone)]
pub struct Lexicon {
    pub features: Features,
    /// What a cheap label starts with.
    pub cheap_mark: u8,
    /// Whether `.case off` has all names read in capitals.
    pub ignores_case: bool,
    /// Whether `s` is a register.
    pub has_stack_register: bool,
    charset: Option<Encoding>,
    /// By the lower-case name of a keyword, its kind and its value.
    keywords: Vec<Option<(Kind, u32)>>,
    /// All strings, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Lexicon {
    pub fn new(unit: &mut Unit) -> Self {
        let mut keywords = Vec::new();
        for (index, (names, role)) in KEYWORDS.iter().enumerate() {
            let token = match *role {
                Role::Mark(kind) => (kind, 0),
                Role::If(_) => (Kind::If, index as u32),
                Role::Rewrite(_) => (Kind::Rewrite, index as u32),
                _ => (Kind::Keyword, index as u32),
            };
            for name in names.split(' ') {
                *entry(&mut keywords, unit.object.names.intern(name)) = Some(token);
            }
        }
        Self {
            features: Features::default(),
            cheap_mark: b'@',
            ignores_case: false,
            has_stack_register: false,
            // The character map makes PETSCII, and it takes ASCII.
            charset: unit
                .options
                .charset
                .map(|it| if it.keeps_ascii() { it } else { Encoding::ASCII }),
            keywords,
            bytes: Vec::new(),
            ends: vec![0],
        }
    }

    /// The bytes of a [`Kind::Text`].
    #[inline(always)]
    pub fn text(&self, token: Token) -> &[u8] {
        &self.bytes[self.ends[token.value as usize]..self.ends[token.value as usize + 1]]
    }

    /// The value of a new [`Kind::Text`].
    pub fn add_text(&mut self, bytes: &[u8]) -> u32 {
        self.bytes.extend_from_slice(bytes);
        self.end_text()
    }

    fn end_text(&mut self) -> u32 {
        self.ends.push(self.bytes.len());
        self.ends.len() as u32 - 2
    }

    /// The name that one which is written so stands for.
    #[inline(always)]
    pub fn cased(&self, name: Name, names: &mut Interner) -> Name {
        if self.ignores_case { in_capitals(name, names) } else { name }
    }

    #[inline(always)]
    pub fn continues_name(&self, byte: u8) -> bool {
        WORTH[byte as usize] != NO_LETTER
            || byte == b'@' && self.features.at_in_identifiers
            || byte == b'$' && self.features.dollar_in_identifiers
    }
}

fn in_capitals(name: Name, names: &mut Interner) -> Name {
    names.intern(&names.text(name).to_ascii_uppercase())
}

/// By byte, what a digit or a letter is worth in a number. Every other byte is worth too much.
static WORTH: [u8; 256] = {
    let (mut table, mut byte) = ([NO_LETTER; 256], 0u8);
    while byte < 128 {
        if let Some(digit) = (byte as char).to_digit(36) {
            table[byte as usize] = digit as u8;
        }
        byte += 1;
    }
    table[b'_' as usize] = NO_LETTER - 1;
    table
};
const NO_LETTER: u8 = u8::MAX;

/// A place in a file. Every text ends in a line feed, at which all scanning stops.
#[derive(Clone)]
pub struct Scanner {
    pub source: Arc<Source>,
    /// The text that is left.
    pub rest: Span,
}

/// The token that is being scanned.
struct Scan<'a> {
    text: &'a [u8],
    source: SourceId,
    start: usize,
    at: usize,
}

type Scanned = Result<(Kind, u32)>;

impl Scanner {
    /// Adds the rest of its line to `line`, which is empty. An error waits until the tokens before it
    /// have been taken, and after it the end of the line is next.
    #[inline(always)]
    pub fn give_line(
        &mut self,
        line: &mut Vec<Token>,
        lexicon: &mut Lexicon,
        names: &mut Interner,
    ) -> Result<()> {
        let (text, at) = (self.source.text().as_bytes(), self.rest.start as usize);
        let (mut scan, mut count) = (Scan { text, source: self.rest.source, start: at, at }, 0);
        let (mut end, mut result) = (at, Ok(()));
        while count < BATCH {
            match scan.token(lexicon, names, &self.source) {
                // A statement ends before the blanks and the comment.
                Ok((Kind::Newline, _)) => {
                    let span = Span { start: end as u32, ..scan.span() };
                    line.push(Token::new(Kind::Newline, 0, span));
                    count = BATCH;
                }
                Ok((kind, value)) => {
                    let mut token = Token::new(kind, value, scan.span());
                    token.is_spaced = scan.start > end;
                    line.push(token);
                    count += 1;
                }
                Err(_) if count > 0 => break,
                Err(fault) => {
                    scan.skip_to_line_end();
                    (result, count) = (Err(fault), BATCH);
                }
            }
            end = scan.at;
        }
        self.rest.start = end as u32;
        result
    }
}

impl Scan<'_> {
    #[inline(always)]
    fn span(&self) -> Span {
        Span { source: self.source, start: self.start as u32, end: self.at as u32 }
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.text[self.at] == byte;
        // Rust 1.95 miscompiles `+= is_there as usize` where the caller branches on the result.
        if is_there {
            self.at += 1;
        }
        is_there
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        let (text, mut at) = (self.text, self.at);
        while let b' ' | b'\t' | 0x0B | 0x0C = text[at] {
            at += 1;
        }
        self.at = at;
    }

    #[inline(always)]
    fn skip_to_line_end(&mut self) {
        let (text, mut at) = (self.text, self.at);
        while !matches!(text[at], b'\n' | b'\r') {
            at += 1;
        }
        self.at = at;
    }

    #[inline(always)]
    fn token(&mut self, lexicon: &mut Lexicon, names: &mut Interner, file: &Source) -> Scanned {
        loop {
            self.skip_blanks();
            let (first, features) = (self.text[self.at], &lexicon.features);
            (self.start, self.at) = (self.at, self.at + 1);
            let kind = match first {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => return Ok(self.name(lexicon, names)),
                b';' | b'\n' | b'\r' => {
                    self.at = self.start;
                    self.skip_to_line_end();
                    self.eat(b'\r');
                    self.eat(b'\n');
                    Kind::Newline
                }
                b',' => Kind::Comma,
                b'#' => Kind::Hash,
                b'$' if features.dollar_is_pc && !self.text[self.at].is_ascii_hexdigit() => {
                    Kind::Dollar
                }
                b'$' => return self.number(16, features),
                b'%' => return self.number(2, features),
                b'0'..=b'9' => return self.decimal(features),
                b'.' if matches!(self.text[self.at], b'a'..=b'z' | b'A'..=b'Z' | b'_') => {
                    return Ok(self.keyword(lexicon, names));
                }
                b'.' => Kind::Dot,
                b'(' => Kind::Open,
                b')' => Kind::Close,
                b'[' => Kind::OpenBracket,
                b']' => Kind::CloseBracket,
                b'{' => Kind::OpenBrace,
                b'}' => Kind::CloseBrace,
                b'+' => Kind::Plus,
                b'-' => Kind::Minus,
                b'*' => Kind::Star,
                b'^' => Kind::Caret,
                b'~' => Kind::Tilde,
                b'!' => Kind::Not,
                b'=' => Kind::Equal,
                b'/' if features.c_comments && self.eat(b'*') => {
                    let length = memchr::memmem::find(&self.text[self.at..], b"*/");
                    let open = || Fault::new(self.span(), "this comment has no `*/`");
                    self.at += length.ok_or_else(open).map_err(|it| it.ending_all(true))? + 2;
                    continue;
                }
                b'/' => Kind::Slash,
                b'&' if self.eat(b'&') => Kind::Both,
                b'&' => Kind::Ampersand,
                b'|' if self.eat(b'|') => Kind::Either,
                b'|' => Kind::Bar,
                b'<' if self.eat(b'<') => Kind::ShiftLeft,
                b'<' if self.eat(b'=') => Kind::LessOrEqual,
                b'<' if self.eat(b'>') => Kind::NotEqual,
                b'<' => Kind::Less,
                b'>' if self.eat(b'>') => Kind::ShiftRight,
                b'>' if self.eat(b'=') => Kind::GreaterOrEqual,
                b'>' => Kind::Greater,
                b':' if self.eat(b':') => Kind::Colons,
                b':' if self.eat(b'=') => Kind::Assign,
                b':' => return Ok(self.unnamed().unwrap_or((Kind::Colon, 0))),
                b'"' | b'\'' => return self.string(first, lexicon, file),
                b'\\' if features.line_continuations => {
                    self.skip_blanks();
                    let is_last =
                        self.eat(b'\r') | (self.at + 1 < self.text.len() && self.eat(b'\n'));
                    ensure!(is_last, self.span(), "a `\\` must be followed by the next line");
                    self.at = self.at.min(self.text.len() - 1);
                    continue;
                }
                _ if first == lexicon.cheap_mark => return self.cheap(lexicon, names),
                _ => return Err(self.stray(file)),
            };
            return Ok((kind, 0));
        }
    }

    #[cold]
    fn stray(&mut self, file: &Source) -> Fault {
        let character = file.text()[self.start..].chars().next().unwrap_or_default();
        self.at = self.start + character.len_utf8();
        let fault =
            Fault::new(self.span(), format!("the character {character:?} means nothing here"));
        let help = "`.feature line_continuations` lets it join lines";
        fault.maybe_help((character == '\\').then(|| help.into()))
    }

    /// The rest of a name whose first character has been passed, and the same in lower case.
    #[inline(always)]
    fn word(&mut self, lexicon: &Lexicon, names: &mut Interner) -> (Name, Name) {
        let (text, mut at) = (self.text, self.at);
        let mut hash = text[self.start] as u64;
        while lexicon.continues_name(text[at]) {
            hash = hash.wrapping_mul(Interner::BASE).wrapping_add(text[at] as u64);
            at += 1;
        }
        self.at = at;
        names.intern_hashed(&text[self.start..at], hash)
    }

    #[inline(always)]
    fn name(&mut self, lexicon: &Lexicon, names: &mut Interner) -> (Kind, u32) {
        if !lexicon.continues_name(self.text[self.at]) {
            match self.text[self.start] | 0x20 {
                letter @ (b'a' | b'f' | b'z') if self.eat(b':') => {
                    return (Kind::Prefix, letter as u32);
                }
                b'a' => return (Kind::A, 0),
                b'x' => return (Kind::X, 0),
                b'y' => return (Kind::Y, 0),
                b's' if lexicon.has_stack_register => return (Kind::S, 0),
                _ => {}
            }
        }
        (Kind::Name, lexicon.cased(self.word(lexicon, names).0, names).0)
    }

    #[inline(always)]
    fn keyword(&mut self, lexicon: &Lexicon, names: &mut Interner) -> (Kind, u32) {
        let (name, folded) = self.word(lexicon, names);
        match lexicon.keywords.get(folded.0 as usize) {
            Some(&Some(keyword)) => keyword,
            // ca65 leaves such a name in capitals when it has looked for it among its keywords.
            _ if lexicon.features.leading_dot_in_identifiers => {
                (Kind::Name, in_capitals(name, names).0)
            }
            _ => (Kind::Unknown, name.0),
        }
    }

    fn cheap(&mut self, lexicon: &Lexicon, names: &mut Interner) -> Scanned {
        if lexicon.continues_name(self.text[self.at]) {
            return Ok((Kind::Cheap, lexicon.cased(self.word(lexicon, names).0, names).0));
        }
        let unnamed = self.unnamed().or_else(|| self.eat(b':').then_some((Kind::Colon, 0)));
        unnamed.ok_or_else(|| Fault::new(self.span(), "a cheap label needs a name after its mark"))
    }

    /// The signs that refer to an unnamed label, if they follow.
    #[inline(always)]
    fn unnamed(&mut self) -> Option<(Kind, u32)> {
        let (sign, mut distance) = (self.text[self.at], 0i32);
        let follows_name = self.start > 0 && WORTH[self.text[self.start - 1] as usize] != NO_LETTER;
        let step = match sign {
            b'+' => 1,
            b'-' => -1,
            b'>' if !follows_name => 1,
            b'<' if !follows_name => -1,
            _ => return None,
        };
        while self.eat(sign) {
            distance += step;
        }
        Some((Kind::Unnamed, distance as u32))
    }

    /// Digits that are hexadecimal if an `h` follows them.
    #[inline(always)]
    fn decimal(&mut self, features: &Features) -> Scanned {
        let mut end = self.at;
        while WORTH[self.text[end] as usize] < 16
            || self.text[end] == b'_' && features.underline_in_numbers
        {
            end += 1;
        }
        self.at = self.start;
        let is_hex = matches!(self.text[end], b'h' | b'H');
        let number = self.number(if is_hex { 16 } else { 10 }, features)?;
        let is_whole = std::mem::replace(&mut self.at, end + is_hex as usize) == end;
        ensure!(
            is_whole,
            self.span(),
            "this is no decimal number; a hexadecimal one starts with `$`"
        );
        Ok(number)
    }

    #[inline(always)]
    fn number(&mut self, base: u64, features: &Features) -> Scanned {
        let (text, first) = (self.text, self.at);
        let (mut value, mut bits, mut at) = (0u64, 0, first);
        loop {
            let digit = WORTH[text[at] as usize] as u64;
            if digit < base {
                value = value.wrapping_mul(base).wrapping_add(digit);
                bits |= value;
            } else if !(features.underline_in_numbers && text[at] == b'_' && at > first) {
                break;
            }
            at += 1;
        }
        self.at = at;
        ensure!(self.at > first, self.span(), "a digit in base {base} must follow this");
        ensure!(bits >> 32 == 0, self.span(), "this number has more than 32 bits");
        Ok((Kind::Number, value as u32))
    }

    /// A string or a character.
    fn string(&mut self, quote: u8, lexicon: &mut Lexicon, file: &Source) -> Scanned {
        let (features, first) = (lexicon.features, lexicon.ends[lexicon.ends.len() - 1]);
        let is_character = quote == b'\'' && !features.loose_string_term;
        let mut bytes = std::mem::take(&mut lexicon.bytes);
        let encoding = lexicon.charset.unwrap_or(file.encoding());
        let mut result = Ok(());
        while result.is_ok() && if is_character { bytes.len() == first } else { !self.eat(quote) } {
            // `'\'` is a backslash even where that starts an escape.
            let has_escapes = features.string_escapes
                && !(is_character && self.text[self.at..].starts_with(b"\\'"));
            result = self.character(has_escapes, file.text(), encoding, &mut bytes);
        }
        let only = if let [only] = bytes[first..] { Some(only) } else { None };
        if result.is_err() || is_character || quote == b'\'' && only.is_some() {
            bytes.truncate(first);
        }
        lexicon.bytes = bytes;
        result?;
        let is_closed = !is_character || self.eat(quote) || features.missing_char_term;
        match only {
            Some(only) if quote == b'\'' && is_closed => Ok((Kind::Character, only as u32)),
            _ if is_character => {
                Err(Fault::new(self.span(), "single quotes hold exactly one byte")
                    .help("a string has double quotes"))
            }
            _ => Ok((Kind::Text, lexicon.end_text())),
        }
    }

    #[inline(always)]
    fn character(
        &mut self,
        has_escapes: bool,
        text: &str,
        encoding: Encoding,
        bytes: &mut Vec<u8>,
    ) -> Result<()> {
        match self.text[self.at] {
            b'\n' | b'\r' => bail!(self.span(), "this string is not closed on its line"),
            b'\\' if has_escapes => bytes.push(self.escape(text)?),
            byte @ 0..0x80 => {
                bytes.push(byte);
                self.at += 1;
            }
            _ => {
                let character = text[self.at..].chars().next().unwrap_or_default();
                let start = self.at;
                self.at += character.len_utf8();
                let span = Span { start: start as u32, ..self.span() };
                if character == char::REPLACEMENT_CHARACTER {
                    let fault = Fault::new(span, format!("these bytes are not {encoding}"));
                    return Err(fault.help("`encoding = \"latin1\"` passes any bytes through"));
                }
                let lacking = |it| Fault::new(span, format!("{encoding} has no character `{it}`"));
                encoding.encode(&text[span.range()], bytes).map_err(lacking)?;
            }
        }
        Ok(())
    }

    fn escape(&mut self, text: &str) -> Result<u8> {
        let (start, letter) = (self.at as u32, self.text[self.at + 1]);
        let digits = text.get(self.at + 2..self.at + 4).filter(|it| !it.starts_with('+'));
        let hex = digits.and_then(|it| u8::from_str_radix(it, 16).ok());
        let (byte, length) =
            match (letter, hex, b"\\'\"?abefnrtv".iter().position(|&it| it == letter)) {
                (b'x' | b'X', Some(byte), _) => (byte, 4),
                (_, _, Some(index)) => (b"\\'\"?\x07\x08\x1B\x0C\n\r\t\x0B"[index], 2),
                _ => {
                    let fault = Fault::new(
                        Span { start, end: start + 1, ..self.span() },
                        "this is no escape",
                    );
                    return Err(fault.help(
                        "write any byte as `\\x` and two digits, and a backslash as `\\\\`",
                    ));
                }
            };
        self.at += length;
        Ok(byte)
    }
}
