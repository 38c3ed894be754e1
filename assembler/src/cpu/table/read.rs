//! Gathers a table and those that it extends, sorts out their entries, and indexes the rows.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use super::definition::{Definition, File};
use super::index::Index;
use super::row::CLAUSES;
use super::scanner::{Parsed, Scanner, mistake};
use super::vocabulary::Vocabulary;
use crate::cpu::{Description, catalog};
use crate::diagnostic::Diagnostic;
use crate::source::{Loader, Source};

/// The longest chain of `extends`.
const MOST_FILES: usize = 16;
const MOST_BYTES: usize = 4 << 20;

impl File {
    pub fn built_in(name: &str, text: &'static str) -> Self {
        Self { path: format!("{name}.cpu").into(), text: Cow::Borrowed(text), original: None }
    }

    /// A user's table, in any letter case and with any blanks and line ends.
    pub fn users(source: Source) -> Self {
        let mut text = source.text().to_string();
        let (mut quoted, mut start) = (false, 0);
        // The text ends in a line feed, so each part of it ends at one of these.
        for end in memchr::memchr3_iter(b'"', b'\n', b'\r', source.text().as_bytes()) {
            if !quoted {
                text[start..end].make_ascii_lowercase();
            }
            (quoted, start) = (!quoted && text.as_bytes()[end] == b'"', end + 1);
        }
        for (odd, plain) in
            [('\r', "\n"), ('\t', " "), ('\x0C', " "), ('\u{A0}', "  "), ('\u{3000}', "   ")]
        {
            if text.contains(odd) {
                text = text.replace(odd, plain);
            }
        }
        Self { path: source.path().into(), text: Cow::Owned(text), original: Some(source) }
    }

    fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// The name after `extends`, which is the first entry if there is one, and its place.
    fn base(&self) -> Option<(String, Range<usize>)> {
        let mut text = Scanner::new(&self.text, 0..self.text.len());
        if !text.eat_keyword("extends") {
            return None;
        }
        let start = text.start();
        if !matches!(text.string(), Ok(Some(_))) {
            text.chunk();
        }
        let written = self.original.as_ref().map_or(&*self.text, Source::text);
        Some((written[start..text.at].trim_matches('"').into(), start..text.at))
    }
}

/// The rows of one file, and the entries that remove rows of its bases.
#[derive(Default)]
struct Entries {
    rows: Vec<Range<usize>>,
    removals: Vec<Range<usize>>,
}

impl Definition {
    /// Reads the declarations of `file` and of its bases, and finds their rows.
    pub fn read(
        file: File,
        syntax_tags: &[&str],
        loader: &mut Loader,
    ) -> Result<Self, Vec<Diagnostic>> {
        let files = chain(file, loader).map_err(|it| vec![*it])?;
        let syntax_tags = syntax_tags.iter().map(|it| it.to_string());
        let tags: Vec<String> = files.iter().map(File::name).chain(syntax_tags).collect();
        let mut table = Self {
            description: Description {
                extends: tags[1..files.len()].to_vec(),
                ..Description::new(&tags[0])
            },
            files: Vec::new(),
            tags,
            square_brackets: false,
            names: Vocabulary::new(),
            sets: Vec::new(),
            modes: Vec::new(),
            states: Vec::new(),
            warnings: Vec::new(),
            rows: Vec::new(),
            counted: Default::default(),
        };
        let mut errors = Vec::new();
        let sorted = files.iter().rev().map(|file| table.sort_entries(file, &mut errors));
        let sorted: Vec<_> = sorted.collect();
        let mut index = Index::new(&mut table);
        for (number, entries) in sorted.into_iter().rev().enumerate() {
            let file = &files[number];
            let mut faults = Vec::new();
            for range in entries.rows {
                faults.extend(index.add(number, &file.text, range).err());
            }
            for range in entries.removals {
                faults.extend(index.remove(Scanner::new(&file.text, range)).err());
            }
            faults.dedup_by(|one, other| one.diagnostic().message == other.diagnostic().message);
            errors.extend(faults.into_iter().take(super::MOST_ERRORS).map(|it| file.diagnose(it)));
        }
        table.files = files;
        if errors.is_empty() { Ok(table) } else { Err(errors) }
    }

    /// Carries out the declarations of a file, and sets its other entries aside.
    fn sort_entries(&mut self, file: &File, errors: &mut Vec<Diagnostic>) -> Entries {
        let mut entries = Entries::default();
        for (number, Entry { range, is_row }) in split(&file.text).into_iter().enumerate() {
            let mut text = Scanner::new(&file.text, range.clone());
            let outcome = self.applies(&mut text).and_then(|applies| {
                if !applies {
                } else if is_row {
                    entries.rows.push(text.start()..range.end);
                } else if text.eat_keyword("remove") {
                    entries.removals.push(text.at..range.end);
                } else if number > 0 || file.base().is_none() {
                    self.declare(&mut text)?;
                }
                Ok(())
            });
            errors.extend(outcome.err().map(|it| file.diagnose(it)));
            if errors.len() >= super::MOST_ERRORS {
                break;
            }
        }
        entries
    }

    /// Reads `[one other !third]`, which holds with any plain tag and without every negated one.
    fn applies(&self, text: &mut Scanner) -> Parsed<bool> {
        if !text.eat("[") {
            return Ok(true);
        }
        let (mut has_plain, mut wanted, mut barred) = (false, false, false);
        while !text.eat("]") {
            let negated = text.eat("!");
            let tag = text.name();
            if tag.is_empty() {
                return Err(text.expected("the name of a syntax, a tag or a table, or `]`"));
            }
            let present = self.tags.iter().any(|it| it == tag);
            if negated {
                barred |= present;
            } else {
                (has_plain, wanted) = (true, wanted || present);
            }
        }
        Ok((wanted || !has_plain) && !barred)
    }
}

/// `file` and each table that it extends.
fn chain(file: File, loader: &mut Loader) -> Result<Vec<File>, Box<Diagnostic>> {
    let mut files = vec![file];
    loop {
        let last = &files[files.len() - 1];
        let refuse = |range, message| Box::new(last.diagnose(mistake(range, message)));
        if last.text.len() > MOST_BYTES {
            return Err(refuse(0..0, format!("a table may have {MOST_BYTES} bytes")));
        }
        let Some((name, range)) = last.base() else { return Ok(files) };
        if files.len() == MOST_FILES {
            let message =
                format!("tables extend each other in a circle, or over {MOST_FILES} deep");
            return Err(refuse(range, message));
        }
        let base = find(&name, Some(&last.path), loader)
            .map_err(|it| Diagnostic { help: it.help, ..*refuse(range, it.message) })?;
        files.push(base);
    }
}

/// The built-in table with this name, or the file at this path.
pub(super) fn find(
    name: &str,
    named_in: Option<&Path>,
    loader: &mut Loader,
) -> Result<File, Box<Diagnostic>> {
    if !catalog::has_extension(name, "cpu") {
        return catalog::table_text(name).map(|(name, text)| File::built_in(name, text));
    }
    let source = loader.find_source(name, named_in.unwrap_or(Path::new("")));
    source.map(File::users).map_err(|why| Box::new(Diagnostic::error(why.to_string())))
}

struct Entry {
    range: Range<usize>,
    is_row: bool,
}

/// Each entry of a text. A line that opens with a clause goes on with the row above.
fn split(text: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut lines = Scanner::new(text, 0..text.len());
    while !lines.is_done() {
        let mut start = lines;
        let line = lines.rest_of_line();
        let is_row =
            line.split_once("=>").is_some_and(|it| !it.0.contains(';') && !it.0.contains('"'));
        let range = start.at..lines.at;
        match entries.last_mut() {
            Some(row) if row.is_row && !is_row && CLAUSES.contains(&start.name()) => {
                row.range.end = range.end
            }
            _ => entries.push(Entry { range, is_row }),
        }
    }
    entries
}
