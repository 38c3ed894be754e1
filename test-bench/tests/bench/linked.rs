//! Projects in the syntaxes that have a linker.

use expect_test::expect;

use crate::{briefly, run_files};

/// The lines of the coverage, as `FILE: LINE,HITS ...`.
fn coverage(lcov: &str) -> String {
    let words = lcov.lines().filter_map(|line| match line.split_once(':')? {
        ("SF", path) => Some(format!("\n{}:", path.rsplit(['/', '\\']).next()?)),
        ("DA", hits) => Some(format!(" {hits}")),
        _ => None,
    });
    words.collect::<String>().trim().into()
}

const GAME_BOY: &str = "\
MACRO far
    ld a, BANK(\\1)
    ld [$2000], a
    call \\1
ENDM
SECTION \"header\", ROM0[$100]
    nop
    jp Main
    ds $150 - @
SECTION \"main\", ROM0
Main:
    far Third
    ld [wScore], a
    ret
Broken:
    far Second
Helper:
    ret
SECTION \"variables\", WRAM0
wScore:: db
SECTION \"banked variables\", WRAMX, BANK[2]
wLevel:: db
";

const GAME_BOY_BANKS: &str = "\
SECTION \"second\", ROMX, BANK[2]
Second::
    ld a, [wScore]
    ret
SECTION \"third\", ROMX, BANK[3]
Third::
    ld a, 3
.done
    ret
Helper:
    ld [Third], a
    ret
SECTION \"copied\", ROM0
LOAD \"in ram\", HRAM
Quick:
    ld a, 7
    ret
ENDL
";

#[test]
fn rgbds() {
    let manifest = "syntax = 'rgbds'
machine = 'gameboy'
header.mapper = 'MBC1'
sources = ['main.asm', 'banks.asm']
[test]
switches = { call = 'Main', expect.wScore = 3, cycles = 104 }
mapped = { call = 'Second', given = { wScore = 9, wLevel = 1 }, expect.a = 9, preserves = 'wLevel' }
local = { call = 'Third.done', cycles = 16 }
of-a-unit = { call = 'main.Helper', cycles = 16 }
copied = { call = 'Quick', expect.a = 7 }
unwritten.call = 'Broken'
of-two-units.call = 'Helper'
other-case.call = 'third'";
    let (printed, lcov, _) =
        run_files(manifest, &[("main.asm", GAME_BOY), ("banks.asm", GAME_BOY_BANKS)]);
    expect![[r#"
        switches: ok (104 cycles)
        mapped: ok (32 cycles)
        local: ok (16 cycles)
        of-a-unit: ok (16 cycles)
        copied: ok (24 cycles)
        unwritten: FAILED (64 cycles)
        error[unwritten-read]: a read of `wScore` ($C000), which nothing has written
        note: in `Second` ($4000), called from here
        note: in the macro `far`, called from here
        note: in `Broken`, called by the test
           = help: give it a value or, if it is a device, an `input`
        of-two-units: FAILED
        error: `main` has no symbol `Helper`
           = help: did you mean `main.Helper`?
        other-case: FAILED
        error: `main` has no symbol `third`
           = help: did you mean `Third`?
        banks.asm: 3,2 4,1 7,1 9,2 11,0 12,0 16,1 17,1
        main.asm: 2,2 3,2 4,2 7,0 8,0 12,1 13,1 14,1 16,1 18,1"#]]
    .assert_eq(&(briefly(&printed) + &coverage(&lcov)));
}

#[test]
fn the_game_boy_color_switches_its_own_ram() {
    let source = "\
SECTION \"main\", ROM0[$150]
Main: ldh [$FF70], a
    ld [wSecond + 1], a
    ldh [$FF4F], a
    ld [vOdd], a
    ret
SECTION \"first\", WRAMX, BANK[1]
wFirst: dw
SECTION \"second\", WRAMX, BANK[3]
wSecond: dw
SECTION \"even\", VRAM, BANK[0]
vEven: db
SECTION \"odd\", VRAM, BANK[1]
vOdd: db
";
    let manifest = "syntax = 'rgbds'
machine = 'gameboy'
sources = 'main.asm'
[test]
low = { call = 'Main', given.a = 0, expect = { 'wFirst+1' = 0, vEven = 0 }, preserves = ['wSecond', 'vOdd'] }
high = { call = 'Main', given.a = 3, expect.vOdd = 3, preserves = ['wFirst', 'vEven', 'wSecond'] }";
    expect![[r#"
        low: ok (72 cycles)
        high: FAILED (72 cycles)
        error: expected `wSecond` to be preserved, but `wSecond+1` was unwritten and is 3 ($03)
        note: the CPU stood here
    "#]]
    .assert_eq(&briefly(&run_files(manifest, &[("main.asm", source)]).0));
}

const NES_SCRIPT: &str = "
MEMORY {
    ZP: start = 0, size = $100;
    HEADER: start = 0, size = 16, file = %O, fill = yes;
    RAM: start = $300, size = $500, file = \"\";
    PRG0: start = $8000, size = $4000, file = %O, fill = yes, bank = 0;
    PRG1: start = $8000, size = $4000, file = %O, fill = yes, bank = 1;
    PRG2: start = $8000, size = $4000, file = %O, fill = yes, bank = 2;
    FIXED: start = $C000, size = $4000, file = %O, fill = yes;
    CHR: start = 0, size = $2000, file = %O, fill = yes;
}
SEGMENTS {
    ZEROPAGE: load = ZP, type = zp;
    HEADER: load = HEADER, type = ro;
    BSS: load = RAM, type = bss;
    ONE: load = PRG1, type = ro;
    TWO: load = PRG2, type = ro;
    CODE: load = FIXED, type = ro;
    TILES: load = CHR, type = ro;
}";

const NES: &str = "\
.segment \"HEADER\"
    .byte \"NES\", $1A, 4, 1, $20
.zeropage
count: .res 1
.bss
total: .res 1
.segment \"ONE\"
one: ldx #1
    rts
.segment \"TWO\"
two: ldx #2
    rts
.code
.proc main
    lda #<.bank(two)
    sta $C000
    jsr two
    stx total
done: rts
.endproc
reads: lda count
    rts
.segment \"TILES\"
tile: .byte 1
";

#[test]
fn ca65_for_the_nes() {
    let manifest = "syntax = 'ca65'
sources = 'main.s'
link-script = 'nes.cfg'
[image.machine]
machine = 'nes'
[image.plain]
cpu = '6502'
[test]
switches = { image = 'machine', call = 'main', expect.total = 2, cycles = 30 }
no-mapper = { image = 'plain', call = 'main' }
mapped = { image = 'plain', call = 'one', expect.x = 1 }
scoped = { image = 'plain', call = 'main::done', cycles = 6 }
unscoped = { image = 'plain', call = 'done' }
unwritten = { image = 'plain', call = 'reads' }
tiles = { image = 'plain', call = 'one', expect.tile = 1 }";
    let (printed, lcov, _) = run_files(manifest, &[("main.s", NES), ("nes.cfg", NES_SCRIPT)]);
    expect![[r#"
        switches: ok (30 cycles)
        no-mapper: FAILED (6 cycles)
        error[rom-write]: a write to `main` ($C000), which is ROM
        note: in `main`, called by the test
           = help: if it is meant, `allow` "rom-write"
        mapped: ok (8 cycles)
        scoped: ok (6 cycles)
        unscoped: FAILED
        error: `plain` has no symbol `done`
           = help: did you mean `main.done`?
        unwritten: FAILED (3 cycles)
        error[unwritten-read]: a read of `count` ($0000), which nothing has written
        note: in `reads`, called by the test
           = help: give it a value or, if it is a device, an `input`
        tiles: FAILED
        error: `tile` is in a region that the CPU does not see
        main.s: 8,1 9,1 11,1 12,1 15,2 16,2 17,1 18,1 19,2 21,1 22,0"#]]
    .assert_eq(&(briefly(&printed) + &coverage(&lcov)));
}

/// No area is filled, so each lies right behind the last in the file.
#[test]
fn ca65_with_areas_of_rom_and_of_ram() {
    let script = "
MEMORY {
    MAIN: start = $800, size = $8000, file = %O;
    ROM: start = $E000, size = $2000, file = %O;
    OVERLAY: start = $E000, size = $2000, file = \"overlay.bin\";
}
SEGMENTS {
    CODE: load = MAIN, type = ro;
    DATA: load = MAIN, type = rw;
    BSS: load = MAIN, type = bss;
    RODATA: load = ROM, type = ro;
    OTHER: load = OVERLAY, type = ro;
}";
    let source = "\
.code
counts: inc count
    jsr five
    sta total
    rts
reads: lda total
    rts
writes: sta five
    rts
.data
count: .byte 41
.bss
total: .res 1
.rodata
five: lda #5
    rts
.segment \"OTHER\"
alias:
six: lda #6
    rts
";
    let manifest = "syntax = 'ca65'
cpu = '6502'
sources = 'main.s'
link-script = 'board.cfg'
[test]
counts = { call = 'counts', expect = { count = 42, total = 5 }, preserves = 'five' }
reads.call = 'reads'
writes.call = 'writes'
overlay.call = 'six'
alias.call = 'alias'";
    let printed = run_files(manifest, &[("main.s", source), ("board.cfg", script)]).0;
    expect![[r#"
        counts: ok (30 cycles)
        reads: FAILED (4 cycles)
        error[unwritten-read]: a read of `total` ($0813), which nothing has written
        note: in `reads`, called by the test
          = help: give it a value or, if it is a device, an `input`
        writes: FAILED (4 cycles)
        error[rom-write]: a write to `five` ($E000), which is ROM
        note: in `writes`, called by the test
          = help: if it is meant, `allow` "rom-write"
        overlay: FAILED
        error: `six` is in a file that the linker writes beside the image
        alias: FAILED
        error: `alias` is in a file that the linker writes beside the image
    "#]]
    .assert_eq(&briefly(&printed));
}
