//! The instruction that is being put together: its shape and its values.

use crate::cpu::{Form, Forms, Mismatch, Shape};
use crate::expr::Name;
use crate::parse::Reader;
use crate::source::Span;
use crate::tape::Number;

pub(super) struct Shapes {
    pub shape: Shape,
    values: Vec<Number>,
    spans: Vec<Span>,
    forms: Forms,
}

impl Shapes {
    pub fn new(keeps_forms: bool) -> Self {
        Self {
            shape: Shape::EMPTY,
            values: Vec::new(),
            spans: Vec::new(),
            forms: Forms::new(keeps_forms),
        }
    }

    #[inline(always)]
    pub fn begin(&mut self) {
        self.shape.begin();
        self.values.clear();
        self.spans.clear();
    }

    #[inline(always)]
    pub fn push_value(&mut self, number: Number, span: Span) {
        self.shape.push(Shape::VALUE);
        self.values.push(number);
        self.spans.push(span);
    }

    #[inline(always)]
    pub fn values(&self) -> &[Number] {
        &self.values
    }

    pub fn span_of_value(&self, index: usize) -> Option<Span> {
        self.spans.get(index).copied()
    }

    /// The current CPU's form for the shape.
    #[inline(always)]
    pub fn select(&mut self, mnemonic: Name, reader: &mut Reader) -> Result<Form, Mismatch> {
        self.forms.get(&self.shape, mnemonic, reader.cpu_index(), &mut || {
            reader.budget.charge(32);
            let (cpu, names) = reader.cpu_and_names();
            self.shape.select(names.text(mnemonic), cpu)
        })
    }
}
