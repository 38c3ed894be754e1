//! The code has the shape that ARCHITECTURE.md gives.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn a_folder_uses_only_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let map = fs::read_to_string(root.join("ARCHITECTURE.md")).unwrap();
    let table = map.lines().skip_while(|line| *line != "| Folder | Holds |").skip(2);
    let order: Vec<_> = table.map_while(|row| row.split('`').nth(1)).collect();
    let source = root.join("assembler/src");
    let folders = source.read_dir().unwrap().filter(|it| it.as_ref().unwrap().path().is_dir());
    assert_eq!(order.len(), folders.count(), "a folder is missing from {order:?}");
    for (index, folder) in order.iter().enumerate() {
        for file in files_in(&source.join(folder)) {
            let text = fs::read_to_string(&file).unwrap();
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                let is_used = |later: &&&str| line.contains(&format!("crate::{later}::"));
                let later = order[index + 1..].iter().find(is_used);
                assert_eq!(later, None, "{}: {line}", file.display());
            }
        }
    }
}

/// The path and the lines of code of each file in a folder of the assembler.
fn code_in(folder: &str) -> impl Iterator<Item = (PathBuf, Vec<String>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../assembler/src").join(folder);
    files_in(&folder).into_iter().map(|path| {
        let text = fs::read_to_string(&path).unwrap();
        (
            path,
            text.lines()
                .filter(|it| !it.trim_start().starts_with("//"))
                .map(String::from)
                .collect(),
        )
    })
}

#[test]
fn a_syntax_uses_only_the_extension_interface() {
    for (path, lines) in code_in("dialects") {
        for line in lines {
            let leaks = line.split("crate::").skip(1).any(|it| !it.starts_with("extension::"));
            assert!(!leaks && !line.contains("super::super"), "{}: {line}", path.display());
        }
    }
}

#[test]
fn no_type_has_methods_in_more_than_a_dozen_files() {
    let mut files: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for (path, lines) in code_in("") {
        for line in lines.iter().filter(|it| it.starts_with("impl")) {
            let after = line.split_once(" for ").map_or(&line[4..], |it| it.1);
            let name = after
                .split(|it: char| !it.is_alphanumeric())
                .find(|it| it.starts_with(char::is_uppercase));
            let places = files.entry(name.unwrap_or_default().into()).or_default();
            places.extend((places.last() != Some(&path)).then(|| path.clone()));
        }
    }
    assert!(files["Engine"].len() > 1);
    files.retain(|_, places| places.len() > 12);
    assert!(files.is_empty(), "{files:#?}");
}
