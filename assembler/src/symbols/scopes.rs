//! The one tree of scopes: modules, blocks, macro calls and the rounds of repeats.
//!
//! A statement stands in two places of the tree. *Nested* scopes end with the block or expansion
//! that opened them. *Modules* are opened and closed freely, even by different macros. A name is
//! sought in the nested scopes from the innermost out, then in the modules, and last among the
//! global names.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::Budget;
use crate::expr::{Name, Names, ScopeId, append};

/// Which of the names that are defined in a scope belong to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Names,
    Labels,
    /// Those that have been [listed](Scopes::list) for it.
    Listed,
    /// Those that are written as private. If it is `sealed`, it does not see those around it.
    Private {
        sealed: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// Where a search goes on.
    parent: ScopeId,
    /// What tells its hidden names from those of other scopes.
    number: u32,
    /// What the full names of its symbols start with. If it is empty, they are hidden.
    pub prefix: Name,
    pub holds: Holds,
    /// Whether it, or a scope around it, can hold a plain name.
    has_plain_names: bool,
}

impl Scope {
    /// Whether it is hidden, and can hold names that it has not declared.
    pub fn is_skippable(&self) -> bool {
        self.prefix == Name::EMPTY && self.holds != Holds::Listed
    }
}

#[derive(Default)]
pub(crate) struct Scopes {
    /// By one less than the id.
    all: Vec<Scope>,
    /// The number of the latest.
    opened: u32,
    nested: ScopeId,
    module: ScopeId,
    module_prefixes: Vec<Name>,
    /// Whether a plain name can be anything but global here.
    has_plain_names: bool,
    listed: HashSet<(ScopeId, Name)>,
    /// The names that a scope hands to another.
    handed: HashMap<(ScopeId, Name), ScopeId>,
    /// In a macro's argument, the nested scope of the call, whose private names the argument sees.
    caller: Option<ScopeId>,
    /// What a local name belongs to.
    owner: Option<Name>,
    /// What a private name belongs to outside all expansions.
    last_label: Name,
}

impl Scopes {
    #[inline(always)]
    pub fn are_names_global(&self) -> bool {
        !self.has_plain_names
    }

    #[inline(always)]
    pub fn nested(&self) -> ScopeId {
        self.nested
    }

    /// Opens a nested scope. Its symbols are hidden if the prefix is empty.
    #[inline(always)]
    pub fn open(&mut self, prefix: Name, holds: Holds) {
        let scope = self.add(self.nested, prefix, holds);
        self.return_to(scope);
    }

    /// How many scopes there have been.
    pub fn opened(&self) -> u32 {
        self.opened
    }

    /// Counts scopes that would have been opened and closed without holding a name.
    #[inline(always)]
    pub fn pass_over(&mut self, count: u32) {
        self.opened = self.opened.wrapping_add(count);
    }

    /// Closes the nested scopes inside this one.
    #[inline(always)]
    pub fn return_to(&mut self, scope: ScopeId) {
        self.nested = scope;
        self.has_plain_names = self.module.0 != 0 || self.can_hold_plain_names(scope);
    }

    /// Makes a module in which a search goes on to `parent`.
    pub fn add_module(&mut self, parent: ScopeId, prefix: Name) -> ScopeId {
        self.module_prefixes.push(prefix);
        self.add(parent, prefix, Holds::Names)
    }

    /// What the full names in each module start with.
    pub fn module_prefixes(&self) -> &[Name] {
        &self.module_prefixes
    }

    #[inline(always)]
    pub fn module(&self) -> ScopeId {
        self.module
    }

    /// Goes on in this module.
    #[inline(always)]
    pub fn enter_module(&mut self, module: ScopeId) {
        self.module = module;
        self.return_to(self.nested);
    }

    /// Makes the current module's definition of a name belong to another.
    pub fn hand_over(&mut self, name: Name, to: ScopeId) {
        self.handed.insert((self.module, name), to);
    }

    /// Makes names belong to the innermost scope, and says whether that takes a list.
    pub fn list(&mut self, names: &[Name]) -> bool {
        let takes_list =
            self.chain(self.nested).next().is_some_and(|it| it.1.holds == Holds::Listed);
        self.listed.extend(names.iter().filter(|_| takes_list).map(|&name| (self.nested, name)));
        takes_list
    }

    /// Has private names sought from the scope of a call, and gives the setting before.
    #[inline(always)]
    pub fn look_from(&mut self, caller: Option<ScopeId>) -> Option<ScopeId> {
        std::mem::replace(&mut self.caller, caller)
    }

    /// The nested scope whose private names an expression sees.
    pub fn viewpoint(&self) -> ScopeId {
        self.caller.unwrap_or(self.nested)
    }

    pub fn owner(&self) -> Option<Name> {
        self.owner
    }

    pub fn set_owner(&mut self, owner: Option<Name>) {
        self.owner = owner;
    }

    pub fn last_label(&self) -> Name {
        self.last_label
    }

    #[inline(always)]
    pub fn pass_label(&mut self, name: Name) {
        self.last_label = name;
    }

    /// The full name of a scope's symbol.
    pub fn member(&self, scope: ScopeId, name: Name, names: &mut Names) -> Name {
        match self.chain(scope).next() {
            None => name,
            Some((_, Scope { prefix: Name::EMPTY, number, .. })) => {
                names.prefixed(format_args!(" {number}:"), name)
            }
            Some((_, Scope { prefix, .. })) => names.join(prefix, "", name),
        }
    }

    /// The scopes that can hold a plain name here, the nearest first and the global one left out.
    pub(super) fn around(
        &self,
        name: Name,
        budget: &Budget,
    ) -> impl Iterator<Item = (ScopeId, Scope)> {
        let holds = move |(id, scope): &(ScopeId, Scope)| match scope.holds {
            Holds::Names | Holds::Labels => true,
            Holds::Listed => self.listed.contains(&(*id, name)),
            Holds::Private { .. } => false,
        };
        self.chain(self.nested)
            .chain(self.chain(self.module))
            .inspect(|_| budget.charge(2))
            .filter(holds)
    }

    /// The scope that holds a name which is defined in this one.
    pub(super) fn holder(&self, scope: ScopeId, name: Name) -> ScopeId {
        if self.handed.is_empty() {
            scope
        } else {
            *self.handed.get(&(scope, name)).unwrap_or(&scope)
        }
    }

    /// A scope and those around it, up to but without the global one.
    pub(super) fn chain(&self, first: ScopeId) -> impl Iterator<Item = (ScopeId, Scope)> {
        let get = |id: ScopeId| Some((id, self.all[(id.0 as usize).checked_sub(1)?]));
        std::iter::successors(get(first), move |it| get(it.1.parent))
    }

    #[inline(always)]
    fn add(&mut self, parent: ScopeId, prefix: Name, holds: Holds) -> ScopeId {
        let has_plain_names =
            !matches!(holds, Holds::Private { .. }) || self.can_hold_plain_names(parent);
        self.pass_over(1);
        append(
            &mut self.all,
            Scope { parent, number: self.opened, prefix, holds, has_plain_names },
        );
        ScopeId(self.all.len() as u32)
    }

    #[inline(always)]
    fn can_hold_plain_names(&self, scope: ScopeId) -> bool {
        scope.0 != 0 && self.all.as_slice()[scope.0 as usize - 1].has_plain_names
    }
}
