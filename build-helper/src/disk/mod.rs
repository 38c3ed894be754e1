//! Puts outputs on the disk without ever harming an input or half-writing a file.

mod aliases;
mod clash;
mod delivery;
mod ledger;
mod lock;
mod temporary;
mod write;

use std::fs;
use std::path::{Component, Path, PathBuf};

pub(crate) use aliases::Aliases;
pub(crate) use clash::real;
pub(crate) use delivery::Delivery;
pub(crate) use ledger::Owner;
use romsmith::diagnostic::Diagnostic;
use romsmith::source::Location;
pub(crate) use temporary::ScratchFolder;
pub(crate) use write::set_modified;

use crate::inputs::MOST_LINKS;

/// Where an output goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// Below the output folder, where it is left alone if it has not changed.
    InFolder(PathBuf),
    /// Where the user says. It always gets a new date, as a rule in a makefile expects.
    Named(PathBuf),
    Stdout,
}

impl Target {
    /// The path as it was given.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::InFolder(path) | Self::Named(path) => Some(path),
            Self::Stdout => None,
        }
    }

    /// The path from the current folder.
    pub fn resolve(&self, out_dir: &Path) -> Option<PathBuf> {
        match self {
            Self::InFolder(name) => Some(out_dir.join(name)),
            _ => self.path().map(Into::into),
        }
    }

    /// The user's own link is followed. One in the output folder is replaced, wherever it leads.
    fn destination(&self, out_dir: &Path) -> Destination {
        match self {
            Self::Stdout => Destination::Stream(None),
            Self::InFolder(name) => {
                Destination::File { path: out_dir.join(name), folder: out_dir.into() }
            }
            Self::Named(given) => {
                let mut path = given.clone();
                for _ in 0..MOST_LINKS {
                    let Ok(target) = fs::read_link(&path) else { break };
                    path = folder_of(&path).join(target);
                }
                if given.exists() && !path.is_file() && !path.is_dir() {
                    return Destination::Stream(Some(given.clone()));
                }
                Destination::File { folder: folder_of(&path).into(), path }
            }
        }
    }

    /// The same with `label` before the extension.
    pub fn labelled(&self, label: &str) -> Option<Self> {
        let mut target = self.clone();
        let (Self::InFolder(path) | Self::Named(path)) = &mut target else { return None };
        let mut name = path.file_stem()?.to_os_string();
        for part in [Some(label.as_ref()), path.extension()].into_iter().flatten() {
            name.push(".");
            name.push(part);
        }
        path.set_file_name(name);
        Some(target)
    }
}

/// What a [`Target`] is on the disk.
enum Destination {
    /// `folder` is the one that is locked for it, and takes its temporary files.
    File { path: PathBuf, folder: PathBuf },
    /// A device or a pipe, which cannot be replaced; with no path, standard output.
    Stream(Option<PathBuf>),
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// What gave a [`File`] its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Settings,
    /// `split`, from the output at this path.
    PartOf(PathBuf),
    /// A directive such as `SAVEBIN`.
    Source,
}

/// When a [`File`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Only together with every other output of the build.
    Product,
    /// Also when its image cannot be, since it helps to see why.
    Report,
}

/// An output that is still in memory.
#[derive(Clone, Debug)]
pub(crate) struct File {
    pub target: Target,
    pub bytes: Vec<u8>,
    pub role: Role,
    pub origin: Origin,
    /// The setting or directive that asked for it.
    pub asked_at: Option<Location>,
}

impl File {
    pub fn new(target: Target, bytes: Vec<u8>, role: Role) -> Self {
        Self { target, bytes, role, origin: Origin::Settings, asked_at: None }
    }

    pub fn name_in_folder(&self) -> Option<&Path> {
        self.target.path().filter(|_| matches!(self.target, Target::InFolder(_)))
    }

    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(message).at(self.asked_at.clone())
    }
}

/// Whether a name stands for one file in a folder, on every system.
pub(crate) fn is_file_name(name: &str) -> bool {
    let is_odd = |it: char| it.is_control() || "/\\:".contains(it);
    !name.contains(is_odd)
        && matches!(Path::new(name).components().next(), Some(Component::Normal(_)))
}

/// A name from a source or a ledger as a relative path, unless it would leave its folder.
pub(crate) fn below(name: &str) -> Option<PathBuf> {
    let parts: Vec<_> = name.split(['/', '\\']).filter(|&part| part != ".").collect();
    (!parts.is_empty() && parts.iter().all(|part| is_file_name(part)))
        .then(|| parts.iter().collect())
}

#[cfg(test)]
mod tests {
    use super::below;

    #[test]
    fn no_name_leaves_its_folder() {
        for name in ["", ".", "..", "../a", "a/../../b", "a\\..\\..\\b", "/a", "\\a", "c:a", "a\nb"]
        {
            assert_eq!(below(name), None, "{name}");
        }
        assert_eq!(below("./a\\b c/..d"), Some(["a", "b c", "..d"].iter().collect()));
    }
}
