//! The tokens, on which macros work.

use crate::extension::units::*;

/// What `.match` compares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// All input has been read.
    End,
    Newline,
    /// The value of these two is a [`Name`].
    Name,
    Cheap,
    Number,
    Character,
    /// Its value is its index in the lexicon.
    Text,
    /// `:+` or `:--`. Its value is the distance, which has a sign.
    Unnamed,
    A,
    X,
    Y,
    S,
    /// `z:`, `a:` or `f:`. Its value is the letter, in lower case.
    Prefix,
    Plus,
    Minus,
    Star,
    Slash,
    Modulo,
    Ampersand,
    Bar,
    Caret,
    Tilde,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Both,
    Either,
    OnlyOne,
    Not,
    Assign,
    Colon,
    Colons,
    Comma,
    Dollar,
    Dot,
    Hash,
    Open,
    Close,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    /// The value of these three is an index among the keywords.
    Keyword,
    If,
    Rewrite,
    /// A word with a dot that is no keyword. Its value is a [`Name`].
    Unknown,
    Else,
    ElseIf,
    EndIf,
    Define,
    Undefine,
    Local,
    ParamCount,
    EndMacro,
    Repeat,
    EndRepeat,
    EndStruct,
    EndUnion,
    EndEnum,
    Set,
    /// These stand only in a body. The value of the first two is the index of an argument.
    Parameter,
    Private,
    Counter,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    /// Whether a blank stands before it.
    pub is_spaced: bool,
    length: u16,
    pub value: u32,
    source: SourceId,
    start: u32,
}

impl Token {
    #[inline(always)]
    pub fn new(kind: Kind, value: u32, span: Span) -> Self {
        let length = span.end - span.start;
        let length = if length > 0xFFFF { 0 } else { length as u16 };
        Self { kind, is_spaced: false, length, value, source: span.source, start: span.start }
    }

    /// Another token in its place.
    #[inline(always)]
    pub fn with(self, kind: Kind, value: u32) -> Self {
        Self { kind, value, ..self }
    }

    /// The same token in the place of another.
    #[inline(always)]
    pub fn at(self, place: Token) -> Self {
        Self { length: place.length, source: place.source, start: place.start, ..self }
    }

    #[inline(always)]
    pub fn is(&self, kind: Kind) -> bool {
        self.kind as u8 == kind as u8
    }

    #[inline(always)]
    pub fn ends_line(&self) -> bool {
        matches!(self.kind, Kind::Newline | Kind::End)
    }

    #[inline(always)]
    pub fn is_conditional(&self) -> bool {
        matches!(self.kind, Kind::If | Kind::Else | Kind::ElseIf | Kind::EndIf)
    }

    #[inline(always)]
    pub fn name(&self) -> Name {
        Name(self.value)
    }

    #[inline(always)]
    pub fn span(&self) -> Span {
        Span { source: self.source, start: self.start, end: self.start + self.length as u32 }
    }

    /// From its start to that of a later token. A macro may have taken that from anywhere.
    #[inline(always)]
    pub fn up_to(&self, next: &Token) -> Span {
        let follows = next.source.index() == self.source.index() && next.start > self.start;
        if follows { Span { end: next.start, ..self.span() } } else { self.span() }
    }
}
