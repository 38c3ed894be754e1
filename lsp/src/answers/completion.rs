//! The words that can be written at a place.

use std::collections::HashSet;

use lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionList, Position, TextEdit};
use romsmith::image::{DefinitionKind, Vocabulary};

use super::View;
use crate::index::Name;
use crate::words::{self, SIGILS, Token};

/// Of a longer list, only what fits the typed letters is sent.
const MOST_ITEMS: usize = 2000;

pub fn completion(view: &View, position: Position) -> Option<CompletionList> {
    // The index may lack the line that is being typed.
    let (source, units) =
        (&view.workspace.documents.get(&view.file.identity)?.source, view.workspace.units);
    let (text, offset, vocabulary) =
        (source.text(), units.offset(source, position), view.vocabulary());
    let last = words::tokens(text, vocabulary).take_while(|it| it.1.start < offset).last();
    match last {
        Some((Token::Comment, it)) if offset <= it.end => return None,
        Some((Token::String, it)) if offset < it.end => return None,
        _ => {}
    }
    let mut start = text[..offset].trim_end_matches(words::is_in_word).len();
    while let Some(before) = text[..start].strip_suffix(vocabulary.scope_mark) {
        start = before.trim_end_matches(words::is_in_word).len();
    }
    let typed = &text[start..offset];

    let mut items = keywords(vocabulary);
    items.extend(names(view, view.offset(position), typed));
    let is_incomplete = items.len() > MOST_ITEMS;
    let mut seen = HashSet::new();
    items.retain(|it| {
        (!is_incomplete || words::abbreviates(typed, &it.label)) && seen.insert(it.label.clone())
    });
    let starts_alike =
        |label: &str| label.get(..typed.len()).is_some_and(|it| it.eq_ignore_ascii_case(typed));
    items.sort_by_key(|it| !starts_alike(&it.label));
    items.truncate(MOST_ITEMS);
    // Editors differ on whether a dot is part of a word.
    let range = units.range(source, start..offset);
    items
        .iter_mut()
        .for_each(|it| it.text_edit = Some(TextEdit::new(range, it.label.clone()).into()));
    Some(CompletionList { is_incomplete, items, ..Default::default() })
}

fn keywords(vocabulary: &Vocabulary) -> Vec<CompletionItem> {
    let item = |label: &str, kind| CompletionItem {
        label: label.into(),
        kind: Some(kind),
        ..Default::default()
    };
    let mnemonics = vocabulary.mnemonics.iter().map(|(mnemonic, forms)| CompletionItem {
        detail: forms
            .first()
            .map(|it| format!("{it}{}", if forms.len() > 1 { " ..." } else { "" })),
        documentation: Some(forms.join("\n").into()),
        ..item(mnemonic, Kind::Operator)
    });
    let directives = vocabulary.directives.iter().filter(|it| it.contains(char::is_alphabetic));
    let registers = vocabulary.registers.iter().map(|it| item(it, Kind::Value));
    mnemonics.chain(directives.map(|it| item(it, Kind::Keyword))).chain(registers).collect()
}

/// Each name in its shortest spelling. A local of another routine comes once its owner is typed.
fn names(view: &View, offset: usize, typed: &str) -> Vec<CompletionItem> {
    let (index, symbols) = (view.index, view.index.symbols());
    let opens_scope = |it: &&Name| {
        matches!(index.definition(it).kind, DefinitionKind::Label | DefinitionKind::Macro)
            && !index.is_local(it)
    };
    let openers: Vec<_> = index.homes(view.file).filter(opens_scope).collect();
    let next = openers.partition_point(|it| it.home.place.start <= offset);
    let above = next.checked_sub(1).map(|it| openers[it]);
    let routine = above.map_or(0, |it| it.home.place.start)
        ..openers.get(next).map_or(usize::MAX, |it| it.home.place.start);
    let here = above.map_or("", |it| &index.definition(it).name);
    let is_qualified = words::stem(typed).contains(['.', ':']);

    let item = |name: &Name| {
        let (definition, file) = (index.definition(name), &index.files[name.home.place.file]);
        let is_readable = view.file.units.iter().any(|it| it.0 == name.image)
            && !(definition.is_private && file.units.is_disjoint(&view.file.units));
        let (scope, own) = (index.scope(name), index.text(name.home.place));
        let is_near = std::ptr::eq(file, view.file) && routine.contains(&name.home.place.start);
        let is_around =
            here.strip_prefix(scope).is_some_and(|it| it.is_empty() || it.starts_with(SIGILS));
        let is_in_scope = is_around || is_near && index.is_local(name);
        let label = if !is_readable {
            return None;
        } else if is_in_scope && name.home.is_spelt && !is_qualified {
            own.into()
        } else if index.is_hidden(name) || index.is_local(name) && !is_qualified {
            return None;
        } else {
            index.title(name)
        };
        let kind = match definition.kind {
            DefinitionKind::Label => Kind::Reference,
            DefinitionKind::Constant => Kind::Constant,
            DefinitionKind::Variable => Kind::Variable,
            _ => Kind::Function,
        };
        let detail = symbols(name).map(|it| format!("${:02X}", it.value));
        Some(CompletionItem { label, kind: Some(kind), detail, ..Default::default() })
    };
    index.names.iter().filter_map(item).collect()
}
