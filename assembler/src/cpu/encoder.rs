//! What a core sees and does while it encodes one instruction.

use super::{ByteOrder, Description};
use crate::expr::Mark;

/// The value of one expression in an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operand {
    /// The number, unless it depends on a symbol that has no value yet.
    pub value: Option<i64>,
    /// Whether it uses a symbol that is defined further down.
    pub looks_ahead: bool,
}

/// The least and the most clock cycles that an instruction takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cycles {
    /// With no branch taken, no page crossed and no repeat.
    pub min: u16,
    /// With every penalty.
    pub max: u16,
}

/// Something wrong with an instruction's values. It counts only in the last pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// How it counts.
    pub kind: ProblemKind,
    /// The number of the value at fault, or nothing for the whole instruction.
    pub operand: Option<usize>,
    /// The cause, with the value and its limit.
    pub message: String,
    /// The cure.
    pub help: Option<String>,
}

/// The kinds of [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProblemKind {
    /// An error.
    Error,
    /// An error that depends on exactly where code lies, such as a jump to another page. It is not
    /// shown beside other errors, since a bad line moves all that follows it.
    Placement,
    /// A warning with this name, which is one of the description's.
    Warning(String),
}

/// An instruction's values and address, and the place for its units.
#[derive(Debug, Default)]
pub struct Encoder {
    pub(crate) operands: Vec<Operand>,
    /// The values that have a mark.
    marked: Vec<(i64, Mark)>,
    /// Whether a mark also makes a value fit a field without a sign. That waits until nothing else
    /// fits, since a mask that is cut to a byte would otherwise choose the zero page.
    pub(crate) is_last_resort: bool,
    pub(crate) address: i64,
    pub(crate) address_was_read: bool,
    /// A label, data or a move stands before the instruction, so it may be reached from elsewhere.
    pub(crate) is_entry: bool,
    /// All bytes of the pass, so that an instruction's need not be copied.
    pub(crate) bytes: Vec<u8>,
    pub(crate) cycles: Option<Cycles>,
    pub(crate) problems: Vec<Problem>,
    pub(crate) wraps_at_16_bits: bool,
    pub(crate) unit_bits: u32,
    pub(crate) byte_order: ByteOrder,
}

impl Encoder {
    /// An encoder for one instruction outside an assembly, as a disassembler or a test needs it.
    pub fn new(cpu: &Description, address: i64, operands: Vec<Operand>) -> Self {
        let (unit_bits, byte_order) = (cpu.unit_bits, cpu.byte_order);
        Self { operands, address, unit_bits, byte_order, ..Self::default() }
    }

    /// The bytes, the cycles and the problems of the instruction.
    pub fn finish(self) -> (Vec<u8>, Option<Cycles>, Vec<Problem>) {
        (self.bytes, self.cycles, self.problems)
    }

    #[inline(always)]
    pub(crate) fn clear_operands(&mut self) {
        self.operands.clear();
        self.marked.clear();
    }

    #[inline(always)]
    pub(crate) fn push_operand(&mut self, operand: Operand, mark: Mark) {
        self.operands.push(operand);
        if !matches!(mark, Mark::None) {
            self.marked.extend(operand.value.map(|value| (value, mark)));
        }
    }

    /// The instruction's values, in source order.
    #[inline(always)]
    pub fn operands(&self) -> &[Operand] {
        &self.operands
    }

    /// The value with this number, if it is known yet.
    #[inline(always)]
    pub fn value(&self, index: usize) -> Option<i64> {
        self.operands[index].value
    }

    /// The run address of the instruction.
    #[inline(always)]
    pub fn address(&mut self) -> i64 {
        self.address_was_read = true;
        self.address
    }

    /// The number that `value` stands for in the range `min..=max`, if any. That is `value`
    /// itself, with three exceptions. Where arithmetic wraps at 16 bits, FFFFh also stands for -1.
    /// An operand such as `~$80` stands for 7Fh in a byte, and one such as `-screen` wraps in a word.
    #[inline(always)]
    pub fn fit(&self, value: i64, min: i64, max: i64) -> Option<i64> {
        if value >= min && value <= max {
            return Some(value);
        }
        let marked = self.marked.iter().find(|it| it.0 == value);
        let marked = marked.filter(|_| min < 0 || self.is_last_resort);
        self.wrap(value, marked.map_or(Mark::None, |it| it.1), min, max)
    }

    /// The same for a value with this mark that is outside the range.
    pub(crate) fn wrap(&self, value: i64, mark: Mark, min: i64, max: i64) -> Option<i64> {
        let is_wrapped = self.wraps_at_16_bits && (0..0x1_0000).contains(&value);
        let negative = if is_wrapped { value - 0x1_0000 } else { value };
        let is_whole_field = min <= 0 && max > 0 && max & max.wrapping_add(1) == 0;
        let original = match mark {
            _ if negative >= 0 => return None,
            _ if (min..=max).contains(&negative) => return Some(negative),
            Mark::Complement => !negative,
            Mark::Negation if max > 0xFF => negative.checked_neg()?,
            _ => return None,
        };
        (is_whole_field && original <= max).then_some(negative & max)
    }

    /// The value with this number, or `min` while it is unknown. One outside `min..=max` is
    /// reported, as not fitting `what` ("a byte").
    pub fn value_in(&mut self, index: usize, min: i64, max: i64, what: &str) -> i64 {
        let Some(value) = self.value(index) else { return min.max(0).min(max) };
        self.fit(value, min, max).unwrap_or_else(|| {
            self.error(Some(index), Self::out_of_range(value, min, max, what));
            min
        })
    }

    /// The usual words for a value that is outside its limits.
    pub fn out_of_range(value: i64, min: i64, max: i64, what: &str) -> String {
        let hex = if value > 9 { format!(" (${value:X})") } else { String::new() };
        format!("{value}{hex} does not fit in {what}, which holds {min} to {max}")
    }

    /// Emits the low bits of `value` as one unit.
    #[inline(always)]
    pub fn emit(&mut self, value: i64) {
        if self.unit_bits == 8 { self.bytes.push(value as u8) } else { self.emit_wide(value) }
    }

    /// The bits of `value` that one unit holds.
    pub(crate) fn unit_of(&self, value: i64) -> u64 {
        value as u64 & (u64::MAX >> 64u32.saturating_sub(self.unit_bits).min(63))
    }

    /// One unit, as an image of this CPU stores it.
    pub(crate) fn stored(&self, value: i64) -> Vec<u8> {
        let mut encoder =
            Self { unit_bits: self.unit_bits, byte_order: self.byte_order, ..Self::default() };
        encoder.emit(value);
        encoder.bytes
    }

    fn emit_wide(&mut self, value: i64) {
        let unit = self.unit_of(value);
        let count = self.unit_bits.div_ceil(8);
        for index in 0..count {
            let part = if self.byte_order == ByteOrder::Big { count - 1 - index } else { index };
            self.bytes.push(unit.checked_shr(part * 8).unwrap_or(0) as u8);
        }
    }

    /// Emits the low bits of `value` as `count` units, in the CPU's order.
    #[inline]
    pub fn emit_units(&mut self, value: i64, count: u32) {
        let mut index = 0;
        while index < count {
            let part = match self.byte_order {
                ByteOrder::Little => index,
                ByteOrder::Big => count - 1 - index,
            };
            let shift = part * self.unit_bits;
            self.emit(value >> if shift > 63 { 63 } else { shift });
            index += 1;
        }
    }

    /// Emits whole units that are already in the form that an image stores.
    #[inline(always)]
    pub fn emit_bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// States the instruction's clock cycles.
    #[inline(always)]
    pub fn set_cycles(&mut self, cycles: Cycles) {
        self.cycles = Some(cycles);
    }

    /// Reports an error in the value with this number, or in the whole instruction.
    pub fn error(&mut self, operand: Option<usize>, message: impl Into<String>) {
        let message = message.into();
        self.report(Problem { kind: ProblemKind::Error, operand, message, help: None });
    }

    /// Reports a problem together with its cure.
    pub(crate) fn advise(&mut self, kind: ProblemKind, at: Option<usize>, why: &str, cure: &str) {
        self.report(Problem { kind, operand: at, message: why.into(), help: Some(cure.into()) });
    }

    /// Reports any kind of problem.
    pub fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}
