//! Segments and symbols. Addresses and sizes count the CPU's units.

use std::ops::Range;

use super::{
    Definition, Expansion, Header, Line, LineKind, Machine, RegionKind, Section, Usage, Vocabulary,
};
use crate::cpu::{Description, Encoder};
use crate::diagnostic::Diagnostic;
use crate::source::{Encoding, Sources, Span};

/// Everything that came of a source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assembly {
    /// The CPU that the source starts with. Any other that it uses has the same unit.
    pub cpu: Description,
    /// The machine that it is for. Its vectors, header and checksums are among the segments.
    pub machine: Option<Machine>,
    pub(crate) header: Header,
    /// Whether the linker of its syntax has laid it out, and so has written any file header.
    pub(crate) is_linked: bool,
    /// The unit that fills gaps.
    pub fill: u32,
    /// The encoding of its strings, before any `CHARMAP`.
    pub charset: Encoding,
    /// The written bytes, in order of load address. None is empty and none overlaps another.
    pub segments: Vec<Segment>,
    /// The CPU's own [ELF file](crate::cpu::Cpu::executable), if segments cannot hold the program.
    pub executable: Option<Vec<u8>>,
    /// Whether the segments follow each other as they do in the source, whatever their addresses.
    /// A format that gives each record an address then gives it the run address.
    pub is_in_source_order: bool,
    /// Whether the syntax has switched pages by its own means, which banks do not show.
    pub has_own_pages: bool,
    /// Space that has addresses but adds nothing to the image, in order of address.
    pub reserved: Vec<Reservation>,
    /// The load address at which the raw image starts even if nothing is there, as regions give it.
    pub start: Option<u64>,
    /// The used and the free space of each bank of each region, or else of the image.
    pub usage: Vec<Usage>,
    /// The sections, in the order of their declarations. Empty below [`Detail::Symbols`](crate::Detail::Symbols).
    pub sections: Vec<Section>,
    /// The entry address, if a setting or the source gave one.
    pub entry: Option<u64>,
    /// Files that the source asked to have written.
    pub saved: Vec<SavedFile>,
    /// Labels and integer constants that have a name of the user's, in order of definition.
    /// Empty below [`Detail::Symbols`](crate::Detail::Symbols).
    pub symbols: Vec<Symbol>,
    /// Every statement, in the order of assembly. Empty below [`Detail::Lines`](crate::Detail::Lines).
    pub lines: Vec<Line>,
    /// The files, macro calls and repeats that `lines` refer to.
    pub expansions: Vec<Expansion>,
    /// The bytes that `lines` refer to, in the order of assembly.
    pub emitted: Vec<u8>,
    /// A copy of the diagnostics, for the listing. Empty below [`Detail::Lines`](crate::Detail::Lines).
    pub messages: Vec<Diagnostic>,
    /// Every symbol and macro, with its uses. Empty below [`Detail::References`](crate::Detail::References).
    pub definitions: Vec<Definition>,
    /// The branches that a conditional passed over, in the order of their texts. One in a macro or a
    /// repeat may have been taken another time. Empty below [`Detail::References`](crate::Detail::References).
    pub skipped: Vec<Span>,
    /// The words that the source can use. Empty below [`Detail::References`](crate::Detail::References).
    pub vocabulary: Vocabulary,
    /// The text that spans refer to.
    pub sources: Sources,
}

impl Assembly {
    /// One that has nothing but its bytes.
    pub(crate) fn new(cpu: Description, fill: u32, segments: Vec<Segment>) -> Self {
        let (executable, reserved, start, usage, sections, entry, saved) = Default::default();
        let (symbols, lines, expansions, emitted, messages, definitions, sources) =
            Default::default();
        Self {
            cpu,
            machine: None,
            header: Header::default(),
            is_linked: false,
            charset: Encoding::UTF_8,
            fill,
            segments,
            executable,
            is_in_source_order: false,
            has_own_pages: false,
            reserved,
            start,
            usage,
            sections,
            entry,
            saved,
            symbols,
            lines,
            expansions,
            emitted,
            messages,
            definitions,
            skipped: Vec::new(),
            vocabulary: Vocabulary::default(),
            sources,
        }
    }

    /// The load addresses from the [`start`](Self::start), or else the lowest written, to the highest.
    pub fn range(&self) -> Range<u64> {
        match (self.segments.first(), self.segments.last()) {
            (Some(first), Some(last)) => self.start.unwrap_or(first.load)..last.load + last.size,
            _ => 0..0,
        }
    }

    /// With regions, the length of the raw image up to the end of the last bank that holds a byte.
    pub fn length_in_whole_banks(&self) -> Option<u64> {
        let mut ends = self.usage.iter().filter_map(|it| Some(it.load? + it.size));
        let start = self.start?;
        Some(ends.find(|&end| end >= self.range().end)? - start)
    }

    /// The length of the raw image once it is filled up to one that the machine takes.
    pub fn length_for_machine(&self) -> u64 {
        let least = self.machine.as_ref().and_then(|it| it.length);
        least.unwrap_or(0).max(self.range().end - self.range().start)
    }

    /// The entry address, which is the load address unless another was given.
    pub fn entry_or_load(&self) -> u64 {
        self.entry.unwrap_or(self.range().start)
    }

    /// The load address of a label that is on a stored byte.
    pub(crate) fn load_of(&self, label: &Symbol) -> Option<u64> {
        let segment = &self.segments[label.segment?];
        Some(segment.load.wrapping_add(label.value as u64).wrapping_sub(segment.run))
    }

    /// The bank of a region that holds a load address.
    pub(crate) fn region_storing(&self, load: u64) -> Option<&Usage> {
        let holds = |it: &&Usage| it.load.is_some_and(|at| (at..at + it.size).contains(&load));
        self.usage.iter().filter(|it| it.region.is_some()).find(holds)
    }

    /// Whether a load address is in a region that the CPU does not see.
    pub(crate) fn is_unmapped(&self, load: u64) -> bool {
        self.region_storing(load).is_some_and(|it| it.kind == RegionKind::Unmapped)
    }

    /// The bytes that a statement emitted.
    #[inline]
    pub fn bytes(&self, line: &Line) -> &[u8] {
        &self.emitted[line.bytes.start as usize..line.bytes.end as usize]
    }

    /// The units that a statement emitted or reserved.
    pub fn units(&self, line: &Line) -> u64 {
        match line.kind {
            LineKind::Reserved(units) => units,
            _ => (line.bytes.len() / self.cpu.unit_bytes()) as u64,
        }
    }

    /// The fill unit, as the image stores it.
    pub fn fill_bytes(&self) -> Vec<u8> {
        Encoder::new(&self.cpu, 0, Vec::new()).stored(self.fill.into())
    }

    /// Adds this many fill units after the last segment, as a segment of their own.
    pub fn pad(&mut self, size: u64) {
        if size > 0 {
            let (load, bytes) = (self.range().end, self.fill_bytes().repeat(size as usize));
            let kind = SegmentKind::Absolute;
            // A padded image is one block, in every format.
            self.is_in_source_order = false;
            self.segments.push(Segment { kind, load, run: load, size, bank: 0, bytes });
        }
    }

    /// The raw image: all of [`range`](Self::range), with gaps filled. Where there is an
    /// [`executable`](Self::executable), it is that instead.
    pub fn raw(&self) -> Vec<u8> {
        if let Some(file) = &self.executable {
            return file.clone();
        }
        let (range, fill) = (self.range(), self.fill_bytes());
        let mut raw = Vec::with_capacity((range.end - range.start) as usize * fill.len());
        let mut next = range.start;
        for segment in &self.segments {
            raw.extend_from_slice(&fill.repeat((segment.load - next) as usize));
            raw.extend_from_slice(&segment.bytes);
            next = segment.load + segment.size;
        }
        raw
    }
}

/// Bytes that lie together both in the image and when they run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Segment {
    /// How it was placed.
    pub kind: SegmentKind,
    /// Its address in the image.
    pub load: u64,
    /// The address that its labels have.
    pub run: u64,
    /// Its length in units.
    pub size: u64,
    /// The bank that it belongs to, as `$BANK` gives it.
    pub bank: u32,
    /// Its units, each in [`Description::unit_bytes`] bytes.
    pub bytes: Vec<u8>,
}

/// How a [`Segment`] was placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SegmentKind {
    /// It is stored where it runs.
    Absolute,
    /// It is stored after the bytes before it in the source, and runs elsewhere.
    Relative,
}

/// Addresses that are set aside and not written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reservation {
    /// The RAM section that it is a part of, if any.
    pub section: Option<String>,
    /// Its first run address.
    pub run: u64,
    /// Its length in units.
    pub size: u64,
}

/// A file that a directive asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedFile {
    /// The name as the source gives it. It is not to be trusted to stay within a folder.
    pub name: String,
    /// The contents.
    pub bytes: Vec<u8>,
    /// The directive.
    pub span: Span,
}

/// A name with a final integer value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// The full name (`main.loop`), in upper case if the syntax ignores case.
    pub name: String,
    /// Its value; for a label, the run address.
    pub value: i64,
    /// What it is.
    pub kind: SymbolKind,
    /// For a label, the index of the [`Segment`] that holds it, if one does.
    pub segment: Option<usize>,
    /// For a label, the number of its bank, as `$BANK` gives it.
    pub bank: Option<u32>,
    /// For a label, the units up to the end of its `PROC`, or else up to the next label that is not
    /// local to it or the end of its segment. Padding at the end is left out.
    pub size: u64,
    /// Where it is defined; nothing if a setting defined it.
    pub span: Option<Span>,
}

/// The kinds of [`Symbol`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A label that an instruction follows before any other label does.
    Code,
    /// Any other label.
    Data,
    /// A constant, an `ENUM` item or a `STRUCT` offset.
    Constant,
}

impl SymbolKind {
    /// Its name in reports: `code`, `data` or `constant`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Data => "data",
            Self::Constant => "constant",
        }
    }
}
