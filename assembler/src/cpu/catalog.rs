//! Finds a CPU by its name or its file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "fsh")]
use super::fsh::Fsh;
#[cfg(feature = "im6100")]
use super::im6100::{Im6100, Model};
use super::table::Table;
use super::{Cpu, Piece};
use crate::Error;
use crate::diagnostic::{Diagnostic, left_out, nearest};
use crate::source::{Encoding, Loader, MemoryFiles};

struct BuiltIn {
    /// Its name, then the others that it answers to.
    names: &'static [&'static str],
    /// CPUs of one family are sisters.
    family: &'static str,
    summary: &'static str,
    core: Implementation,
}

enum Implementation {
    /// The text of a `.cpu` table.
    Table(&'static str),
    /// A core in Rust, which can be made only if its Cargo feature is on.
    Rust { feature: &'static str, make: Option<Make> },
}

/// Makes the core, given the tags of the syntax.
type Make = fn(&[&str]) -> Box<dyn Cpu>;

macro_rules! rust {
    ($feature:literal, $make:expr) => {
        Implementation::Rust {
            feature: $feature,
            #[cfg(feature = $feature)]
            make: Some($make),
            #[cfg(not(feature = $feature))]
            make: None,
        }
    };
}

macro_rules! table {
    ($name:literal $($alias:literal)*, $family:literal, $summary:literal) => {
        BuiltIn {
            names: &[$name $(, $alias)*],
            family: $family,
            summary: $summary,
            core: Implementation::Table(include_str!(concat!("../../cpus/", $name, ".cpu"))),
        }
    };
}

#[rustfmt::skip]
const BUILT_IN: &[BuiltIn] = &[
    table!("z80" "z80undoc", "z80", "Zilog Z80, with its undocumented instructions"),
    table!("r800", "z80", "ASCII R800 (MSX turbo R)"),
    table!("z180" "hd64180" "64180", "z80", "Zilog Z180, Hitachi HD64180"),
    table!("sm83" "gbz80" "gb_z80" "lr35902", "z80", "Sharp SM83 (Game Boy)"),
    table!("8080" "i8080", "8080", "Intel 8080"),
    table!("8085" "i8085" "8085undoc", "8080", "Intel 8085, with its undocumented instructions"),
    table!("8008" "i8008" "8008new", "8080", "Intel 8008, in both sets of mnemonics"),
    table!("8048" "i8048" "8035" "8039" "8040" "8049" "8050" "8748" "8749" "80c39" "80c48", "8048", "Intel 8048 (MCS-48)"),
    table!("1802" "cdp1802", "1802", "RCA CDP1802"),
    table!("2650" "s2650", "2650", "Signetics 2650"),
    table!("6502" "6507" "6510" "2a03", "6502", "MOS 6502"),
    table!("6502x" "6502undoc", "6502", "MOS 6502, with its stable undocumented instructions"),
    table!("65sc02", "6502", "CMOS 6502 without instructions on single bits"),
    table!("65c02" "w65c02" "w65c02s" "r65c02", "6502", "WDC and Rockwell 65C02"),
    table!("65816" "65c816" "w65c816", "6502", "WDC 65816"),
    table!("6800" "m6800" "6802" "6808", "6800", "Motorola 6800"),
    table!("6801" "6803", "6800", "Motorola 6801 and 6803"),
    table!("6809" "m6809", "6800", "Motorola 6809"),
    table!("6309" "h6309" "hd6309", "6800", "Hitachi 6309"),
    BuiltIn {
        names: &["im6100", "6100", "pdp8"], family: "pdp8", summary: "Intersil IM6100 (PDP-8)",
        core: rust!("im6100", |syntax_tags| Box::new(Im6100::new(Model::Im6100, syntax_tags))),
    },
    BuiltIn {
        names: &["hd6120", "6120"], family: "pdp8", summary: "Harris HD6120 (PDP-8 with fields and stacks)",
        core: rust!("im6100", |syntax_tags| Box::new(Im6100::new(Model::Hd6120, syntax_tags))),
    },
    BuiltIn {
        names: &["fsh"], family: "fsh", summary: "The full-stack-hello virtual machine",
        core: rust!("fsh", |_| Box::new(Fsh::new())),
    },
];

/// A CPU written in Rust. Each assembly gets a core of its own.
#[derive(Clone)]
pub struct Plugin {
    name: String,
    make: Arc<dyn Fn() -> Box<dyn Cpu> + Send + Sync>,
}

impl Plugin {
    /// Registers the CPU that `make` builds, under the name in its description.
    pub fn new<C: Cpu + 'static>(make: impl Fn() -> C + Send + Sync + 'static) -> Self {
        Self { name: make().description().name, make: Arc::new(move || Box::new(make())) }
    }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Plugin").field(&self.name).finish()
    }
}

/// The CPU that a setting or a directive asks for.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// A name in any letter case, or the path of a `.cpu` or `.axx` file.
    pub name: &'a str,
    /// The file whose directive names it, beside which a path is sought; nothing for a setting.
    pub named_in: Option<&'a Path>,
    /// The tags of a `.cpu` table that the source's syntax turns on: the syntax's name, and
    /// perhaps `long-if-ahead`.
    pub habits: &'a [&'a str],
    /// CPUs written in Rust, which beat built-in ones of the same name.
    pub plugins: &'a [Plugin],
}

/// The name and a short description of each built-in CPU whose Cargo feature is on.
pub fn built_in() -> Vec<(&'static str, &'static str)> {
    available().map(|it| (it.names[0], it.summary)).collect()
}

pub(crate) fn is_built_in(name: &str) -> bool {
    find(name).is_some()
}

/// The other names of a built-in CPU.
pub fn aliases(name: &str) -> &'static [&'static str] {
    find(name).map_or(&[], |it| &it.names[1..])
}

/// Makes the core that is asked for. A diagnostic without a place is about the request itself.
pub fn load(request: Request, loader: &mut Loader) -> Result<Box<dyn Cpu>, Error> {
    let name = request.name;
    if let Some(plugin) = request.plugins.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
        return Ok((plugin.make)());
    }
    let needs = |feature| Diagnostic::error(left_out("CPU", name, feature)).into();
    match find(name).map(|it| &it.core) {
        Some(Implementation::Rust { feature, make: None }) => Err(needs(feature)),
        Some(Implementation::Rust { make: Some(make), .. }) => Ok(make(request.habits)),
        #[cfg(feature = "axx")]
        None if has_extension(name, "axx") => Ok(super::axx::load(request, loader)?),
        #[cfg(not(feature = "axx"))]
        None if has_extension(name, "axx") => Err(needs("axx")),
        None if !has_extension(name, "cpu") => Err(unknown(name, request.plugins).into()),
        _ => Ok(Box::new(Table::load(request, loader)?)),
    }
}

/// The name of the syntax that is the default with a CPU, if it has one of its own.
pub(crate) fn own_syntax(name: &str) -> Option<&'static str> {
    let fsh = name.eq_ignore_ascii_case("fsh").then_some("fsh");
    fsh.or(has_extension(name, "axx").then_some("axx"))
}

/// The built-in relatives of the CPU `name` that have this mnemonic, with these operands if any
/// are given.
pub fn sisters(name: &str, mnemonic: &str, operands: Option<&[Piece]>) -> Vec<&'static str> {
    let Some(own) = find(name) else { return Vec::new() };
    let files = &mut MemoryFiles::default();
    let loader = &mut Loader::new(files, &[], Encoding::UTF_8, 0);
    let relatives = BUILT_IN.iter().filter(|it| it.family == own.family && it.names != own.names);
    let has_it = |&name: &&str| {
        let request = Request { name, named_in: None, habits: &[], plugins: &[] };
        load(request, loader).is_ok_and(|mut cpu| match operands {
            Some(operands) => cpu.select(mnemonic, operands).is_ok(),
            None => cpu.knows(mnemonic),
        })
    };
    relatives.map(|it| it.names[0]).filter(has_it).collect()
}

/// The name and the text of a built-in table.
pub(super) fn table_text(name: &str) -> Result<(&'static str, &'static str), Box<Diagnostic>> {
    match find(name) {
        Some(BuiltIn { names, core: Implementation::Table(text), .. }) => Ok((names[0], text)),
        None if !has_extension(name, "axx") => Err(Box::new(unknown(name, &[]))),
        _ => Err(Box::new(Diagnostic::error(format!("the CPU `{name}` has no `.cpu` table")))),
    }
}

pub(super) fn has_extension(name: &str, extension: &str) -> bool {
    Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn find(name: &str) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|cpu| cpu.names.iter().any(|it| it.eq_ignore_ascii_case(name)))
}

fn available() -> impl Iterator<Item = &'static BuiltIn> {
    BUILT_IN.iter().filter(|it| !matches!(it.core, Implementation::Rust { make: None, .. }))
}

fn unknown(name: &str, plugins: &[Plugin]) -> Diagnostic {
    let plugins = || plugins.iter().map(|it| it.name.as_str());
    let all_names = BUILT_IN.iter().flat_map(|it| it.names).copied();
    let help = match nearest(name, plugins().chain(all_names)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => {
            let names: Vec<&str> = plugins().chain(available().map(|it| it.names[0])).collect();
            format!("give the path of a `.cpu` or `.axx` file, or one of: {}", names.join(", "))
        }
    };
    Diagnostic::error(format!("unknown CPU `{name}`")).help(help)
}

#[cfg(doctest)]
#[allow(rustdoc::invalid_codeblock_attributes)]
#[doc = include_str!("../../../docs/add-a-cpu.md")]
struct PluginExample;
