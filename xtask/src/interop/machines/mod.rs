//! Each starter program boots in another project's emulator, and banked ones reach their last bank.

use anyhow::{Context, Result, ensure};

use super::{Scratch, audio};
use crate::tools;

const HELLO: &str = "\
##..##..######..##......##.......####.
##..##..##......##......##......##..##
##..##..##......##......##......##..##
######..#####...##......##......##..##
##..##..##......##......##......##..##
##..##..##......##......##......##..##
##..##..######..######..######...####.";

pub fn check(scratch: &Scratch) -> Result<()> {
    scratch.write("emulate.py", include_str!("emulate.py"))?;
    scratch.write("mame.lua", include_str!("mame.lua"))?;
    scratch.write("openmsx.tcl", include_str!("openmsx.tcl"))?;
    game_boy(scratch).context("gameboy")?;
    nes(scratch).context("nes")?;
    master_system(scratch).context("sms")?;
    msx(scratch).context("msx")?;
    spectrum(scratch).context("zx48")?;
    commodore(scratch).context("c64")?;
    mz700(scratch).context("mz700")?;
    pc8801(scratch).context("pc8801")
}

/// Builds the program that `init` writes, and gives the path of its file.
fn starter(scratch: &Scratch, machine: &str, extension: &str) -> Result<String> {
    scratch.line(&format!("romsmith init {machine} --machine {machine}"))?;
    scratch.line(&format!("romsmith build {machine}"))?;
    Ok(format!("{machine}/target/asm/firmware.{extension}"))
}

fn assemble(scratch: &Scratch, source: &str, arguments: &str) -> Result<()> {
    scratch.write("main.asm", source)?;
    scratch.line(&format!("romsmith asm main.asm {arguments}")).map(drop)
}

fn emulate(scratch: &Scratch, arguments: &str, expected: &str) -> Result<()> {
    let arguments: Vec<_> = ["emulate.py"].into_iter().chain(arguments.split(' ')).collect();
    let printed = tools::text(&tools::succeed(&mut scratch.command("python3", &arguments))?.stdout);
    let is_there = format!("\n{printed}").ends_with(&format!("\n{expected}\n"));
    ensure!(is_there, "{arguments:?} gives\n{printed}\nand not\n{expected}");
    Ok(())
}

fn game_boy(scratch: &Scratch) -> Result<()> {
    emulate(scratch, &format!("gameboy {}", starter(scratch, "gameboy", "gb")?), HELLO)?;
    for (bank, header) in [(511, ""), (31, "--header mapper=MBC1"), (127, "--header mapper=MBC3")] {
        let high = if header.is_empty() { "ld a,$bank(far) >> 8\n ld ($3000),a" } else { "" };
        let source = format!(
            " {high}\n ld a,$bank(far) & 255\n ld ($2000),a\n call far\n ld ($c000),a\n jr $
 section last in banked, bank {bank}\nfar: ld a,77\n ret\n endsection"
        );
        assemble(scratch, &source, &format!("--machine gameboy -o banked.gb {header}"))?;
        emulate(scratch, "gameboy banked.gb 49152", "77")?;
    }
    Ok(())
}

fn nes(scratch: &Scratch) -> Result<()> {
    let file = starter(scratch, "nes", "nes")?;
    emulate(scratch, &format!("nes {file}"), HELLO)?;
    scratch.line("romsmith build nes --header timing=both")?;
    ensure!(scratch.line(&format!("file {file}"))?.contains("NES 2.0"), "it is not NES 2.0");
    emulate(scratch, &format!("nes {file}"), HELLO)?;
    for (size, bank) in [(64, 2), (128, 6), (256, 14)] {
        // Only the NMI handler calls the bank, which it chooses by writing a number to itself.
        let source = format!(
            " ldx #$ff\n txs\nwait: lda #$80\n sta $2000\n jmp wait
nmi: lda number\n sta number\n jsr far\n sta $200\n rti\nnumber: db $bank(far)
 section last in banked, bank {bank}\nfar: lda #77\n rts\n endsection"
        );
        let header = format!("--header mapper=2 --header prg={size}");
        assemble(scratch, &source, &format!("--machine nes {header} -o banked.nes"))?;
        emulate(scratch, "nes banked.nes 512", "77")?;
    }
    Ok(())
}

/// MAME's Master System needs a BIOS. Its Game Gear has the same chips, and needs none.
fn master_system(scratch: &Scratch) -> Result<()> {
    let run = |file: &str| {
        let line = "gamegear -video none -sound none -nothrottle -noreadconfig -seconds_to_run 10 \
                    -homepath . -autoboot_script mame.lua -cart";
        let arguments: Vec<_> = line.split_whitespace().chain([file]).collect();
        // Debian keeps it among the games, which are not on every path.
        let debian = "/usr/games/mame";
        let program = if std::path::Path::new(debian).exists() { debian } else { "mame" };
        headless(scratch, program, &arguments)
    };
    run(&starter(scratch, "sms", "sms")?)?;
    emulate(scratch, "picture screen.txt", HELLO)?;
    // makebin writes a header of its own over ours. It refuses the record of the entry.
    scratch.line("romsmith asm sms/asm/main.asm --machine sms -o ours.sms -o ours.hex")?;
    let hex = tools::text(&scratch.read("ours.hex")?);
    let records = hex.split_inclusive('\n').filter(|it| !it.starts_with(":04000003"));
    scratch.write("ours.hex", records.collect::<String>())?;
    scratch.line("makebin -S -s 32768 ours.hex theirs.sms")?;
    let [ours, theirs] = [scratch.read("ours.sms")?, scratch.read("theirs.sms")?];
    ensure!(ours[0x7FFA..] == theirs[0x7FFA..], "makebin has another checksum or size");
    let source = " ld sp,$dff0\n ld a,$bank(far)\n ld ($ffff),a\n call far\n ld ($c000),a\n jr $
 section last in banked, bank 63\nfar: ld a,77\n ret\n endsection";
    assemble(scratch, source, "--machine sms -o banked.sms")?;
    run("banked.sms")?;
    ensure!(scratch.read("ram.txt")? == b"77", "the last bank was not reached");
    Ok(())
}

fn headless(scratch: &Scratch, program: &str, arguments: &[&str]) -> Result<()> {
    scratch.write("screen.txt", "")?;
    let mut command = scratch.command(program, arguments);
    command.env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
    tools::succeed(command.env("HOME", scratch.path(""))).map(drop)
}

fn msx(scratch: &Scratch) -> Result<()> {
    let small = starter(scratch, "msx", "rom")?;
    let source = tools::text(&scratch.read("msx/asm/main.asm")?);
    let source = source.replace("message:", " org $bf00\nmessage:");
    assemble(scratch, &source, "--machine msx -o large.rom")?;
    ensure!(scratch.read("large.rom")?.len() == 0x8000, "the large ROM has not 32 KiB");
    for file in [&small, "large.rom"] {
        let arguments = ["-machine", "C-BIOS_MSX1", "-cart", file, "-script", "openmsx.tcl"];
        headless(scratch, "openmsx", &arguments)?;
        let screen = tools::text(&scratch.read("screen.txt")?);
        ensure!(screen.trim() == "HELLO", "`{file}` shows {screen:?}");
    }
    Ok(())
}

fn spectrum(scratch: &Scratch) -> Result<()> {
    let tape = starter(scratch, "zx48", "tap")?;
    scratch.line("romsmith asm zx48/asm/main.asm --machine zx48 -o start.sna")?;
    // The ROM's own LOAD reads the tape, and BASIC then calls the entry.
    scratch.line(&format!("tap2sna.py --start 32768 {tape} loaded.z80"))?;
    for (file, expected) in [("loaded.z80", "\nBytes: FIRMWARE\nHELLO"), ("start.sna", "HELLO")] {
        scratch.line(&format!("trace.py --max-operations 100000 {file} shown.z80"))?;
        let screen = scratch.line("python3 emulate.py spectrum shown.z80")?;
        ensure!(screen.contains(expected), "`{file}` shows {screen:?}");
    }
    Ok(())
}

/// `file` reads the headers, and the code runs from where it says.
fn commodore(scratch: &Scratch) -> Result<()> {
    const PRINTED: &str = "[72, 69, 76, 76, 79, 13]";
    let program = starter(scratch, "c64", "prg")?;
    scratch.line("romsmith asm c64/asm/main.asm --machine c64 --org 0x4000 -o high.prg")?;
    for file in [&program, "high.prg"] {
        let said = scratch.line(&format!("file {file}"))?;
        let entry = said.split_once("SYS ").and_then(|it| it.1.split(',').next());
        let entry = entry.filter(|_| said.contains("C64 program")).context(said.clone())?;
        emulate(scratch, &format!("c64 {file} 2 2049 {entry}"), PRINTED)?;
    }
    let cartridge = starter(scratch, "c64-cartridge", "crt")?;
    let said = scratch.line(&format!("file {cartridge}"))?;
    ensure!(said.contains("cartridge: \"FIRMWARE\", 8 KB game"), "{said}");
    let rom = scratch.read(&cartridge)?.split_off(80);
    ensure!(rom[4..9] == *b"\xC3\xC2\xCD80", "the KERNAL would not start the cartridge");
    let entry = u16::from_le_bytes([rom[0], rom[1]]);
    emulate(scratch, &format!("c64 {cartridge} 80 32768 {entry}"), PRINTED)
}

/// MAME's castool plays the tape, and what is heard is run.
fn mz700(scratch: &Scratch) -> Result<()> {
    let tape = starter(scratch, "mz700", "mzt")?;
    // castool crashes on a tape of a few dozen bytes.
    scratch.line("romsmith build mz700 --size 256 --pad")?;
    scratch.line(&format!("castool convert mz {tape} mz.wav"))?;
    let pulses = audio::pulses(scratch, "mz.wav")?;
    let block = |mark: usize, length: usize| {
        let lead = ["S".repeat(1000), "L".repeat(mark), "S".repeat(mark), "L".into()].concat();
        let bits =
            &pulses.as_bytes()[pulses.find(&lead).context("a block is missing")? + lead.len()..];
        let byte =
            |it: &[u8]| it[1..].iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit == b'L'));
        anyhow::Ok(bits.chunks(9).take(length).map(byte).collect::<Vec<u8>>())
    };
    let header = block(40, 128)?;
    let [size, load, entry] =
        [18, 20, 22].map(|at| u16::from_le_bytes([header[at], header[at + 1]]));
    scratch.write("mz.bin", block(20, size.into())?)?;
    emulate(scratch, &format!("z80 mz.bin {load} {entry} 53248"), "[8, 5, 12, 12, 15, 0]")
}

/// No outside program here reads T88's tags, but cmtconv hears the monitor's records within them.
fn pc8801(scratch: &Scratch) -> Result<()> {
    starter(scratch, "pc8801", "t88")?;
    // It knows only the PC-8001's speed, and fails on a tape of a few dozen bytes too.
    scratch.line("romsmith build pc8801 --outputs wav --wav-machine pc8001 --size 256 --pad")?;
    scratch.line("cmtconv -p pc8001 -i wav -o bin pc8801/target/asm/firmware.wav nec.bin")?;
    emulate(scratch, "z80 nec.bin 36864 36864 62408", "[72, 69, 76, 76, 79, 0]")
}
