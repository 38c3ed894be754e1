//! Assembles every example in the README and in `docs/`.
//!
//! An example is a block fenced as `asm`. After that word may stand `cpu=NAME` (by default `z80`),
//! `syntax=NAME`, and flags of the command such as `--fill 0`. It must assemble without a warning,
//! or fail if it is marked `fails`. A comment `; => 3e 01` gives the bytes of its line, with all
//! that the line expands to. A block marked `file=NAME`, in any language, is no example but a file
//! that later examples on its page can name. A `text` block that directly follows a failing example
//! is what that prints.

use std::collections::BTreeMap;
use std::path::Path;

use romsmith::image::Assembly;
use romsmith::{Detail, Product, assemble};
use romsmith_tests::{Case, bytes, check_modes_agree, data_files, shown};

/// The words after each opening fence, the text up to the closing one, and the prose before it.
fn blocks(page: &str) -> Vec<(Vec<&str>, &str, &str)> {
    let parts: Vec<&str> = page.split("\n```").collect();
    parts
        .chunks_exact(2)
        .map(|pair| {
            let (info, text) = pair[1].split_once('\n').unwrap_or((pair[1], ""));
            (info.split_whitespace().collect(), text, pair[0])
        })
        .collect()
}

/// The bytes that each line of `main.asm` gave, by its number.
fn bytes_by_line(assembly: &Assembly) -> BTreeMap<usize, Vec<u8>> {
    let mut lines: BTreeMap<usize, Vec<u8>> = BTreeMap::new();
    for line in &assembly.lines {
        let (mut span, mut expansion) = (line.span, &assembly.expansions[line.expansion as usize]);
        while let Some(parent) = expansion.parent {
            (span, expansion) = (expansion.call, &assembly.expansions[parent as usize]);
        }
        lines.entry(assembly.sources.file_line(span).1).or_default().extend(assembly.bytes(line));
    }
    lines
}

/// Checks one example, and gives what it printed.
fn check(words: &[&str], source: &str, files: &BTreeMap<String, String>) -> Result<String, String> {
    let setting = |key: &str| words.iter().find_map(|it| it.strip_prefix(key)).map(String::from);
    let flags = words.iter().skip_while(|it| !it.starts_with('-'));
    let case = Case {
        cpu: setting("cpu=")
            .unwrap_or(if words.contains(&"--machine") { "" } else { "z80" }.into()),
        syntax: setting("syntax="),
        args: flags.map(|it| it.to_string()).collect(),
        source: source.into(),
        files: files.clone(),
        ..Case::default()
    };
    check_modes_agree(&case)?;
    let options = case.options().0.with_detail(Detail::Lines);
    let outcome = assemble(&["main.asm".into()], &options, &mut case.files());
    let said = shown(&outcome.diagnostics);
    let warns = outcome
        .diagnostics
        .iter()
        .any(|it| it.name.as_deref().is_some_and(|it| it != "empty-image"));
    let assembly = match (outcome.product, words.contains(&"fails")) {
        (Product::Complete(assembly), false) if !warns => assembly,
        (Product::Faulty(_) | Product::Nothing, true) => return Ok(said),
        _ => return Err(format!("it did not do as it is marked\n{said}")),
    };
    let emitted = bytes_by_line(&assembly);
    for (index, line) in source.lines().enumerate() {
        let actual = emitted.get(&(index + 1)).cloned().unwrap_or_default();
        if line.split_once("; =>").is_some_and(|(_, hex)| bytes(hex) != actual) {
            return Err(format!("`{line}` gives {actual:02x?}"));
        }
    }
    Ok(said)
}

#[test]
fn examples_do_what_they_say() {
    let readme = Path::new(env!("CARGO_MANIFEST_DIR")).join("../README.md");
    let (mut count, mut failures) = (0, Vec::new());
    for path in data_files("../docs", "md").into_iter().chain([readme]) {
        let page = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (blocks, mut files) = (blocks(&page), BTreeMap::new());
        for (index, (words, text, _)) in blocks.iter().enumerate() {
            if let Some(name) = words.iter().find_map(|it| it.strip_prefix("file=")) {
                files.insert(name.to_string(), text.to_string());
            } else if words.first() == Some(&"asm") {
                count += 1;
                let result =
                    check(words, text, &files).and_then(|said| match blocks.get(index + 1) {
                        Some((next, printed, prose))
                            if words.contains(&"fails")
                                && next == &["text"]
                                && prose.trim().is_empty()
                                && printed.trim() != said.trim() =>
                        {
                            Err(format!("it prints\n{said}"))
                        }
                        _ => Ok(()),
                    });
                failures
                    .extend(result.err().map(|why| format!("{}:\n{text}\n{why}", path.display())));
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n\n"));
}
