//! Literal pools. A pool lies after the instructions that use it, so they take its address from
//! the pass before.

use super::reference::{FIELD_WORDS, PAGE_WORDS};
use crate::cpu::{Encoder, ProblemKind};

/// No instruction reaches further into a pool, so the search for an equal word can stop here.
const REACH: usize = 2 * PAGE_WORDS as usize;

#[derive(Default)]
pub struct Pools {
    /// The literals since the last `LTORG`.
    pending: Vec<Literal>,
    /// The address of each pool so far in this pass.
    placed: Vec<i64>,
    /// The same, of the whole pass before.
    placed_before: Vec<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Literal {
    word: i64,
    /// A value from further down has a word of its own. If it could share one, the size of the
    /// pool would depend on addresses that depend on the size of the pool.
    shared: bool,
}

impl Pools {
    pub fn begin_pass(&mut self) {
        self.placed_before = std::mem::take(&mut self.placed);
        self.pending.clear();
    }

    pub fn have_moved(&self) -> bool {
        self.placed != self.placed_before
    }

    /// Pools the instruction's value, and gives its address if that is known yet.
    pub fn address_of_literal(&mut self, encoder: &mut Encoder) -> Option<i64> {
        let pool = self.placed_before.get(self.placed.len()).copied();
        if pool.is_none() && self.pending.is_empty() {
            let message = "no `ltorg` follows this literal, so it has no place";
            let help = "put `ltorg` further down this page, after a jump or a halt";
            encoder.advise(ProblemKind::Error, Some(0), message, help);
        }
        let operand = encoder.operands()[0];
        let literal = Literal {
            word: encoder.value_in(0, -2048, 4095, "a 12-bit word").rem_euclid(FIELD_WORDS),
            shared: operand.value.is_some() && !operand.looks_ahead,
        };
        let equal = self.pending.iter().take(REACH).position(|it| literal.shared && *it == literal);
        let index = equal.unwrap_or_else(|| {
            self.pending.push(literal);
            self.pending.len() - 1
        });
        pool.map(|pool| pool.saturating_add(index as i64))
    }

    /// Emits the pending literals, in order of first use.
    pub fn place(&mut self, encoder: &mut Encoder) {
        if !self.pending.is_empty() {
            self.placed.push(encoder.address());
            self.pending.drain(..).for_each(|literal| encoder.emit(literal.word));
        }
    }
}
