//! A pattern file once it is read. A row is parsed only when a statement needs it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::Format;
use super::expression::{Place, Scope};
use super::output::Output;
use super::pattern::{self, Step};
use super::symbols::{Moment, Symbols};
use super::text::{is_label, run_end};
use crate::cpu::ByteOrder;
use crate::diagnostic::quoted;
use crate::source::{Sources, Span};

/// The leading characters of a pattern that the index goes by.
const KEY_LENGTH: usize = 8;

/// One line of pattern, error conditions and output list.
pub struct Row {
    /// The pattern; in the column format only its mnemonic, which may be on an earlier line.
    pub head: Span,
    /// The rest of the line.
    pub tail: Span,
    pub moment: Moment,
}

/// What has been parsed of a [`Row`].
struct Parsed {
    steps: Result<Vec<Step>, String>,
    output: OnceCell<Result<Box<Output>, String>>,
}

/// The texts of a [`Row`] after its head. Only the column format has operands there.
struct Fields<'a> {
    operands: Option<&'a str>,
    errors: &'a str,
    list: Option<&'a str>,
}

/// The rows, symbols and settings of a pattern file.
#[derive(Default)]
pub struct Table {
    pub format: Format,
    pub sources: Sources,
    pub symbols: Symbols,
    pub unit_bits: u32,
    pub byte_order: ByteOrder,
    pub padding: Option<u32>,
    rows: Vec<(Row, OnceCell<Box<Parsed>>)>,
    /// The rows that start with the same letters and digits, which are packed into the key.
    by_start: BTreeMap<u64, Vec<usize>>,
    by_mnemonic: OnceCell<BTreeMap<String, Vec<usize>>>,
}

impl Table {
    pub fn new(format: Format) -> Self {
        Self { format, symbols: Symbols::new(format), unit_bits: 8, ..Self::default() }
    }

    pub fn add(&mut self, row: Row) {
        let head = self.sources.text(row.head).bytes();
        let leading =
            head.take(KEY_LENGTH).take_while(|it| matches!(it, b'A'..=b'Z' | b'0'..=b'9'));
        let key = leading.fold(0, |key, byte| key << 8 | u64::from(byte));
        self.by_start.entry(key).or_default().push(self.rows.len());
        self.rows.push((row, OnceCell::new()));
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The rows that could fit a statement, by its first characters.
    pub fn candidates(&self, statement: &str) -> impl Iterator<Item = usize> {
        let mut leading = statement.bytes().take(KEY_LENGTH).take_while(u8::is_ascii_alphanumeric);
        let longer =
            move |key: &u64| Some(key << 8 | u64::from(leading.next()?.to_ascii_uppercase()));
        let keys = std::iter::successors(Some(0), longer);
        keys.filter_map(|key| self.by_start.get(&key)).flatten().copied()
    }

    pub fn moment(&self, row: usize) -> Moment {
        self.rows[row].0.moment
    }

    /// The steps of a row's pattern, or what is wrong with it.
    pub fn steps(&self, row: usize) -> &Result<Vec<Step>, String> {
        &self.parsed(row).steps
    }

    /// A row's conditions and list, or what is wrong with them.
    pub fn output(&self, row: usize) -> &Result<Box<Output>, String> {
        self.parsed(row).output.get_or_init(|| {
            let captured = self.steps(row).as_deref().map_or(0, pattern::captured);
            let Fields { errors, list, .. } = self.fields(row);
            let list = list.ok_or("it has no output list")?;
            let scope = self.scope(Place::Pattern { captured }, self.moment(row));
            Output::parse(errors, list, scope).map(Box::new)
        })
    }

    pub fn scope(&self, place: Place, moment: Moment) -> Scope<'_> {
        Scope { format: self.format, place, symbols: &self.symbols, moment }
    }

    /// The pattern of a row, with single blanks.
    pub fn pattern(&self, row: usize) -> String {
        let head = self.sources.text(self.rows[row].0.head);
        let words = head.split_whitespace().chain(self.fields(row).operands);
        words.collect::<Vec<_>>().join(" ")
    }

    /// A row and its place, as messages name them.
    pub fn describe(&self, row: usize) -> String {
        let (file, line) = self.sources.file_line(self.rows[row].0.tail);
        let path = self.sources.get(file).path().display();
        format!("the pattern {} at {path}:{line}", quoted(&self.pattern(row)))
    }

    /// The rows of each mnemonic, which is the first word in capitals, here in lower case.
    pub fn by_mnemonic(&self) -> &BTreeMap<String, Vec<usize>> {
        self.by_mnemonic.get_or_init(|| {
            let mut mnemonics = BTreeMap::<_, Vec<_>>::new();
            let in_mnemonic = |byte: u8| is_label(byte) && !byte.is_ascii_lowercase();
            for (index, (row, _)) in self.rows.iter().enumerate() {
                let head = self.sources.text(row.head);
                let start = run_end(head, 0, |byte| !in_mnemonic(byte));
                let word = &head[start..run_end(head, start, in_mnemonic)];
                let name = if word.is_empty() { head } else { word };
                mnemonics.entry(name.to_lowercase()).or_default().push(index);
            }
            mnemonics
        })
    }

    /// The words in capitals that follow the first word of some pattern, such as `HL` and `AF'`.
    pub fn operand_words(&self) -> Vec<&str> {
        let mut words = Vec::new();
        for (index, (row, _)) in self.rows.iter().enumerate() {
            let operands = match self.format {
                Format::Column => self.fields(index).operands,
                Format::Colon => self.sources.text(row.head).split_once([' ', '\t']).map(|it| it.1),
            };
            let in_word = |it: char| it.is_ascii_alphanumeric() || "_.!'".contains(it);
            let is_word = |word: &&str| {
                word.starts_with(|it: char| it.is_ascii_uppercase())
                    && !word.contains(|it: char| it.is_ascii_lowercase() || "!.".contains(it))
            };
            words.extend(operands.unwrap_or("").split(|it| !in_word(it)).filter(is_word));
        }
        words
    }

    fn parsed(&self, row: usize) -> &Parsed {
        self.rows[row].1.get_or_init(|| {
            let steps = pattern::compile(&self.pattern(row), self.format);
            Box::new(Parsed { steps, output: OnceCell::new() })
        })
    }

    fn fields(&self, row: usize) -> Fields<'_> {
        let tail = self.sources.text(self.rows[row].0.tail);
        if self.format == Format::Colon {
            let (errors, rest) = tail.split_once("::").unwrap_or(("", tail));
            return Fields { operands: None, errors, list: rest.split("::").next() };
        }
        let mut fields = tail.split_whitespace();
        let list = fields.next_back();
        Fields { operands: fields.next(), errors: fields.next().unwrap_or(""), list }
    }
}
