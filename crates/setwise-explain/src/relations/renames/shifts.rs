//! Recognises a shift: a `count` list lost or gained an item, so each later instance takes its
//! neighbour's values.

use std::collections::BTreeMap;

use setwise_report::Value;
use setwise_report::words::inline;
use setwise_wire::Mode;
use setwise_wire::plan::instance_keys;

use super::RenameKind;
use super::search::Pair;
use crate::Action;
use crate::relations::Set;
use crate::relations::changed::Changed;

/// The changed instances of one resource that has a `count`, or lies in a module with one.
#[derive(Default)]
pub(super) struct List {
    /// Those that are in the state.
    pub(super) old: Vec<usize>,
    /// Those that are in the configuration.
    pub(super) new: Vec<usize>,
}

/// An address without its indexes, and the indexes.
fn split_indexes(address: &str) -> (String, Vec<u64>) {
    let (mut rest, mut indexes, mut end) = (String::new(), Vec::new(), 0);
    for key in instance_keys(address) {
        if let Some(Ok(index)) = address.get(key.start + 1..key.end - 1).map(str::parse) {
            rest.push_str(&address[end..=key.start]);
            indexes.push(index);
            end = key.end - 1;
        }
    }
    (rest + &address[end..], indexes)
}

/// The lists that may have shifted.
pub(super) fn lists(changed: &Changed<'_>) -> Vec<List> {
    let mut lists: BTreeMap<String, List> = BTreeMap::new();
    for (number, instance) in changed.instances.iter().enumerate() {
        if instance.entry.resource.mode == Mode::Data || !instance.address.contains('[') {
            continue;
        }
        let (rest, indexes) = split_indexes(instance.address);
        if !indexes.is_empty() {
            let (list, action) = (lists.entry(rest).or_default(), instance.action());
            let stays = action == Action::Update || action.replaces();
            list.old.extend((stays || action == Action::Delete).then_some(number));
            list.new.extend((stays || action == Action::Create).then_some(number));
        }
    }
    lists.into_values().filter(|list| may_have_shifted(changed, list)).collect()
}

/// Whether the list may have shifted: its length changes, or a value passes from one instance to another,
/// or several instances are replaced because of an unknown.
fn may_have_shifted(changed: &Changed<'_>, list: &List) -> bool {
    let staying = || {
        list.new.iter().map(|&new| changed.instances[new].findings).filter(|own| own.action != Action::Create)
    };
    if staying().next().is_none() || list.old.len().max(list.new.len()) < 2 {
        return false;
    } else if list.old.len() != list.new.len() {
        return true;
    }
    let changes = || staying().flat_map(|resource| resource.differences.changes());
    let is_told = |value: &Value| !matches!(value, Value::Absent | Value::Null | Value::Sensitive);
    let earlier = changes().filter(|change| is_told(&change.before));
    let earlier: Set<(&str, String)> =
        earlier.map(|change| (&*change.attribute, inline(&change.before))).collect();
    changes().any(|change| {
        (change.forces_replacement && change.after == Value::Unknown)
            || earlier.contains(&(&change.attribute, inline(&change.after)))
    })
}

/// Whether two instances of a list differ in just one index, as the two ends of a shift do.
pub(super) fn differ_in_one_index(old: &str, new: &str) -> bool {
    let [(_, old), (_, new)] = [old, new].map(split_indexes);
    old.iter().zip(&new).filter(|(a, b)| a != b).count() == 1
}

/// Whether the pairs in a list are no shift after all: they change their order, or a single value
/// passes between two updates.
pub(super) fn is_no_shift(changed: &Changed<'_>, list: &List, pairs: &[Option<Pair>]) -> bool {
    let indexes = |number: usize| split_indexes(changed.instances[number].address).1;
    let mut moves: Vec<(Vec<u64>, Vec<u64>, usize)> = Vec::new();
    for &new in &list.new {
        let pair = pairs[new].as_ref().filter(|pair| pair.kind == RenameKind::Shift);
        moves.extend(pair.map(|pair| (indexes(new), indexes(pair.old), new)));
    }
    moves.sort_unstable();
    let is_chance = list.old.len() == list.new.len()
        && matches!(moves[..], [(_, _, new)] if changed.instances[new].action() == Action::Update);
    is_chance || !moves.is_sorted_by_key(|(_, from, _)| from)
}
