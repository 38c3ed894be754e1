//! Seeded properties of the evaluator.

use romsmith::{Options, assemble_text};
use romsmith_tests::{Random, image};

/// The native operators, by level from the loosest.
const LEVELS: [&[&str]; 5] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["+", "-", "|", "^"],
    &["*", "/", "%", "&", "<<", ">>"],
];

/// The reference evaluator. It works in 128 bits and then cuts, unlike the assembler.
fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    let (a, b) = (i128::from(left), i128::from(right));
    let result = match operator {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "+" => a + b,
        "-" => a - b,
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "*" => a * b,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        _ if b < 0 => return None,
        "<<" => a.wrapping_mul(1 << b.min(64)),
        _ => a.div_euclid(1 << b.min(64)),
    };
    Some(result as i64)
}

/// An expression of this level or tighter, with only the parentheses that it needs, and its value.
fn expression(random: &mut Random, level: usize, depth: u32) -> (String, Option<i64>) {
    if depth == 0 || random.within(0..=5) == 0 {
        let number = *random.pick(&[0, 1, 2, 3, 7, 63, 64, 255, 65_536, i64::MAX]);
        let names = [("early", 5), ("late", -9), ("tail", 8), ("$", 0)];
        let (name, value) = *random.pick(&names);
        return if random.within(0..=2) == 0 {
            (name.into(), Some(value))
        } else {
            (number.to_string(), Some(number))
        };
    }
    let own = random.within(0..=LEVELS.len() as i64) as usize;
    let (left, a) = expression(random, own, depth - 1);
    let (text, value) = if own == LEVELS.len() {
        type Function = fn(i64) -> i64;
        let prefixes: [(&str, Function); 4] = [
            ("-", i64::wrapping_neg),
            ("~", |it| !it),
            ("!", |it| (it == 0).into()),
            (">", |it| it >> 8 & 255),
        ];
        let (prefix, function) = *random.pick(&prefixes);
        (format!("{prefix} {left}"), a.map(function))
    } else {
        let (operator, (right, b)) =
            (*random.pick(LEVELS[own]), expression(random, own + 1, depth - 1));
        let is_decided = a.is_some_and(|a| operator == if a == 0 { "&&" } else { "||" });
        let b = b.or(is_decided.then_some(0));
        (format!("{left} {operator} {right}"), a.zip(b).and_then(|(a, b)| apply(operator, a, b)))
    };
    (if own < level { format!("({text})") } else { text }, value)
}

#[test]
fn expressions_agree_with_a_reference_evaluator() {
    let (random, mut options) = (&mut Random(1), Options::for_cpu("z80"));
    options.warnings.allow.push("precedence".into());
    for _ in 0..1500 {
        let (text, value) = expression(random, 0, 5);
        let source = format!(
            "early equ 5\nv equ {text}\nd32 v & $ffffffff, v >> 32\ntail:\nlate equ -1 - tail"
        );
        let bytes = assemble_text(&source, &options).into_result().ok().map(|it| it.raw());
        assert_eq!(bytes, value.map(|it| it.to_le_bytes().to_vec()), "{text}");
    }
}

/// Each line is an instruction of two sizes that names another line, and some padding. The layout
/// must be the shortest of all in which every short instruction reaches its target.
#[test]
fn relaxation_settles_on_the_shortest_valid_layout() {
    const LINES: usize = 7;
    type Reaches = fn(i64, i64) -> bool;
    let machines: [(&str, &str, i64, i64, Reaches); 2] = [
        ("6502", "lda TARGET", 0xE0, 2, |_, target| target < 256),
        ("6809", "leax TARGET,pcr", 0x1000, 3, |next, target| {
            (-128..=127).contains(&(target - next))
        }),
    ];
    let random = &mut Random(2);
    for round in 0..600 {
        let (cpu, instruction, org, short, reaches) = machines[round % 2];
        let widest = if cpu == "6502" { 6 } else { 70 };
        let lines: [(usize, i64); LINES] = std::array::from_fn(|_| {
            (random.within(0..=LINES as i64) as usize, random.within(0..=widest))
        });
        let valid_end = |long: u32| {
            let mut starts = vec![org];
            for (index, (_, padding)) in lines.iter().enumerate() {
                starts.push(starts[index] + short + i64::from(long >> index & 1) + padding);
            }
            let holds = |index: usize| {
                long >> index & 1 == 1 || reaches(starts[index] + short, starts[lines[index].0])
            };
            (0..LINES).all(holds).then_some(starts[LINES])
        };
        let shortest = (0..1 << LINES).filter_map(valid_end).min().unwrap();
        let line = |(index, (target, padding)): (usize, &(usize, i64))| {
            format!(
                "l{index}: {}\nds {padding}\n",
                instruction.replace("TARGET", &format!("l{target}"))
            )
        };
        let source = format!(
            "org {org}\n{}l{LINES}:",
            String::from_iter(lines.iter().enumerate().map(line))
        );
        assert_eq!(image(&source, &Options::for_cpu(cpu)).len() as i64, shortest - org, "{source}");
    }
}

/// The statements of a 6502 program whose sizes and branches depend on its constants, and the
/// definitions of those.
fn program(random: &mut Random) -> (Vec<String>, Vec<String>) {
    let mut definitions = vec![format!("k0 equ {}", random.within(0..=3))];
    for index in 1..8 {
        let (other, label) = (random.within(0..=index - 1), random.within(0..=11));
        definitions.push(match random.within(0..=2) {
            0 => format!("k{index} equ k{other} + {}", random.within(0..=90)),
            1 => format!("k{index} equ l{label} + k0"),
            _ => format!("k{index} equ pick([k{other}, l{label}], k0)"),
        });
    }
    let mut statement = |index| {
        let (constant, label) =
            (format!("k{}", random.within(0..=7)), format!("l{}", random.within(0..=11)));
        let text = match random.within(0..=8) {
            0 => format!("lda {constant}"),
            1 => format!("sta {label},x"),
            2 => format!("dd {constant}, {label} + 1"),
            3 => "ds k0 * 3, $ea".into(),
            4 => format!("if {constant} > 255 \\ jmp {label} \\ else \\ nop \\ endif"),
            5 => format!("rept k0 \\ inc {label} + $i \\ endr"),
            6 => format!("twice {constant}"),
            7 => format!("db $fmt(\"%04x\", {label})"),
            _ => format!("bne {label}"),
        };
        format!("l{index}: {text}")
    };
    ((0..12).map(&mut statement).collect(), definitions)
}

const PRELUDE: &str = "function pick(pair, n) pair[n & 1]\ntwice macro a1\n@x: ldx a1\nldy a1\ndw @x\nendm\norg $d8\n";

#[test]
fn moving_definitions_changes_no_byte() {
    let (random, options) = (&mut Random(3), Options::for_cpu("6502"));
    for _ in 0..200 {
        let (statements, definitions) = program(random);
        let above = format!("{PRELUDE}{}\n{}", definitions.join("\n"), statements.join("\n"));
        let mut mixed = statements;
        for definition in definitions {
            mixed.insert(random.within(0..=mixed.len() as i64) as usize, definition);
        }
        let mixed = format!("{PRELUDE}{}", mixed.join("\n"));
        assert_eq!(image(&above, &options), image(&mixed, &options), "{mixed}");
    }
}

/// A source that reads `$PASS` is read anew in every pass, and none is skipped.
#[test]
fn skipping_passes_gives_what_running_them_all_gives() {
    let (random, options) = (&mut Random(4), Options::for_cpu("6502"));
    for _ in 0..200 {
        let (statements, definitions) = program(random);
        let source = format!("{PRELUDE}{}\n{}\n", statements.join("\n"), definitions.join("\n"));
        assert_eq!(
            image(&source, &options),
            image(&format!("{source}_ = $pass"), &options),
            "{source}"
        );
    }
}
