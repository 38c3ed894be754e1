//! Measurements, one file for each topic. Together they print one Markdown table.

mod build_script;
mod editor;
mod job;
mod languages;
mod library;
mod linked;
mod machines;
mod macros;
mod outputs;
mod placement;
mod programs;
mod shapes;
mod styles;
mod table;
mod testing;

use anyhow::Result;

use crate::tools;

type Topic = fn() -> Result<()>;

const TOPICS: &[(&str, Topic)] = &[
    // One a line, in the order of the table.
    ("cpus", languages::cpus),
    ("syntaxes", languages::syntaxes),
    ("macros", macros::measure),
    ("linked", linked::measure),
    ("placement", placement::measure),
    ("outputs", outputs::measure),
    ("machines", machines::formats),
    ("compression", machines::compression),
    ("shapes", shapes::measure),
    ("library", library::measure),
    ("testing", testing::manifests),
    ("emulator", testing::emulator),
    ("editor", editor::measure),
    ("build-script", build_script::measure),
];

/// Prints the rows of the named topics, or of all.
pub fn run(chosen: &[String]) -> Result<()> {
    let topics = tools::choose(TOPICS, chosen)?;
    table::head();
    topics.iter().try_for_each(|(_, measure)| measure())
}
