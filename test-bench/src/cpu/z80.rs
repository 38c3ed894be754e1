//! The Z80, on `rustzx-z80`.

use rustzx_z80::{Opcode, Prefix, Regs, Z80Bus};

use super::{
    Bus, ByteOrder, Core, FLOWS_OF_8080, Flow, Interrupt, Model, PC, Register, Registers, SP,
    Stack, Step,
};

/// AF, BC, DE and HL, and the same of the other set.
const MAIN: usize = 2;
const OTHER: usize = 6;
const IX: usize = 10;
const IY: usize = 11;
const IR: usize = 12;
const IFF1: usize = 13;
const IFF2: usize = 14;
const MODE: usize = 15;

#[rustfmt::skip]
static MODEL: Model = Model {
    registers: &[
        Register("a", MAIN, 0xFF00), Register("f", MAIN, 0xFF), Register("af", MAIN, !0),
        Register("b", MAIN + 1, 0xFF00), Register("c", MAIN + 1, 0xFF), Register("bc", MAIN + 1, !0),
        Register("d", MAIN + 2, 0xFF00), Register("e", MAIN + 2, 0xFF), Register("de", MAIN + 2, !0),
        Register("h", MAIN + 3, 0xFF00), Register("l", MAIN + 3, 0xFF), Register("hl", MAIN + 3, !0),
        Register("ixh", IX, 0xFF00), Register("ixl", IX, 0xFF), Register("ix", IX, !0),
        Register("iyh", IY, 0xFF00), Register("iyl", IY, 0xFF), Register("iy", IY, !0),
        Register("af'", OTHER, !0), Register("bc'", OTHER + 1, !0),
        Register("de'", OTHER + 2, !0), Register("hl'", OTHER + 3, !0),
        Register("sp", SP, !0), Register("pc", PC, !0),
        Register("i", IR, 0xFF00), Register("r", IR, 0xFF),
        Register("iff1", IFF1, 1), Register("iff2", IFF2, 1), Register("im", MODE, 3),
        Register("flags.s", MAIN, 0x80), Register("flags.z", MAIN, 0x40),
        Register("flags.h", MAIN, 0x10), Register("flags.p", MAIN, 4), Register("flags.v", MAIN, 4),
        Register("flags.pv", MAIN, 4), Register("flags.n", MAIN, 2), Register("flags.c", MAIN, 1),
    ],
    arbitrary: &[0, 0, !0, !0, !0, !0, !0, !0, !0, !0, !0, !0],
    last_port: Some(0xFFFF),
    reset_vector: None,
    order: ByteOrder::Little,
    stack: Stack::plain(10),
};

#[derive(Default)]
pub(super) struct Z80 {
    cpu: rustzx_z80::Z80,
    follows_ei: bool,
}

/// The crate reads and sets only the main set rightly.
fn swap_sets(regs: &mut Regs) {
    regs.swap_af_alt();
    regs.exx();
}

impl Core for Z80 {
    fn model(&self) -> &'static Model {
        &MODEL
    }

    fn load(&mut self, registers: &Registers) {
        *self = Self::default();
        let regs = &mut self.cpu.regs;
        for set in [MAIN, OTHER] {
            regs.set_af(registers[set]);
            regs.set_bc(registers[set + 1]);
            regs.set_de(registers[set + 2]);
            regs.set_hl(registers[set + 3]);
            swap_sets(regs);
        }
        regs.set_pc(registers[PC]);
        regs.set_sp(registers[SP]);
        regs.set_ix(registers[IX]);
        regs.set_iy(registers[IY]);
        regs.set_i((registers[IR] >> 8) as u8);
        regs.set_r(registers[IR] as u8);
        regs.set_iff1(registers[IFF1] != 0);
        regs.set_iff2(registers[IFF2] != 0);
        self.cpu.set_im((registers[MODE] as u8).min(2));
    }

    fn store(&mut self, registers: &mut Registers) {
        registers[MODE] = u8::from(self.cpu.get_im()).into();
        let regs = &mut self.cpu.regs;
        for set in [MAIN, OTHER] {
            (registers[set], registers[set + 1]) = (regs.get_af(), regs.get_bc());
            (registers[set + 2], registers[set + 3]) = (regs.get_de(), regs.get_hl());
            swap_sets(regs);
        }
        (registers[PC], registers[SP]) = (regs.get_pc(), regs.get_sp());
        (registers[IX], registers[IY], registers[IR]) =
            (regs.get_ix(), regs.get_iy(), regs.get_ir());
        (registers[IFF1], registers[IFF2]) = (regs.get_iff1().into(), regs.get_iff2().into());
    }

    #[inline(always)]
    fn step(&mut self, bus: &mut Bus) -> Step {
        let pc = self.cpu.regs.get_pc();
        let opcode = bus.peek(pc);
        let flow = match opcode {
            0xDD | 0xFD => FLOWS_OF_8080[bus.peek(pc.wrapping_add(1)) as usize],
            0xED if bus.peek(pc.wrapping_add(1)) & 0xC7 == 0x45 => Flow::Return,
            _ => FLOWS_OF_8080[opcode as usize],
        };
        let mut pins = Pins { bus, cycles: 0, flow };
        self.cpu.emulate(&mut pins);
        let regs = &mut self.cpu.regs;
        if let Flow::Halt = flow {
            // The crate stays on the `HALT`, but the waiting is not left to it.
            regs.inc_pc();
        }
        self.follows_ei = opcode == 0xFB;
        Step { pc: regs.get_pc(), sp: regs.get_sp(), cycles: pins.cycles as u16, flow: pins.flow }
    }

    fn interrupt(&self, kind: Interrupt, registers: &mut Registers, bus: &mut Bus) -> Option<u16> {
        let byte = match kind {
            Interrupt::Nmi => {
                registers[IFF1] = 0;
                MODEL.call(registers, bus, 0x66);
                return Some(11);
            }
            _ if registers[IFF1] == 0 || self.follows_ei => return None,
            Interrupt::Irq => 0xFF,
            Interrupt::Vector(byte) => u16::from(byte),
            Interrupt::Firq => return None,
        };
        let (handler, cycles) = match registers[MODE] {
            0 if byte & 0xC7 != 0xC7 => return None,
            0 => (byte & 0x38, 13),
            1 => (0x38, 13),
            _ => (MODEL.read_word(bus, registers[IR] & 0xFF00 | byte), 19),
        };
        (registers[IFF1], registers[IFF2]) = (0, 0);
        MODEL.call(registers, bus, handler);
        Some(cycles)
    }
}

struct Pins<'a> {
    bus: &'a mut Bus,
    cycles: usize,
    flow: Flow,
}

#[rustfmt::skip]
impl Z80Bus for Pins<'_> {
    #[inline(always)]
    fn read(&mut self, address: u16, cycles: usize) -> u8 { self.cycles += cycles; self.bus.read(address) }
    fn read_internal(&mut self, address: u16) -> u8 { self.bus.read(address) }
    fn write_internal(&mut self, address: u16, byte: u8) { self.bus.write(address, byte) }
    fn wait_mreq(&mut self, _: u16, cycles: usize) { self.cycles += cycles }
    fn wait_no_mreq(&mut self, _: u16, cycles: usize) { self.cycles += cycles }
    fn wait_loop(&mut self, _: u16, cycles: usize) { self.cycles += cycles }
    fn wait_internal(&mut self, cycles: usize) { self.cycles += cycles }
    // The crate leaves it to the machine to count the four T-states of an I/O cycle.
    fn read_io(&mut self, port: u16) -> u8 { self.cycles += 4; self.bus.read_port(port) }
    fn write_io(&mut self, port: u16, byte: u8) { self.cycles += 4; self.bus.write_port(port, byte) }
    fn process_unknown_opcode(&mut self, _: Prefix, _: Opcode) { self.flow = Flow::Illegal }
    fn read_interrupt(&mut self) -> u8 { 0xFF }
    fn reti(&mut self) {}
    fn halt(&mut self, _: bool) {}
    fn int_active(&self) -> bool { false }
    fn nmi_active(&self) -> bool { false }
    fn pc_callback(&mut self, _: u16) {}
}
