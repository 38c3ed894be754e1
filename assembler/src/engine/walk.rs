//! A pass that reads the source: pulls each statement when it is reached, and runs it.

use super::defaults::Owner;
use super::encoded::{Encoded, Key, Texts};
use super::frames::FrameKind;
use super::{Evaluator, Mode};
use crate::diagnostic::Fault;
use crate::parse::{Action, Code, CodeMark, Parser, Role, Statement};
use crate::source::Span;

/// The statements of macro, repeat and function bodies, which are parsed once.
#[derive(Default)]
pub(super) struct Kept {
    /// For each text and each offset in it, 1 more than an index into `entries`, or 0.
    index: Vec<Vec<u32>>,
    entries: Vec<Entry>,
    texts: Texts,
    /// The code up to here is still needed.
    held: CodeMark,
    /// The statements parsed since the code was last cut back.
    parsed: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Nothing if the body ends here.
    statement: Option<Statement>,
    encoded: Option<Encoded>,
    epoch: u32,
    /// If the statement starts a branch that was once skipped, where that ends; otherwise 0.
    branch_end: u32,
}

impl Kept {
    pub fn hold(&mut self, code: &Code) {
        self.held = code.mark();
    }
}

impl Evaluator<'_, '_> {
    pub fn walk(&mut self) {
        if self.progress.walk > 0 {
            self.carry_symbols_over();
        }
        self.progress.walk += 1;
        (self.progress.is_stale, self.progress.is_stopped) = (false, self.progress.is_aborted);
        self.queries.begin_walk(&self.tape);
        self.tape.clear();
        self.begin_pass();
        self.context.restart();
        self.symbols.defined.clear();
        self.symbols.ahead.clear();
        self.symbols.unfollowed = 0;
        (self.kept, self.scopes, self.blocks) = Default::default();
        (self.tick, self.entry, self.bytes_read, self.frame) = (0, None, 0, 0);
        self.records.begin_walk();
        self.messages.begin_walk(self.progress.reads_pass);
        self.conditions = Default::default();
        self.defaults.begin_walk();
        self.define_settings();
        for index in 0..self.roots.len() {
            if !self.progress.is_stopped && self.enter_file(self.roots[index]).is_ok() {
                let text = self.frames[0].body;
                if let Err(fault) = (self.dialect.survey)(self, text) {
                    self.fail(fault, false);
                }
                self.run(0);
            }
        }
        while !self.frames.is_empty() {
            if let Some(FrameKind::Repeat(repeat)) = self.frames.last_mut().map(|it| &mut it.kind) {
                repeat.count = 0;
            }
            self.end_frame(true);
        }
        self.layout.close_run();
        self.work -= self.context.hints.take_spent();
        if let Some(fault) = self.context.unclosed.fault() {
            self.fatal(fault);
        }
        self.define_stand_ins();
        self.link_look_ahead();
        if let Some(hooks) = self.dialect.hooks {
            self.progress.is_stale |= (hooks.is_stale)(&mut self.context);
        }
    }

    /// Runs statements until only `floor` frames are left.
    pub fn run(&mut self, floor: usize) {
        while self.frames.len() > floor && !self.progress.is_stopped {
            self.step();
        }
    }

    /// Runs the next statement, or ends its frame.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn step(&mut self) {
        let top = self.frames.len() - 1;
        self.frame = top;
        if self.frames.as_slice()[top].keeps {
            self.run_kept(top);
        } else if let Some(hooks) = self.dialect.hooks {
            self.recycle_code();
            match self.parse_rewritten(hooks, top) {
                Some(statement) => _ = self.run_statement(&statement, top, 0),
                None => self.reach_end(top),
            }
        } else {
            self.run_fresh(top);
        }
        if self.layout.offset() > self.layout.room {
            self.report_top_of_memory();
        }
    }

    /// Runs the next statement of a text that is read once.
    #[inline(always)]
    fn run_fresh(&mut self, top: usize) {
        self.recycle_code();
        let frame = &self.frames.as_slice()[top];
        let rest = Span { start: frame.at, ..frame.body };
        self.read_from(rest);
        let mut parser = Parser::new(&mut self.context, &self.reading.1, rest);
        if !parser.find_statement() {
            self.work -= (parser.at as i64 - rest.start as i64) / 4;
            return self.reach_end(top);
        }
        let (start, epoch) = (parser.at, parser.context.epoch);
        let key = Key::at(parser.text, start, parser.in_column_one(start));
        if let Some((&encoded, (length, with_blanks))) = self.kept.texts.find(&key, epoch) {
            parser.advance(with_blanks as usize);
            let span = parser.span(start, start + length as usize);
            let (is_whole, next) = (parser.at_end() && !parser.context.in_enum, parser.at as u32);
            if is_whole && self.emit_encoded(encoded, span) {
                self.work -= (next - rest.start) as i64 / 2;
                self.frames.as_mut_slice()[top].at = next;
                return;
            }
            parser = Parser::new(
                &mut self.context,
                &self.reading.1,
                Span { start: start as u32, ..rest },
            );
        }
        let statement = parser.statement();
        self.work -= (statement.next - rest.start) as i64 / 2;
        let offset = self.layout.offset();
        if self.run_statement(&statement, top, 0)
            && let Some(encoded) = self.encoded(&statement, offset)
        {
            self.read_from(rest);
            let text = self.reading.1.text().as_bytes();
            self.kept.texts.insert(&key, epoch, text, &statement, encoded);
        }
    }

    /// Runs the next statement of a body, which is parsed only the first time.
    #[inline(never)]
    fn run_kept(&mut self, top: usize) {
        let number = self.recall(top);
        let entry = &self.kept.entries.as_slice()[number as usize - 1];
        let Some(statement) = entry.statement else { return self.reach_end(top) };
        if let Some(encoded) = entry.encoded
            && self.emit_encoded(encoded, statement.span)
        {
            self.frames.as_mut_slice()[top].at = statement.next;
            return;
        }
        let offset = self.layout.offset();
        if self.run_statement(&statement, top, number) {
            self.kept.entries.as_mut_slice()[number as usize - 1].encoded =
                self.encoded(&statement, offset);
        }
    }

    /// Runs a statement, which has this `entry` if it is kept. Says whether it was an instruction
    /// that no later pass will look at.
    #[inline(always)]
    fn run_statement(&mut self, statement: &Statement, top: usize, entry: u32) -> bool {
        self.frames.as_mut_slice()[top].at = statement.next;
        (self.statement, self.frame, self.shapes.was_fixed) = (statement.span, top, false);
        self.tick += 1;
        let guards = self.tape.guards;
        if let Err(fault) = self.execute(statement) {
            self.stack.truncate(self.calls.stack_floor);
            self.shapes.was_fixed = false;
            // An error that rests on a value which can still change may yet go away.
            self.fail(fault, self.tape.guards != guards);
        }
        if self.calls.active == 0 {
            self.defaults.end_statement();
        }
        if self.conditions.must_skip {
            self.skip_branch(top, entry);
        }
        self.shapes.was_fixed
    }

    fn reach_end(&mut self, top: usize) {
        let frame = &mut self.frames.as_mut_slice()[top];
        frame.at = frame.body.end;
        self.end_frame(false);
    }

    /// Now and then, forgets the code of the statements that were parsed to be run once.
    #[inline(always)]
    fn recycle_code(&mut self) {
        /// Few enough that the code of so many statements stays in the cache.
        const BATCH: u32 = 64;
        self.kept.parsed += 1;
        if self.kept.parsed >= BATCH {
            self.context.code.truncate(self.kept.held);
            self.kept.parsed = 0;
        }
    }

    #[inline(always)]
    fn read_from(&mut self, span: Span) {
        if self.reading.0.index() != span.source.index() {
            self.reading = (span.source, self.context.sources.get(span.source).clone());
        }
    }

    /// A parser for `span`, as the frame with this index sees it.
    #[inline]
    pub fn with_parser<T>(
        &mut self,
        frame: usize,
        span: Span,
        read: impl FnOnce(&mut Parser) -> T,
    ) -> T {
        self.read_from(span);
        let definition = self.frames.as_slice()[frame]
            .binding
            .map(|it| self.context.macros[it.index as usize].clone());
        let mut parser = Parser::new(&mut self.context, &self.reading.1, span);
        if let Some(definition) = &definition {
            parser.parameters = &definition.parameters;
        }
        read(&mut parser)
    }

    /// 1 more than the index of the entry for the next statement of a body.
    #[inline(always)]
    fn recall(&mut self, top: usize) -> u32 {
        let frame = &self.frames.as_slice()[top];
        let (index, source) = (self.kept.index.as_slice(), frame.body.source.index());
        if source < index.len() && !index[source].is_empty() {
            let number = index[source].as_slice()[frame.at as usize];
            if number != 0
                && self.mode == Mode::Quick
                && self.kept.entries.as_slice()[number as usize - 1].epoch == self.context.epoch
            {
                return number;
            }
        }
        self.keep(top)
    }

    #[inline(never)]
    fn keep(&mut self, top: usize) -> u32 {
        let frame = &self.frames[top];
        let (body, at) = (frame.body, frame.at);
        let statement = match frame.kind {
            FrameKind::Function { is_expression: true, .. } => {
                let value = self.with_parser(top, body, |parser| parser.optional_expression());
                let action = Action::Return(value.unwrap_or_default());
                Some(Statement {
                    label: None,
                    action,
                    role: Role::None,
                    span: body,
                    body,
                    next: body.end,
                })
            }
            _ => {
                let (statement, end) =
                    self.with_parser(top, Span { start: at, ..body }, |parser| {
                        (parser.find_statement().then(|| parser.statement()), parser.at)
                    });
                self.work -= (end as i64 - i64::from(at)) / 2;
                statement
            }
        };
        let kept = &mut self.kept;
        kept.hold(&self.context.code);
        kept.entries.push(Entry {
            statement,
            encoded: None,
            epoch: self.context.epoch,
            branch_end: 0,
        });
        if kept.index.len() <= body.source.index() {
            kept.index.resize(body.source.index() + 1, Vec::new());
        }
        let index = &mut kept.index[body.source.index()];
        if index.is_empty() {
            *index = vec![0; self.context.sources.get(body.source).text().len() + 1];
        }
        index[at as usize] = kept.entries.len() as u32;
        self.work -= 64;
        kept.entries.len() as u32
    }

    /// Goes on at the end of the branch that the statement with this entry starts.
    fn skip_branch(&mut self, top: usize, entry: u32) {
        self.conditions.must_skip = false;
        let mut end = if entry == 0 { 0 } else { self.kept.entries[entry as usize - 1].branch_end };
        let condition = Owner::Condition(self.conditions.open.len());
        if end == 0 || self.is_guarded_by(condition) {
            let rest = Span { start: self.frames[top].at, ..self.frames[top].body };
            let exits;
            (exits, end) =
                self.with_parser(top, rest, |parser| (parser.skip_branch(), parser.at as u32));
            if exits {
                self.prolong_guards(condition);
            }
            self.work -= i64::from(end - rest.start) / 2;
            if entry != 0 {
                self.kept.entries[entry as usize - 1].branch_end = end;
            }
        }
        self.frames[top].at = end;
    }

    #[cold]
    fn report_top_of_memory(&mut self) {
        let (current, top) = (self.layout.current, self.layout.top);
        let fault = match current.origin {
            Some(origin) if current.run > top && current.run == current.load => {
                let message = format!(
                    "the address ${:X} is past the end of memory, whose last address is ${:X}",
                    current.run,
                    top - 1
                );
                Fault::new(origin, message)
                    .help("to store a bank there, follow this with `ORG address, REL`")
            }
            _ => Fault::new(self.statement, self.layout.beyond_top(self.layout.address())),
        };
        self.layout.room = usize::MAX;
        self.report_in_last_pass(fault, true);
    }
}
