//! Refuses outputs that would land on an input, on each other, or outside the output folder.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::File;
use crate::inputs::here;
use crate::messages::Messages;
use crate::{Error, Inputs};

pub(super) fn refuse_clashes(
    files: &[&File],
    out_dir: &Path,
    inputs: &Inputs,
) -> Result<(), Error> {
    let inputs = LazyCell::new(|| real_paths(inputs));
    let real_out_dir = LazyCell::new(|| real(out_dir));
    let mut taken = HashMap::new();
    let mut messages = Messages::default();
    for &file in files {
        let Some(path) = file.target.resolve(out_dir) else {
            if taken.insert(PathBuf::new(), file).is_some() {
                messages.0.push(file.error("only one output can go to standard output".into()));
            }
            continue;
        };
        let (shown, metadata) = (path.display(), path.metadata());
        let is_deep = file.name_in_folder().is_some_and(|name| name.iter().count() > 1);
        // The usual single new file needs no further look, and a device takes any number.
        if metadata
            .as_ref()
            .map_or(files.len() == 1 && !is_deep, |it| !it.is_file() && !it.is_dir())
        {
            continue;
        }
        let real_path = real(&path);
        if metadata.is_ok() && inputs.contains(&real_path) {
            messages.0.push(file.error(format!("the output `{shown}` would overwrite an input")));
        } else if is_deep && !real(path.parent().unwrap_or(&path)).starts_with(&*real_out_dir) {
            messages.0.push(file.error(format!("a link leads `{shown}` out of the output folder")));
        } else if let Some(other) = taken.insert(portable(real_path), file)
            && file.bytes != other.bytes
        {
            messages.0.push(file.error(format!("two outputs would both be written to `{shown}`")));
        }
    }
    messages.finish()
}

pub(super) fn real_paths(inputs: &Inputs) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::new();
    paths.extend(inputs.files().map(real));
    paths
}

/// The absolute path, with links resolved as far as it exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|start| {
        let (real, rest) = (here(start).canonicalize().ok()?, path.strip_prefix(start).ok()?);
        Some(real.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or_else(|| path.into())
}

/// The usual file systems of Windows and macOS ignore letter case.
fn portable(path: PathBuf) -> PathBuf {
    if cfg!(any(windows, target_vendor = "apple")) {
        return path.to_string_lossy().to_lowercase().into();
    }
    path
}
