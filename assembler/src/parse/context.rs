//! All that the reading of a line depends on: names, the CPU, and the macros defined so far.

use std::any::Any;
use std::collections::HashMap;
use std::rc::Rc;

use super::date::Date;
use super::dialect::{Directive, Naming};
use super::numbers::NumberRules;
use super::unclosed::Unclosed;
use super::{Code, Dialect, MacroCall, Parser, Part, Template};
use crate::cpu::{Cpu, Description, WordKind};
use crate::diagnostic::HintBudget;
use crate::expr::{Expr, Name, Names, Op, Value};
use crate::source::{Sources, Span};

/// What a word means at the start of a statement.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    None,
    /// By its name in lower case, without any dot.
    Mnemonic(Name),
    Directive(&'static Directive),
    Macro(u32),
}

/// What a name in lower case means.
#[derive(Clone, Copy, Default)]
pub(crate) struct Meaning {
    /// Worked out when first asked for.
    operation: Option<Operation>,
    /// Its number in a shape, if it is a word of the CPU; otherwise 0.
    pub word: u16,
    /// The same for the name followed by `'`.
    pub primed: u16,
    pub is_keyword: bool,
}

pub(crate) struct Macro {
    pub name: Name,
    pub parameters: Vec<Name>,
    /// The text of the parameters.
    pub header: Span,
    /// Nothing if the definition was wrong, so that calls add no further errors.
    pub body: Option<Span>,
    pub definition: Span,
}

/// For each byte, the one that stands for it, if any does.
pub(crate) type Translation = [Option<u8>; 256];

/// A loaded CPU.
pub(crate) struct Core {
    pub cpu: Box<dyn Cpu>,
    pub description: Description,
    pub requested_as: String,
}

pub(crate) struct Context {
    pub dialect: &'static Dialect,
    /// Every syntax, for the hint that a source is written in another.
    pub syntaxes: &'static [&'static Dialect],
    pub sources: Sources,
    pub names: Names,
    pub code: Code,
    /// The dialect's, unless a directive has changed them.
    pub numbers: NumberRules,
    pub cores: Vec<Core>,
    /// The index of the current core.
    pub core: usize,
    pub macros: Vec<Rc<Macro>>,
    /// What each running textual macro has bound, the outermost first. Each belongs to a frame, and
    /// ends with it. They are here because parsing may depend on them.
    pub calls: Vec<MacroCall>,
    /// The bodies that have been cut up for expansion.
    pub templates: HashMap<Span, Rc<Template>>,
    /// Whether statements are the items of an `ENUM`.
    pub in_enum: bool,
    /// Whether a real number that stands for an integer is rounded, and not cut.
    pub rounds_reals: bool,
    /// Changes whenever a line could be read differently, which outdates kept statements.
    pub epoch: u32,
    /// The table that the bytes of strings go through, if there is one.
    pub translation: Option<Box<Translation>>,
    /// Whether macros, functions and constants outlast the walk that defined them.
    pub keeps_definitions: bool,
    /// The setting that [`date`](Self::date) is made from.
    pub timestamp: i64,
    pub hints: HintBudget,
    pub unclosed: Unclosed,
    /// What the dialect keeps for itself during one walk.
    state: Option<Box<dyn Any>>,
    /// What it carries from each walk to the next.
    lasting: Option<Box<dyn Any>>,
    meanings: Vec<Meaning>,
    /// The dialect's directives, by their names, which are interned before any other.
    directives: Vec<Option<&'static Directive>>,
    /// The names whose meanings must be forgotten with the CPU.
    with_meaning: Vec<Name>,
    /// The current core's notation, in the form that the parser needs for each statement.
    pub notation: Notation,
    /// Bit n is set if a directive that names the word before it can start with ASCII code n.
    pub naming_initials: u128,
    /// The same for binary and for prefix operators.
    pub binary_initials: [bool; 256],
    pub prefix_initials: [bool; 256],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Notation {
    pub indirect_parentheses: bool,
    pub offset_before_parentheses: bool,
    pub blanks_separate: bool,
    pub raw_text: bool,
    /// Bit n is set if ASCII code n is a prefix.
    pub prefixes: u128,
}

impl Context {
    pub fn new(
        dialect: &'static Dialect,
        syntaxes: &'static [&'static Dialect],
        core: Core,
    ) -> Self {
        let naming = dialect.directives.iter().filter(|(_, it)| it.naming != Naming::No);
        let naming = initials(naming.flat_map(|(names, _)| names.split(' ')).chain(["."]));
        let (mut names, mut directives) = (Names::new(), vec![None]);
        for (spellings, directive) in dialect.directives {
            for spelling in spellings.as_bytes().split(|&byte| byte == b' ') {
                if names.intern_bytes(spelling).0 as usize == directives.len() {
                    directives.push(Some(directive));
                }
            }
        }
        Self {
            directives,
            dialect,
            syntaxes,
            sources: Sources::default(),
            names,
            code: Code::default(),
            numbers: dialect.numbers,
            cores: vec![core],
            core: 0,
            macros: Vec::new(),
            calls: Vec::new(),
            templates: HashMap::new(),
            in_enum: false,
            rounds_reals: false,
            epoch: 0,
            translation: None,
            keeps_definitions: false,
            timestamp: 0,
            hints: HintBudget::default(),
            unclosed: Unclosed::default(),
            state: None,
            lasting: None,
            meanings: Vec::new(),
            with_meaning: Vec::new(),
            notation: Notation::default(),
            naming_initials: (0..128).fold(0, |bits, at| bits | u128::from(naming[at]) << at),
            binary_initials: initials(
                dialect.binary.iter().map(|it| it.0).chain(dialect.short_circuits.then_some("?")),
            ),
            prefix_initials: initials(dialect.prefix.iter().map(|it| it.0)),
        }
    }

    /// Goes back to how things are before the first line.
    pub fn restart(&mut self) {
        self.code.truncate(Default::default());
        self.numbers = self.dialect.numbers;
        if !self.keeps_definitions {
            self.macros.clear();
        }
        self.calls.clear();
        self.templates.clear();
        self.translation = None;
        self.in_enum = false;
        self.rounds_reals = false;
        self.state = None;
        self.switch_core(0);
    }

    /// The dialect's own state, which each walk starts as the default. A dialect has one such type.
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        typed(&mut self.state)
    }

    pub fn names_and_state<T: Any + Default>(&mut self) -> (&mut Names, &mut T) {
        (&mut self.names, typed(&mut self.state))
    }

    pub fn sources_and_state<T: Any + Default>(&mut self) -> (&Sources, &mut T) {
        (&self.sources, typed(&mut self.state))
    }

    /// The same for state that no walk restarts.
    pub fn lasting<T: Any + Default>(&mut self) -> &mut T {
        typed(&mut self.lasting)
    }

    pub fn date(&self) -> Date {
        Date::at(self.timestamp)
    }

    /// Reads text while a statement runs.
    pub fn parse<T>(&mut self, text: Span, read: impl FnOnce(&mut Parser) -> T) -> T {
        let source = self.sources.get(text.source).clone();
        read(&mut Parser::new(self, &source, text))
    }

    /// An expression of one op that the source does not write.
    pub fn single(&mut self, op: Op, span: Span) -> Expr {
        let start = self.code.ops.len() as u32;
        self.code.ops.push(op);
        Expr { start, end: start + 1, span }
    }

    /// An expression that gives a value which has been worked out in this statement.
    pub fn constant(&mut self, value: Value, span: Span) -> Expr {
        self.code.constants.push(value);
        self.single(Op::Constant(self.code.constants.len() as u32 - 1), span)
    }

    pub fn description(&self) -> &Description {
        &self.cores[self.core].description
    }

    pub fn switch_core(&mut self, index: usize) {
        self.core = index;
        self.epoch += 1;
        for name in self.with_meaning.drain(..) {
            self.meanings[name.0 as usize] = Meaning::default();
        }
        for index in 0..self.description().words.len() {
            let word = &self.cores[self.core].description.words[index];
            let (code, is_keyword) =
                (Part::FIRST_WORD + index as u16, word.kind == WordKind::Keyword);
            let stem = word.name.strip_suffix('\'').map(|stem| self.names.intern(stem));
            let name = self.names.intern(&word.name);
            let meaning = self.meaning_mut(name);
            // A register that is also listed as a condition is one word.
            if meaning.word == 0 {
                (meaning.word, meaning.is_keyword) = (code, is_keyword);
            }
            if let Some(stem) = stem {
                self.meaning_mut(stem).primed = code;
            }
        }
        for index in 0..self.macros.len() {
            self.name_macro(index);
        }
        let notation = &self.description().notation;
        self.notation = Notation {
            indirect_parentheses: notation.indirect_parentheses,
            offset_before_parentheses: notation.offset_before_parentheses,
            blanks_separate: notation.blanks_separate,
            raw_text: notation.raw_text,
            prefixes: notation.prefixes.bytes().fold(0, |bits, byte| bits | 1 << (byte & 127)),
        };
    }

    pub fn define_macro(&mut self, definition: Macro) {
        self.macros.push(Rc::new(definition));
        self.name_macro(self.macros.len() - 1);
        self.epoch += 1;
    }

    fn name_macro(&mut self, index: usize) {
        let name = self.key(self.macros[index].name);
        self.meaning_mut(name).operation = Some(Operation::Macro(index as u32));
    }

    /// The spelling under which a symbol, macro or parameter is known.
    #[inline]
    pub fn key(&self, name: Name) -> Name {
        if self.dialect.case_sensitive { name } else { self.names.folded(name) }
    }

    #[inline]
    pub fn meaning(&self, folded: Name) -> &Meaning {
        const NONE: &Meaning = &Meaning { operation: None, word: 0, primed: 0, is_keyword: false };
        let meanings = self.meanings.as_slice();
        if (folded.0 as usize) < meanings.len() { &meanings[folded.0 as usize] } else { NONE }
    }

    fn meaning_mut(&mut self, name: Name) -> &mut Meaning {
        let index = name.0 as usize;
        if index >= self.meanings.len() {
            self.meanings.resize(index + 1, Meaning::default());
        }
        self.with_meaning.push(name);
        &mut self.meanings[index]
    }

    /// Whether the name is a register or a condition.
    #[inline]
    pub fn is_register(&self, folded: Name) -> bool {
        let meaning = self.meaning(folded);
        meaning.word != 0 && !meaning.is_keyword
    }

    #[inline]
    pub fn operation(&mut self, name: Name, folded: Name) -> Operation {
        match self.meaning(if self.dialect.case_sensitive { name } else { folded }).operation {
            Some(operation) => operation,
            None => self.find_operation(name),
        }
    }

    #[cold]
    fn find_operation(&mut self, name: Name) -> Operation {
        let (key, operation) = (self.key(name), self.unhidden_operation(self.names.folded(name)));
        self.meaning_mut(key).operation = Some(operation);
        operation
    }

    /// What a name in lower case means if no macro hides it.
    pub fn unhidden_operation(&mut self, folded: Name) -> Operation {
        let text = self.names.text(folded);
        let cpu = &self.cores[self.core].cpu;
        let bare = text.strip_prefix('.').filter(|_| self.dialect.dotted_directives);
        if cpu.knows(text) {
            Operation::Mnemonic(folded)
        } else if let Some(directive) = self.directive(text) {
            Operation::Directive(directive)
        } else if let Some(bare) = bare.filter(|bare| cpu.is_directive(bare)) {
            Operation::Mnemonic(self.names.intern(&String::from(bare)))
        } else {
            Operation::None
        }
    }

    /// The directive of this lower-case name, even if a mnemonic or a macro hides it.
    pub fn directive(&self, name: &str) -> Option<&'static Directive> {
        let bare = name.strip_prefix('.').filter(|_| self.dialect.dotted_directives);
        let find = |name| *self.directives.get(self.names.find(name)?.0 as usize)?;
        find(name).or_else(|| find(bare?))
    }
}

#[inline]
fn typed<T: Any + Default>(slot: &mut Option<Box<dyn Any>>) -> &mut T {
    #[cold]
    fn first<T: Any + Default>() -> Box<dyn Any> {
        Box::new(T::default())
    }
    slot.get_or_insert_with(first::<T>).downcast_mut().expect("a dialect keeps one type in a slot")
}

/// The first characters of the words, in either case.
fn initials<'a>(words: impl Iterator<Item = &'a str>) -> [bool; 256] {
    let mut table = [false; 256];
    for first in words.filter_map(|word| word.bytes().next()) {
        table[first.to_ascii_lowercase() as usize] = true;
        table[first.to_ascii_uppercase() as usize] = true;
    }
    table
}
