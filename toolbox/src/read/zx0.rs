//! Raw images that are compressed as ZX0.

use super::Contents;

/// A few bytes can unpack to any size.
const LARGEST: usize = 64 << 20;

struct Stream<'a> {
    bytes: &'a [u8],
    at: usize,
    /// The byte that holds the next bit, and that bit's mask.
    bits: (u8, u8),
}

impl Stream<'_> {
    fn byte(&mut self) -> Result<u8, String> {
        let byte = self.bytes.get(self.at).ok_or("the file ends before its end mark")?;
        self.at += 1;
        Ok(*byte)
    }

    fn bit(&mut self) -> Result<bool, String> {
        let (byte, mask) = if self.bits.1 == 0 { (self.byte()?, 0x80) } else { self.bits };
        self.bits = (byte, mask >> 1);
        Ok(byte & mask != 0)
    }

    /// A number in the interlaced gamma code, whose first bit may have been read already.
    fn number(&mut self, mut first: Option<bool>, inverted: bool) -> Result<usize, String> {
        let mut number = 1;
        while !first.take().map_or_else(|| self.bit(), Ok)? {
            number = (number * 2 + usize::from(self.bit()? != inverted)).min(LARGEST + 1);
        }
        Ok(number)
    }
}

pub(super) fn read(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let mut stream = Stream { bytes, at: 0, bits: (0, 0) };
    let (mut image, mut offset) = (Vec::new(), 1);
    let (mut is_new_offset, mut was_literal) = (false, false);
    loop {
        let length = if is_new_offset {
            let high = stream.number(None, true)?;
            if high == 256 {
                break;
            }
            let low = stream.byte()?;
            offset = high.saturating_mul(128) - usize::from(low >> 1);
            if high > 256 || offset > image.len() {
                return Err(format!("the copy at byte {} reaches too far back", stream.at - 1));
            }
            stream.number(Some(low & 1 == 1), false)? + 1
        } else {
            stream.number(None, false)?
        };
        if image.len() + length > LARGEST {
            return Err(format!("it unpacks to more than the limit of {} MiB", LARGEST >> 20));
        }
        was_literal = !is_new_offset && !was_literal;
        for _ in 0..length {
            image.push(if was_literal { stream.byte()? } else { image[image.len() - offset] });
        }
        is_new_offset = stream.bit()?;
    }
    if stream.at < bytes.len() {
        return Err(format!("the file goes on after its end mark, at byte {}", stream.at));
    }
    contents.append(0, &image);
    Ok(())
}
