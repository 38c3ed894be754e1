//! The names that a file or a whole workspace defines.

use std::collections::HashSet;
use std::sync::Arc;

use lsp_types::{BaseSymbolInformation, DocumentSymbol, SymbolInformation, SymbolKind};
use romsmith::image::DefinitionKind;

use super::{View, location};
use crate::index::{Index, Name, Place};
use crate::positions::line_around;
use crate::words::abbreviates;
use crate::workspace::Workspace;

/// A search gives the best so many.
const MOST_FOUND: usize = 1000;

/// Local names and members are the children of what they follow.
pub fn outline(view: &View) -> Vec<DocumentSymbol> {
    let (index, source, symbols) = (view.index, &view.file.source, view.index.symbols());
    let (mut tops, kinds) = (Vec::<(Place, DocumentSymbol)>::new(), kinds(index));
    for name in index.homes(view.file).filter(|it| it.home.is_spelt) {
        let place = name.home.place;
        #[allow(deprecated)]
        let entry = DocumentSymbol {
            name: index.text(place).into(),
            detail: symbols(name).map(|it| format!("${:02X}", it.value)),
            kind: kinds(name),
            range: view.range(line_around(source, place.start)),
            selection_range: view.range(place.range()),
            tags: None,
            deprecated: None,
            children: None,
        };
        let top = tops.last().map(|it| it.0);
        let mut owners = std::iter::successors(name.owner, |&it| index.names[it].owner);
        let is_child =
            index.is_local(name) || owners.any(|it| Some(index.names[it].home.place) == top);
        match tops.last_mut().filter(|_| is_child) {
            Some((_, parent)) => {
                parent.range.end = entry.range.end;
                parent.children.get_or_insert_default().push(entry);
            }
            None => tops.push((place, entry)),
        }
    }
    // A routine goes on to the last statement before the line of the next.
    let mut limit = usize::MAX;
    for (place, entry) in tops.iter_mut().rev() {
        if let Some(last) = view.file.runs_in(place.start..limit).last() {
            entry.range.end = entry.range.end.max(view.range(last.place.range()).end);
        }
        limit = line_around(source, place.start).start;
    }
    tops.into_iter().map(|it| it.1).collect()
}

/// For an editor that shows no trees.
pub fn flat_outline(view: &View) -> Vec<SymbolInformation> {
    let (index, kinds) = (view.index, kinds(view.index));
    let names = index.homes(view.file).filter(|it| it.home.is_spelt);
    names.filter_map(|it| information(view.workspace, index, it, kinds(it))).collect()
}

pub fn search(
    workspace: &Workspace,
    indexes: &[Arc<Index>],
    query: &str,
) -> Vec<SymbolInformation> {
    let (mut found, mut seen, lower) = (Vec::new(), HashSet::new(), query.to_ascii_lowercase());
    for index in indexes {
        let kinds = kinds(index);
        let fits = |it: &&Name| !index.is_hidden(it) && abbreviates(query, &index.title(it));
        let names = index.names.iter().filter(fits);
        found.extend(names.filter_map(|it| information(workspace, index, it, kinds(it))));
    }
    found.retain(|it| seen.insert((it.base_symbol_information.name.clone(), it.location.clone())));
    found.sort_by_cached_key(|it| {
        let name = it.base_symbol_information.name.to_ascii_lowercase();
        (name != lower, name.find(&lower).unwrap_or(usize::MAX))
    });
    found.truncate(MOST_FOUND);
    found
}

fn information(
    workspace: &Workspace,
    index: &Index,
    name: &Name,
    kind: SymbolKind,
) -> Option<SymbolInformation> {
    let container = name.owner.map(|it| index.title(&index.names[it]));
    let base = BaseSymbolInformation::new(index.title(name), kind, None, container);
    Some(SymbolInformation::new(None, location(workspace, index, name.home.place)?, base))
}

fn kinds(index: &Index) -> impl Fn(&Name) -> SymbolKind {
    let (symbols, is_code) = (index.symbols(), index.code_labels());
    move |name| match index.definition(name).kind {
        DefinitionKind::Label if symbols(name).is_some_and(|it| !is_code(name, it)) => {
            SymbolKind::Field
        }
        DefinitionKind::Constant => SymbolKind::Constant,
        DefinitionKind::Variable => SymbolKind::Variable,
        DefinitionKind::Macro => SymbolKind::Operator,
        _ => SymbolKind::Function,
    }
}
