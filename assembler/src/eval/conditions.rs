//! `IF`, `ELIF`, `ELSE` and `ENDIF`.

use std::collections::{BTreeMap, HashMap};

use super::Evaluator;
use super::frames::FrameKind;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Expr, Name};
use crate::source::Span;

/// How deep conditionals may nest.
const DEEPEST: usize = 20_000;

#[derive(Default)]
pub(super) struct Conditions {
    pub open: Vec<Condition>,
    /// The statement that just ran starts a branch that is not taken.
    pub must_skip: bool,
    /// The names that `$DEFINED` has found to have no value, and for each the mark it did so at.
    tested: Vec<Name>,
    tested_at: HashMap<Name, Mark>,
    /// Counts the statements that may place bytes in a later pass, even if in this one they did not.
    pub placements: usize,
    /// The definitions of such names in expansions that are running, with the number of frames.
    pub watched: Vec<(Span, Name, usize)>,
    /// Those whose expansion went on to emit bytes.
    once_only: BTreeMap<Name, Span>,
    /// The branches that emit bytes and define a name that their condition found undefined, each
    /// with the last walk that took it.
    self_defeating: BTreeMap<Span, (Name, u32)>,
}

/// A number that grows with whatever adds to the image.
type Mark = usize;

#[derive(Clone, Copy)]
pub(super) struct Condition {
    span: Span,
    state: State,
    has_else: bool,
    asks_for_pass: bool,
    /// Its names in [`Conditions::tested`].
    tested: (usize, usize),
}

#[derive(Clone, Copy)]
enum State {
    Seeking,
    /// In the branch that starts with this statement, at this mark.
    Taking(Span, Mark),
    Done,
}

impl Conditions {
    /// Notes that the condition which is being evaluated, if one is, asks which pass this is.
    pub fn note_question_of_pass(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.asks_for_pass |= !matches!(open.state, State::Taking(..));
        }
    }

    pub fn depend_on_pass(&self) -> bool {
        self.open.iter().any(|it| it.asks_for_pass)
    }

    pub fn begin_walk(&mut self) {
        self.tested.clear();
        self.tested_at.clear();
        self.must_skip = false;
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
        let tested = self.conditions.tested.len();
        let open = Condition {
            span: self.statement,
            state: State::Done,
            has_else: false,
            asks_for_pass: false,
            tested: (tested, tested),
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
        let branch = self.statement;
        let holds = match condition {
            Some(condition) => self.holds(condition),
            None => Ok(true),
        };
        let (mark, conditions) = (self.mark(), &mut self.conditions);
        let last = conditions.open.len() - 1;
        let open = &mut conditions.open.as_mut_slice()[last];
        open.tested.1 = conditions.tested.len();
        open.state = match holds {
            Ok(true) => State::Taking(branch, mark),
            Ok(false) => State::Seeking,
            Err(_) => State::Done,
        };
        conditions.must_skip = !matches!(holds, Ok(true));
        if !conditions.must_skip
            && !conditions.self_defeating.is_empty()
            && let Some(taken) = conditions.self_defeating.get_mut(&branch)
        {
            taken.1 = self.progress.walk;
        }
        self.messages.is_incomplete |= holds.is_err();
        holds.map(drop)
    }

    /// Ends the branch that is running, if one is, and gives the conditional that it belongs to.
    #[inline]
    fn end_branch(&mut self) -> Result<Condition> {
        let count = self.conditions.open.len();
        if count == self.frames.as_slice()[self.frame].conditions {
            return Err(self.stray_branch());
        }
        let open = self.conditions.open.as_slice()[count - 1];
        if let State::Taking(branch, mark) = open.state
            && open.tested.0 < open.tested.1
            && self.mark() > mark
        {
            let (walk, table) = (self.progress.walk, &self.symbols.table);
            let tested = &self.conditions.tested[open.tested.0..open.tested.1];
            let defined = tested.iter().find(|name| table[name.0 as usize].walk == walk);
            self.conditions.self_defeating.extend(defined.map(|&name| (branch, (name, walk))));
        }
        Ok(open)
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
        let open = self.end_branch()?;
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
        self.end_branch()?;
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
        self.conditions.open.truncate(count);
    }

    #[inline(always)]
    fn mark(&self) -> Mark {
        self.layout.offset() + self.conditions.placements
    }

    /// Notes that `$DEFINED` has found a name to have no value.
    pub fn note_undefined(&mut self, name: Name) {
        self.work -= 16;
        self.conditions.tested.push(name);
        self.conditions.tested_at.insert(name, self.mark());
    }

    /// Notes a definition that an `EXITM` or the count of a repeat may keep the next walk from.
    pub fn watch_definition(&mut self, name: Name) {
        if self.conditions.tested_at.contains_key(&name)
            && let Some(frame) = self.frames.last()
            && matches!(frame.kind, FrameKind::Macro(_) | FrameKind::Repeat(_))
            && frame.conditions == self.conditions.open.len()
            && self.dialect.visible_passes
            && !self.is_hidden(name)
        {
            self.conditions.watched.push((self.statement, name, self.frames.len()));
        }
    }

    /// Judges the watched definitions of the top frame, which is ending.
    #[cold]
    pub fn end_watches(&mut self) {
        let (mark, conditions) = (self.mark(), &mut self.conditions);
        while let Some((span, name, _)) = conditions.watched.pop_if(|it| it.2 >= self.frames.len())
        {
            if conditions.tested_at.get(&name).is_some_and(|&tested| mark > tested) {
                conditions.once_only.insert(name, span);
            }
        }
    }

    /// Reports code that an earlier walk emitted only because its own guard was still false.
    pub fn report_vanished_branches(&mut self) {
        let branches = self.conditions.self_defeating.iter().map(|(&span, &it)| (span, it));
        let expansions = self.conditions.once_only.iter();
        let expansions = expansions
            .map(|(&name, &span)| (span, (name, self.symbols.table[name.0 as usize].walk)));
        for (branch, (name, walk)) in branches.chain(expansions).collect::<Vec<_>>() {
            if walk != self.progress.walk && !self.progress.is_stopped {
                let name = self.context.names.text(name);
                let message = format!(
                    "this code would vanish: it defines `{name}`, so the next pass skips it"
                );
                let help =
                    format!("write `IFNDEF {name}`, which sees only what is defined above it");
                self.messages.is_incomplete = true;
                self.report(Fault::new(branch, message).help(help));
            }
        }
    }
}
