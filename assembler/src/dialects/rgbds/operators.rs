//! The operators, and what they do to numbers of 32 bits.

use crate::extension::units::*;

pub const ARITHMETIC: Arithmetic = Arithmetic { width: Width::Signed32, truth: 1 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Shared(Binary),
    Divide,
    Modulo,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// `++`, `===` and `!==`, which take strings.
    Join,
    SameText,
    OtherText,
}

/// How tightly the prefix operators bind.
pub const PREFIX_LEVEL: u8 = 10;

impl Operator {
    #[inline(always)]
    pub fn level(self) -> u8 {
        use Binary::*;
        match self {
            Self::Shared(Either) => 1,
            Self::Shared(Both) => 2,
            Self::Shared(Add | Subtract) => 4,
            Self::Shared(And | Or | Xor) => 5,
            Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned => 6,
            Self::Shared(Multiply) | Self::Divide | Self::Modulo => 7,
            Self::Shared(Power) => 11,
            Self::Shared(_) => 3,
            // Only strings stand beside these, so they come before any operator on numbers.
            Self::SameText | Self::OtherText => 12,
            Self::Join => 13,
        }
    }

    #[inline(always)]
    pub fn term(self) -> Term {
        Term::Own(match self {
            Self::Shared(op) => return Term::Binary(op),
            Self::Divide => |left, right| floor_divide(left, right).map(|it| ARITHMETIC.wrap(it)),
            Self::Modulo => |left, right| floor_divide(left, right).map(|it| left - it * right),
            Self::ShiftLeft => |left, right| Ok(shift(left, right)),
            Self::ShiftRight => |left, right| Ok(shift(left, -right)),
            Self::ShiftRightUnsigned => |left, right| Ok(shift(left & 0xFFFF_FFFF, -right)),
            Self::Join | Self::SameText | Self::OtherText => {
                |_, _| Err("this operator takes two strings")
            }
        })
    }
}

fn floor_divide(left: i64, right: i64) -> Result<i64, &'static str> {
    ensure!(right != 0, "division by zero");
    Ok((left * right.signum()).div_euclid(right.abs()))
}

/// Shifts left, or right if the count is negative.
fn shift(value: i64, count: i64) -> i64 {
    ARITHMETIC.wrap(if count < 0 { value >> (-count).min(32) } else { value << count.min(32) })
}

/// The functions of one number that the linker can work out. Each ignores its right side.
pub const BIT_WIDTH: Term = Term::Own(|it, _| Ok(i64::from(32 - (it as u32).leading_zeros())));
pub const TRAILING_ZEROS: Term = Term::Own(|it, _| Ok((it as u32).trailing_zeros().into()));
pub const SIGNED_BYTE: Term = Term::Own(|it, _| Ok((it as i8).into()));
