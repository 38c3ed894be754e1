//! SIMH's PDP-8 loads and runs our paper tapes, and palbart gives the words that we give.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use romsmith_tests::Random;

use super::Scratch;
use crate::tools;

/// Fetches a character from field 2 and has a subroutine in field 1 print it.
const FIELDS: &str = "
        cpu hd6120
        org 0o200
        cdf 2
        tad il letter & 0o7777
        cif 1
        assume ib:1
        jms put
        assume ib:nothing
        hlt
        ltorg
        org 0o10020
put:    dw 0
        tad l 1
        iot 4 6
        iot 4 1
        jmp $ - 1
        cif 0
        jmp i put
        ltorg
        org 0o24000
letter: dw 'P'
";

pub fn check(scratch: &Scratch) -> Result<()> {
    let hello = std::fs::read_to_string(tools::repository().join("examples/im6100/hello.asm"))?;
    prints(scratch, &hello, "rim", "HELLO FROM THE IM6100").context("a RIM tape")?;
    prints(scratch, &hello, "bintape", "HELLO FROM THE IM6100").context("a BIN tape")?;
    prints(scratch, FIELDS, "bintape", "Q").context("a BIN tape with fields")?;
    agrees_with_palbart(scratch)
}

fn prints(scratch: &Scratch, source: &str, format: &str, line: &str) -> Result<()> {
    scratch.write("main.asm", source)?;
    scratch.run("romsmith", &["asm", "main.asm", "--format", format, "-o", "tape"])?;
    // The steps are counted so that a wrong program ends too.
    let switch = if format == "rim" { "-r" } else { "-b" };
    scratch.write("script", format!("load {switch} tape\ndeposit pc 200\nstep 1000000\nquit\n"))?;
    let printed = scratch.run("pdp8", &["script"])?;
    let is_right = printed.lines().any(|it| it.trim() == line)
        && printed.contains("HALT instruction")
        && !printed.contains("error");
    ensure!(is_right, "SIMH printed:\n{printed}");
    Ok(())
}

/// Fills a field with random instructions, in both notations, and compares the RIM tapes.
fn agrees_with_palbart(scratch: &Scratch) -> Result<()> {
    let mut random = Random(1);
    let (mut ours, mut theirs) = (String::new(), String::from("*0\n"));
    for address in 0..4096 {
        let (mnemonics, operand) = instruction(&mut random, address);
        let octal = |prefix| operand.map(|it| format!("{prefix}{it:o}")).unwrap_or_default();
        writeln!(ours, "\t{mnemonics} {}", octal("0o"))?;
        writeln!(theirs, "\t{mnemonics} {}", octal(""))?;
    }
    scratch.write("ours.asm", &ours)?;
    scratch.write("theirs.pal", theirs + "$\n")?;
    scratch.run("romsmith", &["asm", "ours.asm", "--cpu", "im6100", "-o", "ours.rim"])?;
    scratch.run("palbart", &["-r", "theirs.pal"])?;
    let frames = |name| {
        let without_leader = scratch.read(name)?.into_iter().filter(|&frame| frame != 0o200);
        anyhow::Ok(without_leader.collect::<Vec<u8>>())
    };
    let (our_tape, their_tape) = (frames("ours.rim")?, frames("theirs.rim")?);
    ensure!(
        our_tape.len() == 4 * 4096 && their_tape.len() == 4 * 4096,
        "a tape has a wrong length"
    );
    for ((our, their), line) in our_tape.chunks(4).zip(their_tape.chunks(4)).zip(ours.lines()) {
        ensure!(our == their, "`{}` is {our:?}, and in palbart {their:?}", line.trim());
    }
    Ok(())
}

fn instruction(random: &mut Random, address: i64) -> (String, Option<i64>) {
    let mut words = match random.within(0..=7) {
        0 => {
            [some(random, "CLA CLL CMA CML IAC"), vec![one(random, "RAR RAL RTR RTL BSW")]].concat()
        }
        1 => [some(random, "CLA CLL CMA CML"), vec!["IAC"]].concat(),
        2 => {
            let skips = if random.within(0..=1) == 0 { "SMA SZA SNL" } else { "SPA SNA SZL" };
            [some(random, skips), some(random, "CLA"), vec![one(random, "OSR HLT")]].concat()
        }
        3 => {
            vec![one(random, "NOP CIA STL STA GLK LAS SKP MQA MQL SWP ACL ION IOF GTF RTF CAF")]
        }
        _ => {
            let name = one(random, "AND TAD ISZ DCA JMS JMP");
            let page = random.within(0..=1) * (address & 0o7600);
            let flag = some(random, "I").concat();
            return (format!("{name} {flag}"), Some(page + random.within(0..=127)));
        }
    };
    let turn = random.bits() as usize % words.len();
    words.rotate_left(turn);
    (words.join(" "), None)
}

fn one(random: &mut Random, words: &'static str) -> &'static str {
    random.pick::<&str>(&words.split(' ').collect::<Vec<_>>())
}

fn some(random: &mut Random, words: &'static str) -> Vec<&'static str> {
    words.split(' ').filter(|_| random.within(0..=1) == 0).collect()
}
