//! The kinds of number that an operand can be, and how each is stored in a field.

use super::formula::{Formula, Scope};
use super::scanner::{Parsed, Scanner};
use crate::cpu::{Encoder, Problem, ProblemKind};

/// How far beyond either end of memory a target may lie. Further out it is rather a wrong number.
const OVERHANG: i64 = 0x100;

/// A field holds `(operand - origin) / step`, where the difference is within `min..=max`. Being
/// no more than that, it can be read backwards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ValueKind {
    /// How forms show it.
    pub name: String,
    pub min: i64,
    pub max: i64,
    pub origin: Option<Formula>,
    pub step: i64,
    /// The size of the aligned block of addresses that the difference wraps within, or 0. Without
    /// an origin, an operand just below it stands for a negative one.
    pub wrap: i64,
    /// Whether it is the address of code.
    pub is_target: bool,
    what: Option<String>,
    help: Option<String>,
}

impl ValueKind {
    pub fn new(name: impl Into<String>, min: i64, max: i64) -> Self {
        let name = name.into();
        let (origin, what, help) = (None, None, None);
        Self { name, min, max, origin, step: 1, wrap: 0, is_target: false, what, help }
    }

    /// Reads `MIN..MAX`.
    pub fn parse_range(name: &str, text: &mut Scanner) -> Parsed<Self> {
        let start = text.start();
        let min = text.number()?;
        text.expect("..")?;
        let max = text.number()?;
        if min > max {
            return Err(text.fault(start, "this range is empty: the lower limit comes first"));
        }
        Ok(Self::new(name, min, max))
    }

    /// Reads a range and its options.
    pub fn parse(
        name: &str,
        text: &mut Scanner,
        lookup: &dyn Fn(&str) -> Option<Formula>,
    ) -> Parsed<Self> {
        let mut kind = Self::parse_range(name, text)?;
        while !text.is_done() && text.peek() != b'"' {
            let mut before = *text;
            match text.name() {
                "from" => kind.origin = Some(Formula::parse(text, lookup)?),
                "step" => kind.step = text.number_in(1, 1 << 32)?,
                "target" => kind.is_target = true,
                "wrap" => {
                    kind.wrap = text.number_in(2, 1 << 32)?;
                    if kind.wrap.count_ones() != 1 {
                        return Err(text.fault(before.start(), "`wrap` takes a power of two"));
                    }
                }
                _ => return Err(before.expected("`from`, `step`, `wrap`, `target` or a text")),
            }
        }
        kind.what = text.string()?.map(Into::into);
        kind.help = text.string()?.map(Into::into);
        Ok(kind)
    }

    /// The width of the narrowest field that holds it.
    pub fn bits(&self) -> u32 {
        let (min, max) = (self.min / self.step, self.max / self.step);
        let unsigned = 64 - max.max(0).leading_zeros();
        let signed = if min < 0 { 65 - min.leading_ones() } else { 0 };
        unsigned.max(signed)
    }

    /// Whether it takes every operand that `other` takes.
    pub fn covers(&self, other: &Self) -> bool {
        (&self.origin, self.wrap) == (&other.origin, other.wrap)
            && other.step % self.step == 0
            && self.min <= other.min
            && self.max >= other.max
    }

    /// What the field holds for this operand, if it can.
    #[inline(always)]
    pub fn store(&self, operand: i64, scope: &mut Scope) -> Option<i64> {
        let offset = match &self.origin {
            None => match scope.encoder.fit(operand, self.min, self.max) {
                Some(offset) => offset,
                None => self.as_negative(operand)?,
            },
            Some(origin) => match self.offset(operand, origin, scope) {
                Some(offset) if offset >= self.min && offset <= self.max => offset,
                _ => return None,
            },
        };
        if self.step == 1 {
            return Some(offset);
        }
        if offset % self.step == 0 { Some(offset / self.step) } else { None }
    }

    fn as_negative(&self, operand: i64) -> Option<i64> {
        let negative = operand.checked_sub(self.wrap).filter(|_| operand >= 0)?;
        (self.min..=self.max.min(-1)).contains(&negative).then_some(negative)
    }

    /// The way from the origin to the operand; nothing if that is outside the block to wrap in.
    fn offset(&self, operand: i64, origin: &Formula, scope: &mut Scope) -> Option<i64> {
        let offset = operand.saturating_sub(origin.evaluate(scope)?);
        if self.wrap == 0 {
            return Some(offset);
        }
        let is_near = offset >= self.min && offset <= self.max;
        if (operand ^ scope.encoder.address()) & -self.wrap != 0 {
            // `$-30` may come out just beyond memory, where it names no other block's address.
            let top = scope.table.description.address_limit as i64;
            let overhangs =
                (-OVERHANG..0).contains(&operand) || (top..top + OVERHANG).contains(&operand);
            return (is_near && overhangs).then_some(offset);
        }
        if is_near {
            return Some(offset);
        }
        let half = self.wrap / 2;
        Some((offset.wrapping_add(half) & (self.wrap - 1)) - half)
    }

    /// The operand that a field of `width` bits stands for.
    pub fn restore(&self, field: u64, width: u32, scope: &mut Scope) -> Option<i64> {
        if self.origin.is_none() && self.min == self.max {
            return Some(self.min);
        }
        let [min, max, step] = [self.min, self.max, self.step].map(i128::from);
        let mut offset = i128::from(field) * step;
        if offset < min || offset > max {
            // The bits above the field are a sign, or are implied by the range.
            offset = min + (offset - min).rem_euclid(step << width.min(64));
        }
        let offset = (offset <= max).then_some(offset as i64)?;
        let Some(origin) = &self.origin else { return Some(offset) };
        let operand = origin.evaluate(scope)?.checked_add(offset)?;
        Some(match self.wrap {
            0 => operand,
            wrap => scope.encoder.address() & -wrap | operand & (wrap - 1),
        })
    }

    /// Why [`store`](Self::store) refused the value with the number `index`.
    pub fn refusal(&self, index: usize, operand: i64, scope: &mut Scope) -> Problem {
        let (kind, message) = match &self.origin {
            None if scope.encoder.fit(operand, self.min, self.max).is_some() => {
                (ProblemKind::Error, format!("{operand} is not a multiple of {}", self.step))
            }
            None => {
                let what = self.what.as_deref().unwrap_or("this operand");
                (ProblemKind::Error, Encoder::out_of_range(operand, self.min, self.max, what))
            }
            Some(origin) => self.refusal_from(origin, operand, scope),
        };
        Problem { kind, operand: Some(index), message, help: self.help.clone() }
    }

    fn refusal_from(
        &self,
        origin: &Formula,
        operand: i64,
        scope: &mut Scope,
    ) -> (ProblemKind, String) {
        let Self { min, max, step, .. } = *self;
        let placed =
            if origin.reads_address() { ProblemKind::Placement } else { ProblemKind::Error };
        let outside = |what: &str, first: i64, last: i64| {
            let [operand, first, last] = [operand, first, last].map(address);
            format!("{operand} is outside {what}, {first} to {last}")
        };
        match self.offset(operand, origin, scope) {
            None => {
                let first = scope.encoder.address() & -self.wrap;
                let last = first + (self.wrap - 1);
                (placed, outside("the addresses that can be reached from here", first, last))
            }
            Some(offset) if (min..=max).contains(&offset) => {
                let operand = address(operand);
                (placed, format!("the offset of {operand}, {offset}, is not a multiple of {step}"))
            }
            Some(offset) if min < 0 => {
                let excess = offset.abs_diff(offset.clamp(min, max));
                let unit = if scope.encoder.unit_bits == 8 { "byte" } else { "word" };
                let plural = if excess == 1 { "" } else { "s" };
                let what = self.what.as_deref().unwrap_or("this instruction");
                let message = format!(
                    "{} is {excess} {unit}{plural} out of range: the distance is {offset}, and \
                     {what} reaches {min} to {max}",
                    address(operand)
                );
                (ProblemKind::Error, message)
            }
            Some(_) => {
                let origin = origin.evaluate(scope).unwrap_or(0);
                let what = self.what.as_deref().unwrap_or("the reach of this instruction");
                (placed, outside(what, origin.saturating_add(min), origin.saturating_add(max)))
            }
        }
    }
}

fn address(value: i64) -> String {
    if value < 0 { value.to_string() } else { format!("${value:04X}") }
}
