//! Binutils, LLVM and gdb read our ELF files: the image, the symbols and the source lines.

use anyhow::{Context, Result, ensure};

use super::Scratch;

const MAIN: &str = "\
twice macro
  inc a
  inc a
endm
  org $1200
start: ld a,1
  twice
  include \"lib/put.inc\"
table: db 1,2,3
  org $d000, rel
moved: jp moved
  org $1280
last: ret
limit equ 40
  section ram, $c000
count: ds 2
  endsection
  end start
";

pub fn check(scratch: &Scratch) -> Result<()> {
    scratch.write("main.asm", MAIN)?;
    scratch.write("lib/put.inc", "; output\nput: out (1),a\n  ret\n")?;
    scratch.write("data.asm", "  org $20\nfirst: dw 1,2\n  org $40\n  dw 3\n")?;
    for (source, cpu, target) in [
        ("data.asm", "6502", "elf32-little"),
        ("data.asm", "6809", "elf32-big"),
        ("data.asm", "im6100", "elf32-little"),
        ("main.asm", "z80", "elf32-little"),
    ] {
        for debug in ["", "--debug"] {
            scratch.line(&format!(
                "romsmith asm {source} --cpu {cpu} --fill 0 -o a.bin -o a.elf {debug}"
            ))?;
            holds_the_image(scratch, target).with_context(|| format!("for the {cpu} {debug}"))?;
        }
    }
    symbols(scratch)?;
    lines(scratch)?;
    banks(scratch)?;
    models(scratch)
}

fn banks(scratch: &Scratch) -> Result<()> {
    scratch.write("banks.asm", " nop\n org $4000, rel\n ld a,1\n ret\n org $4000, rel\n ret\n")?;
    scratch.line("romsmith asm banks.asm --cpu z80 --debug -o banks.elf")?;
    for file in ["a.elf", "banks.elf"] {
        has_rows(&scratch.run("llvm-dwarfdump", &["--verify", file])?, &["No errors."])?;
    }
    Ok(())
}

/// Readelf names the CPU that the flags stand for.
fn models(scratch: &Scratch) -> Result<()> {
    for (cpu, flags) in
        [("z80", "0x1, Z80"), ("z180", "0x2, Z180"), ("r800", "0x3, R800"), ("sm83", "0x5, GBZ80")]
    {
        scratch.line(&format!("romsmith asm data.asm --cpu {cpu} -o model.elf"))?;
        has_rows(&scratch.line("readelf -h model.elf")?, &["Machine: Zilog Z80", flags])?;
    }
    Ok(())
}

fn holds_the_image(scratch: &Scratch, target: &str) -> Result<()> {
    let report = scratch.line("readelf -a --debug-dump a.elf")?;
    let complains = ["warning", "error", "corrupt"].map(|it| report.to_lowercase().contains(it));
    ensure!(complains == [false; 3], "readelf complains:\n{report}");
    scratch.line(&format!("objcopy -I {target} -O binary --gap-fill 0 a.elf back.bin"))?;
    ensure!(scratch.read("back.bin")? == scratch.read("a.bin")?, "objcopy gives another image");
    Ok(())
}

fn symbols(scratch: &Scratch) -> Result<()> {
    has_rows(&scratch.line("readelf -h a.elf")?, &["Machine: Zilog Z80", "address: 0x1200"])?;
    has_rows(&scratch.line("readelf -l a.elf")?, &["0x0000d000 0x0000120a 0x00003 0x00003"])?;
    has_rows(
        &scratch.line("readelf -s a.elf")?,
        &["00001200 4 FUNC GLOBAL DEFAULT 1 start", "00001207 3 OBJECT GLOBAL DEFAULT 1 table"],
    )?;
    has_rows(
        &scratch.line("nm -S a.elf")?,
        &["0000d000 00000003 T moved", "0000c000 00000002 B count", "00000028 A limit"],
    )
}

fn lines(scratch: &Scratch) -> Result<()> {
    let found = scratch.line("addr2line -s -e a.elf 1200 1201 1202 1203 1204 1206 1209 d000")?;
    let wanted =
        "main.asm:6 main.asm:6 main.asm:2 main.asm:3 put.inc:2 put.inc:3 main.asm:9 main.asm:11";
    ensure!(words(&found) == wanted, "addr2line gives:\n{found}");
    has_rows(
        &scratch.line("readelf --debug-dump=decodedline a.elf")?,
        &["main.asm 3 0x1203", "put.inc 2 0x1204", "main.asm 13 0x1280"],
    )?;
    // A gdb without the Z80 still reads the tables if it takes the file for a plain one.
    let commands = [
        "set gnutarget elf32-little",
        "file a.elf",
        "list *0x1206",
        "info line *0x1280",
        "info line put",
    ];
    let mut arguments = vec!["-batch", "-nx"];
    arguments.extend(commands.iter().flat_map(|command| ["-ex", command]));
    has_rows(
        &scratch.run("gdb", &arguments)?,
        &["2 put: out (1),a", "Line 13 of \"main.asm\"", "Line 2 of \"lib/put.inc\""],
    )
}

fn has_rows(report: &str, rows: &[&str]) -> Result<()> {
    for row in rows {
        ensure!(words(report).contains(row), "`{row}` is not in:\n{report}");
    }
    Ok(())
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
