//! Shows the forms of an instruction as a data book would.

use std::collections::HashSet;

use super::definition::{Definition, Kind};
use super::flat::Flat;
use super::pattern::Element;

/// Each form of `mnemonic`, followed by the members of the sets that it names.
pub(super) fn forms(table: &Definition, mnemonic: &str) -> Vec<String> {
    let mut forms = Vec::new();
    let mut seen = HashSet::new();
    let spellings = &table.names.meaning(mnemonic).spellings;
    table.each_match(spellings, None, &mut |spelling, steps| {
        let Some(flat) = Flat::new(table, spelling, steps) else { return };
        let form = show(table, mnemonic, &flat);
        if !flat.is_unlisted && flat.refusal().is_none() && seen.insert(form.clone()) {
            forms.push((form, legend(table, &flat)));
        }
    });
    let width = forms.iter().map(|it| it.0.len()).max().unwrap_or(0);
    let line = |(form, legend): (String, String)| match legend.is_empty() {
        true => form,
        false => format!("{form:width$}  ; {legend}"),
    };
    forms.into_iter().map(line).collect()
}

fn show(table: &Definition, mnemonic: &str, flat: &Flat) -> String {
    let mut form = mnemonic.to_string();
    for (index, element) in flat.elements.iter().enumerate() {
        form.extend(needs_blank(table, &flat.elements, index).then_some(' '));
        match element {
            Element::Mark(mark) => form.push(*mark as char),
            Element::Word(word) => form += table.names.text(*word),
            Element::Capture(Kind::Set(set)) => form += table.names.text(table.sets[*set].name),
            Element::Capture(Kind::List(set)) => {
                form += &format!("{},...", table.names.text(table.sets[*set].name))
            }
            Element::Capture(Kind::Value(value)) => form += &value.name,
            Element::Capture(Kind::Mode(_)) => {}
        }
    }
    form
}

/// Whether a blank is written before the element with this index.
pub(super) fn needs_blank(table: &Definition, elements: &[&Element], index: usize) -> bool {
    let notation = &table.description.notation;
    match (elements[..index].last(), elements[index]) {
        (None, Element::Mark(b',')) => !notation.blanks_separate,
        (None, _) => true,
        (Some(Element::Mark(_)), _) => false,
        (_, &Element::Mark(mark)) => {
            notation.blanks_separate && notation.prefixes.contains(mark as char)
        }
        _ => true,
    }
}

fn legend(table: &Definition, flat: &Flat) -> String {
    let mut entries = Vec::new();
    for field in &flat.fields {
        if let Kind::Set(set) | Kind::List(set) = field {
            let set = &table.sets[*set];
            let mut names: Vec<&str> =
                set.members.iter().map(|it| table.names.text(it.name)).collect();
            if names.len() > 16 {
                names.splice(2..names.len() - 1, ["..."]);
            }
            let entry = format!("{}: {}", table.names.text(set.name), names.join(" "));
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
    }
    entries.join(", ")
}
