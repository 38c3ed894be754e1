//! Numbers and characters.

use super::{ExpressionError, Op, Parsed, Place};
use crate::cpu::axx::Format;
use crate::cpu::axx::text::run_end;
use crate::diagnostic::quoted;

/// The number that starts the text, and its length. Letters may follow, as in `2P`.
pub fn number(text: &str, format: Format, place: Place) -> Parsed<(Op, usize)> {
    let (start, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => (2, 16),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', size @ (b'f' | b'F' | b'd' | b'D'), b'0'..=b'9' | b'.', ..]
            if format == Format::Column =>
        {
            let (value, length) = real(&text[2..])?;
            // The column format gives a real's bytes in reverse order.
            let bits = match size {
                b'f' | b'F' if (value as f32).is_infinite() => return Err(too_large(text)),
                b'f' | b'F' => (value as f32).to_bits().swap_bytes().into(),
                _ => value.to_bits().swap_bytes().into(),
            };
            return Ok((Op::Integer(bits), 2 + length));
        }
        _ if place == Place::Real => {
            return real(text).map(|(value, length)| (Op::Real(value), length));
        }
        _ => (0, 10),
    };
    let end = run_end(text, start, |byte| char::from(byte).is_digit(radix));
    let value = i128::from_str_radix(&text[start..end], radix).map_err(|_| too_large(text))?;
    Ok((Op::Integer(value), end))
}

fn real(text: &str) -> Parsed<(f64, usize)> {
    let mut end = run_end(text, 0, |byte| byte.is_ascii_digit() || byte == b'.');
    if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
        text.as_bytes()[end..]
    {
        end = run_end(text, end + 2, |byte| byte.is_ascii_digit());
    }
    let unreal = |_| format!("{} is not a real number", quoted(&text[..end]));
    let value: f64 = text[..end].parse().map_err(unreal).map_err(ExpressionError::Refused)?;
    if value.is_finite() { Ok((value, end)) } else { Err(too_large(text)) }
}

fn too_large(text: &str) -> ExpressionError {
    ExpressionError::Refused(format!("the number at {} is too large", quoted(text.trim())))
}

/// The code of the quoted character that starts the text, and the length with the quotes.
pub fn character(text: &str) -> Option<(u32, usize)> {
    let (code, end) = match text.as_bytes()[1..] {
        [b'\\', b'x' | b'X', ..] => {
            let end = run_end(text, 3, |byte| byte.is_ascii_hexdigit());
            (u8::from_str_radix(&text[3..end], 16).ok()?.into(), end)
        }
        [b'\\', letter, ..] => {
            let index = br#"0abtnvfr'"\"#.iter().position(|&it| it == letter)?;
            (b"\0\x07\x08\t\n\x0b\x0c\r'\"\\"[index].into(), 3)
        }
        _ => text[1..].chars().next().map(|it| (it.into(), 1 + it.len_utf8()))?,
    };
    text[end..].starts_with('\'').then_some((code, end + 1))
}
