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
            let opens_string =
                matches!(parser.peek(), b'"' | b'\'') && !follows_word(parser.text, at);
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
    out: String,
    replaced: bool,
}

impl Round<'_> {
    fn run(&mut self, text: &str) -> Result<()> {
        self.host.charge(8 + text.len() / 2)?;
        let bytes = text.as_bytes();
        let whole_words = seen(self.host).options.now.whole_words;
        let (mut at, mut copied, mut only_arguments) = (0, 0, false);
        while at < bytes.len() {
            let string_end = |at| if follows_word(bytes, at) { None } else { string_end(text, at) };
            let (token, length) = token_at(text, at, &super::SJASMPLUS.classes, string_end);
            let (start, end) = (at, at + length);
            let Token::Word(word) = token else {
                at = end;
                continue;
            };
            if only_arguments {
                self.host.note_text(word, self.span, false);
            }
            let is = |directive: &str| word.eq_ignore_ascii_case(directive);
            only_arguments |=
                ["define", "undefine", "defarray", "ifdef", "ifndef", "macro"].into_iter().any(is);
            while at < end {
                let may_start = at == start || bytes[at] != b'_' && !whole_words;
                let may_match =
                    may_start && seen(self.host).defines.filter.may_start(&bytes[at..end]);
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
            bail!(self.span, "substitution passes the limit of {LONGEST_STATEMENT} bytes");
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
        while length < name.min(seen(self.host).defines.longest) {
            length += part_length(&text.as_bytes()[length..name]);
            if seen(self.host).options.now.whole_words {
                length = name;
            }
            let (key, mut searched) = (&text[..length], 0);
            // A macro sees the arguments of its callers too.
            for call in self.host.calls().iter().rev() {
                if let Some(index) = call.parameters.iter().rposition(|it| it == key) {
                    return Ok(Some((length, call.arguments[index].clone())));
                }
                searched += call.parameters.len().max(1);
            }
            match seen(self.host).defines.table.get(key).filter(|_| !only_arguments) {
                Some(Meaning::Text(found)) => {
                    let found = found.clone();
                    self.host.note_text(key, self.span, false);
                    return Ok(Some((length, found)));
                }
                Some(&Meaning::Computed(compute)) => {
                    return Ok(Some((length, compute(self.host, self.span))));
                }
                Some(Meaning::Array(_)) => {
                    self.host.note_text(key, self.span, false);
                    return self.element(key, text).map(Some);
                }
                None => self.host.charge(2 + length / 8 + searched / 4)?,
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

/// The length of the underscores, or of the other characters, that start a name.
fn part_length(name: &[u8]) -> usize {
    name.iter().take_while(|&&it| (it == b'_') == (name[0] == b'_')).count()
}

/// The value of an array's index, which is text made from `origin`.
fn index_value(host: &mut dyn Host, text: &str, origin: Span, depth: u32) -> Result<Option<i64>> {
    let text = substitute(host, text, origin, depth)?.unwrap_or_else(|| text.into());
    let text = host.reader().substituted(text, origin)?;
    let index = parse(host, text, |parser| {
        let index = parser.expression()?;
        if parser.at_end() { Ok(index) } else { Err(parser.expected("`]`")) }
    })?;
    host.evaluate_integer(index)
}
