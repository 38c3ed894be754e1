//! Brings the folders of a build up to date: checks, locks, consults the ledgers, and writes.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use romsmith::diagnostic::Diagnostic;

use super::clash::{real_paths, refuse_clashes};
use super::ledger::{self, Ledger};
use super::lock::Lock;
use super::temporary::lock_and_sweep;
use super::write::{Upkeep, holds, write_all};
use super::{Destination, File, Origin, Owner, Role, Target, folder_of, real};
use crate::messages::Messages;
use crate::{Error, Inputs};

/// What a build has for the disk.
pub(crate) struct Delivery<'a> {
    pub out_dir: &'a Path,
    pub files: Vec<&'a File>,
    /// Outputs that are asked for but have no contents, so that an earlier file must go.
    pub void: Vec<&'a Target>,
    pub owner: Option<Owner<'a>>,
    /// Whether this is all that the build gives, and not just the reports of a failure.
    pub is_complete: bool,
    pub inputs: &'a Inputs,
}

/// An output, by its name in a folder. A void one has no file.
type Member<'a> = (&'a Path, Option<&'a File>);

impl Delivery<'_> {
    /// No other build writes to these folders until the locks are dropped.
    pub fn write(&self) -> Result<Vec<Lock>, Error> {
        refuse_clashes(&self.files, self.out_dir, self.inputs)?;
        let cannot = |folder: &Path, why| {
            Diagnostic::error(format!("cannot write to the folder `{}`: {why}", folder.display()))
        };
        if self.files.iter().any(|file| file.name_in_folder().is_some()) {
            fs::create_dir_all(self.out_dir).map_err(|why| cannot(self.out_dir, why))?;
        }
        let (folders, mut locks) = (self.by_folder(), Vec::new());
        // Every build takes them in the same order, so no two wait for each other.
        for folder in folders.keys() {
            locks.extend(lock_and_sweep(folder).map_err(|why| cannot(folder, why))?);
        }
        self.refuse_saving_over_others()?;
        let Err(error) = write_all(&self.files, &self.upkeep(&folders), self.out_dir) else {
            return Ok(locks);
        };
        for &report in self.files.iter().filter(|it| self.is_complete && it.role == Role::Report) {
            _ = write_all(&[report], &Upkeep::default(), self.out_dir);
        }
        Err(error)
    }

    /// Every folder that may change, with its links resolved.
    fn by_folder(&self) -> BTreeMap<PathBuf, Vec<Member<'_>>> {
        let mut spelt = BTreeMap::<PathBuf, Vec<Member>>::new();
        spelt.extend(self.owner.iter().map(|_| (self.out_dir.into(), Vec::new())));
        let files = self.files.iter().map(|&file| (&file.target, Some(file)));
        for (target, file) in files.chain(self.void.iter().map(|&target| (target, None))) {
            let Destination::File { folder, .. } = target.destination(self.out_dir) else {
                continue;
            };
            spelt.entry(folder).or_default();
            let (folder, name) = match target {
                Target::Named(path) => (folder_of(path), path.file_name().map(Path::new)),
                _ => (self.out_dir, target.path()),
            };
            spelt.entry(folder.into()).or_default().extend(name.map(|name| (name, file)));
        }
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        spelt.into_iter().for_each(|(it, all)| folders.entry(real(&it)).or_default().extend(all));
        folders
    }

    /// A source names its files itself, so it may replace only what is known to be an output.
    fn refuse_saving_over_others(&self) -> Result<(), Error> {
        let listed = LazyCell::new(|| ledger::all_listed(&real(self.out_dir)));
        let declared = LazyCell::new(|| {
            let files = self.files.iter().filter(|file| file.origin != Origin::Source);
            self.real_paths(files.map(|file| &file.target).chain(self.void.iter().copied()))
        });
        let mut messages = Messages::default();
        for file in self.files.iter().filter(|file| file.origin == Origin::Source) {
            let Some(name) = file.name_in_folder() else { continue };
            let path = self.out_dir.join(name);
            if path.symlink_metadata().is_ok()
                && !listed.contains(name)
                && !declared.contains(&real(&path))
                && !holds(&path, &file.bytes, false)
            {
                let message = format!(
                    "`{}` is not an output, so a source may not replace it",
                    path.display()
                );
                let help = "delete that file, or choose another name or output folder";
                messages.0.push(file.error(message).help(help));
            }
        }
        messages.finish()
    }

    fn upkeep(&self, folders: &BTreeMap<PathBuf, Vec<Member>>) -> Upkeep {
        let mut upkeep = Upkeep::default();
        for target in &self.void {
            if let Destination::File { path, folder } = target.destination(self.out_dir)
                && path.is_file()
            {
                upkeep.stale.push((path, folder));
            }
        }
        for (folder, members) in folders {
            let written = || members.iter().filter_map(|&(name, file)| Some((name, file?)));
            let owner = self.owner.as_ref().filter(|_| *folder == real(self.out_dir));
            if let Some(owner) = owner {
                let mut own = Ledger::of(owner, folder);
                written().for_each(|(name, _)| own.forget(name));
                own.retire(&|_| self.is_complete, &mut upkeep);
                let in_folder = written().filter(|(_, file)| file.name_in_folder().is_some());
                in_folder.for_each(|(name, file)| own.note(name, file));
                own.close(&mut upkeep);
            }
            let wholes: BTreeSet<_> = members.iter().map(|it| ledger::part_mark(it.0)).collect();
            let is_part =
                |mark: &str| mark.find('@').is_some_and(|at| wholes.contains(&mark[at..]));
            let mut shared = Ledger::shared(folder);
            written().for_each(|(name, _)| shared.forget(name));
            shared.retire(&is_part, &mut upkeep);
            for (name, file) in written() {
                match file.origin {
                    Origin::PartOf(_) => shared.note(name, file),
                    Origin::Source if owner.is_none() => shared.note(name, file),
                    _ => {}
                }
            }
            shared.close(&mut upkeep);
        }
        if !upkeep.stale.is_empty() {
            let mut kept = self.real_paths(self.files.iter().map(|file| &file.target));
            kept.extend(real_paths(self.inputs));
            upkeep.stale.retain(|(path, _)| !kept.contains(&real(path)));
        }
        upkeep
    }

    fn real_paths<'a>(&self, targets: impl Iterator<Item = &'a Target>) -> BTreeSet<PathBuf> {
        targets.filter_map(|target| Some(real(&target.resolve(self.out_dir)?))).collect()
    }
}
