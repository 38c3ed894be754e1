//! Sections, and how much of each bank is used.

use std::ops::Range;

use crate::source::Span;

/// What a region of memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionKind {
    /// It is in the image.
    Stored,
    /// It has addresses, and adds nothing to the image.
    Ram,
    /// It is in the image, but the CPU does not see it.
    Unmapped,
}

impl RegionKind {
    /// Its name in reports: `stored`, `ram` or `unmapped`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stored => "stored",
            Self::Ram => "ram",
            Self::Unmapped => "unmapped",
        }
    }
}

/// The used and the free space of one bank. Padding outside sections is free.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The name of its region, or of a RAM section that is in none. The image of a source without
    /// regions has no name.
    pub region: Option<String>,
    /// What the region is.
    pub kind: RegionKind,
    /// Whether a link script has the program write to it, even if it is stored.
    pub is_writable: bool,
    /// Its number, if there are banks.
    pub bank: Option<u32>,
    /// Its first run address.
    pub start: u64,
    /// Its first load address, unless it is RAM.
    pub load: Option<u64>,
    /// Its length in units, which is what is used and what is free.
    pub size: u64,
    /// The units that are used.
    pub used: u64,
    /// The addresses that are free, in order, counted from `start`.
    pub free: Vec<Range<u64>>,
}

impl Usage {
    /// Its run addresses.
    pub(crate) fn addresses(&self) -> Range<u64> {
        self.start..self.start + self.size
    }
}

/// A section, and where it was placed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section {
    /// Its full name, in lower case unless the syntax tells cases apart.
    pub name: String,
    /// The region that it is in, if any.
    pub region: Option<String>,
    /// The region that it runs in, if that is another.
    pub run_region: Option<String>,
    /// The number of its bank, if its region has banks.
    pub bank: Option<u32>,
    /// Its first run address.
    pub run: u64,
    /// Its first load address, if it is in the image.
    pub load: Option<u64>,
    /// Its length in units.
    pub size: u64,
    /// Whether it is optional and nothing uses it. Its address then means nothing.
    pub is_dropped: bool,
    /// The statement that declares it.
    pub span: Span,
}
