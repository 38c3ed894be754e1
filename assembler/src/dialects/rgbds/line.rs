//! The line that is being read. Substitution changes it in place, just ahead of the scanner.

/// How many substitutions may each be the result of the one before.
const DEEPEST: usize = 1_000;

#[derive(Clone, Default)]
pub struct Line {
    /// It always ends in a line feed. Substitution may bring more of them.
    pub bytes: Vec<u8>,
    pub at: usize,
    /// Up to here the text is a macro's argument, in which nothing is substituted again.
    pub verbatim_end: usize,
    /// From here on the text is as its source has it, at `base` plus its index.
    original: usize,
    base: u32,
    /// The offset in the source of what was replaced by the text before `original`.
    replaced: u32,
    /// For each symbol whose text is being read, how much of the line lies after that.
    tails: Vec<usize>,
}

impl Line {
    /// Starts on a line without its end, which is at this offset of its source.
    #[inline(always)]
    pub fn load(&mut self, text: &[u8], offset: u32) {
        self.bytes.clear();
        self.bytes.extend_from_slice(text);
        self.bytes.push(b'\n');
        self.tails.clear();
        (self.at, self.verbatim_end, self.original, self.base) = (0, 0, 0, offset);
    }

    #[inline(always)]
    pub fn is_exhausted(&self) -> bool {
        self.at >= self.bytes.len()
    }

    /// The next byte as it stands.
    #[inline(always)]
    pub fn byte(&self) -> u8 {
        self.bytes.as_slice()[self.at]
    }

    /// Goes on to the line end.
    #[inline(always)]
    pub fn skip_to_end(&mut self) {
        if self.original <= self.at {
            self.at = self.bytes.len() - 1;
        }
        while !matches!(self.byte(), b'\n' | b'\r') {
            self.at += 1;
        }
    }

    /// The offset in the source of what starts at the next byte.
    #[inline(always)]
    pub fn start_offset(&self) -> u32 {
        if self.at < self.original { self.replaced } else { self.base.wrapping_add(self.at as u32) }
    }

    /// The offset in the source of what ends before the next byte.
    #[inline(always)]
    pub fn end_offset(&self) -> u32 {
        self.base.wrapping_add(if self.at < self.original { self.original } else { self.at } as u32)
    }

    /// Puts `text` in the place of what has been read since `start`, and goes back there. Gives
    /// the steps of work.
    #[inline]
    pub fn replace(&mut self, start: usize, text: &[u8]) -> usize {
        let (end, length, new_end) = (self.at, self.bytes.len(), start + text.len());
        if start >= self.original {
            self.replaced = self.base.wrapping_add(start as u32);
        }
        let original = if self.original > end { self.original } else { end };
        self.original = original - end + new_end;
        self.base = self.base.wrapping_add(end as u32).wrapping_sub(new_end as u32);
        if new_end > end {
            self.bytes.extend_from_slice(&text[end - start..]);
        }
        self.bytes.copy_within(end..length, new_end);
        self.bytes.truncate(length - end + new_end);
        self.bytes[start..new_end].copy_from_slice(text);
        (self.at, self.verbatim_end) = (start, 0);
        2 + text.len() / 4 + (length - end) / 16
    }

    /// Notes that a symbol which ends here is about to be replaced, unless too many already are.
    #[inline]
    pub fn nest(&mut self) -> Result<(), String> {
        let tail = self.bytes.len() - self.at;
        while matches!(self.tails.as_slice(), [.., last] if *last > tail) {
            self.tails.pop();
        }
        self.tails.push(tail);
        if self.tails.len() > DEEPEST {
            return Err(format!(
                "string symbols expand to each other deeper than the limit of {DEEPEST}"
            ));
        }
        Ok(())
    }
}
