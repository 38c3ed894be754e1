//! The map: one row for each segment and each gap, in image order.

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
    text
}
