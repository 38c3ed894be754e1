//! TR-DOS: disk images, and single files with a Hobeta header.

use super::data;
use super::machine::{Machine, Outcome, Request};
use super::saves;
use crate::extension::*;

const SECTOR: usize = 256;
const SECTORS_IN_TRACK: usize = 16;
const SECTORS: usize = 160 * SECTORS_IN_TRACK;
const ENTRY: usize = 16;
const MOST_FILES: usize = 128;
/// The offset of the disk's own record: the first free sector and track, its type, the number of
/// files and the number of free sectors.
const DISK: usize = 8 * SECTOR + 0xE1;

/// The start of a file's entry: eight characters of name, and one to three of extension.
fn entry_name(name: &[u8]) -> Vec<u8> {
    let dot = name.iter().rposition(|&it| it == b'.');
    let (stem, extension) = dot.map_or((name, &[][..]), |at| (&name[..at], &name[at + 1..]));
    let is_long = extension.len() > 1 && extension[0] != b'B';
    let extension = &padded::<3>(extension, b' ')[..if is_long { 3 } else { 1 }];
    [&padded::<8>(stem, b' '), extension].concat()
}

fn word_at(bytes: &[u8], at: usize) -> usize {
    usize::from(bytes[at]) | usize::from(bytes[at + 1]) << 8
}

/// `SAVEHOB file, name, address, length`.
pub fn hobeta(machine: &mut Machine, request: &Request) -> Outcome {
    let (start, data) = machine.range(request, 2)?;
    let (length, sectors) = (data.len() as u16, data.len().div_ceil(SECTOR));
    let mut file = entry_name(request.bytes(1));
    let first = if file[8] == b'B' { length } else { start };
    file.resize(17, 0);
    put_words(&mut file, &[(9, first), (11, length), (13, (sectors as u16) << 8)]);
    let sum = (0..15).fold(0, |sum: u16, at: u16| {
        sum.wrapping_add(u16::from(file[usize::from(at)]) * 257).wrapping_add(at)
    });
    put_words(&mut file, &[(15, sum)]);
    file.extend(machine.read(start.into(), (sectors * SECTOR) as i64)?);
    machine.save(request, file)
}

/// `INCHOB file, offset, length`.
pub fn include_hobeta(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let name = host.evaluate_text(exprs[0])?;
    let file = host.read_file(&name, exprs[0].span)?;
    let contents = file.get(17..).and_then(|it| it.get(..word_at(&file, 11)));
    let Some(contents) = contents else { bail!(exprs[0].span, "this is not a Hobeta file") };
    data::include_part(host, contents, &exprs[1..], text)
}

/// `EMPTYTRD file, label`.
pub fn empty_disk(machine: &mut Machine, request: &Request) -> Outcome {
    let mut disk = vec![0; SECTORS * SECTOR];
    let record = &mut disk[DISK..];
    (record[1], record[2], record[6]) = (1, 0x16, 0x10);
    put_words(record, &[(4, (SECTORS - SECTORS_IN_TRACK) as u16)]);
    record[9..18].fill(b' ');
    record[20..28].copy_from_slice(&padded::<8>(request.bytes(1), b' '));
    machine.save(request, disk)?;
    let file = machine.named(request);
    machine.disks.insert(file);
    Ok(())
}

/// `SAVETRD file, name, address, length, line, length without variables`. With `|` before the name
/// it replaces a file, and with `&` it adds sectors to one.
pub fn save_arguments(parser: &mut Parser) -> Result<Vec<Expr>> {
    let file = saves::arguments(parser, "f")?;
    parser.expect(b',')?;
    let mode = ["|", "&"].into_iter().find(|it| parser.eat(it.as_bytes()[0]));
    let mode = parser.text_from(parser.at, mode.unwrap_or(""))?;
    Ok([file, vec![mode], saves::arguments(parser, "fnn??")?].concat())
}

/// A disk that this source has made.
struct Disk<'d>(&'d mut [u8]);

impl Disk<'_> {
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
    fn extend(&mut self, index: usize, data: &[u8]) -> Outcome {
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

pub fn save(machine: &mut Machine, request: &Request) -> Outcome {
    let (mode, name) = (request.text(1), entry_name(request.bytes(2)));
    let (start, mut data) = machine.exact_range(request, 3)?;
    let (length, is_basic) = (data.len() as u16, name[8..] == *b"B");
    let line = request.optional(5, "the line", -1, 9999)?.filter(|&it| it >= 0);
    if line.is_some() && (!is_basic || mode == "&") {
        return Err("only a new BASIC program, whose name ends in `.B`, can start at a line".into());
    }
    data.extend(line.iter().flat_map(|&line| [0x80, 0xAA, line as u8, (line >> 8) as u8]));
    let mut entry = [&name[..], &if is_basic { length } else { start }.to_le_bytes()].concat();
    entry.truncate(11);
    let without_variables = request.word(6, "the length")?.filter(|_| is_basic);
    entry.extend(without_variables.unwrap_or(length).to_le_bytes());
    let file = machine.named(request);
    if !machine.disks.contains(&file) {
        return Err("the disk must first be made in this source, with `EMPTYTRD`".into());
    }
    machine.work += SECTORS * SECTOR / 64;
    let mut disk = Disk(&mut machine.files[file].bytes);
    match (mode, if mode.is_empty() { None } else { disk.last_named(&name) }) {
        ("&", found) => return disk.extend(found.ok_or("the disk has no such file")?, &data),
        (_, Some(index)) => disk.remove(index),
        (_, None) => {}
    }
    let (index, first) = (disk.count(), disk.first_free());
    ensure!(index < MOST_FILES, format!("a disk holds at most {MOST_FILES} files"));
    entry.resize(ENTRY, 0);
    set_sector(&mut entry, 14, first);
    disk.entry(index).copy_from_slice(&entry);
    disk.0[DISK + 3] += 1;
    disk.extend(index, &data)
}

/// `INCTRD disk, name, offset, length`.
pub fn include_from_disk(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let (path, name) = (host.evaluate_text(exprs[0])?, host.evaluate_text(exprs[1])?);
    let disk = host.read_file(&path, exprs[0].span)?;
    let wanted = entry_name(&host.reader().encode(&name, exprs[1].span)?);
    let entry = disk.chunks_exact(ENTRY).take(MOST_FILES).find(|it| it.starts_with(&wanted));
    let contents = entry.and_then(|entry| {
        let first = sector_at(entry, 14);
        let length = word_at(entry, if wanted[8..] == *b"B" { 9 } else { 11 });
        disk.get(first * SECTOR..)?.get(..length)
    });
    let missing = || Fault::new(exprs[1].span, format!("the disk has no file {}", quoted(&name)));
    data::include_part(host, contents.ok_or_else(missing)?, &exprs[2..], text)
}
