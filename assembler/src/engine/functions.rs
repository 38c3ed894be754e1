//! The user's functions: closures over the variables of the call that made them.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::Evaluator;
use super::frames::FrameKind;
use super::messages::{Footing, Sameness};
use crate::diagnostic::{Fault, Result, counted};
use crate::expr::{Expr, Function, Locals, Name, NameKind, Value};
use crate::parse::{Action, Definition, List, Statement};
use crate::source::Span;

pub(super) struct Calls {
    /// The number of function calls that are running.
    pub active: u32,
    /// How deep the evaluator has recursed, for those and for macro arguments.
    pub depth: u32,
    deepest: u32,
    pub hit_limit: bool,
    /// The height of the value stack when the innermost call began.
    pub stack_floor: usize,
    result: Value,
    /// Locals that a function closes over. They may hold that function, and so themselves.
    captured: Vec<Weak<Locals>>,
}

impl Calls {
    pub fn new(deepest: u32) -> Self {
        Self {
            active: 0,
            depth: 0,
            deepest,
            hit_limit: false,
            stack_floor: 0,
            result: Value::Nothing,
            captured: Vec::new(),
        }
    }
}

impl Drop for Calls {
    /// Holds every captured set of locals while emptying them, so that cycles are freed and no long
    /// chain of closures is dropped recursively.
    fn drop(&mut self) {
        let mut alive: Vec<_> = self.captured.iter().filter_map(Weak::upgrade).collect();
        alive.iter().for_each(|locals| drop(locals.entries.take()));
        while alive.pop().is_some() {}
    }
}

impl Evaluator<'_, '_> {
    /// Goes one level deeper into the evaluator's own recursion.
    #[inline]
    pub fn descend(&mut self) -> Result<()> {
        if self.calls.depth == self.calls.deepest {
            return Err(self.too_deep());
        }
        self.calls.depth += 1;
        self.spend(2).inspect_err(|_| self.calls.depth -= 1)
    }

    #[cold]
    fn too_deep(&mut self) -> Fault {
        self.calls.hit_limit = true;
        let message = format!("calls nest deeper than the limit of {}", self.calls.deepest);
        self.fatal(Fault::new(self.statement, message).help("look for a recursion that never ends"))
    }

    pub fn define_function(
        &mut self,
        label: Expr,
        parameters: List,
        expression: Option<Span>,
        body: Span,
    ) -> Result<()> {
        self.end_auto_proc();
        let outer = self.frames[self.frame].locals.clone();
        if let Some(outer) = &outer {
            // Its locals now live until the end, so that dropping them never recurses.
            self.calls.captured.push(Rc::downgrade(outer));
            let keeper = Function {
                name: Name(0),
                parameters: Vec::new(),
                body,
                is_expression: false,
                outer: Some(outer.clone()),
                walk: 0,
            };
            outer.entries.borrow_mut().push((Name(0), Value::Function(Rc::new(keeper)), false));
        }
        self.spend(128)?;
        let function = Function {
            name: self.written_name(label)?.0.name,
            parameters: self.context.code.names[parameters.range()].to_vec(),
            body: expression.unwrap_or(body),
            is_expression: expression.is_some(),
            outer,
            walk: self.progress.walk,
        };
        let is_register = |it: &Name| self.dialect.reserves_words && self.context.is_register(*it);
        let register = function.parameters.iter().copied().find(is_register);
        self.define_value(label, Definition::Constant, Value::Function(Rc::new(function)))?;
        if let Some(name) = register.map(|it| self.context.names.text(it)) {
            let message = format!("the parameter `{name}` is a register or condition");
            return Err(Fault::new(self.statement, message).help("choose another name for it"));
        }
        self.need_outside_body("a function")
    }

    pub fn call(&mut self, callee: &Value, arguments: Vec<Value>, span: Span) -> Result<Value> {
        if self.any_unknown(std::slice::from_ref(callee)) {
            return Ok(Value::UNKNOWN);
        }
        let (wanted, defined) = match callee {
            Value::Function(function)
                if function.walk != self.progress.walk && !self.context.keeps_definitions =>
            {
                let message =
                    format!("the function {} is called above its definition", self.quote(span));
                return Err(Fault::new(span, message).related(function.body, "it is defined here"));
            }
            Value::Function(function) => (function.parameters.len(), Some(function.body)),
            Value::Charmap(_) => (1, None),
            other => {
                return Err(Fault::new(
                    span,
                    format!("{} is {}, not a function", self.quote(span), other.kind()),
                ));
            }
        };
        if arguments.len() != wanted {
            let (name, wanted) = (self.quote(span), counted(wanted, "argument"));
            let fault = Fault::new(
                span,
                format!("{name} takes {wanted}, but is given {}", arguments.len()),
            );
            return Err(defined.into_iter().fold(fault, |fault, body| {
                fault.related(Span { end: body.start, ..body }, "it is defined here")
            }));
        }
        match callee {
            // One expression takes no decision, so a later pass can work it out from the tape.
            Value::Function(function) if function.is_expression && !self.dialect.visible_passes => {
                self.run_function(function, arguments, span)
            }
            _ if self.any_unknown(&arguments) => Ok(Value::UNKNOWN),
            Value::Function(function) => self.run_function(function, arguments, span),
            Value::Charmap(map) => self.map_text(map, &arguments[0], span),
            _ => Ok(Value::Nothing),
        }
    }

    fn run_function(
        &mut self,
        function: &Function,
        arguments: Vec<Value>,
        span: Span,
    ) -> Result<Value> {
        let entries =
            function.parameters.iter().zip(arguments).map(|(&name, value)| (name, value, true));
        let locals =
            Locals { entries: RefCell::new(entries.collect()), outer: function.outer.clone() };
        self.descend()?;
        let (statement, frame, floor) = (self.statement, self.frame, self.frames.len());
        let stack_floor = std::mem::replace(&mut self.calls.stack_floor, self.stack.len());
        let errors = self.messages.failures;
        self.statement = span;
        let kind =
            FrameKind::Function { name: function.name, is_expression: function.is_expression };
        let entered = self.enter(kind, function.body, None);
        if entered.is_ok() {
            self.frames[floor].locals = Some(Rc::new(locals));
            self.calls.active += 1;
            self.run(floor);
            self.calls.active -= 1;
            self.frames.truncate(floor);
        }
        (self.statement, self.frame, self.calls.stack_floor) = (statement, frame, stack_floor);
        self.calls.depth -= 1;
        let result = std::mem::replace(&mut self.calls.result, Value::Nothing);
        // An error in the body has been reported there, and the result adds no other.
        let failed = self.messages.failures != errors || self.progress.is_stopped;
        entered.map(|()| if failed { Value::UNKNOWN } else { result })
    }

    pub fn return_from_function(&mut self, value: Option<Expr>) -> Result<()> {
        if self.calls.active == 0 {
            return Err(Fault::new(self.statement, "`RETURN` belongs in a function").help(
                "a macro is left with `EXITM`, and a routine with the CPU's own instruction",
            ));
        }
        match value.map_or(Ok(Value::Nothing), |value| self.value(value)) {
            Ok(value) => self.calls.result = value,
            Err(fault) => self.fail(fault, self.tape.guards > 0),
        }
        self.end_frame(true);
        Ok(())
    }

    /// Whether a statement does anything in a function; if not, it draws a warning.
    #[inline]
    pub fn belongs_in_function(&mut self, statement: &Statement) -> bool {
        let belongs = match statement.action {
            Action::Define { .. } | Action::Function { .. } | Action::Invalid { .. } => true,
            Action::Discard(_)
            | Action::Return(_)
            | Action::If(_)
            | Action::ElseIf(_)
            | Action::Else
            | Action::EndIf => statement.label.is_none(),
            _ => false,
        };
        if !belongs {
            let fault = Fault::warning(
                statement.span,
                "ignored-statement",
                "this statement is ignored in a function",
            );
            let fault = fault.note(
                "a function holds only CONST, VAR, assignments, IF, FUNC, FUNCTION and RETURN",
            );
            self.post(fault, Sameness::Place, Footing::Firm);
        }
        belongs
    }

    /// Gives `look` the entry for a name among the locals that the current frame sees.
    fn find_local<T>(
        &mut self,
        name: Name,
        look: impl FnOnce(&mut (Name, Value, bool)) -> T,
    ) -> Option<T> {
        let mut locals = self.frames[self.frame].locals.as_ref();
        while let Some(inner) = locals {
            let mut entries = inner.entries.borrow_mut();
            self.work -= 1 + entries.len() as i64 / 4;
            if let Some(entry) = entries.iter_mut().find(|it| it.0 == name) {
                return Some(look(entry));
            }
            locals = inner.outer.as_ref();
        }
        None
    }

    /// The key of a local, given its name and what `##` appends.
    fn local_name(&mut self, name: Name, suffix: &str) -> Name {
        let name = if suffix.is_empty() { name } else { self.member(name, suffix, Name(0)) };
        self.context.key(name)
    }

    pub fn local_value(&mut self, name: Name, suffix: &str) -> Option<Value> {
        let name = self.local_name(name, suffix);
        self.find_local(name, |entry| entry.1.clone())
    }

    /// Defines or assigns a local, or answers false if the assignment is to a global.
    pub fn define_local(&mut self, target: Expr, how: Definition, value: &Value) -> Result<bool> {
        let (reference, suffix) = self.written_name(target)?;
        let (name, span) = (self.local_name(reference.name, &suffix), target.span);
        if matches!(how, Definition::Assignment | Definition::Set) {
            return match self.find_local(name, |entry| entry.2.then(|| entry.1 = value.clone())) {
                Some(None) => Err(Fault::new(
                    span,
                    format!("{} is a constant, and cannot be assigned", self.quote(span)),
                )),
                found => Ok(found.is_some()),
            };
        }
        let Some(locals) = &self.frames[self.frame].locals else { return Ok(false) };
        let mut entries = locals.entries.borrow_mut();
        self.work -= entries.len() as i64;
        if reference.kind == NameKind::Plain && self.context.is_register(name) {
            return Err(Fault::new(
                span,
                format!("{} is a register or condition", self.quote(span)),
            ));
        }
        if entries.iter().any(|entry| entry.0 == name) {
            return Err(Fault::new(
                span,
                format!("{} is defined twice in this function", self.quote(span)),
            ));
        }
        entries.push((name, value.clone(), how == Definition::Variable));
        Ok(true)
    }
}
