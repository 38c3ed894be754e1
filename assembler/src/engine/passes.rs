//! The loop over passes: when to walk, when to replay, and when to stop.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::prelude::*;
use super::{Mode, sections};

/// For a source that counts passes: how many it may take until all values are known, and after that.
const MOST_IN_STAGE_1: u32 = 256;
const MOST_IN_STAGE_2: u32 = 16;
/// Nearly every program has settled by this pass, so only later ones are searched for a cycle.
const PATIENCE: u32 = 8;

#[derive(Default)]
pub(super) struct Passes {
    pass: u32,
    walks: u32,
    /// The first pass of stage 2, once it has begun.
    stage2_from: Option<u32>,
    /// What the source has asked: the number of the pass; something else that only a walk can
    /// answer; whether this is the first walk; the cycles of some code.
    counts_passes: bool,
    needs_walks: bool,
    asks_for_first: bool,
    needs_lines: bool,
    /// Values have settled, and this walk is to report the symbols that have none.
    is_diagnosing: bool,
    /// How often each state has been seen, by its hash.
    states: HashMap<u64, u8>,
}

impl Passes {
    pub fn new(needs_lines: bool) -> Self {
        Self { needs_lines, ..Self::default() }
    }

    pub fn needs_lines(&self) -> bool {
        self.needs_lines
    }

    /// The number of this walk, from 1.
    pub fn walk(&self) -> u32 {
        self.walks
    }

    pub fn is_diagnosing(&self) -> bool {
        self.is_diagnosing
    }

    /// Whether the source can tell one pass from another.
    pub fn can_be_told_apart(&self) -> bool {
        self.counts_passes || self.needs_walks
    }

    /// The number of this pass. A source that asks sees every pass, and keeps its constants.
    pub fn ask_number(&mut self) -> u32 {
        self.counts_passes = true;
        self.pass
    }

    pub fn ask_stage2(&mut self) -> bool {
        self.needs_walks = true;
        self.stage2_from.is_some()
    }

    /// Whether this is the first walk. A source that asks keeps what it defines only then.
    pub fn ask_first(&mut self) -> bool {
        self.asks_for_first = true;
        self.walks == 1
    }

    pub fn keeps_definitions(&self) -> bool {
        self.asks_for_first
    }

    /// Has later walks record every line.
    pub fn need_lines(&mut self) {
        self.needs_lines = true;
    }

    fn survivors(&self) -> Survivors {
        match (self.counts_passes, self.asks_for_first) {
            (true, _) => Survivors::All,
            (false, true) => Survivors::AllButLabels,
            (false, false) => Survivors::None,
        }
    }
}

/// Runs passes until nothing moves, or until it is clear that something always will.
pub(super) fn settle(engine: &mut Engine) {
    let mut previous_bytes = None;
    loop {
        let (replay, verdict) = pass(engine);
        if engine.messages.is_aborted() {
            return;
        }
        let passes = &mut engine.passes;
        let repeats = !passes.can_be_told_apart() || {
            let bytes = Some(engine.walk.tape.watch().out.bytes.clone());
            let same = std::mem::replace(&mut previous_bytes, bytes) == previous_bytes;
            verdict.met_unknown || same && passes.stage2_from.is_some()
        };
        let is_still = !verdict.changed && !engine.walk.is_stale;
        // Unless passes are counted, stage 2 waits until addresses can be trusted.
        let may_go_on = is_still || passes.counts_passes || passes.pass > PATIENCE * 8;
        if passes.stage2_from.is_none() && !verdict.met_unknown && may_go_on {
            passes.stage2_from = Some(passes.pass + 1);
        }
        if is_still && repeats {
            if passes.is_diagnosing || replay != Some(Replay::Faulty) && !verdict.is_unresolved {
                if verdict.is_unresolved && !engine.messages.has_errors() {
                    let Walk { tape, statement, .. } = &mut engine.walk;
                    let circle = engine.symbols.circle(*statement, &engine.reader.sources, tape);
                    engine.report(circle, Footing::Firm);
                }
                return;
            }
            passes.is_diagnosing = true;
        } else if is_hopeless(engine) {
            return report_unsettled(engine);
        } else {
            engine.passes.is_diagnosing = false;
        }
    }
}

/// Runs one pass. If it was a replay, the first result says how that ended.
fn pass(engine: &mut Engine) -> (Option<Replay>, Verdict) {
    engine.passes.pass += 1;
    let Passes { pass, walks, is_diagnosing, .. } = engine.passes;
    // A source that tells the first walk from later ones must see each.
    let is_stale = engine.walk.is_stale || engine.passes.asks_for_first;
    let must_walk = walks == 0 || is_diagnosing || engine.passes.can_be_told_apart() || is_stale;
    // Ever more rarely, so that estimates which mislead cannot keep a source from settling.
    let seeks_cascade = pass >= PATIENCE && pass.is_power_of_two();
    let mut replay = None;
    if !must_walk && !seeks_cascade && engine.mode == Mode::Quick && engine.walk.tape.can_replay() {
        engine.reader.cpus_mut().iter_mut().for_each(|cpu| cpu.core.begin_pass());
        replay = Some(engine.walk.tape.replay(engine.reader.cpus_mut()))
            .filter(|&it| it != Replay::Broken);
    }
    match replay {
        Some(_) if engine.messages.drop_replayed() => replay = Some(Replay::Faulty),
        Some(_) => {}
        None => walk_again(engine),
    }
    let has_leapt = seeks_cascade
        && !engine.passes.can_be_told_apart()
        && !engine.messages.is_aborted()
        && engine.walk.tape.foresee_cascade(engine.reader.cpus_mut());
    let mut verdict = engine.walk.tape.end_pass(engine.passes.counts_passes);
    if has_leapt {
        verdict.changed = true;
        engine.passes.states.clear();
    }
    verdict.is_unresolved |= engine.passes.survivors() != Survivors::None
        && engine.symbols.has_read_vanished(&engine.walk.tape);
    for index in 0..engine.reader.cpus().len() {
        let end = engine.reader.cpus_mut()[index].core.end_pass();
        verdict.changed |= end.unsettled;
        match (end.error, replay) {
            (Some(_), Some(_)) => replay = Some(Replay::Faulty),
            (Some(error), None) => engine.report(engine.fault(error), Footing::Replayed),
            (None, _) => {}
        }
    }
    (replay, verdict)
}

/// Has every owner start a walk, reads the source, and has them end it.
fn walk_again(engine: &mut Engine) {
    if engine.passes.walks > 0 {
        let (answers, first) = (engine.walk.tape.answers(), engine.includes.roots()[0]);
        let labels = engine.symbols.hash_labels(&engine.walk.tape);
        let new = Walk::new(
            engine.options,
            engine.mode,
            &engine.reader,
            first,
            answers,
            engine.passes.needs_lines,
        );
        let last = std::mem::replace(&mut engine.walk, new).tape.settle();
        engine.symbols.begin_walk(engine.passes.survivors(), &engine.reader.names, &last, labels);
        engine.messages.begin_walk(engine.passes.counts_passes);
        engine.reader.restart(engine.passes.asks_for_first);
    }
    engine.passes.walks += 1;
    engine.reader.cpus_mut().iter_mut().for_each(|cpu| cpu.core.begin_pass());
    engine.read_sources();
    sections::keep_exports(engine);
    engine.passes.needs_walks |= engine.walk.tape.is_watched();
    let (Passes { asks_for_first, walks, .. }, names) = (&engine.passes, &engine.reader.names);
    engine.walk.is_stale |= *asks_for_first && *walks == 1 && engine.symbols.has_read_ahead();
    engine.walk.is_stale |=
        engine.symbols.end_walk(engine.passes.survivors(), names, &mut engine.walk.tape);
    engine.walk.tape.find_used_sections();
    engine.walk.is_stale |= (engine.dialect.end_walk)(engine);
}

/// Whether more passes would be in vain.
fn is_hopeless(engine: &mut Engine) -> bool {
    let (Passes { pass, stage2_from, counts_passes, .. }, tape) =
        (&engine.passes, &mut engine.walk.tape);
    if *counts_passes {
        return stage2_from
            .map_or(*pass >= MOST_IN_STAGE_1, |from| pass + 1 - from >= MOST_IN_STAGE_2);
    }
    // A cycle shows in every so many passes too, and looking costs more than a replay.
    if *pass < PATIENCE
        || *pass > PATIENCE * 4 && !pass.is_multiple_of(PATIENCE) && !engine.budget.is_short()
    {
        return false;
    }
    let mut state = DefaultHasher::new();
    stage2_from.hash(&mut state);
    tape.hash_pass(&mut state);
    engine.symbols.hash_look_ahead(&engine.reader.names, tape, &mut state);
    // A source that settles changes the size of some statement for good in every few passes.
    let is_too_long = u64::from(*pass) > 1024 + 2 * (engine.walk.tick + tape.step_count() as u64);
    let seen = engine.passes.states.entry(state.finish()).or_default();
    *seen += 1;
    *seen == 3 || is_too_long || engine.budget.is_short()
}

/// Unless another error is the likely cause, walks twice more to find what differs.
fn report_unsettled(engine: &mut Engine) {
    engine.messages.keep_firm();
    if engine.messages.has_errors() {
        return;
    }
    let (passes, is_out_of_work) = (engine.passes.pass, engine.budget.is_short());
    (engine.passes.needs_lines, engine.walk.is_stale) = (true, true);
    let statements = |engine: &Engine| -> Vec<(Span, Vec<u8>)> {
        engine.walk.tape.lines_with_bytes().map(|(line, bytes)| (line.span, bytes.into())).collect()
    };
    pass(engine);
    let before = statements(engine);
    engine.passes.pass += 1;
    walk_again(engine);
    let after = statements(engine);
    let line = |span| engine.reader.sources.file_line(span);
    let common = before
        .iter()
        .zip(&after)
        .take_while(|(old, new)| line(old.0) == line(new.0) && old.1 == new.1)
        .count();
    let place = after.get(common).or(before.get(common)).map(|it| it.0);
    let moving = engine.symbols.moving_symbol(&engine.reader.names, &mut engine.walk.tape);
    let message = match place {
        Some(_) => "the code never settles: this statement differs from one pass to the next",
        None => "the code never settles: a value differs from one pass to the next",
    };
    let span = place.or(moving.as_ref().map(|it| it.0)).unwrap_or(engine.walk.statement);
    let mut fault =
        Fault::new(span, message).note(format!("it was still changing after {passes} passes"));
    if let Some((span, [old, new])) = moving {
        fault = fault.related(span, format!("{} went from {old} to {new}", engine.quote(span)));
    }
    engine.messages.keep_firm();
    let help = match is_out_of_work {
        true => "if it only needs more passes, raise the limit on work, `max-work`",
        false => "a size or a condition depends on an address that it moves itself",
    };
    engine.report(fault.help(help), Footing::Firm);
}
