//! A raw image cut into chips, banks or byte lanes.

use std::num::NonZeroUsize;

use crate::diagnostic::Diagnostic;

/// More files than any board has sockets or any mapper has banks.
const MOST_PARTS: usize = 4096;

/// How to cut a raw image: parsed from a size (`8192`, `2000h`, `8K`), from `lanes=2`, or from
/// both with a comma between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The bytes in each part. The last may be shorter.
    pub size: Option<NonZeroUsize>,
    /// The number of byte lanes. Lane n has every byte whose offset leaves the remainder n, and is
    /// then cut by `size`.
    pub lanes: Option<NonZeroUsize>,
}

/// A chip, a bank or a byte lane of the raw image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// What goes between the stem and the extension: `0` makes `rom.0.bin` beside `rom.bin`.
    pub label: String,
    /// The contents.
    pub bytes: Vec<u8>,
}

pub(crate) fn cut(raw: &[u8], split: Split) -> Result<Vec<Part>, Diagnostic> {
    let lanes = split.lanes.map_or(1, NonZeroUsize::get);
    let size = split.size.map_or(usize::MAX, NonZeroUsize::get);
    let count = raw.len().div_ceil(lanes).div_ceil(size).max(1).saturating_mul(lanes);
    if count > MOST_PARTS {
        let message = format!("`split` would make {count} files, and the limit is {MOST_PARTS}");
        return Err(Diagnostic::error(message).help("give the size of a part, not their number"));
    }
    let mut parts = Vec::new();
    for lane in 0..lanes {
        let bytes: Vec<u8> = raw.iter().skip(lane).step_by(lanes).copied().collect();
        for (index, part) in bytes.chunks(size).enumerate() {
            let label = match (split.lanes, split.size) {
                (None, _) => index.to_string(),
                (Some(_), None) => format!("lane{lane}"),
                (Some(_), Some(_)) => format!("lane{lane}.{index}"),
            };
            parts.push(Part { label, bytes: part.to_vec() });
        }
    }
    Ok(parts)
}
