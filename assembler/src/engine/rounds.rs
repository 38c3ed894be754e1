//! Copies the rounds of a repeat that can only come out like the one before, as in an unrolled loop.
//!
//! A round is *plain* if it only chose branches, called macros, and emitted instructions and data
//! from numbers and symbols. It leaves all as it found it, so the next would do just the same. The
//! engine ends a plain round with [`Walk::disturb`] on the way into anything else.

use super::prelude::*;
use crate::parse::Epoch;
use crate::tape::Position;

/// How things stood when a round began.
#[derive(Clone, Copy)]
pub(super) struct RoundStart {
    position: Position,
    epoch: Epoch,
    tick: u64,
    texts: u64,
    scopes: u32,
}

impl Walk {
    /// Says that the round which is running, if any is, is not plain.
    #[inline(always)]
    pub fn disturb(&mut self) {
        self.plain_round = None;
    }
}

/// Starts to watch a round of a repeat that has nothing but a count.
pub(super) fn watch(engine: &mut Engine) {
    let Walk { tape, tick, texts, cache, plain_round, .. } = &mut engine.walk;
    *plain_round = cache.keeps_bytes().then(|| RoundStart {
        position: tape.position(),
        epoch: engine.reader.epoch(),
        tick: *tick,
        texts: *texts,
        scopes: engine.symbols.scopes().opened(),
    });
}

/// If the round that has just ended was plain, copies it for as many of the others as it can.
/// One that has something to report is left to be run.
pub(super) fn copy(engine: &mut Engine) {
    let Walk { tape, tick, texts, frames, plain_round, .. } = &mut engine.walk;
    let FrameKind::Repeat(repeat) = &mut frames.top().kind else { return };
    let Some(start) = plain_round.take().filter(|it| it.epoch.is(engine.reader.epoch())) else {
        return;
    };
    let (end, scopes) = (tape.position(), engine.symbols.scopes());
    let (statements, frames) = (*tick - start.tick, *texts - start.texts);
    let opened = scopes.opened().wrapping_sub(start.scopes);
    while repeat.round + 1 < repeat.count
        && !engine.budget.is_spent()
        && tape.emit_again(start.position, end, engine.reader.cpu_mut())
    {
        // Hidden names hold these counts, and must not depend on whether a round was copied.
        (repeat.round, *tick, *texts) = (repeat.round + 1, *tick + statements, *texts + frames);
        scopes.pass_over(opened);
        engine.budget.charge(8 * statements as usize + 16 * frames as usize);
    }
}
