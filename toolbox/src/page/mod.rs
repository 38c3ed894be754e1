//! The `html` output: one page that holds its style, its script and the assembly as JSON.
//!
//! The script makes elements only for the rows in view, so the page opens at once at any size.

mod banks;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use romsmith::diagnostic::Diagnostic;
use romsmith::image::{Assembly, Line, LineKind};
use romsmith::report::{Row, for_each_row};
use romsmith::source::SourceId;
use serde_json::json;

use banks::{Banks, Spot};

/// The units of a statement that its row shows.
const SHOWN_UNITS: usize = 4;

pub(crate) fn render(assembly: &Assembly, title: &str) -> Result<Vec<u8>, Diagnostic> {
    let script = concat!(
        include_str!("model.js"),
        include_str!("pieces.js"),
        include_str!("listing.js"),
        include_str!("search.js"),
        include_str!("overview.js"),
    );
    let page = include_str!("page.html").replace("/* style */", include_str!("page.css"));
    let page = page.replace("/* script */", script);
    // Only `<` can end a script element, and in JSON it stands only in strings.
    Ok(page.replace("/* data */", &data(assembly, title)?.replace('<', "\\u003c")).into_bytes())
}

/// What `model.js` reads.
fn data(assembly: &Assembly, title: &str) -> Result<String, Diagnostic> {
    let (cpu, range) = (&assembly.cpu, assembly.range());
    let mut rows = Rows::new(assembly);
    for_each_row(assembly, |row| rows.add(row))?;
    let symbols = assembly.symbols.iter().map(|symbol| {
        let kind = symbol.kind.name();
        let place = symbol.span.map(|span| assembly.sources.file_line(span));
        let row = |run| rows.definitions.get(&(place?, run));
        let row = row(Some(symbol.value)).or(row(None));
        (&symbol.name, symbol.value, kind, symbol.bank, symbol.size, row)
    });
    let banks = assembly.usage.iter().map(|it| {
        let free: Vec<_> = it.free.iter().map(|gap| (gap.start, gap.end)).collect();
        (&it.region, it.kind.name(), it.bank, it.start, it.size, it.used, free)
    });
    let sections = assembly.sections.iter().zip(&rows.sections).map(|(it, row)| {
        let (bank, at) = rows.banks.of_section(it).map(|it| (it.bank, it.address)).unzip();
        (&it.name, &it.region, &it.run_region, bank, at, it.run, it.size, it.is_dropped, row)
    });
    let head = json!({
        "title": title,
        "cpu": cpu.name,
        "unit": if cpu.unit_bits == 8 { "byte" } else { "word" },
        "limit": cpu.address_limit,
        "load": range.start,
        "end": range.end,
        "entry": assembly.entry_or_load(),
        "banks": banks.collect::<Vec<_>>(),
        "sections": sections.collect::<Vec<_>>(),
        "symbols": symbols.collect::<Vec<_>>(),
        "files": rows.files,
    });
    Ok(format!("[{head},[{}]]", String::from_utf8_lossy(&rows.json)))
}

/// The listing, as the items of a JSON array.
struct Rows<'a> {
    assembly: &'a Assembly,
    json: Vec<u8>,
    count: usize,
    /// The first row and the path of each stretch of one file.
    files: Vec<(usize, String)>,
    file: Option<SourceId>,
    /// The files and lines that define symbols.
    defining: HashSet<(SourceId, usize)>,
    /// The row of each such line, and of each expansion of it by its address.
    definitions: HashMap<((SourceId, usize), Option<i64>), usize>,
    banks: Banks<'a>,
    /// The row that opens each section.
    sections: Vec<Option<usize>>,
    last_statement: usize,
}

impl<'a> Rows<'a> {
    fn new(assembly: &'a Assembly) -> Self {
        let spans = assembly.symbols.iter().filter_map(|symbol| symbol.span);
        Self {
            assembly,
            json: Vec::new(),
            count: 0,
            files: Vec::new(),
            file: None,
            defining: spans.map(|span| assembly.sources.file_line(span)).collect(),
            definitions: HashMap::new(),
            banks: Banks::new(assembly),
            sections: vec![None; assembly.sections.len()],
            last_statement: 0,
        }
    }

    fn add(&mut self, row: Row) {
        let assembly = self.assembly;
        let placed = row.line.filter(|line| assembly.units(line) > 0);
        let section = row.line.and_then(|line| line.section);
        if let Some(section) = section {
            self.sections[section as usize].get_or_insert(self.last_statement);
        }
        if row.text.is_empty() && row.line.is_some() && placed.is_none() {
            return;
        }
        if self.file.replace(row.file) != Some(row.file) {
            let path = assembly.sources.get(row.file).portable_path();
            self.files.push((self.count, path.clone()));
            _ = serde_json::to_writer(self.next_row(), &((), 0, path, (), (), "file"));
        }
        let (place, run) = match row.line {
            Some(line) if row.expanded => {
                (assembly.sources.file_line(line.span), Some(line.run as i64))
            }
            _ => ((row.file, row.number), None),
        };
        if self.defining.contains(&place) {
            self.definitions.entry((place, run)).or_insert(self.count);
        }
        let (number, expanded, text) = (row.number, u8::from(row.expanded), row.text);
        let spot = row.line.and_then(|line| self.banks.of_line(line));
        let (bank, at) = spot.map(|it| (it.bank, it.address)).unzip();
        if row.line.is_some() {
            self.last_statement = self.count;
        }
        // Writing to memory cannot fail.
        _ = match (row.line, placed) {
            (None, _) => serde_json::to_writer(self.next_row(), &(number, expanded, text)),
            (_, None) => {
                serde_json::to_writer(self.next_row(), &(number, expanded, text, section, bank))
            }
            (_, Some(line)) => {
                let (kind, run, size) = (self.kind(line, spot), line.run, assembly.units(line));
                let (units, cycles) = (self.units(line), cycles(line));
                let row =
                    (number, expanded, text, section, bank, kind, run, at, size, units, cycles);
                serde_json::to_writer(self.next_row(), &row)
            }
        };
    }

    fn next_row(&mut self) -> &mut Vec<u8> {
        if self.count > 0 {
            self.json.extend_from_slice(b",\n");
        }
        self.count += 1;
        &mut self.json
    }

    /// A used run of zero or of the fill value is space for a variable.
    fn kind(&self, line: &Line, spot: Option<Spot>) -> &'static str {
        let (cpu, bytes) = (&self.assembly.cpu, self.assembly.bytes(line));
        let is_blank =
            || [0, self.assembly.fill.into()].contains(&cpu.unit(&bytes[..cpu.unit_bytes()]));
        match line.kind {
            _ if spot.is_some_and(|it| self.banks.is_free(it)) => "free",
            LineKind::Code(_) => "code",
            LineKind::Reserved(_) => "reserved",
            LineKind::Fill if is_blank() => "reserved",
            _ => "data",
        }
    }

    fn units(&self, line: &Line) -> String {
        let cpu = &self.assembly.cpu;
        // Such a unit is no one number, and would push the source out of sight.
        if cpu.unit_bits > u64::BITS {
            return String::new();
        }
        let digits = cpu.unit_bits.div_ceil(4) as usize;
        let mut text = String::new();
        for unit in self.assembly.bytes(line).chunks(cpu.unit_bytes()).take(SHOWN_UNITS) {
            _ = write!(text, "{:0digits$X} ", cpu.unit(unit));
        }
        text.pop();
        if self.assembly.bytes(line).len() > SHOWN_UNITS * cpu.unit_bytes() {
            text.push('…');
        }
        text
    }
}

fn cycles(line: &Line) -> String {
    match line.kind {
        LineKind::Code(Some(cycles)) if cycles.min == cycles.max => cycles.max.to_string(),
        LineKind::Code(Some(cycles)) => format!("{}/{}", cycles.min, cycles.max),
        _ => String::new(),
    }
}
