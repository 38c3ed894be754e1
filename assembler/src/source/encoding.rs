//! Character encodings, of source files and of strings in the image.

use std::fmt;
use std::str::FromStr;
use std::string::FromUtf8Error;

use crate::ParseError;

/// The last 256 characters of Unicode's private use planes stand for bytes.
const RAW_BYTES: u32 = 0x10_FF00;

/// The character that stands in a string for a byte that no charset may change, as `\x80` gives.
pub(crate) fn raw_byte(byte: u8) -> char {
    if byte.is_ascii() { byte.into() } else { stand_in(byte) }
}

pub(crate) fn stand_in(byte: u8) -> char {
    char::from_u32(RAW_BYTES + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// A character encoding, parsed from any of its WHATWG labels (`utf-8`, `shift_jis`, `latin1`).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    table: &'static encoding_rs::Encoding,
    /// Characters above this have no code, whatever the table says.
    last: char,
    /// Whether it is Commodore's code, which no table has.
    is_petscii: bool,
}

impl Encoding {
    /// UTF-8, the default for source files.
    pub const UTF_8: Self = Self::of(&encoding_rs::UTF_8_INIT);
    /// Shift JIS, the default for strings in the native syntax.
    pub const SHIFT_JIS: Self = Self::of(&encoding_rs::SHIFT_JIS_INIT);
    /// Each character is the byte of its own number. The label `latin1` means Windows-1252.
    pub(crate) const ISO_8859_1: Self =
        Self { last: 'ÿ', ..Self::of(&encoding_rs::WINDOWS_1252_INIT) };
    /// Commodore's code. It can only be written.
    pub const PETSCII: Self = Self { is_petscii: true, ..Self::ISO_8859_1 };

    /// The label `ascii` also means Windows-1252 on the web, but not here.
    pub(crate) const ASCII: Self = Self { last: '\x7F', ..Self::ISO_8859_1 };

    const fn of(table: &'static encoding_rs::Encoding) -> Self {
        Self { table, last: char::MAX, is_petscii: false }
    }

    /// Decodes a file, and says which encoding was used: a byte order mark beats `self`.
    /// Bytes that cannot be decoded become U+FFFD.
    pub fn decode(self, bytes: Vec<u8>) -> (String, Encoding) {
        // Most files are their own text, which saves a copy.
        if self.table == encoding_rs::UTF_8 && encoding_rs::Encoding::for_bom(&bytes).is_none() {
            let lossy = |why: FromUtf8Error| String::from_utf8_lossy(why.as_bytes()).into_owned();
            return (String::from_utf8(bytes).unwrap_or_else(lossy), Self::UTF_8);
        }
        let (text, used, _) = self.table.decode(&bytes);
        (text.into_owned(), Self::of(used))
    }

    /// Decodes a file so that [`encode`](Self::encode) gives back its very bytes. A character that
    /// would not, such as one that Shift JIS has twice, becomes [raw bytes](raw_byte).
    pub(crate) fn decode_reversibly(self, bytes: Vec<u8>) -> (String, Encoding) {
        let table = self.table;
        let is_legacy = table != encoding_rs::UTF_8 && table.is_ascii_compatible();
        if !is_legacy || bytes.is_ascii() || encoding_rs::Encoding::for_bom(&bytes).is_some() {
            return self.decode(bytes);
        }
        let mut decoder = table.new_decoder_without_bom_handling();
        let (mut text, mut piece, mut start) = (String::new(), String::with_capacity(32), 0);
        for end in 1..=bytes.len() {
            _ = decoder.decode_to_string(&bytes[end - 1..end], &mut piece, end == bytes.len());
            if piece.is_empty() {
                continue;
            }
            let original = &bytes[std::mem::replace(&mut start, end)..end];
            if piece.contains(char::REPLACEMENT_CHARACTER) || table.encode(&piece).0 == original {
                text.push_str(&piece);
            } else {
                text.extend(original.iter().map(|&byte| stand_in(byte)));
            }
            piece.clear();
        }
        (text, Self::of(table))
    }

    /// Appends the bytes of `text`, or returns the first character that has none.
    pub fn encode(self, text: &str, out: &mut Vec<u8>) -> Result<(), char> {
        let raw = |c: char| u32::from(c).checked_sub(RAW_BYTES).map(|byte| byte as u8);
        for part in text.split_inclusive(|c| raw(c).is_some()) {
            self.encode_characters(part.trim_end_matches(|c| raw(c).is_some()), out)?;
            out.extend(part.chars().next_back().and_then(raw));
        }
        Ok(())
    }

    fn encode_characters(self, text: &str, out: &mut Vec<u8>) -> Result<(), char> {
        /// JIS X 0208's own reading of some cells, each with the reading of Windows and the web.
        const TWINS: [(char, char); 6] =
            [('〜', '～'), ('‖', '∥'), ('—', '―'), ('¢', '￠'), ('£', '￡'), ('¬', '￢')];
        if self.is_petscii {
            return text.chars().try_for_each(|c| petscii(c).map(|byte| out.push(byte)).ok_or(c));
        }
        let is_japanese = [encoding_rs::SHIFT_JIS, encoding_rs::EUC_JP].contains(&self.table);
        let twin = |c| TWINS.iter().find(|it| is_japanese && it.0 == c).map_or(c, |it| it.1);
        let text: &String = &text.chars().map(twin).collect();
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

    /// Whether ASCII characters have their usual codes.
    #[inline]
    pub(crate) fn keeps_ascii(self) -> bool {
        !self.is_petscii
    }

    /// Whether text can be encoded to it. UTF-16 can only be read.
    pub fn can_encode(self) -> bool {
        self.table.output_encoding() == self.table
    }
}

/// Small letters are the unshifted ones, which a C64 shows as capitals until its font is switched.
fn petscii(character: char) -> Option<u8> {
    Some(match character {
        'a'..='z' => character as u8 - 0x20,
        'A'..='Z' => character as u8 + 0x80,
        '\n' => 0x0D,
        '£' => 0x5C,
        '↑' => 0x5E,
        '←' => 0x5F,
        '_' => 0xA4,
        '|' => 0xDD,
        'π' => 0xDE,
        '\0'..='[' | ']' | '^' => character as u8,
        _ => return None,
    })
}

impl FromStr for Encoding {
    type Err = ParseError;

    fn from_str(label: &str) -> Result<Self, ParseError> {
        if ["ascii", "us-ascii"].iter().any(|it| it.eq_ignore_ascii_case(label.trim())) {
            return Ok(Self::ASCII);
        } else if label.trim().eq_ignore_ascii_case("petscii") {
            return Ok(Self::PETSCII);
        }
        let table = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        let known = "`utf-8`, `shift_jis`, `euc-jp` or `latin1`";
        table
            .map(Self::of)
            .ok_or_else(|| ParseError(format!("unknown encoding `{label}`; try {known}")))
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match *self {
            it if it == Self::ISO_8859_1 => "ISO-8859-1",
            it if it.is_petscii => "PETSCII",
            it if it == Self::ASCII => "ASCII",
            _ => self.table.name(),
        })
    }
}
