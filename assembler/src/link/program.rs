//! All units together: their exports, the values of their symbols, and the linker's messages.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::cpus::Cpus;
use super::object::NO_CALL;
use super::patch::Value;
use super::reading::Units;
use super::sections::Arrangement;
use super::shelf::Door;
use super::{Fragment, Meaning, Object, SymbolId, Toolchain};
use crate::Options;
use crate::cpu::Cycles;
use crate::diagnostic::{
    Budget, Diagnostic, Fault, Footing, HintBudget, Messages, Result, Scene, quoted,
};
use crate::expand::{Caller, add_backtrace};
use crate::expr::{Interner, entry};
use crate::source::{Source, SourceId, Sources, Span};

pub(crate) struct Program<'a> {
    pub options: &'a Options,
    pub sources: Sources,
    pub budget: Budget,
    /// Those of all units, in their order.
    pub fragments: Vec<Fragment>,
    /// The start of the first source, for an error that has no better place.
    pub start: Span,
    pub(super) toolchain: &'static Toolchain,
    pub(super) units: Vec<Linked>,
    pub(super) cpus: Vec<Cpus>,
    pub(super) arrangement: Arrangement,
    /// The names that are exported, and by the index of each what it means.
    pub(super) names: Interner,
    pub(super) exports: Vec<Option<Export>>,
    pub(super) hints: HintBudget,
    /// For the lines: the cycles of each instruction that had to wait, by its fragment and offset.
    pub(super) late_cycles: HashMap<(usize, u32), Option<Cycles>>,
    door: &'a dyn Door,
    /// Those of the units, and those of the linker.
    diagnostics: Vec<Diagnostic>,
    messages: Messages,
}

pub(super) struct Linked {
    pub object: Object,
    /// The stem of its source, or its number too if another has the same.
    pub name: String,
    /// The indexes of its CPUs, and of its first fragment.
    pub cpus: usize,
    pub first_fragment: usize,
    /// Those of its symbols that have been worked out.
    pub values: Vec<Option<Value>>,
}

#[derive(Clone, Copy)]
pub(super) enum Export {
    /// By the index of its unit.
    Symbol(usize, SymbolId),
    /// The linker defines it.
    Number(i64, Option<Span>),
}

impl<'a> Program<'a> {
    pub(super) fn new(
        toolchain: &'static Toolchain,
        options: &'a Options,
        door: &'a dyn Door,
        units: Units,
    ) -> Self {
        // The roots come first, so that no id depends on which thread has read what.
        let (mut sources, mut ids) = (Sources::default(), HashMap::<*const Source, _>::new());
        let mut id_of = |source: &Arc<Source>, earlier: &[SourceId]| {
            *ids.entry(Arc::as_ptr(source)).or_insert_with(|| match source.origin() {
                Some(origin) => {
                    let origin = Span { source: earlier[origin.source.index()], ..origin };
                    sources.add_substituted(source.text().into(), origin)
                }
                None => sources.add_shared(source.clone()),
            })
        };
        let roots: Vec<_> = units.roots.iter().map(|it| id_of(it, &[])).collect();
        let (mut linked, mut fragments) = (Vec::new(), Vec::new());
        for (mut object, cpus) in units.objects {
            let mut ids = Vec::new();
            object.sources.iter().for_each(|it| ids.push(id_of(it, &ids)));
            object.renumber(&ids);
            let first_fragment = fragments.len();
            fragments.append(&mut object.fragments);
            let stem =
                units.roots[linked.len()].path().file_stem().unwrap_or_default().to_string_lossy();
            let is_taken = linked.iter().any(|it: &Linked| it.name == stem);
            let name = if is_taken { format!("{stem}{}", linked.len() + 1) } else { stem.into() };
            linked.push(Linked {
                name,
                values: vec![None; object.symbols.len()],
                object,
                cpus,
                first_fragment,
            });
        }
        let mut names = Interner::new();
        names.fold_up_to(0);
        let budget = Budget::new(
            options.limits.work.saturating_mul(linked.len() as u64),
            options.stop.clone(),
        );
        let mut program = Self {
            options,
            sources,
            hints: HintBudget::new(&budget),
            budget,
            arrangement: Arrangement::new(fragments.len()),
            fragments,
            start: Span { source: roots[0], start: 0, end: 0 },
            toolchain,
            units: linked,
            cpus: units.cpus,
            names,
            exports: Vec::new(),
            late_cycles: HashMap::new(),
            door,
            diagnostics: units.diagnostics,
            messages: Messages::default(),
        };
        (0..program.units.len()).for_each(|unit| program.add_exports(unit));
        let defines = options.linking.defines.iter().filter(|it| it.0.is_ascii());
        defines.for_each(|(name, value)| program.define(name, *value, None));
        program
    }

    fn add_exports(&mut self, unit: usize) {
        for id in 0..self.units[unit].object.symbols.len() {
            let object = &self.units[unit].object;
            let symbol = &object.symbols[id];
            if symbol.is_exported && !matches!(symbol.meaning, Meaning::Import | Meaning::Own(_)) {
                let name = self.names.intern(object.names.text(symbol.name));
                self.add_export(name, Export::Symbol(unit, id as SymbolId));
            }
        }
    }

    fn add_export(&mut self, name: crate::expr::Name, export: Export) {
        let Some(first) = *entry(&mut self.exports, name) else {
            return *entry(&mut self.exports, name) = Some(export);
        };
        let describe = |export| match export {
            Export::Number(number, span) => (Some(number), span),
            Export::Symbol(unit, id) => {
                let symbol = &self.units[unit].object.symbols[id as usize];
                (
                    if let Meaning::Number(number) = symbol.meaning { Some(number) } else { None },
                    symbol.span,
                )
            }
        };
        // A constant from a file that several units include is the same in each.
        let ((one, first), (other, second)) = (describe(first), describe(export));
        if one.is_none() || one != other {
            let message = format!("{} is exported twice", quoted(self.names.text(name)));
            self.report(
                Fault::new(second.unwrap_or(self.start), message)
                    .maybe_related(first, "it is first defined here"),
            );
        }
    }

    /// Exports a symbol of the linker's own. Its name must be ASCII.
    pub fn define(&mut self, name: &str, value: i64, span: Option<Span>) {
        let name = self.names.intern(name);
        self.add_export(name, Export::Number(value, span));
    }

    /// Whether a unit imports a name that starts with a blank, which only the linker can define.
    pub fn imports_hidden_names(&self) -> bool {
        self.units.iter().any(|Linked { object, .. }| {
            object.symbols.iter().any(|it| {
                matches!(it.meaning, Meaning::Import) && object.names.text(it.name).starts_with(' ')
            })
        })
    }

    /// The text of the link script, if there is one.
    pub fn script(&mut self) -> Result<Option<Span>> {
        let Some(path) = &self.options.linking.script else { return Ok(None) };
        let source = self.door.with(|loader| loader.open(path));
        let source =
            source.map_err(|why| Fault::new(self.start, format!("`link-script`: {why}")))?;
        Ok(Some(self.add_source(source.into())))
    }

    /// The text of a file that the script names at `span`.
    pub fn include(&mut self, name: &str, span: Span) -> Result<Span> {
        let source = self
            .door
            .source(name, &[Path::new("")])
            .map_err(|why| Fault::new(span, why.to_string()))?;
        self.budget.spend(1_000 + source.text().len(), span)?;
        Ok(self.add_source(source))
    }

    pub fn add_source(&mut self, source: Arc<Source>) -> Span {
        let id = self.sources.add_shared(source);
        self.sources.whole(id)
    }

    pub fn report(&mut self, fault: Fault) {
        self.report_in(0, NO_CALL, fault);
    }

    /// Posts a message about a statement that ran in this call of a unit.
    #[cold]
    pub(super) fn report_in(&mut self, unit: usize, call: u32, fault: Fault) {
        self.budget.charge(Messages::STEPS);
        // After an error in a unit, much of what is missing or has moved is only its result.
        if !fault.is_fatal() && self.diagnostics.iter().any(|it| it.is_error() && it.name.is_none())
        {
            return;
        }
        let (object, sources) = (&self.units[unit].object, &self.sources);
        let calls = object.chain(call);
        let locate = |fault: Fault| {
            let mut diagnostic = fault.locate(sources);
            add_backtrace(&mut diagnostic, &calls, sources, &object.names);
            diagnostic
        };
        let call = calls.iter().rfind(|it| !matches!(it.0, Caller::File)).map(|it| it.1);
        let (policy, statement) = (&self.options.warnings, fault.span());
        let scene =
            Scene { sources, locate: &locate, call, policy, statement, tick: 0, is_certain: true };
        self.messages.post(fault, Footing::Request, &scene);
    }

    /// Adds a message that concerns no statement.
    pub(super) fn add_unplaced(&mut self, diagnostic: Diagnostic) {
        self.options
            .warnings
            .apply(diagnostic)
            .into_iter()
            .for_each(|it| self.messages.add_unplaced(it));
    }

    pub fn has_errors(&self) -> bool {
        self.messages.has_errors() || self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.messages.is_aborted()
    }

    pub(super) fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        let own = std::mem::take(&mut self.messages).into_diagnostics();
        self.diagnostics.drain(..).chain(own).collect()
    }
}
