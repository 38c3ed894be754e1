//! From a name as it is written to its symbol, where the scopes alone do not tell.

use super::{
    addresses, change, instructions, predefined, reading, sections, state, structures, tools,
};
use crate::extension::*;

/// The kinds of name. This one is read, or defined as a constant or a variable.
pub const VALUE: u8 = 0;
pub const LABEL: u8 = 1;
/// A label of a structure's member, whose name is already complete.
pub const MEMBER: u8 = 2;
/// `name[section`, for `name[section]`.
pub const QUALIFIED: u8 = 3;

#[derive(Default)]
pub struct Names {
    /// For each symbol that is defined, AS's number for its address space, or 0.
    pub segments: Vec<Option<u8>>,
    /// Bit n is set if the nth predefined symbol has been read.
    pub predefined_uses: u64,
    /// What `.x` belongs to.
    owner: Name,
    /// How many names have been defined that end the reach of `$$x`.
    stretch: u32,
    /// How many labels `+` and `/` there have been, and how many `-`.
    forward: u32,
    backward: u32,
    /// The last labels `-` and `/`, the latest first.
    behind: [Option<Name>; 3],
}

/// What the parser must know of a name.
#[derive(Clone, Copy, Default)]
pub struct Word {
    /// Its index among the predefined symbols.
    pub predefined: Option<u8>,
    pub is_function: bool,
    /// Whether it is a mnemonic that needs more than the CPU's table.
    pub is_special: bool,
}

#[inline(always)]
pub fn word(reader: &Reader, name: Name) -> Word {
    reading(reader).words.get(name.0 as usize).copied().unwrap_or_default()
}

pub fn change_word(reader: &mut Reader, name: Name) -> &mut Word {
    entry(&mut change(reader).words, name)
}

pub fn predefine(reader: &mut Reader) {
    for (index, (name, _)) in predefined::all().enumerate() {
        let name = reader.names.intern(name);
        change_word(reader, name).predefined = Some(index as u8);
    }
    for mnemonic in instructions::SPECIAL.split(' ') {
        let name = reader.names.intern(mnemonic);
        change_word(reader, name).is_special = true;
    }
}

/// Makes a name the program's own.
pub fn take_over(reader: &mut Reader, name: Name) {
    if word(reader, name).predefined.is_some() {
        change_word(reader, name).predefined = None;
    }
}

pub fn resolve(
    host: &mut dyn Host,
    name: Name,
    kind: u8,
    access: Access,
    span: Span,
) -> Result<Name> {
    let name = match kind {
        QUALIFIED => return sections::qualified(host, name, span),
        _ if !access.defines() => {
            let name = refer_to_temporary(host, name, span)?;
            return Ok(host.find(Sought::Plain(name), access));
        }
        LABEL if reading(host.reader()).structures.is_open() => {
            let offset = tools::address(host, span)?;
            structures::add_member(host, name, offset)?
        }
        MEMBER => name,
        _ => define_temporary(host, name),
    };
    let predefined = word(host.reader(), name).predefined;
    if predefined.is_some_and(|it| state(host).names.predefined_uses >> it & 1 != 0) {
        bail!(span, "this symbol is predefined, and that value has been used");
    }
    take_over(host.reader(), name);
    let (access, segment) = match kind {
        VALUE => (Access::Define, 0),
        _ => (Access::DefineLabel, addresses::SEGMENTS[reading(host.reader()).addresses.segment].1),
    };
    let full = host.find(Sought::Plain(name), access);
    *entry(&mut state(host).names.segments, full) = Some(segment);
    Ok(full)
}

fn first_byte(host: &mut dyn Host, name: Name) -> u8 {
    host.reader().names.text(name).bytes().next().unwrap_or_default()
}

fn nameless(host: &mut dyn Host, mark: char, ordinal: u32) -> Name {
    host.reader().names.prefixed(format_args!(" {mark}{ordinal}"), Name::EMPTY)
}

/// The full name for `.x` or `$$x`.
fn owned(host: &mut dyn Host, name: Name) -> Name {
    let Names { owner, stretch, .. } = state(host).names;
    match first_byte(host, name) {
        b'$' => host.reader().names.prefixed(format_args!(" {stretch}"), name),
        _ => host.reader().names.join(owner, "", name),
    }
}

fn define_temporary(host: &mut dyn Host, name: Name) -> Name {
    let (first, names) = (first_byte(host, name), &mut state(host).names);
    let (mark, count) = match first {
        b'.' => return owned(host, name),
        b'$' => {
            state(host).names.owner = owned(host, name);
            return state(host).names.owner;
        }
        b'+' | b'/' => ('+', &mut names.forward),
        b'-' => ('-', &mut names.backward),
        _ => {
            (names.owner, names.stretch) = (name, names.stretch + 1);
            return name;
        }
    };
    *count += 1;
    let ordinal = *count;
    let full = nameless(host, mark, ordinal);
    if first != b'+' {
        let behind = &mut state(host).names.behind;
        *behind = [Some(full), behind[0], behind[1]];
    }
    full
}

fn refer_to_temporary(host: &mut dyn Host, name: Name, span: Span) -> Result<Name> {
    let count = host.reader().names.text(name).len();
    match first_byte(host, name) {
        b'.' | b'$' => Ok(owned(host, name)),
        b'+' => {
            let ordinal = state(host).names.forward + count as u32;
            Ok(nameless(host, '+', ordinal))
        }
        b'-' => state(host).names.behind[count - 1]
            .ok_or_else(|| Fault::new(span, "too few labels `-` or `/` come before this line")),
        _ => Ok(name),
    }
}
