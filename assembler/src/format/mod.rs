//! The formats that hold an image.

mod split;

pub(crate) use split::cut;
pub use split::{Part, Split};
