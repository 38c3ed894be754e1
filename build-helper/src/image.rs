//! A finished image, and the line that sums it up.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use romsmith::image::Assembly;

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
    /// The folder of each library that it can include from, starting at [`Report::root`](crate::Report::root).
    pub libraries: BTreeMap<String, PathBuf>,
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
            write!(f, "${:04X}-${:04X}", range.start, range.end - 1)?;
            // The banks of a region are added up, to keep to one line.
            for banks in self.assembly.usage.chunk_by(|one, other| one.region == other.region) {
                let (used, size) =
                    banks.iter().fold((0, 0), |(used, size), it| (used + it.used, size + it.size));
                match &banks[0].region {
                    Some(name) => write!(f, "; {name}: {used} used, {} free", size - used)?,
                    None if size == used && self.size.is_none() => {
                        write!(f, ", {} used", units(used, &self.assembly))?
                    }
                    None => write!(
                        f,
                        ", {} used, {} free of {size}",
                        units(used, &self.assembly),
                        size - used
                    )?,
                }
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
