//! Banks, mappers, and code that runs from RAM.

use crate::{bench, panic_of};

/// A routine `gives_N` in each of these banks, all at the same address.
fn banks(numbers: &[u32], load: &str, leave: &str) -> String {
    let section = |bank| {
        let value = bank % 251;
        format!(
            " section s{bank} in banked, bank {bank}\ngives_{bank}: {load}{value}\n {leave}\n endsection\n"
        )
    };
    numbers.iter().map(section).collect()
}

#[test]
fn the_bank_of_the_called_label_is_mapped_in() {
    let regions = " region code,0,$4000\n region banked,$4000,$4000,banks 1,3\n";
    let main = "main: out (7),a\n jp $4000\n";
    let mut z80 = bench("cpu=z80", &format!("{regions}{main}{}", banks(&[1, 3], "ld b,", "ret")));
    z80.call("gives_3").expect("b", 3).expect("gives_1+1", 1).expect(0x4001, 3);
    z80.restore().expect(0x4001, 1);
    z80.on_write(romsmith_test::Io::Port(7), |memory, _, bank| {
        memory.map_bank("banked", bank.into())
    });
    z80.set("a", 3).call("main").expect("b", 3).set("a", 1).call("main").expect("b", 1);
    assert!(panic_of(|| _ = z80.set("a", 2).call("main")).contains("runs-outside"));
    assert!(panic_of(|| z80.memory().map_bank("banked", 4)).contains("no bank 4"));
}

#[test]
fn so_is_one_that_org_starts() {
    let source = "main: jp $4000\n org $4000,rel\none: ld a,1\n ret\n org $4000,rel\ntwo: ld a,2\n jp done\ndone: ret";
    let mut z80 = bench("cpu=z80", source);
    z80.call("main").expect("a", 1).call("two").expect("a", 2).call("main").expect("a", 2);
}

#[test]
fn a_section_that_runs_from_ram_is_there_only_if_it_is_copied_or_called() {
    let source = " region code,0,$100\n region ram,$c000,$800,ram
copies: ld hl,$stored(fast)\n ld de,$start(fast)\n ld bc,$size(fast)\n ldir
forgets: jp seven
 section fast in code, run ram\nseven: ld a,7\n ret\n endsection";
    let mut z80 = bench("cpu=z80", source);
    z80.call("copies").expect("a", 7).restore().call("seven").expect("a", 7);
    z80.restore().set("seven+1", 8).call("seven").expect("a", 8);
    assert!(z80.restore().try_call("forgets").unwrap_err().to_string().contains("`seven` ($C000)"));
    let mut z80 =
        bench("cpu=z80", "main: ret\n phase $8000\nseven: jp there\nthere: ld a,7\n ret\n dephase");
    z80.call("seven").expect("a", 7);
}

#[test]
fn game_boy_mappers() {
    // The writes that choose a bank, and the bank that is then there, as Pan Docs gives them.
    let cases: [(_, &[(u16, u8)], _); 9] = [
        ("MBC1", &[(0x2000, 3)], 3),
        ("MBC1", &[(0x2000, 3), (0x3FFF, 0x20)], 1),
        ("MBC1", &[(0x2000, 2), (0x4000, 1)], 34),
        ("MBC2", &[(0x2100, 3), (0x2000, 1)], 3),
        ("MBC3", &[(0x2000, 34)], 34),
        ("MBC3", &[(0x2000, 34), (0x2000, 0)], 1),
        ("MBC5", &[(0x2000, 34)], 34),
        ("MBC5", &[(0x2000, 64 + 3)], 3),
        ("MBC5", &[(0x3000, 1), (0x2000, 1)], 257),
    ];
    for (mapper, writes, bank) in cases {
        let writes: String =
            writes.iter().map(|(at, byte)| format!(" ld a,{byte}\n ld ({at}),a\n")).collect();
        let mut used = vec![1, 3, if mapper == "MBC2" { 2 } else { 34 }];
        used.extend((bank == 257).then_some(257));
        let source = format!("main:{writes} jp $4000\n{}", banks(&used, "ld b,", "ret"));
        bench(&format!("machine=gameboy header=mapper={mapper}"), &source)
            .call("main")
            .expect("b", bank % 251);
    }
    let mut plain = bench("machine=gameboy", "main: ld ($2000),a\n ret");
    assert!(plain.try_call("main").unwrap_err().to_string().contains("rom-write"));
}

#[test]
fn the_ram_of_a_game_boy_cartridge() {
    let variable =
        |bank| format!(" section v{bank} in sram, bank {bank}\nsaved_{bank}: ds 1\n endsection\n");
    let source = format!("main: ld ($4000),a\n ld ($a000),a\n ret\n{}{}", variable(0), variable(2));
    let mut sm83 = bench("machine=gameboy", &source);
    sm83.set("a", 2)
        .call("main")
        .set("a", 0)
        .call("main")
        .expect("saved_2", 2)
        .expect("saved_0", 0);
}

#[test]
fn the_master_system() {
    let source = format!(
        "main: ld ($ffff),a\n ld a,($dfff)\n jp $8000\n{}",
        banks(&[2, 3, 5], "ld b,", "ret")
    );
    let mut z80 = bench("machine=sms", &source);
    for bank in [5, 2, 3] {
        z80.set("a", bank).call("main").expect("b", bank).expect("a", bank);
    }
}

#[test]
fn the_nes_has_a_mapper_and_no_decimal_mode() {
    let main = "main: sta $c000\n jmp $8000\nsum: sed\n clc\n lda #9\n adc #1\n rts\n";
    let mut nes = bench(
        "machine=nes header=mapper=2",
        &format!("{main}{}", banks(&[0, 1, 6], "ldx #", "rts")),
    );
    for bank in [6, 0, 1] {
        nes.set("a", bank).call("main").expect("x", bank);
    }
    nes.call("sum").expect("a", 10);
    bench("cpu=6502", main).call("sum").expect("a", 0x10);
}
