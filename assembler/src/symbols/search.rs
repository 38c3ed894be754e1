//! From a name as it is written to the full name of its symbol.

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
            Sought::Plain(name) => match self.plain_candidates(name, access, names) {
                Some(candidates) => candidates,
                None => return name,
            },
            Sought::Private(name, outside) => self.private_candidates(name, outside, names),
        };
        self.budget.charge(8 * candidates.len());
        let is_variable = |&it: &Name| self.above(it).is_some_and(|it| it.kind == Kind::Variable);
        match access {
            Access::Define | Access::DefineLabel => candidates[0],
            Access::Assign => candidates.iter().copied().find(is_variable).unwrap_or(candidates[0]),
            Access::Read | Access::Ask => self.first_defined(candidates, access),
        }
    }

    /// Nothing if only the global name can be meant.
    fn plain_candidates(
        &mut self,
        name: Name,
        access: Access,
        names: &mut Names,
    ) -> Option<Vec<Name>> {
        // Most names in an expansion are global, and making hidden ones for them would be slow.
        let (walk, may_defer, global) = (self.walk, self.may_defer, self.get(name));
        let skips_hidden =
            may_defer && !access.defines() && !global.is_shadowed && global.was_defined();
        let (scopes, mut candidates) = (&self.now.scopes, Vec::new());
        let (mut has_skipped, mut shadows, mut is_listed) = (false, false, false);
        for (id, scope) in scopes.around(name) {
            self.budget.charge(2);
            let (holder, is_hidden) = (scopes.holder(id, name), scope.prefix == Name::EMPTY);
            is_listed = scope.holds == Holds::Listed;
            if is_hidden && skips_hidden && !is_listed {
                has_skipped = true;
            } else if access.defines()
                && scope.holds == Holds::Labels
                && access != Access::DefineLabel
            {
                continue;
            } else if access.defines() || holder == id {
                shadows |= access.defines() && is_hidden && !is_listed && candidates.is_empty();
                candidates.push(scopes.member(holder, name, names));
            }
            if is_listed || matches!(access, Access::Define | Access::DefineLabel) {
                break;
            }
        }
        let global = &mut self.table[name.0 as usize];
        if has_skipped {
            global.unshadowed_in = walk;
        }
        if shadows && !std::mem::replace(&mut global.is_shadowed, true) {
            self.now.is_stale |= global.unshadowed_in == walk;
        }
        candidates.extend((!is_listed && !candidates.is_empty()).then_some(name));
        (!candidates.is_empty()).then_some(candidates)
    }

    fn private_candidates(
        &self,
        name: Name,
        outside: Option<Name>,
        names: &mut Names,
    ) -> Vec<Name> {
        let (scopes, mut candidates) = (&self.now.scopes, Vec::new());
        for (id, scope) in scopes.chain(scopes.viewpoint()) {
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
    fn first_defined(&mut self, candidates: Vec<Name>, access: Access) -> Name {
        let walk = self.walk;
        if candidates.iter().all(|&it| !self.get(it).was_defined()) {
            return self.guess(candidates, access);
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

    /// The nearest of candidates of which none is defined yet.
    fn guess(&mut self, candidates: Vec<Name>, access: Access) -> Name {
        let (nearest, walk) = (candidates[0], self.walk);
        if self.may_defer && walk == 1 && access == Access::Read && candidates.len() > 1 {
            let earlier = self.now.deferred.entry(nearest).or_insert_with(|| candidates.clone());
            self.now.is_stale |= *earlier != candidates;
        } else {
            candidates[1..].iter().for_each(|&it| self.get(it).missed_in = walk);
        }
        nearest
    }
}
