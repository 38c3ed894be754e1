//! `.macro`, `.define` and `.repeat`, whose bodies are tokens.

use super::processor::mnemonic;
use super::{Assembler, Kind, Token};
use crate::extension::units::*;

/// The most parameters, and the most `.local` names, of one macro.
const MOST_NAMES: usize = 255;

pub struct Macro {
    name: Token,
    parameters: usize,
    locals: Vec<Token>,
    body: Rc<[Token]>,
    text: Span,
    is_define: bool,
    /// Whether a `.define` can open or close a conditional.
    has_conditional: bool,
}

#[derive(Clone, Default)]
pub struct Macros {
    by_name: Vec<Option<Rc<Macro>>>,
    /// By name, whether it is a `.define`. It is asked of every name.
    defines: Vec<bool>,
    /// How many `.local` names calls have made.
    local_count: u32,
    spare: Vec<Arguments>,
    spelling: Vec<u8>,
}

/// Lists of tokens. In a call, the names that stand for its `.local`s come first.
#[derive(Clone, Default)]
pub struct Arguments {
    pub tokens: Vec<Token>,
    ends: Vec<usize>,
    locals: usize,
}

impl Arguments {
    /// Adds what a token of the body stands for to a line, and gives the steps that this takes.
    #[inline(always)]
    pub fn replace(&self, token: Token, line: &mut Vec<Token>) -> usize {
        let (index, ends, tokens) =
            (token.value as usize, self.ends.as_slice(), self.tokens.as_slice());
        match token.kind {
            Kind::Parameter if index < ends.len() => {
                let start = if index == 0 { self.locals } else { ends[index - 1] };
                let mut at = start;
                while at < ends[index] {
                    line.push(tokens[at]);
                    at += 1;
                }
                return (ends[index] - start) / 2;
            }
            Kind::Parameter => {}
            Kind::Private => line.push(token.with(tokens[index].kind, tokens[index].value)),
            Kind::ParamCount => line.push(token.with(Kind::Number, ends.len() as u32)),
            _ => line.push(token),
        }
        0
    }
}

impl Macros {
    #[inline(always)]
    pub fn is_define(&self, name: Name) -> bool {
        let defines = self.defines.as_slice();
        (name.0 as usize) < defines.len() && defines[name.0 as usize]
    }

    #[inline(always)]
    pub fn is_macro(&self, name: Name) -> bool {
        self.get(name).is_some_and(|it| !it.is_define)
    }

    /// Whether a name must be replaced even where it is skipped.
    #[inline(always)]
    pub fn hides_conditional(&self, name: Name) -> bool {
        self.is_define(name) && self.get(name).is_some_and(|it| it.has_conditional)
    }

    #[inline(always)]
    fn get(&self, name: Name) -> Option<&Rc<Macro>> {
        self.by_name.get(name.0 as usize)?.as_ref()
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.by_name.iter().flatten().map(|it| it.name.name())
    }

    /// An empty list, which has room if one has been given back.
    #[inline]
    pub fn arguments(&mut self) -> Arguments {
        self.spare.pop().unwrap_or_default()
    }

    #[inline]
    pub fn recycle(&mut self, mut arguments: Arguments) {
        arguments.tokens.clear();
        arguments.ends.clear();
        arguments.locals = 0;
        self.spare.push(arguments);
    }
}

/// Reads tokens up to one of the kind `end` or the end of the line, or else all between braces.
#[inline]
pub fn token_list(a: &mut Assembler, end: Kind, tokens: &mut Vec<Token>) -> Result<()> {
    let (first, before) = (a.token, tokens.len());
    let end = if a.eat(Kind::OpenBrace)? { Kind::CloseBrace } else { end };
    while !a.token.is(end) && !a.token.ends_line() {
        tokens.push(a.token);
        a.next()?;
    }
    a.unit.spend(tokens.len() - before)?;
    let is_closed = !first.is(Kind::OpenBrace) || a.eat(Kind::CloseBrace)?;
    ensure!(is_closed, first.span(), "this `{{` has no `}}` on its line");
    Ok(())
}

/// `.macro`
pub fn record_macro(a: &mut Assembler) -> Result<()> {
    a.input.is_recording = true;
    let (name, mut parameters) = (a.name()?, Vec::new());
    while a.token.is(Kind::Name) {
        add_name(a, &mut parameters)?;
        if !a.eat(Kind::Comma)? {
            break;
        }
    }
    a.end_line()?;
    let (header, mut body, mut locals, mut is_define_line) =
        (a.token, Vec::new(), Vec::new(), false);
    loop {
        let token = record(a, &body, ".endmacro")?;
        match token.kind {
            Kind::EndMacro if !is_define_line => break,
            Kind::Local => {
                a.next()?;
                a.list(|a| add_name(a, &mut locals))?;
                a.end_line()?;
                continue;
            }
            Kind::Define | Kind::Newline => is_define_line = token.is(Kind::Define),
            _ => {}
        }
        body.push(token);
    }
    let text = end_body(a, header)?;
    if !a.lexicon.features.ubiquitous_idents && mnemonic(a, name.name()).is_some() {
        let fault = Fault::new(name.span(), format!("{} is an instruction", a.quoted(name)));
        return Err(fault.help("`.feature ubiquitous_idents` lets a macro have its name"));
    }
    mark(&mut body, &parameters, Kind::Parameter);
    mark(&mut body, &locals, Kind::Private);
    a.unit.spend(body.len() * (parameters.len() + locals.len()) / 8)?;
    let (body, parameters) = (body.into(), parameters.len());
    add(a, Macro { name, parameters, locals, body, text, is_define: false, has_conditional: false })
}

/// `.define`, which is the token ahead.
pub fn record_define(a: &mut Assembler) -> Result<()> {
    let (name, mut parameters, mut body) = (name_as_written(a)?, Vec::new(), Vec::new());
    a.input.is_recording = true;
    a.next()?;
    if a.eat(Kind::Open)? {
        if !a.token.is(Kind::Close) {
            a.list(|a| add_name(a, &mut parameters))?;
        }
        a.expect(Kind::Close, "`)` after the names of the parameters")?;
    }
    while !a.token.ends_line() {
        a.unit.spend(8 + parameters.len() / 8)?;
        body.push(a.take()?);
    }
    a.input.is_recording = false;
    mark(&mut body, &parameters, Kind::Parameter);
    if let Some(own) = body.iter().find(|it| it.is(Kind::Name) && it.value == name.value) {
        bail!(own.span(), "{} cannot stand for itself", a.quoted(name));
    }
    let (has_conditional, parameters) = (body.iter().any(Token::is_conditional), parameters.len());
    let (body, text) = (body.into(), name.span());
    add(
        a,
        Macro {
            name,
            parameters,
            locals: Vec::new(),
            body,
            text,
            is_define: true,
            has_conditional,
        },
    )
}

/// `.repeat`, which is the token ahead.
pub fn repeat(a: &mut Assembler) -> Result<()> {
    a.next()?;
    let count = a.constant_in(0, u32::MAX as i64, "the count of a repeat");
    let counter = if count.is_ok() && a.eat(Kind::Comma)? { Some(a.name()?) } else { None };
    // The body is passed over even so.
    let count = count.unwrap_or_else(|fault| {
        a.recover(fault);
        0
    }) as u64;
    a.end_line()?;
    a.input.is_recording = true;
    let (header, mut body, mut depth) = (a.token, Vec::new(), 0);
    loop {
        let token = record(a, &body, ".endrepeat")?;
        match token.kind {
            Kind::Repeat => depth += 1,
            Kind::EndRepeat if depth == 0 => break,
            Kind::EndRepeat => depth -= 1,
            _ => {}
        }
        body.push(token);
    }
    let text = end_body(a, header)?;
    if count == 0 || body.is_empty() {
        return Ok(());
    }
    mark(&mut body, counter.as_slice(), Kind::Counter);
    let repeat = Repeat { round: 0, count, rounds: Rounds::Count(count) };
    a.enter_body(FrameKind::Repeat(repeat), text, body.into(), None)
}

/// `.undefine`, which is the token ahead.
pub fn undefine(a: &mut Assembler) -> Result<()> {
    let name = name_as_written(a)?;
    ensure!(a.macros.is_define(name.name()), name.span(), "{} is no `.define`", a.quoted(name));
    remove(a, name);
    a.next()
}

/// `.delmacro`
pub fn delete(a: &mut Assembler) -> Result<()> {
    let name = a.name()?;
    ensure!(a.macros.is_macro(name.name()), name.span(), "{} is no macro", a.quoted(name));
    remove(a, name);
    Ok(())
}

/// `.exitmacro`
pub fn exit(a: &mut Assembler) -> Result<()> {
    ensure!(a.input.is_in_macro(), a.unit.fault("`.exitmacro` stands outside all macros"));
    a.end_line()?;
    a.input.is_exiting = true;
    Ok(())
}

/// Calls the macro whose name is the token ahead.
pub fn call(a: &mut Assembler) -> Result<()> {
    let Some(called) = a.macros.get(a.token.name()).cloned() else { return Ok(()) };
    note_use(a, called.name, a.token);
    let mut arguments = a.macros.arguments();
    // ca65 numbers them from the last, which `.string` shows.
    a.macros.local_count += called.locals.len() as u32;
    let mut number = a.macros.local_count;
    for &local in &called.locals {
        number -= 1;
        arguments.tokens.push(local.with(local.kind, unique_name(a, local.name(), number).0));
    }
    arguments.locals = called.locals.len();
    a.next()?;
    let mut has_more = !a.token.ends_line();
    while has_more {
        if arguments.ends.len() == called.parameters {
            let most = counted(called.parameters, "argument");
            let message = format!("the macro {} takes only {most}", a.quoted(called.name));
            let fault = Fault::new(a.token.span(), message)
                .related(called.name.span(), "it is defined here");
            return Err(fault.help("an argument that holds a comma goes between `{` and `}`"));
        }
        token_list(a, Kind::Comma, &mut arguments.tokens)?;
        arguments.ends.push(arguments.tokens.len());
        has_more = a.eat(Kind::Comma)?;
    }
    a.end_line()?;
    a.unit.spend(4 * arguments.tokens.len())?;
    a.enter_body(
        FrameKind::Macro(called.name.value),
        called.text,
        called.body.clone(),
        Some(arguments),
    )
}

/// Queues the tokens that the `.define` ahead stands for. They all take its place.
pub fn expand_define(a: &mut Assembler) -> Result<()> {
    let Some(called) = a.macros.get(a.token.name()).cloned() else { return Ok(()) };
    let (place, mut arguments) = (a.token, a.macros.arguments());
    note_use(a, called.name, place);
    while arguments.ends.len() < called.parameters {
        if !arguments.ends.is_empty() && !a.token.is(Kind::Comma) {
            bail!(
                place.span(),
                "{} takes {}",
                a.quoted(place),
                counted(called.parameters, "argument")
            );
        }
        a.next()?;
        let before = arguments.tokens.len();
        token_list(a, Kind::Comma, &mut arguments.tokens)?;
        ensure!(
            arguments.tokens.len() > before,
            place.span(),
            "an argument of {} is missing",
            a.quoted(place)
        );
        arguments.ends.push(arguments.tokens.len());
    }
    let (mut list, body, mut at) = (a.macros.arguments(), &*called.body, 0);
    while at < body.len() {
        a.unit.spend(4 + 8 * arguments.replace(body[at].at(place), &mut list.tokens))?;
        at += 1;
    }
    if called.parameters > 0 {
        list.tokens.push(std::mem::replace(&mut a.token, place));
    }
    a.input.queue.put_first(&list.tokens);
    a.macros.recycle(list);
    a.macros.recycle(arguments);
    a.unit.spend(4)
}

/// The name, a blank and the number in hex. No source can spell it, and no report lists it.
fn unique_name(a: &mut Assembler, name: Name, number: u32) -> Name {
    let (spelling, names) = (&mut a.macros.spelling, &mut a.unit.object.names);
    spelling.clear();
    spelling.extend_from_slice(names.text(name).as_bytes());
    spelling.push(b' ');
    let mut digits = (number | 0xFFFF).ilog2() / 4 + 1;
    while digits > 0 {
        digits -= 1;
        spelling.push(b"0123456789ABCDEF"[(number >> (4 * digits) & 15) as usize]);
    }
    a.unit.budget.charge(24 + spelling.len());
    names.intern_bytes(spelling)
}

fn name_as_written(a: &mut Assembler) -> Result<Token> {
    a.input.keeps_names = true;
    a.next()?;
    a.input.keeps_names = false;
    ensure!(a.token.is(Kind::Name), a.expected("a name"));
    Ok(a.token)
}

fn add_name(a: &mut Assembler, names: &mut Vec<Token>) -> Result<()> {
    let name = if a.token.is(Kind::Cheap) { a.take()? } else { a.name()? };
    ensure!(names.len() < MOST_NAMES, name.span(), "a macro may list {MOST_NAMES} names at most");
    names.push(name);
    Ok(())
}

/// The next token of a body. The first of a line gets the place of that line, for the listing.
fn record(a: &mut Assembler, body: &[Token], closer: &str) -> Result<Token> {
    while let Err(fault) = a.next() {
        ensure!(!fault.is_fatal(), fault);
        a.unit.report(fault);
        a.unit.spend(0)?;
    }
    ensure!(!a.token.is(Kind::End), a.unit.fault(format!("this has no `{closer}`")));
    a.unit.spend(4)?;
    let starts_line = matches!(body, [] | [.., Token { kind: Kind::Newline, .. }]);
    Ok(match a.input.place() {
        Some(place) if starts_line => a.token.at(place),
        _ => a.token,
    })
}

/// Passes the keyword that ends a body, and gives the text between it and the header's line.
fn end_body(a: &mut Assembler, header: Token) -> Result<Span> {
    let (start, whole) = (header.span().end, header.up_to(&a.token));
    a.input.is_recording = false;
    a.next()?;
    a.end_line()?;
    Ok(Span { start, end: whole.end.max(start), ..whole })
}

/// Turns each of the names into a token of this kind that holds its index.
fn mark(body: &mut [Token], names: &[Token], kind: Kind) {
    for token in body.iter_mut().filter(|it| matches!(it.kind, Kind::Name | Kind::Cheap)) {
        if let Some(index) = names.iter().position(|it| it.value == token.value) {
            *token = token.with(kind, index as u32);
        }
    }
}

fn add(a: &mut Assembler, new: Macro) -> Result<()> {
    let name = new.name;
    if let Some(old) = a.macros.get(name.name()) {
        let fault =
            Fault::new(name.span(), format!("the macro {} is already defined", a.quoted(name)));
        return Err(fault.related(old.name.span(), "it is first defined here"));
    }
    a.unit.spend(32)?;
    note_use(a, name, name);
    *entry(&mut a.macros.defines, name.name()) = new.is_define;
    *entry(&mut a.macros.by_name, name.name()) = Some(Rc::new(new));
    Ok(())
}

#[inline(always)]
fn note_use(a: &mut Assembler, definition: Token, place: Token) {
    if a.unit.records_references() {
        a.unit.add_macro(definition.name(), definition.span(), place.span());
    }
}

fn remove(a: &mut Assembler, name: Token) {
    if let Some(old) = a.macros.get(name.name()) {
        note_use(a, old.name, name);
    }
    *entry(&mut a.macros.defines, name.name()) = false;
    *entry(&mut a.macros.by_name, name.name()) = None;
}
