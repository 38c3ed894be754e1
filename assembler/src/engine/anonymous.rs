//! Anonymous labels: which definition `@F` and `@B` mean.
//!
//! Each definition gets a hidden name. So does each forward reference, and the first definition
//! that counts for it defines that name too.

use super::Evaluator;
use super::symbols::Kind;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Direction, Name, Reference, Value};
use crate::source::Span;

/// A physical line in one expansion, by the serial number of its frame.
type Line = (u32, usize);

/// The labels of one spelling in one `PROC`.
#[derive(Default)]
pub(super) struct Series {
    /// The name, the line and the tick of each definition.
    defined: Vec<(Name, Line, u64)>,
    waiting: Vec<Forward>,
}

/// A reference that no label has answered yet.
#[derive(Clone, Copy)]
struct Forward {
    name: Name,
    line: Line,
    /// If it is an argument, the tick of the call, whose own labels do not count.
    call: Option<u64>,
}

impl Evaluator<'_, '_> {
    /// The hidden name for an anonymous label. Where they belong to a `PROC`, the `owner`, one on
    /// the line of a reference never counts.
    pub fn resolve_anonymous(
        &mut self,
        owner: Option<Name>,
        (reference, direction): (Reference, Option<Direction>),
        within: Span,
        defines: bool,
    ) -> Result<Name> {
        let token = self.token_span(within, reference.at);
        if defines != direction.is_none() {
            let message = if defines {
                "can only refer to a label, not be one"
            } else {
                "may be defined many times, so a reference must say which way to look"
            };
            let help = "define `@@` or `@1`, and refer to it as `@F` and `@B`, or `@1F` and `@1B`";
            return Err(Fault::new(token, format!("{} {message}", self.quote(token))).help(help));
        }
        let key = self.member(owner.unwrap_or_default(), "#", reference.name);
        let (serial, call) = (self.scopes.next_serial(), self.scopes.call_tick);
        let source = self.context.sources.get(token.source);
        let line: Line = match owner {
            Some(_) => (self.frames[self.frame].serial, source.line_index(token.start as usize)),
            None => (serial, 0),
        };
        if direction == Some(Direction::Backward) {
            let defined = &self.scopes.anonymous.entry(key).or_default().defined;
            let before = defined.partition_point(|it| it.2 <= call.unwrap_or(u64::MAX));
            let found = defined[..before].iter().rposition(|it| it.1 != line);
            self.work -= (before - found.unwrap_or(0)) as i64;
            return found.map(|index| defined[index].0).ok_or_else(|| {
                let name = self.quote(token);
                Fault::new(token, format!("no label comes before this line for {name} to refer to"))
            });
        }
        let name = self.join(format_args!(" {serial}#"), key);
        self.work -= 32;
        let series = self.scopes.anonymous.entry(key).or_default();
        if !defines {
            series.waiting.push(Forward { name, line, call });
            return Ok(name);
        }
        series.defined.push((name, line, self.tick));
        let frames = &self.frames;
        let is_running =
            |call| frames.iter().any(|it| it.binding.is_some_and(|it| it.tick == call));
        self.work -=
            series.waiting.iter().map(|it| it.call.map_or(1, |_| frames.len() as i64)).sum::<i64>();
        let answered =
            series.waiting.extract_if(.., |it| it.line != line && !it.call.is_some_and(is_running));
        for forward in answered.collect::<Vec<_>>() {
            let address = Value::Number(self.address(false));
            self.define_symbol(forward.name, Kind::Label, address, token)?;
        }
        Ok(name)
    }
}
