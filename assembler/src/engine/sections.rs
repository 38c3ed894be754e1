//! The statements that declare regions and sections.

use super::prelude::*;

/// No region is larger or starts higher, so that the sizes of all can be added up.
const LARGEST: i64 = 1 << 32;
const MOST_REGIONS: usize = 256;

pub(super) fn declare_region(engine: &mut Engine, head: RegionHead) -> Result<()> {
    let name = engine.resolve_target(head.name, Access::Define)?.name;
    let region = read_region(engine, name, head);
    // One that is wrong or not known yet is still defined, so that its uses add no further errors.
    let index = region
        .clone()
        .ok()
        .flatten()
        .map(|it| Value::fixed(engine.walk.tape.add_region(it) as i64));
    engine
        .define_symbol(name, Kind::Constant, index.unwrap_or(Value::UNKNOWN), head.name.span)
        .and(region.map(drop))
}

fn read_region(engine: &mut Engine, name: Name, head: RegionHead) -> Result<Option<Region>> {
    let start = bounded(engine, Some(head.start), "the start", 0, LARGEST)?;
    let size = bounded(engine, Some(head.size), "the size", 1, LARGEST)?;
    let first = bounded(engine, head.banks.map(|it| it[0]), "a bank's number", 0, 0xFFFF)?;
    let last =
        bounded(engine, head.banks.map(|it| it[1]), "the last bank", first.unwrap_or(0), 0xFFFF)?;
    let banks = first.zip(last).map(|(first, last)| first as u32..=last as u32);
    let Some((start, size)) = start.zip(size).filter(|_| banks.is_some() == head.banks.is_some())
    else {
        return Ok(None);
    };
    let top = engine.reader.description().address_limit;
    if (start + size) as u64 > top && head.kind != RegionKind::Unmapped {
        let message = format!(
            "the region ends at ${:X}, past the end of memory, whose last address is ${:X}",
            start + size - 1,
            top - 1
        );
        return Err(engine.fault(message).help("the second number is its size, and not its end"));
    } else if engine.walk.tape.plan().regions.len() == MOST_REGIONS {
        return Err(
            engine.fault(format!("there are more regions than the limit of {MOST_REGIONS}"))
        );
    }
    let name = engine.reader.names.text(name).trim_end_matches(NameSpace::Region.suffix()).into();
    Ok(Some(Region {
        name,
        kind: head.kind,
        start,
        size,
        banks,
        load: 0,
        span: engine.walk.statement,
    }))
}

/// The value of an expression within limits, or nothing if there is none or it is unknown.
fn bounded(
    engine: &mut Engine,
    expr: Option<Expr>,
    what: &str,
    least: i64,
    most: i64,
) -> Result<Option<i64>> {
    let Some(expr) = expr else { return Ok(None) };
    match engine.integer(expr)? {
        Some(value) if !(least..=most).contains(&value) => {
            Err(Fault::new(expr.span, format!("{what} must be {least} to {most}, but is {value}")))
        }
        value => Ok(value),
    }
}

/// A section is entered even if it is wrong, so that its end adds no further error.
pub(super) fn begin_section(engine: &mut Engine, head: SectionHead) -> Result<()> {
    let span = engine.walk.statement;
    if let Some(outer) =
        engine.walk.blocks.innermost().filter(|_| engine.walk.tape.space() == Space::Offsets)
    {
        return Err(Fault::new(span, "a section cannot start inside a `STRUCT`")
            .related(outer.span, "that starts here"));
    }
    let is_declaration = head.region.is_some() || head.at.is_some();
    let name = engine
        .resolve_target(head.name, if is_declaration { Access::Define } else { Access::Ask })?
        .name;
    let known = match engine.symbols.defined_above(name) {
        Some((_, &Value::Number(index))) => engine.walk.tape.pin(index).map(|it| it as usize),
        _ => None,
    };
    let shown = |engine: &Engine| section_name(name, &engine.reader.names).to_owned();
    let result = match known {
        None => declare_section(engine, name, head),
        Some(index) => {
            engine.make_move(Move::Resume(index), [None; 2], span);
            engine.value(head.name).map(drop)
        }
    };
    engine.symbols.part_from_labels();
    engine.walk.blocks.begin_section();
    engine.open_block(Block::Section, name, span);
    match (known, is_declaration) {
        (Some(index), true) => Err(Fault::new(
            head.name.span,
            format!("the section `{}` already has an address", shown(engine)),
        )
        .related(engine.walk.tape.plan().sections[index].span, "it was given here")
        .help(format!("to go on with it, write `SECTION {}`", shown(engine)))),
        (None, false) => Err(engine
            .fault(format!("the section `{}` has no address yet", shown(engine)))
            .help(format!(
                "start it with `SECTION {0} IN region` or `SECTION {0}, address`",
                shown(engine)
            ))),
        _ => result,
    }
}

fn declare_section(engine: &mut Engine, name: Name, head: SectionHead) -> Result<()> {
    let (span, is_optional) = (engine.walk.statement, head.is_optional);
    let mut section = Section { is_optional, ..Section::new(name, span) };
    let numbers = read_section(engine, head, &mut section);
    let (index, tape) =
        (Value::fixed(engine.walk.tape.plan().sections.len() as i64), &mut engine.walk.tape);
    let is_ram = head.region.is_none()
        || section.region.and_then(|it| tape.region(it)).is_some_and(Region::is_ram);
    let guess = section
        .run_region
        .or(section.region)
        .and_then(|it| tape.region(it))
        .map_or(0, |it| it.start);
    let step = Move::Section {
        index: tape.add_section(section),
        is_ram,
        in_region: head.region.is_some(),
        align: section.align,
        guess,
    };
    engine.make_move(step, numbers.clone().unwrap_or_default(), span);
    engine.define_symbol(name, Kind::Constant, index, head.name.span).and(numbers.map(drop))
}

/// Fills in the section, and gives the numbers of its move.
fn read_section(
    engine: &mut Engine,
    head: SectionHead,
    section: &mut Section,
) -> Result<[Option<Number>; 2]> {
    let mut index =
        |expr| bounded(engine, expr, "", 0, i64::MAX).map(|it| it.map(|it| it as usize));
    (section.region, section.run_region, section.with) =
        (index(head.region)?, index(head.run)?, index(head.with)?);
    section.align = bounded(engine, head.align, "the alignment", 1, LARGEST)?.unwrap_or(1);
    let mut is_ram = |region: Option<usize>| Some(engine.walk.tape.region(region?)?.is_ram());
    if let Some(run) = head.run.filter(|_| {
        is_ram(section.region) == Some(true) || is_ram(section.run_region) == Some(false)
    }) {
        section.run_region = None;
        bail!(run.span, "a section with `RUN` is in a stored region, and runs in a `RAM` one");
    }
    Ok([engine.optional_number(head.at)?, engine.optional_number(head.bank.or(head.size))?])
}

/// Keeps the sections that hold the exported names and the entry.
pub(super) fn keep_exports(engine: &mut Engine) {
    let setting = match &engine.options.entry {
        Some(crate::Entry::Symbol(name)) if name.is_ascii() => {
            Some(engine.reader.names.intern(name))
        }
        _ => None,
    };
    for name in engine.walk.exports.iter().copied().chain(setting.map(|it| engine.reader.key(it))) {
        let numbers = engine.symbols.defined_above(name).map(|it| it.1.changing_numbers());
        numbers.into_iter().flatten().for_each(|it| engine.walk.tape.keep(it));
    }
    engine.walk.entry.into_iter().for_each(|(number, _)| engine.walk.tape.keep(number));
}
