//! The directives that open and close scopes, and those that import and export.

use super::study::Size;
use super::symbols::{CHEAP, Linkage, ROOT, ScopeKind};
use super::{Assembler, Kind, Token, names, segments};
use crate::extension::units::*;

/// How deep scopes may nest, since a name is sought through them all.
const DEEPEST: usize = 64;

/// Reads a `:` and an address size, if they follow.
pub fn address_size(a: &mut Assembler) -> Result<Option<Size>> {
    if !a.eat(Kind::Colon)? {
        return Ok(None);
    }
    let (zero_page, absolute, long) =
        (Some(Size::ZeroPage), Some(Size::Absolute), Some(Size::Long));
    a.choice(&[
        ("zp", zero_page),
        ("zeropage", zero_page),
        ("direct", zero_page),
        ("abs", absolute),
        ("absolute", absolute),
        ("near", absolute),
        ("far", Some(Size::Far)),
        ("long", long),
        ("dword", long),
        ("default", None),
    ])
}

/// Reads the name of a scope, if it has one.
pub fn scope_name(a: &mut Assembler) -> Result<Option<Token>> {
    a.token.is(Kind::Name).then(|| a.take()).transpose()
}

pub fn proc(a: &mut Assembler) -> Result<()> {
    let name = a.name()?;
    let (size, id) = (address_size(a)?, names::member(a, a.symbols.scope, name));
    let is_new = names::define_label(a, id, name.span(), size);
    open(a, is_new.is_ok().then_some(name), ScopeKind::Proc(id), size)?;
    segments::begin_measure(a);
    is_new.map(drop)
}

pub fn scope(a: &mut Assembler) -> Result<()> {
    let (name, size) = (scope_name(a)?, address_size(a)?);
    open(a, name, ScopeKind::Scope, size)?;
    segments::begin_measure(a);
    Ok(())
}

/// `.endproc` or `.endscope`
pub fn end_scope(a: &mut Assembler, is_proc: bool) -> Result<()> {
    let label = if let ScopeKind::Proc(id) = a.symbols.current().kind { Some(id) } else { None };
    if a.symbols.scope == ROOT || label.is_some() != is_proc {
        let word = if is_proc { "proc" } else { "scope" };
        let open = (a.symbols.scope != ROOT).then_some(a.symbols.current().span);
        let fault = a.unit.fault(format!("`.end{word}` has no `.{word}` before it"));
        return Err(fault.maybe_related(open, "this is still open"));
    }
    let extent = segments::end_measure(a);
    if let Some(label) = label.filter(|_| extent.is_some()) {
        a.symbols.entry(label).extent = extent;
    }
    close(a, extent);
    Ok(())
}

pub fn open(
    a: &mut Assembler,
    name: Option<Token>,
    kind: ScopeKind,
    size: Option<Size>,
) -> Result<()> {
    let (parent, span) = (a.symbols.scope, name.map_or(a.unit.statement, |it| it.span()));
    if std::iter::successors(Some(parent), |&it| a.symbols.parent(it)).count() > DEEPEST {
        return Err(Fault::fatal(span, format!("scopes nest deeper than the limit of {DEEPEST}")));
    }
    a.unit.spend(32)?;
    let (mut word, mut known) = (Name::EMPTY, None);
    if let Some(name) = name {
        (word, known) = (name.name(), a.symbols.child(parent, name.name()));
        if let Some(first) = known
            .map(|it| &a.symbols.scopes[it as usize])
            .filter(|it| it.kind != ScopeKind::Awaited)
        {
            let fault =
                Fault::new(span, format!("there is already a scope {} here", a.quoted(name)));
            a.unit.report(fault.related(first.span, "it is first opened here"));
        }
    }
    a.symbols.scope = known.unwrap_or_else(|| a.symbols.add_scope(parent, word, span));
    let (size, scope) = (size.unwrap_or(segments::current_size(&a.unit)), a.symbols.current());
    (scope.kind, scope.span, scope.size, scope.is_open) = (kind, span, size, true);
    Ok(())
}

pub fn close(a: &mut Assembler, extent: Option<u32>) {
    if extent.is_some() {
        // ca65 keeps the size in a symbol, whose definition ends the life of cheap labels.
        a.symbols.stretch = CHEAP | a.symbols.add(&mut a.unit, ROOT, Name::EMPTY, Span::default());
    }
    let scope = a.symbols.current();
    (scope.is_open, scope.extent) = (false, extent);
    a.symbols.scope = a.symbols.current().parent;
}

/// `.import`, `.export` or `.global`, with the size that it has unless a name gives one.
pub fn link(a: &mut Assembler, linkage: Linkage, size: Option<Size>) -> Result<()> {
    a.list(|a| declare(a, linkage, size).map(drop))
}

pub fn force_import(a: &mut Assembler) -> Result<()> {
    a.list(|a| {
        let id = declare(a, Linkage::Import, None)?;
        let amount = a.unit.later(Term::Symbol(id));
        let always = a.unit.formula(&[amount, Amount::Known(1)], Term::Binary(Binary::Or));
        a.unit.assert(Amount::Later(always), Severity::Error, String::new());
        Ok(())
    })
}

fn declare(a: &mut Assembler, linkage: Linkage, size: Option<Size>) -> Result<SymbolId> {
    let name = a.name()?;
    let (id, span) = (names::member(a, a.symbols.scope, name), name.span());
    names::note_use(a, id, name);
    let size = address_size(a)?.or(size).unwrap_or(segments::current_size(&a.unit));
    if linkage == Linkage::Export && matches!(a.token.kind, Kind::Equal | Kind::Assign) {
        names::assign(a, id, span)?;
    }
    let (before, first) = (*a.symbols.get(id), a.unit.symbol(id).span);
    let is_sized =
        matches!(before.linkage, Linkage::Import | Linkage::Global) && !before.is_defined;
    let clash = match (linkage, before.linkage) {
        _ if before.variable.is_some() => {
            Some("is a variable, so it cannot be imported or exported")
        }
        (Linkage::Import, _) if before.is_defined => {
            Some("is defined here, so it cannot be imported")
        }
        (Linkage::Import, Linkage::Export) | (Linkage::Export, Linkage::Import) => {
            Some("cannot be both imported and exported")
        }
        (Linkage::Import | Linkage::Global, _) if is_sized && size != before.size => {
            Some("has been declared with another address size")
        }
        _ => None,
    };
    if let Some(clash) = clash {
        let fault = Fault::new(span, format!("{} {clash}", a.quoted(name)));
        return Err(fault.maybe_related(first, "see here"));
    }
    let entry = a.symbols.entry(id);
    if linkage != Linkage::Global || before.linkage == Linkage::Private {
        entry.linkage = linkage;
        entry.is_used |= linkage == Linkage::Export;
        if linkage != Linkage::Export && !entry.is_defined {
            entry.size = size;
        }
    }
    Ok(id)
}
