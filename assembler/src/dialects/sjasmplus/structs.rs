//! `STRUCT`, and the instances of a structure.

use super::{State, data, device, head, integer_in, names, parse, seen};
use crate::extension::*;

/// The size of the largest structure.
const LARGEST: i64 = 1 << 24;

#[derive(Default)]
pub struct Structs {
    by_name: HashMap<Name, Rc<Structure>>,
    /// The names of structures that are also those of instructions or directives.
    hiding: Vec<Name>,
}

#[derive(Default)]
struct Structure {
    name: Name,
    size: i64,
    /// Each label after a dot, with its place and its offset.
    labels: Vec<((String, Span), i64)>,
    members: Vec<Member>,
}

#[derive(Clone)]
enum Member {
    /// Of so many bits.
    Number(u8, Value),
    Text(Rc<Vec<Value>>),
    /// Of this size. Without a fill it leaves a device's memory as it is.
    Block(i64, Option<Value>),
    /// The members of an inner structure stand between these, as braces may in an instance.
    Open,
    Close,
}

impl Structure {
    /// They are defined at the label of the `instance`, or else where the members name them.
    fn define_labels(
        &self,
        host: &mut dyn Host,
        name: Name,
        base: Value,
        instance: Option<Span>,
    ) -> Result<()> {
        names::facts(host).sizes.insert(name, self.size);
        for ((label, span), offset) in &self.labels {
            let at = instance.unwrap_or(*span);
            host.charge(16 + label.len())?;
            let full = host.reader().names.join(name, label, Name::EMPTY);
            host.note_spelling(full, *span);
            let value = host.apply(Binary::Add, &base, &Value::fixed(*offset), at)?;
            names::note_place(host, full);
            host.define_as(full, Definition::Constant, value, at)?;
        }
        Ok(())
    }

    fn add(&mut self, member: Member) {
        self.size += match &member {
            Member::Number(bits, _) => i64::from(bits / 8),
            Member::Text(bytes) => bytes.len() as i64,
            Member::Block(size, _) => *size,
            Member::Open | Member::Close => 0,
        };
        self.members.push(member);
    }
}

fn find(reader: &mut Reader, name: Name) -> Option<Rc<Structure>> {
    let candidates = names::structure_names(reader, name);
    let structs = &reader.own::<State>().structs;
    candidates.iter().find_map(|it| structs.by_name.get(it)).cloned()
}

/// Whether a word, which would otherwise be this operation, names a structure.
pub fn is_named(reader: &mut Reader, word: Word, operation: Operation) -> bool {
    let may_be = matches!(operation, Operation::None)
        || reader.own::<State>().structs.hiding.contains(&word.name);
    may_be && find(reader, word.name).is_some()
}

pub fn heading(parser: &mut Parser) -> Result<Vec<Expr>> {
    let name = names::name(parser, "the name of a structure")?;
    Ok([name].into_iter().chain(parser.next_expression()?).collect())
}

/// Reads the members up to `ENDS`.
pub fn define(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let mut structure = Structure::default();
    if let Some(&offset) = exprs.get(1) {
        let size = integer_in(host, offset, "the offset", 0, LARGEST)?;
        structure.add(Member::Block(size, None));
    }
    loop {
        let unclosed =
            || Fault::new(text, "this `STRUCT` is never closed").help("end it with `ENDS`");
        let line = host.next_statement().ok_or_else(unclosed)?;
        if parse(host, line, |it| (it.eat_token("ends") || it.eat_token(".ends")) && it.at_end()) {
            break;
        }
        if let Err(fault) = add_line(&mut Cursor { host, rest: line, braces: 0 }, &mut structure) {
            host.complain(fault);
        }
    }
    let reader = host.reader();
    let written = names::written(reader, exprs[0]).unwrap_or_default();
    let name = names::structure_names(reader, written)[0];
    host.define_as(name, Definition::Constant, Value::fixed(structure.size), exprs[0].span)?;
    structure.name = name;
    structure.define_labels(host, name, Value::fixed(0), None)?;
    let reader = host.reader();
    let hides = !matches!(reader.operation(written, reader.names.folded(written)), Operation::None);
    let structs = &mut reader.change_own::<State>().structs;
    structs.hiding.extend((hides && !structs.hiding.contains(&written)).then_some(written));
    structs.by_name.insert(name, Rc::new(structure));
    Ok(())
}

/// The text of a member or of an instance, which goes on over lines while a brace is open.
struct Cursor<'h> {
    host: &'h mut dyn Host,
    rest: Span,
    braces: u32,
}

impl Cursor<'_> {
    fn read<T>(&mut self, read: impl FnOnce(&mut Parser) -> T) -> T {
        parse(self.host, self.rest, |parser| {
            let result = read(parser);
            self.rest.start = parser.at as u32;
            result
        })
    }

    fn eat(&mut self, mark: u8) -> bool {
        let text = self.host.reader().sources.get(self.rest.source).text().as_bytes();
        let next = text[self.rest.start as usize];
        (next == mark || !next.is_ascii_alphanumeric() && !b",{}".contains(&next))
            && self.read(|parser| parser.eat(mark))
    }

    fn open_brace(&mut self) -> bool {
        let is_next = self.eat(b'{');
        self.braces += u32::from(is_next);
        is_next
    }

    fn close_brace(&mut self) -> bool {
        let is_next = self.braces > 0 && self.eat(b'}');
        self.braces -= u32::from(is_next);
        is_next
    }

    fn expect_close(&mut self) -> Result<()> {
        self.refill()?;
        self.read(|parser| parser.expect(b'}')).map(|()| self.braces -= 1)
    }

    fn refill(&mut self) -> Result<()> {
        while self.braces > 0 && self.read(|parser| parser.at_end()) {
            let unclosed = self.read(|parser| parser.expected("`}`"));
            self.rest = self.host.next_statement().ok_or(unclosed)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.read(|it| if it.at_end() { Ok(()) } else { Err(it.expected("no further value")) })
    }

    /// The value that is next, unless it has been left out.
    fn value(&mut self) -> Result<Option<Value>> {
        let is_absent = |it: &Parser| it.at_operand_end() || b"{}".contains(&it.peek());
        let expr = self.read(|it| (!is_absent(it)).then(|| it.expression()).transpose());
        expr?.map(|it| self.host.evaluate(it)).transpose()
    }

    fn size(&mut self, least: i64, most: i64) -> Result<i64> {
        let expr = self.read(|parser| parser.expression())?;
        integer_in(self.host, expr, "the length", least, most)
    }

    fn fill(&mut self) -> Result<Option<Value>> {
        self.read(|it| it.next_expression())?.map(|it| self.host.evaluate(it)).transpose()
    }

    /// The bytes of `{ items }`, if that is next.
    fn text(&mut self, most: usize) -> Result<Vec<Value>> {
        let mut bytes = Vec::new();
        let mut more = self.open_brace();
        while more {
            self.refill()?;
            if self.close_brace() {
                break;
            }
            let item = self.read(data::item)?;
            bytes.extend(data::item_bytes(self.host, &[item], 0, 0)?);
            ensure!(bytes.len() <= most, item.span, "the text has room for only {most} bytes");
            more = self.eat(b',');
            if !more {
                self.expect_close()?;
            }
        }
        Ok(bytes)
    }

    /// Gives `take` each member with the value that the text has for it, or else its default.
    fn initialise(
        &mut self,
        members: &[Member],
        is_instance: bool,
        take: &mut dyn FnMut(&mut dyn Host, Member, Span) -> Result<()>,
    ) -> Result<()> {
        self.open_brace();
        for (index, member) in members.iter().enumerate() {
            self.host.charge(16)?;
            self.refill()?;
            let start = self.rest;
            let (member, may_have_comma) = match member {
                Member::Number(bits, default) => {
                    (Member::Number(*bits, self.value()?.unwrap_or(default.clone())), true)
                }
                Member::Text(default) => {
                    self.host.charge(default.len() * 4)?;
                    let mut bytes = self.text(default.len())?;
                    bytes.extend_from_slice(&default[bytes.len()..]);
                    (Member::Text(Rc::new(bytes)), true)
                }
                Member::Block(..) => (member.clone(), false),
                Member::Open => {
                    self.open_brace();
                    (Member::Open, false)
                }
                Member::Close => (Member::Close, self.close_brace() || is_instance),
            };
            take(self.host, member, start)?;
            if may_have_comma && !matches!(members.get(index + 1), None | Some(Member::Close)) {
                self.eat(b',');
            }
        }
        while self.braces > 0 {
            self.expect_close()?;
        }
        Ok(())
    }
}

fn add_line(cursor: &mut Cursor, structure: &mut Structure) -> Result<()> {
    let line = cursor.rest;
    let label = cursor.read(|parser| {
        let word = head::at_margin(parser).then(|| parser.expect_word("a label")).transpose()?;
        let span = word.map_or(line, |it| parser.span_from(it.at));
        head::eat_colon(parser);
        let name = word.map(|it| parser.reader.names.text(it.name).trim_start_matches('.'));
        Ok(name.map(|it| (format!(".{it}"), span)))
    })?;
    structure.labels.extend(label.clone().map(|it| (it, structure.size)));
    let (kind, name) = cursor.read(|parser| match parser.peek() {
        _ if parser.at_end() => Ok((String::new(), Name::EMPTY)),
        b'#' => {
            let is_double = parser.peek_at(1) == b'#';
            parser.advance(1 + usize::from(is_double));
            Ok((String::from(if is_double { "align" } else { "block" }), Name::EMPTY))
        }
        _ => parser.expect_word("the type of a member").map(|word| {
            let name = if parser.is_mixed_case(word) { word.name } else { word.folded };
            (parser.reader.names.text(name).into(), word.name)
        }),
    })?;
    let mut number = |bits| Ok(Member::Number(bits, cursor.value()?.unwrap_or(Value::fixed(0))));
    let member = match kind.trim_start_matches('.') {
        "" => return Ok(()),
        "byte" | "db" | "defb" => number(8)?,
        "word" | "dw" | "defw" => number(16)?,
        "d24" => number(24)?,
        "dword" | "dd" | "defd" => number(32)?,
        "block" | "ds" | "defs" => Member::Block(cursor.size(0, LARGEST)?, cursor.fill()?),
        "align" => {
            let multiple = cursor.read(|parser| parser.optional_expression())?;
            let size = (-structure.size).rem_euclid(data::alignment(cursor.host, multiple)?);
            Member::Block(size, cursor.fill()?)
        }
        "text" => {
            let length = cursor.size(1, 8192)? as usize;
            cursor.host.charge(length * 4)?;
            let bytes = if cursor.eat(b',') { cursor.text(length)? } else { Vec::new() };
            Member::Text(Rc::new(data::padded(bytes, length)))
        }
        _ => {
            let inner = find(cursor.host.reader(), name);
            let unknown = || Fault::new(line, format!("{} is no type of member", quoted(&kind)));
            add_inner(cursor, structure, &*inner.ok_or_else(unknown)?, label)?
        }
    };
    structure.add(member);
    if structure.size > LARGEST {
        structure.size = 0;
        bail!(line, "the structure passes the limit of {LARGEST} bytes");
    }
    cursor.finish()
}

/// Adds a structure to another, except for the member that closes it.
fn add_inner(
    cursor: &mut Cursor,
    outer: &mut Structure,
    inner: &Structure,
    label: Option<(String, Span)>,
) -> Result<Member> {
    for ((name, span), offset) in &inner.labels {
        cursor.host.charge(32 + name.len())?;
        let full = label.as_ref().map(|it| (format!("{}{name}", it.0), *span));
        outer.labels.extend(full.map(|it| (it, outer.size + offset)));
    }
    outer.add(Member::Open);
    cursor.initialise(&inner.members, false, &mut |_, member, _| {
        outer.add(member);
        Ok(())
    })?;
    Ok(Member::Close)
}

/// `label name values`, or `label name = address`.
pub static INSTANCE: Directive = Directive::new(|parser| {
    let mut exprs = vec![names::name(parser, "a structure")?];
    if parser.eat(b'=') {
        exprs.push(parser.expression()?);
        exprs.extend(parser.label.take());
        return parser.hook(place, &exprs, exprs[1].span);
    }
    exprs.extend(parser.label);
    let values = parser.rest_of_statement();
    parser.hook(emit, &exprs, values)
});

/// A local name has a new owner by now, if the statement has a label.
fn named(host: &mut dyn Host, name: Expr) -> Result<Rc<Structure>> {
    let found = names::written(host.reader(), name).and_then(|it| find(host.reader(), it));
    found.inspect(|it| host.note_use(it.name, name.span)).ok_or_else(|| {
        Fault::new(name.span, "after this label, there is no structure of this local name")
    })
}

fn place(host: &mut dyn Host, Given { exprs, .. }: Given) -> Result<()> {
    let (structure, address) = (named(host, exprs[0])?, host.evaluate(exprs[1])?);
    let Some(&label) = exprs.get(2) else { return Ok(()) };
    host.define(label, Definition::Constant, address.clone())?;
    let name = seen(host).names.last.get();
    structure.define_labels(host, name, address, Some(label.span))
}

fn emit(host: &mut dyn Host, Given { exprs, .. }: Given) -> Result<()> {
    let structure = named(host, exprs[0])?;
    let label = exprs.get(1).filter(|it| names::written(host.reader(), **it).is_some());
    if let Some(label) = label {
        let (name, address) = (seen(host).names.last.get(), host.here());
        structure.define_labels(host, name, address, Some(label.span))?;
    }
    let rest = Span { start: exprs[0].span.end, ..host.statement() };
    let mut cursor = Cursor { host, rest, braces: 0 };
    cursor.initialise(&structure.members, true, &mut emit_member)?;
    cursor.finish()
}

fn emit_member(host: &mut dyn Host, member: Member, span: Span) -> Result<()> {
    match member {
        Member::Number(bits, value) => host.emit(&[value], bits, span),
        Member::Text(bytes) => host.emit(&bytes, 8, span),
        Member::Block(size, Some(fill)) => {
            (0..size).try_for_each(|_| host.emit(std::slice::from_ref(&fill), 8, span))
        }
        Member::Block(size, None) => {
            let count = host.reader().single(Op::Number(size), span);
            let skip = Move::Space { units: 1, is_written: false };
            match device::keeps_memory(host) {
                true => host.relocate(skip, [Some(count), None], span),
                false => host.run(Action::Space { bits: 8, count, value: None }, None, span),
            }
        }
        Member::Open | Member::Close => Ok(()),
    }
}
