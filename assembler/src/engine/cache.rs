//! What a walk remembers so as not to read the same text twice.
//!
//! The statements of a macro, a repeat or a function are parsed once. And most lines of a real
//! program repeat an earlier one, such as `ret` or `ld a,(hl)`: such an instruction is recognised by
//! its text, and is neither parsed nor encoded again. Both hold only within one [`Epoch`].

use std::collections::{BTreeMap, HashMap};

use super::texts::{Encoded, Key, Known, Texts};
use crate::cpu::Cycles;
use crate::expr::{List, NameKind, Op, Usage, append};
use crate::parse::{Action, Code, CodeMark, Epoch, Part, Reader, Statement};
use crate::source::Span;
use crate::symbols::{Kind, Symbols};
use crate::value::Value;

pub(super) struct Cache {
    keeps_statements: bool,
    keeps_bytes: bool,
    /// For each text and each offset in it, a [`BodyId`] or 0.
    index: Vec<Vec<u32>>,
    statements: Vec<BodyStatement>,
    texts: Texts,
    /// Where the branch ends that starts each of these texts.
    branch_ends: BTreeMap<Span, (Epoch, u32)>,
    /// The default arguments of macros, by their indexes.
    defaults: HashMap<u32, (Epoch, List)>,
    /// The parsed code up to here is still needed.
    held: CodeMark,
    /// The statements parsed since the code was last cut back.
    parsed: u32,
}

/// Names a statement of a body: 1 more than its index in [`Cache::statements`].
#[derive(Clone, Copy)]
pub(super) struct BodyId(u32);

pub(super) struct BodyStatement {
    /// Nothing if the body ends here.
    pub statement: Option<Statement>,
    pub encoded: Option<Encoded>,
    epoch: Epoch,
}

impl Cache {
    pub fn new(keeps_statements: bool, keeps_bytes: bool) -> Self {
        let (index, statements, texts, branch_ends, defaults, held) = Default::default();
        let keeps_bytes = keeps_statements && keeps_bytes;
        Self {
            keeps_statements,
            keeps_bytes,
            index,
            statements,
            texts,
            branch_ends,
            defaults,
            held,
            parsed: 0,
        }
    }

    pub fn keeps_bytes(&self) -> bool {
        self.keeps_bytes
    }

    /// Says that all the code which has been parsed so far is still needed.
    pub fn hold(&mut self, code: &Code) {
        self.held = code.mark();
    }

    /// Now and then, forgets the code of the statements that were parsed to be run once.
    #[inline(always)]
    pub fn recycle(&mut self, code: &mut Code) {
        /// Few enough that the code of so many statements stays in the processor's cache.
        const BATCH: u32 = 64;
        self.parsed += 1;
        if self.parsed >= BATCH {
            code.truncate(self.held);
            self.parsed = 0;
        }
    }

    #[inline(always)]
    pub fn find_text(&self, key: &Key, reader: &Reader) -> Option<&Known> {
        self.texts.find(key, reader.epoch())
    }

    /// `epoch` is the one in which the reading of the statement began.
    #[inline]
    pub fn keep_text(&mut self, key: &Key, epoch: Epoch, statement: Span, encoded: Encoded) {
        self.texts.insert(key, epoch, statement.range().len(), encoded);
    }

    /// The statement of a body that starts the span, if it has been parsed in this epoch.
    #[inline(always)]
    pub fn find_statement(&self, rest: Span, reader: &Reader) -> Option<BodyId> {
        let (index, source) = (self.index.as_slice(), rest.source.index());
        if source >= index.len() || index[source].is_empty() {
            return None;
        }
        let id = index[source].as_slice()[rest.start as usize];
        let is_current =
            id != 0 && self.statements.as_slice()[id as usize - 1].epoch.is(reader.epoch());
        if is_current { Some(BodyId(id)) } else { None }
    }

    /// `epoch` is the one in which the reading of the statement began.
    pub fn keep_statement(
        &mut self,
        rest: Span,
        statement: Option<Statement>,
        epoch: Epoch,
        reader: &Reader,
    ) -> BodyId {
        self.hold(&reader.code);
        append(&mut self.statements, BodyStatement { statement, encoded: None, epoch });
        reader.budget.charge(64);
        let (id, source) = (self.statements.len() as u32, rest.source.index());
        if self.keeps_statements {
            self.index.resize(self.index.len().max(source + 1), Vec::new());
            if self.index[source].is_empty() {
                self.index[source] = vec![0; reader.sources.get(rest.source).text().len() + 1];
            }
            self.index[source][rest.start as usize] = id;
        }
        BodyId(id)
    }

    /// Where the branch that starts the span ends, if it has been skipped in this epoch.
    pub fn find_branch_end(&self, rest: Span, reader: &Reader) -> Option<u32> {
        self.branch_ends.get(&rest).filter(|it| it.0.is(reader.epoch())).map(|it| it.1)
    }

    /// `epoch` is the one in which the skipping began.
    pub fn keep_branch_end(&mut self, rest: Span, epoch: Epoch, end: u32) {
        if self.keeps_statements {
            self.branch_ends.insert(rest, (epoch, end));
        }
    }

    /// The default arguments of the macro with this index.
    pub fn defaults(&mut self, index: u32, reader: &mut Reader) -> List {
        let (epoch, header) = (reader.epoch(), reader.macro_at(index).header);
        if let Some(known) =
            self.defaults.get(&index).filter(|it| it.0.is(epoch) && self.keeps_statements)
        {
            return known.1;
        }
        reader.budget.charge(64 + 8 * header.range().len());
        let defaults =
            reader.parse(header, |parser| parser.parameters_and_defaults()).unwrap_or_default().1;
        self.hold(&reader.code);
        self.defaults.insert(index, (epoch, defaults));
        defaults
    }

    #[inline(always)]
    pub fn statement(&mut self, id: BodyId) -> &mut BodyStatement {
        &mut self.statements.as_mut_slice()[id.0 as usize - 1]
    }

    /// What a statement has just emitted, if it always would. The caller has seen that it put
    /// nothing on the tape and drew no message.
    #[inline]
    pub fn encoded(
        &self,
        statement: &Statement,
        (emitted, cycles): (&[u8], Option<Cycles>),
        reader: &Reader,
        symbols: &mut Symbols,
    ) -> Option<Encoded> {
        let Action::Instruction { parts, .. } = statement.action else { return None };
        if !self.keeps_bytes
            || statement.label.is_some()
            || emitted.is_empty()
            || emitted.len() > Encoded::LONGEST
        {
            return None;
        }
        let mut encoded = Encoded { length: emitted.len() as u8, cycles, ..Encoded::default() };
        encoded.bytes[..emitted.len()].copy_from_slice(emitted);
        for part in &reader.code.parts[parts.range()] {
            let ops = match part {
                Part::Fixed(_) => continue,
                Part::Value(expr) => &reader.code.ops[expr.start as usize..expr.end as usize],
                Part::Parameter(_) => return None,
            };
            for op in ops {
                let reference = match op {
                    Op::Number(_) | Op::Unary(_) | Op::Binary { .. } => continue,
                    Op::Name { reference, usage: Usage::Value, joined: false } => reference,
                    _ => return None,
                };
                // What a string or a real number stands for depends on more than its text.
                let symbol = symbols.defined_above(reader.key(reference.name));
                let is_constant =
                    matches!(symbol, Some((Kind::Constant, Value::Number(_) | Value::Word(_))));
                if !is_constant
                    || reference.kind != NameKind::Plain
                    || !symbols.scopes().are_names_global()
                {
                    return None;
                }
                encoded.has_names = true;
            }
        }
        Some(encoded)
    }
}
