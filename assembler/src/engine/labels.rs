//! Labels to which nothing refers, which a syntax may take for slips.

use super::Evaluator;
use super::symbols::Kind;
use crate::Entry;

impl Evaluator<'_, '_> {
    /// After the last pass, has the syntax judge each such label.
    pub fn check_unused_labels(&mut self) {
        let Some(judge) = self.dialect.unused_label.filter(|_| !self.messages.has_errors()) else {
            return;
        };
        let entry = match &self.options.entry {
            Some(Entry::Symbol(name)) => self.context.names.find(&name.to_ascii_lowercase()),
            _ => None,
        };
        for name in self.blocks.procedures.iter().map(|it| it.0).chain(entry) {
            self.symbols.get(name).used_in = self.progress.walk;
        }
        for index in 0..self.symbols.defined.len() {
            let defined = &self.symbols.defined[index];
            let symbol = &self.symbols.table[defined.name.0 as usize];
            if symbol.used_in != self.progress.walk
                && symbol.kind == Kind::Label
                && let Some(span) = defined.span
                && let Some(fault) = self.context.parse(span, judge)
            {
                self.report(fault);
            }
        }
    }
}
