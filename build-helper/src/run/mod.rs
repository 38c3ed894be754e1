//! The one way from settings to files: plan, make each image, write.

mod deliver;
mod schedule;
mod warnings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use romsmith::diagnostic::Diagnostic;

use crate::cargo::Cargo;
use crate::inputs::{Project, SUPPLIED, plain};
use crate::messages::Messages;
use crate::{Build, Error, Given, Image, Inputs, plan};

/// Everything that came of a build.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The images, in the order of their declaration; none if there was an error.
    pub images: Vec<Image>,
    /// From [`Build::preview`], in place of `images`: each image, even if it has errors.
    pub drafts: Vec<crate::Draft>,
    /// Errors, warnings and information. Their paths start at the current folder, or with the name of
    /// a library.
    pub diagnostics: Vec<Diagnostic>,
    /// What the result depends on, whether it is good or bad.
    pub inputs: Inputs,
    /// The manifest's folder, at which the paths of sources start.
    pub root: PathBuf,
    /// The manifest's `[test.NAME]` tables, which only `romsmith-test` reads and checks.
    pub tests: Option<Given>,
    /// The static libraries to link.
    pub(crate) libraries: Vec<String>,
}

impl Report {
    /// Whether there was an error.
    pub fn failed(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The images, or else the errors.
    pub fn into_result(mut self) -> Result<Vec<Image>, Error> {
        self.diagnostics.retain(Diagnostic::is_error);
        Messages(self.diagnostics).finish().map(|()| self.images)
    }
}

/// What every image of a build shares.
pub(crate) struct Context<'a> {
    pub build: &'a Build,
    pub cargo: Option<&'a Cargo>,
    pub project: Project,
    /// Whether the caller reads symbols, even if no output does.
    pub keeps_symbols: bool,
}

pub(crate) fn run(build: &Build, cargo: Option<&Cargo>, keeps_symbols: bool) -> Report {
    let root = plain(build.manifest.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
    let out_dir = out_dir(build, cargo, &root);
    let mut project = Project::new(root, out_dir);
    project.script = build.script.clone();
    project.inputs.merge(&build.read);
    project.editor = build.editor.clone();
    build.supplied.iter().for_each(|(name, bytes)| project.supply(name, bytes));

    let (mut report, mut messages) = (Report::default(), Messages::default());
    let jobs = messages.keep(plan::jobs(build, cargo, &mut project)).unwrap_or_default();
    (report.root, report.tests) = (project.root.clone(), project.tests.take());
    let context = Context { build, cargo, project, keeps_symbols };
    let mut made = schedule::make_all(&jobs, &context);
    report.inputs = context.project.inputs.clone();
    for made in &mut made {
        report.inputs.merge(&made.inputs);
        messages.0.append(&mut made.messages.0);
    }
    if !messages.has_errors() {
        messages.keep(warnings::check_names(&jobs, &made));
    }
    if build.is_for_tests || build.editor.is_some() {
        // The files on disk stay those of the last build.
    } else if messages.has_errors() {
        messages.keep(deliver::after_failure(&jobs, &made, &context, &report.inputs));
    } else {
        messages.keep(deliver::all(&jobs, &mut made, &context, &report.inputs));
    }
    let libraries = jobs.iter().flat_map(|job| job.settings.options.libraries.keys());
    report.diagnostics = present(messages.0, &context.project.root, &libraries.collect());
    if build.editor.is_some() {
        for (job, made) in jobs.into_iter().zip(made) {
            let (name, libraries) = (job.name, job.settings.options.libraries);
            let assembly = made.assembly.or(made.faulty).map(Into::into);
            report.drafts.push(crate::Draft { name, assembly, libraries });
        }
    } else if !report.failed() {
        for (job, made) in jobs.into_iter().zip(made) {
            report.libraries.extend(job.settings.link.then(|| Cargo::library_name(&job)));
            let outputs = made.files.iter().chain(&made.depfiles);
            let outputs =
                outputs.filter_map(|it| it.target.resolve(&context.project.out_dir)).collect();
            let (name, size) = (job.name, job.settings.size);
            report.images.extend(made.assembly.map(|assembly| Image {
                name,
                assembly,
                size,
                outputs,
                libraries: job.settings.options.libraries,
            }));
        }
    }
    report
}

fn out_dir(build: &Build, cargo: Option<&Cargo>, root: &Path) -> PathBuf {
    let first_named = build.files_named.first().map(|(_, target)| target.path());
    match (&build.out_dir, cargo, first_named) {
        (Some(folder), ..) => folder.clone(),
        (_, Some(cargo), _) => cargo.out_dir.clone(),
        (.., Some(path)) => path.and_then(Path::parent).unwrap_or(Path::new("")).into(),
        _ => root.join("target").join("asm"),
    }
}

/// Drops the repeats that shared settings and includes cause, and makes paths good for the user's
/// editor, which knows only the current folder. Those in `libraries` stay as sources name them.
fn present(
    mut diagnostics: Vec<Diagnostic>,
    root: &Path,
    libraries: &BTreeSet<&String>,
) -> Vec<Diagnostic> {
    let mut seen = BTreeSet::new();
    diagnostics.retain(|diagnostic| {
        let related = diagnostic.backtrace.iter().map(|related| &related.location);
        let places = diagnostic.location.iter().chain(related);
        let places: Vec<_> = places.map(|it| (&it.path, it.line, it.column)).collect();
        seen.insert(format!("{:?} {} {places:?}", diagnostic.severity, diagnostic.message))
    });
    for diagnostic in &mut diagnostics {
        let related = diagnostic.related.iter_mut().chain(&mut diagnostic.backtrace);
        for location in related.map(|it| &mut it.location).chain(&mut diagnostic.location) {
            location.path = match location.path.strip_prefix(SUPPLIED) {
                Ok(name) => name.into(),
                Err(_) if libraries.iter().any(|name| location.path.starts_with(name)) => continue,
                Err(_) => root.join(&location.path),
            };
        }
    }
    diagnostics
}
