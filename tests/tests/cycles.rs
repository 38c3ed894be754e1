//! The tables' cycle counts against emulators. Each opcode is run in states that take and avoid
//! every penalty, and the least and the most cycles seen must be the table's.

use std::collections::BTreeSet;

use iz80::Machine;
use romsmith::image::LineKind;
use romsmith::{Detail, Options, assemble_text};
use romsmith_tests::disassembly;

/// Room for an opcode with its operands.
const SLOT: usize = 8;
const ORG: u16 = 0x1000;

/// Compares each instruction among `codes`, and gives how many there are. `nop` pads them.
fn compare(cpu: &str, nop: u8, codes: &[Vec<u8>], run: impl Fn(&[u8]) -> BTreeSet<u64>) -> usize {
    let slot =
        |code: &Vec<u8>| code.iter().copied().chain([nop; SLOT]).take(SLOT).collect::<Vec<_>>();
    let image: Vec<u8> = codes.iter().flat_map(slot).collect();
    let source = disassembly(cpu, &image, ORG.into());
    let options = Options::for_cpu(cpu).with_detail(Detail::Lines);
    let assembly = assemble_text(&source, &options).into_result().unwrap();
    let (mut compared, mut failures) = (BTreeSet::new(), Vec::new());
    for line in assembly.lines.iter().filter(|it| (it.run as usize).is_multiple_of(SLOT)) {
        let LineKind::Code(Some(cycles)) = line.kind else { continue };
        let seen = run(assembly.bytes(line));
        compared.insert(assembly.bytes(line));
        if (seen.first(), seen.last()) != (Some(&cycles.min.into()), Some(&cycles.max.into())) {
            let text = assembly.sources.text(line.span);
            failures.push(format!("{text}: the table has {cycles:?}, the emulator {seen:?}"));
        }
    }
    assert!(failures.is_empty(), "{cpu}:\n{}", failures.join("\n"));
    compared.len()
}

fn with_prefix(prefix: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..=255).map(move |opcode| [prefix, &[opcode]].concat())
}

/// Memory that holds `code` at `start` and `fill` elsewhere, and counts the cycles spent on it.
struct Bus {
    code: Vec<u8>,
    start: u16,
    fill: u8,
    cycles: u64,
}

impl Bus {
    fn byte(&self, address: u16) -> u8 {
        *self.code.get(usize::from(address.wrapping_sub(self.start))).unwrap_or(&self.fill)
    }
}

#[rustfmt::skip]
impl rustzx_z80::Z80Bus for Bus {
    fn read_internal(&mut self, address: u16) -> u8 { self.byte(address) }
    fn write_internal(&mut self, _: u16, _: u8) {}
    fn wait_mreq(&mut self, _: u16, cycles: usize) { self.cycles += cycles as u64 }
    fn wait_no_mreq(&mut self, _: u16, cycles: usize) { self.cycles += cycles as u64 }
    fn wait_internal(&mut self, cycles: usize) { self.cycles += cycles as u64 }
    // The emulator leaves it to the machine to count the four T-states of an I/O cycle.
    fn read_io(&mut self, _: u16) -> u8 { self.cycles += 4; 0 }
    fn write_io(&mut self, _: u16, _: u8) { self.cycles += 4 }
    fn read_interrupt(&mut self) -> u8 { 0 }
    fn reti(&mut self) {}
    fn halt(&mut self, _: bool) {}
    fn int_active(&self) -> bool { false }
    fn nmi_active(&self) -> bool { false }
    fn pc_callback(&mut self, _: u16) {}
}

#[test]
fn z80_agrees_with_rustzx() {
    let prefixes: [&[u8]; 7] =
        [&[], &[0xCB], &[0xED], &[0xDD], &[0xFD], &[0xDD, 0xCB, 0], &[0xFD, 0xCB, 0]];
    let codes: Vec<_> = prefixes.into_iter().flat_map(with_prefix).collect();
    // The last round of a repeat is the one where B, or for a block move BC, counts to 0.
    let states = [(0x5500, 0x0001), (0x55FF, 0x0100), (0x5500, 0x0202)];
    let run = |code: &[u8]| {
        let once = |(af, bc)| {
            let (mut cpu, mut bus) = (
                rustzx_z80::Z80::default(),
                Bus { code: code.into(), start: ORG, fill: 0, cycles: 0 },
            );
            cpu.regs.set_pc(ORG);
            cpu.regs.set_af(af);
            cpu.regs.set_bc(bc);
            cpu.emulate(&mut bus);
            bus.cycles
        };
        states.map(once).into()
    };
    // Unprefixed and CB; ED; with IX or IY; and DD CB or FD CB, where `bit` has one encoding.
    assert_eq!(compare("z80", 0, &codes, run), 252 + 256 + 58 + 2 * 85 + 2 * (192 + 8));
}

#[rustfmt::skip]
impl Machine for Bus {
    fn peek(&mut self, address: u16) -> u8 { self.byte(address) }
    fn poke(&mut self, _: u16, _: u8) {}
    fn port_in(&mut self, _: u16) -> u8 { 0 }
    fn port_out(&mut self, _: u16, _: u8) {}
}

#[test]
fn i8080_agrees_with_iz80() {
    let run = |code: &[u8]| {
        let once = |flags| {
            let mut cpu = iz80::Cpu::new_8080();
            cpu.registers().set_pc(ORG);
            cpu.registers().set8(iz80::Reg8::F, flags);
            cpu.execute_instruction(&mut Bus { code: code.into(), start: ORG, fill: 0, cycles: 0 });
            cpu.cycle_count()
        };
        [0x00, 0xFF].map(once).into()
    };
    assert_eq!(compare("8080", 0, &with_prefix(&[]).collect::<Vec<_>>(), run), 244);
}

/// Compares a 6502 with `step`, which takes the index registers and the flags.
fn compare_6502(cpu: &str, left_out: &[u8], step: fn(Bus, u8, u8) -> u64) -> usize {
    let codes: Vec<_> = (0..=255)
        .filter(|it| !left_out.contains(it))
        .map(|opcode| vec![opcode, 0x10, 0x10])
        .collect();
    // With the operand $10, a branch crosses a page from $10F0, and so does an index of $FF.
    let states = [(0x1000, 0, 0x09), (0x1000, 0, 0xF6), (0x10F0, 0xFF, 0x09), (0x10F0, 0xFF, 0xF6)];
    compare(cpu, 0xEA, &codes, |code| {
        let once = |(start, index, fill)| {
            step(Bus { code: code.into(), start, fill, cycles: 0 }, index, fill)
        };
        states.map(once).into()
    })
}

#[rustfmt::skip]
impl emulator_6502::Interface6502 for Bus {
    fn read(&mut self, address: u16) -> u8 { self.byte(address) }
    fn write(&mut self, _: u16, _: u8) {}
}

#[test]
fn nmos_6502_agrees_with_emulator_6502() {
    let step = |mut bus: Bus, index, flags| {
        let mut cpu = emulator_6502::MOS6502::new_start(bus.start);
        // The data book gives `sta (zp),y` no penalty for crossing a page; this emulator does.
        let index = if bus.code[0] == 0x91 { 0 } else { index };
        cpu.set_x_register(index);
        cpu.set_y_register(index);
        cpu.set_status_register(flags);
        cpu.cycle(&mut bus);
        u64::from(cpu.get_remaining_cycles()) + 1
    };
    assert_eq!(compare_6502("6502", &[], step), 151);
    // Six combined operations in seven modes, `lax`, `sax`, `las`, four immediates and `nop`.
    assert_eq!(compare_6502("6502x", &[], step), 151 + 6 * 7 + 6 + 4 + 1 + 4 + 5);
}

#[rustfmt::skip]
impl w65c02s::System for Bus {
    fn read(&mut self, _: &mut w65c02s::W65C02S, address: u16) -> u8 { self.cycles += 1; self.byte(address) }
    fn write(&mut self, _: &mut w65c02s::W65C02S, _: u16, _: u8) { self.cycles += 1 }
}

#[test]
fn cmos_6502_agrees_with_w65c02s() {
    let step = |mut bus: Bus, index, flags| {
        let mut cpu = w65c02s::W65C02S::new();
        // The first step is the reset.
        cpu.step(&mut bus);
        bus.cycles = 0;
        cpu.set_pc(bus.start);
        cpu.set_a(0);
        cpu.set_x(index);
        cpu.set_y(index);
        cpu.set_p(flags);
        cpu.step(&mut bus);
        bus.cycles
    };
    // Counting bus cycles misses the decimal cycle of `adc #` and `sbc #`, and those of `wai` and `stp`.
    assert_eq!(compare_6502("65c02", &[0x69, 0xE9, 0xCB, 0xDB], step), 212 - 4);
}
