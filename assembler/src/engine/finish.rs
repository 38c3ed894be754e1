//! Makes the [`Assembly`] from the last pass.

use super::Product;
use super::machine;
use super::prelude::*;
use crate::image::{Header, Vocabulary};
use crate::parse::dialect::{Comment, Finished};
use crate::{Detail, Entry};

pub(super) fn finish(mut engine: Engine) -> (Product, Vec<Diagnostic>) {
    if engine.messages.is_aborted() {
        return (Product::Nothing, engine.messages.into_diagnostics());
    }
    engine.walk.tick = u64::MAX;
    let is_partial = engine.messages.has_unreadable_text();
    let complete = machine::completion(&mut engine);
    let (layout, plan) = engine.walk.tape.watch_plan();
    let (segments, collisions) = segments(layout, false);
    let (reserved, overlaps) = reservations(layout, plan, &engine.reader.names);
    let misfits =
        placement_faults(layout, plan, &|it| section_name(it, &engine.reader.names).into());
    let (mut finished, mut entry) = (Finished::default(), None);
    if !is_partial {
        let cpus = engine.reader.cpus();
        for diagnostic in
            engine.options.unsuited(cpus, cpus[engine.walk.image_cpu].description.unit_bits)
        {
            add_unplaced(&mut engine, diagnostic);
        }
        // What has no room has no true address, so errors about addresses may well be untrue.
        let (has_room, jumps) = (misfits.is_empty(), engine.walk.tape.jumps_between_banks());
        if !has_room {
            engine.messages.drop_replayed();
        }
        misfits.into_iter().chain(jumps).for_each(|fault| engine.report(fault, Footing::Request));
        check_unused_labels(&mut engine);
        if !engine.messages.has_errors() {
            finished = (engine.dialect.finish)(&mut engine);
        }
        collisions
            .into_iter()
            .chain(overlaps)
            .filter(|_| has_room)
            .for_each(|fault| engine.report(fault, Footing::Placement));
        check_extent(&mut engine, &segments);
        entry = entry_address(&mut engine);
    }
    let Engine {
        options,
        reader,
        symbols,
        messages,
        walk: Walk { tape, references, image_cpu, .. },
        ..
    } = engine;
    let (tape, cpu, has_errors) = (tape.settle(), &reader.cpus()[image_cpu], messages.has_errors());
    let spell = if reader.dialect.case_sensitive { str::to_owned } else { str::to_ascii_uppercase };
    let wants = |detail| options.detail >= detail;
    let symbols = if wants(Detail::Symbols) {
        symbols.export(&segments, &tape, &reader.names, spell)
    } else {
        Vec::new()
    };
    let names = |it| section_name(it, &reader.names).into();
    let (start, usage) = (
        tape.layout().placement.start().map(|it| it as u64),
        usage(tape.layout(), tape.plan(), &segments, options.size, &names),
    );
    let sections = if wants(Detail::Symbols) {
        sections(tape.layout(), tape.plan(), &names)
    } else {
        Vec::new()
    };
    let fill = tape.layout().out.unit_of(fill(options, &reader).into()) as u32;
    let (lines, expansions, emitted) =
        if wants(Detail::Lines) { tape.into_lines() } else { Default::default() };
    let mut diagnostics = messages.into_diagnostics();
    let mut assembly = Assembly {
        cpu: cpu.description.clone(),
        machine: None,
        header: Header::of(options),
        is_linked: false,
        fill,
        charset: (options.charset.or(reader.dialect.charset).or(options.encoding))
            .unwrap_or(crate::source::Encoding::UTF_8),
        segments,
        executable: cpu.core.executable(),
        is_in_source_order: finished.is_in_source_order,
        has_own_pages: finished.has_own_pages,
        reserved,
        start,
        usage,
        sections,
        entry,
        saved: finished.saved,
        symbols,
        lines,
        expansions,
        emitted,
        messages: if wants(Detail::Lines) { diagnostics.clone() } else { Vec::new() },
        skipped: references.iter().flat_map(|it| &it.skipped).copied().collect(),
        vocabulary: references.as_ref().map(|_| vocabulary(&reader)).unwrap_or_default(),
        definitions: references
            .map(|it| it.finish(|name| spell(reader.names.text(name))))
            .unwrap_or_default(),
        sources: reader.sources,
    };
    let error = complete(&mut assembly, !has_errors);
    let has_errors = has_errors || error.is_some();
    diagnostics.extend(error);
    let product = match (is_partial, has_errors) {
        (true, _) => Product::Partial,
        (false, true) => Product::Faulty,
        (false, false) => Product::Complete,
    };
    (product(assembly), diagnostics)
}

fn vocabulary(reader: &Reader) -> Vocabulary {
    let comments = reader.dialect.comments.iter().map(|it| match *it {
        Comment::Line(start) => (start, "\n"),
        Comment::Block(start, end) => (start, end),
    });
    let directives = reader.dialect.directive_names().collect();
    let words = Vocabulary::new(directives, comments.collect(), reader.cpus());
    Vocabulary { ignores_case: !reader.dialect.case_sensitive, ..words }
}

fn add_unplaced(engine: &mut Engine, diagnostic: Diagnostic) {
    engine
        .options
        .warnings
        .apply(diagnostic)
        .into_iter()
        .for_each(|it| engine.messages.add_unplaced(it));
}

/// Has the syntax judge the labels to which nothing refers.
fn check_unused_labels(engine: &mut Engine) {
    let Some(judge) = engine.dialect.unused_label.filter(|_| !engine.messages.has_errors()) else {
        return;
    };
    if let Some(Entry::Symbol(name)) = &engine.options.entry
        && let Some(name) = engine.reader.names.find(&name.to_ascii_lowercase())
    {
        engine.symbols.note_use(name);
    }
    for span in engine.symbols.unused_labels() {
        engine
            .reader
            .parse(span, judge)
            .into_iter()
            .for_each(|fault| engine.report(fault, Footing::Firm));
    }
}

fn check_extent(engine: &mut Engine, segments: &[Segment]) {
    let (Some(first), Some(last)) = (segments.first(), segments.last()) else {
        if !engine.messages.has_errors() {
            let message = "the source emits no bytes, so there is no image";
            add_unplaced(engine, Diagnostic::warning("empty-image", message));
        }
        return;
    };
    let layout = engine.walk.tape.watch();
    let start = layout.placement.start().map_or(first.load, |it| it as u64);
    let (end, limit) = (last.load + last.size, engine.options.limits.size);
    if u128::from(end - start) * layout.unit_bytes as u128 > limit.into() {
        let origin =
            layout.runs.iter().find(|run| run.load == last.load as i64).and_then(|run| run.origin);
        let message = format!(
            "the image runs from ${start:X} to ${end:X}, past the size limit of {limit} bytes (`max-size`)"
        );
        engine.report(Fault::new(origin.unwrap_or(engine.walk.statement), message), Footing::Firm);
    }
}

fn entry_address(engine: &mut Engine) -> Option<u64> {
    let (value, span) = match &engine.options.entry {
        None => engine
            .walk
            .entry
            .and_then(|(number, span)| Some((engine.walk.tape.pin(number)?, Some(span))))?,
        Some(Entry::Address(address)) => (i64::try_from(*address).unwrap_or(i64::MAX), None),
        Some(Entry::Symbol(name)) => (entry_symbol(engine, name)?, None),
    };
    let top = engine.reader.cpus()[engine.walk.image_cpu].description.address_limit;
    let address = u64::try_from(value).ok().filter(|&address| address < top);
    let message =
        || format!("the entry address {value} is outside memory, which is 0 to ${:X}", top - 1);
    match (address, span) {
        (Some(_), _) => {}
        (None, Some(span)) => engine.report(Fault::new(span, message()), Footing::Firm),
        (None, None) => add_unplaced(engine, Diagnostic::error(message())),
    }
    address
}

fn entry_symbol(engine: &mut Engine, text: &str) -> Option<i64> {
    let name = engine.reader.names.intern(if text.is_ascii() { text } else { "" });
    let value = match *engine.symbols.peek(engine.reader.key(name)) {
        crate::value::Value::Number(number) => engine.walk.tape.pin(number),
        _ => None,
    };
    if value.is_none() && !engine.messages.has_errors() {
        let known = engine.symbols.names().map(|it| engine.reader.names.text(it));
        let mut error = Diagnostic::error(format!(
            "`entry` is {}, but the source has no such label",
            quoted(text)
        ));
        error.help = nearest(text, known).map(|near| format!("did you mean `{near}`?"));
        add_unplaced(engine, error);
    }
    value
}
