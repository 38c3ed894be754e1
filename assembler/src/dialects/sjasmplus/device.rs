//! `DEVICE` and the paging of its memory, and `ORG` and `DISP`, which depend on it.

use super::machine;
use super::{State, integer_in, names, saves, seen, state};
use crate::extension::*;

pub const TOP: i64 = 0x1_0000;

/// A machine's memory: pages of one size, which slots of that size show to the CPU.
#[derive(Clone, PartialEq)]
pub struct Device {
    pub name: String,
    pub page_size: i64,
    pub pages: i64,
    /// The page in each slot at the start.
    pub first_pages: Vec<i64>,
    /// For a ZX Spectrum whose memory starts as BASIC leaves it, its `RAMTOP`.
    pub ram_top: Option<i64>,
}

const SPECTRUM_128: &[i64] = &[7, 5, 2, 0];

/// The name, the number of pages, and the page in each slot.
#[rustfmt::skip]
const DEVICES: &[(&str, i64, &[i64])] = &[
    ("ZXSPECTRUM48", 4, &[0, 1, 2, 3]), ("ZXSPECTRUM128", 8, SPECTRUM_128),
    ("ZXSPECTRUM256", 16, SPECTRUM_128), ("ZXSPECTRUM512", 32, SPECTRUM_128),
    ("ZXSPECTRUM1024", 64, SPECTRUM_128), ("ZXSPECTRUM2048", 128, SPECTRUM_128),
    ("ZXSPECTRUM4096", 256, SPECTRUM_128), ("ZXSPECTRUM8192", 512, SPECTRUM_128),
    ("ZXSPECTRUMNEXT", 224, &[14, 15, 10, 11, 4, 5, 0, 1]), ("NOSLOT64K", 32, &[0]),
    ("AMSTRADCPC464", 4, &[0, 1, 2, 3]), ("AMSTRADCPC6128", 8, &[0, 1, 2, 3]),
    ("AMSTRADCPCPLUS", 32, &[0, 1, 2, 3]),
];

impl Device {
    pub fn is_spectrum(&self) -> bool {
        self.name.strip_prefix("ZXSPECTRUM").is_some_and(|it| it.parse::<u32>().is_ok())
    }
}

/// What happens when bytes run past the end of a slot.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    None,
    Error,
    Warning,
    /// They go on at its start, in the next page.
    NextPage,
}

/// A device as it is paged at some line.
#[derive(Clone, PartialEq)]
pub struct Mapping {
    pub device: Rc<Device>,
    pub slots: Vec<(i64, Guard)>,
    /// The slot that `PAGE` changes.
    current: usize,
}

impl Mapping {
    pub fn new(device: impl Into<Rc<Device>>) -> Self {
        let device = device.into();
        let slots: Vec<_> = device.first_pages.iter().map(|&page| (page, Guard::None)).collect();
        Self { current: slots.len() - 1, slots, device }
    }

    pub fn slot_at(&self, address: i64) -> Option<usize> {
        (0..TOP).contains(&address).then(|| (address / self.device.page_size) as usize)
    }

    pub fn page_at(&self, address: i64) -> Option<i64> {
        self.slot_at(address).map(|slot| self.slots[slot].0)
    }
}

pub struct Displacement {
    /// What the address would be without it, less the load address.
    offset: Value,
    pub page: Option<i64>,
}

#[derive(Default)]
pub struct Memory {
    pub mapping: Option<Rc<Mapping>>,
    pub displacement: Option<Displacement>,
    /// The devices that have been chosen or defined, each as it was left.
    known: Vec<Rc<Mapping>>,
    /// What each `DEVICE` chose, and what was taken to hold from the first line.
    chosen: Vec<Option<Rc<Device>>>,
    assumed: Option<Rc<Device>>,
    /// Whether anything before the first `DEVICE` would be different with one.
    pub lacked_device: bool,
    /// Whether any slot has had [`Guard::NextPage`], and the slot that the last statement began in.
    pub wraps: bool,
    last_slot: Option<usize>,
}

/// The device, if the last walk named only one: it then holds from the first line.
fn only_device(host: &mut dyn Host) -> &mut Option<Rc<Device>> {
    host.lasting().get_mut()
}

pub fn begin(host: &mut dyn Host, span: Span) -> Result<()> {
    let Some(device) = only_device(host).clone() else { return Ok(()) };
    state(host).memory.assumed = Some(device.clone());
    set_mapping(host, Some(Mapping::new(device)), span)
}

pub fn is_stale(host: &mut dyn Host) -> bool {
    let Memory { chosen, assumed, lacked_device, .. } = std::mem::take(&mut state(host).memory);
    let only = match &chosen[..] {
        [only] if lacked_device || assumed.is_some() => only.clone(),
        _ => None,
    };
    *only_device(host) = only.clone();
    only != assumed
}

fn set_mapping(host: &mut dyn Host, mapping: Option<Mapping>, span: Span) -> Result<()> {
    host.charge(mapping.as_ref().map_or(0, |it| it.slots.len() * 4))?;
    let (State { memory, outputs, .. }, mapping) = (state(host), mapping.map(Rc::new));
    if let Some(mapping) = &mapping {
        outputs.has_paged |= !mapping.slots.iter().map(|it| &it.0).eq(&mapping.device.first_pages);
        memory.known.retain(|it| it.device.name != mapping.device.name);
        memory.known.push(mapping.clone());
    }
    (memory.mapping, memory.last_slot) = (mapping, None);
    machine::note_change(host, span)
}

/// The mapping that a statement needs.
pub fn mapping(host: &mut dyn Host, span: Span) -> Result<Rc<Mapping>> {
    let memory = &mut state(host).memory;
    memory.lacked_device |= memory.mapping.is_none();
    memory.mapping.clone().ok_or_else(|| Fault::new(span, NO_DEVICE))
}

pub const NO_DEVICE: &str = "this needs a `DEVICE`, such as `DEVICE ZXSPECTRUM48`";

/// Whether space without a value leaves memory as it is.
pub fn keeps_memory(host: &mut dyn Host) -> bool {
    seen(host).memory.mapping.is_some()
}

pub fn choose(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    const RAM_TOP: i64 = 0x5D5B;
    let name = host.evaluate_text(exprs[0])?.to_ascii_uppercase();
    let ram_top = match saves::given(exprs, 1) {
        Some(top) if host.evaluate_integer(top)? == Some(-1) => None,
        Some(top) => Some(integer_in(host, top, "`RAMTOP`", 0x5D00, 0xFFFF)?),
        None => Some(RAM_TOP),
    };
    let has_bytes = host.tape().has_bytes();
    let State { memory, outputs, .. } = state(host);
    memory.lacked_device |= has_bytes || outputs.has_requests();
    let known = memory.known.iter().find(|it| it.device.name == name).map(|it| Mapping::clone(it));
    let built_in = DEVICES.iter().find(|it| it.0 == name).map(|&(_, pages, first)| {
        let (page_size, first_pages) = (TOP / first.len() as i64, first.into());
        let device = Device { name: name.clone(), page_size, pages, first_pages, ram_top };
        Mapping::new(Device { ram_top: ram_top.filter(|_| device.is_spectrum()), ..device })
    });
    let device = built_in.as_ref().or(known.as_ref()).map(|it| it.device.clone());
    if device.is_none() && name != "NONE" {
        let fault = Fault::new(exprs[0].span, format!("unknown device {}", quoted(&name)));
        return Err(fault.suggest(nearest(&name, DEVICES.iter().map(|it| it.0))));
    }
    memory.chosen.push(device);
    set_mapping(host, known.or(built_in), text)
}

/// `DEFDEVICE name, page size, pages, first pages`.
pub fn define(host: &mut dyn Host, Given { exprs, .. }: Given) -> Result<()> {
    const MOST_DEVICES: usize = 64;
    let name = host.evaluate_text(exprs[0])?.to_ascii_uppercase();
    let page_size = integer_in(host, exprs[1], "the size of a slot", 0x100, TOP)?;
    let pages = integer_in(host, exprs[2], "the number of pages", 1, 1024)?;
    let mut first_pages: Vec<i64> = Vec::new();
    while (first_pages.len() as i64) * page_size < TOP {
        first_pages.push(match exprs.get(3 + first_pages.len()) {
            Some(&page) => integer_in(host, page, "a page", 0, pages - 1)?,
            None => first_pages.last().map_or(0, |last| (last + 1).min(pages - 1)),
        });
    }
    let known = &mut state(host).memory.known;
    ensure!(known.len() < MOST_DEVICES, exprs[0].span, "there may be only {MOST_DEVICES} devices");
    if known.iter().all(|it| it.device.name != name) && DEVICES.iter().all(|it| it.0 != name) {
        let device = Device { name, page_size, pages, first_pages, ram_top: None };
        known.push(Rc::new(Mapping::new(device)));
    }
    Ok(())
}

/// A slot, by its number or its first address.
fn slot(host: &mut dyn Host, mapping: &Mapping, given: Expr) -> Result<usize> {
    let (value, count) = (host.evaluate_integer(given)?.unwrap_or(0), mapping.slots.len());
    let by_address = mapping.slot_at(value).filter(|_| value % mapping.device.page_size == 0);
    usize::try_from(value).ok().filter(|&it| it < count).or(by_address).ok_or_else(|| {
        Fault::new(given.span, format!("a slot must be 0 to {}, or its first address", count - 1))
    })
}

pub fn choose_slot(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let mut mapping = Mapping::clone(&*mapping(host, text)?);
    mapping.current = slot(host, &mapping, exprs[0])?;
    set_mapping(host, Some(mapping), text)
}

pub fn set_page(host: &mut dyn Host, page: Expr, span: Span) -> Result<()> {
    let mut mapping = Mapping::clone(&*mapping(host, span)?);
    mapping.slots[mapping.current].0 =
        integer_in(host, page, "a page", 0, mapping.device.pages - 1)?;
    set_mapping(host, Some(mapping), span)
}

/// Reads the first slot, the last slot, the letter of a guard, the page and any address.
pub fn slot_range(parser: &mut Parser) -> Result<Vec<Expr>> {
    let first = parser.expression()?;
    let is_letter = matches!(parser.peek_at(1), b',' | b' ' | b'\t')
        && b"ewn".contains(&(parser.peek() | 0x20));
    let letter = if is_letter { parser.peek() | 0x20 } else { 0 };
    parser.advance(is_letter.into());
    let last = if is_letter || parser.peek() == b',' { first } else { parser.expression()? };
    let guard = parser.reader.single(Op::Number(letter.into()), first.span);
    parser.expect(b',')?;
    Ok([vec![first, last, guard], saves::arguments(parser, "nN")?].concat())
}

pub fn map_slots(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let mut mapping = Mapping::clone(&*mapping(host, text)?);
    let (first, last) = (slot(host, &mapping, exprs[0])?, slot(host, &mapping, exprs[1])?);
    let Some(more) = last.checked_sub(first) else { bail!(text, "the slots run backwards") };
    let guard = match host.evaluate_integer(exprs[2])?.unwrap_or(0) as u8 {
        b'e' => Guard::Error,
        b'w' => Guard::Warning,
        b'n' => Guard::NextPage,
        _ => Guard::None,
    };
    let page = integer_in(host, exprs[3], "the page", 0, mapping.device.pages - 1 - more as i64)?;
    for (slot, page) in mapping.slots[first..=last].iter_mut().zip(page..) {
        *slot = (page, guard);
    }
    state(host).memory.wraps |= guard == Guard::NextPage;
    set_mapping(host, Some(mapping), text)?;
    exprs.get(4).map_or(Ok(()), |&address| origin(host, address, text))
}

/// With a slot that wraps, the mapping and the address that the next byte is stored at.
fn wrapping(host: &mut dyn Host, span: Span) -> Result<Option<(Rc<Mapping>, i64)>> {
    let memory = &seen(host).memory;
    let is_wrapping =
        |it: &&Rc<Mapping>| memory.wraps && it.slots.iter().any(|it| it.1 == Guard::NextPage);
    let Some(mapping) = memory.mapping.as_ref().filter(is_wrapping).cloned() else {
        return Ok(None);
    };
    let address = stored_address(host, span)?;
    Ok(host.integer(&address, span)?.map(|address| (mapping, address)))
}

/// Goes on in the next page if the slot wraps and has just been filled.
pub fn wrap_slot(host: &mut dyn Host, span: Span) -> Result<()> {
    let Some((mapping, address)) = wrapping(host, span)? else { return Ok(()) };
    let (memory, size) = (&mut state(host).memory, mapping.device.page_size);
    let last = std::mem::replace(&mut memory.last_slot, mapping.slot_at(address));
    let is_full = |&slot: &usize| {
        mapping.slots[slot].1 == Guard::NextPage && address == (slot as i64 + 1) * size
    };
    let Some(slot) = last.filter(is_full) else { return Ok(()) };
    if memory.displacement.is_some() {
        return Err(super::unsupported(span, "a slot that wraps inside `DISP`"));
    }
    let mut mapping = Mapping::clone(&mapping);
    mapping.slots[slot].0 += 1;
    if mapping.slots[slot].0 == mapping.device.pages {
        bail!(span, "the slot is full, and the device has no further page");
    }
    set_mapping(host, Some(mapping), span)?;
    let start = host.reader().single(Op::Number(address - size), span);
    origin(host, start, span)?;
    state(host).memory.last_slot = Some(slot);
    Ok(())
}

/// How many bytes may be emitted before [`wrap_slot`] must look again.
pub fn room_in_slot(host: &mut dyn Host, span: Span) -> Result<usize> {
    let Some((mapping, address)) = wrapping(host, span)? else { return Ok(usize::MAX) };
    Ok((mapping.device.page_size - address % mapping.device.page_size) as usize)
}

/// `ORG address, page`.
pub fn origin_and_page(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    origin(host, exprs[0], text)?;
    exprs.get(1).map_or(Ok(()), |&page| set_page(host, page, text))
}

fn origin(host: &mut dyn Host, address: Expr, span: Span) -> Result<()> {
    // With a machine's regions, every byte lies at its address.
    let has_bytes = host.tape().plan().regions.is_empty() && host.tape().has_bytes();
    let memory = &mut state(host).memory;
    memory.last_slot = None;
    let is_displaced = memory.displacement.is_some();
    // Without a device, bytes are stored in the order of the source whatever their addresses.
    let follows_on = is_displaced
        || memory.mapping.is_none() && has_bytes && memory.chosen.iter().all(Option::is_none);
    if !is_displaced {
        names::end_sizes(host, names::Boundary::All, span)?;
    }
    if follows_on && !is_displaced {
        let here =
            host.reader().single(Op::System { which: System::Address, at: span.start }, span);
        machine::defer(host, machine::append, &[here, address], span)?;
    }
    let kind = if follows_on { Origin::Relative } else { Origin::Absolute };
    let bank = follows_on.then(|| host.reader().single(Op::Number(0), span));
    host.relocate(Move::Origin(kind), [Some(address), bank], host.statement())
}

pub fn displace(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    if seen(host).memory.displacement.is_some() {
        let fault = Fault::new(host.statement(), "`DISP` cannot stand inside another");
        return Err(fault.help("end that with `ENT`, or change its address with `ORG`"));
    }
    let page = exprs.get(1).map(|&page| {
        let last = mapping(host, text)?.device.pages - 1;
        integer_in(host, page, "a page", 0, last)
    });
    let (page, run, load) = (page.transpose()?, host.here(), host.load_address());
    let offset = host.apply(Binary::Subtract, &run, &load, text)?;
    let State { memory, outputs, .. } = state(host);
    outputs.has_paged |= page.is_some();
    memory.displacement = Some(Displacement { offset, page });
    machine::note_change(host, text)?;
    host.set_origin(Origin::Phase, exprs[0], text)
}

pub fn end_displacement(host: &mut dyn Host, Given { text, .. }: Given) -> Result<()> {
    let open = state(host).memory.displacement.take();
    ensure!(open.is_some(), text, "there is no `DISP` here to end");
    machine::note_change(host, text)?;
    host.run(Action::Dephase, None, text)
}

/// `$$$`: what `$` would be without `DISP`.
pub fn stored_address(host: &mut dyn Host, span: Span) -> Result<Value> {
    let Some(offset) = seen(host).memory.displacement.as_ref().map(|it| it.offset.clone()) else {
        return Ok(host.here());
    };
    let load = host.load_address();
    host.apply(Binary::Add, &load, &offset, span)
}

/// `$$$$`.
pub fn stored_page(host: &mut dyn Host, span: Span) -> Result<Value> {
    let (mapping, address) = (mapping(host, span)?, stored_address(host, span)?);
    let page = host.integer(&address, span)?.and_then(|it| mapping.page_at(it.min(TOP - 1)));
    Ok(page.map_or(Value::UNKNOWN, Value::fixed))
}

/// `$$`.
pub fn page(host: &mut dyn Host, span: Span) -> Result<Value> {
    match seen(host).memory.displacement.as_ref().and_then(|it| it.page) {
        Some(page) => Ok(Value::fixed(page)),
        None => stored_page(host, span),
    }
}
