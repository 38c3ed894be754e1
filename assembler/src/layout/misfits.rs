//! The errors of placement: what does not fit, and by how much.

use std::cmp::Reverse;

use super::place::{Item, MOST_FAILURES, NoRoom, Spot};
use super::placement::Misfit;
use super::segments::shared_range;
use super::{Layout, Order, Plan, Region, SectionNames};
use crate::diagnostic::Fault;
use crate::image::RegionKind;
use crate::source::Span;

/// A piece that has been given room.
#[derive(Clone, Copy)]
struct Taken {
    piece: usize,
    item: Item,
    spot: Spot,
}

impl Taken {
    fn end(&self) -> i64 {
        self.spot.address + self.item.size
    }
}

struct Wording<'a> {
    layout: &'a Layout,
    plan: &'a Plan,
    names: SectionNames<'a>,
    taken: Vec<Taken>,
}

/// What is wrong with the placement that a pass has used.
pub(crate) fn placement_faults(layout: &Layout, plan: &Plan, names: SectionNames) -> Vec<Fault> {
    let (claims, misfits) = (&layout.placement.claims, &layout.placement.misfits);
    let taken = claims
        .iter()
        .filter_map(|&(piece, item, placed)| Some(Taken { piece, item, spot: placed.ok()? }));
    let wording =
        Wording { layout, plan, names, taken: taken.filter(|it| it.item.size > 0).collect() };
    let misfits = misfits.iter().map(|&(piece, misfit)| wording.misfit(piece, misfit));
    let no_room = claims
        .iter()
        .filter_map(|&(piece, item, placed)| Some(wording.no_room(piece, item, placed.err()?)));
    let shared = if plan.order == Order::Native { wording.shared_ram() } else { Vec::new() };
    misfits.chain(no_room).chain(shared).take(MOST_FAILURES).collect()
}

impl Wording<'_> {
    fn what(&self, piece: usize) -> String {
        let piece = &self.layout.pieces[piece];
        match (piece.section, piece.at) {
            (Some(index), _) => {
                format!("the section `{}`", (self.names)(self.plan.sections[index].name))
            }
            (None, Some(at)) => format!("the code at ${at:04X}"),
            (None, None) => "the code outside sections".into(),
        }
    }

    /// Code before any `ORG` has no statement of its own, so its region stands in.
    fn span(&self, piece: usize, region: usize) -> Span {
        self.layout.pieces[piece].span.unwrap_or(self.plan.regions[region].span)
    }

    fn misfit(&self, index: usize, misfit: Misfit) -> Fault {
        let (piece, what) = (&self.layout.pieces[index], self.what(index));
        let at = piece.at.unwrap_or(0);
        let extent = |it: &Region| {
            format!("the region `{}` is ${:04X}-${:04X}", it.name, it.start, it.end() - 1)
        };
        match misfit {
            Misfit::OutsideAll => {
                let bank = piece.bank.map_or(String::new(), |it| format!(" that has a bank {it}"));
                let fault = Fault::new(
                    self.span(index, 0),
                    format!("{what} lies in no stored region{bank}"),
                );
                let stored = self.plan.regions.iter().filter(|it| it.kind == RegionKind::Stored);
                let is_around = |it: &&Region| it.is_ram() && (it.start..it.end()).contains(&at);
                let help = self.plan.regions.iter().find(is_around).map(|it| {
                    format!("for variables, write `SECTION name IN {}, AT ${at:04X}`", it.name)
                });
                stored.take(8).fold(fault, |fault, it| fault.note(extent(it))).maybe_help(help)
            }
            Misfit::Outside(number) => {
                let region = &self.plan.regions[number];
                let how = match at < region.start {
                    true => format!("starts {} below", self.layout.amount(region.start - at)),
                    false => format!(
                        "ends {} past the end of",
                        self.layout.amount(at + piece.size - region.end())
                    ),
                };
                let fault = Fault::new(
                    self.span(index, number),
                    format!("{what} {how} the region `{}`", region.name),
                );
                fault.note(format!(
                    "it takes {} from ${at:04X} on, and {}",
                    self.layout.amount(piece.size),
                    extent(region)
                ))
            }
            Misfit::NoSuchBank(number) => self.no_such_bank(index, number, piece.bank.unwrap_or(0)),
            Misfit::Unaligned => Fault::new(
                self.span(index, 0),
                format!("{what} is at ${at:04X}, which is no multiple of its `ALIGN`"),
            ),
        }
    }

    fn no_such_bank(&self, piece: usize, number: usize, bank: i64) -> Fault {
        let region = &self.plan.regions[number];
        let message = format!(
            "{} must be in bank {bank}, which the region `{}` does not have",
            self.what(piece),
            region.name
        );
        let banks =
            format!("it has the banks {} to {}", region.numbers().start(), region.numbers().end());
        Fault::new(self.span(piece, number), message).related(region.span, banks)
    }

    fn no_room(
        &self,
        piece: usize,
        item: Item,
        NoRoom { bank, largest, largest_in }: NoRoom,
    ) -> Fault {
        const MOST_SHOWN: usize = 4;
        let (region, amount) = (&self.plan.regions[item.region], |it| self.layout.amount(it));
        let is_beside = |it: &&Taken| {
            it.item.region == item.region && bank.is_none_or(|bank| bank == it.spot.bank)
        };
        let mut others: Vec<&Taken> = self.taken.iter().filter(is_beside).collect();
        if let Some(bank) = bank.map(i64::from).filter(|&it| !region.has_bank(it)) {
            return self.no_such_bank(piece, item.region, bank);
        } else if let Some(address) = item.at
            && let Some(other) =
                others.iter().find(|it| it.spot.address < address + item.size && address < it.end())
        {
            return self
                .overlap(Taken { piece, item, spot: Spot { address, ..other.spot } }, **other);
        }
        let in_bank = |number| {
            if region.banks.is_some() { format!(" in bank {number}") } else { String::new() }
        };
        let (what, within) = (self.what(piece), bank.map(in_bank).unwrap_or_default());
        let message = format!(
            "{what} does not fit in the region `{}`{within}: it is {} too large",
            region.name,
            amount(item.size - largest)
        );
        let aligned = if item.align > 1 {
            format!(" at a multiple of {}", item.align)
        } else {
            String::new()
        };
        let note = format!(
            "it needs {}{aligned}, and the largest hole has {largest}{}",
            amount(item.size),
            in_bank(largest_in)
        );
        let fault = Fault::new(self.span(piece, item.region), message).note(note);
        others.sort_by_key(|it| Reverse(it.item.size));
        let shown = others.iter().take(MOST_SHOWN);
        shown.fold(fault, |fault, it| {
            fault.note(format!(
                "{} takes {}{}",
                self.what(it.piece),
                amount(it.item.size),
                in_bank(it.spot.bank)
            ))
        })
    }

    fn overlap(&self, one: Taken, other: Taken) -> Fault {
        let shared =
            shared_range((one.spot.address, one.item.size), (other.spot.address, other.item.size));
        let message =
            format!("{} overlaps {} at {shared}", self.what(one.piece), self.what(other.piece));
        let there = format!("that takes ${:04X}-${:04X}", other.spot.address, other.end() - 1);
        Fault::new(self.span(one.piece, one.item.region), message)
            .related(self.span(other.piece, other.item.region), there)
    }

    /// The errors for RAM that another region has given to something else too. Banks are paged, and
    /// so may share addresses with anything.
    fn shared_ram(&self) -> Vec<Fault> {
        let region = |it: &Taken| &self.plan.regions[it.item.region];
        let is_always_seen =
            |it: &Taken| region(it).banks.is_none() && region(it).kind != RegionKind::Unmapped;
        let mut seen: Vec<Taken> = self.taken.iter().copied().filter(is_always_seen).collect();
        seen.sort_by_key(|it| it.spot.address);
        // For stored and for RAM regions, what reaches furthest so far.
        let (mut furthest, mut faults) = ([None::<Taken>; 2], Vec::new());
        for taken in seen {
            let is_ram = region(&taken).is_ram();
            let clashes = |it: &&Taken| {
                it.end() > taken.spot.address
                    && it.item.region != taken.item.region
                    && it.piece != taken.piece
            };
            let rivals = &furthest[usize::from(!is_ram)..];
            faults.extend(rivals.iter().flatten().find(clashes).map(|&other| {
                if is_ram { self.overlap(taken, other) } else { self.overlap(other, taken) }
            }));
            let own = &mut furthest[usize::from(is_ram)];
            *own = own.filter(|it| it.end() >= taken.end()).or(Some(taken));
        }
        faults
    }
}
