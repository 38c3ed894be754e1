//! Runs sources through the C preprocessor.

mod compiler;
mod markers;
mod survey;

use std::fs;
use std::path::{Path, PathBuf};
use std::{io, process};

use romsmith::Options;
use romsmith::diagnostic::Diagnostic;
use romsmith::source::{Encoding, Files, Source};

use crate::Error;
use crate::error::Messages;
use crate::inputs::{Project, SUPPLIED, plain};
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
    let mirror = Mirror::write(job, project).map_err(|why| {
        Diagnostic::error(format!("cannot hand generated files to the C preprocessor: {why}"))
    })?;
    let compiler = compiler::find(project)?;
    let mut run = Run { options, project, mirror, messages };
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

/// Searches as the preprocessor does for the file of an `#include` line in the file at `from`, and
/// so records each path that it tries. Nothing if the line is another or the file is nowhere.
fn follow_include(
    line: &str,
    from: &Path,
    options: &Options,
    project: &mut Project,
) -> Option<io::Result<Source>> {
    let operand =
        line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
    let name = operand.strip_prefix(['"', '<'])?.split(['"', '>']).next()?;
    let beside = from.parent().filter(|_| operand.starts_with('"'));
    let folders = beside.into_iter().chain(options.include.iter().map(PathBuf::as_path));
    let mut attempts = folders.map(|folder| open(project, &plain(&folder.join(name)), options));
    use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
    attempts.find(|it| {
        !it.as_ref().is_err_and(|why| matches!(why.kind(), NotFound | NotADirectory | IsADirectory))
    })
}

/// A passing copy on disk of the supplied files, if there are any.
struct Mirror(Option<PathBuf>);

impl Mirror {
    fn write(job: &Job, project: &Project) -> io::Result<Self> {
        if !project.has_supplied() {
            return Ok(Self(None));
        }
        let name = format!(".romsmith-{}-{}", process::id(), job.identifier);
        let folder = std::path::absolute(project.out_dir.join(name))?;
        let mirror = Self(Some(folder.clone()));
        let mut files = project.fork();
        for name in project.supplied().filter_map(|name| crate::disk::below(name.to_str()?)) {
            let path = folder.join(&name);
            fs::create_dir_all(path.parent().unwrap_or(&folder))?;
            fs::write(path, files.read(&Path::new(SUPPLIED).join(name), u64::MAX)?)?;
        }
        Ok(mirror)
    }

    /// A path of the project as an argument for the compiler, which cannot be taken for an option.
    fn outward(&self, path: &Path) -> PathBuf {
        match (&self.0, path.strip_prefix(SUPPLIED)) {
            (Some(folder), Ok(name)) => folder.join(name),
            _ => Path::new(".").join(path),
        }
    }

    /// A path that the compiler printed as one of the project.
    fn inward(&self, path: &Path) -> PathBuf {
        match self.0.as_ref().and_then(|folder| path.strip_prefix(folder).ok()) {
            Some(name) => Path::new(SUPPLIED).join(name),
            None => plain(path),
        }
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        if let Some(folder) = &self.0 {
            _ = fs::remove_dir_all(folder);
        }
    }
}
