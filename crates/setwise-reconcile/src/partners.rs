//! Finds the *partner* of each part of a later value: the same attribute, entry or element in an
//! earlier version.
//!
//! An element's partner comes from pairing, which may be unsure. A partner therefore also says whether
//! values may be copied from it.

use setwise_match::{Pairing, Purpose, pair};
use setwise_model::{Kind, View};
use setwise_zero::Comparer;

/// The earlier version of a value.
#[derive(Clone, Copy)]
pub struct Partner<'a> {
    /// The earlier value.
    pub value: View<'a>,
    /// Whether values may be copied from it, because every pair on the way here is certain or strong.
    pub carries: bool,
}

impl<'a> Partner<'a> {
    /// A whole value, which is surely the counterpart of the other.
    pub fn root(value: View<'a>) -> Option<Self> {
        Some(Self { value, carries: true })
    }
}

/// The partners of a value's children: by pairing in a list or set, else by name or position.
pub struct Partners<'a> {
    earlier: Option<Partner<'a>>,
    later: View<'a>,
    /// The pairs, in a list or set.
    pub pairing: Option<Pairing>,
}

impl<'a> Partners<'a> {
    /// Pairs the children of `later` with those of `earlier`.
    pub fn new(
        comparer: &mut Comparer<'a>,
        purpose: Purpose,
        earlier: Option<Partner<'a>>,
        later: View<'a>,
    ) -> Self {
        let pairing = earlier
            .filter(|_| has_elements(later))
            .map(|earlier| pair(comparer, purpose, earlier.value, later));
        Self { earlier, later, pairing }
    }

    /// The partner of the later value's child at `index`.
    #[inline]
    pub fn of(&self, index: usize) -> Option<Partner<'a>> {
        let earlier = self.earlier?;
        match &self.pairing {
            Some(pairing) => {
                earlier.value.read_ahead(index..self.later.count(), |index| pairing.before_of(index));
                element_partner(pairing, earlier, index)
            }
            None => counterpart(earlier.value, self.later, index).map(|value| Partner { value, ..earlier }),
        }
    }
}

/// The element of `earlier` that the later one at `index` is, or may be.
#[inline]
pub(crate) fn element_partner<'a>(
    pairing: &Pairing,
    earlier: Partner<'a>,
    index: usize,
) -> Option<Partner<'a>> {
    let value = earlier.value.child(pairing.nearest(index)?);
    Some(Partner { value, carries: earlier.carries && pairing.carries(index) })
}

/// Whether its children are found by pairing.
pub fn has_elements(value: View<'_>) -> bool {
    value.is_sequence() && (value.shape().member().is_some() || value.shape().flags.has_member_rules)
}

/// The child of `other` with the name or position of `holder`'s child at `index`.
pub fn counterpart<'a>(other: View<'a>, holder: View<'_>, index: usize) -> Option<View<'a>> {
    match holder.kind() {
        Kind::Map => other.get(holder.name(index)),
        _ => (index < other.count()).then(|| other.child(index)),
    }
}
