//! Chooses the names of addresses.

use std::collections::{BTreeMap, HashSet};

use romsmith::cpu::Description;
use romsmith::image::SymbolKind;

use super::region;
use crate::read::Contents;

/// An address that the file names.
pub(super) struct Symbol {
    pub name: String,
    /// The units of data that start here.
    pub data: u64,
    /// Whether it is a constant, which any number may equal by chance.
    pub is_constant: bool,
}

/// Hands out names that the native syntax accepts, each once whatever its letter case.
pub(super) struct Namer {
    taken: HashSet<String>,
    /// Makes a name unique without a search.
    serial: usize,
}

impl Namer {
    pub fn new(cpu: &Description) -> Self {
        let words = cpu.words.iter().map(|it| it.name.clone());
        Self { taken: words.chain(["_".into()]).collect(), serial: 1 }
    }

    /// The name that is most like `wanted`.
    pub fn name(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        if !stem.starts_with(|it: char| !it.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        let mut name = stem.clone();
        while !self.taken.insert(name.to_ascii_lowercase()) {
            self.serial += 1;
            name = format!("{stem}_{}", self.serial);
        }
        name
    }

    /// One symbol for each address that the file names. A label beats a constant.
    pub fn symbols(&mut self, contents: &Contents, cpu: &Description) -> BTreeMap<u64, Symbol> {
        let mut labels: Vec<_> = contents.symbols.iter().collect();
        labels.sort_by_key(|it| it.kind == SymbolKind::Constant);
        let mut symbols = BTreeMap::new();
        for label in labels {
            let is_constant = label.kind == SymbolKind::Constant;
            let units = |bytes| region::address(cpu, contents, bytes);
            let value = if is_constant { label.value } else { units(label.value) };
            let data = if label.kind == SymbolKind::Data { units(label.size) } else { 0 };
            symbols.entry(value).or_insert_with(|| Symbol {
                name: self.name(&label.name),
                data,
                is_constant,
            });
        }
        symbols
    }
}
