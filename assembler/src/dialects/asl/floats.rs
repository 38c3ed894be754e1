//! The formats that real numbers are stored in. All results have their highest byte first.

use crate::extension::*;

/// IEEE 754's binary format of so many bits, or the x87's for 80.
pub fn binary(real: f64, bits: u8) -> Result<u128, String> {
    let (exponent_bits, fraction_bits) = match bits {
        16 => (5, 10),
        32 => (8, 23),
        64 => (11, 52),
        80 | 96 => (15, 63),
        128 => (15, 112),
        _ => return Err("a real number does not fit here".into()),
    };
    // AS works with more digits than a double has, and these formats would show them.
    if bits > 64 && real.to_bits() & 0xFF != 0 {
        return Err(format!("{real:?} is not known to the precision of {bits} bits"));
    }
    let bias: i32 = (1 << (exponent_bits - 1)) - 1;
    let (mut exponent, significand) = split(real.abs(), 1 - bias);
    let significand = (significand * 2f64.powi(fraction_bits)).round_ties_even() as u128;
    // The leading bit adds the 1 that a normal number's exponent lacks, and a carry one more.
    exponent += bias - 1;
    let packed = ((exponent as u128) << fraction_bits) + significand;
    let (exponent, sign) = (packed >> fraction_bits, u128::from(real.is_sign_negative()));
    ensure!(exponent < (1 << exponent_bits) - 1, format!("{real:e} is too large for {bits} bits"));
    Ok(match bits {
        80 | 96 => (sign << 15 | exponent) << (bits - 16) | significand,
        _ => sign << (bits - 1) | packed,
    })
}

/// The exponent, not below `least`, and what is left when the power of 2 is divided out.
fn split(mut magnitude: f64, least: i32) -> (i32, f64) {
    if magnitude == 0.0 {
        return (least, 0.0);
    }
    let mut exponent = 0;
    while magnitude >= 2.0 {
        (magnitude, exponent) = (magnitude / 2.0, exponent + 1);
    }
    while magnitude < 1.0 && exponent > least {
        (magnitude, exponent) = (magnitude * 2.0, exponent - 1);
    }
    (exponent, magnitude)
}

/// Rankin and Wozniak's format for the 6502: an exponent and 24 bits in two's complement.
pub fn apple(real: f64) -> Result<u128, String> {
    let (mut exponent, magnitude) = if real == 0.0 { (0, 0.0) } else { split(real.abs(), -128) };
    let mut mantissa = (magnitude.copysign(real) * f64::from(1 << 22)).round() as i32;
    if mantissa == 1 << 23 {
        (mantissa, exponent) = (mantissa / 2, exponent + 1);
    } else if mantissa == -1 << 22 && exponent > -128 {
        (mantissa, exponent) = (mantissa * 2, exponent - 1);
    }
    let exponent = u8::try_from(exponent + 128).map_err(|_| format!("{real:e} is too large"))?;
    Ok(u128::from(exponent) << 24 | (mantissa & 0xFF_FFFF) as u128)
}

/// The x87's packed decimal: a sign byte and 18 digits.
pub fn decimal(value: i64) -> Result<u128, String> {
    let digits = value.unsigned_abs().to_string();
    let packed = u128::from_str_radix(&digits, 16).ok().filter(|_| digits.len() <= 18);
    let packed = packed.ok_or_else(|| format!("{value} has more than 18 digits"))?;
    Ok(u128::from(value < 0) << 79 | packed)
}
