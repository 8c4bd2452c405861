//! Recognises a renamed module call in which no object has a value that identifies it.
//!
//! One call goes and another comes, with the same resources, keys and values. That is taken for a
//! rename only if no third call has those resources, since several calls of one module are more
//! likely one for each tenant. A module around a single resource says no more than that resource does.

use setwise_zero::hash_bytes;

use super::candidates::name_and_key;
use super::edits::{Edits, KnownBy};
use super::identity::lost_names;
use super::modules::{ModuleMove, Modules, module_move};
use super::objects::Objects;
use crate::address::{keys, modules, split_key};
use crate::relations::{Map, Set};

/// What the state, or the configuration, has in one module call.
#[derive(Default)]
struct Contents<'c> {
    /// A hash of the addresses inside it, in any order.
    addresses: u64,
    resources: Set<&'c str>,
}

/// The calls that look renamed as a whole.
pub(super) fn renamed<'c>(
    objects: &Objects<'c>,
    known: &Modules<'_, 'c>,
    edits: &Edits<'c>,
) -> Vec<ModuleMove<'c>> {
    let mut calls: Map<&str, [Contents<'_>; 2]> = Map::default();
    for resource in objects.changed.listed() {
        let address = &*resource.address;
        for call in modules(address).map(|module| split_key(module).0) {
            let sides = calls.entry(call).or_default().iter_mut().zip(["create", "delete"]);
            for (contents, _) in sides.filter(|(_, absent_if)| !resource.change.is(&[absent_if])) {
                contents.addresses =
                    contents.addresses.wrapping_add(hash_bytes(0, &address.as_bytes()[call.len()..]));
                // Only whether there are at least two resources matters.
                contents.resources.extend((contents.resources.len() < 2).then(|| last_names(address)));
            }
        }
    }
    let mut alike: Map<u64, [Vec<&str>; 2]> = Map::default();
    for (call, sides) in &calls {
        for (side, contents) in sides.iter().enumerate().filter(|(_, own)| own.resources.len() > 1) {
            alike.entry(contents.addresses).or_default()[side].push(call);
        }
    }
    let is_renamed = |&(from, to): &ModuleMove<'c>| {
        let agrees = |&new: &usize| {
            let Some((old, new)) = known.counterpart(new, (from, to)) else { return false };
            module_move(old.address, new.address) == Some((from, to))
                && lost_names(old, new)
                    .all(|name| objects.changed.instances[new.number].expression(name).is_some())
                && edits.between(old, new, KnownBy::Nothing).is_some_and(|edited| edited.is_empty())
        };
        calls[from][1].resources.is_empty()
            && calls[to][0].resources.is_empty()
            && keys(from).eq(keys(to))
            && known.created_in(to).iter().all(agrees)
    };
    let only_two = alike.values().filter_map(|[old, new]| match (&old[..], &new[..]) {
        (&[from], &[to]) => Some((from, to)),
        _ => None,
    });
    let mut found: Vec<ModuleMove<'c>> = only_two.filter(is_renamed).collect();
    found.sort_unstable();
    found
}

/// A resource's type and name.
fn last_names(address: &str) -> &str {
    name_and_key(split_key(address).0)
}
