//! A finished image, and the line that sums it up.

use std::fmt;
use std::path::PathBuf;

use romsmith::image::Assembly;

/// An address limit from here on is the width of a number, and says nothing of a machine's memory.
const UNBOUNDED: u64 = i32::MAX as u64;

/// An image that was built. `Display` gives one line: its range, space used and free, and outputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    /// Its name in the manifest.
    pub name: String,
    /// Its bytes and symbols, without any padding.
    pub assembly: Assembly,
    /// The `size` setting.
    pub size: Option<u64>,
    /// The files that hold it, whether they had to be rewritten or not.
    pub outputs: Vec<PathBuf>,
}

/// A number of what the CPU's addresses count, such as `2 bytes`.
pub(crate) fn units(count: u64, assembly: &Assembly) -> String {
    let unit = if assembly.cpu.unit_bits == 8 { "byte" } else { "word" };
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let range = self.assembly.range();
        write!(f, "{}: ", self.name)?;
        if range.is_empty() {
            write!(f, "empty")?;
        } else {
            let used: u64 = self.assembly.segments.iter().map(|segment| segment.size).sum();
            let units = units(used, &self.assembly);
            write!(f, "${:04X}-${:04X}, {units} used", range.start, range.end - 1)?;
            let memory = Some(self.assembly.cpu.address_limit).filter(|&it| it < UNBOUNDED);
            if let Some(room) = self.size.or(memory)
                && let Some(free) = room.checked_sub(used)
            {
                write!(f, ", {free} free of {room}")?;
            }
        }
        // The folder is shown once.
        let mut folder = None;
        for (index, path) in self.outputs.iter().enumerate() {
            let short = path.file_name().filter(|_| path.parent() == folder);
            let shown = short.unwrap_or(path.as_os_str()).display();
            write!(f, "{} {shown}", if index == 0 { " ->" } else { "," })?;
            folder = path.parent();
        }
        Ok(())
    }
}
