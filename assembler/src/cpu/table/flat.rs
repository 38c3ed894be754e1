//! Merges a row and the rows of its modes into one description of an instruction.

use super::definition::{Definition, Kind};
use super::encoding::Bit;
use super::formula::Formula;
use super::matching::Step;
use super::pattern::Element;
use super::row::{Action, Row, Rule};
use super::vocabulary::Spelling;
use crate::expr::Binary;

/// One way to write and encode an instruction. Bits and formulas refer to `fields`.
#[derive(Default)]
pub(super) struct Flat<'a> {
    /// The operands, with each mode replaced by its own.
    pub elements: Vec<&'a Element>,
    /// The values, and the sets that were left open, in source order.
    pub fields: Vec<&'a Kind>,
    pub bits: Vec<Bit>,
    pub cycles: Option<[Formula; 2]>,
    pub shares_cycles: bool,
    pub rules: Vec<Rule>,
    pub is_unlisted: bool,
}

/// What a capture stands for.
enum Bound {
    Code(i64),
    Field(u8),
    Mode { code: Vec<Bit>, units: Vec<Bit> },
}

impl<'a> Flat<'a> {
    /// The instruction that a match describes, unless a guard rules it out whatever its values.
    pub fn new(table: &'a Definition, spelling: &Spelling, mut steps: &[Step]) -> Option<Self> {
        let mut flat = Self::default();
        let row = table.row(spelling.row).as_ref().ok()?;
        let bound = flat.add(table, row, spelling.rank, &mut steps)?;
        flat.bits = substitute(&row.encoding.units, &bound);
        Some(flat)
    }

    /// Every instruction with its sets left open, and its mnemonic, in order of preference.
    pub fn all(table: &'a Definition) -> Vec<(&'a str, Self)> {
        let mut spellings = Vec::new();
        for (mnemonic, own) in table.names.mnemonics() {
            spellings.extend(own.iter().map(|&spelling| (spelling, mnemonic)));
        }
        spellings.sort_by_key(|it| it.0);
        let mut all = Vec::new();
        for (spelling, mnemonic) in spellings {
            table.each_match(&[spelling], None, &mut |spelling, steps| {
                let flat = Self::new(table, spelling, steps).filter(|it| it.refusal().is_none());
                all.extend(flat.map(|flat| (mnemonic, flat)));
            });
        }
        all
    }

    /// The error that it gives whatever its values.
    pub fn refusal(&self) -> Option<&str> {
        self.rules.iter().find_map(Rule::refusal)
    }

    fn add(
        &mut self,
        table: &'a Definition,
        row: &'a Row,
        mut rank: usize,
        steps: &mut &[Step],
    ) -> Option<Vec<Bound>> {
        let mut bound = Vec::with_capacity(row.pattern.captures.len());
        for capture in row.pattern.captures[..row.pattern.in_mnemonic].iter().rev() {
            if let Kind::Set(set) = capture.kind {
                let members = &table.sets[set].members;
                bound.insert(0, Bound::Code(members[rank % members.len()].code));
                rank /= members.len();
            }
        }
        for element in &row.pattern.elements {
            if !matches!(element, Element::Capture(Kind::Mode(_))) {
                self.elements.push(element);
            }
            let Element::Capture(kind) = element else { continue };
            bound.push(match *steps.split_off_first()? {
                Step::Code(code) => Bound::Code(code),
                Step::Field => {
                    self.fields.push(kind);
                    Bound::Field(self.fields.len() as u8 - 1)
                }
                Step::Row(index) => {
                    let row = table.row(index).as_ref().ok()?;
                    let bound = self.add(table, row, 0, steps)?;
                    let code = substitute(&row.encoding.code, &bound);
                    Bound::Mode { code, units: substitute(&row.encoding.units, &bound) }
                }
            });
        }
        self.is_unlisted |= row.is_unlisted;
        self.shares_cycles |= row.shares_cycles;
        self.add_clauses(row, &bound).then_some(bound)
    }

    /// Whether the row's guards can hold.
    fn add_clauses(&mut self, row: &Row, bound: &[Bound]) -> bool {
        let term = &|capture: usize| match bound[capture] {
            Bound::Code(code) => Formula::Number(code),
            Bound::Field(field) => Formula::Capture(field.into()),
            Bound::Mode { .. } => Formula::Number(0),
        };
        if let Some(own) = &row.cycles {
            let [least, most] = self.cycles.take().unwrap_or([0, 0].map(Formula::Number));
            let add = |sum, own: &Formula| Formula::binary(Binary::Add, sum, own.bind(term));
            self.cycles = Some([add(least, &own[0]), add(most, &own[1])]);
        }
        for rule in &row.rules {
            match (rule.formula.bind(term), &rule.action) {
                (Formula::Number(0), Action::Guard) => return false,
                (Formula::Number(_), Action::Guard) | (Formula::Number(0), Action::Report(_)) => {}
                (formula, action) => self.rules.push(Rule { formula, action: action.clone() }),
            }
        }
        true
    }
}

fn substitute(bits: &[Bit], bound: &[Bound]) -> Vec<Bit> {
    let mut result = Vec::with_capacity(bits.len() * 3);
    for &bit in bits {
        match bit {
            Bit::Fixed(_) => result.push(bit),
            Bit::Of(capture, number) => result.push(match &bound[capture as usize] {
                Bound::Code(code) => Bit::Fixed(code >> number & 1 != 0),
                Bound::Field(field) => Bit::Of(*field, number),
                Bound::Mode { code, .. } => {
                    *code.iter().nth_back(number.into()).unwrap_or(&Bit::Fixed(false))
                }
            }),
            Bit::Units(capture) => {
                if let Bound::Mode { units, .. } = &bound[capture as usize] {
                    result.extend_from_slice(units);
                }
            }
        }
    }
    result
}
