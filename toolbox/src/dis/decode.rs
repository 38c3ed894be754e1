//! Reads one instruction backwards through a table.
//!
//! A shape whose fixed bits match only proposes an instruction. It is accepted if encoding it gives
//! the same bytes, so what is printed always assembles back.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use romsmith::cpu::table::{Members, Part, Shape, Table};
use romsmith::cpu::{Cpu, Description, Encoder, Form, Operand, Piece, ProblemKind};

/// A decoded instruction.
pub(super) struct Instruction {
    /// The mnemonic and the operands, without the numbers.
    pub text: Rc<str>,
    pub numbers: Box<[Number]>,
    /// Its length in bytes.
    pub length: usize,
    /// The directives that must follow it.
    pub implied: Box<[Arc<str>]>,
}

pub(super) struct Number {
    /// Where it stands in the text.
    pub at: usize,
    pub value: i64,
    /// The bits that store it.
    pub width: u32,
    pub is_target: bool,
    /// Whether a label may stand for it.
    pub takes_label: bool,
}

/// What the decoder must know of the program around an instruction.
pub(super) struct Surroundings<'a> {
    pub address: i64,
    /// For a number that would be shown as a label, the first address of the code around that.
    pub label_base: &'a dyn Fn(&Number) -> Option<i64>,
}

pub(super) struct Decoder<'a> {
    table: &'a mut Table,
    cpu: Description,
    shapes: Rc<[Shape]>,
    /// The shapes that agree with an opening of up to two bytes, worked out on demand.
    by_opening: HashMap<Vec<u8>, Rc<[usize]>>,
    /// By the index of a shape, and its text without the numbers.
    forms: Vec<HashMap<Rc<str>, Option<Form>>>,
}

impl<'a> Decoder<'a> {
    pub fn new(table: &'a mut Table) -> Self {
        table.begin_pass();
        let all = table.shapes().into_iter().filter(|it| it.template.length() > 0);
        let shapes: Rc<[_]> = all.collect();
        let (cpu, forms) = (table.description(), vec![HashMap::new(); shapes.len()]);
        Self { table, cpu, shapes, by_opening: HashMap::new(), forms }
    }

    /// The instruction that `bytes` open with, if they hold all of one.
    pub fn decode(&mut self, bytes: &[u8], around: &Surroundings) -> Option<Instruction> {
        let shapes = self.shapes.clone();
        let mut best = None;
        for &index in self.agreeing(&bytes[..bytes.len().min(2)]).iter() {
            let shape = &shapes[index];
            let Some(bytes) = bytes.get(..shape.template.length()) else { continue };
            if shape.template.agrees_with(bytes)
                && let Some((mut instruction, form)) =
                    self.propose(index, shape, bytes, around.address)
                && self.trial(form, values(&instruction), around.address).as_deref() == Some(bytes)
            {
                if self.admit_labels(&mut instruction, form, around) {
                    best = Some((instruction, form));
                    break;
                }
                best = best.or(Some((instruction, form)));
            }
        }
        let (mut instruction, form) = best?;
        self.follow(&mut instruction, form, around.address);
        Some(instruction)
    }

    fn agreeing(&mut self, opening: &[u8]) -> Rc<[usize]> {
        if let Some(known) = self.by_opening.get(opening) {
            return known.clone();
        }
        let found: Rc<[usize]> = match opening.split_last() {
            None => (0..self.shapes.len()).collect(),
            Some((_, shorter)) => {
                let wider = self.agreeing(shorter);
                wider
                    .iter()
                    .copied()
                    .filter(|&it| self.shapes[it].template.agrees_with(opening))
                    .collect()
            }
        };
        self.by_opening.insert(opening.into(), found.clone());
        found
    }

    /// Reads the fields of a shape out of `bytes`.
    fn propose(
        &mut self,
        index: usize,
        shape: &Shape,
        bytes: &[u8],
        address: i64,
    ) -> Option<(Instruction, Form)> {
        let Shape { mnemonic, parts, template } = shape;
        let (mut text, mut numbers, mut pieces) =
            (String::with_capacity(32) + mnemonic, Vec::new(), Vec::with_capacity(8));
        let mut fields = (0..).map(|number| template.field(number, bytes));
        let units = (bytes.len() / self.cpu.unit_bytes()) as i64;
        let encoder = &mut Encoder::new(&self.cpu, address, Vec::new());
        for part in parts {
            let first = pieces.len();
            match part {
                Part::Blank => text.push(' '),
                Part::Word(word) => pieces.push(Piece::Word(word)),
                Part::Mark(mark) => pieces.push(Piece::Mark(*mark)),
                Part::Set(members) => {
                    let (code, _) = fields.next()?;
                    pieces.push(Piece::Word(&members.iter().find(|it| it.1 == code)?.0));
                }
                Part::List(members) => pieces.extend(list(members, fields.next()?.0)),
                Part::Number(number) => {
                    let field = fields.next()?;
                    let value = self.table.operand(number, field, encoder, units)?;
                    let (at, is_target) = (text.len(), number.is_target());
                    numbers.push(Number {
                        at,
                        value,
                        width: field.1,
                        is_target,
                        takes_label: false,
                    });
                    pieces.push(Piece::Value);
                }
            }
            for piece in &pieces[first..] {
                match piece {
                    Piece::Word(word) => text.push_str(word),
                    Piece::Mark(mark) => text.push(*mark),
                    _ => {}
                }
            }
        }
        let forms = &mut self.forms[index];
        let (text, form) = match forms.get_key_value(&*text) {
            Some((text, form)) => (text.clone(), *form),
            None => {
                let (text, form) = (Rc::from(text), self.table.select(mnemonic, &pieces).ok());
                forms.insert(Rc::clone(&text), form);
                (text, form)
            }
        };
        let numbers = numbers.into();
        Some((Instruction { text, numbers, length: bytes.len(), implied: Box::new([]) }, form?))
    }

    /// The bytes of an instruction that has no error. The CPU's state stays as it was.
    fn trial(&mut self, form: Form, values: Vec<Operand>, address: i64) -> Option<Vec<u8>> {
        let state = self.table.state().to_vec();
        let mut encoder = Encoder::new(&self.cpu, address, values);
        self.table.encode(form, &mut encoder);
        self.table.state().copy_from_slice(&state);
        let (bytes, _, problems) = encoder.finish();
        problems.iter().all(|it| matches!(it.kind, ProblemKind::Warning(_))).then_some(bytes)
    }

    /// Marks the numbers that a label can stand for, and says whether all that want one can.
    ///
    /// An assembly grows from its shortest layout. If a label could be low enough there for a
    /// shorter form, the assembly might settle on that.
    fn admit_labels(
        &mut self,
        instruction: &mut Instruction,
        form: Form,
        around: &Surroundings,
    ) -> bool {
        let mut all = true;
        for index in 0..instruction.numbers.len() {
            let Some(base) = (around.label_base)(&instruction.numbers[index]) else { continue };
            let keeps_length = [None, Some(base)].into_iter().any(|value| {
                let mut values = values(instruction);
                values[index].value = value;
                self.trial(form, values, around.address)
                    .is_some_and(|it| it.len() == instruction.length)
            });
            instruction.numbers[index].takes_label = keeps_length;
            all &= keeps_length;
        }
        all
    }

    /// Brings the CPU's state to what it is after the instruction and the directives it implies.
    fn follow(&mut self, instruction: &mut Instruction, form: Form, address: i64) {
        if !self.cpu.stateful {
            return;
        }
        let encoder = &mut Encoder::new(&self.cpu, address, values(instruction));
        let mut implied = self.table.implied(form, encoder);
        self.table.encode(form, encoder);
        implied.retain(|directive| {
            let (mut encoder, before) =
                (Encoder::new(&self.cpu, address, Vec::new()), self.table.state().to_vec());
            let Ok(form) = self.table.select(directive, &[]) else { return false };
            self.table.encode(form, &mut encoder);
            let (bytes, _, problems) = encoder.finish();
            if !bytes.is_empty() || !problems.is_empty() {
                self.table.state().copy_from_slice(&before);
            }
            *self.table.state() != before
        });
        instruction.implied = implied.into();
    }
}

fn values(instruction: &Instruction) -> Vec<Operand> {
    instruction
        .numbers
        .iter()
        .map(|it| Operand { value: Some(it.value), looks_ahead: false })
        .collect()
}

/// The members that make up `mask`, with commas between them.
fn list(members: &Members, mut mask: u64) -> impl Iterator<Item = Piece<'_>> {
    let chosen = members.iter().filter(move |(_, code)| {
        let is_in = *code != 0 && code & mask == *code;
        mask &= if is_in { !code } else { !0 };
        is_in
    });
    chosen.flat_map(|(name, _)| [Piece::Mark(','), Piece::Word(name)]).skip(1)
}
