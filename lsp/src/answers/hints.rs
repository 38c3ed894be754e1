//! The cycles of each instruction and the size of each routine, to be shown within the text.

use std::ops::Range;

use lsp_types::InlayHint;
use romsmith::image::{LineKind, Symbol};

use super::{View, cycles, size};
use crate::index::Run;

pub fn hints(view: &View, range: Range<usize>) -> Vec<InlayHint> {
    let (index, symbols, text) = (view.index, view.index.symbols(), view.file.source.text());
    let (mut found, is_code) = (Vec::new(), index.code_labels());
    // A statement in a macro or a shared file gets the least and the most of all its runs.
    let counted = |run: &Run| match index.line(run).kind {
        LineKind::Code(cycles) => cycles.map(|it| (u64::from(it.min), u64::from(it.max))),
        _ => None,
    };
    for runs in view.file.runs_in(range.clone()).chunk_by(|one, other| one.place == other.place) {
        let bounds = runs.iter().filter_map(counted).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let end = runs[0].place.start + index.text(runs[0].place).trim_end().len();
        found.extend(bounds.map(|(least, most)| (end, cycles(least, most))));
    }
    for name in index.homes(view.file).filter(|it| range.contains(&it.home.place.start)) {
        let is_routine = |it: &&Symbol| it.size > 0 && is_code(name, it) && !index.is_local(name);
        if let Some(symbol) = symbols(name).filter(is_routine).filter(|_| name.home.is_spelt) {
            let after = text.get(name.home.place.end..).unwrap_or_default().trim_start_matches(':');
            found.push((text.len() - after.len(), size(symbol.size, &index.images[name.image])));
        }
    }
    found.sort();
    let hint = |(offset, label): (usize, String)| InlayHint {
        position: view.range(offset..offset).start,
        label: label.into(),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: None,
    };
    found.into_iter().map(hint).collect()
}
