//! Rules out the types in which no destroyed object can be a created one.
//!
//! A large plan often creates one security group and destroys another. If their names differ, the
//! thousands of other security groups need not be read to see whether the two are alike by chance.

use setwise_model::{NameHint, View};
use setwise_zero::hash_bytes;

use crate::relations::Set;

/// The types in which [`Edits::between`](super::edits::Edits::between) may accept some pair. Each
/// object is given as its type's number and its likeness.
///
/// No rename edits a name or an id, so a created object needs a destroyed one that has each of its own.
pub(super) fn types_with_a_prospect<'a>(
    destroyed: impl Iterator<Item = (usize, View<'a>)>,
    created: impl Iterator<Item = (usize, View<'a>)>,
) -> Set<usize> {
    let held: Set<u64> = destroyed.flat_map(names_and_ids).collect();
    let hopeful = created.filter(|&object| names_and_ids(object).all(|own| held.contains(&own)));
    hopeful.map(|(type_number, _)| type_number).collect()
}

/// Their hashes. A collision only costs a search that finds nothing.
fn names_and_ids((type_number, likeness): (usize, View<'_>)) -> impl Iterator<Item = u64> {
    let is_fixed =
        |(name, value): &(&str, View<'_>)| value.is_scalar() && NameHint::of(name) >= NameHint::Reference;
    likeness.named().filter(is_fixed).map(move |(name, value)| {
        hash_bytes(hash_bytes(type_number as u64, name.as_bytes()), value.text().as_bytes())
    })
}
