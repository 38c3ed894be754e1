//! Reads `asm.toml`, keeping the place of every key and value.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use romsmith::diagnostic::Diagnostic;
use romsmith::source::{Encoding, Files, Source};
use toml::de::{DeTable, DeValue};

use crate::Error;
use crate::messages::Messages;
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
    let table = DeTable::parse(source.text()).map_err(|why| syntax_error(&why, &source))?;
    let root = convert(&DeValue::Table(table.into_inner()), 0..0, &source)?;

    let mut layers = Layers::default();
    for (key, given) in root.entries("a table")? {
        if key.text()? == "test" {
            layers.tests = Some(given.clone());
            continue;
        } else if key.text()? != "image" {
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

fn syntax_error(why: &toml::de::Error, source: &Source) -> Diagnostic {
    let span = why.span().unwrap_or_default();
    let line = source.line_range(source.line_index(span.start));
    let text = &source.text()[line.clone()];
    if let Some((at, odd)) = text.char_indices().find(|&(_, it)| looks_like_ascii(it)) {
        let at = line.start + at;
        let message = format!("the character U+{:04X} has no meaning in TOML", odd as u32);
        return Diagnostic::error(message)
            .at(source.locate(at..at + odd.len_utf8()))
            .help("retype it as a plain quote, dash or blank");
    }
    let error = Diagnostic::error(why.message()).at(source.locate(span.clone()));
    let value = source.text()[span.start.min(line.end)..line.end].split([' ', ',', '#']).next();
    match value.and_then(|word| Some((word, romsmith::syntax::parse_number(word)?))) {
        Some((word, number)) => error.help(format!("write {number:#x} or \"{word}\"")),
        None if text.contains('\\') => error.help("separate folders with `/`"),
        None => error,
    }
}

/// What word processors and web pages put in place of quotes, dashes and blanks.
fn looks_like_ascii(character: char) -> bool {
    matches!(character, '\u{a0}' | '\u{2000}'..='\u{201f}' | '\u{2212}' | '\u{3000}' | '\u{feff}')
}

/// A value of TOML as one that settings take.
fn convert(value: &DeValue, span: Range<usize>, source: &Arc<Source>) -> Result<Given, Error> {
    let place = Place { manifest: Some(source.clone()), span };
    let refuse = |message: &str| Error::from(place.error(message));
    let value = match value {
        // A comment may be in any encoding, but text that lost a character means something else.
        DeValue::String(text) if text.contains(char::REPLACEMENT_CHARACTER) => {
            return Err(place
                .error("the manifest is not in UTF-8")
                .help("save it as UTF-8")
                .into());
        }
        DeValue::String(text) => Value::Text(text.as_ref().into()),
        DeValue::Boolean(flag) => Value::Flag(*flag),
        DeValue::Integer(integer) => {
            let number = i64::from_str_radix(integer.as_str(), integer.radix());
            Value::Number(number.map_err(|_| refuse("the integer does not fit in 64 signed bits"))?)
        }
        DeValue::Float(_) => return Err(refuse("expected an integer, or text in quotes")),
        DeValue::Datetime(_) => return Err(refuse("no setting takes a date; put it in quotes")),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| convert(item.get_ref(), item.span(), source));
            Value::List(items.collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            // `toml` hands keys over in alphabetical order.
            let mut in_order: Vec<_> = table.iter().collect();
            in_order.sort_by_key(|(key, _)| key.span().start);
            let mut entries = Vec::new();
            for (key, value) in in_order {
                let key = convert(&DeValue::String(key.get_ref().clone()), key.span(), source)?;
                entries.push((key, convert(value.get_ref(), value.span(), source)?));
            }
            Value::Table(entries)
        }
    };
    Ok(Given { value, place })
}
