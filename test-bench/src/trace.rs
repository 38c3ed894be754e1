//! Line coverage, and the profile of cycles by routine.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::{self, PathBuf};
use std::sync::Arc;

use crate::program::Program;
use crate::state::Site;

#[derive(Clone, Copy, Debug, Default)]
struct Cycles {
    calls: u64,
    own: u64,
    with_callees: u64,
}

/// By cell, how often an instruction started there.
type Hits = BTreeMap<usize, u64>;

/// What one bench counts while it runs.
#[derive(Default)]
pub(crate) struct Counts {
    hits: Hits,
    routines: Vec<(Site, Cycles)>,
    by_cell: HashMap<usize, usize>,
    /// The routine of each open call, and whether no call further out has the same.
    calls: Vec<(usize, bool)>,
    /// Those routines, each once.
    active: Vec<usize>,
}

impl Counts {
    pub fn hit(&mut self, cell: usize) {
        *self.hits.entry(cell).or_default() += 1;
    }

    pub fn spend(&mut self, cycles: u64) {
        if let Some(&(innermost, _)) = self.calls.last() {
            self.routines[innermost].1.own += cycles;
        }
        self.active.iter().for_each(|&routine| self.routines[routine].1.with_callees += cycles);
    }

    pub fn enter(&mut self, start: Site) {
        let routine = *self.by_cell.entry(start.cell).or_insert_with(|| {
            self.routines.push((start, Cycles::default()));
            self.routines.len() - 1
        });
        self.routines[routine].1.calls += 1;
        let is_outermost = !self.active.contains(&routine);
        self.calls.push((routine, is_outermost));
        self.active.extend(is_outermost.then_some(routine));
    }

    pub fn leave(&mut self) {
        if let Some((_, true)) = self.calls.pop() {
            self.active.pop();
        }
    }
}

/// What any number of tests have run: how often each line, and the cycles of each routine.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    images: Vec<(Arc<Program>, Hits)>,
    /// By the names of the image and the routine.
    routines: BTreeMap<(String, String), Cycles>,
}

impl Trace {
    /// A trace of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn add(&mut self, program: &Arc<Program>, counts: &Counts) {
        let known = self.images.iter().position(|it| Arc::ptr_eq(&it.0, program));
        let image = known.unwrap_or(self.images.len());
        self.images.extend(known.is_none().then(|| (program.clone(), Hits::new())));
        for (&cell, hits) in &counts.hits {
            *self.images[image].1.entry(cell).or_default() += hits;
        }
        for &(Site { address, cell }, cycles) in &counts.routines {
            let name = program.name_of(cell, address).unwrap_or(format!("${address:04X}"));
            let sum = self.routines.entry((program.name.clone(), name)).or_default();
            sum.calls += cycles.calls;
            sum.own += cycles.own;
            sum.with_callees += cycles.with_callees;
        }
    }

    /// The coverage in the format of lcov, for each source of the tested images that is on disk.
    pub fn lcov(&self) -> String {
        let (mut text, mut files) = (String::new(), BTreeMap::new());
        self.images.iter().for_each(|(program, hits)| add_lines(&mut files, program, hits));
        for (file, lines) in files {
            _ = writeln!(text, "TN:\nSF:{}", file.display().to_string().replace(['\n', '\r'], "?"));
            lines.iter().for_each(|(line, hits)| _ = writeln!(text, "DA:{line},{hits}"));
            let hit = lines.values().filter(|&&hits| hits > 0).count();
            _ = writeln!(text, "LF:{}\nLH:{hit}\nend_of_record", lines.len());
        }
        text
    }

    /// A table of the routines that were called, the costliest first. A routine that is reached by
    /// a jump counts as a part of the one that jumped.
    pub fn profile(&self) -> String {
        let mut rows: Vec<_> = self.routines.iter().collect();
        let has_one_image = rows.windows(2).all(|it| it[0].0.0 == it[1].0.0);
        rows.sort_by_key(|(_, cycles)| std::cmp::Reverse((cycles.with_callees, cycles.own)));
        let mut text =
            format!("{:>12} {:>12} {:>8}  routine\n", "with callees", "without", "calls");
        for ((image, name), Cycles { calls, own, with_callees }) in rows {
            let image = if has_one_image { String::new() } else { format!(" in {image}") };
            _ = writeln!(text, "{with_callees:>12} {own:>12} {calls:>8}  {name}{image}");
        }
        text
    }
}

/// Adds to each file its lines that hold instructions, with how often they ran.
fn add_lines(files: &mut BTreeMap<PathBuf, BTreeMap<usize, u64>>, program: &Program, cells: &Hits) {
    // In each expansion, a line has run as often as the busiest instruction that came of it.
    let (sources, mut expansions) = (&program.assembly.sources, BTreeMap::new());
    for (line, cell) in program.instructions() {
        let calls = program.macros_around(line).map(|(_, it)| (it.call, it.parent));
        for (span, expansion) in calls.chain([(line.span, Some(line.expansion))]) {
            let hits = expansions.entry((sources.file_line(span), expansion)).or_insert(0);
            *hits = cells.get(&cell).map_or(0, |&it| it).max(*hits);
        }
    }
    let mut paths = HashMap::new();
    for (((source, line), _), hits) in expansions {
        let file = paths
            .entry(source)
            .or_insert_with(|| path::absolute(program.file(sources.get(source).path())?).ok());
        if let Some(file) = file {
            *files.entry(file.clone()).or_default().entry(line).or_default() += hits;
        }
    }
}
