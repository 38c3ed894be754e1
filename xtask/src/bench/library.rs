//! The library, called again and again as an emulator's tests would.

use std::env::consts::EXE_EXTENSION;

use anyhow::Result;

use super::job::{Job, PRINTED, Proof, Runner};
use crate::tools;

pub fn measure() -> Result<()> {
    // This task is not optimised, so an example makes the calls.
    let build = ["build", "--release", "-p", "romsmith", "--example"];
    tools::succeed(tools::cargo().args(build).arg("one_liners"))?;
    let example = tools::target_folder()?.join("release/examples/one_liners");
    let pair =
        Runner(example.with_extension(EXE_EXTENSION)).pair((10_000, "calls"), |_, calls| {
            let proof = Proof::Holds(PRINTED.into(), format!("{calls} instructions are right"));
            Ok(Job { arguments: calls.to_string(), proof })
        })?;
    let each = pair.large.as_secs_f64() * 1e6 / pair.size as f64;
    pair.print("The library on a one-line source", &format!("{each:.1} µs a call"));
    Ok(())
}
