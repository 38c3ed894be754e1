//! The question whether a name is defined anywhere, as `$DEFINED` asks it.
//!
//! A definition further down counts, as the walk before found it. The exception is a *default*: a
//! definition that is reached only because the question found none. That question must get the
//! same answer in every walk, or the default would come and go.

use std::collections::{HashMap, HashSet};

use super::Evaluator;
use crate::diagnostic::Fault;
use crate::expr::{Name, Number, Value};
use crate::source::{Place, Span};

/// A name that was found undefined, and the statement that asked.
type Question = (Name, Place);

/// A stretch of the source that runs because of the answers to some questions.
struct Guarded {
    questions: Vec<Question>,
    ends_with: Owner,
    /// The statement that starts its branch, if it is one.
    branch: Option<Span>,
    /// How much had been placed at its start.
    placed: usize,
    /// The first default in it, and the statement that defines that.
    default: Option<(Name, Span)>,
}

/// What a [`Guarded`] stretch lasts as long as, by the number of them that are open with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Condition(usize),
    Frame(usize),
}

#[derive(Default)]
pub(super) struct Defaults {
    /// The questions that guarded a default in the walk before, and those that do in this one.
    earlier: HashSet<Question>,
    found: HashSet<Question>,
    /// For each name that this walk has found undefined, the statements that asked.
    askers: HashMap<Name, HashSet<Place>>,
    /// The questions that the expression in hand rests on, and those that each symbol does.
    pending: Vec<Question>,
    behind_symbol: HashMap<Name, Vec<Question>>,
    open: Vec<Guarded>,
    /// Counts the statements that may place bytes in a later pass, even if in this one they did not.
    pub placements: usize,
}

impl Defaults {
    pub fn begin_walk(&mut self) {
        *self = Self { earlier: std::mem::take(&mut self.found), ..Self::default() };
    }

    /// Whether this walk has found any name undefined.
    #[inline(always)]
    pub fn has_questions(&self) -> bool {
        !self.askers.is_empty()
    }

    /// Whether the expression in hand rests on a question.
    #[inline(always)]
    pub fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Notes that the expression in hand has read a symbol which rests on questions.
    #[cold]
    pub fn ask_again(&mut self, symbol: Name) {
        for &question in self.behind_symbol.get(&symbol).into_iter().flatten() {
            Self::add(&mut self.pending, question);
        }
    }

    /// Past a few questions a decision is no guard of a default, and keeping them would take long.
    fn add(pending: &mut Vec<Question>, question: Question) {
        const MOST: usize = 32;
        if pending.len() < MOST && !pending.contains(&question) {
            pending.push(question);
        }
    }

    /// Notes that the expression in hand is the symbol's value. Says if that rests on questions.
    pub fn note_value(&mut self, symbol: Name) -> bool {
        self.is_pending() && {
            self.behind_symbol.insert(symbol, std::mem::take(&mut self.pending));
            true
        }
    }

    /// Forgets the questions of an expression that has decided nothing.
    #[inline(always)]
    pub fn end_statement(&mut self) {
        self.pending.clear();
    }
}

impl Evaluator<'_, '_> {
    /// Whether the symbol has a value, from a definition above or below.
    pub fn has_value(&mut self, name: Name) -> bool {
        let question = (name, self.context.sources.place(self.statement));
        let symbol = self.symbols.get(name);
        let is_above = symbol.walk == self.progress.walk;
        match symbol.value {
            Value::Number(number) if is_above => return number.known || self.pin(number).is_some(),
            _ if is_above => return true,
            Value::Nothing | Value::Number(Number { known: false, .. }) => {}
            _ if self.defaults.earlier.contains(&question) => {}
            _ => {
                self.symbols.presumed.push(name);
                return true;
            }
        }
        self.work -= 32;
        self.defaults.askers.entry(name).or_default().insert(question.1);
        Defaults::add(&mut self.defaults.pending, question);
        false
    }

    /// Judges the questions that found no symbol of this name, which has just been defined.
    pub fn answer_questions(&mut self, name: Name, was_unknown: bool) {
        let Some(mut askers) = self.defaults.askers.get(&name).cloned() else { return };
        self.work -= (self.defaults.open.len() * 8 + askers.len()) as i64;
        for guarded in &mut self.defaults.open {
            for &question in guarded.questions.iter().filter(|it| it.0 == name) {
                askers.remove(&question.1);
                self.defaults.found.insert(question);
                guarded.default.get_or_insert((name, self.statement));
            }
        }
        match self.symbols.get(name).value {
            _ if askers.is_empty() => {}
            Value::Number(number @ Number { known: false, .. }) if was_unknown => {
                _ = self.pin(number)
            }
            _ => self.progress.is_stale = true,
        }
    }

    /// Notes that what follows runs because of the expression in hand, if that rests on questions.
    #[inline(always)]
    pub fn guard(&mut self, ends_with: Owner) {
        if self.defaults.is_pending() {
            let (questions, placed) = (std::mem::take(&mut self.defaults.pending), self.placed());
            let guarded = Guarded { questions, ends_with, branch: None, placed, default: None };
            self.defaults.open.push(guarded);
        }
    }

    /// Notes that the current statement starts the branch that a conditional takes.
    #[inline(always)]
    pub fn note_branch(&mut self, condition: Owner) {
        let open = self.defaults.open.iter_mut().rev();
        open.take_while(|it| it.ends_with == condition)
            .for_each(|it| it.branch = Some(self.statement));
    }

    /// Makes the guards of a conditional last as long as the expansion, since it can leave that.
    pub fn prolong_guards(&mut self, condition: Owner) {
        let open = self.defaults.open.iter_mut().rev();
        for guarded in open.take_while(|it| it.ends_with == condition) {
            guarded.ends_with = Owner::Frame(self.frames.len());
        }
    }

    pub fn is_guarded_by(&self, owner: Owner) -> bool {
        self.defaults.open.last().is_some_and(|it| it.ends_with == owner)
    }

    /// Ends the stretches that last as long as `owner`. Code beside a default is refused, because
    /// in yas80, whose constants outlive their pass, it would vanish.
    #[inline(always)]
    pub fn end_guards(&mut self, owner: Owner) {
        if !self.defaults.open.is_empty() {
            self.judge_guards(owner);
        }
    }

    #[cold]
    fn judge_guards(&mut self, owner: Owner) {
        self.work -= self.defaults.open.len() as i64;
        let ended: Vec<_> = self.defaults.open.extract_if(.., |it| it.ends_with == owner).collect();
        for Guarded { branch, placed, default, .. } in ended {
            let Some((name, definition)) = default.filter(|_| self.placed() > placed) else {
                continue;
            };
            let name = self.context.names.text(name);
            let message = format!(
                "this code would vanish: it runs only if `{name}` is defined nowhere, and defines it"
            );
            let help = format!("write `IFNDEF {name}`, which sees only what is defined above it");
            self.report(Fault::new(branch.unwrap_or(definition), message).help(help));
        }
    }

    /// A number that grows with whatever adds to the image.
    fn placed(&self) -> usize {
        self.layout.offset() + self.defaults.placements
    }
}
