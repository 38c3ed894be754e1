//! CPUs that a `.cpu` table describes.
//!
//! Loading reads the declarations and files each row under its mnemonics; a row is parsed when it
//! is first needed. [`Cpu::select`] matches the rows of a mnemonic, merges each match with its
//! modes, and keeps the resulting candidates, shortest first. [`Cpu::encode`] emits the first of
//! them that holds the values.

mod candidate;
mod check;
mod declaration;
mod definition;
mod encoding;
mod flat;
mod forms;
mod formula;
mod index;
mod layout;
mod matching;
mod notation;
mod pattern;
mod read;
mod row;
mod scanner;
mod shape;
mod timing;
mod value;
mod vocabulary;

pub use layout::Template;
pub use shape::{Members, Number, Part, Shape};

use super::{Cpu, Description, Encoder, Form, Mismatch, Piece, Request};
use crate::source::Loader;
use candidate::Candidate;
use definition::Definition;
use flat::Flat;
use formula::Scope;

/// After this many mistakes, the file is hardly a table.
const MOST_ERRORS: usize = 50;

/// A CPU that was read from a table.
pub struct Table {
    definition: Definition,
    /// For each [`Form`], its encodings, shortest first.
    selected: Vec<Vec<Candidate>>,
    state: Vec<i64>,
    /// Whether an operand that uses a later symbol takes the longest form.
    long_if_ahead: bool,
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Table").field(&self.description().name).finish()
    }
}

impl Table {
    /// Reads the built-in table or the `.cpu` file that is asked for. A file is checked in full.
    pub fn load(request: Request, loader: &mut Loader) -> Result<Self, crate::Error> {
        let file = read::find(request.name, request.named_in, loader).map_err(|it| vec![*it])?;
        let is_built_in = file.original.is_none();
        let definition = Definition::read(file, request.habits, loader)?;
        let errors = if is_built_in { Vec::new() } else { check::check(&definition) };
        if !errors.is_empty() {
            return Err(errors.into());
        }
        let long_if_ahead = request.habits.contains(&"long-if-ahead");
        let mut table = Self { definition, selected: Vec::new(), state: Vec::new(), long_if_ahead };
        table.begin_pass();
        Ok(table)
    }

    /// Whether the name in its description finds it. A user's file may be named like any CPU.
    pub fn is_built_in(&self) -> bool {
        self.definition.files[0].original.is_none()
    }
}

impl Cpu for Table {
    fn description(&self) -> Description {
        self.definition.description.clone()
    }

    fn mnemonics(&self) -> Vec<String> {
        let mut mnemonics: Vec<String> =
            self.definition.names.mnemonics().map(|it| it.0.into()).collect();
        mnemonics.sort();
        mnemonics
    }

    fn knows(&self, mnemonic: &str) -> bool {
        !self.definition.names.meaning(mnemonic).spellings.is_empty()
    }

    fn is_directive(&self, mnemonic: &str) -> bool {
        let table = &self.definition;
        let sets_state = |row: &row::Row| {
            row.encoding.units.is_empty()
                && row.rules.iter().any(|it| matches!(it.action, row::Action::Assign(_)))
        };
        let mut spellings = table.names.meaning(mnemonic).spellings.iter();
        spellings.any(|it| table.row(it.row).as_ref().is_ok_and(sets_state))
    }

    fn forms(&self, mnemonic: &str) -> Vec<String> {
        forms::forms(&self.definition, mnemonic)
    }

    fn select(&mut self, mnemonic: &str, operands: &[Piece]) -> Result<Form, Mismatch> {
        let table = &self.definition;
        let spellings = &table.names.meaning(mnemonic).spellings;
        if spellings.is_empty() {
            return Err(Mismatch::NotMine);
        }
        let tokens = table.tokens(operands).ok_or(Mismatch::NoSuchForm)?;
        let (mut candidates, mut mismatch) = (Vec::new(), None);
        table.each_match(spellings, Some(&tokens), &mut |spelling, steps| {
            let Some(flat) = Flat::new(table, spelling, steps) else { return };
            match flat.refusal() {
                Some(message) if candidates.is_empty() => {
                    mismatch.get_or_insert(Mismatch::Wrong(message.into()));
                }
                Some(_) => {}
                None => candidates.push(Candidate::new(flat, table)),
            }
        });
        if candidates.is_empty() || mismatch.is_some() {
            return Err(mismatch.unwrap_or(Mismatch::NoSuchForm));
        }
        candidates.sort_by_key(|it| it.units);
        self.selected.push(candidates);
        Ok(Form(self.selected.len() as u64 - 1))
    }

    fn encode(&mut self, form: Form, encoder: &mut Encoder) {
        let candidates = &*self.selected[form.0 as usize];
        let table = &self.definition;
        if encoder.is_entry && table.description.stateful {
            table.transient_states().for_each(|(index, first)| self.state[index] = first);
        }
        let scope = &mut Scope { table, encoder, state: &mut self.state, units: 0 };
        if self.long_if_ahead
            && scope.encoder.operands().iter().any(|it| it.looks_ahead)
            && candidate::try_emit_longest(candidates, scope)
        {
            return;
        }
        for candidate in candidates {
            if candidate.try_emit(scope) {
                return;
            }
        }
        candidate::refuse(candidates, scope);
    }

    fn begin_pass(&mut self) {
        self.state = self.definition.states.iter().map(|it| it.first).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::catalog;
    use crate::source::{Encoding, MemoryFiles};

    /// Loading takes a built-in table on trust, so it is checked here.
    #[test]
    fn built_in_tables_are_sound_with_every_tag_that_they_name() {
        let tables: Vec<_> =
            catalog::built_in().iter().filter_map(|it| catalog::table_text(it.0).ok()).collect();
        let conditions = tables
            .iter()
            .flat_map(|it| it.1.lines())
            .filter_map(|it| it.strip_prefix('[')?.split_once(']'));
        let mut tags: Vec<&str> = conditions.flat_map(|it| it.0.split([' ', '!'])).collect();
        tags.retain(|tag| tables.iter().all(|it| it.0 != *tag));
        tags.sort();
        tags.dedup();
        assert!(!tables.is_empty());
        for (name, text) in tables {
            for tag in &tags {
                let files = &mut MemoryFiles::default();
                let loader = &mut Loader::new(files, &[], Encoding::UTF_8, 0);
                let table =
                    Definition::read(definition::File::built_in(name, text), &[tag], loader);
                let errors = table.map_or_else(|errors| errors, |table| check::check(&table));
                assert!(errors.is_empty(), "{name} with `{tag}`: {errors:#?}");
            }
        }
    }
}
