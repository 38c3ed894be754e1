//! The source of ca65, linked as ld65 does.
//!
//! The [`scanner`] cuts a file into tokens. The [`input`] mixes in those of macros and repeats, and
//! [`statement`] runs them a line at a time, always with one token read ahead. An instruction gets
//! its size on its line, from what [`study`] can tell of its operand there. At the end of the unit
//! each name that was used ahead is tied to its definition. [`arrange`] then does ld65's part.

mod arrange;
mod blocks;
mod conditions;
mod config;
mod data;
mod declarations;
mod expression;
mod features;
mod files;
mod format;
mod functions;
mod input;
mod instructions;
mod keywords;
mod macros;
mod names;
mod processor;
mod queue;
mod resolve;
mod rewrites;
mod scanner;
mod segments;
mod settings;
mod statement;
mod study;
mod symbols;
mod token;

use crate::extension::units::*;
use token::{Kind, Token};

const ARITHMETIC: Arithmetic = Arithmetic { width: Width::Signed64, truth: 1 };

pub const CA65: Toolchain = Toolchain {
    name: "ca65",
    cpu: "6502",
    arithmetic: ARITHMETIC,
    include: ".include",
    directives: || keywords::KEYWORDS.iter().flat_map(|it| it.0.split(' ')).collect(),
    comments: &[],
    scope_mark: "::",
    start,
    arrange: arrange::arrange,
};

/// All the state of one unit.
#[derive(Clone)]
struct Assembler<'a> {
    unit: Unit<'a>,
    /// The token that has been read ahead.
    token: Token,
    input: input::Input,
    lexicon: scanner::Lexicon,
    macros: macros::Macros,
    symbols: symbols::Symbols,
    segments: segments::Segments,
    processor: processor::Processor,
    /// The structures and the enumeration that are open.
    blocks: Vec<blocks::Block>,
    /// The byte of each character, and the tables that `.pushcharmap` has saved.
    charmap: [u8; 256],
    saved_charmaps: Vec<[u8; 256]>,
    /// Whether the listing knows where the running statement ends.
    is_line_ended: bool,
}

fn start<'a>(mut unit: Unit<'a>) -> Result<Box<dyn UnitReader<'a> + 'a>, String> {
    let mut assembler = Assembler {
        token: Token::new(Kind::Newline, 0, unit.statement),
        input: Default::default(),
        lexicon: scanner::Lexicon::new(&mut unit),
        macros: Default::default(),
        symbols: symbols::Symbols::new(),
        segments: segments::Segments::new(&mut unit),
        processor: Default::default(),
        blocks: Vec::new(),
        charmap: std::array::from_fn(|it| it as u8),
        saved_charmaps: Vec::new(),
        is_line_ended: false,
        unit,
    };
    settings::apply(&mut assembler)?;
    Ok(Box::new(assembler))
}

impl<'a> UnitReader<'a> for Assembler<'a> {
    fn unit(&mut self) -> &mut Unit<'a> {
        &mut self.unit
    }

    fn read(&mut self, text: Span) {
        self.run(text);
    }

    fn fork(&self) -> Box<dyn UnitReader<'a> + 'a> {
        Box::new(self.clone())
    }

    fn finish(mut self: Box<Self>) -> Unit<'a> {
        if !self.unit.is_aborted() {
            blocks::check_closed(&mut self);
            resolve::resolve(&mut self);
        }
        self.unit
    }
}
