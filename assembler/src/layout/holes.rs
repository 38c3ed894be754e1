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
}

impl Bank {
    /// The lowest address that meets the need.
    pub fn find(
        &self,
        Need { size, align, offset, at, floor }: Need,
        budget: &Budget,
    ) -> Option<i64> {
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
            Some((index, aligned(hole.start.max(floor), align, offset)))
                .filter(|it| it.1 + size <= hole.end)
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

    /// The most that a hole at or above `floor` holds from a multiple of `align` on.
    pub fn largest(&self, Need { align, offset, floor, .. }: Need) -> i64 {
        let room = |hole: &Range<i64>| hole.end - aligned(hole.start.max(floor), align, offset);
        self.0.iter().map(room).fold(0, i64::max)
    }
}

pub(super) struct Holes {
    /// From the region's first bank on.
    pub banks: Vec<Bank>,
    /// For an alignment and a size, the bank and the address at which the last search ended. Holes
    /// only shrink, so nothing as large fits below that, and placing takes about linear time.
    reached: BTreeMap<((i64, i64), i64), (usize, i64)>,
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
        let align = (need.align, need.offset);
        let smaller = self.reached.range((align, 0)..=(align, need.size)).next_back();
        let found = search(smaller.map_or((0, 0), |it| *it.1));
        self.reached.insert((align, need.size), found.unwrap_or((self.banks.len(), 0)));
        found
    }
}

/// The first address from this one on that is `offset` past a multiple.
fn aligned(address: i64, align: i64, offset: i64) -> i64 {
    if align == 1 { address } else { address + (offset - address).rem_euclid(align) }
}
