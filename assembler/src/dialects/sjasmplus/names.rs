//! Modules and local labels, and what a source can ask about a label.

use std::cell::Cell;

use super::device::{self, Mapping};
use super::{State, integer_in, operands, seen, state};
use crate::extension::*;

#[derive(Default)]
pub struct Names {
    /// For each open module, its full name with a dot after it, and its scope.
    modules: Vec<(Name, ScopeId)>,
    /// The label that local ones belong to, and the full name that was defined last. No instruction
    /// is read by these, and no other statement is remembered, so they change within an epoch.
    owner: Cell<Option<Name>>,
    pub last: Cell<Name>,
    /// The labels that `IFUSED` took to be unused.
    unused: Vec<Name>,
    /// The labels whose page was asked for, each with the answer.
    asked: Vec<(Name, Option<Place>)>,
    measured: Vec<Measured>,
    /// Whether `SIZEOF` or `$$$` has asked about a label for the first time.
    has_new_wish: bool,
}

impl Names {
    fn module(&self) -> (Name, ScopeId) {
        self.modules.last().copied().unwrap_or_default()
    }

    pub fn measures(&self) -> bool {
        !self.measured.is_empty()
    }
}

/// What is known of labels, from this walk or an earlier one. `places` goes by the full name.
#[derive(Default)]
pub struct Facts {
    places: Vec<Option<Place>>,
    /// The labels that get hidden symbols for their size and for where they are stored.
    wanted: HashSet<Name>,
    /// The sizes of structures and of their instances.
    pub sizes: HashMap<Name, i64>,
}

/// What the page of a label follows from.
#[derive(Clone, PartialEq)]
struct Place {
    mapping: Rc<Mapping>,
    page: Option<i64>,
}

/// A label whose size is being counted.
struct Measured {
    name: Name,
    start: Value,
    is_local: bool,
    /// The number of files and macro calls around it.
    level: u32,
}

/// Whose sizes end at a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Boundary {
    Local,
    Main,
    /// Those of labels around the current file or macro too.
    All,
}

pub fn facts(host: &mut dyn Host) -> &mut Facts {
    host.lasting().get_mut()
}

/// Reads the name of a symbol.
pub fn name(parser: &mut Parser, what: &str) -> Result<Expr> {
    let word = parser.expect_word(what)?;
    Ok(parser.reader.single(own(word), parser.span_from(word.at)))
}

pub fn own(word: Word) -> Op {
    name_op(NameKind::Own(0), word.name, word.at)
}

/// The name as an expression from [`name`] writes it.
pub fn written(reader: &Reader, label: Expr) -> Option<Name> {
    match reader.code.ops[label.start as usize] {
        Op::Name { reference: Reference { kind: NameKind::Own(_), name, .. }, .. } => Some(name),
        _ => None,
    }
}

/// Where a name is sought, and whether it is local.
fn sought(reader: &mut Reader, written: Name) -> (Sought, bool) {
    let text = reader.names.text(written);
    if !text.starts_with(['.', '@', '!']) {
        return (Sought::Plain(written), false);
    }
    let text = text.strip_prefix('!').unwrap_or(text);
    let (is_global, bare) = text.strip_prefix('@').map_or((false, text), |bare| (true, bare));
    let (is_local, name) = (bare.starts_with('.'), reader.names.intern(&String::from(bare)));
    let scope = &reader.own::<State>().names;
    let outside = match scope.owner.get() {
        _ if !is_local => name,
        Some(owner) => reader.names.join(owner, "", name),
        None => reader.names.join(scope.module().0, "_", name),
    };
    let sought = match (is_global, is_local) {
        (true, _) => Sought::Member(ScopeId::GLOBAL, outside),
        (false, true) => Sought::Private(name, Some(outside)),
        (false, false) => Sought::Plain(name),
    };
    (sought, is_local)
}

/// The full name that a name stands for.
pub fn find(host: &mut dyn Host, written: Name, access: Access) -> Name {
    let sought = sought(host.reader(), written).0;
    host.find(sought, access)
}

/// The full names that the name of a structure can stand for, the nearest first.
pub fn structure_names(reader: &mut Reader, written: Name) -> [Name; 2] {
    match sought(reader, written).0 {
        Sought::Plain(name) => {
            [reader.names.join(reader.own::<State>().names.module().0, "", name), name]
        }
        Sought::Member(_, name) | Sought::Private(_, Some(name)) | Sought::Private(name, None) => {
            [name; 2]
        }
    }
}

pub fn resolve(host: &mut dyn Host, written: Name, access: Access) -> Name {
    let (sought, is_local) = sought(host.reader(), written);
    let full = host.find(sought, access);
    if access.defines() {
        let may_own = !host.reader().names.text(written).starts_with('!');
        note_definition(host, full, is_local, may_own);
    }
    full
}

fn note_definition(host: &mut dyn Host, name: Name, is_local: bool, may_own: bool) {
    let names = &seen(host).names;
    names.last.set(name);
    if may_own && !is_local {
        names.owner.set(Some(name));
    }
    note_place(host, name);
    if !facts(host).wanted.is_empty()
        && let Err(fault) = begin_size(host, name, is_local)
    {
        host.complain(fault);
    }
}

/// Notes how memory is paged where a label is defined.
pub fn note_place(host: &mut dyn Host, name: Name) {
    let memory = &seen(host).memory;
    let page = memory.displacement.as_ref().and_then(|it| it.page);
    if let Some(mapping) = memory.mapping.clone() {
        *entry(&mut facts(host).places, name) = Some(Place { mapping, page });
    }
}

/// The hidden symbol that holds one fact about a label.
fn hidden(reader: &mut Reader, fact: &str, label: Name) -> Name {
    let text = format!(" {fact} {}", reader.names.text(label));
    reader.names.intern(&text)
}

fn set_fact(host: &mut dyn Host, fact: &str, label: Name, value: Value, span: Span) -> Result<()> {
    let name = hidden(host.reader(), fact, label);
    host.define_as(name, Definition::Set, value, span)
}

fn level(host: &dyn Host) -> u32 {
    host.nesting().calls + host.nesting().files
}

fn begin_size(host: &mut dyn Host, name: Name, is_local: bool) -> Result<()> {
    let span = host.statement();
    end_sizes(host, if is_local { Boundary::Local } else { Boundary::Main }, span)?;
    if facts(host).wanted.contains(&name) {
        let (start, level) = (host.load_address(), level(host));
        state(host).names.measured.push(Measured { name, start, is_local, level });
        let address = device::stored_address(host, span)?;
        set_fact(host, "address", name, address, span)?;
    }
    Ok(())
}

/// Whether the text between two statements holds a `::` outside its comments.
pub fn has_boundary(gap: &str) -> bool {
    gap.lines().any(|line| line.split([';', '/']).next().is_some_and(|it| it.contains("::")))
}

pub fn end_sizes(host: &mut dyn Host, boundary: Boundary, span: Span) -> Result<()> {
    if seen(host).names.measured.is_empty() {
        return Ok(());
    }
    let level = level(host);
    let ends = |it: &mut Measured| match boundary {
        _ if it.level != level => it.level > level || boundary == Boundary::All,
        Boundary::Local => it.is_local,
        Boundary::Main | Boundary::All => true,
    };
    while let Some(label) = state(host).names.measured.pop_if(ends) {
        let end = host.load_address();
        let size = host.apply(Binary::Subtract, &end, &label.start, span)?;
        set_fact(host, "size", label.name, size, span)?;
    }
    Ok(())
}

/// The full name of the label that a built-in function is asked about.
fn asked_label(host: &mut dyn Host, written: &Value, span: Span) -> Result<Name> {
    let name = host.reader().names.intern(written.as_str(span)?);
    Ok(find(host, name, Access::Ask))
}

fn fact(host: &mut dyn Host, fact: &str, label: Name, span: Span) -> Result<Value> {
    let is_new = facts(host).wanted.insert(label);
    state(host).names.has_new_wish |= is_new;
    let name = hidden(host.reader(), fact, label);
    let expr = host.reader().symbol(name, Usage::Value, span);
    host.evaluate(expr)
}

/// `EXIST label`.
pub fn exists(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let name = asked_label(host, &arguments[0], span)?;
    let expr = host.reader().symbol(name, Usage::HasValue, span);
    host.evaluate(expr)
}

/// `SIZEOF label`.
pub fn size(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let name = asked_label(host, &arguments[0], span)?;
    match facts(host).sizes.get(&name) {
        Some(&size) => Ok(Value::fixed(size)),
        None => fact(host, "size", name, span),
    }
}

/// `$$$label`.
pub fn stored_address(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let name = asked_label(host, &arguments[0], span)?;
    fact(host, "address", name, span)
}

/// `$$label`.
pub fn page(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let (place, address) = (place(host, &arguments[0], span)?, host.integer(&arguments[1], span)?);
    let page = place.page.or_else(|| place.mapping.page_at(address.unwrap_or(0)));
    page.map(Value::fixed)
        .ok_or_else(|| Fault::new(span, "the label is outside the device's memory"))
}

/// `$$$$label`.
pub fn stored_page(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let address = stored_address(host, arguments, span)?;
    let (place, address) = (place(host, &arguments[0], span)?, host.integer(&address, span)?);
    Ok(address.and_then(|it| place.mapping.page_at(it)).map_or(Value::UNKNOWN, Value::fixed))
}

fn place(host: &mut dyn Host, written: &Value, span: Span) -> Result<Place> {
    let name = asked_label(host, written, span)?;
    device::mapping(host, span)?;
    let place = entry(&mut facts(host).places, name).clone();
    let State { names, memory, .. } = state(host);
    names.asked.push((name, place.clone()));
    memory.lacked_device |= place.is_none();
    place.ok_or_else(|| Fault::new(span, "the label has no page: it is defined without a `DEVICE`"))
}

/// `label EQU value, page`.
pub fn define_with_page(host: &mut dyn Host, Given { exprs, .. }: Given) -> Result<()> {
    let value = host.evaluate(exprs[1])?;
    host.define(exprs[0], Definition::Constant, value)?;
    let page = integer_in(host, exprs[2], "a page", 0, 0x7FFF)?;
    let name = seen(host).names.last.get();
    if let Some(place) = entry(&mut facts(host).places, name) {
        place.page = Some(page);
    }
    Ok(())
}

/// Reads the label of `IFUSED`, which by default is the one before it.
pub fn emit_is_used(parser: &mut Parser) -> Result<()> {
    let (start, before) = (parser.at, parser.label.and_then(|it| written(parser.reader, it)));
    let label = if parser.at_end() { before } else { Some(parser.expect_word("a label")?.name) };
    if label.is_none() && parser.reader.own::<State>().names.last.get() == Name::EMPTY {
        return Err(parser.expected("a label"));
    }
    parser.emit_constant(label.map_or(Value::Nothing, Value::Word));
    operands::emit_builtin(parser, "ifused", start);
    Ok(())
}

/// Whether a label is used, above or below.
pub fn is_used(host: &mut dyn Host, arguments: &[Value], _: Span) -> Result<Value> {
    let name = match arguments[0] {
        Value::Word(written) => find(host, written, Access::Define),
        _ => seen(host).names.last.get(),
    };
    let is_used = host.last_use(name) != LastUse::Never;
    state(host).names.unused.extend((!is_used).then_some(name));
    Ok(Value::fixed(is_used.into()))
}

pub fn is_stale(host: &mut dyn Host) -> bool {
    let Names { unused, asked, has_new_wish, .. } = std::mem::take(&mut state(host).names);
    has_new_wish
        || unused.into_iter().any(|name| host.last_use(name) != LastUse::Never)
        || asked.into_iter().any(|(name, place)| *entry(&mut facts(host).places, name) != place)
}

pub fn begin_module(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    /// Every name in a module holds it, so it must stay short.
    const LONGEST: usize = 2000;
    end_sizes(host, Boundary::All, text)?;
    let name = host.written(text).to_owned();
    let outer = seen(host).names.module().0;
    let prefix = host.reader().names.join(outer, &format!("{name}."), Name::EMPTY);
    if name.contains('.') {
        let fault = Fault::new(text, "the name of a module cannot hold a dot");
        return Err(fault.help("put one `MODULE` inside another"));
    }
    if host.reader().names.text(prefix).len() > LONGEST + 1 {
        bail!(text, "the names of the open modules pass the limit of {LONGEST} bytes");
    }
    // The modules around it are not searched.
    let (scope, names) =
        (host.scopes().add_module(ScopeId::GLOBAL, prefix), &mut state(host).names);
    names.modules.push((prefix, scope));
    enter_last_module(host);
    Ok(())
}

pub fn end_module(host: &mut dyn Host, given: Given) -> Result<()> {
    end_sizes(host, Boundary::Main, given.text)?;
    let stray = || Fault::new(given.text, "`ENDMODULE` has no `MODULE` before it");
    state(host).names.modules.pop().map(|_| enter_last_module(host)).ok_or_else(stray)
}

fn enter_last_module(host: &mut dyn Host) {
    let names = &mut state(host).names;
    names.owner.set(None);
    let scope = names.module().1;
    host.scopes().enter_module(scope);
}
