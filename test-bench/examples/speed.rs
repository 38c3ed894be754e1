//! Multiplies all pairs of bytes on the Z80, either on a bench or on the bare emulator crate.
//!
//! `speed bench|bare calls|loop ROUNDS` makes a call for each pair, or one call of a loop over all.
//! `cargo xtask bench emulator` times it.

use romsmith_test::{Build, Project};
use rustzx_z80::{Z80, Z80Bus};

const SOURCE: &str = "
mul8:   ld d,0
        ld l,d
        ld b,8
digit:  add hl,hl
        jr nc,next
        add hl,de
next:   djnz digit
        ret
all:    ld de,0
again:  push de
        ld h,d
        call mul8
        pop de
        inc de
        ld a,d
        or e
        jr nz,again
        ret";

struct Board {
    memory: [u8; 0x1_0000],
    cycles: usize,
}

#[rustfmt::skip]
impl Z80Bus for Board {
    fn read_internal(&mut self, address: u16) -> u8 { self.memory[address as usize] }
    fn write_internal(&mut self, address: u16, byte: u8) { self.memory[address as usize] = byte }
    fn wait_mreq(&mut self, _: u16, cycles: usize) { self.cycles += cycles }
    fn wait_no_mreq(&mut self, _: u16, cycles: usize) { self.cycles += cycles }
    fn wait_loop(&mut self, _: u16, cycles: usize) { self.cycles += cycles }
    fn wait_internal(&mut self, cycles: usize) { self.cycles += cycles }
    fn read_io(&mut self, _: u16) -> u8 { 0xFF }
    fn write_io(&mut self, _: u16, _: u8) {}
    fn read_interrupt(&mut self) -> u8 { 0xFF }
    fn reti(&mut self) {}
    fn halt(&mut self, _: bool) {}
    fn int_active(&self) -> bool { false }
    fn nmi_active(&self) -> bool { false }
    fn pc_callback(&mut self, _: u16) {}
}

/// Calls a routine on the bare crate, where the stack already holds the return address $FFFF.
fn call(cpu: &mut Z80, board: &mut Board, routine: u16) {
    cpu.regs.set_sp(0xFFFE);
    cpu.regs.set_pc(routine);
    while cpu.regs.get_pc() != 0xFFFF {
        cpu.emulate(board);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, emulator, way, rounds] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: speed bench|bare calls|loop ROUNDS".into());
    };
    let project = Project::new(Build::new().cpu("z80").source_text("main.asm", SOURCE))?;
    let mut z80 = project.bench("main");
    let (mut cpu, mut board) = (Z80::default(), Board { memory: [0xFF; _], cycles: 0 });
    board.memory[..27].copy_from_slice(&z80.read("mul8", 27));
    let (is_bare, is_loop) = (emulator == "bare", way == "loop");
    for index in 0..rounds.parse::<u32>()? << if is_loop { 0 } else { 16 } {
        let (left, right) = (index as u16 >> 8, index as u16 & 0xFF);
        match (is_bare, is_loop) {
            (true, true) => call(&mut cpu, &mut board, z80.address("all")),
            (true, false) => {
                cpu.regs.set_hl(left << 8);
                cpu.regs.set_de(right);
                call(&mut cpu, &mut board, 0);
                assert_eq!(cpu.regs.get_hl(), left * right);
            }
            (false, true) => _ = z80.limit(u64::MAX).call("all"),
            (false, false) => {
                z80.restore()
                    .set("h", left)
                    .set("e", right)
                    .call("mul8")
                    .expect("hl", left * right);
            }
        }
        board.cycles += if is_bare { 0 } else { z80.cycles() as usize };
    }
    println!("{} cycles", board.cycles);
    Ok(())
}
