//! A rule that tells Make and Ninja what outputs depend on.

use std::path::{Path, PathBuf};

use romsmith::diagnostic::Diagnostic;

use crate::Error;

pub(crate) fn depfile(outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<Vec<u8>, Error> {
    let mut rule = Vec::new();
    if outputs.is_empty() {
        return Ok(rule);
    }
    for (index, output) in outputs.iter().enumerate() {
        rule.extend((index > 0).then_some(b' '));
        rule.extend(escaped(output)?);
    }
    rule.push(b':');
    // A rule for each input lets Make go on when one has been deleted.
    let mut phony = Vec::new();
    for input in inputs {
        let name = escaped(input)?;
        rule.extend([b" \\\n  ", &name[..]].concat());
        phony.extend([b"\n", &name[..], b":\n"].concat());
    }
    Ok([rule, b"\n".into(), phony].concat())
}

/// The path as a word that both tools read back, or an error if it would become part of a rule.
fn escaped(path: &Path) -> Result<Vec<u8>, Error> {
    let mut word = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\\' if cfg!(windows) => word.push(b'/'),
            b' ' | b'#' | b':' => word.extend([b'\\', byte]),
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
