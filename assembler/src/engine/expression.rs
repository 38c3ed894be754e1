//! Runs the ops of an expression.

use super::prelude::*;

impl Engine<'_, '_> {
    /// Most expressions are a number with operators and more numbers after it. As far as that goes
    /// the result stays in registers; the stack is for the rest.
    pub fn value(&mut self, expr: Expr) -> Result<Value> {
        let (mut index, end) = (expr.start as usize, expr.end as usize);
        self.spend(2 * (end - index))?;
        let Some(mut left) = self.plain_number(index, expr.span) else { return self.run_ops(expr) };
        index += 1;
        while index + 1 < end
            && let Op::Binary { op, .. } = self.reader.code.ops.as_slice()[index + 1]
            && !matches!(op, Binary::Quotient)
            && let Some(right) = self.plain_number(index, expr.span)
        {
            left = self.combine_here(op, left, right, expr.span)?;
            index += 2;
        }
        if index == end {
            return Ok(Value::Number(left));
        }
        self.walk.stack.push(Value::Number(left));
        self.run_ops(Expr { start: index as u32, ..expr })
    }

    /// The number that the op with this index gives, if it is a literal, a global symbol, or a
    /// parameter that stands for one of those.
    #[inline(always)]
    pub fn plain_number(&mut self, mut index: usize, mut span: Span) -> Option<Number> {
        let mut frame = self.walk.frames.current_index();
        loop {
            let reference = match self.reader.code.ops.as_slice()[index] {
                Op::Number(value) => return Some(Number::fixed(value)),
                Op::Name { reference, usage: Usage::Value, joined: false } => reference,
                _ => return None,
            };
            match reference.kind {
                NameKind::Plain
                    if !self.recursion.is_in_function()
                        && self.symbols.scopes().are_names_global() =>
                {
                    return self.read_number(self.reader.key(reference.name), span, reference.at);
                }
                NameKind::Parameter(number) => {
                    (frame, index, span) = self.plain_argument(frame, number)?
                }
                _ => return None,
            }
        }
    }

    /// If an argument of the frame is one op and nothing more: the frame of the call, and the op's
    /// index and text.
    #[inline(always)]
    fn plain_argument(&mut self, frame: usize, number: u8) -> Option<(usize, usize, Span)> {
        let (binding, code) = (self.walk.frames.get(frame).binding.as_ref()?, &self.reader.code);
        if number as usize >= binding.arguments.len() || binding.module.0 != 0 {
            return None;
        }
        let argument =
            &code.arguments.as_slice()[binding.arguments.start as usize + number as usize];
        self.budget.charge(2);
        match (&argument.expr, &code.parts.as_slice()[argument.parts.range()]) {
            (Some(expr), [Part::Value(_) | Part::Parameter(_)]) if expr.end - expr.start == 1 => {
                Some((binding.caller, expr.start as usize, expr.span))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn number(&mut self, expr: Expr) -> Result<Number> {
        let value = self.value(expr)?;
        self.as_number(&value, expr.span)
    }

    /// The value of an expression for a decision, or nothing while it is unknown.
    pub fn integer(&mut self, expr: Expr) -> Result<Option<i64>> {
        let number = self.number(expr)?;
        Ok(self.walk.tape.pin(number))
    }

    pub fn optional_number(&mut self, expr: Option<Expr>) -> Result<Option<Number>> {
        expr.map(|expr| self.number(expr)).transpose()
    }

    #[inline(always)]
    fn pop(&mut self) -> Value {
        self.walk.stack.pop().unwrap_or_default()
    }

    fn pop_many(&mut self, count: usize) -> Vec<Value> {
        self.walk.stack.split_off(self.walk.stack.len().saturating_sub(count))
    }

    #[inline(never)]
    fn run_ops(&mut self, expr: Expr) -> Result<Value> {
        let (span, mut index) = (expr.span, expr.start as usize);
        loop {
            let op = self.reader.code.ops.as_slice()[index];
            index += 1;
            let value = match op {
                Op::Number(value) => Value::fixed(value),
                Op::Name { reference, usage: Usage::Value, joined: false } => {
                    match self.plain_number(index - 1, span) {
                        Some(number) => Value::Number(number),
                        None => self.ask_name(reference, "", Usage::Value, span)?,
                    }
                }
                Op::Binary { op, .. } => {
                    let (right, left) = (self.pop(), self.pop());
                    self.binary(op, &left, &right, span)?
                }
                Op::Unary(op) => {
                    let value = self.pop();
                    match (op, &value) {
                        (Unary::Negate | Unary::NegateName, Value::Real(real)) => {
                            Value::Real(-real)
                        }
                        (Unary::Plus, Value::Real(_)) => value,
                        (Unary::Not, _) => {
                            let truth = self.truth(&value, span)?;
                            Value::Number(self.walk.tape.unary(op, truth))
                        }
                        _ => {
                            let number = self.as_number(&value, span)?;
                            Value::Number(self.walk.tape.unary(op, number))
                        }
                    }
                }
                Op::Chain { count } => {
                    let operands = self.pop_many(count as usize + 1);
                    index += count as usize;
                    self.chain(&operands, index - count as usize, span)?
                }
                Op::Choose { then, otherwise } => {
                    let start = index as u32;
                    index += (then + otherwise) as usize;
                    self.choose(Expr { start, end: index as u32, span }, start + then)?
                }
                _ => self.run_rare_op(op, span)?,
            };
            if index == expr.end as usize {
                return Ok(value);
            }
            self.walk.stack.push(value);
        }
    }

    /// Evaluates the ops of `branches` before `middle` or those after, as the stack says.
    #[inline(never)]
    fn choose(&mut self, branches: Expr, middle: u32) -> Result<Value> {
        let condition = self.pop();
        let truth = self.truth(&condition, branches.span)?;
        match self.walk.tape.pin(truth) {
            None => Ok(Value::UNKNOWN),
            Some(0) => self.value(Expr { start: middle, ..branches }),
            Some(_) => self.value(Expr { end: middle, ..branches }),
        }
    }

    #[inline(never)]
    fn run_rare_op(&mut self, op: Op, span: Span) -> Result<Value> {
        if !matches!(op, Op::Constant(_) | Op::Word(_) | Op::Indirect) {
            self.walk.disturb();
        }
        match op {
            Op::Constant(index) => Ok(self.reader.code.constants[index as usize].clone()),
            Op::Word(name) => Ok(Value::Word(name)),
            Op::Name { reference, usage, joined } => {
                let joined =
                    joined.then(|| self.pop()).map(|it| self.suffix(&it, span)).transpose()?;
                let suffix = joined.map(|it| it + usage.suffix());
                self.ask_name(reference, suffix.as_deref().unwrap_or(usage.suffix()), usage, span)
            }
            Op::System { which, at } => self.system_value(which, span, at),
            Op::Array { count, at } => {
                let items = self.pop_many(count as usize);
                self.spend(items.len() * 4 + 16)?;
                Value::array(items)
                    .map_err(|why| Fault::new(self.reader.sources.token(span, at), why))
            }
            Op::Repeat { count } => {
                let (items, times) = (self.pop_many(count as usize), self.pop());
                self.repeated(&items, &times, span)
            }
            Op::Indirect => Ok(match self.pop() {
                register @ (Value::Word(_) | Value::Indexed(_)) => Value::Indirect(register.into()),
                other => other,
            }),
            Op::Index => {
                let (index, array) = (self.pop(), self.pop());
                self.element(&array, &index, span)
            }
            Op::Call { count, at } => {
                let arguments = self.pop_many(count as usize);
                let callee = self.pop();
                self.call(&callee, arguments, self.reader.sources.token(span, at))
            }
            Op::Builtin { index, count, at } => {
                let arguments = self.pop_many(count as usize);
                self.spend(16)?;
                if self.any_unknown(&arguments) {
                    return Ok(Value::UNKNOWN);
                }
                let name = self.reader.sources.token(span, at);
                (self.dialect.builtins[index as usize].call)(self, &arguments, name)
            }
            Op::Query { query, at } => {
                let arguments = self.pop_many(query.arity());
                self.ask(query, &arguments, self.reader.sources.token(span, at)).map(Value::Number)
            }
            Op::Number(_)
            | Op::Unary(_)
            | Op::Binary { .. }
            | Op::Chain { .. }
            | Op::Choose { .. } => Ok(Value::Nothing),
        }
    }

    /// Whether a value is unknown; if so, the source is read again once it is known.
    pub fn any_unknown(&mut self, values: &[Value]) -> bool {
        values.iter().any(|value| value.is_unknown(&mut self.walk.tape))
    }

    fn ask(&mut self, query: Query, values: &[Value], span: Span) -> Result<Number> {
        let numbers = values.iter().map(|value| self.as_number(value, span));
        let numbers = numbers.collect::<Result<Vec<_>>>()?;
        if matches!(query, Query::MinCycles | Query::MaxCycles) && !self.walk.tape.records_lines() {
            // The assembly starts again, so that no pass depends on which outputs are wanted.
            self.passes.need_lines();
            return Err(Fault::fatal(span, "the cycles of lines have not been recorded"));
        }
        let (answer, error) = self.walk.tape.ask(query, &numbers);
        if let Some(error) = error.filter(|_| self.passes.is_diagnosing()) {
            self.report(Fault::new(span, error), Footing::Values);
        }
        Ok(answer)
    }

    fn system_value(&mut self, which: System, within: Span, at: u32) -> Result<Value> {
        let value = match which {
            System::Address => return Ok(Value::Number(self.walk.tape.address(false))),
            System::LoadAddress => return Ok(Value::Number(self.walk.tape.address(true))),
            System::Pass => self.passes.ask_number().into(),
            System::Stage2 => self.passes.ask_stage2().into(),
            System::Fill => fill(self.options, &self.reader).into(),
            System::BytesRead => self.walk.bytes_read,
            System::RoundCount | System::Round | System::Element => {
                self.budget.charge(self.walk.frames.depth() / 4);
                let wrong = |why| {
                    let span = self.reader.sources.token(within, at);
                    Err(Fault::new(span, format!("{} has a value only in {why}", self.quote(span))))
                };
                match (which, self.walk.frames.innermost_repeat()) {
                    (_, None) => return wrong("a `REPT`"),
                    (System::RoundCount, Some(repeat)) => repeat.count as i64,
                    (System::Round, Some(repeat)) => repeat.round as i64,
                    (_, Some(repeat)) => match &repeat.rounds {
                        Rounds::Elements(array) => {
                            return Ok(array.items[repeat.round as usize].clone());
                        }
                        _ => return wrong("a `REPT` over an array"),
                    },
                }
            }
        };
        Ok(Value::fixed(value))
    }

    fn repeated(&mut self, items: &[Value], times: &Value, span: Span) -> Result<Value> {
        let times = self.as_number(times, span)?;
        let times = self.walk.tape.pin(times).unwrap_or(0);
        let Ok(times) = usize::try_from(times) else {
            bail!(span, "the number of repeats is negative: {times}");
        };
        // One more than the limit is enough to be refused.
        let length = times.saturating_mul(items.len()).min(Value::LARGEST + 1);
        self.spend(16 + length * 4)?;
        let items = items.iter().cycle().take(length).cloned().collect();
        Value::array(items).map_err(|why| Fault::new(span, why))
    }

    fn element(&mut self, array: &Value, index: &Value, span: Span) -> Result<Value> {
        if array.is_unknown(&mut self.walk.tape) {
            return Ok(Value::UNKNOWN);
        }
        self.spend(if let Value::Array(_) = array { 0 } else { array.weight() })?;
        let (what, count) = match array {
            Value::Array(array) => ("array", array.items.len()),
            Value::Text(text) | Value::Characters(text) => ("string", text.chars().count()),
            other => {
                bail!(span, "only an array or a string can be indexed, not {}", other.kind());
            }
        };
        let index = self.as_number(index, span)?;
        let Some(index) = self.walk.tape.pin(index) else { return Ok(Value::UNKNOWN) };
        let found = usize::try_from(index).ok().and_then(|index| match array {
            Value::Array(array) => array.items.get(index).cloned(),
            _ => Some(Value::Characters(
                String::from(array.as_str(span).ok()?.chars().nth(index)?).into(),
            )),
        });
        found.ok_or_else(|| {
            let limits = if count == 0 {
                "is empty".into()
            } else {
                format!("has the indexes 0 to {}", count - 1)
            };
            Fault::new(span, format!("the index {index} is outside the {what}, which {limits}"))
        })
    }
}
