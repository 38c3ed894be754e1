//! Random programs of two units and a link script give the bytes that ca65 and ld65 give.

use anyhow::Result;

use super::Scratch;
use super::programs::Peer;

const CC65: Peer = Peer {
    syntax: "ca65",
    source: |case| case.source.clone(),
    commands: &[
        "ca65 --cpu CPU -o main.o main.asm",
        "ca65 --cpu CPU -o other.o other.s",
        "ld65 -C link.cfg -o theirs.bin main.o other.o",
    ],
};

pub fn check(scratch: &Scratch) -> Result<()> {
    CC65.check_programs(scratch)
}
