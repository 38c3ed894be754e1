//! The data directives of all targets.

use super::targets::Family;
use super::{addresses, floats, reading, structures, tools};
use crate::extension::*;

/// The forms of items. These are integers or real numbers as each value is, in the target's order.
pub const PLAIN: u8 = 0;
/// The same with the highest byte first.
pub const BIG: u8 = 1;
/// Always real numbers.
pub const REAL: u8 = 2;
pub const APPLE: u8 = 3;

type Item = (Value, Span);

pub fn data<const BITS: u8, const FORM: u8>(parser: &mut Parser) -> Result<Action> {
    let start = parser.at;
    match repeated_data(parser, BITS, Strings::Bytes)? {
        Action::Space { count, .. } => reserve(parser, count, BITS),
        _ if addresses::is_apart(parser.reader) => Err(not_here(parser.span_from(start))),
        Action::Data { items, .. } if BITS != 8 => {
            let run: Hook = |host, given| store(host, given.exprs, BITS, FORM);
            Ok(Action::Custom { run, arguments: items, text: parser.span_from(start) })
        }
        bytes => Ok(bytes),
    }
}

fn not_here(span: Span) -> Fault {
    Fault::new(span, "a structure, or a segment other than `CODE`, adds nothing to the image")
        .help("only reserve space here, with `?` or `DS`")
}

/// `DC`, which is bytes on Motorola's targets and words on the IM6100.
pub fn constants(parser: &mut Parser) -> Result<Action> {
    match reading(parser.reader).target.family {
        Family::Motorola => return data::<8, PLAIN>(parser),
        Family::Intersil if !addresses::is_apart(parser.reader) => {}
        Family::Intersil => return Err(not_here(parser.operation_span())),
        _ => {
            let message = "`DC` is a directive only of the 68xx and the IM6100";
            return Err(Fault::new(parser.operation_span(), message).help("use `DB`"));
        }
    }
    tools::list(parser, tools::value).map(|items| parser.bytes(&items))
}

/// Reserves as many items as the expression that was read last says.
fn reserve(parser: &mut Parser, count: Expr, bits: u8) -> Result<Action> {
    let count = match bits {
        4 => {
            let rounded = parser.combine(count, Binary::Add, 1);
            parser.combine(rounded, Binary::Divide, 2)
        }
        8 => count,
        _ => parser.combine(count, Binary::Multiply, i64::from(bits / 8)),
    };
    if !reading(parser.reader).structures.is_open() {
        return Ok(Action::Space { bits: 8, count, value: None });
    }
    parser.hook(|host, given| structures::reserve(host, given.exprs[0]), &[count], count.span)
}

/// With a size, a count of 0 aligns to it.
pub fn space<const BITS: u8>(parser: &mut Parser) -> Result<Action> {
    let count = tools::value(parser)?;
    if BITS == 8 {
        return reserve(parser, count, BITS);
    }
    let run: Hook = |host, given| {
        let (count, size) = (host.evaluate_integer(given.exprs[0])?, i64::from(BITS / 8));
        let bytes = if count == Some(0) { size } else { count.unwrap_or(0).saturating_mul(size) };
        let bytes = host.reader().constant(Value::fixed(bytes), given.exprs[0].span);
        match count {
            Some(0) => host.run(Action::Align { to: bytes, value: None }, None, given.body),
            _ => structures::reserve(host, bytes),
        }
    };
    parser.hook(run, &[count], count.span)
}

fn store(host: &mut dyn Host, items: &[Expr], bits: u8, form: u8) -> Result<()> {
    // All are evaluated before any is emitted, so that `$` is the start of the statement.
    let mut values = Vec::with_capacity(items.len());
    for &item in items {
        let value = host.evaluate(item)?;
        flatten(host, (value, item.span), bits, &mut values)?;
    }
    let reader = host.reader();
    let cpu_is_big = reader.description().byte_order == ByteOrder::Big;
    let target = &reading(reader).target;
    let is_big = matches!(form, BIG | APPLE)
        || if target.family == Family::Signetics { target.is_big_endian } else { cpu_is_big };
    if bits == 4 {
        return store_nibbles(host, &values, is_big);
    }
    for (value, span) in values {
        let is_integer = matches!((&value, form), (Value::Number(_), PLAIN | BIG));
        if is_integer && bits <= 64 && is_big == cpu_is_big {
            host.emit(&[value], bits, span)?;
            continue;
        }
        let packed = match bits {
            _ if form == APPLE => floats::apple(as_real(host, &value, span)?),
            _ if !is_integer => floats::binary(as_real(host, &value, span)?, bits),
            80 => floats::decimal(host.integer(&value, span)?.unwrap_or(0)),
            _ => fitted(host.integer(&value, span)?.unwrap_or(0), bits),
        };
        let packed = packed.map_err(|why| Fault::new(span, why))?;
        let mut bytes = packed.to_le_bytes()[..usize::from(bits / 8)].to_vec();
        if is_big {
            bytes.reverse();
        }
        host.charge(16)?;
        host.emit_bytes(&bytes, span)?;
    }
    Ok(())
}

/// Adds the numbers that a value stands for. In single quotes, a string that fits an item is one.
fn flatten(host: &mut dyn Host, (value, span): Item, bits: u8, out: &mut Vec<Item>) -> Result<()> {
    host.charge(8)?;
    match &value {
        Value::Array(array) => {
            array.items.iter().try_for_each(|it| flatten(host, (it.clone(), span), bits, out))?
        }
        Value::Characters(text) if text.chars().count() * 8 <= bits.into() => {
            out.push((Value::fixed(host.integer(&value, span)?.unwrap_or(0)), span));
        }
        Value::Text(text) | Value::Characters(text) => {
            host.charge(text.len() * 8)?;
            let bytes = host.reader().encode(text, span)?;
            out.extend(bytes.into_iter().map(|it| (Value::fixed(it.into()), span)));
        }
        _ => out.push((value, span)),
    }
    Ok(())
}

/// An integer in two's complement, if it fits.
fn fitted(value: i64, bits: u8) -> Result<u128, String> {
    let (min, max) =
        if bits < 64 { (-1 << (bits - 1), (1 << bits) - 1) } else { (i64::MIN, i64::MAX) };
    let misfit = || Encoder::out_of_range(value, min, max, &format!("{bits} bits"));
    (min..=max).contains(&value).then_some(value as u128).ok_or_else(misfit)
}

fn store_nibbles(host: &mut dyn Host, values: &[Item], is_big: bool) -> Result<()> {
    for pair in values.chunks(2) {
        let mut byte = 0;
        for (index, (value, span)) in pair.iter().enumerate() {
            let nibble = fitted(host.integer(value, *span)?.unwrap_or(0), 4)
                .map_err(|why| Fault::new(*span, why))?;
            byte |= (nibble as u8 & 15) << if (index == 0) == is_big { 4 } else { 0 };
        }
        host.emit_bytes(&[byte], pair[0].1)?;
    }
    Ok(())
}
