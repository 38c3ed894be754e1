//! The names of warnings, and the user's choice about each.

use super::{Diagnostic, Severity};

/// The assembler's own warnings, each with its meaning. A CPU may add more.
pub const WARNINGS: &[(&str, &str)] = &[
    ("empty-image", "the source emits no bytes"),
    ("ignored-statement", "a function body holds a statement that has no effect there"),
    (
        "late-zero-page",
        "ca65: a symbol is in the zero page, but was used as absolute above its definition",
    ),
    ("load-name", "a name on tape is not ASCII and was replaced"),
    ("other-bank", "a jump or a call goes straight to another bank of its region"),
    ("overwrite", "an ORG goes back over bytes that were already written"),
    (
        "parentheses",
        "an operand looks like a memory reference, but the instruction takes it as a number",
    ),
    ("precedence", "an expression would have another value with C's operator precedence"),
    ("segment", "ca65: a segment does not suit what the link script says of it"),
    ("slot-end", "bytes run past the end of a slot that `MMU` guards"),
    ("snapshot", "a snapshot cannot hold all of memory as it is"),
    ("truncation", "a value does not fit, and the source's own assembler would cut it"),
    ("two-instructions", "sjasmplus reads `sub a,b` and its like as two instructions"),
    ("unmapped-char", "a string holds a character that the rgbds charmap lacks"),
    ("unwritten-file", "a directive asks for a debugger's file, which is not written"),
    ("unknown-warning", "`allow` or `deny` names a warning that does not exist"),
    ("unknown-width", "ca65: `.smart` cannot follow a `rep` or a `sep`"),
    ("preprocessor", "the C preprocessor gave a warning"),
    ("user", "the source asked for a warning"),
];

/// The warnings which mean that the bytes are not what the line says. Each is an error unless it is
/// allowed by its own name.
const GRAVE: &[&str] =
    &["ignored-statement", "index-half", "move-banks", "other-bank", "precedence", "truncation"];

/// Which warnings are dropped and which become errors. The name `warnings` stands for all, and a
/// warning's own name beats it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WarningPolicy {
    /// Warnings to drop.
    pub allow: Vec<String>,
    /// Warnings to turn into errors.
    pub deny: Vec<String>,
}

impl WarningPolicy {
    /// The name that stands for every warning.
    pub const ALL: &str = "warnings";

    /// The diagnostic as the user wants it, or nothing if it is allowed.
    pub fn apply(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        let (Severity::Warning, Some(name)) = (diagnostic.severity, diagnostic.name.clone()) else {
            return Some(diagnostic);
        };
        for key in [&name, Self::ALL] {
            let names_it = |list: &[String]| list.iter().any(|it| it.eq_ignore_ascii_case(key));
            let note = if names_it(&self.deny) {
                format!("this warning is an error because `{key}` is denied")
            } else if names_it(&self.allow) {
                return None;
            } else if GRAVE.contains(&key) {
                format!("if these bytes are wanted, add `{key}` to `allow` (`--allow {key}`)")
            } else {
                continue;
            };
            return Some(Diagnostic { severity: Severity::Error, ..diagnostic }.note(note));
        }
        Some(diagnostic)
    }
}
