//! Turns the entries of `sources` into files.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use romsmith::diagnostic::nearest;
use romsmith::source::Files;
use walkdir::{DirEntry, WalkDir};

use crate::Error;
use crate::disk::real;
use crate::inputs::{Project, here, plain};
use crate::messages::Messages;
use crate::settings::Place;

/// The files of all entries, in order. A folder or a glob leaves out those already named.
pub(super) fn sources(
    entries: &[(PathBuf, Place)],
    project: &mut Project,
) -> Result<Vec<PathBuf>, Error> {
    let (mut sources, mut named) = (Vec::new(), BTreeSet::new());
    let mut messages = Messages::default();
    for (entry, place) in entries {
        let entry = plain(entry);
        if let Some(file) = project.file_named(&entry) {
            named.insert(file.clone());
            sources.push(file);
        } else if let Some(matches) = messages.keep(search(&entry, place, project)) {
            sources.extend(matches.into_iter().filter(|path| named.insert(path.clone())));
        }
    }
    messages.finish().map(|()| sources)
}

fn search(entry: &Path, place: &Place, project: &mut Project) -> Result<Vec<PathBuf>, Error> {
    if here(&project.root.join(entry)).is_dir() {
        let found = walk(entry, usize::MAX, &is_source, place, project)?;
        let none = format!("the folder `{}` holds no .asm, .s or .S file", here(entry).display());
        return if found.is_empty() { Err(place.error(none).into()) } else { Ok(found) };
    }
    let is_literal =
        |part: &Component| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
    let base: PathBuf = entry.components().take_while(is_literal).collect();
    let rest = entry.strip_prefix(&base).unwrap_or(entry);
    if rest.as_os_str().is_empty() {
        return Err(missing(entry, place, project));
    }
    let pattern = Pattern::new(&rest.to_string_lossy()).map_err(|why| {
        place.error(format!("`{}` is no valid glob: {}", entry.display(), why.msg))
    })?;
    let depth = if pattern.as_str().contains("**") { usize::MAX } else { rest.iter().count() };
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let found =
        walk(&base, depth, &|path| pattern.matches_path_with(path, options), place, project)?;
    if found.is_empty() {
        return Err(place.error(format!("no file matches `{}`", entry.display())).into());
    }
    Ok(found)
}

fn missing(entry: &Path, place: &Place, project: &mut Project) -> Error {
    project.inputs.note_missing(project.root.join(entry));
    let mut error = place.error(format!("cannot find the source `{}`", entry.display()));
    let folder = entry.parent().unwrap_or(Path::new(""));
    let names = project.list(folder).unwrap_or_default().into_iter();
    let mut names: Vec<_> = names.filter_map(|name| name.into_string().ok()).collect();
    names.sort();
    let wanted = entry.file_name().unwrap_or_default().to_string_lossy();
    if let Some(name) = nearest(&wanted, names.iter().map(String::as_str)) {
        error = error.help(format!("did you mean `{}`?", folder.join(name).display()));
    }
    error.into()
}

fn is_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("asm") || it.eq_ignore_ascii_case("s"))
}

/// The files below `base` whose path from there is `wanted`, sorted by path.
fn walk(
    base: &Path,
    depth: usize,
    wanted: &dyn Fn(&Path) -> bool,
    place: &Place,
    project: &mut Project,
) -> Result<Vec<PathBuf>, Error> {
    let start = here(&project.root.join(base)).to_path_buf();
    project.inputs.note_folder(project.root.join(base));
    let walker = WalkDir::new(&start).min_depth(1).max_depth(depth).follow_links(true);
    let (mut found, out_dir) = (Vec::new(), real(&project.out_dir));
    for item in walker.sort_by_file_name().into_iter().filter_entry(|it| !is_skipped(it, &out_dir))
    {
        let below = |path: &Path| path.strip_prefix(&start).unwrap_or(path).to_path_buf();
        match item {
            Ok(item) if !item.file_type().is_dir() => {
                let path = below(item.path());
                if wanted(&path) {
                    found.push(base.join(path));
                }
            }
            Ok(folder) if folder.depth() < depth => {
                project.inputs.note_folder(plain(folder.path()))
            }
            Ok(_) => {}
            Err(why) => {
                // A dangling link matters only where it would have been a source.
                let path = why.path().unwrap_or(&start);
                let is_hidden = path.file_name().is_some_and(is_hidden);
                if !is_hidden && (path.is_dir() || wanted(&below(path))) {
                    return Err(place.error(format!("cannot search for sources: {why}")).into());
                }
            }
        }
    }
    Ok(found)
}

/// Editors keep locks and backups in hidden files, and Cargo tags its `target` folder.
fn is_skipped(item: &DirEntry, out_dir: &Path) -> bool {
    let holds_outputs =
        |folder: &Path| folder.join("CACHEDIR.TAG").exists() || real(folder) == out_dir;
    is_hidden(item.file_name()) || item.file_type().is_dir() && holds_outputs(item.path())
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
