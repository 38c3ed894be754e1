//! Macros: their definitions, their calls and their arguments.

use super::Evaluator;
use super::frames::{Binding, FrameKind};
use crate::diagnostic::{Fault, Result, counted, quoted};
use crate::expr::{Expr, Name};
use crate::parse::{Argument, List, Macro, MacroCall, Macros, Operation};
use crate::source::{Source, Span};

impl Evaluator<'_, '_> {
    pub fn macro_name(&self, index: u32) -> &str {
        self.context.names.text(self.context.macros[index as usize].name)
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
            let (call, expanded) = expand(self, &definition, text)?;
            let expanded = self.substituted(expanded, body)?;
            return self.enter_call(index, expanded, call);
        }
        if let Macros::TextPerStatement(bind) = self.dialect.macros {
            let definition = definition.clone();
            let call = bind(self, &definition, text)?;
            return self.enter_call(index, body, call);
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

    fn enter_call(&mut self, index: u32, text: Span, call: MacroCall) -> Result<()> {
        self.enter(FrameKind::Macro(index), text, None)?;
        self.context.calls.push(MacroCall { serial: self.frames[self.frame].serial, ..call });
        Ok(())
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
    pub fn argument(&self, index: u8) -> Option<(Binding, &Argument)> {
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
            Some((binding, &Argument { expr: Some(expr), .. })) => {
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

    /// The frame of the call whose text is running.
    pub fn textual_call(&self) -> Option<usize> {
        let frame = self.frames.iter().rposition(|it| !matches!(it.kind, FrameKind::Repeat(_)))?;
        (self.frames[frame].calls < self.context.calls.len()).then_some(frame)
    }

    /// Moves the call's frame, and the repeats inside it, to the same lines of a new expansion.
    pub fn move_to_text(&mut self, text: String) -> Result<()> {
        let Some(first) = self.textual_call() else { return Ok(()) };
        let old = self.frames[first].body.source;
        if self.frames[first..].iter().any(|it| it.body.source != old) {
            let message = "the arguments of a macro cannot change inside a repeat over a list";
            return Err(Fault::new(self.statement, message));
        }
        let body = self.context.calls[self.frames[first].calls].body;
        let source = self.substituted(text, body)?.source;
        self.spend(64 * (self.frames.len() - first))?;
        let (old, new) = (self.context.sources.get(old), self.context.sources.get(source));
        let moved = |offset| same_place(old, offset, new);
        for frame in &mut self.frames[first..] {
            frame.body =
                Span { source, start: moved(frame.body.start), end: moved(frame.body.end) };
            frame.at = moved(frame.at);
        }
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
