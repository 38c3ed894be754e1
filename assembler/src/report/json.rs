//! The assembly as JSON, for debuggers and tools. Each item of a list has a line of its own.

use std::collections::HashMap;

use super::text::push_decimal;
use crate::cpu::ByteOrder;
use crate::image::{Assembly, ExpansionKind, LineKind, SegmentKind};
use crate::source::{SourceId, Span};

/// Raised when a key is removed or changes its meaning.
const VERSION: u32 = 1;

pub(crate) fn render(assembly: &Assembly) -> Vec<u8> {
    let mut json = Json { assembly, text: b"{".into(), files: HashMap::new() };
    json.head();
    json.segments();
    json.usage();
    json.symbols();
    json.expansions();
    json.lines();
    json.files();
    json.text.extend_from_slice(b"}\n");
    json.text
}

/// Writes objects straight to text, since a tree of them would take ten times as long.
struct Json<'a> {
    assembly: &'a Assembly,
    text: Vec<u8>,
    /// The index of each file in the list of files.
    files: HashMap<SourceId, u64>,
}

impl Json<'_> {
    fn head(&mut self) {
        let assembly = self.assembly;
        let (cpu, range) = (&assembly.cpu, assembly.range());
        self.string("byte_order", if cpu.byte_order == ByteOrder::Big { "big" } else { "little" });
        self.string("cpu", &cpu.name);
        self.number("entry", assembly.entry_or_load());
        self.number("fill", assembly.fill.into());
        self.number("load", range.start);
        self.number("size", range.end - range.start);
        self.number("unit_bits", cpu.unit_bits.into());
        self.number("version", VERSION.into());
    }

    fn segments(&mut self) {
        self.list("segments", &mut self.assembly.segments.iter(), |json, segment| {
            let relative = segment.kind == SegmentKind::Relative;
            json.string("kind", if relative { "relative" } else { "absolute" });
            json.number("load", segment.load);
            json.number("run", segment.run);
            json.number("size", segment.size);
            json.number("bank", segment.bank.into());
        });
        self.list("reserved", &mut self.assembly.reserved.iter(), |json, reservation| {
            json.number("run", reservation.run);
            json.number("size", reservation.size);
            if let Some(section) = &reservation.section {
                json.string("section", section);
            }
        });
    }

    fn usage(&mut self) {
        self.list("usage", &mut self.assembly.usage.iter(), |json, usage| {
            usage.region.iter().for_each(|name| json.string("region", name));
            json.string("kind", usage.kind.name());
            json.optional("bank", usage.bank.map(u64::from));
            json.number("run", usage.start);
            json.optional("load", usage.load);
            json.number("size", usage.size);
            json.number("used", usage.used);
            json.number("free", usage.size - usage.used);
        });
        self.list("sections", &mut self.assembly.sections.iter(), |json, section| {
            json.string("name", &section.name);
            section.region.iter().for_each(|name| json.string("region", name));
            section.run_region.iter().for_each(|name| json.string("run_region", name));
            json.key("dropped");
            _ = serde_json::to_writer(&mut json.text, &section.is_dropped);
            json.optional("bank", section.bank.map(u64::from));
            json.optional("run", (!section.is_dropped).then_some(section.run));
            json.optional("load", section.load);
            json.number("size", section.size);
            json.place(section.span);
        });
    }

    fn symbols(&mut self) {
        self.list("symbols", &mut self.assembly.symbols.iter(), |json, symbol| {
            json.string("name", &symbol.name);
            json.key("value");
            _ = serde_json::to_writer(&mut json.text, &symbol.value);
            json.string("kind", symbol.kind.name());
            json.number("size", symbol.size);
            json.optional("segment", symbol.segment.map(|it| it as u64));
            json.optional("bank", symbol.bank.map(u64::from));
            if let Some(span) = symbol.span {
                json.place(span);
            }
        });
    }

    fn expansions(&mut self) {
        self.list("expansions", &mut self.assembly.expansions.iter(), |json, expansion| {
            match &expansion.kind {
                ExpansionKind::File => json.string("kind", "file"),
                ExpansionKind::Macro(name) => {
                    json.string("kind", "macro");
                    json.string("name", name);
                }
                ExpansionKind::Round { index, .. } => {
                    json.string("kind", "repeat");
                    json.number("round", *index);
                }
            }
            if let Some(parent) = expansion.parent {
                json.number("parent", parent.into());
                json.place(expansion.call);
            }
        });
    }

    fn lines(&mut self) {
        let assembly = self.assembly;
        let mut lines = assembly.lines.iter().filter(|line| assembly.units(line) > 0);
        self.list("lines", &mut lines, |json, line| {
            let kind = match line.kind {
                LineKind::Code(_) => "code",
                LineKind::Fill => "fill",
                LineKind::Reserved(_) => "reserved",
                _ => "data",
            };
            json.string("kind", kind);
            json.number("run", line.run);
            if !line.bytes.is_empty() {
                json.number("load", line.load);
            }
            json.number("size", json.assembly.units(line));
            json.place(line.span);
            json.number("expansion", line.expansion.into());
            if let LineKind::Code(Some(cycles)) = line.kind {
                json.number("min_cycles", cycles.min.into());
                json.number("max_cycles", cycles.max.into());
            }
        });
    }

    fn files(&mut self) {
        let mut paths = vec![String::new(); self.files.len()];
        for (&file, &index) in &self.files {
            paths[index as usize] = self.assembly.sources.get(file).portable_path();
        }
        self.text.extend_from_slice(b",\n\"files\":");
        _ = serde_json::to_writer(&mut self.text, &paths);
    }

    fn list<T>(&mut self, key: &str, items: &mut dyn Iterator<Item = T>, fields: fn(&mut Self, T)) {
        self.key(key);
        self.text.push(b'[');
        for (index, item) in items.enumerate() {
            self.text.extend_from_slice(if index == 0 { b"\n{" } else { b",\n{" });
            fields(self, item);
            self.text.push(b'}');
        }
        self.text.extend_from_slice(b"\n]");
    }

    fn place(&mut self, span: Span) {
        let (file, line) = self.assembly.sources.file_line(span);
        let count = self.files.len() as u64;
        let index = *self.files.entry(file).or_insert(count);
        self.number("file", index);
        self.number("line", line as u64);
    }

    fn key(&mut self, key: &str) {
        let is_first = self.text.ends_with(b"{");
        self.text.extend_from_slice(if is_first { b"\"" } else { b",\"" });
        self.text.extend_from_slice(key.as_bytes());
        self.text.extend_from_slice(b"\":");
    }

    fn number(&mut self, key: &str, value: u64) {
        self.key(key);
        push_decimal(&mut self.text, value);
    }

    fn optional(&mut self, key: &str, value: Option<u64>) {
        value.into_iter().for_each(|it| self.number(key, it));
    }

    fn string(&mut self, key: &str, value: &str) {
        self.key(key);
        _ = serde_json::to_writer(&mut self.text, value);
    }
}
