//! `IF`, `ELIF`, `ELSE` and `ENDIF`.

use super::Evaluator;
use super::defaults::Owner;
use crate::diagnostic::{Fault, Result};
use crate::expr::Expr;
use crate::source::Span;

/// How deep conditionals may nest.
const DEEPEST: usize = 20_000;

#[derive(Default)]
pub(super) struct Conditions {
    pub open: Vec<Condition>,
    /// The statement that just ran starts a branch that is not taken.
    pub must_skip: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Condition {
    span: Span,
    state: State,
    has_else: bool,
    asks_for_pass: bool,
}

#[derive(Clone, Copy)]
enum State {
    Seeking,
    Taking,
    Done,
}

impl Conditions {
    /// Notes that the condition which is being evaluated, if one is, asks which pass this is.
    pub fn note_question_of_pass(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.asks_for_pass |= !matches!(open.state, State::Taking);
        }
    }

    pub fn depend_on_pass(&self) -> bool {
        self.open.iter().any(|it| it.asks_for_pass)
    }
}

impl Evaluator<'_, '_> {
    /// Whether a condition is known to be true.
    #[inline]
    pub fn holds(&mut self, condition: Expr) -> Result<bool> {
        let value = self.value(condition)?;
        let truth = self.truth(&value, condition.span)?;
        Ok(matches!(self.pin(truth), Some(value) if value != 0))
    }

    /// Without a condition, which could not be parsed, no branch is taken.
    #[inline]
    pub fn begin_if(&mut self, condition: Option<Expr>) -> Result<()> {
        if self.conditions.open.len() >= DEEPEST {
            let message = format!("conditionals nest deeper than the limit of {DEEPEST}");
            return Err(self.fatal(Fault::new(self.statement, message)));
        }
        let open = Condition {
            span: self.statement,
            state: State::Done,
            has_else: false,
            asks_for_pass: false,
        };
        self.conditions.open.push(open);
        match condition {
            Some(_) => self.try_branch(condition),
            None => {
                self.conditions.must_skip = true;
                Ok(())
            }
        }
    }

    #[inline]
    fn try_branch(&mut self, condition: Option<Expr>) -> Result<()> {
        let holds = match condition {
            Some(condition) => self.holds(condition),
            None => Ok(true),
        };
        let count = self.conditions.open.len();
        self.guard(Owner::Condition(count));
        self.conditions.open.as_mut_slice()[count - 1].state = match holds {
            Ok(true) => State::Taking,
            Ok(false) => State::Seeking,
            Err(_) => State::Done,
        };
        self.conditions.must_skip = !matches!(holds, Ok(true));
        if !self.conditions.must_skip {
            self.note_branch(Owner::Condition(count));
        }
        self.messages.is_incomplete |= holds.is_err();
        holds.map(drop)
    }

    /// The conditional that a branch belongs to.
    #[inline]
    fn open_condition(&self) -> Result<Condition> {
        let count = self.conditions.open.len();
        if count == self.frames.as_slice()[self.frame].conditions {
            return Err(self.stray_branch());
        }
        Ok(self.conditions.open.as_slice()[count - 1])
    }

    #[cold]
    fn stray_branch(&self) -> Fault {
        let word =
            self.context.sources.text(self.statement).split_whitespace().next().unwrap_or_default();
        let fault = Fault::new(self.statement, format!("`{word}` has no `IF` before it"));
        match self.conditions.open.last() {
            Some(outer) => fault
                .related(outer.span, "this `IF` is in another file or body, and must end there"),
            None => fault,
        }
    }

    /// `ELIF` with a condition, and `ELSE` without.
    #[inline]
    pub fn next_branch(&mut self, condition: Option<Expr>) -> Result<()> {
        let open = self.open_condition()?;
        self.give_up_condition();
        if open.has_else {
            let fault = Fault::new(self.statement, "the `IF` has already had its `ELSE`");
            return Err(fault.related(open.span, "it starts here"));
        }
        let last = self.conditions.open.len() - 1;
        self.conditions.open.as_mut_slice()[last].has_else = condition.is_none();
        if matches!(open.state, State::Seeking) { self.try_branch(condition) } else { Ok(()) }
    }

    /// Takes none of the branches that remain.
    #[inline]
    pub fn give_up_condition(&mut self) {
        let count = self.conditions.open.len();
        if count > self.frames.as_slice()[self.frame].conditions {
            self.conditions.open.as_mut_slice()[count - 1].state = State::Done;
            self.conditions.must_skip = true;
        }
    }

    #[inline]
    pub fn end_if(&mut self) -> Result<()> {
        self.open_condition()?;
        self.end_guards(Owner::Condition(self.conditions.open.len()));
        self.conditions.open.pop();
        Ok(())
    }

    /// Closes all but `count` conditionals, at the end of their file or body.
    pub fn close_conditions(&mut self, count: usize, is_early: bool) {
        if let Some(open) = self.conditions.open.get(count).filter(|_| !is_early) {
            self.messages.is_incomplete = true;
            self.report_unreadable(
                Fault::new(open.span, "this `IF` is never closed").help("end it with `ENDIF`"),
            );
        }
        while self.conditions.open.len() > count {
            self.end_guards(Owner::Condition(self.conditions.open.len()));
            self.conditions.open.pop();
        }
    }
}
