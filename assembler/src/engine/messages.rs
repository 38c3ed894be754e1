//! Collects diagnostics: each once, with its backtrace, and only from the passes that count.

use std::collections::HashSet;

use super::Evaluator;
use super::frames::FrameKind;
use crate::diagnostic::{Diagnostic, Fault, Related, Severity, quoted};
use crate::source::{Place, SourceId, Span};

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

/// What a message rests on. Only the last pass's messages count, unless it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Footing {
    /// Values that a later pass may change.
    Values,
    /// Only that its statement is reached.
    Firm,
    /// That this is the first pass, so it counts although no later one raises it again.
    FirstPass,
}

type Line = (SourceId, usize);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key(Place, Severity, Option<Line>, String);

struct Message {
    diagnostic: Diagnostic,
    key: Option<Key>,
    tick: u64,
    /// It rests on values that a replay checks again.
    is_provisional: bool,
    is_placement: bool,
    /// It rests on no value that can change.
    is_firm: bool,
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
    /// The same for the walk before.
    pub was_incomplete: bool,
    /// While messages are withheld, whether one has been an error.
    pub has_withheld: Option<bool>,
}

impl Messages {
    pub fn has_errors(&self) -> bool {
        self.lasting_errors + self.pending_errors > 0
    }

    /// Whether some error is unlikely to go away in a later pass.
    pub fn has_firm_errors(&self) -> bool {
        self.lasting_errors > 0
            || self.pending.iter().any(|it| it.is_firm && it.diagnostic.is_error())
    }

    /// Forgets the last walk's messages. A source that counts passes sees the firm ones of each.
    pub fn begin_walk(&mut self, counts_passes: bool) {
        self.was_incomplete = std::mem::take(&mut self.is_incomplete);
        if counts_passes {
            self.keep_firm();
        } else {
            self.has_syntax_error = false;
        }
        self.retain_pending(|_| false);
        self.left_one_out = false;
    }

    /// Makes the firm messages last, and forgets the others.
    pub fn keep_firm(&mut self) {
        self.retain_pending(|it| it.is_firm);
        self.lasting_errors += std::mem::take(&mut self.pending_errors);
        self.lasting.append(&mut self.pending);
    }

    pub fn count(&self) -> usize {
        self.lasting.len() + self.pending.len()
    }

    pub fn drop_pending(&mut self) {
        self.retain_pending(|_| false);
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
            is_firm: false,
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
        all.sort_by_key(turn);
        all.into_iter().map(|it| it.diagnostic).collect()
    }
}

impl Evaluator<'_, '_> {
    /// Reports an error that rests on no value which can change.
    pub fn report(&mut self, fault: Fault) {
        self.post(fault, Sameness::Call, Footing::Firm);
    }

    /// Reports text that cannot be parsed.
    pub fn report_unreadable(&mut self, fault: Fault) {
        self.messages.failures += 1;
        self.messages.has_syntax_error |= self.dialect.visible_passes;
        self.post(fault, Sameness::Place, Footing::Firm);
    }

    /// Reports the error that ended a statement.
    #[cold]
    pub fn fail(&mut self, fault: Fault, may_go_away: bool) {
        self.messages.failures += 1;
        self.post(fault, Sameness::Call, if may_go_away { Footing::Values } else { Footing::Firm });
    }

    /// Reports what counts only if this pass is the last. If it is `provisional`, a replay checks it.
    #[cold]
    pub fn report_in_last_pass(&mut self, fault: Fault, is_provisional: bool) {
        if self.post(fault, Sameness::Call, Footing::Values)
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

    /// Whether a later walk might not reach the current statement.
    pub fn may_take_another_way(&self) -> bool {
        let progress = &self.progress;
        self.tape.guards > 0
            || self.defaults.has_questions()
            || progress.reads_stage
            || progress.reads_pass
    }

    /// For an error after which little makes sense: ends the assembly, if every walk would meet it.
    pub fn give_up(&mut self, fault: Fault) -> Fault {
        self.messages.is_incomplete = true;
        if self.may_take_another_way() { fault } else { self.fatal(fault) }
    }

    pub fn add_unplaced_warning(&mut self, warning: Diagnostic) {
        if let Some(diagnostic) = self.options.warnings.apply(warning) {
            self.messages.add_unplaced(diagnostic);
        }
    }

    /// Keeps a message unless it repeats another, and says whether it did.
    #[cold]
    pub fn post(&mut self, fault: Fault, sameness: Sameness, footing: Footing) -> bool {
        let is_lasting = footing == Footing::FirstPass;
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
            is_firm: footing == Footing::Firm,
        });
        let errors = messages.lasting_errors + messages.pending_errors;
        if errors >= MOST_ERRORS && footing != Footing::Values && !self.may_take_another_way() {
            self.fatal(Fault::new(
                self.statement,
                format!("stopped here after {MOST_ERRORS} errors"),
            ));
        }
        true
    }

    fn message_key(&self, fault: &Fault, sameness: Sameness) -> Key {
        let (sources, span) = (&self.context.sources, fault.span());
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
        Key(sources.place(span), *severity, call.map(|it| sources.file_line(it)), text)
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
