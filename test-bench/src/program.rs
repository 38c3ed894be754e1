//! An image that is ready to be tested, and the way from its cells back to the source.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use romsmith::diagnostic::Diagnostic;
use romsmith::image::{Assembly, Expansion, ExpansionKind, Line, LineKind};
use romsmith::source::{Location, Span};
use romsmith_build::Image;

use crate::layout::Layout;
use crate::names::Names;

#[derive(Debug)]
pub(crate) struct Program {
    pub name: String,
    pub assembly: Assembly,
    pub layout: Layout,
    pub names: Names,
    root: PathBuf,
    libraries: BTreeMap<String, PathBuf>,
}

impl Program {
    pub fn new(image: &Image, root: &Path) -> Result<Self, Diagnostic> {
        let Image { name, assembly, libraries, .. } = image.clone();
        if assembly.cpu.unit_bits != 8 || assembly.executable.is_some() {
            return Err(crate::cpu::not_emulated(&assembly.cpu.name));
        }
        let layout = Layout::new(&assembly)?;
        let names = Names::new(&assembly, &layout);
        Ok(Self { name, assembly, layout, names, root: root.into(), libraries })
    }

    /// The file on disk that the assembler knows by this path, if there is one.
    pub fn file(&self, path: &Path) -> Option<PathBuf> {
        let mut libraries = self.libraries.iter();
        let in_library = libraries.find_map(|it| Some(it.1.join(path.strip_prefix(it.0).ok()?)));
        Some(self.root.join(in_library.as_deref().unwrap_or(path))).filter(|it| it.is_file())
    }

    pub fn locate(&self, span: Span) -> Location {
        let mut location = self.assembly.sources.locate(span);
        // As in the messages of a build, the file of a library goes by the library's name.
        if let Ok(name) = location.path.strip_prefix("<generated>") {
            location.path = name.into();
        } else if !self.libraries.keys().any(|name| location.path.starts_with(name)) {
            location.path = self.file(&location.path).unwrap_or(location.path);
        }
        location
    }

    pub fn line_at(&self, cell: usize) -> Option<&Line> {
        self.layout.line_at(&self.assembly, cell)
    }

    /// The name and the call of each macro that a line is in, the innermost first.
    pub fn macros_around(&self, line: &Line) -> impl Iterator<Item = (&str, &Expansion)> {
        let expansion = |index: u32| &self.assembly.expansions[index as usize];
        let all = std::iter::successors(Some(expansion(line.expansion)), move |it| {
            it.parent.map(expansion)
        });
        all.filter_map(|it| match &it.kind {
            ExpansionKind::Macro(name) => Some((name.as_str(), it)),
            _ => None,
        })
    }

    /// The stored bytes that must be copied to RAM for a label to be there, with their addresses.
    pub fn copied_with(&self, label: &str) -> Vec<(u64, &[u8])> {
        let (assembly, Some(label)) = (&self.assembly, self.symbol(label)) else {
            return Vec::new();
        };
        if let Some(index) = label.segment {
            let segment = Some(&assembly.segments[index]).filter(|_| self.layout.is_copied(index));
            return segment.map(|it| (it.run, &it.bytes[..])).into_iter().collect();
        }
        // The `LOAD` of rgbds is no segment, and shows only in the addresses of its lines.
        let mut there = self.instructions().filter(|it| it.0.run as i64 == label.value);
        let (Some((first, _)), None) = (there.next(), there.next()) else { return Vec::new() };
        let block = |line: &Line| (line.section, line.run.wrapping_sub(line.load));
        let lines = assembly.lines.iter().filter(|it| block(it) == block(first));
        lines.map(|it| (it.run, assembly.bytes(it))).collect()
    }

    /// Each instruction in the image, with its first cell.
    pub fn instructions(&self) -> impl Iterator<Item = (&Line, usize)> {
        let lines = self.assembly.lines.iter().filter(|it| matches!(it.kind, LineKind::Code(_)));
        lines.filter_map(|line| Some((line, self.layout.cell_of_line(&self.assembly, line)?)))
    }
}
