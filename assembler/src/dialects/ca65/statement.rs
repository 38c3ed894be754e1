//! Runs the lines, and reads the small parts of one.

use super::keywords::{KEYWORDS, Role};
use super::processor::{self, mnemonic};
use super::{
    Assembler, Kind, Token, blocks, conditions, data, files, instructions, macros, names, segments,
};
use crate::extension::units::*;

/// What a name at the start of a statement starts.
#[derive(Clone, Copy)]
enum Operation {
    None,
    Macro,
    /// By the index of its mnemonic.
    Instruction(usize),
}

impl Assembler<'_> {
    /// Runs whole lines of a file that a setting names.
    pub fn run(&mut self, text: Span) {
        if self.input.has_ended || self.unit.is_aborted() {
            return;
        }
        self.unit.statement = Span { end: text.start, ..text };
        segments::claim(&mut self.unit);
        self.token = Token::new(Kind::Newline, 0, self.unit.statement);
        if let Err(fault) = files::check_is_source(self, text).and_then(|()| self.enter_file(text))
        {
            self.unit.report(fault);
        }
        while !self.token.is(Kind::End) && !self.unit.is_aborted() {
            if let Err(fault) = self.line() {
                self.recover(fault);
            }
        }
    }

    /// Reports an error, and passes the rest of its line.
    #[cold]
    pub fn recover(&mut self, fault: Fault) {
        self.unit.report(fault);
        self.input.recover();
        if let Err(fault) = self.unit.spend(0) {
            self.unit.report(fault);
        }
        while !self.unit.is_aborted() && self.skip_line().is_err_and(|it| !it.is_fatal()) {}
    }

    #[inline(always)]
    fn line(&mut self) -> Result<()> {
        // If the scanner fails, the line has not ended.
        self.token.kind = Kind::Dot;
        self.pull()?;
        if self.token.ends_line() {
            return Ok(());
        }
        let place = self.input.place();
        // The listing leaves out the conditionals of bodies.
        self.is_line_ended = place.is_some() && self.token.is_conditional();
        let span = if let Some(place) = place { place.span() } else { self.token.span() };
        if self.is_line_ended {
            self.unit.statement = span
        } else {
            self.unit.begin_statement(span)
        }
        self.unit.spend(4)?;
        self.settle()?;
        if self.blocks.is_empty() {
            self.statement()?
        } else {
            blocks::member(self)?
        }
        self.end_line()
    }

    #[inline(always)]
    fn statement(&mut self) -> Result<()> {
        if self.token.is(Kind::Colon) {
            names::define_unnamed(self)?;
        }
        let operation = self.operation();
        let (Operation::None, Kind::Name | Kind::Cheap | Kind::Colons) =
            (operation, self.token.kind)
        else {
            return self.operate(operation);
        };
        let (first, id) = (self.token, names::symbol(self)?);
        if matches!(self.token.kind, Kind::Equal | Kind::Assign | Kind::Set) {
            return names::assign(self, id, first.span());
        }
        let needs_colon = first.is_spaced || !self.lexicon.features.labels_without_colons;
        if needs_colon && !self.token.is(Kind::Colon) {
            return Err(self.unknown_operation(first, id));
        }
        let (fragment, start) = (self.unit.fragment, self.unit.position());
        // What follows the label is assembled even so.
        let defined = names::define_label(self, id, first.span(), None);
        self.eat(Kind::Colon)?;
        let operation = self.operation();
        self.operate(operation)?;
        let size = if self.unit.fragment == fragment { self.unit.position() - start } else { 0 };
        self.symbols.entry(defined?).extent = Some(size as u32);
        Ok(())
    }

    #[inline(always)]
    fn operation(&mut self) -> Operation {
        if !self.token.is(Kind::Name) {
            return Operation::None;
        }
        let name = self.token.name();
        match mnemonic(self, name) {
            Some(index) if !self.lexicon.features.ubiquitous_idents => {
                Operation::Instruction(index)
            }
            _ if self.macros.is_macro(name) => Operation::Macro,
            index => index.map_or(Operation::None, Operation::Instruction),
        }
    }

    #[inline(always)]
    fn operate(&mut self, operation: Operation) -> Result<()> {
        match (operation, self.token.kind) {
            (Operation::Instruction(index), _) => instructions::instruction(self, index),
            (Operation::Macro, _) => macros::call(self),
            (_, Kind::Newline | Kind::End) => Ok(()),
            (_, Kind::If | Kind::Else | Kind::ElseIf | Kind::EndIf) => {
                conditions::conditional(self)
            }
            _ => self.directive(),
        }
    }

    fn directive(&mut self) -> Result<()> {
        let keyword = self.token;
        let opener = match keyword.kind {
            Kind::Keyword => match KEYWORDS[keyword.value as usize].1 {
                Role::Directive(run) | Role::Member(run, _) => {
                    return self.next().and_then(|()| run(self));
                }
                Role::Data(item) => return self.next().and_then(|()| data::items(self, item)),
                _ => return Err(self.expected("a statement")),
            },
            Kind::Define => return macros::record_define(self),
            Kind::Undefine => return macros::undefine(self),
            Kind::Repeat => return macros::repeat(self),
            Kind::Star | Kind::Dollar => return segments::assign_address(self),
            Kind::Name => return Err(self.no_operation(keyword)),
            Kind::EndMacro | Kind::Local => ".macro",
            Kind::EndRepeat => ".repeat",
            Kind::EndStruct => ".struct",
            Kind::EndUnion => ".union",
            Kind::EndEnum => ".enum",
            _ => return Err(self.expected("a statement")),
        };
        bail!(keyword.span(), "{} has no `{opener}` before it", self.shown(keyword))
    }

    /// The error for a name that starts a line and has no colon.
    #[cold]
    fn unknown_operation(&mut self, name: Token, id: SymbolId) -> Fault {
        self.symbols.entry(id).is_reported = true;
        let fault =
            if name.is(Kind::Name) { self.no_operation(name) } else { self.expected("`:`") };
        let help = (fault.diagnostic().help.is_none() && !name.is_spaced)
            .then(|| "a label needs a `:`, unless `.feature labels_without_colons` is on".into());
        fault.maybe_help(help)
    }

    #[cold]
    fn no_operation(&mut self, name: Token) -> Fault {
        let fault = Fault::new(
            name.span(),
            format!("{} is no instruction and no macro", self.quoted(name)),
        );
        if !self.unit.hints.affords(200_000) {
            return fault;
        }
        let word = self.spelling(name.name()).to_owned();
        if let Some(cpu) = processor::having(self, &word) {
            return fault.help(format!("it needs `.setcpu \"{cpu}\"`"));
        }
        let mnemonics = self.unit.mnemonics();
        let macros = self.macros.names().map(|it| self.spelling(it));
        fault.suggest(nearest(&word, macros.chain(mnemonics.iter().map(String::as_str))))
    }

    // The parts of a line

    /// Checks that the line is over. It must come before a statement starts a frame.
    #[inline(always)]
    pub fn end_line(&mut self) -> Result<()> {
        ensure!(self.token.ends_line(), self.expected("the end of the line"));
        let end = self.token.span();
        if !self.is_line_ended && end.source.index() == self.unit.statement.source.index() {
            self.unit.end_statement(end.start);
        }
        self.is_line_ended = true;
        Ok(())
    }

    /// Passes the rest of the line, whatever it holds.
    pub fn skip_line(&mut self) -> Result<()> {
        while !self.token.ends_line() {
            self.pull()?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn take(&mut self) -> Result<Token> {
        let token = self.token;
        self.next()?;
        Ok(token)
    }

    #[inline(always)]
    pub fn eat(&mut self, kind: Kind) -> Result<bool> {
        if !self.token.is(kind) {
            return Ok(false);
        }
        self.next()?;
        Ok(true)
    }

    #[inline(always)]
    pub fn expect(&mut self, kind: Kind, what: &str) -> Result<Token> {
        if self.token.is(kind) { self.take() } else { Err(self.expected(what)) }
    }

    #[inline(always)]
    pub fn name(&mut self) -> Result<Token> {
        self.expect(Kind::Name, "a name")
    }

    pub fn text(&mut self) -> Result<Token> {
        self.expect(Kind::Text, "a string")
    }

    /// Reads a string that is for people, or names a file.
    pub fn string(&mut self) -> Result<String> {
        let token = self.text()?;
        self.unit.spend(self.lexicon.text(token).len() / 2)?;
        Ok(String::from_utf8_lossy(self.lexicon.text(token)).into())
    }

    /// Reads one of some words, in any letter case.
    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let word = if self.token.is(Kind::Name) { self.spelling(self.token.name()) } else { "" };
        let Some(&(_, chosen)) = choices.iter().find(|it| it.0.eq_ignore_ascii_case(word)) else {
            let words: Vec<_> = choices.iter().map(|it| format!("`{}`", it.0)).collect();
            return Err(self.expected(&listed(&words, "or")));
        };
        self.next()?;
        Ok(chosen)
    }

    /// Reads items with commas between them.
    #[inline(always)]
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            item(self)?;
            if !self.eat(Kind::Comma)? {
                return Ok(());
            }
        }
    }

    // Words for messages

    /// A name as the source has it, without what makes a `.local` one unique.
    pub fn spelling(&self, name: Name) -> &str {
        let text = self.unit.object.names.text(name);
        text.split_once(' ').map_or(text, |it| it.0)
    }

    pub fn quoted(&self, name: Token) -> String {
        quoted(self.spelling(name.name()))
    }

    pub fn shown(&self, token: Token) -> String {
        let written = quoted(self.unit.object.sources.text(token.span()));
        match token.kind {
            Kind::Newline | Kind::End => "the end of the line".into(),
            Kind::Name | Kind::Cheap | Kind::Unknown => self.quoted(token),
            Kind::A | Kind::X | Kind::Y | Kind::S => format!("the register {written}"),
            Kind::Prefix => format!("the size prefix {written}"),
            Kind::Text => "a string".into(),
            _ => written,
        }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        let (token, shown) = (self.token, self.shown(self.token));
        let span = if token.ends_line() {
            Span { end: token.span().start, ..token.span() }
        } else {
            token.span()
        };
        match (token.kind, KEYWORDS.get(token.value as usize)) {
            (Kind::Unknown, _) => {
                let known = KEYWORDS.iter().flat_map(|it| it.0.split(' '));
                let fault = Fault::new(span, format!("there is no directive or function {shown}"));
                fault.suggest(nearest(self.spelling(token.name()), known))
            }
            (Kind::Keyword, Some((_, Role::Refused(why)))) => {
                Fault::new(span, format!("{shown} is not supported")).note(*why)
            }
            _ => {
                let fault = Fault::new(span, format!("expected {what}, found {shown}"));
                let Object { sources, names, .. } = &self.unit.object;
                let written = sources.text(span);
                if names.find(written).is_some_and(|it| self.macros.is_define(it)) {
                    return fault.note(format!(
                        "{} is a `.define`, which is replaced before the line is read",
                        quoted(written)
                    ));
                }
                fault
            }
        }
    }
}
