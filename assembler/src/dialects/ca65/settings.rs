//! What the settings give a unit before its first line, as ca65's command line does.

use super::features::no_such;
use super::processor::{self, Cpu};
use super::symbols::{NOBODY, ROOT, ScopeKind};
use super::{Assembler, Kind, Token, names};
use crate::extension::units::*;

type Charset = fn(u8) -> u8;

/// The machines of `-t`. Each defines its name in capitals, as in `__C64__`, and the further ones.
#[rustfmt::skip]
const TARGETS: &[(&str, &[&str], Cpu, Charset)] = &[
    ("none",         &[],         Cpu::Nmos,     ascii),
    ("apple2",       &[],         Cpu::Nmos,     ascii),
    ("apple2enh",    &["apple2"], Cpu::Rockwell, ascii),
    ("atari",        &[],         Cpu::Nmos,     atascii),
    ("atari2600",    &[],         Cpu::Nmos,     ascii),
    ("atari5200",    &[],         Cpu::Nmos,     atascii),
    ("atarixl",      &["atari"],  Cpu::Nmos,     atascii),
    ("atmos",        &[],         Cpu::Nmos,     ascii),
    ("bbc",          &[],         Cpu::Nmos,     ascii),
    ("c128",         &["cbm"],    Cpu::Nmos,     petscii),
    ("c16",          &["cbm"],    Cpu::Nmos,     petscii),
    ("c64",          &["cbm"],    Cpu::Nmos,     petscii),
    ("cbm510",       &["cbm"],    Cpu::Nmos,     petscii),
    ("cbm610",       &["cbm"],    Cpu::Nmos,     petscii),
    ("creativision", &[],         Cpu::Nmos,     ascii),
    ("cx16",         &["cbm"],    Cpu::Rockwell, petscii),
    ("gamate",       &[],         Cpu::Nmos,     ascii),
    ("geos-apple",   &["geos"],   Cpu::Cmos,     ascii),
    ("geos-cbm",     &["geos"],   Cpu::Nmos,     ascii),
    ("lynx",         &[],         Cpu::Cmos,     ascii),
    ("nes",          &[],         Cpu::Nmos,     ascii),
    ("osic1p",       &[],         Cpu::Nmos,     ohio),
    ("pet",          &["cbm"],    Cpu::Nmos,     petscii),
    ("plus4",        &["cbm", "c16"], Cpu::Nmos, petscii),
    ("sim6502",      &[],         Cpu::Nmos,     ascii),
    ("sim65c02",     &[],         Cpu::Rockwell, ascii),
    ("supervision",  &[],         Cpu::Cmos,     ascii),
    ("telestrat",    &[],         Cpu::Nmos,     ascii),
    ("vic20",        &["cbm"],    Cpu::Nmos,     petscii),
];

fn ascii(code: u8) -> u8 {
    code
}

fn atascii(code: u8) -> u8 {
    replaced(code, b"\x07\t\n\x0C", b"\xFD\x7F\x9B\x7D")
}

fn ohio(code: u8) -> u8 {
    replaced(code, b"|}~\x7F", b"}|\x7F~")
}

fn petscii(code: u8) -> u8 {
    match code {
        b'A'..=b'Z' => code + 0x80,
        b'a'..=b'z' => code - 0x20,
        0xC0..=0xDF => code - 0x60,
        _ => replaced(
            code,
            b"\x08\n\x0B\x0C\r\x11\x14\\_`{|}~\x7F\x93",
            b"\x14\r\x11\x93\n\x0B\x08\xBF\xA4\xAD\xB3\xDD\xAB\xB1\xDF\x0C",
        ),
    }
}

fn replaced(code: u8, from: &[u8], to: &[u8]) -> u8 {
    from.iter().position(|&it| it == code).map_or(code, |it| to[it])
}

pub fn apply(a: &mut Assembler) -> Result<(), String> {
    let (options, linking) = (a.unit.options, &a.unit.options.linking);
    let name = linking.target.as_deref().unwrap_or("none");
    let Some(&(name, further, cpu, charset)) = TARGETS.iter().find(|it| it.0 == name) else {
        return Err(no_such("supported `target`", name, TARGETS.iter().map(|it| it.0)));
    };
    ensure!(
        name == "none" || linking.script.is_some(),
        "with a `target`, `link-script` must name the configuration for ld65"
    );
    let is_petscii = options.charset == Some(Encoding::PETSCII);
    a.charmap = a.charmap.map(if is_petscii { petscii } else { charset });
    let named = a.unit.own.and_then(|it| it.cpu.as_deref()).or(options.cpu.as_deref());
    processor::select(a, named.map_or(Ok(cpu), Cpu::named)?)
        .map_err(|it| it.diagnostic().message.clone())?;
    for feature in &linking.features {
        *a.lexicon.features.switch(feature)? = true;
    }
    for machine in further.iter().chain([&name]).filter(|it| **it != "none") {
        define(a, &format!("__{}__", machine.to_uppercase().replace('-', "_")), 1);
    }
    for (name, value) in a.unit.defines() {
        ensure!(
            name.is_ascii(),
            format!("`defines` has `{name}`, but the names of ca65 are ASCII")
        );
        match value {
            Define::Number(value) | Define::Written(value, _) => define(a, name, *value),
            Define::Bare => define(a, name, 0),
            Define::Text(_) => {
                return Err(format!(
                    "`defines` gives `{name}` a text, but ca65 takes only numbers"
                ));
            }
        }
    }
    a.symbols.stretch = NOBODY;
    Ok(())
}

/// Defines a constant, in place of any that it has. `loader.start` is written `loader::start`.
fn define(a: &mut Assembler, path: &str, value: i64) {
    let (mut owner, span) = (ROOT, a.unit.statement);
    let mut parts: Vec<_> = path.split('.').map(|it| a.unit.object.names.intern(it)).collect();
    let name = parts.pop().unwrap_or_default();
    for part in parts {
        owner =
            a.symbols.child(owner, part).unwrap_or_else(|| a.symbols.add_scope(owner, part, span));
        a.symbols.scopes[owner as usize].kind = ScopeKind::Scope;
    }
    let id = names::member(a, owner, Token::new(Kind::Name, name.0, span));
    a.symbols.entry(id).is_defined = false;
    _ = names::define_number(a, id, span, value);
    a.unit.symbol(id).span = None;
}
