//! The engine, as the hooks of a syntax see it.

use std::rc::Rc;

use super::prelude::*;
use super::references::Target;
use super::rewriting;
use crate::Options;

// Whatever hands a hook some state to change ends a plain round. The rules have their epoch.
impl Host for Engine<'_, '_> {
    fn reader(&mut self) -> &mut Reader {
        &mut self.reader
    }

    fn tape(&mut self) -> &mut Tape {
        self.walk.disturb();
        &mut self.walk.tape
    }

    fn scopes(&mut self) -> &mut Scopes {
        self.walk.disturb();
        self.symbols.scopes()
    }

    fn options(&self) -> &Options {
        self.options
    }

    fn states(&mut self) -> &mut States {
        self.walk.disturb();
        &mut self.walk.states
    }

    fn lasting(&mut self) -> &mut States {
        self.walk.disturb();
        &mut self.lasting
    }

    fn statement(&self) -> Span {
        self.walk.statement
    }

    fn complain(&mut self, fault: Fault) {
        self.report(fault, Footing::Values);
    }

    fn is_first_pass(&mut self) -> bool {
        self.walk.conditions.note_question_of_pass();
        self.passes.ask_first()
    }

    fn evaluate(&mut self, expr: Expr) -> Result<Value> {
        let stack = self.walk.stack.len();
        self.value(expr).inspect_err(|_| self.walk.stack.truncate(stack))
    }

    fn to_number(&mut self, value: &Value, span: Span) -> Result<Number> {
        self.as_number(value, span)
    }

    fn show(&mut self, value: &Value) -> String {
        value.show(&self.reader.names, &mut self.walk.tape)
    }

    fn apply(&mut self, op: Binary, left: &Value, right: &Value, span: Span) -> Result<Value> {
        self.binary(op, left, right, span)
    }

    fn define(&mut self, target: Expr, kind: Definition, value: Value) -> Result<()> {
        self.define_value(target, kind, value)
    }

    fn name_of(&mut self, expr: Expr) -> Result<Name> {
        self.written_name(expr).map(|it| self.reader.key(it.name))
    }

    fn find(&mut self, sought: Sought, access: Access) -> Name {
        self.symbols.find(sought, access, &mut self.reader.names)
    }

    fn last_use(&mut self, full_name: Name) -> LastUse {
        self.walk.disturb();
        self.symbols.last_use(full_name)
    }

    fn emit(&mut self, values: &[Value], bits: u8, span: Span) -> Result<()> {
        self.begin_data("data", LineKind::Data)?;
        let (units, strings) = (
            self.walk.tape.units_in(bits),
            if bits <= 8 { Strings::Bytes } else { Strings::Number },
        );
        values.iter().try_for_each(|value| self.emit_value(value, units, strings, span))
    }

    fn emit_bytes(&mut self, bytes: &[u8], span: Span) -> Result<()> {
        self.begin_data("data", LineKind::Data)?;
        self.walk.tape.emit_stored(bytes).map_err(|why| Fault::new(span, why))
    }

    fn relocate(
        &mut self,
        step: Move,
        [first, second]: [Option<Expr>; 2],
        span: Span,
    ) -> Result<()> {
        if matches!(step, Move::Counter(..))
            && (self.walk.blocks.is_in_phase() || !self.has_own_counter())
        {
            return Err(self.fault("the segment cannot change inside a `PHASE` or a `STRUCT`"));
        }
        let numbers = [self.optional_number(first)?, self.optional_number(second)?];
        self.make_move(step, numbers, span);
        Ok(())
    }

    fn read_file(&mut self, name: &str, span: Span) -> Result<Rc<Vec<u8>>> {
        self.includes.binary(name, span, &self.reader)
    }

    fn read_source(&mut self, name: &str, span: Span) -> Result<Span> {
        self.source_text(name, span)
    }

    fn run(&mut self, action: Action, label: Option<Expr>, body: Span) -> Result<()> {
        let span = self.walk.statement;
        self.act(&Statement { label, action, role: Role::None, span, body, next: span.end })
            .map(drop)
    }

    fn run_now(&mut self, text: String) -> Result<&[u8]> {
        let (current, position) = (self.walk.statement, self.walk.tape.position());
        let mut rest = self.reader.substituted(text, current)?;
        let result = self.deeper(|this| {
            while let Some(statement) =
                this.with_parser(rest, |parser| parser.find_statement().then(|| parser.statement()))
            {
                (rest.start, this.walk.statement) = (statement.next, statement.span);
                this.execute(&statement)?;
            }
            Ok(())
        });
        self.walk.statement = current;
        result.map(|()| self.walk.tape.emitted_since(position).0)
    }

    fn include(&mut self, text: Span) -> Result<()> {
        self.enter_file(text)
    }

    fn repeat(&mut self, rounds: Rounds, body: Span, holds: Option<Holds>) -> Result<()> {
        self.enter_repeat(rounds, body, holds)
    }

    fn attempt(&mut self, body: Span) -> Result<u32> {
        self.count_failures(body)
    }

    fn next_statement(&mut self) -> Option<Span> {
        rewriting::take_statement(self)
    }

    fn nesting(&self) -> Nesting {
        self.walk.frames.nesting()
    }

    fn open_conditions(&self) -> usize {
        self.walk.conditions.depth()
    }

    fn note_use(&mut self, full_name: Name, span: Span) {
        self.note_reference(Target::Symbol(full_name), span, span.start);
    }

    fn note_spelling(&mut self, full_name: Name, span: Span) {
        if let Some(references) = &mut self.walk.references {
            references.note_spelling(Target::Symbol(full_name), span);
        }
    }

    fn note_text(&mut self, name: &str, within: Span, defines: bool) {
        if self.walk.references.is_none() {
            return;
        }
        let spans = self.walk.frames.spellings(name, within, &self.reader.sources);
        let name = self.reader.names.intern(name);
        for (index, span) in spans.unwrap_or_default().into_iter().enumerate() {
            if defines && index == 0 {
                self.note_definition(Target::Text(name), name, DefinitionKind::Variable, span);
            } else {
                self.note_reference(Target::Text(name), span, span.start);
            }
        }
    }

    fn calls(&self) -> &[MacroCall] {
        self.walk.frames.calls()
    }

    fn replace_call(&mut self, call: MacroCall, text: String) -> Result<()> {
        self.walk.disturb();
        let source = self.reader.substituted(text, call.body)?.source;
        self.walk.frames.rebind_text(call);
        self.spend(64 * self.nesting().repeats_in_call.unwrap_or(0) as usize)?;
        self.walk.frames.move_call(source, &self.reader.sources).map_err(|why| self.fault(why))
    }
}
