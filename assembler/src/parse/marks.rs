//! The marks by which a line with an error shows that it was written for another assembler.

use super::Reader;
use crate::diagnostic::Fault;

struct Mark {
    /// The syntaxes that have it, separated by blanks.
    syntaxes: &'static str,
    what: &'static str,
    /// Looks at a line in lower case, without its strings and its `;` comment.
    is_in: fn(&str) -> bool,
}

#[rustfmt::skip]
const MARKS: &[Mark] = &[
    Mark { syntaxes: "motorola intel", what: "a comment that starts with `*`",
        is_in: |line| line.strip_prefix('*').is_some_and(|rest| !rest.trim_start().starts_with('=')) },
    Mark { syntaxes: "motorola", what: "a character without a closing quote",
        is_in: |line| line.contains("#'") },
    Mark { syntaxes: "motorola", what: "an accumulator apart from its mnemonic", is_in: has_split_mnemonic },
    Mark { syntaxes: "sjasmplus", what: "a comment as C writes it",
        is_in: |line| line.contains("//") || line.contains("/*") },
    Mark { syntaxes: "sjasmplus", what: "`:` between statements",
        is_in: |line| line.contains(" : ") && !line.contains('?') },
    Mark { syntaxes: "sjasmplus", what: "a number as a label",
        is_in: |line| line.split_once(':').is_some_and(|(label, _)| label.parse::<u16>().is_ok()) },
    Mark { syntaxes: "asm80", what: "a parameter such as `%%1`", is_in: |line| line.contains("%%") },
    Mark { syntaxes: "asm80", what: "a comparison such as `?<`",
        is_in: |line| line.contains("?<") || line.contains("?>") },
    Mark { syntaxes: "as", what: "a label that starts with `$$`", is_in: |line| line.starts_with("$$") },
    Mark { syntaxes: "intel", what: "`!` between statements", is_in: has_intel_separator },
    Mark { syntaxes: "intel pasmo", what: "`$` inside a name or a number",
        is_in: |line| line.as_bytes().windows(3).any(|it| it[1] == b'$' && it[0].is_ascii_alphanumeric() && it[2].is_ascii_alphanumeric()) },
    Mark { syntaxes: "pasmo sjasmplus intel", what: "a word as an operator", is_in: has_word_operator },
    Mark { syntaxes: "pasmo sjasmplus", what: "`#` before hexadecimal digits",
        is_in: |line| has_hex_after(line, '#') && has_zilog_mnemonic(line) },
    Mark { syntaxes: "pasmo", what: "`&` before hexadecimal digits", is_in: |line| has_hex_after(line, '&') },
];

fn has_split_mnemonic(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().take(4).collect();
    let takes_one = |word| ["lda", "sta", "cmp", "ora", "psh", "pul", "clr", "tst"].contains(&word);
    words.windows(2).any(|pair| takes_one(pair[0]) && matches!(pair[1], "a" | "b"))
}

fn has_intel_separator(line: &str) -> bool {
    let mnemonics =
        "mov mvi lxi lda sta lhld shld push pop call ret jmp inx dcx inr dcr dad xchg ora cpi";
    let mut firsts = line.split('!').skip(1).filter_map(|rest| rest.split_whitespace().next());
    firsts.any(|word| mnemonics.split(' ').any(|it| it == word))
}

fn has_word_operator(line: &str) -> bool {
    // The first word after any label is the mnemonic, which may be `and` or `or`.
    let skipped = if line.starts_with([' ', '\t']) { 1 } else { 2 };
    let words = line.split([' ', '\t', ',', '(', ')']).filter(|it| !it.is_empty());
    let operators = ["and", "or", "xor", "not", "mod", "shl", "shr", "high", "low"];
    words.skip(skipped).collect::<Vec<_>>().windows(2).any(|pair| operators.contains(&pair[0]))
}

fn has_zilog_mnemonic(line: &str) -> bool {
    let mnemonics =
        ["ld", "cp", "call", "jp", "in", "out", "org", "equ", "db", "dw", "defb", "defw"];
    line.split_whitespace().take(2).any(|word| mnemonics.contains(&word))
}

/// Whether an operand is `mark` and two or four hexadecimal digits.
fn has_hex_after(line: &str, mark: char) -> bool {
    let digits = line.split([' ', '\t', ',', '(', ')']).filter_map(|it| it.strip_prefix(mark));
    digits.map(|it| it.trim_start_matches('h')).any(|digits| {
        matches!(digits.len(), 2 | 4) && digits.bytes().all(|it| it.is_ascii_hexdigit())
    })
}

/// The line in lower case, without its closed strings and its comment.
fn bare(mut line: &str) -> String {
    let mut code = String::new();
    while let Some(at) = line.find(['"', '\'', ';']) {
        let (mark, after) = line[at..].split_at(1);
        code.push_str(&line[..at]);
        line = match after.split_once(mark) {
            _ if mark == ";" => "",
            Some((_, rest)) => rest,
            None => {
                code.push_str(mark);
                after
            }
        };
    }
    (code + line).to_lowercase()
}

impl Reader {
    /// Adds the `syntax` settings under which the line of an error may be right.
    #[cold]
    pub fn suggest_syntax(&self, fault: Fault) -> Fault {
        /// No typed line is longer, and a generated one may hold any number of statements.
        const LONGEST: usize = 400;
        let source = self.sources.get(fault.span().source);
        let line = source.line_range(source.line_index(fault.span().start as usize));
        let help = fault.diagnostic().help.as_deref().unwrap_or_default();
        if line.len() > LONGEST || self.notation().raw_text || help.contains("`syntax") {
            return fault;
        }
        let line = bare(&source.text()[line]);
        let is_foreign = |mark: &&Mark| mark.syntaxes.split(' ').all(|it| it != self.dialect.name);
        let Some(mark) = MARKS.iter().filter(is_foreign).find(|mark| (mark.is_in)(&line)) else {
            return fault;
        };
        fault.note(belongs_to(mark.what, &mark.syntaxes.split(' ').collect::<Vec<_>>()))
    }
}

/// The hint that something is written as in one of these syntaxes.
pub fn belongs_to(what: &str, syntaxes: &[&str]) -> String {
    let settings: Vec<_> = syntaxes.iter().map(|it| format!("`syntax = \"{it}\"`")).collect();
    let settings = settings.join(" or ");
    format!("{what} belongs to another syntax; if the source is written in it, set {settings}")
}
