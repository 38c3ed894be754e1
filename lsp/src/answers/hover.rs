//! What a name, an instruction or a macro call comes to.

use std::collections::HashSet;
use std::fmt::Write;

use lsp_types::{Hover, MarkupContent, MarkupKind};
use romsmith::image::{Assembly, DefinitionKind, Line, LineKind};

use super::{View, cycles, size};
use crate::index::{Index, Name, Place};
use crate::positions::line_around;
use crate::words::{self, Token};

/// A macro or a repeat can give a place any number of meanings.
const MOST_MEANINGS: usize = 8;
const MOST_LINES: usize = 40;
const MOST_BYTES: usize = 16;

pub fn hover(view: &View, offset: usize) -> Option<Hover> {
    let (index, mentions) = (view.index, view.mentions_at(offset));
    let names = mentions.iter().map(|it| &index.names[it.name]);
    let mut blocks = distinct(names.clone().map(|it| fenced(&source_of(index, it))));
    let symbols = index.symbols();
    blocks.extend(distinct(names.clone().filter_map(|name| {
        let Some(symbol) = symbols(name) else { return first_value(index, name) };
        let mut text = format!("`{}` = {}", index.title(name), number(symbol.value));
        text.extend(symbol.bank.map(|bank| format!(", bank {bank}")));
        let assembly = &index.images[name.image];
        text.extend((symbol.size > 0).then(|| format!(", {}", size(symbol.size, assembly))));
        Some(text)
    })));

    let is_macro = |it: &Name| index.definition(it).kind == DefinitionKind::Macro;
    let mut place = mentions.first().map(|it| it.place);
    let call = view.file.calls.iter().find(|it| it.0.touches(offset));
    if let Some(&(call, image, expansion)) = call.filter(|_| names.clone().all(is_macro)) {
        blocks.extend(expansion_of(&index.images[image], expansion));
        place = place.or(Some(call));
    } else if mentions.is_empty() {
        let runs = view.file.runs_in(line_around(&view.file.source, offset).start..offset + 1);
        let runs = runs.iter().filter(|it| it.place.touches(offset));
        blocks.extend(distinct(
            runs.clone().filter_map(|it| statement(&index.images[it.image], index.line(it))),
        ));
        place = runs.map(|it| it.place).next();
    }
    let place: Place = place.filter(|_| !blocks.is_empty())?;
    let contents = MarkupContent::new(MarkupKind::Markdown, blocks.join("\n\n"));
    Some(Hover::new(contents.into(), Some(view.range(place.range()))))
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts
        .take(100 * MOST_MEANINGS)
        .filter(|it| seen.insert(it.clone()))
        .take(MOST_MEANINGS)
        .collect()
}

/// Source as a block of Markdown, which nothing in it can end.
fn fenced(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}asm\n{text}\n{fence}")
}

/// The line that defines a name, after the comment above it.
fn source_of(index: &Index, name: &Name) -> String {
    let (source, words) =
        (&index.files[name.home.place.file].source, &index.images[name.image].vocabulary);
    let text = |line| source.text()[source.line_range(line)].trim();
    let is_comment = |&line: &usize| {
        words::tokens(text(line), words).next() == Some((Token::Comment, 0..text(line).len()))
    };
    let own = source.line_index(name.home.place.start);
    let comments = (0..own).rev().take(MOST_LINES).take_while(is_comment).count();
    (own - comments..=own).map(text).collect::<Vec<_>>().join("\n")
}

fn number(value: i64) -> String {
    format!("{}${:02X} ({value})", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

/// What its definition gives a variable, or a constant that the list of symbols lacks.
fn first_value(index: &Index, name: &Name) -> Option<String> {
    let (home, file) = (name.home.place, &index.files[name.home.place.file]);
    let runs = file.runs_in(line_around(&file.source, home.start).start..home.end);
    let run = runs.iter().find(|it| it.image == name.image && it.place.touches(home.start))?;
    match &index.line(run).kind {
        LineKind::Number(value) => {
            Some(format!("`{}` is defined as {}", index.title(name), number(*value)))
        }
        LineKind::Value(text) => Some(fenced(text)),
        _ => None,
    }
}

fn hex(bytes: &[u8]) -> String {
    let shown: Vec<_> = bytes.iter().take(MOST_BYTES).map(|it| format!("{it:02X}")).collect();
    shown.join(" ") + if bytes.len() > MOST_BYTES { " ..." } else { "" }
}

fn statement(assembly: &Assembly, line: &Line) -> Option<String> {
    let bytes = Some(assembly.bytes(line)).filter(|it| !it.is_empty())?;
    Some(format!("`{}` at ${:04X}: {}", hex(bytes), line.run, cost(assembly, &[line])))
}

/// The size of some statements, and their cycles if all are instructions.
fn cost(assembly: &Assembly, lines: &[&Line]) -> String {
    let mut text = size(lines.iter().map(|it| assembly.units(it)).sum(), assembly);
    let sums = lines.iter().try_fold((0, 0), |(least, most), line| match line.kind {
        LineKind::Code(Some(it)) => Some((least + u64::from(it.min), most + u64::from(it.max))),
        _ => None,
    });
    text.extend(sums.map(|(least, most)| format!(", {}", cycles(least, most))));
    text
}

/// The statements of a call that take space, each with its bytes, and then their sum.
fn expansion_of(assembly: &Assembly, call: usize) -> Vec<String> {
    let mut is_within = vec![false; assembly.expansions.len()];
    for (number, it) in assembly.expansions.iter().enumerate().skip(call) {
        is_within[number] = number == call || it.parent.is_some_and(|it| is_within[it as usize]);
    }
    let lines = assembly.lines.iter().filter(|it| is_within[it.expansion as usize]);
    let lines: Vec<_> = lines.filter(|it| assembly.units(it) > 0).collect();
    if lines.is_empty() {
        return vec!["This call takes no space.".into()];
    }
    let mut text = String::new();
    for line in lines.iter().take(MOST_LINES) {
        let statement = assembly.sources.text(line.span).trim();
        _ = writeln!(text, "{statement:<24} ; {}", hex(assembly.bytes(line)));
    }
    text.extend(
        (lines.len() > MOST_LINES).then(|| format!("; and {} more", lines.len() - MOST_LINES)),
    );
    vec![fenced(text.trim_end()), cost(assembly, &lines)]
}
