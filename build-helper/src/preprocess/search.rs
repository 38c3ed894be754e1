//! Searches for headers as the preprocessor does, and so records each path that it tries.

use std::io;
use std::path::{Path, PathBuf};

use romsmith::Options;
use romsmith::source::Source;

use super::open;
use crate::inputs::{Project, SUPPLIED, plain};

pub(super) struct Search<'a> {
    options: &'a Options,
    /// Those of `-I`: first from `CFLAGS`, then from the settings.
    folders: Vec<PathBuf>,
}

impl<'a> Search<'a> {
    pub fn new(compiler: &cc::Tool, options: &'a Options) -> Self {
        let (mut flags, mut folders) = (compiler.args().iter(), Vec::new());
        while let Some(flag) = flags.next() {
            match flag.to_str().and_then(|flag| flag.strip_prefix("-I")) {
                Some("") => folders.extend(flags.next().map(PathBuf::from)),
                folder => folders.extend(folder.map(PathBuf::from)),
            }
        }
        folders.extend(options.include.iter().cloned());
        Self { options, folders }
    }

    /// The file of an `#include` line in the file at `from`. Nothing if the line is another or the
    /// file is nowhere.
    pub fn include(
        &self,
        line: &str,
        from: &Path,
        project: &mut Project,
    ) -> Option<io::Result<Source>> {
        let rest = directive(line)?.strip_prefix("include")?;
        let (is_next, operand) = without_next(rest);
        self.header(operand, from, is_next, project)
    }

    /// Repeats each `__has_include` in the files of a run, since its output shows no trace of them.
    pub fn probes(&self, files: &[Source], project: &mut Project) {
        const PROBE: &str = "__has_include";
        for (index, file) in files.iter().enumerate() {
            for (at, _) in file.text().match_indices(PROBE) {
                let (before, rest) = (&file.text()[..at], &file.text()[at + PROBE.len()..]);
                let start = directive(before.rsplit('\n').next().unwrap_or(before)).unwrap_or("");
                let (is_next, rest) = without_next(rest);
                // `#ifdef __has_include` and a stand-in for old compilers look for nothing.
                let Some(operand) = rest.strip_prefix('(').filter(|_| start.trim() != "define")
                else {
                    continue;
                };
                // A macro searches from wherever it is used.
                let is_direct = start.starts_with("if") || start.starts_with("elif");
                let users = if is_direct { &files[index..=index] } else { files };
                // `<built-in>` and its like have no text.
                for user in users.iter().filter(|user| !user.text().is_empty()) {
                    if header_name(operand.trim_start()).is_some() {
                        self.header(operand.trim_start(), user.path(), is_next, project);
                    } else {
                        self.any_header(user.path(), project);
                    }
                }
            }
        }
    }

    fn header(
        &self,
        operand: &str,
        from: &Path,
        is_next: bool,
        project: &mut Project,
    ) -> Option<io::Result<Source>> {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        let name = header_name(operand)?;
        let beside = from.parent().filter(|_| operand.starts_with('"'));
        let folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let attempts = folders.map(|it| open(project, &plain(&it.join(name)), self.options));
        let mut found = attempts.filter(|it| {
            !it.as_ref()
                .is_err_and(|it| matches!(it.kind(), NotFound | NotADirectory | IsADirectory))
        });
        // Where `_next` starts depends on how `from` was found, so every folder counts.
        if is_next { found.reduce(|_, later| later) } else { found.next() }
    }

    /// Where a macro gives the name, any new file in a folder that is searched could be the one.
    fn any_header(&self, from: &Path, project: &mut Project) {
        let folders = from.parent().into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        for folder in folders.filter(|folder| !folder.starts_with(SUPPLIED)) {
            project.inputs.note_folder(project.root.join(folder));
        }
    }
}

fn directive(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start())
}

fn without_next(rest: &str) -> (bool, &str) {
    (rest.starts_with("_next"), rest.strip_prefix("_next").unwrap_or(rest).trim_start())
}

fn header_name(operand: &str) -> Option<&str> {
    operand.strip_prefix(['"', '<'])?.split(['"', '>', '\n']).next()
}
