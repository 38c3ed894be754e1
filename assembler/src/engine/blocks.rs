//! The statements that open and close conditionals and blocks.

use super::prelude::*;

impl Engine<'_, '_> {
    /// Whether a condition is known to be true.
    #[inline]
    pub fn holds(&mut self, condition: Expr) -> Result<bool> {
        let value = self.value(condition)?;
        let truth = self.truth(&value, condition.span)?;
        Ok(matches!(self.walk.tape.pin(truth), Some(value) if value != 0))
    }

    #[inline]
    pub fn begin_if(&mut self, condition: Expr) -> Result<()> {
        self.walk.conditions.begin(self.walk.statement)?;
        self.try_branch(Some(condition))
    }

    /// `ELIF` with a condition, and `ELSE` without.
    #[inline]
    pub fn next_branch(&mut self, condition: Option<Expr>) -> Result<()> {
        self.need_condition()?;
        let is_sought =
            self.walk.conditions.next_branch(condition.is_none(), self.walk.statement)?;
        if is_sought { self.try_branch(condition) } else { Ok(()) }
    }

    #[inline]
    fn try_branch(&mut self, condition: Option<Expr>) -> Result<()> {
        let holds = condition
            .map_or(Ok(true), |it| self.holds(it))
            .inspect_err(|_| self.messages.note_gap())?;
        let guard = Extent::Condition(self.walk.conditions.depth());
        self.symbols.begin_guard(guard, &self.walk.tape);
        self.walk.conditions.decide(holds);
        if holds && self.symbols.is_guarded() {
            self.symbols.note_branch(guard, self.walk.statement);
        }
        Ok(())
    }

    #[inline]
    pub fn need_condition(&self) -> Result<()> {
        let floor = self.walk.frames.current().before.conditions;
        self.walk.conditions.need_open(floor, self.walk.statement, &self.reader.sources)
    }

    #[inline]
    pub fn end_if(&mut self) -> Result<()> {
        self.need_condition()
            .map(|()| self.close_conditions(self.walk.conditions.depth() - 1, true))
    }

    /// Closes all but `depth` conditionals, which is a mistake unless it `is_meant`.
    #[inline]
    pub fn close_conditions(&mut self, depth: usize, is_meant: bool) {
        while self.walk.conditions.depth() > depth {
            self.end_guards(Extent::Condition(self.walk.conditions.depth()));
            if let Some(span) = self
                .walk
                .conditions
                .end()
                .filter(|_| !is_meant && self.walk.conditions.depth() == depth)
            {
                self.messages.note_gap();
                self.report(
                    Fault::new(span, "this `IF` is never closed").help("end it with `ENDIF`"),
                    Footing::Unreadable,
                );
            }
        }
    }

    /// Ends the `PROC` that `auto-proc` may have begun.
    pub fn end_auto_proc(&mut self) {
        if self.walk.is_top_level() {
            self.symbols.scopes().set_owner(None);
        }
    }

    pub fn need_outside_expansion(&self, what: &str) -> Result<()> {
        match self.walk.frames.current().is_expansion() {
            true => Err(self.fault(format!("{what} does not belong in a macro or a repeat"))),
            false => Ok(()),
        }
    }

    pub fn open_block(&mut self, block: Block, name: Name, label: Span) {
        let (span, scopes) = (self.walk.statement, self.symbols.scopes());
        let (outer_scope, outer_owner, outer_module) =
            (scopes.nested(), scopes.owner(), scopes.module());
        self.walk.blocks.begin(OpenBlock {
            block,
            name,
            label,
            span,
            outer_scope,
            outer_owner,
            outer_module,
            next_item: Number::fixed(0),
        });
    }

    /// A block is opened even if it is wrong, so that its end adds no further error.
    pub fn begin_block(&mut self, block: Block, label: Expr) -> Result<()> {
        self.end_auto_proc();
        let (allowed, name) = match block {
            Block::Procedure => {
                let outside =
                    self.walk.blocks.need_outside_procedure("a `PROC`", self.walk.statement);
                (self.need_outside_expansion("`PROC`").and(outside), self.define_label(label))
            }
            Block::Enum | Block::Struct => {
                let allowed = if block == Block::Enum {
                    self.need_outside_expansion("`ENUM`")
                } else {
                    Ok(())
                };
                (allowed, self.resolve_target(label, Access::Define).map(|it| it.name))
            }
            Block::Module => return self.begin_module(label),
            Block::Scope | Block::Private | Block::Section => {
                self.open_block(block, Name::EMPTY, label.span);
                self.symbols.scopes().open(
                    Name::EMPTY,
                    if block == Block::Scope { Holds::Listed } else { Holds::Names },
                );
                return Ok(());
            }
        };
        let hidden =
            |_| self.reader.names.prefixed(format_args!(" {}", label.span.start), Name::EMPTY);
        let owner = name.as_ref().copied().unwrap_or_else(hidden);
        self.open_block(block, owner, label.span);
        self.symbols.scopes().set_owner(Some(owner));
        if block == Block::Enum {
            self.reader.change().in_enum = true;
        } else if block == Block::Struct {
            self.symbols
                .scopes()
                .open(self.reader.names.join(owner, ".", Name::EMPTY), Holds::Names);
            self.make_move(Move::EnterOffsets, [None; 2], self.walk.statement);
        }
        name.and(allowed)
    }

    fn begin_module(&mut self, label: Expr) -> Result<()> {
        /// Every name in a module holds it, so it must stay short.
        const LONGEST: usize = 2000;
        let (name, outer) = (
            self.written_name(label).map(|it| self.reader.key(it.name)),
            self.symbols.scopes().module(),
        );
        let allowed = self
            .need_outside_expansion("`MODULE`")
            .and(self.walk.blocks.need_outside_procedure("a module", self.walk.statement));
        self.open_block(Block::Module, self.reader.rules().module, label.span);
        let prefix = self.reader.names.join(name?, ".", Name::EMPTY);
        let prefix = self.symbols.scopes().member(outer, prefix, &mut self.reader.names);
        if self.reader.names.text(prefix).len() > LONGEST {
            return Err(self.fault(format!(
                "the names of the open modules pass the limit of {LONGEST} bytes"
            )));
        }
        let module = self.symbols.scopes().add_module(outer, prefix);
        self.symbols.scopes().enter_module(module);
        self.reader.change().module = prefix;
        allowed
    }

    pub fn end_block(&mut self, block: Block) -> Result<()> {
        let depth = self.walk.blocks.depth_of(
            block,
            self.walk.frames.current().before.blocks,
            self.walk.statement,
        )?;
        self.close_blocks(depth + 1, false);
        self.walk.blocks.end_above(depth).map_or(Ok(()), |open| self.close_block(open))
    }

    /// Closes all but `depth` blocks, which is a mistake unless it `is_meant`.
    pub fn close_blocks(&mut self, depth: usize, is_meant: bool) {
        while let Some(open) = self.walk.blocks.end_above(depth) {
            // A `PROC` inside another has been reported, and likely stems from this one.
            if !(is_meant || open.block == Block::Procedure && self.messages.has_errors()) {
                self.report(open.never_closed(), Footing::Unreadable);
            }
            _ = self.close_block(open);
        }
    }

    fn close_block(&mut self, open: OpenBlock) -> Result<()> {
        self.symbols.scopes().set_owner(open.outer_owner);
        self.symbols.scopes().return_to(open.outer_scope);
        match open.block {
            Block::Procedure => {
                self.symbols.end_procedure(open.name, self.walk.tape.address(false))
            }
            Block::Enum => self.reader.change().in_enum = false,
            Block::Struct => {
                let size = Value::Number(self.walk.tape.address(false));
                self.make_move(Move::Leave, [None; 2], open.span);
                return self.define_symbol(open.name, Kind::Constant, size, open.label);
            }
            Block::Section => {
                self.symbols.part_from_labels();
                self.make_move(Move::Leave, [None; 2], open.span);
                if self.walk.blocks.end_section() {
                    return Err(self
                        .fault("a `PHASE` in this section is still open")
                        .help("put `DEPHASE` before this"));
                }
            }
            Block::Module => {
                self.symbols.scopes().enter_module(open.outer_module);
                self.reader.change().module = open.name;
            }
            Block::Scope | Block::Private => {}
        }
        Ok(())
    }

    /// Makes names private to the innermost expansion or block.
    pub fn list_local_names(&mut self, names: List) -> Result<()> {
        let (frame, scopes) = (self.walk.frames.current(), self.symbols.scopes());
        if frame.is_expansion() && scopes.nested() == frame.before.scope {
            scopes.open(Name::EMPTY, Holds::Listed);
        }
        self.budget.charge(16 * names.len());
        let is_listed = scopes.list(&self.reader.code.names[names.range()]);
        if is_listed {
            Ok(())
        } else {
            Err(self.fault("local names can be declared only in a macro or a `PROC`"))
        }
    }

    pub fn enum_item(&mut self, item: Expr, given: Option<Expr>) -> Result<()> {
        self.symbols.begin_definition();
        let Some(&mut OpenBlock { name: owner, mut next_item, .. }) = self.walk.blocks.innermost()
        else {
            return Ok(());
        };
        let value = given.map_or(Ok(Value::Number(next_item)), |it| self.value(it))?;
        match value {
            Value::Number(number) => {
                if given.is_some() {
                    self.need_now(&value, "the value of an `ENUM` item");
                }
                next_item = self.combine(Binary::Add, number, Number::fixed(1), item.span)?;
            }
            Value::Text(_) | Value::Characters(_) => {}
            _ => {
                return Err(
                    self.fault(format!("an item is a number or a string, not {}", value.kind()))
                );
            }
        }
        self.walk.blocks.innermost().into_iter().for_each(|it| it.next_item = next_item);
        let name = self.written_name(item)?.name;
        let dot = if self.reader.names.text(name).starts_with('.') { "" } else { "." };
        let name = self.reader.names.join(owner, dot, name);
        self.describe_value(&value);
        self.define_symbol(self.reader.key(name), Kind::Constant, value, item.span)
    }
}
