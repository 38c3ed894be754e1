//! The SM83 of the Game Boy. Every access to memory takes four cycles, as does each idle step.

use super::{
    Bus, ByteOrder, Core, Flow, Interrupt, Model, PC, Register, Registers, SP, Stack, Step,
};

/// BC, DE, HL and AF are in the order of their codes.
const BC: usize = 2;
const DE: usize = 3;
const HL: usize = 4;
const AF: usize = 5;
const IME: usize = 6;

const ZERO: u16 = 0x80;
const SUBTRACT: u16 = 0x40;
const HALF: u16 = 0x20;
const CARRY: u16 = 0x10;

/// The codes of two 8-bit operands.
const AT_HL: u8 = 6;
const A: u8 = 7;

#[rustfmt::skip]
static MODEL: Model = Model {
    registers: &[
        Register("a", AF, 0xFF00), Register("f", AF, 0xFF), Register("af", AF, !0),
        Register("b", BC, 0xFF00), Register("c", BC, 0xFF), Register("bc", BC, !0),
        Register("d", DE, 0xFF00), Register("e", DE, 0xFF), Register("de", DE, !0),
        Register("h", HL, 0xFF00), Register("l", HL, 0xFF), Register("hl", HL, !0),
        Register("sp", SP, !0), Register("pc", PC, !0), Register("ime", IME, 1),
        Register("flags.z", AF, ZERO), Register("flags.n", AF, SUBTRACT),
        Register("flags.h", AF, HALF), Register("flags.c", AF, CARRY),
    ],
    arbitrary: &[0, 0, !0, !0, !0, 0xFFF0],
    last_port: None,
    reset_vector: None,
    order: ByteOrder::Little,
    stack: Stack::plain(16),
};

#[derive(Default)]
pub(super) struct Sm83 {
    slots: Registers,
    follows_ei: bool,
}

impl Core for Sm83 {
    fn model(&self) -> &'static Model {
        &MODEL
    }

    fn load(&mut self, registers: &Registers) {
        *self = Self { slots: *registers, follows_ei: false };
        self.slots[AF] &= 0xFFF0;
    }

    fn store(&mut self, registers: &mut Registers) {
        *registers = self.slots;
    }

    fn step(&mut self, bus: &mut Bus) -> Step {
        let mut cpu = Instruction { slots: &mut self.slots, bus, cycles: 0, flow: Flow::Next };
        let opcode = cpu.fetch();
        cpu.execute(opcode);
        self.follows_ei = opcode == 0xFB;
        Step { pc: cpu.slots[PC], sp: cpu.slots[SP], cycles: cpu.cycles, flow: cpu.flow }
    }

    fn interrupt(&self, kind: Interrupt, registers: &mut Registers, bus: &mut Bus) -> Option<u16> {
        let handler = match kind {
            _ if registers[IME] == 0 || self.follows_ei => return None,
            Interrupt::Irq => 0x40,
            Interrupt::Vector(address @ (0x40 | 0x48 | 0x50 | 0x58 | 0x60)) => address,
            _ => return None,
        };
        registers[IME] = 0;
        MODEL.call(registers, bus, handler.into());
        Some(20)
    }
}

/// The CPU while it runs one instruction.
struct Instruction<'a> {
    slots: &'a mut Registers,
    bus: &'a mut Bus,
    cycles: u16,
    flow: Flow,
}

impl Instruction<'_> {
    fn execute(&mut self, opcode: u8) {
        // The fields of an opcode: an operation or a register, another register, and a pair.
        let (middle, low, pair) = (opcode >> 3 & 7, opcode & 7, (opcode >> 4 & 3) as usize);
        let pair_or_sp = [BC, DE, HL, SP][pair];
        match opcode {
            0x00 => {}
            0x10 | 0x76 => self.flow = Flow::Wait,
            0xF3 | 0xFB => self.slots[IME] = (opcode == 0xFB) as u16,

            // Loads
            0x40..=0x7F => {
                let value = self.get(low);
                self.set(middle, value);
            }
            0x06 | 0x0E | 0x16 | 0x1E | 0x26 | 0x2E | 0x36 | 0x3E => {
                let value = self.fetch();
                self.set(middle, value);
            }
            0x02 | 0x0A | 0x12 | 0x1A | 0x22 | 0x2A | 0x32 | 0x3A => {
                let address = self.slots[[BC, DE, HL, HL][pair]];
                self.slots[HL] = self.slots[HL].wrapping_add_signed([0, 0, 1, -1][pair]);
                self.move_a(address, opcode & 8 != 0);
            }
            0xE0 | 0xF0 | 0xE2 | 0xF2 | 0xEA | 0xFA => {
                let address = match opcode & 0xF {
                    0 => 0xFF00 | self.fetch() as u16,
                    2 => 0xFF00 | self.slots[BC],
                    _ => self.fetch_word(),
                };
                self.move_a(address, opcode >= 0xF0);
            }
            0x01 | 0x11 | 0x21 | 0x31 => self.slots[pair_or_sp] = self.fetch_word(),
            0x08 => {
                let address = self.fetch_word();
                self.write(address, self.slots[SP] as u8);
                self.write(address.wrapping_add(1), (self.slots[SP] >> 8) as u8);
            }
            0xF9 => self.idle_and_set(SP, self.slots[HL]),
            0xC5 | 0xD5 | 0xE5 | 0xF5 => self.push(self.slots[BC + pair]),
            0xC1 | 0xD1 | 0xE1 => self.slots[BC + pair] = self.pop(),
            0xF1 => self.slots[AF] = self.pop() & 0xFFF0,

            // Arithmetic
            0x80..=0xBF | 0xC6 | 0xCE | 0xD6 | 0xDE | 0xE6 | 0xEE | 0xF6 | 0xFE => {
                let operand = if opcode < 0xC0 { self.get(low) } else { self.fetch() };
                self.arithmetic(middle, operand);
            }
            ..=0x3F if low == 4 || low == 5 => {
                let old = self.get(middle);
                let new = if low == 4 { old.wrapping_add(1) } else { old.wrapping_sub(1) };
                self.set(middle, new);
                self.set_flags(new == 0, low == 5, (old ^ new) & 0x10 != 0, self.has(CARRY));
            }
            0x03 | 0x13 | 0x23 | 0x33 | 0x0B | 0x1B | 0x2B | 0x3B => {
                let change = if opcode & 8 == 0 { 1 } else { -1 };
                self.idle_and_set(pair_or_sp, self.slots[pair_or_sp].wrapping_add_signed(change));
            }
            0x09 | 0x19 | 0x29 | 0x39 => {
                let (left, right) = (self.slots[HL], self.slots[pair_or_sp]);
                let (sum, carry) = left.overflowing_add(right);
                self.set_flags(self.has(ZERO), false, (left ^ right ^ sum) & 0x1000 != 0, carry);
                self.idle_and_set(HL, sum);
            }
            0xE8 | 0xF8 => {
                let (sp, offset) = (self.slots[SP], self.fetch() as i8 as u16);
                let sum = sp.wrapping_add(offset);
                let carries = sp ^ offset ^ sum;
                self.set_flags(false, false, carries & 0x10 != 0, carries & 0x100 != 0);
                self.idle_and_set(if opcode == 0xE8 { SP } else { HL }, sum);
                self.cycles += if opcode == 0xE8 { 4 } else { 0 };
            }
            0x27 => self.adjust_decimal(),
            0x2F => self.slots[AF] = self.slots[AF] ^ 0xFF00 | SUBTRACT | HALF,
            0x37 => self.set_flags(self.has(ZERO), false, false, true),
            0x3F => self.set_flags(self.has(ZERO), false, false, !self.has(CARRY)),
            0x07 | 0x0F | 0x17 | 0x1F => {
                self.shift(middle, A);
                self.slots[AF] &= !ZERO;
            }
            0xCB => self.prefixed(),

            // Jumps, calls and returns
            0x18 | 0x20 | 0x28 | 0x30 | 0x38 => {
                let offset = self.fetch() as i8 as u16;
                if opcode == 0x18 || self.holds(middle) {
                    self.idle_and_set(PC, self.slots[PC].wrapping_add(offset));
                }
            }
            0xC3 | 0xC2 | 0xCA | 0xD2 | 0xDA => {
                let target = self.fetch_word();
                if opcode == 0xC3 || self.holds(middle) {
                    self.idle_and_set(PC, target);
                }
            }
            0xE9 => (self.slots[PC], self.flow) = (self.slots[HL], Flow::Jump),
            0xCD | 0xC4 | 0xCC | 0xD4 | 0xDC => {
                let target = self.fetch_word();
                if opcode == 0xCD || self.holds(middle) {
                    self.call(target);
                }
            }
            0xC0.. if low == 7 => self.call((opcode & 0x38) as u16),
            0xC0 | 0xC8 | 0xD0 | 0xD8 => {
                self.cycles += 4;
                if self.holds(middle) {
                    self.leave();
                }
            }
            0xC9 | 0xD9 => {
                self.slots[IME] |= (opcode == 0xD9) as u16;
                self.leave();
            }
            _ => self.flow = Flow::Illegal,
        }
    }

    /// The shifts, `BIT`, `RES` and `SET`.
    fn prefixed(&mut self) {
        let opcode = self.fetch();
        let (middle, operand) = (opcode >> 3 & 7, opcode & 7);
        if opcode < 0x40 {
            return self.shift(middle, operand);
        }
        let (value, bit) = (self.get(operand), 1 << middle);
        match opcode >> 6 {
            1 => self.set_flags(value & bit == 0, false, true, self.has(CARRY)),
            2 => self.set(operand, value & !bit),
            _ => self.set(operand, value | bit),
        }
    }

    /// `RLC`, `RRC`, `RL`, `RR`, `SLA`, `SRA`, `SWAP` or `SRL`.
    fn shift(&mut self, operation: u8, operand: u8) {
        let (old, carry) = (self.get(operand), self.has(CARRY) as u8);
        let (new, out) = match operation {
            0 => (old.rotate_left(1), old >> 7),
            1 => (old.rotate_right(1), old & 1),
            2 => (old << 1 | carry, old >> 7),
            3 => (old >> 1 | carry << 7, old & 1),
            4 => (old << 1, old >> 7),
            5 => (old >> 1 | old & 0x80, old & 1),
            6 => (old.rotate_left(4), 0),
            _ => (old >> 1, old & 1),
        };
        self.set(operand, new);
        self.set_flags(new == 0, false, false, out != 0);
    }

    /// `ADD`, `ADC`, `SUB`, `SBC`, `AND`, `XOR`, `OR` or `CP`.
    fn arithmetic(&mut self, operation: u8, operand: u8) {
        let (left, right) = (self.get(A) as i16, operand as i16);
        let carry = (matches!(operation, 1 | 3) && self.has(CARRY)) as i16;
        let result = match operation {
            0 | 1 => left + right + carry,
            4 => left & right,
            5 => left ^ right,
            6 => left | right,
            _ => left - right - carry,
        };
        let half = match operation {
            4..=6 => operation == 4,
            _ => (left ^ right ^ result) & 0x10 != 0,
        };
        let subtracts = matches!(operation, 2 | 3 | 7);
        self.set_flags(result as u8 == 0, subtracts, half, result & 0x100 != 0);
        if operation != 7 {
            self.set(A, result as u8);
        }
    }

    fn adjust_decimal(&mut self) {
        let (old, subtracted) = (self.get(A), self.has(SUBTRACT));
        let mends_low = self.has(HALF) || !subtracted && old & 0xF > 9;
        let mends_high = self.has(CARRY) || !subtracted && old > 0x99;
        let change = 0x06 * mends_low as u8 + 0x60 * mends_high as u8;
        let new = if subtracted { old.wrapping_sub(change) } else { old.wrapping_add(change) };
        self.set(A, new);
        self.set_flags(new == 0, subtracted, false, mends_high);
    }

    fn has(&self, flag: u16) -> bool {
        self.slots[AF] & flag != 0
    }

    /// Whether the condition `NZ`, `Z`, `NC` or `C` holds.
    fn holds(&self, code: u8) -> bool {
        self.has(if code & 2 == 0 { ZERO } else { CARRY }) == (code & 1 != 0)
    }

    fn set_flags(&mut self, zero: bool, subtract: bool, half: bool, carry: bool) {
        let flags = ZERO * zero as u16 + SUBTRACT * subtract as u16 + HALF * half as u16;
        self.slots[AF] = (self.slots[AF] & 0xFF00) + flags + CARRY * carry as u16;
    }

    /// The operand B, C, D, E, H, L, (HL) or A.
    fn get(&mut self, code: u8) -> u8 {
        match code {
            AT_HL => self.read(self.slots[HL]),
            1 | 3 | 5 => self.slots[BC + code as usize / 2] as u8,
            _ => (self.slots[BC + code as usize / 2] >> 8) as u8,
        }
    }

    fn set(&mut self, code: u8, value: u8) {
        let slot = BC + code as usize / 2;
        match code {
            AT_HL => self.write(self.slots[HL], value),
            1 | 3 | 5 => self.slots[slot] = self.slots[slot] & 0xFF00 | value as u16,
            _ => self.slots[slot] = self.slots[slot] & 0xFF | (value as u16) << 8,
        }
    }

    /// Loads A from an address, or stores it there.
    fn move_a(&mut self, address: u16, loads: bool) {
        let value = if loads { self.read(address) } else { self.get(A) };
        if loads { self.set(A, value) } else { self.write(address, value) }
    }

    fn idle_and_set(&mut self, slot: usize, value: u16) {
        self.cycles += 4;
        self.slots[slot] = value;
    }

    fn read(&mut self, address: u16) -> u8 {
        self.cycles += 4;
        self.bus.read(address)
    }

    fn write(&mut self, address: u16, value: u8) {
        self.cycles += 4;
        self.bus.write(address, value);
    }

    /// Reads where a register points, and moves that on.
    fn next(&mut self, slot: usize) -> u8 {
        let address = self.slots[slot];
        self.slots[slot] = address.wrapping_add(1);
        self.read(address)
    }

    fn fetch(&mut self) -> u8 {
        self.next(PC)
    }

    fn fetch_word(&mut self) -> u16 {
        u16::from_le_bytes([self.fetch(), self.fetch()])
    }

    fn pop(&mut self) -> u16 {
        u16::from_le_bytes([self.next(SP), self.next(SP)])
    }

    fn push(&mut self, word: u16) {
        self.cycles += 12;
        MODEL.push_word(self.slots, self.bus, word);
    }

    fn call(&mut self, target: u16) {
        self.push(self.slots[PC]);
        (self.slots[PC], self.flow) = (target, Flow::Call);
    }

    fn leave(&mut self) {
        let target = self.pop();
        self.idle_and_set(PC, target);
        self.flow = Flow::Return;
    }
}
