//! Replaces definitions and macro arguments in a statement before it is parsed.

use super::defines::Meaning;
use super::{State, head, parse, seen};
use crate::extension::*;

/// How often a statement is searched again, and how deep indexes nest.
const MOST_ROUNDS: u32 = 31;
const LONGEST_STATEMENT: usize = 1 << 20;
/// Stands for a `_` that joins its neighbours. No statement holds a line end.
const GLUE: char = '\n';

pub fn rewrite(host: &mut dyn Host, rest: Span) -> Result<Option<Rewritten>> {
    let reader = host.reader();
    let (sources, state) = (&reader.sources, reader.own::<State>());
    let text = &sources.get(rest.source).text().as_bytes()[rest.start as usize..];
    match state.defines.filter.clears(text) {
        Some(..256) => return Ok(None),
        Some(far) => return host.charge(far / 8).map(|()| None),
        None => {}
    }
    let Scanned { text, had_comment, end, starts, .. } = &*scanned(host, rest);
    let substituted = substitute(host, text, starts, Span { end: *end, ..rest }, 0)?;
    let text = substituted.or_else(|| had_comment.then(|| text.clone()));
    Ok(text.map(|text| Rewritten { text, end: *end }))
}

/// All that can be told of a statement without knowing the arguments.
pub struct Scanned {
    epoch: Epoch,
    text: String,
    had_comment: bool,
    end: u32,
    starts: Vec<Start>,
}

/// A place at which a name that is replaced may start.
struct Start {
    at: usize,
    word_end: usize,
    /// Whether a directive before it takes the names of definitions as they are.
    only_arguments: bool,
}

/// The statement that starts the span. That of a macro is scanned once for all its calls.
fn scanned(host: &mut dyn Host, rest: Span) -> Rc<Scanned> {
    let (recurs, reader) = (host.nesting().calls > 0, host.reader());
    let epoch = reader.epoch();
    if let Some(known) = reader.own::<State>().scanned.borrow().get(&rest)
        && known.epoch.is(epoch)
    {
        return known.clone();
    }
    let (text, had_comment, end) = parse(host, rest, statement_text);
    let state = seen(host);
    let scanned = Rc::new(Scanned { epoch, starts: starts(state, &text), text, had_comment, end });
    if recurs {
        state.scanned.borrow_mut().insert(rest, scanned.clone());
    }
    scanned
}

fn starts(State { defines, options, .. }: &State, text: &str) -> Vec<Start> {
    let (bytes, classes) = (text.as_bytes(), &super::SJASMPLUS.classes);
    let (mut starts, mut at, mut only_arguments) = (Vec::new(), 0, false);
    while at < bytes.len() {
        if classes.0[bytes[at] as usize] & Classes::NAME_START == 0 {
            at = string_end(text, at).filter(|_| !follows_word(bytes, at)).unwrap_or(at + 1);
            continue;
        }
        let (first, word_end) = (at, at + token_at(text, at, classes, |_| None).1);
        let is =
            |directive: &str| bytes[first..word_end].eq_ignore_ascii_case(directive.as_bytes());
        only_arguments |= matches!(bytes[first] | 0x20, b'd' | b'u' | b'i' | b'm')
            && ["define", "undefine", "defarray", "ifdef", "ifndef", "macro"].into_iter().any(is);
        while at < word_end {
            let may_start = at == first || bytes[at] != b'_' && !options.now.whole_words;
            if may_start && defines.filter.may_start(&bytes[at..word_end]) {
                starts.push(Start { at, word_end, only_arguments });
            }
            at += part_length(&bytes[at..word_end]);
        }
    }
    starts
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
            let opens_string =
                matches!(parser.peek(), b'"' | b'\'') && !follows_word(parser.text, at);
            parser.at = if opens_string { parser.string_end(at) } else { None }.unwrap_or(at + 1);
        }
    }
    text.push_str(parser.slice(parser.span(copied, parser.at)));
    (text, had_comment, parser.at as u32)
}

/// The text after all substitution, if there is any.
fn substitute(
    host: &mut dyn Host,
    text: &str,
    first_starts: &[Start],
    span: Span,
    depth: u32,
) -> Result<Option<String>> {
    let mut result: Option<String> = None;
    for _ in depth..MOST_ROUNDS {
        let later = result.as_deref().map(|text| (text, starts(seen(host), text)));
        let (text, starts) = later.as_ref().map_or((text, first_starts), |it| (it.0, &it.1));
        result = match (Round { host, span, depth }.run(text, starts)?, result) {
            (replaced @ Some(_), _) => replaced,
            (None, Some(text)) if text.bytes().any(|it| it == GLUE as u8) => Some(glued(&text)),
            (None, last) => return Ok(last),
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

/// The end of the string that starts here, if one does. One that never closes ends with the text.
pub fn string_end(text: &str, start: usize) -> Option<usize> {
    let (text, mut at) = (text.as_bytes(), start + 1);
    let quote = text[start];
    if !(quote == b'"' || quote == b'\'' && !follows_word(text, start)) {
        return None;
    }
    while at < text.len() && text[at] != quote {
        at += 1 + usize::from(quote == b'"' && text[at] == b'\\');
    }
    Some(text.len().min(at + 1))
}

fn follows_word(text: &[u8], at: usize) -> bool {
    at > 0 && text[at - 1].is_ascii_alphanumeric()
}

/// One search of a statement, from left to right.
struct Round<'h> {
    host: &'h mut dyn Host,
    span: Span,
    depth: u32,
}

enum Replacement {
    /// By the indexes of the call and of the argument.
    Argument(usize, usize),
    Text(String),
}

impl Round<'_> {
    /// The new text, if anything is replaced.
    fn run(&mut self, text: &str, starts: &[Start]) -> Result<Option<String>> {
        self.host.charge(8 + text.len() / 2)?;
        let (mut out, mut copied) = (String::new(), 0);
        for start in starts {
            if start.at < copied {
                continue;
            }
            if start.only_arguments && !text[..start.at].ends_with('_') {
                self.host.note_text(&text[start.at..start.word_end], self.span, false);
            }
            let Some((length, replacement)) = self.find(text, start)? else { continue };
            let replacement = match &replacement {
                &Replacement::Argument(call, index) => &self.host.calls()[call].arguments[index],
                Replacement::Text(text) => text,
            };
            let (end, added) = (start.at + length, replacement.len());
            // With room for the line end that a source gets.
            out.reserve(text.len() - copied + added + 1);
            out.push_str(&text[copied..start.at]);
            copied = end + replace(&mut out, replacement, &text[end..]);
            self.host.charge(8 + added / 2)?;
            if out.len() > LONGEST_STATEMENT {
                bail!(self.span, "substitution passes the limit of {LONGEST_STATEMENT} bytes");
            }
        }
        Ok((copied > 0).then(|| out + &text[copied..]))
    }

    /// The length and the replacement of the shortest run of a name's parts that has one.
    fn find(&mut self, text: &str, start: &Start) -> Result<Option<(usize, Replacement)>> {
        let (text, name, mut length) = (&text[start.at..], start.word_end - start.at, 0);
        let State { defines, options, .. } = seen(self.host);
        let (longest, whole_words) = (name.min(defines.longest), options.now.whole_words);
        while length < longest {
            length = if whole_words {
                name
            } else {
                length + part_length(&text.as_bytes()[length..name])
            };
            let (key, mut searched) = (&text[..length], 0);
            // A macro sees the arguments of its callers too.
            for (depth, call) in self.host.calls().iter().enumerate().rev() {
                if let Some(index) = call.parameters.iter().rposition(|it| it == key) {
                    return Ok(Some((length, Replacement::Argument(depth, index))));
                }
                searched += call.parameters.len().max(1);
            }
            let meaning = seen(self.host).defines.table.get(key);
            let (length, found) = match meaning.filter(|_| !start.only_arguments) {
                Some(Meaning::Text(found)) => {
                    let found = found.clone();
                    self.host.note_text(key, self.span, false);
                    (length, found)
                }
                Some(&Meaning::Computed(compute)) => (length, compute(self.host, self.span)),
                Some(Meaning::Array(_)) => {
                    self.host.note_text(key, self.span, false);
                    self.element(key, text)?
                }
                None => {
                    self.host.charge(2 + length / 8 + searched / 4)?;
                    continue;
                }
            };
            return Ok(Some((length, Replacement::Text(found))));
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
            bail!(self.span, "the array {} needs an index in square brackets", quoted(array));
        };
        let (length, index) = (text.len() - after.len() + close + 1, &after[1..close]);
        let index =
            (index != "#").then(|| index_value(self.host, index, self.span, self.depth + 1));
        let index = index.transpose()?;
        let Some(Meaning::Array(items)) = seen(self.host).defines.table.get(array) else {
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

/// Appends a replacement, and says how much of the text after it was glue.
fn replace(out: &mut String, replacement: &str, after: &str) -> usize {
    let is_blank = |it: &u8| matches!(it, b' ' | b'\t');
    let before = out.len() - out.bytes().rev().take_while(is_blank).count();
    // The line end is `GLUE`.
    if before < out.len() && matches!(out.as_bytes()[..before], [.., b' ' | b'\t' | b'\n', b'_']) {
        out.replace_range(before - 1..before, "\n");
    }
    out.push_str(replacement);
    let gap = after.bytes().take_while(is_blank).count();
    if gap > 0 && matches!(after.as_bytes()[gap..], [b'_', b' ' | b'\t', ..]) {
        out.extend([' ', GLUE]);
        return gap + 1;
    }
    0
}

/// The length of the underscores, or of the other characters, that start a name.
fn part_length(name: &[u8]) -> usize {
    name.iter().take_while(|&&it| (it == b'_') == (name[0] == b'_')).count()
}

/// The value of an array's index, which is text made from `origin`.
fn index_value(host: &mut dyn Host, text: &str, origin: Span, depth: u32) -> Result<Option<i64>> {
    let starts = starts(seen(host), text);
    let text = substitute(host, text, &starts, origin, depth)?.unwrap_or_else(|| text.into());
    let text = host.reader().substituted(text, origin)?;
    let index = parse(host, text, |parser| {
        let index = parser.expression()?;
        if parser.at_end() { Ok(index) } else { Err(parser.expected("`]`")) }
    })?;
    host.evaluate_integer(index)
}
