//! The one account of used and free space, and the list of sections.

use std::ops::Range;

use super::{Layout, Plan, Run, SectionNames, Space};
use crate::image::{RegionKind, Section, Segment, Usage};

/// An address limit from here on is the width of a number, and says nothing of a machine's memory.
const UNBOUNDED: i64 = i32::MAX as i64;

/// The account of each bank. `size` is the most that the image may hold.
pub(crate) fn usage(
    layout: &Layout,
    plan: &Plan,
    segments: &[Segment],
    size: Option<u64>,
    names: SectionNames,
) -> Vec<Usage> {
    let used = used_loads(layout, plan);
    let account = |region: Option<String>, kind, bank, start: i64, loads: Range<i64>| {
        let within = &used[used.partition_point(|it| it.end <= loads.start)
            ..used.partition_point(|it| it.start < loads.end)];
        let address = |load: i64| (load - loads.start + start) as u64;
        let free: Vec<_> =
            gaps(within, &loads).map(|it| address(it.start)..address(it.end)).collect();
        let (size, load) = (
            (loads.end - loads.start) as u64,
            (kind != RegionKind::Ram).then_some(loads.start as u64),
        );
        let used = size - free.iter().map(|it| it.end - it.start).sum::<u64>();
        Usage {
            region,
            kind,
            is_writable: false,
            bank,
            start: start as u64,
            load,
            size,
            used,
            free,
        }
    };
    let mut all = Vec::new();
    if layout.placement.start().is_none() {
        let banks = hand_made_banks(layout, segments, size).into_iter();
        all.extend(
            banks.map(|(bank, start, loads)| account(None, RegionKind::Stored, bank, start, loads)),
        );
    }
    for region in &plan.regions {
        all.extend(region.numbers().map(|bank| {
            let (load, bank) =
                (region.load_of(bank, region.start), region.banks.is_some().then_some(bank));
            account(
                Some(region.name.clone()),
                region.kind,
                bank,
                region.start,
                load..load + region.size,
            )
        }));
    }
    // Outside all regions, a RAM section is an account of its own.
    for (_, piece) in
        layout.pieces.iter().enumerate().filter(|it| it.1.is_ram && layout.base(it.0).is_none())
    {
        let (start, used, region) = (
            piece.start as u64,
            piece.size as u64,
            piece.section.map(|it| names(plan.sections[it].name)),
        );
        let size = piece.limit.unwrap_or(0).max(piece.size) as u64;
        let free = (size > used).then_some(start + used..start + size).into_iter().collect();
        all.push(Usage {
            region,
            kind: RegionKind::Ram,
            is_writable: false,
            bank: None,
            start,
            load: None,
            size,
            used,
            free,
        });
    }
    all
}

/// For a source without stored regions: the number, the run address and the load addresses of each
/// bank. A bank reaches to the next. If there is one, its room is `size`, or else all of memory.
fn hand_made_banks(
    layout: &Layout,
    segments: &[Segment],
    size: Option<u64>,
) -> Vec<(Option<u32>, i64, Range<i64>)> {
    let (Some(first), Some(last)) = (segments.first(), segments.last()) else { return Vec::new() };
    let (start, end) = (first.load as i64, (last.load + last.size) as i64);
    let banks: Vec<&Segment> =
        segments.chunk_by(|one, other| one.bank == other.bank).map(|it| &it[0]).collect();
    let sized_end = size.map_or(end, |it| end.max(start.saturating_add_unsigned(it)));
    if banks.len() == 1 {
        let is_all_memory = size.is_none() && end <= layout.top && layout.top < UNBOUNDED;
        let loads = if is_all_memory { 0..layout.top } else { start..sized_end };
        return vec![(None, loads.start, loads)];
    }
    let ends = banks.iter().skip(1).map(|it| it.load as i64).chain([sized_end]);
    banks
        .iter()
        .zip(ends)
        .map(|(it, end)| (Some(it.bank), it.run as i64, it.load as i64..end))
        .collect()
}

/// The load addresses that hold or reserve something other than padding, in order and apart.
fn used_loads(layout: &Layout, plan: &Plan) -> Vec<Range<i64>> {
    let (mut used, regions) = (Vec::new(), &layout.placement.regions);
    let is_stored = |run: &&Run| run.space == Space::Image && run.size > 0 && !run.is_dropped;
    let padding = merged(
        layout
            .padding
            .iter()
            .filter(|it| layout.pieces[it.0].section.is_none())
            .map(|it| it.1.clone())
            .collect(),
    );
    for loads in layout.runs.iter().filter(is_stored).map(|it| it.load..it.load + it.size) {
        let within = &padding[padding.partition_point(|it| it.end <= loads.start)
            ..padding.partition_point(|it| it.start < loads.end)];
        used.extend(gaps(within, &loads));
    }
    for (_, item, placed) in
        layout.placement.claims.iter().filter(|it| regions[it.1.region].is_ram())
    {
        used.extend(
            placed
                .map(|it| regions[item.region].load_of(it.bank, it.address))
                .map(|load| load..load + item.size),
        );
    }
    for (region, bank, addresses) in plan.reserved_ranges() {
        let load = |address| plan.regions[region].load_of(bank, address);
        used.push(load(addresses.start)..load(addresses.end));
    }
    merged(used)
}

fn merged(mut ranges: Vec<Range<i64>>) -> Vec<Range<i64>> {
    ranges.retain(|it| !it.is_empty());
    ranges.sort_by_key(|it| it.start);
    ranges.dedup_by(|next, last| {
        (next.start <= last.end).then(|| last.end = last.end.max(next.end)).is_some()
    });
    ranges
}

/// The parts of `whole` that are in none of these ranges, which are in order and apart.
fn gaps<'a>(
    ranges: &'a [Range<i64>],
    whole: &Range<i64>,
) -> impl Iterator<Item = Range<i64>> + use<'a> {
    let starts = std::iter::once(whole.start).chain(ranges.iter().map(|it| it.end));
    starts
        .zip(ranges.iter().map(|it| it.start).chain([whole.end]))
        .map(|(start, end)| start..end)
        .filter(|it| !it.is_empty())
}

/// The sections, in the order of their declarations.
pub(crate) fn sections(layout: &Layout, plan: &Plan, names: SectionNames) -> Vec<Section> {
    let region = |index: Option<usize>| Some(plan.regions.get(index?)?.name.clone());
    let section = |(index, piece): (usize, &super::Piece)| {
        let (declared, base) = (plan.sections[piece.section?], layout.base(index));
        let is_dropped = base.is_some_and(|it| it.is_dropped);
        Some(Section {
            name: names(declared.name),
            region: region(declared.region.or(base.and_then(|it| Some(it.home?.0)))),
            run_region: region(declared.run_region),
            bank: base.and_then(|it| it.bank),
            run: piece.start as u64,
            load: base.filter(|_| !piece.is_ram && !is_dropped).map(|it| it.load as u64),
            size: piece.size as u64,
            is_dropped,
            span: declared.span,
        })
    };
    layout.pieces.iter().enumerate().filter_map(section).collect()
}

impl Layout {
    /// The load addresses of all padding, in order and apart.
    pub fn padding(&self) -> Vec<Range<i64>> {
        merged(self.padding.iter().map(|it| it.1.clone()).collect())
    }
}
