//! The user's functions, which are closures over the variables of the call that made them.

use std::cell::RefCell;
use std::rc::Rc;

use super::Value;
use crate::diagnostic::Budget;
use crate::expr::{Name, ScopeId};
use crate::source::Span;

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Span,
    /// Whether the body is one expression rather than statements.
    pub is_expression: bool,
    pub outer: Option<Rc<Locals>>,
    /// The module whose names its body sees, if that is not the caller's.
    pub module: Option<ScopeId>,
    /// The walk that defined it; no other may call it.
    pub walk: u32,
}

/// The names of one function call.
#[derive(Debug)]
pub(crate) struct Locals {
    entries: RefCell<Vec<Local>>,
    outer: Option<Rc<Locals>>,
}

#[derive(Debug)]
pub(crate) struct Local {
    name: Name,
    pub value: Value,
    pub is_variable: bool,
}

impl Locals {
    pub fn of_call(function: &Function, arguments: Vec<Value>) -> Self {
        let local = |(&name, value)| Local { name, value, is_variable: true };
        let entries = function.parameters.iter().zip(arguments).map(local).collect();
        Self { entries: RefCell::new(entries), outer: function.outer.clone() }
    }

    /// Gives `look` the entry for a name, from this call or one that it closes over.
    pub fn find<T>(
        &self,
        name: Name,
        budget: &Budget,
        look: impl FnOnce(&mut Local) -> T,
    ) -> Option<T> {
        for locals in std::iter::successors(Some(self), |it| it.outer.as_deref()) {
            let mut entries = locals.entries.borrow_mut();
            budget.charge(1 + entries.len() / 4);
            if let Some(entry) = entries.iter_mut().find(|it| it.name == name) {
                return Some(look(entry));
            }
        }
        None
    }

    /// Adds a name, and says whether it is new to this call.
    pub fn declare(&self, name: Name, value: Value, is_variable: bool, budget: &Budget) -> bool {
        let mut entries = self.entries.borrow_mut();
        budget.charge(entries.len());
        let is_new = entries.iter().all(|it| it.name != name);
        entries.extend(is_new.then_some(Local { name, value, is_variable }));
        is_new
    }

    /// Drops the values, which may hold a function that holds these locals.
    pub fn clear(&self) {
        self.entries.take();
    }
}
