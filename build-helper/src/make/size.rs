//! The `size` and `pad` settings.

use std::borrow::Cow;
use std::cmp::Reverse;

use romsmith::diagnostic::{Diagnostic, Related};
use romsmith::image::{Assembly, SymbolKind};

use crate::Error;
use crate::image::units;
use crate::plan::Job;

const PARTS_SHOWN: usize = 5;

/// The `size` setting, or else with `pad` what regions give.
fn room(job: &Job, assembly: &Assembly) -> Option<u64> {
    job.settings.size.or(assembly.length_in_whole_banks().filter(|_| job.settings.pad))
}

/// Refuses an image that is too large. Only then is `with_lines` asked, for the details.
pub(super) fn check(
    job: &Job,
    assembly: &Assembly,
    with_lines: impl FnOnce() -> Option<Assembly>,
) -> Result<(), Error> {
    let Some(size) = room(job, assembly) else {
        let message = "`pad` needs a `size` to fill the image up to, or a source with regions";
        return if job.settings.pad && !assembly.segments.is_empty() {
            Err(job.settings.place("pad").error(message).into())
        } else {
            Ok(())
        };
    };
    let (range, place) = (assembly.range(), job.settings.place("size"));
    let limit = job.settings.options.limits.size;
    if job.settings.pad && assembly.executable.is_some() {
        let message = format!("`{}` programs cannot be padded", assembly.cpu.name);
        return Err(job.settings.place("pad").error(message).into());
    }
    if job.settings.pad && size.saturating_mul(assembly.cpu.unit_bytes() as u64) > limit {
        let message =
            format!("the padded image would pass the limit of {limit} bytes (`max-size`)");
        return Err(place.error(message).into());
    }
    let length = assembly.length_for_machine();
    if length <= size || job.settings.size.is_none() {
        return Ok(());
    }
    let message = format!(
        "the image `{}` is {} too large: it takes {length} and `size` is {size}",
        job.name,
        units(length - size, assembly)
    );
    let mut error = place.error(message);
    if let Some(detailed) = with_lines() {
        point_at_overflow(&mut error, &detailed, range.start + size);
        error = error.note(largest_parts(&detailed));
    }
    Err(error.into())
}

/// Moves the error to the first statement that writes at or past `end`.
fn point_at_overflow(error: &mut Diagnostic, assembly: &Assembly, end: u64) {
    let unit = assembly.cpu.unit_bytes();
    let written = assembly.lines.iter().filter(|line| !line.bytes.is_empty());
    let beyond = written.filter(|line| line.load + (line.bytes.len() / unit) as u64 > end);
    if let Some(line) = beyond.min_by_key(|line| line.load)
        && let Some(location) = error.location.replace(assembly.sources.locate(line.span))
    {
        error.related.push(Related::new("the size is set here", location));
    }
}

fn largest_parts(assembly: &Assembly) -> String {
    let mut parts = Vec::new();
    for symbol in &assembly.symbols {
        if symbol.kind != SymbolKind::Constant && symbol.segment.is_some() && symbol.size > 0 {
            parts.push((symbol.size, format!("`{}` at ${:04X}", symbol.name, symbol.value)));
        }
    }
    if parts.is_empty() {
        let segments = assembly.segments.iter();
        parts.extend(segments.map(|it| (it.size, format!("the segment at ${:04X}", it.load))));
    }
    for pair in assembly.segments.windows(2) {
        let end = pair[0].load + pair[0].size;
        parts.extend(
            (pair[1].load > end).then(|| (pair[1].load - end, format!("a gap at ${end:04X}"))),
        );
    }
    parts.sort_by_key(|&(size, _)| Reverse(size));
    let mut note = String::from("the largest parts are");
    for (size, what) in parts.iter().take(PARTS_SHOWN) {
        note += &format!("\n{:>13}: {what}", units(*size, assembly));
    }
    note
}

/// The assembly with the padding that the job asks for as its last segment.
pub(super) fn padded<'a>(job: &Job, assembly: &'a Assembly) -> Cow<'a, Assembly> {
    let range = assembly.range();
    let size = room(job, assembly).filter(|_| job.settings.pad && !range.is_empty()).unwrap_or(0);
    let size = size.max(assembly.length_for_machine()).saturating_sub(range.end - range.start);
    let mut padded = Cow::Borrowed(assembly);
    if size > 0 {
        padded.to_mut().pad(size);
    }
    padded
}
