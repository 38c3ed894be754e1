//! The language of rgbasm 1.0.3, and the placement of rgblink.

mod arrange;
mod blocks;
mod charmap;
mod code;
mod expression;
mod format;
mod functions;
mod keywords;
mod line;
mod memory;
mod numbers;
mod operators;
mod scan;
mod script;
mod sections;
mod statement;
mod strings;
mod substitute;
mod symbols;
mod table;

use crate::extension::units::*;
use blocks::Context;
use charmap::Charmaps;
use keywords::{Keyword, Register};
use line::Line;
use scan::Token;
use sections::Sections;
use substitute::Arguments;
use table::Symbols;

pub static RGBDS: Toolchain = Toolchain {
    name: "rgbds",
    cpu: "sm83",
    arithmetic: operators::ARITHMETIC,
    include: "include",
    directives: || keywords::Directive::ALL.iter().map(|it| it.0).collect(),
    comments: &[("/*", "*/")],
    scope_mark: ".",
    start: |unit| Rgbasm::start(unit),
    arrange: arrange::arrange,
};

/// One unit, as it is being read.
#[derive(Clone)]
struct Rgbasm<'a> {
    unit: Unit<'a>,
    /// One for each frame of the unit.
    contexts: Vec<Context>,
    line: Line,
    /// The token that the parser looks at, its offset, and where the one before it ends.
    token: Token,
    token_start: u32,
    last_end: u32,
    /// The strings of this statement. A string value is a range of them.
    strings: Vec<u8>,
    /// How deep expressions and interpolations nest here.
    depth: u32,
    /// A substitution has failed in this statement, so its other errors only follow from that.
    has_failed: bool,
    arguments: Arguments,
    /// Room for those of the call that is being read.
    argument_ranges: Vec<(usize, usize)>,
    symbols: Symbols,
    sections: Sections,
    charmaps: Charmaps,
    options: Opt,
    pushed_options: Vec<Opt>,
    /// The code of each [`Register`] in a shape.
    registers: [u16; Register::ALL.len()],
    /// What `PRINT` has printed since the last line end.
    printed: String,
}

/// What `OPT` sets.
#[derive(Clone, Copy)]
struct Opt {
    binary_digits: [u8; 2],
    pixel_digits: [u8; 4],
    /// The bits after the point of a fixed-point number.
    precision: u8,
    /// The value of `DS` in ROM.
    space_fill: u8,
    warns_of_truncation: bool,
    warns_of_unmapped: bool,
}

impl<'a> Rgbasm<'a> {
    fn start(mut unit: Unit<'a>) -> Result<Box<dyn UnitReader<'a> + 'a>, String> {
        let Linking { fixed_point, space_fill, .. } = unit.options.linking;
        let precision = fixed_point.unwrap_or(16);
        ensure!(
            (1..=31).contains(&precision),
            format!("`fixed-point` is {precision}, but must be 1 to 31")
        );
        let mut registers = [0; Register::ALL.len()];
        for (code, (name, _)) in registers.iter_mut().zip(Register::ALL) {
            *code = unit.word(name).ok_or("the `rgbds` syntax needs the CPU `sm83`")?;
        }
        let mut reader = Self {
            symbols: Symbols::new(&mut unit),
            charmaps: Charmaps::new(unit.object.names.intern("main")),
            unit,
            contexts: Vec::new(),
            line: Line::default(),
            token: Token::End,
            token_start: 0,
            last_end: 0,
            strings: Vec::new(),
            depth: 0,
            has_failed: false,
            arguments: Arguments::default(),
            argument_ranges: Vec::new(),
            sections: Sections::default(),
            options: Opt {
                binary_digits: *b"01",
                pixel_digits: *b"0123",
                precision,
                space_fill: space_fill.unwrap_or(0),
                warns_of_truncation: true,
                warns_of_unmapped: true,
            },
            pushed_options: Vec::new(),
            registers,
            printed: String::new(),
        };
        reader.symbols.predefine(&mut reader.unit)?;
        Ok(Box::new(reader))
    }
}

impl<'a> UnitReader<'a> for Rgbasm<'a> {
    fn unit(&mut self) -> &mut Unit<'a> {
        &mut self.unit
    }

    fn read(&mut self, text: Span) {
        self.unit.statement = Span { end: text.start, ..text };
        if !self.unit.is_aborted() && self.enter_file(text).is_ok() {
            self.run();
        }
    }

    fn fork(&self) -> Box<dyn UnitReader<'a> + 'a> {
        Box::new(self.clone())
    }

    fn finish(mut self: Box<Self>) -> Unit<'a> {
        self.show_printed();
        if let Err(fault) = self.leave_section() {
            self.unit.report(fault);
        }
        self.unit
    }
}
