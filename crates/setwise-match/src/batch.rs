//! The leaves of a few elements at a time, with their keys, so that the keys can be read ahead.

use setwise_model::{Naming, View};
use setwise_zero::{Lens, canonical_text, fold_case, hash_bytes, mix, scalar_fingerprint};
use smallvec::SmallVec;

use crate::leaves::{Columns, Leaf, Role};

/// No further element joins a batch that has this many leaves.
const ENOUGH_LEAVES: usize = 256;

#[derive(Debug)]
pub(crate) struct Batch<'a> {
    leaves: Vec<Leaf<'a>>,
    /// One for each leaf; 0 for a wildcard.
    keys: Vec<u64>,
    /// Where each element's leaves end.
    ends: SmallVec<[usize; 8]>,
}

impl<'a> Batch<'a> {
    pub(crate) fn new() -> Self {
        Self { leaves: Vec::with_capacity(16), keys: Vec::with_capacity(16), ends: SmallVec::new() }
    }

    /// Replaces the content with the next few `elements`, and says whether there were any.
    pub(crate) fn refill(
        &mut self,
        columns: &mut Columns<'a>,
        elements: &mut impl Iterator<Item = View<'a>>,
    ) -> bool {
        self.leaves.clear();
        self.keys.clear();
        self.ends.clear();
        while self.leaves.len() < ENOUGH_LEAVES
            && let Some(element) = elements.next()
        {
            columns.flatten(element, &mut self.leaves);
            self.ends.push(self.leaves.len());
        }
        let key = |leaf: &Leaf<'_>| if leaf.role == Role::Wildcard { 0 } else { feature_key(columns, leaf) };
        self.keys.extend(self.leaves.iter().map(key));
        !self.ends.is_empty()
    }

    pub(crate) fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// Each element's leaves, with their keys.
    pub(crate) fn elements(&self) -> impl Iterator<Item = impl Iterator<Item = (&Leaf<'a>, u64)>> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let leaves = |(&start, &end): (&usize, &usize)| {
            self.leaves[start..end].iter().zip(self.keys[start..end].iter().copied())
        };
        starts.zip(&self.ends).map(leaves)
    }
}

/// The hash of a leaf's column and value.
#[inline]
pub(crate) fn feature_key(columns: &Columns<'_>, leaf: &Leaf<'_>) -> u64 {
    let column = &columns[leaf.column];
    let value = match leaf.role {
        Role::Block => 0,
        // An API that changes the case of a name still means the same element.
        _ if column.naming == Naming::Name
            && leaf.value.scalar_bytes().iter().any(u8::is_ascii_uppercase) =>
        {
            hash_bytes(0, fold_case(&canonical_text(leaf.value)).as_bytes()) ^ leaf.value.kind() as u64
        }
        _ => scalar_fingerprint(Lens::MEANING, leaf.value),
    };
    mix(column.hash, value)
}
