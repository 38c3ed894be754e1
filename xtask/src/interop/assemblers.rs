//! Other assemblers give the same bytes for random programs that are drawn from our tables.
//!
//! A program is the disassembly of seeded random bytes. A statement that a peer has no way to write
//! is given to it as data, so that the addresses after it stay the same.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use romsmith_tests::{Random, disassembly};

use super::Scratch;

const ORG: usize = 0x1000;
const SIZE: usize = 0x6000;

struct Peer {
    cpu: &'static str,
    /// The lines before the program.
    header: &'static str,
    /// The directive for bytes.
    data: &'static str,
    /// Commands that turn `peer.s` into `peer.bin`.
    commands: &'static [&'static str],
    /// A statement or a label in the peer's words, if it has any.
    spell: fn(&str) -> Option<String>,
    /// The fewest different mnemonics that must be compared.
    mnemonics: usize,
}

const GAS: &str = "z80-unknown-coff-objcopy -O binary peer.o peer.bin";
const LD65: &str = "ld65 -t none -S 0x1000 -o peer.bin peer.o";
const CRASM: &[&str] =
    &["crasm -l -x -o peer.srec peer.s", "srec_cat peer.srec -offset -0x1000 -o peer.bin -binary"];

#[rustfmt::skip]
const PEERS: &[Peer] = &[
    Peer { cpu: "z80", header: " org $1000", data: "db", commands: &["pasmo peer.s peer.bin"], spell: pasmo, mnemonics: 68 },
    Peer { cpu: "z80", header: "", data: ".byte", commands: &["z80-unknown-coff-as -march=z80+full -o peer.o peer.s", GAS], spell: gas, mnemonics: 68 },
    Peer { cpu: "z180", header: "", data: ".byte", commands: &["z80-unknown-coff-as -march=z180 -o peer.o peer.s", GAS], spell: gas, mnemonics: 75 },
    Peer { cpu: "r800", header: "", data: ".byte", commands: &["z80-unknown-coff-as -march=r800 -o peer.o peer.s", GAS], spell: gas, mnemonics: 68 },
    Peer { cpu: "sm83", header: "", data: ".byte", commands: &["z80-unknown-coff-as -march=gbz80 -o peer.o peer.s", GAS], spell: gas_sm83, mnemonics: 43 },
    Peer { cpu: "6502", header: " .org $1000", data: ".byte", commands: &["ca65 --cpu 6502 -o peer.o peer.s", LD65], spell: same, mnemonics: 56 },
    Peer { cpu: "6502x", header: " .org $1000", data: ".byte", commands: &["ca65 --cpu 6502x -o peer.o peer.s", LD65], spell: ca65, mnemonics: 70 },
    Peer { cpu: "65sc02", header: " .org $1000", data: ".byte", commands: &["ca65 --cpu 65sc02 -o peer.o peer.s", LD65], spell: same, mnemonics: 64 },
    Peer { cpu: "65c02", header: " .org $1000", data: ".byte", commands: &["ca65 --cpu 65c02 -o peer.o peer.s", LD65], spell: same, mnemonics: 98 },
    Peer { cpu: "65816", header: " .org $1000", data: ".byte", commands: &["ca65 --cpu 65816 -o peer.o peer.s", LD65], spell: ca65, mnemonics: 92 },
    Peer { cpu: "6502", header: " * = $1000", data: ".byte", commands: &["64tass -q -b -o peer.bin peer.s"], spell: tass, mnemonics: 56 },
    Peer { cpu: "65816", header: " * = $1000", data: ".byte", commands: &["64tass -q -b -x -o peer.bin peer.s"], spell: tass, mnemonics: 92 },
    Peer { cpu: "6800", header: " cpu 6800\n * = $1000\n code", data: "db", commands: CRASM, spell: crasm, mnemonics: 107 },
    Peer { cpu: "6801", header: " cpu 6801\n * = $1000\n code", data: "db", commands: CRASM, spell: crasm, mnemonics: 118 },
];

fn same(statement: &str) -> Option<String> {
    Some(statement.into())
}

/// It cannot force a form, gives even the 6800 a direct `jsr`, and its labels have no colon.
fn crasm(statement: &str) -> Option<String> {
    (!statement.contains("a:") && !statement.starts_with("jsr $00"))
        .then(|| statement.replace(':', " = *"))
}

/// It lacks the undocumented forms, but for `sll` and the halves of IX and IY.
fn pasmo(statement: &str) -> Option<String> {
    let copies_result = statement.contains("),")
        && !["ld ", "ex ", "out "].iter().any(|it| statement.starts_with(it));
    (!copies_result && !["in f,(c)", "out (c),0"].contains(&statement)).then(|| statement.into())
}

/// Version 2.40 encodes `mulub` wrongly, gives `stop` one byte, and branches only to labels.
fn gas(statement: &str) -> Option<String> {
    let starts = |words: &[&str]| words.iter().any(|it| statement.starts_with(it));
    let differs = starts(&["mulub", "stop", "in f,", "in0 f,"])
        || starts(&["jr", "djnz"]) && statement.contains('$');
    // With numbers for the other labels, there is nothing to link.
    let hex: &[char] = if starts(&["jr", "djnz", "L"]) { &[] } else { &['$', 'L'] };
    (!differs).then(|| statement.replace(hex, "0x"))
}

fn gas_sm83(statement: &str) -> Option<String> {
    let mut renamed = vec![
        ("ld hl,sp+", "ldhl sp,"),
        ("ld hl,sp-", "ldhl sp,-"),
        ("jp hl", "jp (hl)"),
        ("sub ", "sub a,"),
    ];
    renamed.extend(statement.starts_with("ldh").then_some(("$FF", "$")));
    gas(&rename(statement, &renamed))
}

/// It does not let `brl` and `per` wrap around the bank.
fn ca65(statement: &str) -> Option<String> {
    let renamed =
        [(".m", ".a"), (".x", ".i"), ("sbx", "axs"), ("cop #", "cop "), ("wdm #", "wdm ")];
    (!statement.starts_with("brl $") && !statement.starts_with("per $"))
        .then(|| rename(statement, &renamed))
}

fn tass(statement: &str) -> Option<String> {
    let renamed = [
        (".m8", ".as"),
        (".m16", ".al"),
        (".x8", ".xs"),
        (".x16", ".xl"),
        ("a:", "@w "),
        ("f:", "@l "),
    ];
    Some(rename(statement, &renamed))
}

fn rename(statement: &str, words: &[(&str, &str)]) -> String {
    words.iter().fold(statement.into(), |text, (ours, theirs)| text.replace(ours, theirs))
}

pub fn check(scratch: &Scratch) -> Result<()> {
    for (seed, peer) in PEERS.iter().enumerate() {
        let context = || format!("for the {}, with `{}`", peer.cpu, peer.commands[0]);
        compare(scratch, peer, seed as u64).with_context(context)?;
    }
    Ok(())
}

fn random_image(seed: u64) -> Vec<u8> {
    const PREFIXES: &[&[u8]] =
        &[&[0xCB], &[0xED], &[0xED], &[0xDD], &[0xFD], &[0xDD, 0xCB], &[0xFD, 0xCB], &[0]];
    let (mut random, mut image) = (Random(seed), Vec::new());
    while image.len() < SIZE {
        if random.bits() % 3 == 0 {
            image.extend(*random.pick(PREFIXES));
        }
        image.push(random.bits() as u8);
    }
    image
}

fn compare(scratch: &Scratch, peer: &Peer, seed: u64) -> Result<()> {
    let source = disassembly(peer.cpu, &random_image(seed), ORG as u64);
    scratch.write("ours.asm", &source)?;
    scratch.line("romsmith asm ours.asm -o ours.bin")?;
    let (translated, mnemonics) = translate(&source, peer);
    ensure!(mnemonics >= peer.mnemonics, "only {mnemonics} mnemonics were compared");
    scratch.write("peer.s", translated)?;
    scratch.write("peer.bin", "")?;
    for command in peer.commands {
        scratch.line(command)?;
    }
    let (ours, theirs) = (scratch.read("ours.bin")?, scratch.read("peer.bin")?);
    let Some(offset) = (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))
    else {
        return Ok(());
    };
    let address =
        |line: &str| usize::from_str_radix(line.split_once("; ")?.1.split(' ').next()?, 16).ok();
    let line = source.lines().rfind(|&it| address(it).is_some_and(|it| it <= ORG + offset));
    bail!(
        "the peer has {:02X?} at ${:X}, in `{}`",
        theirs.get(offset),
        ORG + offset,
        line.unwrap_or_default().trim()
    )
}

/// The program for a peer, and the number of different mnemonics in it.
fn translate(source: &str, peer: &Peer) -> (String, usize) {
    let (mut text, mut mnemonics) = (format!("{}\n", peer.header), BTreeSet::new());
    for line in source.lines() {
        let (statement, remark) = line.split_once(';').unwrap_or((line, ""));
        let (mnemonic, operands) =
            statement.trim().split_once(' ').unwrap_or((statement.trim(), ""));
        let spelt = match mnemonic {
            "" | "cpu" | "org" => continue,
            _ if !line.starts_with(' ') => {
                text.extend((peer.spell)(line).map(|label| label + "\n"));
                continue;
            }
            "db" => None,
            _ => (peer.spell)(statement.trim()),
        };
        mnemonics.extend((spelt.is_some() && !remark.is_empty()).then_some(mnemonic));
        let statement = spelt.unwrap_or_else(|| {
            let bytes = if mnemonic == "db" {
                operands.split(",").collect::<Vec<_>>()
            } else {
                remark.split_whitespace().skip(1).collect()
            };
            let decimal = bytes
                .iter()
                .filter_map(|it| u8::from_str_radix(it.trim_start_matches('$'), 16).ok());
            format!(
                "{} {}",
                peer.data,
                decimal.map(|it| it.to_string()).collect::<Vec<_>>().join(",")
            )
        });
        text += &format!("        {statement}\n");
    }
    (text, mnemonics.len())
}
