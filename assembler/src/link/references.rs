//! Where names are defined and used in the units, for a caller that asks.

use std::collections::HashMap;

use super::program::Export;
use super::{Meaning, Program, SymbolId, Unit};
use crate::Detail;
use crate::expr::Name;
use crate::image::{Assembly, Definition, DefinitionKind, Vocabulary};
use crate::source::Span;

/// What one unit has recorded. It is empty below [`Detail::References`].
#[derive(Clone, Default)]
pub(super) struct References {
    uses: Vec<(SymbolId, Span)>,
    /// For a symbol that a macro defines, the argument that spells its name.
    arguments: Vec<(SymbolId, Span)>,
    /// Each mention of a macro that is no symbol, after its name and its definition.
    macros: Vec<(Name, Span, Span)>,
    skipped: Vec<Span>,
}

impl References {
    pub fn spans(&mut self) -> impl Iterator<Item = &mut Span> {
        let symbols = self.uses.iter_mut().chain(&mut self.arguments).map(|it| &mut it.1);
        let macros = self.macros.iter_mut().flat_map(|it| [&mut it.1, &mut it.2]);
        symbols.chain(macros).chain(&mut self.skipped)
    }
}

impl Unit<'_> {
    #[inline(always)]
    pub fn records_references(&self) -> bool {
        self.records_lines && self.options.detail as u8 >= Detail::References as u8
    }

    /// Notes a use of a symbol. Its span may hold a parameter in the place of the name.
    #[inline(always)]
    pub fn note_use(&mut self, id: SymbolId, span: Span) {
        if self.records_references() {
            self.add_use(id, span);
        }
    }

    #[cold]
    fn add_use(&mut self, id: SymbolId, span: Span) {
        match self.arguments_naming(id, span) {
            Some(all) => self.object.references.uses.extend(all.iter().map(|&it| (id, it))),
            None => self.object.references.uses.push((id, span)),
        }
    }

    /// Notes the definition of a symbol, whose span may hold a parameter in the place of the name.
    #[inline(always)]
    pub fn note_definition(&mut self, id: SymbolId, span: Span) {
        if self.records_references()
            && let Some(all) = self.arguments_naming(id, span)
        {
            self.object.references.arguments.push((id, all[0]));
        }
    }

    /// Where the running calls spell the name of a symbol, if the span does not.
    fn arguments_naming(&self, id: SymbolId, span: Span) -> Option<Vec<Span>> {
        let (sources, symbol) = (&self.object.sources, &self.object.symbols[id as usize]);
        let name = self.object.names.text(symbol.name);
        if name.ends_with(sources.text(span)) {
            return None;
        }
        let spellings = |word| self.frames.spellings(word, span, sources);
        spellings(name).or_else(|| spellings(&name[name.find('.')?..]))
    }

    /// Records the definition, or a use at another `place`, of a macro that is no symbol.
    pub fn add_macro(&mut self, name: Name, definition: Span, place: Span) {
        self.object.references.macros.push((name, definition, place));
    }

    /// Records a branch that is not taken.
    pub fn add_skipped(&mut self, branch: Span) {
        self.object.references.skipped.push(branch);
    }
}

pub(super) fn add_references(program: &Program, assembly: &mut Assembly) {
    let skipped = program.units.iter().flat_map(|it| &it.object.references.skipped);
    assembly.skipped = skipped.copied().collect();
    assembly.skipped.sort();
    assembly.skipped.dedup();
    assembly.definitions = definitions(program);
    let (toolchain, cpus) = (program.toolchain, program.cpus.iter().flat_map(|it| &it.loaded));
    let words = Vocabulary::new((toolchain.directives)(), toolchain.comments.to_vec(), cpus);
    assembly.vocabulary = Vocabulary { scope_mark: toolchain.scope_mark, ..words };
}

/// A name in a file that several units include is one definition, with the uses of all.
fn definitions(program: &Program) -> Vec<Definition> {
    let (mut all, mut indexes) = (Vec::new(), HashMap::new());
    let mut index_of = |name, kind, span, is_exported: bool, all: &mut Vec<Definition>| {
        *indexes.entry((name, span)).or_insert_with(|| {
            let (name, is_private) = (String::from(name), !is_exported);
            all.push(Definition { name, kind, span, uses: Vec::new(), is_private });
            all.len() - 1
        })
    };
    let arguments: HashMap<(usize, SymbolId), Span> = (program.units.iter().enumerate())
        .flat_map(|(unit, it)| it.object.references.arguments.iter().map(move |it| (unit, it)))
        .map(|(unit, &(id, span))| ((unit, id), span))
        .collect();
    for (unit, linked) in program.units.iter().enumerate() {
        let References { uses, macros, .. } = &linked.object.references;
        let mut define = |id| {
            let (unit, id) = definer(program, unit, id)?;
            let object = &program.units[unit].object;
            let symbol = &object.symbols[id as usize];
            let span = arguments.get(&(unit, id)).copied().or(symbol.span)?;
            let name = object.names.text(symbol.name);
            Some(index_of(name, symbol.kind, span, symbol.is_exported, &mut all))
        };
        let own: Vec<_> = (0..linked.object.symbols.len() as SymbolId).map(&mut define).collect();
        for &(id, span) in uses {
            own[id as usize].into_iter().for_each(|it| all[it].uses.push(span));
        }
        for &(name, definition, place) in macros {
            let name = linked.object.names.text(name);
            let index = index_of(name, DefinitionKind::Macro, definition, false, &mut all);
            all[index].uses.push(place);
        }
    }
    all.iter_mut().for_each(Definition::tidy);
    all
}

/// The unit and the symbol that an import means; for any other symbol, itself.
fn definer(program: &Program, unit: usize, id: SymbolId) -> Option<(usize, SymbolId)> {
    let object = &program.units[unit].object;
    let symbol = &object.symbols[id as usize];
    let Meaning::Import = symbol.meaning else { return Some((unit, id)) };
    let name = program.names.find(object.names.text(symbol.name))?;
    match (*program.exports.get(name.0 as usize)?)? {
        Export::Symbol(unit, id) => Some((unit, id)),
        Export::Number(..) => None,
    }
}
