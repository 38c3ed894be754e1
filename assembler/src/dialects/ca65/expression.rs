//! Reads expressions into the unit's terms. What is made of plain numbers is worked out at once.

use super::keywords::{KEYWORDS, Role};
use super::study::study;
use super::{ARITHMETIC, Assembler, Kind, names, processor};
use crate::extension::units::*;

/// A part of a number.
#[derive(Clone, Copy)]
pub enum Part {
    Low,
    High,
    BankByte,
    LowWord,
    HighWord,
}

/// The operator that a token is, and how tightly it binds. `!` binds less than all of them.
#[inline(always)]
fn operator(kind: Kind) -> (Binary, u8) {
    match kind {
        Kind::Star => (Binary::Multiply, 5),
        Kind::Slash => (Binary::Divide, 5),
        Kind::Modulo => (Binary::Remainder, 5),
        Kind::Ampersand => (Binary::And, 5),
        Kind::Caret => (Binary::Xor, 5),
        Kind::ShiftLeft => (Binary::ShiftLeft, 5),
        Kind::ShiftRight => (Binary::ShiftRightUnsigned, 5),
        Kind::Plus => (Binary::Add, 4),
        Kind::Minus => (Binary::Subtract, 4),
        Kind::Bar => (Binary::Or, 4),
        Kind::Equal => (Binary::Equal, 3),
        Kind::NotEqual => (Binary::NotEqual, 3),
        Kind::Less => (Binary::Less, 3),
        Kind::LessOrEqual => (Binary::LessOrEqual, 3),
        Kind::Greater => (Binary::Greater, 3),
        Kind::GreaterOrEqual => (Binary::GreaterOrEqual, 3),
        Kind::Both => (Binary::Both, 2),
        Kind::OnlyOne => (Binary::OnlyOne, 2),
        Kind::Either => (Binary::Either, 1),
        _ => (Binary::Add, 0),
    }
}

impl Assembler<'_> {
    /// Reads an expression, whose terms are then the last.
    #[inline(always)]
    pub fn expression(&mut self) -> Result<List> {
        let start = self.unit.object.terms.len();
        self.operations(0)?;
        Ok(self.terms_from(start as u32))
    }

    #[inline(always)]
    pub fn terms_from(&self, start: u32) -> List {
        List { start, end: self.unit.object.terms.len() as u32 }
    }

    /// The terms from this one on, as the unit takes them.
    #[inline(always)]
    pub fn amount(&mut self, start: u32) -> Amount {
        let terms = self.terms_from(start);
        if let [.., Term::Number(value)] = *self.unit.object.terms.as_slice() {
            self.unit.object.terms.pop();
            return Amount::Known(value);
        }
        self.unit.budget.charge(8 * terms.len());
        Amount::Later(terms)
    }

    /// Reads an expression that must have a value on this line.
    #[inline]
    pub fn constant(&mut self) -> Result<i64> {
        let (first, terms) = (self.token, self.expression()?);
        let value = match *self.unit.object.terms.as_slice() {
            [.., Term::Number(value)] => Some(value),
            _ => self.work_out(terms)?,
        };
        let Some(value) = value else {
            return Err(self.not_constant(terms, first.up_to(&self.token)));
        };
        self.unit.object.terms.truncate(terms.start as usize);
        Ok(value)
    }

    fn work_out(&mut self, terms: List) -> Result<Option<i64>> {
        if let Some(value) = study(self, terms)?.constant() {
            return Ok(Some(value));
        }
        let Object { names, symbols, terms: all, .. } = &mut self.unit.object;
        for term in &mut all[terms.range()] {
            if let Term::Symbol(id) = *term
                && self
                    .symbols
                    .definition(self.symbols.get(id).owner, symbols[id as usize].name)
                    .is_none()
            {
                *term = processor::constant(names.text(symbols[id as usize].name))
                    .map_or(*term, Term::Number);
            }
        }
        Ok(study(self, terms)?.constant())
    }

    pub fn constant_in(&mut self, min: i64, max: i64, what: &str) -> Result<i64> {
        let (first, value) = (self.token, self.constant()?);
        ensure!(
            min <= value && value <= max,
            first.up_to(&self.token),
            "{what} must be {min} to {max}, not {value}"
        );
        Ok(value)
    }

    #[cold]
    fn not_constant(&mut self, terms: List, span: Span) -> Fault {
        let fault = Fault::new(span, "this needs a value here, and has none yet");
        let undefined = self.unit.object.terms[terms.range()].iter().find_map(|it| match *it {
            Term::Symbol(id) if !self.symbols.get(id).is_defined => Some(id),
            _ => None,
        });
        let Some(id) = undefined else {
            return fault
                .note("it rests on an address that only the linker knows, or on a later symbol");
        };
        self.symbols.entry(id).is_reported = true;
        let (entry, name) = (self.symbols.get(id), self.unit.object.symbols[id as usize].name);

        let word = self.spelling(name);
        match self.symbols.definition(entry.owner, name) {
            _ if entry.is_import() => fault.note(format!("{} is imported", quoted(word))),
            Some(_) => fault
                .note(format!("this scope might yet define its own {}", quoted(word)))
                .help(format!(
                    "name the outer one with its scope, as in {}",
                    quoted(&format!("::{word}"))
                )),
            None => fault.note(format!("{} is not defined above", quoted(word))),
        }
    }

    /// Reads operands, and the operators between them that bind more than `least`.
    fn operations(&mut self, least: u8) -> Result<()> {
        self.factor()?;
        loop {
            let (op, level) = operator(self.token.kind);
            if level <= least {
                return Ok(());
            }
            let span = self.take()?.span();
            self.operations(level)?;
            self.binary(op).map_err(|why| Fault::new(span, why))?;
        }
    }

    #[inline(always)]
    fn factor(&mut self) -> Result<()> {
        let term = match self.token.kind {
            Kind::Number => Term::Number(self.take()?.value as i64),
            Kind::Name | Kind::Cheap | Kind::Colons => names::reference(self)?,
            _ => return self.nested(Self::other_factor),
        };
        self.unit.object.terms.push(term);
        Ok(())
    }

    #[inline(never)]
    fn other_factor(&mut self) -> Result<()> {
        let token = self.token;
        let value = match token.kind {
            Kind::Unnamed => {
                let term = names::unnamed_reference(self)?;
                self.unit.object.terms.push(term);
                return Ok(());
            }
            Kind::Star | Kind::Dollar => match (self.unit.here(), self.processor.emitted) {
                (Term::Number(address), more) => Term::Number(address + more),
                (Term::Address { fragment, offset }, more) => {
                    Term::Address { fragment, offset: offset + more }
                }
                (other, _) => other,
            },
            Kind::Character => Term::Number(self.charmap[token.value as usize] as i64),
            Kind::Text
                if self.lexicon.features.loose_char_term && self.lexicon.text(token).len() == 1 =>
            {
                Term::Number(self.charmap[self.lexicon.text(token)[0] as usize] as i64)
            }
            Kind::Open => return self.in_parentheses(|a| a.operations(0)),
            Kind::Keyword => return self.function(),
            Kind::Not => {
                self.next()?;
                self.operations(0)?;
                self.unary(Unary::Not);
                return Ok(());
            }
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Less | Kind::Greater | Kind::Caret => {
                self.next()?;
                self.factor()?;
                match token.kind {
                    Kind::Minus => self.unary(Unary::Negate),
                    Kind::Tilde => self.unary(Unary::Complement),
                    Kind::Less => self.part(Part::Low),
                    Kind::Greater => self.part(Part::High),
                    Kind::Caret => self.part(Part::BankByte),
                    _ => {}
                }
                return Ok(());
            }
            _ => return Err(self.expected("a value")),
        };
        self.unit.object.terms.push(value);
        self.next()
    }

    fn function(&mut self) -> Result<()> {
        let value = match KEYWORDS[self.token.value as usize].1 {
            Role::Value(value) => {
                let value = value(self);
                self.next().map(|()| value)?
            }
            Role::Function(call) => self.next().and_then(|()| self.in_parentheses(call))?,
            Role::Operator(call) => return self.next().and_then(|()| self.in_parentheses(call)),
            _ => return Err(self.expected("a value")),
        };
        self.unit.object.terms.push(Term::Number(value));
        Ok(())
    }

    fn in_parentheses<T>(&mut self, read: fn(&mut Assembler) -> Result<T>) -> Result<T> {
        self.expect(Kind::Open, "`(`")?;
        let result = read(self)?;
        self.expect(Kind::Close, "`)`")?;
        Ok(result)
    }

    /// The number that a term is, if nothing but numbers went into it.
    #[inline(always)]
    pub fn plain(&self, mut term: Term) -> Option<i64> {
        // An alias may have been defined before what it names, or as itself.
        let mut aliases = 0;
        while let (Term::Symbol(id), ..16) = (term, aliases) {
            term = match self.unit.object.symbols.as_slice()[id as usize].meaning {
                Meaning::Number(value) if self.symbols.get(id).is_plain => Term::Number(value),
                Meaning::Formula(terms) if terms.len() == 1 => {
                    self.unit.object.terms[terms.start as usize]
                }
                _ => return None,
            };
            aliases += 1;
        }
        if let Term::Number(value) = term { Some(value) } else { None }
    }

    /// Applies an operator to the last value.
    pub fn unary(&mut self, op: Unary) {
        let last = self.unit.object.terms.len() - 1;
        match self.plain(self.unit.object.terms[last]) {
            Some(value) => self.unit.object.terms[last] = Term::Number(ARITHMETIC.unary(op, value)),
            None => self.unit.object.terms.push(Term::Unary(op)),
        }
    }

    /// Applies an operator to the last two values.
    pub fn binary(&mut self, op: Binary) -> Result<(), &'static str> {
        if let [.., left, right] = *self.unit.object.terms.as_slice()
            && let Some(right) = self.plain(right)
            && let Some(left) = self.plain(left)
        {
            let value = match op {
                // ca65 takes a count to have no sign.
                Binary::ShiftLeft | Binary::ShiftRightUnsigned if right < 0 => 0,
                _ => ARITHMETIC.binary(op, left, right)?,
            };
            let terms = &mut self.unit.object.terms;
            terms.truncate(terms.len() - 2);
            terms.push(Term::Number(value));
        } else {
            self.unit.object.terms.push(Term::Binary(op));
        }
        Ok(())
    }

    /// Applies an operator that cannot fail to the last value and a number.
    pub fn with_number(&mut self, op: Binary, number: i64) {
        self.unit.object.terms.push(Term::Number(number));
        _ = self.binary(op);
    }

    /// Takes a part of the last value.
    pub fn part(&mut self, part: Part) {
        if matches!(part, Part::BankByte | Part::HighWord) {
            self.with_number(Binary::ShiftRight, 16);
        }
        self.unary(match part {
            Part::Low | Part::BankByte => Unary::Low,
            Part::High => Unary::High,
            Part::LowWord | Part::HighWord => Unary::Word,
        });
    }

    /// Keeps so many bytes of the last value, if `force_range` is on.
    #[inline(always)]
    pub fn force_range(&mut self, bytes: u8) {
        if self.lexicon.features.force_range {
            self.with_number(Binary::And, (1 << (8 * bytes)) - 1);
        }
    }
}
