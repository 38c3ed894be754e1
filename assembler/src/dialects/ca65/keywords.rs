//! Every word that starts with a dot, and what it does.

use super::data::Item;
use super::declarations::{self, link};
use super::expression::Part;
use super::features::{self, switch};
use super::functions::{self, are_alike, is_constant, is_defined, is_used, part, token_count};
use super::processor::{self, Cpu, select, set_width};
use super::study::Size;
use super::symbols::Linkage;
use super::{Assembler, Kind, blocks, conditions, data, files, macros, names, rewrites, segments};
use crate::extension::units::*;

type Read<T> = fn(&mut Assembler) -> Result<T>;

/// Unless it says otherwise, a function is called when its keyword has been passed.
pub enum Role {
    Directive(Read<()>),
    /// A directive that can be a member of a structure too, and what reads the size of that.
    Member(Read<()>, Read<i64>),
    Data(Item),
    If(Read<bool>),
    /// It has no parentheses.
    Value(fn(&Assembler) -> i64),
    /// It gives a number, or else applies an operator to the terms that it reads.
    Function(Read<i64>),
    Operator(Read<()>),
    /// See [`rewrites`].
    Rewrite(Read<()>),
    /// It is a kind of token of its own.
    Mark(Kind),
    /// With the reason.
    Refused(&'static str),
}

use Role::*;

const ZERO_PAGE: Option<Size> = Some(Size::ZeroPage);

#[rustfmt::skip]
pub static KEYWORDS: &[(&str, Role)] = &[
    // Data
    (".byte .byt", Data(Item::Byte)),
    (".literal", Data(Item::Literal)),
    (".word", Data(Item::Wide(2))),
    (".faraddr", Data(Item::Wide(3))),
    (".dword", Data(Item::Wide(4))),
    (".addr", Data(Item::Address)),
    (".dbyt", Data(Item::HighFirst)),
    (".lobytes", Data(Item::Part(Part::Low))),
    (".hibytes", Data(Item::Part(Part::High))),
    (".bankbytes", Data(Item::Part(Part::BankByte))),
    (".asciiz", Directive(data::asciiz)),
    (".res", Member(data::reserve, |a| a.constant_in(1, 0xFF_FFFF, "a number of bytes"))),
    (".tag", Member(data::tag, |a| blocks::tag(a).and_then(|size| blocks::times(a, size)))),
    (".align", Directive(data::align)),
    (".charmap", Directive(data::charmap)),
    (".pushcharmap", Directive(data::push_charmap)),
    (".popcharmap", Directive(data::pop_charmap)),
    // Files
    (".include", Directive(files::include)),
    (".incbin", Directive(files::include_binary)),
    (".macpack", Directive(files::macro_pack)),
    (".end", Directive(|a| a.skip_line().and_then(|()| a.end_line()).map(|()| a.leave_all()))),
    // Segments
    (".segment", Directive(segments::segment)),
    (".code", Directive(|a| segments::open(a, "CODE", None))),
    (".rodata", Directive(|a| segments::open(a, "RODATA", None))),
    (".data", Directive(|a| segments::open(a, "DATA", None))),
    (".bss", Directive(|a| segments::open(a, "BSS", None))),
    (".zeropage", Directive(|a| segments::open(a, "ZEROPAGE", None))),
    (".null", Directive(|a| segments::open(a, "NULL", None))),
    (".pushseg", Directive(segments::push)),
    (".popseg", Directive(segments::pop)),
    (".org", Member(segments::org, blocks::move_to)),
    (".reloc", Directive(|a| { a.unit.origin = None; Ok(()) })),
    // Scopes and symbols
    (".proc", Directive(declarations::proc)),
    (".endproc", Directive(|a| declarations::end_scope(a, true))),
    (".scope", Directive(declarations::scope)),
    (".endscope", Directive(|a| declarations::end_scope(a, false))),
    (".struct", Member(|a| blocks::begin(a, Kind::EndStruct).map(drop), |a| blocks::begin(a, Kind::EndStruct))),
    (".union", Member(|a| blocks::begin(a, Kind::EndUnion).map(drop), |a| blocks::begin(a, Kind::EndUnion))),
    (".enum", Directive(|a| blocks::begin(a, Kind::EndEnum).map(drop))),
    (".endstruct", Mark(Kind::EndStruct)),
    (".endunion", Mark(Kind::EndUnion)),
    (".endenum", Mark(Kind::EndEnum)),
    (".set", Mark(Kind::Set)),
    (".export", Directive(|a| link(a, Linkage::Export, None))),
    (".exportzp", Directive(|a| link(a, Linkage::Export, ZERO_PAGE))),
    (".import", Directive(|a| link(a, Linkage::Import, None))),
    (".importzp", Directive(|a| link(a, Linkage::Import, ZERO_PAGE))),
    (".global", Directive(|a| link(a, Linkage::Global, None))),
    (".globalzp", Directive(|a| link(a, Linkage::Global, ZERO_PAGE))),
    (".forceimport", Directive(declarations::force_import)),
    (".autoimport", Directive(|a| switch(a).map(|it| a.symbols.auto_imports = it))),
    (".refto .referto", Directive(|a| names::reference(a).map(drop))),
    // Macros
    (".macro .mac", Directive(macros::record_macro)),
    (".endmacro .endmac", Mark(Kind::EndMacro)),
    (".exitmacro .exitmac", Directive(macros::exit)),
    (".delmacro .delmac", Directive(macros::delete)),
    (".local", Mark(Kind::Local)),
    (".paramcount", Mark(Kind::ParamCount)),
    (".define", Mark(Kind::Define)),
    (".undefine .undef", Mark(Kind::Undefine)),
    (".repeat", Mark(Kind::Repeat)),
    (".endrepeat .endrep", Mark(Kind::EndRepeat)),
    (".concat", Rewrite(rewrites::concat)),
    (".sprintf", Rewrite(rewrites::sprintf)),
    (".string", Rewrite(rewrites::string)),
    (".ident", Rewrite(rewrites::ident)),
    (".left", Rewrite(rewrites::left)),
    (".mid", Rewrite(rewrites::mid)),
    (".right", Rewrite(rewrites::right)),
    // Conditionals
    (".if", If(|a| Ok(a.constant()? != 0))),
    (".ifblank", If(conditions::is_blank)),
    (".ifnblank", If(|a| Ok(!conditions::is_blank(a)?))),
    (".ifconst", If(is_constant)),
    (".ifnconst", If(|a| Ok(!is_constant(a)?))),
    (".ifdef", If(is_defined)),
    (".ifndef", If(|a| Ok(!is_defined(a)?))),
    (".ifref", If(is_used)),
    (".ifnref", If(|a| Ok(!is_used(a)?))),
    (".ifp02", If(|a| Ok(a.processor.cpu == Cpu::Nmos))),
    (".ifp02x", If(|a| Ok(a.processor.cpu == Cpu::Undocumented))),
    (".ifpsc02", If(|a| Ok(a.processor.cpu == Cpu::Cmos))),
    (".ifpc02", If(|a| Ok(a.processor.cpu == Cpu::Rockwell))),
    (".ifpwc02", If(|a| Ok(a.processor.cpu == Cpu::Western))),
    (".ifp816", If(|a| Ok(a.processor.cpu == Cpu::Wide))),
    (".ifp4510 .ifp45gs02 .ifp6280 .ifpce02 .ifpdtv .ifpm740 .ifpsweet16", If(|_| Ok(false))),
    (".elseif", Mark(Kind::ElseIf)),
    (".else", Mark(Kind::Else)),
    (".endif", Mark(Kind::EndIf)),
    // CPUs
    (".setcpu", Directive(processor::select_named)),
    (".p02", Directive(|a| select(a, Cpu::Nmos))),
    (".p02x", Directive(|a| select(a, Cpu::Undocumented))),
    (".psc02", Directive(|a| select(a, Cpu::Cmos))),
    (".pc02", Directive(|a| select(a, Cpu::Rockwell))),
    (".pwc02", Directive(|a| select(a, Cpu::Western))),
    (".p816", Directive(|a| select(a, Cpu::Wide))),
    (".pushcpu", Directive(processor::push)),
    (".popcpu", Directive(processor::pop)),
    (".a8", Directive(|a| set_width(a, 0, false))),
    (".a16", Directive(|a| set_width(a, 0, true))),
    (".i8", Directive(|a| set_width(a, 1, false))),
    (".i16", Directive(|a| set_width(a, 1, true))),
    (".smart", Directive(|a| switch(a).map(|it| a.processor.is_smart = it))),
    // Messages and switches
    (".assert", Directive(assert)),
    (".out", Directive(|a| say(a, Severity::Info))),
    (".warning", Directive(|a| say(a, Severity::Warning))),
    (".error", Directive(|a| say(a, Severity::Error))),
    (".fatal", Directive(|a| Err(Fault::fatal(a.unit.statement, a.string()?)))),
    (".feature", Directive(features::feature)),
    (".linecont", Directive(|a| switch(a).map(|it| a.lexicon.features.line_continuations = it))),
    (".localchar", Directive(cheap_mark)),
    (".case", Directive(|a| switch(a).map(|it| a.lexicon.ignores_case = !it))),
    // These concern only ca65's own listings and object files.
    (".list .listbytes .pagelength .pagelen .debuginfo .dbg .fileopt .fopt", Directive(|a| a.skip_line())),
    // Operators and functions
    (".mod", Mark(Kind::Modulo)),
    (".bitand", Mark(Kind::Ampersand)),
    (".bitor", Mark(Kind::Bar)),
    (".bitxor", Mark(Kind::Caret)),
    (".bitnot", Mark(Kind::Tilde)),
    (".shl", Mark(Kind::ShiftLeft)),
    (".shr", Mark(Kind::ShiftRight)),
    (".and", Mark(Kind::Both)),
    (".or", Mark(Kind::Either)),
    (".xor", Mark(Kind::OnlyOne)),
    (".not", Mark(Kind::Not)),
    (".lobyte", Operator(|a| part(a, Part::Low))),
    (".hibyte", Operator(|a| part(a, Part::High))),
    (".bankbyte", Operator(|a| part(a, Part::BankByte))),
    (".loword", Operator(|a| part(a, Part::LowWord))),
    (".hiword", Operator(|a| part(a, Part::HighWord))),
    (".bank", Operator(functions::bank)),
    (".min", Operator(|a| functions::extreme(a, Binary::Least))),
    (".max", Operator(|a| functions::extreme(a, Binary::Greatest))),
    (".const", Function(|a| is_constant(a).map(i64::from))),
    (".defined .def", Function(|a| is_defined(a).map(i64::from))),
    (".referenced .ref", Function(|a| is_used(a).map(i64::from))),
    (".definedmacro", Function(|a| functions::is_macro(a).map(i64::from))),
    (".ismnemonic .ismnem", Function(|a| functions::is_mnemonic(a).map(i64::from))),
    (".capability .cap", Function(processor::capability)),
    (".addrsize", Function(functions::address_size)),
    (".sizeof", Function(functions::size_of)),
    (".strlen", Function(functions::string_length)),
    (".strat", Function(functions::string_at)),
    (".tcount", Function(token_count)),
    (".blank", Function(|a| Ok((token_count(a)? == 0).into()))),
    (".match", Function(|a| are_alike(a, false))),
    (".xmatch", Function(|a| are_alike(a, true))),
    (".asize", Value(|a| a.processor.bits(0))),
    (".isize", Value(|a| a.processor.bits(1))),
    (".cpu", Value(|a| a.processor.instruction_sets())),
    (".time", Value(|a| a.unit.options.timestamp)),
    // What ca65 2.19 gives.
    (".version", Value(|_| 0x320)),

    (".constructor .destructor .interruptor .condes", Refused("the linker builds no tables of routines")),
    (".p4510 .p45gs02 .p6280 .pce02 .pdtv .pm740 .psweet16", Refused("there is no table for that CPU")),
];

fn say(a: &mut Assembler, severity: Severity) -> Result<()> {
    let message = a.string()?;
    a.skip_line()?;
    a.end_line()?;
    a.unit.assert(Amount::Known(0), severity, message);
    Ok(())
}

fn assert(a: &mut Assembler) -> Result<()> {
    let start = a.expression()?.start;
    let condition = a.amount(start);
    a.expect(Kind::Comma, "`,`")?;
    let (warning, error) = (Severity::Warning, Severity::Error);
    let severity = a.choice(&[
        ("error", error),
        ("warning", warning),
        ("lderror", error),
        ("ldwarning", warning),
        ("warn", warning),
        ("ldwarn", warning),
    ])?;
    let message = if a.eat(Kind::Comma)? { a.string()? } else { "the assertion fails".into() };
    a.end_line()?;
    a.unit.assert(condition, severity, message);
    Ok(())
}

fn cheap_mark(a: &mut Assembler) -> Result<()> {
    let is_mark = a.token.is(Kind::Character) && matches!(a.token.value as u8, b'@' | b'?');
    ensure!(is_mark, a.expected("`'@'` or `'?'`"));
    a.lexicon.cheap_mark = a.take()?.value as u8;
    Ok(())
}
