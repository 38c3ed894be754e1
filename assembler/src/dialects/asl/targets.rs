//! `CPU`, with the notation that each family has in AS, and what is said about its registers.

use super::{addresses, charsets, names, numbers, state, tools};
use crate::extension::{
    Action, Context, Expr, Fault, Host, List, Name, Part, Result, Span, Value, quoted,
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Family {
    /// Also Zilog and RCA, and CPUs that AS does not know.
    #[default]
    Intel,
    Mos,
    Motorola,
    Signetics,
    Intersil,
}

impl Family {
    pub fn address_mark(self) -> u8 {
        match self {
            Self::Intel | Self::Signetics => b'$',
            Self::Mos | Self::Motorola => b'*',
            Self::Intersil => b'.',
        }
    }

    pub fn has_attributes(self) -> bool {
        self == Self::Motorola
    }
}

#[derive(Default)]
pub struct Target {
    is_started: bool,
    pub family: Family,
    /// As the source or the setting has it, in capitals.
    pub name: String,
    pub is_big_endian: bool,
    assumed: Vec<(Name, Value)>,
}

impl Target {
    /// The hexadecimal digits in the name, from its first decimal one on.
    pub fn number(&self) -> i64 {
        let digits =
            self.name.chars().skip_while(|c| !c.is_ascii_digit()).map_while(|c| c.to_digit(16));
        digits.fold(0, |number, digit| number << 4 | i64::from(digit))
    }
}

pub struct Saved {
    cpu: String,
    segment: usize,
    code_page: Name,
}

/// Sets things up before the first line.
pub fn start(host: &mut dyn Host, _: Span) -> Result<()> {
    let context = host.context();
    if !std::mem::replace(&mut state(context).target.is_started, true) {
        names::predefine(context);
        adopt(context, context.cores[context.core].requested_as.clone());
    }
    Ok(())
}

fn adopt(context: &mut Context, name: String) {
    let (family, notations) = match context.description().name.as_str() {
        "6502" | "6502x" | "65sc02" | "65c02" | "65816" => (Family::Mos, numbers::MOTOROLA),
        "6800" | "6801" | "6809" | "6309" => (Family::Motorola, numbers::MOTOROLA),
        "2650" => (Family::Signetics, numbers::MOTOROLA),
        "im6100" | "hd6120" => (Family::Intersil, numbers::C),
        _ => (Family::Intel, numbers::INTEL),
    };
    let state = state(context);
    (state.target.family, state.target.name) = (family, name.to_ascii_uppercase());
    state.numbers.notations = notations;
    numbers::refresh(context);
}

fn switch_to(host: &mut dyn Host, name: String, span: Span) -> Result<()> {
    let expr = host.context().constant(Value::Text(name.clone().into()), span);
    host.run(Action::Cpu(expr), None, span)?;
    adopt(host.context(), name);
    Ok(())
}

pub fn cpu(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    let name = tools::parse(host, text, |it| it.plain_text("the name of a CPU"))?;
    let name = host.evaluate(name)?;
    let name = host.string(&name, text)?.into();
    switch_to(host, name, text)?;
    addresses::select(host, 0, text)
}

pub fn big_endian(host: &mut dyn Host, _: &[Expr], text: Span, statement: Span) -> Result<()> {
    if state(host.context()).target.family != Family::Signetics {
        return Err(Fault::new(statement, "only the 2650 has a choice of byte order"));
    }
    state(host.context()).target.is_big_endian = tools::switch(host, text)?;
    Ok(())
}

pub fn save(host: &mut dyn Host, _: &[Expr], _: Span, _: Span) -> Result<()> {
    let context = host.context();
    let (requested, state) = (context.cores[context.core].requested_as.clone(), state(context));
    let is_same = requested.eq_ignore_ascii_case(&state.target.name);
    let cpu = if is_same { requested } else { state.target.name.clone() };
    state.saved.push(Saved {
        cpu,
        segment: state.addresses.segment,
        code_page: state.charsets.current,
    });
    host.charge(32)
}

pub fn restore(host: &mut dyn Host, _: &[Expr], _: Span, statement: Span) -> Result<()> {
    let Some(Saved { cpu, segment, code_page }) = state(host.context()).saved.pop() else {
        return Err(Fault::new(statement, "`RESTORE` has no `SAVE` before it"));
    };
    charsets::select(host.context(), code_page);
    if !cpu.is_empty() && !cpu.eq_ignore_ascii_case(&state(host.context()).target.name) {
        switch_to(host, cpu, statement)?;
    }
    addresses::select(host, segment, statement)
}

/// For each register, the CPU's own directive that takes its value, or none for `NOTHING`.
const REGISTERS: &[(&str, &str)] = &[
    ("dpr", "setdp"),
    ("dpr", "dpage"),
    ("dt", "databank"),
    ("pg", "codebank"),
    ("m", "mflag"),
    ("x", "xflag"),
    ("mb", "membank"),
];

pub fn assume(host: &mut dyn Host, _: &[Expr], text: Span, _: Span) -> Result<()> {
    let pairs = tools::parse(host, text, |parser| {
        let mut pairs = Vec::new();
        while pairs.is_empty() || parser.eat(b',') {
            let register = parser.expect_word("a register")?.folded;
            parser.expect(b':')?;
            pairs.push((
                register,
                (!parser.eat_token("nothing")).then(|| parser.expression()).transpose()?,
            ));
        }
        Ok(pairs)
    })?;
    for (register, expr) in pairs {
        let value = expr.map(|it| host.evaluate(it)).transpose()?;
        let context = host.context();
        let (core, name) = (&context.cores[context.core], context.names.text(register));
        let Some((_, mnemonic)) = REGISTERS.iter().find(|it| it.0 == name && core.cpu.knows(it.1))
        else {
            let (cpu, name) = (&core.description.name, quoted(name));
            return Err(Fault::new(text, format!("nothing can be assumed of {name} on the {cpu}")));
        };
        let (mnemonic, first) = (context.names.intern(mnemonic), context.code.parts.len());
        context.code.parts.extend(expr.map(Part::Value));
        let parts = List::new(first, context.code.parts.len());
        let assumed = &mut state(context).target.assumed;
        assumed.retain(|it| it.0 != register);
        assumed.extend(value.map(|it| (register, it)));
        host.run(Action::Instruction { mnemonic, parts, choices: 0, text }, None, text)?;
    }
    Ok(())
}

pub fn assumed(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let assumed = &state(host.context()).target.assumed;
    let found = assumed.iter().find(|it| matches!(arguments[0], Value::Word(name) if name == it.0));
    found
        .map(|it| it.1.clone())
        .ok_or_else(|| Fault::new(span, "no `ASSUME` has given this register a value"))
}
