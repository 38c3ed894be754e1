//! The instruction pattern of a row, as steps to match.

use super::Format;

/// The most optional groups in one pattern.
const MOST_GROUPS: u8 = 64;

/// What a capture other than of a symbol reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    Expression,
    Factor,
    Single,
    Double,
    Quadruple,
}

/// A part of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// This byte, and if it is a capital its small letter too.
    Plain(u8),
    /// Exactly this byte, which also ends an expression before it.
    Exact(u8),
    /// `+`, or before a value a `-` that stays with the value.
    Plus,
    /// Lets the source have a blank between two letters.
    Blank,
    /// The end of the source's first word.
    MnemonicEnd,
    /// Captures a symbol in this variable.
    Symbol(u8),
    /// Captures a value in this variable.
    Value(u8, Reading),
    /// Starts the optional group with this number, which ends before the step `end`.
    Optional { group: u8, end: u32 },
    /// The end of the statement.
    End,
}

/// The steps of a pattern, or what is wrong with it.
pub fn compile(pattern: &str, format: Format) -> Result<Vec<Step>, String> {
    let mut steps = match format {
        Format::Column => column(pattern),
        Format::Colon => colon(pattern)?,
    };
    steps.push(Step::End);
    Ok(steps)
}

/// The set of variables that the steps capture.
pub fn captured(steps: &[Step]) -> u32 {
    steps.iter().fold(0, |set, step| match step {
        Step::Symbol(variable) | Step::Value(variable, _) => set | 1 << variable,
        _ => set,
    })
}

fn column(pattern: &str) -> Vec<Step> {
    let (mnemonic, operands) = pattern.split_once(' ').unwrap_or((pattern, ""));
    [column_field(mnemonic), vec![Step::MnemonicEnd], column_field(operands)].concat()
}

fn column_field(field: &str) -> Vec<Step> {
    let literal = |byte: u8| match byte.is_ascii_punctuation() {
        true => Step::Exact(byte),
        false => Step::Plain(byte.to_ascii_uppercase()),
    };
    let (mut bytes, mut steps) = (field.bytes(), Vec::new());
    while let Some(byte) = bytes.next() {
        steps.push(match byte {
            b'a'..=b'n' => Step::Value(byte - b'a', Reading::Expression),
            b'o'..=b'z' => Step::Symbol(byte - b'a'),
            b'\\' => literal(bytes.next().unwrap_or(byte)),
            _ => literal(byte),
        });
    }
    steps
}

fn colon(pattern: &str) -> Result<Vec<Step>, String> {
    let (mut steps, mut open, mut groups) = (Vec::new(), Vec::new(), 0);
    let pattern = pattern.replace(char::is_whitespace, " ");
    let mut rest = pattern.as_bytes();
    while let [first, after @ ..] = rest {
        let (step, length) = match (*first, after) {
            (b'[', [b'[', ..]) if groups == MOST_GROUPS => {
                return Err(format!("it has more than the limit of {MOST_GROUPS} optional groups"));
            }
            (b'[', [b'[', ..]) => {
                open.push((steps.len(), groups));
                groups += 1;
                // The group's end will put the right step here.
                (Step::End, 2)
            }
            (b']', [b']', after @ ..]) if !open.is_empty() => {
                if let Some((start, group)) = open.pop() {
                    steps[start] = Step::Optional { group, end: steps.len() as u32 };
                }
                rest = after;
                continue;
            }
            (b'!', _) => value(after)?,
            (b'\\', [literal, ..]) => (Step::Exact(*literal), 2),
            (b'a'..=b'z', _) => (Step::Symbol(first - b'a'), 1),
            (b' ', _) => (Step::Blank, 1),
            (b'+', _) => (Step::Plus, 1),
            _ => (Step::Plain(*first), 1),
        };
        steps.push(step);
        rest = &rest[length..];
    }
    if open.is_empty() { Ok(steps) } else { Err("a `[[` has no `]]`".into()) }
}

/// The capture that follows a `!`, and its length with the `!`.
fn value(text: &[u8]) -> Result<(Step, usize), String> {
    let (reading, marks) = match text {
        [b'!', ..] => (Reading::Factor, 1),
        [b'F', ..] => (Reading::Single, 1),
        [b'D', ..] => (Reading::Double, 1),
        [b'Q', ..] => (Reading::Quadruple, 1),
        _ => (Reading::Expression, 0),
    };
    match text.get(marks) {
        Some(letter @ b'a'..=b'z') => Ok((Step::Value(letter - b'a', reading), marks + 2)),
        _ => Err("a `!` has no variable after it; write `\\!` for the character".into()),
    }
}
