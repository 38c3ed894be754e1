//! The instruction set, and the checks that make an instruction safe to run.

use crate::elf::{Constant, Text, words};
use crate::{LoadError, REGISTERS};

const INSTRUCTION_BYTES: usize = 24;

/// The number of a register.
pub type Register = u8;

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Register(Register),
    Number(i32),
}

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Halt,
    Compute { operator: Operator, a: Value, b: Value, result: Register },
    Print(Value),
    PrintText(Text),
    Jump { condition: Condition, tested: Value, target: Value },
    Call(Value),
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    And,
    Or,
    Xor,
    Lsl,
    Lsr,
    Asr,
}

impl Operator {
    /// In the order of declaration, so that `ALL[operator as usize]` is `operator`.
    pub const ALL: [Self; 11] = {
        use Operator::*;
        [Add, Sub, Mul, Div, Mod, And, Or, Xor, Lsl, Lsr, Asr]
    };

    /// The result, or nothing for a zero divisor.
    #[inline(always)]
    pub fn apply(self, a: i32, b: i32) -> Option<i32> {
        Some(match self {
            Self::Div | Self::Mod if b == 0 => return None,
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.wrapping_div(b),
            Self::Mod => a.wrapping_rem(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Lsl => a.wrapping_shl(b as u32),
            Self::Lsr => (a as u32).wrapping_shr(b as u32) as i32,
            Self::Asr => a.wrapping_shr(b as u32),
        })
    }
}

/// How a value must compare with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Lt,
    Le,
    Eq,
    Ge,
    Gt,
    Ne,
    Always,
}

impl Condition {
    /// In the order of declaration, so that `ALL[condition as usize]` is `condition`.
    pub const ALL: [Self; 7] =
        [Self::Lt, Self::Le, Self::Eq, Self::Ge, Self::Gt, Self::Ne, Self::Always];

    #[inline(always)]
    pub fn holds(self, value: i32) -> bool {
        match self {
            Self::Lt => value < 0,
            Self::Le => value <= 0,
            Self::Eq => value == 0,
            Self::Ge => value >= 0,
            Self::Gt => value > 0,
            Self::Ne => value != 0,
            Self::Always => true,
        }
    }
}

pub fn decode(code: &[u8], constants: &[Constant]) -> Result<Vec<Instruction>, LoadError> {
    let (whole, []) = code.as_chunks::<INSTRUCTION_BYTES>() else {
        return Err(LoadError("its last instruction is cut short".into()));
    };
    let decoded = whole.iter().enumerate().map(|(number, bytes)| {
        let mut fields = Fields { words: words(bytes), constants };
        fields.instruction().map_err(|reason| LoadError(format!("instruction {number} {reason}")))
    });
    decoded.collect()
}

/// An instruction's words. Each is cleared as it is read, so that a stray one shows.
struct Fields<'a> {
    words: [u32; 6],
    constants: &'a [Constant],
}

/// Where the kind of each operand is. Its index is in the next word.
const FIRST: usize = 1;
const SECOND: usize = 3;
const RESULT: usize = 5;

impl Fields<'_> {
    fn instruction(&mut self) -> Result<Instruction, String> {
        let instruction = match self.take(0) {
            0 => Instruction::Halt,
            1 => self.compute(Operator::Add)?,
            2 => self.compute(Operator::Sub)?,
            3 => self.operand(FIRST)?.map_or_else(Instruction::PrintText, Instruction::Print),
            4 => self.jump(Condition::Lt)?,
            5 => self.jump(Condition::Le)?,
            6 => self.jump(Condition::Eq)?,
            7 => self.jump(Condition::Ge)?,
            8 => self.jump(Condition::Gt)?,
            9 => self.jump(Condition::Ne)?,
            10 => {
                let target = self.value(FIRST)?;
                Instruction::Jump { condition: Condition::Always, tested: Value::Number(0), target }
            }
            11 => self.compute(Operator::Mul)?,
            12 => self.compute(Operator::Div)?,
            13 => self.compute(Operator::Mod)?,
            14 => Instruction::Call(self.value(FIRST)?),
            15 => Instruction::Return,
            16 => self.compute(Operator::And)?,
            17 => self.compute(Operator::Or)?,
            18 => match (self.value(FIRST)?, self.value(SECOND)?) {
                (a, Value::Register(result)) => {
                    let b = Value::Number(-1);
                    Instruction::Compute { operator: Operator::Xor, a, b, result }
                }
                _ => return Err("stores into a constant".into()),
            },
            19 => self.compute(Operator::Xor)?,
            20 => self.compute(Operator::Lsl)?,
            21 => self.compute(Operator::Lsr)?,
            22 => self.compute(Operator::Asr)?,
            opcode => return Err(format!("has the unknown opcode {opcode}")),
        };
        if self.words == [0; 6] { Ok(instruction) } else { Err("has too many operands".into()) }
    }

    fn compute(&mut self, operator: Operator) -> Result<Instruction, String> {
        let (a, b, result) = (self.value(FIRST)?, self.value(SECOND)?, self.register(RESULT)?);
        Ok(Instruction::Compute { operator, a, b, result })
    }

    fn jump(&mut self, condition: Condition) -> Result<Instruction, String> {
        Ok(Instruction::Jump { condition, tested: self.value(FIRST)?, target: self.value(SECOND)? })
    }

    fn value(&mut self, at: usize) -> Result<Value, String> {
        self.operand(at)?.map_err(|_| "uses a string as a number".into())
    }

    /// A value, or else a string.
    fn operand(&mut self, at: usize) -> Result<Result<Value, Text>, String> {
        match self.take(at) {
            0 => {
                let index = self.take(at + 1);
                match self.constants.get(index as usize) {
                    Some(&Constant::Number(number)) => Ok(Ok(Value::Number(number))),
                    Some(&Constant::Text(text)) => Ok(Err(text)),
                    None => Err(format!("uses constant {index}, which is not in the pool")),
                }
            }
            1 => Ok(Ok(Value::Register(self.register(at + 1)?))),
            kind => Err(format!("has an operand of the unknown kind {kind}")),
        }
    }

    fn register(&mut self, at: usize) -> Result<Register, String> {
        match self.take(at) {
            number if (number as usize) < REGISTERS => Ok(number as Register),
            number => Err(format!("uses register #{number}, but the last is #{}", REGISTERS - 1)),
        }
    }

    fn take(&mut self, at: usize) -> u32 {
        std::mem::take(&mut self.words[at])
    }
}
