//! Every setting: its name, its meaning, and where its value goes.

use std::path::PathBuf;

use romsmith::source::Encoding;
use romsmith::{Define, Entry};

use super::{Given, Kind, Library, Setting, Settings, Value};
use crate::Error;
use crate::inputs::plain;

const ADDRESS: &str = "an address such as 0x1200, \"1200h\" or \"$1200\"";

macro_rules! setting {
    ($name:literal, $kind:ident, $help:literal, |$settings:ident, $given:ident| $store:expr) => {
        Setting {
            name: $name,
            kind: Kind::$kind,
            help: $help,
            store: |$settings, $given| {
                $store;
                Ok(())
            },
        }
    };
}

/// Every setting, in the order of the manual.
#[rustfmt::skip]
pub static SETTINGS: &[Setting] = &[
    setting!("machine", Text, "A built-in machine, or the path of a .machine file",
        |s, v| s.options.machine = Some(name_or_path(v)?)),
    setting!("header", Table, "Fields of the machine's header",
        |s, v| header(s, v)?),
    setting!("cpu", Text, "A built-in CPU, or the path of a .cpu or .axx file",
        |s, v| s.options.cpu = Some(name_or_path(v)?)),
    setting!("syntax", Text, "The syntax of the sources",
        |s, v| s.options.syntax = Some(v.parse()?)),
    setting!("sources", Paths, "Files, folders or globs, assembled as one in this order",
        |s, v| s.sources = Some(v.each(Given::path)?)),
    setting!("each", Flag, "Make one image of each source, named by its stem",
        |s, v| s.each = v.flag()?),
    setting!("org", Number, "The address of code before any ORG",
        |s, v| (s.options.org, s.options.has_org) = (v.unsigned(ADDRESS)?, true)),
    setting!("fill", Number, "The value of gaps and reserved space",
        |s, v| s.options.fill = Some(v.unsigned("a value such as 0xFF")?)),
    setting!("size", Number, "The most that the image may hold",
        |s, v| s.size = Some(v.size()?)),
    setting!("pad", Flag, "Fill the image up to its size, or to the end of its last bank",
        |s, v| s.pad = v.flag()?),
    setting!("outputs", Names, "The formats to write, each as NAME.EXTENSION",
        |s, v| s.outputs = Some(v.each(Given::parse)?)),
    setting!("split", Text, "Also cut the raw image into parts (8K) or byte lanes (lanes=2)",
        |s, v| s.output_options.split = Some(v.parse()?)),
    setting!("debug", Flag, "Put DWARF line tables into the ELF",
        |s, v| s.output_options.debug = v.flag()?),
    setting!("entry", Text, "The entry address, or the symbol that has it",
        |s, v| s.options.entry = Some(entry(v)?)),
    setting!("load-name", Text, "The name on tape",
        |s, v| s.output_options.load_name = Some(v.text()?)),
    setting!("wav-machine", Text, "The machine that tape audio is for",
        |s, v| s.output_options.wav_machine = v.parse()?),
    setting!("wav-invert", Flag, "Invert the polarity of tape audio",
        |s, v| s.output_options.wav_invert = v.flag()?),
    setting!("include", Paths, "Folders to search for included files",
        |s, v| s.include.splice(0..0, v.each(Given::path)?)),
    setting!("libraries", Libraries, "Crates or named folders, whose files are included as NAME/FILE",
        |s, v| libraries(s, v)?),
    setting!("defines", Table, "Constants that are defined before the first line",
        |s, v| define(&mut s.options.defines, v)?),
    setting!("encoding", Text, "The encoding of the source files",
        |s, v| s.options.encoding = Some(v.parse()?)),
    setting!("charset", Text, "The encoding of strings in the image",
        |s, v| s.options.charset = Some(charset(v)?)),
    setting!("auto-proc", Flag, "Let each plain label open a scope for local labels",
        |s, v| s.options.auto_proc = v.flag()?),
    setting!("prelude", Files, "Files that each unit of rgbds or ca65 reads first",
        |s, v| s.options.linking.prelude = paths(v)?),
    setting!("link-script", File, "The link script of rgblink, or the configuration of ld65",
        |s, v| s.options.linking.script = Some(v.path()?)),
    setting!("link-defines", Table, "Numbers that the linker exports to all units",
        |s, v| link_define(&mut s.options.linking.defines, v)?),
    setting!("units", Units, "The CPU and the constants of single units, by their sources",
        |s, v| units(s, v)?),
    setting!("binary-include", Paths, "Folders to search for the binary files of ca65",
        |s, v| s.options.linking.binary_include.splice(0..0, paths(v)?)),
    setting!("target", Text, "The machine whose symbols and character set ca65 starts with",
        |s, v| s.options.linking.target = Some(v.text()?)),
    setting!("syntax-features", Names, "What ca65's --feature turns on",
        |s, v| s.options.linking.features = names(v)?),
    setting!("fixed-point", Number, "The bits after the point of a number in rgbds (-Q)",
        |s, v| s.options.linking.fixed_point = Some(v.unsigned("1 to 31")?)),
    setting!("space-fill", Number, "The value of DS in ROM in rgbds (-p)",
        |s, v| s.options.linking.space_fill = Some(v.unsigned("a value such as 0xFF")?)),
    setting!("export-all", Flag, "Export every label in rgbds (-E)",
        |s, v| s.options.linking.export_all = v.flag()?),
    setting!("tiny-rom", Flag, "Link one bank of 32K in rgbds (-t)",
        |s, v| s.options.linking.tiny_rom = v.flag()?),
    setting!("trim", Flag, "Link one bank that ends with its last section in rgbds (-x)",
        |s, v| s.options.linking.trim = v.flag()?),
    setting!("one-wram-bank", Flag, "Link work RAM as one bank in rgbds (-w)",
        |s, v| s.options.linking.one_wram_bank = v.flag()?),
    setting!("dmg", Flag, "Link work RAM and video RAM without banks in rgbds (-d)",
        |s, v| s.options.linking.dmg = v.flag()?),
    setting!("deny", Names, "Warnings that are errors; `warnings` stands for all",
        |s, v| s.options.warnings.deny = names(v)?),
    setting!("allow", Names, "Warnings that are dropped; `warnings` stands for all",
        |s, v| s.options.warnings.allow = names(v)?),
    setting!("uses", Names, "Images built first, whose outputs and symbols this one reads",
        |s, v| s.uses = v.each(Given::text)?),
    setting!("preprocess", Flag, "Run the C preprocessor first, as is done for .S files",
        |s, v| s.preprocess = Some(v.flag()?)),
    setting!("link", Flag, "Write a C header, and link the image into the crate",
        |s, v| s.link = v.flag()?),
    setting!("max-work", Number, "The steps after which assembly is given up",
        |s, v| s.options.limits.work = v.unsigned("a number of steps")?),
    setting!("max-size", Number, "The most bytes in the image and in any file that is read",
        |s, v| s.options.limits.size = v.size()?),
];

fn name_or_path(given: &Given) -> Result<String, Error> {
    let name = given.text()?;
    Ok(if name.contains('.') { given.path()?.to_string_lossy().into() } else { name.trim().into() })
}

fn header(settings: &mut Settings, table: &Given) -> Result<(), Error> {
    for (key, given) in table.entries("a table such as `{ title = \"DEMO\" }`")? {
        let value = match given.value {
            Value::Absent => true.to_string(),
            Value::Flag(flag) => flag.to_string(),
            _ => given.text()?,
        };
        settings.options.header.push((key.text()?, value));
    }
    Ok(())
}

fn entry(given: &Given) -> Result<Entry, Error> {
    let text = given.text()?;
    if text.trim().starts_with(|first: char| first.is_ascii_digit() || "$%-".contains(first)) {
        return Ok(Entry::Address(given.unsigned(ADDRESS)?));
    }
    Ok(Entry::Symbol(text.trim().into()))
}

fn charset(given: &Given) -> Result<Encoding, Error> {
    let charset: Encoding = given.parse()?;
    if !charset.can_encode() {
        return Err(given.place.error(format!("{charset} can be read but not written")).into());
    }
    Ok(charset)
}

fn names(given: &Given) -> Result<Vec<String>, Error> {
    given.items().iter().map(Given::text).collect()
}

fn paths(given: &Given) -> Result<Vec<PathBuf>, Error> {
    given.items().iter().map(Given::path).collect()
}

fn libraries(settings: &mut Settings, list: &Given) -> Result<(), Error> {
    let library = |key: &Given, folder| {
        let name = key.text()?;
        if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || "_-".contains(it)) {
            let error = key.place.error(format!("{name:?} cannot be the name of a library"));
            let help = "name a crate, or give a folder a name: `{ math = \"../math\" }`";
            return Err(Error::from(error.help(help)));
        }
        Ok(Library { name, folder, place: key.place.clone() })
    };
    let mut added = Vec::new();
    for item in list.items() {
        let Value::Table(entries) = &item.value else {
            added.push(library(item, None)?);
            continue;
        };
        for (name, folder) in entries {
            added.push(library(name, Some(folder.path()?))?);
        }
    }
    settings.libraries.retain(|earlier| added.iter().all(|it| it.name != earlier.name));
    settings.libraries.append(&mut added);
    Ok(())
}

fn units(settings: &mut Settings, table: &Given) -> Result<(), Error> {
    let example = "a table such as `{ \"a.s\" = { cpu = \"65816\" } }`, or `a.s:cpu=65816`";
    for (path, own) in table.entries(example)? {
        let unit = settings.options.linking.units.entry(plain(&path.path()?)).or_default();
        for (key, given) in own.entries("a table with `cpu` or `defines`")? {
            match key.text()?.as_str() {
                "cpu" => unit.cpu = Some(name_or_path(given)?),
                "defines" => define(&mut unit.defines, given)?,
                _ => return Err(key.expected("`cpu` or `defines`")),
            }
        }
    }
    Ok(())
}

fn link_define(defines: &mut Vec<(String, i64)>, table: &Given) -> Result<(), Error> {
    for (key, given) in table.entries("a table such as `{ STACK = 0x800 }`")? {
        let name = constant_name(key)?;
        defines.retain(|(earlier, _)| *earlier != name);
        defines.push((name, given.integer().ok_or_else(|| given.expected("an integer"))?));
    }
    Ok(())
}

fn constant_name(key: &Given) -> Result<String, Error> {
    let name = key.text()?;
    let is_name = !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|it| it.is_alphanumeric() || "_?.@".contains(it));
    if name.is_empty() || !is_name {
        return Err(key.expected("the name of a constant"));
    }
    Ok(name)
}

fn define(defines: &mut Vec<(String, Define)>, table: &Given) -> Result<(), Error> {
    for (key, given) in table.entries("a table such as `{ SPEED = 9 }`")? {
        let name = constant_name(key)?;
        let value = match (&given.value, given.integer()) {
            (Value::Absent, _) => Define::Bare,
            (Value::Flag(flag), _) => Define::Number((*flag).into()),
            (_, Some(number)) => Define::Written(number, given.text()?),
            (Value::Text(_), _) => Define::Text(text_constant(given)?),
            _ => return Err(given.expected("an integer, text, `true` or `false`")),
        };
        defines.retain(|(earlier, _)| *earlier != name);
        defines.push((name, value));
    }
    Ok(())
}

/// A slip in a number must not become text, which `DB` would take without a word.
fn text_constant(given: &Given) -> Result<String, Error> {
    let text = given.text()?;
    if let Some(quoted) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        return Ok(quoted.into());
    }
    let rest = text.strip_prefix(|first: char| first.is_ascii_digit() || first == '$');
    if rest.is_some_and(|rest| rest.chars().all(|it| it.is_ascii_alphanumeric())) {
        let error = given.place.error(format!("`{text}` is no number"));
        return Err(error.help(format!("for text, write '\"{text}\"'")).into());
    }
    Ok(text)
}
