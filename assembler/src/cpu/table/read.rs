//! Gathers a table and those that it extends, sorts out their entries, and indexes the rows.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use super::definition::{Definition, File, Kind, RowText, Spelling};
use super::scanner::{Fault, Parsed, Scanner};
use super::{pattern, row};
use crate::cpu::{Description, catalog};
use crate::diagnostic::Diagnostic;
use crate::source::{Loader, Source};

/// The longest chain of `extends`.
const MOST_FILES: usize = 16;
/// The most rows, counting one for each mnemonic that it has.
const MOST_SPELLINGS: usize = 100_000;
const MOST_BYTES: usize = 4 << 20;

impl File {
    pub fn built_in(name: &str, text: &'static str) -> Self {
        Self { path: format!("{name}.cpu").into(), text: Cow::Borrowed(text), original: None }
    }

    /// A user's table, in any letter case and with any blanks and line ends.
    pub fn users(source: Source) -> Self {
        let mut text = String::with_capacity(source.text().len());
        let mut quoted = false;
        for character in source.text().chars() {
            quoted = quoted != (character == '"') && !matches!(character, '\r' | '\n');
            match character {
                '\r' | '\n' => text.push('\n'),
                _ if quoted => text.push(character),
                _ if character.is_whitespace() => text.push_str(&"   "[..character.len_utf8()]),
                _ => text.push(character.to_ascii_lowercase()),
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
    pub fn read(file: File, habits: &[&str], loader: &mut Loader) -> Result<Self, Vec<Diagnostic>> {
        let files = chain(file, loader).map_err(|it| vec![*it])?;
        let habits = habits.iter().map(|it| it.to_string());
        let tags: Vec<String> = files.iter().map(File::name).chain(habits).collect();
        let mut table = Self {
            description: Description {
                extends: tags[1..files.len()].to_vec(),
                ..Description::new(&tags[0])
            },
            files: Vec::new(),
            tags,
            square_brackets: false,
            words: HashMap::with_capacity(56),
            kinds: HashMap::with_capacity(56),
            sets: Vec::new(),
            modes: Vec::new(),
            states: Vec::new(),
            warnings: Vec::new(),
            rows: Vec::new(),
            mnemonics: HashMap::with_capacity(112),
        };
        let mut errors = Vec::new();
        let mut sorted = Vec::new();
        for file in files.iter().rev() {
            sorted.push(table.sort_entries(file, &mut errors));
        }
        for member in table.sets.iter_mut().flat_map(|set| &mut set.members) {
            member.word = table.words.get(&member.name).copied();
        }
        let mut index = Index { table: &mut table, removed: Vec::new(), spellings: 0 };
        for (number, entries) in sorted.into_iter().rev().enumerate() {
            let file = &files[number];
            for range in entries.rows {
                let added = index.add(number, &file.text, range);
                errors.extend(added.err().map(|it| file.diagnose(it)));
            }
            for range in entries.removals {
                let removed = index.remove(Scanner::new(&file.text, range));
                errors.extend(removed.err().map(|it| file.diagnose(it)));
            }
        }
        table.files = files;
        if errors.is_empty() { Ok(table) } else { Err(errors) }
    }

    /// Carries out the declarations of a file, and sets its other entries aside.
    fn sort_entries(&mut self, file: &File, errors: &mut Vec<Diagnostic>) -> Entries {
        let mut entries = Entries::default();
        for (number, (range, is_row)) in split(&file.text).into_iter().enumerate() {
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
        let (mut wanted, mut barred) = (None, false);
        while !text.eat("]") {
            let negated = text.eat("!");
            let tag = text.name();
            if tag.is_empty() {
                return Err(text.expected("the name of a syntax, a habit or a table, or `]`"));
            }
            let present = self.tags.iter().any(|it| it == tag);
            if negated {
                barred |= present;
            } else {
                wanted = Some(present || wanted == Some(true));
            }
        }
        Ok(wanted != Some(false) && !barred)
    }
}

/// `file` and each table that it extends.
fn chain(file: File, loader: &mut Loader) -> Result<Vec<File>, Box<Diagnostic>> {
    let mut files = vec![file];
    loop {
        let last = &files[files.len() - 1];
        let refuse = |fault| Box::new(last.diagnose(fault));
        if last.text.len() > MOST_BYTES {
            return Err(refuse(Fault::new(0..0, format!("a table may have {MOST_BYTES} bytes"))));
        }
        let Some((name, range)) = last.base() else { return Ok(files) };
        if files.len() == MOST_FILES {
            let message =
                format!("tables extend each other in a circle, or over {MOST_FILES} deep");
            return Err(refuse(Fault::new(range, message)));
        }
        let base = find(&name, Some(&last.path), loader)
            .map_err(|it| refuse(Fault { range, message: it.message, help: it.help }))?;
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

/// Each entry of a text, and whether it is a row. A line that opens with a clause goes on with the
/// row above.
fn split(text: &str) -> Vec<(Range<usize>, bool)> {
    let mut entries: Vec<(Range<usize>, bool)> = Vec::with_capacity(256);
    let mut lines = Scanner::new(text, 0..text.len());
    while !lines.is_done() {
        let start = lines.at;
        let rest = &text.as_bytes()[start..];
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        let is_row = memchr::memchr3_iter(b'>', b';', b'"', line)
            .take_while(|&at| line[at] == b'>')
            .any(|at| line[..at].ends_with(b"="));
        let end = start + line.len();
        match entries.last_mut() {
            Some((row, true)) if !is_row && row::CLAUSES.contains(&lines.name()) => row.end = end,
            _ => entries.push((start..end, is_row)),
        }
        lines.at = end;
    }
    entries
}

/// Files rows under their mnemonics and modes.
struct Index<'a> {
    table: &'a mut Definition,
    /// Mnemonics, and modes with their colon, whose rows are left out from here on.
    removed: Vec<String>,
    spellings: usize,
}

impl Index<'_> {
    fn add(&mut self, file: usize, text: &str, range: Range<usize>) -> Parsed<()> {
        let row = self.table.rows.len();
        let mut head = Scanner::new(text, range.clone());
        let mut is_used = false;
        if let Some(name) = pattern::mode_name(&mut head) {
            let next = Kind::Mode(self.table.modes.len());
            let Kind::Mode(mode) = *self.table.kinds.entry(name.into()).or_insert(next) else {
                return Err(
                    head.fault(range.start, format!("`{name}` is already a set or a value"))
                );
            };
            self.table.modes.resize_with(self.table.modes.len().max(mode + 1), Vec::new);
            is_used = !self.removed.iter().any(|it| it.strip_suffix(':') == Some(name));
            self.table.modes[mode].extend(is_used.then_some(row));
        } else if self.spellings <= MOST_SPELLINGS {
            let names = pattern::spell(self.table, &mut head)?;
            self.spellings += names.len();
            if self.spellings > MOST_SPELLINGS {
                let message =
                    format!("a table may have {MOST_SPELLINGS} rows, one for each mnemonic");
                return Err(head.fault(range.start, message));
            }
            for (rank, (name, codes)) in names.into_iter().enumerate() {
                if !self.removed.contains(&name) {
                    is_used = true;
                    self.table.mnemonics.entry(name).or_default().push(Spelling {
                        row,
                        rank,
                        codes,
                    });
                }
            }
        }
        if is_used {
            self.table.rows.push(RowText { file, range, parsed: OnceCell::new() });
        }
        Ok(())
    }

    fn remove(&mut self, mut text: Scanner) -> Parsed<()> {
        while !text.is_done() {
            let start = text.at;
            match pattern::mode_name(&mut text) {
                Some(mode) => self.removed.push(format!("{mode}:")),
                None => {
                    let names = pattern::spell(self.table, &mut text)?;
                    self.removed.extend(names.into_iter().map(|it| it.0));
                }
            }
            if self.removed.len() > pattern::MOST_NAMES {
                let message = format!("at most {} names can be removed", pattern::MOST_NAMES);
                return Err(text.fault(start, message));
            }
        }
        Ok(())
    }
}
