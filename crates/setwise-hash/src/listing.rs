//! Hashes the elements of a collection, and puts them in the SDK's order.

use setwise_model::{Node, Result, View, limits};

use crate::code::code_of_key;
use crate::hasher::BATCH;
use crate::{Hasher, order_key};

const INDEX_BITS: u32 = 26;
const _: () = assert!(limits::NODES <= 1 << INDEX_BITS);
/// Fewer are sorted faster by comparison alone.
const FEWEST_DEALT: usize = 256;

/// An element's order key, and then its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Listed(u64);

impl Listed {
    fn key(self) -> u64 {
        self.0 >> INDEX_BITS
    }

    pub(crate) fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }

    pub(crate) fn code(self) -> u32 {
        code_of_key(self.key())
    }
}

/// The first of each code among the `elements` of `holder`, in order.
pub(crate) fn of(hasher: &Hasher<'_>, holder: View<'_>, elements: &[Node]) -> Result<Vec<Listed>> {
    let mut listed = sorted(hashed_in_parts(hasher, holder, elements)?);
    listed.dedup_by_key(|listed| listed.key());
    Ok(listed)
}

#[cfg(not(feature = "threads"))]
fn hashed_in_parts(hasher: &Hasher<'_>, holder: View<'_>, elements: &[Node]) -> Result<Vec<Listed>> {
    hashed(hasher, holder, 0, elements)
}

#[cfg(feature = "threads")]
fn hashed_in_parts(hasher: &Hasher<'_>, holder: View<'_>, elements: &[Node]) -> Result<Vec<Listed>> {
    use rayon::prelude::*;

    /// Enough work to be worth waking a thread for.
    const PART: usize = 4096;
    if elements.len() <= PART {
        return hashed(hasher, holder, 0, elements);
    }
    let parts: Vec<Result<Vec<Listed>>> = elements
        .par_chunks(PART)
        .enumerate()
        .map(|(part, own)| hashed(hasher, holder, part * PART, own))
        .collect();
    // Collected in order, so that an error is that of the first element that has one.
    Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.concat())
}

fn hashed(hasher: &Hasher<'_>, holder: View<'_>, first: usize, elements: &[Node]) -> Result<Vec<Listed>> {
    let (mut hasher, mut listed) = (hasher.fresh(), Vec::with_capacity(elements.len()));
    for (first, batch) in (first..).step_by(BATCH).zip(elements.chunks(BATCH)) {
        hasher.batch(holder, first, batch, |index, code| {
            listed.push(Listed(order_key(code) << INDEX_BITS | index as u64))
        })?;
    }
    Ok(listed)
}

/// Codes are spread evenly, so dealing them into buckets by their leading bits leaves little to compare.
fn sorted(mut listed: Vec<Listed>) -> Vec<Listed> {
    if listed.len() < FEWEST_DEALT {
        listed.sort_unstable();
        return listed;
    }
    let bits = (listed.len().ilog2() - 2).min(16);
    let bucket = |listed: &Listed| (listed.0 >> (u64::BITS - bits)) as usize;
    let mut ends = vec![0_u32; 1 << bits];
    listed.iter().for_each(|listed| ends[bucket(listed)] += 1);
    ends.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
    let mut dealt = vec![Listed(0); listed.len()];
    for listed in &listed {
        let end = &mut ends[bucket(listed)];
        dealt[*end as usize] = *listed;
        *end += 1;
    }
    ends.iter().fold(0, |start, &end| {
        dealt[start..end as usize].sort_unstable();
        end as usize
    });
    dealt
}
