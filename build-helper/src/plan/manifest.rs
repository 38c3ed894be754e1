//! Reads `asm.toml`, keeping the place of every key and value.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use romsmith::diagnostic::Diagnostic;
use romsmith::source::{Encoding, Files, Source};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;

use crate::Error;
use crate::error::Messages;
use crate::settings::{Given, Layer, Layers, Place, Setting, Value};

const SIZE_LIMIT: u64 = 4 << 20;

/// The settings of the manifest at `path`. Unknown keys are noted and left out.
pub(super) fn read(
    path: &Path,
    files: &mut dyn Files,
    messages: &mut Messages,
) -> Result<Layers, Error> {
    let bytes = files.read(path, SIZE_LIMIT).map_err(|why| {
        Diagnostic::error(format!("cannot read the manifest `{}`: {why}", path.display()))
            .help("`romsmith init --cpu NAME` starts a project")
    })?;
    let decoded = Source::decode(path.into(), bytes, Encoding::UTF_8);
    // TOML has no lone CR, and a copy with other line ends would mean the same.
    let text = decoded.text().replace("\r\n", "\n").replace('\r', "\n");
    let source = Arc::new(Source::new(path.into(), text));
    let mut root = Given::from(parse(&source)?);
    attach(&mut root, &source);

    let mut layers = Layers::default();
    for (key, given) in root.entries("a table")? {
        if key.text()? != "image" {
            messages.keep(add(&mut layers.top, key, given));
            continue;
        }
        for (name, table) in given.entries("tables headed `[image.NAME]`")? {
            let mut layer = Layer::default();
            for (key, given) in table.entries("a table headed `[image.NAME]`")? {
                messages.keep(add(&mut layer, key, given));
            }
            layers.images.push((name.text()?, name.place.clone(), layer));
        }
    }
    Ok(layers)
}

fn add(layer: &mut Layer, key: &Given, given: &Given) -> Result<(), Error> {
    layer.add(Setting::find(&key.text()?, &key.place)?, given.clone());
    Ok(())
}

fn parse(source: &Source) -> Result<Value, Error> {
    let located = |at: usize, character: char| source.locate(at..at + character.len_utf8());
    let value = toml::from_str(source.text()).map_err(|why| {
        let span = why.span().unwrap_or_default();
        // `toml` passes a date off as a table with a private key.
        let is_date = why.message().contains("toml_private_datetime");
        let message =
            if is_date { "no setting takes a date; put it in quotes" } else { why.message() };
        let error = Diagnostic::error(message).at(source.locate(span.clone()));
        let line = source.line_range(source.line_index(span.start));
        let text = &source.text()[line.clone()];
        let mut characters = text.char_indices();
        if let Some((at, odd)) = characters.find(|&(_, it)| looks_like_ascii(it)) {
            let message = format!("the character U+{:04X} has no meaning in TOML", odd as u32);
            return Diagnostic::error(message)
                .at(located(line.start + at, odd))
                .help("retype it as a plain quote, dash or blank");
        }
        let value = source.text()[span.start.min(line.end)..line.end].split([' ', ',', '#']).next();
        match value.and_then(|word| Some((word, romsmith::syntax::parse_number(word)?))) {
            Some((word, number)) => error.help(format!("write {number:#x} or \"{word}\"")),
            None if text.contains('\\') => error.help("separate folders with `/`"),
            None => error,
        }
    })?;
    // A comment may be in any encoding, but a value that lost a character would mean something else.
    match undecoded(&value) {
        Some(at) => Err(Diagnostic::error("the manifest is not in UTF-8")
            .at(source.locate(at.span.clone()))
            .help("save it as UTF-8")
            .into()),
        None => Ok(value),
    }
}

/// What word processors and web pages put in place of quotes, dashes and blanks.
fn looks_like_ascii(character: char) -> bool {
    matches!(character, '\u{a0}' | '\u{2000}'..='\u{201f}' | '\u{2212}' | '\u{3000}' | '\u{feff}')
}

fn children(value: &Value) -> Vec<&Given> {
    match value {
        Value::List(items) => items.iter().collect(),
        Value::Table(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
        _ => Vec::new(),
    }
}

fn undecoded(value: &Value) -> Option<&Place> {
    children(value).into_iter().find_map(|child| match child.text() {
        Ok(text) => text.contains(char::REPLACEMENT_CHARACTER).then_some(&child.place),
        Err(_) => undecoded(&child.value),
    })
}

fn attach(given: &mut Given, source: &Arc<Source>) {
    given.place.manifest = Some(source.clone());
    match &mut given.value {
        Value::List(items) => items.iter_mut().for_each(|item| attach(item, source)),
        Value::Table(entries) => entries.iter_mut().for_each(|(key, value)| {
            attach(key, source);
            attach(value, source);
        }),
        _ => {}
    }
}

impl<'de> Deserialize<'de> for Given {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Value>::deserialize(deserializer)?;
        let place = Place { manifest: None, span: spanned.span() };
        Ok(Self { value: spanned.into_inner(), place })
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text, an integer, `true`, `false`, a list or a table")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Value, A::Error> {
        let mut entries: Vec<(Given, Given)> = Vec::new();
        while let Some(entry) = table.next_entry()? {
            entries.push(entry);
        }
        // `toml` hands keys over in alphabetical order.
        entries.sort_by_key(|(key, _)| key.place.span.start);
        Ok(Value::Table(entries))
    }
}
