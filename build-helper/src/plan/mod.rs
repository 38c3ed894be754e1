//! From settings to a list of images to make.

mod discover;
mod libraries;
mod manifest;
mod order;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use romsmith::diagnostic::Diagnostic;
use romsmith::image::Machine;
use romsmith::output::Output;

use crate::cargo::{self, Cargo};
use crate::disk::is_file_name;
use crate::inputs::{Project, here};
use crate::messages::Messages;
use crate::settings::{Layer, Layers, Place, Settings};
use crate::{Build, Error, generate};

/// One image to make.
#[derive(Debug)]
pub(crate) struct Job {
    pub name: String,
    /// The name in Rust and C, which no other image of the build has.
    pub identifier: String,
    pub place: Place,
    pub settings: Settings,
    pub sources: Vec<PathBuf>,
    /// The indices of the jobs that it uses.
    pub uses: Vec<usize>,
    /// The length of the longest chain of `uses` that starts here.
    pub depth: usize,
}

impl Job {
    /// The formats that go to the output folder, each once.
    pub fn outputs(&self, machine: Option<&Machine>) -> Vec<Output> {
        let Some(given) = &self.settings.outputs else {
            return vec![machine.map_or(Output::Bin, |it| it.outputs[0])];
        };
        let mut outputs = Vec::new();
        for &(output, _) in given {
            // Without a machine, `rom` is another name for `bin`.
            let output =
                if output == Output::Rom && machine.is_none() { Output::Bin } else { output };
            if !outputs.contains(&output) {
                outputs.push(output);
            }
        }
        outputs
    }
}

/// The images of a build, in the order of their declaration.
pub(crate) fn jobs(
    build: &Build,
    cargo: Option<&Cargo>,
    project: &mut Project,
) -> Result<Vec<Job>, Error> {
    let mut messages = Messages(build.mistakes.clone());
    let written = match build.manifest.as_deref().and_then(Path::file_name) {
        Some(name) => manifest::read(name.as_ref(), project, &mut messages)?,
        None => Layers::default(),
    };
    project.tests = written.tests.clone();
    let mut defaults = Settings::default();
    defaults.options.plugins = build.plugins.clone();
    defaults.options.timestamp = timestamp(project)?;
    defaults.apply(&cargo::features(&build.features, cargo, project)?, &mut messages);
    defaults.apply(&written.top, &mut messages);

    let mut images = Vec::new();
    for (name, place, own) in declared(&written, &build.layers) {
        let mut settings = defaults.clone();
        let added = build.layers.images.iter().find(|image| image.0 == name).map(|it| &it.2);
        for layer in [own, Some(&build.layers.top), added].into_iter().flatten() {
            settings.apply(layer, &mut messages);
        }
        images.push((name, place, settings));
    }
    messages.finish()?;

    let (mut jobs, mut messages) = (Vec::new(), Messages::default());
    let is_lone = written.images.is_empty() && build.layers.images.is_empty();
    for (name, place, mut settings) in images {
        if is_lone && settings.sources.is_none() {
            settings.sources = Some(vec![("asm/main.asm".into(), Place::default())]);
        }
        check(&settings, project, &mut messages);
        jobs.extend(messages.keep(expand(name, place, settings, project)).unwrap_or_default());
    }
    check_names(&jobs, &mut messages);
    if !build.files_named.is_empty() && jobs.len() > 1 {
        let message = format!("{} images cannot share one named output file", jobs.len());
        messages.0.push(Diagnostic::error(message).help("give an output folder instead"));
    }
    messages.finish()?;

    let names: Vec<&str> = jobs.iter().map(|job| job.name.as_str()).collect();
    for (identifier, index) in
        generate::identifiers(&names, str::to_ascii_lowercase).into_iter().zip(0..)
    {
        jobs[index].identifier = identifier;
    }
    order::resolve(&mut jobs)?;
    libraries::resolve(&mut jobs, project)?;
    Ok(jobs)
}

/// The name and place of each image, with its table in the manifest.
fn declared<'a>(written: &'a Layers, added: &Layers) -> Vec<(String, Place, Option<&'a Layer>)> {
    let mut images = Vec::new();
    for (name, place, layer) in &written.images {
        images.push((name.clone(), place.clone(), Some(layer)));
    }
    for (name, place, _) in &added.images {
        if !images.iter().any(|image| image.0 == *name) {
            images.push((name.clone(), place.clone(), None));
        }
    }
    if images.is_empty() {
        images.push(("main".into(), Place::default(), None));
    }
    images
}

fn timestamp(project: &mut Project) -> Result<i64, Error> {
    let Some(value) = project.inputs.variable("SOURCE_DATE_EPOCH").filter(|it| !it.is_empty())
    else {
        return Ok(0);
    };
    value.to_string_lossy().parse().map_err(|_| {
        Diagnostic::error(format!("SOURCE_DATE_EPOCH is {value:?}, not a number of seconds")).into()
    })
}

/// Checks what no single value can show.
fn check(settings: &Settings, project: &mut Project, messages: &mut Messages) {
    for (folder, place) in &settings.include {
        let path = project.root.join(folder);
        if !here(&path).is_dir() {
            project.inputs.note_missing(path);
            let message = format!("cannot find the include folder `{}`", folder.display());
            messages.0.push(place.error(message));
        }
    }
}

/// The job of an image, or with `each` one for every source.
fn expand(
    name: String,
    place: Place,
    settings: Settings,
    project: &mut Project,
) -> Result<Vec<Job>, Error> {
    let sources = discover::sources(settings.sources.as_deref().unwrap_or_default(), project)?;
    if sources.is_empty() {
        let place = settings.given("sources").map_or(&place, |given| &given.place);
        let error = place.error(format!("the image `{name}` has no sources"));
        return Err(error.help(format!("set `sources = [\"asm/{name}.asm\"]`")).into());
    }
    let job = |name, place, settings, sources| {
        let (identifier, uses, depth) = Default::default();
        Job { name, identifier, place, settings, sources, uses, depth }
    };
    if !settings.each {
        return Ok(vec![job(name, place, settings, sources)]);
    }
    let alone = |source: PathBuf| {
        let name = source.file_stem().unwrap_or_default().to_string_lossy().into();
        job(name, settings.place("each"), settings.clone(), vec![source])
    };
    Ok(sources.into_iter().map(alone).collect())
}

fn check_names(jobs: &[Job], messages: &mut Messages) {
    let mut taken = HashMap::new();
    for (index, job) in jobs.iter().enumerate() {
        if !is_file_name(&job.name) {
            let error = job.place.error(format!("{:?} cannot be the name of an image", job.name));
            messages.0.push(error.note("outputs are named after it, within the output folder"));
        }
        // Windows and macOS would give both the same files.
        if let Some(other) = taken.insert(job.name.to_lowercase(), index) {
            let (one, other) = (jobs[other].sources[0].display(), job.sources[0].display());
            let message = format!("two images are named `{}`, letter case aside", job.name);
            let note = format!("they are made from `{one}` and from `{other}`");
            messages.0.push(job.place.error(message).note(note));
        }
    }
}
