//! Projects of rgbds and ca65. Each unit reads one large include, fills a bank and calls the next.

use anyhow::Result;

use super::job::{Job, Proof, Runner};
use super::programs::lines;
use crate::scratch::Scratch;

const UNITS: (usize, &str) = (100, "units");
const CONSTANTS: usize = 2000;
/// In each unit. A routine takes 6 bytes.
const ROUTINES: usize = 500;
const BANK: usize = 0x4000;

pub fn measure() -> Result<()> {
    let runner = Runner::new()?;
    runner.pair(UNITS, rgbds)?.print("An rgbds project", "");
    runner.pair(UNITS, ca65)?.print("A ca65 project", "");
    Ok(())
}

fn rgbds(scratch: &Scratch, units: usize) -> Result<Job> {
    scratch.write("all.inc", lines(CONSTANTS, |n| format!("def value{n} equ {}", n % 256)))?;
    for unit in 0..units {
        let next = (unit + 1) % units;
        let routines = lines(ROUTINES, |n| {
            format!("do{unit}_{n}::\n\tld a,value{}\n\tcall do{next}_{n}\n\tret", unit + n)
        });
        let head = format!("include \"all.inc\"\nsection \"{unit}\", romx, bank[{}]", unit + 1);
        scratch.write(&format!("{unit}.asm"), format!("{head}\n{routines}"))?;
    }
    let image = [vec![0; BANK], banks(units, [0x3E, 0xCD, 0xC9])].concat();
    build(scratch, units, "syntax = 'rgbds'", image)
}

fn ca65(scratch: &Scratch, units: usize) -> Result<Job> {
    scratch.write("all.inc", lines(CONSTANTS, |n| format!("value{n} = {}", n % 256)))?;
    for unit in 0..units {
        let next = (unit + 1) % units;
        let routines = lines(ROUTINES, |n| {
            let names = format!(".export do{unit}_{n}\n.import do{next}_{n}");
            format!("{names}\ndo{unit}_{n}:\n\tlda #value{}\n\tjsr do{next}_{n}\n\trts", unit + n)
        });
        let head = format!(".include \"all.inc\"\n.segment \"S{unit}\"");
        scratch.write(&format!("{unit}.asm"), format!("{head}\n{routines}"))?;
    }
    let areas = lines(units, |n| format!("A{n}: start = $4000, size = {BANK}, fill = yes;"));
    let segments = lines(units, |n| format!("S{n}: load = A{n}, type = ro;"));
    scratch.write("banks.cfg", format!("MEMORY {{\n{areas}}}\nSEGMENTS {{\n{segments}}}"))?;
    let settings = "syntax = 'ca65'\ncpu = '6502'\nlink-script = 'banks.cfg'";
    build(scratch, units, settings, banks(units, [0xA9, 0x20, 0x60]))
}

/// The banks of the units, for the opcodes that load, call and return.
fn banks(units: usize, [load, call, leave]: [u8; 3]) -> Vec<u8> {
    let routine = |unit: usize, n: usize| {
        let [low, high] = ((0x4000 + 6 * n) as u16).to_le_bytes();
        [load, (unit + n) as u8, call, low, high, leave]
    };
    let bank = |unit| (0..ROUTINES).flat_map(move |n| routine(unit, n)).chain([0; BANK]).take(BANK);
    (0..units).flat_map(bank).collect()
}

fn build(scratch: &Scratch, units: usize, settings: &str, image: Vec<u8>) -> Result<Job> {
    let sources = lines(units, |n| format!("'{n}.asm',"));
    scratch.write("asm.toml", format!("[image.main]\n{settings}\nsources = [{sources}]"))?;
    Ok(Job { arguments: "build --out-dir out".into(), proof: Proof::Image(image) })
}
