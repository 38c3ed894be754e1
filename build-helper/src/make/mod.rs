//! Makes one image in memory: assembles it, checks it, and renders its outputs.

mod render;
mod size;

use std::path::{Path, PathBuf};

use romsmith::image::Assembly;
use romsmith::output::Output;
use romsmith::{Define, Detail, Options, Product};

use crate::disk::{File, Role, Target};
use crate::inputs::{Inputs, Project, SUPPLIED, plain};
use crate::messages::Messages;
use crate::plan::Job;
use crate::preprocess::preprocess;
use crate::run::Context;

/// What came of a job.
#[derive(Debug, Default)]
pub(crate) struct Made {
    /// Nothing if there was an error.
    pub assembly: Option<Assembly>,
    /// What came of a source with errors.
    pub faulty: Option<Assembly>,
    /// The outputs; after an error, those that help to find it.
    pub files: Vec<File>,
    /// Its depfiles, which are empty until every input is known.
    pub depfiles: Vec<File>,
    /// The outputs that an image with no bytes cannot give.
    pub void: Vec<Target>,
    pub messages: Messages,
    pub inputs: Inputs,
}

/// Makes a job's image. `used` are the images that it uses, all of them good.
pub(crate) fn make(job: &Job, used: &[(&Job, &Made)], is_used: bool, context: &Context) -> Made {
    let mut project = context.project.fork();
    let mut options = job.settings.options.clone();
    let outputs = render::wanted(job, None, context);
    let details = outputs.iter().map(|(output, _)| output.detail(&job.settings.output_options));
    // Only the assembly tells a machine's default output, which may be `elf`.
    let has_machine = options.machine.is_some();
    let needs_symbols = is_used || has_machine || job.settings.link || context.keeps_symbols;
    options.detail =
        details.fold(if needs_symbols { Detail::Symbols } else { Detail::Image }, Ord::max);
    if context.build.is_for_tests {
        options.detail = Detail::References;
    }
    for (job, used) in used {
        import(job, used, &mut options, &mut project);
    }
    options.threads = context.cargo.and_then(|cargo| cargo.jobs);
    options.size = job.settings.size;
    options.include = search_path(job, &project);

    let mut made = Made::default();
    if context.build.editor.is_some() {
        // The C preprocessor's passing files must stay out of the project.
        project.out_dir = std::env::temp_dir();
    }
    let preprocessed = preprocess(job, &options, &mut project, &mut made.messages);
    // Only now, since the C preprocessor can read nothing but saved text.
    if let Some(editor) = &context.build.editor {
        (options.detail, options.stop) = (Detail::References, Some(editor.stop()));
        (project.editor, project.encoding) = (Some(editor.clone()), options.encoding);
    }
    if made.messages.keep(preprocessed).is_some()
        && let Some(assembly) = assemble(job, options, &mut project, &mut made)
    {
        render::render(job, &assembly, context, &mut made);
        if made.messages.has_errors() {
            made.files.retain(|file| file.role == Role::Report);
            made.faulty = Some(assembly);
        } else {
            made.assembly = Some(assembly);
        }
    }
    made.messages.0.iter_mut().for_each(|diagnostic| job.settings.locate(diagnostic));
    made.inputs = project.inputs;
    used.iter().for_each(|(_, used)| made.inputs.merge(&used.inputs));
    made
}

/// The assembly, if there is as much as a listing to be made of it.
fn assemble(
    job: &Job,
    mut options: Options,
    project: &mut Project,
    Made { messages, faulty, .. }: &mut Made,
) -> Option<Assembly> {
    let outcome = romsmith::assemble(&job.sources, &options, project);
    messages.0.extend(outcome.diagnostics);
    if let Some(path) = project.hiding_file() {
        let message = format!("`{}` hides a generated file of the same name", path.display());
        messages.0.push(job.place.error(message).help("delete or rename it"));
    }
    let assembly = match outcome.product {
        Product::Complete(assembly) | Product::Faulty(assembly) => assembly,
        Product::Partial(assembly) => {
            *faulty = Some(assembly);
            return None;
        }
        _ => return None,
    };
    if !messages.has_errors() {
        options.detail = Detail::Lines;
        let with_lines = || romsmith::assemble(&job.sources, &options, project).into_result().ok();
        messages.keep(size::check(job, &assembly, with_lines));
    }
    Some(assembly)
}

/// Supplied files come before the `include` folders. A supplied source lies in no folder, so it
/// finds files from the root as well.
fn search_path(job: &Job, project: &Project) -> Vec<PathBuf> {
    let supplied = project.has_supplied().then(|| SUPPLIED.into());
    let folders = job.settings.include.iter().map(|(folder, _)| plain(folder));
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
