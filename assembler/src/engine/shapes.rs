//! The shape of an instruction: its words and marks, without its values. A CPU chooses a form by it.

use crate::cpu::{Description, Form, Mismatch, Piece};
use crate::expr::Name;
use crate::parse::{Part, Reader};
use crate::source::Span;
use crate::tape::Number;

/// The most pieces that an instruction may have.
const LONGEST: usize = 64;
/// So many pieces fit in a key, at 10 bits each, beside a mnemonic.
const KEYED: usize = 9;
const SLOT_BITS: u32 = 11;

/// The instruction that is being put together, and the forms of the shapes seen so far.
pub(super) struct Shapes {
    pieces: [u16; LONGEST],
    count: usize,
    key: u128,
    values: Vec<Number>,
    spans: Vec<Span>,
    /// A cache, not a map: a shape that loses its slot is simply selected again.
    forms: Vec<(u128, Form)>,
    /// How many more selections go by before the cache starts, so that a short source has none.
    uncached: u64,
}

impl Shapes {
    pub fn new(keeps_forms: bool) -> Self {
        let (values, spans, forms) = Default::default();
        let uncached = if keeps_forms { 8 } else { u64::MAX };
        Self { pieces: [0; LONGEST], count: 0, key: 0, values, spans, forms, uncached }
    }

    #[inline(always)]
    pub fn begin(&mut self) {
        (self.count, self.key) = (0, 0);
        self.values.clear();
        self.spans.clear();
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

    #[inline(always)]
    pub fn push_value(&mut self, number: Number, span: Span) {
        self.push(Part::VALUE);
        self.values.push(number);
        self.spans.push(span);
    }

    #[inline(always)]
    pub fn values(&self) -> &[Number] {
        &self.values
    }

    pub fn span_of_value(&self, index: usize) -> Option<Span> {
        self.spans.get(index).copied()
    }

    pub fn codes(&self) -> &[u16] {
        &self.pieces[..self.count.min(LONGEST)]
    }

    pub fn pieces<'a>(&self, cpu: &'a Description) -> Vec<Piece<'a>> {
        let piece = |&code: &u16| match code.checked_sub(Part::FIRST_WORD) {
            Some(index) => {
                cpu.words.get(index as usize).map_or(Piece::Value, |word| Piece::Word(&word.name))
            }
            None if code == Part::VALUE => Piece::Value,
            None => Piece::Mark(code as u8 as char),
        };
        self.codes().iter().map(piece).collect()
    }

    /// The current CPU's form for the shape.
    #[inline(always)]
    pub fn select(&mut self, mnemonic: Name, reader: &mut Reader) -> Result<Form, Mismatch> {
        let (slot, forms) = (self.slot(mnemonic, reader.cpu_index()), self.forms.as_slice());
        if let Some((key, slot)) = slot
            && slot < forms.len()
        {
            if forms[slot].0 == key {
                return Ok(forms[slot].1);
            }
            if forms[slot + 1].0 == key {
                return Ok(forms[slot + 1].1);
            }
        }
        self.ask_cpu(mnemonic, slot, reader)
    }

    #[inline(never)]
    fn ask_cpu(
        &mut self,
        mnemonic: Name,
        slot: Option<(u128, usize)>,
        reader: &mut Reader,
    ) -> Result<Form, Mismatch> {
        if self.count > LONGEST {
            return Err(Mismatch::Wrong(format!(
                "the operands have more than the limit of {LONGEST} parts"
            )));
        }
        reader.budget.charge(32);
        let (cpu, names) = reader.cpu_and_names();
        let form = cpu.core.select(names.text(mnemonic), &self.pieces(&cpu.description))?;
        self.uncached = self.uncached.saturating_sub(1);
        if let Some((key, slot)) = slot.filter(|_| self.uncached == 0) {
            self.forms.resize(1 << SLOT_BITS, (0, Form(0)));
            (self.forms[slot], self.forms[slot + 1]) = ((key, form), self.forms[slot]);
        }
        Ok(form)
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
