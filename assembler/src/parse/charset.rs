//! From the characters of a string to its bytes in the image.

use super::Reader;
use crate::diagnostic::{Fault, Result};
use crate::source::Span;

impl Reader {
    /// The bytes of a string that is written at `span`.
    pub fn encode(&self, text: &str, span: Span) -> Result<Vec<u8>> {
        let mut bytes = self.in_charset(text, span)?;
        if let Some(table) = &self.rules().translation {
            for byte in &mut bytes {
                *byte = table[usize::from(*byte)].ok_or_else(|| {
                    Fault::new(span, format!("the character set has no `{}`", byte.escape_ascii()))
                })?;
            }
        }
        Ok(bytes)
    }

    /// Whether the charset gives ASCII characters their usual codes.
    #[inline(always)]
    pub(super) fn keeps_ascii(&self) -> bool {
        !matches!(self.charset, Some(charset) if !charset.keeps_ascii())
    }

    /// The same before any translation.
    pub fn in_charset(&self, text: &str, span: Span) -> Result<Vec<u8>> {
        if text.is_ascii() && self.keeps_ascii() {
            return self.budget.spend(text.len() / 4, span).map(|()| text.into());
        }
        self.budget.spend(text.len() * 8, span)?;
        let named = |c: char| format!("`{c}` (U+{:04X})", c as u32);
        if let Some(c) = (self.dialect.needs_charset)(text).filter(|_| self.charset.is_none()) {
            let message =
                format!("{} is not ASCII, and no `charset` says what its code is", named(c));
            let help =
                "set `charset`, for example to `latin1`, `utf-8` or `shift_jis`, or use `CHARMAP`";
            return Err(Fault::new(span, message).help(help));
        }
        let own = self.sources.get(span.source).encoding();
        let charset = self.charset.or(self.dialect.charset).unwrap_or(own);
        let mut bytes = Vec::with_capacity(text.len());
        charset.encode(text, &mut bytes).map_err(|c| {
            let help =
                "set `charset` to another encoding, or give the character its bytes with `CHARMAP`";
            Fault::new(span, format!("the character {} has no code in {charset}", named(c)))
                .help(help)
        })?;
        Ok(bytes)
    }
}
