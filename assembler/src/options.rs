//! What a caller can choose about one assembly.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::cpu::{LoadedCpu, Plugin};
use crate::diagnostic::{Diagnostic, WARNINGS, WarningPolicy, nearest};
use crate::format::gameboy;
use crate::image::Header;
use crate::source::Encoding;
use crate::syntax::Syntax;

/// The settings of one assembly. The default leaves every choice to the source.
///
/// ```
/// use romsmith::{Define, Detail, Options, assemble_text};
///
/// let mut options = Options::for_cpu("z80").with_detail(Detail::Lines);
/// options.defines.push(("PORT".into(), Define::Number(7)));
/// assert_eq!(assemble_text(" out (PORT),a", &options).into_result()?.raw(), [0xD3, 7]);
/// # Ok::<(), romsmith::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The name of a plug-in or a built-in CPU, or the path of a `.cpu` or `.axx` file.
    pub cpu: Option<String>,
    /// The name of a built-in machine, or the path of a `.machine` file.
    pub machine: Option<String>,
    /// Fields of the machine's header, each with its value as text.
    pub header: Vec<(String, String)>,
    /// CPUs written in Rust, which `cpu` and the `CPU` directive can name.
    pub plugins: Vec<Plugin>,
    /// The source syntax; by default the CPU's own, or else native.
    pub syntax: Option<Syntax>,
    /// The address of code before any `ORG`.
    pub org: u64,
    /// Whether that code lies at `org` even if that is 0 and the source has regions to find room in.
    pub has_org: bool,
    /// The units that the image has room for. It only decides what is reported as free.
    pub size: Option<u64>,
    /// The value of gaps and reserved space; by default the syntax's.
    pub fill: Option<u32>,
    /// The entry address, which beats one given in the source.
    pub entry: Option<Entry>,
    /// Folders searched, in order, after the folder of the file that names another.
    pub include: Vec<PathBuf>,
    /// The folder of each library. Sources, messages and outputs call a file in it `NAME/FILE`.
    pub libraries: BTreeMap<String, PathBuf>,
    /// Constants defined before the first line. A name may hold dots, as in `loader.start`.
    pub defines: Vec<(String, Define)>,
    /// The encoding of source files that have no byte order mark; by default UTF-8.
    pub encoding: Option<Encoding>,
    /// The encoding of strings in the image; by default the syntax's.
    pub charset: Option<Encoding>,
    /// Makes a `PROC` of each run of code that follows a label and defines local labels.
    pub auto_proc: bool,
    /// Which warnings are dropped, and which become errors.
    pub warnings: WarningPolicy,
    /// How much to record beside the image.
    pub detail: Detail,
    /// Seconds since 1970 for sources that read the date; by default 0, never the clock.
    pub timestamp: i64,
    /// Bounds on hostile or mistaken input.
    pub limits: Limits,
    /// What only the syntaxes that link units have.
    pub linking: Linking,
    /// The most threads that may read units at once, if there are to be fewer than cores.
    pub threads: Option<usize>,
    /// Once another thread sets this, the assembly ends as if it had passed the limit on work.
    pub stop: Option<Arc<AtomicBool>>,
}

/// The settings of `rgbds` and `ca65`, in which each source is a unit of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Linking {
    /// Files that each unit reads before its own text.
    pub prelude: Vec<PathBuf>,
    /// The link script of rgblink, or the configuration of ld65.
    pub script: Option<PathBuf>,
    /// rgbasm's `-Q`: the bits after the point of a fixed-point number, by default 16.
    pub fixed_point: Option<u8>,
    /// rgbasm's `-p`: the value of `DS` in ROM, by default 0.
    pub space_fill: Option<u8>,
    /// rgbasm's `-E`: every label is exported.
    pub export_all: bool,
    /// rgblink's `-t`: the ROM is one bank of 32 KiB.
    pub tiny_rom: bool,
    /// rgblink's `-x`: the same, and the file ends with its last section.
    pub trim: bool,
    /// rgblink's `-w`: the work RAM is one bank of 8 KiB.
    pub one_wram_bank: bool,
    /// rgblink's `-d`: the same, and the video RAM has one bank too.
    pub dmg: bool,
    /// Numbers that the linker exports.
    pub defines: Vec<(String, i64)>,
    /// The settings that single units have, by the paths of their sources.
    pub units: BTreeMap<PathBuf, UnitOptions>,
    /// Folders searched for binary files, in place of [`Options::include`]. Only `ca65` has them.
    pub binary_include: Vec<PathBuf>,
    /// The machine that ca65's `-t` names.
    pub target: Option<String>,
    /// What ca65's `--feature` turns on.
    pub features: Vec<String>,
}

/// What one unit has beyond the [`Options`] of all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitOptions {
    /// The CPU that it starts with.
    pub cpu: Option<String>,
    /// Further constants, which beat those of all units.
    pub defines: Vec<(String, Define)>,
}

impl Options {
    /// The default options for the named CPU.
    pub fn for_cpu(cpu: impl Into<String>) -> Self {
        Self { cpu: Some(cpu.into()), ..Self::default() }
    }

    /// Sets the source syntax.
    pub fn with_syntax(self, syntax: Syntax) -> Self {
        Self { syntax: Some(syntax), ..self }
    }

    /// Sets how much is recorded beside the image.
    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// The messages for settings that do not suit the CPUs that the source turned out to use, whose
    /// units have so many bits.
    pub(crate) fn unsuited(&self, cpus: &[LoadedCpu], bits: u32) -> Vec<Diagnostic> {
        let fill = self.fill.filter(|fill| bits < 32 && fill >> bits != 0);
        let fill = fill.map(|fill| {
            Diagnostic::error(format!(
                "`fill` is {fill} (${fill:X}), which does not fit in {bits} bits"
            ))
        });
        let of_cpus = cpus.iter().flat_map(|it| &it.description.warnings).map(String::as_str);
        let known = WARNINGS
            .iter()
            .map(|it| it.0)
            .chain([WarningPolicy::ALL])
            .map(|it| it as &str)
            .chain(of_cpus);
        let named = self.warnings.allow.iter().chain(&self.warnings.deny);
        // Only a warning: a manifest's default may name a warning of another image's CPU.
        let unknown = named
            .filter(|name| !known.clone().any(|it| it.eq_ignore_ascii_case(name)))
            .map(|name| {
                let unknown = Diagnostic::warning(
                    "unknown-warning",
                    format!("there is no warning called `{name}`"),
                );
                match nearest(name, known.clone()) {
                    Some(near) => unknown.help(format!("did you mean `{near}`?")),
                    None => unknown.note(format!(
                        "there are {}",
                        known.clone().collect::<Vec<_>>().join(", ")
                    )),
                }
            });
        // A machine checks its own fields. Without one, only `gb` has any.
        let has_gb = cpus.iter().any(|it| it.description.runs("sm83"));
        let field = Header::of(self).check_names(if has_gb { gameboy::FIELDS } else { &[] }).err();
        let field = field.filter(|_| self.machine.is_none()).map(Diagnostic::error);
        fill.into_iter().chain(field).chain(unknown).collect()
    }
}

/// Where a program starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// At this address.
    Address(u64),
    /// At the value of this symbol.
    Symbol(String),
}

/// The value of a constant that is defined from outside the source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Define {
    /// An integer.
    Number(i64),
    /// A string.
    Text(String),
    /// An integer, and how it was written. A syntax whose settings define text takes that.
    Written(i64, String),
    /// No value, as after `-D NAME`. That is 1, except in `ca65`, where it is 0.
    Bare,
}

/// How much an [`Assembly`](crate::image::Assembly) records. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// Segments and the entry address.
    Image,
    /// Symbols too.
    #[default]
    Symbols,
    /// A record of every statement too, for listings and debug information.
    Lines,
    /// Where each name is defined and used too, for an editor.
    References,
}

/// The limits that a real program could meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Steps of work over all passes. A simple statement costs about ten.
    pub work: u64,
    /// Bytes in the image, gaps included, and in any one file that is read.
    pub size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { work: 200_000_000, size: 64 << 20 }
    }
}
