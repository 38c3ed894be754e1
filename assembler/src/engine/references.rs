//! Where each symbol and macro is defined and used, for a caller that asks.

use std::collections::{BTreeMap, BTreeSet};

use crate::expand::Frames;
use crate::expr::Name;
use crate::image::{Definition, DefinitionKind};
use crate::source::{Sources, Span};

/// What a name in the source stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    /// By its full name.
    Symbol(Name),
    /// By its index.
    Macro(u32),
    /// A name that the syntax replaces by text.
    Text(Name),
}

#[derive(Default)]
pub(super) struct References {
    definitions: Vec<(Target, Name, DefinitionKind, Span)>,
    uses: BTreeMap<Target, Vec<Span>>,
    /// For a symbol that is being defined, the argument or the field that spells its name.
    spellings: BTreeMap<Target, Span>,
    pub skipped: BTreeSet<Span>,
}

impl References {
    pub fn define(&mut self, target: Target, name: Name, kind: DefinitionKind, at: Mention) {
        let span = self.spellings.remove(&target).unwrap_or(at.span);
        let span = Mention { span, ..at }.spellings().map_or(span, |it| it[0]);
        self.definitions.push((target, name, kind, span));
    }

    /// Where an argument is handed on through several calls, the first note counts.
    pub fn note_spelling(&mut self, target: Target, span: Span) {
        self.spellings.entry(target).or_insert(span);
    }

    pub fn refer(&mut self, target: Target, at: Mention) {
        let uses = self.uses.entry(target).or_default();
        uses.extend_from_slice(at.spellings().as_deref().unwrap_or(&[at.span]));
    }

    pub fn finish(mut self, spell: impl Fn(Name) -> String) -> Vec<Definition> {
        let definition = |(target, name, kind, span)| {
            let uses = self.uses.remove(&target).unwrap_or_default();
            Definition { name: spell(name), kind, span, uses, is_private: false }
        };
        let mut all: Vec<_> = self.definitions.into_iter().map(definition).collect();
        all.iter_mut().for_each(Definition::tidy);
        all
    }
}

/// A name in the text that is running.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub span: Span,
    pub frames: &'a Frames,
    pub sources: &'a Sources,
}

impl Mention<'_> {
    /// If that text is no file, where a file has the name.
    fn spellings(self) -> Option<Vec<Span>> {
        let Self { span, frames, sources } = self;
        let is_made = sources.written(span) != span;
        is_made.then(|| frames.spellings(sources.text(span), span, sources))?
    }
}
