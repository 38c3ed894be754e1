//! The tree of scopes, and what ca65 knows of a symbol beyond the unit's own record.
//!
//! A name that is used in a scope gets a symbol there, even if an outer scope has one already. It
//! is a *placeholder* until the scope defines it, or [`resolve`](super::resolve) ties it outwards.

use super::study::Size;
use crate::extension::units::*;

/// A scope, or with [`CHEAP`] set the stretch of text that cheap labels live in.
pub type Owner = u32;

pub const ROOT: Owner = 0;
/// With the id of the symbol that starts the stretch.
pub const CHEAP: Owner = 1 << 31;
/// The owner of unnamed labels, and of cheap labels above the first symbol.
pub const NOBODY: Owner = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Linkage {
    Private,
    Export,
    Import,
    /// Either, as fits.
    Global,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub owner: Owner,
    pub size: Size,
    pub linkage: Linkage,
    pub is_defined: bool,
    pub is_used: bool,
    /// Whether its number was written with nothing but numbers, and so lends no size to a result.
    pub is_plain: bool,
    /// Whether it was named through a scope that was not open, and so is never an outer symbol.
    pub is_fixed: bool,
    /// Whether an instruction took it to be absolute, for want of a definition.
    pub is_guessed: bool,
    pub is_reported: bool,
    /// A variable's value now. The unit's record keeps the first, which uses above it get.
    pub variable: Option<i64>,
    /// What `.sizeof` gives.
    pub extent: Option<u32>,
    /// For a cheap label, the number of `.set`s above its last mention.
    pub assignments: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ScopeKind {
    /// It has been named, and not yet opened.
    Awaited,
    Scope,
    Proc(SymbolId),
    Struct,
    Enum,
}

#[derive(Clone)]
pub struct Scope {
    pub parent: Owner,
    pub name: Name,
    pub kind: ScopeKind,
    pub span: Span,
    pub size: Size,
    pub is_open: bool,
    pub extent: Option<u32>,
}

#[derive(Clone)]
pub struct Symbols {
    /// By the ids of the unit's symbols.
    entries: Vec<Entry>,
    pub scopes: Vec<Scope>,
    members: Table,
    children: Table,
    pub scope: Owner,
    /// The owner of the cheap labels here.
    pub stretch: Owner,
    pub assignments: u32,
    /// All unnamed labels that have been defined or used, and how many have been defined.
    pub unnamed: Vec<SymbolId>,
    pub unnamed_count: usize,
    pub auto_imports: bool,
    /// The outermost call in which a symbol was first used, if it was in one.
    pub calls: Vec<(SymbolId, Span)>,
    /// Where each symbol is used, if an editor has asked.
    pub uses: Vec<(SymbolId, Span)>,
}

impl Entry {
    #[inline(always)]
    pub fn is_import(&self) -> bool {
        matches!(self.linkage, Linkage::Import)
    }

    #[inline(always)]
    pub fn is_placeholder(&self) -> bool {
        !self.is_defined && matches!(self.linkage, Linkage::Private | Linkage::Export)
    }
}

impl Symbols {
    pub fn new() -> Self {
        let mut symbols = Self {
            entries: Vec::new(),
            scopes: Vec::new(),
            members: Table::new(),
            children: Table::new(),
            scope: ROOT,
            stretch: NOBODY,
            assignments: 0,
            unnamed: Vec::new(),
            unnamed_count: 0,
            auto_imports: false,
            calls: Vec::new(),
            uses: Vec::new(),
        };
        symbols.add_scope(NOBODY, Name::EMPTY, Span::default());
        symbols.scopes[0].is_open = true;
        symbols
    }

    #[inline(always)]
    pub fn get(&self, id: SymbolId) -> &Entry {
        &self.entries.as_slice()[id as usize]
    }

    #[inline(always)]
    pub fn entry(&mut self, id: SymbolId) -> &mut Entry {
        &mut self.entries.as_mut_slice()[id as usize]
    }

    #[inline(always)]
    pub fn find(&self, owner: Owner, name: Name) -> Option<SymbolId> {
        self.members.get(owner, name)
    }

    /// Makes a symbol that is not defined yet. It hides any other of its name and owner.
    pub fn add(&mut self, unit: &mut Unit, owner: Owner, name: Name, span: Span) -> SymbolId {
        let id = unit.add_symbol(Symbol::new(
            name,
            Meaning::Import,
            DefinitionKind::Constant,
            Some(span),
        ));
        self.entries.push(Entry {
            owner,
            size: Size::Unknown,
            linkage: Linkage::Private,
            is_defined: false,
            is_used: false,
            is_plain: false,
            is_fixed: false,
            is_guessed: false,
            is_reported: false,
            variable: None,
            extent: None,
            assignments: self.assignments,
        });
        self.members.push(owner, name);
        if let Some(call) = unit.frames.outermost_call() {
            self.calls.push((id, call));
        }
        id
    }

    /// The scope around an owner, if it is a scope that has one.
    #[inline(always)]
    pub fn parent(&self, owner: Owner) -> Option<Owner> {
        if owner == ROOT || owner & CHEAP != 0 {
            None
        } else {
            Some(self.scopes.as_slice()[owner as usize].parent)
        }
    }

    /// The first that `seek` finds in a scope or in those around it.
    #[inline(always)]
    pub fn outwards(&self, mut scope: Owner, seek: impl Fn(Owner) -> Option<u32>) -> Option<u32> {
        loop {
            if let Some(found) = seek(scope) {
                return Some(found);
            }
            scope = self.parent(scope)?;
        }
    }

    /// The nearest symbol of a name that is no placeholder, from this scope outwards.
    #[inline]
    pub fn definition(&self, scope: Owner, name: Name) -> Option<SymbolId> {
        self.outwards(scope, |scope| {
            self.find(scope, name).filter(|&it| !self.get(it).is_placeholder())
        })
    }

    /// The size that a placeholder borrows from the nearest outer symbol of its name.
    #[inline]
    pub fn outer_size(&self, id: SymbolId, name: Name) -> Size {
        let owner = self.get(id).owner;
        let parent = self
            .parent(owner)
            .filter(|_| !matches!(self.scopes[owner as usize].kind, ScopeKind::Awaited));
        let outer = parent.and_then(|it| self.outwards(it, |scope| self.find(scope, name)));
        outer.map_or(Size::Unknown, |it| self.get(it).size)
    }

    pub fn child(&self, parent: Owner, name: Name) -> Option<Owner> {
        self.children.get(parent, name)
    }

    /// Makes a scope that is awaited.
    pub fn add_scope(&mut self, parent: Owner, name: Name, span: Span) -> Owner {
        let (kind, size, id) = (ScopeKind::Awaited, Size::Absolute, self.scopes.len() as Owner);
        self.scopes.push(Scope { parent, name, kind, span, size, is_open: false, extent: None });
        self.children.push(parent, name);
        id
    }

    pub fn current(&mut self) -> &mut Scope {
        &mut self.scopes[self.scope as usize]
    }
}

/// Finds an id by its owner and its name. std's `HashMap` is several times slower when unoptimised.
#[derive(Clone)]
struct Table {
    /// By id.
    keys: Vec<u64>,
    /// Open addressing.
    slots: Vec<u32>,
}

impl Table {
    /// It is not 0, since a page of zeros that is read before it is written takes two faults.
    const FREE: u32 = u32::MAX;

    fn new() -> Self {
        Self { keys: Vec::new(), slots: vec![Self::FREE; 256] }
    }

    #[inline(always)]
    fn key(owner: Owner, name: Name) -> u64 {
        (owner as u64) << 32 | name.0 as u64
    }

    /// The slot that holds a key, or else the free one where it belongs.
    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        let (slots, keys) = (self.slots.as_slice(), self.keys.as_slice());
        let mut at = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize & (slots.len() - 1);
        while slots[at] != Self::FREE && keys[slots[at] as usize] != key {
            at = (at + 1) & (slots.len() - 1);
        }
        at
    }

    #[inline(always)]
    fn get(&self, owner: Owner, name: Name) -> Option<u32> {
        let id = self.slots.as_slice()[self.slot(Self::key(owner, name))];
        if id == Self::FREE { None } else { Some(id) }
    }

    /// Gives the next id this owner and name.
    fn push(&mut self, owner: Owner, name: Name) {
        let mut id = self.keys.len();
        self.keys.push(Self::key(owner, name));
        if id * 2 >= self.slots.len() {
            (self.slots, id) = (vec![Self::FREE; self.slots.len() * 4], 0);
        }
        while id < self.keys.len() {
            let at = self.slot(self.keys.as_slice()[id]);
            self.slots.as_mut_slice()[at] = id as u32;
            id += 1;
        }
    }
}
