//! A place in binary input, for readers that must say where a file is cut short.

pub(super) struct Input<'a> {
    pub rest: &'a [u8],
    pub offset: usize,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, offset: 0 }
    }

    /// The next `count` bytes, which are `what` ("the header").
    pub fn take(&mut self, count: usize, what: &str) -> Result<&'a [u8], String> {
        let Some((taken, rest)) = self.rest.split_at_checked(count) else {
            let (offset, left) = (self.offset, self.rest.len());
            return Err(format!(
                "{what} at offset ${offset:X} is cut short: it has {left} of its {count} bytes"
            ));
        };
        (self.rest, self.offset) = (rest, self.offset + count);
        Ok(taken)
    }
}

/// The 16-bit number at `at`, low byte first.
pub(super) fn word(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

pub(super) fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}

/// Checks that a record's bytes, of which the last is the checksum, add up to `total`.
pub(super) fn verify(record: &[u8], total: u8) -> Result<(), String> {
    match record.split_last() {
        Some((&found, rest)) if sum(record) != total => {
            let right = total.wrapping_sub(sum(rest));
            Err(format!("the checksum is ${found:02X} and should be ${right:02X}"))
        }
        _ => Ok(()),
    }
}

/// A name on tape as harmless text. These machines' codes agree with ASCII only in part.
pub(super) fn name(bytes: &[u8]) -> String {
    bytes.trim_ascii_end().escape_ascii().to_string()
}
