//! Sections, as a unit declares them and asks about them.

use super::expression::Value;
use super::keywords::{Directive, Function};
use super::memory::{Memory, join, merge};
use super::table::Scope;
use super::*;

#[derive(Clone, Default)]
pub struct Sections {
    /// The index of the fragment of each name.
    by_name: HashMap<String, u32>,
    /// In a `LOAD` block, the scope before it.
    outside_load: Scope,
    unions: Vec<Union>,
    pushed: Vec<Pushed>,
}

#[derive(Clone)]
struct Union {
    span: Span,
    start: i64,
    end: i64,
}

#[derive(Clone)]
struct Pushed {
    fragment: Option<u32>,
    origin: Option<Term>,
    scopes: [Scope; 2],
    unions: Vec<Union>,
}

/// A multiple, and how far past it.
pub type Alignment = (i64, i64);

/// The name of the symbol through which the linker answers a question about a section.
pub fn question(function: &str, section: &str) -> String {
    format!(" {function}(\"{}\")", section.escape_default())
}

impl Rgbasm<'_> {
    /// The fragment that labels belong to here, and the offset in it.
    #[inline]
    pub(super) fn position(&self) -> Option<(u32, i64)> {
        let Term::Address { fragment, offset } = self.unit.here() else { return None };
        Some((fragment, offset))
    }

    fn fragment(&mut self, index: u32) -> &mut Fragment {
        &mut self.unit.object.fragments[index as usize]
    }

    pub(super) fn section_directive(&mut self, directive: Directive) -> Result<()> {
        let (word, position) = (self.unit.statement, self.position());
        let is_rom = self.unit.fragment.map(|it| self.fragment(it).is_stored);
        match directive {
            Directive::Section => self.declaration().and_then(|it| self.open_section(it))?,
            Directive::Endsection => {
                ensure!(position.is_some(), word, "no section is open");
                self.leave_section()?;
            }
            Directive::Align => self.alignment().and_then(|it| self.align(it))?,
            Directive::Load => {
                ensure!(is_rom == Some(true), word, "`LOAD` must be in a section of ROM");
                let part = self.declaration()?;
                self.end_load();
                let index = self.declare(part)?;
                ensure!(!self.fragment(index).is_stored, word, "`LOAD` must name a section of RAM");
                let stored = self.position().map_or(0, |it| it.1);
                self.unit.origin = Some(Term::Address {
                    fragment: index,
                    offset: self.fragment(index).position() - stored,
                });
                self.sections.outside_load = std::mem::take(&mut self.symbols.scope);
            }
            Directive::Endl => ensure!(self.end_load(), word, "this has no `LOAD` before it"),
            Directive::Union => {
                let Some((_, start)) = position.filter(|_| is_rom == Some(false)) else {
                    bail!(word, "`UNION` must be in a section of RAM")
                };
                self.sections.unions.push(Union { span: word, start, end: start });
            }
            Directive::Nextu | Directive::Endu => {
                let Some(((index, offset), union)) = position.zip(self.sections.unions.last_mut())
                else {
                    bail!(word, "this has no `UNION` before it")
                };
                union.end = union.end.max(offset);
                let next = if directive == Directive::Nextu { union.start } else { union.end };
                self.sections.unions.pop_if(|_| directive == Directive::Endu);
                self.fragment(index).move_to(next);
            }
            Directive::Pushs => {
                let part = (self.token != Token::End).then(|| self.declaration()).transpose()?;
                self.measure_load();
                let scopes = [std::mem::take(&mut self.symbols.scope), self.sections.outside_load];
                let (fragment, origin, unions) = (
                    self.unit.fragment.take(),
                    self.unit.origin.take(),
                    std::mem::take(&mut self.sections.unions),
                );
                self.sections.pushed.push(Pushed { fragment, origin, scopes, unions });
                self.unit.spend(64 + self.sections.pushed.len())?;
                part.map_or(Ok(()), |it| self.open_section(it))?;
            }
            _ => {
                let Some(pushed) = self.sections.pushed.pop() else {
                    bail!(word, "this has no `PUSHS` before it")
                };
                self.leave_section()?;
                (self.unit.fragment, self.unit.origin, self.sections.unions) =
                    (pushed.fragment, pushed.origin, pushed.unions);
                [self.symbols.scope, self.sections.outside_load] = pushed.scopes;
            }
        }
        Ok(())
    }

    fn open_section(&mut self, part: Fragment) -> Result<()> {
        self.leave_section()?;
        let index = self.declare(part).map_err(|it| it.ending_all(true))?;
        let is_pushed = self.sections.pushed.iter().any(|it| it.fragment == Some(index));
        ensure!(!is_pushed, self.unit.fault("this section is waiting for its `POPS`"));
        self.unit.fragment = Some(index);
        Ok(())
    }

    pub(super) fn leave_section(&mut self) -> Result<()> {
        self.end_load();
        (self.unit.fragment, self.symbols.scope) = (None, Scope::default());
        let union = std::mem::take(&mut self.sections.unions).pop();
        union.map_or(Ok(()), |it| Err(Fault::new(it.span, "this `UNION` has no `ENDU`")))
    }

    /// Makes the section of a `LOAD` block as long as what has been stored for it.
    fn measure_load(&mut self) {
        if let Some((index, offset)) = self.position().filter(|_| self.unit.origin.is_some()) {
            self.fragment(index).move_to(offset);
        }
    }

    /// Within `LOAD`, rgblink takes the address of a statement to be as far into the section that
    /// it runs in as its unit's part is into the one that stores it. Where that is untrue, the
    /// choice is between its bytes and the right ones, so neither is made.
    pub(super) fn guard_load_address(&mut self) {
        let (Some(stored), Some(Term::Address { fragment: running, .. })) =
            (self.unit.fragment, self.unit.origin)
        else {
            return;
        };
        if [stored, running].iter().all(|&it| self.fragment(it).wishes.join != Join::Appended) {
            return;
        }
        let mut distances = [Amount::Known(0); 2];
        for (distance, fragment) in distances.iter_mut().zip([stored, running]) {
            let name = question("STARTOF", &self.fragment(fragment).name);
            let name = self.unit.object.names.intern(&name);
            let start = Term::Symbol(self.reference(name, self.unit.statement));
            let sides =
                [Term::Address { fragment, offset: 0 }, start].map(|it| self.unit.later(it));
            *distance = Amount::Later(self.unit.formula(&sides, Term::Binary(Binary::Subtract)));
        }
        let agree = Amount::Later(self.unit.formula(&distances, Term::Binary(Binary::Equal)));
        let message = "rgblink gets the address of this wrong, since it is in a `LOAD` block of a `FRAGMENT` that another unit has begun; use `jp`, or a label";
        self.unit.assert(agree, Severity::Error, message.into());
    }

    /// Says whether a `LOAD` block was open.
    fn end_load(&mut self) -> bool {
        self.measure_load();
        self.unit.origin.take().map(|_| self.symbols.scope = self.sections.outside_load).is_some()
    }

    /// Reads the declaration of a section. Its operands still see the section before it.
    fn declaration(&mut self) -> Result<Fragment> {
        // Without its section, all that follows would be an error too.
        self.name_and_wishes().map_err(|it| it.ending_all(true))
    }

    fn name_and_wishes(&mut self) -> Result<Fragment> {
        let join_as = match self.token {
            Token::Keyword(Keyword::Directive(Directive::Union)) => {
                self.advance().map(|()| Join::Overlaid)?
            }
            Token::Keyword(Keyword::Directive(Directive::Fragment)) => {
                self.advance().map(|()| Join::Appended)?
            }
            _ => Join::Alone,
        };
        let name = self.words()?;
        self.expect(b',')?;
        let Token::Keyword(Keyword::Memory(memory)) = self.token else {
            return Err(
                self.expected("`ROM0`, `ROMX`, `VRAM`, `SRAM`, `WRAM0`, `WRAMX`, `OAM` or `HRAM`")
            );
        };
        self.advance()?;
        let wishes = Wishes { join: join_as, ..self.wishes(memory)? };
        let span = self.since(self.unit.statement.start);
        ensure!(
            !memory.is_rom() || join_as != Join::Overlaid,
            span,
            "only a section of RAM can be a `UNION`"
        );
        Ok(Fragment::new(name, span, wishes, memory.is_rom()))
    }

    /// The fragment that a declaration makes or adds to, ready to go on.
    fn declare(&mut self, part: Fragment) -> Result<u32> {
        let Some(&index) = self.sections.by_name.get(&part.name) else {
            let (name, index) = (part.name.clone(), self.unit.add_fragment(part));
            self.sections.by_name.insert(name, index);
            return Ok(index);
        };
        let whole = self.fragment(index);
        let distance = if part.wishes.join == Join::Overlaid { 0 } else { whole.size() };
        join(&mut whole.wishes, whole.span, &part, distance)?;
        if !whole.is_stored {
            whole.move_to(distance);
        }
        Ok(index)
    }

    /// Reads the address and the attributes of a section.
    fn wishes(&mut self, memory: Memory) -> Result<Wishes> {
        let mut wishes = Wishes { kind: memory as u8, ..Wishes::default() };
        let (start, banks) = (self.token_start, memory.banks(&Linking::default()));
        if self.token == Token::Mark(b'[') {
            wishes.at = Some(self.bracketed_count()?);
            ensure!(wishes.at < Some(0x1_0000), self.since(start), "an address has 16 bits");
        }
        let mut aligned = wishes;
        while self.accept(b',')? {
            let start = self.token_start;
            if let Some((align, offset)) = self.bracketed_alignment()? {
                let is_in_reach = wishes.at.is_some() || memory.start() % align == 0;
                ensure!(
                    is_in_reach,
                    self.since(start),
                    "{} does not start at a multiple of {align}",
                    memory.name()
                );
                aligned = Wishes { at: None, align, offset, ..wishes };
                continue;
            }
            ensure!(
                self.token == Token::Keyword(Keyword::Function(Function::Bank)),
                self.expected("`BANK` or `ALIGN`")
            );
            self.advance()?;
            let bank = self.bracketed_count()?;
            ensure!(
                banks.start() != banks.end(),
                self.since(start),
                "{} has no banks",
                memory.name()
            );
            ensure!(
                banks.contains(&bank),
                self.since(start),
                "{} has the banks {} to {}",
                memory.name(),
                banks.start(),
                banks.end()
            );
            (wishes.bank, aligned.bank) = (Some(bank), None);
        }
        merge(&mut wishes, &aligned, 0).map_err(|why| {
            Fault::new(self.since(start), format!("the section cannot be aligned so: {why}"))
        })?;
        Ok(Wishes { bank: wishes.bank.or((banks.start() == banks.end()).then_some(0)), ..wishes })
    }

    fn bracketed_count(&mut self) -> Result<i64> {
        self.expect(b'[')?;
        let count = self.count()?;
        self.expect(b']').map(|()| count as i64)
    }

    // Alignment

    fn alignment(&mut self) -> Result<Alignment> {
        let (start, bits) = (self.token_start, self.count()?);
        ensure!(
            bits <= 16,
            self.since(start),
            "an alignment counts bits, of which an address has 16"
        );
        let (align, offset) =
            (1 << bits, if self.accept(b',')? { i64::from(self.integer()?) } else { 0 });
        ensure!(offset.abs() < align, self.since(start), "the offset must be less than {align}");
        Ok((align, offset.rem_euclid(align)))
    }

    /// Reads `ALIGN[bits, offset]`, if that is next.
    pub(super) fn bracketed_alignment(&mut self) -> Result<Option<Alignment>> {
        if self.token != Token::Keyword(Keyword::Directive(Directive::Align)) {
            return Ok(None);
        }
        self.advance()?;
        self.expect(b'[')?;
        let alignment = self.alignment()?;
        self.expect(b']').map(|()| Some(alignment))
    }

    /// The bytes up to an alignment, as far as the section's own is known.
    pub(super) fn padding(&mut self, (align, offset): Alignment) -> usize {
        let Some((index, position)) = self.position() else { return 0 };
        let wishes = self.fragment(index).wishes;
        let (known, start) = wishes.at.map_or((wishes.align, wishes.offset), |at| (align, at));
        (offset - start - position).rem_euclid(align.min(known)) as usize
    }

    /// Has the section lie so that what comes next is aligned.
    pub(super) fn align(&mut self, (align, offset): Alignment) -> Result<()> {
        let span = self.since(self.unit.statement.start);
        let Some((index, position)) = self.position() else {
            bail!(span, "this is outside all sections")
        };
        let whole = &mut self.fragment(index).wishes;
        let part = Wishes { at: None, align, offset, ..*whole };
        merge(whole, &part, position).map_err(|why| {
            Fault::new(span, format!("this is {position} bytes into its section, and {why}"))
        })
    }

    // Questions

    /// Reads the argument of `BANK`.
    pub(super) fn ask_bank(&mut self) -> Result<Value> {
        let span = self.token_span();
        if !matches!(self.token, Token::Name(_) | Token::Local(_) | Token::Anonymous(_)) {
            return self.ask_of_section("BANK", |it, _| it.wishes.bank);
        }
        let name = self.full_name()?;
        let (fragment, term) = if name == self.symbols.here {
            ensure!(self.unit.fragment.is_some(), span, "this is outside all sections");
            (self.unit.fragment, self.unit.here())
        } else {
            let id = self.reference(name, span);
            self.unit.note_use(id, span);
            match self.unit.symbol(id).meaning {
                Meaning::Address { fragment, .. } => (Some(fragment), Term::Symbol(id)),
                Meaning::Import => (None, Term::Symbol(id)),
                _ => bail!(span, "only a label has a bank"),
            }
        };
        self.advance()?;
        if let Some(bank) = fragment.and_then(|it| self.fragment(it).wishes.bank) {
            return Ok(Value::Number(bank as i32));
        }
        let address = self.unit.later(term);
        Ok(self.unit.follow(address, Term::Bank).into())
    }

    /// Reads the argument of `SIZEOF` or `STARTOF`.
    pub(super) fn ask_extent(&mut self, is_size: bool) -> Result<Value> {
        let (function, span) = (if is_size { "SIZEOF" } else { "STARTOF" }, self.token_span());
        let size = match self.token {
            Token::Keyword(Keyword::Memory(memory)) => {
                self.advance()?;
                let name =
                    self.unit.object.names.intern(&format!(" {function}({})", memory.name()));
                return self.symbol_value(name, span);
            }
            _ if !is_size => return self.ask_of_section(function, |it, _| it.wishes.at),
            Token::Mark(b'[') => {
                while !self.accept(b']')? {
                    ensure!(self.token != Token::End, self.expected("`]`"));
                    self.advance()?;
                }
                1
            }
            Token::Keyword(
                Keyword::Register(_) | Keyword::Function(Function::High | Function::Low),
            ) => match self.value()? {
                Value::Register(
                    Register::Af | Register::Bc | Register::De | Register::Hl | Register::Sp,
                ) => 2,
                Value::Register(_) => 1,
                _ => bail!(span, "this is no register, section or sort of memory"),
            },
            _ => {
                return self.ask_of_section(function, |it, is_open| {
                    (!is_open && it.wishes.join == Join::Alone).then(|| it.size())
                });
            }
        };
        Ok(Value::Number(size))
    }

    /// Reads the name of a section. `known` is told whether that may still grow.
    fn ask_of_section(
        &mut self,
        function: &str,
        known: fn(&Fragment, bool) -> Option<i64>,
    ) -> Result<Value> {
        let (start, name) = (self.token_start, self.words()?);
        if let Some(&index) = self.sections.by_name.get(&name) {
            let pushed = self.sections.pushed.iter().map(|it| it.fragment);
            let is_open = pushed
                .chain([self.unit.fragment, self.position().map(|it| it.0)])
                .any(|it| it == Some(index));
            if let Some(answer) = known(self.fragment(index), is_open) {
                return Ok(Value::Number(answer as i32));
            }
        }
        let name = self.unit.object.names.intern(&question(function, &name));
        self.symbol_value(name, self.since(start))
    }

    /// Reads `SECTION(label)`.
    pub(super) fn ask_section(&mut self) -> Result<Value> {
        self.advance()?;
        self.expect(b'(')?;
        let (name, span) = (self.full_name()?, self.token_span());
        let id = self.reference(name, span);
        let fragment = match self.unit.symbol(id).meaning {
            Meaning::Address { fragment, .. } => Some(fragment),
            _ => self.position().filter(|_| name == self.symbols.here).map(|it| it.0),
        };
        let Some(fragment) = fragment else {
            bail!(span, "{} is no label that is defined above this", self.shown(name))
        };
        self.advance()?;
        self.expect(b')')?;
        let text = self.fragment(fragment).name.clone();
        self.text_value(text.as_bytes())
    }
}
