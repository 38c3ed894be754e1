//! Inputs of the shapes that make assemblers take quadratic time.

use anyhow::Result;

use super::job::{Job, Proof, Runner};
use super::programs::{lines, program};
use super::styles::Z80;
use crate::scratch::Scratch;

type Shape = fn(&Scratch, usize) -> Result<Job>;

const SHAPES: &[(&str, usize, &str, Shape)] = &[
    ("A file of errors", 10_000, "errors", errors),
    ("Many symbols", 100_000, "symbols", symbols),
    ("A chain of forward EQUs", 10_000, "links", chain),
    ("The same in the axx syntax", 10_000, "links", axx_chain),
    ("Branches that push the next out of range", 500, "branches", cascade),
    ("Many includes", 1000, "files", includes),
    ("Many segments", 1000, "segments", segments),
    ("A large INCBIN", 16 << 10, "KiB", binary),
    ("A manifest of many images", 200, "images", images),
    ("A table from a FUNC in a REPT", 65_536, "entries", table),
];

pub fn measure() -> Result<()> {
    let runner = Runner::new()?;
    for &(name, size, unit, shape) in SHAPES {
        runner.pair((size, unit), shape)?.print(name, "");
    }
    Ok(())
}

fn z80(scratch: &Scratch, source: &str, image: impl IntoIterator<Item = u8>) -> Result<Job> {
    Job::assemble(scratch, source, "--cpu z80", Proof::Image(image.into_iter().collect()))
}

/// Errors in values, since reading stops at the thousandth error of any other kind. Each misspelt
/// name has all the others to be compared with.
fn errors(scratch: &Scratch, count: usize) -> Result<Job> {
    let source = lines(count, |n| match n % 2 {
        0 => format!("place{n}: jp plaec{n}"),
        _ => format!("place{n}: ld a,place{n}+256"),
    });
    Job::assemble(scratch, &source, "--cpu z80", Proof::Refusal("errors not shown".into()))
}

fn symbols(scratch: &Scratch, count: usize) -> Result<Job> {
    let uses = lines(count / 2, |n| format!("\tdb name{n} ^ name{}", count - 1 - n));
    let definitions = lines(count, |n| format!("name{n} equ {}", n % 256));
    z80(scratch, &(uses + &definitions), (0..count / 2).map(|n| (n ^ (count - 1 - n)) as u8))
}

fn chain_source(count: usize, equ: &str) -> String {
    let links = lines(count, |n| format!("link{n}{equ} link{}+1", n + 1));
    format!("\tdw link0\n{links}link{count}{equ} 0\n")
}

fn chain(scratch: &Scratch, count: usize) -> Result<Job> {
    z80(scratch, &chain_source(count, " equ"), (count as u16).to_le_bytes())
}

fn axx_chain(scratch: &Scratch, count: usize) -> Result<Job> {
    scratch.write("words.axx", "DW !n :: n,n>>8\n")?;
    let proof = Proof::Image((count as u16).to_le_bytes().into());
    Job::assemble(scratch, &chain_source(count, ": .equ"), "--cpu words.axx", proof)
}

/// A 6809 jump through the program counter takes three bytes up to 127 ahead, and four beyond. Each
/// of these leaps just that far, over the next; the last leaps further.
fn cascade(scratch: &Scratch, count: usize) -> Result<Job> {
    let source = lines(count, |n| format!("\tjmp past{},pcr\npast{n}:\tds 124", n + 1));
    let source = format!("{source}\tds 4\npast{count}:\n");
    let mut image = [&[0x6E, 0x8D, 0, 128][..], &[0xFF; 124]].concat().repeat(count);
    image.extend([0xFF; 4]);
    Job::assemble(scratch, &source, "--cpu 6809", Proof::Image(image))
}

fn includes(scratch: &Scratch, count: usize) -> Result<Job> {
    for n in 0..count {
        scratch.write(&format!("parts/{n}.inc"), format!("part{n}:\tld a,{}\n", n % 256))?;
    }
    let source = lines(count, |n| format!("\tinclude \"parts/{n}.inc\""));
    z80(scratch, &source, (0..count).flat_map(|n| [0x3E, n as u8]))
}

/// From the top down, so that they must be sorted.
fn segments(scratch: &Scratch, count: usize) -> Result<Job> {
    let source = lines(count, |n| format!("\torg {}\n\tdb 1,2,3", (count - 1 - n) * 4));
    z80(scratch, &source, [1, 2, 3, 0xFF].into_iter().cycle().take(count * 4 - 1))
}

fn binary(scratch: &Scratch, kibibytes: usize) -> Result<Job> {
    let bytes = (0..=255).collect::<Vec<u8>>().repeat(kibibytes * 4);
    scratch.write("data.bin", &bytes)?;
    Job::assemble(scratch, "\tincbin \"data.bin\"\n", "--cpu 65816", Proof::Image(bytes))
}

fn images(scratch: &Scratch, count: usize) -> Result<Job> {
    let program = program(&Z80, 10);
    for n in 0..count {
        scratch.write(&format!("asm/{n}.asm"), &program.text)?;
    }
    let images = lines(count, |n| format!("[image.rom{n}]\nsources = 'asm/{n}.asm'"));
    scratch.write("asm.toml", format!("cpu = 'z80'\n{images}"))?;
    let last = format!("out/rom{}.bin", count - 1);
    let proof = Proof::Inspected(last, format!(" {} bytes", program.size));
    Ok(Job { arguments: "build --out-dir out".into(), proof })
}

fn table(scratch: &Scratch, count: usize) -> Result<Job> {
    let function = "square func n\n\treturn (n * n / 7) & 255\n\tendf\n";
    let source = format!("{function}\trept {count}\n\tdb square($I)\n\tendr\n");
    z80(scratch, &source, (0..count).map(|n| (n * n / 7) as u8))
}
