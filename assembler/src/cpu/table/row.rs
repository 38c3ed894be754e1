//! A row of a table: a pattern, an encoding, and the clauses after them.

use std::sync::Arc;

use super::definition::{Definition, Kind, Message};
use super::encoding::Encoding;
use super::formula::Formula;
use super::pattern::Pattern;
use super::scanner::{Parsed, Scanner};

/// The words that open a clause.
pub(super) const CLAUSES: &[&str] =
    &["cycles", "if", "error", "warn", "let", "leaves", "implies", "unlisted"];
const MOST_RULES: usize = 32;

#[derive(Debug)]
pub(super) struct Row {
    pub pattern: Pattern,
    pub encoding: Encoding,
    /// The least and the most.
    pub cycles: Option<[Formula; 2]>,
    /// Whether it takes the count of the rows that give the same bytes.
    pub shares_cycles: bool,
    pub rules: Vec<Rule>,
    /// Whether lists of forms leave it out.
    pub is_unlisted: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub formula: Formula,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    /// The row applies only if the formula holds.
    Guard,
    /// The message is given if the formula holds.
    Report(Arc<Message>),
    /// The state with this index takes the formula's value.
    Assign(usize),
    /// If the formula holds, a disassembly follows the instruction with this directive.
    Imply(Arc<str>),
    /// The instruction must lie within one aligned block of as many addresses as the formula says.
    StayInBank,
}

impl Rule {
    /// Whether it is a guard that fails whatever the operands.
    pub fn always_fails(&self) -> bool {
        matches!((&self.action, &self.formula), (Action::Guard, Formula::Number(0)))
    }

    /// The error that it gives whatever the operands.
    pub fn refusal(&self) -> Option<&str> {
        match (&self.action, &self.formula) {
            (Action::Report(it), Formula::Number(holds)) if *holds != 0 && it.name.is_none() => {
                Some(&it.text)
            }
            _ => None,
        }
    }
}

impl Row {
    pub fn parse(table: &Definition, mut text: Scanner) -> Parsed<Self> {
        let text = &mut text;
        let pattern = Pattern::parse(table, text)?;
        let encoding = Encoding::parse(table, &pattern, text)?;
        let lookup = |name: &str| match name.as_bytes() {
            &[letter] => {
                let is_number = |&it: &usize| !matches!(pattern.captures[it].kind, Kind::Mode(_));
                pattern.find(letter).filter(is_number).map(Formula::Capture)
            }
            _ => table.state_term(name),
        };
        let (mut cycles, mut rules, mut is_unlisted) = (None, Vec::new(), false);
        let mut shares_cycles = false;
        while !text.is_done() {
            if text.eat_keyword("cycles") {
                // An older table may have a state of that name.
                shares_cycles = table.state("same").is_none() && text.eat_keyword("same");
                if !shares_cycles {
                    cycles = Some(parse_cycles(table, text, &lookup)?);
                }
            } else if rules.len() < MOST_RULES && text.eat_keyword("leaves") {
                rules.extend(table.transient_states().map(|(state, first)| Rule {
                    formula: Formula::Number(first),
                    action: Action::Assign(state),
                }));
            } else if text.eat_keyword("unlisted") {
                is_unlisted = true;
            } else if rules.len() < MOST_RULES {
                rules.push(parse_rule(table, text, &lookup)?);
            } else {
                return Err(text.fault(text.at, format!("a row may have {MOST_RULES} clauses")));
            }
        }
        Ok(Self { pattern, encoding, cycles, shares_cycles, rules, is_unlisted })
    }
}

type Lookup<'a> = &'a dyn Fn(&str) -> Option<Formula>;

/// Reads `8..13 z180:7..9`, and keeps the count for the nearest variant that has one.
fn parse_cycles(table: &Definition, text: &mut Scanner, lookup: Lookup) -> Parsed<[Formula; 2]> {
    let count = |text: &mut Scanner| {
        let start = text.start();
        let min = Formula::parse(text, lookup)?;
        let max = if text.eat("..") { Formula::parse(text, lookup)? } else { min.clone() };
        match (&min, &max) {
            (&Formula::Number(min), &Formula::Number(max))
                if min < 0 || min > max || max > 0xFFFF =>
            {
                Err(text
                    .fault(start, "cycles run from 0 to 65535, and the lower count comes first"))
            }
            _ => Ok([min, max]),
        }
    };
    let (mut cycles, mut nearest) = (count(text)?, usize::MAX);
    while let Some(tag) = super::pattern::mode_name(text) {
        let column = count(text)?;
        if let Some(rank) = table.tags.iter().position(|it| it == tag)
            && rank < nearest
        {
            (cycles, nearest) = (column, rank);
        }
    }
    Ok(cycles)
}

fn parse_rule(table: &Definition, text: &mut Scanner, lookup: Lookup) -> Parsed<Rule> {
    let condition = |text: &mut Scanner| match text.eat_keyword("if") {
        true => Formula::parse(text, lookup),
        false => Ok(Formula::Number(1)),
    };
    let mut before = *text;
    let clause = text.name();
    let start = text.start();
    Ok(match clause {
        "if" => Rule { formula: Formula::parse(text, lookup)?, action: Action::Guard },
        "error" => {
            let formula = condition(text)?;
            Rule { formula, action: Action::Report(Message::parse(None, text)?) }
        }
        "warn" => {
            let name = text.name();
            let message = table.warnings.iter().rfind(|it| it.name.as_deref() == Some(name));
            let message = message.ok_or_else(|| {
                text.fault(start, format!("there is no warning called `{name}`"))
                    .help(format!("declare it: `warning {name} \"what is wrong\"`"))
            })?;
            Rule { formula: condition(text)?, action: Action::Report(message.clone()) }
        }
        "let" => {
            let name = text.identifier();
            let state = table.state(name).ok_or_else(|| {
                text.fault(start, format!("there is no state called `{name}`"))
                    .help(format!("declare it: `state {name} = 0`"))
            })?;
            text.expect("=")?;
            Rule { formula: Formula::parse(text, lookup)?, action: Action::Assign(state) }
        }
        "implies" => match text.identifier() {
            name if !table.names.meaning(name).spellings.is_empty() => {
                Rule { formula: condition(text)?, action: Action::Imply(name.into()) }
            }
            name => return Err(text.fault(start, format!("there is no row for `{name}`"))),
        },
        _ => return Err(before.expected(&format!("a clause ({})", CLAUSES.join(", ")))),
    })
}
