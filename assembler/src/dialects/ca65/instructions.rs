//! Reads an instruction's operands, and chooses its size.
//!
//! A *pattern* such as `(v),y` spells a shape: `v` is a value, and any other letter is a word. A
//! size is forced on the table with its prefix, so that the linker cannot choose another.

use super::expression::Part;
use super::processor::Habit;
use super::study::{Size, study};
use super::{Assembler, Kind};
use crate::extension::units::*;

/// The forms that a mnemonic is asked for. The first nine go by index register, then by size.
const FORMS: [&[u8]; 14] = [
    b"z:v", b"a:v", b"f:v", b"z:v,x", b"a:v,x", b"f:v,x", b"z:v,y", b"a:v,y", b"f:v,y", b"a:#v",
    b"x:#v", b"(v)", b"(v,x)", b"(v),y",
];
const WIDE_IMMEDIATE: usize = 9;
const INDIRECT: usize = 11;
const ZERO_PAGE: usize = 0;
const ABSOLUTE: usize = 1;
const FAR: usize = 2;

struct Operands {
    pattern: &'static [u8],
    values: [Amount; 2],
    count: usize,
}

impl Operands {
    #[inline(always)]
    fn none(pattern: &'static [u8]) -> Self {
        Self { pattern, values: [Amount::Known(0); 2], count: 0 }
    }

    #[inline(always)]
    fn one(pattern: &'static [u8], value: Amount) -> Self {
        Self { pattern, values: [value; 2], count: 1 }
    }
}

/// Assembles the instruction whose mnemonic is the token ahead, and has this index.
#[inline]
pub fn instruction(a: &mut Assembler, index: usize) -> Result<()> {
    let (word, mnemonic) = (a.take()?, a.processor.mnemonics.as_slice()[index]);
    let (first, mut name) = (a.token, mnemonic.name);
    let operands = match (first.kind, mnemonic.habit) {
        (Kind::Newline | Kind::End, _) => Operands::none(b""),
        (_, Habit::BlockMove) => block_move(a)?,
        (_, Habit::BitBranch) => bit_branch(a)?,
        (Kind::A, _) => a.next().map(|()| Operands::none(b"a"))?,
        (Kind::Hash, _) => immediate(a, index)?,
        (Kind::OpenBracket, _) => indirect(a)?,
        (Kind::Open, _) if !a.lexicon.features.bracket_as_indirect && takes_address(a, index) => {
            indirect(a)?
        }
        _ => direct(a, index)?,
    };
    ensure!(a.token.ends_line(), a.expected("the end of the line"));
    if a.processor.is_65816() {
        if matches!(mnemonic.habit, Habit::Return)
            && a.processor.is_smart
            && a.symbols.current().size == Size::Far
        {
            name = a.unit.mnemonic("rtl");
        }
        tell_widths(a)?;
    }
    set_shape(a, operands.pattern);
    let span = if first.ends_line() { word.span() } else { first.up_to(&a.token) };
    a.unit.instruction(name, &operands.values[..operands.count], span)
}

#[inline(always)]
fn set_shape(a: &mut Assembler, pattern: &[u8]) {
    a.unit.shape.begin();
    let mut at = 0;
    while at < pattern.len() {
        a.unit.shape.push(match pattern[at] {
            b'v' => Shape::VALUE,
            letter @ b'a'..=b'z' => a.processor.words[(letter - b'a') as usize],
            mark => mark as u16,
        });
        at += 1;
    }
}

/// Whether a mnemonic has one of the [`FORMS`].
#[inline(always)]
fn has(a: &mut Assembler, index: usize, form: usize) -> bool {
    if a.processor.mnemonics.as_slice()[index].asked >> form & 1 == 0 {
        ask(a, index, form);
    }
    a.processor.mnemonics.as_slice()[index].forms >> form & 1 != 0
}

#[inline(never)]
fn ask(a: &mut Assembler, index: usize, form: usize) {
    set_shape(a, FORMS[form]);
    let mnemonic = &mut a.processor.mnemonics[index];
    mnemonic.asked |= 1 << form;
    mnemonic.forms |= u16::from(a.unit.has_form(mnemonic.name)) << form;
}

/// Whether parentheses mean indirection. In a branch they only group.
fn takes_address(a: &mut Assembler, index: usize) -> bool {
    has(a, index, INDIRECT + 2)
        || [ABSOLUTE, FAR, INDIRECT].into_iter().any(|form| has(a, index, form))
}

#[inline]
fn immediate(a: &mut Assembler, index: usize) -> Result<Operands> {
    a.next()?;
    let (terms, mut pattern) = (a.expression()?, &b"#v"[..]);
    if a.processor.is_65816() {
        if let (Habit::SetsWidths(is_wide), true) =
            (a.processor.mnemonics[index].habit, a.processor.is_smart)
        {
            follow_widths(a, terms, is_wide)?;
        }
        let is_wide = |&it: &usize| a.processor.widths[it] && has(a, index, WIDE_IMMEDIATE + it);
        pattern = (0..2).find(is_wide).map_or(pattern, |it| FORMS[WIDE_IMMEDIATE + it]);
    }
    a.force_range(if pattern[0] == b'#' { 1 } else { 2 });
    Ok(Operands::one(pattern, a.amount(terms.start)))
}

/// Does what `.smart` does at a `rep` or a `sep`.
fn follow_widths(a: &mut Assembler, operand: List, is_wide: bool) -> Result<()> {
    let Some(bits) = study(a, operand)?.constant() else {
        let message = "`.smart` cannot follow this, since its value is not known on this line";
        a.unit.report(Fault::warning(a.unit.statement, "unknown-width", message));
        return Ok(());
    };
    for (width, bit) in a.processor.widths.iter_mut().zip([0x20, 0x10]) {
        *width = if bits & bit != 0 { is_wide } else { *width };
    }
    Ok(())
}

/// Lets the table count the cycles for the widths in force.
#[inline]
fn tell_widths(a: &mut Assembler) -> Result<()> {
    let widths = a.processor.widths;
    if a.unit.options.detail >= Detail::Lines
        && a.processor.told_widths.replace(widths) != Some(widths)
    {
        for (directives, is_wide) in [["m8", "m16"], ["x8", "x16"]].into_iter().zip(widths) {
            a.unit.declare(directives[usize::from(is_wide)]);
        }
    }
    Ok(())
}

/// `mvn` or `mvp`. An operand without a `#` is an address, whose bank is meant.
fn block_move(a: &mut Assembler) -> Result<Operands> {
    let bank = |a: &mut Assembler| -> Result<Amount> {
        let (is_bank, start) = (a.eat(Kind::Hash)?, a.expression()?.start);
        if !is_bank {
            a.part(Part::BankByte);
        }
        Ok(a.amount(start))
    };
    let from = bank(a)?;
    a.expect(Kind::Comma, "`,`")?;
    Ok(Operands { pattern: b"#v,#v", values: [from, bank(a)?], count: 2 })
}

/// `bbr0` to `bbs7`. ca65 emits each byte before it reads on, so `*` moves along.
fn bit_branch(a: &mut Assembler) -> Result<Operands> {
    let operand = |a: &mut Assembler, emitted| -> Result<Amount> {
        a.processor.emitted = emitted;
        let terms = a.expression();
        a.processor.emitted = 0;
        Ok(a.amount(terms?.start))
    };
    let address = operand(a, 1)?;
    a.expect(Kind::Comma, "`,`")?;
    Ok(Operands { pattern: b"v,v", values: [address, operand(a, 2)?], count: 2 })
}

fn indirect(a: &mut Assembler) -> Result<Operands> {
    let is_bracket = a.take()?.is(Kind::OpenBracket);
    let start = a.expression()?.start;
    let value = a.amount(start);
    let inner =
        if a.eat(Kind::Comma)? { Some(register(a, &[Kind::X, Kind::S], "`x`")?) } else { None };
    if is_bracket {
        a.expect(Kind::CloseBracket, "`]`")?
    } else {
        a.expect(Kind::Close, "`)`")?
    };
    let has_y = a.eat(Kind::Comma)? && register(a, &[Kind::Y], "`y`").map(|_| true)?;
    if !a.token.ends_line() && !is_bracket {
        let help = "an operand that starts with `(` is indirect; start a sum with `0+`";
        return Err(a.expected("the end of the line").help(help));
    }
    let pattern: &[u8] = match (is_bracket && !a.lexicon.features.bracket_as_indirect, inner, has_y)
    {
        (false, None, false) => b"(v)",
        (false, None, true) => b"(v),y",
        (false, Some(Kind::X), false) => b"(v,x)",
        (false, Some(Kind::S), true) => b"(v,s),y",
        (true, None, false) => b"[v]",
        (true, None, true) => b"[v],y",
        _ => return Err(a.unit.fault("no instruction has such an operand")),
    };
    Ok(Operands::one(pattern, value))
}

fn register(a: &mut Assembler, kinds: &[Kind], what: &str) -> Result<Kind> {
    ensure!(kinds.contains(&a.token.kind), a.expected(what));
    Ok(a.take()?.kind)
}

/// An address, which may have a prefix and an index register.
#[inline]
fn direct(a: &mut Assembler, index: usize) -> Result<Operands> {
    let first = a.token;
    let forced = if a.eat(Kind::Prefix)? { Some(prefix(a, first.value as u8)?) } else { None };
    let terms = a.expression()?;
    let mut row = 0;
    if a.eat(Kind::Comma)? {
        row = match a.token.kind {
            Kind::X => 3,
            Kind::Y => 6,
            Kind::S => return a.next().map(|()| Operands::one(b"v,s", a.amount(terms.start))),
            _ => return Err(a.expected("`x` or `y`")),
        };
        a.next()?;
    }
    let study = study(a, terms)?;
    let Some(width) = forced.or_else(|| width(a, index, row, study.size)) else {
        return Ok(Operands::one(&FORMS[row][2..], a.amount(terms.start)));
    };
    if matches!(study.size, Size::Unknown)
        && forced.is_none()
        && width != ZERO_PAGE
        && has(a, index, row)
    {
        note_guess(a, terms);
    }
    let is_near = width == ABSOLUTE && a.processor.is_65816();
    if let Some(value) = study.constant() {
        a.unit.object.terms.truncate(terms.start as usize);
        let value = if is_near && value < 0 { value & 0xFFFF } else { value };
        return Ok(Operands::one(FORMS[row + width], Amount::Known(value)));
    } else if is_near {
        // The bank is taken on trust, unless the source has said that the address is far.
        if !study.is_settled() || study.size >= Size::Far {
            a.processor.near_operands.push((terms, first.up_to(&a.token)));
        }
        a.part(Part::LowWord);
    }
    Ok(Operands::one(FORMS[row + width], a.amount(terms.start)))
}

fn prefix(a: &mut Assembler, letter: u8) -> Result<usize> {
    ensure!(
        letter != b'f' || a.processor.is_65816(),
        a.unit.fault("only the 65816 has far addresses")
    );
    let is_indirect = a.token.is(Kind::Open) && !a.lexicon.features.bracket_as_indirect;
    ensure!(
        !is_indirect,
        a.token.span(),
        "a `(` cannot follow a size prefix; start a sum with `0+`"
    );
    Ok(if letter == b'z' {
        ZERO_PAGE
    } else if letter == b'a' {
        ABSOLUTE
    } else {
        FAR
    })
}

/// The narrowest form that holds an address of this size, or else the widest that there is.
#[inline(always)]
fn width(a: &mut Assembler, index: usize, row: usize, size: Size) -> Option<usize> {
    let order = match size {
        Size::ZeroPage | Size::Long => [ZERO_PAGE, ABSOLUTE, FAR],
        Size::Absolute | Size::Unknown => [ABSOLUTE, FAR, ZERO_PAGE],
        Size::Far => [FAR, ABSOLUTE, ZERO_PAGE],
    };
    let mut at = 0;
    while at < order.len() && !has(a, index, row + order[at]) {
        at += 1;
    }
    if at < order.len() { Some(order[at]) } else { None }
}

fn note_guess(a: &mut Assembler, terms: List) {
    for term in &a.unit.object.terms[terms.range()] {
        if let Term::Symbol(id) = *term {
            let entry = a.symbols.entry(id);
            entry.is_guessed |= !entry.is_defined && !entry.is_import();
        }
    }
}

/// Refuses the operands of 16 bits that have turned out to be far.
pub fn check_near_operands(a: &mut Assembler) {
    for (terms, span) in std::mem::take(&mut a.processor.near_operands) {
        a.unit.statement = span;
        let is_far = |it: Result<_>| {
            it.is_ok_and(|it: super::study::Study| {
                it.constant().map_or(it.size >= Size::Far, |value| value > 0xFFFF)
            })
        };
        if is_far(study(a, terms)) {
            let fault =
                Fault::new(span, "this address is far, but the instruction holds only 16 bits");
            a.unit.report(fault.help("write `f:` before it, or `.loword(...)` around it"));
        }
    }
}
