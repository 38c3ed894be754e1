//! SRecord reads our Intel HEX and S-records, and we read its own.

use anyhow::{Context, Result, ensure};

use super::Scratch;

pub fn check(scratch: &Scratch) -> Result<()> {
    // Each has a gap. The second crosses 64 KiB within a record, and the third has wide units.
    for (cpu, first, second, unit_bytes) in
        [("z80", 0x1200, 0x1400, 1), ("65816", 0xFFF9, 0x3_0000, 1), ("hd6120", 0x80, 0x1100, 2)]
    {
        let ramp = "rept 100\n  dw $i * 37\nendr";
        let source = format!("  org {first}\n{ramp}\n  org {second}\n{ramp}\n  end {first}\n");
        scratch.write("main.asm", source)?;
        scratch.line(&format!(
            "romsmith asm main.asm --cpu {cpu} --fill 0 -o a.bin -o a.hex -o a.srec"
        ))?;
        for (extension, format) in [("hex", "-intel"), ("srec", "-motorola")] {
            both_ways(scratch, extension, format, first * unit_bytes)
                .with_context(|| format!("in `{extension}` for the {cpu}"))?;
        }
    }
    Ok(())
}

fn both_ways(scratch: &Scratch, extension: &str, format: &str, start: u32) -> Result<()> {
    let ours = format!("a.{extension}");
    let said =
        scratch.line(&format!("srec_cat {ours} {format} -offset -{start} -o b.bin -binary"))?;
    ensure!(said.is_empty(), "srec_cat complains: {said}");
    ensure!(scratch.read("b.bin")? == scratch.read("a.bin")?, "srec_cat gives another image");
    let info = scratch.line(&format!("srec_info {ours} {format}"))?;
    ensure!(info.contains(&format!("Start Address: {start:08X}")), "another entry:\n{info}");
    ensure!(info.matches(" - ").count() == 2, "the gap is not left out:\n{info}");

    scratch.line(&format!("srec_cat {ours} {format} -o b.{extension} {format}"))?;
    let blocks = |name: &str| -> Result<Vec<String>> {
        let report = scratch.line(&format!("romsmith inspect {name}.{extension}"))?;
        Ok(report.lines().filter(|it| it.starts_with("block")).map(String::from).collect())
    };
    ensure!(blocks("a")?.len() == 2 && blocks("a")? == blocks("b")?, "we read other blocks");
    Ok(())
}
