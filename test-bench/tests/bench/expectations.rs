//! Each kind of expectation, met and missed.

use expect_test::expect;

use crate::{run, run_briefly, run_traced};

const SOURCE: &str = "\
        section ram, $c000
name:   ds 8
length: ds 1
total:  ds 2
        endsection
mul8:   ld d,0
        ld l,d
        ld b,8
digit:  add hl,hl
        jr nc,next
        add hl,de
next:   djnz digit
        ld (total),hl
        ret
greet:  ld hl,name
        ld a,(length)
        ld b,a
poll:   in a,($80)
        and 2
        jr z,poll
        ld a,(hl)
        out ($81),a
        inc hl
        djnz poll
        ret
clear:  xor a
        ld (length),a
        ret
twice:  call mul8
        jp mul8
";

fn multiply(expectation: &str) -> String {
    let test = "[test.it]\ncall = 'mul8'\ngiven = { h = 255, e = 200 }";
    run(&format!("cpu = 'z80'\n{test}\n{expectation}"), SOURCE)
}

const GREET: &str = "cpu = 'z80'\n[test.it]\ncall = 'greet'\ngiven = { name = 'ADA', length = 3 }";

#[test]
fn all_are_met() {
    // Each bit takes 11 + 7 + 11 + 13 cycles, and the last five fewer.
    let cycles = 7 + 4 + 7 + 8 * 42 - 5 + 16 + 10;
    let met = format!(
        "expect = {{ hl = 51000, B = 0, flags.c = false, total = {{ word = 51000 }}, 'total+1' = 0xC7 }}
        preserves = ['c', 'ix', 'sp', 'name', 'flags.z']\ncycles = {cycles}\nmax-cycles = {cycles}"
    );
    assert_eq!(multiply(&met), format!("it: ok ({cycles} cycles)\n"));
    let met = "input = { 0x80 = [0, 0, 2] }\noutput = { 0x81 = ['AD', 65], 0x82 = '' }
        expect = { hl = 'name + 3', a = 'A' }";
    assert!(run(&format!("{GREET}\n{met}"), SOURCE).starts_with("it: ok"));
}

#[test]
fn a_register() {
    expect![[r#"
        it: FAILED (375 cycles)
        error: expected `hl` to be 50000 ($C350), but found 51000 ($C738)
          --> asm.toml:6:17
           |
         6 | expect = { hl = 50000 }
           |                 ^^^^^
           |
        note: the CPU stood here
          --> main.asm:14:9
           |
        14 |         ret
           |         ^^^
    "#]]
    .assert_eq(&multiply("expect = { hl = 50000 }"));
}

#[test]
fn a_flag() {
    expect![[r#"
        it: FAILED (375 cycles)
        error: expected `flags.c` to be true, but found false
          --> asm.toml:6:26
           |
         6 | expect = { flags = { c = true } }
           |                          ^^^^
           |
        note: the CPU stood here
          --> main.asm:14:9
           |
        14 |         ret
           |         ^^^
    "#]]
    .assert_eq(&multiply("expect = { flags = { c = true } }"));
}

#[test]
fn memory() {
    expect![[r#"
        it: FAILED (375 cycles)
        error: `total` is not as expected, from offset 1 on
          --> asm.toml:6:20
           |
         6 | expect = { total = [0x38, 0xC8, 0], length = -1 }
           |                    ^^^^^^^^^^^^^^^
           |
        note: the CPU stood here
          --> main.asm:14:9
           |
        14 |         ret
           |         ^^^
           = note: expected 38 c8 00  "8.." (3 bytes)
           = note:    found 38 c7 --  "8.." (3 bytes)
           = note: nothing has written the bytes shown as `--`
        error: expected `length` to be 255 ($FF), but nothing has written it
          --> asm.toml:6:46
           |
         6 | expect = { total = [0x38, 0xC8, 0], length = -1 }
           |                                              ^^
           |
        note: the CPU stood here
          --> main.asm:14:9
           |
        14 |         ret
           |         ^^^
    "#]]
    .assert_eq(&multiply("expect = { total = [0x38, 0xC8, 0], length = -1 }"));
}

#[test]
fn what_is_preserved() {
    expect![[r#"
        it: FAILED (375 cycles)
        error: expected `bc` to be preserved, but it was 9737 ($2609) and is 9 ($0009)
          --> asm.toml:6:14
           |
         6 | preserves = ['bc', 'total']
           |              ^^^^
           |
        note: the CPU stood here
          --> main.asm:14:9
           |
        14 |         ret
           |         ^^^
        error: expected `total` to be preserved, but it was unwritten and is 56 ($38)
          --> asm.toml:6:20
           |
         6 | preserves = ['bc', 'total']
           |                    ^^^^^^^
           |
        note: the CPU stood here
          --> main.asm:14:9
           |
        14 |         ret
           |         ^^^
    "#]]
    .assert_eq(&multiply("preserves = ['bc', 'total']"));
}

#[test]
fn cycles() {
    expect![[r#"
        it: FAILED (375 cycles)
        error: expected 376 cycles, but found 375
          --> asm.toml:6:10
           |
         6 | cycles = 376
           |          ^^^
           |
        note: the CPU stood here
          --> main.asm:14:9
           |
        14 |         ret
           |         ^^^
        error: expected at most 374 cycles, but found 375
          --> asm.toml:7:14
           |
         7 | max-cycles = 374
           |              ^^^
           |
        note: the CPU stood here
          --> main.asm:14:9
           |
        14 |         ret
           |         ^^^
    "#]]
    .assert_eq(&multiply("cycles = 376\nmax-cycles = 374"));
}

#[test]
fn output() {
    let missed = "input = { 0x80 = 2 }\noutput = { 0x81 = 'AD', 0x82 = 'A' }";
    expect![[r#"
        it: FAILED (218 cycles)
        error: the output to `0x81` is not as expected, from offset 2 on
          --> asm.toml:7:19
           |
         7 | output = { 0x81 = 'AD', 0x82 = 'A' }
           |                   ^^^^
           |
        note: the CPU stood here
          --> main.asm:25:9
           |
        25 |         ret
           |         ^^^
           = note: expected 41 44  "AD" (2 bytes)
           = note:    found 41 44 41  "ADA" (3 bytes)
        error: the output to `0x82` is not as expected, from offset 0 on
          --> asm.toml:7:32
           |
         7 | output = { 0x81 = 'AD', 0x82 = 'A' }
           |                                ^^^
           |
        note: the CPU stood here
          --> main.asm:25:9
           |
        25 |         ret
           |         ^^^
           = note: expected 41  "A" (1 byte)
           = note:    found nothing
    "#]]
    .assert_eq(&run(&format!("{GREET}\n{missed}"), SOURCE));
}

#[test]
fn nothing_is_right_by_chance() {
    // Whatever the carry starts as, one of these holds at first.
    let manifest = "cpu = 'z80'
test.set = { call = 'main', expect.flags.c = true }
test.clear = { call = 'main', expect.flags.c = false }
test.given = { call = 'main', given.flags.c = false, expect.flags.c = false }
test.zero = { call = 'main', expect.a = 0 }
test.kept = { call = 'main', preserves = 'b' }";
    expect![[r#"
        set: FAILED (17 cycles)
        error: expected `flags.c` to be true, but found false
        note: the CPU stood here
          = note: this depends on a register or a flag that `given` leaves out
        clear: FAILED (17 cycles)
        error: expected `flags.c` to be false, but found true
        note: the CPU stood here
        given: ok (17 cycles)
        zero: FAILED (17 cycles)
        error: expected `a` to be 0 ($00), but found 236 ($EC)
        note: the CPU stood here
        kept: FAILED (17 cycles)
        error: expected `b` to be preserved, but it was 38 ($26) and is 0 ($00)
        note: the CPU stood here
    "#]]
    .assert_eq(&run_briefly(manifest, "main: ld b,0\n ret"));
}

#[test]
fn setup_runs_first_and_given_still_counts() {
    let manifest = "cpu = 'z80'
test.it = { setup = 'clear', call = 'mul8', given = { a = 9, h = 0 }, expect = { length = 0, a = 9 } }";
    assert_eq!(run(manifest, SOURCE), format!("it: ok ({} cycles)\n", 7 + 4 + 7 + 8 * 36 - 5 + 26));
}

#[test]
fn what_setup_leaves_in_a_register_proves_nothing() {
    let manifest = "cpu = 'z80'\ntest.it = { setup = 'clear', call = 'clear', preserves = 'a' }";
    assert!(run(manifest, SOURCE).contains("expected `a` to be preserved"));
}

#[test]
fn text_is_in_the_charset_and_devices_are_addresses_without_ports() {
    let manifest = "machine = 'c64'
[test.it]\ncall = 'main'\ngiven = { '$2000' = 'aA' }\ninput = { keys = [1, 2] }
expect = { x = 0x41, y = 0xC1, a = 2 }\noutput = { '$d020' = [1] }";
    let source = "keys equ $dc00\nmain: ldx $2000\n ldy $2001\n lda keys\n sta $d020\n lda keys\n lda keys\n rts";
    assert_eq!(run(manifest, source), "it: ok (30 cycles)\n");
    let manifest =
        "cpu = 'z80'\ntest.it = { call = 'main', input.'($e000)' = 5, output.'($e001)' = 5 }";
    assert_eq!(run(manifest, "main: ld a,($e000)\n ld ($e001),a\n ret"), "it: ok (36 cycles)\n");
}

#[test]
fn the_stack_starts_at_the_top_of_what_is_free() {
    let starts_at = |cpu: &str, source: &str, given: &str, sp: u16| {
        let test =
            format!("test.it = {{ call = 'main', given = {{ {given} }}, expect.sp = {sp} }}");
        let printed = run(&format!("cpu = '{cpu}'\n{test}"), source);
        assert!(printed.starts_with("it: ok"), "{source}\n{printed}");
    };
    starts_at("z80", "main: ret", "", 0);
    starts_at("z80", "main: ret", "sp = 0x1234", 0x1234);
    starts_at("z80", "main: ret", "0xFFF0 = 1", 0xFFF0);
    starts_at("z80", " org $ff80\nmain: ret", "", 0xFF80);
    starts_at("z80", "buffer equ $ff00\nmain: ret", "", 0xFF00);
    starts_at("z80", " region code,0,16\n region ram,$c000,$800,ram\nmain: ret", "", 0xC800);
    let variables = " region code,0,16\n region ram,$c000,$800,ram\n section top in ram, at $c7f0\n ds 16\n endsection";
    starts_at("z80", &format!("{variables}\nmain: ret"), "", 0xC7F0);
    starts_at("6809", " org $f000\nmain: rts\n org $ffe0\n ds 32, 0", "", 0xFFE0);
    starts_at("6502", " org $200\nmain: rts", "", 0xFF);
    starts_at("6502", " org $1f0\nmain: rts", "", 0xEF);
}

#[test]
fn every_syntax_can_be_tested() {
    for (syntax, cpu, source) in [
        ("pasmo", "z80", " org 256\nSeven: ld a,7\n ret"),
        ("sjasmplus", "z80", " org 512\n nop\n org 256\nSeven: ld a,7\n ret"),
        ("as", "z80", " org 256\nSeven: ld a,7\n ret"),
        ("asm80", "z80", " .org 256\nSeven: ld a,7\n ret"),
        ("intel", "8080", " org 256\nSeven: mvi a,7\n ret\n end"),
        ("motorola", "6809", " org 256\nSeven lda #7\n rts"),
    ] {
        let manifest = format!(
            "cpu = '{cpu}'\nsyntax = '{syntax}'\ntest.it = {{ call = 'Seven', expect.a = 7 }}"
        );
        let printed = run(&manifest, source);
        assert!(printed.starts_with("it: ok"), "{syntax}: {printed}");
    }
}

#[test]
fn coverage_and_profile() {
    let source = "\
pause   macro
        nop
        endm
main:   ld b,3
        call down
        pause
        ret
down:   dec b
        call nz,down
        ret
unused: pause
        ret
        db 0";
    let (printed, lcov, profile) = run_traced("cpu = 'z80'\ntest.it.call = 'main'", source);
    let down = 3 * (4 + 10) + 2 * 17 + 10;
    let main = 7 + 17 + 4 + 10;
    assert_eq!(printed, format!("it: ok ({} cycles)\n", main + down));
    let rows: Vec<String> =
        profile.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows[1..],
        [format!("{} {main} 1 main", main + down), format!("{down} {down} 3 down")]
    );
    let lcov = lcov.replace('\n', " ");
    let lines = "DA:2,1 DA:4,1 DA:5,1 DA:6,1 DA:7,1 DA:8,3 DA:9,3 DA:10,3 DA:11,0 DA:12,0";
    assert!(lcov.ends_with(&format!("main.asm {lines} LF:10 LH:8 end_of_record ")), "{lcov}");
}

#[test]
fn a_label_in_output_is_an_address_even_on_a_cpu_with_ports() {
    let test =
        "{ call = 'mul8', given = { h = 2, e = 3 }, output = { total = [], 'total+1' = 0 } }";
    expect![[r#"
        it: FAILED (333 cycles)
        error: the output to `total` is not as expected, from offset 0 on
        note: the CPU stood here
           = note: expected nothing
           = note:    found 06  "." (1 byte)
    "#]]
    .assert_eq(&run_briefly(&format!("cpu = 'z80'\ntest.it = {test}"), SOURCE));
}
