//! Gives symbols back the letter case of their definitions, since debuggers tell cases apart.

use std::collections::HashMap;

use crate::image::Assembly;

/// The name of each symbol. What no definition spells out, as after `##`, stays as it is.
pub(super) fn as_written(assembly: &Assembly) -> Vec<String> {
    let mut names: Vec<String> = Vec::with_capacity(assembly.symbols.len());
    let mut indices: HashMap<&str, usize> = HashMap::with_capacity(assembly.symbols.len());
    for symbol in &assembly.symbols {
        let mut name = match symbol.name.rsplit_once('.') {
            Some((owner, own)) if indices.contains_key(owner) => {
                format!("{}.{own}", names[indices[owner]])
            }
            _ => symbol.name.clone(),
        };
        if let Some(span) = symbol.span {
            take_case(&mut name, assembly.sources.text(span));
        }
        indices.insert(&*symbol.name, names.len());
        names.push(name);
    }
    names
}

/// Copies the letters of `definition`, which lacks the names of the scopes around it.
fn take_case(name: &mut String, definition: &str) {
    // Some syntaxes ignore `$` in a name.
    let written = definition.split("##").next().unwrap_or_default().trim().replace('$', "");
    let written = written.trim_start_matches('@').trim_end_matches(':');
    if let Some(at) = name.to_ascii_uppercase().rfind(&written.to_ascii_uppercase()) {
        name.replace_range(at..at + written.len(), written);
    }
}
