//! From the names in a test to registers and addresses, and from cells back to labels.

use std::collections::{BTreeMap, HashMap};

use romsmith::diagnostic::{Diagnostic, Related, nearest};
use romsmith::image::{Assembly, DefinitionKind, RegionKind, Symbol, SymbolKind};
use romsmith::syntax::parse_number;

use crate::cpu::{Model, Register};
use crate::layout::{Layout, Spot};
use crate::program::Program;

/// What a name in a test stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Register(Register),
    Memory(Spot),
}

impl Target {
    /// The width of one of its values.
    pub fn bits(self) -> u32 {
        match self {
            Self::Register(Register(_, _, mask)) => mask.count_ones(),
            Self::Memory(_) => 8,
        }
    }
}

/// The symbols of an assembly, as indices.
#[derive(Debug)]
pub(crate) struct Names {
    /// A name that ignores case is there in small letters too, which saves most lookups a copy.
    by_name: HashMap<String, usize>,
    /// Of several labels on a cell, the one that reaches furthest.
    by_cell: BTreeMap<usize, usize>,
    /// Whether all names are in capitals, as they are if the syntax ignores case.
    ignores_case: bool,
}

impl Names {
    pub fn new(assembly: &Assembly, layout: &Layout) -> Self {
        let (symbols, mut by_cell) = (&assembly.symbols, BTreeMap::new());
        for (index, label) in symbols.iter().enumerate() {
            let is_label = label.kind != SymbolKind::Constant;
            let is_seen = label.segment.is_none_or(|it| layout.is_seen(it));
            if let Some(spot) = layout.spot_of(label).filter(|_| is_label && is_seen) {
                let best = by_cell.entry(spot.cell(&layout.memory, 0)).or_insert(index);
                *best = if label.size > symbols[*best].size { index } else { *best };
            }
        }
        let ignores_case = symbols.iter().all(|it| !it.name.contains(char::is_lowercase));
        let names = symbols.iter().map(|it| it.name.clone()).zip(0..);
        let small = names.clone().filter(|_| ignores_case).map(|it| (it.0.to_lowercase(), it.1));
        Self { by_name: names.chain(small).collect(), by_cell, ignores_case }
    }
}

impl Program {
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let Names { by_name, ignores_case, .. } = &self.names;
        let in_capitals = || by_name.get(&name.to_ascii_uppercase()).filter(|_| *ignores_case);
        // The scopes of ca65 are listed with dots.
        let with_dots = || by_name.get(&name.replace("::", "."));
        let index = by_name.get(name).or_else(in_capitals).or_else(with_dots);
        index.map(|&index| &self.assembly.symbols[index])
    }

    /// A register, a flag, or else an address.
    #[inline]
    pub fn target(&self, model: &Model, name: &str) -> Result<Target, Diagnostic> {
        match model.register(name) {
            Some(register) => Ok(Target::Register(register)),
            None => self.find_spot(name, model.registers).map(Target::Memory),
        }
    }

    /// The address that a symbol or a number gives, to which a number may be added.
    pub fn spot(&self, text: &str) -> Result<Spot, Diagnostic> {
        self.find_spot(text, &[])
    }

    fn find_spot(&self, text: &str, registers: &[Register]) -> Result<Spot, Diagnostic> {
        let (value, symbol) = self.evaluate(text, registers)?;
        let address = value.try_into().map_err(|_| {
            Diagnostic::error(format!("`{text}` is {value}, which is not an address"))
        })?;
        if symbol.and_then(|it| it.segment).is_some_and(|it| !self.layout.is_seen(it)) {
            let message = format!("`{text}` is in a region that the CPU does not see");
            return Err(Diagnostic::error(message));
        } else if symbol.is_some_and(|it| it.segment.is_none() && self.is_in_another_file(it)) {
            let message = format!("`{text}` is in a file that the linker writes beside the image");
            return Err(Diagnostic::error(message));
        }
        let window = symbol.and_then(|it| self.layout.spot_of(it)?.window);
        Ok(Spot { address, window })
    }

    /// Other bytes may be at the address of such a label, and must not be tested in its place.
    fn is_in_another_file(&self, label: &Symbol) -> bool {
        let holds = |start, size| (start..start + size).contains(&(label.value as u64));
        let mut areas = self.assembly.usage.iter().filter(|it| holds(it.start, it.size));
        if !areas.clone().any(|it| it.kind == RegionKind::Stored && it.load.is_none()) {
            return false;
        }
        let may_be_a_variable = areas.any(|it| it.kind == RegionKind::Ram)
            || self.assembly.reserved.iter().any(|it| holds(it.run, it.size));
        label.kind == SymbolKind::Code || label.size > 0 && !may_be_a_variable
    }

    /// The value of a symbol or a number, to which a number may be added.
    pub fn value(&self, text: &str) -> Result<i64, Diagnostic> {
        self.evaluate(text, &[]).map(|it| it.0)
    }

    /// Whether this is a label, to which a number may be added.
    pub fn is_label(&self, text: &str) -> bool {
        let symbol = self.evaluate(text, &[]).ok().and_then(|it| it.1);
        symbol.is_some_and(|it| it.kind != SymbolKind::Constant)
    }

    fn evaluate(
        &self,
        text: &str,
        registers: &[Register],
    ) -> Result<(i64, Option<&Symbol>), Diagnostic> {
        let split = text.rfind(['+', '-']).filter(|&at| at > 0).and_then(|at| {
            let offset = parse_number(text[at + 1..].trim())?;
            Some((text[..at].trim(), if &text[at..=at] == "-" { -offset } else { offset }))
        });
        let (name, offset) = split.unwrap_or((text, 0));
        let symbol = self.symbol(name);
        // To the assembler `beach` is no number, though it ends in `h`.
        let number = || parse_number(name).filter(|_| !name.starts_with(char::is_alphabetic));
        let value = symbol.map(|it| it.value).or_else(number);
        Ok((value.ok_or_else(|| self.unknown(name, registers))?.saturating_add(offset), symbol))
    }

    fn unknown(&self, name: &str, registers: &[Register]) -> Diagnostic {
        if let Some(error) = self.dropped(name) {
            return error;
        }
        let (flags, registers): (Vec<_>, Vec<_>) =
            registers.iter().map(|it| it.0).partition(|it| it.starts_with("flags."));
        if let Some(flag) = name.strip_prefix("flags.").filter(|_| !flags.is_empty()) {
            return Diagnostic::error(format!("the {} has no flag `{flag}`", self.cpu()))
                .help(format!("its flags are {}", flags.join(", ").replace("flags.", "")));
        } else if name == "flags" && !flags.is_empty() {
            return Diagnostic::error("`flags` needs the name of a flag").help(format!(
                "the {} has {}",
                self.cpu(),
                flags.join(", ")
            ));
        }
        let kind = if registers.is_empty() { "symbol" } else { "register or symbol" };
        let error = Diagnostic::error(format!("`{}` has no {kind} `{name}`", self.name));
        let symbols: Vec<_> = self.assembly.symbols.iter().map(|it| self.spelt(it)).collect();
        let symbols = symbols.iter().map(String::as_str);
        // A flag, a local label, or a symbol of a unit or a scope, with only the end of its name.
        let end = format!(".{}", name.trim_start_matches('.').to_lowercase());
        let is_whole_name = |it: &&str| it.to_lowercase().ends_with(&end);
        let near = (flags.iter().copied().chain(symbols.clone()).find(is_whole_name))
            .or_else(|| nearest(name, registers.iter().copied().chain(symbols)));
        match near {
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None if registers.is_empty() => error,
            None => error.help(format!("the {} has {}", self.cpu(), registers.join(", "))),
        }
    }

    /// The error for a label that the source defines, but in a section that is not in the image.
    fn dropped(&self, name: &str) -> Option<Diagnostic> {
        let Assembly { definitions, lines, sections, .. } = &self.assembly;
        let mut labels = definitions.iter().filter(|it| it.kind == DefinitionKind::Label);
        let span = labels.find(|it| it.name.eq_ignore_ascii_case(name))?.span;
        let on_line = lines.iter().filter(|it| {
            it.span.source == span.source && it.span.range().contains(&span.range().start)
        });
        let mut around = on_line.filter_map(|it| Some(&sections[it.section? as usize]));
        let section = around.find(|it| it.is_dropped)?;
        let message = format!(
            "`{name}` is in the optional section `{}`, which was dropped since nothing uses it",
            section.name
        );
        let mut error = Diagnostic::error(message)
            .help(format!("use it in the program, or keep it with `export {name}`"));
        error.related.push(Related::new("the section starts here", self.locate(section.span)));
        Some(error)
    }

    pub fn cpu(&self) -> String {
        self.assembly.cpu.name.to_uppercase()
    }

    /// The name of a symbol in the letters of its definition, as far as that shows them.
    pub fn spelt(&self, symbol: &Symbol) -> String {
        let written = symbol.span.map_or("", |span| self.assembly.sources.text(span));
        match self.names.ignores_case && written.contains(char::is_lowercase) {
            true if written.eq_ignore_ascii_case(&symbol.name) => written.into(),
            true => symbol.name.to_lowercase(),
            false => symbol.name.clone(),
        }
    }

    /// A name such as `table+2` for a cell that a label reaches to, or that a constant names.
    pub fn name_of(&self, cell: usize, address: u16) -> Option<String> {
        let symbols = &self.assembly.symbols;
        let label = self.names.by_cell.range(..=cell).next_back().and_then(|(first, &index)| {
            let (label, offset) = (&symbols[index], cell - first);
            let name = self.spelt(label);
            let name = if offset == 0 { name } else { format!("{name}+{offset}") };
            (offset == 0 || offset < label.size as usize).then_some(name)
        });
        // A small constant is more often a count than an address.
        let mut constants =
            symbols.iter().filter(|it| it.value == i64::from(address) && address > 255);
        label.or_else(|| constants.find(|it| it.bank.is_none()).map(|it| self.spelt(it)))
    }
}
