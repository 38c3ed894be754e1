//! Turns the runs of a pass into segments, and finds those that collide.

use std::collections::BTreeMap;

use super::{Layout, Piece, Plan, Run, Space, section_name};
use crate::diagnostic::Fault;
use crate::expr::Names;
use crate::image::{Reservation, Segment};

/// What happens when bytes are placed where others already are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    Error,
    /// The later bytes win, with a warning.
    Overwrite,
}

/// More than can be reported.
const MOST_COLLISIONS: usize = 20_000;

/// The written segments in order of load address, and what is wrong with them.
pub(crate) fn segments(layout: &Layout, with_dropped: bool) -> (Vec<Segment>, Vec<Fault>) {
    let is_stored =
        |run: &&Run| run.is_written && run.size > 0 && (with_dropped || !run.is_dropped);
    let mut runs: Vec<&Run> = layout.runs.iter().filter(is_stored).collect();
    runs.sort_by_key(|it| it.load);
    let segment = |run: &Run| Segment {
        kind: run.kind,
        load: run.load as u64,
        run: run.run as u64,
        size: run.size as u64,
        bank: layout.bank_at(run.run, run),
        bytes: layout.out.bytes[run.offset..][..run.size as usize * layout.unit_bytes].to_vec(),
    };
    if runs.windows(2).all(|it| it[0].load + it[0].size <= it[1].load) {
        return (runs.into_iter().map(segment).collect(), Vec::new());
    }
    let mut placed: BTreeMap<i64, Run> = BTreeMap::new();
    let mut faults = Vec::new();
    let part = |run: &Run, from: i64, to: i64| Run {
        run: run.run + (from - run.load),
        load: from,
        size: to - from,
        offset: run.offset + (from - run.load) as usize * layout.unit_bytes,
        ..*run
    };
    for run in layout.runs.iter().filter(is_stored) {
        let end = run.load + run.size;
        let below = placed.range(..end).rev().map(|(_, earlier)| *earlier);
        let covered: Vec<Run> = below.take_while(|it| it.load + it.size > run.load).collect();
        if let Some(earlier) = covered.last().filter(|_| faults.len() < MOST_COLLISIONS) {
            faults.extend(collision(earlier, run, layout.start.overlap));
        }
        for earlier in covered {
            placed.remove(&earlier.load);
            for (from, to) in [(earlier.load, run.load), (end, earlier.load + earlier.size)] {
                if from < to {
                    placed.insert(from, part(&earlier, from, to));
                }
            }
        }
        placed.insert(run.load, *run);
    }
    (placed.values().map(segment).collect(), faults)
}

fn collision(earlier: &Run, later: &Run, overlap: Overlap) -> Option<Fault> {
    let shared = shared_range((earlier.load, earlier.size), (later.load, later.size));
    let fault = match overlap {
        Overlap::Error => {
            Fault::new(later.origin?, format!("this segment overlaps another at {shared}"))
        }
        Overlap::Overwrite => {
            Fault::warning(later.origin?, "overwrite", format!("this segment overwrites {shared}"))
        }
    };
    let other = format!(
        "the other one holds ${:04X}-${:04X}",
        earlier.load,
        earlier.load + earlier.size - 1
    );
    Some(match earlier.origin {
        Some(span) => fault.related(span, other),
        None => fault.note(format!("{other}, and comes before the first `ORG`")),
    })
}

pub(super) fn shared_range((start, size): (i64, i64), (other, other_size): (i64, i64)) -> String {
    let (first, last) = (start.max(other), (start + size).min(other + other_size) - 1);
    if first == last { format!("${first:04X}") } else { format!("${first:04X}-${last:04X}") }
}

/// The space that is reserved, and what is wrong with the RAM sections at given addresses.
pub(crate) fn reservations(
    layout: &Layout,
    plan: &Plan,
    names: &Names,
) -> (Vec<Reservation>, Vec<Fault>) {
    let name = |piece: &Piece| piece.section.map(|it| section_name(plan.sections[it].name, names));
    let is_given = |it: &&Piece| {
        it.section.is_some_and(|it| plan.sections[it].region.is_none()) && it.is_ram && it.size > 0
    };
    let (mut faults, mut sections) =
        (Vec::new(), layout.pieces.iter().filter(is_given).collect::<Vec<_>>());
    sections.sort_by_key(|it| it.start);
    // Relative runs are left out: code that is copied to RAM may well run in a buffer.
    let is_fixed = |run: &&Run| run.is_written && run.size > 0 && run.run == run.load;
    let mut fixed: Vec<&Run> =
        layout.runs.iter().filter(|_| !sections.is_empty()).filter(is_fixed).collect();
    fixed.sort_by_key(|it| it.run + it.size);
    for (index, &section) in sections.iter().enumerate() {
        let (start, size) = (section.start, section.size);
        let fault = |what: String| {
            Fault::new(
                section.span.unwrap_or_default(),
                format!("the section `{}` {what}", name(section).unwrap_or_default()),
            )
        };
        if let Some(limit) = section.limit.filter(|&limit| size > limit) {
            let over = layout.amount(size.saturating_sub(limit));
            faults.push(fault(format!(
                "is {over} too large: it needs {size} and has room for {limit}"
            )));
        } else if let Some(next) = sections.get(index + 1).filter(|it| it.start < start + size) {
            let shared = shared_range((start, size), (next.start, next.size));
            let overlap = fault(format!(
                "overlaps the section `{}` at {shared}",
                name(next).unwrap_or_default()
            ));
            faults.push(overlap.maybe_related(next.span, "the other section starts here"));
        } else if let Some(run) = fixed
            .get(fixed.partition_point(|it| it.run + it.size <= start))
            .filter(|it| it.run < start + size)
        {
            let overlap = fault(format!(
                "overlaps the image at {}",
                shared_range((start, size), (run.run, run.size))
            ));
            faults.push(overlap.maybe_related(run.origin, "those bytes follow this `ORG`"));
        }
    }
    let gaps = layout
        .runs
        .iter()
        .filter(|it| !it.is_written && it.size > 0 && it.space == Space::Image && !it.is_dropped);
    let is_kept = |(index, it): &(usize, &Piece)| {
        it.is_ram && it.size > 0 && layout.base(*index).is_none_or(|it| !it.is_dropped)
    };
    let ram = layout
        .pieces
        .iter()
        .enumerate()
        .filter(is_kept)
        .map(|(_, it)| (name(it).map(String::from), it.start, it.size));
    let reservation = |(section, run, size): (_, i64, i64)| Reservation {
        section,
        run: run as u64,
        size: size as u64,
    };
    let mut reserved: Vec<_> =
        gaps.map(|run| (None, run.run, run.size)).chain(ram).map(reservation).collect();
    reserved.sort_by_key(|it| it.run);
    (reserved, faults)
}
