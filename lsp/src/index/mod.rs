//! What the assemblies of a project have recorded, sorted by file and offset.

mod reader;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use romsmith::image::{Assembly, Definition, Line, Symbol, SymbolKind};
use romsmith::source::Source;

use crate::words::{self, SIGILS};

#[derive(Default)]
pub struct Index {
    pub images: Vec<Arc<Assembly>>,
    pub files: Vec<File>,
    pub names: Vec<Name>,
    /// Whether lines with errors were left out of the build.
    pub is_mended: bool,
}

/// Offsets in one of the [`Index::files`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

pub struct File {
    pub path: PathBuf,
    pub identity: PathBuf,
    pub source: Arc<Source>,
    /// The first image that reads it.
    pub image: usize,
    /// Whether it is an editor's or on disk, and so neither generated nor built in.
    pub is_real: bool,
    pub is_in_library: bool,
    /// The sources of each image that it is, or is included by.
    pub units: BTreeSet<(usize, usize)>,
    pub mentions: Vec<Mention>,
    /// In the order of their places, and then of assembly.
    pub runs: Vec<Run>,
    pub skipped: Vec<Place>,
    /// Each statement that includes a file, with that file.
    pub includes: Vec<(Place, usize)>,
    /// Each macro call, with the indexes of its image and of its expansion.
    pub calls: Vec<(Place, usize, usize)>,
}

/// A symbol or a macro of one image. One place may define several, as in a macro.
pub struct Name {
    pub image: usize,
    definition: usize,
    pub home: Mention,
    /// The length of the start of its full name that names a scope.
    scope: usize,
    /// The name of that scope, if it has a definition.
    pub owner: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub place: Place,
    /// One of the [`Index::names`].
    pub name: usize,
    /// Whether the text there is the last part of the name, rather than what it was made from.
    pub is_spelt: bool,
}

/// One execution of a statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub place: Place,
    pub image: usize,
    line: usize,
}

impl Place {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// A cursor at the end counts too.
    pub fn touches(self, offset: usize) -> bool {
        (self.start..=self.end).contains(&offset)
    }
}

impl File {
    pub fn runs_in(&self, range: Range<usize>) -> &[Run] {
        let first_from = |offset| self.runs.partition_point(|it| it.place.start < offset);
        self.runs.get(first_from(range.start)..first_from(range.end)).unwrap_or_default()
    }

    pub fn has_run(&self, range: Range<usize>) -> bool {
        !self.runs_in(range).is_empty()
    }

    pub fn mentions_in(&self, range: Range<usize>) -> &[Mention] {
        let first_from = |offset| self.mentions.partition_point(|it| it.place.start < offset);
        self.mentions.get(first_from(range.start)..first_from(range.end)).unwrap_or_default()
    }
}

impl Index {
    pub fn statements(&self) -> usize {
        self.files.iter().map(|it| it.runs.len()).sum()
    }

    pub fn file(&self, identity: &Path) -> Option<&File> {
        self.files.iter().find(|it| it.identity == identity)
    }

    pub fn text(&self, place: Place) -> &str {
        self.files[place.file].source.text().get(place.range()).unwrap_or_default()
    }

    pub fn line(&self, run: &Run) -> &Line {
        &self.images[run.image].lines[run.line]
    }

    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.files.iter().flat_map(|it| &it.mentions)
    }

    /// The names that a file defines, in order, with one for each place.
    pub fn homes<'a>(&'a self, file: &'a File) -> impl Iterator<Item = &'a Name> {
        let places = file.mentions.chunk_by(|one, other| one.place == other.place);
        places.filter_map(|all| {
            all.iter().find_map(|it| Some(&self.names[it.name]).filter(|name| name.home == *it))
        })
    }

    pub fn definition(&self, name: &Name) -> &Definition {
        &self.images[name.image].definitions[name.definition]
    }

    /// The start of a full name, up to its last part.
    pub fn scope(&self, name: &Name) -> &str {
        &self.definition(name).name[..name.scope]
    }

    /// Whether it belongs to a macro call or the like, and so has no full name that can be written.
    pub fn is_hidden(&self, name: &Name) -> bool {
        !self.definition(name).name.chars().all(words::is_in_word)
    }

    pub fn is_local(&self, name: &Name) -> bool {
        self.text(name.home.place).starts_with(SIGILS) && name.scope > 0 || self.is_hidden(name)
    }

    /// The full name as a source would write it, in the letter case of its definition.
    pub fn title(&self, name: &Name) -> String {
        let (own, mark) =
            (self.text(name.home.place), self.images[name.image].vocabulary.scope_mark);
        if !name.home.is_spelt && !self.is_hidden(name) {
            return self.definition(name).name.clone();
        } else if name.scope == 0 || self.is_hidden(name) {
            return own.into();
        }
        let owner = name.owner.map(|it| self.title(&self.names[it]));
        let scope = owner.unwrap_or_else(|| self.scope(name).replace('.', mark));
        format!("{scope}{}{own}", if own.starts_with(SIGILS) { "" } else { mark })
    }

    /// Tells whether a label is on an instruction, even if other labels stand between.
    pub fn code_labels(&self) -> impl Fn(&Name, &Symbol) -> bool {
        let mut starts = HashSet::new();
        for (image, assembly) in self.images.iter().enumerate() {
            let labels = assembly.symbols.iter().filter(|it| it.kind == SymbolKind::Code);
            starts.extend(labels.map(|it| (image, it.segment, it.value)));
        }
        move |name, it| it.bank.is_some() && starts.contains(&(name.image, it.segment, it.value))
    }

    /// Finds the value of a name, where that is a final integer.
    pub fn symbols<'a>(&'a self) -> impl Fn(&Name) -> Option<&'a Symbol> {
        let (mut by_name, mut by_span) = (HashMap::new(), HashMap::new());
        for (image, assembly) in self.images.iter().enumerate() {
            by_name.extend(assembly.symbols.iter().map(|it| ((image, it.name.as_str()), it)));
            by_span.extend(assembly.symbols.iter().map(|it| ((image, it.span), it)));
        }
        move |name| {
            let Definition { name: full, span, .. } =
                &self.images[name.image].definitions[name.definition];
            // Where units have a name in common, a symbol has that of its unit before its own.
            let is_ours =
                |it: &&&Symbol| it.name.strip_suffix(full).is_some_and(|it| it.ends_with('.'));
            let in_unit = by_span.get(&(name.image, Some(*span))).filter(is_ours);
            in_unit.or_else(|| by_name.get(&(name.image, full.as_str()))).copied()
        }
    }
}
