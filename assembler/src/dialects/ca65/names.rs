//! Reads the names of symbols and scopes, and defines symbols.

use super::study::{Size, study};
use super::symbols::{CHEAP, Linkage, NOBODY, Owner, ROOT, ScopeKind};
use super::{Assembler, Kind, Token, segments};
use crate::extension::units::*;

/// A name, and the owner that the text before it has chosen.
pub struct Path {
    pub name: Token,
    owner: Owner,
    /// Whether outer scopes may have it instead.
    is_plain: bool,
}

impl Path {
    /// Reads `@name`, `name`, `::name` or `outer::inner::name`.
    #[inline(always)]
    pub fn read(a: &mut Assembler) -> Result<Self> {
        if a.token.is(Kind::Cheap) {
            return Ok(Self { owner: a.symbols.stretch, name: a.take()?, is_plain: false });
        }
        let is_plain = !a.eat(Kind::Colons)?;
        let owner = if is_plain { a.symbols.scope } else { ROOT };
        let mut path = Self { name: a.name()?, owner, is_plain };
        while a.eat(Kind::Colons)? {
            a.unit.budget.charge(8);
            let (name, span) = (path.name.name(), path.name.span());
            let owner =
                path.scope(a).unwrap_or_else(|| a.symbols.add_scope(path.owner, name, span));
            if let ScopeKind::Proc(label) = a.symbols.scopes[owner as usize].kind {
                note_use(a, label, path.name);
            }
            path = Self { name: a.name()?, owner, is_plain: false };
        }
        Ok(path)
    }

    /// The scope that it names.
    pub fn scope(&self, a: &Assembler) -> Option<Owner> {
        let seek = |owner| a.symbols.child(owner, self.name.name());
        if self.is_plain { a.symbols.outwards(self.owner, seek) } else { seek(self.owner) }
    }

    /// The nearest symbol that it names, which may be a placeholder.
    pub fn nearest(&self, a: &mut Assembler) -> Option<SymbolId> {
        let seek = |owner| a.symbols.find(owner, self.name.name());
        let id =
            if self.is_plain { a.symbols.outwards(self.owner, seek) } else { seek(self.owner) };
        id.inspect(|&id| note_use(a, id, self.name))
    }
}

/// The symbol of this name in an owner, which gets a placeholder if it has none.
#[inline(always)]
pub fn member(a: &mut Assembler, owner: Owner, name: Token) -> SymbolId {
    match a.symbols.find(owner, name.name()) {
        Some(id) => id,
        None => a.symbols.add(&mut a.unit, owner, name.name(), name.span()),
    }
}

/// Notes a mention of a symbol, if an editor has asked.
#[inline(always)]
pub fn note_use(a: &mut Assembler, id: SymbolId, name: Token) {
    if a.unit.records_references() {
        a.symbols.uses.push((id, name.span()));
    }
}

/// Reads the name of a symbol that is to be defined or used.
#[inline(always)]
pub fn symbol(a: &mut Assembler) -> Result<SymbolId> {
    let path = Path::read(a)?;
    let id = member(a, path.owner, path.name);
    if !path.is_plain && path.owner & CHEAP == 0 && !a.symbols.scopes[path.owner as usize].is_open {
        a.symbols.entry(id).is_fixed = true;
    }
    note_use(a, id, path.name);
    Ok(id)
}

/// Reads the name of a symbol, and gives the term for its value.
#[inline(always)]
pub fn reference(a: &mut Assembler) -> Result<Term> {
    let id = symbol(a)?;
    let assignments = a.symbols.assignments;
    let entry = a.symbols.entry(id);
    (entry.is_used, entry.assignments) = (true, assignments);
    Ok(match (entry.variable, a.unit.symbol(id).meaning) {
        (Some(value), _) => Term::Number(value),
        (_, Meaning::Number(value))
            if entry.is_plain && entry.size as u8 == Size::of(value) as u8 =>
        {
            Term::Number(value)
        }
        _ => Term::Symbol(id),
    })
}

/// Gives the term for the `:+` or `:-` ahead.
pub fn unnamed_reference(a: &mut Assembler) -> Result<Term> {
    let (token, distance) = (a.token, a.token.value as i32 as isize);
    let Some(index) =
        a.symbols.unnamed_count.checked_add_signed(distance - isize::from(distance > 0))
    else {
        bail!(token.span(), "there are not so many unnamed labels above this");
    };
    let id = unnamed(a, index, token.span());
    a.symbols.entry(id).is_used = true;
    a.next()?;
    Ok(Term::Symbol(id))
}

/// Defines the label that the `:` ahead is.
pub fn define_unnamed(a: &mut Assembler) -> Result<()> {
    let span = a.token.span();
    let id = unnamed(a, a.symbols.unnamed_count, span);
    a.symbols.unnamed_count += 1;
    define_label(a, id, span, None)?;
    a.next()
}

fn unnamed(a: &mut Assembler, index: usize, span: Span) -> SymbolId {
    while a.symbols.unnamed.len() <= index {
        let id = a.symbols.add(&mut a.unit, NOBODY, Name::EMPTY, span);
        a.symbols.unnamed.push(id);
    }
    a.symbols.unnamed[index]
}

/// Makes a symbol the label of what comes next, and gives the one that now has its name.
pub fn define_label(
    a: &mut Assembler,
    id: SymbolId,
    span: Span,
    size: Option<Size>,
) -> Result<SymbolId> {
    let id = claim(a, id, span)?;
    a.unit.define_label(id, span);
    let entry = a.symbols.entry(id);
    entry.is_plain = true;
    entry.size = match (size, a.unit.here()) {
        (Some(size), _) => size,
        (_, Term::Number(address)) => Size::of(address),
        _ => segments::current_size(&a.unit),
    };
    Ok(id)
}

/// Runs the `=`, `:=` or `.set` ahead.
pub fn assign(a: &mut Assembler, id: SymbolId, span: Span) -> Result<()> {
    let operator = a.take()?;
    let result = match operator.kind {
        Kind::Set => a.constant().and_then(|value| set(a, id, span, value)),
        _ => a.expression().and_then(|terms| define(a, id, span, terms, operator.is(Kind::Assign))),
    };
    a.symbols.entry(id).is_reported |= result.is_err();
    result
}

fn set(a: &mut Assembler, id: SymbolId, span: Span, value: i64) -> Result<()> {
    let entry = *a.symbols.get(id);
    ensure!(
        matches!(entry.linkage, Linkage::Private),
        span,
        "a variable cannot be imported or exported"
    );
    if entry.variable.is_none() {
        define_number(a, id, span, value)?;
        a.unit.symbol(id).kind = DefinitionKind::Variable;
    }
    a.symbols.assignments = a.symbols.assignments.wrapping_add(1);
    let entry = a.symbols.entry(id);
    (entry.variable, entry.size) = (Some(value), Size::of(value));
    a.unit.describe(LineKind::Number(value));
    Ok(())
}

pub fn define_number(a: &mut Assembler, id: SymbolId, span: Span, value: i64) -> Result<()> {
    let start = a.unit.object.terms.len();
    a.unit.object.terms.push(Term::Number(value));
    define(a, id, span, List::new(start, start + 1), false)
}

/// Makes a symbol stand for the last terms.
pub fn define(
    a: &mut Assembler,
    id: SymbolId,
    span: Span,
    terms: List,
    is_label: bool,
) -> Result<()> {
    let is_plain = terms.len() == 1 && a.plain(a.unit.object.terms[terms.start as usize]).is_some();
    let study = study(a, terms)?;
    let meaning = match (study.constant(), study.address()) {
        (Some(value), _) => Meaning::Number(value),
        (_, Some((fragment, offset))) => Meaning::Address { fragment, offset },
        _ => Meaning::Formula(terms),
    };
    match meaning {
        Meaning::Formula(_) => a.unit.budget.charge(8 * terms.len()),
        _ => a.unit.object.terms.truncate(terms.start as usize),
    }
    if let Meaning::Number(value) = meaning {
        a.unit.describe(LineKind::Number(value));
    }
    let id = claim(a, id, span)?;
    let (entry, symbol) = (a.symbols.entry(id), a.unit.symbol(id));
    (entry.size, entry.is_plain) = (study.size, is_plain);
    (symbol.meaning, symbol.span) = (meaning, Some(span));
    symbol.kind = if is_label { DefinitionKind::Label } else { DefinitionKind::Constant };
    Ok(())
}

/// Marks a symbol as defined, and gives the one that is to get the value.
fn claim(a: &mut Assembler, mut id: SymbolId, span: Span) -> Result<SymbolId> {
    let (entry, Symbol { name, span: first, .. }) = (*a.symbols.get(id), *a.unit.symbol(id));
    let is_cheap = entry.owner & CHEAP != 0;
    if entry.is_defined
        && is_cheap
        && entry.variable.is_none()
        && entry.assignments != a.symbols.assignments
    {
        // Every `.set` ends the life of cheap labels in ca65 2.19, and only a variable's first in
        // later versions. Here the label lives on until its name is wanted again.
        id = a.symbols.add(&mut a.unit, entry.owner, name, span);
    } else if entry.is_defined || entry.is_import() {
        let (what, there) = if entry.is_defined {
            ("defined", "it is first defined here")
        } else {
            ("imported", "it is imported here")
        };
        let fault = Fault::new(span, format!("{} is already {what}", quoted(a.spelling(name))));
        let note = first.is_none().then(|| "a setting defines it".into());
        return Err(fault.maybe_related(first, there).maybe_help(note));
    }
    let assignments = a.symbols.assignments;
    let entry = a.symbols.entry(id);
    (entry.is_defined, entry.assignments) = (true, assignments);
    if !is_cheap {
        a.symbols.stretch = CHEAP | id;
    }
    Ok(id)
}
