//! The pulses of the Sharp MZ-700. A long one is a 1, and a short one a 0.

use std::ops::Range;

use super::signal::Signal;
use crate::read::{Contents, mzt};

const LONG: [f64; 2] = [464e-6, 494e-6];
const SHORT: [f64; 2] = [240e-6, 264e-6];
/// Between the two tones that a tape for an NEC machine can start with.
pub(super) const LEADER_HALF_MICROS: Range<u64> = 218..335;

/// The long pulses of the tape mark before each kind of block. As many short ones follow.
const HEADER_MARK: u32 = 40;
const BODY_MARK: u32 = 20;

/// Plays an MZT file of one block.
pub(super) fn play(file: &[u8], signal: &mut Signal) {
    let (header, body) = file.split_at(mzt::HEADER_BYTES);
    for (gap, mark, block) in [(22_000, HEADER_MARK, header), (11_000, BODY_MARK, body)] {
        signal.cycles(gap, SHORT);
        signal.cycles(mark, LONG);
        signal.cycles(mark, SHORT);
        signal.cycles(1, LONG);
        play_copy(block, signal);
        signal.cycles(256, SHORT);
        play_copy(block, signal);
    }
}

fn play_copy(block: &[u8], signal: &mut Signal) {
    for byte in block.iter().chain(&checksum(block)) {
        signal.cycles(1, LONG);
        for bit in (0..8).rev() {
            signal.cycles(1, if byte >> bit & 1 == 1 { LONG } else { SHORT });
        }
    }
    signal.cycles(1, LONG);
}

fn checksum(block: &[u8]) -> [u8; 2] {
    let ones = block.iter().fold(0u16, |sum, byte| sum.wrapping_add(byte.count_ones() as u16));
    ones.to_be_bytes()
}

/// Reads the first copy of each block, which is all that the monitor reads of a good tape.
pub(super) fn listen(long_halves: &[bool], contents: &mut Contents) -> Result<(), String> {
    let pulses: Vec<bool> = long_halves.iter().copied().step_by(2).collect();
    let (mut rest, mut file) = (&pulses[..], Vec::new());
    while let Some(start) = after_mark(rest, HEADER_MARK) {
        let (header, after) = block(start, mzt::HEADER_BYTES, "header")?;
        let start = after_mark(after, BODY_MARK).ok_or("no body follows a header")?;
        let (body, after) = block(start, mzt::size(&header), "body")?;
        file.extend(header.iter().chain(&body));
        rest = after;
    }
    if file.is_empty() {
        return Ok(());
    }
    contents.facts.push("for the MZ-700; the checksum of every first copy is right".into());
    mzt::read(&file, contents)
}

fn after_mark(pulses: &[bool], length: u32) -> Option<&[bool]> {
    let length = length as usize;
    let mark = [vec![true; length], vec![false; length], vec![true]].concat();
    let start = pulses.windows(mark.len()).position(|window| window == mark)?;
    Some(&pulses[start + mark.len()..])
}

/// The bytes of a block, and the pulses after its checksum.
fn block<'a>(pulses: &'a [bool], size: usize, what: &str) -> Result<(Vec<u8>, &'a [bool]), String> {
    const BYTE_PULSES: usize = 9;
    let split = pulses.split_at_checked((size + 2) * BYTE_PULSES);
    let (pulses, rest) = split.ok_or_else(|| format!("a {what} is cut short"))?;
    let byte = |bits: &[bool]| bits[1..].iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    let mut bytes: Vec<u8> = pulses.chunks(BYTE_PULSES).map(byte).collect();
    let found = bytes.split_off(size);
    if found != checksum(&bytes) {
        return Err(format!("the checksum of a {what} is wrong"));
    }
    Ok((bytes, rest))
}
