//! All that the reading of a line needs: the texts, the names, the CPUs and the rules in force.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::date::Date;
use super::dialect::{Directive, Naming};
use super::rules::InForce;
use super::unclosed::Unclosed;
use super::vocabulary::{Meaning, Notation, Vocabulary};
use super::{Code, Dialect, Epoch, Macro, Parser, Rules, Template};
use crate::Options;
use crate::cpu::{Description, LoadedCpu};
use crate::diagnostic::Budget;
use crate::diagnostic::{HintBudget, Result};
use crate::expr::{Expr, Name, NameKind, Names, Op, Reference, Usage, entry};
use crate::source::{Encoding, Sources, Span};
use crate::value::Value;

/// What a word means at the start of a statement.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    None,
    /// By its name in lower case, without any dot.
    Mnemonic(Name),
    Directive(&'static Directive),
    Macro(u32),
}

pub(crate) struct Reader {
    pub dialect: &'static Dialect,
    pub sources: Sources,
    pub names: Names,
    pub code: Code,
    pub budget: Budget,
    pub hints: HintBudget,
    pub unclosed: Unclosed,
    /// The bodies that have been cut up for expansion.
    pub templates: BTreeMap<Span, Rc<Template>>,
    /// Every syntax, for the hint that a source is written in another.
    pub(super) syntaxes: &'static [&'static Dialect],
    pub(super) initials: Initials,
    pub(super) charset: Option<Encoding>,
    timestamp: i64,
    rules: InForce,
    cpus: Vec<LoadedCpu>,
    /// For each CPU, what the names that have been asked about mean unless they call a macro.
    operations: Vec<Vec<Option<Operation>>>,
    /// The dialect's directives, by their names, which are interned before any other.
    directives: Vec<Option<&'static Directive>>,
}

/// The bytes that some kinds of token can start with, in either letter case.
pub(super) struct Initials {
    /// The directives that name the word before them.
    pub naming: [bool; 256],
    pub binary: [bool; 256],
    pub prefix: [bool; 256],
}

impl Reader {
    pub fn new(
        dialect: &'static Dialect,
        syntaxes: &'static [&'static Dialect],
        cpu: LoadedCpu,
        options: &Options,
    ) -> Self {
        let budget = Budget::new(options.limits.work, options.stop.clone());
        let (mut names, mut directives) = (Names::new(&budget), vec![None]);
        for (spellings, directive) in dialect.directives {
            for spelling in spellings.as_bytes().split(|&byte| byte == b' ') {
                if names.intern_bytes(spelling).0 as usize == directives.len() {
                    directives.push(Some(directive));
                }
            }
        }
        let naming = dialect.directives.iter().filter(|(_, it)| it.naming != Naming::No);
        let initials = Initials {
            naming: initials(naming.flat_map(|(names, _)| names.split(' ')).chain(["."])),
            binary: initials(
                dialect.binary.iter().map(|it| it.0).chain(dialect.short_circuits.then_some("?")),
            ),
            prefix: initials(dialect.prefix.iter().map(|it| it.0)),
        };
        let mut vocabulary = Vocabulary::default();
        vocabulary.switch_cpu(0, &cpu.description, &mut names);
        Self {
            dialect,
            sources: Sources::default(),
            names,
            code: Code::default(),
            hints: HintBudget::new(&budget),
            budget,
            unclosed: Unclosed::default(),
            templates: BTreeMap::new(),
            syntaxes,
            initials,
            charset: options.charset,
            timestamp: options.timestamp,
            rules: InForce::new(Rules::new(dialect, vocabulary)),
            cpus: vec![cpu],
            operations: vec![Vec::new()],
            directives,
        }
    }

    /// Goes back to how things are before the first line.
    pub fn restart(&mut self, keeps_macros: bool) {
        self.code.truncate(Default::default());
        self.hints = HintBudget::new(&self.budget);
        let rules = self.rules.change();
        let vocabulary = if keeps_macros {
            std::mem::take(&mut rules.vocabulary)
        } else {
            Vocabulary::default()
        };
        *rules = Rules::new(self.dialect, vocabulary);
        self.switch_cpu(0);
    }

    #[inline(always)]
    pub fn rules(&self) -> &Rules {
        self.rules.get()
    }

    /// The rules, to be changed. All that is remembered of reading becomes void.
    #[inline(always)]
    pub fn change(&mut self) -> &mut Rules {
        self.rules.change()
    }

    #[inline(always)]
    pub fn epoch(&self) -> Epoch {
        self.rules.epoch()
    }

    /// The syntax's own part of the rules.
    #[inline(always)]
    pub fn own<T: Any + Default>(&self) -> &T {
        self.rules().own.get()
    }

    #[inline(always)]
    pub fn change_own<T: Any + Default>(&mut self) -> &mut T {
        self.change().own.get_mut()
    }

    pub fn date(&self) -> Date {
        Date::at(self.timestamp)
    }

    /// Reads text while a statement runs.
    pub fn parse<T>(&mut self, text: Span, read: impl FnOnce(&mut Parser) -> T) -> T {
        let source = self.sources.get(text.source).clone();
        read(&mut Parser::new(self, &source, text))
    }

    /// Makes a source of text that was made from `origin` line for line.
    pub fn substituted(&mut self, text: String, origin: Span) -> Result<Span> {
        self.budget.spend(64 + text.len(), origin)?;
        let source = self.sources.add_substituted(text, origin);
        Ok(self.sources.whole(source))
    }

    /// An expression of one op that the source does not write.
    pub fn single(&mut self, op: Op, span: Span) -> Expr {
        let start = self.code.ops.len() as u32;
        self.code.ops.push(op);
        Expr { start, end: start + 1, span }
    }

    /// An expression about the symbol with this full name.
    pub fn symbol(&mut self, name: Name, usage: Usage, span: Span) -> Expr {
        let reference = Reference { kind: NameKind::Global, name, at: span.start };
        self.single(Op::Name { reference, usage, joined: false }, span)
    }

    /// An expression that gives a value which has been worked out in this statement.
    pub fn constant(&mut self, value: Value, span: Span) -> Expr {
        self.code.constants.push(value);
        self.single(Op::Constant(self.code.constants.len() as u32 - 1), span)
    }

    /// The CPUs that have been loaded.
    pub fn cpus(&self) -> &[LoadedCpu] {
        &self.cpus
    }

    pub fn cpus_mut(&mut self) -> &mut [LoadedCpu] {
        &mut self.cpus
    }

    /// Gives the CPU's index. Another name for one that is in use shares its state.
    pub fn add_cpu(&mut self, mut cpu: LoadedCpu) -> usize {
        self.cpus.iter().position(|it| it.description == cpu.description).unwrap_or_else(|| {
            cpu.core.begin_pass();
            self.cpus.push(cpu);
            self.operations.push(Vec::new());
            self.cpus.len() - 1
        })
    }

    pub fn switch_cpu(&mut self, index: usize) {
        let cpu = &self.cpus[index].description;
        self.budget.charge(16 * cpu.words.len());
        self.rules.change().vocabulary.switch_cpu(index, cpu, &mut self.names);
    }

    #[inline(always)]
    pub fn cpu_index(&self) -> usize {
        self.rules().vocabulary.cpu
    }

    /// The current CPU.
    #[inline(always)]
    pub fn cpu(&self) -> &LoadedCpu {
        &self.cpus[self.cpu_index()]
    }

    #[inline(always)]
    pub fn cpu_mut(&mut self) -> &mut LoadedCpu {
        self.cpu_and_names().0
    }

    #[inline(always)]
    pub fn cpu_and_names(&mut self) -> (&mut LoadedCpu, &Names) {
        (&mut self.cpus.as_mut_slice()[self.rules.get().vocabulary.cpu], &self.names)
    }

    pub fn description(&self) -> &Description {
        &self.cpu().description
    }

    #[inline(always)]
    pub fn notation(&self) -> &Notation {
        &self.rules().vocabulary.notation
    }

    #[inline(always)]
    pub fn macro_at(&self, index: u32) -> &Rc<Macro> {
        self.rules().vocabulary.macro_at(index)
    }

    /// How many macros have been defined, which is the index of the next.
    pub fn macro_count(&self) -> u32 {
        self.rules().vocabulary.macro_count()
    }

    pub fn define_macro(&mut self, definition: Macro) {
        self.budget.charge(64);
        let key = self.key(definition.name);
        self.rules.change().vocabulary.define_macro(key, definition, &mut self.names);
    }

    pub fn forget_macro(&mut self, index: u32) {
        let key = self.key(self.macro_at(index).name);
        self.change().vocabulary.forget_macro(key, index);
    }

    /// The spelling under which a symbol, macro or parameter is known.
    #[inline]
    pub fn key(&self, name: Name) -> Name {
        if self.dialect.case_sensitive { name } else { self.names.folded(name) }
    }

    #[inline(always)]
    pub fn meaning(&self, folded: Name) -> &Meaning {
        self.rules().vocabulary.meaning(folded)
    }

    /// Whether the name is a register or a condition.
    #[inline]
    pub fn is_register(&self, folded: Name) -> bool {
        let meaning = self.meaning(folded);
        meaning.word != 0 && !meaning.is_keyword
    }

    #[inline]
    pub fn operation(&mut self, name: Name, folded: Name) -> Operation {
        match self.rules().vocabulary.call(if self.dialect.case_sensitive { name } else { folded })
        {
            Some(call) => call,
            None => self.unhidden_operation(folded),
        }
    }

    /// What a name in lower case means if no macro hides it.
    #[inline]
    pub fn unhidden_operation(&mut self, folded: Name) -> Operation {
        let known = self.operations.as_slice()[self.cpu_index()].as_slice();
        if (folded.0 as usize) < known.len()
            && let Some(operation) = known[folded.0 as usize]
        {
            return operation;
        }
        self.find_operation(folded)
    }

    #[cold]
    fn find_operation(&mut self, folded: Name) -> Operation {
        let (text, index, cpu) = (self.names.text(folded), self.cpu_index(), &self.cpu().core);
        let bare = text.strip_prefix('.').filter(|_| self.dialect.dotted_directives);
        let operation = if cpu.knows(text) {
            Operation::Mnemonic(folded)
        } else if let Some(directive) = self.directive(text) {
            Operation::Directive(directive)
        } else if let Some(bare) = bare.filter(|bare| cpu.is_directive(bare)) {
            Operation::Mnemonic(self.names.intern(&String::from(bare)))
        } else {
            Operation::None
        };
        *entry(&mut self.operations[index], folded).insert(operation)
    }

    /// The directive of this lower-case name, even if a mnemonic or a macro hides it.
    pub fn directive(&self, name: &str) -> Option<&'static Directive> {
        let bare = name.strip_prefix('.').filter(|_| self.dialect.dotted_directives);
        let find = |name| *self.directives.get(self.names.find(name)?.0 as usize)?;
        find(name).or_else(|| find(bare?))
    }
}

fn initials<'a>(words: impl Iterator<Item = &'a str>) -> [bool; 256] {
    let mut table = [false; 256];
    for first in words.filter_map(|word| word.bytes().next()) {
        table[first.to_ascii_lowercase() as usize] = true;
        table[first.to_ascii_uppercase() as usize] = true;
    }
    table
}
