//! ld65's part: segments follow each other in areas, and areas in files, in the order of the
//! configuration.

use super::config::{self, Entry};
use super::data::{MOST_ALIGNED, common_alignment};
use super::features::no_such;
use crate::extension::units::*;

const HIGHEST: i64 = u32::MAX as i64;

struct Segment<'a> {
    entry: &'a Entry,
    /// Its `at` is set when its run area is laid out.
    section: LinkedSection,
    run: usize,
    is_bss: bool,
    /// What its fragments ask for together.
    alignment: i64,
    /// Its address in its load area, and its file and offset.
    load_address: Option<i64>,
    stored: Option<(usize, u64)>,
    bank: Option<i64>,
}

struct Linker<'a, 'p> {
    program: &'a mut Program<'p>,
    segments: Vec<Segment<'a>>,
    /// By name, the index of each file and its length so far.
    files: HashMap<&'a str, (usize, u64)>,
    /// The entries of `SYMBOLS` that have no value yet.
    symbols: Vec<&'a Entry>,
}

pub fn arrange(program: &mut Program) -> Result<()> {
    let text = match program.script()? {
        Some(text) => text,
        None => program.add_source(
            Source::new("romsmith/none.cfg".into(), include_str!("none.cfg").into()).into(),
        ),
    };
    let config = config::read(program, text)?;
    let areas = indexes(&config.areas)?;
    indexes(&config.segments)?;
    let files = HashMap::from([("%O", (0, 0))]);
    let mut linker = Linker { program, segments: Vec::new(), files, symbols: Vec::new() };
    let imports = linker.sort_symbols(&config.symbols)?;
    linker.define_symbols()?;
    linker.gather(&config.segments, &config.areas, &areas)?;
    for (index, area) in config.areas.iter().enumerate() {
        linker.lay_out(index, area)?;
        linker.define_symbols()?;
    }
    let Linker { program, symbols, .. } = linker;
    for symbol in symbols {
        symbol.need("value")?.number(program)?;
    }
    if let Some(missing) =
        imports.into_iter().find(|it| program.export(&it.name, it.span).is_none())
    {
        let fault = Fault::new(missing.span, format!("no unit exports {}", quoted(&missing.name)));
        return Err(fault.note("code from libraries is not supported"));
    }
    program.place(Order::Given)
}

fn indexes(entries: &[Entry]) -> Result<HashMap<&str, usize>> {
    let mut indexes = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        if let Some(first) = indexes.insert(entry.name.as_str(), index) {
            let fault = Fault::new(entry.span, format!("{} is listed twice", quoted(&entry.name)));
            return Err(fault.related(entries[first].span, "it is first listed here"));
        }
    }
    Ok(indexes)
}

impl<'a> Linker<'a, '_> {
    /// Keeps the symbols that are to be defined, and gives those that are only asked for.
    fn sort_symbols(&mut self, entries: &'a [Entry]) -> Result<Vec<&'a Entry>> {
        let mut imports = Vec::new();
        for entry in entries {
            entry.need("type")?;
            match entry.choice("type", &["export", "weak", "import"])? {
                Some("import") => imports.push(entry),
                Some("weak") if self.program.export(&entry.name, entry.span).is_some() => {}
                _ => self.symbols.push(entry),
            }
        }
        Ok(imports)
    }

    /// Defines those of `SYMBOLS` that can be worked out by now.
    fn define_symbols(&mut self) -> Result<()> {
        loop {
            let before = self.symbols.len();
            for entry in std::mem::take(&mut self.symbols) {
                match entry.need("value")?.number(self.program) {
                    Ok(value) => self.program.define(&entry.name, value, Some(entry.span)),
                    Err(_) => self.symbols.push(entry),
                }
                self.program.budget.spend(64, entry.span)?;
            }
            if self.symbols.len() == before {
                return Ok(());
            }
        }
    }

    fn number(&mut self, entry: &Entry, key: &str, min: i64, max: i64) -> Result<Option<i64>> {
        entry.get(key).map(|it| it.number_in(min, max, self.program)).transpose()
    }

    fn warn(&mut self, entry: &Entry, what: &str) {
        let message = format!("the segment {} {what}", quoted(&entry.name));
        self.program.report(Fault::warning(entry.span, "segment", message));
    }

    /// Puts the fragments of each segment end to end, in the order of their units.
    fn gather(
        &mut self,
        entries: &'a [Entry],
        areas: &[Entry],
        indexes: &HashMap<&str, usize>,
    ) -> Result<()> {
        let mut fragments: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, fragment) in self.program.fragments.iter().enumerate() {
            fragments.entry(fragment.name.clone()).or_default().push(index);
        }
        for entry in entries {
            let area = |key| {
                let (value, known) = (entry.need(key)?, areas.iter().map(|it| it.name.as_str()));
                let name = value.name()?;
                indexes
                    .get(name)
                    .copied()
                    .ok_or_else(|| Fault::new(value.span, no_such("memory area", name, known)))
            };
            let (load, run) =
                (area("load")?, area(if entry.get("run").is_some() { "run" } else { "load" })?);
            let kind = entry.choice("type", &["ro", "rw", "bss", "zp", "overwrite"])?;
            ensure!(
                kind != Some("overwrite"),
                entry.span,
                "segments of the type `overwrite` are not supported"
            );
            let is_allowed =
                kind == Some("ro") || areas[run].choice("type", &["ro", "rw"])? != Some("ro");
            ensure!(
                is_allowed,
                entry.span,
                "{} is writable, but runs in an area of the type `ro`",
                quoted(&entry.name)
            );
            if matches!(kind, Some("rw" | "bss" | "zp")) {
                self.program.mark_writable(&areas[run].name);
            }
            let moves =
                ["start", "offset", "align"].iter().filter(|it| entry.get(it).is_some()).count();
            ensure!(
                moves <= 1,
                entry.span,
                "a segment may have only one of `start`, `offset` and `align`"
            );
            let Some(parts) = fragments.remove(&entry.name) else {
                if !entry.flag("optional")? {
                    self.warn(entry, "is in no unit, and is not `optional`");
                }
                continue;
            };
            let fill = match self.number(entry, "fillval", 0, 255)? {
                None => self.number(&areas[load], "fillval", 0, 255)?,
                own => own,
            };
            let mut segment = Segment::new(entry, load, run, fill.unwrap_or(0) as u8);
            segment.is_bss = matches!(kind, Some("bss" | "zp"));
            parts
                .iter()
                .try_for_each(|&index| segment.add(index, &self.program.fragments[index]))?;
            if segment.is_bss
                && parts
                    .iter()
                    .any(|&it| self.program.fragments[it].bytes.iter().any(|&it| it != 0))
            {
                self.warn(entry, "holds data, which its type keeps out of the image");
            }
            self.segments.push(segment);
        }
        let is_left_out = |it: &&Fragment| it.size() > 0 && fragments.contains_key(&it.name);
        let Some(Fragment { name, span, .. }) = self.program.fragments.iter().find(is_left_out)
        else {
            return Ok(());
        };
        let fault = Fault::new(
            *span,
            format!("the link script has no place for the segment {}", quoted(name)),
        );
        let help = self
            .program
            .options
            .linking
            .script
            .is_none()
            .then(|| "name the configuration for ld65 in `link-script`".into());
        Err(fault
            .suggest(nearest(name, entries.iter().map(|it| it.name.as_str())))
            .maybe_help(help))
    }

    /// Defines `__NAME_WHAT__`, if the entry asks for that.
    fn define(&mut self, entry: &Entry, what: &str, value: i64) -> Result<()> {
        if entry.flag("define")? {
            self.program.define(&format!("__{}_{what}__", entry.name), value, Some(entry.span));
        }
        Ok(())
    }

    fn lay_out(&mut self, index: usize, area: &'a Entry) -> Result<()> {
        let start = area.need("start")?.number_in(0, HIGHEST, self.program)?;
        self.define(area, "START", start)?;
        self.define_symbols()?;
        let size = area.need("size")?.number_in(0, HIGHEST, self.program)?;
        let (is_filled, fill) =
            (area.flag("fill")?, self.number(area, "fillval", 0, 255)?.unwrap_or(0) as u8);
        let bank = self.number(area, "bank", i64::MIN, i64::MAX)?;
        let name = area.get("file").map_or(Ok("%O"), |it| it.text())?;
        let (file, first) = match self.files.get(name) {
            _ if name.is_empty() => (None, 0),
            Some(&(file, length)) => (Some(file), length),
            None => (Some(self.program.add_file(name.into(), area.need("file")?.span)), 0),
        };
        let mut output = Output { file, offset: first, address: start };
        self.program.budget.spend(256 + self.segments.len(), area.span)?;
        let mut segments = std::mem::take(&mut self.segments);
        for segment in
            segments.iter_mut().filter(|it| it.run == index || it.section.region == index)
        {
            let is_written = segment.section.region == index && !segment.is_bss;
            let address = self.address(segment, index, start, output.address)?;
            output.pad(self.program, address, (is_written || is_filled).then_some(fill));
            let (entry, end) = (segment.entry, address + segment.section.size);
            if segment.run == index {
                (segment.section.at, segment.bank) = (Some(address), bank);
                self.define(entry, "RUN", address)?;
                self.define(entry, "SIZE", segment.section.size)?;
            }
            if segment.section.region == index {
                segment.load_address = Some(address);
                self.define(entry, "LOAD", address)?;
            }
            if is_written {
                segment.stored = file.map(|file| (file, output.offset));
                (output.offset, output.address) =
                    (output.offset + segment.section.size as u64, end);
            }
            output.pad(self.program, end, is_filled.then_some(segment.section.fill));
            segment.declare(self.program);
        }
        self.segments = segments;
        self.define(area, "SIZE", size)?;
        self.define(area, "LAST", output.address)?;
        self.define(area, "FILEOFFS", first as i64)?;
        output.pad(self.program, start + size, is_filled.then_some(fill));

        let stored_in = file.filter(|_| output.offset > first);
        let kind = if stored_in.is_some() { RegionKind::Stored } else { RegionKind::Ram };
        self.program.add_region(Region {
            name: area.name.clone(),
            kind,
            start,
            size,
            banks: None,
            load: 0,
            span: area.span,
        });
        stored_in.into_iter().for_each(|file| self.program.store_region(index, file, first));
        self.files.extend(file.map(|file| (name, (file, output.offset))));
        Ok(())
    }

    /// Where a segment starts in an area that starts at `start`, and is taken up to `next`.
    fn address(&mut self, segment: &Segment, area: usize, start: i64, next: i64) -> Result<i64> {
        let (entry, runs_here) = (segment.entry, segment.run == area);
        let align = self
            .number(entry, if runs_here { "align" } else { "align_load" }, 1, MOST_ALIGNED)?
            .unwrap_or(1);
        let aligned = next + (-next).rem_euclid(align);
        if !runs_here {
            return Ok(aligned);
        }
        let offset = self.number(entry, "offset", 0, HIGHEST)?.map(|it| start + it);
        let given = self.number(entry, "start", 0, HIGHEST)?.or(offset);
        if given.unwrap_or(align) % segment.alignment != 0 {
            self.warn(
                entry,
                &format!("needs `align = {}` for its `.align` to hold", segment.alignment),
            );
        }
        let address = given.unwrap_or(aligned);
        let (name, excess) = (quoted(&entry.name), counted(next - address, "byte"));
        ensure!(
            address >= next,
            entry.span,
            "the segment {name} is to start at ${address:04X}, which is {excess} below the first free address"
        );
        Ok(address)
    }
}

/// How far an area has been laid out, in its file and in memory.
struct Output {
    file: Option<usize>,
    offset: u64,
    address: i64,
}

impl Output {
    /// Goes on to an address. Without a value, the bytes up to it take no room in the file.
    fn pad(&mut self, program: &mut Program, address: i64, value: Option<u8>) {
        if let (Some(file), Some(value), count @ 1..) = (self.file, value, address - self.address) {
            program.fill(file, self.offset..self.offset + count as u64, value, self.address);
            self.offset += count as u64;
        }
        self.address = address;
    }
}

impl<'a> Segment<'a> {
    fn new(entry: &'a Entry, load: usize, run: usize, fill: u8) -> Self {
        let section = LinkedSection {
            name: entry.name.clone(),
            span: entry.span,
            parts: Vec::new(),
            size: 0,
            region: load,
            runs_in: None,
            at: None,
            bank: None,
            align: 1,
            offset: 0,
            is_written: false,
            fill,
        };
        Self {
            entry,
            section,
            run,
            is_bss: false,
            alignment: 1,
            load_address: None,
            stored: None,
            bank: None,
        }
    }

    fn add(&mut self, index: usize, fragment: &Fragment) -> Result<()> {
        let (section, align) = (&mut self.section, fragment.wishes.align);
        let start = section.size + (-section.size).rem_euclid(align);
        section.parts.push((index, start));
        section.size = start + fragment.size();
        let Some(alignment) = common_alignment(self.alignment, align) else {
            bail!(
                fragment.span,
                "the alignments of this segment in all units together pass {MOST_ALIGNED}"
            );
        };
        self.alignment = alignment;
        Ok(())
    }

    /// Hands it to the shared linker, once both of its areas have been laid out.
    fn declare(&self, program: &mut Program) {
        let (Some(load), Some(_)) = (self.load_address, self.section.at) else { return };
        let runs_in = (self.run != self.section.region).then_some((self.run, load));
        let index = program.add_section(LinkedSection {
            runs_in,
            is_written: self.stored.is_some(),
            ..self.section.clone()
        });
        program
            .spot(index)
            .into_iter()
            .for_each(|it| (it.bank, it.stored) = (self.bank, self.stored));
    }
}
