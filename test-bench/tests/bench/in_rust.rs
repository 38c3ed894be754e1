//! What only a test in Rust can do.

use expect_test::expect;
use romsmith_test::cpu::{
    Bus, ByteOrder, Core, Flow, Model, PC, Register, Registers, SP, Stack, Step,
};
use romsmith_test::{Interrupt, Io};

use crate::{bench, panic_of, project};

#[test]
fn all_inputs_of_a_multiplication() {
    let mut z80 = bench(
        "cpu=z80",
        "mul8: ld d,0\n ld l,d\n ld b,8\ndigit: add hl,hl\n jr nc,next\n add hl,de\nnext: djnz digit\n ret",
    );
    for (left, right) in (0..256).flat_map(|left| (0..256).map(move |right| (left, right))) {
        z80.restore().set("h", left).set("e", right).call("mul8").expect("hl", left * right);
    }
}

#[test]
fn a_snapshot_holds_registers_and_memory() {
    let mut m6809 = bench("cpu=6809", "total equ $80\nbump: ldd total\n addd #1\n std total\n rts");
    m6809.write_word("total", 0x01FF).set("x", 5).snapshot().call("bump").call("bump").set("x", 6);
    assert_eq!(m6809.read("total", 2), [2, 1]);
    m6809.write(0x90, "new").restore().expect("x", 5);
    assert_eq!(m6809.read_word("total"), 0x01FF);
    assert_eq!(
        panic_of(|| m6809.get(0x90)),
        "error: the test reads $0090, which nothing has written"
    );
}

#[test]
fn a_failure_panics_with_the_source() {
    let mut z80 = bench("cpu=z80", "main:   ld a,1\n        ret");
    expect![[r#"
        error: expected `a` to be 2 ($02), but found 1 ($01)
          |
        note: the CPU stood here
         --> main.asm:2:9
          |
        2 |         ret
          |         ^^^"#]]
    .assert_eq(&panic_of(|| _ = z80.call("main").expect("a", 2)));
    expect![[r#"
        error: `main` has no symbol `mian`
         |
         = help: did you mean `main`?"#]]
    .assert_eq(&panic_of(|| _ = z80.call("mian")));
    expect!["error: 256 is outside -128 to 255"].assert_eq(&panic_of(|| _ = z80.set("a", 256)));
    expect![[r#"
        error: the CPU is still running after the limit of 16 cycles
         --> main.asm:2:9
          |
        2 |         ret
          |         ^^^
          |
          = help: if it needs more, raise `max-cycles`, or in Rust the `limit`"#]]
    .assert_eq(&panic_of(|| _ = z80.limit(16).call("main")));
    z80.limit(17).call("main");
}

#[test]
fn closures_stand_for_devices_and_routines() {
    let source = "print equ $0012\n org $1200\nmain: ld bc,$fefe\n in a,(c)\n call print\n out (1),a\n ld a,($e003)\n jp print";
    let mut z80 = bench("cpu=z80", source);
    let written = z80.record(Io::Port(1));
    z80.on_read(Io::Port(0xFE), |port| (port >> 12) as u8).on_read(0xE000..=0xE007, |at| at as u8);
    z80.on_call("print", |z80| _ = z80.set("a", z80.get("a") * 2));
    z80.call("main").expect("a", 6);
    assert_eq!((written.take(), z80.cycles()), (vec![30], 10 + 12 + 17 + 10 + 11 + 13 + 10 + 10));
    z80.on_call("print", |z80| _ = z80.call("main"));
    assert!(panic_of(|| _ = z80.call("main")).contains("cannot run one"));
}

#[test]
fn a_run_starts_where_the_program_does() {
    for (cpu, source) in [
        ("z80", "start: jr start"),
        ("z80", " org $100\nstart: jr start"),
        ("z80", " nop\nstart: jr start\n entry start"),
        ("6502", " org $f000\n nop\nstart: jmp start\n org $fffc\n dw start"),
        ("6809", " org $f000\n nop\nstart: jmp start\n org $fffe\n dw start"),
    ] {
        let mut bench = bench(&format!("cpu={cpu}"), source);
        assert_eq!(bench.reset().get("pc"), bench.address("start"), "{source}");
    }
    let mut z80 = bench("cpu=z80", " xor a\nagain: inc a\n jr again");
    z80.reset().run_to("again").expect("a", 0).run_to("again").expect("a", 1);
    assert_eq!(z80.run_until(|z80| z80.get("a") == 3).cycles(), 4 + 12 + 4);
    assert!(panic_of(|| _ = z80.limit(1000).run_until(|_| false)).contains("limit of 1000 cycles"));
}

/// For each CPU, `main` enables interrupts and waits for two, and `tick` counts them in `ticks`.
#[rustfmt::skip]
const WAITERS: [(&str, Interrupt, &str, &str, u64); 8] = [
    ("z80", Interrupt::Irq, "im 1\n ei\n halt\n halt\n ret", " org $38\ntick: ld hl,ticks\n inc (hl)\n ei\n reti", 13 + 39),
    ("z80", Interrupt::Vector(4), "ld a,2\n ld i,a\n im 2\n ei\n halt\n halt\n ret", " org $204\n dw tick\ntick: ld hl,ticks\n inc (hl)\n ei\n reti", 19 + 39),
    ("z80", Interrupt::Nmi, "halt\n halt\n ret", " org $66\ntick: ld hl,ticks\n inc (hl)\n retn", 11 + 35),
    ("8080", Interrupt::Vector(0xD7), "ei\n hlt\n hlt\n ret", " org $10\ntick: lxi h,ticks\n inr m\n ei\n ret", 11 + 34),
    ("sm83", Interrupt::Vector(0x50), "ei\n halt\n halt\n ret", " org $50\ntick: ld hl,ticks\n inc (hl)\n reti", 20 + 40),
    ("65c02", Interrupt::Irq, "cli\n wai\n wai\n rts", "tick: inc ticks\n rti\n org $fffe\n dw tick", 7 + 12),
    ("6809", Interrupt::Irq, "cwai #$ef\n cwai #$ef\n rts", "tick: inc ticks\n rti\n org $fff8\n dw tick", 19 + 22),
    ("6809", Interrupt::Firq, "andcc #$bf\n sync\n sync\n rts", "tick: inc ticks\n rti\n org $fff6\n dw tick", 10 + 13),
];

#[test]
fn interrupts() {
    for (cpu, kind, main, handler, cycles) in WAITERS {
        let source = format!("ticks equ $8000\n org $1000\nmain: {main}\n{handler}");
        let mut bench = bench(&format!("cpu={cpu}"), &source);
        if kind != Interrupt::Nmi {
            assert!(panic_of(|| _ = bench.interrupt(kind)).contains("does not take"), "{source}");
        }
        assert!(bench.try_call("main").unwrap_err().to_string().contains("halts"), "{source}");
        bench.restore().set("ticks", 0).interrupt_every(1000, kind).call("main").expect("ticks", 2);
        assert!((2000..2100).contains(&bench.cycles()), "{source}");
        assert_eq!(bench.interrupt(kind).expect("ticks", 3).cycles(), cycles, "{source}");
    }
    let mut z80 = bench("cpu=z80", "main: di\n halt");
    assert!(
        z80.interrupt_every(100, Interrupt::Irq)
            .try_call("main")
            .unwrap_err()
            .to_string()
            .contains("halts")
    );
}

#[test]
fn a_handler_can_be_tested_in_the_midst_of_a_run() {
    let source = " org $1000\nmain: cli\n lda #5\nspin: jmp spin\ntick: pha\n inx\n lda #0\n pla\n rti\n org $fffe\n dw tick";
    let mut m6502 = bench("cpu=6502", source);
    m6502.reset().run_to("spin").set("x", 0).interrupt(Interrupt::Irq).run_to("spin");
    m6502.expect("x", 1).expect("a", 5).expect("flags.i", false).expect("sp", 0xFF);
}

/// Two instructions of the 6800.
#[derive(Default)]
struct M6800(Registers);

static M6800_MODEL: Model = Model {
    registers: &[Register("a", 2, 0xFF), Register("sp", SP, !0)],
    arbitrary: &[0, 0, 0xFF],
    last_port: None,
    reset_vector: Some(0xFFFE),
    order: ByteOrder::Big,
    stack: Stack { page: None, is_on_free_byte: true, return_adds: 0, return_cycles: 5 },
};

impl Core for M6800 {
    fn model(&self) -> &'static Model {
        &M6800_MODEL
    }

    fn load(&mut self, registers: &Registers) {
        self.0 = *registers;
    }

    fn store(&mut self, registers: &mut Registers) {
        *registers = self.0;
    }

    fn step(&mut self, bus: &mut Bus) -> Step {
        let slots = &mut self.0;
        let (cycles, flow) = if bus.read(slots[PC]) == 0x4C {
            (slots[2], slots[PC]) = ((slots[2] + 1) & 0xFF, slots[PC] + 1);
            (2, Flow::Next)
        } else {
            (slots[PC], slots[SP]) = (M6800_MODEL.read_word(bus, slots[SP] + 1), slots[SP] + 2);
            (5, Flow::Return)
        };
        Step { pc: slots[PC], sp: slots[SP], cycles, flow }
    }

    fn interrupt(&self, _: Interrupt, _: &mut Registers, _: &mut Bus) -> Option<u16> {
        None
    }
}

#[test]
fn another_cpu_can_be_plugged_in() {
    let mut m6800 = project("cpu=6800", "main: inca\n rts").bench_on("main", M6800::default());
    assert_eq!(m6800.set("a", 4).call("main").expect("a", 5).cycles(), 7);
}
