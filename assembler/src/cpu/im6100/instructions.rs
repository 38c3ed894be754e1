//! The mnemonics, and the operands that each takes.

use super::Model;
use super::operate::{self, Group};
use super::reference::Reference;
use crate::cpu::Mismatch;
use crate::cpu::Piece::{self, Mark, Value, Word};

/// The words of operands, besides the mnemonics.
#[rustfmt::skip]
pub const KEYWORDS: [&str; 20] = [
    "i", "z", "l", "iz", "zi", "il", "li", "zl", "lz", "izl", "ilz", "zil", "zli", "liz", "lzi",
    "ib", "df", "nothing", "on", "off",
];

pub struct Instruction {
    pub name: &'static str,
    pub code: i64,
    pub class: Class,
    pub hd6120_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Reference,
    Operate(Group),
    Fixed(Mode),
    Iot,
    ChangeField,
    Assume,
    Panel,
    Ltorg,
}

/// The mode of the HD6120 in which a code has the meaning of its mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Any,
    Main,
    Panel,
}

/// What a statement does, as far as its shape tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Fixed(i64, Mode),
    Reference(Reference),
    Iot(i64),
    ChangeField(i64),
    AssumeField,
    AssumeNothing,
    Panel(bool),
    PlacePool,
}

const fn both(name: &'static str, code: i64, class: Class) -> Instruction {
    Instruction { name, code, class, hd6120_only: false }
}

const fn hd6120(name: &'static str, code: i64, class: Class) -> Instruction {
    Instruction { name, code, class, hd6120_only: true }
}

const GROUP_1: Class = Class::Operate(Group::One);
const GROUP_2: Class = Class::Operate(Group::Two);
const GROUP_3: Class = Class::Operate(Group::Three);
const FIXED: Class = Class::Fixed(Mode::Any);
const MAIN: Class = Class::Fixed(Mode::Main);
const PANEL: Class = Class::Fixed(Mode::Panel);

#[rustfmt::skip]
pub static INSTRUCTIONS: &[Instruction] = &[
    both("and", 0o0000, Class::Reference), both("tad", 0o1000, Class::Reference),
    both("isz", 0o2000, Class::Reference), both("dca", 0o3000, Class::Reference),
    both("jms", 0o4000, Class::Reference), both("jmp", 0o5000, Class::Reference),

    both("cla", 0o7200, Class::Operate(Group::Any)),
    both("nop", 0o7000, GROUP_1), both("cll", 0o7100, GROUP_1), both("cma", 0o7040, GROUP_1),
    both("cml", 0o7020, GROUP_1), both("iac", 0o7001, GROUP_1), both("rar", 0o7010, GROUP_1),
    both("ral", 0o7004, GROUP_1), both("rtr", 0o7012, GROUP_1), both("rtl", 0o7006, GROUP_1),
    both("bsw", 0o7002, GROUP_1), both("cia", 0o7041, GROUP_1), both("stl", 0o7120, GROUP_1),
    both("sta", 0o7240, GROUP_1), both("glk", 0o7204, GROUP_1), both("glt", 0o7204, GROUP_1),
    hd6120("r3l", 0o7014, GROUP_1),

    both("osr", 0o7404, GROUP_2), both("hlt", 0o7402, GROUP_2), both("las", 0o7604, GROUP_2),
    both("sma", 0o7500, GROUP_2), both("sza", 0o7440, GROUP_2), both("snl", 0o7420, GROUP_2),
    both("spa", 0o7510, GROUP_2), both("sna", 0o7450, GROUP_2), both("szl", 0o7430, GROUP_2),
    both("skp", 0o7410, GROUP_2),

    both("mqa", 0o7501, GROUP_3), both("mql", 0o7421, GROUP_3), both("swp", 0o7521, GROUP_3),
    both("cam", 0o7621, GROUP_3), both("acl", 0o7701, GROUP_3),

    both("iot", 0o6000, Class::Iot),
    both("skon", 0o6000, MAIN), both("ion", 0o6001, FIXED), both("iof", 0o6002, FIXED),
    both("srq", 0o6003, MAIN),  both("gtf", 0o6004, MAIN),  both("rtf", 0o6005, FIXED),
    both("sgt", 0o6006, FIXED), both("caf", 0o6007, FIXED),

    hd6120("cdf", 0o6201, Class::ChangeField), hd6120("cif", 0o6202, Class::ChangeField),
    hd6120("rdf", 0o6214, FIXED), hd6120("rif", 0o6224, FIXED),
    hd6120("rib", 0o6234, FIXED), hd6120("rmf", 0o6244, FIXED),

    hd6120("ppc1", 0o6205, FIXED), hd6120("pac1", 0o6215, FIXED), hd6120("rtn1", 0o6225, FIXED),
    hd6120("pop1", 0o6235, FIXED), hd6120("rsp1", 0o6207, FIXED), hd6120("lsp1", 0o6217, FIXED),
    hd6120("ppc2", 0o6245, FIXED), hd6120("pac2", 0o6255, FIXED), hd6120("rtn2", 0o6265, FIXED),
    hd6120("pop2", 0o6275, FIXED), hd6120("rsp2", 0o6227, FIXED), hd6120("lsp2", 0o6237, FIXED),

    hd6120("wsr", 0o6246, FIXED), hd6120("gcf", 0o6256, FIXED),
    hd6120("pr0", 0o6206, MAIN),  hd6120("pr1", 0o6216, MAIN),
    hd6120("pr2", 0o6226, MAIN),  hd6120("pr3", 0o6236, MAIN),
    hd6120("prs", 0o6000, PANEL), hd6120("pg0", 0o6003, PANEL), hd6120("pex", 0o6004, PANEL),
    hd6120("cpd", 0o6266, PANEL), hd6120("spd", 0o6276, PANEL),

    both("assume", 0, Class::Assume), both("panel", 0, Class::Panel), both("ltorg", 0, Class::Ltorg),
];

pub fn find(mnemonic: &str) -> Option<&'static Instruction> {
    INSTRUCTIONS.iter().find(|it| it.name == mnemonic)
}

impl Instruction {
    pub fn action(&self, operands: &[Piece], model: Model) -> Result<Action, Mismatch> {
        Ok(match (self.class, operands) {
            (Class::Reference, [flags @ .., Value]) => {
                Action::Reference(Reference::new(self, flags)?)
            }
            (Class::Operate(_), _) => {
                Action::Fixed(operate::combine(self, operands, model)?, Mode::Any)
            }
            (Class::Fixed(mode), []) => Action::Fixed(self.code, mode),
            (Class::Iot, [Value, Value] | [Value, Mark(','), Value]) => Action::Iot(self.code),
            (Class::ChangeField, [Value]) => Action::ChangeField(self.code),
            (Class::ChangeField, [Word(other @ ("cdf" | "cif")), Value]) if *other != self.name => {
                Action::ChangeField(0o6203)
            }
            (Class::Assume, [Word("ib"), Mark(':'), Value]) => Action::AssumeField,
            (Class::Assume, [Word("ib"), Mark(':'), Word("nothing")]) => Action::AssumeNothing,
            (Class::Assume, [Word("df"), ..]) => {
                let message = "the data field is never checked, so only `ib` can be assumed";
                return Err(Mismatch::Wrong(message.into()));
            }
            (Class::Panel, [Word(setting @ ("on" | "off"))]) => Action::Panel(*setting == "on"),
            (Class::Ltorg, []) => Action::PlacePool,
            _ => return Err(Mismatch::NoSuchForm),
        })
    }

    pub fn forms(&self) -> Vec<String> {
        let operands: &[&str] = match self.class {
            Class::Reference if self.stores() => &["[i] [z] address", "il value"],
            Class::Reference => &["[i] [z] address", "[i] l value"],
            Class::Operate(Group::Any) => &["[mnemonics of one operate group]"],
            Class::Operate(Group::One) => &["[mnemonics of operate group 1]"],
            Class::Operate(Group::Two) => &["[mnemonics of operate group 2]"],
            Class::Operate(Group::Three) => &["[mnemonics of operate group 3]"],
            Class::Fixed(_) | Class::Ltorg => &[""],
            Class::Iot => &["device function"],
            Class::ChangeField if self.name == "cdf" => &["[cif] field"],
            Class::ChangeField => &["[cdf] field"],
            Class::Assume => &["ib:field", "ib:nothing"],
            Class::Panel => &["on", "off"],
        };
        operands.iter().map(|it| format!("{} {it}", self.name).trim_end().into()).collect()
    }

    /// Whether it changes the word that it addresses.
    pub fn stores(&self) -> bool {
        matches!(self.name, "isz" | "dca")
    }

    pub fn jumps(&self) -> bool {
        matches!(self.name, "jms" | "jmp")
    }
}
