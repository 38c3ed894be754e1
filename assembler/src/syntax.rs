//! Source syntaxes, by name.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::{left_out, nearest};
use crate::parse::Dialect;
use crate::{ParseError, dialects};

/// A source syntax, parsed from its name in any letter case.
#[derive(Clone, Copy)]
pub struct Syntax(pub(crate) Language);

#[derive(Clone, Copy)]
pub(crate) enum Language {
    /// Its sources are one program, which is run until it settles.
    Passes(&'static Dialect),
    /// Each source is read once, and they are then linked.
    #[cfg(feature = "units")]
    Units(&'static crate::link::Toolchain),
}

impl Syntax {
    /// romsmith's own language.
    pub const NATIVE: Self = Self(Language::Passes(&dialects::native::NATIVE));

    /// Every syntax whose Cargo feature is on.
    pub fn all() -> impl Iterator<Item = Syntax> {
        let all = dialects::ALL.iter().copied().map(Language::Passes);
        #[cfg(feature = "units")]
        let all = all.chain(dialects::TOOLCHAINS.iter().copied().map(Language::Units));
        all.map(Self)
    }

    /// Its name in settings.
    pub fn name(self) -> &'static str {
        match self.0 {
            Language::Passes(dialect) => dialect.name,
            #[cfg(feature = "units")]
            Language::Units(toolchain) => toolchain.name,
        }
    }
}

impl PartialEq for Syntax {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Syntax {}

impl fmt::Debug for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Syntax {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        Self::all().find(|syntax| syntax.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            if let Some(off) = dialects::OPTIONAL.iter().find(|it| it.eq_ignore_ascii_case(name)) {
                return ParseError(left_out("syntax", name, off));
            }
            let names: Vec<_> = Self::all().map(Self::name).collect();
            ParseError(match nearest(name, names.iter().copied()) {
                Some(near) => format!("unknown syntax `{name}`; did you mean `{near}`?"),
                None => format!("unknown syntax `{name}`; there are {}", names.join(", ")),
            })
        })
    }
}

/// Reads an integer in any notation of the native syntax.
///
/// ```
/// use romsmith::syntax::parse_number;
/// assert_eq!(parse_number("$1200"), Some(0x1200));
/// assert_eq!(parse_number("-0ah"), Some(-10));
/// assert_eq!(parse_number("start"), None);
/// ```
pub fn parse_number(text: &str) -> Option<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    if digits.is_empty() {
        return None;
    }
    let line = format!("{digits}\n");
    let (value, length) = dialects::native::NATIVE.numbers.read(line.as_bytes())?;
    (length == digits.len()).then_some((value.ok()? as i64).wrapping_mul(sign))
}
