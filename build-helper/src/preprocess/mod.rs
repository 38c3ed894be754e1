//! Runs sources through the C preprocessor.

mod compiler;
mod markers;
mod search;
mod survey;

use std::path::{Path, PathBuf};
use std::{fs, io};

use romsmith::Options;
use romsmith::diagnostic::Diagnostic;
use romsmith::source::{Encoding, Files, Source};

use self::search::Search;
use crate::Error;
use crate::disk::ScratchFolder;
use crate::inputs::{Project, SUPPLIED, plain};
use crate::messages::Messages;
use crate::plan::Job;

/// Gives the project the preprocessed text of each of the job's sources that calls for it.
pub(crate) fn preprocess(
    job: &Job,
    options: &Options,
    project: &mut Project,
    messages: &mut Messages,
) -> Result<(), Error> {
    let by_name = |path: &Path| path.extension().is_some_and(|extension| extension == "S");
    let is_wanted = |path: &&PathBuf| job.settings.preprocess.unwrap_or_else(|| by_name(path));
    let sources: Vec<_> = job.sources.iter().filter(is_wanted).collect();
    if sources.is_empty() {
        return Ok(());
    }
    let mirror = Mirror::write(project).map_err(|why| {
        Diagnostic::error(format!("cannot hand generated files to the C preprocessor: {why}"))
    })?;
    let compiler = compiler::find(project)?;
    let mut run =
        Run { options, search: Search::new(&compiler, options), project, mirror, messages };
    for path in sources {
        let main = run
            .open(path)
            .map_err(|why| Diagnostic::error(format!("cannot read `{}`: {why}", path.display())))?;
        survey::refuse_traps(&main, &run)?;
        let (output, verdict) = compiler::expand(&compiler, path, &mut run);
        // Even a failed run tells which headers to watch.
        let source = markers::read(&output, main, &mut run);
        verdict?;
        run.project.set_preprocessed(source);
    }
    Ok(())
}

/// The preprocessing of one image.
struct Run<'a> {
    options: &'a Options,
    search: Search<'a>,
    project: &'a mut Project,
    mirror: Mirror,
    messages: &'a mut Messages,
}

impl Run<'_> {
    fn open(&mut self, path: &Path) -> io::Result<Source> {
        open(self.project, path, self.options)
    }
}

fn open(project: &mut Project, path: &Path, options: &Options) -> io::Result<Source> {
    let bytes = project.read(path, options.limits.size)?;
    Ok(Source::decode(path.into(), bytes, options.encoding.unwrap_or(Encoding::UTF_8)))
}

/// A passing copy on disk of the supplied files, if there are any.
struct Mirror(Option<ScratchFolder>);

impl Mirror {
    fn write(project: &Project) -> io::Result<Self> {
        if !project.has_supplied() {
            return Ok(Self(None));
        }
        let folder = ScratchFolder::create(&project.out_dir)?;
        let mut files = project.fork();
        for name in project.supplied().filter_map(|name| crate::disk::below(name.to_str()?)) {
            let path = folder.path.join(&name);
            fs::create_dir_all(path.parent().unwrap_or(&folder.path))?;
            fs::write(path, files.read(&Path::new(SUPPLIED).join(name), u64::MAX)?)?;
        }
        Ok(Self(Some(folder)))
    }

    /// A path of the project as an argument for the compiler, which cannot be taken for an option.
    fn outward(&self, path: &Path) -> PathBuf {
        match (&self.0, path.strip_prefix(SUPPLIED)) {
            (Some(folder), Ok(name)) => folder.path.join(name),
            _ => Path::new(".").join(path),
        }
    }

    /// A path that the compiler printed as one of the project.
    fn inward(&self, path: &Path) -> PathBuf {
        match self.0.as_ref().and_then(|folder| path.strip_prefix(&folder.path).ok()) {
            Some(name) => Path::new(SUPPLIED).join(name),
            None => plain(path),
        }
    }
}
