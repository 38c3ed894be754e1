//! The engine, which holds the owners of all state and passes each what it needs.

use std::sync::Arc;

use super::cache::Cache;
use super::functions::Recursion;
use super::includes::Includes;
use super::machine::Machine;
use super::passes::Passes;
use super::prelude::*;
use super::references::References;
use super::rounds::RoundStart;
use super::shapes::Shapes;
use super::{Means, Mode};
use crate::{Detail, Options};

pub(super) struct Engine<'a, 'f> {
    pub options: &'a Options,
    pub dialect: &'static Dialect,
    /// The machine, and its file among the sources.
    pub machine: Option<(&'a Machine, SourceId)>,
    pub mode: Mode,
    pub budget: Budget,
    pub includes: Includes<'a, 'f>,
    pub reader: Reader,
    pub symbols: Symbols,
    pub messages: Messages,
    pub passes: Passes,
    pub shapes: Shapes,
    pub recursion: Recursion,
    /// Room for an instruction that a CPU reads as text.
    pub raw_line: super::raw_text::Line,
    /// What the syntax carries from each walk to the next.
    pub lasting: States,
    pub walk: Walk,
}

/// All that the engine itself builds up in one walk. The next walk starts with a new one.
pub(super) struct Walk {
    pub tape: Tape,
    pub frames: Frames,
    pub conditions: Conditions,
    pub blocks: Blocks,
    pub cache: Cache,
    pub references: Option<References>,
    /// What the syntax keeps for itself while statements run.
    pub states: States,
    /// The text that was parsed last, held here so that the reader can be borrowed beside it.
    pub text: (SourceId, Arc<Source>),
    /// The values of the expression in hand.
    pub stack: Vec<Value>,
    /// The statement that is running, and its *tick*: how many have run with it.
    pub statement: Span,
    pub tick: u64,
    /// How many frames and rounds have begun.
    pub texts: u64,
    /// The start of the innermost round, for as long as that is [plain](super::rounds).
    pub plain_round: Option<RoundStart>,
    pub entry: Option<(Number, Span)>,
    /// The names whose sections are kept.
    pub exports: Vec<Name>,
    /// What the last `INCBIN` read.
    pub bytes_read: i64,
    /// The index of the CPU that is in force at the first byte.
    pub image_cpu: usize,
    /// A local name outside all procedures has been reported.
    pub has_stray_local: bool,
    /// Reading has stopped, after `END` or a fatal error.
    pub is_stopped: bool,
    /// The walk took something for granted that turned out otherwise, so its tape is useless.
    pub is_stale: bool,
}

impl Walk {
    /// `answers` are those of the walk before.
    pub fn new(
        options: &Options,
        mode: Mode,
        reader: &Reader,
        first: SourceId,
        answers: Answers,
        records_lines: bool,
    ) -> Self {
        let (dialect, cpu) = (reader.dialect, &reader.cpus()[0].description);
        let start = Start {
            org: (options.has_org || options.org != 0).then_some(options.org),
            fill: fill(options, reader),
            size_limit: options.limits.size,
            overlap: dialect.overlap,
            wraps_at_16_bits: dialect.arithmetic.bits() == 16,
        };
        let records_lines = records_lines || options.detail >= Detail::Lines;
        let references = (options.detail >= Detail::References).then(References::default);
        Self {
            tape: Tape::new(cpu, start, dialect.arithmetic, &reader.budget, answers, records_lines),
            frames: Frames::default(),
            conditions: Conditions::default(),
            blocks: Blocks::default(),
            // A statement that is recognised by its text would record none of its references.
            cache: Cache::new(mode == Mode::Quick, references.is_none()),
            references,
            states: States::default(),
            text: (first, reader.sources.get(first).clone()),
            stack: Vec::new(),
            statement: Span { source: first, start: 0, end: 0 },
            tick: 0,
            texts: 0,
            plain_round: None,
            entry: None,
            exports: Vec::new(),
            bytes_read: 0,
            image_cpu: 0,
            has_stray_local: false,
            is_stopped: false,
            is_stale: false,
        }
    }

    /// Whether the statement is in no block or expansion, and in no conditional of its file.
    pub fn is_top_level(&self) -> bool {
        self.frames.outermost_call().is_none()
            && self.blocks.are_only_groups()
            && self.conditions.depth() == self.frames.current().before.conditions
    }

    /// Records a statement of the top frame for the listing.
    #[inline(always)]
    pub fn add_line(&mut self, span: Span, kind: LineKind) {
        self.tape.add_line(span, self.frames.top().expansion, kind);
    }

    /// Makes `text` the one that holds a span.
    #[inline(always)]
    pub fn read_from(&mut self, span: Span, reader: &Reader) {
        if self.text.0.index() != span.source.index() {
            self.text = (span.source, reader.sources.get(span.source).clone());
        }
    }
}

/// The value of gaps.
pub(super) fn fill(options: &Options, reader: &Reader) -> u32 {
    options.fill.or(reader.cpus()[0].description.fill).unwrap_or(reader.dialect.fill)
}

impl<'a, 'f> Engine<'a, 'f> {
    pub fn new(
        options: &'a Options,
        mode: Mode,
        reader: Reader,
        includes: Includes<'a, 'f>,
        Means { deepest, records_lines, .. }: Means,
    ) -> Self {
        Self {
            options,
            dialect: reader.dialect,
            machine: None,
            mode,
            budget: reader.budget.clone(),
            // A guess that is put right after the walk would record its uses under the wrong name.
            symbols: Symbols::new(
                &reader.budget,
                mode == Mode::Quick && options.detail < Detail::References,
            ),
            messages: Messages::default(),
            passes: Passes::new(records_lines),
            shapes: Shapes::new(mode == Mode::Quick),
            recursion: Recursion::new(deepest),
            raw_line: Default::default(),
            lasting: States::default(),
            walk: Walk::new(
                options,
                mode,
                &reader,
                includes.roots()[0],
                Answers::default(),
                records_lines,
            ),
            includes,
            reader,
        }
    }

    /// Fails for good if so many more steps pass the limit on work.
    #[inline(always)]
    pub fn spend(&self, steps: usize) -> Result<()> {
        self.budget.spend(steps, self.walk.statement)
    }

    /// A parser for `span`, as the current frame sees it.
    #[inline]
    pub fn with_parser<T>(&mut self, span: Span, read: impl FnOnce(&mut Parser) -> T) -> T {
        self.walk.read_from(span, &self.reader);
        let binding = self.walk.frames.current().binding;
        let definition = binding.map(|it| self.reader.macro_at(it.index).clone());
        let mut parser = Parser::new(&mut self.reader, &self.walk.text.1, span);
        if let Some(definition) = &definition {
            (parser.parameters, parser.module) =
                (&definition.parameters, Some(definition.module.1));
        }
        let result = read(&mut parser);
        self.budget.charge(parser.at.saturating_sub(span.start as usize) / 2);
        result
    }

    /// The text of a span, as a message quotes it.
    pub fn quote(&self, span: Span) -> String {
        quoted(self.reader.sources.text(span))
    }

    /// An error of the whole statement.
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.walk.statement, message)
    }

    #[cold]
    pub fn report(&mut self, fault: Fault, footing: Footing) {
        self.walk.disturb();
        // Addresses mean nothing in a section that is left out.
        if footing.is_replayed()
            && self.walk.tape.is_in_dropped_section()
            && self.walk.frames.depth() > 0
        {
            return;
        }
        self.budget.charge(Messages::STEPS);
        let (reader, Walk { frames, statement, .. }) = (&self.reader, &self.walk);
        let locate = |fault: Fault| {
            let takes_hint = fault.diagnostic().is_error() && !fault.is_fatal();
            let fault = if takes_hint { reader.suggest_syntax(fault) } else { fault };
            let macro_name = |index| reader.macro_at(index).name;
            frames.locate(fault, *statement, &reader.sources, &reader.names, &macro_name)
        };
        let scene = Scene {
            sources: &reader.sources,
            locate: &locate,
            call: frames.outermost_call(),
            policy: &self.options.warnings,
            statement: self.walk.statement,
            tick: self.walk.tick,
            is_certain: self.is_certain(),
        };
        self.messages.post(fault, footing, &scene);
        self.walk.is_stopped |= self.messages.is_aborted();
    }

    /// Reports the error that ended a statement, which may go away if it rests on a decision.
    #[cold]
    pub fn fail(&mut self, fault: Fault, rests_on_decision: bool) {
        self.messages.count_failure();
        self.report(fault, if rests_on_decision { Footing::Values } else { Footing::Firm });
    }

    /// For an error after which little makes sense: ends the assembly, if every walk would meet it.
    pub fn give_up(&mut self, fault: Fault) -> Fault {
        self.messages.note_gap();
        fault.ending_all(self.is_certain())
    }

    /// Whether every later walk will reach the current statement too.
    pub fn is_certain(&self) -> bool {
        self.walk.tape.decisions() == 0
            && !self.symbols.has_questions()
            && !self.passes.can_be_told_apart()
    }
}
