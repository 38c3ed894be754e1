//! The tones of the NEC PC-8801 and PC-8001: 1200 Hz is a 0, and 2400 Hz a 1.

use romsmith::output::WavMachine;

use super::signal::Signal;
use crate::read::Contents;
use crate::read::t88::{self, Stretch};

/// Half a cycle of the higher tone, in seconds.
const TICK: f64 = 1.0 / 4800.0;
/// A start bit, eight bits from the lowest, and two stop bits.
const BYTE_BITS: usize = 11;

/// Plays a T88 file that holds a name and then one program.
pub(super) fn play(file: &[u8], machine: WavMachine, signal: &mut Signal) -> Result<(), String> {
    let bit_ticks = if machine == WavMachine::Pc8801 { 4 } else { 8 };
    let mut skips_name = machine == WavMachine::Pc8001;
    for stretch in t88::stretches(file, &mut Vec::new())? {
        match stretch {
            Stretch::Blank(ticks) => signal.silence(f64::from(ticks) * TICK),
            Stretch::Space(ticks) => tone(false, ticks, signal),
            Stretch::Mark(ticks) => tone(true, ticks, signal),
            Stretch::Data(_) if skips_name => skips_name = false,
            Stretch::Data(bytes) => {
                for &byte in bytes {
                    let frame = 0b11 << 9 | u16::from(byte) << 1;
                    (0..BYTE_BITS).for_each(|bit| tone(frame >> bit & 1 == 1, bit_ticks, signal));
                }
            }
        }
    }
    Ok(())
}

fn tone(high: bool, ticks: u32, signal: &mut Signal) {
    let half = if high { 1 } else { 2 };
    signal.cycles(ticks / (2 * half), [f64::from(half) * TICK; 2]);
}

pub(super) fn listen(long_halves: &[bool], contents: &mut Contents) -> Result<(), String> {
    let ticks = long_halves.iter().flat_map(|&long| if long { &[false; 2][..] } else { &[true] });
    let ticks: Vec<bool> = ticks.copied().collect();
    // The byte that starts each record has a 0 between two 1s, which gives the length of a bit.
    let is_fast = ticks.split(|&high| high).any(|zeros| zeros.len() == 4);
    let (bit_ticks, baud) = if is_fast { (4, 1200) } else { (8, 600) };
    let mut bursts: Vec<Vec<u8>> = Vec::new();
    let (mut at, mut last_end) = (1, 0);
    while let Some(frame) = ticks.get(at..at + BYTE_BITS * bit_ticks) {
        let bit = |index: usize| frame[index * bit_ticks + bit_ticks / 2];
        if !ticks[at - 1] || frame[0] || !bit(9) || !bit(10) {
            at += 1;
            continue;
        }
        let byte = (1..=8).rfold(0, |byte, index| byte << 1 | u8::from(bit(index)));
        match bursts.last_mut() {
            Some(burst) if at == last_end => burst.push(byte),
            _ => bursts.push(vec![byte]),
        }
        at += frame.len();
        last_end = at;
    }
    contents.facts.push(format!("for the PC-8801 or PC-8001, at {baud} baud"));
    t88::programs(&bursts, contents)
}
