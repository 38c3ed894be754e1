//! A finished assembly. Formats and reports are pure functions of it.

mod assembly;
mod layout;
mod lines;
mod placement;

pub use assembly::{Assembly, Reservation, SavedFile, Segment, SegmentKind, Symbol, SymbolKind};
pub(crate) use layout::{Layout, Move, Origin, Run, Space};
pub use lines::{Expansion, ExpansionKind, Line, LineKind};
pub(crate) use placement::{Overlap, reservations, segments};
