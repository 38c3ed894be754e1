//! What rgblink does: joins the sections of the units, and puts them into banks.

use super::memory::{Memory, join};
use super::script;
use super::sections::question;
use crate::extension::units::*;

/// A section of the whole program.
pub struct Joined {
    pub name: String,
    pub span: Span,
    pub wishes: Wishes,
    pub size: i64,
    parts: Vec<(usize, i64)>,
}

pub fn arrange(program: &mut Program) -> Result<()> {
    let settings = &program.options.linking;
    let (mut sections, indexes) = join_fragments(program)?;
    if let Some(text) = program.script()? {
        script::apply(program, text, &mut sections, &indexes)?;
    }
    for section in &mut sections {
        settle(section, settings)?;
    }
    let regions = add_regions(program, &sections);
    let fill = program.options.fill.unwrap_or(0) as u8;
    for Joined { name, span, wishes, size, parts } in &mut sections {
        let (memory, Wishes { at, bank, align, offset, .. }) = (Memory::of(wishes), *wishes);
        let (name, parts) = (name.clone(), std::mem::take(parts));
        let (region, is_written) = (regions[memory as usize].unwrap_or_default(), memory.is_rom());
        program.add_section(LinkedSection {
            name,
            span: *span,
            parts,
            size: *size,
            region,
            runs_in: None,
            at,
            bank,
            align,
            offset,
            is_written,
            fill,
        });
    }
    program.place(Order::Constrained)?;
    program.drop_unused_banks();

    // The file ends with the last bank that is used.
    let (mut end, mut whole_banks) = (0, Memory::Rom0.size(settings));
    for (index, section) in sections.iter().enumerate() {
        if let Some((_, offset)) = program.spot(index).and_then(|it| it.stored) {
            end = end.max(if section.size > 0 { offset + section.size as u64 } else { 0 });
            let bank = program.spot(index).and_then(|it| it.bank).unwrap_or(0);
            whole_banks = whole_banks.max((bank + 1) * Memory::Romx.size(settings));
        }
    }
    if !settings.trim {
        let run =
            if whole_banks > 0x8000 { 0x8000 - (whole_banks - end as i64) } else { end as i64 };
        program.fill(0, end..whole_banks as u64, fill, run.max(0));
    }
    answer_questions(program, &sections);
    Ok(())
}

/// The sections in the order in which they are first met, and the index of each name.
fn join_fragments(program: &Program) -> Result<(Vec<Joined>, HashMap<String, usize>)> {
    let (mut sections, mut indexes) = (Vec::<Joined>::new(), HashMap::new());
    for (index, part) in program.fragments.iter().enumerate() {
        let (name, span, wishes, size) = (part.name.clone(), part.span, part.wishes, part.size());
        let Some(&known) = indexes.get(&name) else {
            indexes.insert(name.clone(), sections.len());
            sections.push(Joined { name, span, wishes, size, parts: vec![(index, 0)] });
            continue;
        };
        let whole: &mut Joined = &mut sections[known];
        let distance = if wishes.join == Join::Overlaid { 0 } else { whole.size };
        join(&mut whole.wishes, whole.span, part, distance)?;
        whole.parts.push((index, distance));
        whole.size = whole.size.max(distance + size);
    }
    Ok((sections, indexes))
}

/// Makes a section's wishes those that it is placed by.
fn settle(section: &mut Joined, settings: &Linking) -> Result<()> {
    let (declared, wishes) = (Memory::of(&section.wishes), &mut section.wishes);
    let memory = declared.linked_as(settings);
    let banks = memory.banks(settings);
    if banks.start() == banks.end() {
        let only = *declared.banks(settings).start();
        let is_there = wishes.bank.is_none_or(|it| it == only);
        ensure!(
            is_there,
            section.span,
            "with these settings, {} has only bank {only}",
            declared.name()
        );
        (wishes.kind, wishes.bank) = (memory as u8, Some(0));
    }
    // What is empty lies at the very start, whatever else does.
    if section.size == 0 {
        let (at, bank) = (wishes.at.or(Some(memory.start())), wishes.bank.or(Some(*banks.start())));
        *wishes = Wishes { at, bank, align: 1, offset: 0, ..*wishes };
    }
    Ok(())
}

/// Declares a region for each sort of memory that is used, and gives their indexes.
fn add_regions(program: &mut Program, sections: &[Joined]) -> Vec<Option<usize>> {
    let settings = &program.options.linking;
    let add = |&(_, memory): &(&str, Memory)| {
        let own: Vec<_> = sections.iter().filter(|it| Memory::of(&it.wishes) == memory).collect();
        let span =
            own.first().map(|it| it.span).or((memory == Memory::Rom0).then_some(program.start))?;
        // No more banks can be needed than one for each section, after those that are asked for.
        let (first, last) = memory.banks(settings).into_inner();
        let needed = own.iter().filter_map(|it| it.wishes.bank).fold(first, i64::max)
            + own.iter().filter(|it| it.wishes.bank.is_none()).count() as i64;
        let region = program.add_region(Region {
            name: memory.name(),
            kind: if memory.is_rom() { RegionKind::Stored } else { RegionKind::Ram },
            start: memory.start(),
            size: memory.size(settings),
            banks: (first != last).then_some(first as u32..=needed.min(last) as u32),
            load: 0,
            span,
        });
        if memory.is_rom() {
            program.store_region(region, 0, memory.start() as u64);
        }
        Some(region)
    };
    Memory::ALL.iter().map(add).collect()
}

/// Defines what `BANK`, `SIZEOF` and `STARTOF` have left to the linker.
fn answer_questions(program: &mut Program, sections: &[Joined]) {
    if !program.imports_hidden_names() {
        return;
    }
    for (index, section) in sections.iter().enumerate() {
        let spot = program.spot(index).copied().unwrap_or_default();
        for (function, value) in
            [("BANK", spot.bank.unwrap_or(0)), ("SIZEOF", section.size), ("STARTOF", spot.run)]
        {
            program.define(&question(function, &section.name), value, None);
        }
    }
    for (_, memory) in Memory::ALL {
        let (name, size) = (memory.name(), memory.size(&program.options.linking));
        program.define(&format!(" SIZEOF({name})"), size, None);
        program.define(&format!(" STARTOF({name})"), memory.start(), None);
    }
}
