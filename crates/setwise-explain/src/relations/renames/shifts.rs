//! The instances of a `count`, and whether they slid.

use std::collections::BTreeMap;

use setwise_report::Value;
use setwise_report::words::inline;
use setwise_wire::Mode;
use setwise_wire::plan::instance_keys;

use super::{Batch, Origins, RenameKind};
use crate::Action;
use crate::relations::Set;
use crate::relations::changed::Changed;

/// The address without its numbers, and those.
fn split_indexes(address: &str) -> (String, Vec<u64>) {
    let (mut family, mut indexes, mut end) = (String::new(), Vec::new(), 0);
    for key in instance_keys(address) {
        if let Some(Ok(index)) = address.get(key.start + 1..key.end - 1).map(str::parse) {
            family.push_str(&address[end..=key.start]);
            indexes.push(index);
            end = key.end - 1;
        }
    }
    (family + &address[end..], indexes)
}

/// The changed instances of each resource that has a `count`, or lies in a module with one, if
/// they may have slid.
pub(super) fn batches(changed: &Changed<'_>) -> Vec<Batch> {
    let mut families: BTreeMap<String, Batch> = BTreeMap::new();
    for (number, instance) in changed.instances.iter().enumerate() {
        if instance.entry.resource.mode == Mode::Data || !instance.address.contains('[') {
            continue;
        }
        let (family, indexes) = split_indexes(instance.address);
        if !indexes.is_empty() {
            let empty = || Batch { kind: RenameKind::Shift, old: Vec::new(), new: Vec::new() };
            let (batch, action) = (families.entry(family).or_insert_with(empty), instance.action());
            let stays = action == Action::Update || action.replaces();
            batch.old.extend((stays || action == Action::Delete).then_some(number));
            batch.new.extend((stays || action == Action::Create).then_some(number));
        }
    }
    families.into_values().filter(|family| may_have_slid(changed, family)).collect()
}

/// Its length changes, or a value passes from one instance to another, or several are replaced for an unknown.
fn may_have_slid(changed: &Changed<'_>, family: &Batch) -> bool {
    let staying = || {
        family
            .new
            .iter()
            .map(|&new| changed.instances[new].findings)
            .filter(|own| own.action != Action::Create)
    };
    if staying().next().is_none() || family.old.len().max(family.new.len()) < 2 {
        return false;
    } else if family.old.len() != family.new.len() {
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

/// Parts the pairs that are no shift: those that change their order, or more than one index, and a
/// lone value that passes between two updates.
pub(super) fn keep_if_slid(changed: &Changed<'_>, family: &Batch, origins: &mut Origins) {
    let indexes = |number: usize| split_indexes(changed.instances[number].address).1;
    let mut moves: Vec<(Vec<u64>, Vec<u64>, usize)> = Vec::new();
    for &new in &family.new {
        let origin = origins.origin[new]
            .as_ref()
            .filter(|origin| origin.kind == RenameKind::Shift && origin.old != new);
        moves.extend(origin.map(|origin| (indexes(new), indexes(origin.old), new)));
    }
    moves.sort_unstable();
    let keeps_order = moves.is_sorted_by_key(|(_, from, _)| from);
    let is_chance = family.old.len() == family.new.len()
        && matches!(moves[..], [(_, _, new)] if changed.instances[new].action() == Action::Update);
    for (to, from, new) in &moves {
        if !keeps_order || is_chance || to.iter().zip(from).filter(|(a, b)| a != b).count() != 1 {
            origins.part(*new);
        }
    }
}
