//! A pass that reads the source: pulls each statement when it is reached, and runs it.

use super::cache::BodyId;
use super::instruction::Bytes;
use super::prelude::*;
use super::rewriting::{self, Found};
use super::texts::{Encoded, Key, Known};

impl Engine<'_, '_> {
    pub fn read_sources(&mut self) {
        self.define_settings();
        super::machine::begin_walk(self);
        for index in 0..self.includes.roots().len() {
            let text = self.reader.sources.whole(self.includes.roots()[index]);
            if !self.walk.is_stopped && self.enter_file(text).is_ok() {
                if let Err(fault) = (self.dialect.before_source)(self, text) {
                    self.fail(fault, false);
                }
                self.run_frames(0);
            }
        }
        self.abandon_frames(0);
        self.walk.tape.end_walk();
        if let Some(fault) = self.reader.unclosed.fault() {
            self.report(fault, Footing::Firm);
        }
    }

    /// Runs statements until only `floor` frames are left.
    pub fn run_frames(&mut self, floor: usize) {
        while self.walk.frames.depth() > floor && !self.walk.is_stopped {
            self.step();
        }
    }

    /// Leaves all but `floor` frames, with whatever remains of them.
    pub fn abandon_frames(&mut self, floor: usize) {
        while self.walk.frames.depth() > floor {
            self.walk.frames.top().end_repeat();
            self.end_frame(true);
        }
    }

    /// Runs `body` at once and without messages, and counts the statements that had an error.
    pub fn count_failures(&mut self, body: Span) -> Result<u32> {
        let (statement, floor, mut failed) = (self.walk.statement, self.walk.frames.depth(), 0);
        self.deeper(|this| {
            this.enter_file(body)?;
            let was_withholding = this.messages.withhold(true);
            while this.walk.frames.depth() > floor && !this.walk.is_stopped {
                let position = this.walk.tape.position();
                this.step();
                if this.messages.take_withheld_error() {
                    failed += 1;
                    this.walk.tape.take_back(position);
                }
            }
            this.messages.withhold(was_withholding);
            this.walk.statement = statement;
            Ok(failed)
        })
    }

    /// Runs the next statement, or ends its frame.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&mut self) {
        if self.walk.frames.top().is_cached {
            self.run_cached();
        } else if self.dialect.rewriter.is_none() || !self.run_rewritten() {
            self.run_fresh();
        }
        if let Some(fault) = self.walk.tape.overrun(self.walk.statement) {
            self.report(fault, Footing::Replayed);
        }
    }

    /// Runs the next statement, or ends its frame. Says no if the rewriter leaves it as it is.
    #[inline(never)]
    fn run_rewritten(&mut self) -> bool {
        match rewriting::find(self) {
            Some(Found { rewritten: None, .. }) => return false,
            Some(Found { rewritten: Some(text), .. }) => {
                self.walk.cache.recycle(&mut self.reader.code);
                if let Some(statement) = rewriting::statement(self, text) {
                    self.run_statement(&statement);
                }
            }
            None => self.reach_end(),
        }
        true
    }

    /// Runs the next statement of a text that is read once.
    #[inline(always)]
    fn run_fresh(&mut self) {
        self.walk.cache.recycle(&mut self.reader.code);
        let (rest, epoch) = (self.walk.frames.top().rest(), self.reader.epoch());
        self.walk.read_from(rest, &self.reader);
        let mut parser = Parser::new(&mut self.reader, &self.walk.text.1, rest);
        if !parser.find_statement() {
            self.budget.charge(parser.at.saturating_sub(rest.start as usize) / 4);
            return self.reach_end();
        }
        let start = parser.at;
        let key = Key::at(parser.text, start, parser.in_column_one(start));
        if let Some(&Known { length, encoded, .. }) = self.walk.cache.find_text(&key, parser.reader)
        {
            parser.advance(length as usize);
            let (span, next) = (parser.span_from(start), parser.at as u32);
            if parser.at_end() && self.emit_encoded(encoded, span) {
                self.budget.charge((next - rest.start) as usize / 2);
                self.walk.frames.top().at = next;
                return;
            }
            parser = Parser::new(
                &mut self.reader,
                &self.walk.text.1,
                Span { start: start as u32, ..rest },
            );
        }
        let statement = parser.statement();
        self.budget.charge((statement.next - rest.start) as usize / 2);
        if let Some(encoded) = self.run_statement(&statement) {
            self.walk.cache.keep_text(&key, epoch, statement.span, encoded);
        }
    }

    /// Runs the next statement of a body, which is parsed only the first time.
    #[inline(never)]
    fn run_cached(&mut self) {
        let rest = self.walk.frames.top().rest();
        let id = match self.walk.cache.find_statement(rest, &self.reader) {
            Some(id) => id,
            None => self.parse_into_cache(rest),
        };
        let cached = self.walk.cache.statement(id);
        let Some(statement) = cached.statement else { return self.reach_end() };
        if let Some(encoded) = cached.encoded
            && self.emit_encoded(encoded, statement.span)
        {
            self.walk.frames.top().at = statement.next;
        } else if let encoded @ Some(_) = self.run_statement(&statement) {
            self.walk.cache.statement(id).encoded = encoded;
        }
    }

    #[inline(never)]
    fn parse_into_cache(&mut self, rest: Span) -> BodyId {
        let epoch = self.reader.epoch();
        let is_expression =
            matches!(self.walk.frames.top().kind, FrameKind::Function { is_expression: true, .. });
        let statement = self.with_parser(rest, |parser| match is_expression {
            true => {
                let action = Action::Return(parser.optional_expression().unwrap_or_default());
                Some(Statement {
                    label: None,
                    action,
                    role: Role::None,
                    span: rest,
                    body: rest,
                    next: rest.end,
                })
            }
            false => parser.find_statement().then(|| parser.statement()),
        });
        self.walk.cache.keep_statement(rest, statement, epoch, &self.reader)
    }

    /// Runs a statement. If it is an instruction that always gives the same bytes, gives those.
    #[inline(always)]
    fn run_statement(&mut self, statement: &Statement) -> Option<Encoded> {
        self.walk.frames.top().at = statement.next;
        self.walk.statement = statement.span;
        self.walk.tick += 1;
        let (decisions, position, stack) =
            (self.walk.tape.decisions(), self.walk.tape.position(), self.walk.stack.len());
        let outcome = self.execute(statement);
        if !self.recursion.is_in_function() {
            self.symbols.end_statement();
        }
        match outcome {
            Ok(Bytes::Fixed) => {
                let emitted = self.walk.tape.emitted_since(position);
                return self.walk.cache.encoded(
                    statement,
                    emitted,
                    &self.reader,
                    &mut self.symbols,
                );
            }
            Ok(Bytes::Varying) => {}
            Err(fault) => {
                self.walk.stack.truncate(stack);
                self.fail(fault, self.walk.tape.decisions() != decisions);
            }
        }
        if self.walk.conditions.take_skip() {
            self.skip_branch();
        }
        None
    }

    /// Emits an instruction that has been seen before, unless something here needs a closer look.
    #[inline(always)]
    fn emit_encoded(&mut self, encoded: Encoded, span: Span) -> bool {
        if !matches!(self.walk.tape.space(), Space::Image)
            || encoded.has_names && !self.symbols.scopes().are_names_global()
            || self.budget.is_spent()
        {
            return false;
        }
        self.walk.statement = span;
        self.walk.tick += 1;
        self.budget.charge(8);
        if self.walk.tape.records_lines() {
            self.walk.add_line(span, LineKind::Code(encoded.cycles));
        }
        self.walk.tape.emit_some(&encoded.bytes, encoded.length as usize);
        self.symbols.follow_with_code();
        true
    }

    fn reach_end(&mut self) {
        let frame = self.walk.frames.top();
        frame.at = frame.body.end;
        self.end_frame(false);
    }

    /// Goes on at the end of the branch that the statement which has just run starts.
    fn skip_branch(&mut self) {
        let (epoch, frame) = (self.reader.epoch(), self.walk.frames.top());
        // A rewriter's bodies recur too, though no statement of theirs is kept.
        let recurs = frame.is_cached || self.dialect.rewriter.is_some() && frame.is_expansion();
        let rest = frame.rest();
        let known = self.walk.cache.find_branch_end(rest, &self.reader);
        let end = known.filter(|_| !self.symbols.is_guarded()).unwrap_or_else(|| {
            let (exits, end) =
                self.with_parser(rest, |parser| (parser.skip_branch(), parser.at as u32));
            if exits {
                let (condition, frame) = (self.walk.conditions.depth(), self.walk.frames.depth());
                self.symbols.prolong_guards(Extent::Condition(condition), Extent::Frame(frame));
            }
            if recurs {
                self.walk.cache.keep_branch_end(rest, epoch, end);
            }
            end
        });
        if let Some(references) = &mut self.walk.references {
            references.skipped.insert(Span { end, ..self.walk.frames.top().rest() });
        }
        self.walk.frames.top().at = end;
    }
}
