//! What each kind of statement does.

use super::instruction::Bytes;
use super::prelude::*;
use super::{raw_text, sections};

impl Engine<'_, '_> {
    #[inline(always)]
    pub fn execute(&mut self, statement: &Statement) -> Result<Bytes> {
        self.spend(8)?;
        if self.recursion.is_in_function() {
            if !self.belongs_in_function(statement) {
                return Ok(Bytes::Varying);
            }
        } else if self.walk.tape.records_lines() {
            self.record_statement(statement);
        }
        if let Some(label) = statement.label
            && Self::label_is_address(statement)
            && let Err(fault) = self.define_label(label)
        {
            self.fail(fault, false);
        }
        self.act(statement)
    }

    /// Carries out the action, once any label that is an address has been defined.
    #[inline(always)]
    pub fn act(&mut self, statement: &Statement) -> Result<Bytes> {
        match statement.action {
            Action::None => {}
            Action::Instruction { mnemonic, parts, choices, text } => {
                return self.instruction(mnemonic, parts, choices, text);
            }
            Action::Data { size, items, strings } => self.data(size, items, strings)?,
            Action::Call { index, name, arguments, text } => {
                self.call_macro(index, name, arguments, text)?
            }
            Action::If(condition) => self.begin_if(condition)?,
            Action::ElseIf(condition) => self.next_branch(Some(condition))?,
            Action::Else => self.next_branch(None)?,
            Action::EndIf => self.end_if()?,
            _ => self.execute_directive(statement)?,
        }
        Ok(Bytes::Varying)
    }

    fn record_statement(&mut self, statement: &Statement) {
        let (has_label, is_in_file) =
            (statement.label.is_some(), matches!(self.walk.frames.top().kind, FrameKind::File));
        let kind = match statement.action {
            // In an expansion, the statements that follow show which way a condition went.
            Action::If(_) | Action::ElseIf(_) | Action::Else | Action::EndIf
                if !has_label && !is_in_file =>
            {
                return;
            }
            Action::Begin(Block::Procedure) => LineKind::Label,
            _ if has_label && Self::label_is_address(statement) => LineKind::Label,
            _ => LineKind::Other,
        };
        self.walk.add_line(self.walk.statement, kind);
    }

    /// Whether the label stands for the address before the statement, and not for something else.
    #[inline(always)]
    fn label_is_address(statement: &Statement) -> bool {
        match statement.action {
            Action::Invalid { names_a_value, .. } => !names_a_value,
            Action::Begin(block) => matches!(block, Block::Scope | Block::Private),
            Action::Define { .. }
            | Action::Origin { .. }
            | Action::Macro { .. }
            | Action::Function { .. }
            | Action::EnumItem(_) => false,
            _ => true,
        }
    }

    #[inline(never)]
    fn execute_directive(&mut self, statement: &Statement) -> Result<()> {
        self.walk.disturb();
        let (label, body) = (statement.label.unwrap_or_default(), statement.body);
        match statement.action {
            Action::Invalid { fault, names_a_value } => {
                self.recover(statement, fault, names_a_value)
            }
            Action::RawText { mnemonic, text } => raw_text::instruction(self, mnemonic, text),
            Action::Space { bits, count, value } => self.space(bits, count, value),
            Action::Align { to, value } => self.align(to, value),
            Action::Origin { address, kind, bank } => {
                let moved = self.origin(address, kind, bank);
                statement.label.map(|label| self.define_label(label)).transpose()?;
                moved
            }
            Action::Dephase => self.dephase(),
            Action::Region(index) => {
                sections::declare_region(self, self.reader.code.regions[index as usize])
            }
            Action::Section(index) => {
                sections::begin_section(self, self.reader.code.sections[index as usize])
            }
            Action::Export(names) => names.range().try_for_each(|index| {
                let name = self.resolve_target(self.reader.code.exprs[index], Access::Ask)?.name;
                self.walk.exports.push(name);
                self.value(self.reader.code.exprs[index]).map(drop)
            }),

            Action::Define { kind, value } => {
                self.symbols.begin_definition();
                let decisions = self.walk.tape.decisions();
                // A name whose value is wrong is still defined, so that its uses add no further errors.
                let mut value = crate::parse::Host::evaluate(self, value).unwrap_or_else(|fault| {
                    self.fail(fault, self.walk.tape.decisions() > 0);
                    Value::UNKNOWN
                });
                let number = if let Value::Number(it) = &mut value { Some(it) } else { None };
                self.walk.tape.pass_on_decisions(decisions, number);
                self.define_value(label, kind, value)
            }
            Action::Discard(value) => self.value(value).map(drop),
            Action::Include(name) => self.include_file(name),
            Action::Binary { name, offset, length, may_run_short, is_compressed } => {
                self.include_binary(name, [offset, length], may_run_short, is_compressed)
            }
            Action::Macro { parameters, header } => {
                self.define_macro(label, parameters, header, Some(body))
            }
            Action::Repeat(count) => self.repeat_over(count, body),
            Action::While(condition) => self.repeat_rounds(Rounds::While(condition), body),

            Action::Exit { condition, whole } => self.exit_expansion(condition, whole),
            Action::Function { parameters, expression, may_be_in_expansion } => {
                self.define_function(label, parameters, expression, body)?;
                if may_be_in_expansion { Ok(()) } else { self.need_outside_expansion("a function") }
            }
            Action::Return(value) => self.return_from_function(value),
            Action::Begin(block) => self.begin_block(block, label),
            Action::End(block) => self.end_block(block),
            Action::EnumItem(value) => self.enum_item(label, value),
            Action::Local(names) => self.list_local_names(names),
            Action::Cpu { name, yields } => self.choose_cpu(name, yields),
            Action::Entry { address, stop } => self.set_entry(address, stop),
            Action::Message { severity, text } => self.message(severity, text),
            Action::Assert { condition, message } => self.assert(condition, message),
            Action::CheckPage(base) => self.check_page(base),
            Action::List(level) => self.set_listing(level),
            Action::Custom { run, arguments, text } => {
                let arguments = self.reader.code.exprs[arguments.range()].to_vec();
                run(self, crate::parse::Given { exprs: &arguments, text, body })
            }
            Action::None
            | Action::Instruction { .. }
            | Action::Data { .. }
            | Action::Call { .. }
            | Action::If(_)
            | Action::ElseIf(_)
            | Action::Else
            | Action::EndIf => Ok(()),
        }
    }

    /// Reports a statement that could not be parsed, and keeps the blocks around it in step.
    #[cold]
    fn recover(&mut self, statement: &Statement, fault: u32, names_a_value: bool) -> Result<()> {
        self.report(self.reader.code.faults[fault as usize].clone(), Footing::Unreadable);
        match (statement.role, statement.label) {
            (Role::If, _) => self.walk.conditions.begin(statement.span)?,
            (Role::Else, _) => {
                _ = self
                    .need_condition()
                    .and_then(|()| self.walk.conditions.next_branch(false, statement.span))
            }
            (Role::EndIf, _) => _ = self.end_if(),
            (Role::Open(Body::Macro), Some(label)) => {
                _ = self.define_macro(label, List::default(), statement.span, None)
            }
            (Role::None, Some(label)) if names_a_value => {
                _ = self.define_value(label, Definition::Constant, Value::UNKNOWN)
            }
            _ => {}
        }
        if !matches!(statement.role, Role::None | Role::Exit | Role::Close(_)) {
            self.messages.note_gap();
        }
        Ok(())
    }

    fn choose_cpu(&mut self, name: Expr, yields: bool) -> Result<()> {
        let text = self.value(name)?;
        let index = self.load_cpu(text.as_str(name.span)?, name)?;
        let has_bytes = self.walk.tape.has_bytes();
        let (current, chosen) = (self.reader.description(), &self.reader.cpus()[index].description);
        if yields
            && !has_bytes
            && self.reader.cpu_index() == 0
            && current.extends.contains(&chosen.name)
        {
            return Ok(());
        } else if current.unit_bits != chosen.unit_bits && has_bytes {
            let message = format!(
                "one image cannot hold both {}-bit and {}-bit words",
                current.unit_bits, chosen.unit_bits
            );
            return Err(self.give_up(Fault::new(name.span, message)));
        } else if !has_bytes {
            self.walk.image_cpu = index;
        }
        self.walk.tape.switch_cpu(index, chosen);
        self.reader.switch_cpu(index);
        Ok(())
    }

    fn load_cpu(&mut self, name: &str, expr: Expr) -> Result<usize> {
        if let Some(index) =
            self.reader.cpus().iter().position(|it| it.requested_as.eq_ignore_ascii_case(name))
        {
            return Ok(index);
        }
        let loaded = self.includes.cpu(name, expr.span, &self.reader);
        loaded.map(|cpu| self.reader.add_cpu(cpu)).map_err(|mut diagnostics| {
            let last =
                diagnostics.pop().unwrap_or_else(|| Diagnostic::error("cannot load the CPU"));
            if self.is_certain() {
                diagnostics.into_iter().for_each(|it| self.messages.add_unplaced(it));
            }
            self.give_up(Fault::from(expr.span, last))
        })
    }

    fn set_entry(&mut self, address: Option<Expr>, stop: Stop) -> Result<()> {
        let is_outermost = self.walk.is_top_level()
            && self.walk.blocks.depth() + self.walk.conditions.depth() == 0;
        self.walk.is_stopped |= stop == Stop::Anywhere || stop == Stop::AtTopLevel && is_outermost;
        if let Some(address) = address {
            self.walk.entry = Some((self.number(address)?, address.span));
        }
        Ok(())
    }

    /// A value as a message shows it, or nothing while it is unknown.
    fn message_text(&mut self, text: Expr) -> Result<Option<String>> {
        Ok(match self.value(text)? {
            Value::Text(text) | Value::Characters(text) => Some(text.chars().take(2000).collect()),
            Value::Number(number) => self.walk.tape.pin(number).map(|it| it.to_string()),
            word @ (Value::Word(_) | Value::Indirect(_)) => {
                Some(word.show(&self.reader.names, &mut self.walk.tape))
            }
            other => {
                bail!(text.span, "a message cannot be {}", other.kind());
            }
        })
    }

    fn message(&mut self, severity: Severity, text: Expr) -> Result<()> {
        let Some(text) = self.message_text(text)? else { return Ok(()) };
        let name = (severity == Severity::Warning).then(|| "user".into());
        let fault = Fault::from(
            self.walk.statement,
            Diagnostic { name, ..Diagnostic::new(severity, text) },
        );
        self.spend(64)?;
        let is_for_first_pass = self.passes.walk() == 1
            && severity == Severity::Error
            && self.walk.conditions.depend_on_pass();
        self.report(fault, if is_for_first_pass { Footing::FirstPass } else { Footing::Request });
        Ok(())
    }

    fn assert(&mut self, condition: Expr, message: Option<Expr>) -> Result<()> {
        let value = self.value(condition)?;
        let holds = self.truth(&value, condition.span)?;
        if self.walk.tape.fails(holds) {
            let text = message.map(|it| self.message_text(it)).transpose()?.flatten();
            let text =
                text.map_or("assertion failed".into(), |text| format!("assertion failed: {text}"));
            let mut fault = Fault::new(condition.span, text);
            if let Some(compared) = self.walk.tape.compared_values(holds) {
                fault = fault.note(compared);
            }
            self.report(fault, Footing::of_address(holds.can_change()));
        }
        Ok(())
    }

    fn check_page(&mut self, base: Expr) -> Result<()> {
        let (start, here) = (self.number(base)?, self.walk.tape.address(false));
        let page = self.combine(Binary::And, start, Number::fixed(!0xFF), base.span)?;
        let end = self.combine(Binary::Add, page, Number::fixed(256), base.span)?;
        let holds = self.combine(Binary::LessOrEqual, here, end, base.span)?;
        if self.walk.tape.fails(holds) {
            let over = self.combine(Binary::Subtract, here, end, base.span)?;
            let [over, page] = [over, page].map(|it| self.walk.tape.shown(it));
            let message =
                format!("the address is {over} past the end of the 256-byte page at ${page:04X}");
            self.report(
                self.fault(message).help("put `ALIGN 256` before the table"),
                Footing::Placement,
            );
        }
        Ok(())
    }

    fn set_listing(&mut self, level: Expr) -> Result<()> {
        match self.integer(level)? {
            Some(level @ 0..=2) => self.walk.tape.set_list_level(level as u8),
            Some(other) => {
                bail!(level.span, "`LIST` takes 0, 1 or 2, not {other}");
            }
            None => {}
        }
        self.walk.tape.describe_line(LineKind::Other);
        Ok(())
    }
}
