//! One sort for all types. Every build script compiles this crate, and each call of the standard
//! library's generic sort adds as much code to it as a small module does.

use std::cmp::Ordering;

/// Sorts stably.
pub fn by<T>(items: &mut [T], compare: &dyn Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|left, right| compare(&items[left], &items[right]));
    for (one, other) in swaps {
        items.swap(one, other);
    }
}

/// The exchanges that put so many items in order.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..count).all(|index| compare(index - 1, index).is_le()) {
        return swaps;
    }
    // For each place, where its item is now.
    let mut sources: Vec<usize> = (0..count).collect();
    sources.sort_by(|&left, &right| compare(left, right));
    for start in 0..count {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_sort_on_every_short_list() {
        for length in 0..=6 {
            for code in 0..4usize.pow(length) {
                let mut ours: Vec<_> = (0..length).map(|at| (code >> (2 * at) & 3, at)).collect();
                let mut theirs = ours.clone();
                super::by(&mut ours, &|a, b| a.0.cmp(&b.0));
                theirs.sort_by_key(|it| it.0);
                assert_eq!(ours, theirs);
            }
        }
    }
}
