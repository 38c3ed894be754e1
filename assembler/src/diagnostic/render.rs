//! Diagnostics as text, for people, editors and tools.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::str::FromStr;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use super::{Diagnostic, Related, Severity};
use crate::ParseError;
use crate::source::Location;

/// No further diagnostic is shown once this many bytes are.
const MOST_BYTES: usize = 48_000;
/// The most places of one list, and the most notes, that one diagnostic shows.
const MOST_ITEMS: usize = 8;
/// The most bytes of a message or a note that are shown.
const MOST_TEXT: usize = 2000;

/// A way to show diagnostics, parsed from its name in any letter case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageFormat {
    /// With the source lines, as rustc shows them.
    #[default]
    Human,
    /// One `path:line:column: error: message` line for each place.
    Short,
    /// One JSON object a line.
    Json,
}

impl FromStr for MessageFormat {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        match name.to_ascii_lowercase().as_str() {
            "human" => Ok(Self::Human),
            "short" => Ok(Self::Short),
            "json" => Ok(Self::Json),
            _ => Err(ParseError(format!(
                "unknown message format `{name}`; use human, short or json"
            ))),
        }
    }
}

/// Shows diagnostics in order, each ending in a line feed. `colour` affects only the human format.
///
/// A long run is cut short and ends with a count of the rest. Errors then go before all others.
pub fn render(diagnostics: &[Diagnostic], format: MessageFormat, colour: bool) -> String {
    let show = |diagnostic: &Diagnostic| match format {
        MessageFormat::Human => human(diagnostic, colour),
        MessageFormat::Short => short(diagnostic),
        MessageFormat::Json => json(diagnostic),
    };
    let (mut shown, mut bytes) = (Vec::new(), 0);
    let (mut more_errors, mut more_others) = (0, 0);
    let mut errors_first: Vec<_> = diagnostics.iter().enumerate().collect();
    errors_first.sort_by_key(|(_, it)| !it.is_error());
    for (index, diagnostic) in errors_first {
        // The last error may be the one that says why assembly stopped.
        if bytes < MOST_BYTES || diagnostic.is_error() && index + 1 == diagnostics.len() {
            let text = show(diagnostic);
            bytes += text.len();
            shown.push((index, text));
        } else {
            *(if diagnostic.is_error() { &mut more_errors } else { &mut more_others }) += 1;
        }
    }
    shown.sort();
    let mut text: String = shown.into_iter().map(|(_, text)| text).collect();
    if more_errors + more_others > 0 {
        let message = match (more_errors, more_others) {
            (_, 0) => format!("errors not shown: {more_errors}"),
            (0, _) => format!("warnings and notes not shown: {more_others}"),
            _ => format!("errors not shown: {more_errors}; warnings and notes: {more_others}"),
        };
        text += &show(&Diagnostic::new(Severity::Info, message));
    }
    text
}

/// The human format without colour, and without the last line feeds.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(human(self, false).trim_end())
    }
}

impl std::error::Error for Diagnostic {}

fn human(diagnostic: &Diagnostic, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Info => Level::INFO,
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    };
    let mut title = level.primary_title(shown(&diagnostic.message));
    if let Some(name) = &diagnostic.name {
        title = title.id(one_line(name));
    }
    let mut groups = Vec::new();
    let mut group = Group::with_title(title).elements(diagnostic.location.iter().flat_map(snippet));
    let mut advice: Vec<_> = notes(diagnostic).map(|note| Level::NOTE.message(note)).collect();
    advice.extend(diagnostic.help.iter().map(|help| Level::HELP.message(shown(help))));
    for (message, location) in places(diagnostic) {
        let next = Group::with_title(Level::NOTE.secondary_title(message));
        let next = next.elements(location.into_iter().flat_map(snippet));
        groups.push(std::mem::replace(&mut group, next));
    }
    groups.push(group.elements(advice));
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&groups) + if diagnostic.location.is_some() { "\n\n" } else { "\n" }
}

fn snippet(location: &Location) -> Vec<Element<'_>> {
    let part = |range| location.text.get(range).map(one_line).unwrap_or_default();
    let (start, end) = (location.marked.start, location.marked.end);
    let (before, marked) = (part(0..start), part(start..end));
    let starts_the_line = before.chars().count() + 1 == location.column;
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    let text = before + &marked + &part(end..location.text.len());
    let line = Snippet::source(text).line_start(location.line).fold(false).annotation(mark);
    if starts_the_line {
        return vec![line.path(path(location)).into()];
    }
    // A snippet counts its column from the start of its own text.
    let origin = Origin::path(path(location)).line(location.line).char_column(location.column);
    vec![origin.into(), line.into()]
}

fn short(diagnostic: &Diagnostic) -> String {
    let mut text = String::new();
    let mut line = |location: Option<&Location>, label: &str, message: &str| {
        if let Some(location) = location {
            _ = write!(text, "{}:{}:{}: ", path(location), location.line, location.column);
        }
        _ = writeln!(text, "{label}: {}", message.replace('\n', " "));
    };
    let mut message = shown(&diagnostic.message);
    if let Some(help) = &diagnostic.help {
        _ = write!(message, " (help: {})", shown(help));
    }
    if let Some(name) = &diagnostic.name {
        _ = write!(message, " [{}]", one_line(name));
    }
    line(diagnostic.location.as_ref(), severity(diagnostic), &message);
    for (message, location) in places(diagnostic) {
        line(location, "note", &message);
    }
    text
}

fn json(diagnostic: &Diagnostic) -> String {
    let place = |location: &Location| {
        let marked = location.text.get(location.marked.clone()).unwrap_or_default();
        json!({
            "path": location.path.to_string_lossy(),
            "line": location.line,
            "column": location.column,
            "end_column": location.column + marked.chars().count(),
        })
    };
    let list = |list: &[Related]| -> Value {
        let (first, _, last) = ends(list);
        let item =
            |it: &Related| json!({"message": cut(&it.message), "location": place(&it.location)});
        first.iter().chain(last).map(item).collect()
    };
    let object = json!({
        "severity": severity(diagnostic),
        "name": diagnostic.name,
        "message": cut(&diagnostic.message),
        "location": diagnostic.location.as_ref().map(place),
        "related": list(&diagnostic.related),
        "backtrace": list(&diagnostic.backtrace),
        "notes": notes(diagnostic).collect::<Value>(),
        "help": diagnostic.help.as_deref().map(cut),
    });
    format!("{object}\n")
}

fn severity(diagnostic: &Diagnostic) -> &'static str {
    match diagnostic.severity {
        Severity::Info => "info",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}

/// The related places and then the backtrace, with a count in place of the middle of a long list.
fn places(diagnostic: &Diagnostic) -> Vec<(String, Option<&Location>)> {
    let mut places = Vec::new();
    for list in [&diagnostic.related, &diagnostic.backtrace] {
        let (first, left_out, last) = ends(list);
        places.extend(first.iter().map(|it| (shown(&it.message), Some(&it.location))));
        if left_out > 0 {
            places.push((format!("places not shown here: {left_out}"), None));
        }
        places.extend(last.iter().map(|it| (shown(&it.message), Some(&it.location))));
    }
    places
}

/// The first places, the number of those left out, and the last.
fn ends(list: &[Related]) -> (&[Related], usize, &[Related]) {
    let (first, rest) = list.split_at(list.len().min(MOST_ITEMS / 2));
    let left_out = list.len().saturating_sub(MOST_ITEMS);
    (first, left_out, &rest[left_out..])
}

fn notes(diagnostic: &Diagnostic) -> impl Iterator<Item = String> {
    diagnostic.notes.iter().take(MOST_ITEMS).map(|note| shown(note))
}

fn path(location: &Location) -> String {
    one_line(&cut(&location.path.to_string_lossy()))
}

/// A message as a terminal may be given it.
fn shown(text: &str) -> String {
    let harmless: String =
        cut(text).chars().map(|c| if c == '\n' { c } else { visible(c) }).collect();
    cut(&harmless).into_owned()
}

fn one_line(text: &str) -> String {
    text.chars().map(visible).collect()
}

/// Replaces what would move the cursor, start an escape sequence or reorder the text.
fn visible(c: char) -> char {
    match c {
        '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or_default(),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    }
}

fn cut(text: &str) -> Cow<'_, str> {
    match text.char_indices().find(|&(at, _)| at >= MOST_TEXT) {
        Some((at, _)) => format!("{}...", &text[..at]).into(),
        None => text.into(),
    }
}
