//! `SECTION`: nested scopes for symbols and macros. The symbol `x` of section `s` is `s::x`.

use super::{macros, names, state, tools};
use crate::extension::*;

/// How deep sections may nest.
const DEEPEST: usize = 64;

pub struct Section {
    pub name: Name,
    scope: ScopeId,
    /// How many macros there were before it.
    macros: u32,
    /// The names that `GLOBAL` also gives to an outer section.
    global: Vec<Declared>,
}

/// A name, and the level of the section that it is declared for: 0 is outside all.
struct Declared {
    name: Name,
    level: usize,
    span: Span,
}

fn scope_at(host: &mut dyn Host, level: usize) -> ScopeId {
    state(host).sections[..level].last().map_or(ScopeId::GLOBAL, |it| it.scope)
}

/// The level of the open section with this name, which may also be empty or `PARENTn`.
fn level_of(host: &mut dyn Host, name: Name, span: Span) -> Result<usize> {
    let (text, sections) = (host.reader().names.text(name).to_owned(), &state(host).sections);
    let level = match text.strip_prefix("parent").map(str::as_bytes) {
        Some([]) => sections.len().checked_sub(1),
        Some([digit @ b'0'..=b'9']) => sections.len().checked_sub((digit - b'0').into()),
        _ if text.is_empty() => Some(0),
        _ => sections.iter().rposition(|it| it.name == name).map(|index| index + 1),
    };
    level.ok_or_else(|| Fault::new(span, format!("no section {} is open here", quoted(&text))))
}

pub fn qualified(host: &mut dyn Host, written: Name, span: Span) -> Result<Name> {
    let written = host.reader().names.text(written).to_owned();
    let (name, section) = written.split_once('[').unwrap_or_default();
    let [name, section] = [name, section].map(|it| host.reader().names.intern(it));
    let scope = level_of(host, section, span).map(|it| scope_at(host, it))?;
    Ok(host.find(Sought::Member(scope, name), Access::Read))
}

fn section_name(parser: &mut Parser) -> Result<Name> {
    Ok(parser.expect_word("the name of the section")?.folded)
}

pub fn begin(host: &mut dyn Host, given: Given) -> Result<()> {
    let (name, level) = (tools::parse(host, given.text, section_name)?, state(host).sections.len());
    ensure!(level != DEEPEST, given.text, "sections nest deeper than the limit of {DEEPEST}");
    let (outer, prefix) =
        (scope_at(host, level), host.reader().names.join(name, "::", Name::EMPTY));
    let prefix = host.find(Sought::Member(outer, prefix), Access::Define);
    let (scope, macros) = (host.scopes().add_module(outer, prefix), host.reader().macro_count());
    host.scopes().enter_module(scope);
    state(host).sections.push(Section { name, scope, macros, global: Vec::new() });
    Ok(())
}

pub fn end(host: &mut dyn Host, Given { text, body, .. }: Given) -> Result<()> {
    let closed = tools::parse(host, text, |parser| {
        (!parser.at_end()).then(|| section_name(parser)).transpose()
    })?;
    let Some(section) = state(host).sections.last_mut() else {
        bail!(body, "`ENDSECTION` has no `SECTION` before it");
    };
    let (name, first_macro) = (section.name, section.macros);
    let exported =
        std::mem::take(&mut section.global).into_iter().try_for_each(|it| export(host, it));
    state(host).sections.pop();
    let outer = state(host).sections.last().map_or(ScopeId::GLOBAL, |it| it.scope);
    host.scopes().enter_module(outer);
    macros::forget_from(host.reader(), first_macro);
    if closed.is_some_and(|it| it != name) {
        let open = quoted(host.reader().names.text(name));
        bail!(text, "the section that is open here is {open}");
    }
    exported
}

/// Defines `section_name` at an outer level, as a copy of `name`.
fn export(host: &mut dyn Host, Declared { name, level, span }: Declared) -> Result<()> {
    let symbol = tools::named(host.reader(), name, names::VALUE, span);
    let (value, scope) = (host.evaluate(symbol)?, scope_at(host, level));
    let path: Vec<Name> = state(host).sections[level..].iter().map(|it| it.name).collect();
    let name =
        path.into_iter().rfold(name, |rest, section| host.reader().names.join(section, "_", rest));
    let name = host.find(Sought::Member(scope, name), Access::Define);
    host.define_as(name, Definition::Constant, value, span)
}

/// Reads a list of `name` or `name:section`.
fn declared(host: &mut dyn Host, text: Span) -> Result<Vec<Declared>> {
    let written = tools::parse(host, text, |parser| {
        tools::list(parser, |parser| {
            let word = parser.expect_word("a name")?;
            let outer = if parser.eat(b':') { section_name(parser)? } else { Name::EMPTY };
            Ok((word.folded, outer, parser.span_from(word.at)))
        })
    })?;
    let declare = |(name, outer, span)| {
        let (level, open) = (level_of(host, outer, span)?, state(host).sections.len());
        ensure!(open > 0, span, "a name can be declared only inside a `SECTION`");
        Ok(Declared { name, level, span })
    };
    written.into_iter().map(declare).collect()
}

pub fn public(host: &mut dyn Host, given: Given) -> Result<()> {
    for Declared { name, level, .. } in declared(host, given.text)? {
        let scope = scope_at(host, level);
        host.scopes().hand_over(name, scope);
    }
    Ok(())
}

pub fn global(host: &mut dyn Host, given: Given) -> Result<()> {
    let mut names = declared(host, given.text)?;
    state(host).sections.last_mut().into_iter().for_each(|it| it.global.append(&mut names));
    Ok(())
}

/// A section's own symbol is always preferred, so `FORWARD` has nothing to change.
pub fn forward(host: &mut dyn Host, given: Given) -> Result<()> {
    declared(host, given.text).map(drop)
}
