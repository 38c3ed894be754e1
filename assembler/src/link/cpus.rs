//! The CPUs of one thread. A [`Form`] means something only to the core that gave it, so they
//! outlive the thread, and encode its fixups.

use super::shelf::Door;
use crate::Options;
use crate::cpu::{self, Encoder, Form, Forms, LoadedCpu, Operand, Problem, ProblemKind, Request};
use crate::diagnostic::{Diagnostic, Fault};
use crate::expr::Interner;
use crate::source::Span;

pub(super) struct Cpus {
    pub loaded: Vec<LoadedCpu>,
    /// Mnemonics have names of their own, which are the same in every unit of the thread.
    pub mnemonics: Interner,
    pub forms: Forms,
    /// For the shapes that were only asked about, a form of 1 if the CPU has one, and else 0.
    pub answers: Forms,
    pub encoder: Encoder,
}

impl Cpus {
    pub fn new(keeps_forms: bool) -> Self {
        let encoder = Encoder::new(&cpu::Description::new(""), 0, Vec::new());
        Self {
            loaded: Vec::new(),
            mnemonics: Interner::new(),
            forms: Forms::new(keeps_forms),
            answers: Forms::new(keeps_forms),
            encoder,
        }
    }

    /// The index of the CPU with this name.
    pub fn load(
        &mut self,
        name: &str,
        tag: &str,
        options: &Options,
        door: &dyn Door,
    ) -> Result<usize, Vec<Diagnostic>> {
        if let Some(index) =
            self.loaded.iter().position(|it| it.requested_as.eq_ignore_ascii_case(name))
        {
            return Ok(index);
        }
        let request = Request { name, named_in: None, habits: &[tag], plugins: &options.plugins };
        let cpu = LoadedCpu::new(door.with(|loader| cpu::load(request, loader))?, name);
        if cpu.description.unit_bits != 8 || cpu.description.notation.raw_text {
            return Err(vec![Diagnostic::error(format!(
                "the `{tag}` syntax cannot be used with the CPU `{name}`"
            ))]);
        }
        self.loaded.push(cpu);
        Ok(self.loaded.len() - 1)
    }

    /// Leaves the bytes, the cycles and the problems of an instruction in the encoder.
    #[inline(always)]
    pub fn encode(&mut self, cpu: usize, form: Form, address: i64) {
        let (encoder, cpu) = (&mut self.encoder, &mut self.loaded.as_mut_slice()[cpu]);
        encoder.bytes.clear();
        encoder.problems.clear();
        (encoder.address, encoder.address_was_read, encoder.cycles) = (address, false, None);
        encoder.byte_order = cpu.description.byte_order;
        cpu.core.encode(form, encoder);
        encoder.operands.clear();
    }

    /// Adds an operand of the next instruction.
    #[inline(always)]
    pub fn push(&mut self, value: Option<i64>) {
        self.encoder.operands.push(Operand { value, looks_ahead: false });
    }

    /// What was wrong with the last instruction.
    #[cold]
    pub fn faults(&mut self, span: Span) -> Vec<Fault> {
        let fault = |Problem { kind, message, help, .. }| match kind {
            ProblemKind::Warning(name) => Fault::warning(span, &name, message).maybe_help(help),
            _ => Fault::new(span, message).maybe_help(help),
        };
        self.encoder.problems.drain(..).map(fault).collect()
    }
}
