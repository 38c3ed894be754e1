//! The functions of expressions. Each reads what stands between its parentheses.

use super::expression::Part;
use super::macros::token_list;
use super::names::Path;
use super::processor::mnemonic;
use super::study::study;
use super::symbols::Entry;
use super::{Assembler, Kind, Token};
use crate::extension::units::*;

pub fn part(a: &mut Assembler, part: Part) -> Result<()> {
    a.expression()?;
    a.part(part);
    Ok(())
}

pub fn bank(a: &mut Assembler) -> Result<()> {
    a.expression()?;
    a.unit.object.terms.push(Term::Bank);
    Ok(())
}

/// `.min` and `.max`
pub fn extreme(a: &mut Assembler, op: Binary) -> Result<()> {
    a.expression()?;
    a.expect(Kind::Comma, "`,`")?;
    a.expression()?;
    a.binary(op).map_err(|why| a.unit.fault(why))
}

pub fn is_constant(a: &mut Assembler) -> Result<bool> {
    let terms = a.expression()?;
    let is_constant = study(a, terms)?.constant().is_some();
    a.unit.object.terms.truncate(terms.start as usize);
    Ok(is_constant)
}

fn entry(a: &mut Assembler) -> Result<Option<Entry>> {
    Ok(Path::read(a)?.nearest(a).map(|id| *a.symbols.get(id)))
}

pub fn is_defined(a: &mut Assembler) -> Result<bool> {
    Ok(entry(a)?.is_some_and(|it| it.is_defined))
}

pub fn is_used(a: &mut Assembler) -> Result<bool> {
    Ok(entry(a)?.is_some_and(|it| it.is_used))
}

pub fn is_macro(a: &mut Assembler) -> Result<bool> {
    let name = a.name()?.name();
    Ok(a.macros.is_macro(name))
}

pub fn is_mnemonic(a: &mut Assembler) -> Result<bool> {
    let name = a.name()?.name();
    let is_hidden = a.lexicon.features.ubiquitous_idents && a.macros.is_macro(name);
    Ok(!is_hidden && mnemonic(a, name).is_some())
}

pub fn address_size(a: &mut Assembler) -> Result<i64> {
    let first = a.token;
    let Some(entry) = entry(a)? else { bail!(first.up_to(&a.token), "this is not defined above") };
    Ok(entry.size as i64)
}

pub fn size_of(a: &mut Assembler) -> Result<i64> {
    let path = Path::read(a)?;
    let extent = match (path.scope(a), path.nearest(a)) {
        (Some(scope), _) => a.symbols.scopes[scope as usize].extent,
        (_, symbol) => symbol.and_then(|id| a.symbols.get(id).extent),
    };
    extent.map(i64::from).ok_or_else(|| {
        Fault::new(
            path.name.span(),
            format!("the size of {} is not known here", a.quoted(path.name)),
        )
        .note("a label, a member, or a scope with bytes in it has a size once it has ended")
    })
}

pub fn string_length(a: &mut Assembler) -> Result<i64> {
    let text = a.text()?;
    Ok(a.lexicon.text(text).len() as i64)
}

pub fn string_at(a: &mut Assembler) -> Result<i64> {
    let text = a.text()?;
    a.expect(Kind::Comma, "`,`")?;
    let index =
        a.constant_in(0, a.lexicon.text(text).len() as i64 - 1, "an index in this string")?;
    Ok(a.charmap[a.lexicon.text(text)[index as usize] as usize].into())
}

pub fn token_count(a: &mut Assembler) -> Result<i64> {
    let mut list = a.macros.arguments();
    token_list(a, Kind::Close, &mut list.tokens)?;
    let count = list.tokens.len();
    a.macros.recycle(list);
    Ok(count as i64)
}

/// `.match`, or with `is_exact` `.xmatch`.
pub fn are_alike(a: &mut Assembler, is_exact: bool) -> Result<i64> {
    let mut list = a.macros.arguments();
    token_list(a, Kind::Comma, &mut list.tokens)?;
    let middle = list.tokens.len();
    a.expect(Kind::Comma, "`,`")?;
    token_list(a, Kind::Close, &mut list.tokens)?;
    let (left, right) = list.tokens.split_at(middle);
    let is_alike = |(&one, &other): (&Token, &Token)| match one.kind {
        _ if !other.is(one.kind) => false,
        Kind::Unnamed => true,
        Kind::Name | Kind::Cheap | Kind::Number | Kind::Character | Kind::Text if !is_exact => true,
        Kind::Text => {
            a.unit.budget.charge(a.lexicon.text(one).len() / 64);
            a.lexicon.text(one) == a.lexicon.text(other)
        }
        _ => one.value == other.value,
    };
    let are_alike = left.len() == right.len() && left.iter().zip(right).all(is_alike);
    a.macros.recycle(list);
    Ok(are_alike.into())
}
