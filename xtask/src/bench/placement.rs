//! Sections for which the assembler finds room.

use anyhow::Result;

use super::job::{Job, Proof, Runner};
use super::programs::lines;
use crate::scratch::Scratch;

const SECTIONS: (usize, &str) = (10_000, "sections");
/// Room for 256 sections of 64 bytes in each bank.
const BANKS: &str = "\tregion banked, $4000, $4000, banks 0, 255\n";

pub fn measure() -> Result<()> {
    let runner = Runner::new()?;
    runner.pair(SECTIONS, floating)?.print("Floating sections in banks", "");
    runner.pair(SECTIONS, aligned)?.print("Aligned sections, which leave holes", "");
    runner.pair(SECTIONS, optional)?.print("Optional sections that keep each other", "");
    runner.pair(SECTIONS, rgbds)?.print("Floating sections of rgbds", "");
    Ok(())
}

fn z80(scratch: &Scratch, source: &str, image: Vec<u8>) -> Result<Job> {
    Job::assemble(scratch, source, "--cpu z80", Proof::Image(image))
}

fn floating(scratch: &Scratch, count: usize) -> Result<Job> {
    let sections = lines(count, |n| {
        format!("\tsection s{n} in banked\nat{n}:\tds 64, $bank(at{n})\n\tendsection")
    });
    let image = (0..count).flat_map(|n| [(n / 256) as u8; 64]).collect();
    z80(scratch, &format!("{BANKS}{sections}"), image)
}

/// Each leaves a hole that is large enough for the next, but has no address for it.
fn aligned(scratch: &Scratch, count: usize) -> Result<Job> {
    let sections = lines(count, |n| {
        format!("\tsection s{n} in banked, align 64\n\tdb {}\n\tendsection", n % 256)
    });
    let image = (0..count).flat_map(|n| [n as u8].into_iter().chain([0xFF; 63]));
    z80(scratch, &format!("{BANKS}{sections}"), image.take(count * 64 - 63).collect())
}

/// Each even one uses the even one before it, and nothing uses the odd ones.
fn optional(scratch: &Scratch, count: usize) -> Result<Job> {
    let sections = lines(count, |n| {
        let before = n.saturating_sub(2);
        format!("\tsection s{n} in code, optional\nat{n}:\tdw at{before}\n\tendsection")
    });
    let source = format!("\tregion code, 0, $8000\n{sections}\texport at{}\n", count - 2);
    let image = (0..count as u16).step_by(2).flat_map(|n| n.saturating_sub(2).to_le_bytes());
    z80(scratch, &source, image.collect())
}

fn rgbds(scratch: &Scratch, count: usize) -> Result<Job> {
    let source = lines(count, |n| format!("section \"{n}\", romx\n\tds 64, 1"));
    let mut image = [vec![0; 0x4000], vec![1; count * 64]].concat();
    image.resize(image.len().next_multiple_of(0x4000), 0);
    Job::assemble(scratch, &source, "--syntax rgbds", Proof::Image(image))
}
