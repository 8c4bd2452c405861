//! Chooses the few old objects that a new one is compared with.
//!
//! They are those that share its rarest value, and those with a similar address. A list of more
//! than [`MOST_CANDIDATES`] is not used, which keeps the search linear.

use setwise_model::View;
use setwise_zero::{hash_bytes, mix};

use super::identity::Identifier;
use super::likeness::for_each_leaf;
use super::objects::{Object, Objects};
use crate::address::{keys, scope};
use crate::relations::{Map, Set};

pub(super) const MOST_CANDIDATES: usize = 32;

pub(super) struct Candidates<'o> {
    /// The old objects under a hash of their type and of a value or a part of their address.
    holders: Map<u64, Vec<usize>>,
    /// The hashes of the values that identify some old object.
    identifying: Set<u64>,
    /// For each type, the attributes that are a known scalar in all of its new objects.
    always_known: Map<usize, Vec<&'o str>>,
}

impl<'o> Candidates<'o> {
    pub(super) fn new(objects: &'o Objects<'_>, identifiers: &Map<usize, Vec<Identifier<'o>>>) -> Self {
        let mut this =
            Self { holders: Map::default(), identifying: Set::default(), always_known: Map::default() };
        for new in objects.all_planned() {
            let all = || new.likeness.named().map(|(name, _)| name).collect();
            let known = this.always_known.entry(new.type_number).or_insert_with(all);
            known.retain(|name| new.likeness.get(name).is_some_and(View::is_scalar));
        }
        for old in objects.all_stored() {
            let mut hashes = vec![this.of_all_known(old), of_name(old), of_keys(old)];
            for_each_leaf(old.likeness, old.type_number as u64, &mut |leaf| hashes.push(leaf));
            for hash in hashes {
                let holders = this.holders.entry(hash).or_default();
                holders.extend((holders.last() != Some(&old.number)).then_some(old.number));
            }
            for identifier in &identifiers[&old.number] {
                let place = identifier.place(old.type_number);
                for_each_leaf(identifier.value, place, &mut |leaf| _ = this.identifying.insert(leaf));
            }
        }
        this
    }

    /// One hash of several attributes, for objects such as memberships that share each with many.
    fn of_all_known(&self, object: Object<'_, '_>) -> u64 {
        let names = self.always_known.get(&object.type_number).into_iter().flatten();
        let texts = names.map(|name| object.likeness.get(name).map_or("", View::text));
        texts.fold(mix(1, object.type_number as u64), |hash, text| hash_bytes(hash, text.as_bytes()))
    }

    fn holders_of(&self, hash: u64) -> Option<&[usize]> {
        self.holders.get(&hash).map(Vec::as_slice)
    }

    /// Short lists, each of which has all the old objects with the new one's values.
    pub(super) fn by_value(&self, new: Object<'_, '_>) -> Vec<&[usize]> {
        let mut leaves = vec![self.of_all_known(new)];
        for_each_leaf(new.likeness, new.type_number as u64, &mut |leaf| leaves.push(leaf));
        // The rarest value of all may be one that was edited.
        let rarest = |only_identifying: bool| {
            let wanted = leaves.iter().filter(|leaf| !only_identifying || self.identifying.contains(leaf));
            wanted.filter_map(|&leaf| self.holders_of(leaf)).min_by_key(|holders| holders.len())
        };
        [rarest(false), rarest(true)]
            .into_iter()
            .flatten()
            .filter(|own| own.len() <= MOST_CANDIDATES)
            .collect()
    }

    /// The old objects with the same name and key, and those with the same keys.
    pub(super) fn by_address(&self, new: Object<'_, '_>) -> impl Iterator<Item = &[usize]> {
        let lists = [of_name(new), of_keys(new)].into_iter().filter_map(|hash| self.holders_of(hash));
        lists.filter(|holders| holders.len() <= MOST_CANDIDATES)
    }

    /// Whether no other object of its type has this value in this place.
    pub(super) fn is_unique(&self, old: Object<'_, '_>, identifier: &Identifier<'_>) -> bool {
        let mut is_unique = false;
        for_each_leaf(identifier.value, identifier.place(old.type_number), &mut |leaf| {
            is_unique |= self.holders_of(leaf).is_some_and(|holders| holders.len() == 1);
        });
        is_unique
    }
}

/// An address without its modules.
pub(super) fn name_and_key(address: &str) -> &str {
    &address[scope(address).len()..]
}

fn of_name(object: Object<'_, '_>) -> u64 {
    hash_bytes(mix(2, object.type_number as u64), name_and_key(object.address).as_bytes())
}

fn of_keys(object: Object<'_, '_>) -> u64 {
    keys(object.address).fold(mix(3, object.type_number as u64), |hash, key| hash_bytes(hash, key.as_bytes()))
}
