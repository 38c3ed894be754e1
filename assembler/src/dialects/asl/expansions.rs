//! The macro calls and repeats that are running, and the labels that are private to them.

use super::macros::Options;
use super::{names, state};
use crate::extension::{Context, Host, Name, Result};

#[derive(Default)]
pub struct Expansion {
    is_private: bool,
    /// Nothing if its text does not tell.
    labels: Option<Labels>,
}

/// The labels that a text may define. Other names are not sought in its expansion.
#[derive(Default)]
struct Labels {
    /// Sorted.
    plain: Vec<Name>,
    has_temporaries: bool,
}

/// Takes note of the expansion of these texts that is about to start.
pub fn begin(host: &mut dyn Host, options: Options, texts: &[&str]) {
    let (depth, is_private) = (host.depth(), !options.global_symbols);
    let context = host.context();
    let labels = labels_in(context, if is_private { texts } else { &[] });
    let is_unknown = labels.is_none();
    let expansions = &mut state(context).expansions;
    expansions.resize_with(depth, Default::default);
    expansions.push(Expansion { is_private, labels });
    if is_unknown {
        forget_labels(context, depth);
    }
}

fn labels_in(context: &mut Context, texts: &[&str]) -> Option<Labels> {
    let mut labels = Labels::default();
    for line in texts.iter().flat_map(|text| text.split(['\n', '\r'])) {
        let code = line.trim_start();
        let end = code.bytes().position(|it| matches!(it, b' ' | b'\t' | b':' | b';' | b'='));
        let (first, rest) = code.split_at(end.unwrap_or(code.len()));
        if first.eq_ignore_ascii_case("include") {
            return None;
        }
        if first.is_empty() || code.len() < line.len() && !rest.starts_with(':') {
            continue;
        }
        let operation =
            rest.trim_start_matches([' ', '\t', ':']).split([' ', '\t']).next().unwrap_or_default();
        let is_named = |it: &&str| it.eq_ignore_ascii_case(operation);
        let is_set = is_named(&"set") && !rest.contains(',');
        if is_set || operation.starts_with('=') || ["equ", "eval", "label"].iter().any(is_named) {
            continue;
        }
        if first.contains('{') {
            return None;
        }
        if !first.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_') {
            labels.has_temporaries = true;
            continue;
        }
        let name = context.names.intern(first);
        let name = context.names.folded(name);
        if !std::mem::replace(&mut state(context).names.facts(name).may_be_private, true) {
            context.epoch += 1;
        }
        labels.plain.push(name);
    }
    labels.plain.sort_unstable();
    Some(labels)
}

fn may_hold(context: &mut Context, depth: usize, name: Name) -> bool {
    let is_temporary = context.names.text(name).contains([' ', '.']);
    let Expansion { is_private, labels } = &state(context).expansions[depth];
    let holds = |labels: &Labels| {
        if is_temporary {
            labels.has_temporaries
        } else {
            labels.plain.binary_search(&name).is_ok()
        }
    };
    *is_private && labels.as_ref().is_none_or(holds)
}

/// Has every name sought in an expansion.
pub fn forget_labels(context: &mut Context, depth: usize) {
    let state = state(context);
    state.expansions[depth].labels = None;
    if !std::mem::replace(&mut state.names.any_may_be_private, true) {
        context.epoch += 1;
    }
}

/// How many of the noted expansions may still be running.
fn running(host: &mut dyn Host) -> usize {
    host.depth().min(state(host.context()).expansions.len())
}

/// The labels of running expansions that a name may mean, the innermost first.
pub fn private_candidates(host: &mut dyn Host, name: Name) -> Result<Vec<Name>> {
    let (mut candidates, count) = (Vec::new(), running(host));
    for depth in (1..count).rev() {
        if let Some(serial) = host.expansion(depth)
            && may_hold(host.context(), depth, name)
        {
            candidates.push(names::private(host.context(), serial, name));
        }
        host.charge(2)?;
    }
    Ok(candidates)
}

/// The expansion that a label defined here is private to, if any.
pub fn hold_label(host: &mut dyn Host, name: Name) -> Option<u32> {
    (1..running(host)).rev().find_map(|depth| {
        let serial = host.expansion(depth)?;
        let context = host.context();
        let is_private = state(context).expansions[depth].is_private;
        if is_private && !may_hold(context, depth, name) {
            forget_labels(context, depth);
        }
        is_private.then_some(serial)
    })
}
