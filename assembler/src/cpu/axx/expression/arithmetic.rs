//! What the operators do. axx's integers have no bounds, so one that outgrows ours is an error.

use super::{Binary, Unary};

/// A value. Reals arise only inside `!F` and `!D` captures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Real(f64),
}

/// A result, or why there is none.
pub type Outcome<T> = Result<T, &'static str>;

const TOO_WIDE: &str = "a value does not fit in 128 bits";
const ZERO_DIVISOR: &str = "division by zero";

impl Number {
    pub fn integer(self) -> Outcome<i128> {
        match self {
            Self::Integer(value) => Ok(value),
            Self::Real(value) if value.abs() < i128::MAX as f64 => Ok(value as i128),
            Self::Real(_) => Err(TOO_WIDE),
        }
    }

    pub fn is_zero(self) -> bool {
        matches!(self, Self::Integer(0) | Self::Real(0.0))
    }

    fn real(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Real(value) => value,
        }
    }
}

pub fn unary(operator: Unary, value: Number) -> Outcome<Number> {
    Ok(Number::Integer(match (operator, value) {
        (Unary::Negate, Number::Real(real)) => return Ok(Number::Real(-real)),
        (Unary::Negate, Number::Integer(integer)) => integer.checked_neg().ok_or(TOO_WIDE)?,
        (Unary::Complement, _) => !value.integer()?,
        (Unary::BitLength, _) => (128 - value.integer()?.unsigned_abs().leading_zeros()).into(),
        (Unary::Not, _) => value.is_zero().into(),
        (Unary::Single, _) => {
            let single = one_nan(value.real()) as f32;
            if single.is_infinite() && value.real().is_finite() {
                return Err("a real does not fit in single precision");
            }
            single.to_bits().into()
        }
        (Unary::Double, _) => one_nan(value.real()).to_bits().into(),
    }))
}

/// The bits of a computed NaN differ between hosts, and an image must not.
fn one_nan(real: f64) -> f64 {
    if real.is_nan() { f64::from_bits(0x7ff8 << 48) } else { real }
}

pub fn binary(operator: Binary, left: Number, right: Number) -> Outcome<Number> {
    match (left, right) {
        (Number::Integer(left), Number::Integer(right)) if operator != Binary::DivideReals => {
            Ok(Number::Integer(integers(operator, left, right)?))
        }
        _ => reals(operator, left, right),
    }
}

fn integers(operator: Binary, left: i128, right: i128) -> Outcome<i128> {
    use Binary::*;
    let result = match operator {
        Divide | DivideDown | DivideReals | Modulo if right == 0 => return Err(ZERO_DIVISOR),
        ShiftLeft | ShiftRight | ShiftBytes if right < 0 => return Err("a shift is negative"),
        Power if right < 0 => return Err("an exponent is negative"),
        // Only 0, 1 and -1 have a power beyond the 128th, and for those its parity decides.
        Power => left.checked_pow(right.min(128 + (right & 1)) as u32),
        Multiply => left.checked_mul(right),
        Divide | DivideReals => left.checked_div(right),
        DivideDown => left.checked_div(right).map(|it| it - i128::from(rounds_up(left, right))),
        Modulo => Some(left.wrapping_rem(right) + if rounds_up(left, right) { right } else { 0 }),
        Add => left.checked_add(right),
        Subtract => left.checked_sub(right),
        ShiftLeft if left == 0 => Some(0),
        ShiftLeft => (right < 128 && left << right >> right == left).then(|| left << right),
        ShiftRight => Some(left >> right.min(127)),
        ShiftBytes => Some(left >> right.saturating_mul(8).min(127)),
        And => Some(left & right),
        Or => Some(left | right),
        Xor => Some(left ^ right),
        SignExtend if right <= 0 => Some(0),
        SignExtend => Some(left << (128 - right.min(128)) >> (128 - right.min(128))),
        Less => Some((left < right).into()),
        LessOrEqual => Some((left <= right).into()),
        Greater => Some((left > right).into()),
        GreaterOrEqual => Some((left >= right).into()),
        Equal => Some((left == right).into()),
        NotEqual => Some((left != right).into()),
        Both => Some((left != 0 && right != 0).into()),
        Either => Some((left != 0 || right != 0).into()),
        AndThen => Some(if left == 0 { left } else { right }),
        OrElse => Some(if left != 0 { left } else { right }),
    };
    result.ok_or(TOO_WIDE)
}

/// Whether dividing towards zero gives more than dividing downwards.
fn rounds_up(left: i128, right: i128) -> bool {
    left.wrapping_rem(right) != 0 && (left < 0) != (right < 0)
}

fn reals(operator: Binary, left: Number, right: Number) -> Outcome<Number> {
    use Binary::*;
    let (x, y) = (left.real(), right.real());
    let truth = |holds: bool| Ok(Number::Integer(holds.into()));
    Ok(Number::Real(match operator {
        Divide | DivideDown | DivideReals | Modulo if y == 0.0 => return Err(ZERO_DIVISOR),
        Power => x.powf(y),
        Multiply => x * y,
        Divide | DivideReals => x / y,
        DivideDown => (x / y).floor(),
        Modulo if x % y != 0.0 && (x < 0.0) != (y < 0.0) => x % y + y,
        Modulo => x % y,
        Add => x + y,
        Subtract => x - y,
        Less => return truth(x < y),
        LessOrEqual => return truth(x <= y),
        Greater => return truth(x > y),
        GreaterOrEqual => return truth(x >= y),
        Equal => return truth(x == y),
        NotEqual => return truth(x != y),
        Both | AndThen => return truth(x != 0.0 && y != 0.0),
        Either | OrElse => return truth(x != 0.0 || y != 0.0),
        ShiftLeft | ShiftRight | ShiftBytes | And | Or | Xor | SignExtend => {
            return Ok(Number::Integer(integers(operator, left.integer()?, right.integer()?)?));
        }
    }))
}
