//! Makes the [`Assembly`] of a linked program.

use std::collections::HashMap;

use super::object::{NO_CALL, Record};
use super::references::add_references;
use super::sections::Arrangement;
use super::{Meaning, Program, SymbolId, Term};
use crate::diagnostic::{Diagnostic, Fault, quoted};
use crate::expand::Caller;
use crate::expr::Name;
use crate::image::{
    Assembly, DefinitionKind, Expansion, ExpansionKind, Header, Line, LineKind, Reservation,
    SavedFile, Segment, SegmentKind, Symbol, SymbolKind,
};
use crate::layout::{sections, usage};
use crate::symbols::export::{Label, measure};
use crate::{Detail, Entry};

pub(super) fn finish(mut program: Program) -> (Option<Assembly>, Vec<Diagnostic>) {
    let options = program.options;
    check_size(&mut program);
    let Some(layout) = program.arrangement.layout.take().filter(|_| !program.is_aborted()) else {
        return (None, program.take_diagnostics());
    };
    let cpus = &program.cpus[program.units[0].cpus].loaded;
    let cpu = cpus[0].description.clone();
    options.unsuited(cpus, 8).into_iter().for_each(|it| program.add_unplaced(it));
    fill_gaps(&mut program);
    let base = program.arrangement.base();
    let mut assembly = Assembly::new(cpu, options.fill.unwrap_or(0), segments(&program, 0, base));
    (assembly.start, assembly.header, assembly.is_linked) = (Some(base), Header::of(options), true);
    assembly.charset = options.charset.or(options.encoding).unwrap_or(assembly.charset);
    for (index, file) in program.arrangement.files.iter().enumerate().skip(1) {
        let mut whole = Assembly::new(assembly.cpu.clone(), 0, segments(&program, index, 0));
        whole.start = Some(0);
        assembly.saved.push(SavedFile {
            name: file.name.clone(),
            bytes: whole.raw(),
            span: file.span,
        });
    }
    if assembly.segments.is_empty() && assembly.saved.is_empty() && !program.has_errors() {
        program.add_unplaced(Diagnostic::warning(
            "empty-image",
            "the source emits no bytes, so there is no image",
        ));
    }
    assembly.entry = entry(&mut program);

    // The layout takes each region to be stored whole, after the one before.
    let Arrangement { plan, sections: linked, spots, stores, writable, .. } = &program.arrangement;
    let names = |name: Name| linked[name.0 as usize].name.clone();
    let in_image =
        |stored: Option<(usize, u64)>| stored.filter(|it| it.0 == 0).map(|it| base + it.1);
    assembly.usage = usage(&layout, plan, &[], None, &names);
    let banks = plan.regions.iter().zip(stores).flat_map(|(region, store)| {
        (0..region.bank_count() as u64)
            .map(move |it| Some(in_image(*store)? + it * region.size as u64))
    });
    for (usage, load) in assembly.usage.iter_mut().zip(banks) {
        usage.load = load;
        usage.is_writable = usage.region.as_ref().is_some_and(|it| writable.contains(it));
    }
    for (section, spot) in linked.iter().zip(spots).filter(|it| !it.0.is_written && it.0.size > 0) {
        let (run, size) = (spot.unwrap_or_default().run as u64, section.size as u64);
        assembly.reserved.push(Reservation { section: Some(section.name.clone()), run, size });
    }
    assembly.reserved.sort_by_key(|it| it.run);
    if options.detail >= Detail::Symbols {
        assembly.sections = sections(&layout, plan, &names);
        assembly
            .sections
            .iter_mut()
            .zip(spots)
            .for_each(|(it, spot)| it.load = in_image(spot.unwrap_or_default().stored));
        assembly.symbols = symbols(&mut program, &assembly);
    }
    with_records(program, assembly)
}

/// What is left of a program that cannot be arranged: for an editor, its names and lines.
pub(super) fn unplaced(mut program: Program) -> (Option<Assembly>, Vec<Diagnostic>) {
    if program.options.detail < Detail::References || program.is_aborted() {
        return (None, program.take_diagnostics());
    }
    program.arrangement = Arrangement::new(program.fragments.len());
    let cpu = program.cpus[program.units[0].cpus].loaded[0].description.clone();
    with_records(program, Assembly::new(cpu, 0, Vec::new()))
}

fn with_records(
    mut program: Program,
    mut assembly: Assembly,
) -> (Option<Assembly>, Vec<Diagnostic>) {
    let options = program.options;
    if options.detail >= Detail::Lines {
        (0..program.units.len()).for_each(|unit| add_lines(&mut program, unit, &mut assembly));
    }
    if options.detail >= Detail::References {
        add_references(&program, &mut assembly);
    }
    let diagnostics = program.take_diagnostics();
    if options.detail >= Detail::Lines {
        assembly.messages.clone_from(&diagnostics);
    }
    assembly.sources = program.sources;
    (Some(assembly), diagnostics)
}

fn check_size(program: &mut Program) {
    let (Arrangement { sections, spots, files, .. }, limit) =
        (&program.arrangement, program.options.limits.size);
    let mut ends: Vec<u64> =
        files.iter().map(|it| it.fills.iter().map(|it| it.0.end).max().unwrap_or(0)).collect();
    for (section, spot) in sections.iter().zip(spots) {
        if let Some((file, offset)) = spot.and_then(|it| it.stored) {
            ends[file] = ends[file].max(offset + section.size as u64);
        }
    }
    let size = ends.into_iter().fold(0, u64::saturating_add);
    if size > limit {
        let message = format!(
            "the linker would write {size} bytes, past the size limit of {limit} (`max-size`)"
        );
        program.report(Fault::fatal(program.start, message));
    }
}

fn fill_gaps(program: &mut Program) {
    for section in &program.arrangement.sections {
        for &(index, _) in &section.parts {
            let fragment = &mut program.fragments[index];
            fragment.gaps.iter().for_each(|gap| fragment.bytes[gap.clone()].fill(section.fill));
        }
    }
}

/// What is written to a file, whose first byte has the load address `base`.
fn segments(program: &Program, file: usize, base: u64) -> Vec<Segment> {
    let Arrangement { sections, spots, files, .. } = &program.arrangement;
    let segment = |offset: u64, run: i64, bank: Option<i64>, bytes: Vec<u8>| {
        let (load, run, bank) = (base + offset, run as u64, bank.unwrap_or(0) as u32);
        let kind = if load == run { SegmentKind::Absolute } else { SegmentKind::Relative };
        Segment { kind, load, run, size: bytes.len() as u64, bank, bytes }
    };
    let mut segments = Vec::new();
    for (section, spot) in sections.iter().zip(spots).filter(|it| it.0.size > 0) {
        let Some((spot, (_, offset))) =
            spot.and_then(|it| Some((it, it.stored.filter(|it| it.0 == file)?)))
        else {
            continue;
        };
        let mut bytes = vec![section.fill; section.size as usize];
        for &(fragment, start) in &section.parts {
            let part = &program.fragments[fragment].bytes;
            bytes[start as usize..][..part.len()].copy_from_slice(part);
        }
        segments.push(segment(offset, spot.run, spot.bank, bytes));
    }
    for (offsets, value, run) in &files[file].fills {
        segments.push(segment(
            offsets.start,
            *run,
            None,
            vec![*value; (offsets.end - offsets.start) as usize],
        ));
    }
    segments.sort_by_key(|it| it.load);
    segments
}

fn entry(program: &mut Program) -> Option<u64> {
    let name = match program.options.entry.as_ref()? {
        Entry::Address(address) => return Some(*address),
        Entry::Symbol(name) => name,
    };
    let value =
        name.is_ascii().then(|| program.export(name, program.start)).flatten().and_then(Result::ok);
    if value.is_none() && !program.has_errors() {
        program.add_unplaced(Diagnostic::error(format!(
            "`entry` is {}, but no unit exports such a label",
            quoted(name)
        )));
    }
    value.map(|it| it as u64)
}

/// The labels and constants of all units. What several define alike is listed once. Where they
/// differ, a name that is not exported gets that of its unit before it.
fn symbols(program: &mut Program, assembly: &Assembly) -> Vec<Symbol> {
    let (mut symbols, mut owners, mut labels) = (Vec::<Symbol>::new(), Vec::new(), Vec::new());
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for unit in 0..program.units.len() {
        for id in 0..program.units[unit].object.symbols.len() {
            let symbol = program.units[unit].object.symbols[id];
            let is_listed = matches!(symbol.kind, DefinitionKind::Label | DefinitionKind::Constant)
                && !matches!(symbol.meaning, Meaning::Import | Meaning::Own(_));
            let Some(value) =
                is_listed.then(|| program.final_value(unit, id as SymbolId)).flatten()
            else {
                continue;
            };
            let name = program.units[unit].object.names.text(symbol.name);
            let is_same =
                |&it: &usize| symbols[it].value == value.number && symbols[it].span == symbol.span;
            if name.contains(' ') || by_name.get(name).is_some_and(|it| it.iter().any(is_same)) {
                continue;
            }
            by_name.entry(name.into()).or_default().push(symbols.len());
            let (mut kind, mut segment, mut bank) = (SymbolKind::Constant, None, None);
            if symbol.kind == DefinitionKind::Label {
                kind = if symbol.is_code { SymbolKind::Code } else { SymbolKind::Data };
            }
            if let Some(stretch) =
                value.section.filter(|_| kind != SymbolKind::Constant).map(|it| it as usize)
            {
                let section = &assembly.sections[stretch];
                let stretch_end = (section.run + section.size) as i64;
                let load = section.load.filter(|_| value.number < stretch_end);
                segment = load.and_then(|load| {
                    assembly.segments.binary_search_by_key(&load, |it| it.load).ok()
                });
                bank =
                    Some(program.arrangement.spots[stretch].and_then(|it| it.bank).unwrap_or(0)
                        as u32);
                labels.push(Label {
                    stretch,
                    stretch_end,
                    procedure_end: None,
                    is_local: name.contains(['.', '@']),
                    index: symbols.len(),
                });
            }
            owners.push((unit, symbol.is_exported));
            symbols.push(Symbol {
                name: name.into(),
                value: value.number,
                kind,
                segment,
                bank,
                size: 0,
                span: symbol.span,
            });
        }
    }
    measure(&mut labels, &mut symbols);
    for &index in by_name.values().filter(|it| it.len() > 1).flatten().filter(|&&it| !owners[it].1)
    {
        symbols[index].name.insert_str(0, &format!("{}.", program.units[owners[index].0].name));
    }
    symbols
}

fn add_lines(program: &mut Program, unit: usize, assembly: &mut Assembly) {
    let records = std::mem::take(&mut program.units[unit].object.lines);
    let (linked, first) = (&program.units[unit], assembly.expansions.len() as u32);
    assembly.expansions.extend(linked.object.calls.iter().map(|it| Expansion {
        kind: match it.caller {
            Caller::File => ExpansionKind::File,
            Caller::Macro(name) | Caller::Function(name) => {
                ExpansionKind::Macro(linked.object.names.text(name).into())
            }
            Caller::Round(index) => ExpansionKind::Round { index, count: None, element: None },
        },
        parent: (it.parent != NO_CALL).then(|| first + it.parent),
        call: it.call,
        body: it.body,
    }));
    for Record { span, call, mut kind, address, stored } in
        records.into_iter().filter(|it| it.call != NO_CALL)
    {
        let run = match address {
            Term::Address { fragment, offset } => {
                program.address(unit, fragment, offset, span).map_or(0, |it| it.number)
            }
            Term::Number(address) => address,
            _ => 0,
        };
        let (mut section, mut load, start) = (None, run as u64, assembly.emitted.len() as u32);
        if let Some((fragment, offsets)) =
            stored.map(|it| (linked.first_fragment + it.0 as usize, it.1))
            && let Some((home, into)) = program.arrangement.homes[fragment]
        {
            section = Some(home as u32);
            if let LineKind::Code(cycles) = &mut kind {
                *cycles =
                    *program.late_cycles.get(&(fragment, offsets.start as u32)).unwrap_or(cycles);
            }
            if let Some(first) = assembly.sections[home].load {
                load = first + (into + offsets.start) as u64;
                let bytes = program.fragments[fragment]
                    .bytes
                    .get(offsets.start as usize..offsets.end as usize);
                assembly.emitted.extend_from_slice(bytes.unwrap_or_default());
            }
        }
        let bytes = start..assembly.emitted.len() as u32;
        assembly.lines.push(Line {
            span,
            expansion: first + call,
            section,
            kind,
            run: run as u64,
            load,
            bytes,
            list: 1,
        });
    }
}
