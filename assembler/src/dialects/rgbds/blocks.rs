//! What decides which line comes next: files, macros, repeats and conditionals.

use std::path::Path;

use super::keywords::Directive;
use super::scan::{IN_NAME, Texts};
use super::*;

/// Whole lines of a text.
#[derive(Clone, Copy)]
pub struct Body {
    span: Span,
    /// The indexes of its first line, and of the line after it.
    first: u32,
    end: u32,
}

#[derive(Clone)]
pub struct Context {
    body: Body,
    /// The index of the next line.
    next: u32,
    /// The variable of a `FOR`.
    counter: Option<Counter>,
    /// The lines that substitution had brought after the statement that started it.
    interrupted: Option<Box<Line>>,
}

#[derive(Clone, Copy)]
struct Counter {
    name: Name,
    span: Span,
    value: i32,
    step: i32,
}

/// The directive that a line starts with, if it opens, continues or ends a block.
#[inline(always)]
fn block_word(line: &[u8]) -> Option<Directive> {
    let (mut at, mut word) = (0, 0u64);
    while line[at] == b' ' || line[at] == b'\t' {
        at += 1;
    }
    while IN_NAME[line[at] as usize] && word >> 32 == 0 {
        (word, at) = (word << 8 | (line[at] | 0x20) as u64, at + 1);
    }
    Some(match &word.to_be_bytes() {
        b"\0\0\0\0\0\0if" => Directive::If,
        b"\0\0\0\0elif" => Directive::Elif,
        b"\0\0\0\0else" => Directive::Else,
        b"\0\0\0\0endc" => Directive::Endc,
        b"\0\0\0\0rept" | b"\0\0\0\0\0for" => Directive::Rept,
        b"\0\0\0\0endr" => Directive::Endr,
        b"\0\0\0\0endm" => Directive::Endm,
        _ => return None,
    })
}

impl Rgbasm<'_> {
    /// Runs statements until no frame is left.
    pub(super) fn run(&mut self) {
        while !self.contexts.is_empty() && !self.unit.is_aborted() {
            let outcome = if !self.line.is_exhausted() || self.load_line() {
                self.statement()
            } else {
                self.end_body()
            };
            if let Err(fault) = outcome {
                self.fail(fault);
                if !self.line.is_exhausted() {
                    self.line.skip_to_end();
                    self.line.at += 1;
                }
            }
            if self.unit.conditions.take_skip() {
                self.skip_branch();
            }
            self.has_failed = false;
        }
    }

    /// Reports an error, unless it only follows from another of this statement.
    #[cold]
    pub(super) fn fail(&mut self, fault: Fault) {
        if !std::mem::replace(&mut self.has_failed, true) || fault.is_fatal() {
            self.unit.report(fault);
        }
    }

    /// Makes the next line of the body the one that is read, if there is one.
    #[inline(always)]
    fn load_line(&mut self) -> bool {
        let [.., context] = self.contexts.as_mut_slice() else { return false };
        if context.next >= context.body.end {
            return false;
        }
        let source = self.unit.object.sources.get(context.body.span.source);
        let (text, starts, index) =
            (source.text().as_bytes(), source.line_starts(), context.next as usize);
        let (start, mut end) = (
            starts[index] as usize,
            if index + 1 < starts.len() { starts[index + 1] as usize } else { text.len() },
        );
        while end > start && matches!(text[end - 1], b'\n' | b'\r') {
            end -= 1;
        }
        context.next += 1;
        self.unit.statement.source = context.body.span.source;
        self.unit.budget.charge((end - start) / 16);
        self.line.load(&text[start..end], start as u32);
        true
    }

    /// Goes on after the line end that is next, within a statement. Says whether a line follows.
    pub(super) fn pass_line_end(&mut self) -> bool {
        self.line.at += 1;
        let follows = !self.line.is_exhausted() || self.load_line();
        self.line.at -= usize::from(!follows);
        self.unit.budget.charge(2);
        follows
    }

    #[inline(always)]
    fn skip_branch(&mut self) {
        let first = if let [.., it] = self.contexts.as_slice() { it.next } else { 0 };
        self.seek(Directive::Endc, None);
        if self.unit.records_references()
            && let [.., Context { body, next, .. }] = self.contexts[..]
        {
            self.unit.add_skipped(self.lines(body.span.source, first, next).span);
        }
    }

    /// Goes on to the line that ends the open block or, for `ENDC`, its branch, and says if there
    /// is one. Lines that come from substitution are added to `passed`.
    fn seek(&mut self, end: Directive, mut passed: Option<&mut Vec<u8>>) -> bool {
        let mut depth = 0usize;
        let mut ends_it = |line: &[u8]| {
            match (end, block_word(line)) {
                (_, None) => {}
                (Directive::Endc, Some(Directive::If))
                | (Directive::Endr, Some(Directive::Rept)) => depth += 1,
                (Directive::Endc, Some(Directive::Elif | Directive::Else)) => return depth == 0,
                (_, Some(word)) if word != end => {}
                _ if depth == 0 => return true,
                _ => depth -= 1,
            }
            false
        };
        while !self.line.is_exhausted() {
            let start = self.line.at;
            if ends_it(&self.line.bytes[start..]) {
                return true;
            }
            self.line.skip_to_end();
            self.line.at += 1;
            passed.iter_mut().for_each(|it| it.extend(&self.line.bytes[start..self.line.at]));
        }
        let [.., context] = self.contexts.as_mut_slice() else { return false };
        let (source, first) =
            (self.unit.object.sources.get(context.body.span.source), context.next);
        let (text, starts) = (source.text().as_bytes(), source.line_starts());
        while context.next < context.body.end
            && !ends_it(&text[starts[context.next as usize] as usize..])
        {
            context.next += 1;
        }
        self.unit.budget.charge((context.next - first) as usize / 2);
        context.next < context.body.end
    }

    /// Takes the lines up to this directive, after the statement that opens them.
    fn capture(&mut self, end: Directive) -> Result<Body> {
        let (opening, index, mut brought) =
            (self.unit.statement, self.contexts.len() - 1, Vec::new());
        let first = self.contexts[index].next;
        let word = if end == Directive::Endm { "ENDM" } else { "ENDR" };
        ensure!(self.seek(end, Some(&mut brought)), opening, "this has no `{word}`");
        let body = self.lines(opening.source, first, self.contexts[index].next);
        if self.line.is_exhausted() {
            self.load_line();
        }
        self.advance()?;
        self.advance()?;
        ensure!(self.token == Token::End, self.expected("the end of the line"));
        self.line.at += 1;
        if brought.is_empty() {
            return Ok(body);
        }
        let text = String::from_utf8_lossy(&brought) + self.unit.object.sources.text(body.span);
        self.unit.spend(256 + text.len())?;
        let text = text.into_owned();
        let source = self.unit.object.sources.add_substituted(text, opening);
        Ok(self.lines_of(self.unit.object.sources.whole(source)))
    }

    fn lines(&self, source: SourceId, first: u32, end: u32) -> Body {
        let whole = self.unit.object.sources.whole(source);
        let starts = self.unit.object.sources.get(source).line_starts();
        let offset = |line: u32| starts.get(line as usize).map_or(whole.end, |&it| it);
        Body { span: Span { source, start: offset(first), end: offset(end) }, first, end }
    }

    fn lines_of(&self, span: Span) -> Body {
        let starts = self.unit.object.sources.get(span.source).line_starts();
        let line = |offset: u32| starts.partition_point(|&it| it < offset) as u32;
        Body { span, first: line(span.start), end: line(span.end) }
    }

    // Frames

    #[inline(always)]
    fn enter(&mut self, kind: FrameKind, body: Body, counter: Option<Counter>) -> Result<()> {
        let is_file = matches!(kind, FrameKind::File);
        self.unit.enter(kind, body.span)?;
        if !is_file {
            self.arguments.unique.push(0);
        }
        let interrupted = if self.line.is_exhausted() {
            None
        } else {
            Some(Box::new(std::mem::take(&mut self.line)))
        };
        self.contexts.push(Context { body, next: body.first, counter, interrupted });
        Ok(())
    }

    pub(super) fn enter_file(&mut self, text: Span) -> Result<()> {
        self.enter(FrameKind::File, self.lines_of(text), None)
    }

    /// Goes on with the next round of the body that has run out, or else leaves it.
    fn end_body(&mut self) -> Result<()> {
        let floor = self.unit.frames.current().before.conditions;
        while self.unit.conditions.depth() > floor {
            let start = self.unit.conditions.end();
            start
                .into_iter()
                .for_each(|it| self.unit.report(Fault::new(it, "this `IF` has no `ENDC`")));
        }
        self.unit.spend(6)?;
        let [.., context] = self.contexts.as_mut_slice() else { return Ok(()) };
        if let Some(counter) = &mut context.counter {
            counter.value = counter.value.wrapping_add(counter.step);
        }
        let (counter, end) = (context.counter, context.body.span.end);
        if self.unit.next_round() {
            context.next = context.body.first;
            self.arguments.unique.last_mut().into_iter().for_each(|it| *it = 0);
        } else {
            if let Some(line) = context.interrupted.take() {
                self.line = *line;
            }
            self.contexts.pop();
            let frame = self.unit.frames.current();
            if matches!(frame.kind, FrameKind::Macro(_)) {
                self.arguments.pop();
            }
            if !matches!(frame.kind, FrameKind::File) {
                self.arguments.unique.pop();
            }
            self.unit.statement = frame.call;
            self.unit.leave(end);
        }
        match counter {
            Some(counter) => self.set_counter(counter),
            None => Ok(()),
        }
    }

    fn set_counter(&mut self, Counter { name, span, value, .. }: Counter) -> Result<()> {
        self.define_number(name, span, DefinitionKind::Variable, true, value)
            .map_err(|it| it.ending_all(true))
    }

    // Statements

    /// Reads the arguments of a call, and starts the macro.
    pub(super) fn call_macro(&mut self, name: Name, body: Body) -> Result<()> {
        let mut ranges = std::mem::take(&mut self.argument_ranges);
        ranges.clear();
        self.strings.clear();
        while let Some(range) = self.argument()? {
            ranges.push(range);
        }
        self.advance()?;
        self.end_line()?;
        self.unit.spend(8 + self.strings.len() / 2 + 4 * ranges.len())?;
        // With an argument missing, the body would only add errors.
        if !self.has_failed {
            self.enter(FrameKind::Macro(name.0), body, None)?;
            self.arguments.push(&self.strings, &ranges);
        }
        self.argument_ranges = ranges;
        Ok(())
    }

    pub(super) fn include(&mut self) -> Result<()> {
        self.advance()?;
        self.accept(b'?')?;
        let (start, name) = (self.token_start, self.words()?);
        let span = self.since(start);
        self.end_line()?;
        let text = self
            .unit
            .read_source(&name, &[Path::new("")])
            .map_err(|why| missing_file(why, span))?;
        self.enter_file(text)
    }

    pub(super) fn conditional(&mut self, directive: Directive) -> Result<()> {
        let (statement, floor) = (self.token_span(), self.unit.frames.current().before.conditions);
        let unit = &mut self.unit;
        if directive == Directive::If {
            unit.conditions.begin(statement)?;
        } else {
            unit.conditions.need_open(floor, statement, &unit.object.sources)?;
        }
        let is_open = match directive {
            Directive::If => true,
            Directive::Endc => unit.conditions.end().is_none(),
            _ => unit.conditions.next_branch(directive == Directive::Else, statement)?,
        };
        // A condition that is not asked for need not even be readable.
        if directive == Directive::Elif && !is_open {
            self.line.skip_to_end();
        }
        self.advance()?;
        if is_open {
            let holds = directive == Directive::Else || self.integer()? != 0;
            self.unit.conditions.decide(holds);
        }
        self.end_line()
    }

    /// Reads the name after `MACRO` or `FOR`.
    fn block_name(&mut self) -> Result<(Name, Span)> {
        self.scan(Texts::Keep)?;
        if self.token == Token::Mark(b'?') {
            self.scan(Texts::Keep)?;
        }
        let Token::Name(name) = self.token else { return Err(self.expected("a name")) };
        let span = self.token_span();
        self.advance().map(|()| (name, span))
    }

    /// Reads the head of a block and takes its body. A faulty head still loses its body.
    fn with_body<T>(
        &mut self,
        end: Directive,
        head: fn(&mut Self) -> Result<T>,
    ) -> Result<(T, Body)> {
        let head = head(self).and_then(|it| self.end_line().map(|()| it));
        if head.is_err() {
            self.line.at = self.line.bytes.len();
        }
        let body = self.capture(end);
        Ok((head?, body?))
    }

    pub(super) fn macro_definition(&mut self) -> Result<()> {
        let ((name, span), body) = self.with_body(Directive::Endm, Self::block_name)?;
        self.define_macro(name, span, body)
    }

    pub(super) fn repeat(&mut self, is_for: bool) -> Result<()> {
        let head: fn(&mut Self) -> _ = if is_for { Self::for_head } else { Self::rept_head };
        let ((count, counter), body) = self.with_body(Directive::Endr, head)?;
        counter.map_or(Ok(()), |it| self.set_counter(it))?;
        if count == 0 {
            return Ok(());
        }
        self.enter(
            FrameKind::Repeat(Repeat { round: 0, count, rounds: Rounds::Count(count) }),
            body,
            counter,
        )
    }

    fn rept_head(&mut self) -> Result<(u64, Option<Counter>)> {
        self.advance()?;
        self.accept(b'?')?;
        Ok((self.count()? as u64, None))
    }

    fn for_head(&mut self) -> Result<(u64, Option<Counter>)> {
        let (name, span) = self.block_name()?;
        self.expect(b',')?;
        let (mut value, mut stop, mut step) = (0, self.integer()?, 1);
        if self.accept(b',')? {
            (value, stop) = (stop, self.integer()?);
        }
        if self.accept(b',')? {
            step = self.integer()?;
        }
        ensure!(step != 0, self.since(span.start), "the step of a `FOR` cannot be 0");
        let distance = (i64::from(stop) - i64::from(value)) * i64::from(step.signum());
        Ok((
            (distance.max(0) as u64).div_ceil(step.unsigned_abs().into()),
            Some(Counter { name, span, value, step }),
        ))
    }

    pub(super) fn break_repeat(&mut self) -> Result<()> {
        self.advance()?;
        self.end_line()?;
        ensure!(
            matches!(self.unit.frames.current().kind, FrameKind::Repeat(_)),
            self.unit.fault("`BREAK` must be in a `REPT` or a `FOR`")
        );
        let frame = self.unit.frames.top();
        frame.end_repeat();
        while self.unit.conditions.depth() > frame.before.conditions {
            self.unit.conditions.end();
        }
        self.line.at = self.line.bytes.len();
        self.contexts
            .last_mut()
            .into_iter()
            .for_each(|it| (it.next, it.counter) = (it.body.end, None));
        Ok(())
    }
}

/// rgbasm looks where it is started, and then in its `-I` folders.
#[cold]
pub fn missing_file(why: LoadError, span: Span) -> Fault {
    let help =
        "it is sought in the project's folder and in those of `include`, not beside this file";
    Fault::new(span, why.to_string())
        .maybe_help(matches!(why, LoadError::NotFound { .. }).then(|| help.into()))
}
