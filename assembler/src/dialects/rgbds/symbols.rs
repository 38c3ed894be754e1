//! Symbols: labels, constants, variables, strings and macros, which share one set of names.

use super::blocks::Body;
use super::expression::Value;
use super::scan::Texts;
use super::table::{Own, Scope};
use super::*;

impl Rgbasm<'_> {
    pub(super) fn shown(&self, name: Name) -> String {
        quoted(self.unit.object.names.text(name).trim_start())
    }

    // Names

    /// The symbol that the token in hand names.
    pub(super) fn full_name(&mut self) -> Result<Name> {
        match self.token {
            Token::Name(name) => Ok(name),
            Token::Local(name) => self.qualified(name, self.token_span()),
            Token::Anonymous(distance) => {
                let index = self.symbols.anonymous + i64::from(distance) - i64::from(distance > 0);
                ensure!(
                    index >= 0,
                    self.token_span(),
                    "there are not so many anonymous labels above this"
                );
                Ok(self.anonymous_name(index))
            }
            _ => Err(self.expected("the name of a symbol")),
        }
    }

    fn anonymous_name(&mut self, index: i64) -> Name {
        self.unit.object.names.intern(&format!(" anonymous label {}", index + 1))
    }

    /// The full name for one with a dot in it.
    fn qualified(&mut self, name: Name, span: Span) -> Result<Name> {
        let names = &mut self.unit.object.names;
        let text = names.text(name).as_bytes();
        let (mut dots, mut index) = (0, 0);
        while index < text.len() {
            (dots, index) = (dots + (text[index] == b'.') as usize, index + 1);
        }
        ensure!(
            dots == 1 && text[index - 1] != b'.',
            span,
            "a local label has one dot, with a name after it"
        );
        if text[0] != b'.' {
            return Ok(name);
        }
        let Some(global) = self.symbols.scope.global else {
            bail!(span, "no label of this section is above this local one")
        };
        let spelling = &mut self.symbols.spelling;
        spelling.clear();
        spelling.extend_from_slice(names.text(global).as_bytes());
        spelling.extend_from_slice(text);
        self.unit.budget.charge(spelling.len());
        Ok(names.intern_bytes(spelling))
    }

    /// The symbol of this name, which is an import until it is defined.
    #[inline(always)]
    pub(super) fn reference(&mut self, name: Name, span: Span) -> SymbolId {
        if let Some(id) = self.symbols.id(name) {
            return id;
        }
        let id = self.unit.add_symbol(Symbol::new(
            name,
            Meaning::Import,
            DefinitionKind::Label,
            Some(span),
        ));
        entry(&mut self.symbols.words, name).symbol = Some(id);
        id
    }

    // Values

    /// A string is appended to those of the statement.
    #[inline]
    pub(super) fn symbol_value(&mut self, name: Name, span: Span) -> Result<Value> {
        let id = self.reference(name, span);
        self.unit.note_use(id, span);
        match self.unit.symbol(id).meaning {
            Meaning::Number(number) => Ok(Value::Number(number as i32)),
            Meaning::Address { fragment, offset } => Ok(self.address(fragment, offset)),
            Meaning::Import | Meaning::Formula(_) => Ok(self.unit.later(Term::Symbol(id)).into()),
            Meaning::Own(index) => match self.own_value(index)? {
                Some(value) => Ok(value),
                None if self.macro_named(name, span).is_some() => {
                    bail!(span, "{} is a macro, which has no value", self.shown(name))
                }
                None => bail!(span, "{} has no value here", self.shown(name)),
            },
        }
    }

    #[inline(always)]
    fn address(&mut self, fragment: u32, offset: i64) -> Value {
        match self.unit.object.fragments.as_slice()[fragment as usize].wishes.at {
            Some(start) => Value::Number((start + offset) as i32),
            None => self.unit.later(Term::Address { fragment, offset }).into(),
        }
    }

    fn own_value(&mut self, index: u32) -> Result<Option<Value>> {
        let (Scope { global, local }, names) = (self.symbols.scope, &self.unit.object.names);
        let text: Option<Rc<[u8]>> = match &self.symbols.own[index as usize] {
            Own::Macro(_) => None,
            Own::Refused => {
                let fault = self.unit.fault("`__DATE__` and `__TIME__` are not supported");
                return Err(fault.help("use `__ISO_8601_UTC__`"));
            }
            Own::ArgumentCount => {
                return Ok(self.arguments.left().map(|it| Value::Number(it.len() as i32)));
            }
            Own::Here => {
                self.guard_load_address();
                return Ok(self
                    .position()
                    .map(|(fragment, offset)| self.address(fragment, offset)));
            }
            Own::Text(text) => Some(text.clone()),
            Own::GlobalLabel => global.map(|it| names.text(it).as_bytes().into()),
            Own::LocalLabel => local.map(|it| names.text(it).as_bytes().into()),
            Own::ScopeLevel => self
                .unit
                .fragment
                .map(|_| b".."[..if local.is_some() { 2 } else { global.is_some().into() }].into()),
        };
        text.map(|it| self.text_value(&it)).transpose()
    }

    /// The value of a symbol in braces.
    pub(super) fn interpolated(&mut self, text: &str, span: Span) -> Result<Value> {
        ensure!(
            !text.is_empty() && text.is_ascii(),
            span,
            "{} is not the name of a symbol",
            quoted(text)
        );
        let mut name = self.unit.object.names.intern(text);
        if text.contains('.') && !matches!(text, "." | "..") {
            name = self.qualified(name, span)?;
        }
        self.symbol_value(name, span)
    }

    #[cold]
    pub(super) fn not_constant(&self, list: List, span: Span) -> Fault {
        let Object { terms, symbols, names, .. } = &self.unit.object;
        let import = terms[list.range()].iter().find_map(|it| match it {
            Term::Symbol(id) => {
                Some(symbols[*id as usize].name).filter(|&it| !names.text(it).starts_with(' '))
            }
            _ => None,
        });
        let Some(name) = import else {
            return Fault::new(span, "this needs a value now, but only the linker will know it");
        };
        let fault = Fault::new(
            span,
            format!("this needs a value now, but {} is not defined above it", self.shown(name)),
        );
        self.with_nearest(fault, name, |it| it != DefinitionKind::Macro)
    }

    /// Suggests the symbol of such a kind that a name may be a slip for.
    #[cold]
    pub(super) fn with_nearest(
        &self,
        fault: Fault,
        name: Name,
        suits: fn(DefinitionKind) -> bool,
    ) -> Fault {
        let Object { symbols, names, .. } = &self.unit.object;
        let known =
            symbols.iter().filter(|it| suits(it.kind) && !matches!(it.meaning, Meaning::Import));
        let affords = self.unit.hints.affords(8 * symbols.len());
        fault.suggest(nearest(
            names.text(name),
            known.filter(|_| affords).map(|it| names.text(it.name)),
        ))
    }

    #[inline(always)]
    pub(super) fn macro_named(&mut self, name: Name, span: Span) -> Option<Body> {
        let id = self.symbols.id(name)?;
        let Meaning::Own(index) = self.unit.symbol(id).meaning else { return None };
        let Own::Macro(body) = self.symbols.own.as_slice()[index as usize] else { return None };
        self.unit.note_use(id, span);
        Some(body)
    }

    /// Reads `DEF(name)`.
    pub(super) fn ask_defined(&mut self) -> Result<Value> {
        self.scan(Texts::Keep)?;
        ensure!(self.token == Token::Mark(b'('), self.expected("`(`"));
        self.scan(Texts::Keep)?;
        let name = self.full_name()?;
        let id = self.symbols.id(name);
        id.into_iter().for_each(|it| self.unit.note_use(it, self.token_span()));
        let is_defined = match id.map(|it| self.unit.symbol(it).meaning) {
            Some(Meaning::Own(index)) if self.symbols.words[name.0 as usize].is_built_in => {
                self.own_value(index)?.is_some()
            }
            meaning => meaning.is_some(),
        };
        self.advance()?;
        self.expect(b')').map(|()| Value::Number(is_defined.into()))
    }

    // Definitions

    /// The symbol that a definition is about to give a meaning. It may have one only if it is of
    /// the kind that is being `replaced`.
    #[inline]
    fn target(
        &mut self,
        name: Name,
        span: Span,
        replaced: Option<(DefinitionKind, bool)>,
    ) -> Result<SymbolId> {
        let id = self.reference(name, span);
        let (symbol, word) =
            (*self.unit.symbol(id), self.symbols.words.as_slice()[name.0 as usize]);
        if matches!(symbol.meaning, Meaning::Import) {
            self.unit.symbol(id).span = Some(span);
            self.unit.note_definition(id, span);
            return Ok(id);
        }
        ensure!(!word.is_built_in, span, "{} is built in", self.shown(name));
        if !matches!(replaced, Some((kind, is_text)) if kind == symbol.kind && is_text == word.is_text)
        {
            let fault = Fault::new(span, format!("{} is already defined", self.shown(name)));
            return Err(match symbol.span {
                Some(first) => fault.related(first, "it is first defined here"),
                None => fault.note("a setting defines it"),
            });
        }
        self.unit.note_use(id, span);
        Ok(id)
    }

    #[inline]
    pub(super) fn define_number(
        &mut self,
        name: Name,
        span: Span,
        kind: DefinitionKind,
        may_replace: bool,
        value: i32,
    ) -> Result<()> {
        let id = self.target(name, span, if may_replace { Some((kind, false)) } else { None })?;
        let symbol = self.unit.symbol(id);
        (symbol.meaning, symbol.kind) = (Meaning::Number(value as i64), kind);
        Ok(())
    }

    pub(super) fn define_text(
        &mut self,
        name: Name,
        span: Span,
        may_replace: bool,
        text: &[u8],
    ) -> Result<()> {
        self.unit.spend(8 + text.len() / 2)?;
        self.define_own(
            name,
            span,
            may_replace.then_some((DefinitionKind::Variable, true)),
            Own::Text(text.into()),
        )
    }

    pub(super) fn define_macro(&mut self, name: Name, span: Span, body: Body) -> Result<()> {
        self.define_own(name, span, None, Own::Macro(body))
    }

    fn define_own(
        &mut self,
        name: Name,
        span: Span,
        replaced: Option<(DefinitionKind, bool)>,
        own: Own,
    ) -> Result<()> {
        let used = self
            .symbols
            .id(name)
            .map(|it| *self.unit.symbol(it))
            .filter(|it| matches!(it.meaning, Meaning::Import));
        if let Some(Symbol { span: first, .. }) = used {
            let fault = Fault::new(
                span,
                format!("{} has been used as a number above its definition", self.shown(name)),
            );
            return Err(fault.maybe_related(first, "it is used here"));
        }
        let (id, is_text) = (self.target(name, span, replaced)?, matches!(own, Own::Text(_)));
        self.symbols.words[name.0 as usize].is_text = is_text;
        let symbol = self.unit.symbol(id);
        symbol.kind = if is_text { DefinitionKind::Variable } else { DefinitionKind::Macro };
        match symbol.meaning {
            Meaning::Own(index) => self.symbols.own[index as usize] = own,
            _ => symbol.meaning = self.symbols.add(own),
        }
        Ok(())
    }

    /// Defines the label that a token is. A colon is an anonymous one.
    pub(super) fn define_label(
        &mut self,
        token: Token,
        span: Span,
        is_exported: bool,
    ) -> Result<()> {
        ensure!(
            self.unit.fragment.is_some(),
            Fault::new(span, "this label is outside all sections").help("start a section above it")
        );
        let name = match token {
            Token::Name(name) => name,
            Token::Local(name) => self.qualified(name, span)?,
            _ => self.anonymous_name(self.symbols.anonymous),
        };
        match token {
            Token::Name(_) => self.symbols.scope = Scope { global: Some(name), local: None },
            Token::Local(_) => self.symbols.scope.local = Some(name),
            _ => self.symbols.anonymous += 1,
        }
        let id = self.target(name, span, None)?;
        self.unit.define_label(id, span);
        self.unit.symbol(id).is_exported |=
            is_exported || self.unit.options.linking.export_all && !matches!(token, Token::Mark(_));
        Ok(())
    }

    pub(super) fn purge(&mut self, name: Name, span: Span) -> Result<()> {
        let Some(id) = self.symbols.id(name) else {
            let fault = Fault::new(span, format!("{} is not defined", self.shown(name)));
            return Err(self.with_nearest(fault, name, |_| true));
        };
        let (word, scope) = (&mut self.symbols.words[name.0 as usize], &mut self.symbols.scope);
        ensure!(
            !word.is_built_in && name != self.symbols.counter,
            span,
            "{} is built in",
            self.shown(name)
        );
        (word.symbol, word.is_text) = (None, false);
        *scope = Scope {
            global: scope.global.filter(|&it| it != name),
            local: scope.local.filter(|&it| it != name),
        };
        self.unit.note_use(id, span);
        // It keeps its meaning for what has used it, but no report lists it.
        let symbol = self.unit.symbol(id);
        symbol.is_exported = false;
        if symbol.kind != DefinitionKind::Macro {
            symbol.kind = DefinitionKind::Variable;
        }
        Ok(())
    }
}
