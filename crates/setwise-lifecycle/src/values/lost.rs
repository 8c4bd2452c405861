//! Finds the edits that an SDKv2 update lost: those whose result is the prior value again.
//!
//! An SDKv2 result often differs from its plan, by a new etag, a zero for a null, or the API's
//! spelling. Terraform therefore reports no difference at all, not even a 5 that was to become 0 and
//! is still 5. This module tells that kind from the others, so that the lifecycle can warn of it.

use std::collections::{BTreeSet, HashSet};

use setwise_match::{Pairing, Purpose};
use setwise_model::{Kind, Result, Shape, View, zip_named};
use setwise_reconcile::walk::{Partners, is_unset};
use setwise_zero::{Comparer, Lens};

use super::partners::{has_moved, paired};
use super::planned::as_configured;

/// The attributes, by the schema's names alone, where the plan changed a configured value and the
/// result holds prior's. `bare` is the shape without rules.
pub(crate) fn edits<'a>(
    prior: View<'a>,
    config: View<'a>,
    planned: View<'a>,
    result: View<'a>,
    bare: &'a Shape,
) -> Result<BTreeSet<String>> {
    let configured = as_configured(config, planned)?;
    let mut walk = Walk { comparers: Default::default(), names: Vec::new(), lost: BTreeSet::new() };
    walk.values([prior, View::root(&configured, planned.shape()), result], bare);
    Ok(walk.lost)
}

struct Walk<'a> {
    /// With the rules, and without.
    comparers: [Comparer<'a>; 2],
    names: Vec<&'a str>,
    lost: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    /// SDKv2 cannot tell null from zero, whatever the rules say.
    fn same(&mut self, a: View<'a>, b: View<'a>, bare: &'a Shape) -> bool {
        let [ruled, plain] = &mut self.comparers;
        let without_rules = |value: View<'a>| View::new(value.arena(), bare, value.node());
        ruled.same(Lens::MEANING, a, b) || plain.same(Lens::MEANING, without_rules(a), without_rules(b))
    }

    fn values(&mut self, [prior, planned, result]: [View<'a>; 3], bare: &'a Shape) {
        if is_unset(planned) || planned.is_unknown() || self.same(prior, planned, bare) {
            return;
        }
        let all_are = |kind: Kind| [prior, planned, result].iter().all(|value| value.kind() == kind);
        let is_lost = if all_are(Kind::Object) {
            for (slot, (name, field)) in planned.named().enumerate() {
                self.names.push(name);
                self.values([prior.child(slot), field, result.child(slot)], bare.child(slot));
                self.names.pop();
            }
            false
        } else if bare.zero_kind() == Kind::Map {
            self.entries([prior, planned, result], bare.child(0))
        } else if planned.is_sequence() && bare.member().is_some() {
            self.elements([prior, planned, result], bare)
        } else {
            self.same(prior, result, bare)
        };
        if is_lost {
            self.lost.insert(self.names.join("."));
        }
    }

    /// Returns whether an entry's addition or removal was lost.
    fn entries(&mut self, [prior, planned, result]: [View<'a>; 3], bare: &'a Shape) -> bool {
        let mut is_lost = false;
        for (key, before, after) in zip_named(prior, planned) {
            match (before, after, result.get(key)) {
                (Some(before), Some(after), Some(stored)) => self.values([before, after, stored], bare),
                (None, Some(added), None) => is_lost |= !added.is_null_or_zero(),
                (Some(removed), None, Some(stored)) => is_lost |= self.same(removed, stored, bare),
                _ => {}
            }
        }
        is_lost
    }

    /// Returns whether an element's addition, removal or move was lost.
    fn elements(&mut self, [prior, planned, result]: [View<'a>; 3], bare: &'a Shape) -> bool {
        let comparer = &mut self.comparers[0];
        let [earlier, later] =
            [prior, result].map(|other| paired(comparer, Purpose::Propose, Some(other), planned));
        let mut fingerprint = |element: View<'a>| comparer.fingerprint(Lens::MEANING, element);
        let removed: HashSet<u64, ahash::RandomState> =
            left_over(&earlier, prior).map(&mut fingerprint).collect();
        let (returned, unexpected): (Vec<u64>, Vec<u64>) =
            left_over(&later, result).map(fingerprint).partition(|stray| removed.contains(stray));
        let mut is_lost = !returned.is_empty();
        let mut has_moves = false;
        for (index, element) in planned.children().enumerate() {
            has_moves |= has_moved(&earlier, index) && has_moved(&later, index);
            match (earlier.of(index), later.of(index)) {
                (Some(before), Some(stored)) => {
                    self.values([before.value, element, stored.value], bare.child(0))
                }
                // An unexpected element may be the added one, in the API's spelling.
                (None, None) => is_lost |= unexpected.is_empty(),
                _ => {}
            }
        }
        is_lost || (has_moves && !planned.is_unordered() && self.same(prior, result, bare))
    }
}

/// The elements of `other` that have no partner.
fn left_over<'a>(partners: &Partners<'a>, other: View<'a>) -> impl Iterator<Item = View<'a>> {
    partners.pairing.iter().flat_map(Pairing::removed).map(move |index| other.child(index))
}
