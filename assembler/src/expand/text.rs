//! Makes the text of a call: cuts the body up at its parameters once, and fills it in each time.

use std::rc::Rc;

use crate::diagnostic::{Result, bail};
use crate::parse::dialect::Classes;
use crate::parse::{Fragment, Host, MacroCall, Parser, Reader, Template};
use crate::source::Span;
use crate::value::Value;

/// How a syntax finds the parameters in a body.
pub(crate) struct TextRules {
    /// What a word is in code. Without this, the whole body is read like the inside of a string,
    /// and keeps its comments.
    pub words: Option<Classes>,
    pub ignores_case: bool,
    /// What a word is inside a string. Without this, strings stay as they are.
    pub words_in_strings: Option<Classes>,
    /// Whether a backslash in a string hides the character after it.
    pub has_escapes: bool,
    pub joining: Joining,
}

pub(crate) enum Joining {
    None,
    /// This mark vanishes beside a parameter. In a string, a parameter needs one, and its own case.
    BesideParameter(char),
    /// This mark vanishes with the blanks around it, and `respell` may change the token after it.
    Anywhere {
        mark: &'static str,
        respell: fn(&Reader, &str) -> Option<String>,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Token<'t> {
    Word(&'t str),
    /// With its quotes.
    String(&'t str),
    /// A character that starts neither, and all the text after it.
    Other(&'t str),
}

/// Sees each token before the rules do, and may give a fragment for so many bytes from there on.
/// Its answers may depend only on the body, the call's names and the number of its arguments.
pub(crate) type Overrule<'a> = &'a mut dyn FnMut(Token) -> Option<(Fragment, usize)>;

/// The token that starts at an offset before the end of the text, and its length.
#[inline]
pub(crate) fn token_at<'t>(
    text: &'t str,
    at: usize,
    words: &Classes,
    string_end: impl FnOnce(usize) -> Option<usize>,
) -> (Token<'t>, usize) {
    let (bytes, mut end) = (text.as_bytes(), at + 1);
    if words.0[bytes[at] as usize] & Classes::NAME_START != 0 {
        let inside = Classes::NAME_PART | Classes::NAME_FILLER;
        while end < bytes.len() && words.0[bytes[end] as usize] & inside != 0 {
            end += 1;
        }
        return (Token::Word(&text[at..end]), end - at);
    }
    match string_end(at) {
        Some(end) if end <= bytes.len() => (Token::String(&text[at..end]), end - at),
        _ => (Token::Other(&text[at..]), text[at..].chars().next().map_or(1, char::len_utf8)),
    }
}

impl TextRules {
    /// The text of a call, line for line with its body.
    pub fn expand(&self, host: &mut dyn Host, call: &MacroCall, own: Overrule) -> Result<String> {
        let template = self.template(host, call, own)?;
        let length = call.body.range().len();
        let (mut out, mut is_joined) = (String::with_capacity(length + 32), false);
        for (fragment, place) in &template.fragments {
            let text = match fragment {
                Fragment::Text(text) => text,
                Fragment::Argument(index) => call.arguments.get(*index).map_or("", String::as_str),
                Fragment::Implicit(index) => &call.implicit[*index].1,
                Fragment::Join => {
                    out.truncate(out.trim_end_matches([' ', '\t']).len());
                    is_joined = true;
                    continue;
                }
            };
            let respelt = match (std::mem::take(&mut is_joined), &self.joining) {
                (true, Joining::Anywhere { respell, .. }) => respell(host.reader(), text),
                _ => None,
            };
            out.push_str(respelt.as_deref().unwrap_or(text));
            if out.len() > Value::LARGEST + length {
                let limit = Value::LARGEST;
                bail!(*place, "substitution adds more than the limit of {limit} bytes");
            }
        }
        let items = template.names.len() + template.fragments.len();
        let bound: usize = call.arguments.iter().map(|it| 8 + it.len() / 8).sum();
        host.charge(32 + 2 * items + bound + out.len().max(length) / 4)?;
        Ok(out)
    }

    /// The body as an earlier call cut it up, if that still holds.
    fn template(
        &self,
        host: &mut dyn Host,
        call: &MacroCall,
        own: Overrule,
    ) -> Result<Rc<Template>> {
        let (epoch, argument_count) = (host.reader().epoch(), call.arguments.len());
        if let Some(known) = host.reader().templates.get(&call.body)
            && known.epoch.is(epoch)
            && known.argument_count == argument_count
            && call.names().eq(&known.names)
        {
            return Ok(known.clone());
        }
        let names: Vec<_> = call.names().map(String::from).collect();
        host.charge(call.body.range().len() * (16 + names.len()) / 16)?;
        let mut cutter = Cutter { rules: self, call, own, fragments: Vec::new() };
        host.reader().parse(call.body, |parser| match &self.words {
            Some(words) => cutter.cut_code(parser, words),
            None => cutter.cut_string(parser.slice(call.body), call.body),
        });
        let template =
            Rc::new(Template { fragments: cutter.fragments, names, argument_count, epoch });
        host.reader().templates.insert(call.body, template.clone());
        Ok(template)
    }
}

struct Cutter<'a> {
    rules: &'a TextRules,
    call: &'a MacroCall,
    own: Overrule<'a>,
    fragments: Vec<(Fragment, Span)>,
}

impl Cutter<'_> {
    fn push_text(&mut self, text: &str, place: Span) {
        match &mut self.fragments[..] {
            // A token that is joined stays apart, to be respelt.
            [.., (Fragment::Join, _), _] => {}
            [.., (Fragment::Text(last), _)] => return last.push_str(text),
            _ => {}
        }
        self.fragments.push((Fragment::Text(text.into()), place));
    }

    /// What a word stands for, if the call binds it.
    fn find(&self, word: &str, words: &Classes, ignores_case: bool) -> Option<Fragment> {
        let fold = |byte: u8| if ignores_case { byte.to_ascii_uppercase() } else { byte };
        let letters = word.bytes().filter(|&it| words.0[it as usize] & Classes::NAME_FILLER == 0);
        let is_word = |name: &str| letters.clone().map(fold).eq(name.bytes().map(fold));
        let index = self.call.names().position(is_word)?;
        let implicit = index.checked_sub(self.call.parameters.len());
        Some(implicit.map_or(Fragment::Argument(index), Fragment::Implicit))
    }

    /// Whether the text starts with a word, of the kind that strings have, which the call binds.
    fn starts_with_parameter(&self, text: &str) -> bool {
        self.rules.words_in_strings.as_ref().filter(|_| !text.is_empty()).is_some_and(|words| {
            matches!(token_at(text, 0, words, |_| None).0,
                Token::Word(word) if self.find(word, words, self.rules.ignores_case).is_some())
        })
    }

    /// Cuts up statements, and leaves out their comments.
    fn cut_code(&mut self, parser: &mut Parser, words: &Classes) {
        let text = parser.slice(parser.span(0, parser.end));
        let mut last_was_parameter = false;
        while parser.at < parser.end {
            let (start, first) = (parser.at, parser.peek());
            let is_separator = Some(first) == parser.dialect.separator;
            if parser.at_end() && !matches!(first, b'\n' | b'\r') && !is_separator {
                if !(parser.is(first, Classes::MARGIN) && (parser.dialect.skip_margin)(parser)) {
                    parser.skip_line();
                }
                continue;
            }
            let (token, length) = token_at(text, start, words, |at| parser.string_end(at));
            let place = parser.span(start, start + length);
            let follows_parameter = std::mem::take(&mut last_was_parameter);
            parser.at += length;
            let found = (self.own)(token).or_else(|| match (token, &self.rules.joining) {
                (Token::Word(word), _) => {
                    let found = self.find(word, words, self.rules.ignores_case)?;
                    last_was_parameter = true;
                    Some((found, length))
                }
                (Token::Other(rest), Joining::Anywhere { mark, .. }) => {
                    let after = rest.strip_prefix(mark)?.trim_start_matches([' ', '\t']);
                    Some((Fragment::Join, rest.len() - after.len()))
                }
                (Token::Other(rest), Joining::BesideParameter(mark)) => {
                    let after = rest.strip_prefix(*mark)?;
                    (follows_parameter || self.starts_with_parameter(after))
                        .then(|| (Fragment::Text(String::new()), length))
                }
                _ => None,
            });
            match (found, token) {
                (Some((fragment, length)), _) => {
                    self.fragments.push((fragment, place));
                    parser.at = start + length;
                }
                (None, Token::String(string)) => self.cut_string(string, place),
                (None, _) => self.push_text(parser.slice(place), place),
            }
        }
    }

    fn cut_string(&mut self, text: &str, place: Span) {
        let Some(words) = &self.rules.words_in_strings else { return self.push_text(text, place) };
        let (mut at, mut copied) = (0, 0);
        while at < text.len() {
            let (token, mut length) = token_at(text, at, words, |_| None);
            let mut start = at;
            let found = (self.own)(token).or_else(|| match (token, &self.rules.joining) {
                (Token::Word(word), &Joining::BesideParameter(mark)) => {
                    let before = text[..at].ends_with(mark);
                    let after = text[at + length..].starts_with(mark);
                    let found = self.find(word, words, false).filter(|_| before || after)?;
                    start = copied.max(at - usize::from(before));
                    Some((found, length + usize::from(after)))
                }
                (Token::Word(word), _) => {
                    Some((self.find(word, words, self.rules.ignores_case)?, length))
                }
                _ => None,
            });
            if let Some((fragment, replaced)) = found {
                self.push_text(&text[copied..start], place);
                self.fragments.push((fragment, place));
                (length, copied) = (replaced, at + replaced);
            } else if self.rules.has_escapes && text.as_bytes()[at] == b'\\' {
                length += text[at + 1..].chars().next().map_or(0, char::len_utf8);
            }
            at += length;
        }
        self.push_text(&text[copied..], place);
    }
}
