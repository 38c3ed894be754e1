//! The [`Cpu`] that a table makes.

use std::cell::Cell;
use std::ops::Range;

use super::constant::Constant;
use super::expression::{Code, Machine, Op};
use super::labels::Labels;
use super::macros::{refusal, uses_macros};
use super::matcher::{Captured, MOST_WORK};
use super::search::Search;
use super::table::Table;
use super::text::{is_label, run_end};
use super::values::{Grammar, Reader};
use crate::cpu::{
    Cpu, Description, Encoder, ExpressionReader, Form, Mismatch, Notation, PassEnd, Piece,
    Statement, Word, WordKind,
};

/// How often an instruction is tried before its length and its `$.` are taken never to agree.
const MOST_LENGTHS: usize = 8;
/// The assembler numbers a CPU's words in 16 bits.
const MOST_REGISTERS: usize = 60_000;
/// The most work that may go into telling mnemonics from other words.
const MOST_WORD_WORK: u64 = 100_000_000;

/// A statement that has been matched. Its [`Form`] is its number.
struct Instruction {
    row: usize,
    /// The part of [`PatternCpu::code`] that sets the variables.
    captures: Range<usize>,
    /// The number among the [`Labels`] of its first operand.
    first_operand: usize,
    /// Where in its operands the row's own labels start.
    first_label: usize,
    reads_start: bool,
    reads_end: bool,
}

/// The CPU that a pattern file describes.
#[derive(Default)]
pub(super) struct PatternCpu {
    name: String,
    pub(super) table: Table,
    grammar: Grammar,
    instructions: Vec<Instruction>,
    pub(super) constants: Vec<Constant>,
    pub(super) code: Vec<Op>,
    pub(super) labels: Labels,
    word_work: Cell<u64>,
    /// Whether the instructions and constants are those of an earlier pass.
    is_outdated: bool,
    // The rest is room to work in.
    search: Search,
    pub(super) machine: Machine,
    text: String,
    scratch: Code,
    pub(super) values: Vec<i128>,
    units: Vec<i64>,
}

impl PatternCpu {
    pub(super) fn new(name: String, table: Table, grammar: Grammar) -> Self {
        Self { name, table, grammar, ..Self::default() }
    }

    /// Forgets the statements of earlier passes, once this one turns out to read them anew.
    pub(super) fn forget_outdated(&mut self) {
        if std::mem::take(&mut self.is_outdated) {
            self.instructions.clear();
            self.constants.clear();
            self.code.clear();
            self.labels.names.clear();
        }
    }

    /// The names that no label may have. axx closes only the symbols left at the file's end. Other
    /// syntaxes must also tell a register from a label in a macro's argument.
    fn registers(&self) -> Vec<Word> {
        let is_axx = self.grammar == Grammar::Axx;
        let mut names: Vec<_> = self.table.symbols.names(is_axx).collect();
        if !is_axx {
            names.extend(self.table.operand_words().into_iter().map(str::to_lowercase));
        }
        names.sort();
        names.dedup();
        let word = |name| Word { name, kind: WordKind::Register };
        names.into_iter().take(MOST_REGISTERS).map(word).collect()
    }
}

impl Cpu for PatternCpu {
    fn description(&self) -> Description {
        Description {
            unit_bits: self.table.unit_bits,
            byte_order: self.table.byte_order,
            // A pattern file states no limit; this is that of the output formats.
            address_limit: 1 << 32,
            notation: Notation { raw_text: true, ..Notation::default() },
            words: self.registers(),
            fill: self.table.padding,
            ..Description::new(&self.name)
        }
    }

    fn mnemonics(&self) -> Vec<String> {
        self.table.by_mnemonic().keys().cloned().collect()
    }

    fn knows(&self, mnemonic: &str) -> bool {
        if self.word_work.get() > MOST_WORD_WORK {
            return false;
        }
        let mut search = Search::default();
        let knows = search.starts_a_pattern(&self.table, mnemonic);
        self.word_work.set(self.word_work.get() + search.work());
        knows
    }

    fn forms(&self, mnemonic: &str) -> Vec<String> {
        let rows = self.table.by_mnemonic().get(mnemonic).into_iter().flatten();
        rows.map(|&row| self.table.pattern(row)).collect()
    }

    fn select(&mut self, _mnemonic: &str, _operands: &[Piece]) -> Result<Form, Mismatch> {
        Err(Mismatch::NotMine)
    }

    fn select_text(&mut self, statement: &mut dyn Statement) -> Result<Form, Mismatch> {
        self.forget_outdated();
        let Self { table, grammar, code, labels, search, text, scratch, .. } = self;
        text.clear();
        text.push_str(statement.text());
        let mut reader =
            Reader { table, grammar: *grammar, statement, labels, scratch, refusal: None };
        let best = search.best(table, text, &mut |text, start, how| reader.end(text, start, how));
        reader.statement.spend(search.work() as usize / 4);
        if search.work() > MOST_WORK {
            let why = format!("matching this line takes more than the limit of {MOST_WORK} steps");
            return Err(Mismatch::Wrong(why));
        }
        let Some(row) = best else {
            return Err(reader.refusal.map_or_else(|| mismatch(table, text), Mismatch::Wrong));
        };
        let output = table.output(row).as_ref().map_err(|why| faulty(table, row, why))?;

        let (code_start, first_operand, mut operands) = (code.len(), reader.labels.names.len(), 0);
        for &(variable, captured) in &search.captures {
            match captured {
                Captured::Symbol(value) => code.push(Op::Integer(value)),
                Captured::Value { start, end, reading } => {
                    let (value, how) = ((&text[..end], start), (reading, table.moment(row)));
                    operands +=
                        reader.compile(value, how, operands, code).map_err(Mismatch::Wrong)?;
                }
            }
            code.push(Op::Store(variable));
        }
        for label in &output.labels {
            reader.statement.capture_symbol(label);
            reader.labels.push(label, table.format);
        }
        reader.statement.spend((code.len() - code_start) * 16 + output.code.len());
        let reads = |op| code[code_start..].contains(&op) || output.code.contains(&op);
        self.instructions.push(Instruction {
            row,
            captures: code_start..code.len(),
            first_operand,
            first_label: operands as usize,
            reads_start: reads(Op::Start),
            reads_end: reads(Op::End),
        });
        Ok(Form(self.instructions.len() as u64 - 1))
    }

    fn begin_pass(&mut self) {
        self.is_outdated = true;
    }

    fn expression_reader(&mut self) -> Option<&mut dyn ExpressionReader> {
        Some(self)
    }

    fn end_pass(&mut self) -> PassEnd {
        let error = (self.word_work.get() > MOST_WORD_WORK).then(|| {
            format!(
                "telling mnemonics from labels takes more than the limit of {MOST_WORD_WORK} steps"
            )
        });
        PassEnd { error, unsettled: self.settle_wide_constants() }
    }

    fn encode(&mut self, form: Form, encoder: &mut Encoder) {
        let Self { table, instructions, code, labels, machine, values, units, .. } = self;
        let Some(instruction) = instructions.get(form.0 as usize) else { return };
        let Ok(output) = table.output(instruction.row) else { return };
        if instruction.reads_start || instruction.reads_end {
            machine.start = encoder.address().into();
        }
        machine.end = machine.start;
        labels.widen(instruction.first_operand, encoder.operands(), values);
        let own_labels = values.get(instruction.first_label..).unwrap_or_default();
        let mut error = None;
        for tries in 1..=MOST_LENGTHS {
            machine.variables = [0; 26];
            units.clear();
            let captured = machine.run(&code[instruction.captures.clone()], values);
            let checked = output.check(machine, own_labels);
            let emitted = output.emit(machine, own_labels, units);
            error = captured.map_err(String::from).and(checked).and(emitted).err();
            let end = machine.start + units.len() as i128;
            if !instruction.reads_end || machine.end == end {
                break;
            }
            machine.end = end;
            if tries == MOST_LENGTHS {
                error = Some("the instruction's length and its `$.` never agree".into());
            }
        }
        for &unit in units.iter() {
            encoder.emit(unit);
        }
        // What a stand-in for an unknown value leads to is no fault of the source.
        if let Some(message) = error
            && encoder.operands().iter().all(|operand| operand.value.is_some())
        {
            encoder.error(None, format!("{message}, in {}", table.describe(instruction.row)));
        }
    }
}

/// Why no row fits. A faulty pattern of the same mnemonic may be the one that was meant.
fn mismatch(table: &Table, text: &str) -> Mismatch {
    if uses_macros(text) {
        return Mismatch::Wrong(refusal("-P"));
    }
    let word = text[..run_end(text, 0, is_label)].to_lowercase();
    let mut rows = table.by_mnemonic().get(&word).into_iter().flatten();
    match rows.find_map(|&row| Some((row, table.steps(row).as_ref().err()?))) {
        Some((row, why)) => faulty(table, row, why),
        None if Search::default().starts_a_pattern(table, &word) => Mismatch::NoSuchForm,
        None => Mismatch::NotMine,
    }
}

fn faulty(table: &Table, row: usize, why: &str) -> Mismatch {
    Mismatch::Wrong(format!("{} is faulty: {why}", table.describe(row)))
}
