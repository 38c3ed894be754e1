//! Collects diagnostics: each once, with its backtrace, and only from the passes that count.

use std::collections::HashSet;

use super::{Diagnostic, Fault, Severity, WarningPolicy};
use crate::source::{Place, SourceId, Sources, Span};

/// After so many errors the assembly stops, and after so many messages in all no more are kept.
const MOST_ERRORS: usize = 1_000;
const MOST_MESSAGES: usize = 10_000;

/// What a message rests on. Only the last pass's messages count, unless it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Footing {
    /// Values that a later pass may change, which would make it a walk.
    Values,
    /// Values that a replay checks again.
    Replayed,
    /// Exactly where code lies. It is not shown beside other errors, which may have moved the code.
    Placement,
    /// Only that its statement is reached.
    Firm,
    /// Only its own text, so it is one mistake however often a macro repeats it.
    Text,
    /// The same for text that cannot be parsed.
    Unreadable,
    /// That the source asks for it.
    Request,
    /// That this is the first pass, so it counts although no later one raises it again.
    FirstPass,
}

impl Footing {
    /// For a check on a number.
    pub fn of_number(can_change: bool) -> Self {
        if can_change { Self::Replayed } else { Self::Values }
    }

    /// For a check on an address.
    pub fn of_address(can_change: bool) -> Self {
        if can_change { Self::Placement } else { Self::Values }
    }

    pub fn is_replayed(self) -> bool {
        matches!(self, Self::Replayed | Self::Placement)
    }

    fn is_firm(self) -> bool {
        self != Self::Values && !self.is_replayed()
    }
}

/// Where the assembly stands when a message is posted.
pub(crate) struct Scene<'a> {
    pub sources: &'a Sources,
    /// Gives a message its place, its backtrace and its hints.
    pub locate: &'a dyn Fn(Fault) -> Diagnostic,
    /// The outermost macro call or repeat that is running.
    pub call: Option<Span>,
    pub policy: &'a WarningPolicy,
    pub statement: Span,
    pub tick: u64,
    /// Whether every later walk will get here too.
    pub is_certain: bool,
}

/// Two messages with one key are the same.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    place: Place,
    severity: Severity,
    /// The file and the line of the outermost macro call or repeat.
    call: Option<(SourceId, usize)>,
    text: String,
}

struct Message {
    diagnostic: Diagnostic,
    key: Option<Key>,
    tick: u64,
    footing: Footing,
    /// It counts whichever pass is the last.
    is_lasting: bool,
}

#[derive(Default)]
pub(crate) struct Messages {
    all: Vec<Message>,
    seen: HashSet<Key>,
    errors: usize,
    /// This walk left a message out in favour of others, which a replay may take back.
    left_one_out: bool,
    /// How many statements have failed, counting repeats.
    failures: u64,
    /// Some part of the source was passed over, so symbols that it defines are missing; in this
    /// walk, and in the one before.
    is_incomplete: bool,
    was_incomplete: bool,
    is_withholding: bool,
    has_withheld_error: bool,
    is_aborted: bool,
}

impl Messages {
    /// The steps of work that posting a message takes.
    pub const STEPS: usize = 256;

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether a fatal error has ended the assembly.
    pub fn is_aborted(&self) -> bool {
        self.is_aborted
    }

    pub fn has_unreadable_text(&self) -> bool {
        self.all.iter().any(|it| it.footing == Footing::Unreadable)
    }

    pub fn count_failure(&mut self) {
        self.failures += 1;
    }

    pub fn failures(&self) -> u64 {
        self.failures
    }

    /// Notes that some part of the source is passed over.
    pub fn note_gap(&mut self) {
        self.is_incomplete = true;
    }

    pub fn has_gaps(&self) -> bool {
        self.is_incomplete || self.was_incomplete
    }

    /// Starts or stops withholding messages, and says whether they were withheld before.
    pub fn withhold(&mut self, is_on: bool) -> bool {
        std::mem::replace(&mut self.is_withholding, is_on)
    }

    /// Whether an error has been withheld since this was last asked.
    pub fn take_withheld_error(&mut self) -> bool {
        std::mem::take(&mut self.has_withheld_error)
    }

    /// Forgets the last walk's messages. A source that counts passes sees the firm ones of each.
    pub fn begin_walk(&mut self, counts_passes: bool) {
        self.was_incomplete = std::mem::take(&mut self.is_incomplete);
        self.left_one_out = false;
        self.retain(|it| counts_passes && it.is_firm());
        self.all.iter_mut().for_each(|it| it.is_lasting = true);
    }

    /// Forgets what a replay checks again, and says whether that may have lost a message.
    pub fn drop_replayed(&mut self) -> bool {
        self.retain(|it| !it.is_replayed());
        self.left_one_out
    }

    /// Forgets all that rests on values, for a source whose values never settle.
    pub fn keep_firm(&mut self) {
        self.retain(Footing::is_firm);
    }

    fn retain(&mut self, keep: impl Fn(Footing) -> bool) {
        for dropped in self.all.extract_if(.., |it| !it.is_lasting && !keep(it.footing)) {
            self.errors -= usize::from(dropped.diagnostic.is_error());
            dropped.key.iter().for_each(|key| _ = self.seen.remove(key));
        }
    }

    /// Adds a diagnostic that concerns no statement.
    pub fn add_unplaced(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        let (tick, footing) = (u64::MAX, Footing::Firm);
        self.all.push(Message { diagnostic, key: None, tick, footing, is_lasting: true });
    }

    /// Keeps a message unless it repeats another.
    pub fn post(&mut self, fault: Fault, footing: Footing, scene: &Scene) {
        self.failures += u64::from(footing == Footing::Unreadable);
        let is_error = fault.diagnostic().is_error();
        if self.is_aborted || !is_error && self.all.len() >= MOST_MESSAGES {
            return;
        } else if fault.is_fatal() {
            self.drop_replayed();
            self.is_aborted = true;
            return self.add_unplaced((scene.locate)(fault));
        } else if self.is_withholding {
            self.has_withheld_error |= is_error;
            return;
        }
        let key = Key::new(&fault, footing, scene);
        if self.errors >= MOST_ERRORS || self.seen.contains(&key) {
            self.left_one_out = true;
            return;
        }
        let Some(diagnostic) = scene.policy.apply((scene.locate)(fault)) else { return };
        self.errors += usize::from(diagnostic.is_error());
        self.seen.insert(key.clone());
        let is_lasting = footing == Footing::FirstPass;
        self.all.push(Message {
            diagnostic,
            key: Some(key),
            tick: scene.tick,
            footing,
            is_lasting,
        });
        if self.errors >= MOST_ERRORS && footing.is_firm() && scene.is_certain {
            let message = format!("stopped here after {MOST_ERRORS} errors");
            self.post(Fault::fatal(scene.statement, message), footing, scene);
        }
    }

    /// Information in the order of its passes, and then the rest in source order.
    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        let is_placement = |it: &Message| it.footing == Footing::Placement;
        let may_move_code = |it: &Message| it.diagnostic.is_error() && it.diagnostic.name.is_none();
        if self.all.iter().any(|it| may_move_code(it) && !is_placement(it)) {
            self.all.retain(|it| !is_placement(it));
        }
        self.all.sort_by_key(|it| (it.diagnostic.severity != Severity::Info).then_some(it.tick));
        self.all.into_iter().map(|it| it.diagnostic).collect()
    }
}

impl Key {
    fn new(fault: &Fault, footing: Footing, scene: &Scene) -> Self {
        let (sources, Diagnostic { severity, message, name, .. }) =
            (scene.sources, fault.diagnostic());
        let call = scene.call.filter(|_| !matches!(footing, Footing::Text | Footing::Unreadable));
        let is_request = matches!(footing, Footing::Request | Footing::FirstPass);
        Self {
            place: sources.place(fault.span()),
            severity: *severity,
            call: call.map(|it| sources.file_line(it)),
            text: if is_request { message.clone() } else { name.clone().unwrap_or_default() },
        }
    }
}
