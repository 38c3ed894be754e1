//! Makes one image in memory: assembles it, checks it, and renders its outputs.

mod render;
mod size;

use std::path::{Path, PathBuf};

use romsmith::diagnostic::Diagnostic;
use romsmith::image::Assembly;
use romsmith::output::Output;
use romsmith::{Define, Detail, Options, Product};

use crate::disk::{File, Role};
use crate::error::Messages;
use crate::inputs::{Inputs, Project, SUPPLIED};
use crate::plan::Job;
use crate::run::Context;

/// What came of a job.
#[derive(Debug, Default)]
pub(crate) struct Made {
    /// Nothing if there was an error.
    pub assembly: Option<Assembly>,
    /// The outputs; after an error, those that help to find it.
    pub files: Vec<File>,
    /// The paths that its depfiles go to.
    pub depfiles: Vec<File>,
    pub messages: Messages,
    pub inputs: Inputs,
    /// The names of the warnings of its CPU.
    pub cpu_warnings: Vec<String>,
}

/// Makes a job's image. `used` are the images that it uses, all of them good.
pub(crate) fn make(job: &Job, used: &[(&Job, &Made)], is_used: bool, context: &Context) -> Made {
    let mut project = context.project.fork();
    let mut made = Made::default();
    let outputs = render::wanted(job, context);
    let mut options = job.settings.options.clone();
    let details = outputs.iter().map(|(output, _)| output.detail(&job.settings.output_options));
    options.detail = details.max().unwrap_or(Detail::Image);
    if is_used || job.settings.link || context.keeps_symbols {
        options.detail = options.detail.max(Detail::Symbols);
    }
    for (job, used) in used {
        import(job, used, &mut options, &mut project);
    }
    options.include = search_path(job, &project);

    let outcome = romsmith::assemble(&job.sources, &options, &mut project);
    made.messages.0 = outcome.diagnostics;
    if let Some(path) = project.hiding_file() {
        let message = format!("`{}` hides a generated file of the same name", path.display());
        made.messages.0.push(job.place.error(message).help("delete or rename it"));
    }
    if let Product::Complete(assembly) | Product::Faulty(assembly) = outcome.product {
        made.cpu_warnings = assembly.cpu.warnings.clone();
        if !made.messages.has_errors() {
            let with_lines = || {
                options.detail = Detail::Lines;
                romsmith::assemble(&job.sources, &options, &mut project).into_result().ok()
            };
            made.messages.keep(size::check(job, &assembly, with_lines));
        }
        render::render(job, &assembly, outputs, context, &mut made);
        if made.messages.has_errors() {
            made.files.retain(|file| file.role == Role::Report);
        } else {
            made.assembly = Some(assembly);
        }
    }
    made.messages
        .0
        .iter_mut()
        .for_each(|diagnostic: &mut Diagnostic| job.settings.locate(diagnostic));
    made.inputs = project.inputs;
    used.iter().for_each(|(_, used)| made.inputs.merge(&used.inputs));
    made
}

/// Supplied files come before the `include` folders. A supplied source lies in no folder, so it
/// finds files from the root as well.
fn search_path(job: &Job, project: &Project) -> Vec<PathBuf> {
    let supplied = project.has_supplied().then(|| SUPPLIED.into());
    let folders = job.settings.include.iter().map(|(folder, _)| crate::inputs::plain(folder));
    let root = job.sources.iter().any(|source| source.starts_with(SUPPLIED)).then(PathBuf::new);
    supplied.into_iter().chain(folders).chain(root).collect()
}

/// Offers the outputs and the symbols of a used image.
fn import(job: &Job, used: &Made, options: &mut Options, project: &mut Project) {
    let Some(assembly) = &used.assembly else { return };
    let raw = format!("{}.{}", job.name, Output::Bin.extension());
    project.supply(Path::new(&raw), &size::padded(job, assembly).raw());
    for file in &used.files {
        if let Some(name) = file.name_in_folder() {
            project.supply(name, &file.bytes);
        }
    }
    // A name that a source can spell keeps its letter case, which some syntaxes go by.
    let prefix =
        if job.name.eq_ignore_ascii_case(&job.identifier) { &job.name } else { &job.identifier };
    for symbol in assembly.symbols.iter().filter(|symbol| symbol.span.is_some()) {
        options.defines.push((format!("{prefix}.{}", symbol.name), Define::Number(symbol.value)));
    }
}
