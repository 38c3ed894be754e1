//! The same bytes get the same count of cycles, whichever row of whichever syntax gives them.

use std::collections::HashMap;

use romsmith::cpu::table::{Part, Shape, Table};
use romsmith::cpu::{Cpu, Cycles, Encoder, Operand, Piece, ProblemKind, Request, built_in};
use romsmith::source::{Encoding, Loader, MemoryFiles};
use romsmith::syntax::Syntax;

/// Low enough for a relative jump to reach the other operands.
const ADDRESS: i64 = 0x10;
/// They include every number of a register, and one that needs a word.
const NUMBERS: [i64; 10] = [0, 1, 2, 3, 4, 5, 6, 7, -2, 0x834];

/// Every way to fill in the words of a shape.
fn operands(shape: &Shape) -> Vec<Vec<Piece<'_>>> {
    let mut ways = vec![Vec::new()];
    for part in &shape.parts {
        let choices = match part {
            Part::Blank => continue,
            Part::Word(word) => vec![Piece::Word(word)],
            Part::Mark(mark) => vec![Piece::Mark(*mark)],
            Part::Set(set) | Part::List(set) => set.iter().map(|it| Piece::Word(&it.0)).collect(),
            Part::Number(_) => vec![Piece::Value],
        };
        let longer =
            |way: &Vec<_>| choices.iter().map(|it| [way, &[*it][..]].concat()).collect::<Vec<_>>();
        ways = ways.iter().flat_map(longer).collect();
    }
    ways
}

/// Calls `found` with the text, the bytes and the cycles of samples of every row.
fn sample(table: &mut Table, mut found: impl FnMut(&dyn Fn() -> String, Vec<u8>, Option<Cycles>)) {
    let cpu = table.description();
    for shape in table.shapes() {
        for pieces in operands(&shape) {
            let Ok(form) = table.select(&shape.mnemonic, &pieces) else { continue };
            let count = pieces.iter().filter(|it| **it == Piece::Value).count();
            // The first number differs from the others, or all are alike.
            let pairs = NUMBERS.iter().flat_map(|&it| [(it, it), (it, 1), (1, it)]);
            for (first, rest) in pairs.step_by(if count < 2 { 3 } else { 1 }).take(1 + 30 * count) {
                let value = |at| Some(if at == 0 { first } else { rest });
                let values =
                    (0..count).map(|at| Operand { value: value(at), ..Operand::default() });
                let mut encoder = Encoder::new(&cpu, ADDRESS, values.collect());
                // Syntaxes may start in different states, on which counts rightly depend.
                table.state().fill(0);
                table.encode(form, &mut encoder);
                let (bytes, cycles, problems) = encoder.finish();
                if !bytes.is_empty()
                    && problems.iter().all(|it| matches!(it.kind, ProblemKind::Warning(_)))
                {
                    found(&|| format!("{} {pieces:?}", shape.mnemonic), bytes, cycles);
                }
            }
        }
    }
}

#[test]
fn the_same_bytes_get_the_same_count() {
    let mut failures = Vec::new();
    for (name, _) in
        built_in().into_iter().filter(|it| !["im6100", "hd6120", "fsh"].contains(&it.0))
    {
        let mut counts = HashMap::new();
        for syntax in Syntax::all() {
            let request = Request { name, named_in: None, habits: &[syntax.name()], plugins: &[] };
            let files = &mut MemoryFiles::default();
            let loader = &mut Loader::new(files, &[], Encoding::UTF_8, u64::MAX);
            sample(&mut Table::load(request, loader).unwrap(), |text, bytes, cycles| {
                let never_ends = name == "6502x" && bytes == [0x02];
                let (first, wanted) = *counts.entry(bytes).or_insert((syntax, cycles));
                if cycles.is_none() && !never_ends || cycles != wanted {
                    let (text, syntax, first) = (text(), syntax.name(), first.name());
                    failures
                        .push(format!("{name}, {syntax}: {text}: {cycles:?}; {first}: {wanted:?}"));
                }
            });
        }
        assert!(counts.len() > 200, "{name} has only {} encodings", counts.len());
    }
    failures.dedup();
    assert!(failures.is_empty(), "{}", failures[..failures.len().min(30)].join("\n"));
}
