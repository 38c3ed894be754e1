//! The messages for text that cannot be read, with the likeliest cure.

use super::dialect::{Classes, Comment};
use super::marks::belongs_to;
use super::{Operation, Parser, Reader};
use crate::cpu::{self, Mismatch, Piece, has_it};
use crate::diagnostic::{Fault, HintBudget, nearest, quoted};
use crate::source::Span;

/// Characters that word processors and web pages put in the place of ASCII ones.
const LOOKALIKES: &[(&str, char)] =
    &[("“”„‟″«»", '"'), ("‘’‚‛′´", '\''), ("‐‑‒–—−", '-'), ("×∗", '*'), ("、", ',')];

impl Parser<'_> {
    /// The error for finding something other than `what` next.
    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        if self.at_end() {
            let at = self.token_end.min(self.at);
            let message = format!("expected {what}, but the statement ends here");
            return Fault::new(self.span(at, at), message);
        }
        if let Some(fault) = self.dialect.comments.iter().find_map(|it| self.unclosed_comment(it)) {
            return fault;
        }
        let rest = self.rest();
        let first = rest.chars().next().unwrap_or_default();
        if !first.is_ascii_graphic() {
            return self.odd_character(first);
        }
        let name = rest.bytes().skip(1).take_while(|&byte| self.is(byte, Classes::NAME_PART));
        let is_word = self.sees_word() || first.is_ascii_digit() || matches!(first, '$' | '#');
        let length = self.string_end(self.at).map(|end| end - self.at);
        let length = length.unwrap_or(1 + if is_word { name.count() } else { 0 });
        let found = &rest[..length];
        let message = format!("expected {what}, found {}", quoted(found));
        Fault::new(self.span(self.at, self.at + length), message).maybe_help(self.cure(found))
    }

    /// The error for a comment without an end that starts here, or with the operator just read.
    fn unclosed_comment(&self, comment: &Comment) -> Option<Fault> {
        let &Comment::Block(open, close) = comment else { return None };
        let is_start = |&at: &usize| self.text[at..].starts_with(open.as_bytes());
        let at = (self.at.saturating_sub(1)..=self.at).find(is_start)?;
        let inside = self
            .source
            .text()
            .get(at + open.len()..)
            .filter(|_| !self.reader.unclosed.is_past_limit())?;
        let mut nested = inside.match_indices(open);
        let is_closed =
            inside.match_indices(close).any(|end| nested.next().is_none_or(|it| it > end));
        let fault = Fault::new(self.span(at, at + open.len()), "this comment is never closed");
        (!is_closed).then(|| fault.help(format!("end it with `{close}`")))
    }

    fn cure(&self, found: &str) -> Option<String> {
        let operator = match found.to_lowercase().as_str() {
            "and" => "&",
            "or" => "|",
            "xor" => "^",
            "shl" => "<<",
            "shr" => ">>",
            "mod" => "%",
            "=" => "==",
            _ if self.rest().starts_with("//") || self.rest().starts_with("/*") => {
                return Some("a comment starts with `;`".into());
            }
            _ if found.starts_with('#') => {
                let cpu = &self.reader.description().name;
                return Some(format!(
                    "the {cpu} writes an immediate without `#`, and hexadecimal as `$1f`"
                ));
            }
            _ => return None,
        };
        let exists = self.dialect.binary.iter().any(|it| it.0 == operator);
        exists.then(|| format!("this syntax writes that operator as `{operator}`"))
    }

    fn odd_character(&self, found: char) -> Fault {
        if found == char::REPLACEMENT_CHARACTER {
            return self.undecodable(self.at);
        }
        let span = self.span(self.at, self.at + found.len_utf8());
        let shown = if found.is_control() { String::new() } else { format!("`{found}` ") };
        let message = format!(
            "the character {shown}(U+{:04X}) is allowed only in a string or a comment",
            found as u32
        );
        let full_width =
            ('！'..='～').contains(&found).then(|| char::from_u32(found as u32 - 0xFEE0));
        let lookalike = LOOKALIKES.iter().find(|it| it.0.contains(found)).map(|it| it.1);
        let help = match full_width.flatten().or(lookalike) {
            Some(plain) => Some(format!("it only looks like `{plain}`; type that instead")),
            None if found.is_whitespace() => Some("type a plain blank instead".into()),
            None if found == '\0' => Some(
                "if the file is UTF-16, save it with a byte order mark or set `encoding`".into(),
            ),
            None => None,
        };
        Fault::new(span, message).maybe_help(help)
    }

    pub fn undecodable(&self, at: usize) -> Fault {
        let span = self.span(at, at + char::REPLACEMENT_CHARACTER.len_utf8());
        Fault::new(span, format!("these bytes are not valid {}", self.source.encoding()))
            .help("set `encoding` to what the file was saved in, such as `shift_jis` or `latin1`")
    }

    /// The error for the word at `at`, which should be an operation and is none.
    #[cold]
    pub fn unknown_operation(&mut self, at: usize) -> Fault {
        self.at = at;
        if !self.sees_word() {
            return self.expected("an instruction or a directive");
        }
        let word = self.word();
        if self.at == self.token_end && !self.peek().is_ascii_graphic() && !self.at_end() {
            return self.expected("");
        }
        let (span, name) = (self.span_from(at), self.reader.names.text(word.folded).to_owned());
        let fault = self.reader.unknown_operation(&name, span);
        // Other syntaxes have the word too, but only ca65 puts the name in quotes.
        if name == ".segment" && self.peek() == b'"' {
            return fault.help("this is ca65 source; set `syntax` to `ca65`");
        }
        // In column 1, `lable instructon` is more likely wrong in its second word.
        if self.label.is_none()
            && self.in_column_one(at)
            && fault.diagnostic().help.is_none()
            && let Some(next) = self.peek_word()
            && !self.reader.is_register(next.folded)
            && matches!(self.reader.operation(next.name, next.folded), Operation::None)
        {
            self.word();
            let name = self.reader.names.text(next.folded).to_owned();
            let second = self.reader.unknown_operation(&name, self.span_from(next.at));
            if second.diagnostic().help.is_some() {
                self.label = self.name_from(word, crate::expr::Usage::Value).ok();
                return second;
            }
        }
        if let Some(definition) = self.later_macro(&name) {
            return fault
                .related(definition, "a macro of that name is defined here")
                .help("move the definition above its first call");
        }
        if fault.diagnostic().help.is_none() && self.label.is_none() && self.at_end() {
            // Taking it for one keeps its uses from adding further errors.
            self.label = self.name_from(word, crate::expr::Usage::Value).ok();
            return fault.help("if it is a label, put a colon after it");
        }
        fault
    }

    /// The name in a line further down that looks like the start of a macro of that name.
    fn later_macro(&self, name: &str) -> Option<Span> {
        /// Bounds the search, so that many errors do not take quadratic time.
        const REACH: usize = 1 << 16;
        let rest = &self.text[self.at..self.text.len().min(self.at + REACH)];
        if !self.reader.hints.affords(rest.len() / 8) {
            return None;
        }
        let keywords = ["macro", "MACRO"].into_iter();
        keywords.flat_map(|it| memchr::memmem::find_iter(rest, it)).find_map(|keyword| {
            let before = rest[..keyword].trim_ascii_end();
            let end = before.strip_suffix(b":").unwrap_or(before).len();
            let start = end.checked_sub(name.len() + 1)? + 1;
            (rest[start - 1].is_ascii_whitespace()
                && rest[start..end].eq_ignore_ascii_case(name.as_bytes()))
            .then(|| self.span(self.at + start, self.at + end))
        })
    }
}

impl Reader {
    fn unknown_operation(&self, name: &str, span: Span) -> Fault {
        let written = quoted(self.sources.text(span));
        let cpu = &self.cpu();
        let cpu_name = &cpu.description.name;
        if cpu_name.is_empty() {
            return Self::no_cpu(span);
        }
        let fault = Fault::new(span, format!("unknown instruction, directive or macro {written}"));
        if !self.hints.affords(HintBudget::CPU_HINT) {
            return fault;
        }
        let sisters = cpu::sisters(cpu_name, name, None);
        if !sisters.is_empty() {
            return Fault::new(span, format!("the {cpu_name} has no instruction {written}"))
                .help(has_it(&sisters));
        }
        let bare = name.trim_start_matches('.');
        let knows = |it: &&super::Dialect| it.directive(name).or(it.directive(bare)).is_some();
        let others: Vec<_> =
            self.syntaxes.iter().copied().filter(knows).map(|it| it.name).collect();
        if !others.is_empty() && !others.contains(&self.dialect.name) {
            return fault.help(belongs_to(&written, &others));
        }
        let mnemonics = cpu.core.mnemonics();
        let latest = (0..self.macro_count()).rev().take(1000);
        let macros = latest.map(|it| self.names.text(self.macro_at(it).name));
        let directives = self.dialect.directive_names().map(|it| it as &str);
        let known = macros.chain(mnemonics.iter().map(String::as_str)).chain(directives);
        fault.suggest(nearest(bare, known))
    }

    pub fn no_cpu(span: Span) -> Fault {
        Fault::new(span, "no CPU has been chosen")
            .help("set `cpu` (`--cpu` on the command line), or start the source with a line such as `CPU z80`")
    }

    /// The error for an instruction that the CPU has no form for.
    pub fn mismatch(
        &self,
        why: Mismatch,
        mnemonic: &str,
        pieces: Option<&[Piece]>,
        span: Span,
    ) -> Fault {
        self.cpu().mismatch(why, mnemonic, pieces, span, &self.hints)
    }
}
