//! What each name is, and the names that are there before the first line.

use super::blocks::Body;
use super::keywords::{Directive, Function, Keyword, MNEMONICS, Register};
use super::memory::Memory;
use crate::extension::units::*;

/// What a name is.
#[derive(Clone, Copy, Default)]
pub struct Word {
    /// Only a name in lower case is one.
    pub keyword: Keyword,
    pub symbol: Option<SymbolId>,
    pub is_text: bool,
    pub is_built_in: bool,
}

/// What a [`Meaning::Own`] stands for.
#[derive(Clone)]
pub enum Own {
    Text(Rc<[u8]>),
    Macro(Body),
    Here,
    ArgumentCount,
    GlobalLabel,
    LocalLabel,
    ScopeLevel,
    Refused,
}

/// The labels that local names belong to.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub global: Option<Name>,
    pub local: Option<Name>,
}

#[derive(Clone)]
pub struct Symbols {
    pub words: Vec<Word>,
    pub own: Vec<Own>,
    pub scope: Scope,
    /// How many anonymous labels there have been.
    pub anonymous: i64,
    pub spelling: Vec<u8>,
    /// The names `@` and `_RS`.
    pub here: Name,
    pub counter: Name,
}

impl Symbols {
    pub fn new(unit: &mut Unit) -> Self {
        let mut keywords = Vec::new();
        for (words, kind) in MNEMONICS {
            keywords.extend(
                words.split(' ').map(|it| (it, Keyword::Mnemonic(unit.mnemonic(it), kind))),
            );
        }
        keywords.extend(Register::ALL.iter().map(|it| (it.0, Keyword::Register(it.1))));
        keywords.extend(Memory::ALL.iter().map(|it| (it.0, Keyword::Memory(it.1))));
        keywords.extend(Function::ALL.iter().map(|it| (it.0, Keyword::Function(it.1))));
        keywords.extend(Directive::ALL.iter().map(|it| (it.0, Keyword::Directive(it.1))));
        let (names, mut words) = (&mut unit.object.names, Vec::<Word>::new());
        names.fold_up_to(keywords.iter().map(|it| it.0.len()).max().unwrap_or(0));
        keywords
            .into_iter()
            .for_each(|(word, keyword)| entry(&mut words, names.intern(word)).keyword = keyword);
        let (own, scope, spelling) = Default::default();
        Self {
            words,
            own,
            scope,
            anonymous: 0,
            spelling,
            here: names.intern("@"),
            counter: names.intern("_RS"),
        }
    }

    #[inline(always)]
    pub fn keyword(&self, folded: Name) -> Keyword {
        let words = self.words.as_slice();
        if (folded.0 as usize) < words.len() {
            words[folded.0 as usize].keyword
        } else {
            Keyword::None
        }
    }

    #[inline(always)]
    pub fn is_text(&self, name: Name) -> bool {
        (name.0 as usize) < self.words.len() && self.words.as_slice()[name.0 as usize].is_text
    }

    #[inline(always)]
    pub fn id(&self, name: Name) -> Option<SymbolId> {
        let words = self.words.as_slice();
        if (name.0 as usize) < words.len() { words[name.0 as usize].symbol } else { None }
    }

    pub fn add(&mut self, own: Own) -> Meaning {
        self.own.push(own);
        Meaning::Own(self.own.len() as u32 - 1)
    }

    /// Defines the built-in symbols, and then those of the settings.
    pub fn predefine(&mut self, unit: &mut Unit) -> Result<(), String> {
        let Date { year, month, day, hour, minute, second } = Date::at(unit.options.timestamp);
        let time = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
        let text = |text: &str| Own::Text(text.as_bytes().into());
        let own = [
            ("@", Own::Here),
            ("_NARG", Own::ArgumentCount),
            (".", Own::GlobalLabel),
            ("..", Own::LocalLabel),
            ("__SCOPE__", Own::ScopeLevel),
            ("__DATE__", Own::Refused),
            ("__TIME__", Own::Refused),
            ("__RGBDS_VERSION__", text("v1.0.3")),
            ("__ISO_8601_UTC__", text(&format!("\"{time}Z\""))),
            ("__ISO_8601_LOCAL__", text(&format!("\"{time}+0000\""))),
        ];
        let numbers = [
            ("_RS", 0),
            ("__RGBDS_MAJOR__", 1),
            ("__RGBDS_MINOR__", 0),
            ("__RGBDS_PATCH__", 3),
            ("__UTC_YEAR__", year),
            ("__UTC_MONTH__", month),
            ("__UTC_DAY__", day),
            ("__UTC_HOUR__", hour),
            ("__UTC_MINUTE__", minute),
            ("__UTC_SECOND__", second),
        ];
        let built_in = own.map(|(name, own)| (name, self.add(own)));
        for (name, meaning) in
            built_in.into_iter().chain(numbers.map(|it| (it.0, Meaning::Number(it.1))))
        {
            self.preset(unit, name, meaning).is_built_in = name != "_RS";
        }
        for (name, value) in unit.defines() {
            let meaning = match value {
                // The symbols of another image have a dot, so they could never be strings.
                Define::Number(number) if name.contains('.') => Meaning::Number(*number),
                Define::Text(written) | Define::Written(_, written) => self.add(text(written)),
                Define::Bare => self.add(text("1")),
                Define::Number(number) => self.add(text(&number.to_string())),
            };
            ensure!(name.is_ascii(), format!("cannot define {}: it is not a name", quoted(name)));
            self.preset(unit, name, meaning);
        }
        Ok(())
    }

    fn preset(&mut self, unit: &mut Unit, name: &str, meaning: Meaning) -> &mut Word {
        let name = unit.object.names.intern(name);
        let id = unit.add_symbol(Symbol::new(name, meaning, DefinitionKind::Variable, None));
        let is_text = matches!(meaning, Meaning::Own(it) if !matches!(self.own[it as usize], Own::Here | Own::ArgumentCount));
        let word = entry(&mut self.words, name);
        (word.symbol, word.is_text) = (Some(id), is_text);
        word
    }
}
