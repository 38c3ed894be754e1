//! The reserved words, which ignore letter case.

use super::memory::Memory;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Keyword {
    #[default]
    None,
    /// By the name that the CPU knows it by.
    Mnemonic(crate::extension::units::Name, Mnemonic),
    Register(Register),
    Memory(Memory),
    Function(Function),
    Directive(Directive),
}

/// What a mnemonic says of the width of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mnemonic {
    /// A byte, unless the other operands say otherwise.
    Plain,
    Jump,
    /// A byte, which is an offset if it is added to a pair.
    Add,
    /// The CPU checks it.
    Checked,
}

pub const MNEMONICS: [(&str, Mnemonic); 4] = [
    (
        "adc and ccf cp cpl daa dec di ei halt inc ld ldi ldd nop or pop push ret reti rl rla \
         rlc rlca rr rra rrc rrca sbc scf sla sra srl stop sub swap xor",
        Mnemonic::Plain,
    ),
    ("add", Mnemonic::Add),
    ("call jp jr", Mnemonic::Jump),
    ("bit res set rst ldh", Mnemonic::Checked),
];

/// Declares an enum of words, and `ALL`, which has each in lower case.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident: $($word:literal $variant:ident),+ $(,)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum $name { $($variant),+ }

        impl $name {
            pub const ALL: &[(&str, Self)] = &[$(($word, Self::$variant)),+];
        }
    };
}
pub(super) use words;

words! {
    /// Conditions are among them, since `c` is both.
    Register: "a" A, "b" B, "c" C, "d" D, "e" E, "h" H, "l" L, "af" Af, "bc" Bc, "de" De, "hl" Hl,
    "sp" Sp, "hli" Hli, "hld" Hld, "nz" Nz, "z" Z, "nc" Nc,
}

words! {
    Function: "high" High, "low" Low, "bitwidth" Bitwidth, "tzcount" Tzcount, "isconst" Isconst,
    "bank" Bank, "sizeof" Sizeof, "startof" Startof,
    "round" Round, "ceil" Ceil, "floor" Floor, "div" Div, "mul" Mul, "fmod" Fmod, "pow" Pow,
    "log" Log, "sin" Sin, "cos" Cos, "tan" Tan, "asin" Asin, "acos" Acos, "atan" Atan,
    "atan2" Atan2,
    "bytelen" Bytelen, "readfile" Readfile, "strbyte" Strbyte, "strcat" Strcat, "strcmp" Strcmp,
    "strfind" Strfind, "strfmt" Strfmt, "strin" Strin, "strlen" Strlen, "strlwr" Strlwr,
    "strrfind" Strrfind, "strrin" Strrin, "strrpl" Strrpl, "strslice" Strslice, "strsub" Strsub,
    "strupr" Strupr,
    "strchar" Strchar, "charcmp" Charcmp, "charlen" Charlen, "charsize" Charsize,
    "charsub" Charsub, "charval" Charval, "incharmap" Incharmap, "revchar" Revchar,
}

words! {
    /// Directives, and the words within them.
    Directive: "db" Db, "dw" Dw, "dl" Dl, "ds" Ds, "incbin" Incbin, "include" Include,
    "def" Def, "redef" Redef, "equ" Equ, "equs" Equs, "rb" Rb, "rw" Rw, "rsset" Rsset,
    "rsreset" Rsreset, "purge" Purge, "export" Export,
    "if" If, "elif" Elif, "else" Else, "endc" Endc, "macro" Macro, "endm" Endm, "shift" Shift,
    "rept" Rept, "for" For, "endr" Endr, "break" Break,
    "section" Section, "endsection" Endsection, "fragment" Fragment, "align" Align, "load" Load,
    "endl" Endl, "union" Union, "nextu" Nextu, "endu" Endu, "pushs" Pushs, "pops" Pops,
    "charmap" Charmap, "newcharmap" Newcharmap, "setcharmap" Setcharmap, "pushc" Pushc,
    "popc" Popc, "opt" Opt, "pusho" Pusho, "popo" Popo,
    "print" Print, "println" Println, "fail" Fail, "warn" Warn, "fatal" Fatal, "assert" Assert,
    "static_assert" StaticAssert,
}
