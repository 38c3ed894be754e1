//! Reads the units, side by side.
//!
//! Most units of a project start by including the same files. Each thread reads such an *opening*
//! once, and the units that have it go on from copies of the reader.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::cpus::Cpus;
use super::shelf::Door;
use super::{Object, Toolchain, Unit, UnitReader};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};
use crate::{Detail, Options, UnitOptions};

/// Every reader's recursion has a limit that fits in this, even unoptimised.
const STACK_SIZE: usize = 8 << 20;

/// What came of reading.
pub(super) struct Units {
    /// The sources that the settings name.
    pub roots: Vec<Arc<Source>>,
    /// Each with the index of the CPUs of its thread.
    pub objects: Vec<(Object, usize)>,
    pub cpus: Vec<Cpus>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Units read the same at their start if they are in one folder and include the same names.
type Opening<'a> = (Option<&'a Path>, &'a [&'a str]);

struct Job<'a> {
    own: Option<&'a UnitOptions>,
    source: &'a Arc<Source>,
    /// What it shares with another unit, and the offset at which that ends.
    opening: Opening<'a>,
    end: u32,
}

struct Read {
    index: usize,
    object: Object,
    diagnostics: Vec<Diagnostic>,
    is_aborted: bool,
}

struct Project<'a> {
    toolchain: &'static Toolchain,
    options: &'a Options,
    door: &'a dyn Door,
    prelude: &'a [Arc<Source>],
    jobs: Vec<Job<'a>>,
    is_quick: bool,
    /// The index of the next job.
    next: AtomicUsize,
}

pub(super) fn read_all(
    toolchain: &'static Toolchain,
    paths: &[PathBuf],
    options: &Options,
    is_quick: bool,
    door: &dyn Door,
) -> Result<Units, Vec<Diagnostic>> {
    let (mut roots, mut errors) = (Vec::new(), Vec::new());
    for path in paths.iter().chain(&options.linking.prelude) {
        match door.with(|loader| loader.open(path)) {
            Ok(source) => roots.push(Arc::new(source)),
            Err(why) => errors.push(Diagnostic::error(why.to_string())),
        }
    }
    errors.extend(paths.is_empty().then(|| Diagnostic::error("there is no source file")));
    for path in options.linking.units.keys().filter(|it| !paths.contains(it)) {
        let path = path.display();
        errors.push(Diagnostic::error(format!("`units` names `{path}`, which is no source")));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let (sources, prelude) = roots.split_at(paths.len());
    let includes: Vec<_> =
        sources.iter().map(|it| leading_includes(it.text(), toolchain.include)).collect();
    let openings = |index: usize| {
        let (names, folder) = (&includes[index].0, paths[index].parent());
        (1..=names.len()).map(move |count| (folder, &names[..count]))
    };
    let mut users: HashMap<Opening, usize> = HashMap::new();
    (0..paths.len()).flat_map(openings).for_each(|it| *users.entry(it).or_default() += 1);
    let job = |index: usize| {
        let opening = openings(index).rfind(|it| users[it] > 1).unwrap_or_default();
        let end = opening.1.len().checked_sub(1).map_or(0, |last| includes[index].1[last]);
        Job { own: options.linking.units.get(&paths[index]), source: &sources[index], opening, end }
    };
    let jobs = (0..paths.len()).map(job).collect();
    let project =
        Project { toolchain, options, door, prelude, jobs, is_quick, next: AtomicUsize::new(0) };

    let mut threads =
        if is_quick { paths.len().min(options.threads.unwrap_or(usize::MAX)) } else { 1 };
    if threads > 1 {
        threads = threads.min(thread::available_parallelism().map_or(1, usize::from));
    }
    let shares = thread::scope(|scope| {
        let spawn = |_| {
            thread::Builder::new()
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, || project.work())
                .ok()
        };
        let workers: Vec<_> = (0..threads).filter_map(spawn).collect();
        // The caller's stack may be small, so it reads only if the system has no thread to give.
        let own = workers.is_empty().then(|| project.work());
        let joined = workers
            .into_iter()
            .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.chain(own).collect::<Result<Vec<_>, _>>()
    })?;

    let (mut all, mut cpus) = (Vec::new(), Vec::new());
    for (share, own) in shares {
        all.extend(share.into_iter().map(|read| (read, cpus.len())));
        cpus.push(own);
    }
    all.sort_by_key(|it| it.0.index);
    let (mut objects, mut diagnostics) = (Vec::new(), Vec::new());
    for (mut read, thread) in all {
        // A file that all units include would say the same in each.
        read.diagnostics.retain(|it| !diagnostics.iter().take(100).any(|earlier| earlier == it));
        diagnostics.append(&mut read.diagnostics);
        if read.is_aborted {
            return Err(diagnostics);
        }
        objects.push((read.object, thread));
    }
    Ok(Units { roots: roots.clone(), objects, cpus, diagnostics })
}

impl<'a> Project<'a> {
    /// Reads units until none is left.
    fn work(&self) -> Result<(Vec<Read>, Cpus), Vec<Diagnostic>> {
        let cpus = Rc::new(RefCell::new(Cpus::new(self.is_quick)));
        let may_share = self.is_quick && self.jobs.len() > 1 && self.options.detail < Detail::Lines;
        let (mut done, mut opened) = (Vec::new(), HashMap::<Opening, Box<dyn UnitReader>>::new());
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = self.jobs.get(index) else { break };
            let may_share = may_share && job.own.is_none();
            let known = opened.get(&job.opening).filter(|_| may_share);
            let mut reader = match known {
                Some(reader) => reader.fork(),
                None => self.start(job, &cpus)?,
            };
            let whole = reader.unit().add_source(job.source.clone());
            let end = if may_share { job.end } else { 0 };
            if may_share && known.is_none() {
                reader.read(Span { end, ..whole });
                // A message or a kept call would name this unit's own lines.
                if reader.unit().messages.is_empty() && reader.unit().object.calls.is_empty() {
                    opened.insert(job.opening, reader.fork());
                }
            }
            reader.unit().object.make_room(whole.range().len());
            reader.read(Span { start: end, ..whole });
            let unit = reader.finish();
            let (is_aborted, (object, diagnostics)) = (unit.is_aborted(), unit.finish());
            if is_aborted {
                self.next.fetch_add(self.jobs.len(), Ordering::Relaxed);
            }
            done.push(Read { index, object, diagnostics, is_aborted });
        }
        Ok((done, cpus.replace(Cpus::new(false))))
    }

    /// A reader that has read the prelude.
    fn start(
        &self,
        job: &Job<'a>,
        cpus: &Rc<RefCell<Cpus>>,
    ) -> Result<Box<dyn UnitReader<'a> + 'a>, Vec<Diagnostic>> {
        let mut unit = Unit::new(self.toolchain, self.options, job.own, self.door, cpus.clone());
        unit.cpu = unit.load_cpu(self.options.cpu.as_deref().unwrap_or(self.toolchain.cpu))?;
        unit.statement = Span { end: 0, ..unit.add_source(job.source.clone()) };
        let mut reader =
            (self.toolchain.start)(unit).map_err(|why| vec![Diagnostic::error(why)])?;
        for source in self.prelude {
            let text = reader.unit().add_source(source.clone());
            reader.read(text);
        }
        Ok(reader)
    }
}

/// The names that a text includes before it does anything else, and the end of each one's line.
/// Only the plainest spelling counts, since that means the same wherever it stands.
fn leading_includes<'t>(text: &'t str, directive: &str) -> (Vec<&'t str>, Vec<u32>) {
    let is_empty = |rest: &str| rest.trim().is_empty() || rest.trim_start().starts_with(';');
    let (mut names, mut ends, mut end) = (Vec::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n').take_while(|it| !it.trim_end().contains('\r')) {
        end += line.len() as u32;
        match line.splitn(3, '"').collect::<Vec<_>>()[..] {
            _ if is_empty(line) => continue,
            [word, name, rest]
                if word.trim().eq_ignore_ascii_case(directive)
                    && is_empty(rest)
                    && !name.contains(['\\', '{']) =>
            {
                names.push(name)
            }
            _ => break,
        }
        ends.push(end);
    }
    (names, ends)
}
