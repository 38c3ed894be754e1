//! ASM80's data directives.

use super::expression::whole;
use crate::extension::*;

pub const BYTES: Directive = Directive::new(|p| repeated_data(p, 8, Strings::Bytes));
pub const WORDS: Directive = Directive::new(|p| repeated_data(p, 16, Strings::Number));
pub const LONGS: Directive = Directive::new(|p| repeated_data(p, 32, Strings::Number));

pub const SINGLES: Directive = Directive::new(|p| hooked(p, emit_reals::<32>));
pub const DOUBLES: Directive = Directive::new(|p| hooked(p, emit_reals::<64>));
pub const SPECTRUM_REALS: Directive = Directive::new(|p| hooked(p, emit_reals::<40>));

pub const FCC: Directive = Directive::new(|p| p.list(Parser::delimited_text).map(bytes));
pub const CSTR: Directive = Directive::new(|p| {
    let items = if p.at_end() { p.list_of(&[]) } else { p.list(Parser::expression)? };
    let zero = p.constant(0);
    Ok(bytes(List { end: p.list_of(&[zero]).end, ..items }))
});
pub const PSTR: Directive = Directive::new(|p| {
    hooked(p, |host, given| {
        let bytes = byte_values(host, given.exprs)?;
        host.emit(&[Value::fixed(bytes.len() as i64)], 8, given.text)?;
        host.emit(&bytes, 8, given.text)
    })
});
pub const ISTR: Directive = Directive::new(|p| hooked(p, emit_with_end_mark));

/// `FILL value, count`.
pub const FILL: Directive = Directive::new(|p| {
    let value = Some(p.expression()?);
    p.expect(b',')?;
    Ok(Action::Space { bits: 8, count: p.expression()?, value })
});

fn bytes(items: List) -> Action {
    Action::Data { size: DataSize::Bits(8), items, strings: Strings::Bytes }
}

fn hooked(parser: &mut Parser, run: Hook) -> Result<Action> {
    let start = parser.at;
    let arguments = parser.list(whole)?;
    Ok(Action::Custom { run, arguments, text: parser.span_from(start) })
}

/// The items, with a number for each byte of a string.
fn byte_values(host: &mut dyn Host, items: &[Expr]) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for &item in items {
        match host.evaluate(item)? {
            Value::Text(text) => {
                host.charge(text.len() * 4)?;
                let bytes = host.reader().encode(&text, item.span)?;
                values.extend(bytes.into_iter().map(|it| Value::fixed(it.into())));
            }
            other => values.push(other),
        }
    }
    Ok(values)
}

/// Bit 7 is set in the last byte and in no other.
fn emit_with_end_mark(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let mut bytes = byte_values(host, exprs)?;
    // The higher bits stay, so that a value which is no byte is still an error.
    let last = bytes.len().saturating_sub(1);
    for (index, byte) in bytes.iter_mut().enumerate() {
        let (op, mask) = if index == last { (Binary::Or, 0x80) } else { (Binary::And, !0x80) };
        *byte = host.apply(op, byte, &Value::fixed(mask), text)?;
    }
    host.emit(&bytes, 8, text)
}

fn emit_reals<const BITS: u8>(host: &mut dyn Host, Given { exprs, .. }: Given) -> Result<()> {
    let mut values = Vec::with_capacity(exprs.len());
    for &item in exprs {
        let value = host.evaluate(item)?;
        let real = as_real(host, &value, item.span)?;
        let encoded = match BITS {
            32 => Some(real as f32).filter(|it| it.is_finite()).map(|it| it.to_bits().into()),
            40 => spectrum_real(real),
            _ => Some(real.to_bits()),
        };
        let Some(encoded) = encoded else {
            bail!(item.span, "{real:e} is too large for this format")
        };
        values.push(Value::fixed(encoded as i64));
    }
    host.emit(&values, BITS, exprs[0].span)
}

/// The ZX Spectrum's five bytes, first byte lowest: an exponent, and 32 bits of mantissa whose
/// leading 1 gives way to the sign.
fn spectrum_real(real: f64) -> Option<u64> {
    let bits = real.to_bits();
    let exponent = (bits >> 52 & 0x7FF) as i64 - 1022 + 128;
    if exponent < 1 {
        return Some(0);
    }
    let mantissa = (bits >> 21) as u32 & 0x7FFF_FFFF | u32::from(real < 0.0) << 31;
    Some(u64::from(u8::try_from(exponent).ok()?) | u64::from(mantissa.swap_bytes()) << 8)
}
