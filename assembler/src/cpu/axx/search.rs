//! Chooses the row for a statement.

use std::ops::Range;

use super::Format;
use super::matcher::{Captured, MOST_WORK, Matcher, Score, Subject, Values};
use super::table::Table;
use super::values::Digits;

/// The room that a search needs, kept from one statement to the next.
#[derive(Default)]
pub struct Search {
    /// What the best row captured.
    pub captures: Vec<(u8, Captured)>,
    candidates: Vec<Range<usize>>,
    matcher: Matcher,
}

impl Search {
    /// The row that wins for `text`, if any fits; or why the search was given up.
    pub fn best(
        &mut self,
        table: &Table,
        text: &str,
        values: &mut dyn Values,
    ) -> Result<Option<usize>, String> {
        let best = self.run(table, &mut subject(table, text, values));
        if self.matcher.work > MOST_WORK {
            return Err(format!(
                "matching this line takes more than the limit of {MOST_WORK} steps"
            ));
        }
        Ok(best)
    }

    /// Whether some pattern can start with this word.
    pub fn starts_a_pattern(&mut self, table: &Table, word: &str) -> bool {
        let values = &mut Digits;
        let mut subject = Subject { first_word_only: true, ..subject(table, word, values) };
        !word.is_empty() && self.run(table, &mut subject).is_some()
    }

    /// The steps of work that the last search took.
    pub fn work(&self) -> u64 {
        self.matcher.work
    }

    fn run(&mut self, table: &Table, subject: &mut Subject) -> Option<usize> {
        table.candidates(subject.text, &mut self.candidates);
        self.matcher.begin_statement();
        let mut best: Option<(Score, usize)> = None;
        for row in self.candidates.iter().cloned().flatten() {
            let Ok(steps) = table.steps(row) else {
                self.matcher.work += 1;
                continue;
            };
            let Some(score) = self.matcher.fit(steps, table.moment(row), subject) else {
                continue;
            };
            let rank = match table.format {
                Format::Column => (Score::default(), row),
                Format::Colon => (score, row),
            };
            if best.is_none_or(|best| rank < best) {
                best = Some(rank);
                self.matcher.captures(&mut self.captures);
            }
        }
        best.map(|(_, row)| row)
    }
}

fn subject<'a>(table: &'a Table, text: &'a str, values: &'a mut dyn Values) -> Subject<'a> {
    let mnemonic_end = match table.format {
        Format::Column => text.find(char::is_whitespace).unwrap_or(text.len()),
        Format::Colon => text.len(),
    };
    Subject { text, mnemonic_end, first_word_only: false, symbols: &table.symbols, values }
}
