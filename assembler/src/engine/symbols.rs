//! The symbol table, and the defining of labels, constants and variables.

use std::collections::HashMap;

use super::Evaluator;
use super::look_ahead::Ahead;
use super::scopes::Access;
use super::tape::Formula;
use crate::Define;
use crate::diagnostic::{Diagnostic, Fault, Result, quoted};
use crate::expr::{Binary, Cell, Expr, Name, Number, Value};
use crate::layout::Space;
use crate::parse::Definition;
use crate::source::{Place, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Label,
    Constant,
    Variable,
}

#[derive(Clone)]
pub(super) struct Symbol {
    /// [`Value::Nothing`] if it has never been defined.
    pub value: Value,
    pub kind: Kind,
    /// Whether its value from an earlier walk depended on an address or a later symbol.
    pub could_change: bool,
    /// The walk that last defined it, and its index among that walk's definitions.
    pub walk: u32,
    pub definition: u32,
    /// The last walk that read it above its definition, and the cell that stood for it there.
    pub read_in: u32,
    pub ahead: Cell,
    /// The last walk that relied on its having no value.
    pub missed_in: u32,
    /// If it has no value yet, the symbol that it waits for.
    pub waits_for: Name,
    /// The last walk that referred to it.
    pub used_in: u32,
    /// Whether its value rests on a question that found some name undefined.
    pub rests_on_question: bool,
}

/// Where a symbol was defined.
pub(super) struct Defined {
    pub name: Name,
    /// Nothing if a setting defined it.
    pub span: Option<Span>,
    /// The outermost macro call or repeat around it, or else an empty span.
    pub call: Span,
    pub is_code: bool,
}

#[derive(Default)]
pub(super) struct Symbols {
    /// By the index of the full name.
    pub table: Vec<Symbol>,
    /// The definitions of this walk, and the first of them that no instruction or data follows yet.
    pub defined: Vec<Defined>,
    pub unfollowed: usize,
    pub ahead: Vec<Ahead>,
    /// The names that this walk took to exist because the one before defined them.
    pub presumed: Vec<Name>,
    /// The statements that needed a value at once and had none, each with the name that was missing.
    pub too_early: HashMap<(Place, Place), Name>,
    /// The cells to work out between passes, each after those that it depends on.
    pub order: Vec<Cell>,
    /// The symbol without a value that was read last.
    pub last_unknown: Name,
    /// For each finished walk, a hash of where its labels were.
    pub layouts: Vec<u64>,
}

impl Symbols {
    #[inline(always)]
    pub fn get(&mut self, name: Name) -> &mut Symbol {
        if name.0 as usize >= self.table.len() {
            self.grow(name);
        }
        &mut self.table.as_mut_slice()[name.0 as usize]
    }

    #[cold]
    fn grow(&mut self, name: Name) {
        let unset = Symbol {
            value: Value::Nothing,
            kind: Kind::Constant,
            could_change: false,
            walk: 0,
            definition: 0,
            read_in: 0,
            ahead: Cell(0),
            missed_in: 0,
            waits_for: Name(0),
            used_in: 0,
            rests_on_question: false,
        };
        self.table.resize(name.0 as usize + 64, unset);
    }

    /// Notes what follows the latest labels.
    #[inline(always)]
    pub fn follow(&mut self, is_code: bool) {
        while self.unfollowed < self.defined.len() {
            self.defined[self.unfollowed].is_code = is_code;
            self.unfollowed += 1;
        }
    }
}

impl Evaluator<'_, '_> {
    /// The value of the symbol with this full name, which is written at offset `at` in `within`.
    pub fn read(&mut self, name: Name, within: Span, at: u32) -> Value {
        match self.read_number(name, within, at) {
            Some(number) => Value::Number(number),
            None => self.symbols.get(name).value.clone(),
        }
    }

    /// The same, unless it is of another type.
    #[inline(always)]
    pub fn read_number(&mut self, name: Name, within: Span, at: u32) -> Option<Number> {
        let (walk, mut symbol) = (self.progress.walk, self.symbols.get(name));
        if symbol.walk != walk && symbol.read_in != walk {
            self.first_read_ahead(name, within, at);
            symbol = self.symbols.get(name);
        }
        symbol.used_in = walk;
        if symbol.rests_on_question && symbol.walk == walk {
            self.defaults.ask_again(name);
        }
        let mut number = match symbol.value {
            Value::Number(number) => number,
            Value::Nothing => Number::UNKNOWN,
            _ => return None,
        };
        if symbol.walk != walk {
            (number.cell, number.looks_ahead) = (symbol.ahead, true);
        }
        if !number.known {
            self.symbols.last_unknown = name;
        }
        Some(number)
    }

    pub fn define_label(&mut self, target: Expr) -> Result<Name> {
        let (name, is_plain) = self.resolve_target(target, Access::Define)?;
        let is_offset = self.layout.current.space == Space::Offsets;
        let address = Value::Number(self.address(false));
        if is_plain && !is_offset {
            self.pass_label(name);
        }
        self.define_symbol(
            name,
            if is_offset { Kind::Constant } else { Kind::Label },
            address,
            target.span,
        )?;
        Ok(name)
    }

    pub fn define_value(&mut self, target: Expr, how: Definition, value: Value) -> Result<()> {
        if let Value::Nothing = value {
            return Err(Fault::new(self.statement, "the function returns no value"));
        }
        if self.frames[self.frame].locals.is_some() && self.define_local(target, how, &value)? {
            return Ok(());
        }
        let access = if how == Definition::Assignment { Access::Assign } else { Access::Define };
        let (name, is_plain) = self.resolve_target(target, access)?;
        let symbol = self.symbols.get(name);
        let is_variable = symbol.kind == Kind::Variable && symbol.walk == self.progress.walk;
        let kind = match how {
            Definition::Assignment if !is_variable && self.calls.active > 0 => {
                let message = format!("{} is not a variable", self.quote(target.span));
                return Err(Fault::new(target.span, message).help("declare it with `VAR`"));
            }
            Definition::Constant => Kind::Constant,
            Definition::Assignment if !is_variable => Kind::Constant,
            _ => Kind::Variable,
        };
        if is_plain && kind == Kind::Constant {
            self.pass_constant(name);
        }
        if self.records.is_on {
            self.records.set_value(&value, &self.context.names, self.calls.active);
            self.work -= value.weight().min(16) as i64 * 16;
        }
        let is_known = kind != Kind::Variable || self.need_now(&value, "the value of a variable");
        if is_variable && matches!(how, Definition::Assignment | Definition::Set) {
            self.symbols.get(name).value = value;
        } else {
            let is_assignment = how == Definition::Assignment;
            let help = is_assignment
                .then(|| "only a name declared with `VAR` can be assigned again".into());
            self.define_symbol(name, kind, value, target.span).map_err(|it| it.maybe_help(help))?;
        }
        self.symbols.get(name).rests_on_question = self.defaults.note_value(name);
        self.messages.is_incomplete |= !is_known;
        Ok(())
    }

    /// Fails, unless the syntax lets a second definition give a symbol the value that it has.
    #[cold]
    fn define_again(&mut self, name: Name, kind: Kind, value: &Value, span: Span) -> Result<()> {
        let Symbol { value: first, kind: first_kind, .. } = self.symbols.get(name).clone();
        if !self.dialect.restates_symbols || [kind, first_kind].contains(&Kind::Variable) {
            return Err(self.duplicate(name, span));
        }
        let same = self.binary(Binary::Equal, &first, value, span)?;
        let same = self.truth(&same, span)?;
        if self.fails(same) {
            let fault = self.duplicate(name, span).note("the two values differ");
            self.report_in_last_pass(fault, same.can_change());
        }
        Ok(())
    }

    /// Reports a value that is still unknown where the native language needs it at once. Later
    /// walks know the value, so they go by whether what was missing is now defined above.
    pub fn need_now(&mut self, value: &Value, what: &str) -> bool {
        if !self.dialect.visible_passes || !value.is_unknown() && self.symbols.too_early.is_empty()
        {
            return true;
        }
        let (sources, call) = (&self.context.sources, self.frames[self.frame].outermost_call);
        let place = (sources.place(self.statement), sources.place(call));
        if value.is_unknown() {
            let cause = self.first_cause(self.symbols.last_unknown);
            self.symbols.too_early.insert(place, cause);
        }
        match self.symbols.too_early.get(&place).copied() {
            Some(cause)
                if value.is_unknown() || self.symbols.get(cause).walk != self.progress.walk =>
            {
                self.report_unknown(what, cause);
                false
            }
            _ => true,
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
        if self.dialect.reserves_words && self.context.is_register(self.context.names.folded(name))
        {
            let cpu = &self.context.description().name;
            let message = format!("{} is a register or condition of the {cpu}", self.quote(span));
            return Err(Fault::new(span, message).help("choose another name for the symbol"));
        }
        if self.symbols.get(name).walk == self.progress.walk {
            return self.define_again(name, kind, &value, span);
        }
        // A name for an address is a label in effect, as in `entry equ $`.
        self.layout.out.is_entry |= matches!(value, Value::Number(number)
            if matches!(self.tape.slot(number.cell).formula, Formula::Address(_)));
        let call = self.frames.as_slice()[self.frame].outermost_call;
        self.enter_symbol(Defined { name, span: Some(span), call, is_code: false }, kind, value);
        Ok(())
    }

    #[inline(always)]
    fn enter_symbol(&mut self, defined: Defined, kind: Kind, value: Value) {
        let (walk, index) = (self.progress.walk, self.symbols.defined.len() as u32);
        let waits_for = self.symbols.last_unknown;
        let symbol = self.symbols.get(defined.name);
        let was_unknown = std::mem::replace(&mut symbol.value, value).is_unknown();
        (symbol.kind, symbol.walk, symbol.definition, symbol.waits_for) =
            (kind, walk, index, waits_for);
        symbol.rests_on_question = false;
        self.progress.is_stale |= symbol.missed_in == walk;
        if self.defaults.has_questions() {
            self.answer_questions(defined.name, was_unknown);
        }
        self.symbols.defined.push(defined);
        self.work -= super::tape::STEP_COST;
    }

    #[cold]
    fn duplicate(&mut self, name: Name, span: Span) -> Fault {
        let index = self.symbols.get(name).definition as usize;
        let first = &self.symbols.defined[index];
        let full = self.context.names.text(name);
        let shown = if self.is_hidden(name) { self.quote(span) } else { quoted(full) };
        let written = self.context.sources.text(span);
        let shown = if written.eq_ignore_ascii_case(full) { quoted(written) } else { shown };
        let fault = Fault::new(span, format!("{shown} is defined twice"));
        let Some(first_span) = first.span else {
            return fault
                .note("it is also defined by a setting (`defines` or `-D`)")
                .help("to give it a default, define it inside `IFNDEF`");
        };
        let sources = &self.context.sources;
        let first_written = sources.text(first_span);
        if sources.file_line(first_span) != sources.file_line(span)
            || first_span.start != span.start
        {
            let differs = first_written != written && first_written.eq_ignore_ascii_case(written);
            let fault = fault.related(first_span, "the first definition is here");
            return if differs {
                fault.note("letter case does not tell names apart")
            } else {
                fault
            };
        }
        if first.call.range().is_empty() {
            return fault.help("the file is included twice; guard it with `IFNDEF`");
        }
        let help = format!("to give each expansion a label of its own, call it `@{written}`");
        fault
            .related(first.call, "this expansion defined it first")
            .maybe_help(self.dialect.visible_passes.then_some(help))
    }

    /// Defines the constants that the settings give.
    pub fn define_settings(&mut self) {
        for (name, value) in &self.options.defines {
            let value = match value {
                Define::Number(number) => Value::fixed(self.dialect.arithmetic.wrap(*number)),
                Define::Text(text) => Value::Text(text.clone().into()),
            };
            let name = self.context.names.intern(name);
            let defined = Defined {
                name: self.context.key(name),
                span: None,
                call: Span::default(),
                is_code: false,
            };
            // Of two settings for one name the later wins, as a command line beats a manifest.
            match self.symbols.get(defined.name) {
                symbol if symbol.walk == self.progress.walk => symbol.value = value,
                _ => self.enter_symbol(defined, Kind::Constant, value),
            }
        }
    }

    /// The reason why a setting cannot define this name, if there is one.
    pub fn bad_define(&self, name: &str) -> Option<Diagnostic> {
        let is_part = |c: char| c.is_ascii_alphanumeric() || "_?.@$".contains(c);
        let words = &self.context.description().words;
        let is_word = |it: &crate::cpu::Word| {
            it.kind != crate::cpu::WordKind::Keyword && it.name.eq_ignore_ascii_case(name)
        };
        let why = if name.is_empty()
            || name.starts_with(|c: char| c.is_ascii_digit())
            || !name.chars().all(is_part)
        {
            "it is not a name"
        } else if self.dialect.reserves_words && words.iter().any(is_word) {
            "it is a register or condition"
        } else {
            return None;
        };
        Some(Diagnostic::error(format!("cannot define {}: {why}", quoted(name))))
    }

    /// The text of a span, as a message quotes it.
    pub fn quote(&self, span: Span) -> String {
        quoted(self.context.sources.text(span))
    }
}
