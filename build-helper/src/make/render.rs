//! Decides which files an assembly gives, and renders them.

use std::path::Path;

use romsmith::diagnostic::Diagnostic;
use romsmith::image::{Assembly, Machine};
use romsmith::output::{self, Output, OutputOptions, Rendered, Renderer, WavMachine};

use super::{Made, size};
use crate::disk::{File, Origin, Role, Target, below};
use crate::plan::Job;
use crate::run::Context;
use crate::{Error, generate};

/// The outputs that settings ask for.
pub(super) fn wanted(
    job: &Job,
    machine: Option<&Machine>,
    context: &Context,
) -> Vec<(Output, Target)> {
    let named = &context.build.files_named;
    let mut wanted = named.clone();
    if named.is_empty() || job.settings.outputs.is_some() {
        let in_folder = job.outputs(machine).into_iter();
        wanted.extend(in_folder.map(|output| (output, in_folder_as(job, output.extension()))));
    }
    wanted
}

fn in_folder_as(job: &Job, extension: &str) -> Target {
    Target::InFolder(format!("{}.{extension}", job.name).into())
}

/// In a link script, `%O` stands for the name of the raw image's file.
fn saved_name(job: &Job, name: &str, context: &Context) -> String {
    if job.settings.options.linking.script.is_none() {
        return name.into();
    }
    let named = context.build.files_named.iter().find(|it| it.0 == Output::Bin);
    let image = named.map_or_else(|| in_folder_as(job, "bin"), |it| it.1.clone());
    name.replace(
        "%O",
        &image.path().and_then(Path::file_name).unwrap_or_default().to_string_lossy(),
    )
}

/// Adds every file that the assembly is fit for. One with errors or no bytes has only a listing.
pub(super) fn render(job: &Job, assembly: &Assembly, context: &Context, made: &mut Made) {
    let is_good = !made.messages.has_errors();
    let padded =
        if is_good { size::padded(job, assembly) } else { std::borrow::Cow::Borrowed(assembly) };
    for (output, target) in wanted(job, assembly.machine.as_ref(), context) {
        if output == Output::Depfile {
            made.depfiles.push(File::new(target, Vec::new(), Role::Product));
        } else if output == Output::Lst || is_good && !assembly.segments.is_empty() {
            // Reports show padding as the free space that it is.
            let assembly = if output.is_image() { &padded } else { assembly };
            let added = add_output(job, output, target, assembly, made);
            made.messages.keep(added);
        } else {
            made.void.push(target);
        }
    }
    if !is_good {
        return;
    }
    for saved in &assembly.saved {
        let location = assembly.sources.locate(saved.span);
        let Some(name) = below(&saved_name(job, &saved.name, context)) else {
            let message = format!("{:?} is not a file within the output folder", saved.name);
            made.messages.0.push(Diagnostic::error(message).at(location));
            continue;
        };
        // Even a new file in `.git` or `.cargo` can run a program, and our ledgers are hidden too.
        if name.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
            let message = format!("a source may not write the hidden file {:?}", saved.name);
            let help = "choose a file and folders whose names do not start with a dot";
            made.messages.0.push(Diagnostic::error(message).at(location).help(help));
            continue;
        }
        let file = File::new(Target::InFolder(name), saved.bytes.clone(), Role::Product);
        made.files.push(File { origin: Origin::Source, asked_at: Some(location), ..file });
    }
    let program = || generate::Program::new(job, assembly, padded.raw());
    let mut add_text = |extension, text: String| {
        made.files.push(File::new(in_folder_as(job, extension), text.into(), Role::Product));
    };
    if job.settings.link {
        add_text("h", generate::header(&program()));
    }
    if let Some(cargo) = context.cargo {
        add_text("rs", generate::module(&program()));
        if job.settings.link {
            let archive = cargo.archive(job, &padded.raw());
            made.files.extend(made.messages.keep(archive));
        }
    }
}

fn add_output(
    job: &Job,
    output: Output,
    target: Target,
    assembly: &Assembly,
    made: &mut Made,
) -> Result<(), Error> {
    let stem = target.path().and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into());
    let mut options = job.settings.output_options.clone();
    options.stem = stem.unwrap_or_else(|| job.name.clone());
    let has_t88 = assembly.machine.as_ref().is_some_and(|it| it.outputs.contains(&Output::T88));
    if has_t88 && job.settings.given("wav-machine").is_none() {
        options.wav_machine = WavMachine::Pc8801;
    }
    let mut entries = job.settings.outputs.iter().flatten();
    let asked_at = entries.find(|entry| entry.0 == output).and_then(|entry| entry.1.location());
    let rendered = render_one(output, assembly, &options).map_err(|mut error| {
        error.location = error.location.take().or(asked_at.clone());
        error
    })?;
    let policy = &job.settings.options.warnings;
    made.messages.0.extend(rendered.warnings.into_iter().filter_map(|it| policy.apply(it)));

    let is_report = matches!(output, Output::Lst | Output::Sym | Output::Map);
    let role = if is_report { Role::Report } else { Role::Product };
    let mut parts = Vec::new();
    for part in rendered.parts {
        let no_name = || Diagnostic::error("`split` makes several files, so it needs a file name");
        let (whole, named) = target.path().zip(target.labelled(&part.label)).ok_or_else(no_name)?;
        let origin = Origin::PartOf(whole.into());
        parts.push(File { origin, ..File::new(named, part.bytes, role) });
    }
    made.files.push(File { asked_at, ..File::new(target, rendered.bytes, role) });
    made.files.append(&mut parts);
    Ok(())
}

fn render_one(
    output: Output,
    assembly: &Assembly,
    options: &OutputOptions,
) -> Result<Rendered, Diagnostic> {
    match output.renderer() {
        #[cfg(feature = "toolbox")]
        Renderer::Toolbox => romsmith_toolbox::render(output, assembly, options),
        #[cfg(not(feature = "toolbox"))]
        Renderer::Toolbox => {
            let message = format!("the `{output}` output needs the `toolbox` feature");
            let help = "add `features = [\"toolbox\"]` to the romsmith-build dependency";
            Err(Diagnostic::error(message).help(help))
        }
        _ => output::render(output, assembly, options),
    }
}
