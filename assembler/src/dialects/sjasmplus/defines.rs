//! `DEFINE` and `DEFARRAY`, and the names that are defined from the start.

use super::filter::Filter;
use super::{State, macros, parse, state};
use crate::extension::*;

#[derive(Clone)]
pub enum Meaning {
    Text(String),
    Array(Vec<String>),
    Computed(fn(&mut dyn Host, Span) -> String),
}

#[derive(Default)]
pub struct Defines {
    pub table: BTreeMap<String, Meaning>,
    pub filter: Filter,
    pub longest: usize,
    counter: u32,
}

impl Defines {
    pub fn expects(&self, name: &str) -> bool {
        self.filter.holds(name) && name.len() <= self.longest
    }

    /// Makes substitution look out for a name.
    pub fn expect(&mut self, name: &str) {
        self.filter.add(name);
        self.longest = self.longest.max(name.len());
    }

    fn insert(&mut self, name: &str, meaning: Meaning) {
        self.expect(name);
        self.table.insert(name.into(), meaning);
    }
}

#[rustfmt::skip]
const PREDEFINED: &[(&str, &str)] = &[
    ("__SJASMPLUS__", "0x011701"), ("__VERSION__", "\"1.23.1\""), ("__PASS__", "3"),
    ("__ERRORS__", "0"), ("__WARNINGS__", "0"),
    ("_SJASMPLUS", "1"), ("_VERSION", "\"1.23.1\""), ("_RELEASE", "0"), ("_ERRORS", "0"), ("_WARNINGS", "0"),
];

/// Makes the definitions that hold from the first line.
pub fn begin(host: &mut dyn Host) {
    let settings = host.options().defines.clone();
    let defines = &mut state(host).defines;
    for (name, text) in PREDEFINED {
        defines.insert(name, Meaning::Text((*text).into()));
    }
    let mut computed = |name, compute| defines.insert(name, Meaning::Computed(compute));
    computed("__LINE__", |host, span| host.reader().sources.file_line(span).1.to_string());
    computed("__INCLUDE_LEVEL__", |host, _| host.nesting().files.saturating_sub(1).to_string());
    computed("__COUNTER__", |host, _| {
        let counter = &mut state(host).defines.counter;
        std::mem::replace(counter, *counter + 1).to_string()
    });
    for (name, value) in settings {
        let text = match value {
            Define::Number(number) | Define::Written(number, _) => number.to_string(),
            Define::Bare => "1".into(),
            Define::Text(text) if text.is_empty() || text.starts_with('\'') => text,
            Define::Text(text) => format!("'{}'", text.replace('\'', "''")),
        };
        // One that no statement could hold stays the symbol that every setting also is.
        if !text.contains(['\r', '\n']) {
            defines.insert(&name, Meaning::Text(text));
        }
    }
}

/// Reads the name after `IFDEF`.
pub fn emit_is_defined(parser: &mut Parser) -> Result<()> {
    let word = parser.expect_word("a name")?;
    let name = parser.slice(parser.span_from(word.at));
    parser.emit(Op::Number(parser.reader.own::<State>().defines.table.contains_key(name).into()));
    Ok(())
}

/// Whether the directive has a `+`, the name after it, and the text after that.
fn definition(host: &mut dyn Host, text: Span) -> Result<(bool, String, String)> {
    host.charge(64 + text.range().len())?;
    parse(host, text, |parser| {
        let has_plus = parser.eat(b'+');
        let word = parser.expect_word("a name")?;
        let name = parser.slice(parser.span_from(word.at));
        let value = parser.slice(Span { start: parser.token_end as u32, ..text });
        Ok((has_plus, name.into(), value.strip_prefix([' ', '\t']).unwrap_or(value).into()))
    })
}

fn defined_twice(name: &str, text: Span) -> Fault {
    Fault::new(text, format!("{} is already defined", quoted(name)))
}

pub fn define(host: &mut dyn Host, given: Given) -> Result<()> {
    let (replaces, name, value) = definition(host, given.text)?;
    let is_new = !state(host).defines.table.contains_key(&name);
    host.note_text(&name, given.text, is_new);
    let defines = &mut state(host).defines;
    if !replaces && defines.table.contains_key(&name) {
        return Err(defined_twice(&name, given.text).help("`DEFINE+` replaces a definition"));
    }
    defines.insert(&name, Meaning::Text(value));
    Ok(())
}

pub fn define_array(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    let (appends, name, value) = definition(host, text)?;
    host.note_text(&name, text, !appends);
    let items = macros::split(host, &value, text)?;
    let defines = &mut state(host).defines;
    match (defines.table.get_mut(&name), appends) {
        _ if items.is_empty() => {
            bail!(text, "expected the items of the array");
        }
        (Some(Meaning::Array(earlier)), true) => earlier.extend(items),
        (None, false) => defines.insert(&name, Meaning::Array(items)),
        (_, true) => {
            bail!(text, "there is no array {}", quoted(&name));
        }
        (_, false) => {
            return Err(defined_twice(&name, text).help("`DEFARRAY+` adds to an array"));
        }
    }
    Ok(())
}

pub fn undefine(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    if host.written(text) == "*" {
        state(host).defines.table.clear();
        return Ok(());
    }
    match definition(host, text)? {
        (false, name, rest) if rest.is_empty() => _ = state(host).defines.table.remove(&name),
        _ => bail!(text, "expected one name, or `*`"),
    }
    Ok(())
}
