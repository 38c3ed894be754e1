//! Reads a `.machine` file.

use std::path::Path;

use super::{Bytes, Item, Machine};
use crate::Options;
use crate::diagnostic::{Diagnostic, quoted};
use crate::format::gameboy;
use crate::image::{self, Header, RegionKind};
use crate::layout::{Region, Reserved};
use crate::output::{Output, parse_size};
use crate::source::{Source, Span};
use crate::syntax::parse_number;

const MOST_LINES: usize = 256;
const LAST_ADDRESS: i64 = u32::MAX as i64;

pub(super) fn read(
    name: &str,
    source: Source,
    options: &Options,
    has_long_line: bool,
) -> Result<Machine, Diagnostic> {
    let text = source.text().to_owned();
    let machine = Machine {
        source,
        shown: image::Machine {
            name: name.into(),
            outputs: Vec::new(),
            mapper: None,
            length: None,
        },
        header: Header::of(options),
        cpus: Vec::new(),
        charset: None,
        fill: None,
        sizes: Vec::new(),
        visible: None,
        size_limit: options.limits.size,
        regions: Vec::new(),
        reserved: Vec::new(),
        lines: Vec::new(),
        needs_long_line: has_long_line.into(),
    };
    let (span, word) = Default::default();
    let mut reader = Reader { machine, fields: Vec::new(), text: &text, rest: "", span, word };
    let (mut start, mut count) = (0, 0);
    for line in text.split_inclusive('\n') {
        let end = start + line.trim_end().len() as u32;
        (reader.rest, reader.span) = (line.trim_end(), Span { start, end, ..span });
        start += line.len() as u32;
        count += usize::from(!reader.is_at_end());
        let too_long = || format!("a machine has at most {MOST_LINES} lines");
        match if count > MOST_LINES { Err(too_long().into()) } else { reader.line() } {
            Ok(()) => {}
            Err(Mistake::Setting(message)) => return Err(Diagnostic::error(message)),
            Err(Mistake::Here(message)) => {
                let place = reader.machine.source.locate(reader.word.range());
                return Err(Diagnostic::error(message).at(place));
            }
        }
    }
    let Reader { mut machine, fields, .. } = reader;
    let mut known: Vec<&str> = fields.iter().map(|it| it.name).collect();
    match &machine.shown.outputs[..] {
        [] => machine.shown.outputs.push(Output::Bin),
        outputs if outputs.contains(&Output::Gb) => known.extend(gameboy::FIELDS),
        _ => {}
    }
    machine.header.check_names(&known).map_err(Diagnostic::error)?;
    Ok(machine)
}

enum Mistake {
    /// In the word that was read last.
    Here(String),
    /// In the `header` setting.
    Setting(String),
}

impl From<String> for Mistake {
    fn from(message: String) -> Self {
        Self::Here(message)
    }
}

/// A header field, with its value.
struct Field<'a> {
    name: &'a str,
    /// As a condition spells it.
    value: String,
    /// As `bytes` stores it: text, or else a number of so many bytes.
    text: Option<Vec<u8>>,
    number: (u32, usize),
}

struct Reader<'a> {
    machine: Machine,
    fields: Vec<Field<'a>>,
    text: &'a str,
    /// What is left of the line at `span`, and the word before that.
    rest: &'a str,
    span: Span,
    word: Span,
}

impl<'a> Reader<'a> {
    fn is_at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t', ',']);
        self.rest.is_empty() || self.rest.starts_with(';')
    }

    /// The next word. Text in quotes is one, and so is a condition in brackets.
    fn next(&mut self) -> Option<&'a str> {
        let (is_at_end, rest) = (self.is_at_end(), self.rest);
        let length = match rest.as_bytes().first() {
            _ if is_at_end => Some(0),
            Some(b'"') => rest[1..].find('"').map(|it| it + 2),
            Some(b'[') => rest.find(']').map(|it| it + 1),
            _ => rest.find([' ', '\t', ',', ';']),
        };
        let start = self.span.end - rest.len() as u32;
        self.word = Span { start, end: start + length.unwrap_or(rest.len()) as u32, ..self.span };
        self.rest = &rest[self.word.range().len()..];
        (!is_at_end).then(|| &self.text[self.word.range()])
    }

    fn expected(&self, what: &str) -> Mistake {
        Mistake::Here(match &self.text[self.word.range()] {
            "" => format!("expected {what}, found the end of the line"),
            word => format!("expected {what}, found {}", quoted(word)),
        })
    }

    fn word(&mut self, what: &str) -> Result<&'a str, Mistake> {
        self.next().ok_or_else(|| self.expected(what))
    }

    /// One word or more, to the end of the line.
    fn each(
        &mut self,
        what: &str,
        take: &mut dyn FnMut(&mut Self, &'a str) -> Result<(), Mistake>,
    ) -> Result<(), Mistake> {
        loop {
            let word = self.word(what)?;
            take(self, word)?;
            if self.is_at_end() {
                return Ok(());
            }
        }
    }

    fn value(&self, word: &str, least: i64, most: i64) -> Result<i64, Mistake> {
        let number = parse_number(word).or_else(|| parse_size(word)?.get().try_into().ok());
        let expected = || self.expected(&format!("a number from {least} to ${most:X}"));
        number.filter(|it| (least..=most).contains(it)).ok_or_else(expected)
    }

    fn number(&mut self, least: i64, most: i64) -> Result<i64, Mistake> {
        let word = self.next().unwrap_or_default();
        self.value(word, least, most)
    }

    fn line(&mut self) -> Result<(), Mistake> {
        let Some(mut word) = self.next() else { return Ok(()) };
        if let Some(condition) = word.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            if !self.holds(condition)? {
                return Ok(());
            }
            word = self.next().unwrap_or_default();
        }
        match word {
            "cpu" => self.each("a CPU", &mut |this, name| {
                let beside = this.machine.source.path().parent().unwrap_or(Path::new(""));
                let path = name.contains('.').then(|| beside.join(name).to_string_lossy().into());
                this.machine.cpus.push(path.unwrap_or(name.into()));
                Ok(())
            })?,
            "outputs" => self.each("a format", &mut |this, name| {
                let output = name.parse().ok().filter(|it: &Output| it.is_image());
                let output = output.ok_or_else(|| this.expected("a format that holds an image"))?;
                this.machine.shown.outputs.push(output);
                Ok(())
            })?,
            "sizes" => self.each("a size", &mut |this, size| {
                this.machine.sizes.push(this.value(size, 1, 64 << 20)? as u64);
                Ok(())
            })?,
            "charset" => {
                let charset = self.word("a charset")?.parse();
                self.machine.charset = Some(charset.map_err(|why: crate::ParseError| why.0)?);
            }
            "fill" => self.machine.fill = Some(self.number(0, LAST_ADDRESS)? as u32),
            "visible" => self.machine.visible = Some(self.number(1, LAST_ADDRESS)? as u64),
            "field" => self.field()?,
            "region" => self.region()?,
            "reserve" => {
                let (at, size) = (self.address()?, self.number(1, LAST_ADDRESS)?);
                self.machine.reserved.push(Reserved { at, size, is_in_every_bank: false });
            }
            "bytes" => {
                let (at, mut items) = (self.address()?, Vec::new());
                self.each("a byte", &mut |this, word| this.item(word).map(|it| items.push(it)))?;
                self.add_bytes(at, items, 0);
            }
            "sys" => {
                let at = Some(self.number(0, 0xFF00)?);
                self.add_bytes(at, vec![Item::Sys], self.machine.needs_long_line.get().into());
            }
            _ => {
                let words = "cpu, charset, fill, outputs, sizes, visible, field, region, reserve";
                return Err(self.expected(&format!("one of {words}, bytes and sys")));
            }
        }
        self.next().map_or(Ok(()), |_| Err(self.expected("the end of the line")))
    }

    /// Nothing for `start`, which is wherever the image starts.
    fn address(&mut self) -> Result<Option<i64>, Mistake> {
        match self.next().unwrap_or_default() {
            "start" => Ok(None),
            word => self.value(word, 0, LAST_ADDRESS).map(Some),
        }
    }

    fn add_bytes(&mut self, at: Option<i64>, items: Vec<Item>, spare: usize) {
        let size = (items.iter().map(Item::size).sum::<usize>() + spare) as i64;
        let place = Reserved { at, size, is_in_every_bank: true };
        self.machine.reserved.push(place);
        self.machine.lines.push(Bytes { place, items, span: self.span });
    }

    fn declared(&self, name: &str) -> Result<&Field<'a>, String> {
        let field = self.fields.iter().find(|it| it.name == name);
        field.ok_or_else(|| format!("no field {} is declared above", quoted(name)))
    }

    fn holds(&self, condition: &str) -> Result<bool, Mistake> {
        for part in condition.split_whitespace() {
            let (name, wanted) =
                part.split_once('=').ok_or_else(|| self.expected("`[field=value]`"))?;
            let value = &self.declared(name)?.value;
            let is_same_number = parse_number(wanted).is_some_and(|it| it.to_string() == *value);
            if !is_same_number && !value.eq_ignore_ascii_case(wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn field(&mut self) -> Result<(), Mistake> {
        let name = self.word("the name of a field")?;
        if self.declared(name).is_ok() {
            return Err(format!("the field {} is declared twice", quoted(name)).into());
        }
        let mut field = Field { name, value: String::new(), text: None, number: (0, 1) };
        match self.next().unwrap_or_default() {
            "text" => {
                let size = self.number(1, 0x1000)? as usize;
                let text = self.machine.header.text(name, size).map_err(Mistake::Setting)?;
                let mut bytes = text.unwrap_or_default().to_vec();
                field.value = String::from_utf8_lossy(&bytes).into();
                bytes.resize(size, 0);
                field.text = Some(bytes);
            }
            "number" => {
                let least = self.number(0, LAST_ADDRESS)?;
                let (least, most) = (least as u32, self.number(least, LAST_ADDRESS)? as u32);
                let number = self.machine.header.number(name, least, most);
                let number = number.map_err(Mistake::Setting)?.unwrap_or(least);
                field.number = (number, (most | 1).ilog2() as usize / 8 + 1);
                field.value = number.to_string();
            }
            "flag" => {
                let flag = self.machine.header.flag(name).map_err(Mistake::Setting)? == Some(true);
                (field.number.0, field.value) = (flag.into(), flag.to_string());
            }
            "choice" => {
                let mut choices = Vec::new();
                self.each("a choice", &mut |_, word| {
                    choices.push(word);
                    Ok(())
                })?;
                let index = self.machine.header.choice(name, &choices);
                let index = index.map_err(Mistake::Setting)?.unwrap_or(0);
                (field.number.0, field.value) = (index as u32, choices[index].into());
            }
            _ => return Err(self.expected("`text`, `number`, `flag` or `choice`")),
        }
        self.machine.header.defaults.push((name.into(), field.value.clone()));
        self.fields.push(field);
        Ok(())
    }

    fn item(&self, word: &str) -> Result<Item, Mistake> {
        let text = word.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        Ok(match (text, word.strip_prefix('@')) {
            (Some(text), _) if text.is_ascii() && !text.is_empty() => Item::Signature(text.into()),
            (_, Some("entry")) => Item::Entry,
            (_, Some(label)) if label.is_ascii() && !label.is_empty() => Item::Label(label.into()),
            _ if word.starts_with(char::is_alphabetic) => {
                let Field { text, number, .. } = self.declared(word)?;
                text.clone().map_or(Item::Number(number.0, number.1), Item::Bytes)
            }
            _ => Item::Bytes(vec![self.value(word, 0, 255)? as u8]),
        })
    }

    fn region(&mut self) -> Result<(), Mistake> {
        let name = self.word("the name of a region")?.to_ascii_lowercase();
        if !name.is_ascii() || self.machine.regions.iter().any(|it| it.name == name) {
            return Err(self.expected("an ASCII name that no other region has"));
        }
        let (start, size) = (self.number(0, LAST_ADDRESS)?, self.number(1, LAST_ADDRESS + 1)?);
        let (mut kind, mut banks) = (RegionKind::Stored, None);
        while let Some(word) = self.next() {
            match (word, kind, &banks) {
                ("ram", RegionKind::Stored, _) => kind = RegionKind::Ram,
                ("unmapped", RegionKind::Stored, _) => kind = RegionKind::Unmapped,
                ("banks", _, None) => {
                    let first = self.number(0, 0xFFFF)?;
                    banks = Some(first as u32..=self.number(first, 0xFFFF)? as u32);
                }
                _ => return Err(self.expected("`banks`, or one of `ram` and `unmapped`")),
            }
        }
        let (load, span) = (0, self.span);
        self.machine.regions.push(Region { name, kind, start, size, banks, load, span });
        Ok(())
    }
}
