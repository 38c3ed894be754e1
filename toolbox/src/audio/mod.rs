//! Tape audio: a square wave made from an MZT or T88 file, and read back.

mod mz;
mod nec;
mod signal;

use romsmith::diagnostic::Diagnostic;
use romsmith::image::Assembly;
use romsmith::output::{self, Output, OutputOptions, Rendered, WavMachine};

use crate::read::Contents;
use signal::{Recording, Signal};

/// The `wav` output.
pub(crate) fn record(assembly: &Assembly, options: &OutputOptions) -> Result<Rendered, Diagnostic> {
    let machine = options.wav_machine;
    let format = if machine == WavMachine::Mz700 { Output::Mzt } else { Output::T88 };
    let mut tape = output::render(format, assembly, options)
        .map_err(|error| error.note(format!("`wav` is the sound of the `{format}` output")))?;
    let mut signal = Signal::new(options.wav_invert);
    match machine {
        WavMachine::Mz700 => mz::play(&tape.bytes, &mut signal),
        _ => nec::play(&tape.bytes, machine, &mut signal).map_err(Diagnostic::error)?,
    }
    tape.bytes = signal.into_wav().map_err(|error| Diagnostic::error(format!("`wav`: {error}")))?;
    Ok(tape)
}

/// Reads the programs in a clean recording, of either polarity.
pub(crate) fn listen(wav: &[u8], contents: &mut Contents) -> Result<(), String> {
    let recording = Recording::read(wav).map_err(|error| error.to_string())?;
    contents.facts.push(format!("{:.1} seconds at {} Hz", recording.seconds, recording.rate));
    if mz::LEADER_HALF_MICROS.contains(&recording.leader_half_micros) {
        mz::listen(&recording.long_halves, contents)?;
    } else {
        nec::listen(&recording.long_halves, contents)?;
    }
    if contents.blocks.is_empty() {
        return Err("it holds no program for the MZ-700, the PC-8801 or the PC-8001".into());
    }
    Ok(())
}
