//! Collects diagnostics: each once, with its backtrace, and only from the passes that count.

use std::collections::HashSet;

use super::Evaluator;
use super::frames::FrameKind;
use crate::diagnostic::{Diagnostic, Fault, Related, Severity, quoted};
use crate::sort;
use crate::source::{SourceId, Span};

/// After so many errors the assembly stops, and after so many messages in all no more are kept.
const MOST_ERRORS: usize = 1_000;
const MOST_MESSAGES: usize = 10_000;
/// A longer backtrace keeps half as many frames from each of its ends.
const MOST_FRAMES: usize = 16;

/// When two messages at one place are the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sameness {
    /// Always, as a mistake in a macro's own text is one mistake.
    Place,
    /// If they come of the same outermost macro call or repeat.
    Call,
    /// If their texts are equal too.
    Text,
}

type Line = (SourceId, usize);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key(Line, u32, Severity, Option<Line>, String);

struct Message {
    diagnostic: Diagnostic,
    key: Option<Key>,
    tick: u64,
    /// It rests on values that a replay checks again.
    is_provisional: bool,
    is_placement: bool,
}

#[derive(Default)]
pub(super) struct Messages {
    /// Those that count whichever pass made them, and those that count only from the last.
    lasting: Vec<Message>,
    pending: Vec<Message>,
    seen: HashSet<Key>,
    lasting_errors: usize,
    pending_errors: usize,
    /// This walk left a message out in favour of others, which a replay may take back.
    left_one_out: bool,
    /// How many statements have failed, counting repeats.
    pub failures: u64,
    /// Some text could not be parsed.
    pub has_syntax_error: bool,
    /// Some part of the source was passed over, so symbols that it defines are missing.
    pub is_incomplete: bool,
    /// While messages are withheld, whether one has been an error.
    pub has_withheld: Option<bool>,
}

impl Messages {
    pub fn has_errors(&self) -> bool {
        self.lasting_errors + self.pending_errors > 0
    }

    pub fn has_lasting_errors(&self) -> bool {
        self.lasting_errors > 0
    }

    pub fn count(&self) -> usize {
        self.lasting.len() + self.pending.len()
    }

    pub fn drop_pending(&mut self) {
        self.retain_pending(|_| false);
        self.left_one_out = false;
    }

    /// Forgets what a replay checks again, and says whether that may have lost a message.
    pub fn drop_provisional(&mut self) -> bool {
        self.retain_pending(|message| !message.is_provisional);
        self.left_one_out
    }

    fn retain_pending(&mut self, keep: fn(&Message) -> bool) {
        for key in self.pending.iter().filter(|it| !keep(it)).filter_map(|it| it.key.as_ref()) {
            self.seen.remove(key);
        }
        self.pending.retain(keep);
        self.pending_errors = self.pending.iter().filter(|it| it.diagnostic.is_error()).count();
    }

    /// Adds a diagnostic that concerns no statement.
    pub fn add_unplaced(&mut self, diagnostic: Diagnostic) {
        self.lasting_errors += usize::from(diagnostic.is_error());
        self.lasting.push(Message {
            diagnostic,
            key: None,
            tick: u64::MAX,
            is_provisional: false,
            is_placement: false,
        });
    }

    /// Information in the order of its passes, and then the rest in source order.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let mut all: Vec<Message> = self.lasting.into_iter().chain(self.pending).collect();
        if all
            .iter()
            .any(|it| it.diagnostic.is_error() && !it.is_placement && it.diagnostic.name.is_none())
        {
            all.retain(|it| !it.is_placement);
        }
        let turn = |it: &Message| (it.diagnostic.severity != Severity::Info).then_some(it.tick);
        sort::by(&mut all, &|a, b| turn(a).cmp(&turn(b)));
        all.into_iter().map(|it| it.diagnostic).collect()
    }
}

impl Evaluator<'_, '_> {
    /// Reports an error that no later pass can take back.
    pub fn report(&mut self, fault: Fault) {
        self.post(fault, Sameness::Call, true);
    }

    /// Reports text that cannot be parsed.
    pub fn report_unreadable(&mut self, fault: Fault) {
        self.messages.failures += 1;
        self.messages.has_syntax_error |= self.dialect.visible_passes;
        self.post(fault, Sameness::Place, self.dialect.visible_passes);
    }

    /// Reports the error that ended a statement.
    #[cold]
    pub fn fail(&mut self, fault: Fault, may_go_away: bool) {
        self.messages.failures += 1;
        self.post(fault, Sameness::Call, self.dialect.visible_passes && !may_go_away);
    }

    /// Reports what counts only if this pass is the last. If it is `provisional`, a replay checks it.
    #[cold]
    pub fn report_in_last_pass(&mut self, fault: Fault, is_provisional: bool) {
        if self.post(fault, Sameness::Call, false)
            && let Some(message) = self.messages.pending.last_mut()
        {
            message.is_provisional = is_provisional;
        }
    }

    /// The same for an error that any other error may have caused, by moving the code.
    #[cold]
    pub fn report_placement(&mut self, fault: Fault, is_provisional: bool) {
        let count = self.messages.pending.len();
        self.report_in_last_pass(fault, is_provisional);
        if let Some(message) = self.messages.pending.get_mut(count) {
            message.is_placement = is_provisional;
        }
    }

    /// Reports an error that ends the assembly, and gives it back for the caller to return.
    #[cold]
    pub fn fatal(&mut self, fault: Fault) -> Fault {
        if !self.progress.is_aborted {
            self.messages.drop_provisional();
            let diagnostic = self.with_backtrace(fault.clone());
            self.messages.add_unplaced(diagnostic);
            self.messages.has_syntax_error = true;
        }
        (self.progress.is_aborted, self.progress.is_stopped) = (true, true);
        fault
    }

    pub fn add_unplaced_warning(&mut self, warning: Diagnostic) {
        if let Some(diagnostic) = self.options.warnings.apply(warning) {
            self.messages.add_unplaced(diagnostic);
        }
    }

    /// Keeps a message unless it repeats another, and says whether it did.
    #[cold]
    pub fn post(&mut self, fault: Fault, sameness: Sameness, is_lasting: bool) -> bool {
        self.work -= 256;
        let is_error = fault.diagnostic().is_error();
        if let Some(has_withheld) = &mut self.messages.has_withheld {
            *has_withheld |= is_error;
            return false;
        }
        let errors = self.messages.lasting_errors + self.messages.pending_errors;
        if self.progress.is_aborted || !is_error && self.messages.count() >= MOST_MESSAGES {
            return false;
        }
        let key = self.message_key(&fault, sameness);
        if errors >= MOST_ERRORS && !is_lasting || self.messages.seen.contains(&key) {
            self.messages.left_one_out = true;
            return false;
        }
        let fault = if is_error { self.context.suggest_syntax(fault) } else { fault };
        let Some(diagnostic) = self.options.warnings.apply(self.with_backtrace(fault)) else {
            return false;
        };
        let messages = &mut self.messages;
        let (list, errors) = match is_lasting {
            true => (&mut messages.lasting, &mut messages.lasting_errors),
            false => (&mut messages.pending, &mut messages.pending_errors),
        };
        *errors += usize::from(diagnostic.is_error());
        messages.seen.insert(key.clone());
        list.push(Message {
            diagnostic,
            key: Some(key),
            tick: self.tick,
            is_provisional: false,
            is_placement: false,
        });
        if messages.lasting_errors >= MOST_ERRORS {
            self.fatal(Fault::new(
                self.statement,
                format!("stopped here after {MOST_ERRORS} errors"),
            ));
        }
        true
    }

    fn message_key(&self, fault: &Fault, sameness: Sameness) -> Key {
        let (sources, span) = (&self.context.sources, fault.span());
        // Substituted text has other offsets in each expansion.
        let offset = if sources.get(span.source).origin().is_some() { 0 } else { span.start };
        let call = self
            .frames
            .last()
            .map(|it| it.outermost_call)
            .filter(|it| it.end != 0 && sameness != Sameness::Place);
        let Diagnostic { severity, message, name, .. } = fault.diagnostic();
        let text = if sameness == Sameness::Text {
            message.clone()
        } else {
            name.clone().unwrap_or_default()
        };
        Key(sources.file_line(span), offset, *severity, call.map(|it| sources.file_line(it)), text)
    }

    fn with_backtrace(&self, fault: Fault) -> Diagnostic {
        let sources = &self.context.sources;
        let (span, statement) = (fault.span(), self.statement);
        let mut diagnostic = fault.locate(sources);
        let is_argument =
            |call: Span| call.source == span.source && call.range().contains(&span.range().start);
        if self.frames.iter().any(|it| it.binding.is_some() && is_argument(it.call))
            && !is_argument(statement)
        {
            let (message, location) =
                ("the argument is used here".into(), sources.locate(statement));
            diagnostic.backtrace.push(Related { message, location });
        }
        let frames = self.frames.get(1..).unwrap_or_default();
        for (depth, frame) in frames.iter().rev().enumerate() {
            if depth >= MOST_FRAMES / 2 && depth + MOST_FRAMES / 2 < frames.len() {
                continue;
            }
            let message = match &frame.kind {
                FrameKind::File => "in the file included here".into(),
                FrameKind::Macro(index) => {
                    format!("in this call of the macro {}", quoted(self.macro_name(*index)))
                }
                FrameKind::Repeat(repeat) => {
                    format!("in round {} of this repeat", repeat.round + 1)
                }
                FrameKind::Function { name, .. } => {
                    format!("in this call of {}", quoted(self.context.names.text(*name)))
                }
            };
            diagnostic.backtrace.push(Related { message, location: sources.locate(frame.call) });
        }
        if frames.len() > MOST_FRAMES {
            diagnostic
                .notes
                .push(format!("{} more calls lie between those shown", frames.len() - MOST_FRAMES));
        }
        diagnostic
    }
}
