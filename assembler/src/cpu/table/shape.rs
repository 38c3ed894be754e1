//! A table's instructions as plain data, for reading encodings backwards.

use std::sync::Arc;

use super::Table;
use super::definition::Kind;
use super::flat::Flat;
use super::formula::Scope;
use super::layout::{Patch, lay_out};
use super::pattern::Element;
use super::value::ValueKind;
use crate::cpu::Encoder;

/// One way to write and encode an instruction. Its row may still refuse some operands, or lose to
/// a shorter one: only encoding them tells.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The mnemonic.
    pub mnemonic: String,
    /// The operands. Sets, lists and numbers are fields, numbered from 0.
    pub parts: Vec<Part>,
    /// The bytes, with every field 0.
    pub bytes: Vec<u8>,
    /// Where the fields are stored.
    pub patches: Vec<Patch>,
}

/// A part of a [`Shape`]'s operands.
#[derive(Clone, Debug)]
pub enum Part {
    /// This word.
    Word(String),
    /// This punctuation mark.
    Mark(char),
    /// One of these words, each with its code.
    Set(Arc<[(String, u64)]>),
    /// Some of these words with commas between them. Their codes are ORed.
    List(Arc<[(String, u64)]>),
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
        let members = table
            .sets
            .iter()
            .map(|set| set.members.iter().map(|it| (it.name.clone(), it.code as u64)));
        let sets: Vec<Arc<[(String, u64)]>> = members.map(Iterator::collect).collect();
        let part = |element: &&Element| match element {
            Element::Word(word) => Some(Part::Word(table.description.words[*word].name.clone())),
            Element::Mark(mark) => Some(Part::Mark(*mark as char)),
            Element::Capture(Kind::Set(set)) => Some(Part::Set(sets[*set].clone())),
            Element::Capture(Kind::List(set)) => Some(Part::List(sets[*set].clone())),
            Element::Capture(Kind::Value(value)) => Some(Part::Number(Number(value.clone()))),
            Element::Capture(Kind::Mode(_)) => None,
        };
        let mut shapes = Vec::new();
        for (mnemonic, spellings) in &table.mnemonics {
            table.each_match(spellings, None, &mut |spelling, steps| {
                if let Some(flat) =
                    Flat::new(table, spelling, steps).filter(|it| it.refusal().is_none())
                {
                    let (bytes, patches) = lay_out(&flat.bits, &table.description);
                    let parts = flat.elements.iter().filter_map(part).collect();
                    let shape = Shape { mnemonic: mnemonic.clone(), parts, bytes, patches };
                    shapes.push(((spelling.row, spelling.rank), shape));
                }
            });
        }
        shapes.sort_by_key(|it| it.0);
        shapes.into_iter().map(|it| it.1).collect()
    }

    /// The operand that a field of `width` bits stands for, in the table's present state, in an
    /// instruction of `units` units at `address`.
    pub fn operand(
        &mut self,
        number: &Number,
        field: u64,
        width: u32,
        address: i64,
        units: i64,
    ) -> Option<i64> {
        if number.0.min == number.0.max && number.0.origin.is_none() {
            return Some(number.0.min);
        }
        let encoder = &mut Encoder::new(&self.definition.description, address, Vec::new());
        number.0.restore(
            field,
            width.min(64),
            &mut Scope { encoder, state: &mut self.state, units },
        )
    }
}
