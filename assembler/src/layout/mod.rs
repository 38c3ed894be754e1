//! Where the bytes of a pass run, and where they are stored.

mod counter;
mod placement;

pub(crate) use counter::{Layout, Move, Origin, Run, Space, Start};
pub(crate) use placement::{Overlap, reservations, segments};
