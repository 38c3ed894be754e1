//! Random programs in each syntax give the same result in the normal and the reference mode.
//!
//! `ROMSMITH_PROGRAMS` sets how many programs each syntax gets, and `ROMSMITH_FIRST_SEED` the seed
//! of the first one.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::catch_unwind;

use romsmith::assemble;
use romsmith_tests::programs::{Grammar, shrink};
use romsmith_tests::{Case, check_modes_agree, shown};

/// How many failures of a kind are shrunk and shown.
const SHOWN: usize = 3;

fn setting(name: &str, default: u64) -> u64 {
    let number = |text: String| text.parse().unwrap_or_else(|why| panic!("{name}: {why}"));
    std::env::var(name).map_or(default, number)
}

fn disagreement(case: &Case) -> Option<String> {
    catch_unwind(|| check_modes_agree(case).err()).unwrap_or(Some("panic: see above".into()))
}

fn differing_part(case: &Case) -> Option<String> {
    Some(disagreement(case)?.split(':').next()?.into())
}

/// The shortest form of a failing program in which the same part of the result differs.
fn describe(case: &Case, part: &str) -> String {
    let case = shrink(case, |it| differing_part(it).as_deref() == Some(part));
    let Case { name, cpu, source, files, .. } = &case;
    let files: String = files.iter().map(|(name, text)| format!("--- {name}\n{text}\n")).collect();
    format!("=== {name}, for {cpu}\n{source}{files}--- {}\n", disagreement(&case).unwrap())
}

fn errors(case: &Case) -> Option<String> {
    let outcome = assemble(&case.sources(), &case.options().0, &mut case.files());
    outcome.into_result().err().map(|it| shown(&it))
}

/// A program with errors proves little, so most must assemble, and each template must be in one that does.
fn check_programs_are_good(grammar: &Grammar) {
    let mut unproven: BTreeSet<_> = grammar.own_templates().collect();
    let (mut count, mut refusals) = (0, Vec::new());
    while count < 100 || !unproven.is_empty() {
        assert!(count < 3_000, "no program without errors has {unproven:#?}");
        let program = grammar.program(count);
        match errors(&program.case) {
            None => unproven.retain(|it| !program.templates.contains(it)),
            Some(errors) => refusals.push(errors),
        }
        count += 1;
    }
    let refused = refusals.len() as u64;
    assert!(
        refused <= count / 4,
        "{refused} of {count} programs have errors:\n{}",
        refusals.concat()
    );
}

fn check(syntax: &str) {
    let grammar = Grammar::of(syntax);
    let first = setting("ROMSMITH_FIRST_SEED", 0);
    let count = setting("ROMSMITH_PROGRAMS", 300);
    // By the part that differs, so that a common fault in a listing hides no rare one in an image.
    let mut failures: BTreeMap<String, Vec<Case>> = BTreeMap::new();
    for case in (first..first + count).map(|seed| grammar.program(seed).case) {
        if let Some(part) = differing_part(&case) {
            failures.entry(part).or_default().push(case);
        }
    }
    let failed: usize = failures.values().map(Vec::len).sum();
    let described: String = failures
        .iter()
        .flat_map(|(part, cases)| cases.iter().take(SHOWN).map(|case| describe(case, part)))
        .collect();
    assert!(failed == 0, "the modes differ on {failed} of {count} programs:\n{described}");
    check_programs_are_good(&grammar);
}

macro_rules! tests {
    ($($name:ident: $syntax:literal,)*) => {
        $(
            #[test]
            fn $name() {
                check($syntax);
            }
        )*
    };
}

tests! {
    native: "native",
    pasmo: "pasmo",
    sjasmplus: "sjasmplus",
    macro_assembler_as: "as",
    asm80: "asm80",
    intel: "intel",
    motorola: "motorola",
    axx: "axx",
    fsh: "fsh",
    ca65: "ca65",
}
