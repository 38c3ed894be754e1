//! Blocks that run where they stand: `PROC`, `ENUM`, `STRUCT`, scopes and RAM sections.

use super::Evaluator;
use super::frames::FrameKind;
use super::scopes::{Access, Scope};
use super::symbols::Kind;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Binary, Expr, Name, Number, Value};
use crate::layout::{Move, Space};
use crate::parse::Block;
use crate::source::Span;

#[derive(Default)]
pub(super) struct Blocks {
    pub open: Vec<OpenBlock>,
    /// The name and the end of each `PROC`.
    pub procedures: Vec<(Name, Number)>,
    /// The value that the next item of an `ENUM` has by default.
    next_item: Option<Number>,
    /// The number of open `PHASE`s.
    pub phases: u32,
}

#[derive(Clone, Copy)]
pub(super) struct OpenBlock {
    /// Nothing for a RAM section.
    block: Option<Block>,
    name: Name,
    label: Span,
    span: Span,
    /// What local names belonged to before it.
    outer_owner: Option<Name>,
}

/// The directives that open and close a block.
fn words(block: Option<Block>) -> (&'static str, &'static str) {
    match block {
        Some(Block::Procedure | Block::Scope) => ("PROC", "ENDP"),
        Some(Block::Private) => ("BLOCK", "ENDBLOCK"),
        Some(Block::Enum) => ("ENUM", "ENDE"),
        Some(Block::Struct) => ("STRUCT", "ENDS"),
        None => ("SECTION", "ENDSECTION"),
    }
}

impl Evaluator<'_, '_> {
    pub fn begin_block(&mut self, block: Block, label: Expr) -> Result<()> {
        self.end_auto_proc();
        let mut allowed = match block {
            Block::Procedure => {
                self.need_outside_body("`PROC`").and(self.need_outside_procedure("a `PROC`"))
            }
            Block::Enum => self.need_outside_body("`ENUM`"),
            Block::Struct | Block::Scope | Block::Private => Ok(()),
        };
        let outer_owner = self.scopes.owner;
        let name = match block {
            Block::Procedure => self.define_label(label),
            Block::Enum | Block::Struct => {
                self.resolve_target(label, Access::Define).map(|it| it.0)
            }
            Block::Scope | Block::Private => Ok(Name(0)),
        };
        let name = name.unwrap_or_else(|fault| {
            allowed = Err(fault);
            self.join(format_args!(" {}", label.span.start), Name(0))
        });
        self.blocks.open.push(OpenBlock {
            block: Some(block),
            name,
            label: label.span,
            span: self.statement,
            outer_owner,
        });
        match block {
            Block::Procedure => {}
            Block::Enum => (self.context.in_enum, self.blocks.next_item) = (true, None),
            Block::Struct => {
                let prefix = format!("{}.", self.context.names.text(name));
                self.scopes.open.push(Scope { prefix, listed: None, frames: self.frames.len() });
                self.make_move(Move::EnterOffsets, [None; 2], self.statement);
            }
            Block::Scope | Block::Private => {
                self.open_hidden_scope((block == Block::Scope).then(Vec::new));
                return allowed;
            }
        }
        self.scopes.owner = Some(name);
        allowed
    }

    pub fn end_block(&mut self, block: Block) -> Result<()> {
        self.end(Some(block))
    }

    pub fn end_section(&mut self) -> Result<()> {
        self.end(None)
    }

    fn end(&mut self, block: Option<Block>) -> Result<()> {
        let (opener, closer) = words(block);
        let floor = self.frames[self.frame].blocks;
        let Some(index) = self.blocks.open[floor..].iter().rposition(|it| it.block == block) else {
            return Err(Fault::new(
                self.statement,
                format!("`{closer}` has no `{opener}` before it"),
            ));
        };
        self.close_blocks(floor + index + 1, false);
        self.close_block()
    }

    /// Closes all but `count` blocks, which is a mistake unless their body is being left early.
    pub fn close_blocks(&mut self, count: usize, is_early: bool) {
        while let Some(open) = self.blocks.open.get(count..).and_then(<[_]>::last) {
            let (opener, closer) = words(open.block);
            let fault = Fault::new(open.span, format!("this `{opener}` is never closed"));
            // A `PROC` inside another has been reported, and likely stems from this one.
            if !(is_early || open.block == Some(Block::Procedure) && self.messages.has_errors()) {
                self.report_unreadable(fault.help(format!("end it with `{closer}`")));
            }
            _ = self.close_block();
        }
    }

    fn close_block(&mut self) -> Result<()> {
        let Some(open) = self.blocks.open.pop() else { return Ok(()) };
        self.scopes.owner = open.outer_owner;
        match open.block {
            Some(Block::Procedure) => {
                let end = self.address(false);
                self.blocks.procedures.push((open.name, end));
            }
            Some(Block::Enum) => self.context.in_enum = false,
            Some(Block::Struct) => {
                self.scopes.open.pop();
                let size = Value::Number(self.address(false));
                self.make_move(Move::Leave, [None; 2], open.span);
                return self.define_symbol(open.name, Kind::Constant, size, open.label);
            }
            Some(Block::Scope | Block::Private) => _ = self.scopes.open.pop(),
            None => self.make_move(Move::Leave, [None; 2], open.span),
        }
        Ok(())
    }

    pub fn need_outside_body(&self, what: &str) -> Result<()> {
        match self.frames[self.frame].kind {
            FrameKind::Macro(_) | FrameKind::Repeat(_) if !self.dialect.recursion => {
                Err(Fault::new(
                    self.statement,
                    format!("{what} does not belong in a macro or a repeat"),
                ))
            }
            _ => Ok(()),
        }
    }

    pub fn need_outside_procedure(&self, what: &str) -> Result<()> {
        match self.blocks.open.iter().find(|it| it.block == Some(Block::Procedure)) {
            Some(outer) => {
                Err(Fault::new(self.statement, format!("{what} cannot be defined inside a `PROC`"))
                    .related(outer.span, "the `PROC` starts here")
                    .help("if it was meant to end earlier, add `ENDP`"))
            }
            None => Ok(()),
        }
    }

    pub fn enum_item(&mut self, item: Expr, given: Option<Expr>) -> Result<()> {
        self.symbols.last_unknown = Name(0);
        let value = match given {
            Some(expr) => self.value(expr)?,
            None => Value::Number(self.blocks.next_item.unwrap_or(Number::fixed(0))),
        };
        match value {
            Value::Number(number) => {
                if given.is_some() {
                    self.need_now(&value, "the value of an `ENUM` item");
                }
                self.blocks.next_item =
                    Some(self.combine(Binary::Add, number, Number::fixed(1), item.span)?);
            }
            Value::Text(_) | Value::Characters(_) => {}
            _ => {
                return Err(Fault::new(
                    self.statement,
                    format!("an item is a number or a string, not {}", value.kind()),
                ));
            }
        }
        let (reference, suffix) = self.written_name(item)?;
        let dot = if self.context.names.text(reference.name).starts_with('.') { "" } else { "." };
        let name = self.member(self.scopes.owner.unwrap_or_default(), dot, reference.name);
        let name = self.member(name, &suffix, Name(0));
        self.records.set_value(&value, &self.context.names, 0);
        self.define_symbol(self.context.key(name), Kind::Constant, value, item.span)
    }

    pub fn begin_section(
        &mut self,
        name: Name,
        start: Option<Expr>,
        size: Option<Expr>,
    ) -> Result<()> {
        let span = self.statement;
        if let Some(outer) =
            self.blocks.open.last().filter(|_| self.layout.current.space != Space::Image)
        {
            let fault =
                Fault::new(span, "a section cannot start inside another, or inside a `STRUCT`");
            return Err(fault.related(outer.span, "that starts here"));
        }
        let earlier = self.layout.sections.iter().find(|it| it.name == name).map(|it| it.span);
        self.work -= self.layout.sections.len() as i64;
        let numbers = [self.optional_number(start)?, self.optional_number(size)?];
        self.blocks.open.push(OpenBlock {
            block: None,
            name,
            label: span,
            span,
            outer_owner: self.scopes.owner,
        });
        self.make_move(Move::EnterSection(name), numbers, span);
        let name = self.context.names.text(name);
        match (earlier, start) {
            (None, None) => {
                Err(Fault::new(span, format!("the section `{name}` has no address yet")).help(
                    format!(
                        "start it with `SECTION {name}, address` or `SECTION {name}, address, size`"
                    ),
                ))
            }
            (Some(earlier), Some(start)) => {
                Err(Fault::new(start.span, format!("the section `{name}` already has an address"))
                    .related(earlier, "it was given here")
                    .help(format!("to go on with it, write `SECTION {name}`")))
            }
            _ => Ok(()),
        }
    }
}
