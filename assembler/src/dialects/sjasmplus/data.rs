//! The data directives that have no like in other syntaxes.

use super::{device, integer_in, operands, saves, within};
use crate::extension::*;

/// The most bytes of one block, which is all the memory that a CPU of sjasmplus has.
const LONGEST: i64 = 0x1_0000;

/// Reads an item of a list of bytes: a string that stands alone, or else an expression. One
/// character between apostrophes is a number.
pub fn item(parser: &mut Parser) -> Result<Expr> {
    let start = parser.at;
    if matches!(parser.peek(), b'"' | b'\'') {
        let (text, mark) = operands::string(parser)?;
        if (parser.at_operand_end() || parser.peek() == b'}') && (mark == b'"' || text.len() != 1) {
            return parser.text_from(start, text);
        }
        parser.at = start;
    }
    parser.expression()
}

/// Reads items with commas between them.
pub fn items(parser: &mut Parser, item: fn(&mut Parser) -> Result<Expr>) -> Result<Vec<Expr>> {
    parser.list(item).map(|list| parser.reader.code.exprs[list.range()].to_vec())
}

pub fn bytes(parser: &mut Parser) -> Result<Action> {
    Ok(Action::Data { size: DataSize::Bits(8), items: parser.list(item)?, strings: Strings::Bytes })
}

/// Reads the items of a directive like `DB`, after the number that is added to each byte.
pub fn text<const HAS_OFFSET: bool>(parser: &mut Parser) -> Result<Vec<Expr>> {
    let offset = if HAS_OFFSET { parser.expression()? } else { parser.constant(0) };
    Ok([vec![offset], items(parser, item)?].concat())
}

/// The bytes of the items, with `add` added to each, and `mark` set in the last of each string.
pub fn item_bytes(host: &mut dyn Host, items: &[Expr], add: i64, mark: u8) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for &item in items {
        match host.evaluate(item)? {
            Value::Text(text) => {
                let mut bytes = host.reader().encode(&text, item.span)?;
                host.charge(bytes.len() * 4)?;
                bytes.iter_mut().for_each(|byte| *byte = byte.wrapping_add(add as u8));
                bytes.last_mut().into_iter().for_each(|last| *last |= mark);
                values.extend(bytes.into_iter().map(|byte| Value::fixed(byte.into())));
            }
            number if add == 0 => values.push(number),
            number => {
                let byte = host.integer(&number, item.span)?.unwrap_or(0);
                within(byte, "a byte", -128, 255).map_err(|why| Fault::new(item.span, why))?;
                values.push(Value::fixed((byte + add) & 0xFF));
            }
        }
    }
    Ok(values)
}

fn offset_bytes(host: &mut dyn Host, arguments: &[Expr], mark: u8) -> Result<Vec<Value>> {
    let offset = integer_in(host, arguments[0], "the offset", -128, 255)?;
    item_bytes(host, &arguments[1..], offset, mark)
}

pub fn plain(host: &mut dyn Host, given: Given) -> Result<()> {
    offset_bytes(host, given.exprs, 0).and_then(|bytes| host.emit(&bytes, 8, given.text))
}

/// The last byte of each string has bit 7 set.
pub fn marked(host: &mut dyn Host, given: Given) -> Result<()> {
    offset_bytes(host, given.exprs, 0x80).and_then(|bytes| host.emit(&bytes, 8, given.text))
}

/// A zero follows the last item.
pub fn terminated(host: &mut dyn Host, given: Given) -> Result<()> {
    plain(host, given).and_then(|()| host.emit_bytes(&[0], given.text))
}

/// The number of bytes comes first.
pub fn counted(host: &mut dyn Host, given: Given) -> Result<()> {
    let length = offset_bytes(host, given.exprs, 0)?.len();
    host.emit(&[Value::fixed(length as i64)], 8, given.text)?;
    plain(host, given)
}

/// `BLOCK length, bytes`: the last byte fills what remains.
pub fn block(parser: &mut Parser) -> Result<Action> {
    let count = parser.expression()?;
    if !parser.eat(b',') {
        return Ok(Action::Space { bits: 8, count, value: None });
    }
    let (start, items) = (parser.at, items(parser, item)?);
    match items[..] {
        [only] if !matches!(parser.reader.code.ops[only.end as usize - 1], Op::Constant(_)) => {
            Ok(Action::Space { bits: 8, count, value: Some(only) })
        }
        _ => parser.hook(filled_block, &[&items[..], &[count]].concat(), parser.span_from(start)),
    }
}

fn filled_block(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let (items, count) = exprs.split_at(exprs.len() - 1);
    let bytes = item_bytes(host, items, 0, 0)?;
    let length = integer_in(host, count[0], "the length", bytes.len() as i64, LONGEST)?;
    host.emit(&padded(bytes, length as usize), 8, text)
}

/// The bytes, with the last one or else 0 repeated up to this length.
pub fn padded(mut bytes: Vec<Value>, length: usize) -> Vec<Value> {
    bytes.resize(length, bytes.last().cloned().unwrap_or(Value::fixed(0)));
    bytes
}

/// The multiple of an `ALIGN`.
pub fn alignment(host: &mut dyn Host, given: Option<Expr>) -> Result<i64> {
    let Some(given) = given else { return Ok(4) };
    let multiple = integer_in(host, given, "the multiple", 1, 0x8000)?;
    ensure!(multiple.count_ones() == 1, given.span, "{multiple} is not a power of two");
    Ok(multiple)
}

pub fn align(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let multiple = alignment(host, exprs.first().copied())?;
    let to = host.reader().single(Op::Number(multiple), text);
    match exprs.get(1).copied() {
        None if device::keeps_memory(host) => {
            host.relocate(Move::Align { is_written: false }, [Some(to), None], text)
        }
        value => host.run(Action::Align { to, value }, None, text),
    }
}

/// `DG`: a character for each bit, of which `-`, `.` and `_` are 0.
pub fn graphics(host: &mut dyn Host, given: Given) -> Result<()> {
    let written = host.written(given.text);
    let unquoted = ['"', '\''].iter().find_map(|&it| written.strip_prefix(it)?.strip_suffix(it));
    let bits: Vec<u8> =
        unquoted.unwrap_or(written).bytes().filter(|it| !it.is_ascii_whitespace()).collect();
    if !bits.len().is_multiple_of(8) || !bits.is_ascii() {
        bail!(given.text, "each byte needs eight ASCII characters");
    }
    let byte =
        |bits: &[u8]| bits.iter().fold(0, |byte, it| byte << 1 | u8::from(!b"-._".contains(it)));
    host.emit_bytes(&bits.chunks(8).map(byte).collect::<Vec<_>>(), given.text)
}

/// `DH`: two hexadecimal digits for each byte.
pub fn hexadecimal(host: &mut dyn Host, given: Given) -> Result<()> {
    let written = host.written(given.text).as_bytes();
    let (mut bytes, mut at) = (Vec::with_capacity(written.len() / 2), 0);
    let digit = |it: u8| (it & 15) + 9 * (it >> 6);
    while at < written.len() {
        if let [high, low, ..] = written[at..]
            && high.is_ascii_hexdigit()
            && low.is_ascii_hexdigit()
        {
            bytes.push(digit(high) << 4 | digit(low));
            at += 1;
        } else if !matches!(written[at], b' ' | b'\t' | b',' | b'"' | b'\'') {
            let start = given.text.start + at as u32;
            bail!(Span { start, ..given.text }, "expected two hexadecimal digits");
        }
        at += 1;
    }
    host.emit_bytes(&bytes, given.text)
}

/// `INCBIN file, offset, length`.
pub fn include_binary(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let name = host.evaluate_text(exprs[0])?;
    let file = host.read_file(&name, exprs[0].span)?;
    include_part(host, &file, &exprs[1..], text)
}

/// Emits the part of a file that an offset and a length give. Negative ones count from its end.
pub fn include_part(host: &mut dyn Host, file: &[u8], bounds: &[Expr], text: Span) -> Result<()> {
    let size = file.len() as i64;
    let mut bound =
        |index| saves::given(bounds, index).map(|it| host.evaluate_integer(it)).transpose();
    let (offset, length) = match (bound(0)?, bound(1)?) {
        (Some(None), _) | (_, Some(None)) => return Ok(()),
        (offset, length) => (offset.flatten().unwrap_or(0), length.flatten()),
    };
    let start = if offset < 0 { size + offset } else { offset };
    let end = length.map_or(size, |it| if it < 0 { size + it } else { start + it });
    let Some(mut part) = file.get(start as usize..end as usize) else {
        bail!(text, "the file has {size} bytes, and so none from {start} to {end}");
    };
    while !part.is_empty() {
        device::wrap_slot(host, text)?;
        let (now, later) = part.split_at(part.len().min(device::room_in_slot(host, text)?));
        host.emit_bytes(now, text)?;
        part = later;
    }
    Ok(())
}
