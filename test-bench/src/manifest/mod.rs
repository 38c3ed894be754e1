//! The tests of a manifest, which are a thin layer on [`Bench`].

mod read;

use std::fmt;

use romsmith::diagnostic::{Diagnostic, Related};
use romsmith_build::Given;

use self::read::{Plan, Setting};
use crate::bench::DEFAULT_LIMIT;
use crate::failure::{count, number};
use crate::names::Target;
use crate::{At, Bench, Error, Project, Recording, Trace};

/// A `[test.NAME]` table.
#[derive(Clone, Copy, Debug)]
pub struct Test<'a> {
    pub(crate) project: &'a Project,
    pub(crate) name: &'a Given,
    pub(crate) table: &'a Given,
}

impl Test<'_> {
    /// Its name.
    pub fn name(&self) -> String {
        self.name.text().unwrap_or_default()
    }

    /// Runs it. What it has run is added to `trace`, even if it fails.
    pub fn run(&self, trace: Option<&mut Trace>) -> Outcome {
        let failed = |errors: Error| Outcome { cycles: None, errors: errors.into() };
        let mut outcome = self.run_twice(trace).unwrap_or_else(failed);
        // The manifest knows itself only by its name.
        let manifest = self.name.place.location().map(|it| it.path).unwrap_or_default();
        for error in &mut outcome.errors {
            let calls = error.backtrace.iter_mut().map(|it| &mut it.location);
            for location in calls.chain(&mut error.location).filter(|it| it.path == manifest) {
                location.path = self.project.root.join(&manifest);
            }
        }
        outcome
    }

    /// The second run starts with every arbitrary bit the other way, so nothing is right by chance.
    fn run_twice(&self, trace: Option<&mut Trace>) -> Result<Outcome, Error> {
        let (mut first, mut second) = (read::bench(self)?, read::bench(self)?);
        let plan = Plan::read(self, &first)?;
        let outcome = plan.run(&mut first, false, trace);
        if !outcome.errors.is_empty() {
            return Ok(outcome);
        }
        let mut again = plan.run(&mut second, true, None);
        let note = "this depends on a register or a flag that `given` leaves out";
        again.errors.iter_mut().for_each(|error| error.notes.push(note.into()));
        Ok(if again.errors.is_empty() { outcome } else { again })
    }
}

/// What came of a [`Test`]. `Display` gives `ok` or `FAILED`, and the cycles.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Outcome {
    /// The cycles of its call, as far as that came. Nothing if it was not made.
    pub cycles: Option<u64>,
    /// All that is wrong. If there is nothing, it has passed.
    pub errors: Vec<Diagnostic>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.errors.is_empty() { "ok" } else { "FAILED" })?;
        self.cycles.map_or(Ok(()), |cycles| write!(f, " ({})", count(cycles, "cycle")))
    }
}

impl Plan<'_> {
    fn run(&self, bench: &mut Bench, is_inverted: bool, trace: Option<&mut Trace>) -> Outcome {
        self.allowed.iter().for_each(|&trap| _ = bench.allow(trap));
        // Running on past `max-cycles` shows by how much it is missed.
        let limits = [self.cycles, self.max_cycles].into_iter().flatten();
        bench.limit(limits.fold(DEFAULT_LIMIT, |most, it| most.max(it.0)));
        self.inputs.iter().for_each(|it| _ = bench.input(it.io.clone(), &it.bytes));
        let recordings: Vec<_> =
            self.outputs.iter().map(|it| bench.record(it.io.clone())).collect();
        if trace.is_some() {
            bench.start_trace();
        }
        let mut cycles = None;
        let errors = self.prepare(bench, is_inverted).and_then(|()| {
            recordings.iter().for_each(|recording| _ = recording.take());
            let before: Vec<_> = self.preserved.iter().map(|it| it.found(bench)).collect();
            let called = self.call(bench, self.call);
            cycles = Some(bench.cycles());
            called.map(|()| self.check(bench, &before, &recordings))
        });
        trace.into_iter().for_each(|trace| _ = bench.end_trace(trace));
        Outcome { cycles, errors: errors.unwrap_or_else(|error| vec![error]) }
    }

    /// An error for each expectation that the call has not met.
    fn check(
        &self,
        bench: &Bench,
        before: &[Vec<Option<u16>>],
        recordings: &[Recording],
    ) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        let mut fail = |error: Diagnostic, at: &Given| errors.push(error.at(at.place.location()));
        for (it, before) in self.preserved.iter().zip(before) {
            it.changed(bench, before).into_iter().for_each(|error| fail(error, it.given));
        }
        for it in &self.expected {
            let found = it.found(bench);
            if !found.iter().copied().eq(it.values.iter().copied().map(Some)) {
                fail(bench.mismatch(&it.name, it.target, &it.values, &found), it.given);
            }
        }
        for (it, written) in self.outputs.iter().zip(recordings.iter().map(|it| it.take())) {
            if written != it.bytes {
                let expected: Vec<_> = it.bytes.iter().map(|&byte| byte.into()).collect();
                let found: Vec<_> = written.iter().map(|&byte| Some(byte.into())).collect();
                let what = format!("the output to `{}`", it.name);
                fail(bench.bytes_mismatch(&what, &expected, &found), it.given);
            }
        }
        let cycles = bench.cycles();
        let exact = self.cycles.filter(|it| cycles != it.0).map(|it| (it, ""));
        let most = self.max_cycles.filter(|it| cycles > it.0).map(|it| (it, "at most "));
        for ((expected, given), bound) in exact.into_iter().chain(most) {
            let message =
                format!("expected {bound}{}, but found {cycles}", count(expected, "cycle"));
            fail(bench.after_run(message), given);
        }
        errors
    }

    /// Gives the values, and gives them again after any routine of `setup`.
    fn prepare(&self, bench: &mut Bench, is_inverted: bool) -> Result<(), Diagnostic> {
        let give = |bench: &mut Bench| {
            bench.model.scramble(&mut bench.state.registers, is_inverted);
            self.given.iter().for_each(|it| it.put(bench));
        };
        give(bench);
        for routine in &self.setup {
            self.call(bench, routine)?;
            give(bench);
        }
        Ok(())
    }

    fn call(&self, bench: &mut Bench, label: &Given) -> Result<(), Diagnostic> {
        let name = label.text().unwrap_or_default();
        bench.run_call(At::Name(&name)).map_err(|mut error| {
            let message = format!("in `{name}`, called by the test");
            match error.location {
                Some(_) => error
                    .backtrace
                    .extend(label.place.location().map(|it| Related::new(message, it))),
                None => error.location = label.place.location(),
            }
            match self.max_cycles.or(self.cycles).filter(|_| bench.cycles() > bench.limit) {
                Some((most, _)) if most < bench.limit => {
                    error.help = None;
                    error.note(format!("the test expects no more than {}", count(most, "cycle")))
                }
                _ => error,
            }
        })
    }
}

impl Setting<'_> {
    fn put(&self, bench: &mut Bench) {
        match self.target {
            Target::Register(_) => bench.put(self.target, self.values[0]),
            Target::Memory(spot) => {
                bench.put_bytes(spot, &self.values.iter().map(|&it| it as u8).collect::<Vec<_>>())
            }
        }
    }

    fn found(&self, bench: &Bench) -> Vec<Option<u16>> {
        (0..self.values.len()).map(|offset| bench.found(self.target, offset)).collect()
    }

    /// The error for the first value that is not as it was.
    fn changed(&self, bench: &Bench, before: &[Option<u16>]) -> Option<Diagnostic> {
        let (name, after) = (&self.name, self.found(bench));
        let offset = before.iter().zip(&after).position(|(before, after)| before != after)?;
        let show =
            |it: Option<u16>| it.map_or("unwritten".into(), |it| number(it, self.target.bits()));
        let what = if offset == 0 { "it".into() } else { format!("`{name}+{offset}`") };
        let (before, after) = (show(before[offset]), show(after[offset]));
        Some(bench.after_run(format!(
            "expected `{name}` to be preserved, but {what} was {before} and is {after}"
        )))
    }
}
