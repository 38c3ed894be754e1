//! The check that no short cut of the assembler changes a result.

use std::path::PathBuf;

use romsmith::output::{Output, OutputOptions, render};
use romsmith::source::{Files, MemoryFiles};
use romsmith::{Detail, Options, Outcome, Product, assemble, assemble_in_reference_mode};

use crate::{Case, shown};

type Assemble = fn(&[PathBuf], &Options, &mut dyn Files) -> Outcome;

/// The parts of an outcome that a user can see, each as text under its name.
type Visible = Vec<(String, String)>;

/// Says how the normal and the reference mode, with and without a listing, differ on a case.
pub fn check_modes_agree(case: &Case) -> Result<(), String> {
    check_modes_agree_on(&["main.asm".into()], &case.options().0, &case.files())
}

/// The same for any sources.
pub fn check_modes_agree_on(
    sources: &[PathBuf],
    options: &Options,
    files: &MemoryFiles,
) -> Result<(), String> {
    let run = |assemble: Assemble, detail| {
        let mut options = options.clone();
        options.detail = detail;
        visible(&assemble(sources, &options, &mut files.clone()), detail)
    };
    let Some(reference) = run(assemble_in_reference_mode, Detail::Lines) else { return Ok(()) };
    let others = [
        ("the normal mode with a listing", run(assemble, Detail::Lines)),
        ("the normal mode", run(assemble, Detail::Symbols)),
        ("the reference mode without a listing", run(assemble_in_reference_mode, Detail::Symbols)),
    ];
    for (mode, other) in others {
        let pairs = reference.iter().zip(other.unwrap_or_default());
        if let Some(((part, wanted), (_, found))) = pairs.into_iter().find(|(a, b)| *a != b) {
            return Err(format!(
                "{part}: {mode} gives\n{found}\nbut the reference mode gives\n{wanted}"
            ));
        }
    }
    Ok(())
}

/// Nothing if the assembly ran out of work, since the modes spend different amounts. The reports
/// that need more detail come last.
fn visible(outcome: &Outcome, detail: Detail) -> Option<Visible> {
    let said = shown(&outcome.diagnostics);
    if said.contains("`max-work`") {
        return None;
    }
    // How many passes it takes to see that they never end depends on the mode.
    let said = if said.contains("never settles") { "it never settles".into() } else { said };
    let mut parts = vec![("messages".into(), said)];
    if let Product::Complete(assembly) = &outcome.product {
        parts.push(("image".into(), format!("{:02x?}", assembly.raw())));
        parts.push(("symbols".into(), format!("{:?}", symbols(assembly))));
        let saved: Vec<_> = assembly.saved.iter().map(|it| (&it.name, &it.bytes)).collect();
        parts.push(("saved files".into(), format!("{saved:02x?}")));
        parts.push(("entry".into(), format!("{:?}", assembly.entry)));
        let options = OutputOptions::default();
        let reports = [Output::Map, Output::BankSym, Output::Lst, Output::Json];
        for report in reports.into_iter().filter(|it| it.detail(&options) <= detail) {
            let text = render(report, assembly, &options).map_or(Vec::new(), |it| it.bytes);
            parts.push((report.to_string(), String::from_utf8_lossy(&text).into()));
        }
    }
    Some(parts)
}

/// The symbols without their spans, whose texts are numbered by how many passes made them.
fn symbols(assembly: &romsmith::image::Assembly) -> Vec<impl std::fmt::Debug> {
    let line = |span| assembly.sources.file_line(span).1;
    let symbols = assembly.symbols.iter();
    symbols
        .map(|it| (&it.name, it.value, it.kind, it.segment, it.size, it.span.map(line)))
        .collect()
}
