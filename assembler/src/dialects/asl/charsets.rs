//! `CHARSET` and `CODEPAGE`: tables that the bytes of all strings go through.

use super::{builtins, change, reading, tools};
use crate::extension::*;

#[derive(Default)]
pub struct Charsets {
    /// The empty name stands for `STANDARD`.
    pub current: Name,
    others: HashMap<Name, Option<Box<Translation>>>,
}

/// The string that has this value as a number, if there is one.
pub fn spell(reader: &Reader, value: i64) -> Option<String> {
    let bytes = u32::try_from(value).ok().filter(|&it| it > 0)?.to_be_bytes();
    let character = |&code: &u8| match &reader.rules().translation {
        Some(table) => table.iter().position(|&it| it == Some(code)).map(|it| raw_byte(it as u8)),
        None => Some(raw_byte(code)),
    };
    bytes.iter().skip_while(|&&it| it == 0).map(character).collect()
}

fn byte(host: &mut dyn Host, value: &Value, span: Span) -> Result<usize> {
    match host.integer(value, span)?.unwrap_or(0) {
        code @ 0..=255 => Ok(code as usize),
        other => Err(Fault::new(span, format!("a character's code is 0 to 255, not {other}"))),
    }
}

pub fn code_of(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let code = byte(host, &arguments[0], span)?;
    let mapped = host.reader().rules().translation.as_ref().map_or(Some(code as u8), |it| it[code]);
    Ok(Value::fixed(mapped.map_or(-1, i64::from)))
}

pub fn charset(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    // An empty last argument takes characters out of the table.
    let exprs = tools::parse(host, text, |parser| {
        if parser.at_end() {
            return Ok(Vec::new());
        }
        tools::list(parser, |it| (!it.at_end()).then(|| tools::value(it)).transpose())
    })?;
    host.charge(64)?;
    let values = exprs.into_iter().map(|it| it.map(|it| host.evaluate(it)).transpose());
    let values = values.collect::<Result<Vec<_>>>()?;
    let (first, codes): (usize, Vec<Option<usize>>) = match &values[..] {
        [] => {
            host.reader().change().translation = None;
            return Ok(());
        }
        [Some(file)] => {
            let bytes = host.read_file(file.as_str(text)?, text)?;
            ensure!(bytes.len() >= 256, text, "the file has fewer than 256 bytes");
            (0, bytes[..256].iter().map(|&it| Some(it.into())).collect())
        }
        [Some(first), Some(codes)] if builtins::text_of(codes).is_some() => {
            let codes = builtins::characters(host, codes, text)?;
            (byte(host, first, text)?, codes.into_iter().map(|it| Some(it.into())).collect())
        }
        [Some(first @ last), code] | [Some(first), Some(last), code] => {
            let (first, last) = (byte(host, first, text)?, byte(host, last, text)?);
            ensure!(last >= first, text, "the range ends before it starts");
            let code = code.as_ref().map(|it| byte(host, it, text)).transpose()?;
            (first, (0..=last - first).map(|step| Some(code? + step)).collect())
        }
        _ => bail!(text, "`CHARSET` takes at most 3 arguments"),
    };
    let unchanged = || Box::new(std::array::from_fn(|it| Some(it as u8)));
    let table = host.reader().change().translation.get_or_insert_with(unchanged);
    let Some(entries) = table.get_mut(first..first + codes.len()) else {
        bail!(text, "this goes past character 255");
    };
    entries.iter_mut().zip(codes).for_each(|(entry, code)| *entry = code.map(|it| it as u8));
    Ok(())
}

/// Switches to a table, which if it is new starts as a copy of the current one.
pub fn select(reader: &mut Reader, name: Name) {
    let current = reader.change().translation.take();
    let charsets = &mut change(reader).charsets;
    charsets.others.insert(std::mem::replace(&mut charsets.current, name), current.clone());
    reader.change().translation = charsets.others.remove(&name).unwrap_or(current);
}

pub fn code_page(host: &mut dyn Host, given: Given) -> Result<()> {
    host.charge(256)?;
    let read = |parser: &mut Parser| match parser.eat_token("standard") {
        true => Ok(Name::EMPTY),
        false => parser.expect_word("the name of a code page").map(|it| it.folded),
    };
    let (name, model) = tools::parse(host, given.text, |parser| {
        Ok((read(parser)?, tools::next_argument(parser).then(|| read(parser)).transpose()?))
    })?;
    let reader = host.reader();
    if let Some(model) = model {
        let Charsets { current, others } = &reading(reader).charsets;
        if model != *current && !others.contains_key(&model) {
            let model = quoted(reader.names.text(model));
            bail!(given.text, "there is no code page {model}");
        }
        select(reader, model);
    }
    select(reader, name);
    Ok(())
}
