//! What everyday mistakes print. Each `messages/NAME.asm` has its exact text in `NAME.stderr`;
//! `UPDATE_EXPECT=1 cargo test --test messages` rewrites those, to be read before they are committed.
//!
//! A first line `; cpu NAME` chooses a CPU other than the Z80.

use std::path::Path;

use romsmith::source::DiskFiles;
use romsmith::{Options, assemble};
use romsmith_tests::{data_files, shown};

#[track_caller]
fn check(path: &Path, options: &Options) {
    let mut files = DiskFiles::new(path.parent().unwrap());
    let name = Path::new(path.file_name().unwrap());
    let outcome = assemble(&[name.into()], options, &mut files);
    assert!(!outcome.diagnostics.is_empty(), "{} draws no message", name.display());
    expect_test::expect_file![path.with_extension("stderr")]
        .assert_eq(&shown(&outcome.diagnostics));
}

#[test]
fn messages_are_as_recorded() {
    for path in data_files("messages", "asm") {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let cpu = text.lines().next().and_then(|line| line.strip_prefix("; cpu ")).unwrap_or("z80");
        check(&path, &Options::for_cpu(cpu));
    }
}

/// A source is linked by the script of its name, if there is one.
#[test]
fn messages_of_linked_syntaxes_are_as_recorded() {
    for (syntax, source, script) in [("ca65", "s", "cfg"), ("rgbds", "asm", "link")] {
        for path in data_files(&format!("messages/{syntax}"), source) {
            let mut options = Options::default().with_syntax(syntax.parse().unwrap());
            let script = path.with_extension(script);
            options.linking.script = script.file_name().filter(|_| script.exists()).map(Into::into);
            check(&path, &options);
        }
    }
}
