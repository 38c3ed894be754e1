//! Our tape audio has the pulses of MAME's castool, and cmtconv decodes it.

use anyhow::{Result, ensure};

use super::Scratch;

const SIZE: usize = 600;

pub fn check(scratch: &Scratch) -> Result<()> {
    scratch.write("main.asm", format!("  org $9000\nrept {SIZE}\n  db $l($i * 7)\nendr\n"))?;
    scratch.line("romsmith asm main.asm --cpu z80 -o a.bin -o a.mzt -o a.wav")?;
    scratch.line("castool convert mz a.mzt mame.wav")?;
    let (ours, theirs) = (pulses(scratch, "a.wav")?, pulses(scratch, "mame.wav")?);
    // MAME cuts each second copy short, so the comparison is from each gap to that copy.
    for (gap, mark, bytes) in [(22_000, 40, 128), (11_000, 20, SIZE)] {
        let lead = ["S".repeat(gap), "L".repeat(mark), "S".repeat(mark), "L".into()].concat();
        let length = lead.len() + (bytes + 2) * 9 + 1 + 256;
        let [ours, theirs] = [&ours, &theirs].map(|it| it[it.find(&lead)?..].get(..length));
        ensure!(ours.is_some() && ours == theirs, "castool has other pulses for {bytes} bytes");
    }

    scratch.line("romsmith asm main.asm --cpu z80 --wav-machine pc8001 -o nec.wav")?;
    scratch.line("cmtconv -p pc8001 -i wav -o bin nec.wav back.bin")?;
    ensure!(scratch.read("back.bin")? == scratch.read("a.bin")?, "cmtconv gives another image");
    Ok(())
}

/// `L` or `S` for each pulse, as the MZ-700 tells them: by the level 368 µs after it rises.
pub(super) fn pulses(scratch: &Scratch, name: &str) -> Result<String> {
    let mut wav = hound::WavReader::open(scratch.path(name))?;
    let delay = (f64::from(wav.spec().sample_rate) * 368e-6) as usize;
    let high = wav.samples::<i32>().map(|sample| Ok(sample? > 0));
    let high = [vec![false], high.collect::<Result<_>>()?].concat();
    let rises = high.windows(delay + 2).filter(|window| !window[0] && window[1]);
    Ok(rises.map(|window| if window[delay + 1] { 'L' } else { 'S' }).collect())
}
