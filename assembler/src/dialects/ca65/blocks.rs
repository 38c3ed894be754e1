//! `.struct`, `.union` and `.enum`, whose lines are members and not statements.

use super::declarations::{close, open, scope_name};
use super::keywords::{KEYWORDS, Role};
use super::names::{self, Path};
use super::symbols::ScopeKind;
use super::{Assembler, Kind, conditions, macros};
use crate::extension::units::*;

/// The largest offset, and the largest size.
const LARGEST: i64 = 0xFF_FFFF;

#[derive(Clone)]
pub struct Block {
    /// The keyword that closes it.
    closer: Kind,
    span: Span,
    is_named: bool,
    /// The member of the block around it that it is.
    member: Option<SymbolId>,
    /// What the next member gets. In an enumeration it is added to the base.
    offset: i64,
    base: Vec<Term>,
    size: i64,
}

/// Opens a block that this keyword closes.
pub fn begin(a: &mut Assembler, closer: Kind) -> Result<i64> {
    let name = scope_name(a)?;
    if name.is_some() {
        open(
            a,
            name,
            if closer == Kind::EndEnum { ScopeKind::Enum } else { ScopeKind::Struct },
            None,
        )?;
    }
    a.unit.spend(32)?;
    let offset = a.blocks.last().filter(|_| name.is_none()).map_or(0, |it| it.offset);
    let (span, is_named) = (a.unit.statement, name.is_some());
    a.blocks.push(Block {
        closer,
        span,
        is_named,
        member: None,
        offset,
        base: Vec::new(),
        size: 0,
    });
    Ok(0)
}

/// Runs a line of the innermost block.
pub fn member(a: &mut Assembler) -> Result<()> {
    let (depth, token) = (a.blocks.len(), a.token);
    let Block { closer, offset, .. } = a.blocks[depth - 1];
    let symbol = match token.kind {
        _ if token.ends_line() => return Ok(()),
        _ if token.is_conditional() => return conditions::conditional(a),
        _ if token.is(closer) => return end(a),
        Kind::Name if a.macros.is_macro(token.name()) => return macros::call(a),
        _ if closer == Kind::EndEnum => return enumerate(a),
        Kind::Name => {
            let id = names::member(a, a.symbols.scope, token);
            names::define_number(a, id, token.span(), offset)?;
            a.next()?;
            Some(id)
        }
        _ => None,
    };
    let size = match (a.token.kind, KEYWORDS.get(a.token.value as usize).map(|it| &it.1)) {
        (Kind::Keyword, Some(Role::Data(item))) => {
            a.next().and_then(|()| times(a, item.size().into()))?
        }
        (Kind::Keyword, Some(Role::Member(_, size))) => a.next().and_then(|()| size(a))?,
        _ => return Err(a.expected("what a member holds, such as `.byte`, `.res` or `.tag`")),
    };
    match a.blocks.get_mut(depth) {
        Some(inner) => inner.member = symbol,
        None => grow(a, symbol, size)?,
    }
    Ok(())
}

/// A size, multiplied by the count that may follow.
pub fn times(a: &mut Assembler, size: i64) -> Result<i64> {
    Ok(size * if a.token.ends_line() { 1 } else { a.constant_in(1, LARGEST, "a count")? })
}

/// `.org` in a structure.
pub fn move_to(a: &mut Assembler) -> Result<i64> {
    let offset = a.constant_in(0, LARGEST, "an offset")?;
    a.blocks.last_mut().into_iter().for_each(|it| it.offset = offset);
    Ok(0)
}

/// Reads the name of a structure, and gives its size.
pub fn tag(a: &mut Assembler) -> Result<i64> {
    let path = Path::read(a)?;
    let scope = path.scope(a).map(|it| &a.symbols.scopes[it as usize]);
    let Some(size) = scope.filter(|it| it.kind == ScopeKind::Struct).and_then(|it| it.extent)
    else {
        bail!(
            path.name.span(),
            "{} is no structure or union that has ended above",
            a.quoted(path.name)
        );
    };
    Ok(size.into())
}

fn grow(a: &mut Assembler, member: Option<SymbolId>, size: i64) -> Result<()> {
    let Some(block) = a.blocks.last_mut() else { return Ok(()) };
    ensure!(
        block.size + size <= LARGEST || block.closer == Kind::EndUnion && size <= LARGEST,
        a.unit.fault(format!("the structure passes the limit of {LARGEST} bytes"))
    );
    match block.closer {
        Kind::EndUnion => block.size = block.size.max(size),
        _ => (block.offset, block.size) = (block.offset + size, block.size + size),
    }
    member.into_iter().for_each(|id| a.symbols.entry(id).extent = Some(size as u32));
    Ok(())
}

fn end(a: &mut Assembler) -> Result<()> {
    if let Some(block) = a.blocks.pop() {
        if block.is_named {
            close(a, (block.closer != Kind::EndEnum).then_some(block.size as u32));
        }
        grow(a, block.member, block.size)?;
    }
    a.next()
}

fn enumerate(a: &mut Assembler) -> Result<()> {
    let (name, last) = (a.name()?, a.blocks.len() - 1);
    let (id, start) = (names::member(a, a.symbols.scope, name), a.unit.object.terms.len());
    let is_given = a.eat(Kind::Equal)?;
    if is_given {
        let terms = a.expression()?;
        let is_zero = terms.len() == 1 && a.plain(a.unit.object.terms[start]) == Some(0);
        a.blocks[last].base =
            if is_zero { Vec::new() } else { a.unit.object.terms[start..].to_vec() };
        a.blocks[last].offset = 0;
    }
    let (block, terms) = (&mut a.blocks[last], &mut a.unit.object.terms);
    if !is_given {
        // The sum is not worked out here, since ca65 lets it keep the size of the base.
        terms.extend_from_slice(&block.base);
        terms.push(Term::Number(block.offset));
        terms.extend((!block.base.is_empty()).then_some(Term::Binary(Binary::Add)));
    }
    block.offset += 1;
    names::define(a, id, name.span(), a.terms_from(start as u32), false)
}

/// Reports the blocks that the unit has left open.
pub fn check_closed(a: &mut Assembler) {
    while let Some(block) = a.blocks.pop() {
        a.unit.report(Fault::new(block.span, "this is never closed"));
        if block.is_named {
            close(a, None);
        }
    }
}
