//! `romsmith cpus` and `romsmith dis`.

use crate::folder::Folder;

#[test]
fn cpus_and_their_forms_are_listed() {
    let folder = Folder::with(&[]);
    let list = folder.succeeds("cpus");
    let names: Vec<_> = list.lines().filter_map(|it| it.split(' ').next()).collect();
    assert!(["z80", "6309", "im6100"].iter().all(|it| names.contains(it)), "{list}");
    names.iter().for_each(|name| _ = folder.succeeds(&format!("cpus {name}")));
    assert!(folder.succeeds("cpus 6803").starts_with("6801: 65536 addresses of 8 bits, high"));
    assert_eq!(
        folder.succeeds("cpus Z80 DJNZ ret"),
        "djnz e\nret\nret cc  ; cc: nz z nc c cy po pe p m\n"
    );
    folder.ends("cpus z80 lda", 2, &["no instruction `lda`"]);
    folder.ends("cpus z81", 1, &["did you mean `z80`?"]);
}

#[test]
fn a_users_table_is_checked() {
    let folder = Folder::with(&[("mine.cpu", "nop => $00\nld {n:0..255} => 0000nnnn")]);
    folder.ends("cpus mine.cpu", 1, &["mine.cpu:2:4", "needs 8 bits"]);
}

#[test]
fn a_disassembly_assembles_back() {
    // A table may be named like a built-in CPU, which the source must then not switch to.
    let folder = Folder::with(&[("z80.cpu", "extends z80\nnop => $ED")]);
    folder.write("rom.bin", [0xC3, 0x03, 0x12, 0xED]);
    for cpu in ["z80", "z80.cpu"] {
        let source = folder.succeeds(&format!("dis rom.bin --cpu {cpu} --org 1200h"));
        assert!(source.contains("jp L1203"), "{source}");
        folder.write("rom.asm", source).succeeds(&format!("asm rom.asm --cpu {cpu} -o again.bin"));
        assert_eq!(folder.read("again.bin"), folder.read("rom.bin"));
    }
    folder.ends("dis rom.bin --cpu im6100", 1, &["has no `.cpu` table"]);
    folder.ends("dis rom.bin --cpu z80 --org nowhere", 2, &["expected an address"]);
    folder.ends("dis gone.bin --cpu z80", 1, &["cannot read `gone.bin`"]);
}
