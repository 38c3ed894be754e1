//! The symbols of the finished assembly, each with its segment and its size.

use std::collections::HashSet;

use super::{Kind, Symbols};
use crate::expr::Names;
use crate::image::{Segment, Symbol, SymbolKind};
use crate::layout::{Layout, Space};
use crate::tape::Settled;
use crate::value::Value;

/// A label whose size is to be worked out.
pub(crate) struct Label {
    /// The segment or the RAM section that it is in, and where that ends.
    pub stretch: usize,
    pub stretch_end: i64,
    pub procedure_end: Option<i64>,
    pub is_local: bool,
    /// Its index among the exported symbols.
    pub index: usize,
}

/// Going backwards through a stretch, the nearest two addresses that have labels.
#[derive(Clone, Copy)]
struct Following(i64, i64);

impl Following {
    const NONE: Self = Self(i64::MAX, i64::MAX);

    fn above(self, address: i64) -> i64 {
        if self.0 > address { self.0 } else { self.1 }
    }
}

impl Symbols {
    /// `spell` gives a name as reports show it.
    pub fn export(
        &self,
        segments: &[Segment],
        tape: &Settled,
        names: &Names,
        spell: fn(&str) -> String,
    ) -> Vec<Symbol> {
        let layout = tape.layout();
        let modules: HashSet<&str> =
            self.now.scopes.module_prefixes().iter().map(|&it| names.text(it)).collect();
        let (mut symbols, mut labels) = (Vec::with_capacity(self.now.defined.len()), Vec::new());
        for defined in self.now.defined.iter().filter(|it| !names.is_hidden(it.name)) {
            let symbol = &self.table[defined.name.0 as usize];
            let (&Value::Number(number), Kind::Label | Kind::Constant) =
                (&symbol.value, symbol.kind)
            else {
                continue;
            };
            let Some(value) = tape.value(number) else { continue };
            let (mut kind, mut segment, mut bank) = (SymbolKind::Constant, None, None);
            if let Some(run) = tape.run_of(number).filter(|_| symbol.kind == Kind::Label) {
                if run.is_dropped {
                    continue;
                }
                let piece = &layout.pieces[run.piece as usize];
                bank = Some(layout.bank_at(value, run));
                kind = if defined.is_code { SymbolKind::Code } else { SymbolKind::Data };
                let load = (value - run.run + run.load) as u64;
                let end_of = |index: usize| segments[index].load + segments[index].size;
                let last_below = segments.partition_point(|it| it.load <= load).checked_sub(1);
                segment = last_below.filter(|&it| {
                    load < end_of(it)
                        && run.space == Space::Image
                        && (piece.section.is_none() || (load as i64) < piece.load + piece.size)
                });
                let (stretch, stretch_end) = match (segment, run.space) {
                    (Some(index), _) => (index, value + (end_of(index) - load) as i64),
                    (_, Space::Ram) => {
                        (segments.len() + run.piece as usize, piece.start + piece.size)
                    }
                    _ => (usize::MAX, value),
                };
                let procedure_end =
                    self.now.procedures.get(&defined.name).and_then(|&it| tape.value(it));
                let text = names.text(defined.name);
                let is_local = text.rfind('.').is_some_and(|it| !modules.contains(&text[..=it]));
                labels.push(Label {
                    stretch,
                    stretch_end,
                    procedure_end,
                    is_local,
                    index: symbols.len(),
                });
            }
            let (name, span) = (spell(names.text(defined.name)), defined.site.span);
            symbols.push(Symbol { name, value, kind, segment, bank, size: 0, span });
        }
        measure(&mut labels, &mut symbols);
        leave_out_padding(&mut symbols, segments, layout);
        symbols
    }
}

/// A label reaches to the end of its procedure, or else to the next label that is not local to it.
pub(crate) fn measure(labels: &mut [Label], symbols: &mut [Symbol]) {
    labels.sort_by_key(|it| (it.stretch, symbols[it.index].value));
    for stretch in labels.chunk_by(|one, other| one.stretch == other.stretch) {
        let (mut any, mut global) = (Following::NONE, Following::NONE);
        for label in stretch.iter().rev() {
            let Symbol { value, size, .. } = &mut symbols[label.index];
            let next = if label.is_local { any } else { global }.above(*value);
            *size =
                (label.procedure_end.unwrap_or(label.stretch_end.min(next)) - *value).max(0) as u64;
            any = Following(*value, any.above(*value));
            if !label.is_local {
                global = Following(*value, global.above(*value));
            }
        }
    }
}

/// Padding at the end of what a label reaches to is no part of it.
fn leave_out_padding(symbols: &mut [Symbol], segments: &[Segment], layout: &Layout) {
    let padding = layout.padding();
    for symbol in symbols.iter_mut().filter(|_| !padding.is_empty()) {
        let Some(segment) = symbol.segment.map(|it| &segments[it]) else { continue };
        let start = symbol.value - segment.run as i64 + segment.load as i64;
        let end = start + symbol.size as i64;
        if let Some(last) =
            padding.get(padding.partition_point(|it| it.end < end)).filter(|it| it.start < end)
        {
            symbol.size = (last.start - start).max(0) as u64;
        }
    }
}
