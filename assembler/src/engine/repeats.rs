//! Repeats: how each kind starts, and what tells its rounds apart.

use super::Evaluator;
use super::defaults::Owner;
use super::frames::{FrameKind, Items, Repeat};
use crate::diagnostic::{Fault, Result};
use crate::expr::{Expr, Value};
use crate::parse::EachRound;
use crate::source::Span;

impl Evaluator<'_, '_> {
    pub fn repeat(&mut self, count: Expr, body: Span) -> Result<()> {
        let (count, items) = match self.value(count)? {
            Value::Array(array) => (array.items.len() as u64, Items::Elements(array)),
            other => {
                let number = self.as_number(&other, count.span)?;
                let rounds = self.pin(number).unwrap_or(0);
                self.defaults.placements += usize::from(!number.known);
                let negative = || {
                    Fault::new(count.span, format!("the number of rounds is negative: {rounds}"))
                };
                (u64::try_from(rounds).map_err(|_| negative())?, Items::None)
            }
        };
        if count == 0 {
            return Ok(());
        }
        let binding = self.frames[self.frame].binding;
        self.guard(Owner::Frame(self.frames.len() + 1));
        self.enter(FrameKind::Repeat(Repeat { round: 0, count, items }), body, binding)
    }

    pub fn repeat_while(&mut self, condition: Expr, body: Span) -> Result<()> {
        if !self.holds(condition)? {
            return Ok(());
        }
        self.kept.hold(&self.context.code);
        let repeat = Repeat { round: 0, count: u64::MAX, items: Items::While(condition) };
        self.enter(FrameKind::Repeat(repeat), body, self.frames[self.frame].binding)
    }

    pub fn enter_texts(&mut self, texts: Vec<String>, origin: Span) -> Result<()> {
        let texts: Vec<Span> =
            texts.into_iter().map(|it| self.substituted(it, origin)).collect::<Result<_>>()?;
        let Some(&first) = texts.first() else { return Ok(()) };
        let repeat = Repeat { round: 0, count: texts.len() as u64, items: Items::Texts(texts) };
        self.enter(FrameKind::Repeat(repeat), first, None)
    }

    /// The innermost repeat that an expression sees.
    pub fn innermost_repeat(&self) -> Option<&Repeat> {
        let mut index = self.frame;
        loop {
            match &self.frames[index].kind {
                FrameKind::Repeat(repeat) => return Some(repeat),
                _ if index == 0 => return None,
                _ => index = self.frames[index].parent,
            }
        }
    }

    /// Makes the round that has ended the last, unless the condition still holds.
    pub fn test_round(&mut self, top: usize, condition: Expr) {
        (self.statement, self.frame) = (self.frames[top].call, top);
        let holds = self.holds(condition).unwrap_or_else(|fault| {
            self.fail(fault, true);
            false
        });
        if let (FrameKind::Repeat(repeat), false) = (&mut self.frames[top].kind, holds) {
            repeat.count = 0;
        }
    }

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
}
