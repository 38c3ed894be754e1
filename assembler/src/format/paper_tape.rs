//! Paper tape for the PDP-8's two loaders. A frame is a byte, and a 12-bit word takes two.

use crate::diagnostic::Diagnostic;
use crate::image::Assembly;

const LEADER: [u8; 16] = [0o200; 16];
const ORIGIN: u8 = 0o100;
const FIELD: u8 = 0o300;
const FIELD_WORDS: u64 = 0o10000;

/// RIM: an origin before every word.
pub(crate) fn rim(assembly: &Assembly) -> Result<Vec<u8>, Diagnostic> {
    let mut tape = LEADER.to_vec();
    for (address, word) in words(assembly, "rim", 1)? {
        tape.extend(origin(address));
        tape.extend(frames(word));
    }
    tape.extend(LEADER);
    Ok(tape)
}

/// BIN: an origin before each run of words, a frame for each change of field, and a checksum.
pub(crate) fn bin(assembly: &Assembly) -> Result<Vec<u8>, Diagnostic> {
    let mut tape = LEADER.to_vec();
    let (mut field, mut next) = (0, None);
    for (address, word) in words(assembly, "bintape", 8)? {
        if address / FIELD_WORDS != field {
            (field, next) = (address / FIELD_WORDS, None);
            tape.push(FIELD | (field as u8) << 3);
        }
        if next != Some(address) {
            tape.extend(origin(address));
        }
        tape.extend(frames(word));
        next = Some(address + 1);
    }
    let counted = tape.iter().filter(|&&frame| frame < LEADER[0]);
    tape.extend(frames(counted.map(|&frame| u64::from(frame)).sum()));
    tape.extend(LEADER);
    Ok(tape)
}

/// Each word with its load address, if they all lie in the first `fields` fields.
fn words(assembly: &Assembly, format: &str, fields: u64) -> Result<Vec<(u64, u64)>, Diagnostic> {
    let cpu = &assembly.cpu;
    if cpu.unit_bits != 12 {
        let (name, bits) = (&cpu.name, cpu.unit_bits);
        let message = format!("`{format}` holds 12-bit words, and `{name}` has {bits}-bit units");
        return Err(Diagnostic::error(message));
    }
    let (end, limit) = (assembly.range().end, fields * FIELD_WORDS);
    if end > limit {
        let (last, most) = (end - 1, limit - 1);
        let message = format!("the image runs to 0o{last:o}, and `{format}` ends at 0o{most:o}");
        return Err(Diagnostic::error(message).note("`rim` holds field 0, and `bintape` all eight"));
    }
    let mut words = Vec::new();
    for segment in &assembly.segments {
        words.extend((segment.load..).zip(segment.bytes.chunks(2).map(|unit| cpu.unit(unit))));
    }
    Ok(words)
}

fn frames(word: u64) -> [u8; 2] {
    [(word >> 6) as u8 & 0o77, word as u8 & 0o77]
}

fn origin(address: u64) -> [u8; 2] {
    let [high, low] = frames(address);
    [ORIGIN | high, low]
}
