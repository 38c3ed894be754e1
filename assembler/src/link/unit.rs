//! A unit that is being read: its files, frames, messages and symbols.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::cpus::Cpus;
use super::object::{Call, NO_CALL, Record};
use super::shelf::Door;
use super::{Meaning, Object, Symbol, SymbolId, Term, Toolchain};
use crate::cpu::Shape;
use crate::diagnostic::{Budget, Diagnostic, Fault, Footing, HintBudget, Messages, Result, Scene};
use crate::expand::{Before, Conditions, Frame, FrameKind, Frames};
use crate::expr::Name;
use crate::image::{DefinitionKind, LineKind};
use crate::source::{LoadError, Source, Span};
use crate::{Define, Detail, Options, UnitOptions};

/// What every syntax has in a unit. A frame of a macro holds the number of the macro's name.
pub(crate) struct Unit<'a> {
    pub options: &'a Options,
    /// The settings that it alone has.
    pub own: Option<&'a UnitOptions>,
    pub toolchain: &'static Toolchain,
    pub budget: Budget,
    pub hints: HintBudget,
    pub object: Object,
    pub frames: Frames,
    pub conditions: Conditions,
    /// The statement that is running.
    pub statement: Span,
    /// The fragment that takes bytes and room.
    pub fragment: Option<u32>,
    /// If that does not run where it is stored: the run address of its offset 0, as a
    /// [`Term::Number`] or a [`Term::Address`].
    pub origin: Option<Term>,
    /// The CPU in force, by the index that [`load_cpu`](Self::load_cpu) gave.
    pub cpu: usize,
    /// The pieces of the next instruction.
    pub shape: Shape,
    pub(super) cpus: Rc<RefCell<Cpus>>,
    pub(super) door: &'a dyn Door,
    pub(super) messages: Messages,
    pub(super) records_lines: bool,
    pub(super) last_label: Option<SymbolId>,
}

/// It is cloned only between files, while it has no message.
impl Clone for Unit<'_> {
    fn clone(&self) -> Self {
        let budget = self.budget.detached();
        Self {
            hints: HintBudget::new(&budget),
            budget,
            object: self.object.clone(),
            frames: Frames::default(),
            conditions: Conditions::default(),
            shape: Shape::EMPTY,
            cpus: self.cpus.clone(),
            messages: Messages::default(),
            ..*self
        }
    }
}

impl<'a> Unit<'a> {
    pub(super) fn new(
        toolchain: &'static Toolchain,
        options: &'a Options,
        own: Option<&'a UnitOptions>,
        door: &'a dyn Door,
        cpus: Rc<RefCell<Cpus>>,
    ) -> Self {
        let budget = Budget::new(options.limits.work, options.stop.clone());
        let (frames, conditions, statement, fragment, origin, messages, last_label) =
            Default::default();
        Self {
            options,
            own,
            toolchain,
            hints: HintBudget::new(&budget),
            budget,
            object: Object::new(),
            frames,
            conditions,
            statement,
            fragment,
            origin,
            cpu: 0,
            shape: Shape::EMPTY,
            cpus,
            door,
            messages,
            records_lines: options.detail >= Detail::Lines,
            last_label,
        }
    }

    /// The constants that settings give it. Of two with one name, the later counts.
    pub fn defines(&self) -> impl Iterator<Item = &'a (String, Define)> + use<'a> {
        self.options.defines.iter().chain(self.own.into_iter().flat_map(|it| &it.defines))
    }

    // Messages

    /// Posts a message of the running statement.
    #[cold]
    pub fn report(&mut self, fault: Fault) {
        self.budget.charge(Messages::STEPS);
        let (Object { sources, names, .. }, statement) = (&self.object, self.statement);
        let footing = if fault.diagnostic().is_error() { Footing::Firm } else { Footing::Request };
        let scene = Scene {
            sources,
            locate: &|fault| self.frames.locate(fault, statement, sources, names, &Name),
            call: self.frames.outermost_call(),
            policy: &self.options.warnings,
            statement,
            tick: 0,
            is_certain: true,
        };
        self.messages.post(fault, footing, &scene);
    }

    /// Whether a fatal error has ended the unit.
    #[inline(always)]
    pub fn is_aborted(&self) -> bool {
        self.messages.is_aborted()
    }

    /// An error of the whole statement.
    #[cold]
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.statement, message)
    }

    /// Fails for good if so many more steps pass the limit on work.
    #[inline(always)]
    pub fn spend(&self, steps: usize) -> Result<()> {
        self.budget.spend(steps, self.statement)
    }

    // Files

    /// The text of a source, which is sought in the `near` folders and then in the `include` ones.
    pub fn read_source(&mut self, name: &str, near: &[&Path]) -> Result<Span, LoadError> {
        self.budget.charge(1_000);
        let source = self.door.source(name, near)?;
        Ok(self.add_source(source))
    }

    pub fn add_source(&mut self, source: Arc<Source>) -> Span {
        let id = self.object.sources.add_shared(source);
        self.object.sources.whole(id)
    }

    /// The bytes of a file, which is sought in the `near` folders and then in these others.
    pub fn read_file(
        &mut self,
        name: &str,
        near: &[&Path],
        others: &[PathBuf],
    ) -> Result<Vec<u8>, LoadError> {
        let (_, bytes) = self.door.with(|loader| loader.find_in(name, near, others))?;
        self.budget.charge(1_000 + bytes.len() / 8);
        Ok(bytes)
    }

    // Frames

    /// Starts a file, a macro call or a repeat, as the running statement asks.
    #[inline(always)]
    pub fn enter(&mut self, kind: FrameKind, body: Span) -> Result<()> {
        let before = Before { conditions: self.conditions.depth(), ..Before::default() };
        self.frames.push(Frame::new(kind, body, self.statement, before))?;
        self.begin_text();
        Ok(())
    }

    /// Goes back for the next round of the top frame, if it is a repeat that has one.
    #[inline(always)]
    pub fn next_round(&mut self) -> bool {
        let has_another = self.frames.top().next_round();
        if has_another {
            self.end_text(self.records_lines.then(|| self.frames.current().body.end));
            self.begin_text();
        }
        has_another
    }

    /// Leaves the top frame, in whose text reading has stopped at this offset.
    #[inline(always)]
    pub fn leave(&mut self, at: u32) {
        self.end_text(if self.records_lines { Some(at) } else { None });
        self.frames.pop();
    }

    #[inline(always)]
    fn begin_text(&mut self) {
        let frame = self.frames.top();
        frame.expansion = NO_CALL;
        if self.records_lines {
            let span = Span { end: frame.body.start, ..frame.body };
            self.add_record(span, LineKind::Enter);
        }
    }

    #[inline(always)]
    fn end_text(&mut self, at: Option<u32>) {
        if let Some(at) = at {
            self.add_record(
                Span { start: at, end: at, ..self.frames.current().body },
                LineKind::Leave,
            );
        }
    }

    /// The top frame as a [`Call`]. Most frames are never asked for, and so are not kept.
    #[inline(always)]
    pub(super) fn call(&mut self) -> u32 {
        match self.frames.depth() {
            0 => NO_CALL,
            _ if self.frames.current().expansion == NO_CALL => self.keep_frames(),
            _ => self.frames.current().expansion,
        }
    }

    fn keep_frames(&mut self) -> u32 {
        let (mut first, calls) = (self.frames.depth(), &mut self.object.calls);
        while first > 0 && self.frames.get(first - 1).expansion == NO_CALL {
            first -= 1;
        }
        let mut parent = if first == 0 { NO_CALL } else { self.frames.get(first - 1).expansion };
        while first < self.frames.depth() {
            let frame = self.frames.get_mut(first);
            calls.push(Call {
                caller: frame.caller(&Name),
                parent,
                call: frame.call,
                body: frame.body,
            });
            parent = calls.len() as u32 - 1;
            (frame.expansion, first) = (parent, first + 1);
            self.budget.charge(20);
        }
        parent
    }

    // The listing

    /// Makes this the running statement. Its end may be [given later](Self::end_statement).
    #[inline(always)]
    pub fn begin_statement(&mut self, span: Span) {
        self.statement = span;
        if self.records_lines {
            self.add_record(span, LineKind::Other);
        }
    }

    /// Says where the running statement ends. It must come before the statement enters a frame.
    #[inline(always)]
    pub fn end_statement(&mut self, end: u32) {
        self.statement.end = if end > self.statement.start { end } else { self.statement.start };
        if let [.., last] = self.object.lines.as_mut_slice() {
            last.span = self.statement;
        }
    }

    /// Says what the running statement does, and that it takes all room since its start.
    #[inline(always)]
    pub fn describe(&mut self, kind: LineKind) {
        if let [.., last] = self.object.lines.as_mut_slice() {
            if let Some((fragment, offsets)) = &mut last.stored {
                offsets.end =
                    self.object.fragments[*fragment as usize].position().max(offsets.start);
            }
            last.kind = kind;
        }
    }

    #[inline(never)]
    fn add_record(&mut self, span: Span, kind: LineKind) {
        let position = |it: u32| self.object.fragments[it as usize].position();
        let stored = self.fragment.map(|it| (it, position(it)..position(it)));
        let record = Record { span, call: self.call(), kind, address: self.here(), stored };
        self.budget.charge(8);
        self.object.lines.push(record);
    }

    // Symbols

    #[inline(always)]
    pub fn add_symbol(&mut self, symbol: Symbol) -> SymbolId {
        self.budget.charge(24);
        self.object.symbols.push(symbol);
        self.object.symbols.len() as u32 - 1
    }

    #[inline(always)]
    pub fn symbol(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.object.symbols.as_mut_slice()[id as usize]
    }

    /// Makes a symbol the label of what comes next.
    pub fn define_label(&mut self, id: SymbolId, span: Span) {
        let meaning = match self.here() {
            Term::Address { fragment, offset } => Meaning::Address { fragment, offset },
            Term::Number(address) => Meaning::Number(address),
            _ => Meaning::Import,
        };
        let symbol = self.symbol(id);
        (symbol.meaning, symbol.kind, symbol.span) = (meaning, DefinitionKind::Label, Some(span));
        self.last_label = Some(id);
        self.describe(LineKind::Label);
    }

    pub(super) fn finish(self) -> (Object, Vec<Diagnostic>) {
        (self.object, self.messages.into_diagnostics())
    }
}
