//! A finished assembly. Formats and reports are pure functions of it.

mod assembly;
mod definitions;
mod lines;
mod machine;
mod usage;

pub use assembly::{Assembly, Reservation, SavedFile, Segment, SegmentKind, Symbol, SymbolKind};
pub use definitions::{Definition, DefinitionKind, Vocabulary};
pub use lines::{Expansion, ExpansionKind, Line, LineKind};
pub(crate) use machine::Header;
pub use machine::Machine;
pub use usage::{RegionKind, Section, Usage};
