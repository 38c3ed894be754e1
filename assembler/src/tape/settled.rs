//! What can be read from a tape once its passes have ended.

use super::{Formula, Number, Tape};
use crate::image::{Expansion, Line};
use crate::layout::{Layout, Plan, Run};

/// The last pass, whose numbers no longer change and so can be read freely.
pub(crate) struct Settled(Tape);

impl Tape {
    pub fn settle(self) -> Settled {
        Settled(self)
    }
}

impl Settled {
    pub fn value(&self, number: Number) -> Option<i64> {
        self.0.latest(number).get()
    }

    /// The number as this pass left it, to be [read ahead](Tape::read_ahead) by the next walk.
    pub fn latest(&self, number: Number) -> Number {
        self.0.latest(number)
    }

    /// The run that a label is an address in.
    pub fn run_of(&self, label: Number) -> Option<&Run> {
        let Formula::Address(run) = self.0.slot(label.cell).formula else { return None };
        self.0.layout.runs.get(run as usize)
    }

    pub fn plan(&self) -> &Plan {
        self.0.plan()
    }

    pub fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// The lines, their expansions, and the bytes that they refer to.
    pub fn into_lines(mut self) -> (Vec<Line>, Vec<Expansion>, Vec<u8>) {
        let (lines, expansions) = self.0.finish_lines();
        (lines, expansions, self.0.layout.out.bytes)
    }
}
