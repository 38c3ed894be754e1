//! Finds a name's word where the assembler has recorded no use of it.

use std::collections::{BTreeSet, HashSet};

use romsmith::image::DefinitionKind;

use super::View;
use crate::index::{Name, Place};
use crate::positions::line_around;
use crate::words::{self, Token, stem};

#[derive(Default)]
pub struct Strays {
    /// In a branch that is not taken, in a macro that is never called, or on a line with an error.
    pub unassembled: Vec<Place>,
    /// In statements that ran, such as `LOCAL` or `IFDEF` in some syntaxes.
    pub assembled: Vec<Place>,
    /// Whether the word also has another meaning.
    pub are_doubtful: bool,
}

/// `known` are the places of the name, whose last part is `word`.
pub fn strays(view: &View, word: &str, known: &BTreeSet<Place>) -> Strays {
    let (index, ignores_case) = (view.index, view.vocabulary().ignores_case);
    let is_word =
        |it: &str| stem(it) == word || ignores_case && stem(it).eq_ignore_ascii_case(word);
    let (ours, others): (Vec<&Name>, Vec<_>) =
        index.names.iter().partition(|it| known.contains(&it.home.place));
    let is_global = ours.iter().any(|it| index.scope(it).is_empty());
    let has_namesake = others.iter().any(|it| is_word(index.text(it.home.place)));
    let mut scopes = index.names.iter().filter(|it| it.owner.is_none()).map(|it| index.scope(it));
    let mut sections = index.images.iter().flat_map(|it| &it.sections);
    let are_doubtful = has_namesake
        || scopes.any(|it| it.split('.').any(is_word))
        || sections.any(|it| is_word(&it.name));
    let mut strays = Strays { are_doubtful, ..Strays::default() };

    for (number, file) in index.files.iter().enumerate().filter(|it| !it.1.is_in_library) {
        let (source, image) = (&file.source, &index.images[file.image]);
        let errors = image.messages.iter().filter(|it| it.is_error()).flat_map(|it| &it.location);
        let errors: Vec<_> =
            errors.filter(|it| it.path == source.path()).map(|it| it.line).collect();
        let routines: Vec<_> =
            index.homes(file).filter(|it| it.owner.is_none() && !index.is_local(it)).collect();
        let routine = |offset| routines.partition_point(|it| it.home.place.start <= offset);
        let near: HashSet<_> =
            known.iter().filter(|it| it.file == number).map(|it| routine(it.start)).collect();
        for (_, token) in
            words::tokens(source.text(), &image.vocabulary).filter(|it| it.0 == Token::Word)
        {
            let text = &source.text()[token.clone()];
            for (at, part) in words::parts(text).filter(|it| is_word(it.1)) {
                let start = token.start + at;
                let (place, line) = (
                    Place { file: number, start, end: start + part.len() },
                    line_around(source, start),
                );
                let mentions = file.mentions_in(line.clone());
                // A local name belongs to its routine, unless it has its owner's before it.
                let is_far =
                    has_namesake && !is_global && at == 0 && !near.contains(&routine(start));
                if is_far || mentions.iter().any(|it| it.place == place) {
                    continue;
                }
                let is_parameter = mentions.iter().any(|it| {
                    let name = &index.names[it.name];
                    name.home == *it && index.definition(name).kind == DefinitionKind::Macro
                });
                strays.are_doubtful |=
                    is_parameter || super::colours::keyword(view, text).is_some();
                if file.has_run(line) && !errors.contains(&(source.line_index(start) + 1)) {
                    strays.assembled.push(place);
                } else {
                    strays.unassembled.push(place);
                }
            }
        }
    }
    strays
}
