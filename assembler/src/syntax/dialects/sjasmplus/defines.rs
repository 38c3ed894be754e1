//! `DEFINE` and `DEFARRAY`, and the substitution that they and macro arguments undergo.

use std::collections::BTreeMap;

use super::{State, head, macros, parse, state};
use crate::Define;
use crate::diagnostic::{Fault, Result, quoted};
use crate::expr::Expr;
use crate::source::Span;
use crate::syntax::dialect::Classes;
use crate::syntax::hooks::Rewritten;
use crate::syntax::{Host, Parser};

/// How often a statement is searched again, and how deep indexes nest.
const MOST_ROUNDS: u32 = 31;
const LONGEST_STATEMENT: usize = 1 << 20;
/// Stands for a `_` that joins its neighbours. No statement holds a line end.
const GLUE: char = '\n';

#[derive(Clone)]
enum Meaning {
    Text(String),
    Array(Vec<String>),
    Computed(fn(&mut dyn Host, Span) -> String),
}

#[derive(Default)]
pub struct Defines {
    table: BTreeMap<String, Meaning>,
    filter: Filter,
    longest: usize,
    counter: u32,
}

/// Tells at a glance that most words are not replaced. Wherever a name is, its first letters stand
/// between characters that are no letters, so a bit is set for the hash of those.
#[derive(Default)]
struct Filter {
    bits: [[u64; 32]; 8],
    /// Whether some name has no letters.
    passes_all: bool,
}

impl Filter {
    /// The number of letters that start the text, and the place of their bit.
    #[inline(always)]
    fn place(text: &[u8]) -> (usize, usize) {
        let (mut length, mut hash) = (0, 0u32);
        while length < text.len() && text[length].is_ascii_alphabetic() {
            hash = (hash ^ text[length] as u32).wrapping_mul(0x9E37_79B1);
            length += 1;
        }
        (length, (hash >> 18) as usize)
    }

    #[inline(always)]
    fn has(&self, place: usize) -> bool {
        self.bits[place >> 11][place >> 6 & 31] >> (place & 63) & 1 != 0
    }

    fn add(&mut self, name: &str) {
        let letters = name.trim_start_matches(|it: char| !it.is_ascii_alphabetic());
        let (length, place) = Self::place(letters.as_bytes());
        self.bits[place >> 11][place >> 6 & 31] |= 1 << (place & 63);
        self.passes_all |= length == 0;
    }

    /// Whether a name that is replaced may start the text, which starts a part of a name.
    fn may_start(&self, text: &[u8]) -> bool {
        text[0] == b'_' || self.has(Self::place(text).1)
    }

    /// How far it had to look, if the statement that starts the text has nothing to replace.
    fn clears(&self, text: &[u8]) -> Option<usize> {
        let (mut at, mut after_quote, mut after_colon) = (0, false, false);
        if self.passes_all {
            return None;
        }
        loop {
            match text[at] {
                b'a'..=b'z' | b'A'..=b'Z' => match Self::place(&text[at..]) {
                    (_, place) if self.has(place) => return None,
                    (length, _) => at += length - 1,
                },
                b'\n' | b'\r' => return Some(at),
                b';' if !after_quote => return Some(at),
                // The first may be that of a label.
                b':' if after_colon && !after_quote => return Some(at),
                b':' => after_colon = true,
                b'"' | b'\'' => after_quote = true,
                b'/' if text[at + 1] == b'*' => return None,
                b'\\' if !text[at + 1].is_ascii_graphic() => return None,
                _ => {}
            }
            at += 1;
        }
    }
}

impl Defines {
    /// Makes substitution look out for a name.
    pub fn expect(&mut self, name: &str) {
        self.filter.add(name);
        self.longest = self.longest.max(name.len());
    }

    fn insert(&mut self, name: &str, meaning: Meaning) {
        self.expect(name);
        self.table.insert(name.into(), meaning);
    }
}

#[rustfmt::skip]
const PREDEFINED: &[(&str, &str)] = &[
    ("__SJASMPLUS__", "0x011701"), ("__VERSION__", "\"1.23.1\""), ("__PASS__", "3"),
    ("__ERRORS__", "0"), ("__WARNINGS__", "0"),
    ("_SJASMPLUS", "1"), ("_VERSION", "\"1.23.1\""), ("_RELEASE", "0"), ("_ERRORS", "0"), ("_WARNINGS", "0"),
];

/// Makes the definitions that hold from the first line.
pub fn begin(host: &mut dyn Host) {
    let settings = host.options().defines.clone();
    let defines = &mut state(host).defines;
    for (name, text) in PREDEFINED {
        defines.insert(name, Meaning::Text((*text).into()));
    }
    let mut computed = |name, compute| defines.insert(name, Meaning::Computed(compute));
    computed("__LINE__", |host, span| host.context().sources.file_line(span).1.to_string());
    computed("__INCLUDE_LEVEL__", |host, _| host.calls_and_files().1.saturating_sub(1).to_string());
    computed("__COUNTER__", |host, _| {
        let counter = &mut state(host).defines.counter;
        std::mem::replace(counter, *counter + 1).to_string()
    });
    for (name, value) in settings {
        let text = match value {
            Define::Number(number) => number.to_string(),
            Define::Text(text) if text.is_empty() || text.starts_with('\'') => text,
            Define::Text(text) => format!("'{}'", text.replace('\'', "''")),
        };
        // One that no statement could hold stays the symbol that every setting also is.
        if !text.contains(['\r', '\n']) {
            defines.insert(&name, Meaning::Text(text));
        }
    }
}

pub fn rewrite(host: &mut dyn Host, rest: Span) -> Result<Option<Rewritten>> {
    let context = host.context();
    let (sources, state) = context.sources_and_state::<State>();
    let text = &sources.get(rest.source).text().as_bytes()[rest.start as usize..];
    match state.defines.filter.clears(text) {
        Some(..256) => return Ok(None),
        Some(far) => return host.charge(far / 8).map(|()| None),
        None => {}
    }
    let (text, had_comment, end) = parse(host, rest, statement_text);
    let substituted = substitute(host, &text, Span { end, ..rest }, 0)?;
    Ok(substituted.or(had_comment.then_some(text)).map(|text| Rewritten { text, end }))
}

/// The statement as one line without comments, whether any were inside it, and its end.
fn statement_text(parser: &mut Parser) -> (String, bool, u32) {
    let mut copied = parser.at;
    let mut text = String::with_capacity(64);
    text.extend((!parser.in_column_one(copied)).then_some(' '));
    if head::at_margin(parser) {
        while parser.is(parser.peek(), Classes::NAME_PART) || b"+*".contains(&parser.peek()) {
            parser.at += 1;
        }
        parser.at += usize::from(parser.peek() == b':');
    }
    let mut had_comment = false;
    while !parser.at_end() {
        let at = parser.at;
        if matches!(parser.peek(), b'/' | b'\\') {
            parser.skip_blanks();
        }
        if parser.at > at {
            text.extend([parser.slice(parser.span(copied, at)), " "]);
            (copied, had_comment) = (parser.at, had_comment || !parser.at_end());
        } else {
            let opens_string = matches!(parser.peek(), b'"' | b'\'')
                && (at == 0 || !parser.text[at - 1].is_ascii_alphanumeric());
            parser.at = if opens_string { parser.string_end(at) } else { None }.unwrap_or(at + 1);
        }
    }
    text.push_str(parser.slice(parser.span(copied, parser.at)));
    (text, had_comment, parser.at as u32)
}

/// The text after all substitution, if there is any.
fn substitute(host: &mut dyn Host, text: &str, span: Span, depth: u32) -> Result<Option<String>> {
    let mut result: Option<String> = None;
    for _ in depth..MOST_ROUNDS {
        let mut round = Round { host, span, depth, out: String::new(), replaced: false };
        round.run(result.as_deref().unwrap_or(text))?;
        result = match result {
            _ if round.replaced => Some(round.out),
            Some(text) if text.contains(GLUE) => Some(glued(&text)),
            last => return Ok(last),
        };
    }
    let message = format!("substitution has not ended after the limit of {MOST_ROUNDS} rounds");
    Err(Fault::new(span, message)
        .help("look for a definition or an argument that holds its own name"))
}

fn glued(text: &str) -> String {
    let mut parts = text.split(GLUE);
    let mut out = String::from(parts.next().unwrap_or_default());
    for part in parts {
        if out.trim().is_empty() {
            out.extend(["_", part]);
        } else {
            out.truncate(out.trim_end().len());
            out.push_str(part.trim_start());
        }
    }
    out
}

fn is_name_part(byte: &u8) -> bool {
    super::SJASMPLUS.classes.0[*byte as usize] & Classes::NAME_PART != 0
}

/// The length of the string that starts the text, or of the text if that does not close.
pub fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += 1 + usize::from(text[0] == b'"' && text[at] == b'\\');
    }
    text.len().min(at + 1)
}

/// One search of a statement, from left to right.
struct Round<'h> {
    host: &'h mut dyn Host,
    span: Span,
    depth: u32,
    out: String,
    replaced: bool,
}

impl Round<'_> {
    fn run(&mut self, text: &str) -> Result<()> {
        self.host.charge(8 + text.len() / 2)?;
        let bytes = text.as_bytes();
        let whole_words = state(self.host).options.now.whole_words;
        let (mut at, mut copied, mut only_arguments) = (0, 0, false);
        while at < bytes.len() {
            let after_word = at > 0 && bytes[at - 1].is_ascii_alphanumeric();
            if matches!(bytes[at], b'"' | b'\'') && !after_word {
                at += string_length(&bytes[at..]);
                continue;
            }
            if !bytes[at].is_ascii_alphabetic() && bytes[at] != b'_' {
                at += 1;
                continue;
            }
            let (start, end) =
                (at, at + bytes[at..].iter().take_while(|it| is_name_part(it)).count());
            let is = |word: &str| text[start..end].eq_ignore_ascii_case(word);
            only_arguments |=
                ["define", "undefine", "defarray", "ifdef", "ifndef", "macro"].into_iter().any(is);
            while at < end {
                let may_start = at == start || bytes[at] != b'_' && !whole_words;
                let may_match =
                    may_start && state(self.host).defines.filter.may_start(&bytes[at..end]);
                let found = may_match.then(|| self.find(&text[at..], end - at, only_arguments));
                match found.transpose()?.flatten() {
                    Some((length, replacement)) => {
                        self.out.push_str(&text[copied..at]);
                        at += length;
                        at += self.replace(&replacement, &text[at..])?;
                        copied = at;
                    }
                    None => at += part_length(&bytes[at..end]),
                }
            }
        }
        if self.replaced {
            self.out.push_str(&text[copied..]);
        }
        Ok(())
    }

    /// Appends a replacement, and says how much of the text after it was glue.
    fn replace(&mut self, replacement: &str, after: &str) -> Result<usize> {
        const BLANKS: [char; 2] = [' ', '\t'];
        let before = self.out.trim_end_matches(BLANKS);
        if before.len() < self.out.len()
            && before.strip_suffix('_').is_some_and(|it| it.ends_with([' ', '\t', GLUE]))
        {
            self.out.replace_range(before.len() - 1..before.len(), "\n");
        }
        self.out.reserve(replacement.len() + after.len());
        self.out.push_str(replacement);
        self.replaced = true;
        self.host.charge(8 + replacement.len() / 2)?;
        if self.out.len() > LONGEST_STATEMENT {
            let message = format!("substitution passes the limit of {LONGEST_STATEMENT} bytes");
            return Err(Fault::new(self.span, message));
        }
        let next = after.trim_start_matches(BLANKS);
        if next.len() < after.len()
            && next.strip_prefix('_').is_some_and(|it| it.starts_with(BLANKS))
        {
            self.out.extend([' ', GLUE]);
            return Ok(after.len() - next.len() + 1);
        }
        Ok(0)
    }

    /// The length and the replacement of the shortest run of a name's parts that has one.
    fn find(
        &mut self,
        text: &str,
        name: usize,
        only_arguments: bool,
    ) -> Result<Option<(usize, String)>> {
        let mut length = 0;
        while length < name.min(state(self.host).defines.longest) {
            length += part_length(&text.as_bytes()[length..name]);
            let State { calls, defines, options, .. } = state(self.host);
            if options.now.whole_words {
                length = name;
            }
            let (key, cost) = (&text[..length], 2 + length / 8 + calls.arguments.len() / 4);
            let meaning = defines.table.get(key).filter(|_| !only_arguments);
            match (calls.arguments.iter().rfind(|it| it.0 == key), meaning) {
                (Some((_, found)), _) | (_, Some(Meaning::Text(found))) => {
                    return Ok(Some((length, found.clone())));
                }
                (_, Some(&Meaning::Computed(compute))) => {
                    return Ok(Some((length, compute(self.host, self.span))));
                }
                (_, Some(Meaning::Array(_))) => return self.element(key, text).map(Some),
                (None, None) => self.host.charge(cost)?,
            }
        }
        Ok(None)
    }

    /// The length and the replacement of `array[index]`, which starts the text.
    fn element(&mut self, array: &str, text: &str) -> Result<(usize, String)> {
        let after = text[array.len()..].trim_start();
        let mut depth = 0;
        let close = after.bytes().position(|byte| {
            depth += i32::from(byte == b'[') - i32::from(byte == b']');
            depth <= 0
        });
        let Some(close) = close.filter(|_| after.starts_with('[')) else {
            let message = format!("the array {} needs an index in square brackets", quoted(array));
            return Err(Fault::new(self.span, message));
        };
        let (length, index) = (text.len() - after.len() + close + 1, &after[1..close]);
        let index =
            (index != "#").then(|| index_value(self.host, index, self.span, self.depth + 1));
        let index = index.transpose()?;
        let Some(Meaning::Array(items)) = state(self.host).defines.table.get(array) else {
            return Ok((length, String::new()));
        };
        let found = match index {
            None => Some(items.len().to_string()),
            Some(None) => items.first().cloned(),
            Some(Some(index)) => usize::try_from(index).ok().and_then(|it| items.get(it)).cloned(),
        };
        let (index, last) = (index.flatten().unwrap_or(0), items.len().saturating_sub(1));
        let outside =
            || format!("the index {index} is outside {}, which has 0 to {last}", quoted(array));
        Ok((length, found.ok_or_else(|| Fault::new(self.span, outside()))?))
    }
}

/// The length of the underscores, or of the other characters, that start a name.
fn part_length(name: &[u8]) -> usize {
    name.iter().take_while(|&&it| (it == b'_') == (name[0] == b'_')).count()
}

/// The value of an array's index, which is text made from `origin`.
fn index_value(host: &mut dyn Host, text: &str, origin: Span, depth: u32) -> Result<Option<i64>> {
    let text = substitute(host, text, origin, depth)?.unwrap_or_else(|| text.into());
    host.charge(64)?;
    let end = text.len() as u32;
    let source = host.context().sources.add_substituted(text, origin);
    let index = parse(host, Span { source, start: 0, end }, |parser| {
        let index = parser.expression()?;
        if parser.at_end() { Ok(index) } else { Err(parser.expected("`]`")) }
    })?;
    host.evaluate_integer(index)
}

/// Reads the name after `IFDEF`.
pub fn is_defined(parser: &mut Parser) -> Result<bool> {
    let word = parser.expect_word("a name")?;
    let name = parser.slice(parser.span_from(word.at));
    Ok(parser.context.state::<State>().defines.table.contains_key(name))
}

/// Whether the directive has a `+`, the name after it, and the text after that.
fn definition(host: &mut dyn Host, text: Span) -> Result<(bool, String, String)> {
    host.charge(64 + text.range().len())?;
    parse(host, text, |parser| {
        let has_plus = parser.eat(b'+');
        let word = parser.expect_word("a name")?;
        let name = parser.slice(parser.span_from(word.at));
        let value = parser.slice(Span { start: parser.token_end as u32, ..text });
        Ok((has_plus, name.into(), value.strip_prefix([' ', '\t']).unwrap_or(value).into()))
    })
}

fn defined_twice(name: &str, text: Span) -> Fault {
    Fault::new(text, format!("{} is already defined", quoted(name)))
}

pub fn define(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    let (replaces, name, value) = definition(host, text)?;
    let defines = &mut state(host).defines;
    if !replaces && defines.table.contains_key(&name) {
        return Err(defined_twice(&name, text).help("`DEFINE+` replaces a definition"));
    }
    defines.insert(&name, Meaning::Text(value));
    Ok(())
}

pub fn define_array(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    let (appends, name, value) = definition(host, text)?;
    let items = macros::split_arguments(&value).map_err(|why| Fault::new(text, why))?;
    host.charge(items.len() * 16)?;
    let defines = &mut state(host).defines;
    match (defines.table.get_mut(&name), appends) {
        _ if items.is_empty() => return Err(Fault::new(text, "expected the items of the array")),
        (Some(Meaning::Array(earlier)), true) => earlier.extend(items),
        (None, false) => defines.insert(&name, Meaning::Array(items)),
        (_, true) => return Err(Fault::new(text, format!("there is no array {}", quoted(&name)))),
        (_, false) => return Err(defined_twice(&name, text).help("`DEFARRAY+` adds to an array")),
    }
    Ok(())
}

pub fn undefine(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    if host.context().sources.text(text) == "*" {
        state(host).defines.table.clear();
        return Ok(());
    }
    match definition(host, text)? {
        (false, name, rest) if rest.is_empty() => _ = state(host).defines.table.remove(&name),
        _ => return Err(Fault::new(text, "expected one name, or `*`")),
    }
    Ok(())
}
