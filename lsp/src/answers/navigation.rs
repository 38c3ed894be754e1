//! Definitions and references.

use std::collections::BTreeSet;

use lsp_types::Location;

use super::View;
use crate::index::{Mention, Place};

pub fn definition(view: &View, offset: usize) -> Vec<Location> {
    let mut places = homes(view, offset);
    if places.is_empty() {
        let includes = view.file.includes.iter().filter(|it| it.0.touches(offset));
        places.extend(includes.map(|&(_, file)| Place { file, start: 0, end: 0 }));
    }
    places.into_iter().filter_map(|it| view.location(it)).collect()
}

pub fn references(view: &View, offset: usize, with_definition: bool) -> Vec<Location> {
    let homes = homes(view, offset);
    let is_wanted = |it: &&Mention| {
        let home = view.index.names[it.name].home.place;
        homes.contains(&home) && (with_definition || it.place != home)
    };
    let places: BTreeSet<_> = view.index.mentions().filter(is_wanted).map(|it| it.place).collect();
    places.into_iter().filter_map(|it| view.location(it)).collect()
}

fn homes(view: &View, offset: usize) -> BTreeSet<Place> {
    view.mentions_at(offset).iter().map(|it| view.index.names[it.name].home.place).collect()
}
