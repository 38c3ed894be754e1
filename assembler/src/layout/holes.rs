//! The free addresses of a region, and the search for the lowest that fit.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Region;
use crate::diagnostic::Budget;

/// The free ranges of one bank, in order.
#[derive(Clone)]
pub(super) struct Bank(Vec<Range<i64>>);

/// What is sought in a bank.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub size: i64,
    /// It starts `offset` past a multiple of `align`.
    pub align: i64,
    pub offset: i64,
    pub at: Option<i64>,
    /// Unless it has an address, it lies at or above this one.
    pub floor: i64,
    /// Unless it has an address, it crosses no multiple of this.
    pub block: Option<i64>,
}

impl Need {
    /// The stretches of a hole that could be used, each from its first aligned address on.
    fn stretches(self, hole: &Range<i64>) -> impl Iterator<Item = Range<i64>> {
        let (Self { align, offset, floor, block, .. }, last) = (self, hole.end);
        let from = move |address| {
            let start = aligned(address, align, offset);
            start..block.map_or(last, |it| last.min(aligned(start + 1, it, 0)))
        };
        let first = from(hole.start.max(floor));
        // Later blocks are like the second, unless the alignment does not divide them.
        let second = (first.end < last).then(|| from(first.end));
        std::iter::once(first).chain(second)
    }
}

impl Bank {
    /// The lowest address that meets the need.
    pub fn find(&self, need: Need, budget: &Budget) -> Option<i64> {
        let Need { size, at, floor, .. } = need;
        let floor = at.unwrap_or(floor);
        let holes = &self.0[self.0.partition_point(|it| it.end <= floor)..];
        budget.charge(2);
        if let Some(at) = at {
            return (size == 0
                || holes.first().is_some_and(|it| it.start <= at && at + size <= it.end))
            .then_some(at);
        }
        let size = size.max(1);
        let mut large = holes.iter().enumerate().filter(|it| it.1.end - it.1.start >= size);
        let found = large.find_map(|(index, hole)| {
            Some((index, need.stretches(hole).find(|it| it.start + size <= it.end)?.start))
        });
        budget.charge(found.map_or(holes.len(), |it| it.0) / 4);
        found.map(|it| it.1)
    }

    /// Takes these addresses, of which some may be taken already.
    pub fn take(&mut self, taken: Range<i64>, budget: &Budget) {
        let (first, last) = (
            self.0.partition_point(|it| it.end <= taken.start),
            self.0.partition_point(|it| it.start < taken.end),
        );
        if first + 1 == last && self.0[first].start == taken.start && taken.end < self.0[first].end
        {
            self.0[first].start = taken.end;
        } else if first < last && !taken.is_empty() {
            budget.charge((self.0.len() - last) / 16);
            let rests = [self.0[first].start..taken.start, taken.end..self.0[last - 1].end];
            self.0.splice(first..last, rests.into_iter().filter(|it| !it.is_empty()));
        }
    }

    /// The largest size that would meet the rest of the need.
    pub fn largest(&self, need: Need) -> i64 {
        let stretches = self.0.iter().flat_map(|hole| need.stretches(hole));
        stretches.map(|it| it.end - it.start).fold(0, i64::max)
    }
}

/// The alignment, the offset and the block of a need.
type Shape = (i64, i64, Option<i64>);

pub(super) struct Holes {
    /// From the region's first bank on.
    pub banks: Vec<Bank>,
    /// For a shape and a size, the bank and the address at which the last search ended. Holes
    /// only shrink, so nothing as large fits below that, and placing takes about linear time.
    reached: BTreeMap<(Shape, i64), (usize, i64)>,
}

impl Holes {
    pub fn new(region: &Region, budget: &Budget) -> Self {
        budget.charge(16 * region.bank_count());
        let whole = Bank(std::iter::once(region.start..region.end()).collect());
        Self { banks: vec![whole; region.bank_count()], reached: BTreeMap::new() }
    }

    /// The index of the lowest bank that meets the need, and the lowest address in it.
    pub fn find(&mut self, need: Need, budget: &Budget) -> Option<(usize, i64)> {
        let search = |(first, above): (usize, i64)| {
            (first..self.banks.len()).find_map(|index| {
                let floor = if index == first { need.floor.max(above) } else { need.floor };
                Some((index, self.banks[index].find(Need { floor, ..need }, budget)?))
            })
        };
        if need.at.is_some() {
            return search((0, 0));
        }
        let shape = (need.align, need.offset, need.block);
        let smaller = self.reached.range((shape, 0)..=(shape, need.size)).next_back();
        let found = search(smaller.map_or((0, 0), |it| *it.1));
        self.reached.insert((shape, need.size), found.unwrap_or((self.banks.len(), 0)));
        found
    }
}

/// The first address from this one on that is `offset` past a multiple.
fn aligned(address: i64, align: i64, offset: i64) -> i64 {
    if align == 1 { address } else { address + (offset - address).rem_euclid(align) }
}
