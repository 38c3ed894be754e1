//! The folders of the assembler depend on each other in the order that ARCHITECTURE.md gives.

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
