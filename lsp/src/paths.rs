//! Files, as the protocol names them and as the system does.

use std::path::{Component, Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// The path of a `file` URI.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let path = percent_decode_str(uri.0.strip_prefix("file:")?).decode_utf8().ok()?;
    let path = path.strip_prefix("//").filter(|it| it.starts_with('/')).unwrap_or(&path);
    let has_drive = cfg!(windows) && path.starts_with('/') && path.get(2..3) == Some(":");
    Some(path[usize::from(has_drive)..].into())
}

/// The URI of a whole path. It keeps symbolic links, so that an editor stays in the user's folders.
pub fn uri(path: &Path) -> Uri {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if plain.is_symlink() => plain = identity(&plain.join(part)),
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    let text = plain.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let start = if text.starts_with('/') { "file://" } else { "file:///" };
    Uri(format!("{start}{}", percent_encode(text.as_bytes(), ESCAPED)))
}

/// The same for all paths of one file, even one that has never been saved.
pub fn identity(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.into())
}
