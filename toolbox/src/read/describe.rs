//! A file's contents, for people.

use std::fmt;

use romsmith::output::Output;

use super::Contents;

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_paper = self.unit_bytes == 2;
        let units = if is_paper { "words" } else { "bytes" };
        let address = |it: u64| if is_paper { format!("0o{it:05o}") } else { format!("${it:04X}") };
        writeln!(f, "format   {}", title(self.format))?;
        if let Some(entry) = self.entry {
            writeln!(f, "entry    {}", address(entry))?;
        }
        for (index, block) in self.blocks.iter().enumerate() {
            let last = self.end_of(block).saturating_sub(1).max(block.load);
            let (size, crc) = (block.bytes.len() / self.unit_bytes, crc32fast::hash(&block.bytes));
            write!(f, "block {:<2} {}-{}", index + 1, address(block.load), address(last))?;
            write!(f, "  {size:5} {units}  CRC-32 {crc:08X}")?;
            if block.run != block.load {
                write!(f, "  runs at {}", address(block.run))?;
            }
            if let Some(name) = &block.name {
                write!(f, "  \"{name}\"")?;
            }
            writeln!(f)?;
        }
        self.facts.iter().try_for_each(|fact| writeln!(f, "- {fact}"))
    }
}

fn title(format: Output) -> &'static str {
    match format {
        Output::Bin | Output::Rom => "raw image",
        Output::Tap => "ZX Spectrum tape",
        Output::Sna => "ZX Spectrum snapshot",
        Output::Sms => "Master System cartridge",
        Output::Gb => "Game Boy cartridge",
        Output::Nes => "NES cartridge",
        Output::Prg => "Commodore program",
        Output::Crt => "Commodore 64 cartridge",
        Output::Mzt => "MZT tape image",
        Output::T88 => "T88 tape image",
        Output::Elf => "ELF",
        Output::Hex => "Intel HEX",
        Output::Srec => "Motorola S-records",
        Output::Rim => "RIM paper tape",
        Output::BinTape => "BIN paper tape",
        Output::Zx0 => "raw image, compressed as ZX0",
        Output::Wav => "WAV tape audio",
        other => other.name(),
    }
}
