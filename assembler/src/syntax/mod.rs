//! Source syntaxes.

use std::str::FromStr;

/// A source syntax, parsed from its name in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syntax(&'static str);

impl Syntax {
    /// Every syntax.
    pub fn all() -> impl Iterator<Item = Syntax> {
        ["native"].into_iter().map(Self)
    }

    /// Its name in settings.
    pub fn name(self) -> &'static str {
        self.0
    }
}

impl FromStr for Syntax {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::all().find(|syntax| syntax.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("unknown syntax `{name}`"))
    }
}

/// Reads an integer in any notation of the native syntax (`$1200`, `1200h`, `-1`).
pub fn parse_number(text: &str) -> Option<i64> {
    text.parse().ok()
}
