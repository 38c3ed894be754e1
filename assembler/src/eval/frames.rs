//! The one stack of files, macro calls, repeats and function calls.

use std::rc::Rc;

use super::Evaluator;
use crate::diagnostic::{Fault, Result, counted, quoted};
use crate::expr::{Array, Expr, Locals, Name, Value};
use crate::image::ExpansionKind;
use crate::source::{SourceId, Span};
use crate::syntax::{EachRound, List, Macro, Macros, Operation};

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
    /// The text of a textual macro's arguments.
    pub arguments: Span,
    pub locals: Option<Rc<Locals>>,
    /// Tells its private names from those of other expansions.
    pub serial: u32,
    /// How many conditionals and blocks were open before it.
    pub conditions: usize,
    pub blocks: usize,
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
    #[inline(always)]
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
            arguments: Span::default(),
            locals: None,
            serial: self.scopes.next_serial(),
            conditions: self.conditions.open.len(),
            blocks: self.blocks.open.len(),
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

    pub fn macro_name(&self, index: u32) -> &str {
        self.context.names.text(self.context.macros[index as usize].name)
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
        if !self.conditions.watched.is_empty() {
            self.end_watches();
        }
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
        self.frames.truncate(top);
    }

    /// Makes the round that has ended the last, unless the condition still holds.
    fn test_round(&mut self, top: usize, condition: Expr) {
        (self.statement, self.frame) = (self.frames[top].call, top);
        let holds = self.holds(condition).unwrap_or_else(|fault| {
            self.fail(fault, true);
            false
        });
        if let (FrameKind::Repeat(repeat), false) = (&mut self.frames[top].kind, holds) {
            repeat.count = 0;
        }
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

    /// Makes a source of text that was made from `origin`.
    pub fn substituted(&mut self, text: String, origin: Span) -> Result<Span> {
        self.spend(64 + text.len())?;
        let source = self.context.sources.add_substituted(text, origin);
        Ok(self.whole_text(source))
    }

    pub fn whole_text(&self, source: SourceId) -> Span {
        Span { source, start: 0, end: self.context.sources.get(source).text().len() as u32 }
    }

    pub fn define_macro(
        &mut self,
        label: Expr,
        parameters: List,
        header: Span,
        body: Option<Span>,
    ) -> Result<()> {
        self.end_auto_proc();
        let (reference, suffix) = self.written_name(label)?;
        let name = self.member(reference.name, &suffix, Name(0));
        let earlier = match self.context.operation(name, self.context.names.folded(name)) {
            Operation::Macro(index) if !self.dialect.recursion => {
                Some(self.context.macros[index as usize].definition)
            }
            _ => None,
        };
        let parameters = self.context.code.names[parameters.range()].to_vec();
        self.context.define_macro(Macro { name, parameters, header, body, definition: label.span });
        self.work -= 64;
        if let Some(earlier) = earlier {
            let fault = Fault::new(
                label.span,
                format!("the macro {} is defined twice", self.quote(label.span)),
            );
            return Err(fault.related(earlier, "the first definition is here"));
        }
        self.need_outside_procedure("a macro")
    }

    #[inline]
    pub fn call_macro(&mut self, index: u32, arguments: List, text: Span) -> Result<()> {
        let definition = &self.context.macros.as_slice()[index as usize];
        let Some(body) = definition.body else { return Ok(()) };
        if let Macros::Text(expand) = self.dialect.macros {
            let definition = definition.clone();
            let expanded = expand(self, &definition, text)?;
            let expanded = self.substituted(expanded, body)?;
            self.enter(FrameKind::Macro(index), expanded, None)?;
            self.frames[self.frame].arguments = text;
            return Ok(());
        }
        if let Macros::Noted(note) = self.dialect.macros {
            let definition = definition.clone();
            note(self, &definition, text)?;
            return self.enter(FrameKind::Macro(index), body, None);
        }
        if arguments.len() != definition.parameters.len() {
            let (name, wanted) =
                (quoted(self.macro_name(index)), counted(definition.parameters.len(), "argument"));
            let message =
                format!("the macro {name} takes {wanted}, but is given {}", arguments.len());
            let help = "braces make one argument of an operand that holds a comma: `{(zp),y}`";
            let has_more = arguments.len() > definition.parameters.len()
                && self.context.notation.prefixes != 0;
            let fault = Fault::new(self.statement, message)
                .related(definition.definition, "it is defined here");
            return Err(fault.maybe_help(has_more.then(|| help.into())));
        }
        let (frames, mut outer) = (self.frames.as_slice(), 0);
        while outer < frames.len() {
            if matches!(frames[outer].kind, FrameKind::Macro(active) if active == index) {
                let message = format!("the macro {} calls itself", quoted(self.macro_name(index)));
                return Err(Fault::new(self.statement, message)
                    .help("use `REPT`, or a `FUNC`, which may recurse"));
            }
            outer += 1;
        }
        self.work -= outer as i64 / 4;
        let binding = Binding { index, arguments, caller: self.frame, tick: self.tick };
        self.enter(FrameKind::Macro(index), body, Some(binding))
    }

    /// Runs `look` where the names are those of the call that bound the current frame.
    #[inline]
    pub fn at_call<T>(
        &mut self,
        binding: Binding,
        look: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.descend()?;
        let before = (self.frame, self.scopes.call_tick);
        (self.frame, self.scopes.call_tick) = (binding.caller, Some(binding.tick));
        let result = look(self);
        (self.frame, self.scopes.call_tick) = before;
        self.calls.depth -= 1;
        result
    }

    /// The binding of the current frame, and its argument with this number.
    #[inline(always)]
    pub fn argument(&self, index: u8) -> Option<(Binding, &crate::syntax::Argument)> {
        match self.frames.as_slice()[self.frame].binding {
            Some(it) => Some((
                it,
                &self.context.code.arguments.as_slice()
                    [it.arguments.start as usize + index as usize],
            )),
            None => None,
        }
    }

    /// Gives `look` the expression of an argument, in the place of the call.
    #[inline]
    pub fn in_argument<T>(
        &mut self,
        index: u8,
        used_at: Span,
        look: impl FnOnce(&mut Self, Expr) -> Result<T>,
    ) -> Result<T> {
        match self.argument(index) {
            Some((binding, &crate::syntax::Argument { expr: Some(expr), .. })) => {
                self.at_call(binding, |this| look(this, expr))
            }
            argument => {
                let span = argument.map_or(used_at, |it| it.1.span);
                let message = format!(
                    "the argument {} can only be a whole operand of an instruction",
                    self.quote(span)
                );
                Err(Fault::new(span, message)
                    .related(used_at, "the macro uses it in this expression"))
            }
        }
    }

    pub fn repeat(&mut self, count: Expr, body: Span) -> Result<()> {
        let (count, items) = match self.value(count)? {
            Value::Array(array) => (array.items.len() as u64, Items::Elements(array)),
            other => {
                let number = self.as_number(&other, count.span)?;
                let rounds = self.pin(number).unwrap_or(0);
                self.conditions.placements += usize::from(!number.known);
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

    pub fn enter_text(&mut self, text: String, origin: Span) -> Result<()> {
        let text = self.substituted(text, origin)?;
        self.enter(FrameKind::File, text, None)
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

    pub fn exit_expansion(&mut self, condition: Option<Expr>, whole: bool) -> Result<()> {
        if !matches!(self.frames[self.frame].kind, FrameKind::Macro(_) | FrameKind::Repeat(_)) {
            return Err(Fault::new(self.statement, "there is no macro or repeat here to leave"));
        }
        if let Some(condition) = condition
            && !self.holds(condition)?
        {
            return Ok(());
        }
        if let (FrameKind::Repeat(repeat), true) = (&mut self.frames[self.frame].kind, whole) {
            repeat.count = 0;
        }
        self.end_frame(true);
        Ok(())
    }
}
