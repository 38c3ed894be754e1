//! The map: the segments and gaps in image order, the space of each bank, and the sections.

use std::io::Write;

use crate::image::{Assembly, SegmentKind};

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
    for it in assembly.usage.iter().filter(|it| it.size > 0) {
        let (range, name) = (
            format!("{:04x} - {:04x}", it.start, it.start + it.size - 1),
            it.region.as_deref().unwrap_or("(image)"),
        );
        _ = writeln!(
            text,
            "{:>4}  {range}  {:6}  {:6}  {name}",
            bank(it.bank),
            it.used,
            it.size - it.used
        );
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
