//! Semantic tokens. A branch that is not taken gets the colour of a comment, which every editor dims.

use std::ops::Range;

use lsp_types::{Position, SemanticToken, SemanticTokens, SemanticTokensLegend};
use romsmith::image::DefinitionKind;

use super::View;
use crate::index::Mention;
use crate::words::{self, Token};

#[derive(Clone, Copy)]
pub enum Colour {
    Comment,
    String,
    Number,
    Mnemonic,
    Directive,
    Register,
    Label,
    Value,
}

/// The protocol's name for each [`Colour`].
const TYPES: [&str; 8] =
    ["comment", "string", "number", "keyword", "macro", "type", "function", "variable"];
const MODIFIERS: [&str; 2] = ["definition", "readonly"];

type Painted = (Range<usize>, Colour, u32);

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend::new(TYPES.map(Into::into).into(), MODIFIERS.map(Into::into).into())
}

pub fn colours(view: &View, wanted: Range<usize>) -> SemanticTokens {
    let (file, text) = (view.file, view.file.source.text());
    let skipped = file.skipped.iter().map(|it| it.range()).filter(|it| !file.has_run(it.clone()));
    let mut painted: Vec<Painted> = skipped.map(|it| (it, Colour::Comment, 0)).collect();
    painted.extend(file.mentions.iter().filter(|it| it.is_spelt).map(|it| name(view, it)));
    for (token, range) in words::tokens(text, view.vocabulary()) {
        let colour = match token {
            Token::Comment => Some(Colour::Comment),
            Token::String => Some(Colour::String),
            Token::Number => Some(Colour::Number),
            Token::Word => keyword(view, &text[range.clone()]),
        };
        painted.extend(colour.map(|it| (range, it, 0)));
    }
    // Of those that overlap, the one that starts first counts, and then the one that was added first.
    painted.sort_by_key(|it| it.0.start);

    let (mut data, mut done, mut last) = (Vec::new(), 0, Position::default());
    for (range, colour, modifiers) in painted {
        if range.start < done {
            continue;
        }
        done = range.end;
        // Not every editor takes a token of several lines.
        let mut start = range.start;
        for line in text.get(range).unwrap_or_default().split(['\r', '\n']) {
            if !line.is_empty() && start < wanted.end && start + line.len() > wanted.start {
                let at = view.workspace.units.position(&file.source, start);
                let before = if at.line == last.line { last.character } else { 0 };
                data.push(SemanticToken {
                    delta_line: at.line - last.line,
                    delta_start: at.character - before,
                    length: view.workspace.units.width(line),
                    token_type: colour as u32,
                    token_modifiers_bitset: modifiers,
                });
                last = at;
            }
            start += line.len() + 1;
        }
    }
    SemanticTokens { result_id: None, data }
}

fn name(view: &View, mention: &Mention) -> Painted {
    let name = &view.index.names[mention.name];
    let kind = view.index.definition(name).kind;
    let colour = match kind {
        DefinitionKind::Constant | DefinitionKind::Variable => Colour::Value,
        DefinitionKind::Macro => Colour::Directive,
        _ => Colour::Label,
    };
    let modifiers =
        u32::from(name.home == *mention) | u32::from(kind == DefinitionKind::Constant) << 1;
    (mention.place.range(), colour, modifiers)
}

pub fn keyword(view: &View, word: &str) -> Option<Colour> {
    let (words, word) = (view.vocabulary(), &*word.to_ascii_lowercase());
    let is_directive = |word| words.directives.contains(&word);
    if words.mnemonics.contains_key(word) {
        Some(Colour::Mnemonic)
    } else if words.registers.iter().any(|it| it == word) {
        Some(Colour::Register)
    } else {
        (is_directive(word) || word.strip_prefix('.').is_some_and(is_directive))
            .then_some(Colour::Directive)
    }
}
