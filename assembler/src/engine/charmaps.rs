//! `CHARMAP` and `SETMAP`: tables from characters to bytes.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Evaluator;
use crate::diagnostic::{Diagnostic, Fault, Result, quoted};
use crate::expr::{Charmap, Expr, Missing, Value};
use crate::parse::Host;
use crate::source::Span;

const FORM: &str = r#"a charmap is one JSON object from single characters to arrays of bytes: {"A": [1], "B": [2, 3]}"#;

impl Evaluator<'_, '_> {
    pub fn charmap(&mut self, source: Expr, missing: Option<Expr>) -> Result<Value> {
        let (text, span) = (self.value(source)?, source.span);
        let default = self.optional_number(missing)?.map(|number| self.pin(number));
        if self.any_unknown(std::slice::from_ref(&text)) || default == Some(None) {
            return Ok(Value::UNKNOWN);
        }
        let missing = match default.flatten() {
            None | Some(-1) => Missing::Error,
            Some(-2) => Missing::Charset,
            Some(byte @ 0..=0xFF) => Missing::Bytes(vec![byte as u8]),
            Some(word @ 0x100..=0xFFFF) => Missing::Bytes((word as u16).to_be_bytes().into()),
            Some(other) => {
                let message = format!(
                    "the default is {other}, but must be 0 to 65535, `$CMAP_ERR` or `$CMAP_THRU`"
                );
                return Err(Fault::new(missing.map_or(span, |it| it.span), message));
            }
        };
        let text = self.string(&text, span)?;
        let file = if text.trim_start().starts_with('{') {
            None
        } else {
            Some(self.find_source(text, span)?)
        };
        let file = file.map(|id| self.context.sources.get(id).clone());
        let json = file.as_ref().map_or(text, |file| file.text());
        self.spend(256 + json.len() * 4)?;
        if let Some(file) = file.as_ref().filter(|_| json.contains(char::REPLACEMENT_CHARACTER)) {
            let message = format!("`{}` is not valid {}", file.path().display(), file.encoding());
            return Err(
                Fault::new(span, message).help("set `encoding` to what the file was saved in")
            );
        }
        let table: BTreeMap<String, Vec<u8>> = serde_json::from_str(json).map_err(|why| {
            let mut diagnostic =
                Diagnostic::error(format!("the charmap cannot be read: {why}")).note(FORM);
            if let Some(file) = &file {
                let line = json.split_inclusive('\n').take(why.line().saturating_sub(1));
                let at = line.map(str::len).sum::<usize>() + why.column().saturating_sub(1);
                diagnostic.location = Some(file.locate(at..at + 1));
                return Fault::from(span, diagnostic).related(span, "it is named here");
            }
            Fault::from(span, diagnostic)
        })?;
        let mut entries = BTreeMap::new();
        for (key, bytes) in table {
            entries.insert(one_character(&key, span)?, bytes);
        }
        Ok(Value::Charmap(Rc::new(Charmap {
            entries,
            changes: Default::default(),
            missing,
            walk: self.progress.walk,
        })))
    }

    pub fn set_map(&mut self, map: Expr, character: Expr, bytes: Expr) -> Result<()> {
        let values = [self.value(map)?, self.value(character)?, self.value(bytes)?];
        if self.any_unknown(&values) {
            return Ok(());
        }
        let Value::Charmap(charmap) = &values[0] else {
            return Err(Fault::new(
                map.span,
                format!("expected a charmap, found {}", values[0].kind()),
            ));
        };
        if charmap.walk != self.progress.walk {
            let message = format!("{} is changed above its definition", self.quote(map.span));
            return Err(Fault::new(map.span, message).help("move `SETMAP` below `CHARMAP`"));
        }
        let key = one_character(self.string(&values[1], character.span)?, character.span)?;
        let Value::Array(array) = &values[2] else {
            return Err(Fault::new(
                bytes.span,
                format!("expected an array of bytes, found {}", values[2].kind()),
            ));
        };
        self.spend(array.items.len() + 32)?;
        let mut entry = Vec::new();
        for item in &array.items {
            match self.integer(item, bytes.span)?.unwrap_or(0) {
                byte @ -128..=255 => entry.push(byte as u8),
                other => {
                    return Err(Fault::new(
                        bytes.span,
                        crate::cpu::Encoder::out_of_range(other, -128, 255, "a byte"),
                    ));
                }
            }
        }
        charmap.changes.borrow_mut().insert(key, entry);
        Ok(())
    }

    pub fn map_text(&mut self, map: &Charmap, text: &Value, span: Span) -> Result<Value> {
        let (changes, mut bytes) = (map.changes.borrow(), Vec::new());
        for character in self.string(text, span)?.chars() {
            let before = bytes.len();
            match (changes.get(&character).or(map.entries.get(&character)), &map.missing) {
                (Some(entry), _) | (None, Missing::Bytes(entry)) => bytes.extend_from_slice(entry),
                (None, Missing::Charset) => {
                    bytes.extend(self.encode_text(character.encode_utf8(&mut [0; 4]), span)?)
                }
                (None, Missing::Error) => {
                    let message =
                        format!("the charmap {} has no entry for `{character}`", self.quote(span));
                    return Err(Fault::new(span, message)
                        .help("add one with `SETMAP`, or give `CHARMAP` a default"));
                }
            }
            self.spend(4 + (bytes.len() - before) * 8)?;
        }
        let items = bytes.into_iter().map(|byte| Value::fixed(byte.into()));
        Value::array(items.collect()).map_err(|why| Fault::new(span, why))
    }
}

fn one_character(key: &str, span: Span) -> Result<char> {
    key.parse().map_err(|_| {
        Fault::new(span, format!("the key {} is not one character", quoted(key))).note(FORM)
    })
}
