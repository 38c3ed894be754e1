//! A table's instructions as plain data, for reading encodings backwards.

use std::sync::Arc;

use super::Table;
use super::definition::{Definition, Kind, Member, Set};
use super::flat::Flat;
use super::forms::needs_blank;
use super::formula::Scope;
use super::layout::Template;
use super::pattern::Element;
use super::value::ValueKind;
use crate::cpu::{Encoder, Form};

/// One way to write and encode an instruction. Its row may still refuse some operands, or lose to
/// a shorter one: only encoding them tells.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The mnemonic.
    pub mnemonic: String,
    /// What follows it. Sets, lists and numbers are fields, numbered from 0.
    pub parts: Vec<Part>,
    /// How it is encoded.
    pub template: Template,
}

/// Words, each with its code.
pub type Members = Arc<[(String, u64)]>;

/// A part of a [`Shape`]'s operands.
#[derive(Clone, Debug)]
pub enum Part {
    /// A blank.
    Blank,
    /// This word.
    Word(String),
    /// This punctuation mark.
    Mark(char),
    /// One of these words.
    Set(Members),
    /// Some of these words with commas between them. Their codes are ORed.
    List(Members),
    /// An expression.
    Number(Number),
}

/// The meaning of a field that holds a number.
#[derive(Clone, Debug)]
pub struct Number(Arc<ValueKind>);

impl Number {
    /// Whether it is the address of code.
    pub fn is_target(&self) -> bool {
        self.0.is_target
    }
}

impl Table {
    /// Every shape, with the usual way to write an encoding before the others.
    pub fn shapes(&self) -> Vec<Shape> {
        let table = &self.definition;
        let member = |it: &Member| (table.names.text(it.name).into(), it.code as u64);
        let members = |set: &Set| set.members.iter().map(member).collect();
        let sets: Vec<Members> = table.sets.iter().map(members).collect();
        let shape = |(mnemonic, flat): (&str, Flat)| Shape {
            mnemonic: mnemonic.into(),
            parts: parts(table, &flat.elements, &sets),
            template: Template::new(&flat.bits, &table.description),
        };
        Flat::all(table).into_iter().map(shape).collect()
    }

    /// The operand that a field of `width` bits stands for, in the table's present state, in an
    /// instruction of `units` units at the address of `encoder`.
    pub fn operand(
        &mut self,
        number: &Number,
        (field, width): (u64, u32),
        encoder: &mut Encoder,
        units: i64,
    ) -> Option<i64> {
        let scope = &mut Scope { table: &self.definition, encoder, state: &mut self.state, units };
        number.0.restore(field, width, scope)
    }

    /// The directives that should follow an instruction, as `m16` follows the 65816's `rep #$20`.
    pub fn implied(&mut self, form: Form, encoder: &mut Encoder) -> Vec<Arc<str>> {
        let scope =
            &mut Scope { table: &self.definition, encoder, state: &mut self.state, units: 0 };
        let candidates = self.selected.get(form.0 as usize);
        candidates.into_iter().flatten().find_map(|it| it.implied(scope)).unwrap_or_default()
    }

    /// The values of the table's states, which encoding an instruction may change.
    pub fn state(&mut self) -> &mut [i64] {
        &mut self.state
    }
}

fn parts(table: &Definition, elements: &[&Element], sets: &[Members]) -> Vec<Part> {
    let mut parts = Vec::with_capacity(elements.len() + 1);
    for (index, element) in elements.iter().enumerate() {
        parts.extend(needs_blank(table, elements, index).then_some(Part::Blank));
        parts.push(match element {
            Element::Word(word) => Part::Word(table.names.text(*word).into()),
            Element::Mark(mark) => Part::Mark(*mark as char),
            Element::Capture(Kind::Set(set)) => Part::Set(sets[*set].clone()),
            Element::Capture(Kind::List(set)) => Part::List(sets[*set].clone()),
            Element::Capture(Kind::Value(value)) => Part::Number(Number(value.clone())),
            Element::Capture(Kind::Mode(_)) => continue,
        });
    }
    parts
}
