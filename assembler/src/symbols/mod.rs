//! The symbols, the scopes that give names their meaning, and how both pass from walk to walk.
//!
//! A symbol is known by its full name, such as `main.loop`. A full name that holds a blank is
//! hidden: no source can write it, and no report lists it.

mod anonymous;
mod defaults;
pub(crate) mod export;
mod look_ahead;
mod scopes;
mod search;
mod unresolved;

pub(crate) use crate::expr::ScopeId;
pub(crate) use defaults::Extent;
pub(crate) use look_ahead::Survivors;
pub(crate) use scopes::{Holds, Scopes};
pub(crate) use search::{Access, Sought};
pub(crate) use unresolved::{Surroundings, Timing};

use std::collections::HashMap;

use crate::diagnostic::Budget;
use crate::diagnostic::{Fault, quoted};
use crate::expr::{Name, Names, append};
use crate::source::{Place, Sources, Span};
use crate::tape::{Number, Tape};
use crate::value::Value;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    Label,
    #[default]
    Constant,
    Variable,
}

/// Walks are counted from 1, so 0 in any of these fields means "never".
#[derive(Clone, Default)]
struct Symbol {
    /// [`Value::Nothing`] if it has never been defined.
    value: Value,
    kind: Kind,
    /// The walk that last defined it, and its index among that walk's definitions.
    walk: u32,
    definition: u32,
    /// The last walk that read it above its definition.
    read_ahead_in: u32,
    /// The last walk that referred to it.
    used_in: u32,
    /// The last walk that relied on its having no value.
    missed_in: u32,
    /// Whether some hidden scope has had a symbol of this name, and the last walk that took for
    /// granted that none has.
    is_shadowed: bool,
    unshadowed_in: u32,
    /// If it has no value yet, the symbol that it waits for.
    waits_for: Option<Name>,
    /// Whether its value from an earlier walk was known, and whether it could have changed.
    was_known: bool,
    could_change: bool,
    /// Whether its value rests on a question that found some name undefined.
    rests_on_question: bool,
}

/// Where a symbol is defined.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    /// Nothing if a setting defines it.
    pub span: Option<Span>,
    /// The outermost macro call or repeat around it.
    pub call: Option<Span>,
}

struct Defined {
    name: Name,
    site: Site,
    is_code: bool,
}

/// What reading a symbol gives at once.
pub(crate) enum Read {
    Number(Number),
    /// A value of another type.
    Other,
    /// It must first be [read ahead](Symbols::read_ahead).
    Ahead,
}

/// When something last referred to a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastUse {
    Never,
    EarlierWalk,
    ThisWalk,
}

pub(crate) struct Symbols {
    /// By the index of the full name.
    table: Vec<Symbol>,
    walk: u32,
    now: ThisWalk,
    /// For each finished walk, a hash of where its labels were.
    label_hashes: Vec<u64>,
    /// The statements that needed a value at once and had none, by their place and that of their
    /// outermost call, each with the name that was missing.
    too_early: HashMap<(Place, Option<Place>), Option<Name>>,
    /// Whether a search may leave its answer open until the walk ends, which saves a second walk.
    may_defer: bool,
    budget: Budget,
}

/// All that starts afresh with each walk.
#[derive(Default)]
struct ThisWalk {
    scopes: Scopes,
    anonymous: HashMap<Name, anonymous::Series>,
    defaults: defaults::Defaults,
    /// The definitions, and the first of them that an instruction would belong to.
    defined: Vec<Defined>,
    unfollowed: usize,
    /// Whether data has come since that, and whether a label has since any item.
    has_data: bool,
    has_label: bool,
    /// The name and the end of each procedure.
    procedures: HashMap<Name, Number>,
    ahead: Vec<look_ahead::Ahead>,
    /// The names that were taken to exist because the walk before defined them.
    presumed: Vec<Name>,
    /// For each stand-in that was read, all that it may turn out to mean, the nearest first.
    deferred: HashMap<Name, Vec<Name>>,
    /// The symbol without a value that was read last.
    last_unknown: Option<Name>,
    /// The walk took something for granted that has turned out otherwise.
    is_stale: bool,
}

impl Symbols {
    pub fn new(budget: &Budget, may_defer: bool) -> Self {
        let (table, label_hashes, too_early, now) = Default::default();
        Self { table, walk: 1, now, label_hashes, too_early, may_defer, budget: budget.clone() }
    }

    #[inline(always)]
    pub fn scopes(&mut self) -> &mut Scopes {
        &mut self.now.scopes
    }

    #[inline(always)]
    fn get(&mut self, name: Name) -> &mut Symbol {
        crate::expr::entry(&mut self.table, name)
    }

    /// The symbol, if this walk has defined it.
    #[inline(always)]
    fn above(&self, name: Name) -> Option<&Symbol> {
        self.table.get(name.0 as usize).filter(|it| it.walk == self.walk)
    }

    /// What the symbol is and holds, if this walk has defined it.
    #[inline(always)]
    pub fn defined_above(&self, name: Name) -> Option<(Kind, &Value)> {
        self.above(name).map(|it| (it.kind, &it.value))
    }

    /// Its value, from this walk or an earlier one, without counting as a use.
    pub fn peek(&mut self, name: Name) -> &Value {
        &self.get(name).value
    }

    #[inline(always)]
    pub fn read(&mut self, name: Name) -> Read {
        let (walk, symbol) = (self.walk, crate::expr::entry(&mut self.table, name));
        if symbol.walk != walk && symbol.read_ahead_in != walk {
            return Read::Ahead;
        }
        symbol.used_in = walk;
        if symbol.rests_on_question && symbol.walk == walk {
            self.now.defaults.ask_again(name);
        }
        let Value::Number(number) = symbol.value else { return Read::Other };
        number.blame(name, &mut self.now.last_unknown);
        Read::Number(number)
    }

    pub fn note_use(&mut self, name: Name) {
        self.get(name).used_in = self.walk;
    }

    pub fn last_use(&mut self, name: Name) -> LastUse {
        // A use that has been guessed may be this one.
        self.now.is_stale |= !self.now.deferred.is_empty();
        let used_in = self.get(name).used_in;
        match used_in {
            0 => LastUse::Never,
            walk if walk < self.walk => LastUse::EarlierWalk,
            _ => LastUse::ThisWalk,
        }
    }

    /// Says that an expression is about to be evaluated for a definition.
    pub fn begin_definition(&mut self) {
        self.now.last_unknown = None;
    }

    /// Defines a symbol that this walk has not defined yet.
    #[inline(always)]
    pub fn define(&mut self, name: Name, kind: Kind, value: Value, site: Site, tape: &mut Tape) {
        if let Value::Number(number) = value {
            tape.note_named(number);
        }
        if kind == Kind::Label {
            self.part_from_labels();
            self.now.has_label = true;
        }
        let (now, symbol) = (&mut self.now, crate::expr::entry(&mut self.table, name));
        (symbol.value, symbol.kind, symbol.walk) = (value, kind, self.walk);
        (symbol.definition, symbol.waits_for) = (now.defined.len() as u32, now.last_unknown);
        symbol.rests_on_question = kind != Kind::Label && now.defaults.note_value(name);
        now.is_stale |= symbol.missed_in == self.walk;
        append(&mut now.defined, Defined { name, site, is_code: false });
        self.budget.charge(24);
        if self.now.defaults.has_questions() {
            self.answer_questions(name, site, tape);
        }
    }

    /// Gives a symbol that this walk has defined another value.
    pub fn assign(&mut self, name: Name, value: Value) {
        let rests_on_question = self.now.defaults.note_value(name);
        let symbol = self.get(name);
        (symbol.value, symbol.rests_on_question) = (value, rests_on_question);
    }

    /// Notes an instruction. The labels that only data or space parts from it are those of code too,
    /// since a routine may start with either.
    #[inline(always)]
    pub fn follow_with_code(&mut self) {
        let now = &mut self.now;
        while now.unfollowed < now.defined.len() {
            now.defined[now.unfollowed].is_code = true;
            now.unfollowed += 1;
        }
        (now.has_data, now.has_label) = (false, false);
    }

    /// Notes data or space, and says whether a label stands right before it.
    #[inline(always)]
    pub fn follow_with_data(&mut self) -> bool {
        self.now.has_data = true;
        std::mem::take(&mut self.now.has_label)
    }

    /// Notes that the address is set anew, so that nothing more follows the latest labels.
    pub fn part_from_labels(&mut self) {
        self.now.has_label = false;
        if std::mem::take(&mut self.now.has_data) {
            self.now.unfollowed = self.now.defined.len();
        }
    }

    pub fn end_procedure(&mut self, name: Name, end: Number) {
        self.now.procedures.insert(name, end);
    }

    /// The names that this walk has defined, in order.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.now.defined.iter().map(|it| it.name)
    }

    /// The places of the labels to which nothing in this walk has referred.
    pub fn unused_labels(&self) -> Vec<Span> {
        let is_unused = |it: &&Defined| {
            let symbol = &self.table[it.name.0 as usize];
            symbol.used_in != self.walk
                && symbol.kind == Kind::Label
                && !self.now.procedures.contains_key(&it.name)
        };
        self.now.defined.iter().filter(is_unused).filter_map(|it| it.site.span).collect()
    }

    /// The error for defining a symbol again at `span`. `private_mark` starts the names that are
    /// private to an expansion, if there are such.
    #[cold]
    pub fn duplicate(
        &self,
        name: Name,
        span: Span,
        private_mark: Option<char>,
        (names, sources): (&Names, &Sources),
    ) -> Fault {
        let first = self.now.defined[self.table[name.0 as usize].definition as usize].site;
        let (full, written) = (names.text(name), sources.text(span));
        let is_as_written = names.is_hidden(name) || written.eq_ignore_ascii_case(full);
        let shown = quoted(if is_as_written { written } else { full });
        let fault = Fault::new(span, format!("{shown} is defined twice"));
        let Some(first_span) = first.span else {
            return fault
                .note("it is also defined by a setting (`defines` or `-D`)")
                .help("to give it a default, define it inside `IFNDEF`");
        };
        if sources.file_line(first_span) != sources.file_line(span)
            || first_span.start != span.start
        {
            let first_written = sources.text(first_span);
            let differs = first_written != written && first_written.eq_ignore_ascii_case(written);
            let fault = fault.related(first_span, "the first definition is here");
            return if differs {
                fault.note("letter case does not tell names apart")
            } else {
                fault
            };
        }
        let Some(call) = first.call else {
            return fault.help("the file is included twice; guard it with `IFNDEF`");
        };
        let help =
            |mark| format!("to give each expansion a label of its own, call it `{mark}{written}`");
        fault.related(call, "this expansion defined it first").maybe_help(private_mark.map(help))
    }
}
