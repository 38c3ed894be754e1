//! The examples of the manual.

use crate::folder::Folder;

/// Each code block that starts with a comment naming a file is written to that file, and each
/// command of a `console` block must print what follows it.
fn check(page: &str) -> usize {
    let (folder, mut runs) = (Folder::with(&[]), 0);
    for block in page.split("```").skip(1).step_by(2) {
        let (_, text) = block.split_once('\n').unwrap();
        if let Some(("#" | ";" | "//", name)) =
            text.lines().next().and_then(|it| it.split_once(' '))
        {
            folder.write(name, text);
        }
        for run in text.split("$ romsmith ").skip(1) {
            let (arguments, expected) = run.split_once('\n').unwrap();
            // One file takes both streams, in the order in which a terminal shows them.
            let file = tempfile::NamedTempFile::new().unwrap();
            let stream = || file.as_file().try_clone().unwrap();
            folder.command(arguments).stdout(stream()).stderr(stream()).status().unwrap();
            let printed = std::fs::read_to_string(&file).unwrap();
            assert_eq!(printed.replace('\\', "/").trim_end(), expected.trim_end());
            runs += 1;
        }
    }
    runs
}

#[test]
fn the_examples_print_what_they_say() {
    assert_eq!(check(include_str!("../../../README.md")), 3);
    assert_eq!(check(include_str!("../../../docs/toolbox.md")), 2);
    assert_eq!(check(include_str!("../../../docs/libraries.md")), 4);
    assert_eq!(check(include_str!("../../../docs/testing.md")), 2);
    assert_eq!(check(include_str!("../../../docs/guide.md")), 5);
    assert_eq!(check(include_str!("../../../docs/manifest.md")), 3);
    assert_eq!(check(include_str!("../../../docs/command.md")), 4);
}
