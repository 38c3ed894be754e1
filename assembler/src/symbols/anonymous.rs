//! Anonymous labels: which definition `@F` and `@B` mean.
//!
//! Each definition gets a hidden name. So does each forward reference, and the first definition
//! that counts for it defines that name too.

use super::Symbols;
use crate::expr::{Name, Names};
use crate::source::SourceId;

/// A line, with the serial number of its frame. A label never counts for a reference on its own line.
pub(crate) type LinePlace = (u64, SourceId, usize);

/// The labels of one spelling and one owner.
#[derive(Default)]
pub(super) struct Series {
    /// The name, the line and the tick of each definition.
    defined: Vec<(Name, Option<LinePlace>, u64)>,
    waiting: Vec<Forward>,
    count: u32,
}

/// A reference that no label has answered yet.
struct Forward {
    name: Name,
    line: Option<LinePlace>,
    /// If it is an argument, the tick of the call, whose own labels do not count.
    call: Option<u64>,
}

impl Series {
    fn next_name(&mut self, series: Name, names: &mut Names) -> Name {
        self.count += 1;
        names.prefixed(format_args!(" {}#", self.count), series)
    }
}

impl Symbols {
    /// The last label of a series before the line, or before the call whose argument this is.
    pub fn anonymous_before(
        &mut self,
        series: Name,
        line: Option<LinePlace>,
        call: Option<u64>,
    ) -> Option<Name> {
        let defined = &self.now.anonymous.get(&series)?.defined;
        let before = defined.partition_point(|it| it.2 <= call.unwrap_or(u64::MAX));
        let found = defined[..before].iter().rposition(|it| line.is_none() || it.1 != line);
        self.budget.charge(before - found.unwrap_or(0));
        Some(defined[found?].0)
    }

    /// A name for the next label of a series.
    pub fn anonymous_after(
        &mut self,
        series: Name,
        line: Option<LinePlace>,
        call: Option<u64>,
        names: &mut Names,
    ) -> Name {
        self.budget.charge(32);
        let labels = self.now.anonymous.entry(series).or_default();
        let name = labels.next_name(series, names);
        labels.waiting.push(Forward { name, line, call });
        name
    }

    /// The name of a new label of a series, and those of the references that it answers.
    pub fn add_anonymous(
        &mut self,
        series: Name,
        (line, tick): (Option<LinePlace>, u64),
        is_running: impl Fn(u64) -> bool,
        names: &mut Names,
    ) -> (Name, Vec<Name>) {
        let labels = self.now.anonymous.entry(series).or_default();
        self.budget.charge(32 + labels.waiting.len());
        let name = labels.next_name(series, names);
        labels.defined.push((name, line, tick));
        let counts = |it: &mut Forward| {
            (line.is_none() || it.line != line) && !it.call.is_some_and(&is_running)
        };
        (name, labels.waiting.extract_if(.., counts).map(|it| it.name).collect())
    }
}
