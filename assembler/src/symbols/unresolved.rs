//! The errors for symbols that end up without a value.

use super::{Kind, Symbols};
use crate::cpu::Description;
use crate::diagnostic::{Fault, HintBudget, nearest, quoted};
use crate::expr::{Name, NameSpace, Names};
use crate::source::{Place, Sources, Span};
use crate::tape::Tape;

/// How a value stands to a statement that needs it at once.
pub(crate) enum Timing {
    InTime,
    /// It depends on a name that is not defined above, which is this one if that is known.
    Late(Option<Name>),
    /// It depends on a name that is defined above and has no value, as after an error.
    Poisoned,
}

/// What the message for an undefined name looks at.
pub(crate) struct Surroundings<'a> {
    pub names: &'a Names,
    pub sources: &'a Sources,
    pub cpu: &'a Description,
    pub statement: Span,
    pub hints: &'a HintBudget,
    /// Gives the built-in function that a lower-case name is likely meant for.
    pub builtin: fn(&str) -> Option<String>,
}

impl Symbols {
    /// In a walk after values have settled, the error for a symbol that is about to be read ahead,
    /// if the walk before did not define it.
    #[cold]
    pub fn check_defined(&mut self, name: Name, span: Span, around: Surroundings) -> Option<Fault> {
        let (symbol, before) = (self.get(name).clone(), self.walk - 1);
        if !symbol.was_defined() {
            return Some(self.undefined(name, span, around));
        }
        if !self.has_vanished(name, before, &|| self.label_hashes[before as usize - 1]) {
            return None;
        }
        let written = quoted(around.sources.text(span));
        Some(if symbol.kind == Kind::Label {
            Fault::new(span, format!("the label {written} is used, but the last pass does not define it"))
                .help("its definition is in a branch that is no longer taken; to define something once, use `IFNDEF`")
        } else {
            let message = format!(
                "the value of {written} is from an earlier pass, and addresses have moved since"
            );
            Fault::new(span, message).help("define it in every pass")
        })
    }

    fn undefined(&self, name: Name, span: Span, around: Surroundings) -> Fault {
        let Surroundings { names, sources, cpu, .. } = around;
        let (full, written) = (names.text(name), sources.text(span));
        let after = &sources.get(span.source).text()[span.end as usize..];
        let is_joined = after.trim_start_matches([' ', '\t']).starts_with("##");
        // A core may read a symbol that the statement does not mention, or that is not one token.
        let is_implied =
            cpu.notation.raw_text && (span == around.statement || full.starts_with(written));
        let written = if is_joined || is_implied { full.trim_start() } else { written };
        if full.contains('#') {
            return Fault::new(
                span,
                format!("no label follows for {} to refer to", quoted(written)),
            );
        }
        if let Some(space) = [NameSpace::Region, NameSpace::Section]
            .iter()
            .map(|it| it.suffix())
            .find(|it| full.ends_with(it))
        {
            let known = self
                .table
                .iter()
                .zip(0..)
                .filter(|it| it.0.was_defined())
                .filter_map(|it| names.text(Name(it.1)).strip_suffix(space));
            let name = full.trim_end_matches(space);
            let name = if is_joined { name } else { written };
            return Fault::new(span, format!("there is no{space} {}", quoted(name)))
                .suggest(nearest(name, known.take(10_000)));
        }
        let what = if after.starts_with('(') { "function" } else { "symbol" };
        let fault = Fault::new(span, format!("undefined {what} {}", quoted(written)));
        let lower = written.to_ascii_lowercase();
        if cpu.words.iter().any(|word| word.name == lower) {
            return fault.note(
                "it is also a word of the CPU, but no form of the instruction takes it here",
            );
        }
        if !around.hints.affords(self.table.len() * (8 + full.len().min(64).pow(2) / 4)) {
            return fault;
        }
        if lower
            .strip_suffix('h')
            .is_some_and(|it| it.len() > 1 && it.bytes().all(|it| it.is_ascii_hexdigit()))
        {
            return fault.help(format!("a number must start with a digit: write `0{written}`"));
        }
        if let Some(builtin) = (around.builtin)(&lower).filter(|_| what == "function") {
            return fault.suggest(Some(&builtin));
        }
        let symbols = self.table.iter().enumerate();
        let known = symbols.filter(|(_, it)| it.was_defined());
        let known =
            known.map(|(index, _)| names.text(Name(index as u32))).filter(|it| !it.contains(' '));
        let known: Vec<&str> = known.collect();
        let words = cpu.words.iter().map(|word| word.name.as_str());
        // The same local name under another owner is likelier than a slip.
        let member = format!(".{}", lower.trim_start_matches('.'));
        let elsewhere = known.iter().copied().find(|it| it.to_ascii_lowercase().ends_with(&member));
        let near = nearest(full, known.iter().copied().chain(words.filter(|_| full.len() > 2)));
        let near = elsewhere.or(near).map(|near| match written.starts_with('.') {
            true => near
                .strip_prefix(full.strip_suffix(&lower).unwrap_or(" "))
                .filter(|it| it.starts_with('.'))
                .unwrap_or(near),
            false => near,
        });
        fault.suggest(near)
    }

    /// Whether a value that the statement at `place` needs at once comes in time. Later walks know
    /// the value, so they go by whether what was missing is now defined above.
    pub fn timing(
        &mut self,
        is_unknown: bool,
        place: impl FnOnce() -> (Place, Option<Place>),
    ) -> Timing {
        if !is_unknown && self.too_early.is_empty() {
            return Timing::InTime;
        }
        let place = place();
        if is_unknown {
            self.too_early.insert(place, self.now.last_unknown.map(|it| self.first_cause(it)));
        }
        match self.too_early.get(&place) {
            None => Timing::InTime,
            Some(&Some(cause)) if self.above(cause).is_none() => Timing::Late(Some(cause)),
            Some(Some(_)) if is_unknown => Timing::Poisoned,
            Some(Some(_)) => Timing::InTime,
            Some(None) => Timing::Late(None),
        }
    }

    /// The symbols that `name` waits for, each for the next, as far as this walk has defined them.
    fn waiting_chain(&self, name: Name) -> impl Iterator<Item = Name> {
        let next = |&name: &Name| self.above(name)?.waits_for;
        std::iter::successors(Some(name), next).take(self.now.defined.len() + 1)
    }

    fn first_cause(&self, name: Name) -> Name {
        self.waiting_chain(name).last().unwrap_or(name)
    }

    /// The error for symbols that have no value although all are defined: they depend on themselves.
    pub fn circle(&self, statement: Span, sources: &Sources, tape: &mut Tape) -> Fault {
        const MOST_SHOWN: usize = 8;
        let unknown = self.now.ahead.iter().find(|it| it.seen.is_unknown(tape));
        let start = unknown.map(|it| self.first_cause(it.name));
        let rest = start.into_iter().flat_map(|it| self.waiting_chain(it).skip(1));
        let circle = start.into_iter().chain(rest.take_while(|&it| Some(it) != start));
        let mut circle: Vec<_> =
            circle.filter_map(|name| Some(self.above(name)?.definition)).collect();
        let first = circle.iter().enumerate().min_by_key(|it| it.1).map_or(0, |it| it.0);
        circle.rotate_left(first);
        let spans: Vec<_> =
            circle.iter().filter_map(|&it| self.now.defined[it as usize].site.span).collect();
        let Some(&head) = spans.first() else {
            return Fault::new(statement, "a value depends on itself, and so never has one");
        };
        let quote = |span| quoted(sources.text(span));
        let mut path: Vec<String> = spans.iter().copied().take(MOST_SHOWN).map(quote).collect();
        path.extend(
            (spans.len() > MOST_SHOWN).then(|| format!("{} more", spans.len() - MOST_SHOWN)),
        );
        let name = quote(head);
        let fault = Fault::new(head, format!("{name} is defined in terms of itself"));
        let links = spans.iter().take(MOST_SHOWN).skip(1);
        let fault =
            links.fold(fault, |fault, &it| fault.related(it, format!("it needs {}", quote(it))));
        fault.note(format!("the circle is {} -> {name}", path.join(" -> ")))
    }
}
