//! The files that can be made from an [`Assembly`].

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::diagnostic::{Diagnostic, listed, nearest};
use crate::format::{self, cassette, elf, paper_tape, records};
pub use crate::format::{Part, Split};
use crate::image::Assembly;
use crate::report::{json, listing, map, mlb, sld, symbols};
use crate::syntax::parse_number;
use crate::{Detail, ParseError};

/// A kind of output file, parsed from its name or from an extension, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Output {
    /// The raw image.
    Bin,
    /// A tape image for the Sharp MZ-80K and MZ-700.
    Mzt,
    /// A tape image for the NEC PC-8801.
    T88,
    /// The raw image, under the extension that emulators of the MSX expect.
    Rom,
    /// A tape for the ZX Spectrum, with a BASIC loader.
    Tap,
    /// A snapshot of a ZX Spectrum 48K.
    Sna,
    /// A cartridge for the Sega Master System.
    Sms,
    /// A cartridge for the Game Boy.
    Gb,
    /// A cartridge for the NES, as iNES or NES 2.0.
    Nes,
    /// A program for the Commodore 64.
    Prg,
    /// A cartridge for the Commodore 64.
    Crt,
    /// An ELF executable.
    Elf,
    /// Intel HEX.
    Hex,
    /// Motorola S-records.
    Srec,
    /// A PDP-8 paper tape for the RIM loader.
    Rim,
    /// A PDP-8 paper tape for the BIN loader.
    BinTape,
    /// The raw image, compressed as ZX0.
    Zx0,
    /// Tape audio, which `romsmith-toolbox` renders.
    Wav,
    /// The listing.
    Lst,
    /// The labels, as `ADDRESS NAME`.
    Sym,
    /// The labels, as commands for VICE's monitor.
    Vice,
    /// The labels, as `BANK:ADDRESS NAME`, for Game Boy and SNES emulators.
    BankSym,
    /// The labels, by memory and offset, for Mesen.
    Mlb,
    /// Symbols and the source line of every instruction, for DeZog.
    Sld,
    /// Labels and constants, as source to include.
    Equ,
    /// The segments and the gaps between them.
    Map,
    /// Segments, symbols and the source line of every address.
    Json,
    /// A page that draws the image, which `romsmith-toolbox` renders.
    Html,
    /// The inputs as a rule for Make or Ninja, which `romsmith-build` renders.
    Depfile,
}

impl Output {
    /// Every output.
    #[rustfmt::skip]
    pub const ALL: [Self; 29] = [
        Self::Bin, Self::Mzt, Self::T88, Self::Rom, Self::Tap, Self::Sna, Self::Sms, Self::Gb,
        Self::Nes, Self::Prg, Self::Crt, Self::Elf, Self::Hex, Self::Srec, Self::Rim, Self::BinTape,
        Self::Zx0, Self::Wav, Self::Lst, Self::Sym, Self::Vice, Self::BankSym, Self::Mlb, Self::Sld,
        Self::Equ, Self::Map, Self::Json, Self::Html, Self::Depfile,
    ];

    /// The name, then the other extensions that select it.
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Bin => &["bin", "raw"],
            Self::Mzt => &["mzt", "mzf", "m12"],
            Self::T88 => &["t88"],
            Self::Rom => &["rom"],
            Self::Tap => &["tap"],
            Self::Sna => &["sna"],
            Self::Sms => &["sms"],
            Self::Gb => &["gb", "gbc"],
            Self::Nes => &["nes"],
            Self::Prg => &["prg"],
            Self::Crt => &["crt"],
            Self::Elf => &["elf"],
            Self::Hex => &["hex", "ihx", "ihex"],
            Self::Srec => &["srec", "s19", "s28", "s37", "mot"],
            Self::Rim => &["rim"],
            Self::BinTape => &["bintape"],
            Self::Zx0 => &["zx0"],
            Self::Wav => &["wav"],
            Self::Lst => &["lst"],
            Self::Sym => &["sym"],
            Self::Vice => &["vice", "lbl", "vs"],
            Self::BankSym => &["banksym"],
            Self::Mlb => &["mlb"],
            Self::Sld => &["sld"],
            Self::Equ => &["equ", "inc"],
            Self::Map => &["map"],
            Self::Json => &["json"],
            Self::Html => &["html", "htm"],
            Self::Depfile => &["d"],
        }
    }

    /// Its name in settings.
    pub fn name(self) -> &'static str {
        self.spellings()[0]
    }

    /// The extension of its file, without the dot. It is the name, except that emulators look for
    /// their symbols in the ROM's `.sym` file.
    pub fn extension(self) -> &'static str {
        if self == Self::BankSym { Self::Sym.name() } else { self.name() }
    }

    /// How much the assembly must have recorded.
    pub fn detail(self, options: &OutputOptions) -> Detail {
        match self {
            Self::Lst | Self::Sld | Self::Json | Self::Html => Detail::Lines,
            Self::Elf if options.debug => Detail::Lines,
            Self::Elf
            | Self::Map
            | Self::Sym
            | Self::Vice
            | Self::BankSym
            | Self::Mlb
            | Self::Equ => Detail::Symbols,
            _ => Detail::Image,
        }
    }

    /// Whether it holds the program's bytes, and so is loaded or burnt rather than read.
    pub fn is_image(self) -> bool {
        self <= Self::Wav
    }

    /// For a format that only some machines load, the CPUs of those.
    pub(crate) fn family(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Mzt | Self::T88 => Some(&[]),
            Self::Tap | Self::Sna | Self::Sms => Some(&["z80", "8080"]),
            Self::Gb => Some(&["sm83"]),
            Self::Nes | Self::Prg | Self::Crt => Some(&["6502"]),
            _ => None,
        }
    }

    /// The crate that can make it.
    pub fn renderer(self) -> Renderer {
        match self {
            Self::Wav | Self::Html => Renderer::Toolbox,
            Self::Depfile => Renderer::Build,
            _ => Renderer::Assembler,
        }
    }
}

/// The crate that makes an [`Output`]. All outputs are in one list, since settings and file names
/// choose among them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Renderer {
    /// This one, in [`render`].
    Assembler,
    /// `romsmith-toolbox`, whose `render` also makes all that [`render`] does.
    Toolbox,
    /// `romsmith-build`, since it takes a whole build and not just an assembly.
    Build,
}

impl FromStr for Output {
    type Err = ParseError;

    fn from_str(word: &str) -> Result<Self, ParseError> {
        let spelt = |it: &Self| it.spellings().iter().any(|name| name.eq_ignore_ascii_case(word));
        Self::ALL.into_iter().find(spelt).ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            ParseError(match nearest(word, names) {
                Some(name) => format!("unknown output format `{word}`; did you mean `{name}`?"),
                None => format!("unknown output format `{word}`; use one of {}", names.join(", ")),
            })
        })
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a caller can choose about outputs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputOptions {
    /// The output's file name without its folder and extension.
    pub stem: String,
    /// The name on tape; by default `stem` in upper case.
    pub load_name: Option<String>,
    /// Puts DWARF line tables into the ELF.
    pub debug: bool,
    /// Also cuts the raw image into parts.
    pub split: Option<Split>,
    /// The machine that tape audio is for.
    pub wav_machine: WavMachine,
    /// Starts each pulse of tape audio low instead of high.
    pub wav_invert: bool,
}

impl OutputOptions {
    /// The default options for a file with this name, without its folder and extension.
    pub fn for_stem(stem: impl Into<String>) -> Self {
        Self { stem: stem.into(), ..Self::default() }
    }
}

/// A machine that tape audio can be made for, parsed from its name in any letter case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WavMachine {
    /// `mz700`: the Sharp MZ-700 and MZ-80K.
    #[default]
    Mz700,
    /// `pc8801`: the NEC PC-8801 at 1200 baud.
    Pc8801,
    /// `pc8801-600`: the same at 600 baud.
    Pc8801Slow,
    /// `pc8001`: the NEC PC-8001, whose tapes have 600 baud and no name.
    Pc8001,
}

impl FromStr for WavMachine {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        match name.to_ascii_lowercase().replace('-', "").as_str() {
            "mz700" | "mz80k" => Ok(Self::Mz700),
            "pc8801" => Ok(Self::Pc8801),
            "pc8801600" => Ok(Self::Pc8801Slow),
            "pc8001" => Ok(Self::Pc8001),
            _ => Err(ParseError(format!(
                "unknown machine `{name}`; use mz700, pc8801, pc8801-600 or pc8001"
            ))),
        }
    }
}

/// The contents of one output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rendered {
    /// The file itself.
    pub bytes: Vec<u8>,
    /// The further files that [`OutputOptions::split`] asks for.
    pub parts: Vec<Part>,
    /// Named warnings, which no [`WarningPolicy`](crate::diagnostic::WarningPolicy) has seen yet.
    pub warnings: Vec<Diagnostic>,
}

impl From<Vec<u8>> for Rendered {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }
}

/// Makes one output from an assembly that has the [`Output::detail`] for it.
///
/// Only [`Output::Lst`] means anything for an assembly with errors. An output whose
/// [`renderer`](Output::renderer) is another crate gives an error that names what to call.
pub fn render(
    output: Output,
    assembly: &Assembly,
    options: &OutputOptions,
) -> Result<Rendered, Diagnostic> {
    let name = options.load_name.clone().unwrap_or_else(|| options.stem.to_ascii_uppercase());
    let mut warnings = Vec::new();
    check_suits(output, assembly)?;
    let bytes = match output {
        Output::Bin | Output::Rom | Output::Elf if assembly.executable.is_some() => {
            own_executable(assembly, options)?
        }
        Output::Bin | Output::Rom => {
            let missing =
                assembly.length_for_machine() - (assembly.range().end - assembly.range().start);
            let mut raw = assembly.raw();
            raw.append(&mut assembly.fill_bytes().repeat(missing as usize));
            raw
        }
        _ if assembly.executable.is_some() && output.is_image() => {
            let message = format!("`{output}` cannot hold `{}` programs", assembly.cpu.name);
            return Err(Diagnostic::error(message).help("write it as `elf`"));
        }
        Output::Mzt => cassette::mzt(assembly, &name, &mut warnings)?,
        Output::T88 => cassette::t88(assembly, &name, &mut warnings)?,
        Output::Gb => format::gameboy::file(assembly).map_err(Diagnostic::error)?,
        Output::Tap | Output::Sna | Output::Sms | Output::Nes | Output::Prg | Output::Crt => {
            for_machine(output, assembly, &name, &mut warnings)?
        }
        Output::Elf => elf::executable(assembly, options.debug)?,
        Output::Hex => records::intel_hex(assembly)?,
        Output::Srec => records::s_records(assembly, &name)?,
        Output::Rim => paper_tape::rim(assembly)?,
        Output::BinTape => paper_tape::bin(assembly)?,
        Output::Zx0 => {
            format::compress(&assembly.raw(), &mut |_| true).map_err(Diagnostic::error)?
        }
        Output::Lst => listing::render(assembly)?,
        Output::Sym => symbols::plain(assembly),
        Output::Vice => symbols::vice(assembly),
        Output::BankSym => symbols::banked(assembly),
        Output::Mlb => mlb::render(assembly)?,
        Output::Sld => sld::render(assembly)?,
        Output::Equ => symbols::equates(assembly),
        Output::Map => map::render(assembly),
        Output::Json => json::render(assembly),
        Output::Wav | Output::Html => return Err(made_by(output, "romsmith_toolbox::render")),
        Output::Depfile => return Err(made_by(output, "romsmith_build::Build")),
    };
    let parts = match options.split {
        Some(split) if matches!(output, Output::Bin | Output::Rom) => format::cut(&bytes, split)?,
        _ => Vec::new(),
    };
    Ok(Rendered { bytes, parts, warnings })
}

/// Refuses the format of another machine.
fn check_suits(output: Output, assembly: &Assembly) -> Result<(), Diagnostic> {
    let (Some(family), cpu) = (output.family(), &assembly.cpu) else { return Ok(()) };
    let is_other = !family.is_empty() && !family.iter().any(|it| cpu.runs(it));
    match &assembly.machine {
        Some(machine) if !machine.outputs.contains(&output) => {
            let own: Vec<String> = machine.outputs.iter().map(|it| format!("`{it}`")).collect();
            let message = format!("the machine `{}` cannot load `{output}`", machine.name);
            Err(Diagnostic::error(message).help(format!("write {}", listed(&own, "or"))))
        }
        _ if cpu.unit_bits != 8 && !family.is_empty()
            || is_other && crate::cpu::is_built_in(&cpu.name) =>
        {
            let message =
                format!("`{output}` is for the {}, and not for the `{}`", family[0], cpu.name);
            Err(Diagnostic::error(message))
        }
        _ => Ok(()),
    }
}

#[cfg(feature = "machines")]
fn for_machine(
    output: Output,
    assembly: &Assembly,
    name: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    use format::{commodore, master_system, nes, spectrum};
    match output {
        Output::Tap => spectrum::tape(assembly, cassette::tape_name(name, "CODE", warnings)),
        Output::Sna => spectrum::snapshot(assembly),
        Output::Sms => master_system::file(assembly).map_err(Diagnostic::error),
        Output::Nes => nes::file(assembly).map_err(Diagnostic::error),
        Output::Prg => commodore::program(assembly),
        _ => commodore::cartridge(assembly, name),
    }
}

#[cfg(not(feature = "machines"))]
fn for_machine(
    output: Output,
    _: &Assembly,
    _: &str,
    _: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    Err(Diagnostic::error(crate::diagnostic::left_out("format", output.name(), "machines")))
}

fn made_by(output: Output, maker: &str) -> Diagnostic {
    Diagnostic::error(format!("the `{output}` output is made by `{maker}`"))
}

/// The file that a CPU makes for itself, unless it would have to leave something out.
fn own_executable(assembly: &Assembly, options: &OutputOptions) -> Result<Vec<u8>, Diagnostic> {
    let refuse = |why| Err(Diagnostic::error(format!("`{}` programs {why}", assembly.cpu.name)));
    if options.debug {
        return refuse("hold no line tables, so `debug` cannot be set");
    }
    if assembly.entry_or_load() != assembly.range().start {
        return refuse("start at their first instruction, and can have no other entry");
    }
    Ok(assembly.raw())
}

impl FromStr for Split {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut split = Self { size: None, lanes: None };
        for item in text.to_ascii_lowercase().split(',') {
            let (key, value) = item.split_once('=').unwrap_or(("size", item));
            let slot = match key.trim() {
                "size" => Some(&mut split.size),
                "lanes" => Some(&mut split.lanes),
                _ => None,
            };
            match (slot, parse_size(value)) {
                (Some(slot @ None), Some(count)) => *slot = Some(count),
                _ => {
                    let forms = "a size such as `8K` or `0x2000`, `lanes=2`, or `lanes=2,8K`";
                    return Err(ParseError(format!(
                        "`{text}` is no way to split an image; give {forms}"
                    )));
                }
            }
        }
        Ok(split)
    }
}

/// Reads a size above zero: a number in any notation, or one that ends in `K` or `M`.
pub fn parse_size(text: &str) -> Option<NonZeroUsize> {
    let text = &text.trim().to_ascii_lowercase();
    let suffixes = [("kib", 10), ("kb", 10), ("k", 10), ("mib", 20), ("mb", 20), ("m", 20)];
    let scaled = suffixes.iter().find_map(|&(end, shift)| Some((text.strip_suffix(end)?, shift)));
    let (digits, shift) = scaled.unwrap_or((text, 0));
    let number = usize::try_from(parse_number(digits.trim_end())?).ok()?;
    NonZeroUsize::new(number.checked_mul(1 << shift)?)
}
