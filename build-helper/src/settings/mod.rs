//! The settings, declared once for the manifest, the builder and the command line.

mod table;
mod value;

use std::ffi::OsStr;
use std::path::PathBuf;

use romsmith::Options;
use romsmith::diagnostic::{Diagnostic, nearest};
use romsmith::output::{Output, OutputOptions};
pub use table::SETTINGS;
pub use value::{Given, Place, Value};

use crate::Error;
use crate::messages::Messages;

/// The declaration of one setting.
#[derive(Debug)]
pub struct Setting {
    /// The key in a manifest, and the long option of the command.
    pub name: &'static str,
    /// What it takes.
    pub kind: Kind,
    /// Its meaning, in one line.
    pub help: &'static str,
    store: fn(&mut Settings, &Given) -> Result<(), Error>,
}

/// What a [`Setting`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// True or false.
    Flag,
    /// An integer, or text that spells one.
    Number,
    /// A name or other text.
    Text,
    /// A list of names.
    Names,
    /// A list of paths.
    Paths,
    /// The path of a file.
    File,
    /// A list of such paths.
    Files,
    /// Names with values; as text, `NAME` or `NAME=VALUE`.
    Table,
    /// A list of names, or names with folders; as text, `NAME` or `NAME=FOLDER`.
    Libraries,
    /// Paths with settings; as text, `FILE:cpu=NAME` or `FILE:defines.NAME=VALUE`.
    Units,
}

impl Setting {
    /// Checks a value as a command line gives it: for a list or a table, one item.
    pub fn check(&self, text: &OsStr) -> Result<(), Error> {
        (self.store)(&mut Settings::default(), &self.read(text))
    }

    /// The value that a word on a command line stands for.
    pub(crate) fn read(&self, text: &OsStr) -> Given {
        match (self.kind, text.to_str()) {
            (Kind::Flag, Some(word @ ("true" | "false"))) => Value::Flag(word == "true").into(),
            (Kind::Table, Some(entry)) => read_entry(entry),
            (Kind::Units, Some(entry)) => {
                match (entry.split_once(":defines."), entry.split_once(":cpu=")) {
                    (Some((path, define)), _) => table(path, table("defines", read_entry(define))),
                    (_, Some((path, cpu))) => table(path, table("cpu", Given::from_text(cpu))),
                    _ => Given::from_text(entry),
                }
            }
            (Kind::Libraries, Some(entry)) => match entry.split_once('=') {
                Some((name, folder)) => table(name, Given::from_text(folder)),
                None => Given::from_text(entry),
            },
            _ => Given::from_text(text),
        }
    }

    pub(crate) fn find(key: &str, place: &Place) -> Result<&'static Setting, Error> {
        SETTINGS.iter().find(|setting| setting.name == key).ok_or_else(|| {
            let mut names: Vec<_> = SETTINGS.iter().map(|setting| setting.name).collect();
            names.extend(["image", "test"]);
            let help = match nearest(key, names.iter().copied()) {
                Some(name) if name == key => {
                    format!("`[{key}.NAME]` is a table at the top of a manifest")
                }
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("the keys are {}", names.join(", ")),
            };
            place.error(format!("unknown key `{key}`")).help(help).into()
        })
    }
}

fn table(key: &str, value: Given) -> Given {
    Value::Table(vec![(Given::from_text(key), value)]).into()
}

/// `NAME` or `NAME=VALUE`.
fn read_entry(entry: &str) -> Given {
    match entry.split_once('=') {
        Some((name, value)) => table(name.trim(), Given::from_text(value)),
        None => table(entry.trim(), Value::Absent.into()),
    }
}

/// The settings that were given in one place, such as one table of the manifest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layer(pub Vec<(&'static Setting, Given)>);

impl Layer {
    /// Gives a setting a value. Within a layer, the items of a list add up.
    pub fn add(&mut self, setting: &'static Setting, given: Given) {
        let is_list =
            matches!(setting.kind, Kind::Names | Kind::Paths | Kind::Files | Kind::Libraries);
        match self.0.iter_mut().find(|(earlier, _)| is_list && earlier.name == setting.name) {
            Some((_, Given { value: Value::List(items), .. })) => {
                items.extend_from_slice(given.items());
            }
            Some((_, one)) => *one = Value::List([one.items(), given.items()].concat()).into(),
            None => self.0.push((setting, given)),
        }
    }
}

/// The defaults for every image, and the settings of each named one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layers {
    pub top: Layer,
    pub images: Vec<(String, Place, Layer)>,
    pub tests: Option<Given>,
}

/// An entry of `libraries`.
#[derive(Clone, Debug)]
pub(crate) struct Library {
    pub name: String,
    /// Nothing for a crate, which Cargo finds.
    pub folder: Option<PathBuf>,
    pub place: Place,
}

/// The settings of one image.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub options: Options,
    pub output_options: OutputOptions,
    pub sources: Option<Vec<(PathBuf, Place)>>,
    pub each: bool,
    pub size: Option<u64>,
    pub pad: bool,
    pub outputs: Option<Vec<(Output, Place)>>,
    pub include: Vec<(PathBuf, Place)>,
    pub libraries: Vec<Library>,
    pub uses: Vec<(String, Place)>,
    pub preprocess: Option<bool>,
    pub link: bool,
    /// Everything that went into the fields above, oldest first, for messages to point at.
    given: Layer,
}

impl Settings {
    pub fn apply(&mut self, layer: &Layer, messages: &mut Messages) {
        for (setting, given) in &layer.0 {
            messages.keep((setting.store)(self, given));
            self.given.0.push((setting, given.clone()));
        }
    }

    /// The value that a setting last got.
    pub fn given(&self, key: &str) -> Option<&Given> {
        self.given.0.iter().rfind(|(setting, _)| setting.name == key).map(|(_, given)| given)
    }

    /// Where a setting got its value.
    pub fn place(&self, key: &str) -> Place {
        self.given(key).map(|given| given.place.clone()).unwrap_or_default()
    }

    /// The assembler knows of no manifest, so its message about a setting has no place. It gets
    /// that of the setting whose key or value it quotes.
    pub fn locate(&self, diagnostic: &mut Diagnostic) {
        if diagnostic.location.is_some() {
            return;
        }
        let quotes = |word: &str| diagnostic.message.contains(&format!("`{word}`"));
        let meant = self.given.0.iter().rfind(|(setting, given)| {
            quotes(setting.name) || given.text().is_ok_and(|text| quotes(&text))
        });
        diagnostic.location = meant.and_then(|(_, given)| given.place.location());
    }
}
