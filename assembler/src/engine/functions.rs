//! The user's functions: closures over the variables of the call that made them.

use std::rc::Rc;

use super::prelude::*;

/// The engine's own recursion, for function calls and macro arguments.
pub(super) struct Recursion {
    functions: u32,
    depth: u32,
    deepest: u32,
    has_hit_limit: bool,
    result: Value,
    /// Locals that a function closes over. They may hold that function, and so themselves.
    captured: Vec<Rc<Locals>>,
}

impl Recursion {
    pub fn new(deepest: u32) -> Self {
        Self {
            functions: 0,
            depth: 0,
            deepest,
            has_hit_limit: false,
            result: Value::Nothing,
            captured: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn is_in_function(&self) -> bool {
        self.functions > 0
    }

    pub fn has_hit_limit(&self) -> bool {
        self.has_hit_limit
    }
}

impl Drop for Recursion {
    /// Frees the cycles, and the newest first, so that no chain of closures is dropped recursively.
    fn drop(&mut self) {
        self.captured.iter().for_each(|locals| locals.clear());
        while self.captured.pop().is_some() {}
    }
}

impl Engine<'_, '_> {
    /// Runs something that may recurse.
    #[inline(always)]
    pub fn deeper<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.recursion.depth == self.recursion.deepest {
            return Err(self.too_deep());
        }
        self.spend(2)?;
        self.recursion.depth += 1;
        let result = run(self);
        self.recursion.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Fault {
        self.recursion.has_hit_limit = true;
        let message = format!("calls nest deeper than the limit of {}", self.recursion.deepest);
        let fault =
            Fault::fatal(self.walk.statement, message).help("look for a recursion that never ends");
        self.report(fault.clone(), Footing::Firm);
        fault
    }

    pub fn define_function(
        &mut self,
        label: Expr,
        parameters: List,
        expression: Option<Span>,
        body: Span,
    ) -> Result<()> {
        self.end_auto_proc();
        self.spend(128)?;
        let outer = self.walk.frames.locals().cloned();
        self.recursion.captured.extend(outer.clone());
        let function = Function {
            name: self.written_name(label)?.name,
            parameters: self.reader.code.names[parameters.range()].to_vec(),
            body: expression.unwrap_or(body),
            is_expression: expression.is_some(),
            outer,
            module: self.has_own_modules().then(|| self.symbols.scopes().module()),
            walk: self.passes.walk(),
        };
        let is_register = |it: &Name| self.dialect.reserves_words && self.reader.is_register(*it);
        let register = function.parameters.iter().copied().find(is_register);
        self.define_value(label, Definition::Constant, Value::Function(Rc::new(function)))?;
        let Some(name) = register.map(|it| self.reader.names.text(it)) else { return Ok(()) };
        Err(self
            .fault(format!("the parameter `{name}` is a register or condition"))
            .help("choose another name for it"))
    }

    pub fn call(&mut self, callee: &Value, arguments: Vec<Value>, span: Span) -> Result<Value> {
        let (wanted, function) = match callee {
            _ if callee.is_unknown(&mut self.walk.tape) => return Ok(Value::UNKNOWN),
            Value::Function(function)
                if function.walk != self.passes.walk() && !self.passes.keeps_definitions() =>
            {
                let message =
                    format!("the function {} is called above its definition", self.quote(span));
                return Err(Fault::new(span, message).related(function.body, "it is defined here"));
            }
            Value::Function(function) => (function.parameters.len(), Some(function.body)),
            Value::Charmap(_) => (1, None),
            other => {
                bail!(span, "{} is {}, not a function", self.quote(span), other.kind());
            }
        };
        if arguments.len() != wanted {
            let (name, wanted) = (self.quote(span), counted(wanted, "argument"));
            let fault = Fault::new(
                span,
                format!("{name} takes {wanted}, but is given {}", arguments.len()),
            );
            let place = function.map(|body| Span { end: body.start, ..body });
            return Err(fault.maybe_related(place, "it is defined here"));
        }
        match callee {
            // One expression takes no decision, so a later pass can work it out from the tape.
            Value::Function(function)
                if function.is_expression || !self.any_unknown(&arguments) =>
            {
                self.deeper(|this| this.run_function(function, arguments, span))
            }
            Value::Charmap(map) if !self.any_unknown(&arguments) => {
                self.map_text(map, &arguments[0], span)
            }
            _ => Ok(Value::UNKNOWN),
        }
    }

    fn run_function(
        &mut self,
        function: &Function,
        arguments: Vec<Value>,
        span: Span,
    ) -> Result<Value> {
        let (statement, floor, failures) =
            (self.walk.statement, self.walk.frames.depth(), self.messages.failures());
        let (&Function { name, is_expression, .. }, locals) =
            (function, Rc::new(Locals::of_call(function, arguments)));
        let mut frame =
            self.frame(FrameKind::Function { name, is_expression, locals }, function.body);
        (frame.call, frame.is_cached) = (span, true);
        self.enter(frame)?;
        function.module.into_iter().for_each(|it| self.symbols.scopes().enter_module(it));
        self.recursion.functions += 1;
        self.run_frames(floor);
        self.abandon_frames(floor);
        self.recursion.functions -= 1;
        self.walk.statement = statement;
        let result = std::mem::take(&mut self.recursion.result);
        // An error in the body has been reported there, and the result adds no other.
        let has_failed = self.messages.failures() != failures || self.walk.is_stopped;
        Ok(if has_failed { Value::UNKNOWN } else { result })
    }

    fn map_text(&mut self, map: &Charmap, text: &Value, span: Span) -> Result<Value> {
        let mut items = Vec::new();
        for character in text.as_str(span)?.chars() {
            let bytes = match (map.get(character), &map.missing) {
                (Some(bytes), _) => bytes,
                (None, Missing::Bytes(bytes)) => bytes.clone(),
                (None, Missing::Charset) => self.reader.encode(&character.to_string(), span)?,
                (None, Missing::Error) => {
                    let message =
                        format!("the charmap {} has no entry for `{character}`", self.quote(span));
                    return Err(Fault::new(span, message)
                        .help("add one with `SETMAP`, or give `CHARMAP` a default"));
                }
            };
            self.spend(4 + bytes.len() * 8)?;
            items.extend(bytes.into_iter().map(|byte| Value::fixed(byte.into())));
        }
        Value::array(items).map_err(|why| Fault::new(span, why))
    }

    pub fn return_from_function(&mut self, value: Option<Expr>) -> Result<()> {
        if !self.recursion.is_in_function() {
            let help = "a macro is left with `EXITM`, and a routine with the CPU's own instruction";
            return Err(self.fault("`RETURN` belongs in a function").help(help));
        }
        let stack = self.walk.stack.len();
        match value.map_or(Ok(Value::Nothing), |value| self.value(value)) {
            Ok(value) => self.recursion.result = value,
            Err(fault) => self.fail(fault, self.walk.tape.decisions() > 0),
        }
        self.walk.stack.truncate(stack);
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
            let note =
                "a function holds only CONST, VAR, assignments, IF, FUNC, FUNCTION and RETURN";
            self.report(fault.note(note), Footing::Text);
        }
        belongs
    }

    /// The value of a name, with what `##` appends, if a function call has it as its own.
    pub fn local_value(&mut self, name: Name, suffix: &str) -> Option<Value> {
        if !self.recursion.is_in_function() {
            return None;
        }
        let name = self.with_suffix(name, suffix);
        self.walk.frames.locals()?.find(self.reader.key(name), &self.budget, |it| it.value.clone())
    }

    /// Defines or assigns a name of a function call, or answers false if it is none.
    pub fn define_local(&mut self, target: Expr, how: Definition, value: &Value) -> Result<bool> {
        let Some(locals) = self.walk.frames.locals().cloned() else { return Ok(false) };
        let reference = self.written_name(target)?;
        let name = self.reader.key(reference.name);
        let why = if matches!(how, Definition::Assignment | Definition::Set) {
            match locals
                .find(name, &self.budget, |it| it.is_variable.then(|| it.value = value.clone()))
            {
                Some(None) => "is a constant, and cannot be assigned",
                found => return Ok(found.is_some()),
            }
        } else if reference.kind == NameKind::Plain && self.reader.is_register(name) {
            "is a register or condition"
        } else if locals.declare(name, value.clone(), how == Definition::Variable, &self.budget) {
            return Ok(true);
        } else {
            "is defined twice in this function"
        };
        Err(Fault::new(target.span, format!("{} {why}", self.quote(target.span))))
    }
}
