//! Makes distinct identifiers of any names.

use std::collections::BTreeSet;

/// An identifier for each name, in the letter case that `recase` gives.
///
/// Other characters than ASCII letters and digits become `_`, and a leading digit gets one before
/// it. Where names then meet, the one that changed least keeps the identifier and the others get
/// `_2`, `_3` and so on in alphabetical order, so that moving code about renames nothing.
pub(crate) fn identifiers(names: &[&str], recase: fn(&str) -> String) -> Vec<String> {
    let mut identifiers: Vec<String> = names.iter().map(|name| recase(&sanitize(name))).collect();
    let mut order: Vec<usize> = (0..names.len()).collect();
    let change = |index: usize| {
        let (name, identifier) = (names[index], &identifiers[index]);
        (!name.eq_ignore_ascii_case(identifier), name != identifier, name)
    };
    order.sort_by(|&one, &other| {
        identifiers[one].cmp(&identifiers[other]).then_with(|| change(one).cmp(&change(other)))
    });
    let mut taken = BTreeSet::new();
    let (mut wanted, mut serial) = (String::new(), 1);
    let sorted: Vec<String> = order.iter().map(|&index| identifiers[index].clone()).collect();
    for (&index, identifier) in order.iter().zip(&sorted) {
        if *identifier != wanted {
            wanted.clone_from(identifier);
            serial = 1;
            continue;
        }
        identifiers[index] = loop {
            serial += 1;
            let numbered = format!("{wanted}_{serial}");
            if sorted.binary_search(&numbered).is_err() && taken.insert(numbered.clone()) {
                break numbered;
            }
        };
    }
    identifiers
}

fn sanitize(name: &str) -> String {
    let mut identifier = String::with_capacity(name.len() + 1);
    for character in name.chars() {
        identifier.push(if character.is_ascii_alphanumeric() { character } else { '_' });
    }
    if identifier.len() < 2 && !identifier.starts_with(char::is_alphabetic)
        || identifier.starts_with(char::is_numeric)
    {
        identifier.insert(0, '_');
    }
    identifier
}

#[cfg(test)]
mod tests {
    use super::identifiers;

    #[test]
    fn the_name_that_changed_least_keeps_the_identifier() {
        let names = ["main.loop", "main_loop", "MAIN_LOOP", "main_loop_2", "2nd", "?", "x"];
        assert_eq!(
            identifiers(&names, str::to_ascii_uppercase),
            ["MAIN_LOOP_4", "MAIN_LOOP_3", "MAIN_LOOP", "MAIN_LOOP_2", "_2ND", "__", "X"]
        );
    }
}
