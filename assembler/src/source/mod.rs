//! Files, their text, and places in that text.

mod encoding;
mod files;
mod loader;
mod text;

pub use encoding::Encoding;
pub use files::{DiskFiles, Files, MemoryFiles};
pub use loader::{Inputs, LoadError, Loader};
pub use text::{Location, Source, SourceId, Sources, Span};
