//! The CPU in force: its mnemonics, and the widths of the 65816's registers.

use super::Assembler;
use super::features::no_such;
use crate::extension::units::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Cpu {
    /// It has no instructions, so macros may have any name.
    None,
    #[default]
    Nmos,
    Undocumented,
    Cmos,
    Rockwell,
    Western,
    Wide,
}

/// Each with its name and its value of `.cpu`, whose highest bit is its own.
const CPUS: [(Cpu, &str, i64); 7] = [
    (Cpu::None, "none", 0x01),
    (Cpu::Nmos, "6502", 0x02),
    (Cpu::Undocumented, "6502X", 0x06),
    (Cpu::Cmos, "65SC02", 0x0A),
    (Cpu::Rockwell, "65C02", 0x1A),
    (Cpu::Western, "W65C02", 0x101A),
    (Cpu::Wide, "65816", 0x3A),
];

const REFUSED: [&str; 7] = ["4510", "45gs02", "6502dtv", "65ce02", "huc6280", "m740", "sweet16"];

/// What an instruction needs beyond its table.
#[derive(Clone, Copy)]
pub enum Habit {
    None,
    BitBranch,
    BlockMove,
    Return,
    /// `rep` widens registers, and `sep` narrows them.
    SetsWidths(bool),
}

#[derive(Clone, Copy)]
pub struct Mnemonic {
    pub name: Name,
    pub habit: Habit,
    /// A bit for each form that has been asked for, and one for each that it has.
    pub asked: u16,
    pub forms: u16,
}

#[derive(Clone, Default)]
pub struct Processor {
    pub cpu: Cpu,
    pushed: Vec<Cpu>,
    /// By CPU and name: 0 until it has been looked up, 1 for no mnemonic, or 2 more than an index.
    indexes: [Vec<u16>; CPUS.len()],
    pub mnemonics: Vec<Mnemonic>,
    /// By letter, the code in a shape of the word that it is.
    pub words: [u16; 26],
    pub is_smart: bool,
    /// Whether the accumulator and the index registers have 16 bits.
    pub widths: [bool; 2],
    /// The widths that the table has been told, which its cycle counts depend on.
    pub told_widths: Option<[bool; 2]>,
    /// How far `*` is into the instruction that is being read.
    pub emitted: i64,
    /// The operands whose bank was left out before their size was known.
    pub near_operands: Vec<(List, Span)>,
}

impl Processor {
    #[inline(always)]
    pub fn is_65816(&self) -> bool {
        matches!(self.cpu, Cpu::Wide)
    }

    /// `.cpu`
    pub fn instruction_sets(&self) -> i64 {
        CPUS[self.cpu as usize].2
    }

    /// `.asize` or `.isize`
    pub fn bits(&self, register: usize) -> i64 {
        if self.is_65816() && self.widths[register] { 16 } else { 8 }
    }
}

impl Cpu {
    pub fn named(name: &str) -> Result<Self, String> {
        ensure!(!is_refused(name), format!("the CPU `{name}` is not supported"));
        let found = CPUS.iter().find(|it| it.1.eq_ignore_ascii_case(name));
        found.map(|it| it.0).ok_or_else(|| no_such("CPU in ca65 called", name, CPUS.map(|it| it.1)))
    }

    /// The name of its table. ca65 2.19 gives the 65C02 all of WDC's instructions.
    fn table(self) -> &'static str {
        CPUS[if self == Self::Western { Self::Rockwell } else { self } as usize].1
    }
}

fn is_refused(name: &str) -> bool {
    REFUSED.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// The value of a name such as `CPU_65C02` or `CPU_ISET_65C02`, which versions after 2.19 define
/// themselves. Here it counts only if the source leaves the name undefined.
pub fn constant(name: &str) -> Option<i64> {
    let name = name.strip_prefix("CPU_")?;
    let set = name.strip_prefix("ISET_");
    let Some(&(_, _, sets)) =
        CPUS.iter().find(|it| it.1.to_ascii_uppercase() == set.unwrap_or(name))
    else {
        // No CPU that can be chosen has this bit.
        return is_refused(set.unwrap_or(name)).then_some(0x8000);
    };
    Some(if set.is_some() { 1 << sets.ilog2() } else { sets })
}

pub fn select(a: &mut Assembler, cpu: Cpu) -> Result<()> {
    a.unit.spend(64)?;
    (a.processor.cpu, a.lexicon.has_stack_register) = (cpu, cpu == Cpu::Wide);
    if cpu != Cpu::None {
        let loaded = a.unit.load_cpu(cpu.table());
        a.unit.cpu = loaded.map_err(|mut why| Fault::from(a.unit.statement, why.swap_remove(0)))?;
        for word in ["a", "f", "s", "x", "y", "z"] {
            a.processor.words[(word.as_bytes()[0] - b'a') as usize] =
                a.unit.word(word).unwrap_or(0);
        }
    }
    Ok(())
}

/// `.setcpu`
pub fn select_named(a: &mut Assembler) -> Result<()> {
    let (span, name) = (a.token.span(), a.string()?);
    select(a, Cpu::named(&name).map_err(|why| Fault::fatal(span, why))?)
}

pub fn push(a: &mut Assembler) -> Result<()> {
    a.processor.pushed.push(a.processor.cpu);
    Ok(())
}

pub fn pop(a: &mut Assembler) -> Result<()> {
    let cpu = a
        .processor
        .pushed
        .pop()
        .ok_or_else(|| a.unit.fault("`.popcpu` has no `.pushcpu` before it"))?;
    select(a, cpu)
}

/// `.a8`, `.a16`, `.i8` or `.i16`
pub fn set_width(a: &mut Assembler, register: usize, is_wide: bool) -> Result<()> {
    ensure!(a.processor.is_65816(), a.unit.fault("only the 65816 has registers of two widths"));
    a.processor.widths[register] = is_wide;
    Ok(())
}

/// `.capability`. Of the CPUs that can be chosen, the 65SC02 and those after it have every one.
pub fn capability(a: &mut Assembler) -> Result<i64> {
    #[rustfmt::skip]
    const ALL: [&str; 6] = [
        "CPU_HAS_BITIMM", "CPU_HAS_BRA8", "CPU_HAS_INA", "CPU_HAS_PUSHXY", "CPU_HAS_STZ", "CPU_HAS_ZPIND",
    ];
    a.list(|a| a.choice(&ALL.map(|it| (it, ()))))?;
    Ok((a.processor.cpu as u8 >= Cpu::Cmos as u8).into())
}

/// The index of the mnemonic that a name is, if it is one.
#[inline(always)]
pub fn mnemonic(a: &mut Assembler, name: Name) -> Option<usize> {
    let indexes = a.processor.indexes[a.processor.cpu as usize].as_slice();
    let known = if (name.0 as usize) < indexes.len() { indexes[name.0 as usize] } else { 0 };
    match if known == 0 { look_up(a, name) } else { known } {
        1 => None,
        index => Some(index as usize - 2),
    }
}

#[inline(never)]
fn look_up(a: &mut Assembler, name: Name) -> u16 {
    let (names, processor) = (&a.unit.object.names, &mut a.processor);
    let (word, mut index) = (names.text(names.folded(name)), 1);
    if processor.cpu != Cpu::None && is_known(&a.unit, word) {
        let habit = match word {
            _ if word.starts_with("bb") => Habit::BitBranch,
            _ if !processor.is_65816() => Habit::None,
            "mvn" | "mvp" => Habit::BlockMove,
            "rts" => Habit::Return,
            "rep" | "sep" => Habit::SetsWidths(word == "rep"),
            _ => Habit::None,
        };
        processor.mnemonics.push(Mnemonic {
            name: a.unit.mnemonic(word),
            habit,
            asked: 0,
            forms: 0,
        });
        index = processor.mnemonics.len() as u16 + 1;
    }
    *entry(&mut processor.indexes[processor.cpu as usize], name) = index;
    index
}

/// The directives of a table are no mnemonics here. Each is longer, or ends in a digit.
fn is_known(unit: &Unit, word: &str) -> bool {
    let is_shaped = match word.as_bytes() {
        [_, _, last] => last.is_ascii_alphabetic(),
        [_, _, _, last] => last.is_ascii_digit(),
        _ => false,
    };
    is_shaped && unit.knows(word)
}

/// The name of a CPU that has this mnemonic.
pub fn having(a: &mut Assembler, word: &str) -> Option<&'static str> {
    let (before, word) = (a.unit.cpu, word.to_ascii_lowercase());
    let found = CPUS[1..].iter().find(|it| {
        a.unit.cpu = a.unit.load_cpu(it.0.table()).unwrap_or(before);
        is_known(&a.unit, &word)
    });
    a.unit.cpu = before;
    found.map(|it| it.1)
}
