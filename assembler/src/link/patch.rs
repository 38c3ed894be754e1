//! Works out formulas, and fills in the fixups.

use super::emit::{assertion, check_data};
use super::formula::cut;
use super::object::{Fixup, NO_CALL, Purpose};
use super::program::Export;
use super::{Meaning, Program, SymbolId, Term};
use crate::Detail;
use crate::diagnostic::{Fault, Result, bail, nearest, quoted};
use crate::expr::{Binary, List};
use crate::source::Span;

/// How many symbols may each be defined by the next.
const DEEPEST: usize = 256;

/// A number, and the section that it is an address in.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub number: i64,
    pub section: Option<u32>,
}

/// For whom a formula is worked out.
#[derive(Clone, Copy)]
struct Asker {
    unit: usize,
    call: u32,
    span: Span,
    depth: usize,
}

impl Value {
    fn plain(number: i64) -> Self {
        Self { number, section: None }
    }
}

impl Program<'_> {
    /// The value of an export, if there is one of this name. It fails while that has no address.
    pub fn export(&mut self, name: &str, span: Span) -> Option<Result<i64>> {
        let export = (*self.exports.get(self.names.find(name)?.0 as usize)?)?;
        Some(
            self.exported(export, Asker { unit: 0, call: NO_CALL, span, depth: 0 })
                .map(|it| it.number),
        )
    }

    /// The value of a unit's symbol, if it has one.
    pub(super) fn final_value(&mut self, unit: usize, id: SymbolId) -> Option<Value> {
        self.symbol(unit, id, Asker { unit, call: NO_CALL, span: self.start, depth: 0 }).ok()
    }

    pub(super) fn patch(&mut self) {
        let mut stack = Vec::new();
        for unit in 0..self.units.len() {
            for fixup in std::mem::take(&mut self.units[unit].object.fixups) {
                stack.clear();
                let call = fixup.call;
                if let Err(fault) = self.apply(unit, fixup, &mut stack) {
                    self.report_in(unit, call, fault);
                    if self.is_aborted() {
                        return;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn apply(&mut self, unit: usize, fixup: Fixup, stack: &mut Vec<Value>) -> Result<()> {
        let Fixup { formula, purpose, fragment, offset, span, call } = fixup;
        self.evaluate(unit, formula, stack, Asker { unit, call, span, depth: 0 })?;
        let [operands @ .., Value { number, .. }] = stack.as_slice() else { return Ok(()) };
        let (linked, start) = (&self.units.as_slice()[unit], offset as usize);
        let fragment = linked.first_fragment + fragment as usize;
        match purpose {
            Purpose::Assertion(said) if *number == 0 => Err(assertion(said.0, said.1, span)),
            Purpose::Assertion(_) => Ok(()),
            Purpose::Data(size) => {
                let bytes = &number.to_le_bytes()[..size as usize];
                self.fragments[fragment].bytes[start..start + bytes.len()].copy_from_slice(bytes);
                check_data(*number, size, span)
            }
            Purpose::Instruction { cpu, length, form } => {
                let cpus = &mut self.cpus[linked.cpus];
                operands.iter().for_each(|it| cpus.push(Some(it.number)));
                cpus.encode(cpu as usize, form, *number);
                if self.options.detail as u8 >= Detail::Lines as u8 {
                    self.late_cycles.insert((fragment, offset), cpus.encoder.cycles);
                }
                let (bytes, has_problems) =
                    (&cpus.encoder.bytes, !cpus.encoder.problems.is_empty());
                if bytes.len() == length as usize {
                    self.fragments[fragment].bytes[start..start + bytes.len()]
                        .copy_from_slice(bytes);
                } else if !has_problems {
                    bail!(span, "this does not fit the size that the instruction was given");
                }
                if has_problems {
                    cpus.faults(span).into_iter().for_each(|it| self.report_in(unit, call, it));
                }
                Ok(())
            }
        }
    }

    /// Leaves the values of a unit's formula on the stack.
    fn evaluate(
        &mut self,
        unit: usize,
        formula: List,
        stack: &mut Vec<Value>,
        asker: Asker,
    ) -> Result<()> {
        let (arithmetic, span, mut index) =
            (self.toolchain.arithmetic, asker.span, formula.start as usize);
        self.budget.spend(formula.len(), span)?;
        while index < formula.end as usize {
            let term = self.units.as_slice()[unit].object.terms.as_slice()[index];
            index += 1;
            let value = match term {
                Term::Number(number) => Value::plain(number),
                Term::Symbol(id) => self.symbol(unit, id, asker)?,
                Term::Address { fragment, offset } => self.address(unit, fragment, offset, span)?,
                Term::Unary(op) => Value::plain(arithmetic.unary(op, pop(stack).number)),
                Term::Binary(op) => {
                    let (right, left) = (pop(stack), pop(stack));
                    let number = arithmetic
                        .binary(op, left.number, right.number)
                        .map_err(|why| Fault::new(span, why))?;
                    let section = match (left.section, op, right.section) {
                        (section, Binary::Add | Binary::Subtract, None)
                        | (None, Binary::Add, section) => section,
                        _ => None,
                    };
                    Value { number, section }
                }
                Term::Own(operator) => {
                    let (right, left) = (pop(stack), pop(stack));
                    Value::plain(
                        operator(left.number, right.number).map_err(|why| Fault::new(span, why))?,
                    )
                }
                Term::Bank => Value::plain(self.bank(pop(stack), span)?),
                Term::Cut(bits) => {
                    let (number, warning) = cut(pop(stack).number, bits);
                    if let Some(warning) = warning {
                        self.report_in(
                            asker.unit,
                            asker.call,
                            Fault::warning(span, "truncation", warning),
                        );
                    }
                    Value::plain(number)
                }
            };
            stack.push(value);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn address(
        &self,
        unit: usize,
        fragment: u32,
        offset: i64,
        span: Span,
    ) -> Result<Value> {
        let fragment = self.units.as_slice()[unit].first_fragment + fragment as usize;
        if let Some((section, start)) = self.arrangement.homes.as_slice()[fragment]
            && let Some(spot) = &self.arrangement.spots.as_slice()[section]
        {
            return Ok(Value { number: spot.run + start + offset, section: Some(section as u32) });
        }
        bail!(
            span,
            "this needs the address of {}, which has none yet",
            quoted(&self.fragments[fragment].name)
        )
    }

    fn bank(&self, address: Value, span: Span) -> Result<i64> {
        let Some(section) = address.section.map(|it| it as usize) else {
            bail!(span, "only a label has a bank");
        };
        let name = &self.arrangement.sections[section].name;
        let bank = self.arrangement.spots[section].and_then(|it| it.bank);
        bank.ok_or_else(|| {
            Fault::new(span, format!("{} runs in memory that has no bank", quoted(name)))
        })
    }

    #[inline(always)]
    fn symbol(&mut self, unit: usize, id: SymbolId, asker: Asker) -> Result<Value> {
        if let Some(value) = self.units.as_slice()[unit].values.as_slice()[id as usize] {
            return Ok(value);
        }
        let value = self.work_out(unit, id, Asker { depth: asker.depth + 1, ..asker })?;
        self.units[unit].values[id as usize] = Some(value);
        Ok(value)
    }

    fn work_out(&mut self, unit: usize, id: SymbolId, asker: Asker) -> Result<Value> {
        let object = &self.units[unit].object;
        let symbol = &object.symbols[id as usize];
        let name = object.names.text(symbol.name);
        match symbol.meaning {
            _ if asker.depth > DEEPEST => {
                let message = format!(
                    "{} is defined by itself, or through more than {DEEPEST} other symbols",
                    quoted(name)
                );
                Err(Fault::new(asker.span, message)
                    .maybe_related(symbol.span, "it is defined here"))
            }
            Meaning::Number(number) => Ok(Value::plain(number)),
            Meaning::Address { fragment, offset } => {
                self.address(unit, fragment, offset, asker.span)
            }
            Meaning::Formula(formula) => {
                let mut stack = Vec::new();
                self.evaluate(unit, formula, &mut stack, asker)?;
                Ok(pop(&mut stack))
            }
            Meaning::Own(_) => bail!(asker.span, "{} is no number", quoted(name)),
            Meaning::Import => {
                match self.names.find(name).and_then(|it| *self.exports.get(it.0 as usize)?) {
                    Some(export) => self.exported(export, asker),
                    None => Err(self.undefined(unit, name, asker.span)),
                }
            }
        }
    }

    fn exported(&mut self, export: Export, asker: Asker) -> Result<Value> {
        match export {
            Export::Symbol(unit, id) => self.symbol(unit, id, asker),
            Export::Number(number, _) => Ok(Value::plain(number)),
        }
    }

    #[cold]
    fn undefined(&self, unit: usize, name: &str, span: Span) -> Fault {
        let fault = Fault::new(
            span,
            format!("{} is not defined, and no unit exports it", quoted(name.trim())),
        );
        if !self.hints.affords(self.units.iter().map(|it| 8 * it.object.symbols.len()).sum()) {
            return fault;
        }
        let defined = self.units.iter().enumerate().flat_map(|(index, it)| {
            let symbols = it
                .object
                .symbols
                .iter()
                .filter(|it| !matches!(it.meaning, Meaning::Import | Meaning::Own(_)));
            symbols.map(move |symbol| {
                (
                    it.object.names.text(symbol.name),
                    symbol.span,
                    symbol.is_exported || index == unit,
                )
            })
        });
        match defined.clone().find(|it| it.0 == name) {
            Some((_, span, _)) => {
                fault.maybe_related(span, "another unit defines it here, but does not export it")
            }
            None => fault.suggest(nearest(name, defined.filter(|it| it.2).map(|it| it.0))),
        }
    }
}

/// Every formula is whole, so the stack is never empty.
#[inline(always)]
fn pop(stack: &mut Vec<Value>) -> Value {
    stack.pop().unwrap_or(Value { number: 0, section: None })
}
