//! From a name as it is written to its symbol: temporary names, the labels that are private to an
//! expansion, and then sections.

use std::fmt::Display;

use super::{addresses, expansions, instructions, predefined, sections, state, structures, tools};
use crate::extension::{Context, Fault, Host, Name, Result, Span, entry};

/// The kinds of name. This one is read, or defined as a constant or a variable.
pub const VALUE: u8 = 0;
pub const LABEL: u8 = 1;
/// A label of a structure's member, whose name is already complete.
pub const MEMBER: u8 = 2;
/// `name[section`, for `name[section]`.
pub const QUALIFIED: u8 = 3;

#[derive(Default)]
pub struct Names {
    facts: Vec<Facts>,
    /// What `.x` belongs to.
    owner: Name,
    /// How many names have been defined that end the reach of `$$x`.
    stretch: u32,
    /// How many labels `+` and `/` there have been, and how many `-`.
    forward: u32,
    backward: u32,
    /// The last labels `-` and `/`, the latest first.
    behind: [Name; 3],
    /// Whether some expansion so far has had labels that its text does not show.
    pub any_may_be_private: bool,
    spelling: String,
}

#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// Its index among the predefined symbols.
    pub predefined: Option<u8>,
    pub is_function: bool,
    /// Whether it is a mnemonic that needs more than the CPU's table.
    pub is_special: bool,
    /// Whether some expansion so far has had a label of this name.
    pub may_be_private: bool,
    pub is_used: bool,
    /// Once it is defined, AS's number for its address space, or 0.
    pub segment: Option<u8>,
}

impl Names {
    #[inline(always)]
    pub fn facts(&mut self, name: Name) -> &mut Facts {
        entry(&mut self.facts, name)
    }
}

pub fn predefine(context: &mut Context) {
    for (index, name) in predefined::names().enumerate() {
        let name = context.names.intern(name);
        state(context).names.facts(name).predefined = Some(index as u8);
    }
    for mnemonic in instructions::SPECIAL.split(' ') {
        let name = context.names.intern(mnemonic);
        state(context).names.facts(name).is_special = true;
    }
}

/// Makes a name the program's own.
pub fn take_over(context: &mut Context, name: Name) {
    if state(context).names.facts(name).predefined.take().is_some() {
        context.epoch += 1;
    }
}

pub fn prefixed(context: &mut Context, prefix: impl Display, name: Name) -> Name {
    let names = &mut context.names;
    names.intern(&format!("{prefix}{}", names.text(name)))
}

pub fn resolve(
    host: &mut dyn Host,
    name: Name,
    kind: u8,
    defines: bool,
    span: Span,
) -> Result<Name> {
    if !defines {
        let full = match kind {
            QUALIFIED => sections::qualified(host.context(), name, span)?,
            _ => find(host, name, span)?,
        };
        state(host.context()).names.facts(full).is_used = true;
        return Ok(full);
    }
    let mut name = name;
    if kind == LABEL && state(host.context()).structures.is_open() {
        let offset = tools::address(host, span)?;
        name = structures::add_member(host, name, offset)?;
    } else if kind != MEMBER {
        name = define_temporary(host, name)?;
    }
    let expansion = if kind == VALUE { None } else { expansions::hold_label(host, name) };
    host.charge(if expansion.is_some() { 64 } else { 0 })?;
    let context = host.context();
    if let Facts { predefined: Some(_), is_used: true, .. } = state(context).names.facts(name) {
        return Err(Fault::new(span, "this symbol is predefined, and that value has been used"));
    }
    take_over(context, name);
    let full = match expansion {
        Some(serial) => private(context, serial, name),
        None => sections::place(context, name),
    };
    let state = state(context);
    let segment = if kind == VALUE { 0 } else { addresses::SEGMENTS[state.addresses.segment].1 };
    state.names.facts(full).segment = Some(segment);
    Ok(full)
}

pub fn private(context: &mut Context, serial: u32, name: Name) -> Name {
    prefixed(context, format_args!(" {serial}:"), name)
}

/// The symbol that a name refers to.
pub fn find(host: &mut dyn Host, written: Name, span: Span) -> Result<Name> {
    let name = refer_to_temporary(host, written, span)?;
    let mut candidates = expansions::private_candidates(host, name)?;
    if candidates.is_empty() && state(host.context()).sections.is_empty() {
        return Ok(name);
    }
    sections::add_candidates(host.context(), name, &mut candidates);
    host.charge(candidates.len() * 24)?;
    Ok(host.first_defined(&candidates))
}

fn first_byte(context: &Context, name: Name) -> u8 {
    context.names.text(name).bytes().next().unwrap_or_default()
}

fn nameless(context: &mut Context, mark: char, ordinal: u32) -> Name {
    context.names.intern(&format!(" {mark}{ordinal}"))
}

/// The full name for `.x` or `$$x`.
fn owned(host: &mut dyn Host, name: Name) -> Result<Name> {
    let context = host.context();
    let Names { owner, stretch, .. } = state(context).names;
    let full = match first_byte(context, name) {
        b'$' => prefixed(context, format_args!(" {stretch}"), name),
        _ => {
            let mut spelling = std::mem::take(&mut state(context).names.spelling);
            spelling.clear();
            spelling.push_str(context.names.text(owner));
            spelling.push_str(context.names.text(name));
            let full = context.names.intern(&spelling);
            state(context).names.spelling = spelling;
            full
        }
    };
    let length = context.names.text(full).len();
    host.charge(8 + length).map(|()| full)
}

fn define_temporary(host: &mut dyn Host, name: Name) -> Result<Name> {
    let context = host.context();
    let first = first_byte(context, name);
    let names = &mut state(context).names;
    let (mark, count) = match first {
        b'.' => return owned(host, name),
        b'$' => {
            let full = owned(host, name)?;
            state(host.context()).names.owner = full;
            return Ok(full);
        }
        b'+' | b'/' => ('+', &mut names.forward),
        b'-' => ('-', &mut names.backward),
        _ => {
            (names.owner, names.stretch) = (name, names.stretch + 1);
            return Ok(name);
        }
    };
    *count += 1;
    let ordinal = *count;
    let full = nameless(context, mark, ordinal);
    if first != b'+' {
        let behind = &mut state(context).names.behind;
        *behind = [full, behind[0], behind[1]];
    }
    Ok(full)
}

fn refer_to_temporary(host: &mut dyn Host, name: Name, span: Span) -> Result<Name> {
    let context = host.context();
    let count = context.names.text(name).len();
    match first_byte(context, name) {
        b'.' | b'$' => owned(host, name),
        b'+' => {
            let ordinal = state(context).names.forward + count as u32;
            Ok(nameless(context, '+', ordinal))
        }
        b'-' => match state(context).names.behind[count - 1] {
            Name(0) => Err(Fault::new(span, "too few labels `-` or `/` come before this line")),
            label => Ok(label),
        },
        _ => Ok(name),
    }
}
