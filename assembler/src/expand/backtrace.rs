//! The calls that led to a message.

use crate::diagnostic::{Diagnostic, Related, quoted};
use crate::expr::{Interner, Name};
use crate::source::{Sources, Span};

/// A longer backtrace keeps half as many calls from each of its ends.
const MOST_SHOWN: usize = 16;

/// What a statement has started.
#[derive(Clone, Copy)]
pub(crate) enum Caller {
    File,
    Macro(Name),
    /// This round of a repeat, from 0.
    Round(u64),
    Function(Name),
}

/// Adds calls, of which the innermost is the first, each with its statement.
pub(crate) fn add_backtrace(
    diagnostic: &mut Diagnostic,
    calls: &[(Caller, Span)],
    sources: &Sources,
    names: &Interner,
) {
    let is_shown = |depth| depth < MOST_SHOWN / 2 || depth + MOST_SHOWN / 2 >= calls.len();
    for (_, &(caller, call)) in calls.iter().enumerate().filter(|it| is_shown(it.0)) {
        let message = match caller {
            Caller::File => "in the file included here".into(),
            Caller::Macro(name) => {
                format!("in this call of the macro {}", quoted(names.text(name)))
            }
            Caller::Round(round) => format!("in round {} of this repeat", round + 1),
            Caller::Function(name) => format!("in this call of {}", quoted(names.text(name))),
        };
        diagnostic.backtrace.push(Related::new(message, sources.locate(call)));
    }
    if calls.len() > MOST_SHOWN {
        diagnostic
            .notes
            .push(format!("{} more calls lie between those shown", calls.len() - MOST_SHOWN));
    }
}
