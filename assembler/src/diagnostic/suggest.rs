//! "Did you mean".

use std::cell::Cell;

use super::Budget;

/// The steps of work that one walk has put into hints. A search for a cure takes far longer than the
/// statement did, so only the first errors get one.
pub(crate) struct HintBudget {
    spent: Cell<usize>,
    work: Budget,
}

impl HintBudget {
    const STEPS: usize = 5_000_000;
    /// What it takes to ask the other CPUs about an instruction.
    pub const CPU_HINT: usize = 30_000;

    pub fn new(work: &Budget) -> Self {
        Self { spent: Cell::new(0), work: work.clone() }
    }

    /// Whether to work out a hint that takes about so many steps.
    pub fn affords(&self, steps: usize) -> bool {
        let spent = self.spent.get();
        self.spent.set(spent.saturating_add(steps).min(Self::STEPS));
        self.work.charge(self.spent.get() - spent);
        spent < Self::STEPS && steps < 20 * Self::STEPS
    }
}

/// The candidate that `word` is most likely a slip for, ignoring letter case. The first wins a tie.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Longer words are not typed by hand, and comparing them takes quadratic time.
    const LONGEST: usize = 64;
    if word.len() > LONGEST {
        return None;
    }
    let word = word.to_lowercase();
    let most = (word.len() / 3).clamp(1, 3);
    let close = candidates.into_iter().filter(|it| it.len().abs_diff(word.len()) <= most);
    let scored = close.map(|it| (strsim::osa_distance(&word, &it.to_lowercase()), it));
    let likely = scored.filter(|&(distance, _)| distance <= most && distance < word.len());
    likely.min_by_key(|&(distance, _)| distance).map(|(_, it)| it)
}
