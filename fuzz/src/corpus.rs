//! Makes the first inputs and the dictionary from the project's own cases, docs and tables.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use romsmith::output::Output;
use romsmith::syntax::Syntax;
use romsmith_tests::{Case, cases_in, data_files};

use crate::bundle::{MACHINE, SCRIPT, SECOND_SOURCE, first_line, pack};
use crate::targets::{Target, outcome, written};

/// How much of a table or a list of opcodes goes into one input.
const LINES: usize = 40;

/// Writes `corpus/` and `dictionary`, unless an earlier run has.
pub fn prepare(target: Target, folder: &Path) {
    let (corpus, dictionary) = (folder.join("corpus"), folder.join("dictionary"));
    if dictionary.exists() {
        return;
    }
    let inputs = match target {
        Target::Source(syntax) => sources(syntax),
        Target::Script(syntax) => {
            let has_script = |case: &Case| case.options().0.linking.script.is_some();
            cases(syntax).filter(has_script).map(|it| packed(&it)).collect()
        }
        Target::Machine => machines(),
        Target::Table => tables(),
        Target::Image => images(),
        Target::Vm => outputs("fsh".parse().unwrap(), Output::Elf).map(|it| it.1).collect(),
    };
    assert!(!inputs.is_empty(), "the project has no input for this target");
    fs::create_dir_all(&corpus).unwrap();
    for (number, input) in inputs.iter().enumerate() {
        fs::write(corpus.join(number.to_string()), input).unwrap();
    }
    fs::write(dictionary, words(&inputs)).unwrap();
}

fn texts(folder: &str, extension: &str) -> impl Iterator<Item = (String, String)> {
    data_files(folder, extension).into_iter().map(|path| {
        (path.file_stem().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap())
    })
}

/// The fenced examples of the pages whose names end thus.
fn examples(ending: &str) -> Vec<String> {
    let pages = texts("../docs", "md").filter(|page| page.0.ends_with(ending));
    let fenced = |page: &str| -> Vec<String> {
        let blocks = page.split("```").skip(1).step_by(2);
        blocks.filter_map(|block| Some(block.split_once('\n')?.1.into())).collect()
    };
    pages.flat_map(|page| fenced(&page.1)).collect()
}

fn syntax_of(case: &Case) -> &str {
    let own = ["axx", "fsh"].into_iter().find(|name| case.cpu.ends_with(name));
    case.syntax.as_deref().or(own).unwrap_or("native")
}

fn cases(syntax: Syntax) -> impl Iterator<Item = Case> {
    let cases = data_files("cases", "toml").into_iter().flat_map(|path| cases_in(&path));
    cases.filter(move |case| syntax_of(case) == syntax.name())
}

fn packed(case: &Case) -> Vec<u8> {
    let roles = [(case.options().0.linking.script, SCRIPT), (case.sources().pop(), SECOND_SOURCE)];
    let role = |path: &str| roles.iter().find(|it| it.0.as_deref() == Some(path.as_ref()));
    let files =
        case.files.iter().map(|it| (role(it.0).map_or(&**it.0, |it| it.1), it.1.as_bytes()));
    pack(&case.cpu, case.source.as_bytes(), &files.collect::<Vec<_>>())
}

/// Each built-in machine, with a short program.
fn machines() -> Vec<Vec<u8>> {
    let source = b"start: nop\nnmi: db \"A\"\n section v in ram\n ds 2\n endsection\n";
    let machines = romsmith::machine::built_in().iter();
    machines.map(|it| pack("", source, &[(MACHINE, it.1.as_bytes())])).collect()
}

fn sources(syntax: Syntax) -> Vec<Vec<u8>> {
    let mut inputs: Vec<_> = cases(syntax).map(|it| packed(&it)).collect();
    let usual = inputs.first().map_or("z80".into(), |input| first_line(input).0);
    let mut programs = examples(syntax.name());
    if syntax == Syntax::NATIVE {
        programs.extend(examples("language"));
        programs.extend(texts("messages", "asm").map(|it| it.1));
    }
    inputs.extend(programs.iter().map(|text| pack(&usual, text.as_bytes(), &[])));
    if !["axx", "fsh"].contains(&syntax.name()) {
        inputs.extend(texts("opcodes", "tsv").map(|it| pack(&it.0, sample(&it.1).as_bytes(), &[])));
    }
    inputs
}

/// Instructions from all over a list of opcodes.
fn sample(opcodes: &str) -> String {
    let rows: Vec<_> = opcodes.lines().filter(|row| !row.starts_with('#')).collect();
    let chosen = rows.iter().skip(1).step_by(rows.len() / 8 + 1);
    chosen.map(|row| format!(" {}\n", row.split('\t').next().unwrap())).collect()
}

/// The examples of the manual, and the start of each table with a source for it.
fn tables() -> Vec<Vec<u8>> {
    let with = |source: &str, table: &str| {
        pack("own.cpu", source.as_bytes(), &[("own.cpu", table.as_bytes())])
    };
    let manual = examples("add-a-cpu");
    let mut inputs = Vec::new();
    for table in &manual {
        inputs.extend(manual.iter().map(|source| with(source, table)));
    }
    for (_, text) in texts("../assembler/cpus", "cpu") {
        let lines = text.lines().filter(|it| !it.is_empty() && !it.starts_with([';', '#']));
        let lines: Vec<_> = lines.collect();
        for count in [LINES / 2, LINES] {
            let start = &lines[..count.min(lines.len())];
            let mnemonics = start.iter().rev().filter_map(|it| it.split_whitespace().next());
            let source: String = mnemonics.take(4).map(|it| format!(" {it} a,5\n")).collect();
            inputs.push(with(&source, &start.join("\n")));
        }
    }
    inputs
}

/// The CPU and one output of each source that assembles.
fn outputs(syntax: Syntax, output: Output) -> impl Iterator<Item = (String, Vec<u8>)> {
    sources(syntax).into_iter().filter_map(move |input| {
        let assembly = outcome(&input, syntax).into_result().ok()?;
        Some((first_line(&input).0, written(output, &assembly)?))
    })
}

fn images() -> Vec<Vec<u8>> {
    let mut inputs = Vec::new();
    for format in Output::ALL.into_iter().filter(|it| it.is_image()) {
        let mut seen = BTreeSet::new();
        let one_for_each_cpu =
            outputs(Syntax::NATIVE, format).filter(|it| seen.insert(it.0.clone()));
        let count = if format == Output::Wav { 1 } else { usize::MAX };
        for (cpu, bytes) in one_for_each_cpu.take(count) {
            inputs.push(pack(&format!("{format} {cpu}"), &bytes, &[]));
        }
    }
    inputs
}

/// Every word of the inputs, in libFuzzer's format.
fn words(inputs: &[Vec<u8>]) -> String {
    let separates = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"$._@#%".contains(byte);
    let found = inputs.iter().flat_map(|input| input.split(separates));
    let found = found.filter(|word| (2..16).contains(&word.len()) && !word[0].is_ascii_digit());
    let words: BTreeSet<_> = found.collect();
    words.iter().map(|word| format!("\"{}\"\n", word.escape_ascii())).collect()
}
