//! Statements, and the directives that concern symbols, charmaps, options and messages.

use super::expression::Value;
use super::format::Format;
use super::keywords::Directive::{self, *};
use super::operators::Operator;
use super::scan::Texts;
use super::*;

impl Rgbasm<'_> {
    /// Reads and runs one line.
    #[inline(always)]
    pub(super) fn statement(&mut self) -> Result<()> {
        self.strings.clear();
        self.unit.spend(2)?;
        self.advance()?;
        if matches!(self.token, Token::End) {
            self.line.at += 1;
            return Ok(());
        }
        self.unit.begin_statement(self.token_span());
        let has_label = self.label()?;
        match self.token {
            Token::Name(name) => match self.macro_named(name, self.token_span()) {
                Some(body) => return self.call_macro(name, body),
                None => return Err(self.no_macro(name)),
            },
            Token::Keyword(Keyword::Directive(If | Elif | Else | Endc | Macro | Rept | For))
                if has_label =>
            {
                bail!(
                    self.token_span(),
                    "this must start its line, so put the label on the line above"
                );
            }
            Token::Keyword(Keyword::Directive(it @ (If | Elif | Else | Endc))) => {
                return self.conditional(it);
            }
            Token::Keyword(Keyword::Directive(it @ (Rept | For))) => return self.repeat(it == For),
            Token::Keyword(Keyword::Directive(Macro)) => return self.macro_definition(),
            Token::Keyword(Keyword::Directive(Include)) => return self.include(),
            Token::Keyword(Keyword::Directive(Break)) => return self.break_repeat(),
            Token::Keyword(Keyword::Directive(Db | Dw | Dl | Ds) | Keyword::Mnemonic(..)) => {
                self.code()?
            }
            Token::Keyword(Keyword::Directive(it @ (Def | Redef))) => {
                _ = self.definition(it == Redef)?
            }
            Token::Keyword(Keyword::Directive(directive)) => self.directive(directive)?,
            Token::End => {}
            _ => return Err(self.expected("a label, an instruction, a directive or a macro")),
        }
        self.end_line()
    }

    /// Passes the line end, which must be next.
    #[inline(always)]
    pub(super) fn end_line(&mut self) -> Result<()> {
        ensure!(matches!(self.token, Token::End), self.expected("the end of the line"));
        self.unit.end_statement(self.last_end);
        self.line.at += 1;
        Ok(())
    }

    /// Reads and defines a label, and says whether the line starts with one.
    #[inline(always)]
    fn label(&mut self) -> Result<bool> {
        let (token, span) = (self.token, self.unit.statement);
        let is_exported = match token {
            Token::Name(_) if self.line.byte() != b':' => return Ok(false),
            Token::Name(_) | Token::Local(_) => {
                while matches!(self.peek(), b' ' | b'\t') {
                    self.line.at += 1;
                }
                self.take(b':') && self.take(b':')
            }
            Token::Mark(b':') => false,
            _ => return Ok(false),
        };
        self.define_label(token, span, is_exported)?;
        self.advance().map(|()| true)
    }

    #[cold]
    fn no_macro(&mut self, name: Name) -> Fault {
        let (span, text) = (self.token_span(), self.unit.object.names.text(name).to_owned());
        let fault =
            Fault::new(span, format!("{} is no instruction, directive or macro", quoted(&text)));
        let fault = self.with_nearest(fault, name, |it| it == DefinitionKind::Macro);
        match self.scan(Texts::Keep).map(|()| self.token) {
            Ok(Token::Keyword(Keyword::Directive(Equ | Equs | Rb | Rw)) | Token::Mark(b'=')) => {
                fault.help(format!("a definition starts with `DEF {text}`"))
            }
            Ok(Token::End | Token::Mark(b':')) if fault.diagnostic().help.is_none() => {
                fault.help(format!("a label is written `{text}:`"))
            }
            _ => fault,
        }
    }

    /// Reads what follows `DEF` or `REDEF`, and gives the name.
    #[inline]
    fn definition(&mut self, may_replace: bool) -> Result<(Name, Span)> {
        self.scan(Texts::Keep)?;
        let Token::Name(name) = self.token else {
            return Err(self.expected("a name without a dot"));
        };
        let span = self.token_span();
        self.advance()?;
        let how = self.token;
        let size = match how {
            Token::Mark(b'=')
            | Token::Update(_)
            | Token::Keyword(Keyword::Directive(Equ | Equs)) => 0,
            Token::Keyword(Keyword::Directive(Rb)) => 1,
            Token::Keyword(Keyword::Directive(Rw)) => 2,
            Token::Keyword(Keyword::Mnemonic(it, _)) if it == self.unit.mnemonic("rl") => 4,
            _ => return Err(self.expected("`EQU`, `EQUS`, `=`, `RB`, `RW` or `RL`")),
        };
        self.advance()?;
        let (kind, value) = match how {
            Token::Mark(_) => (DefinitionKind::Variable, self.integer()?),
            Token::Update(operator) => {
                (DefinitionKind::Variable, self.updated(name, span, operator)?)
            }
            Token::Keyword(Keyword::Directive(Equs)) => {
                let text = self.string()?;
                return self.define_text(name, span, may_replace, &text).map(|()| (name, span));
            }
            _ if size == 0 => (DefinitionKind::Constant, self.integer()?),
            _ => {
                let count = if self.token == Token::End { 1 } else { self.count()? as i32 };
                let offset = self
                    .symbol_value(self.symbols.counter, span)
                    .and_then(|it| self.constant(it, span))?;
                self.set_offset(offset.wrapping_add(count.wrapping_mul(size)))?;
                (DefinitionKind::Constant, offset)
            }
        };
        self.define_number(
            name,
            span,
            kind,
            may_replace || matches!(kind, DefinitionKind::Variable),
            value,
        )?;
        self.unit.describe(LineKind::Number(value as i64));
        Ok((name, span))
    }

    fn updated(&mut self, name: Name, span: Span, operator: Operator) -> Result<i32> {
        let (right, left) = (self.integer()?, self.symbol_value(name, span)?);
        let value = self.binary(operator, left, Value::Number(right), self.since(span.start))?;
        self.constant(value, span)
    }

    fn set_offset(&mut self, offset: i32) -> Result<()> {
        self.define_number(
            self.symbols.counter,
            self.unit.statement,
            DefinitionKind::Variable,
            true,
            offset,
        )
    }

    fn directive(&mut self, directive: Directive) -> Result<()> {
        let word = self.token_span();
        match directive {
            Opt | Pusho => return self.set_options(directive == Pusho),
            Purge => return self.purge_all(),
            _ => self.advance()?,
        }
        match directive {
            Incbin => self.binary_file()?,
            Section | Endsection | Align | Load | Endl | Union | Nextu | Endu | Pushs | Pops => {
                self.section_directive(directive)?
            }
            Charmap | Newcharmap | Setcharmap | Pushc | Popc => {
                self.charmap_directive(directive)?
            }
            Export
                if self.token == Token::Keyword(Keyword::Directive(Def))
                    || self.token == Token::Keyword(Keyword::Directive(Redef)) =>
            {
                let (name, span) =
                    self.definition(self.token == Token::Keyword(Keyword::Directive(Redef)))?;
                self.export(name, span);
            }
            Export => loop {
                let (name, span) = (self.full_name()?, self.token_span());
                let id = self.export(name, span);
                self.unit.note_use(id, span);
                self.advance()?;
                if !self.has_more()? {
                    break;
                }
            },
            Rsreset => self.set_offset(0)?,
            Rsset => self.count().and_then(|it| self.set_offset(it as i32))?,
            Shift => {
                let count = if self.token == Token::End { 1 } else { self.integer()? };
                ensure!(self.arguments.shift(count), word, "only a macro has arguments to shift");
            }
            Popo => {
                self.options = self
                    .pushed_options
                    .pop()
                    .ok_or_else(|| Fault::new(word, "this has no `PUSHO` before it"))?
            }
            Print | Println => self.print(directive == Println)?,
            Fail => return Err(Fault::fatal(word, self.words()?)),
            Warn => self
                .words()
                .map(|message| self.unit.report(Fault::warning(word, "user", message)))?,
            Assert | StaticAssert => self.assertion(directive == StaticAssert)?,
            Endm => bail!(word, "this has no `MACRO` before it"),
            Endr => bail!(word, "this has no `REPT` or `FOR` before it"),
            Equ | Equs | Rb | Rw => bail!(word, "this needs `DEF` and a name before it"),
            _ => bail!(word, "a statement cannot start with this"),
        }
        Ok(())
    }

    fn export(&mut self, name: Name, span: Span) -> SymbolId {
        let id = self.reference(name, span);
        self.unit.symbol(id).is_exported = true;
        id
    }

    /// All names are read first, since one may be made from another.
    fn purge_all(&mut self) -> Result<()> {
        let mut names = Vec::new();
        while names.is_empty() || self.token == Token::Mark(b',') {
            self.scan(Texts::Keep)?;
            if names.is_empty() || self.token != Token::End {
                names.push((self.full_name()?, self.token_span()));
                self.scan(Texts::Keep)?;
            }
        }
        names.into_iter().try_for_each(|(name, span)| self.purge(name, span))
    }

    fn assertion(&mut self, is_static: bool) -> Result<()> {
        let mut severity = Severity::Error;
        if let Token::Keyword(Keyword::Directive(level @ (Warn | Fail | Fatal))) = self.token {
            severity = if level == Warn { Severity::Warning } else { severity };
            self.advance()?;
            self.expect(b',')?;
        }
        let amount =
            if is_static { Amount::Known(self.integer()?.into()) } else { self.amount()?.0 };
        let (start, text) =
            (self.token_start, if self.accept(b',')? { Some(self.value()?) } else { None });
        if !matches!(amount, Amount::Known(number) if number != 0) {
            let text = text.map(|it| self.text_of(it, self.since(start))).transpose()?;
            let message =
                text.map_or("the assertion fails".into(), |it| String::from_utf8_lossy(&it).into());
            self.unit.end_statement(self.last_end);
            self.unit.assert(amount, severity, message);
        }
        Ok(())
    }

    fn print(&mut self, ends_line: bool) -> Result<()> {
        while self.token != Token::End {
            let (start, value) = (self.token_start, self.value()?);
            let text = match value {
                Value::Text(..) => self.text_of(value, self.since(start))?,
                _ => Format::HEX
                    .number(self.constant(value, self.since(start))?, 0)
                    .unwrap_or_default(),
            };
            self.unit.spend(text.len())?;
            self.printed += &String::from_utf8_lossy(&text);
            if !self.has_more()? {
                break;
            }
        }
        if ends_line || self.printed.ends_with('\n') {
            self.show_printed();
        }
        Ok(())
    }

    pub(super) fn show_printed(&mut self) {
        let text = std::mem::take(&mut self.printed);
        if !text.trim().is_empty() {
            self.unit.report(Fault::from(
                self.unit.statement,
                Diagnostic::new(Severity::Info, text.trim_end()),
            ));
        }
    }

    fn charmap_directive(&mut self, directive: Directive) -> Result<()> {
        match directive {
            Charmap => {
                let text = match self.token {
                    Token::Character(start, end) => self
                        .advance()
                        .map(|()| self.strings[start as usize..end as usize].into())?,
                    _ => self.string()?,
                };
                ensure!(
                    !text.is_empty(),
                    self.since(self.unit.statement.start),
                    "an empty string cannot be mapped"
                );
                self.expect(b',')?;
                let mut values = vec![self.integer()?];
                while self.has_more()? {
                    values.push(self.integer()?);
                }
                self.unit.spend(
                    text.len() + 4 * values.len() + self.charmaps.current_mut().set(&text, values),
                )?;
            }
            Newcharmap => {
                let Token::Name(name) = self.token else { return Err(self.expected("a name")) };
                ensure!(
                    self.charmaps.find(name).is_none(),
                    self.token_span(),
                    "there is already a charmap {}",
                    self.shown(name)
                );
                self.advance()?;
                let base = if self.accept(b',')? { Some(self.charmap()?) } else { None };
                self.unit.spend(self.charmaps.add(name, base))?;
            }
            Popc => ensure!(self.charmaps.pop(), self.unit.fault("this has no `PUSHC` before it")),
            _ => {
                if directive == Pushc {
                    self.charmaps.push();
                }
                if directive == Setcharmap || self.token != Token::End {
                    self.charmap().map(|it| self.charmaps.select(it))?;
                }
            }
        }
        Ok(())
    }

    /// Reads the name of a charmap, and gives its index.
    fn charmap(&mut self) -> Result<usize> {
        let Token::Name(name) = self.token else {
            return Err(self.expected("the name of a charmap"));
        };
        let Some(index) = self.charmaps.find(name) else {
            bail!(self.token_span(), "there is no charmap {}", self.shown(name))
        };
        self.advance().map(|()| index)
    }

    fn set_options(&mut self, pushes: bool) -> Result<()> {
        let first = self.token_start;
        self.pushed_options.extend(pushes.then_some(self.options));
        while let Some((start, end)) = self.argument()? {
            let text = String::from_utf8_lossy(&self.strings[start..end]);
            if self.options.set(text.strip_prefix('-').unwrap_or(&text)).is_none() {
                let fault = Fault::new(
                    Span { start: first, ..self.token_span() },
                    format!("{} is no option", quoted(&text)),
                );
                return Err(fault.note("there are `b` with two digits, `g` with four, `p` with a byte, `Q` with 1 to 31, `r` and `W`"));
            }
        }
        self.advance()
    }
}

impl super::Opt {
    fn set(&mut self, option: &str) -> Option<()> {
        fn digits<const COUNT: usize>(text: &str) -> Option<[u8; COUNT]> {
            let digits: [u8; COUNT] = text.as_bytes().try_into().ok()?;
            let is_good = |(index, &digit): (usize, &u8)| {
                let is_other_digit =
                    (b'0'..b'0' + COUNT as u8).contains(&digit) && digit != b'0' + index as u8;
                (digit.is_ascii_alphanumeric() || b".#@".contains(&digit))
                    && !is_other_digit
                    && !digits[..index].contains(&digit)
            };
            digits.iter().enumerate().all(is_good).then_some(digits)
        }
        let (letter, value) = option.split_at_checked(1)?;
        let value = value.trim_start();
        match (letter, value) {
            ("b", _) => self.binary_digits = digits(value)?,
            ("g", _) => self.pixel_digits = digits(value)?,
            ("p", _) => self.space_fill = script::number(value)?.try_into().ok()?,
            ("Q", _) => {
                self.precision =
                    format::precision(script::number(value.trim_start_matches('.'))?).ok()?
            }
            ("r", _) => _ = script::number(value)?,
            ("W", "no-truncation" | "truncation=0") => self.warns_of_truncation = false,
            ("W", "truncation" | "truncation=1" | "truncation=2") => {
                self.warns_of_truncation = true
            }
            ("W", "no-unmapped-char" | "unmapped-char=0") => self.warns_of_unmapped = false,
            ("W", "unmapped-char" | "unmapped-char=1" | "unmapped-char=2") => {
                self.warns_of_unmapped = true
            }
            // The other warnings of rgbasm are about style, and change no byte.
            ("W", _) if !value.is_empty() => {}
            _ => return None,
        }
        Some(())
    }
}
