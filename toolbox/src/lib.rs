//! What is made from a finished image: readers, a disassembler, tape audio and a map page.

mod audio;
pub mod dis;
mod page;
pub mod read;

use romsmith::diagnostic::Diagnostic;
use romsmith::image::Assembly;
use romsmith::output::{self, Output, OutputOptions, Rendered};

/// As [`romsmith::output::render`], with `wav` and `html` too.
pub fn render(
    output: Output,
    assembly: &Assembly,
    options: &OutputOptions,
) -> Result<Rendered, Diagnostic> {
    match output {
        Output::Wav => audio::record(assembly, options),
        Output::Html => {
            Ok(Rendered { bytes: page::render(assembly, &options.stem)?, ..Rendered::default() })
        }
        _ => output::render(output, assembly, options),
    }
}
