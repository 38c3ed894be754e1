//! Starting and ending the frames of files, macro calls and repeats.

use super::prelude::*;
use super::references::Target;
use super::rounds;

impl Engine<'_, '_> {
    /// A frame that the current statement starts.
    #[inline(always)]
    pub fn frame(&mut self, kind: FrameKind, body: Span) -> Frame {
        let (conditions, blocks) = (self.walk.conditions.depth(), self.walk.blocks.depth());
        Frame::new(
            kind,
            body,
            self.walk.statement,
            Before {
                conditions,
                blocks,
                scope: self.symbols.scopes().nested(),
                module: self.symbols.scopes().module(),
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter(&mut self, frame: Frame) -> Result<()> {
        self.walk.frames.push(frame)?;
        self.begin_text();
        Ok(())
    }

    /// Starts the top frame, or its next round.
    #[inline(always)]
    fn begin_text(&mut self) {
        match self.walk.frames.top().kind {
            FrameKind::Macro(_) => {}
            FrameKind::Repeat(Repeat { rounds: Rounds::Count(_), .. }) => rounds::watch(self),
            _ => self.walk.disturb(),
        }
        self.budget.charge(16);
        self.walk.texts += 1;
        self.walk.frames.top().serial = self.walk.texts;
        if let Some(holds) = self.walk.frames.top().holds {
            self.symbols.scopes().open(Name::EMPTY, holds);
        }
        if self.walk.tape.records_lines() {
            self.record_entry();
        }
    }

    fn record_entry(&mut self) {
        let (frames, tape, names) =
            (&mut self.walk.frames, &mut self.walk.tape, &self.reader.names);
        let parent = frames.depth().checked_sub(2).map(|below| frames.get(below).expansion);
        let frame = frames.top();
        let kind = match &frame.kind {
            FrameKind::File => ExpansionKind::File,
            FrameKind::Macro(index) => {
                ExpansionKind::Macro(names.text(self.reader.macro_at(*index).name).into())
            }
            FrameKind::Repeat(Repeat { round, count, rounds }) => ExpansionKind::Round {
                index: *round,
                count: (*count != u64::MAX).then_some(*count),
                element: match rounds {
                    Rounds::Elements(array) => {
                        Some(tape.for_report(|tape| array.items[*round as usize].show(names, tape)))
                    }
                    _ => None,
                },
            },
            FrameKind::Function { .. } => return,
        };
        frame.expansion =
            tape.add_expansion(Expansion { kind, parent, call: frame.call, body: frame.body });
    }

    /// Ends the top frame's text: goes on with its next round, or else leaves it. If it ends
    /// early, what is still open in it is no mistake.
    pub fn end_frame(&mut self, is_early: bool) {
        let &mut Frame { before, at, body, call, ref kind, .. } = self.walk.frames.top();
        let (is_file, is_function) =
            (matches!(kind, FrameKind::File), matches!(kind, FrameKind::Function { .. }));
        if self.walk.conditions.depth() > before.conditions
            || self.walk.blocks.depth() > before.blocks
        {
            self.close_conditions(
                before.conditions,
                is_early || !is_file && self.dialect.bodies_end_conditions,
            );
            self.close_blocks(before.blocks, is_early);
        }
        self.end_guards(Extent::Frame(self.walk.frames.depth()));
        self.symbols.scopes().return_to(before.scope);
        if self.walk.tape.records_lines() && !is_function {
            let at = at.min(body.end);
            self.walk.add_line(Span { start: at, end: at, ..body }, LineKind::Leave);
        }
        if let FrameKind::Repeat(Repeat { rounds: Rounds::While(condition), count: 1.., .. }) =
            self.walk.frames.top().kind
        {
            self.walk.statement = call;
            if !self.holds(condition).map_err(|fault| self.fail(fault, true)).unwrap_or(false) {
                self.walk.frames.top().end_repeat();
            }
        }
        rounds::copy(self);
        if self.walk.frames.top().next_round() {
            let frame = self.walk.frames.top();
            frame.is_cached = frame.body == body && self.dialect.rewriter.is_none();
            self.walk.statement = call;
            self.begin_text();
            return self.begin_round().unwrap_or_else(|fault| self.fail(fault, false));
        } else if is_file {
            self.end_auto_proc();
        } else if self.has_own_modules() {
            self.symbols.scopes().enter_module(before.module);
        }
        self.walk.frames.pop();
    }

    /// Whether the bodies of macros and functions see the module that they are defined in. Those
    /// that are text see the one that they are put into.
    #[inline(always)]
    pub fn has_own_modules(&self) -> bool {
        matches!(self.dialect.macros, Macros::Operands)
    }

    pub fn enter_file(&mut self, text: Span) -> Result<()> {
        if self.walk.frames.outermost_call().is_some()
            && matches!(self.dialect.macros, Macros::Operands)
        {
            // The arguments of the calls around it must outlast its statements.
            self.walk.cache.hold(&self.reader.code);
        }
        let frame = self.frame(FrameKind::File, text);
        self.enter(frame).map(|()| self.end_auto_proc())
    }

    pub fn include_file(&mut self, name: Expr) -> Result<()> {
        let text = self.value(name)?;
        let text = self.source_text(text.as_str(name.span)?, name.span)?;
        let (sources, most) = (&self.reader.sources, self.dialect.self_includes);
        let (file, frames) = (sources.get(text.source), self.walk.frames.iter());
        let is_same = |it: &&Frame| {
            matches!(it.kind, FrameKind::File) && sources.get(it.body.source).is_same_file(file)
        };
        self.budget.charge(64 * self.walk.frames.depth());
        if frames.filter(is_same).count() > most {
            let message = format!("`{}` includes itself", file.path().display());
            return Err(Fault::new(name.span, message).ending_all(most > 0));
        }
        self.enter_file(text)
    }

    pub fn source_text(&mut self, name: &str, span: Span) -> Result<Span> {
        let found = self
            .includes
            .source(name, span, &mut self.reader)
            .inspect_err(|_| self.messages.note_gap());
        Ok(self.reader.sources.whole(found?))
    }

    pub fn define_macro(
        &mut self,
        label: Expr,
        parameters: List,
        header: Span,
        body: Option<Span>,
    ) -> Result<()> {
        self.end_auto_proc();
        let (name, scope) = (self.written_name(label)?.name, self.symbols.scopes().module());
        let module = (scope, self.reader.rules().module);
        let name = self.reader.names.join(module.1, "", name);
        let earlier = self.reader.operation(name, self.reader.names.folded(name));
        let target = Target::Macro(self.reader.macro_count());
        self.note_definition(target, name, DefinitionKind::Macro, label.span);
        let parameters = self.reader.code.names[parameters.range()].to_vec();
        let spellings = parameters.iter().map(|&it| self.reader.names.text(it).into()).collect();
        self.reader.define_macro(Macro {
            name,
            parameters,
            spellings,
            header,
            body,
            definition: label.span,
            module,
        });
        if let (Operation::Macro(earlier), Macros::Operands) = (earlier, self.dialect.macros) {
            let fault = Fault::new(
                label.span,
                format!("the macro {} is defined twice", self.quote(label.span)),
            );
            return Err(fault.related(
                self.reader.macro_at(earlier).definition,
                "the first definition is here",
            ));
        }
        self.walk.blocks.need_outside_procedure("a macro", self.walk.statement)
    }

    /// `name` is the offset of the macro's name in the statement, and `text` that of its arguments.
    #[inline]
    pub fn call_macro(&mut self, index: u32, name: u32, arguments: List, text: Span) -> Result<()> {
        if self.walk.references.is_some() {
            self.note_reference(Target::Macro(index), self.walk.statement, name);
        }
        let definition = self.reader.macro_at(index);
        let Some(body) = definition.body else { return Ok(()) };
        let Macros::Text(bind) = self.dialect.macros else {
            return self.call_with_operands(index, body, arguments);
        };
        let definition = definition.clone();
        let (call, expanded) = bind(self, &definition, text)?;
        let text = expanded.map_or(Ok(body), |it| self.reader.substituted(it, body))?;
        let mut frame = self.frame(FrameKind::Macro(index), text);
        frame.holds = call.holds;
        self.enter(frame).map(|()| self.walk.frames.bind_text(call))
    }

    #[inline(always)]
    fn call_with_operands(&mut self, index: u32, body: Span, arguments: List) -> Result<()> {
        let is_short = arguments.len() < self.reader.macro_at(index).parameters.len();
        let defaults = if is_short {
            self.walk.cache.defaults(index, &mut self.reader)
        } else {
            List::default()
        };
        let (definition, caller) = (self.reader.macro_at(index), self.walk.frames.current_index());
        let (most, module) = (definition.parameters.len(), definition.module.0);
        let name = || quoted(self.reader.names.text(definition.name));
        if arguments.len() > most || arguments.len() + defaults.len() < most {
            let wanted = counted(most, "argument");
            let wanted = if defaults.len() > 0 {
                format!("{} to {wanted}", most - defaults.len())
            } else {
                wanted
            };
            let fault = self.fault(format!(
                "the macro {} takes {wanted}, but is given {}",
                name(),
                arguments.len()
            ));
            let help = "braces make one argument of an operand that holds a comma: `{(zp),y}`";
            let has_more = arguments.len() > definition.parameters.len()
                && self.reader.notation().prefixes != 0;
            return Err(fault
                .related(definition.definition, "it is defined here")
                .maybe_help(has_more.then(|| help.into())));
        }
        self.budget.charge(caller / 4);
        if caller > 0
            && self
                .walk
                .frames
                .iter()
                .any(|it| matches!(it.kind, FrameKind::Macro(it) if it == index))
        {
            let fault = self.fault(format!("the macro {} calls itself", name()));
            return Err(fault.help("use `REPT`, or a `FUNC`, which may recurse"));
        }
        let mut frame = self.frame(FrameKind::Macro(index), body);
        let Before { scope, module: outer, .. } = frame.before;
        frame.binding = Some(Binding {
            index,
            arguments,
            defaults,
            caller,
            scope,
            module: outer,
            tick: self.walk.tick,
        });
        self.symbols.scopes().enter_module(module);
        (frame.holds, frame.is_cached) = (Some(Holds::Private { sealed: true }), true);
        self.enter(frame)
    }

    /// The argument with this number, and a binding that tells where it is written.
    #[inline(always)]
    pub fn argument(&mut self, index: u8) -> Option<(Binding, Argument)> {
        let (mut binding, index) = (self.walk.frames.current().binding?, index as usize);
        let mut at = binding.arguments.start as usize + index;
        if index >= binding.arguments.len() {
            // A default is written in the macro itself.
            let definition = self.reader.macro_at(binding.index);
            at = binding.defaults.end as usize + index - definition.parameters.len();
            (binding.caller, binding.module) =
                (self.walk.frames.current_index(), definition.module.0);
            binding.scope = self.symbols.scopes().viewpoint();
        }
        Some((binding, self.reader.code.arguments.as_slice()[at]))
    }

    /// Runs `look` where the names are those of the call that made a binding.
    #[inline]
    pub fn at_call<T>(
        &mut self,
        binding: Binding,
        look: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (view, scope) = (
            self.walk.frames.look_from(binding),
            self.symbols.scopes().look_from(Some(binding.scope)),
        );
        let module = self.symbols.scopes().module();
        self.symbols.scopes().enter_module(binding.module);
        let result = self.deeper(look);
        self.symbols.scopes().enter_module(module);
        self.walk.frames.restore(view);
        self.symbols.scopes().look_from(scope);
        result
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
            Some((binding, Argument { expr: Some(expr), .. })) => {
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

    /// Starts a repeat with as many rounds as a number says, or one for each element of an array.
    pub fn repeat_over(&mut self, count: Expr, body: Span) -> Result<()> {
        let rounds = match self.value(count)? {
            Value::Array(array) => Rounds::Elements(array),
            other => {
                let number = self.as_number(&other, count.span)?;
                let rounds = self.walk.tape.pin(number).unwrap_or_else(|| {
                    self.walk.tape.note_placement();
                    0
                });
                let negative = |_| {
                    Fault::new(count.span, format!("the number of rounds is negative: {rounds}"))
                };
                Rounds::Count(u64::try_from(rounds).map_err(negative)?)
            }
        };
        self.repeat_rounds(rounds, body)
    }

    pub fn repeat_rounds(&mut self, rounds: Rounds, body: Span) -> Result<()> {
        // A round sees the private names of the body around it.
        let has_private_names = matches!(self.dialect.macros, Macros::Operands);
        self.enter_repeat(
            rounds,
            body,
            has_private_names.then_some(Holds::Private { sealed: false }),
        )
    }

    pub fn enter_repeat(&mut self, rounds: Rounds, body: Span, holds: Option<Holds>) -> Result<()> {
        let (count, body, is_text) = match &rounds {
            Rounds::Count(count) | Rounds::Hooked(count, _) => (*count, body, false),
            Rounds::Elements(array) => (array.items.len() as u64, body, false),
            Rounds::Texts(texts) => (texts.len() as u64, *texts.first().unwrap_or(&body), true),
            Rounds::While(condition) => {
                (if self.holds(*condition)? { u64::MAX } else { 0 }, body, false)
            }
        };
        if count == 0 {
            return Ok(());
        }
        if let Rounds::Hooked(..) | Rounds::While(_) = rounds {
            // Each round uses the code of this statement.
            self.walk.cache.hold(&self.reader.code);
        }
        self.symbols.begin_guard(Extent::Frame(self.walk.frames.depth() + 1), &self.walk.tape);
        let mut frame = self.frame(FrameKind::Repeat(Repeat { round: 0, count, rounds }), body);
        (frame.holds, frame.binding) = (holds, self.walk.frames.current().binding);
        // Many repeats need no second round, so only that keeps statements, unless they may recur.
        frame.is_cached = self.walk.frames.top().is_cached && !is_text;
        self.enter(frame)?;
        self.begin_round()
    }

    #[inline(always)]
    fn begin_round(&mut self) -> Result<()> {
        self.spend(0)?;
        match &self.walk.frames.top().kind {
            &FrameKind::Repeat(Repeat { round, rounds: Rounds::Hooked(_, ref each), .. }) => {
                each.clone()(self, round)
            }
            _ => Ok(()),
        }
    }

    /// Leaves the innermost expansion, or with `whole` all that remains of its repeat too.
    pub fn exit_expansion(&mut self, condition: Option<Expr>, whole: bool) -> Result<()> {
        if !self.walk.frames.top().is_expansion() {
            return Err(self.fault("there is no macro or repeat here to leave"));
        }
        if !condition.map_or(Ok(true), |it| self.holds(it))? {
            self.symbols.begin_guard(Extent::Frame(self.walk.frames.depth()), &self.walk.tape);
            return Ok(());
        } else if whole {
            self.walk.frames.top().end_repeat();
        }
        self.end_frame(true);
        Ok(())
    }

    #[inline(always)]
    pub fn end_guards(&mut self, guard: Extent) {
        if self.symbols.is_guarded()
            && let Some(fault) = self.symbols.end_guards(guard, &self.reader.names, &self.walk.tape)
        {
            self.report(fault, Footing::Values);
        }
    }
}
