//! Shows the forms of an instruction as a data book would.

use std::collections::HashSet;

use super::definition::{Definition, Kind};
use super::flat::Flat;
use super::pattern::Element;

/// Each form of `mnemonic`, followed by the members of the sets that it names.
pub(super) fn forms(table: &Definition, mnemonic: &str) -> Vec<String> {
    let mut forms = Vec::new();
    let mut seen = HashSet::new();
    let spellings = table.mnemonics.get(mnemonic).map_or(&[][..], Vec::as_slice);
    table.each_match(spellings, None, &mut |spelling, steps| {
        if let Some(flat) = Flat::new(table, spelling, steps).filter(|it| it.refusal().is_none()) {
            let form = show(table, mnemonic, &flat);
            if seen.insert(form.clone()) {
                forms.push((form, legend(table, &flat)));
            }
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
    let (mut after_name, spaced) = (true, table.description.notation.blanks_separate);
    for (index, element) in flat.elements.iter().enumerate() {
        let text = match element {
            Element::Mark(mark) => (*mark as char).to_string(),
            Element::Word(word) => table.description.words[*word].name.clone(),
            Element::Capture(Kind::Set(set)) => table.sets[*set].name.clone(),
            Element::Capture(Kind::List(set)) => format!("{},...", table.sets[*set].name),
            Element::Capture(Kind::Value(value)) => value.name.clone(),
            Element::Capture(Kind::Mode(_)) => continue,
        };
        let is_name = !matches!(element, Element::Mark(_));
        let opens = is_name || table.description.notation.prefixes.contains(&text);
        if after_name && opens || index == 0 && !(spaced && text == ",") {
            form.push(' ');
        }
        form += &text;
        after_name = is_name;
    }
    form
}

fn legend(table: &Definition, flat: &Flat) -> String {
    let mut entries = Vec::new();
    for field in &flat.fields {
        if let Kind::Set(set) | Kind::List(set) = field {
            let set = &table.sets[*set];
            let mut names: Vec<&str> = set.members.iter().map(|it| it.name.as_str()).collect();
            if names.len() > 16 {
                names.splice(2..names.len() - 1, ["..."]);
            }
            let entry = format!("{}: {}", set.name, names.join(" "));
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
    }
    entries.join(", ")
}

/// "a, b or c".
pub(super) fn either(choices: &[String]) -> String {
    match choices {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => choices.concat(),
    }
}
