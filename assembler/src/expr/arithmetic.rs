//! What the operators do to integers. Every result is defined, and the same in every build.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Plus,
    Negate,
    /// The negation of something that is no plain number.
    NegateName,
    Complement,
    Not,
    Low,
    High,
    /// The low 16 bits.
    Word,
    Magnitude,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// A division whose result is a real number.
    Quotient,
    Remainder,
    Power,
    /// Reverses the order of so many of the lowest bits.
    Mirror,
    ShiftLeft,
    ShiftRight,
    /// Shifts zeros in.
    ShiftRightUnsigned,
    Least,
    Greatest,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Logical and. Both sides are evaluated.
    Both,
    /// Logical or. Both sides are evaluated.
    Either,
    /// Joins strings, through the syntax's own operator on them.
    Join,
    /// Logical exclusive or.
    OnlyOne,
}

/// How a number came about, where that decides which fields it fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    #[default]
    None,
    /// By `$W`, so that `DD` emits a word.
    Word,
    /// As a mask such as `~$80`, which fits wherever $80 does.
    Complement,
    /// As `-screen`, which fits a word if `screen` does.
    Negation,
}

impl Unary {
    /// The mark of the result.
    #[inline]
    pub fn mark(self, operand: Mark) -> Mark {
        match self {
            Self::Word => Mark::Word,
            Self::Complement => Mark::Complement,
            Self::NegateName => Mark::Negation,
            Self::Plus if operand != Mark::Word => operand,
            _ => Mark::None,
        }
    }
}

impl Binary {
    /// The mark of the result.
    #[inline(always)]
    pub fn mark(self, left: Mark, right: Mark) -> Mark {
        match (left, self, right) {
            (Mark::None, _, Mark::None) => Mark::None,
            (Mark::Complement, Self::And | Self::Or | Self::Xor, _)
            | (_, Self::And | Self::Or | Self::Xor, Mark::Complement) => Mark::Complement,
            (Mark::Negation, Self::Add | Self::Subtract, _) => Mark::Negation,
            _ => Mark::None,
        }
    }

    pub fn compares(self) -> bool {
        self.level_in_c() == Self::Equal.level_in_c()
    }

    /// How tightly C binds it, except that comparisons come after the bit operators: nobody
    /// writes `x & 1 == 0` for C's meaning.
    pub fn level_in_c(self) -> u8 {
        use Binary::*;
        match self {
            Multiply | Divide | Quotient | Remainder | Power | Mirror => 9,
            Add | Subtract | Join => 8,
            ShiftLeft | ShiftRight | ShiftRightUnsigned | Least | Greatest => 7,
            And => 6,
            Xor => 5,
            Or => 4,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => 3,
            Both => 2,
            Either | OnlyOne => 1,
        }
    }
}

/// The integers of a syntax. Results wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Unsigned16,
    Signed32,
    Signed64,
}

/// A syntax's integers and its value of true.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arithmetic {
    pub width: Width,
    pub truth: i64,
}

impl Arithmetic {
    #[inline(always)]
    pub fn wrap(self, value: i64) -> i64 {
        match self.width {
            Width::Signed64 => value,
            Width::Signed32 => value as i32 as i64,
            Width::Unsigned16 => value & 0xFFFF,
        }
    }

    /// The bits that a number in the source may have.
    pub fn bits(self) -> u32 {
        match self.width {
            Width::Unsigned16 => 16,
            Width::Signed32 => 32,
            Width::Signed64 => 64,
        }
    }

    #[inline(always)]
    pub fn boolean(self, holds: bool) -> i64 {
        if holds { self.truth } else { 0 }
    }

    pub fn unary(self, op: Unary, value: i64) -> i64 {
        self.wrap(match op {
            Unary::Plus => value,
            Unary::Negate | Unary::NegateName => value.wrapping_neg(),
            Unary::Complement => !value,
            Unary::Not => self.boolean(value == 0),
            Unary::Low => value & 0xFF,
            Unary::High => (value >> 8) & 0xFF,
            Unary::Magnitude => value.wrapping_abs(),
            Unary::Word => value & 0xFFFF,
        })
    }

    /// The result, or why there is none.
    #[inline]
    pub fn binary(self, op: Binary, left: i64, right: i64) -> Result<i64, &'static str> {
        use Binary::*;
        Ok(self.wrap(match op {
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            Multiply => left.wrapping_mul(right),
            Join => return Err("only strings can be joined"),
            Power if right < 0 => return Err("the exponent of an integer is negative"),
            // Modulo 2^64, so large an exponent acts as the product of its two halves.
            Power => {
                let high = left.wrapping_pow((right >> 32) as u32);
                high.wrapping_pow(1 << 16)
                    .wrapping_pow(1 << 16)
                    .wrapping_mul(left.wrapping_pow(right as u32))
            }
            Mirror if !(1..=32).contains(&right) => return Err("1 to 32 bits can be mirrored"),
            Mirror => left >> right << right | (left.reverse_bits() as u64 >> (64 - right)) as i64,
            OnlyOne => self.boolean((left != 0) != (right != 0)),
            Divide | Quotient | Remainder if right == 0 => return Err("division by zero"),
            Divide | Quotient => left.wrapping_div(right),
            Remainder => left.wrapping_rem(right),
            ShiftLeft | ShiftRight | ShiftRightUnsigned if right < 0 => {
                return Err("the count of a shift is negative");
            }
            ShiftLeft | ShiftRightUnsigned if right > 63 => 0,
            ShiftRightUnsigned => ((left as u64 & u64::MAX >> (64 - self.bits())) >> right) as i64,
            Least => left.min(right),
            Greatest => left.max(right),
            ShiftLeft => left << right,
            ShiftRight => left >> right.min(63),
            And => left & right,
            Or => left | right,
            Xor => left ^ right,
            Equal => self.boolean(left == right),
            NotEqual => self.boolean(left != right),
            Less => self.boolean(left < right),
            LessOrEqual => self.boolean(left <= right),
            Greater => self.boolean(left > right),
            GreaterOrEqual => self.boolean(left >= right),
            Both => self.boolean(left != 0 && right != 0),
            Either => self.boolean(left != 0 || right != 0),
        }))
    }
}

/// The least multiple of two numbers above 0, or else the largest number that there is.
pub(crate) fn common_multiple(one: i64, other: i64) -> i64 {
    let (mut divisor, mut rest) = (one, other);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (one / divisor).saturating_mul(other)
}
