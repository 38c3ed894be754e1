//! The evaluator, as a dialect's hooks see it.

use std::rc::Rc;

use super::Evaluator;
use super::frames::FrameKind;
use super::scopes::{Access, Search};
use crate::Options;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Binary, Expr, Name, Value};
use crate::image::LineKind;
use crate::layout::{Layout, Move, Space};
use crate::parse::{Action, Context, Definition, EachRound, Host, Role, Statement, Strings};
use crate::source::Span;

impl Host for Evaluator<'_, '_> {
    fn context(&mut self) -> &mut Context {
        &mut self.context
    }

    fn options(&self) -> &Options {
        self.options
    }

    fn evaluate(&mut self, expr: Expr) -> Result<Value> {
        self.value(expr)
    }

    fn integer(&mut self, value: &Value, span: Span) -> Result<Option<i64>> {
        let number = self.as_number(value, span)?;
        Ok(self.pin(number))
    }

    fn bytes(&mut self, text: &str, span: Span) -> Result<Vec<u8>> {
        self.encode_text(text, span)
    }

    fn define(&mut self, target: Expr, kind: Definition, value: Value) -> Result<()> {
        self.define_value(target, kind, value)
    }

    fn run(&mut self, action: Action, label: Option<Expr>, body: Span) -> Result<()> {
        let span = self.statement;
        self.act(&Statement { label, action, role: Role::None, span, body, next: span.end })
    }

    fn emit(&mut self, values: &[Value], bits: u8, span: Span) -> Result<()> {
        self.begin_data("data", LineKind::Data)?;
        let units = self.layout.units_in(bits);
        let strings = if bits <= 8 { Strings::Bytes } else { Strings::Number };
        values.iter().try_for_each(|value| self.emit_value(value, units, strings, span))
    }

    fn emit_bytes(&mut self, bytes: &[u8], span: Span) -> Result<()> {
        self.begin_data("data", LineKind::Data)?;
        self.emit_file(bytes, span)
    }

    fn here(&mut self) -> Value {
        Value::Number(self.address(false))
    }

    fn apply(&mut self, op: Binary, left: &Value, right: &Value, span: Span) -> Result<Value> {
        self.binary(op, left, right, span)
    }

    fn read_file(&mut self, name: &str, span: Span) -> Result<Rc<Vec<u8>>> {
        self.find_binary(name, span)
    }

    fn complain(&mut self, fault: Fault) {
        self.report_in_last_pass(fault, false);
    }

    fn expand(&mut self, text: String, origin: Span) -> Result<()> {
        self.enter_text(text, origin)
    }

    fn repeat_texts(&mut self, texts: Vec<String>, body: Span) -> Result<()> {
        self.enter_texts(texts, body)
    }

    fn repeat_with(&mut self, count: u64, body: Span, each: EachRound) -> Result<()> {
        self.enter_hooked(count, body, each)
    }

    fn repeats_in_call(&self) -> Option<usize> {
        self.textual_call().map(|frame| self.frames.len() - 1 - frame)
    }

    fn replace_call_text(&mut self, text: String) -> Result<()> {
        self.move_to_text(text)
    }

    fn read_source(&mut self, name: &str, span: Span) -> Result<Span> {
        let found = self.find_source(name, span);
        self.messages.is_incomplete |= found.is_err();
        found.map(|source| self.whole_text(source))
    }

    fn use_counter(&mut self, name: Name, in_image: bool) -> Result<()> {
        Evaluator::use_counter(self, name, if in_image { Space::Image } else { Space::Apart })
    }

    fn statement(&self) -> Span {
        self.statement
    }

    fn run_now(&mut self, text: String) -> Result<()> {
        self.run_text(text)
    }

    fn next_statement(&mut self) -> Option<Span> {
        self.take_statement()
    }

    fn calls_and_files(&mut self) -> (usize, usize) {
        self.work -= self.frames.len() as i64 / 4;
        self.frames.iter().fold((0, 0), |(calls, files), frame| match frame.kind {
            FrameKind::Macro(_) => (calls + 1, files),
            FrameKind::File => (calls, files + 1),
            _ => (calls, files),
        })
    }

    fn first_defined(&mut self, names: &[Name]) -> Name {
        let mut search = Search::default();
        let found = names.iter().copied().find(|&it| self.is_meant(it, Access::Read, &mut search));
        found.or(search.guess()).unwrap_or_default()
    }

    fn first_or_stand_in(&mut self, names: &[Name]) -> Name {
        self.stand_in(names).unwrap_or_else(|| self.first_defined(names))
    }

    fn has_bytes(&mut self) -> bool {
        Evaluator::has_bytes(self)
    }

    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn relocate(&mut self, step: Move, number: Option<Expr>, span: Span) -> Result<()> {
        let number = self.optional_number(number)?;
        self.make_move(step, [number, None], span);
        Ok(())
    }

    fn latest(&self, value: &Value) -> Option<i64> {
        match value {
            Value::Number(number) => self.tape.now(*number).get(),
            _ => None,
        }
    }

    fn walk_every_pass(&mut self) {
        self.progress.reads_stage = true;
    }

    fn name_of(&mut self, expr: Expr) -> Result<Name> {
        let (reference, suffix) = self.written_name(expr)?;
        let name = self.member(reference.name, &suffix, Name(0));
        Ok(self.context.key(name))
    }

    fn depth(&self) -> usize {
        self.frames.len()
    }

    fn expansion(&self, depth: usize) -> Option<u32> {
        let frame = self.frames.get(depth)?;
        matches!(frame.kind, FrameKind::Macro(_) | FrameKind::Repeat(_)).then_some(frame.serial)
    }

    fn open_conditions(&self) -> usize {
        self.conditions.open.len()
    }

    fn is_first_pass(&mut self) -> bool {
        self.context.keeps_definitions = true;
        self.conditions.note_question_of_pass();
        self.progress.walk == 1
    }

    fn attempt(&mut self, body: Span) -> Result<u32> {
        Evaluator::attempt(self, body)
    }

    fn charge(&mut self, steps: usize) -> Result<()> {
        self.spend(steps)
    }
}
