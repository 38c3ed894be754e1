//! The shape of an instruction: its words and marks, without its values. A CPU chooses a form by it.

use super::{Description, Form, LoadedCpu, Mismatch, Piece};
use crate::expr::Name;

/// The most pieces that an instruction may have.
const LONGEST: usize = 64;
/// So many pieces fit in a key, at 10 bits each, beside a mnemonic.
const KEYED: usize = 9;
const SLOT_BITS: u32 = 11;

/// The pieces of the instruction that is being put together. A mark's code is its ASCII code.
#[derive(Clone)]
pub(crate) struct Shape {
    pieces: [u16; LONGEST],
    count: usize,
    key: u128,
}

impl Shape {
    pub const EMPTY: Self = Self { pieces: [0; LONGEST], count: 0, key: 0 };
    /// The codes of a value, and of the first of the description's words.
    pub const VALUE: u16 = 1;
    pub const FIRST_WORD: u16 = 128;

    #[inline(always)]
    pub fn begin(&mut self) {
        (self.count, self.key) = (0, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, piece: u16) {
        if self.count < LONGEST {
            self.pieces[self.count] = piece;
        }
        // A word with too large a number for the key makes the shape too long for it instead.
        self.key = if piece < 1 << 10 { self.key << 10 | piece as u128 } else { u128::MAX };
        self.count += 1;
    }

    pub fn codes(&self) -> &[u16] {
        &self.pieces[..self.count.min(LONGEST)]
    }

    pub fn pieces<'a>(&self, cpu: &'a Description) -> Vec<Piece<'a>> {
        let piece = |&code: &u16| match code.checked_sub(Self::FIRST_WORD) {
            Some(index) => {
                cpu.words.get(index as usize).map_or(Piece::Value, |word| Piece::Word(&word.name))
            }
            None if code == Self::VALUE => Piece::Value,
            None => Piece::Mark(code as u8 as char),
        };
        self.codes().iter().map(piece).collect()
    }

    /// Asks a CPU for its form.
    pub fn select(&self, mnemonic: &str, cpu: &mut LoadedCpu) -> Result<Form, Mismatch> {
        if self.count > LONGEST {
            return Err(Mismatch::Wrong(format!(
                "the operands have more than the limit of {LONGEST} parts"
            )));
        }
        cpu.core.select(mnemonic, &self.pieces(&cpu.description))
    }

    /// The whole key and its pair of slots, if the shape is short enough to have one.
    #[inline(always)]
    fn slot(&self, mnemonic: Name, cpu: usize) -> Option<(u128, usize)> {
        if self.count > KEYED || self.key >> (10 * KEYED) != 0 || cpu >= 64 {
            return None;
        }
        let key = (self.key << 32 | mnemonic.0 as u128) << 6 | cpu as u128;
        let mixed = (key as u64 ^ ((key >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Some((key, (mixed >> (64 - SLOT_BITS)) as usize & !1))
    }
}

/// The forms of the shapes seen so far. It is a cache, not a map: a shape that loses its slot is
/// simply selected again.
pub(crate) struct Forms {
    slots: Vec<(u128, Form)>,
    /// How many more selections go by before the cache starts, so that a short source has none.
    uncached: u64,
}

impl Forms {
    pub fn new(keeps_forms: bool) -> Self {
        Self { slots: Vec::new(), uncached: if keeps_forms { 8 } else { u64::MAX } }
    }

    /// The form that the CPU with this index has given for a shape, or else what `ask` gives.
    #[inline(always)]
    pub fn get(
        &mut self,
        shape: &Shape,
        mnemonic: Name,
        cpu: usize,
        ask: &mut dyn FnMut() -> Result<Form, Mismatch>,
    ) -> Result<Form, Mismatch> {
        let (slot, slots) = (shape.slot(mnemonic, cpu), self.slots.as_slice());
        if let Some((key, slot)) = slot
            && slot < slots.len()
        {
            if slots[slot].0 == key {
                return Ok(slots[slot].1);
            }
            if slots[slot + 1].0 == key {
                return Ok(slots[slot + 1].1);
            }
        }
        Ok(self.keep(slot, ask()?))
    }

    #[inline(never)]
    fn keep(&mut self, slot: Option<(u128, usize)>, form: Form) -> Form {
        self.uncached = self.uncached.saturating_sub(1);
        if let Some((key, slot)) = slot.filter(|_| self.uncached == 0) {
            self.slots.resize(1 << SLOT_BITS, (0, Form(0)));
            (self.slots[slot], self.slots[slot + 1]) = ((key, form), self.slots[slot]);
        }
        form
    }
}
