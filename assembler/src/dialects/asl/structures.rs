//! `STRUCT` and `UNION`: labels that are offsets, and instances that have them as addresses.

use super::{addresses, change, names, reading, tools};
use crate::extension::*;

/// How deep structures may nest.
const DEEPEST: usize = 64;

#[derive(Default)]
pub struct Structures {
    open: Vec<Open>,
    defined: HashMap<Name, Rc<Structure>>,
    are_dotted: bool,
}

#[derive(Default)]
struct Structure {
    size: i64,
    separator: char,
    /// The names without the structure's own, and the offsets.
    members: Vec<(String, i64)>,
}

struct Open {
    name: Option<Name>,
    /// What the names of its members start with.
    prefix: String,
    is_union: bool,
    start: i64,
    structure: Structure,
}

impl Structures {
    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn defines(&self, name: Name) -> bool {
        self.defined.contains_key(&name)
    }
}

pub fn dotted(host: &mut dyn Host, given: Given) -> Result<()> {
    change(host.reader()).structures.are_dotted = tools::switch(host, given.text)?;
    Ok(())
}

/// Enters a member in the open structures, if there are any, and gives its full name.
pub fn add_member(host: &mut dyn Host, name: Name, offset: i64) -> Result<Name> {
    let reader = host.reader();
    let own = reader.names.text(name).to_owned();
    let open = &mut change(reader).structures.open;
    let full = format!("{}{own}", open.last().map_or("", |it| &it.prefix));
    for outer in open.iter_mut().filter(|it| it.name.is_some()) {
        outer.structure.members.push((full[outer.prefix.len()..].into(), offset - outer.start));
    }
    let (steps, name) = ((open.len() + 1) * (32 + full.len()), reader.names.intern(&full));
    host.charge(steps).map(|()| name)
}

fn define(host: &mut dyn Host, name: Name, value: Value, span: Span) -> Result<()> {
    let target = tools::named(host.reader(), name, names::MEMBER, span);
    host.define(target, Definition::Constant, value)
}

/// The label is a name and no address, so it becomes the action's argument.
pub fn named(parser: &mut Parser, run: Hook) -> Result<Action> {
    let label = parser.label.take();
    tools::custom(parser, run, label.as_slice())
}

pub fn begin<const IS_UNION: bool>(host: &mut dyn Host, given: Given) -> Result<()> {
    let (mut has_prefix, mut is_dotted) = (true, reading(host.reader()).structures.are_dotted);
    for TextArgument { span: option, .. } in host.reader().parse(given.text, tools::arguments) {
        match host.written(option).to_ascii_lowercase().as_str() {
            it @ ("extnames" | "noextnames") => has_prefix = it == "extnames",
            it @ ("dots" | "nodots") => is_dotted = it == "dots",
            _ => {
                bail!(option, "expected `DOTS`, `NODOTS`, `EXTNAMES` or `NOEXTNAMES`");
            }
        }
    }
    let separator = if is_dotted { '.' } else { '_' };
    let mut name = given.exprs.first().map(|&it| host.name_of(it)).transpose()?;
    let open = &reading(host.reader()).structures.open;
    if open.len() == DEEPEST {
        bail!(given.body, "structures nest deeper than the limit of {DEEPEST}");
    }
    let (mut prefix, start) = match open.last().map(|it| it.prefix.clone()) {
        Some(prefix) => (prefix, tools::address(host, given.body)?),
        None if name.is_none() => {
            bail!(given.body, "only a structure inside another can lack a name");
        }
        None => addresses::count_from(host, Some(Value::fixed(0)), given.body)
            .map(|()| Default::default())?,
    };
    if let Some(name) = name.as_mut().filter(|_| reading(host.reader()).structures.is_open()) {
        *name = add_member(host, *name, start)?;
        define(host, *name, Value::fixed(start), given.body)?;
    }
    let reader = host.reader();
    if let Some(name) = name.filter(|_| has_prefix) {
        prefix = format!("{}{separator}", reader.names.text(name));
    }
    let structure = Structure { separator, ..Default::default() };
    let open = Open { name, prefix, is_union: IS_UNION, start, structure };
    change(reader).structures.open.push(open);
    Ok(())
}

/// The argument, if there is one, is the name for the size.
pub fn end(host: &mut dyn Host, Given { text, body, .. }: Given) -> Result<()> {
    let here = tools::address(host, body)?;
    let open = change(host.reader()).structures.open.pop();
    let Some(Open { name, start, mut structure, .. }) = open else {
        bail!(body, "there is no structure here to end");
    };
    structure.size = structure.size.max(here - start);
    let (size, separator) = (structure.size, structure.separator);
    if reading(host.reader()).structures.is_open() {
        addresses::move_to(host, Value::fixed(start + size), body)?;
        end_member(host, body)?;
    } else {
        addresses::count_from(host, None, body)?;
    }
    let Some(name) = name else { return Ok(()) };
    change(host.reader()).structures.defined.insert(name, Rc::new(structure));
    let length = tools::parse(host, text, |parser| {
        let names = &mut parser.reader.names;
        let usual = names.intern(&format!("{}{separator}len", names.text(name)));
        Ok(if parser.sees_word() { parser.word().folded } else { usual })
    })?;
    define(host, length, Value::fixed(size), body)
}

/// In a union, goes back to its start.
fn end_member(host: &mut dyn Host, span: Span) -> Result<()> {
    if !reading(host.reader()).structures.open.last().is_some_and(|it| it.is_union) {
        return Ok(());
    }
    let here = tools::address(host, span)?;
    let Some(union) = change(host.reader()).structures.open.last_mut() else { return Ok(()) };
    union.structure.size = union.structure.size.max(here - union.start);
    let start = Value::fixed(union.start);
    addresses::move_to(host, start, span)
}

pub fn reserve(host: &mut dyn Host, count: Expr) -> Result<()> {
    host.run(Action::Space { bits: 8, count, value: None }, None, count.span)?;
    end_member(host, count.span)
}

/// `label structure [count], [count]`.
pub const INSTANCE: Directive = Directive::new(|parser| {
    parser.need_label()?;
    let word = parser.operation_span();
    let name = parser.reader.names.intern(&parser.slice(word).to_ascii_lowercase());
    let label = parser.label.unwrap_or_default();
    let mut exprs = vec![label, tools::named(parser.reader, name, names::VALUE, word)];
    while parser.peek() == b'[' && exprs.len() < 5 {
        exprs.push(parser.expr_of(|it| it.emit_bracketed(b']'))?);
        tools::next_argument(parser);
    }
    parser.hook(instance, &exprs, word)
});

fn instance(host: &mut dyn Host, Given { exprs, body, .. }: Given) -> Result<()> {
    let (label, name) = (host.name_of(exprs[0])?, host.name_of(exprs[1])?);
    let structure =
        reading(host.reader()).structures.defined.get(&name).cloned().unwrap_or_default();
    let (separator, base) = (structure.separator, host.here());
    // The names of the elements, in the order of their addresses, and their members.
    let mut elements = vec![host.reader().names.text(label).to_owned()];
    for &dimension in &exprs[2..] {
        let count = host.evaluate_integer(dimension)?.unwrap_or(1);
        if !(1..=1 << 16).contains(&count) {
            bail!(dimension.span, "a dimension is 1 to 65536, not {count}");
        }
        host.charge((elements.len() * count as usize).saturating_mul(64 + elements[0].len()))?;
        let inner =
            |outer: &String| (0..count).map(|index| format!("{outer}_{index}")).collect::<Vec<_>>();
        elements = elements.iter().flat_map(inner).collect();
    }
    let is_member = reading(host.reader()).structures.is_open();
    let start = if is_member { tools::address(host, body)? } else { 0 };
    for (index, element) in elements.iter().enumerate() {
        let own = (exprs.len() > 2).then(|| (element.clone(), 0));
        let members =
            structure.members.iter().map(|it| (format!("{element}{separator}{}", it.0), it.1));
        for (name, offset) in own.into_iter().chain(members) {
            let offset = offset.saturating_add(structure.size.saturating_mul(index as i64));
            let name = host.reader().names.intern(&name);
            let name = add_member(host, name, start.saturating_add(offset))?;
            let address = host.apply(Binary::Add, &base, &Value::fixed(offset), body)?;
            define(host, name, address, exprs[0].span)?;
        }
    }
    let size = Value::fixed(structure.size.saturating_mul(elements.len() as i64));
    let size = host.reader().constant(size, body);
    reserve(host, size)
}
