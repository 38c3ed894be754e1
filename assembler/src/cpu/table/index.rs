//! Files each row under its mnemonics or its mode, without reading the rest of it.

use std::cell::OnceCell;
use std::ops::Range;

use super::definition::{Definition, Kind, RowText};
use super::pattern::{self, Syllable};
use super::scanner::{Parsed, Scanner};
use super::vocabulary::Spelling;
use crate::expr::Name;

/// The most rows, counting one for each mnemonic that it has.
const MOST_SPELLINGS: usize = 100_000;
const LONGEST_MNEMONIC: usize = 128;

pub(super) struct Index<'a> {
    table: &'a mut Definition,
    /// The mnemonics that were last spelt, and the one being put together.
    spelt: Vec<Name>,
    stem: String,
    count: usize,
}

impl<'a> Index<'a> {
    pub fn new(table: &'a mut Definition) -> Self {
        Self { table, spelt: Vec::new(), stem: String::new(), count: 0 }
    }

    pub fn add(&mut self, file: usize, text: &str, range: Range<usize>) -> Parsed<()> {
        let row = self.table.rows.len();
        let mut head = Scanner::new(text, range.clone());
        let mut is_used = false;
        if let Some(name) = pattern::mode_name(&mut head) {
            let Definition { names, modes, .. } = self.table;
            let key = names.add(name);
            let Kind::Mode(mode) = *names[key].kind.get_or_insert(Kind::Mode(modes.len())) else {
                let message = format!("`{name}` is already a set or a value");
                return Err(head.fault(range.start, message));
            };
            modes.resize_with(modes.len().max(mode + 1), Vec::new);
            is_used = !names[key].is_removed_mode;
            modes[mode].extend(is_used.then_some(row));
        } else {
            self.spell(&mut head)?;
            for (rank, &name) in self.spelt.iter().enumerate() {
                let meaning = &mut self.table.names[name];
                if !meaning.is_removed_mnemonic {
                    is_used = true;
                    meaning.spellings.push(Spelling { row, rank });
                }
            }
        }
        if is_used {
            self.table.rows.push(RowText { file, range, parsed: OnceCell::new() });
        }
        Ok(())
    }

    /// Leaves out the rows that are added from now on for the mnemonics and modes in `text`.
    pub fn remove(&mut self, mut text: Scanner) -> Parsed<()> {
        while !text.is_done() {
            if let Some(mode) = pattern::mode_name(&mut text) {
                let name = self.table.names.add(mode);
                self.table.names[name].is_removed_mode = true;
            } else {
                self.spell(&mut text)?;
                for &name in &self.spelt {
                    self.table.names[name].is_removed_mnemonic = true;
                }
            }
        }
        Ok(())
    }

    /// Reads a mnemonic such as `sll|sli` or `j{cc}`, and lists the names that it stands for.
    fn spell(&mut self, text: &mut Scanner) -> Parsed<()> {
        let start = text.start();
        let (mut has_sets, mut has_bars) = (false, false);
        self.spelt.clear();
        loop {
            self.stem.clear();
            has_sets |= self.spell_rest(text, start)?;
            if text.touching() != b'|' {
                break;
            }
            text.at += 1;
            has_bars = true;
        }
        if has_sets && has_bars {
            return Err(text.fault(start, "a mnemonic can have sets or `|`, but not both"));
        }
        Ok(())
    }

    /// Completes the stem in every way, the last set changing fastest. Says whether there was one.
    fn spell_rest(&mut self, text: &mut Scanner, start: usize) -> Parsed<bool> {
        loop {
            let syllable = pattern::syllable(self.table, text)?;
            if self.stem.len() > LONGEST_MNEMONIC {
                let message = format!("a mnemonic may have {LONGEST_MNEMONIC} characters");
                return Err(text.fault(start, message));
            }
            match syllable {
                None => break,
                Some(Syllable::Letters(letters)) => self.stem.push_str(letters),
                Some(Syllable::Set(set, _)) => {
                    let (length, after) = (self.stem.len(), *text);
                    for member in 0..self.table.sets[set].members.len() {
                        *text = after;
                        self.stem.truncate(length);
                        self.stem +=
                            self.table.names.text(self.table.sets[set].members[member].name);
                        self.spell_rest(text, start)?;
                    }
                    return Ok(true);
                }
            }
        }
        self.count += 1;
        if self.stem.is_empty() {
            return Err(text.expected("a mnemonic"));
        } else if self.count > MOST_SPELLINGS {
            let message = format!("a table may have {MOST_SPELLINGS} rows, one for each mnemonic");
            return Err(text.fault(start, message));
        }
        self.spelt.push(self.table.names.add(&self.stem));
        Ok(false)
    }
}
