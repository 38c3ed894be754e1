//! Text about an assembly: the listing, symbol files, the map and JSON.
//!
//! [`output::render`](crate::output::render) makes the files. What is public here serves those who
//! show the same facts in another way.

pub(crate) mod json;
pub(crate) mod listing;
pub(crate) mod map;
pub(crate) mod mlb;
mod rows;
pub(crate) mod sld;
pub(crate) mod symbols;
mod text;

pub use rows::{Row, for_each_row};
