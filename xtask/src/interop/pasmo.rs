//! Random expressions and programs give the bytes that pasmo gives.

use anyhow::{Result, bail, ensure};
use romsmith_tests::{Case, Random};

use super::Scratch;
use super::programs::Peer;

const SEEDS: u64 = 4;
const LINES: usize = 1_500;

/// pasmo's grammar, loosest first: a prefix operator is allowed only at its own level.
enum Level {
    Choice,
    Prefix(&'static [&'static str]),
    Binary(&'static [&'static str]),
}

#[rustfmt::skip]
const LEVELS: &[Level] = &[
    Level::Choice,
    Level::Prefix(&["high", "LOW"]),
    Level::Binary(&["||"]),
    Level::Binary(&["&&"]),
    Level::Binary(&["or", "|", "xor"]),
    Level::Binary(&["and", "&"]),
    Level::Prefix(&["-", "+", "not", "~", "!"]),
    Level::Binary(&["eq", "=", "ne", "!=", "lt", "<", "le", "<=", "gt", ">", "ge", ">="]),
    Level::Binary(&["+", "-"]),
    Level::Binary(&["*", "/", "mod", "%", "shl", "<<", "SHR", ">>"]),
];

const PASMO: Peer =
    Peer { syntax: "pasmo", source: constants_first, commands: &["pasmo main.asm theirs.bin"] };

pub fn check(scratch: &Scratch) -> Result<()> {
    check_expressions(scratch)?;
    PASMO.check_programs(scratch)
}

/// pasmo cannot size anything by a name that is defined further down, so it gets the constants on
/// top, in the order in which they use each other. We get them wherever they are.
fn constants_first(case: &Case) -> String {
    let (mut constants, rest): (Vec<_>, Vec<_>) =
        case.source.split_inclusive('\n').partition(|line| line.starts_with('k'));
    constants.sort_unstable();
    constants.concat() + &rest.concat()
}

fn check_expressions(scratch: &Scratch) -> Result<()> {
    for seed in 0..SEEDS {
        let mut random = Random(seed);
        let lines: Vec<_> = (0..LINES).map(|_| expression(&mut random, 0, 3)).collect();
        let source = format!(" org 1234h\nearly equ 0beefh\n dw {}\nlate:\n", lines.join("\n dw "));
        scratch.write("main.asm", source)?;
        scratch.run("pasmo", &["main.asm", "theirs.bin"])?;
        let ours = ["asm", "main.asm", "--cpu", "z80", "--syntax", "pasmo", "-o", "ours.bin"];
        scratch.run("romsmith", &ours)?;
        let (theirs, ours) = (scratch.read("theirs.bin")?, scratch.read("ours.bin")?);
        ensure!([theirs.len(), ours.len()] == [2 * LINES; 2], "seed {seed}: a word is missing");
        for ((theirs, ours), line) in theirs.chunks(2).zip(ours.chunks(2)).zip(&lines) {
            if theirs != ours {
                bail!("seed {seed}: `{line}` is {theirs:02x?} in pasmo, but {ours:02x?} here");
            }
        }
    }
    Ok(())
}

fn expression(random: &mut Random, level: usize, depth: u32) -> String {
    let Some(kind) = LEVELS.get(level) else { return primary(random, depth) };
    // Logical operators are rarer, since they hide the values of their operands.
    let odds = if level < 4 { 15 } else { 4 };
    let mut text = expression(random, level + 1, depth);
    while depth > 0 && random.within(0..=odds) == 0 {
        text = match kind {
            Level::Choice => {
                let [then, otherwise] = [0; 2].map(|_| expression(random, 0, depth - 1));
                return format!("{text} ? {then} : {otherwise}");
            }
            Level::Prefix(operators) => format!("{} {text}", random.pick(operators)),
            Level::Binary(operators) => {
                let operator = *random.pick(operators);
                // pasmo refuses a divisor of 0, and leaves a long shift to the host's CPU.
                let right = match operator {
                    "/" | "mod" | "%" => random.within(1..=300).to_string(),
                    "shl" | "<<" | "SHR" | ">>" => random.within(0..=17).to_string(),
                    _ => expression(random, level + 1, depth - 1),
                };
                format!("{text} {operator} {right}")
            }
        };
    }
    text
}

fn primary(random: &mut Random, depth: u32) -> String {
    let largest = *random.pick(&[3, 0xFF, 0xFFFF]);
    let value = random.within(0..=largest);
    match random.within(0..=15) {
        0..=2 if depth > 0 => format!("({})", expression(random, 0, depth - 1)),
        3 => random.pick(&["$", "early", "late", "'a'", "\"\\n\""]).to_string(),
        4 => format!("0{value:x}h"),
        5 => format!("{}{value:X}", random.pick(&["$", "#", "0x", "&", "&h"])),
        6 => format!("{}{value:b}", random.pick(&["%", "&x"])),
        7 => format!("{value:b}b"),
        8 => format!("{value:o}{}", random.pick(&["o", "Q"])),
        9 => format!("&o{value:o}"),
        10 => format!("0${value}d"),
        _ => value.to_string(),
    }
}
