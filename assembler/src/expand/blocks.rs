//! The blocks that are open: `PROC`, `ENUM`, `STRUCT`, scopes and RAM sections.

use crate::diagnostic::{Fault, Result};
use crate::expr::Name;
use crate::parse::Block;
use crate::source::Span;
use crate::symbols::ScopeId;
use crate::tape::Number;

#[derive(Default)]
pub(crate) struct Blocks {
    open: Vec<OpenBlock>,
    /// The number of open `PHASE`s, which need not nest with blocks other than sections.
    phases: u32,
    /// The same outside each open section.
    outer_phases: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct OpenBlock {
    pub block: Block,
    /// What it defines. For a module, the prefix of the one around it.
    pub name: Name,
    pub label: Span,
    pub span: Span,
    /// The scope, and what local names belonged to, before it.
    pub outer_scope: ScopeId,
    pub outer_owner: Option<Name>,
    pub outer_module: ScopeId,
    /// In an `ENUM`, the value that the next item has by default.
    pub next_item: Number,
}

impl OpenBlock {
    pub fn never_closed(&self) -> Fault {
        let (opener, closer) = words(self.block);
        Fault::new(self.span, format!("this `{opener}` is never closed"))
            .help(format!("end it with `{closer}`"))
    }
}

/// The directives that open and close a block.
fn words(block: Block) -> (&'static str, &'static str) {
    match block {
        Block::Procedure | Block::Scope => ("PROC", "ENDP"),
        Block::Private => ("BLOCK", "ENDBLOCK"),
        Block::Enum => ("ENUM", "ENDE"),
        Block::Struct => ("STRUCT", "ENDS"),
        Block::Section => ("SECTION", "ENDSECTION"),
        Block::Module => ("MODULE", "ENDMODULE"),
    }
}

impl Blocks {
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Whether no block is open but sections and modules.
    pub fn are_only_groups(&self) -> bool {
        self.open.iter().rev().all(|it| matches!(it.block, Block::Section | Block::Module))
    }

    pub fn begin(&mut self, block: OpenBlock) {
        self.open.push(block);
    }

    pub fn innermost(&mut self) -> Option<&mut OpenBlock> {
        self.open.last_mut()
    }

    /// Closes the innermost block, if more than `depth` are open.
    pub fn end_above(&mut self, depth: usize) -> Option<OpenBlock> {
        let is_deeper = self.open.len() > depth;
        self.open.pop_if(|_| is_deeper)
    }

    /// How many blocks are outside the innermost of this kind, which must be above the `floor` that
    /// the file or body started with.
    pub fn depth_of(&self, block: Block, floor: usize, statement: Span) -> Result<usize> {
        let (opener, closer) = words(block);
        let found = self.open[floor..].iter().rposition(|it| it.block == block);
        let stray = || Fault::new(statement, format!("`{closer}` has no `{opener}` before it"));
        found.map(|index| floor + index).ok_or_else(stray)
    }

    pub fn need_outside_procedure(&self, what: &str, statement: Span) -> Result<()> {
        let Some(outer) = self.open.iter().find(|it| it.block == Block::Procedure) else {
            return Ok(());
        };
        Err(Fault::new(statement, format!("{what} cannot be defined inside a `PROC`"))
            .related(outer.span, "the `PROC` starts here")
            .help("if it was meant to end earlier, add `ENDP`"))
    }

    pub fn begin_section(&mut self) {
        self.outer_phases.push(std::mem::take(&mut self.phases));
    }

    /// Says whether the section leaves a `PHASE` open.
    pub fn end_section(&mut self) -> bool {
        std::mem::replace(&mut self.phases, self.outer_phases.pop().unwrap_or(0)) > 0
    }

    pub fn is_in_section(&self) -> bool {
        !self.outer_phases.is_empty()
    }

    pub fn is_in_phase(&self) -> bool {
        self.phases > 0
    }

    pub fn begin_phase(&mut self) {
        self.phases += 1;
    }

    pub fn end_phase(&mut self) {
        self.phases -= 1;
    }
}
