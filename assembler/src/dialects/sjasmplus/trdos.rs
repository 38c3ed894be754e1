//! The directives that save and include TR-DOS's files.

use super::data;
use super::machine::{Machine, Outcome, Request};
use super::saves;
use crate::extension::trdos::{Disk, SECTOR, SECTORS, entry_name};
use crate::extension::*;

/// `SAVEHOB file, name, address, length`.
pub fn hobeta(machine: &mut Machine, request: &Request) -> Outcome {
    let (start, data) = machine.range(request, 2)?;
    let (length, sectors) = (data.len() as u16, data.len().div_ceil(SECTOR));
    let mut file = trdos::hobeta_header(request.bytes(1), start, length);
    file.extend(machine.read(start.into(), (sectors * SECTOR) as i64)?);
    machine.save(request, file)
}

/// `INCHOB file, offset, length`.
pub fn include_hobeta(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let name = host.evaluate_text(exprs[0])?;
    let file = host.read_file(&name, exprs[0].span)?;
    let Some(contents) = trdos::in_hobeta(&file) else {
        bail!(exprs[0].span, "this is not a Hobeta file")
    };
    data::include_part(host, contents, &exprs[1..], text)
}

/// `EMPTYTRD file, label`.
pub fn empty_disk(machine: &mut Machine, request: &Request) -> Outcome {
    machine.save(request, trdos::empty_disk(request.bytes(1)))?;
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
    Disk(&mut machine.files[file].bytes).save(mode, &name, entry, &data)
}

/// `INCTRD disk, name, offset, length`.
pub fn include_from_disk(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let (path, name) = (host.evaluate_text(exprs[0])?, host.evaluate_text(exprs[1])?);
    let disk = host.read_file(&path, exprs[0].span)?;
    let wanted = entry_name(&host.reader().encode(&name, exprs[1].span)?);
    let missing = || Fault::new(exprs[1].span, format!("the disk has no file {}", quoted(&name)));
    data::include_part(host, trdos::on_disk(&disk, &wanted).ok_or_else(missing)?, &exprs[2..], text)
}
