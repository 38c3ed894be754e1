//! Symbols and checks. A pattern sees those that are in force at its own line.

use std::collections::BTreeMap;

use super::Format;
use super::text::{is_word, run_end};

/// A point in the pattern file: the number of changes made above it.
pub type Moment = u32;

/// The longest name of a symbol, which bounds the search for the symbol that starts a word.
pub const LONGEST_NAME: usize = 128;

/// The values that something has had, each with the moment from which it held.
type History<T> = Vec<(Moment, T)>;

/// The last change up to this moment.
fn at<T>(history: &History<T>, moment: Moment) -> Option<&(Moment, T)> {
    history[..history.partition_point(|change| change.0 <= moment)].last()
}

/// A symbol that was found in a text.
#[derive(Clone, Copy)]
pub struct Found {
    id: usize,
    pub value: i128,
    /// The offset after its name.
    pub end: usize,
}

/// The symbols of a pattern file, through all its changes.
#[derive(Default)]
pub struct Symbols {
    format: Format,
    now: Moment,
    /// By name in upper case.
    ids: BTreeMap<Vec<u8>, usize>,
    values: Vec<History<Option<i128>>>,
    clearings: History<()>,
    /// The sorted ids that each variable is held to.
    checks: [History<Option<Vec<usize>>>; 26],
    /// What a name may hold besides letters and digits, as a set of ASCII codes.
    punctuation: History<u128>,
}

impl Symbols {
    pub fn new(format: Format) -> Self {
        let mut symbols = Self { format, ..Self::default() };
        symbols.set_punctuation(match format {
            Format::Column => "_%$-~",
            Format::Colon => "_%$-~&|",
        });
        symbols
    }

    /// The moment after the latest change.
    pub fn now(&self) -> Moment {
        self.now
    }

    /// Defines a symbol, or forgets it.
    pub fn set(&mut self, name: &str, value: Option<i128>) {
        let id = self.id(name);
        self.now += 1;
        self.values[id].push((self.now, value));
    }

    /// Forgets every symbol.
    pub fn clear(&mut self) {
        self.now += 1;
        self.clearings.push((self.now, ()));
    }

    /// Holds a variable to the symbols in a comma-separated list, or frees it.
    pub fn check(&mut self, variable: u8, names: Option<&str>) {
        let ids = names.map(|names| {
            let mut ids: Vec<_> = names.split(',').map(|name| self.id(name.trim())).collect();
            ids.sort();
            ids
        });
        let changes = &mut self.checks[variable as usize];
        if changes.last().and_then(|last| last.1.as_ref()) != ids.as_ref() {
            self.now += 1;
            changes.push((self.now, ids));
        }
    }

    pub fn set_punctuation(&mut self, characters: &str) {
        let set = characters.bytes().filter(u8::is_ascii_graphic).fold(0, |set, it| set | 1 << it);
        self.now += 1;
        self.punctuation.push((self.now, set));
    }

    /// The symbol whose name starts at `start`.
    pub fn find(&self, text: &str, start: usize, moment: Moment) -> Option<Found> {
        let bytes = text.as_bytes();
        if bytes.get(start)?.is_ascii_digit() {
            return None;
        }
        let punctuation = at(&self.punctuation, moment)?.1;
        let in_name = |it: u8| it.is_ascii_alphanumeric() || it < 128 && punctuation >> it & 1 == 1;
        let word = &bytes[start..run_end(text, start, in_name)];
        let longest = word.len().min(LONGEST_NAME);
        let mut name = [0; LONGEST_NAME];
        name[..longest].copy_from_slice(&word[..longest]);
        name[..longest].make_ascii_uppercase();
        for length in (1..=longest).rev() {
            let can_end =
                length == word.len() || self.format == Format::Colon && !is_word(word[length]);
            if can_end
                && let Some(&id) = self.ids.get(&name[..length])
                && let Some(value) = self.value(id, moment)
            {
                return Some(Found { id, value, end: start + length });
            }
        }
        None
    }

    /// Whether the variable may capture the symbol.
    pub fn admits(&self, variable: u8, symbol: Found, moment: Moment) -> bool {
        match at(&self.checks[variable as usize], moment) {
            Some((_, Some(ids))) => ids.binary_search(&symbol.id).is_ok(),
            _ => true,
        }
    }

    /// The names, in lower case, of the symbols that were ever defined, or of those that still are.
    pub fn names(&self, only_lasting: bool) -> impl Iterator<Item = String> {
        let counts = move |id: usize| match only_lasting {
            true => self.value(id, self.now).is_some(),
            false => !self.values[id].is_empty(),
        };
        let names = self.ids.iter().filter(move |&(_, &id)| counts(id));
        names.map(|(name, _)| String::from_utf8_lossy(name).to_lowercase())
    }

    fn value(&self, id: usize, moment: Moment) -> Option<i128> {
        let &(defined, value) = at(&self.values[id], moment)?;
        value.filter(|_| at(&self.clearings, moment).is_none_or(|cleared| cleared.0 <= defined))
    }

    fn id(&mut self, name: &str) -> usize {
        *self.ids.entry(name.as_bytes().to_ascii_uppercase()).or_insert_with(|| {
            self.values.push(History::default());
            self.values.len() - 1
        })
    }
}
