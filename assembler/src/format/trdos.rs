//! TR-DOS: disk images, and single files with a Hobeta header.

use super::{padded, put_words};
use crate::diagnostic::ensure;

pub(crate) const SECTOR: usize = 256;
const SECTORS_IN_TRACK: usize = 16;
pub(crate) const SECTORS: usize = 160 * SECTORS_IN_TRACK;
const ENTRY: usize = 16;
const MOST_FILES: usize = 128;
/// The offset of the disk's own record: the first free sector and track, its type, the number of
/// files and the number of free sectors.
const DISK: usize = 8 * SECTOR + 0xE1;

/// The start of a file's entry: eight characters of name, and one to three of extension.
pub(crate) fn entry_name(name: &[u8]) -> Vec<u8> {
    let dot = name.iter().rposition(|&it| it == b'.');
    let (stem, extension) = dot.map_or((name, &[][..]), |at| (&name[..at], &name[at + 1..]));
    let is_long = extension.len() > 1 && extension[0] != b'B';
    let extension = &padded::<3>(extension, b' ')[..if is_long { 3 } else { 1 }];
    [&padded::<8>(stem, b' '), extension].concat()
}

fn word_at(bytes: &[u8], at: usize) -> usize {
    usize::from(bytes[at]) | usize::from(bytes[at + 1]) << 8
}

/// The header of a Hobeta file, which whole sectors follow.
pub(crate) fn hobeta_header(name: &[u8], start: u16, length: u16) -> Vec<u8> {
    let sectors = usize::from(length).div_ceil(SECTOR);
    let mut file = entry_name(name);
    let first = if file[8] == b'B' { length } else { start };
    file.resize(17, 0);
    put_words(&mut file, &[(9, first), (11, length), (13, (sectors as u16) << 8)]);
    let sum = (0..15).fold(0, |sum: u16, at: u16| {
        sum.wrapping_add(u16::from(file[usize::from(at)]) * 257).wrapping_add(at)
    });
    put_words(&mut file, &[(15, sum)]);
    file
}

/// What a Hobeta file holds.
pub(crate) fn in_hobeta(file: &[u8]) -> Option<&[u8]> {
    file.get(17..)?.get(..word_at(file, 11))
}

/// What the file on a disk holds whose entry starts so.
pub(crate) fn on_disk<'d>(disk: &'d [u8], wanted: &[u8]) -> Option<&'d [u8]> {
    let entry = disk.chunks_exact(ENTRY).take(MOST_FILES).find(|it| it.starts_with(wanted))?;
    let length = word_at(entry, if wanted[8..] == *b"B" { 9 } else { 11 });
    disk.get(sector_at(entry, 14) * SECTOR..)?.get(..length)
}

pub(crate) fn empty_disk(label: &[u8]) -> Vec<u8> {
    let mut disk = vec![0; SECTORS * SECTOR];
    let record = &mut disk[DISK..];
    (record[1], record[2], record[6]) = (1, 0x16, 0x10);
    put_words(record, &[(4, (SECTORS - SECTORS_IN_TRACK) as u16)]);
    record[9..18].fill(b' ');
    record[20..28].copy_from_slice(&padded::<8>(label, b' '));
    disk
}

/// A disk that `empty_disk` has made.
pub(crate) struct Disk<'d>(pub &'d mut [u8]);

impl Disk<'_> {
    /// Adds a file, given the start of its entry. In the mode `|` it replaces one of that name, and
    /// in the mode `&` it adds sectors to that.
    pub fn save(
        &mut self,
        mode: &str,
        name: &[u8],
        mut entry: Vec<u8>,
        data: &[u8],
    ) -> Result<(), String> {
        match (mode, if mode.is_empty() { None } else { self.last_named(name) }) {
            ("&", found) => return self.extend(found.ok_or("the disk has no such file")?, data),
            (_, Some(index)) => self.remove(index),
            (_, None) => {}
        }
        let (index, first) = (self.count(), self.first_free());
        ensure!(index < MOST_FILES, format!("a disk holds at most {MOST_FILES} files"));
        entry.resize(ENTRY, 0);
        set_sector(&mut entry, 14, first);
        self.entry(index).copy_from_slice(&entry);
        self.0[DISK + 3] += 1;
        self.extend(index, data)
    }

    fn entry(&mut self, index: usize) -> &mut [u8] {
        &mut self.0[index * ENTRY..][..ENTRY]
    }

    fn count(&self) -> usize {
        self.0[DISK + 3].into()
    }

    fn first_free(&self) -> usize {
        sector_at(self.0, DISK)
    }

    fn set_first_free(&mut self, sector: usize) {
        set_sector(self.0, DISK, sector);
        put_words(self.0, &[(DISK + 4, (SECTORS - sector) as u16)]);
    }

    fn delete(&mut self, index: usize) {
        self.entry(index)[0] = 1;
        self.0[DISK + 19] += 1;
    }

    /// Deletes all files of this name but the last, and gives that.
    fn last_named(&mut self, name: &[u8]) -> Option<usize> {
        let mut named: Vec<usize> =
            (0..self.count()).filter(|&it| self.entry(it).starts_with(name)).collect();
        let last = named.pop();
        named.into_iter().for_each(|index| self.delete(index));
        last
    }

    /// Only the last file gives its room back.
    fn remove(&mut self, index: usize) {
        if index + 1 < self.count() {
            return self.delete(index);
        }
        let first = sector_at(self.entry(index), 14);
        self.set_first_free(first);
        self.entry(index)[0] = 0;
        self.0[DISK + 3] -= 1;
    }

    /// Adds the data to a file, and moves those after it.
    fn extend(&mut self, index: usize, data: &[u8]) -> Result<(), String> {
        let (sectors, free) = (data.len().div_ceil(SECTOR), self.first_free());
        let entry = self.entry(index);
        let (end, length) =
            (sector_at(entry, 14) + usize::from(entry[13]), usize::from(entry[13]) + sectors);
        entry[13] = u8::try_from(length).map_err(|_| "a file holds at most 255 sectors")?;
        ensure!(free + sectors <= SECTORS, "the disk has no room for this file");
        self.0.copy_within(end * SECTOR..free * SECTOR, (end + sectors) * SECTOR);
        self.0[end * SECTOR..][..data.len()].copy_from_slice(data);
        for later in index + 1..self.count() {
            let entry = self.entry(later);
            set_sector(entry, 14, sector_at(entry, 14) + sectors);
        }
        self.set_first_free(free + sectors);
        Ok(())
    }
}

/// The number of the sector that a sector and a track give.
fn sector_at(bytes: &[u8], at: usize) -> usize {
    usize::from(bytes[at + 1]) * SECTORS_IN_TRACK + usize::from(bytes[at])
}

fn set_sector(bytes: &mut [u8], at: usize, sector: usize) {
    (bytes[at], bytes[at + 1]) =
        ((sector % SECTORS_IN_TRACK) as u8, (sector / SECTORS_IN_TRACK) as u8);
}
