//! The 8080, on `iz80`.

use iz80::Reg16;

use super::{
    Bus, ByteOrder, Core, FLOWS_OF_8080, Flow, Interrupt, Model, PC, Register, Registers, SP,
    Stack, Step,
};

const PSW: usize = 2;
const INTE: usize = 6;
/// What the slots from `SP` on hold.
const PAIRS: [Reg16; 5] = [Reg16::SP, Reg16::AF, Reg16::BC, Reg16::DE, Reg16::HL];

#[rustfmt::skip]
static MODEL: Model = Model {
    registers: &[
        Register("a", PSW, 0xFF00), Register("f", PSW, 0xFF), Register("psw", PSW, !0),
        Register("b", 3, 0xFF00), Register("c", 3, 0xFF), Register("bc", 3, !0),
        Register("d", 4, 0xFF00), Register("e", 4, 0xFF), Register("de", 4, !0),
        Register("h", 5, 0xFF00), Register("l", 5, 0xFF), Register("hl", 5, !0),
        Register("sp", SP, !0), Register("pc", PC, !0), Register("inte", INTE, 1),
        Register("flags.s", PSW, 0x80), Register("flags.z", PSW, 0x40), Register("flags.ac", PSW, 0x10),
        Register("flags.p", PSW, 4), Register("flags.c", PSW, 1), Register("flags.cy", PSW, 1),
    ],
    arbitrary: &[0, 0, 0xFFD5, !0, !0, !0],
    last_port: Some(0xFF),
    reset_vector: None,
    order: ByteOrder::Little,
    stack: Stack::plain(10),
};

/// The crate cannot take an interrupt in the way of the 8080, so that state is kept here.
pub(super) struct I8080 {
    cpu: iz80::Cpu,
    is_enabled: bool,
    follows_ei: bool,
}

impl I8080 {
    pub fn new() -> Self {
        Self { cpu: iz80::Cpu::new_8080(), is_enabled: false, follows_ei: false }
    }
}

impl Core for I8080 {
    fn model(&self) -> &'static Model {
        &MODEL
    }

    fn load(&mut self, registers: &Registers) {
        let own = self.cpu.registers();
        own.set_pc(registers[PC]);
        PAIRS.iter().zip(&registers[SP..]).for_each(|(&pair, &value)| own.set16(pair, value));
        (self.is_enabled, self.follows_ei) = (registers[INTE] != 0, false);
    }

    fn store(&mut self, registers: &mut Registers) {
        let own = self.cpu.registers();
        (registers[PC], registers[INTE]) = (own.pc(), self.is_enabled.into());
        PAIRS.iter().zip(&mut registers[SP..]).for_each(|(&pair, slot)| *slot = own.get16(pair));
    }

    fn step(&mut self, bus: &mut Bus) -> Step {
        let (pc, before) = (self.cpu.registers().pc(), self.cpu.cycle_count());
        let opcode = bus.peek(pc);
        let flow = match opcode {
            0x08 | 0x10 | 0x18 | 0x20 | 0x28 | 0x30 | 0x38 => Flow::Illegal,
            0xCB | 0xD9 | 0xDD | 0xED | 0xFD => Flow::Illegal,
            _ => FLOWS_OF_8080[opcode as usize],
        };
        self.follows_ei = opcode == 0xFB;
        self.is_enabled = self.follows_ei || self.is_enabled && opcode != 0xF3;
        let cycles = if let Flow::Halt = flow {
            // Nothing could wake the crate from it.
            self.cpu.registers().set_pc(pc.wrapping_add(1));
            7
        } else {
            self.cpu.execute_instruction(&mut Pins(bus));
            (self.cpu.cycle_count() - before) as u16
        };
        let own = self.cpu.registers();
        Step { pc: own.pc(), sp: own.get16(Reg16::SP), cycles, flow }
    }

    fn interrupt(&self, kind: Interrupt, registers: &mut Registers, bus: &mut Bus) -> Option<u16> {
        let restart = match kind {
            _ if !self.is_enabled || self.follows_ei => return None,
            Interrupt::Irq => 0xFF,
            Interrupt::Vector(byte) if byte & 0xC7 == 0xC7 => byte,
            _ => return None,
        };
        registers[INTE] = 0;
        MODEL.call(registers, bus, (restart & 0x38).into());
        Some(11)
    }
}

struct Pins<'a>(&'a mut Bus);

#[rustfmt::skip]
impl iz80::Machine for Pins<'_> {
    fn peek(&mut self, address: u16) -> u8 { self.0.read(address) }
    fn poke(&mut self, address: u16, byte: u8) { self.0.write(address, byte) }
    fn port_in(&mut self, port: u16) -> u8 { self.0.read_port(port & 0xFF) }
    fn port_out(&mut self, port: u16, byte: u8) { self.0.write_port(port & 0xFF, byte) }
}
