//! Cuts text into words, numbers, strings and comments. Only the assembler knows what they mean.

use std::iter;
use std::ops::Range;

use romsmith::image::Vocabulary;

/// What starts a local name, or a part of a long one.
pub const SIGILS: [char; 2] = ['.', '@'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Word,
    Number,
    String,
    Comment,
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || "_?.@$".contains(character)
}

/// Each run of the characters of names, with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|it| !is_in_word(it)).filter(|it| !it.is_empty());
    words.map(|it| (it.as_ptr().addr() - text.as_ptr().addr(), it))
}

/// The parts of a word from the last to the first, with their offsets: `.loop`, then `main`.
pub fn parts(mut word: &str) -> impl Iterator<Item = (usize, &str)> {
    iter::from_fn(move || {
        let start = word.rfind('.').filter(|&at| !stem(&word[..at]).is_empty()).unwrap_or(0);
        let part;
        (word, part) = word.split_at(start);
        Some((start, part)).filter(|_| !part.is_empty())
    })
}

/// A part of a name without its sigils.
pub fn stem(part: &str) -> &str {
    part.trim_start_matches(SIGILS)
}

/// If a full name ends with this part, what comes before it: `main` for `main.loop` and `.loop`.
pub fn scope_before<'a>(full_name: &'a str, part: &str) -> Option<&'a str> {
    let stem = Some(stem(part)).filter(|it| !it.is_empty())?;
    let (before, end) = full_name.split_at_checked(full_name.len().checked_sub(stem.len())?)?;
    let is_whole = !before.ends_with(|it: char| it.is_alphanumeric() || it == '_');
    (is_whole && end.eq_ignore_ascii_case(stem)).then(|| before.trim_end_matches(SIGILS))
}

/// Whether the letters of `typed` stand in `name` in that order, in any letter case.
pub fn abbreviates(typed: &str, name: &str) -> bool {
    let mut letters = name.chars();
    typed.chars().all(|wanted| letters.any(|it| it.eq_ignore_ascii_case(&wanted)))
}

/// The tokens of a file, without blanks and marks.
pub fn tokens(text: &str, words: &Vocabulary) -> impl Iterator<Item = (Token, Range<usize>)> {
    let mut at = 0;
    iter::from_fn(move || {
        loop {
            let (start, first) = (at, text[at..].chars().next()?);
            // The mark in `af'` starts no string.
            let follows_word = text[..at].ends_with(is_in_word);
            let found = comment(&text[at..], words).or_else(|| token(&text[at..], follows_word));
            at += found.map_or(first.len_utf8(), |it| it.1);
            if let Some((token, _)) = found {
                return Some((token, start..at));
            }
        }
    })
}

fn comment(text: &str, words: &Vocabulary) -> Option<(Token, usize)> {
    let &(start, end) = words.comments.iter().find(|it| text.starts_with(it.0))?;
    let length = match end {
        "\n" => text.find(['\r', '\n']),
        _ => text[start.len()..].find(end).map(|it| start.len() + it + end.len()),
    };
    Some((Token::Comment, length.unwrap_or(text.len())))
}

fn token(text: &str, follows_word: bool) -> Option<(Token, usize)> {
    let end_of_word = |from: usize| text.len() - text[from..].trim_start_matches(is_in_word).len();
    match *text.as_bytes() {
        [b'"', ..] => Some((Token::String, string_length(text)?)),
        [b'\'', ..] if !follows_word => Some((Token::String, string_length(text)?)),
        [b'0'..=b'9', ..] | [b'%', b'0' | b'1', ..] => Some((Token::Number, end_of_word(1))),
        _ => {
            let length = Some(end_of_word(0)).filter(|&it| it > 0)?;
            let digits = text[..length].strip_prefix('$');
            let is_hex = digits.is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()));
            Some((if is_hex { Token::Number } else { Token::Word }, length))
        }
    }
}

/// Some syntaxes have no escapes, so a quote after a backslash ends a string that no other does.
fn string_length(text: &str) -> Option<usize> {
    let (quote, mut is_escaped, mut end) = (text.as_bytes()[0], false, None);
    for (byte, length) in text.bytes().zip(1..).skip(1).take_while(|it| !b"\r\n".contains(&it.0)) {
        if byte == quote {
            end = Some(length);
            if !is_escaped {
                break;
            }
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    end
}
