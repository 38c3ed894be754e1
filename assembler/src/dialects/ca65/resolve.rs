//! The end of a unit: each placeholder is tied to an outer symbol, is imported, or is an error.

use super::study::Size;
use super::symbols::{CHEAP, Linkage, NOBODY, Owner, ROOT, ScopeKind};
use super::{Assembler, instructions, processor};
use crate::extension::units::*;

pub fn resolve(a: &mut Assembler) {
    if a.symbols.scope != ROOT {
        a.unit.report(Fault::new(a.symbols.current().span, "this scope is never closed"));
    }
    let count = a.unit.object.symbols.len() as SymbolId;
    let (mut targets, mut id) = (Vec::with_capacity(count as usize), 0);
    while id < count {
        targets.push(target(a, id));
        id += 1;
    }
    let (terms, mut at) = (a.unit.object.terms.as_mut_slice(), 0);
    while at < terms.len() {
        if let Term::Symbol(id) = terms[at]
            && let target = targets.as_slice()[id as usize]
            && target != id
        {
            // A variable of an outer scope gives its last value.
            terms[at] = a.symbols.get(target).variable.map_or(Term::Symbol(target), Term::Number);
        }
        at += 1;
    }
    for (id, span) in std::mem::take(&mut a.symbols.uses) {
        a.unit.note_use(targets[id as usize], span);
    }
    instructions::check_near_operands(a);
    if a.unit.options.detail >= Detail::Symbols {
        give_full_names(a);
    }
}

/// The symbol that one turns out to be.
#[inline(always)]
fn target(a: &mut Assembler, id: SymbolId) -> SymbolId {
    let (entry, Symbol { name, span, .. }) = (*a.symbols.get(id), *a.unit.symbol(id));
    if entry.is_defined {
        a.unit.symbol(id).is_exported |= !matches!(entry.linkage, Linkage::Private);
        if entry.is_guessed && matches!(entry.size, Size::ZeroPage) {
            warn_of_guess(a, name, span.unwrap_or_default());
        }
        return id;
    }
    if !entry.is_placeholder() {
        return id;
    }
    let parent = a.symbols.parent(entry.owner).filter(|_| !entry.is_fixed);
    let outer = parent.and_then(|it| a.symbols.definition(it, name));
    let is_export = matches!(entry.linkage, Linkage::Export);
    let mut meaning = Meaning::Own(0);
    match outer {
        Some(outer) => a.unit.symbol(outer).is_exported |= is_export,
        None if a.symbols.auto_imports && !is_export && entry.owner & CHEAP == 0 => return id,
        None if entry.is_used && !entry.is_reported => {
            match processor::constant(a.spelling(name)) {
                Some(value) => meaning = Meaning::Number(value),
                None => a.unit.report(undefined(a, id)),
            }
        }
        None => {}
    }
    let symbol = a.unit.symbol(id);
    (symbol.meaning, symbol.span) = (meaning, None);
    outer.unwrap_or(id)
}

#[cold]
fn warn_of_guess(a: &mut Assembler, name: Name, span: Span) {
    let message = format!(
        "{} is in the zero page, but an instruction above took it to be absolute",
        quoted(a.spelling(name))
    );
    let help = "define it before its first use, or write `z:` or `a:` there";
    a.unit.report(Fault::warning(span, "late-zero-page", message).help(help));
}

#[cold]
fn undefined(a: &Assembler, id: SymbolId) -> Fault {
    let (symbols, all) = (&a.symbols, &a.unit.object.symbols);
    let (owner, Symbol { name, span, .. }) = (symbols.get(id).owner, all[id as usize]);
    let (span, word) = (span.unwrap_or_default(), a.spelling(name));
    let scope =
        symbols.scopes.get(owner as usize).filter(|_| owner != ROOT && symbols.get(id).is_fixed);
    let message = match scope {
        _ if name == Name::EMPTY => "there are not so many unnamed labels below this".into(),
        Some(scope) if scope.kind == ScopeKind::Awaited => {
            format!("there is no scope {}", quoted(a.spelling(scope.name)))
        }
        Some(scope) => {
            format!("the scope {} does not define {}", quoted(a.spelling(scope.name)), quoted(word))
        }
        None => format!("{} is not defined", quoted(word)),
    };
    let call =
        symbols.calls.binary_search_by_key(&id, |it| it.0).ok().map(|it| symbols.calls[it].1);
    let fault = Fault::new(span, message).maybe_related(call, "in this call or repeat");
    if name == Name::EMPTY || !a.unit.hints.affords(8 * all.len()) {
        return fault;
    }
    let defined =
        (0..).zip(all).filter(|it| symbols.get(it.0).is_defined || symbols.get(it.0).is_import());
    match defined.clone().find(|it| it.1.name == name) {
        Some((_, other)) if owner & CHEAP != 0 => fault
            .maybe_related(other.span, "one is defined here")
            .note("a cheap label lives between two definitions of ordinary symbols, `name = value` included"),
        Some((_, other)) => fault.maybe_related(other.span, "another scope defines it here"),
        None => match nearest(word, defined.map(|it| a.spelling(it.1.name))) {
            None if owner & CHEAP == 0 => fault.help("if another unit exports it, `.import` it"),
            guess => fault.suggest(guess),
        },
    }
}

/// Names symbols for reports: `proc.label` and `label@cheap`. An export keeps the linker's name.
fn give_full_names(a: &mut Assembler) {
    let Object { names, symbols, .. } = &mut a.unit.object;
    // Each ends in its separator. That of a nameless scope has a blank, which hides its symbols.
    let mut prefixes = vec![String::new()];
    for scope in &a.symbols.scopes[1..] {
        let name = if scope.name == Name::EMPTY { " " } else { names.text(scope.name) };
        let prefix = format!("{}{name}.", prefixes[scope.parent as usize]);
        a.unit.budget.charge(prefix.len());
        prefixes.push(if a.unit.budget.is_spent() { " ".into() } else { prefix });
    }
    let prefix = |owner: Owner, symbols: &[Symbol], names: &Interner| match owner {
        NOBODY => String::new(),
        _ if owner & CHEAP != 0 => names.text(symbols[(owner & !CHEAP) as usize].name).into(),
        _ => prefixes[owner as usize].clone(),
    };
    for id in 0..symbols.len() {
        let (entry, symbol) = (a.symbols.get(id as SymbolId), symbols[id]);
        if symbol.name == Name::EMPTY {
            symbols[id].name = names.intern(" ");
        } else if entry.is_defined
            && entry.owner != ROOT
            && !symbol.is_exported
            && !a.unit.budget.is_spent()
        {
            let full = prefix(entry.owner, symbols, names) + names.text(symbol.name);
            a.unit.budget.charge(full.len());
            symbols[id].name = names.intern(&full);
        }
    }
    if let Err(fault) = a.unit.spend(0) {
        a.unit.report(fault);
    }
}
