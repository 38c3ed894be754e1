//! Machines: what a `.machine` file says, and how that completes an image.

mod boot;
mod gameboy;
mod read;

use std::cell::Cell;
use std::path::Path;

pub(crate) use boot::Facts;

use crate::Options;
use crate::diagnostic::{Diagnostic, nearest};
use crate::image::{self, Header};
use crate::layout::{Region, Reserved};
use crate::source::{Encoding, Loader, Source, Span};

macro_rules! built_in {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../machines/", $name, ".machine")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] =
    built_in!("mz700" "pc8801" "zx48" "msx" "sms" "gameboy" "nes" "c64" "c64-cartridge");

/// The name of each built-in machine, and the text of its file, whose first line describes it.
pub fn built_in() -> &'static [(&'static str, &'static str)] {
    BUILT_IN
}

/// The lines of a machine's file that hold for the `header` setting. Its spans have no source yet.
pub(crate) struct Machine {
    pub source: Source,
    shown: image::Machine,
    header: Header,
    /// The default, then the others whose code runs on it.
    cpus: Vec<String>,
    charset: Option<Encoding>,
    fill: Option<u32>,
    /// The lengths that the image may have, if not any.
    sizes: Vec<u64>,
    /// How much of the image the CPU sees at first, if not all.
    visible: Option<u64>,
    size_limit: u64,
    pub regions: Vec<Region>,
    pub reserved: Vec<Reserved>,
    lines: Vec<Bytes>,
    /// Set when the entry turns out to have more digits than the `SYS` line has room for.
    pub needs_long_line: Cell<bool>,
}

/// Bytes that the machine puts where the source has none.
struct Bytes {
    place: Reserved,
    items: Vec<Item>,
    span: Span,
}

enum Item {
    Bytes(Vec<u8>),
    /// Text by which a header of the source's own is known.
    Signature(Vec<u8>),
    /// A value, and its length in bytes.
    Number(u32, usize),
    Entry,
    /// The address of a label, or else the entry.
    Label(String),
    /// A line of Commodore BASIC that calls the entry.
    Sys,
}

impl Item {
    fn size(&self) -> usize {
        match self {
            Self::Bytes(bytes) | Self::Signature(bytes) => bytes.len(),
            Self::Number(_, size) => *size,
            Self::Entry | Self::Label(_) => 2,
            Self::Sys => 12,
        }
    }
}

impl Machine {
    /// The machine of this name, or in this file.
    pub fn open(
        name: &str,
        options: &Options,
        has_long_line: bool,
        loader: &mut Loader,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (name, source) = match BUILT_IN.iter().find(|it| it.0.eq_ignore_ascii_case(name)) {
            Some(&(name, text)) => {
                (name, Source::new(format!("{name}.machine").into(), text.into()))
            }
            None if name.contains('.') => {
                let source = loader.open(Path::new(name));
                (name, source.map_err(|why| vec![Diagnostic::error(why.to_string())])?)
            }
            None => return Err(vec![unknown(name)]),
        };
        read::read(name, source, options, has_long_line).map_err(|error| vec![error])
    }

    /// The options, with the machine's defaults.
    pub fn defaults(&self, options: &Options) -> Options {
        let mut options = options.clone();
        options.cpu = options.cpu.or(self.cpus.first().cloned());
        (options.charset, options.fill) =
            (options.charset.or(self.charset), options.fill.or(self.fill));
        options
    }

    /// The names of the labels that its vectors point at.
    pub fn labels(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for item in self.lines.iter().flat_map(|it| &it.items) {
            if let Item::Label(name) = item {
                names.push(name.as_str());
            }
        }
        names
    }
}

fn unknown(name: &str) -> Diagnostic {
    let names: Vec<&str> = BUILT_IN.iter().map(|it| it.0).collect();
    let help = match nearest(name, names.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("give the path of a `.machine` file, or one of: {}", names.join(", ")),
    };
    Diagnostic::error(format!("unknown machine `{name}`")).help(help)
}
