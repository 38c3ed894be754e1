//! A setting's value as the user gave it, wherever that was.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use romsmith::ParseError;
use romsmith::diagnostic::Diagnostic;
use romsmith::output::parse_size;
use romsmith::source::{Location, Source};
use romsmith::syntax::parse_number;

use crate::Error;

/// Where something stands in the manifest, if it does.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub(crate) manifest: Option<Arc<Source>>,
    pub(crate) span: Range<usize>,
}

impl Place {
    /// Its file, line and column.
    pub fn location(&self) -> Option<Location> {
        self.manifest.as_ref().map(|manifest| manifest.locate(self.span.clone()))
    }

    /// An error here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.location())
    }
}

/// A value of TOML, of the kinds that a manifest takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// What a name without `=` has on a command line.
    Absent,
    /// `true` or `false`.
    Flag(bool),
    /// An integer.
    Number(i64),
    /// A word from the manifest, from a command line or from Rust. It may spell a number.
    Text(OsString),
    /// An array.
    List(Vec<Given>),
    /// Keys and values, in the order of the file.
    Table(Vec<(Given, Given)>),
}

/// A value and its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Given {
    /// The value.
    pub value: Value,
    /// Where it was written.
    pub place: Place,
}

impl From<Value> for Given {
    fn from(value: Value) -> Self {
        Self { value, place: Place::default() }
    }
}

impl Given {
    pub(crate) fn from_text(text: impl Into<OsString>) -> Self {
        Value::Text(text.into()).into()
    }

    /// The error for a value that is not `what` it should be.
    pub fn expected(&self, what: &str) -> Error {
        let found = match &self.value {
            Value::Absent => "no value".into(),
            Value::Flag(flag) => format!("`{flag}`"),
            Value::Number(number) => number.to_string(),
            Value::Text(text) => format!("the text {text:?}"),
            Value::List(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
        };
        self.place.error(format!("expected {what}, found {found}")).into()
    }

    /// The truth value that it is.
    pub fn flag(&self) -> Result<bool, Error> {
        match self.value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(self.expected("`true` or `false`, without quotes")),
        }
    }

    /// A number counts as its digits, since `cpu = 6502` means what it says.
    pub fn text(&self) -> Result<String, Error> {
        match &self.value {
            Value::Number(number) => Ok(number.to_string()),
            Value::Text(text) => {
                text.to_str().map(Into::into).ok_or_else(|| self.expected("UTF-8"))
            }
            _ => Err(self.expected("text in quotes")),
        }
    }

    pub(crate) fn parse<T: FromStr<Err = ParseError>>(&self) -> Result<T, Error> {
        self.text()?.trim().parse::<T>().map_err(|why| self.place.error(why.to_string()).into())
    }

    /// The integer that it is or spells.
    pub fn integer(&self) -> Option<i64> {
        parse_number(self.text().ok()?.trim())
    }

    pub(crate) fn unsigned<T: TryFrom<i64>>(&self, what: &str) -> Result<T, Error> {
        self.integer().and_then(|number| number.try_into().ok()).ok_or_else(|| self.expected(what))
    }

    pub(crate) fn size(&self) -> Result<u64, Error> {
        let size = self.text().ok().and_then(|text| parse_size(&text));
        let expected = || self.expected("a size above 0, such as 0x2000 or \"8K\"");
        size.map(|size| size.get() as u64).ok_or_else(expected)
    }

    /// A manifest is shared between systems, so in it `\` separates folders everywhere.
    pub(crate) fn path(&self) -> Result<PathBuf, Error> {
        let Value::Text(text) = &self.value else { return Err(self.expected("a path in quotes")) };
        if self.place.manifest.is_none() {
            return Ok(text.into());
        }
        let text = text.to_string_lossy();
        if text.contains(char::is_control) {
            let error = self.place.error(format!("the path {text:?} holds a control character"));
            return Err(error
                .help("`\\` starts an escape in TOML; separate folders with `/`")
                .into());
        }
        Ok(text.replace('\\', "/").into())
    }

    /// The items of a list. Any other value is a list of one.
    pub fn items(&self) -> &[Given] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The keys and values of a table. An error says `what` was expected.
    pub fn entries(&self, what: &str) -> Result<&[(Given, Given)], Error> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.expected(what)),
        }
    }

    /// Every item as `read` takes it, with its place.
    pub(crate) fn each<T>(
        &self,
        read: fn(&Given) -> Result<T, Error>,
    ) -> Result<Vec<(T, Place)>, Error> {
        let mut items = Vec::new();
        for item in self.items() {
            items.push((read(item)?, item.place.clone()));
        }
        Ok(items)
    }
}
