//! `romsmith inspect`.

use crate::folder::Folder;

fn built(outputs: &str) -> Folder {
    let folder = Folder::with(&[("main.asm", " org $1200\n db \"123456789\"")]);
    folder.succeeds(&format!("asm main.asm --cpu z80 {outputs}"));
    folder
}

#[test]
fn every_format_is_described() {
    let names = ["a.mzt", "a.T88", "a.elf", "a.hex", "a.s19", "a.wav"];
    let folder = built(&names.map(|name| format!("-o {name}")).join(" "));
    let report = folder.succeeds(&format!("inspect {}", names.join(" ")));
    // The check value of CRC-32.
    assert_eq!(report.matches("$1200-$1208      9 bytes  CRC-32 CBF43926").count(), names.len());
}

#[test]
fn the_format_comes_from_the_option_the_name_or_the_signature() {
    let folder = built("-o a.elf -o a.mzt");
    folder.write("a.out", folder.read("a.elf")).write("tape", folder.read("a.mzt"));
    assert!(folder.succeeds("inspect a.out").contains("format   ELF"));
    assert!(folder.succeeds("inspect tape").contains("format   raw image"));
    assert!(folder.succeeds("inspect tape --format MZT").contains("format   MZT"));
}

#[test]
fn a_fault_fails_and_a_doubt_only_warns() {
    let folder = built("-o a.mzt -o a.lst");
    let tape = folder.read("a.mzt");
    folder.write("cut.mzt", &tape[..130]).write("padded.mzt", [tape, vec![0; 3]].concat());
    folder.ends("inspect a.mzt cut.mzt", 1, &["`cut.mzt`", "2 of its 9 bytes"]);
    folder.ends("inspect padded.mzt", 0, &["warning", "3 bytes of padding"]);
    folder.ends("inspect a.lst", 1, &["holds no image"]);
    folder.ends("inspect missing.hex", 1, &["cannot read `missing.hex`"]);
}
