//! Turns the entries of `libraries` into folders.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Job;
use crate::disk::real;
use crate::inputs::{Project, here, plain};
use crate::messages::Messages;
use crate::settings::Library;
use crate::{Error, cargo};

/// Gives each job's options the folders of its libraries, and of theirs.
pub(super) fn resolve(jobs: &mut [Job], project: &mut Project) -> Result<(), Error> {
    let entries = jobs.iter().flat_map(|job| &job.settings.libraries);
    let crates: Vec<&Library> = entries.filter(|library| library.folder.is_none()).collect();
    let families = if crates.is_empty() { Vec::new() } else { cargo::libraries(&crates, project)? };
    let mut messages = Messages::default();
    for settings in jobs.iter_mut().map(|job| &mut job.settings) {
        let mut found = Found::default();
        for entry in &settings.libraries {
            if let Some(folder) = &entry.folder {
                messages.keep(found.add(&entry.name, plain(folder), entry, project));
                continue;
            }
            for (name, folder) in families.iter().filter(|it| it[0].0 == entry.name).flatten() {
                messages.keep(found.add(name, folder.clone(), entry, project));
            }
        }
        settings.options.libraries = found.0.into_iter().map(|(name, it)| (name, it.0)).collect();
    }
    messages.finish()
}

/// The folder of each library, and the entry that brought it.
#[derive(Default)]
struct Found<'a>(BTreeMap<String, (PathBuf, &'a Library)>);

impl<'a> Found<'a> {
    fn add(
        &mut self,
        name: &str,
        folder: PathBuf,
        entry: &'a Library,
        project: &mut Project,
    ) -> Result<(), Error> {
        let origin = |entry: &Library| match &entry.folder {
            Some(folder) => format!("the folder `{}`", folder.display()),
            None if entry.name == name => format!("a crate `{name}` that the package depends on"),
            None => format!("a crate that `{}` depends on", entry.name),
        };
        let whole = project.root.join(&folder);
        if !here(&whole).is_dir() {
            project.inputs.note_missing(whole);
            let folder = entry.folder.clone().unwrap_or("asm".into());
            let message =
                format!("cannot find the folder `{}` of the library `{name}`", folder.display());
            return Err(entry.place.error(message).into());
        }
        let (first, first_entry) = self.0.entry(name.into()).or_insert((folder, entry));
        if real(&project.root.join(first)) != real(&whole) {
            let error = entry.place.error(format!("two libraries are named `{name}`"));
            let note = format!("one is {}, and the other {}", origin(first_entry), origin(entry));
            return Err(error.note(note).help("an image can use only one of them").into());
        }
        Ok(())
    }
}
