//! Modules and local labels, and what a source can ask about a label.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::rc::Rc;

use super::device::{self, Mapping};
use super::{Lasting, State, integer_in, state};
use crate::extension::{
    Binary, Context, Definition, Expr, Fault, Host, Name, NameKind, Op, Parser, Reference, Result,
    Span, System, Usage, Value, entry,
};

#[derive(Default)]
pub struct Names {
    /// The open modules, each followed by a dot.
    module: String,
    /// The label that local ones belong to.
    owner: Option<Name>,
    /// The full name that was defined last.
    pub last: Name,
    /// The labels that `IFUSED` took to be unused.
    unused: Vec<Name>,
    /// The labels whose page was asked for, each with the answer.
    asked: Vec<(Name, Option<Place>)>,
    measured: Vec<Measured>,
    /// Whether `SIZEOF` or `$$$` has asked about a label for the first time.
    has_new_wish: bool,
    /// Whether some use could not be put down to its label yet.
    has_stand_ins: bool,
    spelling: String,
}

impl Names {
    pub fn measures(&self) -> bool {
        !self.measured.is_empty()
    }
}

/// What is known of labels, from this walk or an earlier one. The vectors go by the full name.
#[derive(Default)]
pub struct Facts {
    used: Vec<bool>,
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
    level: usize,
}

/// Whose sizes end at a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Boundary {
    Local,
    Main,
    /// Those of labels around the current file or macro too.
    All,
}

fn facts(context: &mut Context) -> &mut Facts {
    &mut context.lasting::<Lasting>().labels
}

/// Reads the name of a symbol.
pub fn name(parser: &mut Parser, what: &str) -> Result<Expr> {
    parser.expr_of(|parser| {
        let word = parser.expect_word(what)?;
        parser.emit(own(word.name, word.at));
        Ok(())
    })
}

pub fn own(name: Name, at: usize) -> Op {
    let reference = Reference { kind: NameKind::Own(0), name, at: at as u32 };
    Op::Name { reference, usage: Usage::Value, joined: false }
}

/// An expression for the symbol with this full name.
pub fn symbol(context: &mut Context, name: Name, usage: Usage, span: Span) -> Expr {
    let reference = Reference { kind: NameKind::Global, name, at: span.start };
    context.single(Op::Name { reference, usage, joined: false }, span)
}

/// The name as an expression from [`name`] writes it.
pub fn written(context: &Context, label: Expr) -> Option<Name> {
    match context.code.ops[label.start as usize] {
        Op::Name { reference: Reference { kind: NameKind::Own(_), name, .. }, .. } => Some(name),
        _ => None,
    }
}

pub fn define_constant(host: &mut dyn Host, name: Name, value: Value, span: Span) -> Result<()> {
    let target = symbol(host.context(), name, Usage::Value, span);
    host.define(target, Definition::Constant, value)
}

pub fn joined(context: &mut Context, first: Name, second: &str) -> Name {
    let text = [context.names.text(first), second].concat();
    context.names.intern(&text)
}

/// The full names that a name can stand for, the nearest first. A definition makes the first.
pub fn candidates(context: &mut Context, name: Name) -> Vec<Name> {
    let may_be_private = context.names.text(name).trim_start_matches('!').starts_with('.');
    let serials: Vec<_> =
        context.calls.iter().take_while(|_| may_be_private).map(|it| it.serial).collect();
    let (names, State { names: scope, .. }) = context.names_and_state();
    let written = names.text(name);
    let text = written.strip_prefix('!').unwrap_or(written);
    let (is_global, text) = text.strip_prefix('@').map_or((false, text), |bare| (true, bare));
    let (skipped, is_local) = (written.len() - text.len(), text.starts_with('.'));
    let (mut all, full) = (Vec::with_capacity(4), &mut scope.spelling);
    let mut add = |write_prefix: &dyn Fn(&mut String, &crate::extension::Names)| {
        full.clear();
        write_prefix(full, names);
        full.push_str(&names.text(name)[skipped..]);
        all.push(names.intern(full));
    };
    if is_local {
        for serial in serials.iter().rev() {
            add(&|full, _| _ = write!(full, " {serial}"));
        }
        add(&|full, names| match scope.owner {
            Some(owner) => full.push_str(names.text(owner)),
            None => full.extend([&scope.module, "_"]),
        });
        return all;
    }
    if !is_global && !scope.module.is_empty() {
        add(&|full, _| full.push_str(&scope.module));
    }
    match skipped {
        0 => all.push(name),
        _ => add(&|_, _| {}),
    }
    all
}

pub fn resolve(host: &mut dyn Host, name: Name, defines: bool) -> Name {
    let context = host.context();
    let (first, second) = match *context.names.text(name).as_bytes() {
        [first, second, ..] => (first, second),
        _ => (0, 0),
    };
    let mut full = name;
    if matches!(first, b'.' | b'@' | b'!') || !context.state::<State>().names.module.is_empty() {
        let all = candidates(context, name);
        let length = context.names.text(all[0]).len();
        _ = host.charge(all.len() * (8 + length));
        full = if defines { all[0] } else { host.first_or_stand_in(&all) };
        if !all.contains(&full) {
            note_use(host.context(), all[0]);
            state(host).names.has_stand_ins = true;
        }
    }
    if defines {
        let is_local = first == b'.' || second == b'.' && matches!(first, b'@' | b'!');
        note_definition(host, full, is_local, first != b'!');
    } else {
        note_use(host.context(), full);
    }
    full
}

fn note_use(context: &mut Context, name: Name) {
    *entry(&mut facts(context).used, name) = true;
}

fn note_definition(host: &mut dyn Host, name: Name, is_local: bool, may_own: bool) {
    let names = &mut state(host).names;
    names.last = name;
    if may_own && !is_local {
        names.owner = Some(name);
    }
    note_place(host, name);
    if !facts(host.context()).wanted.is_empty()
        && let Err(fault) = begin_size(host, name, is_local)
    {
        host.complain(fault);
    }
}

/// Notes how memory is paged where a label is defined.
pub fn note_place(host: &mut dyn Host, name: Name) {
    let memory = &state(host).memory;
    let page = memory.displacement.as_ref().and_then(|it| it.page);
    if let Some(mapping) = memory.mapping.clone() {
        *entry(&mut facts(host.context()).places, name) = Some(Place { mapping, page });
    }
}

pub fn load_address(host: &mut dyn Host, span: Span) -> Result<Value> {
    let op = Op::System { which: System::LoadAddress, at: span.start };
    let expr = host.context().single(op, span);
    host.evaluate(expr)
}

/// The hidden symbol that holds one fact about a label.
fn hidden(context: &mut Context, fact: &str, label: Name) -> Name {
    let text = format!(" {fact} {}", context.names.text(label));
    context.names.intern(&text)
}

fn set_fact(host: &mut dyn Host, fact: &str, label: Name, value: Value, span: Span) -> Result<()> {
    let name = hidden(host.context(), fact, label);
    let target = symbol(host.context(), name, Usage::Value, span);
    host.define(target, Definition::Set, value)
}

fn begin_size(host: &mut dyn Host, name: Name, is_local: bool) -> Result<()> {
    let span = host.statement();
    end_sizes(host, if is_local { Boundary::Local } else { Boundary::Main }, span)?;
    if facts(host.context()).wanted.contains(&name) {
        let (start, (calls, files)) = (load_address(host, span)?, host.calls_and_files());
        state(host).names.measured.push(Measured { name, start, is_local, level: calls + files });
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
    if state(host).names.measured.is_empty() {
        return Ok(());
    }
    let (calls, files) = host.calls_and_files();
    let ends = |it: &mut Measured| match boundary {
        _ if it.level != calls + files => it.level > calls + files || boundary == Boundary::All,
        Boundary::Local => it.is_local,
        Boundary::Main | Boundary::All => true,
    };
    while let Some(label) = state(host).names.measured.pop_if(ends) {
        let end = load_address(host, span)?;
        let size = host.apply(Binary::Subtract, &end, &label.start, span)?;
        set_fact(host, "size", label.name, size, span)?;
    }
    Ok(())
}

/// The full name of the label that a built-in function is asked about.
fn asked_label(host: &mut dyn Host, written: &Value, span: Span) -> Result<Name> {
    let written = host.string(written, span)?;
    let name = host.context().names.intern(written);
    let all = candidates(host.context(), name);
    host.charge(all.len() * 16)?;
    Ok(host.first_defined(&all))
}

fn fact(host: &mut dyn Host, fact: &str, label: Name, span: Span) -> Result<Value> {
    let is_new = facts(host.context()).wanted.insert(label);
    state(host).names.has_new_wish |= is_new;
    let name = hidden(host.context(), fact, label);
    let expr = symbol(host.context(), name, Usage::Value, span);
    host.evaluate(expr)
}

/// `EXIST label`.
pub fn exists(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let name = asked_label(host, &arguments[0], span)?;
    let expr = symbol(host.context(), name, Usage::HasValue, span);
    host.evaluate(expr)
}

/// `SIZEOF label`.
pub fn size(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let name = asked_label(host, &arguments[0], span)?;
    match facts(host.context()).sizes.get(&name) {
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
    let place = entry(&mut facts(host.context()).places, name).clone();
    let State { names, memory, .. } = state(host);
    names.asked.push((name, place.clone()));
    memory.lacked_device |= place.is_none();
    place.ok_or_else(|| Fault::new(span, "the label has no page: it is defined without a `DEVICE`"))
}

/// `label EQU value, page`.
pub fn define_with_page(host: &mut dyn Host, arguments: &[Expr], _: Span, _: Span) -> Result<()> {
    let value = host.evaluate(arguments[1])?;
    host.define(arguments[0], Definition::Constant, value)?;
    let page = integer_in(host, arguments[2], "a page", 0, 0x7FFF)?;
    let name = state(host).names.last;
    if let Some(place) = entry(&mut facts(host.context()).places, name) {
        place.page = Some(page);
    }
    Ok(())
}

/// Reads the label of `IFUSED`, which by default is the one before it.
pub fn is_used(parser: &mut Parser) -> Result<bool> {
    let label = match parser.at_end() {
        true => parser.label.and_then(|it| written(parser.context, it)),
        false => Some(parser.expect_word("a label")?.name),
    };
    let name = match label {
        Some(written) => candidates(parser.context, written)[0],
        None => parser.context.state::<State>().names.last,
    };
    if name == Name(0) {
        return Err(parser.expected("a label"));
    }
    let is_used = *entry(&mut facts(parser.context).used, name);
    parser.context.state::<State>().names.unused.extend((!is_used).then_some(name));
    Ok(is_used)
}

pub fn is_stale(context: &mut Context) -> bool {
    let Names { unused, asked, has_new_wish, has_stand_ins, .. } =
        std::mem::take(&mut context.state::<State>().names);
    let Facts { used, places, .. } = facts(context);
    has_new_wish
        || has_stand_ins && !unused.is_empty()
        || unused.into_iter().any(|name| *entry(used, name))
        || asked.into_iter().any(|(name, place)| *entry(places, name) != place)
}

pub fn begin_module(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    /// Every name in a module holds it, so it must stay short.
    const LONGEST: usize = 2000;
    end_sizes(host, Boundary::All, text)?;
    let name = host.context().sources.text(text).to_owned();
    let names = &mut state(host).names;
    if name.contains('.') {
        let fault = Fault::new(text, "the name of a module cannot hold a dot");
        return Err(fault.help("put one `MODULE` inside another"));
    }
    if names.module.len() + name.len() > LONGEST {
        let message = format!("the names of the open modules pass the limit of {LONGEST} bytes");
        return Err(Fault::new(text, message));
    }
    names.module.extend([&name, "."]);
    names.owner = None;
    Ok(())
}

pub fn end_module(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    end_sizes(host, Boundary::Main, text)?;
    let names = &mut state(host).names;
    if names.module.pop().is_none() {
        return Err(Fault::new(text, "`ENDMODULE` has no `MODULE` before it"));
    }
    names.module.truncate(names.module.rfind('.').map_or(0, |at| at + 1));
    names.owner = None;
    Ok(())
}

/// Notes the size of a structure or of an instance.
pub fn note_structure(host: &mut dyn Host, name: Name, size: i64) {
    facts(host.context()).sizes.insert(name, size);
}
