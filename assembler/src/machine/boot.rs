//! Gives a finished image what its machine needs to start it: vectors, a header and checksums.

use std::ops::Range;

use super::{Bytes, Item, Machine, gameboy};
use crate::cpu::{self, ByteOrder};
use crate::diagnostic::{Diagnostic, listed};
use crate::format::{self, master_system, nes};
use crate::image::{Assembly, RegionKind, Segment, SegmentKind};
use crate::layout::{Region, Reserved};
use crate::output::Output;
use crate::source::{SourceId, Span};

/// What the last pass knows and an [`Assembly`] does not.
#[derive(Default)]
pub(crate) struct Facts {
    /// The machine's file among the sources.
    pub file: SourceId,
    pub regions: Vec<Region>,
    /// The load addresses of padding, and of all that the source takes checksums of.
    pub padding: Vec<Range<i64>>,
    pub summed: Vec<Range<i64>>,
    /// The load addresses after each `ORG` or `SECTION`, with that statement.
    pub origins: Vec<(Range<i64>, Span)>,
    /// The run and the load address of the first byte outside all sections.
    pub first_loose: Option<(u64, u64)>,
    /// Those of the machine's labels that the source has.
    pub labels: Vec<(String, i64)>,
    /// Whether the entry is a setting, which must then have an effect.
    pub is_entry_set: bool,
}

/// An image that is being completed.
pub(super) struct Rom<'a> {
    pub assembly: &'a mut Assembly,
    facts: &'a Facts,
}

impl Machine {
    /// Says which machine an assembly is for and, if it `is_good`, completes it or gives an error.
    pub fn complete(
        &self,
        assembly: &mut Assembly,
        is_good: bool,
        facts: &Facts,
    ) -> Option<Diagnostic> {
        (assembly.machine, assembly.header) = (Some(self.shown.clone()), self.header.clone());
        (is_good && !assembly.segments.is_empty()).then(|| self.seal(assembly, facts).err())?
    }

    fn seal(&self, assembly: &mut Assembly, facts: &Facts) -> Result<(), Diagnostic> {
        self.check_suits(assembly, facts)?;
        let (is_linked, mut shown) = (assembly.is_linked, self.shown.clone());
        let mut rom = Rom { assembly, facts };
        // What is written for a linker brings its own vectors.
        if !is_linked {
            self.place_all(&mut rom)?;
        }
        let length = rom.assembly.range().end - rom.assembly.range().start;
        if let Some(most) = self.sizes.iter().max().filter(|_| !is_linked) {
            let size = self.sizes.iter().copied().filter(|&it| it >= length).min();
            shown.length = Some(size.ok_or_else(|| {
                Diagnostic::error(format!(
                    "the image has {length} bytes, and the machine takes {most}"
                ))
            })?);
        }
        if shown.outputs.contains(&Output::Gb) {
            let (length, mapper) = gameboy::complete(&mut rom)?;
            (shown.length, shown.mapper) =
                (Some(length - rom.assembly.range().start), Some(mapper.into()));
        } else if shown.outputs.contains(&Output::Sms) {
            let (place, fill) = (master_system::HEADER, rom.assembly.fill as u8);
            let mut bytes = format::from_address_0(rom.assembly).map_err(Diagnostic::error)?;
            master_system::fix(&mut bytes, fill, rom.has_own(place.clone()), &self.header)
                .map_err(|why| rom.error_at(place.start as u64, why))?;
            rom.put(place.start as u64, &bytes[place])?;
            shown.length = Some(bytes.len() as u64 - rom.assembly.range().start);
        } else if shown.outputs.contains(&Output::Nes) {
            shown.mapper = Some(nes::mapper(&nes::file(rom.assembly).map_err(Diagnostic::error)?));
        }
        rom.assembly.machine = Some(shown);
        Ok(())
    }

    fn check_suits(&self, assembly: &Assembly, facts: &Facts) -> Result<(), Diagnostic> {
        let (name, cpu) = (&self.shown.name, &assembly.cpu);
        let is_ours = |it: &String| cpu.runs(it) || cpu::aliases(&cpu.name).contains(&&**it);
        let needs_bytes =
            !self.lines.is_empty() || self.shown.outputs.iter().any(|it| it.family().is_some());
        let stores = |it: &Region| it.kind == RegionKind::Stored;
        Err(Diagnostic::error(
            if cpu::is_built_in(&cpu.name)
                && !self.cpus.is_empty()
                && !self.cpus.iter().any(is_ours)
            {
                let own = listed(&self.cpus, "or");
                format!(
                    "the machine `{name}` runs code for the {own}, and not for the `{}`",
                    cpu.name
                )
            } else if cpu.unit_bits != 8 && needs_bytes {
                format!(
                    "the machine `{name}` has bytes, and the CPU has {}-bit words",
                    cpu.unit_bits
                )
            } else if assembly.has_own_pages {
                format!(
                    "the machine `{name}` cannot load a source that switches the pages of a `DEVICE`"
                )
            } else if !facts.regions.iter().any(stores)
                && !self.reserved.is_empty()
                && !assembly.is_linked
            {
                let message = format!("there is no stored region for the machine `{name}`");
                let help = "declare all regions in the source, if it has any of its own or `header` \
                        chooses a mapper that the machine has none for";
                return Err(Diagnostic::error(message).help(help));
            } else {
                return Ok(());
            },
        ))
    }

    /// Puts in the bytes of every line, and settles the entry.
    fn place_all(&self, rom: &mut Rom) -> Result<(), Diagnostic> {
        let (mut own_entry, mut is_entry_used) = (None, false);
        for line in self.lines.iter().filter(|it| it.has_entry()) {
            let own = self.place(line, rom)?;
            (own_entry, is_entry_used) = (own_entry.or(own), is_entry_used || own.is_none());
        }
        rom.assembly.entry = Some(match (own_entry, rom.assembly.entry) {
            (Some(own), Some(set)) if own != set && rom.facts.is_entry_set && !is_entry_used => {
                return Err(Diagnostic::error(format!(
                    "`entry` is ${set:04X}, but the source's own bytes start the machine at ${own:04X}"
                )));
            }
            (Some(own), _) if !is_entry_used => own,
            _ => rom.entry()?,
        });
        // A vector without a label gets the entry, which may be that of the source's own vector.
        for line in self.lines.iter().filter(|it| !it.has_entry()) {
            self.place(line, rom)?;
        }
        Ok(())
    }

    /// Puts a line's bytes into the image. If the source has its own there, it gives where those lead.
    fn place(&self, line: &Bytes, rom: &mut Rom) -> Result<Option<u64>, Diagnostic> {
        let facts = rom.facts;
        let here = rom.assembly.sources.locate(Span { source: facts.file, ..line.span });
        let Some((index, address)) = line.place.find(&facts.regions) else {
            let message =
                "no stored region has the addresses of these bytes, which the machine needs";
            let help =
                "give a region those addresses, or leave `machine` out for an image without them";
            return Err(Diagnostic::error(message).at(here).help(help));
        };
        let (region, size, mut own_entry) = (&facts.regions[index], line.place.size as u64, None);
        let extent = format!("${address:04X}-${:04X}", address + line.place.size - 1);
        let end = region.load_of(*region.numbers().end(), address) as u64 + size;
        if region.bank_count() > Reserved::MOST_BANKS
            || end - rom.assembly.range().start > self.size_limit
        {
            return Err(Diagnostic::error(format!(
                "these bytes would take the image past {} banks or {} bytes (`max-size`)",
                Reserved::MOST_BANKS,
                self.size_limit
            ))
            .at(here));
        }
        for bank in region.numbers() {
            let load = region.load_of(bank, address) as u64;
            let Some(own) = (load..load + size).find(|&it| rom.own(it).is_some()) else {
                let bytes = self.bytes(line, address as u64, region, rom)?;
                rom.put(load, &bytes)?;
                continue;
            };
            own_entry = line.lead(address as u64, load, rom).filter(|_| own == load);
            if own_entry.is_none() {
                let message = format!(
                    "the machine needs {extent} for its start-up, and other bytes lie there"
                );
                let mut error = rom.error_at(own, message);
                error.related.push(crate::diagnostic::Related::new("it puts these there", here));
                return Err(error.help("leave the place free, or write all of it in the source"));
            }
        }
        Ok(own_entry)
    }

    fn bytes(
        &self,
        line: &Bytes,
        at: u64,
        home: &Region,
        rom: &Rom,
    ) -> Result<Vec<u8>, Diagnostic> {
        let (mut bytes, facts) = (Vec::new(), rom.facts);
        if let (None, Some((_, load))) = (rom.assembly.entry, facts.first_loose)
            && line.items.iter().any(|it| matches!(it, Item::Signature(_) | Item::Sys))
            && line.lead(at, load, rom).is_some()
        {
            let message = format!("the program starts with a header, which belongs at ${at:04X}");
            return Err(rom
                .error_at(load, message)
                .help("put it there with `ORG`, or leave it out"));
        }
        let entry = || self.reachable("the entry", rom.entry()?, home, rom);
        for item in &line.items {
            let (value, size) = match item {
                Item::Bytes(some) | Item::Signature(some) => {
                    bytes.extend_from_slice(some);
                    continue;
                }
                Item::Sys => {
                    let digits = entry()?.to_string();
                    self.needs_long_line.set(self.needs_long_line.get() || digits.len() > 4);
                    let link = (at as u16 + 6 + digits.len() as u16).to_le_bytes();
                    bytes = [&link, &b"\x0A\0\x9E"[..], digits.as_bytes(), &[0; 3]].concat();
                    continue;
                }
                Item::Number(value, size) => (*value, *size),
                Item::Entry => (entry()?, 2),
                Item::Label(name) => match facts.labels.iter().find(|it| it.0 == *name) {
                    None => (entry()?, 2),
                    Some(&(_, value)) if rom.runs_at(value as u64) => {
                        (self.reachable(&format!("`{name}`"), value as u64, home, rom)?, 2)
                    }
                    Some((_, value)) => {
                        let message = format!(
                            "`{name}` is ${value:04X}, where there is no code for its vector"
                        );
                        let help = "give it another name, or write the vector in the source";
                        return Err(Diagnostic::error(message).help(help));
                    }
                },
            };
            bytes.extend_from_slice(&value.to_le_bytes()[..size]);
            if rom.assembly.cpu.byte_order == ByteOrder::Big {
                let start = bytes.len() - size;
                bytes[start..].reverse();
            }
        }
        Ok(bytes)
    }

    /// An address for a vector in the region `home`, unless the CPU might find something else there.
    fn reachable(
        &self,
        what: &str,
        address: u64,
        home: &Region,
        rom: &Rom,
    ) -> Result<u32, Diagnostic> {
        let holds = |it: &&Region| {
            it.kind == RegionKind::Stored && (it.start..it.end()).contains(&(address as i64))
        };
        let region = rom.facts.regions.iter().find(holds);
        let why = match (region, self.visible) {
            _ if address > 0xFFFF => "which does not fit in a vector".into(),
            (Some(it), _) if it.bank_count() > 1 && it != home => {
                format!("in the region `{}`, whose bank is not certain", it.name)
            }
            (Some(_), Some(visible)) if address >= home.start as u64 + visible => {
                format!("past the {visible} bytes of the image that the CPU sees at first")
            }
            _ => return Ok(address as u32),
        };
        Err(Diagnostic::error(format!("{what} is at ${address:04X}, {why}")))
    }
}

impl Bytes {
    fn has_entry(&self) -> bool {
        self.items.iter().any(|it| matches!(it, Item::Entry | Item::Sys))
    }

    /// If the source's bytes at `load` can stand for these at `address`: where they start the machine.
    fn lead(&self, address: u64, load: u64, rom: &Rom) -> Option<u64> {
        let read = |at: u64, size: usize| {
            (at..at + size as u64).map_while(|it| rom.stored(it)).collect::<Vec<u8>>()
        };
        let (mut at, mut lead, mut is_like) = (load, None, true);
        for item in &self.items {
            let own = read(at, item.size());
            at += item.size() as u64;
            match item {
                Item::Signature(text) if own != *text => return None,
                Item::Bytes(bytes) => is_like &= own == *bytes,
                Item::Entry if is_like => {
                    let word = <[u8; 2]>::try_from(own).ok()?;
                    let is_big = rom.assembly.cpu.byte_order == ByteOrder::Big;
                    lead = Some(if is_big {
                        u16::from_be_bytes(word)
                    } else {
                        u16::from_le_bytes(word)
                    });
                }
                Item::Sys => return basic_entry(&read(load, 256), address),
                _ => {}
            }
        }
        // A table of zeros that happens to lie there starts nothing.
        let own = read(load, self.place.size as usize);
        let is_table = self.has_entry()
            && own.len() > 1
            && matches!(own[0], 0 | 0xFF)
            && format::gameboy::is_blank(&own);
        (!is_table).then_some(lead.map_or(address, u64::from))
    }
}

/// The number after the first `SYS`, if these bytes start with a line of BASIC and have one.
fn basic_entry(bytes: &[u8], address: u64) -> Option<u64> {
    let link = u64::from(u16::from_le_bytes(*bytes.first_chunk()?));
    let end = link.checked_sub(address + 1)? as usize;
    (end > 4 && *bytes.get(end)? == 0).then_some(())?;
    let after = &bytes[4 + bytes[4..].iter().position(|&it| it == 0x9E)? + 1..];
    let digits =
        after.iter().skip_while(|it| b" (".contains(it)).take_while(|it| it.is_ascii_digit());
    Some(digits.take(5).fold(0, |number, digit| number * 10 + u64::from(digit - b'0')))
}

impl Rom<'_> {
    fn entry(&self) -> Result<u64, Diagnostic> {
        self.assembly.entry.or(self.facts.first_loose.map(|it| it.0)).ok_or_else(|| {
            Diagnostic::error("the program has no entry, since it has no code outside sections")
                .help("say where it starts, with `ENTRY label`")
        })
    }

    /// Whether a byte of the image runs at this address.
    fn runs_at(&self, address: u64) -> bool {
        let holds = |it: &Segment| (it.run..it.run + it.size).contains(&address);
        self.assembly.segments.iter().any(|it| holds(it) && !self.assembly.is_unmapped(it.load))
    }

    /// The index of the first segment that ends above a load address.
    fn index(&self, load: u64) -> usize {
        self.assembly.segments.partition_point(|it| it.load + it.size <= load)
    }

    fn stored(&self, load: u64) -> Option<u8> {
        let segment = self.assembly.segments.get(self.index(load))?;
        Some(segment.bytes[load.checked_sub(segment.load)? as usize])
    }

    /// The byte at a load address, unless it is padding that holds no value of its own.
    pub fn own(&self, load: u64) -> Option<u8> {
        let is_blank = |byte: u8| matches!(byte, 0 | 0xFF) || u32::from(byte) == self.assembly.fill;
        self.stored(load).filter(|&it| !(is_blank(it) && covers(&self.facts.padding, load)))
    }

    /// Whether the source has something other than a blank there.
    pub fn has_own(&self, loads: Range<usize>) -> bool {
        let own: Vec<u8> = loads.filter_map(|it| self.own(it as u64)).collect();
        !format::gameboy::is_blank(&own) || own.first().is_some_and(|it| !matches!(it, 0 | 0xFF))
    }

    /// An error at the statement that placed a byte.
    pub fn error_at(&self, load: u64, message: String) -> Diagnostic {
        let origin = self.facts.origins.iter().find(|it| it.0.contains(&(load as i64)));
        Diagnostic::error(message).at(origin.map(|it| self.assembly.sources.locate(it.1)))
    }

    /// Stores bytes, over any that are there.
    pub fn put(&mut self, start: u64, bytes: &[u8]) -> Result<(), Diagnostic> {
        let mut added = None;
        for (load, &byte) in (start..).zip(bytes) {
            let (index, old) = (self.index(load), self.stored(load));
            if old.unwrap_or(self.assembly.fill as u8) != byte && covers(&self.facts.summed, load) {
                return Err(Diagnostic::error(format!(
                    "a checksum or a `$PEEK` reads ${load:04X}, which the machine fills in later"
                ))
                .help("leave that address out, or write its byte in the source"));
            }
            let home = self.assembly.region_storing(load);
            let run = home.map_or(load, |it| load - it.load.unwrap_or(0) + it.start);
            let (bank, segments) =
                (home.and_then(|it| it.bank).unwrap_or(0), &mut self.assembly.segments);
            if old.is_some() {
                let offset = (load - segments[index].load) as usize;
                (segments[index].bytes[offset], added) = (byte, None);
                continue;
            }
            let segment = &mut match added {
                Some(index) => &mut segments[index],
                None => {
                    let kind =
                        if run == load { SegmentKind::Absolute } else { SegmentKind::Relative };
                    segments.insert(
                        index,
                        Segment { kind, load, run, size: 0, bank, bytes: Vec::new() },
                    );
                    for symbol in &mut self.assembly.symbols {
                        symbol.segment = symbol.segment.map(|it| it + usize::from(it >= index));
                    }
                    &mut segments[*added.insert(index)]
                }
            };
            segment.bytes.push(byte);
            segment.size += 1;
        }
        Ok(())
    }
}

fn covers(ranges: &[Range<i64>], load: u64) -> bool {
    ranges.iter().any(|it| it.contains(&(load as i64)))
}
