//! The error conditions and the output list of a row.

use std::ops::Range;

use super::Format;
use super::expression::{Code, ExpressionParser, Machine, Op, Parsed, Scope};
use crate::diagnostic::quoted;

/// The steps that an output list may take without being counted as a long one.
const FREE_STEPS: u64 = 1000;
/// The most steps that one list may take, and that the long ones of an assembly may take in all.
const MOST_STEPS: u64 = 1 << 22;
const MOST_LONG_STEPS: u64 = 1 << 26;

/// `condition;code`.
struct Condition {
    text: String,
    test: Range<usize>,
    code: Range<usize>,
}

/// An element of the list. A range is one of [`Output::code`].
enum Item {
    /// Emits a value, which holds so many `%%`s.
    Unit { value: Range<usize>, drop_zero: bool, indexes: u32 },
    /// `%0`.
    ResetIndex,
    /// Repeats the items after it, up to the item `end`.
    Repeat { count: Range<usize>, end: usize },
}

/// What a row does once it is chosen.
pub struct Output {
    pub code: Vec<Op>,
    conditions: Vec<Condition>,
    items: Vec<Item>,
    /// The source's labels that it reads, which are its operands.
    pub labels: Vec<String>,
}

impl Output {
    /// Parses the two fields, or says what is wrong with them.
    pub fn parse(errors: &str, list: &str, scope: Scope) -> Result<Self, String> {
        let mut code = Code::default();
        let conditions =
            conditions(errors, &mut ExpressionParser::new(errors, 0, scope, &mut code))
                .map_err(|fault| format!("in its error conditions, {}", fault.describe(errors)))?;
        let mut labels: Vec<String> =
            code.labels.iter().map(|it| errors[it.clone()].into()).collect();

        let mut items = Vec::new();
        let parser = &mut ExpressionParser::new(list, 0, scope, &mut code);
        read_items(parser, scope.format, &mut items)
            .and_then(|()| parser.expect_end("`,`"))
            .map_err(|fault| format!("in its output list, {}", fault.describe(list)))?;
        labels.extend(code.labels[labels.len()..].iter().map(|it| list[it.clone()].into()));
        Ok(Self { code: code.ops, conditions, items, labels })
    }

    /// Runs every condition, and fails with the first that holds.
    pub fn check(&self, machine: &mut Machine, operands: &[i128]) -> Result<(), String> {
        let mut first = None;
        for Condition { text, test, code } in &self.conditions {
            if machine.run(&self.code[test.clone()], operands)? != 0 && first.is_none() {
                let code = machine.run(&self.code[code.clone()], operands)?;
                first = Some(format!("{} (code {code}): {text} holds", meaning(code)));
            }
        }
        first.map_or(Ok(()), Err)
    }

    /// Appends the list's units. After an error the list goes on where it can, so that the
    /// instruction keeps its length; the first error is returned.
    pub fn emit(
        &self,
        machine: &mut Machine,
        operands: &[i128],
        units: &mut Vec<i64>,
    ) -> Result<(), String> {
        let mut error = None;
        let mut run = |machine: &mut Machine, code: &Range<usize>| {
            machine.run(&self.code[code.clone()], operands).unwrap_or_else(|why| {
                error.get_or_insert(why);
                0
            })
        };
        // The open repeats: their items, and the rounds still to come.
        let mut repeats: Vec<(Range<usize>, i128)> = Vec::new();
        let allowed = MOST_STEPS.min(MOST_LONG_STEPS.saturating_sub(machine.long_steps));
        let (mut next, most_steps) = (0, machine.steps + FREE_STEPS + allowed);
        machine.index = 0;
        while machine.steps < most_steps {
            machine.steps += 1;
            if let Some((body, rounds)) = repeats.last_mut()
                && next == body.end
            {
                if *rounds > 0 {
                    (next, *rounds) = (body.start, *rounds - 1);
                } else {
                    repeats.pop();
                }
                continue;
            }
            let Some(item) = self.items.get(next) else {
                machine.long_steps +=
                    allowed.saturating_sub(most_steps.saturating_sub(machine.steps));
                return error.map_or(Ok(()), |why| Err(why.into()));
            };
            next += 1;
            match item {
                Item::Unit { value, drop_zero, indexes } => {
                    let value = run(machine, value);
                    if value != 0 || !drop_zero {
                        units.push(value as i64);
                    }
                    machine.index += i128::from(*indexes);
                }
                Item::ResetIndex => machine.index = 0,
                Item::Repeat { count, end } => {
                    let rounds = run(machine, count);
                    if rounds > MOST_STEPS.into() {
                        break;
                    }
                    repeats.push((next..*end, rounds));
                    next = *end;
                }
            }
        }
        units.clear();
        machine.long_steps += allowed;
        Err(format!(
            "the output list takes more than the limit of {MOST_STEPS} steps for one instruction \
             or {MOST_LONG_STEPS} for all"
        ))
    }
}

/// What axx means by the code of a condition.
fn meaning(code: i128) -> &'static str {
    match code {
        1 => "invalid syntax",
        2 => "an address is out of range",
        3 => "a value is out of range",
        5 => "a register is out of range",
        6 => "a port is out of range",
        _ => "the operands are refused",
    }
}

/// Reads an expression, and says where its code is.
fn expression(parser: &mut ExpressionParser) -> Parsed<Range<usize>> {
    let start = parser.code.ops.len();
    parser.expression()?;
    Ok(start..parser.code.ops.len())
}

fn conditions(text: &str, parser: &mut ExpressionParser) -> Parsed<Vec<Condition>> {
    let mut conditions = Vec::new();
    while !parser.rest().is_empty() {
        if parser.take(",") {
            continue;
        }
        let start = parser.at;
        let test = expression(parser)?;
        let text = quoted(text[start..parser.at].trim());
        let code = if parser.take(";") { expression(parser)? } else { 0..0 };
        conditions.push(Condition { text, test, code });
        if !parser.rest().is_empty() {
            parser.expect("`,`")?;
        }
    }
    Ok(conditions)
}

/// Reads items up to something that is neither an item nor a comma.
fn read_items(parser: &mut ExpressionParser, format: Format, items: &mut Vec<Item>) -> Parsed {
    let colon = format == Format::Colon;
    let mut separated = true;
    loop {
        if parser.take(",") {
            separated = true;
        } else if colon && parser.take("%0") {
            items.push(Item::ResetIndex);
        } else if !separated || matches!(parser.rest(), [] | [b']', ..]) {
            return Ok(());
        } else if colon && parser.take("@@[") {
            let count = expression(parser)?;
            parser.expect("`,`")?;
            let index = items.len();
            items.push(Item::Repeat { count: 0..0, end: 0 });
            parser.deeper(|parser| read_items(parser, format, items))?;
            parser.expect("`]`")?;
            items[index] = Item::Repeat { count, end: items.len() };
            separated = false;
        } else {
            let drop_zero = colon && parser.take(";");
            parser.indexes = 0;
            let value = expression(parser)?;
            items.push(Item::Unit { value, drop_zero, indexes: parser.indexes });
            separated = false;
        }
    }
}
