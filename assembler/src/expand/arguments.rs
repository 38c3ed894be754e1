//! Cuts the text of a call into arguments.

use std::borrow::Cow;

use crate::diagnostic::{Fault, Result};
use crate::parse::parser::is_blank;
use crate::parse::{Host, Parser};
use crate::source::Span;

/// Where a syntax's arguments end, and how their text changes.
pub(crate) struct ArgumentRules {
    /// Pairs such as `"()[]"`, which keep commas inside an argument and stay in it.
    pub brackets: &'static str,
    pub angles: Angles,
    /// Whether letters outside strings become capitals.
    pub upper_case: bool,
    pub is_blank: fn(char) -> bool,
    pub blanks_separate: bool,
    /// The characters that end the last argument before the text ends.
    pub ends: &'static [u8],
}

/// Whether `<` and `>` keep commas inside an argument, which then loses the outermost pair.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Angles {
    Ordinary,
    /// They nest. The character is an escape, which protects any other, also outside them.
    Anywhere(char),
    /// They hold no strings. Inside them, the escape protects `>` and itself.
    AtStart(char),
}

pub(crate) struct TextArgument {
    /// Where it is written, without the blanks around it.
    pub span: Span,
    pub text: String,
}

/// Text that goes into an argument as it is, such as a string, and the offset after what it is from.
pub(crate) type Literal<'t> = Option<(Cow<'t, str>, usize)>;

impl ArgumentRules {
    /// Commas outside strings separate, and nothing else has a meaning.
    pub const COMMAS: Self = Self {
        brackets: "",
        angles: Angles::Ordinary,
        upper_case: false,
        is_blank,
        blanks_separate: false,
        ends: &[],
    };

    /// The arguments in a span, whose strings are those that the parser sees.
    pub fn split(&self, host: &mut dyn Host, text: Span) -> Result<Vec<TextArgument>> {
        let arguments = host.reader().parse(text, |parser| self.split_parsed(parser, text));
        charge(host, text.range().len(), arguments)
    }

    /// The same while a statement is parsed, which pays for the work.
    pub fn split_parsed(&self, parser: &Parser, text: Span) -> Vec<TextArgument> {
        self.with_parser(parser, text, |splitter| splitter.all()).unwrap_or_default()
    }

    /// Where the argument ends that the parser stands at.
    pub fn argument_end(&self, parser: &Parser) -> usize {
        let rest = parser.span(parser.at, parser.text.len());
        let argument = self.with_parser(parser, rest, |splitter| splitter.argument());
        argument.map_or(parser.at, |it| it.span.end as usize)
    }

    /// The arguments in any text, which was made from `origin`. `literal` is given the offset of each
    /// mark, and whether that starts an argument.
    pub fn split_text<'t>(
        &self,
        host: &mut dyn Host,
        text: &'t str,
        origin: Span,
        mut literal: impl FnMut(&mut dyn Host, usize, bool) -> Result<Literal<'t>>,
    ) -> Result<Vec<String>> {
        let literal = &mut |at, is_first| literal(host, at, is_first);
        let arguments = Splitter { rules: self, text, at: 0, origin, literal }.all()?;
        charge(host, text.len(), arguments).map(texts)
    }

    fn with_parser<T>(&self, parser: &Parser, origin: Span, read: fn(&mut Splitter) -> T) -> T {
        debug_assert!(self.angles == Angles::Ordinary, "an unclosed `<` would go unreported");
        let text = parser.slice(Span { start: 0, ..origin });
        let literal = &mut |at, _| {
            Ok(parser.string_end(at).and_then(|end| Some((text.get(at..end)?.into(), end))))
        };
        read(&mut Splitter { rules: self, text, at: origin.start as usize, origin, literal })
    }
}

pub(crate) fn texts(arguments: Vec<TextArgument>) -> Vec<String> {
    arguments.into_iter().map(|it| it.text).collect()
}

fn charge(host: &mut dyn Host, bytes: usize, all: Vec<TextArgument>) -> Result<Vec<TextArgument>> {
    host.charge(bytes + 16 * all.len()).map(|()| all)
}

/// Whether a character means nothing to the rules of any syntax.
#[inline(always)]
fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

struct Splitter<'a, 't> {
    rules: &'a ArgumentRules,
    text: &'t str,
    at: usize,
    origin: Span,
    literal: &'a mut dyn FnMut(usize, bool) -> Result<Literal<'t>>,
}

impl<'t> Splitter<'_, 't> {
    #[inline]
    fn peek(&self) -> Option<char> {
        match self.text.as_bytes().get(self.at)? {
            &byte if is_plain(byte) => Some(byte.into()),
            byte if self.rules.ends.contains(byte) => None,
            &byte if byte.is_ascii() => Some(byte.into()),
            _ => self.text.get(self.at..)?.chars().next(),
        }
    }

    /// Passes over blanks and gives them. Those that go on in another line count as one.
    #[inline]
    fn blanks(&mut self) -> &'t str {
        match self.text.as_bytes().get(self.at) {
            Some(&next) if !next.is_ascii_graphic() || next == b'\\' => self.some_blanks(),
            _ => "",
        }
    }

    fn some_blanks(&mut self) -> &'t str {
        let rest = self.text.get(self.at..).unwrap_or_default();
        let (mut after, mut joins_lines) = (rest.trim_start_matches(self.rules.is_blank), false);
        while let Some(line) = after.strip_prefix('\\').map(|it| it.trim_start_matches(is_blank))
            && let Some(next) = line.strip_prefix("\r\n").or(line.strip_prefix(['\n', '\r']))
        {
            (after, joins_lines) = (next.trim_start_matches(self.rules.is_blank), true);
        }
        self.at += rest.len() - after.len();
        if joins_lines { " " } else { &rest[..rest.len() - after.len()] }
    }

    fn all(&mut self) -> Result<Vec<TextArgument>> {
        self.blanks();
        let (mut arguments, mut more) = (Vec::new(), self.peek().is_some());
        while more {
            arguments.push(self.argument()?);
            more = self.peek().is_some();
            self.at += usize::from(self.peek() == Some(','));
            self.blanks();
        }
        Ok(arguments)
    }

    fn argument(&mut self) -> Result<TextArgument> {
        let ArgumentRules { angles, upper_case, .. } = *self.rules;
        let (start, mut end, mut text, mut gap) = (self.at, self.at, String::new(), "");
        let (mut open_brackets, mut open_angles) = (0u32, 0u32);
        let nests = matches!(angles, Angles::Anywhere(_));
        while let Some(mut character) = self.peek() {
            let is_open = open_brackets + open_angles > 0;
            if !is_open && (character == ',' || self.rules.blanks_separate && !gap.is_empty()) {
                break;
            }
            // Blanks count only if more follows them.
            if !(gap.is_empty() || nests && text.is_empty() && !is_open) {
                text.push_str(gap);
            }
            let (at, is_first) = (self.at, text.is_empty() && !is_open);
            if is_plain(self.text.as_bytes()[at]) {
                self.at += self.text[at..].bytes().take_while(|&it| is_plain(it)).count();
                let copied = text.len();
                text.push_str(&self.text[at..self.at]);
                if upper_case {
                    text[copied..].make_ascii_uppercase();
                }
            } else if !character.is_alphanumeric()
                && (nests || open_angles == 0)
                && let Some((literal, after)) = (self.literal)(at, is_first)?
            {
                text.push_str(&literal);
                self.at = after;
            } else {
                self.at += character.len_utf8();
                let is_kept = match (character, angles) {
                    ('<', _) if nests || angles != Angles::Ordinary && at == start => {
                        open_angles += 1;
                        open_angles > 1
                    }
                    ('>', _) if open_angles > 0 => {
                        open_angles -= 1;
                        open_angles > 0
                    }
                    (_, Angles::Anywhere(escape) | Angles::AtStart(escape))
                        if character == escape =>
                    {
                        let protects = |it: &char| nests || is_open && ['>', escape].contains(it);
                        let next = self.peek().filter(protects);
                        self.at += next.map_or(0, char::len_utf8);
                        character = next.unwrap_or(escape);
                        next.is_some() || !nests
                    }
                    _ => true,
                };
                match self.rules.brackets.bytes().position(|it| char::from(it) == character) {
                    Some(index) if index % 2 == 0 => open_brackets += 1,
                    Some(_) => open_brackets = open_brackets.saturating_sub(1),
                    None => {}
                }
                if is_kept {
                    text.push(if upper_case { character.to_ascii_uppercase() } else { character });
                }
            }
            (end, gap) = (self.at, self.blanks());
        }
        let span = Span { start: start as u32, end: end as u32, ..self.origin };
        match open_angles {
            0 => Ok(TextArgument { span, text }),
            _ if nests => {
                Err(Fault::new(self.origin, "a `<` among these arguments is never closed")
                    .help("`;` and `!` end the statement unless they are in a string"))
            }
            _ => Err(Fault::new(self.origin, "this `<` is never closed")),
        }
    }
}
