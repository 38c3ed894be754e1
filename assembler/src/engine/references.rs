//! Where each symbol and macro is defined and used, for a caller that asks.

use std::collections::BTreeMap;

use crate::expr::Name;
use crate::image::{Definition, DefinitionKind};
use crate::source::Span;

/// What a name in the source stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    /// By its full name.
    Symbol(Name),
    /// By its index.
    Macro(u32),
}

#[derive(Default)]
pub(super) struct References {
    definitions: Vec<(Target, Name, DefinitionKind, Span)>,
    uses: BTreeMap<Target, Vec<Span>>,
}

impl References {
    pub fn define(&mut self, target: Target, name: Name, kind: DefinitionKind, span: Span) {
        self.definitions.push((target, name, kind, span));
    }

    pub fn refer(&mut self, target: Target, span: Span) {
        self.uses.entry(target).or_default().push(span);
    }

    pub fn finish(mut self, spell: impl Fn(Name) -> String) -> Vec<Definition> {
        let definition = |(target, name, kind, span)| {
            let mut uses = self.uses.remove(&target).unwrap_or_default();
            uses.sort();
            uses.dedup();
            Definition { name: spell(name), kind, span, uses }
        };
        self.definitions.into_iter().map(definition).collect()
    }
}
