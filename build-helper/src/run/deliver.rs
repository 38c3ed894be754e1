//! Writes what a build made: everything or, after a failure, only what helps to mend it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Context;
use crate::cargo::from_package;
use crate::disk::{self, File, Ledger, Role};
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
    for made in made.iter_mut().filter(|made| !made.depfiles.is_empty()) {
        made.inputs.merge(&context.project.inputs);
        let shown = if context.cargo.is_some() { &from_package(out_dir) } else { out_dir };
        let rule = generate::depfile(&paths(&made.files, shown), &prerequisites(made, context))?;
        made.depfiles.iter_mut().for_each(|file| file.bytes = rule.clone());
    }
    let mut files: Vec<&File> =
        made.iter().flat_map(|it| it.files.iter().chain(&it.depfiles)).collect();
    let ledger = ledger(jobs, context);
    let ledger_file = ledger.as_ref().map(|ledger| ledger.file(&files));
    files.extend(&ledger_file);
    disk::refuse_clashes(&files, out_dir, inputs)?;
    if let Err(error) = disk::write_all(&files, out_dir) {
        for &report in files.iter().filter(|file| file.role == Role::Report) {
            _ = disk::write_all(&[report], out_dir);
        }
        return Err(error);
    }
    if let Some(ledger) = ledger {
        ledger.remove_stale(&files, inputs);
    }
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
    let mut files: Vec<&File> = failed.flat_map(|made| &made.files).collect();
    if files.is_empty() {
        return Ok(());
    }
    let ledger_file = ledger(jobs, context).map(|ledger| ledger.file_after_failure(&files));
    files.extend(&ledger_file);
    disk::refuse_clashes(&files, &context.project.out_dir, inputs)?;
    disk::write_all(&files, &context.project.out_dir)
}

/// Only a manifest or a build script says for good what belongs in a folder.
fn ledger<'a>(jobs: &[Job], context: &'a Context) -> Option<Ledger<'a>> {
    let manifest = context.build.manifest.as_deref();
    let is_own_folder = context.cargo.filter(|cargo| cargo.out_dir == context.project.out_dir);
    let edition = is_own_folder.map(|cargo| cargo.edition.as_str());
    // Builds that ask for other images or other outputs leave each other's files alone.
    let layers = &context.build.layers;
    let mut added: Vec<String> = match manifest {
        Some(_) => layers.images.iter().map(|image| image.0.clone()).collect(),
        None => jobs.iter().map(|job| job.name.clone()).collect(),
    };
    let given = layers.images.iter().flat_map(|image| &image.2.0).chain(&layers.top.0);
    for (_, outputs) in given.filter(|(setting, _)| setting.name == "outputs") {
        added.extend(outputs.items().iter().filter_map(|output| output.text().ok()));
    }
    (manifest.is_some() || edition.is_some())
        .then(|| Ledger::read(&context.project.out_dir, manifest, &added, edition))
}

fn paths(files: &[File], out_dir: &Path) -> Vec<PathBuf> {
    files.iter().filter_map(|file| file.target.resolve(out_dir)).collect()
}

/// The files, and the folders whose date tells of a new one. The current folder and those that take
/// outputs change with every build, so they would never let Make rest.
fn prerequisites(made: &Made, context: &Context) -> Vec<PathBuf> {
    let outputs = made.files.iter().chain(&made.depfiles);
    let outputs: Vec<_> =
        outputs.filter_map(|it| it.target.resolve(&context.project.out_dir)).collect();
    let busy = outputs.iter().filter_map(|path| path.parent()).chain([Path::new("")]);
    let busy: Vec<_> = busy.map(disk::real).collect();
    let folders = made.inputs.folders().into_iter().filter(|it| !busy.contains(&disk::real(it)));
    made.inputs.files().map(Into::into).chain(folders).collect()
}

/// Make goes by dates alone. An output that was left alone must not look older than its inputs, and
/// one whose input was edited during the build must not look newer.
fn date_for_make(made: &Made, context: &Context) {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let newest = prerequisites(made, context).iter().filter_map(|path| modified(path)).max();
    let is_stale = made.inputs.files_changed();
    for path in paths(&made.files, &context.project.out_dir).iter().filter(|path| path.is_file()) {
        if is_stale {
            _ = disk::set_modified(path, SystemTime::UNIX_EPOCH);
        } else if let Some(newest) = newest.filter(|&newest| modified(path) < Some(newest)) {
            _ = disk::set_modified(path, newest);
        }
    }
}
