//! The names and words of a source, as an editor needs them.

use std::collections::BTreeMap;

use crate::cpu::LoadedCpu;
use crate::source::Span;

/// A name that the source defines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Definition {
    /// The full name, as reports spell it. A private or anonymous one starts with a blank.
    pub name: String,
    /// What it is the name of.
    pub kind: DefinitionKind,
    /// Where the definition writes the name.
    pub span: Span,
    /// Where statements that ran refer to it or assign to it, in the order of their texts.
    pub uses: Vec<Span>,
    /// In `rgbds` and `ca65`, whether only the units that read its definition can use it.
    pub is_private: bool,
}

impl Definition {
    pub(crate) fn tidy(&mut self) {
        self.uses.retain(|&it| it != self.span);
        self.uses.sort_unstable();
        self.uses.dedup();
    }
}

/// What a [`Definition`] defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DefinitionKind {
    /// An address.
    Label,
    /// A value that never changes.
    Constant,
    /// A value that can be assigned again.
    Variable,
    /// A function of the source's own.
    Function,
    /// A macro.
    Macro,
}

/// The words that a syntax and the CPUs of a source give a meaning. All are in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vocabulary {
    /// The directives.
    pub directives: Vec<&'static str>,
    /// Each mnemonic, with the ways to write it.
    pub mnemonics: BTreeMap<String, Vec<String>>,
    /// The registers and conditions.
    pub registers: Vec<String>,
    /// What starts and what ends each kind of comment. `"\n"` stands for any line end.
    pub comments: Vec<(&'static str, &'static str)>,
    /// What a source writes between a scope and its member, where a full name has a dot.
    pub scope_mark: &'static str,
    /// Whether names that differ only in letter case are the same.
    pub ignores_case: bool,
}

impl Vocabulary {
    /// `comments` are those besides `;`.
    pub(crate) fn new<'a>(
        directives: Vec<&'static str>,
        mut comments: Vec<(&'static str, &'static str)>,
        cpus: impl IntoIterator<Item = &'a LoadedCpu>,
    ) -> Self {
        comments.push((";", "\n"));
        let mut all = Self { directives, comments, scope_mark: ".", ..Self::default() };
        for cpu in cpus {
            all.registers.extend(cpu.description.words.iter().map(|it| it.name.clone()));
            for mnemonic in cpu.core.mnemonics() {
                all.mnemonics.entry(mnemonic).or_insert_with_key(|it| cpu.core.forms(it));
            }
        }
        all
    }
}
