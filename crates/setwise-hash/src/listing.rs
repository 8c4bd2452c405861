//! Hashes the elements of a collection and puts them in the SDK's order, keeping the first of each code.
//!
//! A large collection is sorted by radix, in linear time, and with the feature `threads` is hashed in parts.

use setwise_model::{Node, Result, View, limits};

use crate::code::code_of_key;
use crate::{Hasher, order_key};

const INDEX_BITS: u32 = 26;
const _: () = assert!(limits::NODES <= 1 << INDEX_BITS);
/// With fewer elements than this, a comparison sort is faster than the radix sort.
const FEWEST_FOR_RADIX_SORT: usize = 512;
/// The bits that one pass of the radix sort orders. Its buckets stay in the fastest cache.
const DIGIT_BITS: u32 = 11;

/// An element's order key, and then its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SortKey(u64);

impl SortKey {
    #[inline]
    pub(crate) fn new(code: u32, index: usize) -> Self {
        Self(order_key(code) << INDEX_BITS | index as u64)
    }

    #[inline]
    pub(crate) fn has_code_of(self, other: Self) -> bool {
        self.key() == other.key()
    }

    fn key(self) -> u64 {
        self.0 >> INDEX_BITS
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }

    pub(crate) fn code(self) -> u32 {
        code_of_key(self.key())
    }
}

/// Hashes the members of `holder`, and returns the first member with each code, in the SDK's order.
pub(crate) fn of(hasher: &Hasher<'_>, holder: View<'_>) -> Result<Vec<SortKey>> {
    let elements = holder.arena().children(holder.node());
    let mut listed = sorted(hashed_in_parts(hasher, holder, elements)?);
    listed.dedup_by(|later, first| later.has_code_of(*first));
    Ok(listed)
}

#[cfg(not(feature = "threads"))]
fn hashed_in_parts(hasher: &Hasher<'_>, holder: View<'_>, elements: &[Node]) -> Result<Vec<SortKey>> {
    hashed(hasher, holder, 0, elements)
}

#[cfg(feature = "threads")]
fn hashed_in_parts(hasher: &Hasher<'_>, holder: View<'_>, elements: &[Node]) -> Result<Vec<SortKey>> {
    use rayon::prelude::*;

    /// Enough work to be worth waking a thread for.
    const PART: usize = 4096;
    if elements.len() <= PART {
        return hashed(hasher, holder, 0, elements);
    }
    let parts: Vec<Result<Vec<SortKey>>> = elements
        .par_chunks(PART)
        .enumerate()
        .map(|(part, own)| hashed(hasher, holder, part * PART, own))
        .collect();
    // Collected in order, so that an error is that of the first element that has one.
    Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

fn hashed(hasher: &Hasher<'_>, holder: View<'_>, first: usize, elements: &[Node]) -> Result<Vec<SortKey>> {
    let (mut hasher, mut listed) = (hasher.fresh(), Vec::with_capacity(elements.len()));
    for (index, element) in (first..).zip(elements) {
        // A callback is handed the element, and must see that it is a secret.
        let element = element.marked(holder.is_sensitive());
        let code = hasher.code_of_own(holder.arena(), element).map_err(|e| e.at_index(index))?;
        listed.extend(code.map(|code| SortKey::new(code, index)));
    }
    Ok(listed)
}

/// Codes are spread evenly, so a radix sort of their two leading digits leaves little to compare.
fn sorted(mut listed: Vec<SortKey>) -> Vec<SortKey> {
    if listed.len() < FEWEST_FOR_RADIX_SORT {
        listed.sort_unstable();
        return listed;
    }
    let [second, first] = [2, 1].map(|digits| u64::BITS - digits * DIGIT_BITS);
    let mut spare = vec![SortKey(0); listed.len()];
    radix_pass(&listed, &mut spare, second);
    radix_pass(&spare, &mut listed, first);
    let ties = listed.chunk_by_mut(|a, b| a.0 >> second == b.0 >> second);
    ties.filter(|tie| tie.len() > 1).for_each(<[SortKey]>::sort_unstable);
    listed
}

/// A stable sort by the digit at `shift`.
fn radix_pass(from: &[SortKey], to: &mut [SortKey], shift: u32) {
    let mut next = [0_u32; 1 << DIGIT_BITS];
    let digit = |listed: &SortKey| (listed.0 >> shift) as usize % (1 << DIGIT_BITS);
    from.iter().for_each(|listed| next[digit(listed)] += 1);
    next.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
    for listed in from {
        let place = &mut next[digit(listed)];
        to[*place as usize] = *listed;
        *place += 1;
    }
}
