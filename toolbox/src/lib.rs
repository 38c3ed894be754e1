//! What is made from a finished image: readers, a disassembler, tape audio and a map page.

#![warn(missing_debug_implementations)]

mod audio;
pub mod dis;
mod page;
pub mod read;

use romsmith::diagnostic::Diagnostic;
use romsmith::image::Assembly;
use romsmith::output::{self, Output, OutputOptions, Rendered};

/// As [`romsmith::output::render`], with `wav` and `html` too.
///
/// ```
/// use romsmith::output::{Output, OutputOptions};
///
/// let assembly = romsmith::assemble_text(" ret", &romsmith::Options::for_cpu("z80")).into_result()?;
/// let audio = romsmith_toolbox::render(Output::Wav, &assembly, &OutputOptions::for_stem("demo"))?;
/// assert!(audio.bytes.starts_with(b"RIFF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn render(
    output: Output,
    assembly: &Assembly,
    options: &OutputOptions,
) -> Result<Rendered, Diagnostic> {
    match output {
        Output::Wav => audio::record(assembly, options),
        Output::Html => Ok(page::render(assembly, &options.stem)?.into()),
        _ => output::render(output, assembly, options),
    }
}
