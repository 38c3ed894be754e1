//! The pass loop: when to walk, when to replay, and when to stop.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Evaluator, Mode, Product};
use crate::diagnostic::{Diagnostic, Fault};
use crate::layout::Layout;

/// The passes that each stage may take when the source reads `$PASS`.
const CAPS: [u32; 2] = [256, 16];
/// Nearly every program has settled by this pass, so only later ones are searched for a cycle.
const PATIENCE: u32 = 8;

#[derive(Default)]
pub(super) struct Progress {
    pub pass: u32,
    pub walk: u32,
    /// The first pass of stage 2, once it has begun.
    pub stage2_from: Option<u32>,
    pub reads_pass: bool,
    pub reads_stage: bool,
    /// The walk took something for granted that turned out otherwise, so its tape is useless.
    pub is_stale: bool,
    /// Values have settled, and this walk is to report the symbols that have none.
    pub is_diagnosing: bool,
    /// Reading stops: for this walk after `END`, and for good after a fatal error.
    pub is_stopped: bool,
    pub is_aborted: bool,
    /// How often each state has been seen, by its hash.
    states: HashMap<u64, u8>,
}

/// How a pass ended.
pub(super) struct Verdict {
    /// Something that it read ahead has another value now.
    pub changed: bool,
    pub met_unknown: bool,
    /// A symbol or a query has no proper value.
    pub is_unresolved: bool,
}

impl Evaluator<'_, '_> {
    /// The product, the diagnostics, and whether a deeper stack would have got further.
    pub fn assemble(mut self) -> (Product, Vec<Diagnostic>, bool) {
        self.check_settings();
        if !self.messages.has_errors() {
            self.settle();
        }
        let too_deep = self.calls.hit_limit;
        let (product, diagnostics) = self.finish();
        (product, diagnostics, too_deep)
    }

    fn settle(&mut self) {
        let mut previous_bytes = None;
        loop {
            let (replayed, verdict) = self.pass();
            let progress = &self.progress;
            if progress.is_aborted {
                return;
            }
            let is_watched = progress.reads_pass || progress.reads_stage;
            let repeats = !is_watched || {
                let same = previous_bytes.as_ref() == Some(&self.layout.out.bytes);
                previous_bytes = Some(self.layout.out.bytes.clone());
                verdict.met_unknown || same && progress.stage2_from.is_some()
            };
            let is_still = !verdict.changed && !progress.is_stale;
            // Unless passes are counted, stage 2 waits until addresses can be trusted.
            let may_go_on = is_still || progress.reads_pass || progress.pass > PATIENCE * 8;
            if progress.stage2_from.is_none() && !verdict.met_unknown && may_go_on {
                self.progress.stage2_from = Some(progress.pass + 1);
            }
            if is_still && repeats {
                let must_walk = replayed == Some(true) || verdict.is_unresolved;
                if !must_walk || self.progress.is_diagnosing {
                    return self.report_circle(verdict.is_unresolved);
                }
                self.progress.is_diagnosing = true;
            } else if self.is_hopeless() {
                return self.report_unsettled();
            } else {
                self.progress.is_diagnosing = false;
            }
        }
    }

    /// Runs one pass. If it was a replay, the first result says whether it met anything to report.
    fn pass(&mut self) -> (Option<bool>, Verdict) {
        self.progress.pass += 1;
        let Progress { walk, reads_pass, reads_stage, is_stale, is_diagnosing, .. } = self.progress;
        let must_walk = walk == 0 || reads_pass || reads_stage || is_stale || is_diagnosing;
        let mut replayed = if must_walk || self.queries.need_walks() || self.mode == Mode::Reference
        {
            None
        } else {
            self.replay()
        };
        match &mut replayed {
            Some(faulty) => *faulty |= self.messages.drop_provisional(),
            None => self.walk(),
        }
        let mut verdict = self.end_look_ahead();
        for index in 0..self.context.cores.len() {
            let end = self.context.cores[index].cpu.end_pass();
            verdict.changed |= end.unsettled;
            match (end.error, &mut replayed) {
                (Some(_), Some(faulty)) => *faulty = true,
                (Some(error), None) => {
                    self.report_in_last_pass(Fault::new(self.statement, error), true)
                }
                (None, _) => {}
            }
        }
        (replayed, verdict)
    }

    /// Restarts what both kinds of pass build up.
    pub fn begin_pass(&mut self) {
        let (cpu, options) = (&self.context.cores[0].description, self.options);
        let fill = options.fill.or(cpu.fill).unwrap_or(self.dialect.fill);
        self.layout = Layout::new(cpu, options.org, fill, options.limits.size);
        self.layout.out.wraps_at_16_bits = self.dialect.arithmetic.bits() == 16;
        self.context.cores.iter_mut().for_each(|core| core.cpu.begin_pass());
    }

    /// Whether more passes would be in vain.
    fn is_hopeless(&mut self) -> bool {
        let Progress { pass, stage2_from, reads_pass, .. } = self.progress;
        if reads_pass {
            return stage2_from.map_or(pass >= CAPS[0], |from| pass + 1 - from >= CAPS[1]);
        }
        // A cycle shows in every so many passes too, and looking costs more than a replay.
        if pass < PATIENCE
            || pass > PATIENCE * 4 && !pass.is_multiple_of(PATIENCE) && self.tape.guards == 0
        {
            return false;
        }
        let mut state = DefaultHasher::new();
        (&self.layout.out.bytes, stage2_from).hash(&mut state);
        self.hash_look_ahead(&mut state);
        self.work -= (self.layout.offset() / 16) as i64;
        let seen = self.progress.states.entry(state.finish()).or_default();
        *seen += 1;
        // A source that settles changes the size of some statement for good in every few passes.
        let most_passes = 1024 + 2 * (self.tick + self.tape.steps.len() as u64);
        *seen == 3 || u64::from(pass) > most_passes || self.work_is_short()
    }

    /// Whether the work that is left should go into a report rather than into more passes.
    fn work_is_short(&self) -> bool {
        self.work < (self.options.limits.work / 4) as i64
    }

    /// Unless another error is the likely cause, walks twice more to find the first statement that differs.
    fn report_unsettled(&mut self) {
        if self.messages.has_firm_errors() {
            return self.messages.keep_firm();
        }
        let passes = self.progress.pass;
        let out_of_work = self.work_is_short();
        self.records.is_on = true;
        let mut walk = || {
            self.progress.is_stale = true;
            self.pass();
            (self.records.statements(self.layout.offset()), self.layout.out.bytes.clone())
        };
        let ((before, old_bytes), (after, new_bytes)) = (walk(), walk());
        let same = |old: &(_, std::ops::Range<usize>), new: &(_, std::ops::Range<usize>)| {
            let sources = &self.context.sources;
            sources.file_line(old.0) == sources.file_line(new.0)
                && old_bytes[old.1.clone()] == new_bytes[new.1.clone()]
        };
        let common = before.iter().zip(&after).take_while(|(old, new)| same(old, new)).count();
        let moving = self.moving_symbol();
        let place = after.get(common).or(before.get(common)).map(|it| it.0);
        let message = match place {
            Some(_) => "the code never settles: this statement differs from one pass to the next",
            None => "the code never settles: a value differs from one pass to the next",
        };
        let span = place.or(moving.as_ref().map(|it| it.0)).unwrap_or(self.statement);
        let mut fault =
            Fault::new(span, message).note(format!("it was still changing after {passes} passes"));
        if let Some((span, change)) = moving {
            fault = fault.related(span, change);
        }
        self.messages.drop_pending();
        self.report(fault.help(if out_of_work {
            "if it only needs more passes, raise the limit on work, `max-work`"
        } else {
            "a size or a condition depends on an address that it moves itself"
        }));
    }
}
