//! `.include`, `.macpack` and `.incbin`.

use std::path::{Path, PathBuf};

use super::{Assembler, Kind};
use crate::extension::units::*;

/// How deep files may nest, since a name is sought beside each.
const DEEPEST: usize = 64;

const SCREEN_CODES: &str = include_str!("packs/scrcode.mac");

/// The macro packs, which are taken if no folder has a file of their name.
const PACKS: [(&str, [&str; 2]); 6] = [
    ("apple2.mac", [include_str!("packs/apple2.mac"), SCREEN_CODES]),
    ("atari.mac", [include_str!("packs/atari.mac"), SCREEN_CODES]),
    ("cbm.mac", [include_str!("packs/cbm.mac"), SCREEN_CODES]),
    ("cpu.mac", [include_str!("packs/cpu.mac"), ""]),
    ("generic.mac", [include_str!("packs/generic.mac"), ""]),
    ("longbranch.mac", [include_str!("packs/longbranch.mac"), ""]),
];

/// Refuses what only ld65 or cl65 would take on its command line.
pub fn check_is_source(a: &Assembler, text: Span) -> Result<()> {
    let source = a.unit.object.sources.get(text.source);
    let what = match source.text().as_bytes() {
        [b'U', b'z', b'n', b'a', 0x11, 0, ..] => "object files",
        [b'n', b'a', b'U', b'z', 0x0D, 0, ..] => "libraries",
        _ if source.path().extension().is_some_and(|it| it == "c") => "sources in C",
        _ => return Ok(()),
    };
    let fault = Fault::fatal(a.unit.statement, format!("{what} are not supported"));
    Err(fault.help("list only sources in assembly language, each of which is a unit"))
}

pub fn include(a: &mut Assembler) -> Result<()> {
    let (span, name) = (a.token.span(), a.string()?);
    enter(a, &name, span)
}

pub fn macro_pack(a: &mut Assembler) -> Result<()> {
    let name = a.name()?;
    enter(a, &format!("{}.mac", a.spelling(name.name())), name.span())
}

fn enter(a: &mut Assembler, name: &str, span: Span) -> Result<()> {
    a.end_line()?;
    if a.input.files().count() > DEEPEST {
        return Err(Fault::fatal(span, format!("files nest deeper than the limit of {DEEPEST}")));
    }
    let found = a.unit.read_source(name, &folders(a.input.files().map(Source::path)));
    let text = match (found, PACKS.iter().find(|it| it.0 == name)) {
        (Err(LoadError::NotFound { .. }), Some((_, parts))) => a
            .unit
            .add_source(Source::new(PathBuf::from("romsmith").join(name), parts.concat()).into()),
        // Whatever follows would fail for want of what the file defines.
        (found, _) => found.map_err(|why| Fault::unloadable(why, span).ending_all(true))?,
    };
    a.enter_file(text)
}

pub fn include_binary(a: &mut Assembler) -> Result<()> {
    let (span, name) = (a.token.span(), a.string()?);
    // The folder of the project comes first.
    let near = folders(std::iter::once(Path::new("")).chain(a.input.files().map(Source::path)));
    let options = a.unit.options;
    let others = [&options.linking.binary_include[..], &options.include].concat();
    let bytes =
        a.unit.read_file(&name, &near, &others).map_err(|why| Fault::unloadable(why, span))?;
    let size = bytes.len() as i64;
    let start =
        if a.eat(Kind::Comma)? { a.constant_in(0, size, "an offset in this file")? } else { 0 };
    let count = if a.eat(Kind::Comma)? { a.constant()? } else { -1 };
    let left = counted(size - start, "byte");
    ensure!(count <= size - start, span, "the file has only {left} from there on, not {count}");
    let end = if count < 0 { size } else { start + count };
    a.unit.emit(&bytes[start as usize..end as usize], LineKind::Binary)
}

/// The folders of these files, each once.
fn folders<'a>(files: impl Iterator<Item = &'a Path>) -> Vec<&'a Path> {
    let mut folders = Vec::new();
    for folder in files.map(|it| it.parent().unwrap_or(it)) {
        folders.extend((!folders.contains(&folder)).then_some(folder));
    }
    folders
}
