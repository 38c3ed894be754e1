//! From a name as it is written to the full name of its symbol.
//!
//! A full name that starts with a blank is hidden: no source can write it, and no report lists it.

use std::collections::HashMap;
use std::fmt::Write;

use super::anonymous::Series;
use super::frames::FrameKind;
use super::symbols::Kind;
use super::{Evaluator, Mode};
use crate::diagnostic::{Fault, Result, quoted};
use crate::expr::{Expr, Name, NameKind, Op, Reference, Value};
use crate::parse::{List, LocalOwner};
use crate::source::Span;

/// A region whose plain names get a prefix.
pub(super) struct Scope {
    pub prefix: String,
    /// If it does not hold all names defined in it, those that it does.
    pub listed: Option<Vec<Name>>,
    /// The number of frames when it was opened; it ends with the last of them.
    pub frames: usize,
}

#[derive(Default)]
pub(super) struct Scopes {
    pub open: Vec<Scope>,
    /// What `.x` belongs to.
    pub owner: Option<Name>,
    /// What `@x` belongs to outside macros and repeats.
    last_label: Name,
    has_stray_local: bool,
    /// The number of hidden scopes so far in this walk.
    pub serial: u32,
    pub anonymous: HashMap<Name, Series>,
    /// In a macro's argument, the tick of the call.
    pub call_tick: Option<u64>,
    /// Hidden symbols that each wait to become the first of these that is defined.
    stand_ins: HashMap<Vec<Name>, Name>,
    spelling: String,
}

/// What a statement does with a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Define,
    /// Assigns to the variable that reading would find, or else defines.
    Assign,
}

/// The candidates for a name that have been passed over.
#[derive(Default)]
pub(super) struct Search {
    /// The first that is not defined.
    missing: Option<Name>,
    /// The first that is a variable which only a later line sets.
    unset: Option<Name>,
}

impl Search {
    /// What the name means if no candidate is defined.
    pub fn guess(&self) -> Option<Name> {
        self.unset.or(self.missing)
    }
}

impl Scopes {
    pub fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }
}

impl Evaluator<'_, '_> {
    pub fn is_hidden(&self, name: Name) -> bool {
        self.context.names.text(name).starts_with(' ')
    }

    /// The name that is `prefix` followed by `name`.
    pub fn join(&mut self, prefix: std::fmt::Arguments, name: Name) -> Name {
        let spelling = &mut self.scopes.spelling;
        spelling.clear();
        _ = spelling.write_fmt(prefix);
        spelling.push_str(self.context.names.text(name));
        self.work -= 8 + spelling.len() as i64;
        self.context.names.intern(spelling)
    }

    /// The name that is `owner`, `between` and `name`.
    pub fn member(&mut self, owner: Name, between: &str, name: Name) -> Name {
        let (spelling, names) = (&mut self.scopes.spelling, &mut self.context.names);
        spelling.clear();
        spelling.extend([names.text(owner), between, names.text(name)]);
        self.work -= 4 + spelling.len() as i64;
        names.intern(spelling)
    }

    /// The full name that a statement defines, and whether it is written as a plain one.
    #[inline]
    pub fn resolve_target(&mut self, target: Expr, access: Access) -> Result<(Name, bool)> {
        if let Op::Name {
            reference: Reference { kind: NameKind::Plain, name, .. },
            joined: false,
            ..
        } = self.context.code.ops.as_slice()[target.end as usize - 1]
            && self.scopes.open.is_empty()
        {
            return Ok((self.context.key(name), true));
        }
        let (reference, suffix) = self.written_name(target)?;
        self.resolve(reference, &suffix, target.span, access)
    }

    /// The name that an expression consists of, and what `##` appends to it.
    pub fn written_name(&mut self, expr: Expr) -> Result<(Reference, String)> {
        match self.context.code.ops[expr.end as usize - 1] {
            Op::Name { reference, joined: false, .. } => Ok((reference, String::new())),
            Op::Name { reference, joined: true, .. } => {
                let suffix = self.value(Expr { end: expr.end - 1, ..expr })?;
                Ok((reference, self.suffix(&suffix, expr.span)?))
            }
            Op::Word(name) => {
                Ok((Reference { kind: NameKind::Plain, name, at: expr.span.start }, String::new()))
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
                self.messages.is_incomplete |= !self.need_now(value, "the right side of `##`");
                self.pin(*number).map_or(format!("?{}", self.tick), |it| it.to_string())
            }
            other => return Err(Fault::new(span, format!("`##` cannot append {}", other.kind()))),
        };
        if !text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_?.".contains(&it)) {
            return Err(Fault::new(
                span,
                format!("`##` cannot append {} to a name", quoted(&text)),
            ));
        }
        Ok(text)
    }

    /// The full name for a reference, and whether the reference is a plain one.
    pub fn resolve(
        &mut self,
        reference: Reference,
        suffix: &str,
        span: Span,
        access: Access,
    ) -> Result<(Name, bool)> {
        let defines = access != Access::Read;
        if let NameKind::Parameter(index) = reference.kind {
            return self.in_argument(index, span, |this, expr| {
                let (inner, inner_suffix) = this.written_name(expr)?;
                this.resolve(inner, &(inner_suffix + suffix), expr.span, access)
            });
        }
        let name = if suffix.is_empty() {
            reference.name
        } else {
            self.member(reference.name, suffix, Name(0))
        };
        let name = self.context.key(name);
        let full = match reference.kind {
            NameKind::Plain | NameKind::Parameter(_) => {
                return Ok((self.resolve_plain(name, access), true));
            }
            NameKind::Global => return Ok((name, true)),
            NameKind::Local => match self.scopes.owner {
                None if self.dialect.local_owner == LocalOwner::Procedure => {
                    let owner = self.outside_procedure(reference, span);
                    self.member(owner, "", name)
                }
                owner => self.member(owner.unwrap_or_default(), "", name),
            },
            NameKind::Own(kind) => (self.dialect.own_name)(self, name, kind, defines, span)?,
            NameKind::Private => self.resolve_private(name, access),
            NameKind::Anonymous(direction) => {
                let owner = match (self.dialect.local_owner, self.scopes.owner) {
                    (LocalOwner::Procedure, None) => Some(self.outside_procedure(reference, span)),
                    (LocalOwner::Procedure, owner) => owner,
                    _ => None,
                };
                self.resolve_anonymous(owner, (reference, direction), span, defines)?
            }
        };
        Ok((full, false))
    }

    /// Reports the first local name that has no `PROC`, and gives the owner that `auto-proc` would.
    fn outside_procedure(&mut self, reference: Reference, span: Span) -> Name {
        if !std::mem::replace(&mut self.scopes.has_stray_local, true) {
            let span = self.token_span(span, reference.at);
            let message = format!("the local name {} is outside any `PROC`", self.quote(span));
            let help = "put the routine between `name PROC` and `ENDP`, or set `auto-proc` to make each label start one";
            self.report(Fault::new(span, message).help(help));
        }
        self.scopes.last_label
    }

    fn resolve_plain(&mut self, name: Name, access: Access) -> Name {
        let mut search = Search::default();
        for index in (0..self.scopes.open.len()).rev() {
            let scope = &mut self.scopes.open[index];
            self.work -= 1 + scope.listed.as_ref().map_or(0, |it| it.len() as i64 / 16);
            let is_listed = scope.listed.as_ref().map(|listed| listed.contains(&name));
            if is_listed == Some(false) {
                continue;
            }
            let prefix = std::mem::take(&mut scope.prefix);
            let candidate = self.join(format_args!("{prefix}"), name);
            self.scopes.open[index].prefix = prefix;
            if self.is_meant(candidate, access, &mut search) {
                return candidate;
            }
            if is_listed == Some(true) {
                return search.guess().unwrap_or(candidate);
            }
        }
        if search.guess().is_none() || self.is_meant(name, access, &mut search) {
            return name;
        }
        search.guess().unwrap_or(name)
    }

    /// Whether a search for a name ends at this candidate. Reading finds one that is defined above
    /// or below, and the definition of any that it passed over calls for another walk.
    pub fn is_meant(&mut self, candidate: Name, access: Access, search: &mut Search) -> bool {
        let (walk, symbol) = (self.progress.walk, self.symbols.get(candidate));
        let (is_above, is_variable) = (symbol.walk == walk, symbol.kind == Kind::Variable);
        match access {
            Access::Define => return true,
            Access::Assign => {
                search.missing.get_or_insert(candidate);
                return is_above && is_variable;
            }
            Access::Read => {}
        }
        if matches!(symbol.value, Value::Nothing) {
            if search.guess().is_some() {
                symbol.missed_in = walk;
            }
            search.missing.get_or_insert(candidate);
            return false;
        }
        if !is_above {
            self.symbols.presumed.push(candidate);
        }
        if let Some(first) = search.missing {
            self.symbols.get(first).missed_in = walk;
        }
        // Until a scope has set its own variable, it reads the one outside.
        if is_variable && !is_above {
            search.unset.get_or_insert(candidate);
        }
        is_above || !is_variable
    }

    /// In the first walk, a symbol that stands for candidates of which none is defined yet.
    pub fn stand_in(&mut self, candidates: &[Name]) -> Option<Name> {
        let is_missing = |&it: &Name| matches!(self.symbols.get(it).value, Value::Nothing);
        if self.progress.walk > 1
            || self.mode == Mode::Reference
            || candidates.len() < 2
            || !candidates.iter().all(is_missing)
        {
            return None;
        }
        self.scopes.stand_ins.get(candidates).copied().or_else(|| {
            let number = self.scopes.stand_ins.len();
            let name = self.join(format_args!(" ?{number}"), Name(0));
            self.scopes.stand_ins.insert(candidates.into(), name);
            Some(name)
        })
    }

    /// Gives each stand-in the value of the symbol that it turned out to stand for.
    pub fn define_stand_ins(&mut self) {
        for (candidates, name) in std::mem::take(&mut self.scopes.stand_ins) {
            let mut symbols = candidates.iter().map(|it| &self.symbols.table[it.0 as usize]);
            match symbols.find(|it| it.walk == self.progress.walk).cloned() {
                Some(symbol) => *self.symbols.get(name) = symbol,
                None => self.progress.is_stale = true,
            }
        }
    }

    /// A round sees the private names of the body around it; a macro sees only its own.
    fn resolve_private(&mut self, name: Name, access: Access) -> Name {
        let (mut index, mut search) = (self.frame, Search::default());
        loop {
            let frame = &self.frames[index];
            let (serial, is_last, parent) =
                (frame.serial, matches!(frame.kind, FrameKind::Macro(_)), frame.parent);
            let candidate = match frame.kind {
                FrameKind::Macro(_) | FrameKind::Repeat(_) => {
                    self.join(format_args!(" {serial}"), name)
                }
                _ if index > 0 => {
                    index = parent;
                    continue;
                }
                _ => {
                    let label = self.scopes.last_label.0;
                    self.join(format_args!(" {label}:"), name)
                }
            };
            if self.is_meant(candidate, access, &mut search) {
                return candidate;
            }
            if is_last || index == 0 {
                return search.guess().unwrap_or(candidate);
            }
            index = parent;
        }
    }

    /// Notes that a plain label has been defined.
    #[inline]
    pub fn pass_label(&mut self, name: Name) {
        self.scopes.last_label = name;
        if self.dialect.local_owner == LocalOwner::LastLabel
            || self.options.auto_proc && self.is_top_level()
        {
            self.scopes.owner = Some(name);
        }
    }

    /// Notes that a plain constant has been defined.
    pub fn pass_constant(&mut self, name: Name) {
        if self.dialect.local_owner == LocalOwner::LastLabel {
            self.scopes.owner = Some(name);
        }
    }

    /// Ends the `PROC` that `auto-proc` may have begun.
    pub fn end_auto_proc(&mut self) {
        if self.dialect.local_owner == LocalOwner::Procedure && self.is_top_level() {
            self.scopes.owner = None;
        }
    }

    /// Opens a scope that hides the names listed for it, or without a list all that it defines.
    pub fn open_hidden_scope(&mut self, listed: Option<Vec<Name>>) {
        let prefix = format!(" {}:", self.scopes.next_serial());
        self.scopes.open.push(Scope { prefix, listed, frames: self.frames.len() });
    }

    /// Makes names private to the innermost expansion or block.
    pub fn list_local_names(&mut self, names: List) -> Result<()> {
        let in_expansion = !matches!(self.frames[self.frame].kind, FrameKind::File);
        if in_expansion && self.scopes.open.last().is_none_or(|it| it.frames < self.frames.len()) {
            self.open_hidden_scope(Some(Vec::new()));
        }
        let Some(listed) = self.scopes.open.last_mut().and_then(|it| it.listed.as_mut()) else {
            return Err(Fault::new(
                self.statement,
                "local names can be declared only in a macro or a `PROC`",
            ));
        };
        listed.extend_from_slice(&self.context.code.names[names.range()]);
        self.work -= listed.len() as i64;
        Ok(())
    }
}
