//! Stage 2: elements that have the same declared key.

use setwise_model::{Shape, View};
use setwise_zero::{Comparer, Lens, mix};

use crate::equivalent::{Keyed, for_each_shared};
use crate::{AFTER, BEFORE, Job, Stage};

/// The fingerprint of an element's declared key. `None` if the collection has no key, or part
/// of it is unknown or still to be computed.
pub fn key_of<'a>(comparer: &mut Comparer<'a>, collection: &Shape, element: View<'a>) -> Option<u64> {
    let key = &collection.rules().key;
    let mut known = !key.is_empty();
    let fingerprint = key.iter().fold(0, |state, slots| {
        let mut sum = 0_u64;
        element.visit_at(slots, &mut |part| {
            known &= !(part.holds_unknown() || (part.is_null() && part.shape().flags.computed));
            if !Lens::Meaning.sees_nothing_in(part) {
                sum = sum.wrapping_add(comparer.fingerprint(Lens::Meaning, part));
            }
        });
        mix(state, sum)
    });
    known.then_some(fingerprint)
}

impl Job<'_, '_> {
    pub(crate) fn pair_by_key(&mut self) {
        let shape = self.sides[AFTER].shape();
        let mut some_key_is_unknown = false;
        let keyed = [BEFORE, AFTER].map(|side| {
            let mut keyed = Keyed::new();
            for index in self.pairing.open(side) {
                match key_of(self.comparer, shape, self.sides[side].child(index)) {
                    Some(key) => keyed.push((key, index as u32)),
                    None => some_key_is_unknown = true,
                }
            }
            keyed.sort_unstable();
            keyed
        });
        for_each_shared([&keyed[BEFORE], &keyed[AFTER]], |before, after| match (before, after) {
            ([a], [b]) => self.pairing.join(a.1 as usize, b.1 as usize, Stage::Key),
            _ => self.pair_duplicates(
                [before, after].map(|run| run.iter().map(|entry| entry.1 as usize).collect()),
            ),
        });
        if some_key_is_unknown && self.pairing.has_open() {
            self.infer_among_all();
        }
    }

    fn pair_duplicates(&mut self, mut group: [Vec<usize>; 2]) {
        self.infer(group.clone(), &[]);
        for side in [BEFORE, AFTER] {
            group[side].retain(|&index| self.pairing.is_open(side, index));
        }
        if let (&[before], &[after]) = (&group[BEFORE][..], &group[AFTER][..]) {
            self.pairing.join(before, after, Stage::Inferred);
        }
    }
}
