//! Where the bytes of a pass run, and where they are stored.
//!
//! A pass falls into *pieces*: each section is one, and so is the code after each `ORG`. If the
//! source declares regions, the pieces of each pass are placed in them for the next.

mod counter;
mod holes;
mod misfits;
mod moves;
mod place;
mod placement;
mod plan;
mod segments;
mod usage;

pub(crate) use counter::{Layout, Piece, Run, Space, Start};
pub(crate) use misfits::placement_faults;
pub(crate) use moves::{Move, Origin};
pub(crate) use placement::{ASIDE, Base, Placement};
pub(crate) use plan::{Order, Plan, Region, Reserved, Section};
pub(crate) use segments::{Overlap, reservations, segments};
pub(crate) use usage::{sections, usage};

use crate::expr::{Name, NameSpace, Names};

/// Gives the name of a section as messages and reports show it.
pub(crate) type SectionNames<'a> = &'a dyn Fn(Name) -> String;

/// The name of a section that is a symbol, as messages and reports show it.
pub(crate) fn section_name(name: Name, names: &Names) -> &str {
    names.text(name).strip_suffix(NameSpace::Section.suffix()).unwrap_or_default().trim_start()
}
