//! Makes the [`Assembly`] from the last pass.

use std::collections::HashMap;

use super::symbols::Kind;
use super::tape::Formula;
use super::{Evaluator, Product};
use crate::diagnostic::{Diagnostic, Fault, nearest, quoted};
use crate::expr::{Name, Value};
use crate::image::{Assembly, Segment, Symbol, SymbolKind};
use crate::layout::Space;
use crate::parse::Finished;
use crate::{Detail, Entry};

impl Evaluator<'_, '_> {
    pub fn finish(mut self) -> (Product, Vec<Diagnostic>) {
        if self.progress.walk == 0 || self.progress.is_aborted || self.messages.has_syntax_error {
            return (Product::Nothing, self.messages.into_diagnostics());
        }
        self.tick = u64::MAX;
        self.check_settings_for_cpu();
        self.check_unused_labels();
        let hooks = self.dialect.hooks.filter(|_| !self.messages.has_errors());
        let Finished { saved, is_in_source_order } =
            hooks.map(|it| (it.finish)(&mut self)).unwrap_or_default();
        let (segments, collisions) = crate::layout::segments(&self.layout, self.dialect.overlap);
        let (reserved, faults) = crate::layout::reservations(&self.layout, &self.context.names);
        for fault in collisions.into_iter().chain(faults) {
            self.report_placement(fault, true);
        }
        self.check_extent(&segments);
        let entry = self.entry_address();
        let wants_symbols = self.options.detail >= Detail::Symbols;
        let symbols = if wants_symbols { self.export_symbols(&segments) } else { Vec::new() };
        self.records.finish(&self.tape, self.layout.offset());
        let wants_lines = self.options.detail >= Detail::Lines;
        let core = self.context.cores.swap_remove(self.image_core);
        let (executable, cpu) = (core.cpu.executable(), core.description);
        let has_errors = self.messages.has_errors();
        let diagnostics = self.messages.into_diagnostics();
        let assembly = Assembly {
            messages: if wants_lines { diagnostics.clone() } else { Vec::new() },
            fill: self.layout.out.unit_of(self.layout.fill) as u32,
            cpu,
            segments,
            executable,
            reserved,
            entry,
            saved,
            is_in_source_order,
            symbols,
            lines: if wants_lines { self.records.lines } else { Vec::new() },
            expansions: if wants_lines { self.records.expansions } else { Vec::new() },
            emitted: if wants_lines { self.layout.out.bytes } else { Vec::new() },
            sources: self.context.sources,
        };
        let product =
            if has_errors { Product::Faulty(assembly) } else { Product::Complete(assembly) };
        (product, diagnostics)
    }

    fn check_extent(&mut self, segments: &[Segment]) {
        let (Some(first), Some(last)) = (segments.first(), segments.last()) else {
            if !self.messages.has_errors() {
                let warning = Diagnostic::warning(
                    "empty-image",
                    "the source emits no bytes, so there is no image",
                );
                self.add_unplaced_warning(warning);
            }
            return;
        };
        let (end, limit) = (last.load + last.size, self.options.limits.size);
        if u128::from(end - first.load) * self.layout.unit_bytes as u128 > limit.into() {
            let origin = self
                .layout
                .runs
                .iter()
                .find(|run| run.load == last.load as i64)
                .and_then(|run| run.origin);
            let message = format!(
                "the image runs from ${:X} to ${end:X}, past the size limit of {limit} bytes (`max-size`)",
                first.load
            );
            self.report(Fault::new(origin.unwrap_or(self.statement), message));
        }
    }

    fn final_value(&self, name: Name) -> Option<i64> {
        match self.symbols.table.get(name.0 as usize)?.value {
            Value::Number(number) => self.tape.now(number).get(),
            _ => None,
        }
    }

    fn entry_address(&mut self) -> Option<u64> {
        let (value, span) = match &self.options.entry {
            None => self
                .entry
                .and_then(|(number, span)| Some((self.tape.now(number).get()?, Some(span))))?,
            Some(Entry::Address(address)) => (i64::try_from(*address).unwrap_or(i64::MAX), None),
            Some(Entry::Symbol(name)) => (self.entry_symbol(name)?, None),
        };
        let top = self.context.cores[self.image_core].description.address_limit;
        let address = u64::try_from(value).ok().filter(|&address| address < top);
        if address.is_none() {
            let message = format!(
                "the entry address {value} is outside memory, which is 0 to ${:X}",
                top - 1
            );
            match span {
                Some(span) => self.report(Fault::new(span, message)),
                None => self.messages.add_unplaced(Diagnostic::error(message)),
            }
        }
        address
    }

    fn entry_symbol(&mut self, text: &str) -> Option<i64> {
        let name = self.context.names.intern(if text.is_ascii() { text } else { "" });
        let value = self.final_value(self.context.key(name));
        if value.is_none() && !self.messages.has_errors() {
            let known = self.symbols.defined.iter().map(|it| self.context.names.text(it.name));
            let mut error = Diagnostic::error(format!(
                "`entry` is {}, but the source has no such label",
                quoted(text)
            ));
            error.help = nearest(text, known).map(|near| format!("did you mean `{near}`?"));
            self.messages.add_unplaced(error);
        }
        value
    }

    fn export_symbols(&self, segments: &[Segment]) -> Vec<Symbol> {
        let ends: HashMap<Name, i64> = self
            .blocks
            .procedures
            .iter()
            .map(|&(name, end)| (name, self.tape.now(end).value))
            .collect();
        let mut symbols = Vec::with_capacity(self.symbols.defined.len());
        // For each label: its stretch of memory, its index, and where that stretch ends.
        let mut labels = Vec::new();
        for defined in &self.symbols.defined {
            let symbol = &self.symbols.table[defined.name.0 as usize];
            let (Value::Number(number), false) = (&symbol.value, self.is_hidden(defined.name))
            else {
                continue;
            };
            let (Some(value), false) =
                (self.tape.now(*number).get(), symbol.kind == Kind::Variable)
            else {
                continue;
            };
            let name = self.context.names.text(defined.name);
            let name =
                if self.dialect.case_sensitive { name.into() } else { name.to_ascii_uppercase() };
            let mut exported = Symbol {
                name,
                value,
                kind: SymbolKind::Constant,
                segment: None,
                size: 0,
                span: defined.span,
            };
            if symbol.kind == Kind::Label
                && let Formula::Address(run) = self.tape.slot(number.cell).formula
                && let Some(run) = self.layout.runs.get(run as usize)
            {
                exported.kind = if defined.is_code { SymbolKind::Code } else { SymbolKind::Data };
                let load = (value - run.run + run.load) as u64;
                let after = segments.partition_point(|it| it.load <= load);
                let holds = |it: &usize| {
                    load < segments[*it].load + segments[*it].size && run.space == Space::Image
                };
                exported.segment = after.checked_sub(1).filter(holds);
                let (stretch, end) = match (exported.segment, run.space) {
                    (Some(index), _) => {
                        (index, value + (segments[index].load + segments[index].size - load) as i64)
                    }
                    (_, Space::Ram(index)) => {
                        (segments.len() + index as usize, self.layout.sections[index as usize].next)
                    }
                    _ => (usize::MAX, value),
                };
                let end = ends.get(&defined.name).map_or((end, false), |&it| (it, true));
                labels.push((stretch, symbols.len(), end));
            }
            symbols.push(exported);
        }
        labels.sort_by_key(|it| (it.0, symbols[it.1].value));
        // Going backwards: the stretch, the next label in it, and the next that is not a local one.
        let mut following = (usize::MAX, [i64::MAX; 2], [i64::MAX; 2]);
        for (stretch, index, (end, is_procedure)) in labels.into_iter().rev() {
            let symbol = &mut symbols[index];
            let is_local = symbol.name.contains('.');
            if following.0 != stretch {
                following = (stretch, [i64::MAX; 2], [i64::MAX; 2]);
            }
            let next_above =
                |next: [i64; 2]| if next[0] > symbol.value { next[0] } else { next[1] };
            let (any, global) = (next_above(following.1), next_above(following.2));
            let end = if is_procedure { end } else { end.min(if is_local { any } else { global }) };
            symbol.size = (end - symbol.value).max(0) as u64;
            following.1 = [symbol.value, any];
            if !is_local {
                following.2 = [symbol.value, global];
            }
        }
        symbols
    }
}
