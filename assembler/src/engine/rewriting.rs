//! Reading for a syntax that has [`Hooks`]: each statement is rewritten before it is parsed.

use super::Evaluator;
use super::frames::FrameKind;
use crate::diagnostic::Result;
use crate::parse::{Hooks, Role, Statement};
use crate::source::Span;

impl Evaluator<'_, '_> {
    /// Goes to the frame's next statement. Gives the text from there on, and the statement's new
    /// text if it has any; the frame has then passed it.
    fn rewrite(&mut self, hooks: &Hooks, top: usize) -> Option<(Span, Option<Span>)> {
        loop {
            let rest = Span { start: self.frames[top].at, ..self.frames[top].body };
            let (is_found, start) =
                self.with_parser(top, rest, |parser| (parser.find_statement(), parser.at as u32));
            self.work -= i64::from(start - rest.start) / 4;
            let start = start.min(rest.end).max(rest.start);
            let (gap, rest) = (Span { end: start, ..rest }, Span { start, ..rest });
            (self.statement, self.frame) = (Span { end: start, ..rest }, top);
            let ends = !is_found && !matches!(self.frames[top].kind, FrameKind::Repeat(_));
            if let Err(fault) = (hooks.between)(self, gap, ends) {
                self.fail(fault, true);
            }
            if !is_found || self.progress.is_stopped {
                return None;
            }
            self.frames[top].at = start;
            let rewritten = match (hooks.rewrite)(self, rest) {
                Ok(None) => return Some((rest, None)),
                Ok(Some(it)) => {
                    self.frames[top].at = it.end.min(rest.end);
                    self.substituted(it.text, Span { end: it.end, ..rest })
                }
                Err(fault) => {
                    self.frames[top].at = self.with_parser(top, rest, |parser| {
                        parser.skip_line();
                        parser.at.min(parser.end) as u32
                    });
                    Err(fault)
                }
            };
            match rewritten {
                Ok(text) => return Some((rest, Some(text))),
                Err(fault) => {
                    self.messages.is_incomplete = true;
                    self.fail(fault, true);
                }
            }
        }
    }

    /// Parses the frame's next statement, and says where reading goes on.
    pub fn parse_rewritten(&mut self, hooks: &Hooks, top: usize) -> Option<Statement> {
        loop {
            let (rest, rewritten) = self.rewrite(hooks, top)?;
            let Some(text) = rewritten else {
                let statement = self.with_parser(top, rest, |parser| parser.statement());
                self.work -= i64::from(statement.next - rest.start) / 2;
                return Some(statement);
            };
            let parsed = self.with_parser(top, text, |parser| {
                parser.is_excerpt = true;
                let statement = parser.find_statement().then(|| parser.statement());
                (statement, parser.find_statement().then(|| parser.expected("one statement")))
            });
            parsed.1.into_iter().for_each(|fault| self.report_unreadable(fault));
            let Some(mut statement) = parsed.0 else { continue };
            statement.next = self.frames[top].at;
            if let Role::Open(kind) = statement.role {
                let after = Span { start: statement.next, ..rest };
                let (body, next) = self
                    .with_parser(top, after, |it| (it.body(kind, statement.span), it.at as u32));
                self.work -= i64::from(next - after.start) / 2;
                (self.frames[top].at, statement.next) = (next, next);
                match body {
                    Ok(body) => statement.body = body,
                    Err(fault) => {
                        self.messages.is_incomplete = true;
                        self.report_unreadable(fault);
                        continue;
                    }
                }
            }
            return Some(statement);
        }
    }

    /// Takes the next statement of the top frame as text.
    pub fn take_statement(&mut self) -> Option<Span> {
        let (top, current) = (self.frames.len() - 1, self.statement);
        let found = self.rewrite(self.dialect.hooks?, top);
        self.statement = current;
        let (rest, rewritten) = found?;
        let text = rewritten.unwrap_or_else(|| {
            self.frames[top].at = self.with_parser(top, rest, |parser| {
                _ = (parser.head(), parser.rest_of_statement());
                parser.at as u32
            });
            Span { end: self.frames[top].at, ..rest }
        });
        self.work -= 8 + text.range().len() as i64 / 4;
        Some(text)
    }

    /// Runs the statements of a text at once and as they are, in the place of the current one.
    pub fn run_text(&mut self, text: String) -> Result<()> {
        let current = self.statement;
        let mut rest = self.substituted(text, current)?;
        self.descend()?;
        let mut result = Ok(());
        while result.is_ok()
            && let Some(statement) = self.with_parser(self.frame, rest, |parser| {
                parser.find_statement().then(|| parser.statement())
            })
        {
            (rest.start, self.statement) = (statement.next, statement.span);
            result = self.execute(&statement);
        }
        self.calls.depth -= 1;
        self.statement = current;
        result
    }
}
