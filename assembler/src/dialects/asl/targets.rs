//! `CPU`, with the notation that each family has in AS, and what is said about its registers.

use super::{Reading, addresses, change, charsets, names, numbers, reading, state, tools};
use crate::extension::*;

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
    let reader = host.reader();
    if !std::mem::replace(&mut change(reader).target.is_started, true) {
        names::predefine(reader);
        adopt(reader, reader.cpu().requested_as.clone());
    }
    Ok(())
}

fn adopt(reader: &mut Reader, name: String) {
    let (family, notations) = match reader.description().name.as_str() {
        "6502" | "6502x" | "65sc02" | "65c02" | "65816" => (Family::Mos, numbers::MOTOROLA),
        "6800" | "6801" | "6809" | "6309" => (Family::Motorola, numbers::MOTOROLA),
        "2650" => (Family::Signetics, numbers::MOTOROLA),
        "im6100" | "hd6120" => (Family::Intersil, numbers::C),
        _ => (Family::Intel, numbers::INTEL),
    };
    let state = change(reader);
    (state.target.family, state.target.name) = (family, name.to_ascii_uppercase());
    state.numbers.notations = notations;
    numbers::refresh(reader);
}

fn switch_to(host: &mut dyn Host, name: String, span: Span) -> Result<()> {
    let expr = host.reader().constant(Value::Text(name.clone().into()), span);
    host.run(Action::Cpu { name: expr, yields: false }, None, span)?;
    adopt(host.reader(), name);
    Ok(())
}

pub fn cpu(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    let name = tools::parse(host, text, |it| it.plain_text("the name of a CPU"))?;
    let name = host.evaluate_text(name)?;
    switch_to(host, name, text)?;
    addresses::select(host, 0, text)
}

pub fn big_endian(host: &mut dyn Host, given: Given) -> Result<()> {
    if reading(host.reader()).target.family != Family::Signetics {
        bail!(given.body, "only the 2650 has a choice of byte order");
    }
    change(host.reader()).target.is_big_endian = tools::switch(host, given.text)?;
    Ok(())
}

pub fn save(host: &mut dyn Host, _: Given) -> Result<()> {
    let reader = host.reader();
    let (requested, Reading { target, addresses, charsets, .. }) =
        (&reader.cpu().requested_as, reading(reader));
    let cpu = if requested.eq_ignore_ascii_case(&target.name) { requested } else { &target.name };
    let saved = Saved { cpu: cpu.clone(), segment: addresses.segment, code_page: charsets.current };
    state(host).saved.push(saved);
    host.charge(32)
}

pub fn restore(host: &mut dyn Host, Given { body, .. }: Given) -> Result<()> {
    let Some(Saved { cpu, segment, code_page }) = state(host).saved.pop() else {
        bail!(body, "`RESTORE` has no `SAVE` before it");
    };
    charsets::select(host.reader(), code_page);
    if !cpu.is_empty() && !cpu.eq_ignore_ascii_case(&reading(host.reader()).target.name) {
        switch_to(host, cpu, body)?;
    }
    addresses::select(host, segment, body)
}

/// For each register, the CPU's own directive that takes its value, or none for `NOTHING`.
#[rustfmt::skip]
const REGISTERS: &[(&str, &str)] = &[
    ("dpr", "setdp"), ("dpr", "dpage"), ("dt", "databank"), ("pg", "codebank"),
    ("m", "mflag"), ("x", "xflag"), ("mb", "membank"),
];

pub fn assume(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    let pairs = tools::parse(host, text, |parser| {
        let mut pairs = Vec::new();
        while pairs.is_empty() || parser.eat(b',') {
            let register = parser.expect_word("a register")?.folded;
            parser.expect(b':')?;
            let value = (!parser.eat_token("nothing")).then(|| parser.expression());
            pairs.push((register, value.transpose()?));
        }
        Ok(pairs)
    })?;
    for (register, expr) in pairs {
        let value = expr.map(|it| host.evaluate(it)).transpose()?;
        let reader = host.reader();
        let (cpu, name) = (&reader.cpu(), reader.names.text(register));
        let found = REGISTERS.iter().find(|it| it.0 == name && cpu.core.knows(it.1));
        let Some((_, mnemonic)) = found else {
            let (cpu, name) = (&cpu.description.name, quoted(name));
            bail!(text, "nothing can be assumed of {name} on the {cpu}");
        };
        let (mnemonic, first) = (reader.names.intern(mnemonic), reader.code.parts.len());
        reader.code.parts.extend(expr.map(Part::Value));
        let parts = List::new(first, reader.code.parts.len());
        let assumed = &mut change(reader).target.assumed;
        assumed.retain(|it| it.0 != register);
        assumed.extend(value.map(|it| (register, it)));
        host.run(Action::Instruction { mnemonic, parts, choices: 0, text }, None, text)?;
    }
    Ok(())
}

pub fn assumed(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let assumed = &reading(host.reader()).target.assumed;
    let found = assumed.iter().find(|it| matches!(arguments[0], Value::Word(name) if name == it.0));
    let Some((_, value)) = found else {
        bail!(span, "no `ASSUME` has given this register a value")
    };
    Ok(value.clone())
}
