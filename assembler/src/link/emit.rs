//! What a unit puts into its fragments: bytes, room, instructions and fixups.

use super::formula::cut;
use super::object::{Fixup, Purpose};
use super::{Amount, Fragment, Term, Unit};
use crate::cpu::{Encoder, Form, Shape};
use crate::diagnostic::{Diagnostic, Fault, Result, Severity, quoted};
use crate::expr::{List, Name};
use crate::image::LineKind;
use crate::source::Span;

impl Unit<'_> {
    pub fn add_fragment(&mut self, fragment: Fragment) -> u32 {
        self.budget.charge(128 + fragment.name.len());
        self.object.fragments.push(fragment);
        self.object.fragments.len() as u32 - 1
    }

    /// The offset in the fragment in use of what comes next.
    #[inline(always)]
    pub fn position(&self) -> i64 {
        let Some(fragment) = self.fragment else { return 0 };
        self.object.fragments.as_slice()[fragment as usize].position()
    }

    /// The run address of what comes next: a [`Term::Number`] or a [`Term::Address`].
    #[inline(always)]
    pub fn here(&self) -> Term {
        let Some(fragment) = self.fragment else { return Term::Number(0) };
        let position = self.position();
        match self.origin {
            Some(Term::Number(start)) => Term::Number(start.wrapping_add(position)),
            Some(Term::Address { fragment, offset }) => {
                Term::Address { fragment, offset: offset + position }
            }
            _ => Term::Address { fragment, offset: position },
        }
    }

    /// The bytes of the fragment in use, to which so many may be added.
    #[inline(always)]
    fn bytes(&mut self, more: usize) -> Result<&mut Vec<u8>> {
        if let Some(index) = self.fragment {
            let fragment = &self.object.fragments.as_slice()[index as usize];
            if fragment.is_stored
                && (fragment.bytes.len() + more) as u64 <= self.options.limits.size
            {
                self.budget.spend(more / 2, self.statement)?;
                return Ok(&mut self.object.fragments.as_mut_slice()[index as usize].bytes);
            }
        }
        Err(self.no_room())
    }

    #[cold]
    fn no_room(&self) -> Fault {
        match self.fragment.map(|it| &self.object.fragments[it as usize]) {
            None => self.fault("this is outside all sections").help("start a section above it"),
            Some(Fragment { is_stored: false, name, span, .. }) => self
                .fault(format!(
                    "the section {} is RAM, so it cannot hold code or data",
                    quoted(name)
                ))
                .related(*span, "it starts here"),
            Some(Fragment { name, .. }) => {
                let limit = self.options.limits.size;
                let message = format!(
                    "the section {} passes the size limit of {limit} bytes (`max-size`)",
                    quoted(name)
                );
                Fault::fatal(self.statement, message)
            }
        }
    }

    #[inline]
    pub fn emit(&mut self, bytes: &[u8], kind: LineKind) -> Result<()> {
        self.bytes(bytes.len())?.extend_from_slice(bytes);
        self.describe(kind);
        Ok(())
    }

    /// Emits so many of one byte.
    pub fn fill(&mut self, count: usize, byte: u8) -> Result<()> {
        let bytes = self.bytes(count)?;
        bytes.resize(bytes.len() + count, byte);
        self.describe(LineKind::Fill);
        Ok(())
    }

    /// Takes so many addresses. If they are stored, they get the fill of their section.
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        let Some(index) = self.fragment else { return Err(self.no_room()) };
        let fragment = &mut self.object.fragments[index as usize];
        let start = fragment.bytes.len();
        if fragment.is_stored {
            self.fill(count, 0)?;
            self.object.fragments[index as usize].gaps.push(start..start + count);
            self.budget.charge(8);
        } else {
            fragment.reserved += count as i64;
        }
        self.describe(LineKind::Reserved(count as u64));
        Ok(())
    }

    /// Emits a value without a sign in so many bytes, the lowest first.
    #[inline]
    pub fn data(&mut self, amount: Amount, size: u8, span: Span) -> Result<()> {
        let value = if let Amount::Known(value) = amount { value } else { 0 };
        self.emit(&value.to_le_bytes()[..size as usize], LineKind::Data)?;
        if let Amount::Later(formula) = amount {
            self.add_fixup(formula, Purpose::Data(size), size as usize, span);
        }
        check_data(value, size, span)
    }

    /// Keeps the lowest bits of an amount, which must be the last that was made. It warns if that
    /// changes more than the sign.
    #[inline]
    pub fn cut(&mut self, amount: Amount, bits: u8, span: Span) -> Amount {
        let Amount::Known(value) = amount else { return self.follow(amount, Term::Cut(bits)) };
        let (value, warning) = cut(value, bits);
        if let Some(warning) = warning {
            self.report(Fault::warning(span, "truncation", warning));
        }
        Amount::Known(value)
    }

    /// The amount that is one term.
    #[inline(always)]
    pub fn later(&mut self, term: Term) -> Amount {
        let terms = &mut self.object.terms;
        terms.push(term);
        self.budget.charge(8);
        Amount::Later(List::new(terms.len() - 1, terms.len()))
    }

    /// The amount that is another and then one more term.
    #[inline]
    pub fn follow(&mut self, amount: Amount, term: Term) -> Amount {
        Amount::Later(self.formula(&[amount], term))
    }

    /// A formula of these amounts and a term. Terms that already lie at the end are not copied.
    pub fn formula(&mut self, amounts: &[Amount], term: Term) -> List {
        let terms = &mut self.object.terms;
        let (mut start, mut index) = (terms.len(), 0);
        match amounts {
            [Amount::Later(first), Amount::Later(second), ..]
                if first.end == second.start && second.end as usize == start =>
            {
                (start, index) = (first.start as usize, 2)
            }
            [Amount::Later(first), ..] if first.end as usize == start => {
                (start, index) = (first.start as usize, 1)
            }
            _ => {}
        }
        let before = terms.len();
        while index < amounts.len() {
            match amounts[index] {
                Amount::Known(value) => terms.push(Term::Number(value)),
                Amount::Later(list) => terms.extend_from_within(list.range()),
            }
            index += 1;
        }
        terms.push(term);
        self.budget.charge(8 * (terms.len() - before));
        List::new(start, terms.len())
    }

    /// Posts a message if the amount is 0, now or once it is known.
    pub fn assert(&mut self, amount: Amount, severity: Severity, message: String) {
        match amount {
            Amount::Known(0) => self.report(assertion(severity, message, self.statement)),
            Amount::Known(_) => {}
            Amount::Later(formula) => {
                self.budget.charge(message.len());
                self.add_fixup(
                    formula,
                    Purpose::Assertion(Box::new((severity, message))),
                    0,
                    self.statement,
                )
            }
        }
    }

    /// Adds a fixup for the last `length` bytes.
    #[inline]
    fn add_fixup(&mut self, formula: List, purpose: Purpose, length: usize, span: Span) {
        let (fragment, offset) = match self.fragment {
            Some(it) => {
                (it, (self.object.fragments.as_slice()[it as usize].bytes.len() - length) as u32)
            }
            None => (0, 0),
        };
        let fixup = Fixup { formula, purpose, fragment, offset, span, call: self.call() };
        self.budget.charge(24);
        self.object.fixups.push(fixup);
    }

    // Instructions

    /// The index of the CPU with this name.
    pub fn load_cpu(&mut self, name: &str) -> Result<usize, Vec<Diagnostic>> {
        self.cpus.borrow_mut().load(name, self.toolchain.name, self.options, self.door)
    }

    /// What stands for a lower-case word in [`instruction`](Self::instruction), with any CPU.
    pub fn mnemonic(&self, word: &str) -> Name {
        self.cpus.borrow_mut().mnemonics.intern(word)
    }

    /// Whether the CPU in force has this lower-case mnemonic.
    pub fn knows(&self, mnemonic: &str) -> bool {
        self.cpus.borrow().loaded[self.cpu].core.knows(mnemonic)
    }

    /// Every mnemonic of the CPU in force.
    pub fn mnemonics(&self) -> Vec<String> {
        self.cpus.borrow().loaded[self.cpu].core.mnemonics()
    }

    /// Runs a directive of the CPU in force that has no operands.
    pub fn declare(&self, directive: &str) {
        let cpus = &mut *self.cpus.borrow_mut();
        let (name, cpu) = (cpus.mnemonics.intern(directive), &mut cpus.loaded[self.cpu]);
        let ask = &mut || Shape::EMPTY.select(directive, cpu);
        if let Ok(form) = cpus.forms.get(&Shape::EMPTY, name, self.cpu, ask) {
            cpus.encode(self.cpu, form, 0);
        }
    }

    /// The code of a lower-case register, condition or keyword in a [`Shape`] of the CPU in force.
    pub fn word(&self, word: &str) -> Option<u16> {
        let cpus = self.cpus.borrow();
        let index =
            cpus.loaded[self.cpu].description.words.iter().position(|it| it.name == word)?;
        Some(Shape::FIRST_WORD + index as u16)
    }

    /// Whether the CPU in force has a mnemonic with the pieces that are in `shape`.
    pub fn has_form(&self, mnemonic: Name) -> bool {
        let cpus = &mut *self.cpus.borrow_mut();
        let (cpu, text) = (&mut cpus.loaded[self.cpu], cpus.mnemonics.text(mnemonic));
        let ask = &mut || Ok(Form(self.shape.select(text, cpu).is_ok().into()));
        cpus.answers.get(&self.shape, mnemonic, self.cpu, ask) == Ok(Form(1))
    }

    /// Emits the instruction whose pieces are in `shape`. Its size must not depend on an operand
    /// that is not known yet. `span` is that of the operands.
    pub fn instruction(&mut self, mnemonic: Name, operands: &[Amount], span: Span) -> Result<()> {
        let shared = self.cpus.clone();
        let (cpus, here) = (&mut *shared.borrow_mut(), self.here());
        let (cpu, names) = (&mut cpus.loaded.as_mut_slice()[self.cpu], &cpus.mnemonics);
        let form = match cpus.forms.get(&self.shape, mnemonic, self.cpu, &mut || {
            self.shape.select(names.text(mnemonic), cpu)
        }) {
            Ok(form) => form,
            Err(why) => {
                let pieces = self.shape.pieces(&cpu.description);
                return Err(cpu.mismatch(
                    why,
                    names.text(mnemonic),
                    Some(&pieces),
                    span,
                    &self.hints,
                ));
            }
        };
        let (mut waits, mut index) = (false, 0);
        while index < operands.len() {
            let value = if let Amount::Known(value) = operands[index] { Some(value) } else { None };
            cpus.push(value);
            (waits, index) = (waits || value.is_none(), index + 1);
        }
        cpus.encode(self.cpu, form, if let Term::Number(address) = here { address } else { 0 });
        waits |= cpus.encoder.address_was_read && !matches!(here, Term::Number(_));
        let length = cpus.encoder.bytes.len();
        self.emit(&cpus.encoder.bytes, LineKind::Code(cpus.encoder.cycles))?;
        if let Some(label) = self.last_label.take() {
            self.symbol(label).is_code = true;
        }
        if waits {
            let purpose = Purpose::Instruction { cpu: self.cpu as u8, length: length as u8, form };
            let formula = self.formula(operands, here);
            self.add_fixup(formula, purpose, length, span);
        } else if !cpus.encoder.problems.is_empty() {
            cpus.faults(span).into_iter().for_each(|fault| self.report(fault));
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn check_data(value: i64, size: u8, span: Span) -> Result<()> {
    if value >> (8 * size) == 0 {
        return Ok(());
    }
    let what = ["a byte", "a word", "three bytes", "four bytes"][size as usize - 1];
    Err(Fault::new(span, Encoder::out_of_range(value, 0, (1 << (8 * size)) - 1, what)))
}

#[cold]
pub(super) fn assertion(severity: Severity, message: String, span: Span) -> Fault {
    match severity {
        Severity::Warning => Fault::warning(span, "user", message),
        _ => Fault::from(span, Diagnostic::new(severity, message)),
    }
}
