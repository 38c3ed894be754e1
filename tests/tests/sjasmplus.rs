//! The files that a sjasmplus source writes. Each length and CRC-32 is that of the file which
//! sjasmplus 1.23.1 writes for the same source.

use romsmith::{Options, Outcome, assemble_text};
use romsmith_tests::shown;

fn assemble(lines: &[&str]) -> Outcome {
    let start = [" device zxspectrum128", " org $bffe", "start db 1, 2, 3, later", "later equ 4"];
    let options = Options::for_cpu("z80").with_syntax("sjasmplus".parse().unwrap());
    assemble_text(&format!("{}\n {}", start.join("\n"), lines.join("\n ")), &options)
}

#[track_caller]
fn check(lines: &[&str], length: usize, sum: u32) {
    let assembly = assemble(lines).into_result().unwrap_or_else(|it| panic!("{}", shown(&it)));
    let [file] = &assembly.saved[..] else { panic!("{} files", assembly.saved.len()) };
    let actual = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&file.bytes);
    assert_eq!((&*file.name, file.bytes.len(), actual), ("out", length, sum));
}

#[test]
fn a_binary_file_is_memory_as_it_stood_at_its_line() {
    check(&[r#"savebin "out", start, 4"#, "org start", "db 9"], 4, 0xB63CFBCD);
}

#[test]
fn pages_are_saved_whatever_the_mapping() {
    check(
        &["page 1", "org $c000", "db 5", "page 3", r#"savedev "out", 0, $4000, 2"#],
        2,
        0x3CAEE6BA,
    );
}

#[test]
fn space_without_a_value_keeps_memory() {
    check(&["org start+1", "align 2", "db 7", r#"savebin "out", start, 4"#], 4, 0xD2503EC9);
}

#[test]
fn a_slot_wraps_into_the_next_page() {
    check(
        &["mmu 3 n, 3, $ffff", "db 5", "db 6, $$", r#"savedev "out", 3, $3fff, 3"#],
        3,
        0xA8BD7866,
    );
}

#[test]
fn an_output_can_be_patched_and_padded() {
    check(
        &[
            r#"output "out""#,
            "db 1, 2, 3",
            "fpos -2",
            "db 9",
            "outend",
            "db 7",
            r#"output "out", a"#,
            "size 3",
            "db 8",
        ],
        6,
        0x6B28EE21,
    );
}

#[test]
fn a_tape_has_headers_and_blocks() {
    check(
        &[
            r#"emptytap "out""#,
            r#"savetap "out", code, "name", start, 4"#,
            r#"savetap "out", basic, "b", start, 1, 10"#,
            r#"savetap "out", chars, "c", start, 1, 'm'"#,
            r#"savetap "out", headless, start, 2, 7"#,
            r#"tapout "out", 1"#,
            "db 5",
            "tapend",
        ],
        92,
        0x59D0402D,
    );
}

#[test]
fn a_128k_snapshot_starts_at_the_address_after_end() {
    check(&["page 4", r#"savesna "out""#, "end start"], 131103, 0xEC482670);
}

#[test]
fn a_48k_snapshot_holds_the_state_of_basic() {
    check(
        &["device zxspectrum48, $8000", "org $9000", "ret", r#"savesna "out", $9000"#],
        49179,
        0xED9228BA,
    );
}

#[test]
fn hex_records_end_with_their_slot() {
    check(&[r#"savehex "out", start, 4, start"#], 64, 0x71146FB2);
}

#[test]
fn a_plus3dos_file_has_a_header() {
    check(&[r#"save3dos "out", start, 4"#], 132, 0xC604E7BB);
}

#[test]
fn an_amsdos_file_has_a_header() {
    check(&[r#"saveamsdos "out", start, 4, 1"#], 132, 0x5FBF4179);
}

#[test]
fn a_hobeta_file_fills_its_sector() {
    check(&[r#"savehob "out", "a.C", start, 4"#], 273, 0x53939F3C);
}

#[test]
fn files_on_a_disk_are_replaced_and_extended() {
    check(
        &[
            r#"emptytrd "out", "label""#,
            r#"savetrd "out", "a.B", start, 4, 10"#,
            r#"savetrd "out", "b.C", start, 3"#,
            r#"savetrd "out", "c.txt", start, 2"#,
            r#"savetrd "out", &"b.C", start, 1"#,
            r#"savetrd "out", |"a.B", start, 1"#,
        ],
        655360,
        0x760217B9,
    );
}

#[test]
fn an_amstrad_tape_has_checksums() {
    check(
        &[
            "device amstradcpc464",
            "org 5",
            "db 6",
            r#"savecdt empty "out""#,
            r#"savecdt code "out", "name", 5, 2049"#,
            r#"savecdt headless "out", 5, 1, 255, 1"#,
        ],
        2952,
        0x3DC53A61,
    );
}

#[test]
fn a_cartridge_has_a_chunk_for_each_page() {
    check(
        &["device amstradcpcplus", "org $4000", "db 6", r#"savecpr "out", 2"#],
        32796,
        0xEC344B84,
    );
}

#[test]
fn a_wrong_request_is_an_error_at_its_line() {
    for (lines, message) in [
        (&["output out, a"][..], "that this source has written"),
        (&["savetrd out, a.C, start, 1"], "EMPTYTRD"),
        (&["emptytrd out : output out, r : db 255 : outend : savetrd out, a.C, 0, 1"], "EMPTYTRD"),
        (&["savedev out, 7, 0, $4001"], "the length must be 1 to 16384"),
        (&["savesna out"], "no start address"),
        (&["output out : size 1 : dw 1 : outend"], "its `SIZE` is 1"),
        (&["device none : savebin out, 0"], "needs a `DEVICE`"),
    ] {
        let said = shown(&assemble(lines).into_result().unwrap_err());
        assert!(said.contains(message) && said.contains("main.asm:5:"), "{said}");
    }
}
