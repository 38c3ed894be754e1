//! Readers for every format that holds an image. They verify its checksums and sizes.
//!
//! ```
//! use romsmith::output::Output;
//!
//! let contents = romsmith_toolbox::read::read(b":0212000000C923\n:00000001FF\n", Output::Hex)?;
//! assert_eq!(contents.blocks[0].load, 0x1200);
//! assert_eq!(contents.blocks[0].bytes, [0x00, 0xC9]);
//! # Ok::<(), romsmith::diagnostic::Diagnostic>(())
//! ```

mod cartridges;
mod commodore;
mod describe;
mod elf;
mod input;
pub(crate) mod mzt;
mod paper_tape;
mod records;
mod spectrum;
pub(crate) mod t88;
mod zx0;

use std::path::Path;

use romsmith::diagnostic::Diagnostic;
use romsmith::output::Output;

/// What a file holds. Its `Display` is what `romsmith inspect` prints.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// The format that it was read as.
    pub format: Output,
    /// The bytes that one address holds: 2 on paper tape, low byte first, and otherwise 1.
    pub unit_bytes: usize,
    /// The runs of bytes, in the order of the file.
    pub blocks: Vec<Block>,
    /// The entry address. Of a tape with several programs, that of the first.
    pub entry: Option<u64>,
    /// The symbols of an ELF file.
    pub symbols: Vec<Label>,
    /// What else the file says, and what was verified, each as a phrase.
    pub facts: Vec<String>,
    /// What some loaders would refuse.
    pub warnings: Vec<String>,
}

/// Bytes that lie together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// The address that they are loaded at.
    pub load: u64,
    /// The address that they run at. It differs from `load` only in an ELF file or a banked cartridge.
    pub run: u64,
    /// The bytes.
    pub bytes: Vec<u8>,
    /// The name on tape.
    pub name: Option<String>,
}

/// A symbol of an ELF file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// Its name.
    pub name: String,
    /// Its value; for a label, the run address.
    pub value: u64,
    /// Its size in bytes.
    pub size: u64,
    /// What it is. A symbol without a type is a constant.
    pub kind: romsmith::image::SymbolKind,
}

/// The format that a file's extension names. With any other extension, that of its signature if it
/// is an ELF or a T88 file, and otherwise `bin`.
pub fn format_of(path: &Path, bytes: &[u8]) -> Output {
    match path.extension().and_then(|extension| extension.to_str()?.parse().ok()) {
        Some(format) => format,
        None if bytes.starts_with(&object::elf::ELFMAG) => Output::Elf,
        None if bytes.starts_with(t88::SIGNATURE) => Output::T88,
        None => Output::Bin,
    }
}

/// Reads a file. The error says where the first fault is.
pub fn read(bytes: &[u8], format: Output) -> Result<Contents, Diagnostic> {
    let mut contents = Contents {
        format,
        unit_bytes: 1,
        blocks: Vec::new(),
        entry: None,
        symbols: Vec::new(),
        facts: Vec::new(),
        warnings: Vec::new(),
    };
    let outcome = match format {
        Output::Bin => {
            contents.append(0, bytes);
            Ok(())
        }
        Output::Mzt => mzt::read(bytes, &mut contents),
        Output::T88 => t88::read(bytes, &mut contents),
        Output::Rom => cartridges::msx(bytes, &mut contents),
        Output::Sms => cartridges::master_system(bytes, &mut contents),
        Output::Gb => cartridges::game_boy(bytes, &mut contents),
        Output::Nes => cartridges::nes(bytes, &mut contents),
        Output::Tap => spectrum::tape(bytes, &mut contents),
        Output::Sna => spectrum::snapshot(bytes, &mut contents),
        Output::Prg => commodore::program(bytes, &mut contents),
        Output::Crt => commodore::cartridge(bytes, &mut contents),
        Output::Elf => elf::read(bytes, &mut contents),
        Output::Hex => records::intel_hex(bytes, &mut contents),
        Output::Srec => records::s_records(bytes, &mut contents),
        Output::Rim => paper_tape::rim(bytes, &mut contents),
        Output::BinTape => paper_tape::bin(bytes, &mut contents),
        Output::Zx0 => zx0::read(bytes, &mut contents),
        Output::Wav => crate::audio::listen(bytes, &mut contents),
        _ => Err(format!("`{format}` is a report, and holds no image")),
    };
    outcome.map(|()| contents).map_err(Diagnostic::error)
}

impl Contents {
    /// The address after a block's last, as loaded.
    fn end_of(&self, block: &Block) -> u64 {
        block.load.saturating_add((block.bytes.len() / self.unit_bytes) as u64)
    }

    /// Adds a block that follows no other.
    fn add_block(&mut self, load: u64, run: u64, bytes: &[u8], name: Option<String>) {
        self.blocks.push(Block { load, run, bytes: bytes.into(), name });
    }

    /// Adds bytes to the last block if they follow it, and as a new block if not.
    fn append(&mut self, load: u64, bytes: &[u8]) {
        let follows = self.blocks.last().is_some_and(|last| self.end_of(last) == load);
        match self.blocks.last_mut() {
            Some(last) if follows => last.bytes.extend_from_slice(bytes),
            _ if bytes.is_empty() => {}
            _ => self.blocks.push(Block { load, run: load, bytes: bytes.into(), name: None }),
        }
    }
}
