//! What can be told of an expression on its line: whether it is constant, and its address size.

use super::symbols::Symbols;
use super::{ARITHMETIC, Assembler, segments};
use crate::extension::units::*;

/// How many symbols may each be defined by the next while one has no value. The linker has as many.
const DEEPEST: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Size {
    Unknown,
    ZeroPage,
    Absolute,
    Far,
    Long,
}

impl Size {
    #[inline(always)]
    pub fn of(value: i64) -> Self {
        match value {
            0..=0xFF => Self::ZeroPage,
            0x100..=0xFFFF => Self::Absolute,
            0x1_0000..=0xFF_FFFF => Self::Far,
            _ => Self::Long,
        }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            _ if self as u8 > other as u8 => self,
            _ => other,
        }
    }
}

/// A number that only the linker knows.
#[derive(Clone, Copy, PartialEq)]
enum Anchor {
    Fragment(u32),
    Import(SymbolId),
}

#[derive(Clone, Copy)]
pub struct Study {
    pub size: Size,
    /// Whether the expression is `value` plus multiples of the anchors. Nothing else has a value.
    is_linear: bool,
    value: i64,
    /// Each with its factor. One whose factor is 0 is unused.
    anchors: [(Anchor, i32); 2],
}

impl Study {
    #[inline(always)]
    fn number(value: i64) -> Self {
        Self {
            size: Size::of(value),
            is_linear: true,
            value,
            anchors: [(Anchor::Fragment(0), 0); 2],
        }
    }

    #[inline(always)]
    fn anchored(anchor: Anchor, value: i64, size: Size) -> Self {
        Self { size, is_linear: true, value, anchors: [(anchor, 1), (anchor, 0)] }
    }

    #[inline(always)]
    fn opaque(size: Size) -> Self {
        Self { size, is_linear: false, ..Self::number(0) }
    }

    #[inline(always)]
    pub fn constant(&self) -> Option<i64> {
        if self.is_linear && self.anchors[0].1 == 0 && self.anchors[1].1 == 0 {
            Some(self.value)
        } else {
            None
        }
    }

    /// Whether nothing further down can change it.
    pub fn is_settled(&self) -> bool {
        self.is_linear
    }

    /// The fragment and the offset, if it is an address.
    pub fn address(&self) -> Option<(u32, i64)> {
        match self.anchors {
            [(Anchor::Fragment(it), 1), (_, 0)] | [(_, 0), (Anchor::Fragment(it), 1)]
                if self.is_linear =>
            {
                Some((it, self.value))
            }
            _ => None,
        }
    }

    /// It plus a multiple of another, if that is linear.
    fn plus(mut self, other: Self, factor: i64) -> Option<Self> {
        self.value = self.value.wrapping_add(other.value.wrapping_mul(factor));
        for (anchor, count) in other.anchors {
            if count != 0 {
                let same = self.anchors.iter().position(|it| it.0 == anchor && it.1 != 0);
                let slot =
                    &mut self.anchors[same.or(self.anchors.iter().position(|it| it.1 == 0))?];
                *slot = (anchor, slot.1.checked_add(count.checked_mul(factor.try_into().ok()?)?)?);
            }
        }
        (self.is_linear && other.is_linear).then_some(self)
    }

    fn unary(self, op: Unary) -> Self {
        let size = match op {
            Unary::Low | Unary::High | Unary::Not => Size::ZeroPage,
            Unary::Word => Size::Absolute,
            _ => self.size,
        };
        let result = match op {
            Unary::Negate => Self::number(0).plus(self, -1),
            _ => self.constant().map(|it| Self::number(ARITHMETIC.unary(op, it))),
        };
        Self { size, ..result.unwrap_or(Self::opaque(size)) }
    }

    fn binary(self, op: Binary, right: Self) -> Self {
        let mut size = self.size.max(right.size);
        let result = match (op, self.constant(), right.constant()) {
            (Binary::Add, ..) => self.plus(right, 1),
            (Binary::Subtract, ..) => self.plus(right, -1),
            (Binary::Multiply, Some(factor), _) => Self::number(0).plus(right, factor),
            (Binary::Multiply, _, Some(factor)) => Self::number(0).plus(self, factor),
            (Binary::Both, Some(0), _) => Some(Self::number(0)),
            (Binary::Either, Some(left), _) if left != 0 => Some(Self::number(1)),
            (_, Some(left), Some(right)) => {
                size = self.size;
                ARITHMETIC.binary(op, left, right).ok().map(Self::number)
            }
            _ => None,
        };
        if op.compares() || matches!(op, Binary::Both | Binary::Either | Binary::OnlyOne) {
            size = Size::ZeroPage;
        }
        Self { size, ..result.unwrap_or(Self::opaque(size)) }
    }
}

struct Student<'a> {
    unit: &'a Unit<'a>,
    symbols: &'a Symbols,
}

/// Studies some of the unit's terms.
#[inline]
pub fn study(a: &Assembler, terms: List) -> Result<Study> {
    let student = Student { unit: &a.unit, symbols: &a.symbols };
    let mut study = student.formula(terms, 0)?;
    if let Some(value) = study.constant() {
        study.size = study.size.max(Size::of(value));
    } else if study.is_linear {
        // What is added to a label does not count.
        study.size = student.size_of(study.anchors[0]).max(student.size_of(study.anchors[1]));
    }
    Ok(study)
}

impl Student<'_> {
    #[inline(always)]
    fn size_of(&self, (anchor, factor): (Anchor, i32)) -> Size {
        match anchor {
            _ if factor == 0 => Size::ZeroPage,
            Anchor::Fragment(fragment) => segments::size(self.unit, fragment),
            Anchor::Import(id) => self.symbols.get(id).size,
        }
    }

    #[inline(always)]
    fn formula(&self, terms: List, depth: u32) -> Result<Study> {
        match self.unit.object.terms.as_slice()[terms.start as usize] {
            first if terms.len() == 1 => self.leaf(first, depth),
            _ => self.operations(terms, depth),
        }
    }

    fn operations(&self, terms: List, depth: u32) -> Result<Study> {
        self.unit.spend(terms.len())?;
        // The value on top is kept apart, so most expressions need no memory for the others.
        let (mut top, mut second, mut below) = (None::<Study>, None::<Study>, Vec::new());
        for &term in &self.unit.object.terms[terms.range()] {
            top = match term {
                Term::Number(_) | Term::Symbol(_) | Term::Address { .. } => {
                    below.extend(std::mem::replace(&mut second, top));
                    Some(self.leaf(term, depth)?)
                }
                Term::Unary(op) => top.map(|it| it.unary(op)),
                Term::Binary(op) => std::mem::replace(&mut second, below.pop())
                    .zip(top)
                    .map(|it| it.0.binary(op, it.1)),
                _ => top.map(|it| Study::opaque(it.size)),
            };
        }
        Ok(top.unwrap_or(Study::opaque(Size::Unknown)))
    }

    #[inline(always)]
    fn leaf(&self, term: Term, depth: u32) -> Result<Study> {
        match term {
            Term::Number(value) => Ok(Study::number(value)),
            Term::Address { fragment, offset } => Ok(Study::anchored(
                Anchor::Fragment(fragment),
                offset,
                segments::size(self.unit, fragment),
            )),
            Term::Symbol(id) => self.symbol(id, depth),
            _ => Ok(Study::opaque(Size::Unknown)),
        }
    }

    fn symbol(&self, id: SymbolId, depth: u32) -> Result<Study> {
        let (symbol, entry) =
            (&self.unit.object.symbols.as_slice()[id as usize], self.symbols.get(id));
        let size = entry.size;
        Ok(match symbol.meaning {
            Meaning::Number(value) => Study { size, ..Study::number(value) },
            Meaning::Address { fragment, offset } => {
                Study::anchored(Anchor::Fragment(fragment), offset, size)
            }
            Meaning::Formula(_) if depth >= DEEPEST => {
                let name = quoted(self.unit.object.names.text(symbol.name));
                let message = format!(
                    "{name} is defined by itself, or through more than the limit of {DEEPEST} other symbols"
                );
                return Err(self
                    .unit
                    .fault(message)
                    .maybe_related(symbol.span, "it is defined here"));
            }
            Meaning::Formula(terms) => {
                let study = self.formula(terms, depth + 1)?;
                if matches!(size, Size::Unknown) { study } else { Study { size, ..study } }
            }
            _ if entry.is_import() => Study::anchored(Anchor::Import(id), 0, size),
            _ if matches!(size, Size::Unknown) => {
                Study::opaque(self.symbols.outer_size(id, symbol.name))
            }
            _ => Study::opaque(size),
        })
    }
}
