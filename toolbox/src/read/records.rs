//! Intel HEX and Motorola S-records.

use super::Contents;
use super::input::{name, verify};

pub(super) fn intel_hex(text: &[u8], contents: &mut Contents) -> Result<(), String> {
    let mut base = 0;
    let mut segmented = false;
    let ended = each_record(text, contents, |line, contents| {
        let record = decode(line.strip_prefix(b":").ok_or("it does not start with `:`")?, 5, 0)?;
        let (offset, data) = (number(&record[1..3]), &record[4..record.len() - 1]);
        match (record[3], data.len()) {
            (0, _) => {
                // A segment's offsets wrap round, and linear addresses run on.
                let room = if segmented { 0x1_0000 - offset as usize } else { usize::MAX };
                let (within, wrapped) = data.split_at(data.len().min(room));
                contents.append(base + offset, within);
                contents.append(base, wrapped);
            }
            (1, 0) => return Ok(true),
            (2, 2) => (base, segmented) = (number(data) << 4, true),
            (3, 4) => contents.entry = Some((number(&data[..2]) << 4) + number(&data[2..])),
            (4, 2) => (base, segmented) = (number(data) << 16, false),
            (5, 4) => contents.entry = Some(number(data)),
            (kind, count) => return Err(format!("no record has type {kind} and {count} bytes")),
        }
        Ok(false)
    })?;
    if ended { Ok(()) } else { Err("it has no end record, so it may be cut short".into()) }
}

pub(super) fn s_records(text: &[u8], contents: &mut Contents) -> Result<(), String> {
    let (mut count, mut counted) = (0, false);
    let ended = each_record(text, contents, |line, contents| {
        let (kind, width, digits) = match line {
            [b'S' | b's', kind @ (b'0' | b'1' | b'5' | b'9'), digits @ ..] => (kind, 2, digits),
            [b'S' | b's', kind @ (b'2' | b'6' | b'8'), digits @ ..] => (kind, 3, digits),
            [b'S' | b's', kind @ (b'3' | b'7'), digits @ ..] => (kind, 4, digits),
            _ => return Err("it does not start with `S` and a record type".into()),
        };
        let record = decode(digits, 1, 0xFF)?;
        let fields = record.get(1..record.len() - 1).and_then(|it| it.split_at_checked(width));
        let (address, data) = fields.ok_or("it is too short for its address")?;
        let address = number(address);
        match kind {
            b'0' => contents.facts.push(format!("the header says \"{}\"", name(data))),
            b'1'..=b'3' => {
                contents.append(address, data);
                count += 1;
            }
            b'5' | b'6' if address == count => counted = true,
            b'5' | b'6' => return Err(format!("it counts {address} records, and {count} precede")),
            _ => contents.entry = Some(address),
        }
        Ok(*kind >= b'7')
    })?;
    // With no entry address to give, some writers end on the count.
    if ended || counted {
        Ok(())
    } else {
        Err("it has no end record, so it may be cut short".into())
    }
}

/// Calls `record` on each line that is not blank, and says whether it answered "the end".
fn each_record(
    text: &[u8],
    contents: &mut Contents,
    mut record: impl FnMut(&[u8], &mut Contents) -> Result<bool, String>,
) -> Result<bool, String> {
    let (text, _) = romsmith::source::Encoding::UTF_8.decode(text.into());
    let text = text.split('\x1a').next().unwrap_or_default().replace("\r\n", "\n");
    let (mut ended, mut records) = (false, 0);
    for (index, line) in text.split(['\n', '\r']).map(str::trim).enumerate() {
        if line.is_empty() {
            continue;
        }
        let outcome = match ended {
            true => Err("it follows the end record".into()),
            false => record(line.as_bytes(), contents),
        };
        ended = outcome.map_err(|fault| format!("line {}: {fault}", index + 1))?;
        records += 1;
    }
    let mut ranges: Vec<_> =
        contents.blocks.iter().map(|it| (it.load, contents.end_of(it))).collect();
    ranges.sort_unstable();
    if let Some(pair) = ranges.windows(2).find(|pair| pair[1].0 < pair[0].1) {
        contents.warnings.push(format!("two records hold the address ${:04X}", pair[1].0));
    }
    contents.facts.push(format!("the lengths and checksums of all {records} records are right"));
    Ok(ended)
}

/// The bytes of a record: `uncounted` more than its first says, and adding up to `total`.
fn decode(digits: &[u8], uncounted: usize, total: u8) -> Result<Vec<u8>, String> {
    let digit = |digit: u8| char::from(digit).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8);
    let record: Option<Vec<u8>> = digits.chunks(2).map(byte).collect();
    let record = record.ok_or("it is not made of pairs of hex digits")?;
    let size = record.first().map_or(0, |&count| usize::from(count)) + uncounted;
    if record.len() != size {
        return Err(format!("it has {} bytes, and its count asks for {size}", record.len()));
    }
    verify(&record, total)?;
    Ok(record)
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
