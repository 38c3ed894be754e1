//! What each kind of statement does.

use super::Evaluator;
use super::messages::{Footing, Sameness};
use crate::diagnostic::{Diagnostic, Fault, Result, Severity};
use crate::expr::{Binary, Expr, Number, Value};
use crate::image::LineKind;
use crate::parse::{Action, Block, Body, Definition, List, Role, Statement};

impl Evaluator<'_, '_> {
    #[inline(always)]
    pub fn execute(&mut self, statement: &Statement) -> Result<()> {
        self.spend(8)?;
        if self.calls.active > 0 {
            if !self.belongs_in_function(statement) {
                return Ok(());
            }
        } else if self.records.is_on {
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
    pub fn act(&mut self, statement: &Statement) -> Result<()> {
        match statement.action {
            Action::None => Ok(()),
            Action::Instruction { mnemonic, parts, choices, text } => {
                self.instruction(mnemonic, parts, choices, text)
            }
            Action::Data { size, items, strings } => self.data(size, items, strings),
            Action::Call { index, arguments, text } => self.call_macro(index, arguments, text),
            Action::If(condition) => self.begin_if(Some(condition)),
            Action::ElseIf(condition) => self.next_branch(Some(condition)),
            Action::Else => self.next_branch(None),
            Action::EndIf => self.end_if(),
            _ => self.execute_directive(statement),
        }
    }

    /// Whether the label stands for the address before the statement, and not for something else.
    #[inline(always)]
    pub fn label_is_address(statement: &Statement) -> bool {
        match statement.action {
            Action::Invalid { names_a_value, .. } => !names_a_value,
            Action::Begin(block) => matches!(block, Block::Scope | Block::Private),
            Action::Define { .. }
            | Action::Origin { .. }
            | Action::Macro { .. }
            | Action::Function { .. }
            | Action::EnumItem(_)
            | Action::Charmap { .. } => false,
            _ => true,
        }
    }

    #[inline(never)]
    fn execute_directive(&mut self, statement: &Statement) -> Result<()> {
        let (label, body) = (statement.label.unwrap_or_default(), statement.body);
        match statement.action {
            Action::Invalid { fault, names_a_value } => {
                self.recover(statement, fault, names_a_value)
            }
            Action::RawText(text) => self.raw_instruction(text),
            Action::Space { bits, count, value } => self.space(bits, count, value),
            Action::Align { to, value } => self.align(to, value),
            Action::Origin { address, kind, bank } => {
                let moved = self.origin(address, kind, bank);
                statement.label.map(|label| self.define_label(label)).transpose()?;
                moved
            }
            Action::Dephase => self.dephase(),
            Action::Section { name, start, size } => self.begin_section(name, start, size),
            Action::EndSection => self.end_section(),
            Action::Define { kind, value } => {
                self.symbols.last_unknown = Default::default();
                let value = self.value(value);
                self.define_or_poison(label, kind, value)
            }
            Action::Discard(value) => self.value(value).map(drop),
            Action::Include(name) => self.include(name),
            Action::Binary { name, offset, length, may_run_short } => {
                self.include_binary(name, [offset, length], may_run_short)
            }
            Action::Macro { parameters, header } => {
                self.define_macro(label, parameters, header, Some(body))
            }
            Action::Repeat(count) => self.repeat(count, body),
            Action::While(condition) => self.repeat_while(condition, body),
            Action::Exit { condition, whole } => self.exit_expansion(condition, whole),
            Action::Function { parameters, expression } => {
                self.define_function(label, parameters, expression, body)
            }
            Action::Return(value) => self.return_from_function(value),
            Action::Begin(block) => self.begin_block(block, label),
            Action::End(block) => self.end_block(block),
            Action::EnumItem(value) => self.enum_item(label, value),
            Action::Local(names) => self.list_local_names(names),
            Action::Charmap { source, missing } => {
                let map = self.charmap(source, missing);
                self.define_or_poison(label, Definition::Constant, map)
            }
            Action::SetMap { map, character, bytes } => self.set_map(map, character, bytes),
            Action::Cpu(name) => self.choose_cpu(name),
            Action::Entry { address, stop } => self.set_entry(address, stop),
            Action::Message { severity, text } => self.message(severity, text),
            Action::Assert { condition, message } => self.assert(condition, message),
            Action::CheckPage(base) => self.check_page(base),
            Action::List(level) => self.set_listing(level),
            Action::Custom { run, arguments, text } => {
                let arguments = self.context.code.exprs[arguments.range()].to_vec();
                run(self, &arguments, text, body)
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

    /// A name whose value is wrong is still defined, so that its uses add no further errors.
    pub fn define_or_poison(
        &mut self,
        target: Expr,
        kind: Definition,
        value: Result<Value>,
    ) -> Result<()> {
        let value = value.unwrap_or_else(|fault| {
            self.fail(fault, self.tape.guards > 0);
            Value::UNKNOWN
        });
        self.define_value(target, kind, value)
    }

    /// Reports a statement that could not be parsed, and keeps the blocks around it in step.
    #[cold]
    fn recover(&mut self, statement: &Statement, fault: u32, names_a_value: bool) -> Result<()> {
        self.report_unreadable(self.context.code.faults[fault as usize].clone());
        match (statement.role, statement.label) {
            (Role::If, _) => _ = self.begin_if(None),
            (Role::Else, _) => self.give_up_condition(),
            (Role::EndIf, _) => _ = self.end_if(),
            (Role::Open(Body::Macro), Some(label)) => {
                _ = self.define_macro(label, List::default(), statement.span, None)
            }
            (Role::None, Some(label)) if names_a_value => {
                _ = self.define_value(label, Definition::Constant, Value::UNKNOWN)
            }
            _ => {}
        }
        self.messages.is_incomplete |=
            !matches!(statement.role, Role::None | Role::Exit | Role::Close(_));
        Ok(())
    }

    fn set_entry(&mut self, address: Option<Expr>, stop: bool) -> Result<()> {
        let is_outermost = self.is_top_level() && self.conditions.open.is_empty();
        self.progress.is_stopped |= stop && (is_outermost || !self.dialect.visible_passes);
        if let Some(address) = address {
            self.entry = Some((self.number(address)?, address.span));
        }
        Ok(())
    }

    /// A value as a message shows it, or nothing while it is unknown.
    fn message_text(&mut self, text: Expr) -> Result<Option<String>> {
        Ok(match self.value(text)? {
            Value::Text(text) | Value::Characters(text) => Some(text.chars().take(2000).collect()),
            Value::Number(number) => self.pin(number).map(|it| it.to_string()),
            word @ (Value::Word(_) | Value::Indirect(_)) => Some(word.show(&self.context.names)),
            other => {
                return Err(Fault::new(text.span, format!("a message cannot be {}", other.kind())));
            }
        })
    }

    fn message(&mut self, severity: Severity, text: Expr) -> Result<()> {
        let Some(text) = self.message_text(text)? else { return Ok(()) };
        let name = (severity == Severity::Warning).then(|| "user".into());
        let fault =
            Fault::from(self.statement, Diagnostic { name, ..Diagnostic::new(severity, text) });
        self.spend(64)?;
        let is_for_first_pass = self.progress.walk == 1
            && severity == Severity::Error
            && self.conditions.depend_on_pass();
        self.post(
            fault,
            Sameness::Text,
            if is_for_first_pass { Footing::FirstPass } else { Footing::Firm },
        );
        Ok(())
    }

    fn assert(&mut self, condition: Expr, message: Option<Expr>) -> Result<()> {
        let value = self.value(condition)?;
        let holds = self.truth(&value, condition.span)?;
        if self.fails(holds) {
            let text = message.map(|it| self.message_text(it)).transpose()?.flatten();
            let text =
                text.map_or("assertion failed".into(), |text| format!("assertion failed: {text}"));
            let mut fault = Fault::new(condition.span, text);
            if let Some(compared) = self.compared_values(holds) {
                fault = fault.note(compared);
            }
            self.report_placement(fault, holds.can_change());
        }
        Ok(())
    }

    fn check_page(&mut self, base: Expr) -> Result<()> {
        let (start, here) = (self.number(base)?, self.address(false));
        let page = self.combine(Binary::And, start, Number::fixed(!0xFF), base.span)?;
        let end = self.combine(Binary::Add, page, Number::fixed(256), base.span)?;
        let holds = self.combine(Binary::LessOrEqual, here, end, base.span)?;
        if self.fails(holds) {
            let (over, page) = (here.value.wrapping_sub(end.value), page.value);
            let message =
                format!("the address is {over} past the end of the 256-byte page at ${page:04X}");
            self.report_placement(
                Fault::new(self.statement, message).help("put `ALIGN 256` before the table"),
                true,
            );
        }
        Ok(())
    }

    fn set_listing(&mut self, level: Expr) -> Result<()> {
        let number = self.number(level)?;
        match self.pin(number) {
            Some(level @ 0..=2) => self.records.list = level as u8,
            Some(other) => {
                return Err(Fault::new(level.span, format!("`LIST` takes 0, 1 or 2, not {other}")));
            }
            None => {}
        }
        self.records.set_kind(LineKind::Other);
        Ok(())
    }
}
