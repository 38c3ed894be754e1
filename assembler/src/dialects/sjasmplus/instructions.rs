//! Statements that are several instructions, and labels that point into one.

use super::{fakes, macros, seen};
use crate::extension::*;

type Group<'o> = &'o [&'o str];

/// How many of these operands belong to the first instruction.
fn first_count(mnemonic: &str, operands: &[&str]) -> usize {
    let starts_with = |words: &str| words.split(' ').any(|it| it.eq_ignore_ascii_case(operands[0]));
    let pointer = |index: usize| fakes::pointer(operands.get(index)?);
    let is_indexed = |index| pointer(index).is_some_and(|it| it.0.starts_with('i'));
    let count = match mnemonic {
        "ld" | "ldi" | "ldd" | "in" | "out" | "bit" => 2,
        "res" | "set" => 2 + usize::from(is_indexed(1)),
        "rl" | "rr" | "rlc" | "rrc" | "sla" | "sra" | "sll" | "sli" | "srl" | "swap" => {
            1 + usize::from(is_indexed(0))
        }
        "add" | "adc" | "sbc" => 1 + usize::from(starts_with("a bc de hl sp ix iy")),
        "sub" => 1 + usize::from(starts_with("de hl")),
        "jp" | "jr" | "call" => 1 + usize::from(starts_with("z nz c nc p m po pe s ns")),
        "and" | "or" | "xor" | "cp" | "inc" | "dec" | "push" | "pop" | "djnz" | "rst" => 1,
        _ => operands.len(),
    };
    count.min(operands.len())
}

fn is_logical(mnemonic: &str) -> bool {
    matches!(mnemonic, "sub" | "and" | "or" | "xor" | "cp")
}

/// Parts the operands among instructions. With double commas, an empty operand stands between two.
fn groups<'o>(mnemonic: &str, mut operands: Group<'o>, double_commas: bool) -> Vec<Group<'o>> {
    if double_commas && matches!(mnemonic, "inc" | "dec" | "push" | "pop") {
        return operands.chunks(1).filter(|it| !it[0].is_empty()).collect();
    }
    if double_commas {
        let without_a = |group: Group<'o>| match group {
            [first, _] if is_logical(mnemonic) && first.eq_ignore_ascii_case("a") => &group[1..],
            _ => group,
        };
        return operands.split(|it| it.is_empty()).map(without_a).collect();
    }
    let mut groups = Vec::new();
    while !operands.is_empty() {
        let group;
        (group, operands) = operands.split_at(first_count(mnemonic, operands));
        groups.push(group);
    }
    groups
}

/// Runs a statement as the several instructions that it stands for, if it does.
pub fn no_form(host: &mut dyn Host, mnemonic: Name, text: Span) -> Result<bool> {
    host.charge(256 + text.range().len() * 3)?;
    let reader = host.reader();
    let mnemonic = reader.names.text(mnemonic).to_owned();
    let source = reader.sources.get(text.source).clone();
    let Ok(written) = macros::split(host, &source.text()[text.range()], text) else {
        return Ok(false);
    };
    let settings = seen(host).options.now;
    let is_m = |it: &str| settings.m_is_memory && it.eq_ignore_ascii_case("m");
    let has_condition = matches!(mnemonic.as_str(), "jp" | "jr" | "call" | "ret");
    let operands: Vec<&str> =
        written.iter().map(|it| if is_m(it) && !has_condition { "(hl)" } else { it }).collect();
    let mut groups = groups(&mnemonic, &operands, settings.double_commas);
    if mnemonic == "pop" && settings.reverse_pop {
        groups.reverse();
    }
    let fake = |group: &[&str]| fakes::expansion(&mnemonic, group).filter(|_| !settings.no_fakes);
    match groups[..] {
        _ if groups.iter().any(|it| it.is_empty() || it.contains(&"")) => return Ok(false),
        [] => return Ok(false),
        [only] if only == written && fake(only).is_none() => return Ok(false),
        [[first], [second]]
            if is_logical(&mnemonic)
                && first.eq_ignore_ascii_case("a")
                && !settings.double_commas =>
        {
            let message =
                format!("this is two instructions, `{mnemonic} a` and `{mnemonic} {second}`");
            let help = "leave out `a,`, or start the source with `OPT --syntax=a`";
            host.complain(Fault::warning(text, "two-instructions", message).help(help));
        }
        _ => {}
    }
    let mut statements = String::new();
    for group in groups {
        let real = fake(group).unwrap_or_else(|| format!("{mnemonic} {}", group.join(",")));
        // `@` keeps a macro from taking the place of a real instruction.
        for part in real.lines() {
            statements.extend([" @", part, " :"]);
        }
    }
    host.run_now(statements).map(|_| true)
}

/// Defines the label of `label+1: statement` or `label+*: instruction`, and runs the statement.
pub fn with_offset_label(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let written = host.written(text).to_owned();
    let Some(name) = super::names::written(host.reader(), exprs[0]) else {
        bail!(exprs[0].span, "a temporary label cannot have an offset");
    };
    let name = super::names::resolve(host, name, Access::Define);
    let start = host.here();
    let define = |host: &mut dyn Host, offset: u8| {
        let address = host.apply(Binary::Add, &start, &Value::fixed(offset.into()), text)?;
        host.define_as(name, Definition::Constant, address, exprs[0].span)
    };
    let (offset, statement) =
        (written.as_bytes()[1], format!(" {}", written[2..].trim_start_matches(':')));
    if offset != b'*' {
        return define(host, offset - b'0').and_then(|()| host.run_now(statement).map(drop));
    }
    let offset = immediate_offset(host.run_now(statement)?);
    define(host, offset.unwrap_or(1))?;
    ensure!(offset.is_some(), text, "`+*` needs one instruction with an immediate value");
    Ok(())
}

/// Where the immediate value or the address of a Z80 instruction starts.
fn immediate_offset(code: &[u8]) -> Option<u8> {
    match code {
        [0xDD | 0xFD, 0x36, _, _] => Some(3),
        [0xDD | 0xFD, 0x26 | 0x2E, _]
        | [0xDD | 0xFD, 0x21 | 0x22 | 0x2A, _, _]
        | [0xED, _, _, _] => Some(2),
        [0xCB | 0xDD | 0xED | 0xFD, ..] => None,
        [_, _] | [_, _, _] => Some(1),
        _ => None,
    }
}
