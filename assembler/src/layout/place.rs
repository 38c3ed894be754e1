//! Finds room for items in regions. The result depends on nothing but the arguments.

use std::cmp::Reverse;

use super::holes::{Holes, Need};
use super::{Order, Plan, Region};
use crate::diagnostic::Budget;
use crate::image::RegionKind;

/// Something that takes room in one region.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub region: usize,
    pub size: i64,
    pub align: i64,
    pub offset: i64,
    /// An address and a bank that the region has.
    pub at: Option<i64>,
    pub bank: Option<u32>,
    /// The index of the item whose bank it gets.
    pub with: Option<usize>,
    /// Whether it lies at its address whatever else does, as the bytes after an `ORG` do.
    pub is_forced: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub bank: u32,
    pub address: i64,
}

#[derive(Clone, Copy)]
pub(super) struct NoRoom {
    /// The bank that it had to be in, if any.
    pub bank: Option<u32>,
    /// The size of the largest hole that it could have had, and the bank of that.
    pub largest: i64,
    pub largest_in: u32,
}

pub(super) type Placed = Result<Spot, NoRoom>;

#[derive(Clone, Copy, PartialEq)]
enum Turns {
    Source,
    LargestFirst,
    /// The same, but items that share a bank choose it together.
    Together,
    Constrained,
}

/// More failures than this are not measured, since no more are reported.
pub(super) const MOST_FAILURES: usize = 20;

/// Places the items, which are in source order. If no order finds room for all, the failures are
/// those of that order.
pub(super) fn place(items: &[Item], plan: &Plan, budget: &Budget) -> Vec<Placed> {
    if plan.order == Order::Constrained {
        return Attempt::run(items, plan, Turns::Constrained, budget);
    }
    let is_whole = |placed: &Vec<Placed>| placed.iter().all(Result::is_ok);
    let first = Attempt::run(items, plan, Turns::Source, budget);
    if is_whole(&first) {
        return first;
    }
    let others = [Turns::LargestFirst, Turns::Together].into_iter();
    others.map(|order| Attempt::run(items, plan, order, budget)).find(is_whole).unwrap_or(first)
}

struct Attempt<'a> {
    items: &'a [Item],
    regions: &'a [Region],
    block: Option<i64>,
    budget: &'a Budget,
    holes: Vec<Holes>,
    placed: Vec<Option<Placed>>,
    /// For each region, the address above the last stored byte that it shares.
    floors: Vec<i64>,
    failures: usize,
}

impl<'a> Attempt<'a> {
    fn run(items: &'a [Item], plan: &'a Plan, order: Turns, budget: &'a Budget) -> Vec<Placed> {
        let (regions, mut reserved) = (&plan.regions[..], plan.reserved_ranges());
        let holes = regions.iter().map(|it| Holes::new(it, budget)).collect();
        let (placed, floors) = (vec![None; items.len()], vec![0; regions.len()]);
        let mut attempt =
            Self { items, regions, block: plan.block, budget, holes, placed, floors, failures: 0 };
        budget.charge(items.len() * (16 + regions.len()));
        let mut turns: Vec<usize> = (0..items.len()).collect();
        turns.sort_by_key(|&index| {
            let Item { region, size, align, at, bank, is_forced, .. } = items[index];
            let (floats, has_no_bank) = (at.is_none(), bank.is_none());
            let class = match order {
                Turns::Constrained => [false, has_no_bank, floats, floats && align == 1],
                _ => [regions[region].is_ram(), !is_forced, floats, floats && has_no_bank],
            };
            let size = if order == Turns::Source { 0 } else { size };
            (class, Reverse(size), Reverse(if order == Turns::Constrained { index } else { 0 }))
        });
        let leaders = leaders(items);
        let mut followers =
            vec![
                Vec::new();
                if items.iter().any(|it| it.with.is_some()) { items.len() } else { 0 }
            ];
        for &index in turns.iter().filter(|&&it| leaders[it] != it) {
            followers[leaders[index]].push(index);
        }
        let mut has_waited = vec![false; items.len()];
        for index in turns {
            while items[index].at.is_none()
                && let Some((region, bank, addresses)) = reserved.pop()
            {
                let slot = (bank - regions[region].numbers().start()) as usize;
                attempt.holes[region].banks[slot].take(addresses, budget);
            }
            let (leader, followers) =
                (leaders[index], followers.get(leaders[index]).map_or(&[][..], Vec::as_slice));
            match attempt.placed[leader] {
                _ if attempt.placed[index].is_some() => {}
                Some(placed) => attempt.put(index, placed.ok().map(|it| it.bank)),
                None if order == Turns::Together && !followers.is_empty() => {
                    attempt.put_together(leader, followers)
                }
                None if index != leader => has_waited[index] = true,
                None => {
                    attempt.put(index, None);
                    let bank = attempt.placed[index].and_then(|it| Some(it.ok()?.bank));
                    followers
                        .iter()
                        .filter(|&&it| has_waited[it])
                        .for_each(|&it| attempt.put(it, bank));
                }
            }
        }
        attempt.placed.into_iter().flatten().collect()
    }

    fn need(&self, index: usize) -> Need {
        let Item { region, size, align, offset, at, .. } = self.items[index];
        let block = self.block.filter(|&it| size <= it);
        Need { size, align, offset, at, floor: self.floors[region], block }
    }

    /// Places an item, in this bank unless it has its own.
    fn put(&mut self, index: usize, bank: Option<u32>) {
        let (item, need, budget) = (self.items[index], self.need(index), self.budget);
        let (region, holes, bank) =
            (&self.regions[item.region], &mut self.holes[item.region], item.bank.or(bank));
        let first = *region.numbers().start();
        let wanted = bank.map(|it| it.wrapping_sub(first) as usize);
        let found = match wanted {
            Some(wanted) if wanted >= holes.banks.len() => None,
            _ if item.is_forced => item.at.map(|at| (wanted.unwrap_or(0), at)),
            Some(wanted) => holes.banks[wanted].find(need, budget).map(|it| (wanted, it)),
            None => holes.find(need, budget),
        };
        // What is empty needs no hole.
        let empty = (item.size == 0)
            .then(|| (wanted.unwrap_or(0), region.start))
            .filter(|it| it.0 < holes.banks.len());
        let Some((slot, address)) = found.or(empty) else {
            self.failures += 1;
            let banks = (first..).zip(&holes.banks).filter(|it| {
                self.failures <= MOST_FAILURES && bank.is_none_or(|bank| bank == it.0)
            });
            let (largest, Reverse(largest_in)) = banks
                .map(|(number, it)| (it.largest(need), Reverse(number)))
                .max()
                .unwrap_or_default();
            return self.placed[index] = Some(Err(NoRoom { bank, largest, largest_in }));
        };
        let end = address + item.size;
        holes.banks[slot].take(address..end, budget);
        self.placed[index] = Some(Ok(Spot { bank: first + slot as u32, address }));
        if region.kind == RegionKind::Stored && item.size > 0 {
            for (floor, _) in self
                .floors
                .iter_mut()
                .zip(self.regions)
                .filter(|(_, it)| it.is_ram() && it.start < end && address < it.end())
            {
                *floor = end.max(*floor);
            }
        }
    }

    /// Places an item and those that share its bank in the lowest bank that holds them all.
    fn put_together(&mut self, leader: usize, followers: &[usize]) {
        let mut group: Vec<usize> = followers.iter().copied().chain([leader]).collect();
        group.sort_by_key(|&it| (self.items[it].at.is_none(), Reverse(self.items[it].size), it));
        let holds_all = |&bank: &u32| {
            let mut trial = std::collections::HashMap::new();
            group.iter().all(|&index| {
                let Item { region, size, bank: own, .. } = self.items[index];
                let slot = bank.wrapping_sub(*self.regions[region].numbers().start()) as usize;
                let Some(holes) =
                    self.holes[region].banks.get(slot).filter(|_| own.is_none_or(|it| it == bank))
                else {
                    return false;
                };
                let holes = trial.entry(region).or_insert_with(|| holes.clone());
                self.budget.charge(32);
                holes
                    .find(self.need(index), self.budget)
                    .map(|at| holes.take(at..at + size, self.budget))
                    .is_some()
                    || size == 0
            })
        };
        let mut numbers = self.regions[self.items[leader].region].numbers();
        let last = *numbers.end();
        let bank = numbers.find(|it| self.budget.is_spent() || holds_all(it)).unwrap_or(last);
        group.into_iter().for_each(|index| self.put(index, Some(bank)));
    }
}

/// For each item, the one at the end of its chain of `with`. In a circle, one of its members is.
fn leaders(items: &[Item]) -> Vec<usize> {
    let mut leaders: Vec<usize> = (0..items.len()).collect();
    let find = |leaders: &mut [usize], mut index: usize| {
        while leaders[index] != index {
            leaders[index] = leaders[leaders[index]];
            index = leaders[index];
        }
        index
    };
    for (index, with) in items.iter().enumerate().filter_map(|(index, it)| Some((index, it.with?)))
    {
        leaders[index] = find(&mut leaders, with);
    }
    (0..items.len()).map(|index| find(&mut leaders, index)).collect()
}
