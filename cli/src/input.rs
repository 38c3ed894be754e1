//! Files that a subcommand reads itself.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use romsmith::Limits;
use romsmith::diagnostic::Diagnostic;
use romsmith::output::Output;
use romsmith::source::{DiskFiles, Files};
use romsmith_toolbox::read::{self, Contents};

/// What messages call standard input.
pub const STDIN: &str = "<stdin>";

/// Whether a path stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The bytes of a file or of standard input, if there are no more than `limit`.
pub fn bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    if is_dash(path) {
        stream(io::stdin(), limit).map_err(|why| format!("cannot read standard input: {why}"))
    } else {
        // Other pipes and devices are refused, but these are the ones that the caller has opened.
        let read = if path == Path::new("/dev/stdin") || path.starts_with("/dev/fd") {
            File::open(path).and_then(|pipe| stream(pipe, limit))
        } else {
            DiskFiles::default().read(path, limit)
        };
        read.map_err(|why| format!("cannot read `{}`: {why}", path.display()))
    }
    .map_err(Diagnostic::error)
}

/// What an image file holds, in the given format or else in that of its name.
pub fn image(path: &Path, format: Option<Output>) -> Result<Contents, Diagnostic> {
    // Hex records take almost three bytes for each of the image.
    let bytes = bytes(path, Limits::default().size * 4)?;
    let format = format.unwrap_or_else(|| read::format_of(path, &bytes));
    read::read(&bytes, format).map_err(|mut error| {
        error.message =
            format!("cannot read `{}` as `{format}`: {}", path.display(), error.message);
        error
    })
}

fn stream(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is longer than the limit of {limit} bytes")));
    }
    Ok(bytes)
}
