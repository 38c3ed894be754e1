//! Writes what a build made: everything or, after a failure, only what helps to mend it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use romsmith::output::Output;

use super::Context;
use crate::cargo::from_package;
use crate::disk::{self, Aliases, Delivery, File, Owner};
use crate::make::Made;
use crate::plan::Job;
use crate::{Error, Inputs, generate};

pub(super) fn all(
    jobs: &[Job],
    made: &mut [Made],
    context: &Context,
    inputs: &Inputs,
) -> Result<(), Error> {
    let out_dir = &context.project.out_dir;
    let mut all_aliases = Vec::new();
    for (job, made) in jobs.iter().zip(&mut *made).filter(|(_, made)| !made.depfiles.is_empty()) {
        made.inputs.merge(&context.project.inputs);
        let shown = if context.cargo.is_some() { &from_package(out_dir) } else { out_dir };
        let (mut targets, inputs) = (targets(made, shown), prerequisites(made, context));
        if targets.is_empty() {
            // On standard output it names the usual output, as a C compiler's does.
            targets.push(format!("{}.{}", job.name, Output::Bin.extension()).into());
        }
        for file in &mut made.depfiles {
            let path = file.target.resolve(shown).filter(|it| it.is_file() || !it.exists());
            let mut aliases = path.as_deref().map(Aliases::beside);
            file.bytes = generate::depfile(&targets, &inputs, aliases.as_mut())?;
            all_aliases.extend(aliases);
        }
    }
    let files = made.iter().flat_map(|it| it.files.iter().chain(&it.depfiles)).collect();
    let (void, owner) = (made.iter().flat_map(|it| &it.void).collect(), owner(jobs, context));
    let _locks = Delivery { out_dir, files, void, owner, is_complete: true, inputs }.write()?;
    all_aliases.into_iter().for_each(Aliases::prune);
    if context.cargo.is_none() {
        made.iter().filter(|it| !it.depfiles.is_empty()).for_each(|it| date_for_make(it, context));
    }
    Ok(())
}

/// The reports of the images that failed. Those of a good image would not fit its earlier files.
pub(super) fn after_failure(
    jobs: &[Job],
    made: &[Made],
    context: &Context,
    inputs: &Inputs,
) -> Result<(), Error> {
    let failed = made.iter().filter(|made| made.assembly.is_none());
    let files: Vec<&File> = failed.flat_map(|made| &made.files).collect();
    if files.is_empty() {
        return Ok(());
    }
    let (out_dir, owner) = (&context.project.out_dir, owner(jobs, context));
    Delivery { out_dir, files, void: Vec::new(), owner, is_complete: false, inputs }
        .write()
        .map(drop)
}

/// Only a manifest or a build script says for good what belongs in a folder.
fn owner<'a>(jobs: &[Job], context: &'a Context) -> Option<Owner<'a>> {
    let manifest = context.build.manifest.as_deref();
    let is_own_folder = context.cargo.filter(|cargo| cargo.out_dir == context.project.out_dir);
    let edition = is_own_folder.map(|cargo| cargo.edition.as_str());
    // Builds that ask for other images or other outputs leave each other's files alone.
    let layers = &context.build.layers;
    let mut additions: Vec<String> = match manifest {
        Some(_) => layers.images.iter().map(|image| image.0.clone()).collect(),
        None => jobs.iter().map(|job| job.name.clone()).collect(),
    };
    let given = layers.images.iter().flat_map(|image| &image.2.0).chain(&layers.top.0);
    for (_, outputs) in given.filter(|(setting, _)| setting.name == "outputs") {
        additions.extend(outputs.items().iter().filter_map(|output| output.text().ok()));
    }
    (manifest.is_some() || edition.is_some()).then_some(Owner { manifest, additions, edition })
}

/// The targets of an image's rule: its outputs or, if it has no other, the depfile itself.
fn targets(made: &Made, out_dir: &Path) -> Vec<PathBuf> {
    let paths = |files: &[File]| -> Vec<_> {
        files.iter().filter_map(|file| file.target.resolve(out_dir)).collect()
    };
    Some(paths(&made.files)).filter(|it| !it.is_empty()).unwrap_or_else(|| paths(&made.depfiles))
}

/// The files, and the folders whose date tells of a new one or of a changed link. The current folder
/// and those that take outputs change with every build, so they would never let Make rest.
fn prerequisites(made: &Made, context: &Context) -> Vec<PathBuf> {
    let outputs = made.files.iter().chain(&made.depfiles);
    let outputs: Vec<_> =
        outputs.filter_map(|it| it.target.resolve(&context.project.out_dir)).collect();
    let busy = outputs.iter().filter_map(|path| path.parent()).chain([Path::new("")]);
    let busy: Vec<_> = busy.map(disk::real).collect();
    let mut folders = made.inputs.folders();
    folders.extend(made.inputs.links().iter().filter_map(|link| link.parent()).map(Into::into));
    let folders = folders.into_iter().filter(|it| !busy.contains(&disk::real(it)));
    made.inputs.files().map(Into::into).chain(folders).collect()
}

/// Make goes by dates alone. An output that was left alone must not look older than its inputs, and
/// one whose input was edited during the build must not look newer.
fn date_for_make(made: &Made, context: &Context) {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let newest = prerequisites(made, context).iter().filter_map(|path| modified(path)).max();
    let is_stale = made.inputs.files_changed();
    for path in targets(made, &context.project.out_dir).iter().filter(|path| path.is_file()) {
        if is_stale {
            _ = disk::set_modified(path, SystemTime::UNIX_EPOCH);
        } else if let Some(newest) = newest.filter(|&newest| modified(path) < Some(newest)) {
            _ = disk::set_modified(path, newest);
        }
    }
}
