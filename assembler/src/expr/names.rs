//! The names of one assembly, and the making of new ones from them.

use std::fmt::{Arguments, Write};
use std::ops::{Deref, DerefMut};

use super::{Interner, Name};
use crate::diagnostic::Budget;

/// An interner that charges for the names that it puts together.
pub(crate) struct Names {
    interner: Interner,
    spelling: String,
    budget: Budget,
}

impl Names {
    pub fn new(budget: &Budget) -> Self {
        Self { interner: Interner::new(), spelling: String::new(), budget: budget.clone() }
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.interner.intern(text)
    }

    /// The name that is `first`, `between` and `last`.
    pub fn join(&mut self, first: Name, between: &str, last: Name) -> Name {
        self.spelling.clear();
        self.spelling.push_str(self.interner.text(first));
        self.spelling.push_str(between);
        self.finish(last)
    }

    /// The name that is `prefix` and `last`.
    pub fn prefixed(&mut self, prefix: Arguments, last: Name) -> Name {
        self.spelling.clear();
        _ = self.spelling.write_fmt(prefix);
        self.finish(last)
    }

    fn finish(&mut self, last: Name) -> Name {
        self.spelling.push_str(self.interner.text(last));
        self.budget.charge(8 + self.spelling.len());
        self.interner.intern(&self.spelling)
    }

    /// Whether it holds a blank, so that no source can write it and no report lists it.
    pub fn is_hidden(&self, name: Name) -> bool {
        self.text(name).contains(' ')
    }
}

impl Deref for Names {
    type Target = Interner;

    #[inline(always)]
    fn deref(&self) -> &Interner {
        &self.interner
    }
}

impl DerefMut for Names {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Interner {
        &mut self.interner
    }
}

/// A scope of names, by its number in the tree that `symbols` keeps.
#[derive(Clone, Copy, Default, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(pub u32);

impl ScopeId {
    /// The root of the tree, which holds the global names.
    pub const GLOBAL: Self = Self(0);
}
