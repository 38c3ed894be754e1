//! `ORG`, `PHASE` and `SEGMENT`. A label on any of them is the address before the change.

use super::{change, reading, tools};
use crate::extension::*;

/// Each with AS's number for it, and its first address.
pub const SEGMENTS: [(&str, u8, i64); 4] =
    [("CODE", 1, 0), ("IDATA", 3, 0x20), ("XDATA", 4, 0), ("IO", 7, 0)];

#[derive(Default)]
pub struct Addresses {
    /// An index into [`SEGMENTS`].
    pub segment: usize,
    was_used: [bool; SEGMENTS.len()],
    phases: u32,
}

pub const ORG: Directive = Directive::new(|parser| {
    let run: Hook = |host, given| {
        let address = host.evaluate(given.exprs[0])?;
        move_to(host, address, given.exprs[0].span)
    };
    tools::with_values(parser, run, 1, 1)
});

/// Whether addresses here are not those of the image.
pub fn is_apart(reader: &Reader) -> bool {
    let state = reading(reader);
    state.addresses.segment != 0 || state.structures.is_open()
}

/// Starts to count the offsets of a structure, or without an offset goes back to addresses.
pub fn count_from(host: &mut dyn Host, address: Option<Value>, span: Span) -> Result<()> {
    let address = address.map(|it| host.reader().constant(it, span));
    let step = if address.is_some() { Move::EnterOffsets } else { Move::Leave };
    host.relocate(step, [address, None], span)
}

fn set_origin(host: &mut dyn Host, kind: Origin, address: Value, span: Span) -> Result<()> {
    let address = host.reader().constant(address, span);
    host.set_origin(kind, address, span)
}

/// Sets the load address. Inside a `PHASE`, the run address keeps its distance from it.
pub fn move_to(host: &mut dyn Host, address: Value, span: Span) -> Result<()> {
    if reading(host.reader()).structures.is_open() {
        count_from(host, None, span)?;
        return count_from(host, Some(address), span);
    }
    if reading(host.reader()).addresses.phases == 0 {
        return set_origin(host, Origin::Absolute, address, span);
    }
    let (run, load) = (host.here(), host.load_address());
    let distance = host.apply(Binary::Subtract, &run, &load, span)?;
    let run = host.apply(Binary::Add, &address, &distance, span)?;
    host.run(Action::Dephase, None, span)?;
    set_origin(host, Origin::Absolute, address, span)?;
    set_origin(host, Origin::Phase, run, span)
}

pub fn relative_origin(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let (load, distance) = (host.load_address(), host.evaluate(exprs[0])?);
    let address = host.apply(Binary::Add, &load, &distance, text)?;
    move_to(host, address, text)
}

pub fn phase(host: &mut dyn Host, given: Given) -> Result<()> {
    let address = host.evaluate(given.exprs[0])?;
    set_origin(host, Origin::Phase, address, given.text)?;
    change(host.reader()).addresses.phases += 1;
    Ok(())
}

/// Without a `PHASE` it does nothing, and programs rely on that.
pub fn dephase(host: &mut dyn Host, given: Given) -> Result<()> {
    let phases = &mut change(host.reader()).addresses.phases;
    if *phases == 0 {
        return Ok(());
    }
    *phases -= 1;
    host.run(Action::Dephase, None, given.text)
}

pub fn segment(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    let name = host.written(text);
    let Some(index) = SEGMENTS.iter().position(|it| it.0.eq_ignore_ascii_case(name)) else {
        bail!(text, "expected `CODE`, `IDATA`, `XDATA` or `IO`");
    };
    select(host, index, text)
}

pub fn select(host: &mut dyn Host, segment: usize, span: Span) -> Result<()> {
    if reading(host.reader()).addresses.segment == segment {
        return Ok(());
    }
    let space = if segment == 0 { Space::Image } else { Space::Apart };
    host.relocate(Move::Counter(Name(segment as u32), space), [None; 2], span)?;
    let addresses = &mut change(host.reader()).addresses;
    addresses.segment = segment;
    if segment == 0 || std::mem::replace(&mut addresses.was_used[segment], true) {
        return Ok(());
    }
    move_to(host, Value::fixed(SEGMENTS[segment].2), span)
}
