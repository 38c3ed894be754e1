//! Chooses the row for a statement.

use super::Format;
use super::matcher::{Captured, Matcher, Score, Subject, Values};
use super::table::Table;
use super::text::run_end;

/// The room that a search needs, kept from one statement to the next.
#[derive(Default)]
pub struct Search {
    /// What the best row captured.
    pub captures: Vec<(u8, Captured)>,
    matcher: Matcher,
}

impl Search {
    /// The row that wins for `text`, if any fits before the limit on work is passed.
    pub fn best(&mut self, table: &Table, text: &str, values: Values) -> Option<usize> {
        self.run(table, text, values, false)
    }

    /// Whether some pattern can start with this word.
    pub fn starts_a_pattern(&mut self, table: &Table, word: &str) -> bool {
        // The values that a mnemonic can hold, as in `jb3`, are numbers alone.
        let values = &mut |text: &str, start, _| {
            Some(run_end(text, start, |byte| byte.is_ascii_digit())).filter(|&end| end > start)
        };
        !word.is_empty() && self.run(table, word, values, true).is_some()
    }

    /// The steps of work that the last search took.
    pub fn work(&self) -> u64 {
        self.matcher.work
    }

    fn run(&mut self, table: &Table, text: &str, values: Values, is_word: bool) -> Option<usize> {
        let blank = (table.format == Format::Column).then(|| text.find(char::is_whitespace));
        let (mnemonic_end, symbols) = (blank.flatten().unwrap_or(text.len()), &table.symbols);
        let subject = &mut Subject { text, mnemonic_end, is_word, symbols, moment: 0, values };
        self.matcher.begin_statement();
        let mut best: Option<(Score, usize)> = None;
        for row in table.candidates(text) {
            let Ok(steps) = table.steps(row) else {
                self.matcher.work += 1;
                continue;
            };
            subject.moment = table.moment(row);
            let Some(score) = self.matcher.fit(steps, subject) else { continue };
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
