//! A mistake in a test is an error, and never a test that passes.

use expect_test::expect;

use crate::{run, run_briefly};

const SOURCE: &str = "\
        region code, 0, $1000
        region ram, $c000, $800, ram
Double  proc
        add a,a
.done:  ret
        endp
        section variables in ram
count:  ds 1
        endsection
        section division in code, optional
div16:  ret
        endsection";

#[test]
fn a_misspelt_symbol_has_its_place() {
    expect![[r#"
        it: FAILED
        error: `main` has no symbol `duoble`
         --> asm.toml:4:8
          |
        4 | call = 'duoble'
          |        ^^^^^^^^
          |
          = help: did you mean `Double`?
    "#]]
    .assert_eq(&run("cpu = 'z80'\n[test.it]\ncall = 'duoble'", SOURCE));
}

#[test]
fn a_symbol_of_a_dropped_section() {
    expect![[r#"
        it: FAILED
        error: `div16` is in the optional section `division`, which was dropped since nothing uses it
          --> asm.toml:4:8
           |
         4 | call = 'div16'
           |        ^^^^^^^
           |
        note: the section starts here
          --> main.asm:10:9
           |
        10 |         section division in code, optional
           |         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
           = help: use it in the program, or keep it with `export div16`
    "#]].assert_eq(&run("cpu = 'z80'\n[test.it]\ncall = 'div16'", SOURCE));
}

#[test]
fn a_label_that_the_cpu_does_not_see() {
    let source = " region code,0,16\n region chr,0,16,unmapped\n ret\n section s in chr\ntile: db 5\n endsection";
    let printed = run("cpu = 'z80'\ntest.it.call = 'tile'", source);
    assert!(printed.contains("`tile` is in a region that the CPU does not see"), "{printed}");
}

#[test]
fn the_manual_has_the_keys_from_which_the_schema_is_made() {
    let manual = include_str!("../../../docs/testing.md").lines();
    let rows = manual.skip_while(|line| *line != "| Key | Value | Meaning |").skip(2);
    let keys: Vec<_> = rows.map_while(|row| row.split('`').nth(1)).collect();
    let printed = run("cpu = 'z80'\ntest.it.something-else = 1", SOURCE);
    assert!(printed.ends_with(&format!("are {}\n", keys.join(", "))), "{printed}");
}

#[test]
fn every_other_mistake() {
    let manifest = "cpu = 'z80'
[test]
key = { call = 'double', expects.a = 2, max_cycles = 1 }
no-call = { expect.a = 2 }
no-table = 5
image = { image = 'mian', call = 'double' }
local = { call = 'done' }
register = { call = 'double', given.hk = 1, expect.qqq = 1, preserves = ['cuont', 'pc'] }
flag = { call = 'double', expect.flags = { carry = true, z = 'true' }, given.flags = {} }
values = { call = 'double', given = { a = 256, hl = 'cont', b = true, c = [1] } }
bytes = { call = 'double', expect = { count = 300, '$c001' = '', '$ffff' = [1, 2], '$10000' = 1 } }
text = { call = 'double', given.count = '\u{1F600}' }
ports = { call = 'double', input = { 0x80 = [], uart = 1 }, output = 'text' }
streams = { call = 'double', input = { 0x80 = [], uart = 1 } }
cycles = { call = 'double', cycles = -1, max-cycles = 'many' }
trap = { call = 'double', allow = ['rom-writes', 'all'] }";
    expect![[r#"
        key: FAILED
        error: unknown key `expects`
          = help: did you mean `expect`?
        error: unknown key `max_cycles`
          = help: did you mean `max-cycles`?
        no-call: FAILED
        error: the test `no-call` has no `call`
          = help: name its routine, as in `call = "main"`
        no-table: FAILED
        error: expected a table headed `[test.NAME]`, found 5
        image: FAILED
        error: there is no image `mian`
          = help: did you mean `main`?
        local: FAILED
        error: `main` has no symbol `done`
          = help: did you mean `double.done`?
        register: FAILED
        error: `main` has no register or symbol `hk`
          = help: did you mean `h`?
        error: `main` has no register or symbol `qqq`
          = help: the Z80 has a, f, af, b, c, bc, d, e, de, h, l, hl, ixh, ixl, ix, iyh, iyl, iy, af', bc', de', hl', sp, pc, i, r, iff1, iff2, im
        error: `main` has no register or symbol `cuont`
          = help: did you mean `count`?
        error: `pc` is not for a test to set or check: `call` decides it
        flag: FAILED
        error: `flags` needs the name of a flag
           = help: the Z80 has flags.s, flags.z, flags.h, flags.p, flags.v, flags.pv, flags.n, flags.c
        error: the Z80 has no flag `carry`
           = help: its flags are s, z, h, p, v, pv, n, c
        error: expected `true` or `false`, without quotes, found the text "true"
        values: FAILED
        error: 256 is outside -128 to 255
        error: `main` has no symbol `cont`
           = help: did you mean `count`?
        error: expected a number, or a symbol in quotes, found `true`
        error: expected a number, or a symbol in quotes, found a list
        bytes: FAILED
        error: 300 is outside -128 to 255
           = help: for two bytes, write `{ word = 300 }`
        error: there must be at least one byte here
        error: 2 bytes from `$ffff` on would pass the end of memory
        error: `$10000` is 65536, which is not an address
        text: FAILED
        error: the character `😀` has no code in Shift_JIS
        ports: FAILED
        error: expected a table of names and values, found the text "text"
        streams: FAILED
        error: there must be at least one byte here
        error: `main` has no symbol `uart`
        cycles: FAILED
        error: expected a number of cycles, found -1
        error: expected a number of cycles, found the text "many"
        trap: FAILED
        error: unknown trap `rom-writes`
           = help: did you mean `rom-write`?
        error: unknown trap `all`
           = help: the traps of a test are rom-write, unwritten-read, runs-data, runs-outside, illegal-opcode, unbalanced-stack
    "#]].assert_eq(&run_briefly(manifest, SOURCE));
}

#[test]
fn a_test_needs_an_image_and_an_emulator() {
    let manifest = "image.one.cpu = '8085'\nimage.two.cpu = '8080'
test.which.call = 'main'
test.cpu = { image = 'one', call = 'main' }
test.port = { image = 'two', call = 'main', output.0x100 = '' }";
    expect![[r#"
        which: FAILED
        error: there are several images, so a test must name its `image`
          = help: the images are one, two
        cpu: FAILED
        error: there is no emulator for the CPU `8085`
          = note: tests run on these: z80, 8080, sm83, 6502, 65c02, 6809
          = help: a test in Rust can plug in another 8-bit CPU, with `Project::bench_on`
        port: FAILED
        error: the 8080 has no port $100
          = help: for an address, write "(0x100)"
    "#]]
    .assert_eq(&run_briefly(manifest, "main: ret"));
}

#[test]
fn pages_that_replace_each_other_are_refused() {
    let source = " device zxspectrum128\n page 1\n org $c000\none: ld a,1\n ret\n page 3\n org $c000\n ld a,3\n ret";
    let manifest = "cpu = 'z80'\nsyntax = 'sjasmplus'\ntest.it = { call = 'one', expect.a = 3 }";
    expect![[r#"
        it: FAILED
        error: another page replaces these bytes, and a test has no device's pages
    "#]]
    .assert_eq(&run_briefly(manifest, source));
}

#[test]
fn a_flag_without_its_table() {
    let manifest = "cpu = 'z80'\ntest.it = { call = 'double', expect = { z = true, c = true }, preserves = 'flags' }";
    expect![[r#"
        it: FAILED
        error: `main` has no register or symbol `z`
          = help: did you mean `flags.z`?
        error: `c` is a register, not a flag
          = help: did you mean `flags.c`?
        error: `flags` needs the name of a flag
          = help: the Z80 has flags.s, flags.z, flags.h, flags.p, flags.v, flags.pv, flags.n, flags.c
    "#]].assert_eq(&run_briefly(manifest, SOURCE));
}
