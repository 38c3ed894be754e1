//! Character encodings, of source files and of strings in the image.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

/// A character encoding, parsed from any of its WHATWG labels (`utf-8`, `shift_jis`, `latin1`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    table: &'static encoding_rs::Encoding,
    /// Characters above this have no code, whatever the table says.
    last: char,
}

impl Encoding {
    /// UTF-8, the default for source files.
    pub const UTF_8: Self = Self::of(&encoding_rs::UTF_8_INIT);
    /// Shift JIS, the default for strings in the native syntax.
    pub const SHIFT_JIS: Self = Self::of(&encoding_rs::SHIFT_JIS_INIT);
    /// Each character is the byte of its own number. The label `latin1` means Windows-1252.
    pub(crate) const ISO_8859_1: Self = Self { table: &encoding_rs::WINDOWS_1252_INIT, last: 'ÿ' };

    const fn of(table: &'static encoding_rs::Encoding) -> Self {
        Self { table, last: char::MAX }
    }

    /// Decodes a file, and says which encoding was used: a byte order mark beats `self`.
    /// Bytes that cannot be decoded become U+FFFD.
    pub fn decode(self, bytes: Vec<u8>) -> (String, Encoding) {
        let (text, used, _) = self.table.decode(&bytes);
        let text = match text {
            // The text is the whole buffer, which saves a copy of the file.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes).unwrap_or_default()
            }
            text => text.into_owned(),
        };
        (text, Self::of(used))
    }

    /// Appends the bytes of `text`, or returns the first character that has none.
    pub fn encode(self, text: &str, out: &mut Vec<u8>) -> Result<(), char> {
        if let Some(beyond) = text.chars().find(|&it| it > self.last) {
            return Err(beyond);
        }
        let (bytes, _, failed) = self.table.encode(text);
        if failed {
            let lacks = |c: &char| self.table.encode(c.encode_utf8(&mut [0; 4])).2;
            return Err(text.chars().find(lacks).unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        out.extend_from_slice(&bytes);
        Ok(())
    }

    /// Whether text can be encoded to it. UTF-16 can only be read.
    pub fn can_encode(self) -> bool {
        self.table.output_encoding() == self.table
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(label: &str) -> Result<Self, String> {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Self::of).ok_or_else(
            || {
                format!(
                    "unknown encoding `{label}`; try `utf-8`, `shift_jis`, `euc-jp` or `latin1`"
                )
            },
        )
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::ISO_8859_1 { "ISO-8859-1" } else { self.table.name() })
    }
}
