//! Files, their text, and places in that text.

mod encoding;
mod files;
mod loader;
mod preprocessed;
mod scan;
mod text;

pub use encoding::Encoding;
pub(crate) use encoding::{raw_byte, stand_in};
pub use files::{DiskFiles, Files, MemoryFiles};
pub use loader::{Inputs, LoadError, Loader};
pub use preprocessed::Origin;
pub(crate) use scan::{TextWindow, line_end};
pub(crate) use text::Place;
pub use text::{Location, Source, SourceId, Sources, Span};
