//! Source-level debugging data for DeZog: the line of each instruction, and the symbols.

use std::collections::HashSet;
use std::io::Write;

use super::symbols::respell;
use crate::diagnostic::Diagnostic;
use crate::image::{
    Assembly, ExpansionKind, Line, LineKind, RegionKind, SegmentKind, Symbol, SymbolKind,
};
use crate::source::Span;

/// The address from which the Spectrum 128 switches pages.
const WINDOW: u64 = 0xC000;

/// `main.asm|4||0|2|32768|T|`: file, line, two fields that DeZog skips, page, value, type and data.
pub(crate) fn render(assembly: &Assembly) -> Result<Vec<u8>, Diagnostic> {
    if !assembly.cpu.runs("z80") && !assembly.cpu.runs("8080") {
        let message = format!("`sld` is for the Z80 and the 8080, not the `{}`", assembly.cpu.name);
        return Err(Diagnostic::error(message));
    } else if assembly.has_own_pages {
        return Err(Diagnostic::error("`sld` cannot hold the pages that this source chooses"));
    }
    let mut sld = Sld { assembly, is_paged: is_paged(assembly)?, text: Vec::new() };
    let mut copies =
        assembly.sections.iter().filter(|it| it.run_region.is_some() && !it.is_dropped);
    if let Some(copy) = copies.find(|it| sld.is_paged && it.run + it.size > WINDOW) {
        let message = format!("`sld` cannot tell which page `{}` is copied to", copy.name);
        return Err(Diagnostic::error(message).at(assembly.sources.locate(copy.span)));
    }
    sld.head();
    sld.instructions()?;
    sld.symbols()?;
    Ok(sld.text)
}

/// Whether the program has banks. The bytes after an `ORG a, REL` have a bank's number even if they
/// are only copied, so they do not count.
fn is_paged(assembly: &Assembly) -> Result<bool, Diagnostic> {
    let regions = assembly.usage.iter().filter(|it| it.region.is_some());
    let seen = regions.filter(|it| it.kind != RegionKind::Unmapped);
    let numbered = assembly.segments.iter().filter(|it| {
        it.kind == SegmentKind::Absolute
            && it.bank > 0
            && assembly.region_storing(it.load).is_none()
    });
    let banks: Vec<_> = (seen.filter_map(|it| Some((it.bank?, it.start))))
        .chain(numbered.map(|it| (it.bank, it.run)))
        .collect();
    match banks.iter().find(|&&(bank, start)| bank > 7 || start < WINDOW) {
        Some((bank, start)) => {
            Err(Diagnostic::error(format!("`sld` has no page for bank {bank} at ${start:04X}"))
                .help(
                    "it knows only the banks of the ZX Spectrum 128, which are 0 to 7 from $C000",
                ))
        }
        None => Ok(!banks.is_empty()),
    }
}

struct Sld<'a> {
    assembly: &'a Assembly,
    is_paged: bool,
    text: Vec<u8>,
}

impl Sld<'_> {
    /// DeZog knows the machine by its number of pages. With the four of a Spectrum 48 it goes by
    /// the address alone, which is right for any machine that switches no banks.
    fn head(&mut self) {
        let pages = if self.is_paged { 8 } else { 4 };
        _ = writeln!(
            self.text,
            "|SLD.data.version|1\n|0||0|-1|-1|Z|pages.size:16384,pages.count:{pages},\
             slots.count:4,slots.adr:0,16384,32768,49152"
        );
    }

    fn instructions(&mut self) -> Result<(), Diagnostic> {
        let assembly = self.assembly;
        let mut taken = HashSet::new();
        let code = assembly.lines.iter().filter(|it| matches!(it.kind, LineKind::Code(_)));
        for line in code.filter(|it| !it.bytes.is_empty() && !assembly.is_unmapped(it.load)) {
            let below = assembly.segments.partition_point(|it| it.load <= line.load);
            let bank = assembly.segments[..below].last().map_or(0, |it| it.bank);
            let (span, page) = (outermost_call(assembly, line), self.page(line.run, bank));
            let Some(page) = page.filter(|&page| taken.insert((page, line.run))) else {
                let message = format!("`sld` cannot tell which page holds this ${:04X}", line.run);
                return Err(Diagnostic::error(message).at(assembly.sources.locate(span)).help(
                    "code that shares addresses needs banks from $C000, as on the ZX Spectrum 128, \
                     and then none may lie below $4000",
                ));
            };
            self.record(span, Some(page), line.run as i64, "T|")?;
        }
        Ok(())
    }

    /// What has no page is only a number to DeZog.
    fn symbols(&mut self) -> Result<(), Diagnostic> {
        let symbols: Vec<&Symbol> = self.assembly.symbols.iter().collect();
        for (symbol, name) in symbols.iter().zip(respell(&symbols, "_.", &[])) {
            let Some(span) = symbol.span else { continue };
            let is_address = symbol.kind != SymbolKind::Constant
                && !self.assembly.load_of(symbol).is_some_and(|it| self.assembly.is_unmapped(it));
            let page = self.page(symbol.value as u64, symbol.bank.unwrap_or(0));
            let page = page.filter(|_| is_address);
            let traits = if page.is_some() { "" } else { ",+equ" };
            self.record(span, page, symbol.value, &format!("L|,{name},{traits}"))?;
        }
        Ok(())
    }

    fn page(&self, address: u64, bank: u32) -> Option<u32> {
        match address {
            0x1_0000.. => None,
            _ if !self.is_paged => Some((address >> 14) as u32),
            ..0x4000 => None,
            0x4000..0x8000 => Some(5),
            0x8000..WINDOW => Some(2),
            WINDOW.. => Some(bank).filter(|&it| it < 8),
        }
    }

    fn record(
        &mut self,
        span: Span,
        page: Option<u32>,
        value: i64,
        rest: &str,
    ) -> Result<(), Diagnostic> {
        let sources = &self.assembly.sources;
        let (file, line) = sources.file_line(span);
        let path = sources.get(file).portable_path();
        // The format has no way to quote them.
        if path.contains(['|', '\n', '\r']) {
            return Err(Diagnostic::error(format!("`sld` cannot hold the file name {path:?}"))
                .help("rename the file, so that it has no `|` and no line break"));
        }
        let page = page.map_or(-1, i64::from);
        _ = writeln!(self.text, "{path}|{line}||0|{page}|{value}|{rest}");
        Ok(())
    }
}

/// The statement, or the call in its file that led to it. DeZog gives a line one address, so a
/// breakpoint in the body of a macro would stop only its first call.
fn outermost_call(assembly: &Assembly, line: &Line) -> Span {
    let (mut span, mut next) = (line.span, Some(line.expansion));
    while let Some(expansion) = next.map(|it| &assembly.expansions[it as usize]) {
        match expansion.kind {
            ExpansionKind::File => break,
            ExpansionKind::Macro(_) => span = expansion.call,
            ExpansionKind::Round { .. } => {}
        }
        next = expansion.parent;
    }
    span
}
