//! The machine's part in a walk, and what it is told of the last pass.

use super::prelude::*;
use crate::machine::Facts;
pub(super) use crate::machine::Machine;

/// Declares the machine's regions, unless the source has its own, and the room that it keeps.
pub(super) fn begin_walk(engine: &mut Engine) {
    let Some((machine, file)) = engine.machine else { return };
    engine.walk.tape.reserve(&machine.reserved);
    for region in &machine.regions {
        let span = Span { source: file, ..region.span };
        let top = engine.reader.description().address_limit;
        if region.end() as u64 > top && region.kind != RegionKind::Unmapped {
            let message = format!("the region ends past the CPU's last address, ${:X}", top - 1);
            engine.report(Fault::new(span, message), Footing::Firm);
        }
        let index = engine.walk.tape.add_region(Region { span, ..region.clone() });
        let name = engine.reader.names.intern(&(region.name.clone() + NameSpace::Region.suffix()));
        if let Err(fault) =
            engine.define_symbol(name, Kind::Constant, Value::fixed(index as i64), span)
        {
            engine.report(fault, Footing::Firm);
        }
    }
    for name in machine.labels() {
        let spellings = spellings(engine, name);
        engine.walk.exports.extend(spellings);
    }
}

/// A vector's label counts in the usual letter cases, even where the syntax tells them apart.
fn spellings(engine: &mut Engine, name: &str) -> [Name; 3] {
    let (lower, upper) = (name.to_ascii_lowercase(), name.to_ascii_uppercase());
    [name, &upper, &[&upper[..1], &lower[1..]].concat()].map(|text| {
        let name = engine.reader.names.intern(text);
        engine.reader.key(name)
    })
}

/// The step that completes the assembly once it is made.
pub(super) fn completion<'a>(
    engine: &mut Engine<'a, '_>,
) -> impl FnOnce(&mut Assembly, bool) -> Option<Diagnostic> + use<'a> {
    let known = engine.machine.map(|(machine, file)| (machine, facts(engine, machine, file)));
    move |assembly, is_good| {
        let (machine, facts) = known?;
        machine.complete(assembly, is_good, &facts)
    }
}

fn facts(engine: &mut Engine, machine: &Machine, file: SourceId) -> Facts {
    let mut labels = Vec::new();
    for text in machine.labels() {
        for name in spellings(engine, text) {
            if let Some((_, &Value::Number(number))) = engine.symbols.defined_above(name) {
                engine.symbols.note_use(name);
                labels.extend(engine.walk.tape.pin(number).map(|value| (text.to_string(), value)));
            }
        }
    }
    let summed = engine.walk.tape.summed();
    let (layout, plan) = engine.walk.tape.watch_plan();
    let (padding, mut origins, mut first_loose) = (layout.padding(), Vec::new(), None);
    for run in layout.runs.iter().filter(|it| it.is_written && it.size > 0 && !it.is_dropped) {
        let piece = &layout.pieces[run.piece as usize];
        origins.extend(run.origin.map(|span| (run.load..run.load + run.size, span)));
        if piece.section.is_none() && first_loose.is_none() {
            let mut load = run.load;
            padding.iter().for_each(|it| load = if it.contains(&load) { it.end } else { load });
            // Bytes in a `PHASE` start where they are stored.
            let address = piece.start + (load - piece.load);
            first_loose = (load < run.load + run.size).then_some((address as u64, load as u64));
        }
    }
    let (regions, is_entry_set) = (plan.regions.clone(), engine.options.entry.is_some());
    Facts { file, regions, padding, summed, origins, first_loose, labels, is_entry_set }
}
