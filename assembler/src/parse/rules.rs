//! The rules of reading, which statements can change, and the epoch that counts such changes.

use super::States;
use super::dialect::{Dialect, Reals};
use super::numbers::NumberRules;
use super::vocabulary::Vocabulary;
use crate::expr::Name;

/// For each byte, the one that stands for it, if any does.
pub(crate) type Translation = [Option<u8>; 256];

/// All that can make one text mean different statements, or different bytes, at two places.
pub(crate) struct Rules {
    pub numbers: NumberRules,
    pub reals: Reals,
    /// Whether statements are the items of an `ENUM`.
    pub in_enum: bool,
    /// What the names of macros in the open module start with.
    pub module: Name,
    /// The table that the bytes of strings go through, if there is one.
    pub translation: Option<Box<Translation>>,
    /// What the syntax's own hooks for parsing look at.
    pub own: States,
    pub(super) vocabulary: Vocabulary,
}

impl Rules {
    /// The rules before the first line.
    pub(super) fn new(dialect: &Dialect, vocabulary: Vocabulary) -> Self {
        let Dialect { numbers, reals, .. } = *dialect;
        Self {
            numbers,
            reals,
            in_enum: false,
            module: Name::EMPTY,
            translation: None,
            own: States::default(),
            vocabulary,
        }
    }
}

/// A stretch in which the rules stay the same. Whatever is remembered of reading holds for one.
/// The default is no epoch at all.
#[derive(Clone, Copy, Default)]
pub(crate) struct Epoch(u64);

impl Epoch {
    #[inline(always)]
    pub fn is(self, other: Self) -> bool {
        self.0 == other.0
    }
}

/// The rules that are in force. They cannot be changed without starting a new epoch.
pub(super) struct InForce {
    rules: Rules,
    epoch: Epoch,
}

impl InForce {
    pub fn new(rules: Rules) -> Self {
        Self { rules, epoch: Epoch(1) }
    }

    #[inline(always)]
    pub fn get(&self) -> &Rules {
        &self.rules
    }

    #[inline(always)]
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    #[inline(always)]
    pub fn change(&mut self) -> &mut Rules {
        self.epoch.0 += 1;
        &mut self.rules
    }
}
