//! Names in statements: which symbol each means, and reading and defining that.

use std::borrow::Cow;

use super::prelude::*;
use super::references::{Mention, Target};
use crate::Define;

/// The symbol that a name means.
#[derive(Clone, Copy)]
pub(super) struct Meant {
    pub name: Name,
    /// Whether it is written without a prefix.
    is_plain: bool,
}

impl Engine<'_, '_> {
    /// The value of the symbol with this full name, unless that is no number. The name is written
    /// at offset `at` in `within`.
    #[inline(always)]
    pub fn read_number(&mut self, name: Name, within: Span, at: u32) -> Option<Number> {
        if self.walk.references.is_some() {
            self.note_reference(Target::Symbol(name), within, at);
        }
        loop {
            match self.symbols.read(name) {
                Read::Number(number) => return Some(number),
                Read::Other => return None,
                Read::Ahead => self.read_ahead(name, within, at),
            }
        }
    }

    #[cold]
    pub fn note_reference(&mut self, target: Target, within: Span, at: u32) {
        if let Some(references) = &mut self.walk.references {
            let (frames, sources) = (&self.walk.frames, &self.reader.sources);
            references.refer(target, Mention { span: sources.token(within, at), frames, sources });
        }
    }

    #[cold]
    pub fn note_definition(
        &mut self,
        target: Target,
        name: Name,
        kind: DefinitionKind,
        span: Span,
    ) {
        if let Some(references) = &mut self.walk.references {
            let (frames, sources) = (&self.walk.frames, &self.reader.sources);
            references.define(target, name, kind, Mention { span, frames, sources });
        }
    }

    #[inline(never)]
    fn read_ahead(&mut self, name: Name, within: Span, at: u32) {
        // What could not be read may well have defined it.
        if self.passes.is_diagnosing() && !self.messages.has_gaps() {
            let (reader, statement) = (&self.reader, self.walk.statement);
            let (names, sources, hints) = (&reader.names, &reader.sources, &reader.hints);
            let around = Surroundings {
                names,
                sources,
                cpu: reader.description(),
                statement,
                hints,
                builtin: self.dialect.builtin_for,
            };
            if let Some(fault) = self.symbols.check_defined(name, sources.token(within, at), around)
            {
                self.report(fault, Footing::Values);
            }
        }
        self.symbols.read_ahead(name, &mut self.walk.tape);
    }

    /// What an expression wants of a name, to which `##` appends the `suffix`.
    pub fn ask_name(
        &mut self,
        reference: Reference,
        suffix: &str,
        usage: Usage,
        span: Span,
    ) -> Result<Value> {
        let (wants_value, truth) = (
            matches!(usage, Usage::Value | Usage::Callee | Usage::IndexIn(_)),
            self.dialect.arithmetic.truth,
        );
        if let (NameKind::Parameter(index), "", true) = (reference.kind, suffix, wants_value) {
            return self.in_argument(index, span, Self::value);
        }
        if let Some(value) = self.local_value(reference.name, suffix) {
            return Ok(if wants_value { value } else { Value::fixed(truth) });
        }
        let name = self
            .resolve(reference, suffix, span, if wants_value { Access::Read } else { Access::Ask })?
            .name;
        if wants_value {
            let number = self.read_number(name, span, reference.at);
            return Ok(number.map_or_else(|| self.symbols.peek(name).clone(), Value::Number));
        }
        // A hook that asks by the full name is no use of the symbol.
        if reference.kind != NameKind::Global {
            self.symbols.note_use(name);
            self.note_reference(Target::Symbol(name), span, reference.at);
        }
        let is_defined = match usage {
            Usage::HasValue | Usage::IsIn(_) => {
                let place = self.reader.sources.place(self.walk.statement);
                self.symbols.has_value(name, place, &mut self.walk.tape)
            }
            _ => self.symbols.defined_above(name).is_some(),
        };
        Ok(Value::fixed(if is_defined { truth } else { 0 }))
    }

    /// The name that an expression consists of, with what `##` appends to it.
    pub fn written_name(&mut self, expr: Expr) -> Result<Reference> {
        let (reference, suffix) = self.name_and_suffix(expr)?;
        Ok(Reference { name: self.with_suffix(reference.name, &suffix), ..reference })
    }

    pub fn with_suffix(&mut self, name: Name, suffix: &str) -> Name {
        if suffix.is_empty() { name } else { self.reader.names.join(name, suffix, Name::EMPTY) }
    }

    fn name_and_suffix(&mut self, expr: Expr) -> Result<(Reference, Cow<'static, str>)> {
        match self.reader.code.ops[expr.end as usize - 1] {
            Op::Name { reference, joined: false, usage } => Ok((reference, usage.suffix().into())),
            Op::Name { reference, joined: true, usage } => {
                let suffix = self.value(Expr { end: expr.end - 1, ..expr })?;
                Ok((reference, (self.suffix(&suffix, expr.span)? + usage.suffix()).into()))
            }
            Op::Word(name) => {
                Ok((Reference { kind: NameKind::Plain, name, at: expr.span.start }, "".into()))
            }
            _ => Err(Fault::new(
                expr.span,
                format!("{} is used as a name, but is not one", self.quote(expr.span)),
            )),
        }
    }

    /// The text that `##` appends for a value.
    pub fn suffix(&mut self, value: &Value, span: Span) -> Result<String> {
        let text = match value {
            Value::Text(text) | Value::Characters(text) => text.to_string(),
            Value::Number(number) => {
                self.need_now(value, "the right side of `##`");
                self.walk
                    .tape
                    .pin(*number)
                    .map_or(format!("?{}", self.walk.tick), |it| it.to_string())
            }
            other => return Err(Fault::new(span, format!("`##` cannot append {}", other.kind()))),
        };
        if !text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_?.".contains(&it)) {
            bail!(span, "`##` cannot append {} to a name", quoted(&text));
        }
        Ok(text)
    }

    /// Reports a value that is needed at once, if it is still unknown.
    pub fn need_now(&mut self, value: &Value, what: &str) {
        let (sources, walk) = (&self.reader.sources, &mut self.walk);
        let place = || {
            (
                sources.place(walk.statement),
                walk.frames.outermost_call().map(|it| sources.place(it)),
            )
        };
        let cause = match self.symbols.timing(value.is_unknown(&mut walk.tape), place) {
            Timing::InTime => return,
            Timing::Poisoned if self.messages.has_errors() => return self.messages.note_gap(),
            Timing::Poisoned => None,
            Timing::Late(cause) => cause.map(|it| quoted(self.reader.names.text(it).trim_start())),
        };
        let mut fault = self.fault(format!("{what} must be known here"));
        if let Some(name) = cause {
            fault =
                fault.note(format!("it depends on {name}, which is not defined above this line"));
            fault = fault.help("move that definition up, or use a constant, which may look ahead");
        }
        self.messages.note_gap();
        self.report(fault, Footing::Firm);
    }

    /// The symbol that a statement defines.
    #[inline]
    pub fn resolve_target(&mut self, target: Expr, access: Access) -> Result<Meant> {
        if let Op::Name {
            reference: Reference { kind: NameKind::Plain, name, .. },
            joined: false,
            usage: Usage::Value,
        } = self.reader.code.ops.as_slice()[target.end as usize - 1]
            && self.symbols.scopes().are_names_global()
        {
            return Ok(Meant { name: self.reader.key(name), is_plain: true });
        }
        let (reference, suffix) = self.name_and_suffix(target)?;
        self.resolve(reference, &suffix, target.span, access)
    }

    pub fn resolve(
        &mut self,
        reference: Reference,
        suffix: &str,
        span: Span,
        access: Access,
    ) -> Result<Meant> {
        if let NameKind::Parameter(index) = reference.kind {
            return self.in_argument(index, span, |this, expr| {
                let (inner, inner_suffix) = this.name_and_suffix(expr)?;
                let meant = this.resolve(inner, &(inner_suffix + suffix), expr.span, access)?;
                if access.defines() {
                    this.note_spelling(meant.name, expr.span);
                }
                Ok(meant)
            });
        }
        let name = self.with_suffix(reference.name, suffix);
        let name = self.reader.key(name);
        let name = match reference.kind {
            NameKind::Plain | NameKind::Parameter(_) => {
                self.symbols.find(Sought::Plain(name), access, &mut self.reader.names)
            }
            NameKind::Private => {
                self.symbols.find(Sought::Private(name, None), access, &mut self.reader.names)
            }
            NameKind::Global => name,
            NameKind::Local => {
                let owner = self.procedure(span, reference.at);
                self.reader.names.join(owner, "", name)
            }
            NameKind::Own(kind) => (self.dialect.own_name)(self, name, kind, access, span)?,
            NameKind::Anonymous { direction, is_local } => {
                let owner = is_local.then(|| self.procedure(span, reference.at));
                let token = self.reader.sources.token(span, reference.at);
                self.resolve_anonymous((owner, name), direction, token, access.defines())?
            }
        };
        Ok(Meant { name, is_plain: matches!(reference.kind, NameKind::Plain | NameKind::Global) })
    }

    /// The owner of the local name at offset `at`. The first that has none is reported.
    fn procedure(&mut self, within: Span, at: u32) -> Name {
        self.symbols.scopes().owner().unwrap_or_else(|| {
            if !std::mem::replace(&mut self.walk.has_stray_local, true) {
                let span = self.reader.sources.token(within, at);
                let message = format!("the local name {} is outside any `PROC`", self.quote(span));
                let help = "put the routine between `name PROC` and `ENDP`, or set `auto-proc` to make each label start one";
                self.report(Fault::new(span, message).help(help), Footing::Firm);
            }
            self.symbols.scopes().last_label()
        })
    }

    /// Where anonymous labels have an `owner`, one on the line of a reference never counts.
    fn resolve_anonymous(
        &mut self,
        (owner, name): (Option<Name>, Name),
        direction: Option<Direction>,
        token: Span,
        defines: bool,
    ) -> Result<Name> {
        self.walk.disturb();
        let series = self.reader.names.join(owner.unwrap_or_default(), "#", name);
        let line_index = || self.reader.sources.get(token.source).line_index(token.start as usize);
        let line = owner.map(|_| (self.walk.frames.current().serial, token.source, line_index()));
        let (frames, names) = (&self.walk.frames, &mut self.reader.names);
        let wrong = match (direction, defines) {
            (Some(Direction::Forward), false) => {
                return Ok(self.symbols.anonymous_after(series, line, frames.call_tick(), names));
            }
            (Some(Direction::Backward), false) => {
                let found = self.symbols.anonymous_before(series, line, frames.call_tick());
                let message = || {
                    format!("no label comes before this line for {} to refer to", self.quote(token))
                };
                return found.ok_or_else(|| Fault::new(token, message()));
            }
            (None, true) => {
                let is_running = |call| {
                    self.budget.charge(frames.depth());
                    frames.iter().any(|it| it.binding.is_some_and(|it| it.tick == call))
                };
                let (name, answered) =
                    self.symbols.add_anonymous(series, (line, self.walk.tick), is_running, names);
                for forward in answered {
                    let address = Value::Number(self.walk.tape.address(false));
                    self.define_symbol(forward, Kind::Label, address, token)?;
                }
                return Ok(name);
            }
            (Some(_), true) => "can only refer to a label, not be one",
            (None, false) => "may be defined many times, so a reference must say which way to look",
        };
        let help = "define `@@` or `@1`, and refer to it as `@F` and `@B`, or `@1F` and `@1B`";
        Err(Fault::new(token, format!("{} {wrong}", self.quote(token))).help(help))
    }

    pub fn define_label(&mut self, target: Expr) -> Result<Name> {
        let Meant { name, is_plain } = self.resolve_target(target, Access::DefineLabel)?;
        let kind =
            if self.walk.tape.space() == Space::Offsets { Kind::Constant } else { Kind::Label };
        if is_plain && kind == Kind::Label {
            self.symbols.scopes().pass_label(name);
            if self.options.auto_proc && self.walk.is_top_level() {
                self.symbols.scopes().set_owner(Some(name));
            }
        }
        let address = Value::Number(self.walk.tape.address(false));
        self.define_symbol(name, kind, address, target.span).map(|()| name)
    }

    pub fn define_value(&mut self, target: Expr, how: Definition, value: Value) -> Result<()> {
        self.walk.disturb();
        if let Value::Nothing = value {
            return Err(self.fault("the function returns no value"));
        } else if self.define_local(target, how, &value)? {
            return Ok(());
        }
        let is_assignment = how == Definition::Assignment;
        let name = self
            .resolve_target(target, if is_assignment { Access::Assign } else { Access::Define })?
            .name;
        let is_variable = matches!(self.symbols.defined_above(name), Some((Kind::Variable, _)));
        if is_assignment && !is_variable && self.recursion.is_in_function() {
            let message = format!("{} is not a variable", self.quote(target.span));
            return Err(Fault::new(target.span, message).help("declare it with `VAR`"));
        }
        self.describe_value(&value);
        if how == Definition::Variable || is_assignment && is_variable {
            self.need_now(&value, "the value of a variable");
        }
        let kind = match how {
            Definition::Assignment | Definition::Set if is_variable => {
                self.note_reference(Target::Symbol(name), target.span, target.span.start);
                self.symbols.assign(name, value);
                return Ok(());
            }
            Definition::Constant | Definition::Assignment => Kind::Constant,
            Definition::Variable | Definition::Set => Kind::Variable,
        };
        let help = || {
            is_assignment.then(|| "only a name declared with `VAR` can be assigned again".into())
        };
        self.define_symbol(name, kind, value, target.span).map_err(|it| it.maybe_help(help()))
    }

    /// Shows in the listing the value that the current statement defines.
    pub fn describe_value(&mut self, value: &Value) {
        let tape = &mut self.walk.tape;
        match value {
            _ if !tape.records_lines() || self.recursion.is_in_function() => {}
            Value::Number(number) => tape.describe_number(*number),
            Value::Function(_) | Value::Charmap(_) => tape.describe_line(LineKind::Other),
            other => {
                self.budget.charge(other.weight().min(16) * 16);
                let shown = tape.for_report(|tape| other.show(&self.reader.names, tape));
                tape.describe_line(LineKind::Value(shown.into()));
            }
        }
    }

    #[inline]
    pub fn define_symbol(
        &mut self,
        name: Name,
        kind: Kind,
        value: Value,
        span: Span,
    ) -> Result<()> {
        self.walk.disturb();
        if self.dialect.reserves_words && self.reader.is_register(self.reader.names.folded(name)) {
            let message = format!(
                "{} is a register or condition of the {}",
                self.quote(span),
                self.reader.description().name
            );
            return Err(Fault::new(span, message).help("choose another name for the symbol"));
        }
        if let Some((first_kind, first)) = self.symbols.defined_above(name) {
            let may_restate =
                self.dialect.restates_symbols && ![kind, first_kind].contains(&Kind::Variable);
            return self.define_again(name, may_restate.then(|| [first.clone(), value]), span);
        }
        if self.walk.references.is_some() {
            let kind = match (kind, &value) {
                (_, Value::Function(_)) => DefinitionKind::Function,
                (Kind::Label, _) => DefinitionKind::Label,
                (Kind::Constant, _) => DefinitionKind::Constant,
                (Kind::Variable, _) => DefinitionKind::Variable,
            };
            self.note_definition(Target::Symbol(name), name, kind, span);
        }
        let site = Site { span: Some(span), call: self.walk.frames.outermost_call() };
        self.symbols.define(name, kind, value, site, &mut self.walk.tape);
        Ok(())
    }

    /// Fails, unless there are two `values` that need only be equal.
    #[cold]
    fn define_again(&mut self, name: Name, values: Option<[Value; 2]>, span: Span) -> Result<()> {
        let private_mark = matches!(self.dialect.macros, Macros::Operands).then_some('@');
        let duplicate = |this: &Self| {
            this.symbols.duplicate(
                name,
                span,
                private_mark,
                (&this.reader.names, &this.reader.sources),
            )
        };
        let Some([first, second]) = values else { return Err(duplicate(self)) };
        let same = self.binary(Binary::Equal, &first, &second, span)?;
        let same = self.truth(&same, span)?;
        if self.walk.tape.fails(same) {
            self.report(
                duplicate(self).note("the two values differ"),
                Footing::of_number(same.can_change()),
            );
        }
        Ok(())
    }

    /// Defines the constants that the settings give.
    pub fn define_settings(&mut self) {
        // Of two settings for one name the later wins, as a command line beats a manifest.
        for (name, value) in &self.options.defines {
            let value = match value {
                Define::Number(number) | Define::Written(number, _) => {
                    Value::fixed(self.dialect.arithmetic.wrap(*number))
                }
                Define::Bare => Value::fixed(1),
                Define::Text(text) => Value::Text(text.clone().into()),
            };
            let name = self.reader.names.intern(name);
            let (name, site) = (self.reader.key(name), Site { span: None, call: None });
            match self.symbols.defined_above(name) {
                Some(_) => self.symbols.assign(name, value),
                None => self.symbols.define(name, Kind::Constant, value, site, &mut self.walk.tape),
            }
        }
    }
}
