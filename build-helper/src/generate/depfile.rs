//! A rule that tells Make and Ninja what outputs depend on.

use std::path::{Path, PathBuf};

use romsmith::diagnostic::Diagnostic;

use crate::Error;
use crate::disk::Aliases;

/// An input that the two tools cannot both read back is named by one of the `aliases`.
pub(crate) fn depfile(
    outputs: &[PathBuf],
    inputs: &[PathBuf],
    aliases: Option<&mut Aliases>,
) -> Result<Vec<u8>, Error> {
    let mut aliases = aliases.filter(|aliases| is_plain(aliases.folder()));
    let mut rule = Vec::new();
    for (index, output) in outputs.iter().enumerate() {
        rule.extend((index > 0).then_some(b' '));
        // Make keeps a pattern that matches nothing as it is, and only that spelling suits Ninja.
        let is_mistaken = output.to_str().filter(|name| name.contains('[')).is_some_and(|name| {
            glob::glob(name)
                .is_ok_and(|mut matches| matches.any(|it| it.is_ok_and(|it| it != *output)))
        });
        rule.extend(escaped(output, if is_mistaken { b" #:[" } else { b" #:" })?);
    }
    rule.push(b':');
    // A rule for each input lets Make go on when one has been deleted.
    let mut phony = Vec::new();
    for input in inputs {
        let alias = aliases.as_mut().filter(|_| !is_plain(input)).and_then(|it| it.link(input));
        // With no alias, `\[` makes Ninja build too often, where `[` would make Make miss an edit.
        let name = escaped(alias.as_ref().unwrap_or(input), b" #:[")?;
        rule.extend([b" \\\n  ", &name[..]].concat());
        phony.extend([b"\n", &name[..], b":\n"].concat());
    }
    Ok([rule, b"\n".into(), phony].concat())
}

/// Whether one spelling serves both tools. Make expands `[1]` and a first `~`, and takes `a(b)` for a
/// member of an archive. Ninja keeps the `\` of `\[`, and 1.11 ends a name at `'`, `"` or `&`.
fn is_plain(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_usual = |byte: &u8| {
        byte.is_ascii_alphanumeric() || !byte.is_ascii() || b" !#$()+,-./:@_{}~".contains(byte)
    };
    bytes.iter().all(is_usual) && !matches!(bytes, [b'~', ..] | [.., b')' | b':' | b' '])
}

/// The path as a word, with `\` before the `special` bytes; an error if it would change the rule.
fn escaped(path: &Path, special: &[u8]) -> Result<Vec<u8>, Error> {
    let mut word = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\\' if cfg!(windows) => word.push(b'/'),
            _ if special.contains(&byte) => word.extend([b'\\', byte]),
            b'$' => word.extend(b"$$"),
            ..b' ' | b'\\' | b';' | b'=' | b'|' | b'%' | b'*' | b'?' => {
                let message =
                    format!("a depfile cannot name {path:?}, which holds {:?}", byte as char);
                return Err(Diagnostic::error(message).help("rename the file").into());
            }
            _ => word.push(byte),
        }
    }
    Ok(word)
}
