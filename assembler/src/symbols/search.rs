//! From a name as it is written to the full name of its symbol.

use super::scopes::Scope;
use super::{Holds, Kind, ScopeId, Symbols};
use crate::expr::{Name, Names};

/// What a statement does with a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    /// Asks about the symbol without reading it.
    Ask,
    Define,
    DefineLabel,
    /// Assigns to the variable that reading would find, or else defines.
    Assign,
}

impl Access {
    pub fn defines(self) -> bool {
        !matches!(self, Self::Read | Self::Ask)
    }
}

/// A name, and where to seek it.
#[derive(Clone, Copy)]
pub(crate) enum Sought {
    /// In the scopes around the statement.
    Plain(Name),
    /// In the expansions around the statement. Outside them it has the second name, or else
    /// belongs to the last label.
    Private(Name, Option<Name>),
    /// In this scope alone.
    Member(ScopeId, Name),
}

impl Symbols {
    /// The full name of the symbol that is meant.
    pub fn find(&mut self, sought: Sought, access: Access, names: &mut Names) -> Name {
        let candidates = match sought {
            Sought::Plain(name) if self.now.scopes.are_names_global() => return name,
            Sought::Member(scope, name) => return self.now.scopes.member(scope, name, names),
            Sought::Plain(name) if access.defines() && access != Access::Assign => {
                return self.home_of(name, access, names);
            }
            Sought::Plain(name) => self.plain_candidates(name, access, names),
            Sought::Private(name, outside) => self.private_candidates(name, outside, names),
        };
        self.budget.charge(8 * candidates.len());
        let is_variable = |&it: &Name| self.above(it).is_some_and(|it| it.kind == Kind::Variable);
        match (access, sought) {
            (Access::Read | Access::Ask, Sought::Plain(name)) if candidates.is_empty() => name,
            (Access::Read | Access::Ask, _) => self.first_defined(candidates, access, names),
            _ if access == Access::Assign && candidates.iter().any(is_variable) => {
                candidates.into_iter().find(is_variable).unwrap_or_default()
            }
            (_, Sought::Plain(name)) => self.home_of(name, access, names),
            _ => candidates[0],
        }
    }

    /// The full name that a definition of a plain name has here.
    fn home_of(&mut self, name: Name, access: Access, names: &mut Names) -> Name {
        let scopes = &self.now.scopes;
        let takes_it =
            |it: &(ScopeId, Scope)| it.1.holds != Holds::Labels || access == Access::DefineLabel;
        let Some((id, scope)) = scopes.around(name, &self.budget).find(takes_it) else {
            return name;
        };
        let full = scopes.member(scopes.holder(id, name), name, names);
        if scope.is_skippable() {
            let global = crate::expr::entry(&mut self.table, name);
            self.now.is_stale |= !std::mem::replace(&mut global.is_shadowed, true)
                && global.unshadowed_in == self.walk;
        }
        full
    }

    /// All that a plain name can mean here, the nearest first; or none, if that is only the global.
    fn plain_candidates(&mut self, name: Name, access: Access, names: &mut Names) -> Vec<Name> {
        // Most names in an expansion are global, and making hidden ones for them would be slow. So
        // until some hidden scope defines the name, which calls for another walk, those are skipped.
        let (scopes, global) = (&self.now.scopes, crate::expr::entry(&mut self.table, name));
        let skips =
            self.may_defer && !access.defines() && !global.is_shadowed && global.was_defined();
        let mut candidates = Vec::new();
        for (id, scope) in scopes.around(name, &self.budget) {
            if skips && scope.is_skippable() {
                global.unshadowed_in = self.walk;
            } else if scopes.holder(id, name) == id {
                candidates.push(scopes.member(id, name, names));
            }
            if scope.holds == Holds::Listed {
                return candidates;
            }
        }
        if !candidates.is_empty() || access.defines() {
            candidates.push(name);
        }
        candidates
    }

    fn private_candidates(
        &self,
        name: Name,
        outside: Option<Name>,
        names: &mut Names,
    ) -> Vec<Name> {
        let (scopes, mut candidates) = (&self.now.scopes, Vec::new());
        for (id, scope) in scopes.chain(scopes.viewpoint()) {
            self.budget.charge(1);
            let Holds::Private { sealed } = scope.holds else { continue };
            candidates.push(scopes.member(id, name, names));
            if sealed {
                return candidates;
            }
        }
        let of_last_label = || names.prefixed(format_args!(" @{}:", scopes.last_label().0), name);
        candidates.push(outside.unwrap_or_else(of_last_label));
        candidates
    }

    /// The first candidate that is defined, above or below. The definition of any that is passed
    /// over calls for another walk.
    fn first_defined(&mut self, candidates: Vec<Name>, access: Access, names: &mut Names) -> Name {
        let walk = self.walk;
        if candidates.iter().all(|&it| !self.get(it).was_defined()) {
            return self.guess(candidates, access, names);
        }
        // Until a scope has set its own variable, it reads the one outside.
        let mut unset_variable = None;
        for &candidate in &candidates {
            let symbol = crate::expr::entry(&mut self.table, candidate);
            if symbol.walk == walk {
                return candidate;
            } else if !symbol.was_defined() {
                symbol.missed_in = walk;
                continue;
            }
            self.now.presumed.push(candidate);
            if symbol.kind != Kind::Variable {
                return candidate;
            }
            unset_variable.get_or_insert(candidate);
        }
        unset_variable.unwrap_or(candidates[0])
    }

    /// What to read for candidates of which none is defined yet. The first walk gets a hidden
    /// stand-in, which its end ties to the right one, so that most sources need no second.
    fn guess(&mut self, candidates: Vec<Name>, access: Access, names: &mut Names) -> Name {
        let (nearest, walk) = (candidates[0], self.walk);
        if !self.may_defer || walk > 1 || access != Access::Read || candidates.len() == 1 {
            candidates[1..].iter().for_each(|&it| self.get(it).missed_in = walk);
            return nearest;
        }
        // A source may define the nearest only if it is used.
        self.note_use(nearest);
        let stand_in = names.join(Name::EMPTY, " ", nearest);
        let earlier = self.now.deferred.entry(stand_in).or_insert_with(|| candidates.clone());
        self.now.is_stale |= *earlier != candidates;
        stand_in
    }
}
