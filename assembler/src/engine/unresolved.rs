//! The errors for symbols that end up without a value.

use super::Evaluator;
use super::symbols::Kind;
use crate::diagnostic::{Fault, nearest, quoted};
use crate::expr::{Name, Value};
use crate::source::Span;

impl Evaluator<'_, '_> {
    /// In a walk after values have settled, reports a symbol that the walk before did not define.
    #[cold]
    pub fn report_if_undefined(&mut self, name: Name, span: Span) {
        let symbol = self.symbols.get(name);
        let (has_none, kind) = (matches!(symbol.value, Value::Nothing), symbol.kind);
        let (before, layouts) = (self.progress.walk - 1, &self.symbols.layouts);
        let fault = if has_none {
            self.undefined(name, span)
        } else if !self.has_vanished(name, before, &|| layouts[before as usize - 1]) {
            return;
        } else if kind == Kind::Label {
            let message = format!(
                "the label {} is used, but the last pass does not define it",
                self.quote(span)
            );
            Fault::new(span, message).help("its definition is in a branch that is no longer taken; to define something once, use `IFNDEF`")
        } else {
            let message = format!(
                "the value of {} is from an earlier pass, and addresses have moved since",
                self.quote(span)
            );
            Fault::new(span, message).help("define it in every pass")
        };
        // What could not be read may well have defined it.
        if !self.messages.is_incomplete && !self.messages.was_incomplete {
            self.report_in_last_pass(fault, false);
        }
    }

    fn undefined(&mut self, name: Name, span: Span) -> Fault {
        let (names, sources) = (&self.context.names, &self.context.sources);
        let (full, written) = (names.text(name), sources.text(span));
        let after = &sources.get(span.source).text()[span.end as usize..];
        let is_joined = after.trim_start_matches([' ', '\t']).starts_with("##");
        // A core may read a symbol that the statement does not mention, or that is not one token.
        let is_implied =
            self.context.notation.raw_text && (span == self.statement || full.starts_with(written));
        let written = if is_joined || is_implied { full.trim_start() } else { written };
        if full.contains('#') {
            return Fault::new(
                span,
                format!("no label follows for {} to refer to", quoted(written)),
            );
        }
        let what = if after.starts_with('(') { "function" } else { "symbol" };
        let fault = Fault::new(span, format!("undefined {what} {}", quoted(written)));
        let lower = written.to_ascii_lowercase();
        if self.context.description().words.iter().any(|word| word.name == lower) {
            return fault.note(
                "it is also a word of the CPU, but no form of the instruction takes it here",
            );
        }
        if !self
            .context
            .hints
            .affords(self.symbols.table.len() * (8 + full.len().min(64).pow(2) / 4))
        {
            return fault;
        }
        if lower
            .strip_suffix('h')
            .is_some_and(|it| it.len() > 1 && it.bytes().all(|it| it.is_ascii_hexdigit()))
        {
            return fault.help(format!("a number must start with a digit: write `0{written}`"));
        }
        let builtin = format!("${lower}");
        if what == "function" && self.dialect.knows_system_name(&builtin) {
            return fault.suggest(Some(&builtin));
        }
        let symbols = self.symbols.table.iter().enumerate();
        let known = symbols.filter(|(_, it)| !matches!(it.value, Value::Nothing));
        let known = known
            .map(|(index, _)| names.text(Name(index as u32)))
            .filter(|it| !it.starts_with(' '));
        let known: Vec<&str> = known.collect();
        let words = self.context.description().words.iter().map(|word| word.name.as_str());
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

    /// Reports a value that is needed at once and is not known.
    #[cold]
    pub fn report_unknown(&mut self, what: &str, name: Name) {
        if self.symbols.get(name).walk == self.progress.walk && self.messages.has_errors() {
            return;
        }
        let fault = Fault::new(self.statement, format!("{what} must be known here"));
        self.report(match self.context.names.text(name).trim_start() {
            "" => fault,
            name => fault
                .note(format!(
                    "it depends on {}, which is not defined above this line",
                    quoted(name)
                ))
                .help("move that definition up, or use a constant, which may look ahead"),
        });
    }

    /// The symbol at the end of the chain that `name` waits for.
    pub fn first_cause(&mut self, mut name: Name) -> Name {
        for _ in 0..self.symbols.defined.len() {
            let symbol = self.symbols.get(name);
            if symbol.walk != self.progress.walk || symbol.waits_for.0 == 0 {
                break;
            }
            name = symbol.waits_for;
        }
        name
    }

    /// If symbols are without a value and nothing else explains it, they depend on themselves.
    pub fn report_circle(&mut self, is_unresolved: bool) {
        const MOST_SHOWN: usize = 8;
        if !is_unresolved || self.messages.has_errors() {
            return;
        }
        let unknown = self.symbols.ahead.iter().find(|it| !self.tape.slot(it.cell).known);
        let start = self.first_cause(unknown.map_or(Name(0), |it| it.name));
        let (table, defined) = (&self.symbols.table, &self.symbols.defined);
        let next = |name: &Name| {
            Some(table[name.0 as usize].waits_for).filter(|it| it.0 != 0 && *it != start)
        };
        let circle = std::iter::successors(Some(start), next).take(defined.len());
        let mut circle: Vec<usize> =
            circle.map(|name| table[name.0 as usize].definition as usize).collect();
        let first = circle.iter().enumerate().min_by_key(|it| it.1).map_or(0, |it| it.0);
        circle.rotate_left(first);
        let spans: Vec<Span> =
            circle.iter().filter_map(|&index| defined.get(index)?.span).collect();
        let Some(&head) = spans.first().filter(|_| start.0 != 0) else {
            return self.report(Fault::new(
                self.statement,
                "a value depends on itself, and so never has one",
            ));
        };
        let mut path: Vec<String> =
            spans.iter().take(MOST_SHOWN).map(|&it| self.quote(it)).collect();
        path.extend(
            (spans.len() > MOST_SHOWN).then(|| format!("{} more", spans.len() - MOST_SHOWN)),
        );
        let name = self.quote(head);
        let fault = Fault::new(head, format!("{name} is defined in terms of itself"));
        let links = spans.iter().take(MOST_SHOWN).skip(1);
        let fault = links
            .fold(fault, |fault, &it| fault.related(it, format!("it needs {}", self.quote(it))));
        self.report(fault.note(format!("the circle is {} -> {name}", path.join(" -> "))));
    }
}
