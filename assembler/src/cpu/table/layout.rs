//! Places an instruction's bits in the bytes of an image.

use super::encoding::Bit;
use crate::cpu::{ByteOrder, Description};

/// Neighbouring bits of one field, within one byte: `(field >> from << to) & mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Patch {
    /// The number of the field.
    pub field: usize,
    /// The offset of the byte in the instruction.
    pub byte: usize,
    /// The number, in the field, of the lowest of these bits.
    pub from: u8,
    /// Its number in the byte.
    pub to: u8,
    /// The bits of the byte that are taken.
    pub mask: u8,
}

/// The bytes with every field 0, and the places of the fields.
pub(super) fn lay_out(bits: &[Bit], cpu: &Description) -> (Vec<u8>, Vec<Patch>) {
    let (unit_bits, unit_bytes) = (cpu.unit_bits as usize, cpu.unit_bytes());
    let is_big = cpu.byte_order == ByteOrder::Big;
    let mut bytes = vec![0; bits.len() / unit_bits * unit_bytes];
    let mut patches: Vec<Patch> = Vec::new();
    for (index, unit) in bits.chunks_exact(unit_bits).enumerate() {
        for (place, &bit) in (0..unit_bits).rev().zip(unit) {
            let part = if is_big { unit_bytes - 1 - place / 8 } else { place / 8 };
            let (byte, to) = (index * unit_bytes + part, (place % 8) as u8);
            match (bit, patches.last_mut()) {
                (Bit::Fixed(set), _) => bytes[byte] |= (set as u8) << to,
                (Bit::Of(field, from), Some(last))
                    if (last.field, last.byte) == (field.into(), byte)
                        && (last.from, last.to) == (from + 1, to + 1) =>
                {
                    *last = Patch { from, to, mask: last.mask | 1 << to, ..*last };
                }
                (Bit::Of(field, from), _) => {
                    patches.push(Patch { field: field.into(), byte, from, to, mask: 1 << to });
                }
                (Bit::Units(_), _) => {}
            }
        }
    }
    (bytes, patches)
}

/// An encoding with its fields left open, for recognising bytes.
#[derive(Clone, Debug)]
pub struct Template {
    /// Each byte with every field 0, and the bits of it that no field takes.
    bytes: Vec<(u8, u8)>,
    patches: Vec<Patch>,
}

impl Template {
    pub(super) fn new(bits: &[Bit], cpu: &Description) -> Self {
        let (bytes, patches) = lay_out(bits, cpu);
        let mut bytes: Vec<_> = bytes.into_iter().map(|byte| (byte, 0xFF)).collect();
        patches.iter().for_each(|patch| bytes[patch.byte].1 &= !patch.mask);
        Self { bytes, patches }
    }

    /// The number of bytes.
    pub fn length(&self) -> usize {
        self.bytes.len()
    }

    /// Whether it agrees with `bytes` as far as both go.
    pub fn agrees_with(&self, bytes: &[u8]) -> bool {
        bytes.iter().zip(&self.bytes).all(|(byte, (expected, fixed))| byte & fixed == *expected)
    }

    /// The contents and the width of a field in `bytes`, which hold all of the instruction.
    pub fn field(&self, number: usize, bytes: &[u8]) -> (u64, u32) {
        let patches = self.patches.iter().filter(|it| it.field == number);
        patches.fold((0, 0), |(field, width), patch| {
            let bits = u64::from((bytes[patch.byte] & patch.mask) >> patch.to) << patch.from;
            (field | bits, width.max(u32::from(patch.from) + patch.mask.count_ones()))
        })
    }
}
