//! The limit on work, which ends a source that runs away.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Fault, Result};
use crate::source::Span;

/// The steps of work that one assembly has left. Each part that makes something holds a clone and
/// charges for it there, so that its callers need not. A step is about ten nanoseconds, or a byte
/// or two of memory.
#[derive(Clone)]
pub(crate) struct Budget {
    steps: Rc<Steps>,
}

#[derive(Clone)]
struct Steps {
    /// Work is handed out in slices, so that `stop` is looked at only when one runs out.
    in_slice: Cell<i64>,
    after_slice: Cell<i64>,
    limit: u64,
    stop: Option<Arc<AtomicBool>>,
}

const SLICE: i64 = 100_000;

impl Budget {
    /// One that is also spent once `stop` is set.
    pub fn new(limit: u64, stop: Option<Arc<AtomicBool>>) -> Self {
        let after_slice = Cell::new(limit.min(i64::MAX as u64) as i64);
        Self { steps: Rc::new(Steps { in_slice: Cell::new(0), after_slice, limit, stop }) }
    }

    /// A budget of its own, with as much left as this one has.
    pub fn detached(&self) -> Self {
        Self { steps: Rc::new(Steps::clone(&self.steps)) }
    }

    /// Counts work that has been done. The next statement notices if it was too much.
    #[inline(always)]
    pub fn charge(&self, steps: usize) {
        let in_slice = &self.steps.in_slice;
        in_slice.set(in_slice.get() - steps as i64);
    }

    /// Counts work that is about to be done, and fails for good if it is too much.
    #[inline(always)]
    pub fn spend(&self, steps: usize, span: Span) -> Result<()> {
        self.charge(steps);
        if self.is_spent() { Err(self.refusal(span)) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.steps.in_slice.get() < 0 && !self.take_slice()
    }

    fn left(&self) -> i64 {
        self.steps.in_slice.get() + self.steps.after_slice.get()
    }

    #[cold]
    fn take_slice(&self) -> bool {
        let Steps { in_slice, after_slice, stop, .. } = &*self.steps;
        let is_stopped = stop.as_ref().is_some_and(|it| it.load(Ordering::Relaxed));
        let left = if is_stopped { -1 } else { self.left() };
        in_slice.set(left.min(SLICE));
        after_slice.set(left - left.min(SLICE));
        left >= 0
    }

    /// Whether the work that is left should go into a report rather than into more passes.
    pub fn is_short(&self) -> bool {
        self.left() < (self.steps.limit / 4) as i64
    }

    #[cold]
    fn refusal(&self, span: Span) -> Fault {
        let limit = self.steps.limit;
        let help =
            "look for a repeat or a recursion that runs away; if there is none, raise `max-work`";
        let message = format!("the assembly takes more than the limit of {limit} steps of work");
        Fault::fatal(span, message).help(help)
    }
}
