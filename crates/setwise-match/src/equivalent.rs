//! Stage 1: pairs the elements that have not changed, apart from differences that mean nothing, such as
//! null against zero.
//!
//! Elements are sorted by a fingerprint, and a comparison confirms each match, so it takes O(n log n).

use setwise_zero::{Lens, identical};
use similar::{Algorithm, DiffOp, capture_diff_slices};
use smallvec::SmallVec;

use crate::{AFTER, BEFORE, Matcher, Order};

/// The longest stretch of a list whose repeated members are aligned by a text diff, which is
/// quadratic at worst. In a longer one they pair in order, which may show extra moves.
const MOST_ALIGNED: usize = 512;

/// Hashes and positions, sorted.
pub(crate) type Keyed = SmallVec<[(u64, u32); 8]>;

/// Calls `visit` with the entries of each hash that both sorted sides have.
pub(crate) fn for_each_shared(
    sides: [&[(u64, u32)]; 2],
    mut visit: impl FnMut(&[(u64, u32)], &[(u64, u32)]),
) {
    let [before, after] = sides.map(|side| side.chunk_by(|a, b| a.0 == b.0));
    let mut after = after.peekable();
    for run in before {
        while after.next_if(|other| other[0].0 < run[0].0).is_some() {}
        if let Some(other) = after.next_if(|other| other[0].0 == run[0].0) {
            visit(run, other);
        }
    }
}

impl Matcher<'_, '_> {
    pub(crate) fn pair_equivalent(&mut self) {
        let is_list = self.pairing.order() != Order::Unordered;
        if is_list {
            self.single_out_lookalikes();
            self.pair_common_ends();
        }
        // The elements that remain after a list's common start and end are paired may be equivalent to
        // those.
        if (self.pairing.has_open() && self.pair_by_fingerprint()) || is_list {
            self.weaken_lookalikes();
        }
    }

    /// Returns whether either side has several equivalent elements.
    fn pair_by_fingerprint(&mut self) -> bool {
        let keyed = [BEFORE, AFTER].map(|side| {
            let open: SmallVec<[u32; 8]> = self.pairing.open(side).map(|index| index as u32).collect();
            self.keyed(self.purpose.lens(), side, open)
        });
        let repeats = keyed.iter().any(|side| side.windows(2).any(|pair| pair[0].0 == pair[1].0));
        if repeats && self.pairing.order() != Order::Unordered {
            self.pair_in_place(&keyed);
            self.align(&keyed);
        }
        let mut nominated: SmallVec<[(u32, u32); 8]> = SmallVec::new();
        for_each_shared([&keyed[BEFORE], &keyed[AFTER]], |before, after| match (before, after) {
            ([a], [b]) => nominated.push((a.1, b.1)),
            _ => self.pair_lookalikes([before, after]),
        });
        // Confirming in order reads the earlier arena front to back.
        nominated.sort_unstable();
        for (step, &(before, after)) in nominated.iter().enumerate() {
            self.sides[AFTER].read_ahead(step..nominated.len(), |step| Some(nominated[step].1 as usize));
            self.confirm(before as usize, after as usize);
        }
        repeats
    }

    pub(crate) fn keyed(&mut self, lens: Lens, side: usize, indexes: impl IntoIterator<Item = u32>) -> Keyed {
        let fingerprint =
            |index: u32| (self.comparer.fingerprint(lens, self.sides[side].child(index as usize)), index);
        let mut keyed: Keyed = indexes.into_iter().map(fingerprint).collect();
        keyed.sort_unstable();
        keyed
    }

    pub(crate) fn confirm(&mut self, before: usize, after: usize) -> bool {
        if !self.pairing.is_open(BEFORE, before) || !self.pairing.is_open(AFTER, after) {
            return false;
        }
        let (a, b) = (self.sides[BEFORE].child(before), self.sides[AFTER].child(after));
        let is_identical = identical(a, b);
        let same = is_identical || self.comparer.same(self.purpose.lens(), a, b);
        if same {
            self.pairing.join_equivalent(before, after, is_identical);
        }
        same
    }

    fn pair_common_ends(&mut self) {
        let [before, after] = self.sides.map(|side| side.count());
        let shorter = before.min(after);
        let start = (0..shorter).take_while(|&index| self.confirm(index, index)).count();
        for back in 1..=shorter - start {
            if !self.confirm(before - back, after - back) {
                break;
            }
        }
    }

    /// Pairs the repeated members of a list so that as many as possible stay in order.
    fn align(&mut self, keyed: &[Keyed; 2]) {
        if keyed.iter().any(|side| side.len() > MOST_ALIGNED) {
            self.pairing.hit_bound = true;
            return;
        }
        let [before, after] = [BEFORE, AFTER].map(|which| {
            let mut side = keyed[which].clone();
            side.retain(|entry| self.pairing.is_open(which, entry.1 as usize));
            side.sort_unstable_by_key(|entry| entry.1);
            side.into_iter().unzip::<u64, u32, Vec<u64>, Vec<u32>>()
        });
        for op in capture_diff_slices(Algorithm::Myers, &before.0, &after.0) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                for (a, b) in before.1[old_index..][..len].iter().zip(&after.1[new_index..]) {
                    self.confirm(*a as usize, *b as usize);
                }
            }
        }
    }

    /// What breaks a tie between elements: their value in a set, their position otherwise.
    pub(crate) fn rank(&mut self, side: usize, index: usize) -> u64 {
        match self.pairing.order() {
            Order::Unordered => {
                // Details that only MessagePack carries break ties last, so that the same value in JSON
                // is paired alike.
                let element = self.sides[side].child(index);
                let [value, noted] =
                    [Lens::EXACT, Lens::TIE_BREAK].map(|lens| self.comparer.fingerprint(lens, element));
                value >> 32 << 32 | noted & u64::from(u32::MAX)
            }
            _ => index as u64,
        }
    }
}
