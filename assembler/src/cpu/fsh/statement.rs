//! Reads a mnemonic and its operands.

use crate::cpu::{Mismatch, Statement};
use crate::diagnostic::{nearest, quoted};

pub enum Parsed {
    Instruction(&'static Mnemonic, Vec<Operand>),
    /// A line that holds a label and nothing else.
    LoneLabel,
}

pub enum Operand {
    /// `$N`.
    Number(i32),
    /// `#N`: a register or, as a target in one of the notations, an instruction.
    Hash(u32),
    /// `:name` or `name`. Its value is the statement's next.
    Label { colon: bool },
    /// What a string prints.
    Text(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    Printed,
    Target,
    Result,
}

pub struct Mnemonic {
    pub name: &'static str,
    pub opcode: u32,
    pub roles: &'static [Role],
}

const fn row(name: &'static str, opcode: u32, roles: &'static [Role]) -> Mnemonic {
    Mnemonic { name, opcode, roles }
}

const COMPUTE: &[Role] = &[Role::Value, Role::Value, Role::Result];
const BRANCH: &[Role] = &[Role::Value, Role::Target];

/// The machine has none, so it is a `jnz` on the constant 0.
pub const NOP: Mnemonic = row("nop", 9, &[]);

#[rustfmt::skip]
pub static MNEMONICS: &[Mnemonic] = &[
    row("add", 1, COMPUTE),  row("sub", 2, COMPUTE),  row("mul", 11, COMPUTE),
    row("div", 12, COMPUTE), row("mod", 13, COMPUTE),
    row("and", 16, COMPUTE), row("or", 17, COMPUTE),  row("xor", 19, COMPUTE),
    row("lsl", 20, COMPUTE), row("lsr", 21, COMPUTE), row("asr", 22, COMPUTE),
    row("not", 18, &[Role::Value, Role::Result]),
    row("jlt", 4, BRANCH), row("jle", 5, BRANCH), row("jz", 6, BRANCH),
    row("jge", 7, BRANCH), row("jgt", 8, BRANCH), row("jnz", 9, BRANCH),
    row("jmp", 10, &[Role::Target]), row("call", 14, &[Role::Target]), row("ret", 15, &[]),
    row("print", 3, &[Role::Printed]), row("halt", 0, &[]), NOP,
];

impl Mnemonic {
    pub fn is_nop(&self) -> bool {
        self.opcode == NOP.opcode && self.roles.is_empty()
    }

    pub fn form(&self) -> String {
        let roles = self.roles.iter().map(|role| match role {
            Role::Value => " value",
            Role::Printed => " value-or-string",
            Role::Target => " target",
            Role::Result => " #result",
        });
        std::iter::once(self.name).chain(roles).collect()
    }
}

/// An empty statement stands for a line with only a label.
pub fn parse(statement: &mut dyn Statement) -> Result<Parsed, Mismatch> {
    let text = statement.text().to_owned();
    let mut rest = text.as_str();
    let Some(name) = next_word(&mut rest) else { return Ok(Parsed::LoneLabel) };
    let found = MNEMONICS.iter().find(|it| it.name == name);
    let mnemonic = found.ok_or_else(|| Mismatch::Wrong(unknown(name)))?;
    let miscounted = |fault| Mismatch::Wrong(format!("{fault}: write `{}`", mnemonic.form()));
    let mut operands = Vec::new();
    for &role in mnemonic.roles {
        let word = next_word(&mut rest).ok_or_else(|| miscounted("an operand is missing"))?;
        operands.push(operand(word, role, statement).map_err(Mismatch::Wrong)?);
    }
    if next_word(&mut rest).is_some() {
        return Err(miscounted("there are too many operands"));
    }
    Ok(Parsed::Instruction(mnemonic, operands))
}

fn unknown(name: &str) -> String {
    if let Some(meant) = MNEMONICS.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
        return format!("mnemonics are in lower case: `{}`", meant.name);
    }
    let near = nearest(name, MNEMONICS.iter().map(|it| it.name));
    let suggestion = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    format!("unknown instruction {}{suggestion}", quoted(name))
}

/// Takes the text up to the next blank that is not in a string.
fn next_word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let text = rest.trim_start();
    let quoted = string(text).map_or(0, |(_, length)| length);
    let end = text[quoted..].find(char::is_whitespace).map_or(text.len(), |at| quoted + at);
    *rest = &text[end..];
    (end > 0).then(|| &text[..end])
}

/// What the string at the start of `text` prints, and its length in the source.
fn string(text: &str) -> Option<(String, usize)> {
    let mut characters = text.chars();
    let quote = characters.next().filter(|it| matches!(it, '"' | '\''))?;
    let mut printed = String::new();
    loop {
        printed.push(match characters.next()? {
            '\\' => match characters.next()? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                '0' => '\0',
                other => other,
            },
            last if last == quote => break,
            other => other,
        });
    }
    printed.truncate(printed.find('\0').unwrap_or(printed.len()));
    Some((printed, text.len() - characters.as_str().len()))
}

fn operand(word: &str, role: Role, statement: &mut dyn Statement) -> Result<Operand, String> {
    let mut characters = word.chars();
    let (sigil, body) = (characters.next().unwrap_or_default(), characters.as_str());
    let wrong = |cause: &str| Err(format!("{} {cause}", quoted(word)));
    match sigil {
        _ if word.ends_with(',') => wrong("ends in a comma, but blanks separate operands"),
        '#' => match body.parse::<i32>() {
            Ok(number) if is_decimal(body) => Ok(Operand::Hash(number as u32)),
            _ => wrong("is not a register: they are #0 to #149"),
        },
        _ if role == Role::Result => wrong("cannot take the result: write a register such as `#1`"),
        '$' => match constant(body) {
            Some(number) => Ok(Operand::Number(number)),
            None => wrong("is not a constant: write decimal digits, with or without a sign"),
        },
        '"' | '\'' => match string(word) {
            None => Err(format!("the string has no closing {sigil}")),
            Some((_, length)) if length < word.len() => wrong("goes on after its closing quote"),
            Some(_) if role != Role::Printed => wrong("is a string, which only `print` takes"),
            Some((printed, _)) => Ok(Operand::Text(printed)),
        },
        ':' if body.is_empty() => wrong("names no label"),
        ':' => {
            statement.capture_symbol(body);
            Ok(Operand::Label { colon: true })
        }
        _ if role == Role::Target => {
            statement.capture_symbol(word);
            Ok(Operand::Label { colon: false })
        }
        _ => wrong("needs a prefix: `$` for a constant, `#` for a register or `:` for a label"),
    }
}

fn is_decimal(digits: &str) -> bool {
    !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit())
}

/// A decimal number of any length, cut to 32 bits.
fn constant(text: &str) -> Option<i32> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let step = |sum: i32, digit: u8| sum.wrapping_mul(10).wrapping_add((digit - b'0').into());
    let magnitude = is_decimal(digits).then(|| digits.bytes().fold(0, step))?;
    Some(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}
