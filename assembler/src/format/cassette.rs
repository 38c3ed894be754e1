//! Cassette images of one block: MZT for the Sharp MZ, and T88 for the NEC PC-8801.

use super::{block, entry};
use crate::diagnostic::Diagnostic;
use crate::image::Assembly;

/// An MZT file: the 128-byte header that the monitor keeps, then the image.
pub(crate) fn mzt(
    assembly: &Assembly,
    name: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    const MACHINE_CODE: u8 = 1;
    let (load, image) = block(assembly, "mzt")?;
    let size = u16::try_from(image.len()).map_err(|_| {
        Diagnostic::error(format!("the image has {} bytes, and `mzt` holds 65535", image.len()))
    })?;
    let entry = entry(assembly, "mzt")?;
    let name = format!("{}\r", tape_name(name, "OUTPUT", warnings));
    let mut file = vec![MACHINE_CODE];
    file.extend_from_slice(format!("{name:16.16}\r").as_bytes());
    file.extend([size, load, entry].into_iter().flat_map(u16::to_le_bytes));
    file.resize(128, 0);
    file.extend_from_slice(&image);
    Ok(file)
}

/// A T88 file: a name block and the monitor's records, between the tones that a recorder leaves.
pub(crate) fn t88(
    assembly: &Assembly,
    name: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    let (load, image) = block(assembly, "t88")?;
    let name = tape_name(name, "T88BIN", warnings);
    let mut tape = T88 { file: b"PC-8801 Tape Image(T88)\0".to_vec(), clock: 0 };
    tape.tag(T88::VERSION, &[0, 1]);
    tape.timed(T88::BLANK, 480, &[]);
    tape.timed(T88::SPACE, 4800, &[]);
    tape.timed(T88::MARK, 12000, &[]);
    tape.data(format!("$$${name:6.6}").as_bytes());
    tape.timed(T88::MARK, 960, &[]);
    tape.data(&monitor_records(load, &image));
    tape.timed(T88::MARK, 6240, &[]);
    tape.timed(T88::SPACE, 12000, &[]);
    tape.timed(T88::BLANK, 16320, &[]);
    tape.tag(T88::END, &[]);
    Ok(tape.file)
}

pub(crate) fn tape_name<'a>(
    name: &'a str,
    otherwise: &'a str,
    warnings: &mut Vec<Diagnostic>,
) -> &'a str {
    if name.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return name;
    }
    let message = format!("`{name}` is not printable ASCII, so the name on tape is `{otherwise}`");
    warnings.push(Diagnostic::warning("load-name", message).help("set `load-name`"));
    otherwise
}

fn monitor_records(load: u16, image: &[u8]) -> Vec<u8> {
    let mut records = Vec::new();
    let mut record = |head: &[u8], body: &[u8]| {
        records.extend([b":", head, body].concat());
        records.push(head.iter().chain(body).fold(0, |sum: u8, &byte| sum.wrapping_sub(byte)));
    };
    record(&load.to_be_bytes(), &[]);
    for part in image.chunks(255) {
        record(&[part.len() as u8], part);
    }
    record(&[0], &[]);
    records
}

struct T88 {
    file: Vec<u8>,
    /// In ticks of 1/4800 second.
    clock: u32,
}

impl T88 {
    const END: u16 = 0x0000;
    const VERSION: u16 = 0x0001;
    const BLANK: u16 = 0x0100;
    const DATA: u16 = 0x0101;
    const SPACE: u16 = 0x0102;
    const MARK: u16 = 0x0103;

    fn tag(&mut self, id: u16, body: &[u8]) {
        self.file.extend([&id.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat());
    }

    fn timed(&mut self, id: u16, ticks: u32, rest: &[u8]) {
        self.tag(id, &[&self.clock.to_le_bytes(), &ticks.to_le_bytes(), rest].concat());
        self.clock += ticks;
    }

    fn data(&mut self, bytes: &[u8]) {
        const BAUD_1200: [u8; 2] = 0x01CC_u16.to_le_bytes();
        const TICKS_PER_BYTE: u32 = 44;
        /// Readers stop at a longer tag.
        const LONGEST: usize = 32768;
        for part in bytes.chunks(LONGEST) {
            let count = part.len() as u16;
            let rest = [&count.to_le_bytes(), &BAUD_1200, part].concat();
            self.timed(Self::DATA, u32::from(count) * TICKS_PER_BYTE, &rest);
        }
    }
}
