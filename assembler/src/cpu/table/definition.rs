//! A table in memory. Its declarations are read at once, and each row when it is first needed.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::formula::Formula;
use super::row::Row;
use super::scanner::{Parsed, Scanner, guess};
use super::timing::CountedForms;
use super::value::ValueKind;
use super::vocabulary::Vocabulary;
use crate::cpu::Description;
use crate::diagnostic::{Diagnostic, Fault};
use crate::expr::Name;
use crate::source::Source;

pub(super) struct Definition {
    pub description: Description,
    /// The table that was asked for, then each that it extends.
    pub files: Vec<File>,
    /// The names of those tables in that order, then the tags of the syntax.
    pub tags: Vec<String>,
    /// Whether `[` and `]` are read as `(` and `)`.
    pub square_brackets: bool,
    pub names: Vocabulary,
    pub sets: Vec<Set>,
    /// The rows of each mode, in order of preference.
    pub modes: Vec<Vec<usize>>,
    pub states: Vec<State>,
    pub warnings: Vec<Arc<Message>>,
    /// In order of preference: a variant's come before its base's.
    pub rows: Vec<RowText>,
    /// Made when a row with `cycles same` is first used.
    pub counted: OnceCell<CountedForms>,
}

/// A number that instructions read and change.
pub(super) struct State {
    pub name: String,
    pub first: i64,
    /// Whether it holds only while one instruction runs straight into the next.
    pub is_transient: bool,
}

pub(super) struct File {
    pub path: PathBuf,
    /// In lower case outside quotes, with plain blanks, and with the offsets of the original.
    pub text: Cow<'static, str>,
    /// The text as the user wrote it. A built-in table has none.
    pub original: Option<Source>,
}

impl File {
    pub fn diagnose(&self, fault: Fault) -> Diagnostic {
        let range = fault.span().range();
        let location = match &self.original {
            Some(source) => source.locate(range),
            None => Source::new(self.path.clone(), self.text.to_string()).locate(range),
        };
        fault.diagnostic().clone().at(location)
    }
}

/// What a pattern can capture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Set(usize),
    /// Members of a set with commas between them, whose codes are ORed.
    List(usize),
    Value(Arc<ValueKind>),
    Mode(usize),
}

pub(super) struct Set {
    pub name: Name,
    pub members: Vec<Member>,
}

/// A word, or a part of a mnemonic.
pub(super) struct Member {
    pub name: Name,
    pub code: i64,
}

impl Set {
    /// The width of the narrowest field that holds every code.
    pub fn bits(&self) -> u32 {
        64 - self.members.iter().fold(0, |all, it| all | it.code).leading_zeros()
    }

    pub fn code_of(&self, word: Name) -> Option<i64> {
        self.members.iter().find(|it| it.name == word).map(|it| it.code)
    }
}

/// An error or a warning that a row can give.
#[derive(Debug)]
pub(super) struct Message {
    /// The name of a warning.
    pub name: Option<String>,
    pub text: String,
    pub help: Option<String>,
}

impl Message {
    /// Reads a text and, if another follows, the cure.
    pub fn parse(name: Option<&str>, text: &mut Scanner) -> Parsed<Arc<Self>> {
        let cause = text.string()?.ok_or_else(|| text.expected("a message in double quotes"))?;
        let help = text.string()?.map(Into::into);
        Ok(Arc::new(Self { name: name.map(Into::into), text: cause.into(), help }))
    }
}

pub(super) struct RowText {
    pub file: usize,
    pub range: Range<usize>,
    pub parsed: OnceCell<Parsed<Row>>,
}

impl Definition {
    /// The row with this index, or what is wrong with it.
    pub fn row(&self, index: usize) -> &Parsed<Row> {
        let RowText { file, range, parsed } = &self.rows[index];
        parsed
            .get_or_init(|| Row::parse(self, Scanner::new(&self.files[*file].text, range.clone())))
    }

    /// Reads the name of a set, a value or a mode.
    pub fn kind(&self, text: &mut Scanner) -> Parsed<Kind> {
        let start = text.start();
        let name = text.name();
        if name.is_empty() {
            return Err(text.expected("the name of a set, a value or a mode"));
        }
        self.names.meaning(name).kind.clone().ok_or_else(|| {
            let known = self.names.iter().filter(|it| it.1.kind.is_some()).map(|it| it.0);
            let message = format!("there is no set, value or mode called `{name}`");
            text.fault(start, message).suggest(guess(name, known))
        })
    }

    /// The rows of a mode that have no mistake.
    pub fn rows_of(&self, mode: usize) -> impl Iterator<Item = &Row> {
        self.modes[mode].iter().filter_map(|&it| self.row(it).as_ref().ok())
    }

    pub fn state(&self, name: &str) -> Option<usize> {
        self.states.iter().position(|it| it.name == name)
    }

    /// The index and the first value of each transient state.
    pub fn transient_states(&self) -> impl Iterator<Item = (usize, i64)> {
        let states = self.states.iter().enumerate();
        states.filter(|(_, it)| it.is_transient).map(|(index, it)| (index, it.first))
    }

    pub fn state_term(&self, name: &str) -> Option<Formula> {
        self.state(name).map(Formula::State)
    }
}
