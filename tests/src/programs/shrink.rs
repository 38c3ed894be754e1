//! Makes a failing program short enough to read.

use crate::Case;

/// Drops lines of the source, and other files, for as long as the case still `fails`.
pub fn shrink(case: &Case, mut fails: impl FnMut(&Case) -> bool) -> Case {
    let mut smallest = case.clone();
    loop {
        let before = smallest.source.len();
        // Runs of lines go too, since a block cannot lose one end alone.
        for run in [16, 8, 5, 4, 3, 2, 1] {
            for start in (0..smallest.source.lines().count()).rev() {
                let mut lines: Vec<_> = smallest.source.split_inclusive('\n').collect();
                if start + run <= lines.len() {
                    lines.drain(start..start + run);
                    let shorter = Case { source: lines.concat(), ..smallest.clone() };
                    if fails(&shorter) {
                        smallest = shorter;
                    }
                }
            }
        }
        if smallest.source.len() == before {
            break;
        }
    }
    for name in case.files.keys() {
        let mut without = smallest.clone();
        without.files.remove(name);
        if fails(&without) {
            smallest = without;
        }
    }
    smallest
}
