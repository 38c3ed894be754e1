//! `CHARMAP` and `SETMAP`: tables from characters to bytes.

use std::collections::BTreeMap;

use crate::extension::*;

const FORM: &str = r#"a charmap is one JSON object from single characters to arrays of bytes: {"A": [1], "B": [2, 3]}"#;

/// Takes the name, the JSON or its file, and any default.
pub fn define(host: &mut dyn Host, given: Given) -> Result<()> {
    let map = read(host, given.exprs[1], given.exprs.get(2).copied());
    // A name whose value is wrong is still defined, so that its uses add no further errors.
    host.define(given.exprs[0], Definition::Constant, map.clone().unwrap_or(Value::UNKNOWN))
        .and(map.map(drop))
}

fn read(host: &mut dyn Host, source: Expr, missing: Option<Expr>) -> Result<Value> {
    let (text, span) = (host.evaluate(source)?, source.span);
    let default = missing.map(|it| host.evaluate_integer(it)).transpose()?;
    if text.is_unknown(host.tape()) || default == Some(None) {
        return Ok(Value::UNKNOWN);
    }
    let missing = match default.flatten() {
        None | Some(-1) => Missing::Error,
        Some(-2) => Missing::Charset,
        Some(byte @ 0..=0xFF) => Missing::Bytes(vec![byte as u8]),
        Some(word @ 0x100..=0xFFFF) => Missing::Bytes((word as u16).to_be_bytes().into()),
        Some(other) => {
            bail!(
                missing.map_or(span, |it| it.span),
                "the default is {other}, but must be 0 to 65535, `$CMAP_ERR` or `$CMAP_THRU`"
            );
        }
    };
    let text = text.as_str(span)?;
    let file =
        (!text.trim_start().starts_with('{')).then(|| host.read_source(text, span)).transpose()?;
    let file = file.map(|it| host.reader().sources.get(it.source).clone());
    let json = file.as_ref().map_or(text, |file| file.text());
    host.charge(256 + json.len() * 4)?;
    if let Some(file) = file.as_ref().filter(|_| json.contains(char::REPLACEMENT_CHARACTER)) {
        let message = format!("`{}` is not valid {}", file.path().display(), file.encoding());
        return Err(Fault::new(span, message).help("set `encoding` to what the file was saved in"));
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
    let entries = table.into_iter().map(|(key, bytes)| Ok((one_character(&key, span)?, bytes)));
    Ok(Value::Charmap(Rc::new(Charmap::new(entries.collect::<Result<_>>()?, missing))))
}

/// Takes the charmap, the character and its bytes.
pub fn set(host: &mut dyn Host, given: Given) -> Result<()> {
    let values = given.exprs.iter().map(|&it| host.evaluate(it)).collect::<Result<Vec<_>>>()?;
    let [map, character, bytes] = [0, 1, 2].map(|index| given.exprs[index].span);
    let (charmap, array) = match (&values[0], &values[2]) {
        _ if values.iter().any(|it| it.is_unknown(host.tape())) => return Ok(()),
        (Value::Charmap(charmap), Value::Array(array)) => (charmap, array),
        (Value::Charmap(_), other) => {
            bail!(bytes, "expected an array of bytes, found {}", other.kind());
        }
        (other, _) => {
            bail!(map, "expected a charmap, found {}", other.kind());
        }
    };
    let key = one_character(values[1].as_str(character)?, character)?;
    host.charge(array.items.len() + 32)?;
    let byte = |item| match host.integer(item, bytes)?.unwrap_or(0) {
        byte @ -128..=255 => Ok(byte as u8),
        other => Err(Fault::new(bytes, Encoder::out_of_range(other, -128, 255, "a byte"))),
    };
    if charmap.set(key, array.items.iter().map(byte).collect::<Result<_>>()?) {
        return Ok(());
    }
    let message =
        format!("{} is changed above its definition", quoted(host.reader().sources.text(map)));
    Err(Fault::new(map, message).help("move `SETMAP` below `CHARMAP`"))
}

fn one_character(key: &str, span: Span) -> Result<char> {
    key.parse().map_err(|_| {
        Fault::new(span, format!("the key {} is not one character", quoted(key))).note(FORM)
    })
}
