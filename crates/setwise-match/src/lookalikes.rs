//! Pairs *look-alikes*: several elements of one collection that are equivalent to each other, such as two
//! disks of 10 GB that differ only in their computed ids.
//!
//! Any pairing of them gives the same diff, but not the same ids and passwords. So they are told apart
//! by whatever else both sides hold, and in a list by position. If one of them came or went and nothing
//! says which, their pairs are weak.

use setwise_model::Has;
use setwise_zero::{Lens, Outputs};
use smallvec::SmallVec;

use crate::equivalent::{Keyed, for_each_shared};
use crate::{AFTER, BEFORE, Matcher, Order, Pair, Purpose};

type Run<'r> = &'r [(u64, u32)];

impl Matcher<'_, '_> {
    /// What else both sides hold that may tell look-alikes apart: computed-only attributes, then
    /// the exact spelling.
    fn closer_lenses(&self) -> [Lens; 2] {
        let lens = self.purpose.lens();
        [
            Lens { outputs: self.purpose.outputs(self.pairing.order()), ..lens },
            Lens { spelling: true, ..lens },
        ]
    }

    fn still_open(&self, side: usize, run: Run<'_>) -> SmallVec<[u32; 8]> {
        run.iter().map(|entry| entry.1).filter(|&index| self.pairing.is_open(side, index as usize)).collect()
    }

    /// In a list they pair in order. In a set the closest go first, and the rest by value.
    pub(crate) fn pair_lookalikes(&mut self, runs: [Run<'_>; 2]) {
        let lens = self.purpose.lens();
        let [outputs, _] = self.closer_lenses();
        let mut lenses = SmallVec::<[Lens; 9]>::new();
        if self.pairing.order() == Order::Unordered {
            lenses.push(Lens::EXACT);
            // An API that masks a value may also return it, and then it tells look-alikes apart.
            for wide in [outputs, lens] {
                for local_and_masked in [true].into_iter().chain((!lens.local_and_masked).then_some(false)) {
                    lenses.extend([true, false].map(|spelling| Lens { local_and_masked, spelling, ..wide }));
                }
            }
        } else {
            lenses.push(lens);
        }
        let mut open = [BEFORE, AFTER].map(|side| {
            let mut indexes = self.still_open(side, runs[side]);
            indexes.sort_by_cached_key(|&index| self.rank(side, index as usize));
            indexes
        });
        for lens in lenses {
            let keyed = [BEFORE, AFTER].map(|side| {
                open[side].retain(|index| self.pairing.is_open(side, *index as usize));
                let view = self.sides[side];
                let mut keyed: Keyed = open[side]
                    .iter()
                    .map(|&index| (self.comparer.fingerprint(lens, view.child(index as usize)), index))
                    .collect();
                keyed.sort_by_key(|entry| entry.0);
                keyed
            });
            for_each_shared([&keyed[BEFORE], &keyed[AFTER]], |before, after| {
                for (a, b) in before.iter().zip(after) {
                    self.confirm(a.1 as usize, b.1 as usize);
                }
            });
        }
    }

    /// Pairs a list's look-alikes by their `stable` ids, in preference to position, when values will be
    /// copied between pairs. Where a look-alike was added or removed, their exact spelling is used too.
    pub(crate) fn single_out_lookalikes(&mut self) {
        let [before, after] = self.sides.map(|side| side.count());
        let [outputs, spelling] = self.closer_lenses();
        let has_ids = outputs.outputs != Outputs::None && self.sides[AFTER].shape().has(Has::STABLE);
        if self.purpose == Purpose::Diff || before.max(after) < 2 || (before == after && !has_ids) {
            return;
        }
        let all = [BEFORE, AFTER]
            .map(|side| self.keyed(self.purpose.lens(), side, 0..self.sides[side].count() as u32));
        for_each_shared([&all[BEFORE], &all[AFTER]], |a, b| {
            let usable = [(outputs, has_ids && a.len() + b.len() > 2), (spelling, a.len() != b.len())];
            for (lens, _) in usable.into_iter().filter(|entry| entry.1) {
                let keyed = [(BEFORE, a), (AFTER, b)]
                    .map(|(side, run)| self.keyed(lens, side, self.still_open(side, run)));
                for_each_shared([&keyed[BEFORE], &keyed[AFTER]], |a, b| {
                    if let ([a], [b]) = (a, b) {
                        self.confirm(a.1 as usize, b.1 as usize);
                    }
                });
            }
        });
    }

    /// In a list that keeps its length, and in which nothing unique has moved, look-alike blocks
    /// go by position.
    pub(crate) fn pair_in_place(&mut self, keyed: &[Keyed; 2]) {
        let mut is_steady = self.sides[BEFORE].count() == self.sides[AFTER].count();
        for_each_shared([&keyed[BEFORE], &keyed[AFTER]], |before, after| {
            is_steady &= !matches!((before, after), ([a], [b]) if a.1 != b.1);
        });
        for index in (0..self.sides[AFTER].count()).filter(|_| is_steady) {
            if self.sides[AFTER].child(index).has_names() {
                self.confirm(index, index);
            }
        }
    }

    /// Weakens each pair in which an unpaired look-alike could equally have been the partner.
    pub(crate) fn weaken_lookalikes(&mut self) {
        let is_steady = self.pairing.order() != Order::Unordered
            && self.sides[BEFORE].count() == self.sides[AFTER].count()
            && self.pairing.pairs().all(|pair| pair.before == pair.after);
        let left: SmallVec<[_; 8]> = [BEFORE, AFTER]
            .into_iter()
            .flat_map(|side| self.pairing.open(side).map(move |index| (side, index)))
            .map(|(side, index)| self.sides[side].child(index))
            .collect();
        if is_steady || left.is_empty() {
            return;
        }
        let mut doubted: Vec<Pair> = self.pairing.pairs().collect();
        for lens in [self.purpose.lens()].into_iter().chain(self.closer_lenses()) {
            if doubted.is_empty() {
                return;
            }
            let mut rivals: Vec<u64> =
                left.iter().map(|&element| self.comparer.fingerprint(lens, element)).collect();
            rivals.sort_unstable();
            doubted.retain(|pair| {
                let own = self.comparer.fingerprint(lens, self.sides[BEFORE].child(pair.before));
                rivals.binary_search(&own).is_ok()
                    || (lens != self.purpose.lens()
                        && own != self.comparer.fingerprint(lens, self.sides[AFTER].child(pair.after)))
            });
        }
        doubted.iter().for_each(|pair| self.pairing.weaken(pair.after));
    }
}
