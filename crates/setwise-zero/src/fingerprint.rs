//! 64-bit fingerprints of values.

use setwise_model::{Bound, Kind, Refinement, View};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::by_rule::{scalar_hash, shown};
use crate::{Comparer, Lens};

const NULL: u64 = 0x243f_6a88_85a3_08d3;

/// Folds `value` into `state`. The order of folding matters.
#[inline]
pub fn mix(state: u64, value: u64) -> u64 {
    let spread = (state.rotate_left(27) ^ value).wrapping_add(NULL).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let spread = (spread ^ (spread >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    spread ^ (spread >> 29)
}

/// A portable hash of bytes.
#[inline]
pub fn hash_bytes(seed: u64, bytes: &[u8]) -> u64 {
    xxh3_64_with_seed(bytes, seed)
}

/// The fingerprint of a bool, number or string, telling its zero from null.
#[inline(always)]
pub fn scalar_fingerprint(lens: Lens, view: View<'_>) -> u64 {
    if view.shape().flags.compared_by_rule && !lens.spelling {
        scalar_hash(lens, view)
    } else {
        hash_bytes(0, view.scalar_bytes()) ^ view.kind() as u64
    }
}

/// Whether the node has details that equality ignores, such as an unknown's refinements or the sign of
/// `-0`.
#[inline]
fn has_notes(view: View<'_>) -> bool {
    matches!(view.kind(), Kind::Unknown | Kind::Absent)
        || view.node().is_negative_zero()
        || view.dynamic_type().is_some()
}

#[cold]
fn with_notes(value: u64, view: View<'_>) -> u64 {
    let text = |text: Option<&str>| text.map_or(0, |text| hash_bytes(1, text.as_bytes()));
    let bound = |bound: &Option<Bound>| {
        bound.as_ref().map_or(0, |bound| hash_bytes(bound.inclusive.into(), bound.number.as_bytes()))
    };
    let number = |number: Option<u64>| number.map_or(0, |number| mix(1, number));
    let refinement = view.refinement().map_or(0, |known| {
        let Refinement { null, prefix, lower, upper, min_len, max_len } = known;
        let numbers = [null.map(u64::from), *min_len, *max_len].map(number);
        numbers.into_iter().chain([text(prefix.as_deref()), bound(lower), bound(upper)]).fold(0, mix)
    });
    let declared = text(view.dynamic_type().map(|declared| &*declared.json));
    [view.kind() as u64, view.node().is_negative_zero().into(), refinement, declared]
        .into_iter()
        .fold(value, mix)
}

impl<'a> Comparer<'a> {
    /// A hash of all that `lens` sees in the value.
    #[inline(always)]
    pub fn fingerprint(&mut self, lens: Lens, view: View<'a>) -> u64 {
        let value = if lens.counts_as_null(view) {
            NULL
        } else if view.is_scalar() {
            scalar_fingerprint(lens, view)
        } else {
            self.container_fingerprint(lens, view)
        };
        if lens.notes && has_notes(view) { with_notes(value, view) } else { value }
    }

    fn container_fingerprint(&mut self, lens: Lens, view: View<'a>) -> u64 {
        let seed = view.kind() as u64;
        match view.kind() {
            Kind::Object => view
                .fields()
                .filter(|field| lens.sees(field.shape()))
                .fold(seed, |state, field| mix(state, self.fingerprint(lens, field))),
            Kind::Map => shown(lens, view).fold(seed, |state, (key, value)| {
                mix(hash_bytes(state, key.as_bytes()), self.fingerprint(lens, value))
            }),
            // Each level of a nested collection asks again for what lies below it.
            Kind::List | Kind::Set if view.count() > 1 && !view.child(0).is_scalar() => {
                let (arena, shape) = (std::ptr::from_ref(view.arena()), std::ptr::from_ref(view.shape()));
                let key = ([arena.addr(), view.node().start(), shape.addr()], lens);
                if let Some(&known) = self.fingerprints.get(&key) {
                    return known;
                }
                let fingerprint = self.sequence_fingerprint(lens, view);
                self.fingerprints.insert(key, fingerprint);
                fingerprint
            }
            Kind::List | Kind::Set => self.sequence_fingerprint(lens, view),
            _ => mix(seed, 0),
        }
    }

    fn sequence_fingerprint(&mut self, lens: Lens, view: View<'a>) -> u64 {
        let members = view.children().map(|member| self.fingerprint(lens, member));
        let combined = if lens.ignores_order_of(view) {
            members.fold(0, |sum: u64, member| sum.wrapping_add(mix(1, member)))
        } else {
            members.fold(0, mix)
        };
        mix(view.kind() as u64, combined)
    }
}
