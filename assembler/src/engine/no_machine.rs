//! What stands for `machine.rs` when the Cargo feature `machines` is off.

use std::cell::Cell;

use super::prelude::*;
use crate::Options;
use crate::diagnostic::left_out;
use crate::source::Loader;

/// There never is one.
pub(super) struct Machine {
    pub source: Source,
    pub regions: Vec<Region>,
    pub needs_long_line: Cell<bool>,
}

impl Machine {
    pub fn open(name: &str, _: &Options, _: bool, _: &mut Loader) -> Result<Self, Vec<Diagnostic>> {
        Err(vec![Diagnostic::error(left_out("machine", name, "machines"))])
    }

    pub fn defaults(&self, options: &Options) -> Options {
        options.clone()
    }

    pub fn complete(&self, _: &mut Assembly, _: bool, _: &()) -> Option<Diagnostic> {
        None
    }
}

pub(super) fn begin_walk(_: &mut Engine) {}

pub(super) fn completion(_: &mut Engine) -> fn(&mut Assembly, bool) -> Option<Diagnostic> {
    |_, _| None
}
