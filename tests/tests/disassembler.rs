//! Disassembled bytes assemble back to themselves, and instructions come out as instructions.

use std::collections::BTreeSet;

use romsmith::cpu::built_in;
use romsmith::output::{Output, OutputOptions, render};
use romsmith::source::MemoryFiles;
use romsmith::{Options, assemble, assemble_text};
use romsmith_tests::{Random, bytes, data_files, disassembly, image, load_table, shown};
use romsmith_toolbox::dis::disassemble;
use romsmith_toolbox::read::read;

fn table_cpus() -> Vec<&'static str> {
    let has_table = |name: &&str| load_table(name, &mut MemoryFiles::default()).is_ok();
    let names: Vec<_> = built_in().into_iter().map(|it| it.0).filter(has_table).collect();
    assert!(names.len() >= 17);
    names
}

/// The statements of a disassembly, without comments and labels.
fn statements(source: &str) -> Vec<&str> {
    let lines = source.lines().filter(|it| it.starts_with(' '));
    lines
        .map(|it| it.split(';').next().unwrap().trim())
        .filter(|it| !it.starts_with("cpu ") && !it.starts_with("org "))
        .collect()
}

#[test]
fn random_bytes_come_back_the_same() {
    /// Prefixes, and the high bytes of addresses within the image, where labels are made.
    const FAVOURED: &[u8] = &[0x00, 0x00, 0x01, 0x02, 0x0F, 0x10, 0x11, 0xCB, 0xDD, 0xED, 0xFD];
    for (seed, cpu) in table_cpus().into_iter().enumerate() {
        let mut random = Random(seed as u64);
        for org in [0, 0xF0, 0x7C0] {
            let byte = |_| {
                if random.bits().is_multiple_of(4) {
                    *random.pick(FAVOURED)
                } else {
                    random.bits() as u8
                }
            };
            let original: Vec<u8> = (0..2000).map(byte).collect();
            let source = disassembly(cpu, &original, org);
            assert!(
                image(&source, &Options::default()) == original,
                "{cpu} at {org:#x}:\n{source}"
            );
        }
    }
}

#[test]
fn every_encoding_in_the_opcode_tables_is_an_instruction() {
    let cpus = table_cpus();
    for path in data_files("opcodes", "tsv") {
        let cpu = path.file_stem().unwrap().to_str().unwrap();
        if !cpus.contains(&cpu) {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let rows = text.lines().filter(|it| !it.starts_with('#') && !it.ends_with("ERROR"));
        let codes: BTreeSet<_> = rows.filter_map(|it| it.rsplit('\t').next()).map(bytes).collect();
        let mut codes: Vec<_> = codes.into_iter().filter(|it| !it.is_empty()).collect();
        codes.sort_by_key(Vec::len);
        for codes in codes.chunks(1000) {
            let source = disassembly(cpu, &codes.concat(), 0);
            let decoded: Vec<_> =
                statements(&source).into_iter().filter(|it| !it.starts_with('.')).collect();
            assert_eq!(decoded.iter().find(|it| it.starts_with("db ")), None, "{cpu}:\n{source}");
            assert_eq!(decoded.len(), codes.len(), "{cpu}:\n{source}");
        }
    }
}

#[test]
fn instructions_are_spelt_in_the_usual_way() {
    #[rustfmt::skip]
    let cases: &[(&str, &str, &[&str])] = &[
        ("z80", "dd 7e fe  90  80  d8  df  ed 6b", &["ld a,(ix-$02)", "sub b", "add a,b", "ret c", "rst $18", "db $ED", "ld l,e"]),
        ("6502", "a5 12  ad 12 00  d0 fe", &["lda $12", "lda a:$0012", "bne L0105"]),
        ("65816", "c2 20  a9 34 12  a2 01  a5 12", &["rep #$20", ".m16", "lda #$1234", "ldx #$01", "lda $12"]),
        ("6809", "34 16  a6 00  a6 98 05  30 8c 10", &["pshs a,b,x", "lda <<0,x", "lda [$05,x]", "leax $011A,pcr"]),
        ("2650", "0d a1 23  1b 7e", &["loda,r0 *$0123,r1,+", "bctr,un L0103"]),
    ];
    for &(cpu, hex, expected) in cases {
        assert_eq!(statements(&disassembly(cpu, &bytes(hex), 0x100)), expected);
    }
}

#[test]
fn a_label_never_lets_a_shorter_layout_win() {
    // With `jmp L0100` the jump could be direct, and the label at $FF.
    let original = bytes("7e 01 00 39");
    let source = disassembly("6809", &original, 0xFD);
    assert_eq!(statements(&source), ["jmp >L0100", "rts"]);
    assert_eq!(image(&source, &Options::default()), original);
}

#[test]
fn an_image_larger_than_memory_is_banks() {
    let original: Vec<u8> = [0x04, 0x00].repeat(0x900);
    let source = disassembly("8048", &original, 0);
    assert!(source.contains("org $0000, rel"));
    assert_eq!(image(&source, &Options::default()), original);
}

#[test]
fn every_format_keeps_its_addresses_and_elf_its_symbols() {
    let program = "
        org $1200
main    proc
        ld hl,text
.loop:  call bios
        jr .loop
        endp
text:   db $21,$00,$12
bios    equ $0012
        end main";
    let assembly = assemble_text(program, &Options::for_cpu("z80")).into_result().unwrap();
    let z80 = &mut load_table("z80", &mut MemoryFiles::default()).unwrap();
    for format in [Output::Mzt, Output::T88, Output::Hex, Output::Srec, Output::Elf] {
        let file = render(format, &assembly, &OutputOptions::default()).unwrap().bytes;
        let source = disassemble(&read(&file, format).unwrap(), z80, None).unwrap();
        let again = assemble_text(&source, &Options::default()).into_result().unwrap();
        assert_eq!((again.range(), again.raw()), (assembly.range(), assembly.raw()), "{format}");
        if format == Output::Elf {
            let expected =
                ["ld hl,text", "call bios", "jr main_loop", "db $21,$00,$12", "entry main"];
            assert_eq!(statements(&source), expected);
        }
    }
}

#[test]
fn a_users_table_is_read_backwards_whatever_its_unit() {
    for (bits, order) in [(4, "big"), (5, "little"), (12, "big"), (16, "little"), (32, "little")] {
        let zeros = "0".repeat(bits - 4);
        let table = format!(
            "unit {bits}\norder {order}\nregisters x y\nset r = x y\n\
             value rel = -4..3 from next target\n\
             load {{r}},{{n:0..1000}} => {zeros}001r n\nskip {{rel}} => {zeros}1rrr\n"
        );
        let files = &mut MemoryFiles::default();
        let cpu = &mut load_table("mine.cpu", files.insert("mine.cpu", table)).unwrap();
        let (mut random, size) = (Random(bits as u64), bits.div_ceil(8));
        let unit = |_| {
            let bytes = (random.bits() % 16).to_le_bytes()[..size].to_vec();
            if order == "big" { bytes.into_iter().rev().collect() } else { bytes }
        };
        let original: Vec<u8> = (0..500).flat_map(unit).collect();
        let source = disassemble(&read(&original, Output::Bin).unwrap(), cpu, Some(8)).unwrap();
        assert!(source.contains("load y,") && source.contains("skip L"), "{source}");
        let outcome = assemble(
            &["main.asm".into()],
            &Options::for_cpu("mine.cpu"),
            files.insert("main.asm", source),
        );
        let again = outcome.into_result().unwrap_or_else(|it| panic!("{}", shown(&it)));
        assert_eq!(again.raw(), original, "{bits} bits");
    }
}

#[test]
fn bytes_that_are_no_units_are_refused() {
    let files = &mut MemoryFiles::default();
    let cpu =
        &mut load_table("w.cpu", files.insert("w.cpu", "unit 12\nmemory 4096\nnop => $0")).unwrap();
    let mut refusal = |hex, org| {
        disassemble(&read(&bytes(hex), Output::Bin).unwrap(), cpu, org).unwrap_err().message
    };
    assert!(refusal("00 00 00", None).contains("not a whole number of 12-bit units"));
    assert!(refusal("00 00 00 10", None).contains("at $1 has more than 12 bits"));
    assert!(refusal("00 00", Some(4096)).contains("past the top"));
    let huge = read(&vec![0; 9 << 20], Output::Bin).unwrap();
    assert!(disassemble(&huge, cpu, None).unwrap_err().message.contains("8 MiB"));
}

#[test]
fn programs_that_overlap_on_a_tape_follow_each_other() {
    let tape = |source| {
        let assembly = assemble_text(source, &Options::for_cpu("z80")).into_result().unwrap();
        render(Output::Mzt, &assembly, &OutputOptions::default()).unwrap().bytes
    };
    let both = [tape(" org $1200\n jp $1200"), tape(" org $1201\n jr $1200")].concat();
    let z80 = &mut load_table("z80", &mut MemoryFiles::default()).unwrap();
    let source = disassemble(&read(&both, Output::Mzt).unwrap(), z80, None).unwrap();
    assert_eq!(image(&source, &Options::default()), bytes("c3 00 12  18 fd"));
}
