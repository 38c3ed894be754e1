//! The 6809, on `mc6809-core`.

use mc6809_core::{ConditionCodes, Cpu};

use super::{
    Bus, ByteOrder, Core, Flow, Interrupt, Model, PC, Register, Registers, SP, Stack, Step,
};

const D: usize = 2;
const X: usize = 3;
const Y: usize = 4;
const U: usize = 5;
const CC: usize = 6;
const DP: usize = 7;
/// Whether `CWAI` is waiting, after which even a fast interrupt saves every register.
const WAITS: usize = 8;
const ENTIRE: u16 = 0x80;
const FIRQ_MASKED: u16 = 0x40;
const IRQ_MASKED: u16 = 0x10;

#[rustfmt::skip]
static MODEL: Model = Model {
    registers: &[
        Register("a", D, 0xFF00), Register("b", D, 0xFF), Register("d", D, !0),
        Register("x", X, !0), Register("y", Y, !0), Register("u", U, !0),
        Register("s", SP, !0), Register("sp", SP, !0), Register("pc", PC, !0),
        Register("dp", DP, 0xFF), Register("cc", CC, 0xFF),
        Register("flags.e", CC, ENTIRE), Register("flags.f", CC, FIRQ_MASKED),
        Register("flags.h", CC, 0x20), Register("flags.i", CC, IRQ_MASKED), Register("flags.n", CC, 8),
        Register("flags.z", CC, 4), Register("flags.v", CC, 2), Register("flags.c", CC, 1),
    ],
    arbitrary: &[0, 0, !0, !0, !0, !0, 0x2F],
    last_port: None,
    reset_vector: Some(0xFFFE),
    order: ByteOrder::Big,
    stack: Stack::plain(5),
};

pub(super) struct M6809 {
    cpu: Cpu,
    waits: bool,
}

impl M6809 {
    pub fn new() -> Self {
        let mut cpu = Cpu::new();
        cpu.registers_mut().cc.or_with((FIRQ_MASKED | IRQ_MASKED) as u8);
        Self { cpu, waits: false }
    }
}

/// The kind of the instruction that starts with these bytes.
fn flow(opcode: u8, next: u8) -> Flow {
    match (opcode, next) {
        (0x17 | 0x8D | 0x9D | 0xAD | 0xBD | 0x3F, _) | (0x10 | 0x11, 0x3F) => Flow::Call,
        (0x39 | 0x3B, _) | (0x35, 0x80..) => Flow::Return,
        (0x6E | 0x1E | 0x1F, _) | (0x37, 0x80..) => Flow::Jump,
        (0x3C, _) => Flow::Halt,
        (0x13, _) => Flow::Wait,
        (0x10, 0x21..=0x2F | 0x8E | 0xCE) => Flow::Next,
        (0x10, 0x90..=0xBF | 0xD0..) if next & 0xE == 0xE => Flow::Next,
        (0x10 | 0x11, 0x80..=0xBF) if matches!(next & 0xF, 3 | 0xC) => Flow::Next,
        (0x10 | 0x11 | 0x14 | 0x15 | 0x18 | 0x1B | 0x38 | 0x3E | 0x4E | 0x5E, _) => Flow::Illegal,
        (0x87 | 0x8F | 0xC7 | 0xCD | 0xCF, _) => Flow::Illegal,
        (..=0x0F | 0x40..=0x7F, _) if matches!(opcode & 0xF, 1 | 2 | 5 | 0xB) => Flow::Illegal,
        _ => Flow::Next,
    }
}

impl Core for M6809 {
    fn model(&self) -> &'static Model {
        &MODEL
    }

    fn load(&mut self, registers: &Registers) {
        (self.cpu, self.waits) = (Cpu::new(), registers[WAITS] != 0);
        let own = &mut *self.cpu.registers_mut();
        (own.pc, own.s, own.d) = (registers[PC], registers[SP], registers[D]);
        (own.x, own.y, own.u) = (registers[X], registers[Y], registers[U]);
        (own.cc, own.dp) = (ConditionCodes::from_byte(registers[CC] as u8), registers[DP] as u8);
    }

    fn store(&mut self, registers: &mut Registers) {
        let own = self.cpu.registers();
        (registers[PC], registers[SP], registers[D]) = (own.pc, own.s, own.d);
        (registers[X], registers[Y], registers[U]) = (own.x, own.y, own.u);
        (registers[CC], registers[DP]) = (own.cc.to_byte().into(), own.dp.into());
        registers[WAITS] = self.waits.into();
    }

    fn step(&mut self, bus: &mut Bus) -> Step {
        let pc = self.cpu.registers().pc;
        let next = bus.peek(pc.wrapping_add(1));
        let opcode = bus.peek(pc);
        let flow = flow(opcode, next);
        // The waiting is not left to the crate.
        let cycles = match flow {
            Flow::Halt => {
                let own = &mut *self.cpu.registers_mut();
                own.cc.and_with(next);
                (own.pc, self.waits) = (pc.wrapping_add(2), true);
                20
            }
            Flow::Wait => {
                self.cpu.registers_mut().pc = pc.wrapping_add(1);
                4
            }
            // The crate counts 7 for `TFR`, where the data sheet has 6.
            _ => self.cpu.step(&mut Pins(bus)) as u16 - u16::from(opcode == 0x1F),
        };
        let own = self.cpu.registers();
        Step { pc: own.pc, sp: own.s, cycles, flow }
    }

    fn interrupt(&self, kind: Interrupt, registers: &mut Registers, bus: &mut Bus) -> Option<u16> {
        let (vector, masks) = match kind {
            Interrupt::Nmi => (0xFFFC, FIRQ_MASKED | IRQ_MASKED),
            Interrupt::Firq if registers[CC] & FIRQ_MASKED == 0 => {
                (0xFFF6, FIRQ_MASKED | IRQ_MASKED)
            }
            Interrupt::Irq if registers[CC] & IRQ_MASKED == 0 => (0xFFF8, IRQ_MASKED),
            _ => return None,
        };
        let is_entire = kind != Interrupt::Firq || self.waits;
        MODEL.push_word(registers, bus, registers[PC]);
        if is_entire {
            [U, Y, X].into_iter().for_each(|slot| MODEL.push_word(registers, bus, registers[slot]));
            MODEL.push(registers, bus, registers[DP] as u8);
            MODEL.push_word(registers, bus, registers[D]);
        }
        let flags = if is_entire { registers[CC] | ENTIRE } else { registers[CC] & !ENTIRE };
        MODEL.push(registers, bus, flags as u8);
        (registers[CC], registers[WAITS]) = (flags | masks, 0);
        registers[PC] = MODEL.read_word(bus, vector);
        // The cycles of `CWAI` include the saving.
        Some(match (self.waits, is_entire) {
            (true, _) => 0,
            (_, true) => 19,
            _ => 10,
        })
    }
}

struct Pins<'a>(&'a mut Bus);

#[rustfmt::skip]
impl mc6809_core::Memory for Pins<'_> {
    fn read(&mut self, address: u16) -> u8 { self.0.read(address) }
    fn write(&mut self, address: u16, byte: u8) { self.0.write(address, byte) }
}
