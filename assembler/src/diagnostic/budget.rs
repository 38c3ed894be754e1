//! The limit on work, which ends a source that runs away.

use std::cell::Cell;
use std::rc::Rc;

use super::{Fault, Result};
use crate::source::Span;

/// The steps of work that one assembly has left. Each part that makes something holds a clone and
/// charges for it there, so that its callers need not. A step is about ten nanoseconds, or a byte
/// or two of memory.
#[derive(Clone)]
pub(crate) struct Budget {
    left: Rc<Cell<i64>>,
    limit: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { left: Rc::new(Cell::new(limit.min(i64::MAX as u64) as i64)), limit }
    }

    /// A budget of its own, with as much left as this one has.
    pub fn detached(&self) -> Self {
        Self { left: Rc::new(Cell::new(self.left.get())), limit: self.limit }
    }

    /// Counts work that has been done. The next statement notices if it was too much.
    #[inline(always)]
    pub fn charge(&self, steps: usize) {
        self.left.set(self.left.get() - steps as i64);
    }

    /// Counts work that is about to be done, and fails for good if it is too much.
    #[inline(always)]
    pub fn spend(&self, steps: usize, span: Span) -> Result<()> {
        self.charge(steps);
        if self.is_spent() { Err(self.refusal(span)) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.left.get() < 0
    }

    /// Whether the work that is left should go into a report rather than into more passes.
    pub fn is_short(&self) -> bool {
        self.left.get() < (self.limit / 4) as i64
    }

    #[cold]
    fn refusal(&self, span: Span) -> Fault {
        let limit = self.limit;
        let help =
            "look for a repeat or a recursion that runs away; if there is none, raise `max-work`";
        let message = format!("the assembly takes more than the limit of {limit} steps of work");
        Fault::fatal(span, message).help(help)
    }
}
