//! The conditionals that are open: `IF`, `ELIF`, `ELSE` and `ENDIF`.

use crate::diagnostic::{Fault, Result};
use crate::source::{Sources, Span};

/// How deep conditionals may nest.
const DEEPEST: usize = 20_000;

#[derive(Default)]
pub(crate) struct Conditions {
    open: Vec<Condition>,
    /// The statement that just ran starts a branch that is not taken.
    must_skip: bool,
}

struct Condition {
    span: Span,
    state: State,
    has_else: bool,
    asks_for_pass: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Seeking,
    Taking,
    Done,
}

impl Conditions {
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Opens a conditional. None of its branches is taken until one is [decided](Self::decide).
    #[inline]
    pub fn begin(&mut self, span: Span) -> Result<()> {
        if self.open.len() >= DEEPEST {
            return Err(Fault::fatal(
                span,
                format!("conditionals nest deeper than the limit of {DEEPEST}"),
            ));
        }
        self.open.push(Condition {
            span,
            state: State::Done,
            has_else: false,
            asks_for_pass: false,
        });
        self.must_skip = true;
        Ok(())
    }

    /// Takes the branch that starts here, or goes on to seek another.
    #[inline]
    pub fn decide(&mut self, holds: bool) {
        if let [.., last] = self.open.as_mut_slice() {
            (last.state, self.must_skip) =
                (if holds { State::Taking } else { State::Seeking }, !holds);
        }
    }

    /// Fails unless a conditional is open above the `floor` that the file or body started with.
    #[inline]
    pub fn need_open(&self, floor: usize, statement: Span, sources: &Sources) -> Result<()> {
        if self.open.len() > floor {
            return Ok(());
        }
        let word = sources.text(statement).split_whitespace().next().unwrap_or_default();
        let fault = Fault::new(statement, format!("`{word}` has no `IF` before it"));
        Err(fault.maybe_related(
            self.open.last().map(|it| it.span),
            "this `IF` is in another file or body, and must end there",
        ))
    }

    /// Ends a branch of the innermost conditional, and says whether the next may be decided.
    #[inline]
    pub fn next_branch(&mut self, is_else: bool, statement: Span) -> Result<bool> {
        let [.., last] = self.open.as_mut_slice() else { return Ok(false) };
        let state = std::mem::replace(&mut last.state, State::Done);
        self.must_skip = true;
        if last.has_else {
            let fault = Fault::new(statement, "the `IF` has already had its `ELSE`");
            return Err(fault.related(last.span, "it starts here"));
        }
        last.has_else = is_else;
        Ok(state == State::Seeking)
    }

    /// Closes the innermost conditional, and gives its start.
    #[inline]
    pub fn end(&mut self) -> Option<Span> {
        self.open.pop().map(|it| it.span)
    }

    /// Whether the statement that just ran starts a branch that is not taken. It says so once.
    #[inline(always)]
    pub fn take_skip(&mut self) -> bool {
        std::mem::replace(&mut self.must_skip, false)
    }

    /// Notes that the condition which is being evaluated, if one is, asks which pass this is.
    pub fn note_question_of_pass(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.asks_for_pass |= open.state != State::Taking;
        }
    }

    pub fn depend_on_pass(&self) -> bool {
        self.open.iter().any(|it| it.asks_for_pass)
    }
}
