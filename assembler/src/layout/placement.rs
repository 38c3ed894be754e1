//! From the pieces of one pass to where the next pass puts them.

use super::place::{Item, Placed, Spot, place};
use super::{Piece, Plan, Region};
use crate::diagnostic::Budget;
use crate::image::RegionKind;

/// Pieces that are left out of the image are laid out from this load address on, each apart from
/// the others, so that questions about them still have answers.
pub(crate) const ASIDE: i64 = 1 << 59;

/// Where a piece starts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Base {
    pub run: i64,
    pub load: i64,
    /// Where the CPU finds its stored bytes.
    pub stored: i64,
    pub bank: Option<u32>,
    /// Whether it is left out of the image, since nothing uses it or there is no room for it.
    pub is_dropped: bool,
    /// The region and the bank that it runs in.
    pub home: Option<(usize, u32)>,
}

/// Without regions it is empty, and every piece lies where the source puts it.
#[derive(Default)]
pub(crate) struct Placement {
    pub regions: Vec<Region>,
    /// By the index of the piece.
    pub bases: Vec<Option<Base>>,
    /// The room that pieces ask for, each with the index of its piece and what came of it.
    pub(super) claims: Vec<(usize, Item, Placed)>,
    pub(super) misfits: Vec<(usize, Misfit)>,
    asked: Vec<Asks>,
}

/// All about a piece that a replay can change and that its place depends on.
#[derive(Clone, Copy, PartialEq)]
struct Asks {
    at: Option<i64>,
    bank: Option<i64>,
    size: i64,
    align: i64,
    order: usize,
    has_bytes: bool,
}

impl Piece {
    fn asks(&self) -> Asks {
        let Self { at, bank, size, align, order, has_bytes, .. } = *self;
        Asks { at, bank, size, align, order, has_bytes }
    }
}

/// Why a piece cannot lie where it says, whatever else there is.
#[derive(Clone, Copy)]
pub(super) enum Misfit {
    OutsideAll,
    /// Each with the index of the region.
    Outside(usize),
    NoSuchBank(usize),
    Unaligned,
}

impl Placement {
    /// `kept` says for each section whether it is.
    pub fn new(plan: &Plan, pieces: &[Piece], kept: &[bool], budget: &Budget) -> Self {
        let mut placement = Self { regions: plan.regions.clone(), ..Self::default() };
        if plan.regions.is_empty() {
            return placement;
        }
        placement.asked = pieces.iter().map(Piece::asks).collect();
        let is_kept = |piece: &Piece| piece.section.is_none_or(|it| kept[it]);
        let mut order: Vec<usize> = (0..pieces.len()).filter(|&it| is_kept(&pieces[it])).collect();
        order.sort_by_key(|&it| pieces[it].order);
        let (mut owners, mut items, mut item_of_section) =
            (Vec::new(), Vec::new(), vec![None; plan.sections.len()]);
        for index in order {
            match wishes(&pieces[index], plan) {
                Ok(wishes) => {
                    pieces[index]
                        .section
                        .into_iter()
                        .for_each(|it| item_of_section[it] = wishes[0].and(Some(items.len())));
                    items.extend(wishes.into_iter().flatten());
                    owners.resize(items.len(), index);
                }
                Err(misfit) => placement.misfits.push((index, misfit)),
            }
        }
        for (index, item) in items.iter_mut().enumerate() {
            // The first item that asks for a dropped section's bank takes that section's part.
            while let Some(section) = item.with
                && let Some(missing @ None) = item_of_section.get_mut(section)
            {
                (*missing, item.with) = (Some(index), plan.sections[section].with);
            }
            item.with = item.with.and_then(|it| *item_of_section.get(it)?);
        }
        let placed = place(&items, plan, budget);
        placement.claims = owners
            .into_iter()
            .zip(items)
            .zip(placed)
            .map(|((owner, item), placed)| (owner, item, placed))
            .collect();

        let mut aside = ASIDE;
        let mut dropped = |piece: &Piece| {
            let section = piece.section.map(|it| plan.sections[it]);
            let region = section
                .and_then(|it| it.run_region.or(it.region))
                .and_then(|it| plan.regions.get(it));
            let (run, load) = (piece.at.or(region.map(|it| it.start)).unwrap_or(0), aside);
            aside += piece.size.min(1 << 32) + 1;
            Some(Base { run, load, stored: run, bank: None, is_dropped: true, home: None })
        };
        placement.bases =
            pieces.iter().map(|it| if is_kept(it) { None } else { dropped(it) }).collect();
        for &(index, _) in &placement.misfits {
            placement.bases[index] = dropped(&pieces[index]);
        }
        for claims in placement.claims.chunk_by(|one, other| one.0 == other.0) {
            let (&(index, stored, placed), &(_, runs, placed_to_run)) =
                (&claims[0], &claims[claims.len() - 1]);
            placement.bases[index] = match (placed, placed_to_run) {
                (Ok(Spot { bank, address }), Ok(run)) => {
                    let region = &plan.regions[stored.region];
                    let load =
                        if region.is_ram() { address } else { region.load_of(bank, address) };
                    let (bank, home) =
                        (region.banks.is_some().then_some(bank), Some((runs.region, run.bank)));
                    Some(Base {
                        run: run.address,
                        load,
                        stored: address,
                        bank,
                        is_dropped: false,
                        home,
                    })
                }
                _ => dropped(&pieces[index]),
            };
        }
        placement
    }

    /// Whether the pieces ask for what those did that it was made for, so that it holds for them too.
    pub fn holds_for(&self, pieces: &[Piece]) -> bool {
        self.regions.is_empty() || self.asked.iter().copied().eq(pieces.iter().map(Piece::asks))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.bases == other.bases && self.regions == other.regions
    }

    /// The load address at which the raw image starts, if regions say so.
    pub fn start(&self) -> Option<i64> {
        self.regions.iter().find(|it| !it.is_ram()).map(|it| it.load)
    }
}

/// The room that a piece needs to be stored, and any that it needs elsewhere to run. Their `with`
/// is still the index of a section.
fn wishes(piece: &Piece, plan: &Plan) -> Result<[Option<Item>; 2], Misfit> {
    let (regions, section) = (&plan.regions, piece.section.map(|it| plan.sections[it]));
    let (Piece { size, align, at, has_bytes, .. }, with) = (*piece, section.and_then(|it| it.with));
    let given = section.and_then(|it| it.region).filter(|&it| it < regions.len());
    let first = |wanted: &dyn Fn(&Region) -> bool| regions.iter().position(wanted);
    let holder = |kind, at: i64| {
        let last = if kind == RegionKind::Ram { at + (size - 1).max(0) } else { at };
        first(&|it| {
            it.kind == kind
                && (it.start <= last && at < it.end())
                && piece.bank.is_none_or(|bank| it.has_bank(bank))
        })
    };
    let region = match (given, at) {
        (Some(region), _) => Some(region),
        (None, _) if section.is_some() && !piece.is_ram => return Ok([None; 2]),
        (None, Some(at)) if has_bytes => holder(RegionKind::Stored, at),
        (None, Some(at)) => {
            holder(RegionKind::Ram, at).or(holder(RegionKind::Stored, at).filter(|_| !piece.is_ram))
        }
        (None, None) if piece.is_ram => None,
        (None, None) => first(&|it| it.name.eq_ignore_ascii_case("code") && !it.is_ram())
            .or(first(&|it| !it.is_ram())),
    };
    // A source that declares only RAM says nothing of where its bytes go.
    let Some(region) = region else {
        return if has_bytes && regions.iter().any(|it| !it.is_ram()) {
            Err(Misfit::OutsideAll)
        } else {
            Ok([None; 2])
        };
    };
    if piece.bank.is_some_and(|it| !regions[region].has_bank(it)) {
        return Err(Misfit::NoSuchBank(region));
    }
    let run_region = section.and_then(|it| it.run_region).filter(|&it| it < regions.len());
    let home = run_region.unwrap_or(region);
    if at.is_some_and(|at| at < regions[home].start || at + size > regions[home].end())
        && (given.is_some() || has_bytes || regions[home].is_ram())
    {
        return Err(Misfit::Outside(home));
    } else if at.zip(section).is_some_and(|(at, section)| at % section.align != section.offset) {
        return Err(Misfit::Unaligned);
    }
    let (bank, is_forced) = (piece.bank.map(|it| it as u32), given.is_none() && at.is_some());
    let size = at.map_or(size, |at| size.min(regions[home].end() - at));
    let (offset, stored_at) = section.map_or((0, None), |it| (it.offset, it.stored_at));
    let item = Item { region, size, align, offset, at, bank, with, is_forced };
    Ok(match run_region {
        Some(region) => [
            Some(Item { align: 1, offset: 0, at: stored_at, ..item }),
            Some(Item { region, bank: None, with: None, ..item }),
        ],
        None => [Some(item), None],
    })
}
