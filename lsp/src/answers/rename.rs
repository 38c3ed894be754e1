//! Gives a name another spelling everywhere, if a build then makes the same images.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use lsp_server::ErrorCode;
use lsp_types::{Location, Range, TextEdit, WorkspaceEdit};
use romsmith::image::Assembly;
use romsmith::source::Source;
use romsmith_build::Report;

use super::strays::{Strays, strays};
use super::{Refusal, View};
use crate::index::{File, Mention, Place};
use crate::project::Builder;
use crate::words::{self, SIGILS, stem};

fn refuse<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal(ErrorCode::RequestFailed, format!("cannot rename: {}", reason.into())))
}

pub fn prepare_rename(view: &View, offset: usize) -> Result<Range, Refusal> {
    Ok(view.range(occurrences(view, offset)?.0.range()))
}

pub fn rename(view: &View, offset: usize, new_name: &str) -> Result<WorkspaceEdit, Refusal> {
    let (chosen, mut places) = occurrences(view, offset)?;
    // Each use keeps its own sigil.
    let new = if view.index.text(chosen).starts_with(SIGILS) { stem(new_name) } else { new_name };
    if new.is_empty() || new.contains('.') || !new.chars().all(words::is_in_word) {
        return refuse(format!("`{new_name}` is not a plain name"));
    }
    let word = stem(view.index.text(chosen));
    let Strays { unassembled, assembled, are_doubtful } = strays(view, word, &places);
    if let Some(&place) = unassembled.first().filter(|_| are_doubtful) {
        let line = line_of(view, place);
        return refuse(format!(
            "{line} is not assembled, and there `{word}` could mean something else"
        ));
    }
    places.extend(unassembled);
    if !are_doubtful && !assembled.is_empty() {
        // They may yet be keywords, which the build shows.
        let all = places.iter().copied().chain(assembled).collect();
        if let Ok(edit) = checked_edit(view, all, new) {
            return Ok(edit);
        }
    }
    checked_edit(view, places, new)
}

fn checked_edit(view: &View, places: BTreeSet<Place>, new: &str) -> Result<WorkspaceEdit, Refusal> {
    let without_sigils =
        |it: Place| Place { start: it.end - stem(view.index.text(it)).len(), ..it };
    let stems: Vec<_> = places.into_iter().map(without_sigils).collect();
    let mut builder = Builder { texts: view.workspace.texts(), ..view.project.builder.clone() };
    for in_file in stems.chunk_by(|one, other| one.file == other.file) {
        let File { source, identity, .. } = &view.index.files[in_file[0].file];
        let (mut text, mut done) = (String::new(), 0);
        for place in in_file {
            text.extend([source.text().get(done..place.start).unwrap_or_default(), new]);
            done = place.end;
        }
        text += source.text().get(done..).unwrap_or_default();
        builder.texts.insert(identity.clone(), Arc::new(Source::new(PathBuf::new(), text)));
    }
    compare(&view.project.report, &builder.build()?.report, new)?;

    let mut changes: HashMap<_, Vec<_>> = HashMap::new();
    for Location { uri, range } in stems.into_iter().filter_map(|it| view.location(it)) {
        changes.entry(uri).or_default().push(TextEdit::new(range, new.into()));
    }
    Ok(WorkspaceEdit { changes: Some(changes), ..Default::default() })
}

/// The word under the cursor, and all that must change with it.
fn occurrences(view: &View, offset: usize) -> Result<(Place, BTreeSet<Place>), Refusal> {
    let index = view.index;
    if index.is_mended || view.project.report.drafts.iter().any(|it| it.assembly.is_none()) {
        return refuse("an error keeps a part of the source from being assembled");
    }
    let Some(chosen) = view.mentions_at(offset).first().map(|it| it.place) else {
        return refuse("there is no symbol or macro here");
    };
    // One word in a macro or a shared file may stand for several names, which then go together.
    let (mut places, mut names) = (BTreeSet::from([chosen]), HashSet::new());
    loop {
        let count = names.len();
        names.extend(index.mentions().filter(|it| places.contains(&it.place)).map(|it| it.name));
        if names.len() == count {
            break;
        }
        for Mention { place, is_spelt, .. } in
            index.mentions().filter(|it| names.contains(&it.name))
        {
            if !is_spelt {
                let (text, line) = (index.text(*place).trim(), line_of(view, *place));
                return refuse(format!(
                    "the name is not spelt out, but made by `{text}` at {line}"
                ));
            }
            places.insert(*place);
        }
    }
    let is_foreign =
        |it: &&Place| index.files[it.file].is_in_library || !index.files[it.file].is_real;
    if let Some(&place) = places.iter().find(is_foreign) {
        return refuse(format!("{} is in a library or a generated file", line_of(view, place)));
    }
    Ok((chosen, places))
}

fn line_of(view: &View, place: Place) -> String {
    let source = &view.index.files[place.file].source;
    format!("{}:{}", source.portable_path(), source.line_index(place.start) + 1)
}

fn compare(before: &Report, after: &Report, new_name: &str) -> Result<(), Refusal> {
    fn assemblies(report: &Report) -> impl Iterator<Item = &Assembly> {
        report.drafts.iter().filter_map(|it| it.assembly.as_deref())
    }
    let errors = |it: &Report| {
        Vec::from_iter(
            it.diagnostics.iter().filter(|it| it.is_error()).map(|it| it.message.clone()),
        )
    };
    let (old_errors, new_errors) = (errors(before), errors(after));
    if new_errors.len() > old_errors.len() {
        let first = new_errors.iter().find(|it| !old_errors.contains(it)).unwrap_or(&new_errors[0]);
        return refuse(format!("the build would then fail: {first}"));
    }
    let same_bytes = |(old, new): (&Assembly, &Assembly)| {
        let saved = old.saved.iter().map(|it| (&it.name, &it.bytes));
        (&old.segments, old.entry, &old.emitted) == (&new.segments, new.entry, &new.emitted)
            && saved.eq(new.saved.iter().map(|it| (&it.name, &it.bytes)))
    };
    if assemblies(before).count() != assemblies(after).count()
        || !assemblies(before).zip(assemblies(after)).all(same_bytes)
    {
        return refuse("the image would change");
    }
    let [old, new] =
        [before, after].map(|it| Vec::from_iter(assemblies(it).flat_map(|it| &it.definitions)));
    if !old.iter().map(|it| it.uses.len()).eq(new.iter().map(|it| it.uses.len())) {
        return refuse(format!("`{new_name}` would be confused with another name"));
    } else if !new.iter().any(|it| words::scope_before(&it.name, new_name).is_some()) {
        return refuse(
            "the result cannot be checked, since the C preprocessor reads only saved text",
        );
    }
    Ok(())
}
