//! What a dialect can do to a repeat or a macro call while it runs.

use super::Evaluator;
use super::frames::{FrameKind, Items, Repeat};
use crate::diagnostic::{Fault, Result};
use crate::source::{Source, Span};
use crate::syntax::{EachRound, Macros};

impl Evaluator<'_, '_> {
    pub fn enter_hooked(&mut self, count: u64, body: Span, each: EachRound) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        // The hook may use the code of the statement that made it.
        self.kept.hold(&self.context.code);
        let repeat = Repeat { round: 0, count, items: Items::Hooked(each) };
        self.enter(FrameKind::Repeat(repeat), body, None)?;
        self.begin_hooked_round(self.frame)
    }

    pub fn begin_hooked_round(&mut self, top: usize) -> Result<()> {
        let FrameKind::Repeat(Repeat { round, items: Items::Hooked(each), .. }) =
            &self.frames[top].kind
        else {
            return Ok(());
        };
        let (round, each) = (*round, each.clone());
        self.frame = top;
        each(self, round)
    }

    /// The frame and the macro of the call whose text is running.
    pub fn textual_call(&self) -> Option<(usize, u32)> {
        let frame = self.frames.iter().rposition(|it| !matches!(it.kind, FrameKind::Repeat(_)))?;
        match self.frames[frame].kind {
            FrameKind::Macro(index) => Some((frame, index)),
            _ => None,
        }
    }

    /// Moves the call's frame, and the repeats inside it, to the same lines of a new expansion.
    pub fn replace_arguments(&mut self, arguments: Span) -> Result<()> {
        let (Some((first, index)), Macros::Text(expand)) =
            (self.textual_call(), self.dialect.macros)
        else {
            return Ok(());
        };
        let old = self.frames[first].body.source;
        if self.frames[first..].iter().any(|it| it.body.source != old) {
            let message = "the arguments of a macro cannot change inside a repeat over a list";
            return Err(Fault::new(self.statement, message));
        }
        let definition = self.context.macros[index as usize].clone();
        let text = expand(self, &definition, arguments)?;
        let source = self.substituted(text, definition.body.unwrap_or(definition.header))?.source;
        self.spend(64 * (self.frames.len() - first))?;
        let (old, new) = (self.context.sources.get(old), self.context.sources.get(source));
        let moved = |offset| same_place(old, offset, new);
        for frame in &mut self.frames[first..] {
            frame.body =
                Span { source, start: moved(frame.body.start), end: moved(frame.body.end) };
            frame.at = moved(frame.at);
        }
        self.frames[first].arguments = arguments;
        Ok(())
    }
}

/// The offset in `new` that is where `offset` is in `old`: before a line's statement, or after it.
fn same_place(old: &Source, offset: u32, new: &Source) -> u32 {
    if offset as usize >= old.text().len() {
        return new.text().len() as u32;
    }
    let line = old.line_index(offset as usize);
    let (from, to) = (old.line_range(line), new.line_range(line));
    let is_after = old.text().get(offset as usize..from.end).is_none_or(|it| it.trim().is_empty());
    (if is_after { to.end } else { to.start }) as u32
}
