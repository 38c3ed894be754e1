//! The formats of `STRFMT` and of interpolation.

use super::strings::append_escaped;
use crate::extension::units::*;

/// A width or a count of digits is at most this.
const WIDEST: usize = 65_535;

#[derive(Clone, Copy, Default)]
pub struct Format {
    /// What stands before a number that is not negative.
    sign: &'static str,
    /// Whether the result can be read back: with the prefix of its base, or with escapes.
    is_exact: bool,
    is_left: bool,
    has_zeros: bool,
    width: usize,
    decimals: Option<usize>,
    precision: Option<usize>,
    kind: char,
}

/// Checks the bits after the point of a fixed-point number.
pub fn precision(bits: i64) -> Result<u8, String> {
    ensure!((1..=31).contains(&bits), format!("the precision is {bits}, but must be 1 to 31"));
    Ok(bits as u8)
}

impl Format {
    /// That of a number which is given none.
    pub const HEX: Self = Self {
        sign: "",
        is_exact: true,
        is_left: false,
        has_zeros: false,
        width: 0,
        decimals: None,
        precision: None,
        kind: 'X',
    };

    /// The format at the start of a text, and the rest.
    pub fn parse(mut text: &str) -> Option<(Self, &str)> {
        let take = |text: &mut &str, mark: &str| {
            text.strip_prefix(mark).map(|rest| *text = rest).is_some()
        };
        let number = |text: &mut &str| {
            let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
            *text = rest;
            if digits.is_empty() { Some(0) } else { digits.parse().ok().filter(|&it| it <= WIDEST) }
        };
        let text = &mut text;
        let format = Self {
            sign: ["+", " "].into_iter().find(|it| take(text, it)).unwrap_or(""),
            is_exact: take(text, "#"),
            is_left: take(text, "-"),
            has_zeros: take(text, "0"),
            width: number(text)?,
            decimals: if take(text, ".") { Some(number(text)?) } else { None },
            precision: if take(text, "q") { Some(number(text)?) } else { None },
            kind: text.chars().next().filter(|&it| "duXxbofs".contains(it))?,
        };
        Some((format, &text[1..]))
    }

    pub fn text(self, text: &[u8]) -> Result<Vec<u8>, String> {
        let is_for_numbers =
            !self.sign.is_empty() || self.has_zeros || self.decimals.or(self.precision).is_some();
        ensure!(
            self.kind == 's' && !is_for_numbers,
            "this is a format for a number, but the value is a string"
        );
        let mut escaped = Vec::new();
        if self.is_exact {
            append_escaped(&mut escaped, text, b"\"{");
        }
        Ok(self.padded("", if self.is_exact { &escaped } else { text }))
    }

    /// `bits` is the precision of a fixed-point number, unless the format gives one.
    pub fn number(self, number: i32, bits: u8) -> Result<Vec<u8>, String> {
        ensure!(
            self.kind == 'f' || self.decimals.or(self.precision).is_none(),
            "only the format `f` has decimals and a precision"
        );
        let (prefix, digits) = match self.kind {
            's' => return Err("this is a format for a string, but the value is a number".into()),
            'd' | 'u' if self.is_exact => {
                return Err("a decimal number has no prefix for `#`".into());
            }
            'd' => ("", number.unsigned_abs().to_string()),
            'u' => ("", (number as u32).to_string()),
            'X' => ("$", format!("{number:X}")),
            'x' => ("$", format!("{number:x}")),
            'b' => ("%", format!("{number:b}")),
            'o' => ("&", format!("{number:o}")),
            _ => {
                let bits = self.precision.map_or(Ok(bits), |it| precision(it as i64))?;
                let (real, decimals) =
                    (f64::from(number).abs() / 2f64.powi(bits.into()), self.decimals.unwrap_or(5));
                let suffix = if self.is_exact { format!("q{bits}") } else { String::new() };
                ("", format!("{real:.decimals$}{suffix}"))
            }
        };
        let sign = if number < 0 && matches!(self.kind, 'd' | 'f') { "-" } else { self.sign };
        Ok(self
            .padded(&[sign, if self.is_exact { prefix } else { "" }].concat(), digits.as_bytes()))
    }

    fn padded(self, head: &str, body: &[u8]) -> Vec<u8> {
        let (head, missing) = (head.as_bytes(), self.width.saturating_sub(head.len() + body.len()));
        match (self.is_left, self.has_zeros) {
            (true, _) => [head, body, &b" ".repeat(missing)].concat(),
            (false, true) => [head, &b"0".repeat(missing), body].concat(),
            (false, false) => [&b" ".repeat(missing), head, body].concat(),
        }
    }
}
