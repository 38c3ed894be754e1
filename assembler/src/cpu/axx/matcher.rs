//! Fits one pattern to a statement, character by character.
//!
//! Of all the ways to leave out optional groups, the one that counts leaves out the fewest, and
//! among those the earliest. Attempts are run in that order, and one that reaches a group in the
//! same state as an earlier one is dropped, so the work is not exponential in the groups.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::pattern::{Reading, Step};
use super::symbols::{Found, Moment, Symbols};
use super::text::{self, skip_blanks};

/// The most steps of work that one statement may take, over all its patterns.
pub const MOST_WORK: u64 = 20_000_000;

const REMEMBERED: usize = 16;

/// Where a symbol was sought, the length of the text, and the moment.
type SymbolKey = (usize, usize, Moment);

/// What a value is read as, and which symbols it sees.
pub type How = (Reading, Moment);

/// Finds where the value that starts at an offset in a text ends.
pub type Values<'a> = &'a mut dyn FnMut(&str, usize, How) -> Option<usize>;

/// What a variable has captured.
#[derive(Clone, Copy, Debug)]
pub enum Captured {
    Symbol(i128),
    Value { start: usize, end: usize, reading: Reading },
}

/// How specific a fit is. The least is the best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    values: u32,
    literals: Reverse<u32>,
    symbols: u32,
}

/// All that the rest of an attempt depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    step: usize,
    at: usize,
    /// A step that waits to be run until the one after it is known.
    held: Option<Step>,
    /// The last step was a letter or a digit, so a blank before another would split a word.
    in_word: bool,
}

/// One choice of groups, as far as it has got. The least is the next to try.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Attempt {
    omissions: u32,
    /// The groups left out, the first as the highest bit.
    omitted: Reverse<u64>,
    state: State,
    score: Score,
    /// Its latest capture in [`Matcher::captures`].
    captures: Option<usize>,
}

/// A statement to fit patterns to.
pub struct Subject<'a> {
    pub text: &'a str,
    /// Where the text ends for the steps before [`Step::MnemonicEnd`].
    pub mnemonic_end: usize,
    /// The text is only a first word, so it fits any pattern that can start with that word.
    pub is_word: bool,
    pub symbols: &'a Symbols,
    /// That of the row which is being fitted.
    pub moment: Moment,
    pub values: Values<'a>,
}

/// A capture of some attempt, and the index of that attempt's one before.
struct Link {
    variable: u8,
    captured: Captured,
    before: Option<usize>,
}

/// The room that matching needs, kept from one pattern to the next.
#[derive(Default)]
pub struct Matcher {
    /// The steps of work for this statement. Past [`MOST_WORK`] nothing fits.
    pub work: u64,
    /// Row after row asks for the symbol at the same place.
    symbols: [(Option<SymbolKey>, Option<Found>); REMEMBERED],
    waiting: BinaryHeap<Reverse<Attempt>>,
    seen: BTreeSet<State>,
    captures: Vec<Link>,
    fitted: Option<usize>,
}

impl Matcher {
    pub fn begin_statement(&mut self) {
        self.work = 0;
        self.symbols = Default::default();
    }

    /// How well the pattern fits, if it does.
    pub fn fit(&mut self, steps: &[Step], subject: &mut Subject) -> Option<Score> {
        self.captures.clear();
        self.waiting.clear();
        self.seen.clear();
        let mut attempt = Attempt::default();
        while self.work <= MOST_WORK {
            if self.run(&mut attempt, steps, subject).is_some() {
                self.fitted = attempt.captures;
                return Some(attempt.score);
            }
            attempt = self.waiting.pop()?.0;
        }
        None
    }

    /// Puts the captures of the last fit in `list`, in source order.
    pub fn captures(&self, list: &mut Vec<(u8, Captured)>) {
        list.clear();
        let link = |index: Option<usize>| self.captures.get(index?);
        let links = std::iter::successors(link(self.fitted), |it| link(it.before));
        list.extend(links.map(|it| (it.variable, it.captured)));
        list.reverse();
    }

    fn run(&mut self, attempt: &mut Attempt, steps: &[Step], subject: &mut Subject) -> Option<()> {
        // Only column patterns limit their first word, and those have no groups to resume at.
        let (mut text, moment) = (&subject.text[..subject.mnemonic_end], subject.moment);
        loop {
            let step = steps[attempt.state.step];
            attempt.state.step += 1;
            self.work += 1;
            match step {
                // `retz` could be `RET Z`, but where labels need no colon it is likelier to be one.
                Step::Blank if subject.is_word && (1..text.len()).contains(&attempt.state.at) => {
                    return None;
                }
                Step::Blank => {
                    attempt.state.in_word = false;
                    continue;
                }
                Step::Optional { group, end } => {
                    self.fork(attempt, group, end as usize)?;
                    continue;
                }
                _ => {}
            }
            if let Some(held) = attempt.state.held.take() {
                self.run_held(attempt, (held, step), text, subject)?;
            }
            let state = &mut attempt.state;
            let (before, was_in_word) = (state.at, state.in_word);
            state.at = skip_blanks(text, before);
            self.work += (state.at - before) as u64;
            state.in_word =
                matches!(step, Step::Plain(it) | Step::Exact(it) if it.is_ascii_alphanumeric());
            let same_word = was_in_word && state.in_word;
            let Some(&next) = text.as_bytes().get(state.at) else {
                match step {
                    Step::End => return Some(()),
                    _ if subject.is_word && !same_word => return Some(()),
                    Step::MnemonicEnd => text = subject.text,
                    _ => return None,
                }
                continue;
            };
            match step {
                Step::Plain(wanted) if wanted == next.to_ascii_uppercase() => {}
                Step::Exact(wanted) if wanted == next => {}
                Step::Plus | Step::Value(..) => {
                    state.held = Some(step);
                    continue;
                }
                Step::Symbol(variable) => {
                    let found = self.symbol(subject, text, state.at);
                    let found = found.filter(|&it| subject.symbols.admits(variable, it, moment))?;
                    state.at = found.end;
                    attempt.score.symbols += 1;
                    self.capture(attempt, variable, Captured::Symbol(found.value));
                    continue;
                }
                _ => return None,
            }
            if same_word && state.at > before {
                return None;
            }
            state.at += 1;
            // A character of several bytes counts once.
            attempt.score.literals.0 += u32::from(!(0x80..0xc0).contains(&next));
        }
    }

    fn symbol(&mut self, subject: &Subject, text: &str, at: usize) -> Option<Found> {
        let key = Some((at, text.len(), subject.moment));
        let slot = &mut self.symbols[at % REMEMBERED];
        if slot.0 != key {
            *slot = (key, subject.symbols.find(text, at, subject.moment));
            self.work += 16 + (text.len() - at) as u64;
        }
        slot.1
    }

    /// Leaves the attempt without this group for later, unless an earlier one has been here.
    fn fork(&mut self, attempt: &Attempt, group: u8, end: usize) -> Option<()> {
        self.work += 50;
        if !self.seen.insert(attempt.state) {
            return None;
        }
        self.waiting.push(Reverse(Attempt {
            omissions: attempt.omissions + 1,
            omitted: Reverse(attempt.omitted.0 | 1 << (63 - group)),
            state: State { step: end, ..attempt.state },
            ..*attempt
        }));
        Some(())
    }

    fn run_held(
        &mut self,
        attempt: &mut Attempt,
        (held, following): (Step, Step),
        text: &str,
        subject: &mut Subject,
    ) -> Option<()> {
        let start = attempt.state.at;
        let Step::Value(variable, reading) = held else {
            match (text.as_bytes()[start], following) {
                (b'+', _) => attempt.state.at += 1,
                (b'-', Step::Value(..)) => {}
                _ => return None,
            }
            attempt.score.literals.0 += 1;
            return Some(());
        };
        // How much is read is not known yet. In a short line it is seldom all.
        self.work += (text.len() - start + 6 * text.len().saturating_sub(start + 64)) as u64;
        if self.work > MOST_WORK {
            return None;
        }
        let limit = match following {
            Step::Exact(stop) if stop.is_ascii() => text::stop(text, start, &[stop]),
            _ => text.len(),
        };
        let end = (subject.values)(&text[..limit], start, (reading, subject.moment))?;
        attempt.state.at = end;
        attempt.score.values += 1;
        self.capture(attempt, variable, Captured::Value { start, end, reading });
        Some(())
    }

    fn capture(&mut self, attempt: &mut Attempt, variable: u8, captured: Captured) {
        self.captures.push(Link { variable, captured, before: attempt.captures });
        attempt.captures = Some(self.captures.len() - 1);
    }
}
