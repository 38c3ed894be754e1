//! The unit's segments, each of which is a fragment, and the address that `.org` gives.

use super::declarations::address_size;
use super::study::Size;
use super::{Assembler, Kind};
use crate::extension::units::*;

/// Every unit has these, and starts in the first.
const PREDEFINED: [&str; 6] = ["CODE", "RODATA", "BSS", "DATA", "ZEROPAGE", "NULL"];
const MOST: usize = 256;

#[derive(Clone)]
pub struct Segments {
    /// By fragment, what the unit's `origin` is there if each segment has its own.
    origins: Vec<Option<Term>>,
    pushed: Vec<u32>,
    /// For each open scope, the fragment in which it began and the sizes of all then.
    measures: Vec<(u32, usize)>,
    sizes: Vec<u32>,
}

impl Segments {
    pub fn new(unit: &mut Unit) -> Self {
        for name in PREDEFINED {
            add(
                unit,
                name.into(),
                if name == "ZEROPAGE" { Size::ZeroPage } else { Size::Absolute },
            );
        }
        unit.fragment = Some(0);
        Self {
            origins: vec![None; MOST],
            pushed: Vec::new(),
            measures: Vec::new(),
            sizes: Vec::new(),
        }
    }
}

fn add(unit: &mut Unit, name: String, size: Size) -> u32 {
    let mut fragment = Fragment::default();
    (fragment.name, fragment.span) = (name, unit.statement);
    (fragment.is_stored, fragment.wishes.kind) = (true, size as u8);
    unit.add_fragment(fragment)
}

/// Gives the segments that no statement has named the place of the one that is running.
pub fn claim(unit: &mut Unit) {
    let unnamed = unit.object.fragments.iter_mut().filter(|it| it.span.range().is_empty());
    unnamed.for_each(|it| it.span = unit.statement);
}

/// The address size of the labels in a fragment.
#[inline(always)]
pub fn size(unit: &Unit, fragment: u32) -> Size {
    const SIZES: [Size; 5] = [Size::Unknown, Size::ZeroPage, Size::Absolute, Size::Far, Size::Long];
    SIZES[unit.object.fragments.as_slice()[fragment as usize].wishes.kind as usize]
}

#[inline(always)]
pub fn current_size(unit: &Unit) -> Size {
    size(unit, unit.fragment.unwrap_or(0))
}

/// `.segment`
pub fn segment(a: &mut Assembler) -> Result<()> {
    let (span, name) = (a.token.span(), a.string()?);
    let is_name = name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        && name.starts_with(|it: char| !it.is_ascii_digit());
    ensure!(is_name, span, "{} cannot be the name of a segment", quoted(&name));
    let size = address_size(a)?;
    open(a, &name, size)
}

pub fn open(a: &mut Assembler, name: &str, given: Option<Size>) -> Result<()> {
    let fragments = &mut a.unit.object.fragments;
    a.unit.budget.charge(fragments.len() / 4);
    let index = match fragments.iter().position(|it| it.name == name) {
        Some(index) if fragments[index].span.range().is_empty() && fragments[index].size() == 0 => {
            fragments[index].span = a.unit.statement;
            index as u32
        }
        Some(index) => index as u32,
        None if fragments.len() < MOST => {
            add(&mut a.unit, name.into(), given.unwrap_or(Size::Absolute))
        }
        None => return Err(a.unit.fault(format!("a unit may have {MOST} segments at most"))),
    };
    switch(a, index);
    let is_alike = given.is_none_or(|it| it == size(&a.unit, index));
    ensure!(
        is_alike,
        a.unit.fault(format!("the segment {} has another address size", quoted(name)))
    );
    Ok(())
}

fn switch(a: &mut Assembler, to: u32) {
    let (here, from) = (a.unit.here(), a.unit.fragment.replace(to).unwrap_or(0));
    if a.lexicon.features.org_per_seg {
        a.segments.origins[from as usize] = a.unit.origin;
        a.unit.origin = a.segments.origins[to as usize];
    } else if let Term::Number(address) = here {
        set_address(a, address);
    }
}

pub fn push(a: &mut Assembler) -> Result<()> {
    a.segments.pushed.extend(a.unit.fragment);
    Ok(())
}

pub fn pop(a: &mut Assembler) -> Result<()> {
    let fragment = a
        .segments
        .pushed
        .pop()
        .ok_or_else(|| a.unit.fault("`.popseg` has no `.pushseg` before it"))?;
    switch(a, fragment);
    Ok(())
}

fn set_address(a: &mut Assembler, address: i64) {
    a.unit.origin = Some(Term::Number(address - a.unit.position()));
}

pub fn org(a: &mut Assembler) -> Result<()> {
    let address = a.constant_in(0, 0xFF_FFFF, "an address")?;
    set_address(a, address);
    Ok(())
}

/// `* = address`, whose `*` is the token ahead.
pub fn assign_address(a: &mut Assembler) -> Result<()> {
    ensure!(
        a.lexicon.features.pc_assignment,
        a.expected("a statement").help("`* =` needs `.feature pc_assignment`")
    );
    a.next()?;
    a.expect(Kind::Equal, "`=`")?;
    org(a)
}

/// Notes the sizes of the segments as a scope opens.
pub fn begin_measure(a: &mut Assembler) {
    let (segments, fragments) = (&mut a.segments, &a.unit.object.fragments);
    segments.measures.push((a.unit.fragment.unwrap_or(0), segments.sizes.len()));
    segments.sizes.extend(fragments.iter().map(|it| it.position() as u32));
    a.unit.budget.charge(fragments.len() / 2);
}

/// The bytes that the scope has put into the segment where it began, or else into the first other.
pub fn end_measure(a: &mut Assembler) -> Option<u32> {
    let ((first, start), fragments) = (a.segments.measures.pop()?, &a.unit.object.fragments);
    let before = &a.segments.sizes[start..];
    let growth =
        |index: usize| fragments[index].position() as u32 - before.get(index).unwrap_or(&0);
    let extent =
        std::iter::once(first as usize).chain(0..fragments.len()).map(growth).find(|&it| it > 0);
    a.segments.sizes.truncate(start);
    extent
}
