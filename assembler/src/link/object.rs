//! What is left of a unit once it has been read.

use std::ops::Range;

use super::Term;
use super::references::References;
use crate::cpu::Form;
use crate::diagnostic::Severity;
use crate::expand::Caller;
use crate::expr::{Interner, List, Name};
use crate::image::{DefinitionKind, LineKind};
use crate::source::{SourceId, Sources, Span};

/// An index into [`Object::symbols`].
pub(crate) type SymbolId = u32;

/// The index of no [`Call`].
pub(super) const NO_CALL: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct Object {
    pub names: Interner,
    pub sources: Sources,
    pub fragments: Vec<Fragment>,
    pub symbols: Vec<Symbol>,
    pub terms: Vec<Term>,
    pub(super) fixups: Vec<Fixup>,
    /// The frames that a fixup or a line refers to.
    pub(super) calls: Vec<Call>,
    pub(super) lines: Vec<Record>,
    pub(super) references: References,
}

/// A unit's part of a section.
#[derive(Clone, Default)]
pub(crate) struct Fragment {
    pub name: String,
    pub span: Span,
    pub wishes: Wishes,
    /// Whether it holds bytes, rather than only addresses.
    pub is_stored: bool,
    pub bytes: Vec<u8>,
    /// The bytes that are to be the fill of its section.
    pub gaps: Vec<Range<usize>>,
    /// Where one without bytes stands, and the furthest that it has stood.
    pub(super) reserved: i64,
    pub(super) most_reserved: i64,
}

/// What a fragment asks of its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wishes {
    /// The syntax's own number for its sort of memory.
    pub kind: u8,
    pub join: Join,
    pub at: Option<i64>,
    pub bank: Option<i64>,
    /// It starts `offset` past a multiple of `align`.
    pub align: i64,
    pub offset: i64,
}

/// How the fragments of one name make a section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Join {
    /// There is only one.
    Alone,
    /// They follow each other.
    Appended,
    /// They all start together.
    Overlaid,
}

#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    /// Its full name. One with a blank in it is listed in no report.
    pub name: Name,
    pub meaning: Meaning,
    pub kind: DefinitionKind,
    /// Its definition, or else its first use. Nothing if a setting or the syntax defines it.
    pub span: Option<Span>,
    pub is_exported: bool,
    pub(super) is_code: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    /// Another unit, or the linker, has to export its name.
    Import,
    Number(i64),
    Address {
        fragment: u32,
        offset: i64,
    },
    /// These of the unit's terms.
    Formula(List),
    /// Something that only the syntax knows, such as a macro or a text, by its own number.
    Own(u32),
}

/// Something that waits for the values of a formula.
#[derive(Clone)]
pub(super) struct Fixup {
    pub formula: List,
    pub purpose: Purpose,
    pub fragment: u32,
    pub offset: u32,
    pub span: Span,
    pub call: u32,
}

#[derive(Clone)]
pub(super) enum Purpose {
    /// So many bytes, the lowest first.
    Data(u8),
    /// The formula leaves the operands, and then the address.
    Instruction {
        cpu: u8,
        length: u8,
        form: Form,
    },
    Assertion(Box<(Severity, String)>),
}

/// A file, a macro call or one round of a repeat.
#[derive(Clone)]
pub(super) struct Call {
    pub caller: Caller,
    pub parent: u32,
    pub call: Span,
    pub body: Span,
}

/// A statement, for the listing.
#[derive(Clone)]
pub(super) struct Record {
    pub span: Span,
    pub call: u32,
    pub kind: LineKind,
    /// Its run address, and the fragment and the offsets that it takes.
    pub address: Term,
    pub stored: Option<(u32, Range<i64>)>,
}

impl Default for Wishes {
    fn default() -> Self {
        Self { kind: 0, join: Join::Appended, at: None, bank: None, align: 1, offset: 0 }
    }
}

impl Fragment {
    pub fn new(name: String, span: Span, wishes: Wishes, is_stored: bool) -> Self {
        Self { name, span, wishes, is_stored, ..Self::default() }
    }

    /// The offset of what comes next.
    #[inline(always)]
    pub fn position(&self) -> i64 {
        self.bytes.len() as i64 + self.reserved
    }

    pub fn size(&self) -> i64 {
        self.position().max(self.most_reserved)
    }

    /// Goes on at another offset. It must be one that holds no bytes.
    pub fn move_to(&mut self, offset: i64) {
        (self.most_reserved, self.reserved) = (self.size(), offset);
    }
}

impl Symbol {
    pub fn new(name: Name, meaning: Meaning, kind: DefinitionKind, span: Option<Span>) -> Self {
        Self { name, meaning, kind, span, is_exported: false, is_code: false }
    }
}

impl Object {
    pub(super) fn new() -> Self {
        let (sources, fragments, symbols, terms, fixups, calls, lines, references) =
            Default::default();
        Self {
            names: Interner::new(),
            sources,
            fragments,
            symbols,
            terms,
            fixups,
            calls,
            lines,
            references,
        }
    }

    /// Makes room for what code of so many bytes usually gives. A list that grows step by step
    /// touches twice its memory, and a new page costs as much as ten lines.
    pub(super) fn make_room(&mut self, length: usize) {
        let lines = length.min(1 << 20) / 32;
        self.symbols.reserve(lines);
        self.fixups.reserve(lines);
        self.terms.reserve(3 * lines);
    }

    /// Makes its spans count in another list, which has each of its texts at this id.
    pub(super) fn renumber(&mut self, ids: &[SourceId]) {
        let renumber = |span: &mut Span| span.source = ids[span.source.index()];
        self.fragments.iter_mut().for_each(|it| renumber(&mut it.span));
        self.symbols.iter_mut().filter_map(|it| it.span.as_mut()).for_each(renumber);
        self.fixups.iter_mut().for_each(|it| renumber(&mut it.span));
        self.calls.iter_mut().flat_map(|it| [&mut it.call, &mut it.body]).for_each(renumber);
        self.lines.iter_mut().for_each(|it| renumber(&mut it.span));
        self.references.spans().for_each(renumber);
    }

    /// The calls that led to one, itself first, but without the file that a setting names.
    pub(super) fn chain(&self, call: u32) -> Vec<(Caller, Span)> {
        let calls = std::iter::successors(self.calls.get(call as usize), |it| {
            self.calls.get(it.parent as usize)
        });
        calls.filter(|it| it.parent != NO_CALL).map(|it| (it.caller, it.call)).collect()
    }
}
