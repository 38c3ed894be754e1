//! The one stack of files, macro calls, repeats and function calls.

use std::rc::Rc;

use super::Evaluator;
use super::defaults::Owner;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Array, Expr, Locals, Name};
use crate::image::ExpansionKind;
use crate::parse::{EachRound, List, Macros};
use crate::source::{SourceId, Span};

/// How deep files, macros, repeats and functions may nest in all.
const DEEPEST: usize = 10_000;

pub(super) struct Frame {
    pub kind: FrameKind,
    pub body: Span,
    /// Where the next statement is sought.
    pub at: u32,
    /// The statement that started it.
    pub call: Span,
    /// The outermost macro call or repeat that it is in, or else an empty span.
    pub outermost_call: Span,
    /// The frame whose names that statement saw.
    pub parent: usize,
    /// Whether its text may run again, so that its statements are worth keeping.
    pub keeps: bool,
    /// The native macro whose parameters it sees.
    pub binding: Option<Binding>,
    pub locals: Option<Rc<Locals>>,
    /// Tells its private names from those of other expansions.
    pub serial: u32,
    /// How many conditionals, blocks and textual macro calls were open before it.
    pub conditions: usize,
    pub blocks: usize,
    pub calls: usize,
    /// Its index among the recorded expansions.
    pub expansion: u32,
}

pub(super) enum FrameKind {
    File,
    /// By its index among the macros.
    Macro(u32),
    Repeat(Repeat),
    Function {
        name: Name,
        is_expression: bool,
    },
}

pub(super) struct Repeat {
    pub round: u64,
    pub count: u64,
    pub items: Items,
}

/// What tells the rounds of a repeat apart.
pub(super) enum Items {
    None,
    Elements(Rc<Array>),
    Texts(Vec<Span>),
    Hooked(EachRound),
    /// There is another round if this holds. Until then the count is the largest.
    While(Expr),
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub index: u32,
    pub arguments: List,
    /// The frame and the tick of the call.
    pub caller: usize,
    pub tick: u64,
}

impl Evaluator<'_, '_> {
    /// Starts to run `body` for the current statement.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter(&mut self, kind: FrameKind, body: Span, binding: Option<Binding>) -> Result<()> {
        if self.frames.len() >= DEEPEST {
            let message =
                format!("files, macros and repeats nest deeper than the limit of {DEEPEST}");
            return Err(self.fatal(Fault::new(self.statement, message)));
        }
        let mut outermost_call = match self.frames.as_slice() {
            [] => Span::default(),
            frames => frames[self.frame].outermost_call,
        };
        let keeps = match kind {
            FrameKind::File | FrameKind::Repeat(Repeat { items: Items::Texts(_), .. }) => false,
            FrameKind::Macro(_) => binding.is_some(),
            _ => self.dialect.hooks.is_none(),
        };
        if !keeps && outermost_call.end != 0 && matches!(self.dialect.macros, Macros::Operands) {
            // The arguments of the calls around it must outlast its statements.
            self.kept.hold(&self.context.code);
        }
        if outermost_call.end == 0 && !matches!(kind, FrameKind::File) {
            outermost_call = self.statement;
        }
        self.frames.push(Frame {
            kind,
            body,
            at: body.start,
            call: self.statement,
            outermost_call,
            parent: self.frame,
            keeps,
            binding,
            locals: None,
            serial: self.scopes.next_serial(),
            conditions: self.conditions.open.len(),
            blocks: self.blocks.open.len(),
            calls: self.context.calls.len(),
            expansion: 0,
        });
        self.frame = self.frames.len() - 1;
        self.work -= 16;
        if self.records.is_on {
            self.record_entry();
        }
        Ok(())
    }

    /// The top frame's expansion, as reports see it.
    pub fn expansion_kind(&self) -> Option<ExpansionKind> {
        Some(match &self.frames.last()?.kind {
            FrameKind::File => ExpansionKind::File,
            FrameKind::Macro(index) => ExpansionKind::Macro(self.macro_name(*index).into()),
            FrameKind::Repeat(Repeat { round, count, items }) => {
                let element = match items {
                    Items::Elements(array) => {
                        Some(array.items[*round as usize].show(&self.context.names))
                    }
                    _ => None,
                };
                ExpansionKind::Round {
                    index: *round,
                    count: (*count != u64::MAX).then_some(*count),
                    element,
                }
            }
            FrameKind::Function { .. } => return None,
        })
    }

    /// Ends the top frame's text: goes on with its next round, or else leaves it. After an `EXITM`
    /// or a `RETURN`, what is still open in it is no mistake.
    pub fn end_frame(&mut self, is_early: bool) {
        let top = self.frames.len() - 1;
        let Frame { conditions, blocks, .. } = self.frames.as_slice()[top];
        if self.conditions.open.len() > conditions || self.blocks.open.len() > blocks {
            let is_body = !matches!(self.frames[top].kind, FrameKind::File);
            self.close_conditions(
                conditions,
                is_early || is_body && self.dialect.bodies_end_conditions,
            );
            self.close_blocks(blocks, is_early);
        }
        self.end_guards(Owner::Frame(top + 1));
        while !self.scopes.open.is_empty()
            && self.scopes.open[self.scopes.open.len() - 1].frames > top
        {
            self.scopes.open.pop();
        }
        if self.records.is_on {
            self.record_exit();
        }
        if let FrameKind::Repeat(Repeat { items: Items::While(condition), count: 1.., .. }) =
            self.frames.as_slice()[top].kind
        {
            self.test_round(top, condition);
        }
        let frame = &mut self.frames.as_mut_slice()[top];
        match &mut frame.kind {
            FrameKind::Repeat(repeat) if repeat.round + 1 < repeat.count => {
                repeat.round += 1;
                if let Items::Texts(texts) = &repeat.items {
                    frame.body = texts[repeat.round as usize];
                }
                let is_hooked = matches!(repeat.items, Items::Hooked(_));
                (frame.at, frame.serial) = (frame.body.start, self.scopes.next_serial());
                self.statement = frame.call;
                if self.records.is_on {
                    self.record_entry();
                }
                if let Err(fault) = self.spend(8) {
                    self.report(fault);
                }
                if is_hooked && let Err(fault) = self.begin_hooked_round(top) {
                    self.fail(fault, false);
                }
                return;
            }
            FrameKind::File => self.end_auto_proc(),
            _ => {}
        }
        self.frame = self.frames.as_slice()[top].parent;
        self.context.calls.truncate(self.frames.as_slice()[top].calls);
        self.frames.truncate(top);
    }

    /// Whether the statement is in no block, conditional or expansion.
    pub fn is_top_level(&self) -> bool {
        let frame = &self.frames[self.frame];
        frame.outermost_call.end == 0
            && self.blocks.open.is_empty()
            && self.conditions.open.len() == frame.conditions
    }

    pub fn enter_file(&mut self, id: SourceId) -> Result<()> {
        self.enter(FrameKind::File, self.whole_text(id), None)?;
        self.end_auto_proc();
        Ok(())
    }

    pub fn enter_text(&mut self, text: String, origin: Span) -> Result<()> {
        let text = self.substituted(text, origin)?;
        self.enter(FrameKind::File, text, None)
    }

    /// Makes a source of text that was made from `origin`.
    pub fn substituted(&mut self, text: String, origin: Span) -> Result<Span> {
        self.spend(64 + text.len())?;
        let source = self.context.sources.add_substituted(text, origin);
        Ok(self.whole_text(source))
    }

    pub fn whole_text(&self, source: SourceId) -> Span {
        Span { source, start: 0, end: self.context.sources.get(source).text().len() as u32 }
    }

    pub fn exit_expansion(&mut self, condition: Option<Expr>, whole: bool) -> Result<()> {
        if !matches!(self.frames[self.frame].kind, FrameKind::Macro(_) | FrameKind::Repeat(_)) {
            return Err(Fault::new(self.statement, "there is no macro or repeat here to leave"));
        }
        if let Some(condition) = condition
            && !self.holds(condition)?
        {
            self.guard(Owner::Frame(self.frames.len()));
            return Ok(());
        }
        if let (FrameKind::Repeat(repeat), true) = (&mut self.frames[self.frame].kind, whole) {
            repeat.count = 0;
        }
        self.end_frame(true);
        Ok(())
    }
}
