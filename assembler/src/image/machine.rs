//! The machine that an image was made for, and the fields of its header.

use crate::diagnostic::{listed, nearest, quoted};
use crate::output::Output;
use crate::syntax::parse_number;

/// The machine that an [`Assembly`](super::Assembly) was made for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Machine {
    /// The name of a built-in machine, such as `gameboy`, or else the path of its file.
    pub name: String,
    /// Its formats, the default first.
    pub outputs: Vec<Output>,
    /// What the header says of the mapper: the iNES number, or the Game Boy's cartridge type.
    pub mapper: Option<u32>,
    /// The length that the raw image is filled up to, if the machine takes only some lengths.
    pub length: Option<u64>,
}

/// The values of header fields, each as text. The errors of its readers name the field.
#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// From the `header` setting. Of two with one name, the later counts.
    pub given: Vec<(String, String)>,
    pub defaults: Vec<(String, String)>,
}

impl Header {
    pub fn of(options: &crate::Options) -> Self {
        Self { given: options.header.clone(), defaults: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let mut all = self.given.iter().rev().chain(&self.defaults);
        all.find(|it| it.0 == name).map(|it| it.1.as_str())
    }

    /// The error for a field whose value is not what is `wanted`.
    pub fn misfit(&self, name: &str, wanted: &str) -> String {
        let value = quoted(self.get(name).unwrap_or_default());
        format!("the `header` field `{name}` is {value}, but must be {wanted}")
    }

    pub fn number(&self, name: &str, least: u32, most: u32) -> Result<Option<u32>, String> {
        let Some(text) = self.get(name) else { return Ok(None) };
        match parse_number(text) {
            Some(it) if it >= least.into() && it <= most.into() => Ok(Some(it as u32)),
            _ => Err(self.misfit(name, &format!("a number from {least} to {most}"))),
        }
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, String> {
        match self.get(name) {
            None => Ok(None),
            Some("true" | "1") => Ok(Some(true)),
            Some("false" | "0") => Ok(Some(false)),
            Some(_) => Err(self.misfit(name, "`true` or `false`")),
        }
    }

    /// The index of the value among the choices.
    pub fn choice(&self, name: &str, choices: &[&str]) -> Result<Option<usize>, String> {
        let Some(text) = self.get(name) else { return Ok(None) };
        let index = choices.iter().position(|it| it.eq_ignore_ascii_case(text));
        index.map(Some).ok_or_else(|| self.misfit(name, &listed(choices, "or")))
    }

    pub fn text(&self, name: &str, most: usize) -> Result<Option<&[u8]>, String> {
        match self.get(name) {
            Some(it) if it.len() > most || !it.is_ascii() => {
                Err(self.misfit(name, &format!("at most {most} ASCII characters")))
            }
            text => Ok(text.map(str::as_bytes)),
        }
    }

    /// Fails if a field is given that is not among the `known`.
    pub fn check_names(&self, known: &[&str]) -> Result<(), String> {
        let Some((name, _)) = self.given.iter().find(|it| !known.contains(&it.0.as_str())) else {
            return Ok(());
        };
        let cure = match nearest(name, known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => "it has none here, and `machine` decides which".into(),
            None => format!("its fields are {}", listed(known, "and")),
        };
        Err(format!("`header` has no field {}; {cure}", quoted(name)))
    }
}
