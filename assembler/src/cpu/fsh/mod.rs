//! The full-stack-hello virtual machine. An address is the number of an instruction, so the unit is
//! a whole instruction: six 32-bit words.
//!
//! Its two notations differ in what `#N` means as a target, and in whether a label alone on its line
//! takes a number. One pass finds out which a program is in, and the next follows it.

mod executable;
mod statement;

use executable::{Executable, Field};
use statement::{MNEMONICS, NOP, Operand, Parsed, Role};

use super::{Cpu, Description, Encoder, Form, Mismatch, PassEnd, Piece, Statement};

const REGISTERS: u32 = 150;

#[derive(Default)]
pub(super) struct Fsh {
    /// What each [`Form`] stands for.
    statements: Vec<Parsed>,
    /// Whether this pass follows the `:name` notation.
    colon_notation: bool,
    /// Whether this pass has met an operand that only the `:name` notation has.
    met_colon_notation: bool,
    executable: Executable,
}

impl Fsh {
    /// The first pass tries the commoner notation.
    pub(super) fn new() -> Self {
        Self { colon_notation: true, met_colon_notation: true, ..Self::default() }
    }
}

fn no_such_register(number: u32, is_target: bool) -> String {
    let because = ", and a target is a register in a program that uses `:name` or `$N` targets";
    let (last, because) = (REGISTERS - 1, if is_target { because } else { "" });
    format!("there is no register #{number}: they are #0 to #{last}{because}")
}

impl Cpu for Fsh {
    fn description(&self) -> Description {
        let mut description = Description::new("fsh");
        description.unit_bits = executable::INSTRUCTION_BYTES as u32 * 8;
        description.address_limit = i32::MAX as u64;
        description.notation.raw_text = true;
        description.stateful = true;
        description.holds_data = false;
        description
    }

    fn mnemonics(&self) -> Vec<String> {
        MNEMONICS.iter().map(|it| it.name.into()).collect()
    }

    fn forms(&self, mnemonic: &str) -> Vec<String> {
        MNEMONICS.iter().filter(|it| it.name == mnemonic).map(|it| it.form()).collect()
    }

    fn select(&mut self, _: &str, _: &[Piece]) -> Result<Form, Mismatch> {
        Err(Mismatch::NotMine)
    }

    fn select_text(&mut self, statement: &mut dyn Statement) -> Result<Form, Mismatch> {
        self.statements.push(statement::parse(statement)?);
        Ok(Form(self.statements.len() as u64 - 1))
    }

    fn encode(&mut self, form: Form, encoder: &mut Encoder) {
        let (mnemonic, operands) = match &self.statements[form.0 as usize] {
            Parsed::LoneLabel if self.colon_notation => return,
            Parsed::LoneLabel => (&NOP, &[][..]),
            Parsed::Instruction(mnemonic, operands) => (*mnemonic, &operands[..]),
        };
        let (file, mut fields, mut labels) = (&mut self.executable, [Field::default(); 3], 0);
        if mnemonic.is_nop() {
            [fields[0], fields[1]] = [file.number(0), Field { is_register: true, index: 0 }];
        }
        for (index, operand) in operands.iter().enumerate() {
            let is_target = mnemonic.roles[index] == Role::Target;
            fields[index] = match *operand {
                Operand::Number(number) => {
                    self.met_colon_notation |= is_target;
                    file.number(number)
                }
                Operand::Label { colon } => {
                    self.met_colon_notation |= colon;
                    let number =
                        encoder.value_in(labels, i32::MIN.into(), i32::MAX.into(), "32 bits");
                    labels += 1;
                    file.number(number as i32)
                }
                Operand::Hash(it) if is_target && !self.colon_notation => file.number(it as i32),
                Operand::Hash(index) => {
                    if index >= REGISTERS {
                        encoder.error(None, no_such_register(index, is_target));
                    }
                    Field { is_register: true, index }
                }
                Operand::Text(ref text) => file.text(text),
            };
        }
        file.emit(mnemonic.opcode, fields, encoder);
    }

    fn begin_pass(&mut self) {
        self.colon_notation = std::mem::take(&mut self.met_colon_notation);
        self.executable = Executable::default();
    }

    fn end_pass(&mut self) -> PassEnd {
        PassEnd { unsettled: self.colon_notation != self.met_colon_notation, ..PassEnd::default() }
    }

    fn executable(&self) -> Option<Vec<u8>> {
        Some(self.executable.file())
    }
}
