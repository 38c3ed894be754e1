//! Each trap with its message, and what must not spring one.

use expect_test::expect;

use crate::{run, run_briefly};

const BOARD: &str = "\
        region code, 0, $1000
        region ram, $c000, $800, ram
        section variables in ram
count:  ds 2
        endsection
";

/// The test of `main` on the Z80, and the same if it allows the trap.
fn with_and_without(trap: &str, source: &str) -> String {
    let tests =
        format!("[test.traps]\ncall = 'main'\n[test.allows]\ncall = 'main'\nallow = ['{trap}']");
    run(&format!("cpu = 'z80'\n{tests}"), &format!("{BOARD}{source}"))
}

#[test]
fn the_limit_of_cycles() {
    let manifest =
        "cpu = 'z80'\n[test.spins]\ncall = 'main'\n[test.bounded]\ncall = 'main'\nmax-cycles = 100";
    expect![[r#"
        spins: FAILED (10000001 cycles)
        error: the CPU is still running after the limit of 10000000 cycles
         --> main.asm:3:1
          |
        3 | wait:   jr wait
          | ^^^^^^^^^^^^^^^
          |
        note: in `wait` ($0004), called from here
         --> main.asm:1:1
          |
        1 | main:   call wait
          | ^^^^^^^^^^^^^^^^^
        note: in `main`, called by the test
         --> asm.toml:4:8
          |
        4 | call = 'main'
          |        ^^^^^^
          = help: if it needs more, raise `max-cycles`, or in Rust the `limit`
        bounded: FAILED (10000001 cycles)
        error: the CPU is still running after the limit of 10000000 cycles
         --> main.asm:3:1
          |
        3 | wait:   jr wait
          | ^^^^^^^^^^^^^^^
          |
        note: in `wait` ($0004), called from here
         --> main.asm:1:1
          |
        1 | main:   call wait
          | ^^^^^^^^^^^^^^^^^
        note: in `main`, called by the test
         --> asm.toml:6:8
          |
        6 | call = 'main'
          |        ^^^^^^
          = note: the test expects no more than 100 cycles
    "#]]
    .assert_eq(&run(manifest, "main:   call wait\n        ret\nwait:   jr wait"));
}

#[test]
fn a_halt_that_nothing_ends() {
    expect![[r#"
        halts: FAILED (4 cycles)
        error: the CPU halts, and no interrupt will wake it
         --> main.asm:1:1
          |
        1 | main:   halt
          | ^^^^^^^^^^^^
          |
        note: in `main`, called by the test
         --> asm.toml:4:8
          |
        4 | call = 'main'
          |        ^^^^^^
          = help: a test in Rust can raise one, with `interrupt_every`
    "#]]
    .assert_eq(&run("cpu = 'z80'\n[test.halts]\ncall = 'main'", "main:   halt\n        ret"));
}

#[test]
fn a_write_to_rom_shows_the_calls_and_macros() {
    let source = "\
store   macro where
        ld (where),a
        endm
main:   call outer
        ret
outer:  call inner
        ret
inner:  store table+1
        ret
table:  db 1, 2";
    expect![[r#"
        traps: FAILED (47 cycles)
        error[rom-write]: a write to `table+1` ($000D), which is ROM
          --> main.asm:7:9
           |
         7 |         ld (where),a
           |         ^^^^^^^^^^^^
           |
        note: in the macro `store`, called from here
          --> main.asm:13:1
           |
        13 | inner:  store table+1
           | ^^^^^^^^^^^^^^^^^^^^^
        note: in `inner` ($0008), called from here
          --> main.asm:11:1
           |
        11 | outer:  call inner
           | ^^^^^^^^^^^^^^^^^^
        note: in `outer` ($0004), called from here
          --> main.asm:9:1
           |
         9 | main:   call outer
           | ^^^^^^^^^^^^^^^^^^
        note: in `main`, called by the test
          --> asm.toml:4:8
           |
         4 | call = 'main'
           |        ^^^^^^
           = help: if it is meant, `allow` "rom-write"
        allows: ok (77 cycles)
    "#]]
    .assert_eq(&with_and_without("rom-write", source));
}

#[test]
fn a_read_of_unwritten_ram() {
    let source = "main:   ld (count),a\n        ld hl,(count)\n        ret";
    expect![[r#"
        traps: FAILED (29 cycles)
        error[unwritten-read]: a read of `count+1` ($C001), which nothing has written
         --> main.asm:7:9
          |
        7 |         ld hl,(count)
          |         ^^^^^^^^^^^^^
          |
        note: in `main`, called by the test
         --> asm.toml:4:8
          |
        4 | call = 'main'
          |        ^^^^^^
          = help: give it a value or, if it is a device, an `input`
        allows: ok (39 cycles)
    "#]]
    .assert_eq(&with_and_without("unwritten-read", source));
}

#[test]
fn a_read_of_a_port_that_nothing_answers() {
    expect![[r#"
        traps: FAILED (11 cycles)
        error[unwritten-read]: a read of port $80, which nothing answers
         --> main.asm:6:1
          |
        6 | main:   in a,($80)
          | ^^^^^^^^^^^^^^^^^^
          |
        note: in `main`, called by the test
         --> asm.toml:4:8
          |
        4 | call = 'main'
          |        ^^^^^^
          = help: give it an `input`
        allows: ok (21 cycles)
    "#]]
    .assert_eq(&with_and_without("unwritten-read", "main:   in a,($80)\n        ret"));
}

#[test]
fn running_into_data() {
    expect![[r#"
        traps: FAILED (4 cycles)
        error[runs-data]: the CPU runs into data at `table` ($0001)
         --> main.asm:6:1
          |
        6 | main:   xor a
          | ^^^^^^^^^^^^^
          |
        note: the data is here
         --> main.asm:7:1
          |
        7 | table:  db 0, $c9
          | ^^^^^^^^^^^^^^^^^
        note: in `main`, called by the test
         --> asm.toml:4:8
          |
        4 | call = 'main'
          |        ^^^^^^
          = help: if it is meant, `allow` "runs-data"
        allows: ok (18 cycles)
    "#]]
    .assert_eq(&with_and_without("runs-data", "main:   xor a\ntable:  db 0, $c9"));
}

#[test]
fn running_out_of_the_image() {
    let source = "main:   ld a,$c9\n        ld (count),a\n        jp count";
    expect![[r#"
        traps: FAILED (30 cycles)
        error[runs-outside]: the CPU runs out of the image, to `count` ($C000)
         --> main.asm:8:9
          |
        8 |         jp count
          |         ^^^^^^^^
          |
        note: in `main`, called by the test
         --> asm.toml:4:8
          |
        4 | call = 'main'
          |        ^^^^^^
          = help: if a routine is there, a test in Rust can stand in for it with `on_call`
        allows: ok (40 cycles)
    "#]]
    .assert_eq(&with_and_without("runs-outside", source));
}

#[test]
fn an_illegal_opcode() {
    let source = "main:   jr patch+1\npatch:  ld hl,$00ed\n        ret";
    expect![[r#"
        traps: FAILED (20 cycles)
        error[illegal-opcode]: an illegal opcode at `patch+1` ($0003): $ED $00
         --> main.asm:7:1
          |
        7 | patch:  ld hl,$00ed
          | ^^^^^^^^^^^^^^^^^^^
          |
        note: in `main`, called by the test
         --> asm.toml:4:8
          |
        4 | call = 'main'
          |        ^^^^^^
          = help: if it is meant, `allow` "illegal-opcode"
        allows: ok (30 cycles)
    "#]]
    .assert_eq(&with_and_without("illegal-opcode", source));
}

#[test]
fn an_unbalanced_stack() {
    let source = "main:   ld hl,done\n        push hl\n        ret\ndone:   ret";
    expect![[r#"
        traps: FAILED (31 cycles)
        error[unbalanced-stack]: a return with 2 bytes more on the stack than the call left there
         --> main.asm:8:9
          |
        8 |         ret
          |         ^^^
          |
        note: in `main`, called by the test
         --> asm.toml:4:8
          |
        4 | call = 'main'
          |        ^^^^^^
          = help: if it is meant, `allow` "unbalanced-stack"
        allows: ok (41 cycles)
    "#]]
    .assert_eq(&with_and_without("unbalanced-stack", source));
}

#[test]
fn a_pop_too_many_is_blamed_before_the_read_that_it_causes() {
    let manifest = "cpu = 'z80'
test.it.call = 'main'
test.allowed = { call = 'main', allow = 'unbalanced-stack' }";
    expect![[r#"
        it: FAILED (20 cycles)
        error[unbalanced-stack]: a return with 2 bytes fewer on the stack than the call left there
        note: in `main`, called by the test
          = help: if it is meant, `allow` "unbalanced-stack"
        allowed: FAILED (20 cycles)
        error[unwritten-read]: a read of $0000, which nothing has written
        note: in `main`, called by the test
          = help: give it a value or, if it is a device, an `input`
    "#]]
    .assert_eq(&run_briefly(manifest, " org $8000\nmain: pop hl\n ret"));
}

#[test]
fn other_wrong_returns() {
    let source = "
pops:   call drop
        nop
        ret
drop:   pop hl
        ret
smash:  ex (sp),hl
        ld hl,pops
        ex (sp),hl
        ret
deep:   call deep
slides: nop";
    let tests =
        ["pops", "smash", "deep", "slides"].map(|it| format!("[test.{it}]\ncall = '{it}'\n"));
    let manifest = format!(
        "cpu = 'z80'\n{}[test.leaves]\ncall = 'pops'\nallow = 'unbalanced-stack'",
        tests.concat()
    );
    expect![[r#"
        pops: FAILED (37 cycles)
        error[unbalanced-stack]: a return with 2 bytes fewer on the stack than the call left there
        note: in `drop` ($0005), called from here
        note: in `pops`, called by the test
           = help: if it is meant, `allow` "unbalanced-stack"
        smash: FAILED (58 cycles)
        error[unbalanced-stack]: a return to `pops` ($0000), since the address on the stack has changed
        note: in `smash`, called by the test
           = help: if it is meant, `allow` "unbalanced-stack"
        deep: FAILED (400384 cycles)
        error[rom-write]: a write to $0FFF, which is ROM
        note: in `deep` ($000D), called from here 23551 times
        note: in `deep`, called by the test
           = help: if it is meant, `allow` "rom-write"
        slides: FAILED (4 cycles)
        error[runs-outside]: the CPU runs out of the image, to $0011
        note: in `slides`, called by the test
           = help: if a routine is there, a test in Rust can stand in for it with `on_call`
        leaves: ok (37 cycles)
    "#]].assert_eq(&run_briefly(&manifest, &format!("{BOARD}{source}")));
}

#[test]
fn every_cpu_follows_its_calls_and_returns() {
    for (cpu, good, bad, cycles) in [
        (
            "z80",
            " xor a\n call nz,sub\n call sub\n ret nz\n ret z\nsub: reti",
            "push af\n ret",
            4 + 10 + 17 + 14 + 5 + 11,
        ),
        (
            "8080",
            " xra a\n cnz sub\n call sub\n rnz\n rz\nsub: ret",
            "push psw\n ret",
            4 + 11 + 17 + 10 + 5 + 11,
        ),
        (
            "sm83",
            " xor a\n call nz,sub\n call sub\n ret nz\n ret z\nsub: reti",
            "push af\n ret",
            4 + 12 + 24 + 16 + 8 + 20,
        ),
        ("6502", " jsr sub\nsub: rts", "pha\n rts", 6 + 6 + 6),
        ("65c02", " jsr sub\nsub: rts", "phx\n rts", 6 + 6 + 6),
        (
            "6809",
            " bsr sub\n clr $80\n rts\nsub: pshs a\n puls a,pc",
            "pshs a\n rts",
            7 + 6 + 8 + 6 + 5,
        ),
    ] {
        let manifest =
            format!("cpu = '{cpu}'\n[test.good]\ncall = 'good'\n[test.bad]\ncall = 'bad'");
        let source = format!("good:{}\nbad: {bad}", good.replace("sub", "inner"));
        let printed = run(&manifest, &source);
        assert!(printed.starts_with(&format!("good: ok ({cycles} cycles)")), "{cpu}: {printed}");
        assert!(printed.contains("error[unbalanced-stack]"), "{cpu}: {printed}");
    }
}

#[test]
fn common_idioms_spring_no_trap() {
    let source = "
inline: call skip
        db 1
        call hop
        db 2
        ret
skip:   ex (sp),hl
        inc hl
        ex (sp),hl
        ret
hop:    pop hl
        call next
        jp (hl)
next:   inc hl
        ret
borrows: ld (saved),sp
        ld sp,$8000
        push hl
        ld hl,back
        jp (hl)
back:  ld sp,(saved)
        ret
patches: ld a,7
        ld (load+1),a
load:  ld b,0
        ret
saved:  dw 0";
    let manifest = "cpu = 'z80'
test.inline.call = 'inline'
test.hop = { call = 'borrows', preserves = 'sp' }
test.patches = { call = 'patches', expect.b = 7 }";
    expect![[r#"
        inline: ok (145 cycles)
        hop: ok (85 cycles)
        patches: ok (37 cycles)
    "#]]
    .assert_eq(&run(manifest, source));
}
