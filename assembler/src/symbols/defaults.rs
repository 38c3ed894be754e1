//! The question whether a name is defined anywhere, as `$DEFINED` asks it.
//!
//! A definition further down counts, as the walk before found it. The exception is a *default*: a
//! definition that is reached only because the question found none. That question must get the
//! same answer in every walk, or the default would come and go.

use std::collections::{HashMap, HashSet};

use super::{Site, Symbols};
use crate::diagnostic::Fault;
use crate::expr::{Name, Names};
use crate::source::{Place, Span};
use crate::tape::{Position, Tape};
use crate::value::Value;

/// A name that was found undefined, and the statement that asked.
type Question = (Name, Place);

/// A stretch of the source that runs because of the answers to some questions.
struct Guarded {
    questions: Vec<Question>,
    ends_with: Extent,
    /// The statement that starts its branch, if it is one.
    branch: Option<Span>,
    start: Position,
    /// The first default in it, and where that is defined.
    default: Option<(Name, Option<Span>)>,
}

/// What a guarded stretch lasts as long as, by the number of such things that are open with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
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
}

impl Defaults {
    pub fn for_next_walk(&self) -> Self {
        Self { earlier: self.found.clone(), ..Self::default() }
    }

    /// Whether this walk has found any name undefined.
    #[inline(always)]
    pub fn has_questions(&self) -> bool {
        !self.askers.is_empty()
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
    #[inline(always)]
    pub fn note_value(&mut self, symbol: Name) -> bool {
        !self.pending.is_empty() && {
            self.behind_symbol.insert(symbol, std::mem::take(&mut self.pending));
            true
        }
    }
}

impl Symbols {
    /// Whether the symbol has a value, from a definition above or below.
    pub fn has_value(&mut self, name: Name, asked_at: Place, tape: &mut Tape) -> bool {
        let (now, symbol) = (&mut self.now, crate::expr::entry(&mut self.table, name));
        if symbol.walk == self.walk {
            return !symbol.value.is_unknown(tape);
        }
        if symbol.was_known && !now.defaults.earlier.contains(&(name, asked_at)) {
            now.presumed.push(name);
            return true;
        }
        self.budget.charge(32);
        now.defaults.askers.entry(name).or_default().insert(asked_at);
        Defaults::add(&mut now.defaults.pending, (name, asked_at));
        false
    }

    /// Judges the questions that found no symbol of this name, which has just been defined.
    pub(super) fn answer_questions(&mut self, name: Name, site: Site, tape: &mut Tape) {
        let Defaults { askers, open, found, .. } = &mut self.now.defaults;
        let Some(mut askers) = askers.get(&name).cloned() else { return };
        self.budget.charge(open.len() * 8 + askers.len());
        for guarded in open {
            for &question in guarded.questions.iter().filter(|it| it.0 == name) {
                askers.remove(&question.1);
                found.insert(question);
                guarded.default.get_or_insert((name, site.span));
            }
        }
        let value: &Value = &self.table[name.0 as usize].value;
        self.now.is_stale |= !askers.is_empty() && !value.is_unknown(tape);
    }

    /// Forgets the questions of an expression that has decided nothing.
    #[inline(always)]
    pub fn end_statement(&mut self) {
        self.now.defaults.pending.clear();
    }

    /// Notes that what follows runs because of the expression in hand, if that rests on questions.
    #[inline(always)]
    pub fn begin_guard(&mut self, ends_with: Extent, tape: &Tape) {
        let Defaults { pending, open, .. } = &mut self.now.defaults;
        if !pending.is_empty() {
            let (questions, start) = (std::mem::take(pending), tape.position());
            open.push(Guarded { questions, ends_with, branch: None, start, default: None });
        }
    }

    /// Whether any guarded stretch is open.
    #[inline(always)]
    pub fn is_guarded(&self) -> bool {
        !self.now.defaults.open.is_empty()
    }

    pub fn has_questions(&self) -> bool {
        self.now.defaults.has_questions()
    }

    /// Notes the statement that starts the branch which a conditional takes.
    pub fn note_branch(&mut self, condition: Extent, branch: Span) {
        self.guarded_by(condition).for_each(|it| it.branch = Some(branch));
    }

    /// Makes the guards of a conditional last as long as the expansion, since it can leave that.
    pub fn prolong_guards(&mut self, condition: Extent, expansion: Extent) {
        self.guarded_by(condition).for_each(|it| it.ends_with = expansion);
    }

    fn guarded_by(&mut self, guard: Extent) -> impl Iterator<Item = &mut Guarded> {
        self.now.defaults.open.iter_mut().rev().take_while(move |it| it.ends_with == guard)
    }

    /// Ends the stretches that last as long as `guard`. Code beside a default is refused, because
    /// in yas80, whose constants outlive their pass, it would vanish.
    #[cold]
    pub fn end_guards(&mut self, guard: Extent, names: &Names, tape: &Tape) -> Option<Fault> {
        let open = &mut self.now.defaults.open;
        self.budget.charge(open.len());
        let ended: Vec<_> = open.extract_if(.., |it| it.ends_with == guard).collect();
        ended.into_iter().find_map(|Guarded { branch, start, default, .. }| {
            let (name, definition) = default.filter(|_| tape.has_placed_since(start))?;
            let name = names.text(name);
            let message = format!(
                "this code would vanish: it runs only if `{name}` is defined nowhere, and defines it"
            );
            let help = format!("write `IFNDEF {name}`, which sees only what is defined above it");
            Some(Fault::new(branch.or(definition)?, message).help(help))
        })
    }
}
