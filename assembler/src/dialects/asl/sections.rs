//! `SECTION`: nested scopes for symbols and macros. The symbol `x` of section `s` is `s::x`.

use std::collections::HashMap;
use std::rc::Rc;

use super::{macros, names, state, tools};
use crate::extension::{
    Context, Definition, Expr, Fault, Host, Name, Parser, Result, Span, quoted,
};

/// How deep sections may nest.
const DEEPEST: usize = 64;

pub struct Section {
    pub name: Name,
    prefix: Rc<str>,
    /// How many macros there were before it.
    macros: usize,
    /// For the names that `PUBLIC` hands to an outer section, the level of that: 0 is global.
    public: HashMap<Name, usize>,
    /// The names that `GLOBAL` also gives to an outer section.
    global: Vec<(Name, usize, Span)>,
}

/// The full name of a symbol of the section at a level.
fn at_level(context: &mut Context, level: usize, name: Name) -> Name {
    match level.checked_sub(1).map(|index| state(context).sections[index].prefix.clone()) {
        Some(prefix) => names::prefixed(context, prefix, name),
        None => name,
    }
}

/// The full name that a definition here has.
pub fn place(context: &mut Context, name: Name) -> Name {
    let sections = &state(context).sections;
    let Some(section) = sections.last() else { return name };
    let level = section.public.get(&name).copied().unwrap_or(sections.len());
    at_level(context, level, name)
}

/// Adds the symbols that a name may mean here, the nearest first.
pub fn add_candidates(context: &mut Context, name: Name, candidates: &mut Vec<Name>) {
    let mut level = state(context).sections.len();
    while level > 0 {
        let public = state(context).sections[level - 1].public.get(&name).copied();
        if public.is_none_or(|it| it == level) {
            candidates.push(at_level(context, level, name));
        }
        level -= 1;
    }
    candidates.push(name);
}

/// The level of the open section with this name, which may also be empty or `PARENTn`.
fn level_of(context: &mut Context, name: &str, span: Span) -> Result<usize> {
    let (interned, sections) = (context.names.intern(name), &state(context).sections);
    let level = match name.strip_prefix("parent").map(str::as_bytes) {
        Some([]) => sections.len().checked_sub(1),
        Some([digit @ b'0'..=b'9']) => sections.len().checked_sub((digit - b'0').into()),
        _ if name.is_empty() => Some(0),
        _ => sections.iter().rposition(|it| it.name == interned).map(|index| index + 1),
    };
    level.ok_or_else(|| Fault::new(span, format!("no section {} is open here", quoted(name))))
}

pub fn qualified(context: &mut Context, written: Name, span: Span) -> Result<Name> {
    let written = context.names.text(written).to_owned();
    let (name, section) = written.split_once('[').unwrap_or_default();
    let (level, name) = (level_of(context, section, span)?, context.names.intern(name));
    Ok(at_level(context, level, name))
}

fn section_name(parser: &mut Parser) -> Result<Name> {
    Ok(parser.expect_word("the name of the section")?.folded)
}

pub fn begin(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    let name = tools::parse(host, text, section_name)?;
    let context = host.context();
    let (own, macros) = (context.names.text(name).to_owned(), context.macros.len());
    let sections = &mut state(context).sections;
    if sections.len() == DEEPEST {
        return Err(Fault::new(text, format!("sections nest deeper than the limit of {DEEPEST}")));
    }
    let prefix = format!("{}{own}::", sections.last().map_or("", |it| &it.prefix)).into();
    sections.push(Section { name, prefix, macros, public: HashMap::new(), global: Vec::new() });
    context.epoch += 1;
    Ok(())
}

pub fn end(host: &mut dyn Host, _: &[Expr], text: Span, statement: Span) -> Result<()> {
    let given = tools::parse(host, text, |parser| {
        if parser.at_end() { Ok(None) } else { section_name(parser).map(Some) }
    })?;
    let Some(section) = state(host.context()).sections.last_mut() else {
        return Err(Fault::new(statement, "`ENDSECTION` has no `SECTION` before it"));
    };
    let (name, first_macro) = (section.name, section.macros);
    let global = std::mem::take(&mut section.global);
    let exported = global.into_iter().try_for_each(|it| export(host, it));
    state(host.context()).sections.pop();
    macros::hide_from(host, first_macro)?;
    if given.is_some_and(|it| it != name) {
        let open = quoted(host.context().names.text(name));
        return Err(Fault::new(text, format!("the section that is open here is {open}")));
    }
    exported
}

/// Defines `section_name` at an outer level, as a copy of `name`.
fn export(host: &mut dyn Host, (name, level, span): (Name, usize, Span)) -> Result<()> {
    let symbol = tools::named(host.context(), name, names::VALUE, span);
    let value = host.evaluate(symbol)?;
    let context = host.context();
    let inner = state(context).sections.split_off(level);
    let path: String = inner.iter().flat_map(|it| [context.names.text(it.name), "_"]).collect();
    let name = names::prefixed(context, path, name);
    let copy = tools::named(context, name, names::VALUE, span);
    let defined = host.define(copy, Definition::Constant, value);
    state(host.context()).sections.extend(inner);
    defined
}

/// Reads a list of `name` or `name:section`, and gives each to `declare` with its section's level.
fn declare(
    host: &mut dyn Host,
    text: Span,
    declare: fn(&mut Section, Name, usize, Span),
) -> Result<()> {
    tools::parse(host, text, |parser| {
        loop {
            let word = parser.expect_word("a name")?;
            let outer = if parser.eat(b':') { section_name(parser)? } else { Name(0) };
            let (outer, span) =
                (parser.context.names.text(outer).to_owned(), parser.span_from(word.at));
            let level = level_of(parser.context, &outer, span)?;
            let Some(section) = state(parser.context).sections.last_mut() else {
                return Err(Fault::new(span, "a name can be declared only inside a `SECTION`"));
            };
            declare(section, word.folded, level, span);
            if !tools::next_argument(parser) {
                return Ok(());
            }
        }
    })
}

pub fn public(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    declare(host, text, |section, name, level, _| _ = section.public.insert(name, level))
}

pub fn global(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    declare(host, text, |section, name, level, span| section.global.push((name, level, span)))
}

/// A section's own symbol is always preferred, so `FORWARD` has nothing to change.
pub fn forward(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    declare(host, text, |_, _, _, _| {})
}
