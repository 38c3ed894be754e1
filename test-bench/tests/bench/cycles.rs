//! The cycles that a test counts, against the assembler's tables. Each opcode is run in states that
//! take and avoid every penalty, and the least and the most cycles seen must be the table's.

use std::collections::BTreeSet;

use romsmith::cpu::Request;
use romsmith::cpu::table::Table;
use romsmith::image::LineKind;
use romsmith::output::Output;
use romsmith::source::{Encoding, Loader, MemoryFiles};
use romsmith::{Detail, Options, assemble_text};
use romsmith_test::{Bench, Io, Trap};
use romsmith_toolbox::{dis, read};

use crate::{bench, panic_of};

/// Room for an opcode with its operands.
const SLOT: usize = 8;

/// The instructions among `codes` that the CPU's table has, with their least and most cycles.
fn in_table(cpu: &str, nop: u8, codes: &[Vec<u8>]) -> Vec<(Vec<u8>, String, [u64; 2])> {
    let slot = |code: &Vec<u8>| [code, &[nop; SLOT][code.len()..]].concat();
    let image: Vec<u8> = codes.iter().flat_map(slot).collect();
    let (request, mut files) = (
        Request { name: cpu, named_in: None, habits: &["native"], plugins: &[] },
        MemoryFiles::default(),
    );
    let mut table =
        Table::load(request, &mut Loader::new(&mut files, &[], Encoding::UTF_8, !0)).unwrap();
    let source =
        dis::disassemble(&read::read(&image, Output::Bin).unwrap(), &mut table, Some(0x1000));
    let options = Options::for_cpu(cpu).with_detail(Detail::Lines);
    let assembly = assemble_text(&source.unwrap(), &options).into_result().unwrap();
    let lines = assembly.lines.iter().filter(|it| (it.run as usize).is_multiple_of(SLOT));
    let rows = lines.filter_map(|line| {
        let LineKind::Code(Some(cycles)) = line.kind else { return None };
        let text = assembly.sources.text(line.span).to_string();
        Some((assembly.bytes(line).into(), text, [cycles.min.into(), cycles.max.into()]))
    });
    rows.collect()
}

/// A bench on which any bytes can run, and on which only an illegal opcode traps.
fn open_bench(cpu: &str) -> Bench {
    let mut bench = bench(&format!("cpu={cpu}"), " nop");
    for (trap, _) in Trap::ALL.into_iter().filter(|it| it.0 != Trap::IllegalOpcode) {
        bench.allow(trap);
    }
    bench
}

/// A state is the address of the instruction, and the values of some registers and bytes.
type State<'a> = (u16, &'a [(&'a str, u16)]);

fn step(bench: &mut Bench, code: &[u8], (address, values): State) -> u64 {
    bench.restore().write(address, code).set("pc", address);
    values.iter().for_each(|&(name, value)| _ = bench.set(name, value));
    bench.run_until(|_| true).cycles()
}

/// Compares each instruction among `codes`, and gives how many there are.
fn compare(cpu: &str, nop: u8, codes: &[Vec<u8>], states: &[State]) -> usize {
    let (mut bench, mut compared, mut failures) = (open_bench(cpu), BTreeSet::new(), Vec::new());
    for (code, text, table) in in_table(cpu, nop, codes) {
        let seen: BTreeSet<_> =
            states.iter().map(|&state| step(&mut bench, &code, state)).collect();
        if [seen.first(), seen.last()] != [Some(&table[0]), Some(&table[1])] {
            failures.push(format!("{text}: the table has {table:?}, and a test counts {seen:?}"));
        }
        compared.insert(code);
    }
    assert!(failures.is_empty(), "{cpu}:\n{}", failures.join("\n"));
    compared.len()
}

/// Every opcode between each prefix and the operand.
fn opcodes(prefixes: &[&[u8]], operand: &[u8]) -> Vec<Vec<u8>> {
    let all =
        prefixes.iter().flat_map(|&it| (0..=255).map(move |code| [it, &[code], operand].concat()));
    all.collect()
}

#[test]
fn z80() {
    let prefixes: [&[u8]; 7] =
        [&[], &[0xCB], &[0xED], &[0xDD], &[0xFD], &[0xDD, 0xCB, 0], &[0xFD, 0xCB, 0]];
    // The last round of a repeat is the one where B, or for a block move BC, counts to 0.
    let states: [State; 3] = [
        (0x1000, &[("af", 0x5500), ("bc", 0x0001)]),
        (0x1000, &[("af", 0x55FF), ("bc", 0x0100)]),
        (0x1000, &[("af", 0x5500), ("bc", 0x0202)]),
    ];
    // Unprefixed and CB; ED; with IX or IY; and DD CB or FD CB, where `bit` has one encoding.
    let count = 252 + 256 + 58 + 2 * 85 + 2 * (192 + 8);
    assert_eq!(compare("z80", 0, &opcodes(&prefixes, &[]), &states), count);
}

const FLAGS: [State; 2] = [(0x1000, &[("f", 0)]), (0x1000, &[("f", 0xFF)])];

#[test]
fn i8080() {
    assert_eq!(compare("8080", 0, &opcodes(&[&[]], &[]), &FLAGS), 244);
}

#[test]
fn sm83() {
    assert_eq!(compare("sm83", 0, &opcodes(&[&[], &[0xCB]], &[]), &FLAGS), 244 + 256);
}

#[test]
fn m6502_and_65c02() {
    // The operand is $40 or $4040, and a branch goes $40 on. $41 holds the pointer's high byte.
    let clear = [("p", 0), ("x", 0), ("y", 0), ("$40", 0), ("$41", 0x40)];
    let set = [("p", 0xFF), ("x", 0xFF), ("y", 0xFF), ("$40", 0xFF), ("$41", 0x40)];
    let states: [State; 4] = [(0x1000, &clear), (0x1000, &set), (0x10F0, &clear), (0x10F0, &set)];
    let codes = opcodes(&[&[]], &[0x40, 0x40]);
    assert_eq!(compare("6502", 0xEA, &codes, &states), 151);
    assert_eq!(compare("65c02", 0xEA, &codes, &states), 212);
}

#[test]
fn m6809() {
    // Each opcode with `,x`, then every postbyte of `lda`, of a push and a pull, and of `tfr`.
    let mut codes = opcodes(&[&[], &[0x10], &[0x11]], &[0x84]);
    codes.extend(opcodes(&[&[0xA6], &[0x34], &[0x37], &[0x1E], &[0x1F]], &[]));
    let flags = [0, 0x0F, 0x08, 0x04].map(|cc| [("cc", cc), ("s", 0x2000), ("$2000", cc << 4)]);
    let states = flags.each_ref().map(|values| (0x1000, &values[..]));
    // The opcodes but `tfr` and `exg`, and the other indexed modes, lists of registers and pairs.
    assert_eq!(compare("6809", 0x12, &codes, &states), 266 + 204 + 2 * 255 + 2 * 52);
}

#[test]
fn an_opcode_is_illegal_if_the_table_lacks_it() {
    let cpus: [(_, _, &[&[u8]], &[u8]); 5] = [
        ("8080", 0, &[&[]], &[]),
        ("sm83", 0, &[&[]], &[]),
        ("6502", 0xEA, &[&[]], &[0x40, 0x40]),
        ("65c02", 0xEA, &[&[]], &[0x40, 0x40]),
        ("6809", 0x12, &[&[], &[0x10], &[0x11]], &[0x89, 0x40, 0x40]),
    ];
    for (cpu, nop, prefixes, operand) in cpus {
        let (codes, mut bench) = (opcodes(prefixes, operand), open_bench(cpu));
        let legal = in_table(cpu, nop, &codes);
        for code in codes.iter().map(|code| [code, &[nop; SLOT][..]].concat()) {
            if legal.iter().any(|it| code.starts_with(&it.0)) {
                step(&mut bench, &code, (0x1000, &[]));
            } else {
                let message = panic_of(|| step(&mut bench, &code, (0x1000, &[])));
                assert!(message.contains("illegal-opcode"), "{cpu} {code:02x?}: {message}");
            }
        }
    }
    // The Z80 runs some opcodes as others, and does nothing only for those after $ED.
    let mut z80 = open_bench("z80");
    z80.input(Io::Port(0), [0]);
    assert!(panic_of(|| step(&mut z80, &[0xED, 0], (0x1000, &[]))).contains("illegal-opcode"));
}
