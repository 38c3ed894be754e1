//! The 6502 and the 65C02, on `mos6502`.

use mos6502::Variant;
use mos6502::cpu::CPU;
use mos6502::instruction::{AddressingMode, DecodedInstr, Instruction, OpInput};
use mos6502::registers::{StackPointer, Status};

use super::{
    Bus, ByteOrder, Core, Flow, Interrupt, Model, PC, Register, Registers, SP, Stack, Step,
};
use crate::run::Runner;

const A: usize = 2;
const X: usize = 3;
const Y: usize = 4;
const P: usize = 5;
const DECIMAL: u16 = 8;
const MASKED: u16 = 4;

#[rustfmt::skip]
static MODEL: Model = Model {
    registers: &[
        Register("a", A, 0xFF), Register("x", X, 0xFF), Register("y", Y, 0xFF), Register("p", P, 0xFF),
        Register("s", SP, 0xFF), Register("sp", SP, 0xFF), Register("pc", PC, !0),
        Register("flags.n", P, 0x80), Register("flags.v", P, 0x40), Register("flags.d", P, DECIMAL),
        Register("flags.i", P, MASKED), Register("flags.z", P, 2), Register("flags.c", P, 1),
    ],
    arbitrary: &[0, 0, 0xFF, 0xFF, 0xFF, 0xC3],
    last_port: None,
    reset_vector: Some(0xFFFC),
    order: ByteOrder::Little,
    stack: Stack { page: Some(1), is_on_free_byte: true, return_adds: 1, return_cycles: 6 },
};

/// The 6502, or without a decimal mode that of the NES.
#[cfg(feature = "6502")]
pub(super) fn nmos(has_decimal_mode: bool) -> Box<dyn Runner> {
    use mos6502::instruction::{Nmos6502, Ricoh2a03};
    if has_decimal_mode { M6502::boxed(Nmos6502, false) } else { M6502::boxed(Ricoh2a03, false) }
}

#[cfg(feature = "65c02")]
pub(super) fn cmos() -> Box<dyn Runner> {
    M6502::boxed(mos6502::instruction::W65C02S::default(), true)
}

struct M6502<V> {
    variant: V,
    is_cmos: bool,
    own: mos6502::registers::Registers,
}

impl<V: Variant + Copy + 'static> M6502<V> {
    fn boxed(variant: V, is_cmos: bool) -> Box<dyn Runner> {
        let mut own = mos6502::registers::Registers::new();
        own.status = Status::PS_DISABLE_INTERRUPTS;
        Box::new(Self { variant, is_cmos, own })
    }

    /// The cycles of an instruction for which the crate counts `counted`. `next` is the address
    /// that follows it.
    fn mended(&self, decoded: DecodedInstr, counted: u16, next: u16, bus: &Bus) -> u16 {
        use Instruction::*;
        match decoded {
            (ASL | LSR | ROL | ROR, AddressingMode::AbsoluteX, operand) if self.is_cmos => {
                6 + u16::from(operand.page_crossed())
            }
            (ASL | LSR | ROL | ROR | INC | DEC, AddressingMode::AbsoluteX, _) => 7,
            (BRA, ..) => counted - 1,
            (JMP, AddressingMode::Indirect, _) => 6,
            (BBR(bit) | BBS(bit), _, OpInput::UseBitBranch { zp_address, .. }) => {
                let is_set = bus.peek(zp_address.into()) >> bit & 1 == 1;
                let is_taken = is_set == matches!(decoded.0, BBS(_));
                5 + u16::from(is_taken) + u16::from(self.own.program_counter >> 8 != next >> 8)
            }
            _ => counted,
        }
    }
}

fn flow((instruction, mode, _): DecodedInstr, opcode: u8) -> Flow {
    use Instruction::*;
    match instruction {
        JSR | BRK | BRKcld => Flow::Call,
        RTS | RTI => Flow::Return,
        JMP if !matches!(mode, AddressingMode::Absolute) => Flow::Jump,
        WAI => Flow::Wait,
        STP => Flow::Stop,
        NOP if opcode != 0xEA => Flow::Illegal,
        NOP1 | NOPI | NOPZ | NOPZX | NOPA | NOPAX | NOPAX8 | JAM | ALR | ANC | ARR | DCP | ISC
        | LAS | LAX | RLA | RRA | SAX | SBX | SLO | SRE | USBC | XAA => Flow::Illegal,
        _ => Flow::Next,
    }
}

impl<V: Variant + Copy + 'static> Core for M6502<V> {
    fn model(&self) -> &'static Model {
        &MODEL
    }

    fn load(&mut self, registers: &Registers) {
        let (own, byte) = (&mut self.own, |slot: usize| registers[slot] as u8);
        (own.program_counter, own.stack_pointer) = (registers[PC], StackPointer(byte(SP)));
        (own.accumulator, own.index_x, own.index_y) = (byte(A), byte(X), byte(Y));
        own.status = Status::from_bits_truncate(byte(P));
    }

    fn store(&mut self, registers: &mut Registers) {
        let own = &self.own;
        (registers[PC], registers[SP]) = (own.program_counter, own.stack_pointer.0.into());
        (registers[A], registers[X], registers[Y]) =
            (own.accumulator.into(), own.index_x.into(), own.index_y.into());
        // Bits 4 and 5 exist only on the stack.
        registers[P] = (own.status.bits() & !0x10 | 0x20).into();
    }

    fn step(&mut self, bus: &mut Bus) -> Step {
        let opcode = bus.peek(self.own.program_counter);
        // The crate's CPU owns its memory, so it is made for one instruction.
        let mut cpu = CPU::new(Pins(bus), self.variant);
        cpu.registers = self.own;
        let (cycles, flow) = if let Some(decoded) = cpu.fetch_next_and_decode() {
            let next = cpu.registers.program_counter;
            cpu.execute_instruction(decoded);
            self.own = cpu.registers;
            (self.mended(decoded, cpu.cycles as u16, next, cpu.memory.0), flow(decoded, opcode))
        } else {
            self.own.program_counter = self.own.program_counter.wrapping_add(1);
            (2, Flow::Illegal)
        };
        Step { pc: self.own.program_counter, sp: self.own.stack_pointer.0 as u16, cycles, flow }
    }

    fn interrupt(&self, kind: Interrupt, registers: &mut Registers, bus: &mut Bus) -> Option<u16> {
        let vector = match kind {
            Interrupt::Nmi => 0xFFFA,
            Interrupt::Irq if registers[P] & MASKED == 0 => 0xFFFE,
            _ => return None,
        };
        MODEL.push_word(registers, bus, registers[PC]);
        MODEL.push(registers, bus, registers[P] as u8);
        registers[P] = registers[P] & if self.is_cmos { !DECIMAL } else { !0 } | MASKED;
        registers[PC] = MODEL.read_word(bus, vector);
        Some(7)
    }
}

struct Pins<'a>(&'a mut Bus);

#[rustfmt::skip]
impl mos6502::memory::Bus for Pins<'_> {
    fn get_byte(&mut self, address: u16) -> u8 { self.0.read(address) }
    fn set_byte(&mut self, address: u16, byte: u8) { self.0.write(address, byte) }
}
