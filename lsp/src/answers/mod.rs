//! The answers to requests, one file for each kind.

mod colours;
mod completion;
mod hints;
mod hover;
mod navigation;
mod outline;
mod rename;
mod strays;

pub use colours::{colours, legend};
pub use completion::completion;
pub use hints::hints;
pub use hover::hover;
pub use navigation::{definition, references};
pub use outline::{flat_outline, outline, search};
pub use rename::{prepare_rename, rename};

use lsp_server::ErrorCode;
use lsp_types::{Location, Position, Range};
use romsmith::image::{Assembly, Vocabulary};

use crate::index::{File, Index, Mention, Place};
use crate::paths;
use crate::positions::line_around;
use crate::project::{Project, Stale};
use crate::workspace::Workspace;

/// Why a request has no answer.
pub struct Refusal(pub ErrorCode, pub String);

impl From<Stale> for Refusal {
    fn from(_: Stale) -> Self {
        Self(ErrorCode::ContentModified, "the text has changed".into())
    }
}

/// The file that a request is about, in its project.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub project: &'a Project,
    pub index: &'a Index,
    pub file: &'a File,
}

impl View<'_> {
    pub fn offset(&self, position: Position) -> usize {
        self.workspace.units.offset(&self.file.source, position)
    }

    fn range(&self, range: std::ops::Range<usize>) -> Range {
        self.workspace.units.range(&self.file.source, range)
    }

    fn location(&self, place: Place) -> Option<Location> {
        location(self.workspace, self.index, place)
    }

    fn vocabulary(&self) -> &Vocabulary {
        &self.index.images[self.file.image].vocabulary
    }

    /// All that the word under a cursor stands for. In a macro, that can differ from call to call.
    fn mentions_at(&self, offset: usize) -> Vec<Mention> {
        let line = line_around(&self.file.source, offset);
        // A name that substitution has made may have no narrower place than its line.
        let is_word = |it: &Mention| !self.index.text(it.place).contains([' ', '\t']);
        let near = self.file.mentions_in(line.start..offset + 1).iter().copied();
        let near = near.filter(|it| it.place.touches(offset) && is_word(it));
        let Some(place) = near.clone().next_back().map(|it| it.place) else { return Vec::new() };
        near.filter(|it| it.place == place).collect()
    }
}

/// Nothing for a file that an editor cannot open.
fn location(workspace: &Workspace, index: &Index, place: Place) -> Option<Location> {
    let file = Some(&index.files[place.file]).filter(|it| it.is_real)?;
    let open = workspace.documents.get(&file.identity).map(|it| it.uri.clone());
    let uri = open.unwrap_or_else(|| paths::uri(&file.path));
    Some(Location::new(uri, workspace.units.range(&file.source, place.range())))
}

/// A number of what the CPU's addresses count, such as `2 bytes`.
fn size(count: u64, assembly: &Assembly) -> String {
    let unit = if assembly.cpu.unit_bits == 8 { "byte" } else { "word" };
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

/// `7 cycles`, or `7-12 cycles`.
fn cycles(least: u64, most: u64) -> String {
    match (least, most) {
        (1, 1) => "1 cycle".into(),
        _ if least == most => format!("{least} cycles"),
        _ => format!("{least}-{most} cycles"),
    }
}
