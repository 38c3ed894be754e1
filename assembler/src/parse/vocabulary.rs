//! What words mean: the current CPU's registers, and the macros that have been defined.

use crate::cpu::Shape;
use std::rc::Rc;

use super::Operation;
use crate::cpu::{Description, WordKind};
use crate::expr::{Name, Names, entry};
use crate::source::Span;
use crate::symbols::ScopeId;

/// What a name in lower case is to the CPU.
#[derive(Clone, Copy, Default)]
pub(crate) struct Meaning {
    /// Its number in a shape, if it is a word of the CPU; otherwise 0.
    pub word: u16,
    /// The same for the name followed by `'`.
    pub primed: u16,
    pub is_keyword: bool,
}

pub(crate) struct Macro {
    pub name: Name,
    pub parameters: Vec<Name>,
    /// The same as text.
    pub spellings: Rc<[String]>,
    /// The text of the parameters.
    pub header: Span,
    /// Nothing if the definition was wrong, so that calls add no further errors.
    pub body: Option<Span>,
    pub definition: Span,
    /// The module whose names its body sees, and what they start with.
    pub module: (ScopeId, Name),
}

/// The CPU's notation, in the form that the parser needs for each statement.
#[derive(Clone, Copy, Default)]
pub(crate) struct Notation {
    pub indirect_parentheses: bool,
    pub offset_before_parentheses: bool,
    pub blanks_separate: bool,
    pub raw_text: bool,
    /// Bit n is set if ASCII code n is a prefix.
    pub prefixes: u128,
}

#[derive(Default)]
pub(super) struct Vocabulary {
    /// The index of the current CPU.
    pub cpu: usize,
    pub notation: Notation,
    meanings: Vec<Meaning>,
    /// The names that have one.
    words: Vec<Name>,
    macros: Vec<Defined>,
    /// For each name, the index of the macro that it calls.
    called: Vec<Option<u32>>,
    /// For each name, whether it calls a macro from inside some module.
    is_in_module: Vec<bool>,
}

struct Defined {
    definition: Rc<Macro>,
    /// The macro that had the name before.
    earlier: Option<u32>,
    is_forgotten: bool,
}

impl Vocabulary {
    pub fn switch_cpu(&mut self, index: usize, cpu: &Description, names: &mut Names) {
        self.words.drain(..).for_each(|name| self.meanings[name.0 as usize] = Meaning::default());
        for (word, code) in cpu.words.iter().zip(Shape::FIRST_WORD..) {
            let stem = word.name.strip_suffix('\'').map(|stem| names.intern(stem));
            let name = names.intern(&word.name);
            let meaning = entry(&mut self.meanings, name);
            // A register that is also listed as a condition is one word.
            if meaning.word == 0 {
                (meaning.word, meaning.is_keyword) = (code, word.kind == WordKind::Keyword);
            }
            if let Some(stem) = stem {
                entry(&mut self.meanings, stem).primed = code;
            }
            self.words.extend(stem.into_iter().chain([name]));
        }
        self.cpu = index;
        self.notation = Notation {
            indirect_parentheses: cpu.notation.indirect_parentheses,
            offset_before_parentheses: cpu.notation.offset_before_parentheses,
            blanks_separate: cpu.notation.blanks_separate,
            raw_text: cpu.notation.raw_text,
            prefixes: cpu.notation.prefixes.bytes().fold(0, |bits, byte| bits | 1 << (byte & 127)),
        };
    }

    #[inline(always)]
    pub fn meaning(&self, folded: Name) -> &Meaning {
        const NONE: &Meaning = &Meaning { word: 0, primed: 0, is_keyword: false };
        let meanings = self.meanings.as_slice();
        if (folded.0 as usize) < meanings.len() { &meanings[folded.0 as usize] } else { NONE }
    }

    /// The macro that a name calls.
    #[inline(always)]
    pub fn call(&self, key: Name) -> Option<Operation> {
        let called = self.called.as_slice();
        match (key.0 as usize) < called.len() {
            true => called[key.0 as usize].map(Operation::Macro),
            false => None,
        }
    }

    /// The macro that a name calls inside a module, if that is not a global one.
    #[inline(always)]
    pub fn call_in(&self, module: Name, key: Name, names: &Names) -> Option<Operation> {
        self.is_in_module.get(key.0 as usize).filter(|&&it| it)?;
        let (module, name) = (names.text(module), names.text(key));
        let mut prefixes = module.rmatch_indices('.').map(|it| &module[..=it.0]);
        prefixes.find_map(|prefix| self.call(names.find(&[prefix, name].concat())?))
    }

    #[inline(always)]
    pub fn macro_at(&self, index: u32) -> &Rc<Macro> {
        &self.macros.as_slice()[index as usize].definition
    }

    pub fn macro_count(&self) -> u32 {
        self.macros.len() as u32
    }

    pub fn define_macro(&mut self, key: Name, definition: Macro, names: &mut Names) {
        let (full, module) = (names.text(key).to_owned(), names.text(definition.module.1).len());
        for (dot, _) in full[..module].match_indices('.') {
            *entry(&mut self.is_in_module, names.intern(&full[dot + 1..])) = true;
        }
        let index = self.macro_count();
        let earlier = entry(&mut self.called, key).replace(index);
        self.macros.push(Defined { definition: Rc::new(definition), earlier, is_forgotten: false });
    }

    /// Gives the name of a macro back to the one that had it before, if any did.
    pub fn forget_macro(&mut self, key: Name, index: u32) {
        self.macros[index as usize].is_forgotten = true;
        let called = &mut self.called[key.0 as usize];
        while let Some(forgotten) =
            called.map(|it| &self.macros[it as usize]).filter(|it| it.is_forgotten)
        {
            *called = forgotten.earlier;
        }
    }
}
