//! A CPU that an assembly uses.

use super::{Cpu, Description};

pub(crate) struct LoadedCpu {
    pub core: Box<dyn Cpu>,
    pub description: Description,
    /// The name as a setting or the source gave it.
    pub requested_as: String,
}

impl LoadedCpu {
    pub fn new(core: Box<dyn Cpu>, requested_as: &str) -> Self {
        Self { description: core.description(), core, requested_as: requested_as.into() }
    }
}
