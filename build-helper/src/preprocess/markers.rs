//! Reads the preprocessor's output, whose markers tell the file and line of each line of text.

use std::path::PathBuf;

use romsmith::source::{Origin, Source};

use super::Run;

/// The text without the preprocessor's own lines. It knows where each of the others came from.
pub(super) fn read(output: &[u8], main: Source, run: &mut Run) -> Source {
    let (path, encoding) = (main.path().to_path_buf(), main.encoding());
    let (mut files, mut origins, mut text) = (vec![main], Vec::new(), Vec::new());
    let mut next = Origin { file: 0, line: 1 };
    for line in output.split_inclusive(|&byte| byte == b'\n') {
        if let Some((number, name)) = marker(line) {
            let path = run.mirror.inward(&name);
            let file = files.iter().position(|file| file.path() == path).unwrap_or_else(|| {
                files.push(original(path, run));
                files.len() - 1
            });
            next = Origin { file, line: number };
            continue;
        }
        if line.starts_with(b"#include") {
            let line = String::from_utf8_lossy(line);
            run.search.include(&line, files[next.file].path(), run.project);
        } else if !line.starts_with(b"#pragma") && (next.file == 0 || !line.trim_ascii().is_empty())
        {
            text.extend_from_slice(line);
            origins.push(Origin { line: next.line.max(1), ..next });
        }
        next.line = next.line.saturating_add(1);
    }
    run.search.probes(&files, run.project);
    Source::decode(path, text, encoding).made_from(files, origins)
}

/// `<built-in>` is no file, and `#line` can name one that is not there.
fn original(path: PathBuf, run: &mut Run) -> Source {
    let is_file = !path.as_os_str().as_encoded_bytes().ends_with(b">");
    let source = is_file.then(|| run.open(&path).ok()).flatten();
    source.unwrap_or_else(|| Source::new(path, String::new()))
}

/// Reads `# 12 "file" flags`. The name has C's escapes.
fn marker(line: &[u8]) -> Option<(usize, PathBuf)> {
    let rest = line.strip_prefix(b"# ")?;
    let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    let number = str::from_utf8(digits).ok()?.parse().ok()?;
    let (mut rest, mut name) = (rest.strip_prefix(b" \"")?, Vec::new());
    loop {
        let (byte, length) = match *rest {
            [] => return None,
            [b'"', ..] => {
                return Some((number, String::from_utf8_lossy(&name).into_owned().into()));
            }
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_unescaped() {
        let marker = super::marker(br#"# 12 "a \"b\\\303\251.h" 1"#);
        assert_eq!(marker, Some((12, "a \"b\\é.h".into())));
        assert_eq!(super::marker(b"# 12 monkeys"), None);
    }
}
