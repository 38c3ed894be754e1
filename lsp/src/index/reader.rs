//! Makes the index from the spans that the assemblies have.

use std::collections::{BTreeMap, HashMap};

use romsmith::image::{Assembly, ExpansionKind, LineKind};
use romsmith::source::{SourceId, Span};

use super::{File, Index, Mention, Name, Place, Run};
use crate::paths::identity;
use crate::project::Project;
use crate::words::{self, scope_before};

impl Index {
    pub fn new(project: &Project) -> Self {
        let mut index = Self::default();
        for assembly in project.report.drafts.iter().flat_map(|it| &it.assembly) {
            let (image, files) = (index.images.len(), BTreeMap::new());
            let mut reader = Reader { index: &mut index, project, assembly, image, files };
            reader.add_statements();
            reader.add_names();
            index.images.push(assembly.clone());
        }
        for file in &mut index.files {
            file.runs.sort_unstable();
            file.mentions.sort_unstable();
            file.mentions.dedup();
        }
        index
    }
}

/// Adds one image to an index.
struct Reader<'a> {
    index: &'a mut Index,
    project: &'a Project,
    assembly: &'a Assembly,
    image: usize,
    files: BTreeMap<SourceId, usize>,
}

impl Reader<'_> {
    /// Where the user has written a span, or the line that it was made from.
    fn place(&mut self, span: Span) -> Place {
        let span = self.assembly.sources.written(span);
        let (all, source) = (&mut self.index.files, self.assembly.sources.get(span.source));
        let file = *self.files.entry(span.source).or_insert_with(|| {
            let path = self.project.resolve(source.path());
            let identity = identity(&path);
            all.iter().position(|it| it.identity == identity).unwrap_or_else(|| {
                let (units, mentions, runs, skipped, includes, calls) = Default::default();
                all.push(File {
                    is_real: path.is_file() || self.project.builder.texts.contains_key(&identity),
                    is_in_library: self.project.in_library(source.path()).is_some(),
                    source: source.clone(),
                    image: self.image,
                    path,
                    identity,
                    units,
                    mentions,
                    runs,
                    skipped,
                    includes,
                    calls,
                });
                all.len() - 1
            })
        });
        Place { file, start: span.start as usize, end: span.end as usize }
    }

    fn add_statements(&mut self) {
        let (assembly, image, mut roots) = (self.assembly, self.image, Vec::new());
        for (number, it) in assembly.expansions.iter().enumerate() {
            let root = it.parent.and_then(|it| roots.get(it as usize).copied()).unwrap_or(number);
            roots.push(root);
            let (call, file) = (self.place(it.call), self.place(it.body).file);
            match it.kind {
                ExpansionKind::File => {
                    self.index.files[file].units.insert((image, root));
                    self.index.files[call.file].includes.extend(it.parent.map(|_| (call, file)));
                }
                ExpansionKind::Macro(_) => {
                    self.index.files[call.file].calls.push((call, image, number))
                }
                _ => {}
            }
        }
        for (line, it) in assembly.lines.iter().enumerate() {
            if !matches!(it.kind, LineKind::Enter | LineKind::Leave) {
                let place = self.place(it.span);
                self.index.files[place.file].runs.push(Run { place, image, line });
            }
        }
        for &span in &assembly.skipped {
            let text = assembly.sources.text(span).trim_end();
            let end = span.start + text.len() as u32;
            let start = end - text.trim_start().len() as u32;
            if start < end {
                let first = self.place(Span { start, end, ..span });
                let last = self.place(Span { start: end - 1, end, ..span });
                self.index.files[first.file].skipped.push(Place { end: last.end, ..first });
            }
        }
    }

    fn add_names(&mut self) {
        let (all, first) = (&self.assembly.definitions, self.index.names.len());
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        for (definition, it) in all.iter().enumerate() {
            let (name, place) = (first + definition, self.place(it.span));
            let home = self.spellings(place, &it.name).next().map(|(_, part)| part);
            let scope = home.and_then(|home| scope_before(&it.name, self.index.text(home)));
            let home = Mention { place: home.unwrap_or(place), name, is_spelt: home.is_some() };
            let (image, scope) = (self.image, scope.map_or(0, str::len));
            self.index.names.push(Name { image, definition, home, scope, owner: None });
            by_name.entry(&it.name).or_default().push(name);
        }
        by_name.remove("");
        for (it, name) in all.iter().zip(first..) {
            let names = &mut self.index.names;
            let Some(owners) = by_name.get(&it.name[..names[name].scope]) else { continue };
            let is_near = |&&it: &&usize| names[it].home.place.file == names[name].home.place.file;
            names[name].owner = owners.iter().find(is_near).or(owners.first()).copied();
        }
        for (it, name) in all.iter().zip(first..) {
            it.uses
                .iter()
                .chain([&it.span])
                .for_each(|&span| self.add_mentions(span, name, &it.name));
        }
    }

    /// Each word in a place that ends as a full name does: where it starts, and its last part.
    fn spellings(&self, place: Place, name: &str) -> impl Iterator<Item = (usize, Place)> {
        words::words(self.index.text(place)).filter_map(move |(at, word)| {
            let (offset, part) = words::parts(word).next()?;
            scope_before(name, part)?;
            let start = place.start + at;
            Some((start, Place { start: start + offset, end: start + word.len(), ..place }))
        })
    }

    /// In `main.loop`, the first part is a mention of `main`.
    fn add_mentions(&mut self, span: Span, name: usize, full_name: &str) {
        let (place, mut found) = (self.place(span), Vec::new());
        for (start, last) in self.spellings(place, full_name) {
            let mut next = Some(name);
            for (at, part) in words::parts(self.index.text(Place { start, ..last })) {
                let Some(name) = next else { break };
                let Name { definition, owner, .. } = self.index.names[name];
                if scope_before(&self.assembly.definitions[definition].name, part).is_none() {
                    break;
                }
                let place = Place { start: start + at, end: start + at + part.len(), ..place };
                found.push(Mention { place, name, is_spelt: true });
                next = owner;
            }
        }
        if found.is_empty() {
            found.push(Mention { place, name, is_spelt: false });
        }
        self.index.files[place.file].mentions.append(&mut found);
    }
}
