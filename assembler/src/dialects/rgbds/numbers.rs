//! Numbers: integers, fixed-point numbers and rows of pixels.

use super::*;

impl Rgbasm<'_> {
    /// Whether a `&` or a `%` that has just been read starts a number.
    #[inline]
    pub(super) fn starts_digits(&mut self, prefix: u8) -> bool {
        let next = self.peek();
        next == b'_' || self.digit(next, if prefix == b'&' { 8 } else { 2 }).is_some()
    }

    /// Reads a number, whose first byte has been passed.
    #[inline]
    pub(super) fn number(&mut self, first: u8) -> Result<i32> {
        let base = match (first, self.peek() | 0x20) {
            (b'`', _) => return self.pixels(),
            (b'$', _) | (b'0', b'x') => 16,
            (b'&', _) | (b'0', b'o') => 8,
            (b'%', _) | (b'0', b'b') => 2,
            _ => 10,
        };
        match (first, base) {
            (_, 10) => self.line.at -= 1,
            (b'0', _) => self.line.at += 1,
            _ => {}
        }
        let (value, _) = self.digits(base)?;
        if base == 10 && self.take(b'.') {
            return self.fixed_point(value);
        }
        Ok(if value >> 32 == 0 {
            value as i32
        } else {
            self.too_large("this number does not fit in 32 bits")
        })
    }

    /// The value of a digit. Base 4 is that of pixels.
    #[inline(always)]
    fn digit(&self, byte: u8, base: u8) -> Option<u8> {
        let value = match byte {
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'f' => byte - b'a' + 10,
            b'A'..=b'F' => byte - b'A' + 10,
            _ => base,
        };
        match base {
            _ if value < base => Some(value),
            2 => self.options.binary_digits.iter().position(|&it| it == byte).map(|it| it as u8),
            4 => self.options.pixel_digits.iter().position(|&it| it == byte).map(|it| it as u8),
            _ => None,
        }
    }

    /// Reads digits and counts them. A value of more than 32 bits is only given as such.
    #[inline(always)]
    fn digits(&mut self, base: u8) -> Result<(u64, u32)> {
        let (mut value, mut count) = (0u64, 0);
        loop {
            let has_separator = self.take(b'_');
            let next = self.peek();
            let Some(digit) = self.digit(next, base) else {
                ensure!(count > 0 && !has_separator, self.token_span(), "a digit must follow this");
                return Ok((value, count));
            };
            if value >> 32 == 0 {
                value = value * base as u64 + digit as u64;
            }
            (count, self.line.at) = (count + 1, self.line.at + 1);
        }
    }

    fn fixed_point(&mut self, whole: u64) -> Result<i32> {
        let (mut numerator, mut denominator) = (0.0, 1.0);
        while matches!(self.peek(), b'0'..=b'9' | b'_') {
            // rgbasm reads nine digits at most.
            if self.line.byte() != b'_' && denominator < 1e9 {
                numerator = numerator * 10.0 + f64::from(self.line.byte() - b'0');
                denominator *= 10.0;
            }
            self.line.at += 1;
        }
        let mut precision = i64::from(self.options.precision);
        if self.take(b'q') || self.take(b'Q') {
            self.take(b'.');
            precision = self.digits(10)?.0 as i64;
        }
        let precision =
            format::precision(precision).map_err(|why| Fault::new(self.token_span(), why))?;
        if whole >> (32 - precision) != 0 {
            return Ok(
                self.too_large("the whole part of this number does not fit before the point")
            );
        }
        let fraction = (numerator / denominator * (1u64 << precision) as f64).round() as u64;
        Ok((whole << precision | fraction) as i32)
    }

    fn pixels(&mut self) -> Result<i32> {
        let (row, count) = self.digits(4)?;
        ensure!(count <= 8, self.token_span(), "a row has 8 pixels, and these are {count}");
        let plane =
            |bit: u32| (0..8).map(|pixel| (row >> (2 * pixel + bit) & 1) << pixel).sum::<u64>();
        Ok((plane(1) << 8 | plane(0)) as i32)
    }

    /// rgbasm takes such a number for 0.
    #[cold]
    fn too_large(&mut self, message: &str) -> i32 {
        self.unit.report(Fault::warning(self.token_span(), "truncation", message));
        0
    }
}
