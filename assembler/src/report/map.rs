//! The map: the segments and gaps in image order, the space of each bank, and the sections.

use std::io::Write;

use crate::image::{Assembly, SegmentKind, Usage};

pub(crate) fn render(assembly: &Assembly) -> Vec<u8> {
    let mut text = b"offset   load   type  range        size\n".to_vec();
    text.extend_from_slice(b"------  ------  ----  -----------  ----\n");
    let start = assembly.range().start;
    let mut row = |load: u64, kind: &str, run: u64, size: u64| {
        let (offset, last, load) = (load - start, run + size - 1, format!("{load:04x}"));
        _ = writeln!(text, "{offset:6x}  {load:>6}  {kind}   {run:04x} - {last:04x}  {size:04x}");
    };
    let mut next = start;
    for segment in &assembly.segments {
        if segment.load > next {
            row(next, "GAP", next, segment.load - next);
        }
        let kind = match segment.kind {
            SegmentKind::Absolute => "ABS",
            SegmentKind::Relative => "REL",
        };
        row(segment.load, kind, segment.run, segment.size);
        next = segment.load + segment.size;
    }
    usage(assembly, &mut text);
    sections(assembly, &mut text);
    text
}

/// A cell of the column of banks.
fn bank(number: Option<u32>) -> String {
    number.map_or("-".into(), |it| it.to_string())
}

fn usage(assembly: &Assembly, text: &mut Vec<u8>) {
    text.extend_from_slice(
        b"\nbank  range          used    free  region\n----  -----------  ------  ------  ------\n",
    );
    // A mapper may have hundreds of banks, and a long run of empty ones takes one row.
    const MOST_EMPTY: usize = 16;
    let are_alike =
        |one: &Usage, other: &Usage| one.region == other.region && one.used + other.used == 0;
    let runs = assembly.usage.chunk_by(are_alike);
    for banks in runs.flat_map(|it| it.chunks(if it.len() > MOST_EMPTY { it.len() } else { 1 })) {
        let (it, last) = (&banks[0], &banks[banks.len() - 1]);
        if it.size == 0 {
            continue;
        }
        let range = format!("{:04x} - {:04x}", it.start, it.start + it.size - 1);
        let (name, free) = (it.region.as_deref().unwrap_or("(image)"), it.size - it.used);
        _ = write!(text, "{:>4}  {range}  {:6}  {free:6}  {name}", bank(it.bank), it.used);
        if banks.len() > 1 {
            _ = write!(text, ", and so on to bank {}", bank(last.bank));
        }
        text.push(b'\n');
    }
}

fn sections(assembly: &Assembly, text: &mut Vec<u8>) {
    if !assembly.sections.is_empty() {
        text.extend_from_slice(
            b"\nbank  address    size  section\n----  -------  ------  -------\n",
        );
    }
    for it in &assembly.sections {
        let address = if it.is_dropped { "dropped".into() } else { format!("{:04x}", it.run) };
        _ = write!(text, "{:>4}  {address:>7}  {:6}  {}", bank(it.bank), it.size, it.name);
        for (words, region) in [(" in", &it.region), (", runs in", &it.run_region)] {
            region.iter().for_each(|name| _ = write!(text, "{words} {name}"));
        }
        text.push(b'\n');
    }
}
