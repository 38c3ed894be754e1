//! A CPU that an assembly uses.

use std::any::Any;

use super::table::Table;
use super::{Cpu, Description, Mismatch, Piece, sisters};
use crate::diagnostic::{Fault, HintBudget, listed};
use crate::source::Span;

pub(crate) struct LoadedCpu {
    pub core: Box<dyn Cpu>,
    pub description: Description,
    /// The name as a setting or the source gave it.
    pub requested_as: String,
}

impl LoadedCpu {
    pub fn new(core: Box<dyn Cpu>, requested_as: &str) -> Self {
        Self { description: core.description(), core, requested_as: requested_as.into() }
    }

    /// Whether it may be asked between two passes to encode what will not be emitted. A table's
    /// state is all restarted, while another core may hand its own on to the next pass.
    pub fn may_encode_on_trial(&self) -> bool {
        !self.description.stateful || (&*self.core as &dyn Any).is::<Table>()
    }

    /// The error for an instruction that the CPU has no form for.
    pub fn mismatch(
        &self,
        why: Mismatch,
        mnemonic: &str,
        pieces: Option<&[Piece]>,
        span: Span,
        hints: &HintBudget,
    ) -> Fault {
        /// More forms than this would bury the message.
        const MOST_FORMS: usize = 24;
        if let Mismatch::Wrong(message) = why {
            return Fault::new(span, message);
        }
        let cpu = &self.description.name;
        let message = match pieces {
            Some([]) => format!("`{mnemonic}` needs operands"),
            _ => format!("the {cpu} has no form of `{mnemonic}` with these operands"),
        };
        let mut fault = Fault::new(span, message);
        if !hints.affords(HintBudget::CPU_HINT) {
            return fault;
        }
        let mut forms = self.core.forms(mnemonic);
        if forms.len() > MOST_FORMS {
            let rest = forms.len() - MOST_FORMS;
            forms.truncate(MOST_FORMS);
            forms.push(format!("and {rest} more, which `romsmith cpus {cpu}` lists"));
        }
        if !forms.is_empty() {
            fault = fault.note(format!("`{mnemonic}` is written as:\n  {}", forms.join("\n  ")));
        }
        let sisters = pieces.map(|pieces| sisters(cpu, mnemonic, Some(pieces)));
        fault.maybe_help(sisters.filter(|it| !it.is_empty()).map(|it| has_it(&it)))
    }
}

/// The help for an instruction that only these other CPUs have.
pub(crate) fn has_it(cpus: &[&str]) -> String {
    match cpus {
        [only] => format!("the {only} has it; if that is your CPU, change `cpu`"),
        _ => format!("the {} have it; if yours is one of them, change `cpu`", listed(cpus, "and")),
    }
}
