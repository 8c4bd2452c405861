//! Stage 3: elements that share values rare in their collection.
//!
//! A first round pairs on good evidence. A second searches harder among what is left, and
//! accepts weak evidence where there is no other reading.

use std::collections::HashMap;

use setwise_model::View;

use crate::assign::{Edge, assign};
use crate::batch::feature_key;
use crate::candidates::{Candidates, Field, remainders};
use crate::evidence::{Evidence, Verdict};
use crate::key::{Key, has_key};
use crate::leaves::{ColumnId, Role};
use crate::profile::{Held, Profiles};
use crate::{AFTER, BEFORE, Job, Order, Stage, Strength, key_of};

/// One run of stage 3. An element's *number* is its place in `open`.
struct Inference<'i, 'a> {
    /// Positions in the collections. The earlier ones rise.
    open: &'i [Vec<usize>; 2],
    settled: &'i [usize],
    profiles: Profiles<'a>,
    ranks: [Vec<u64>; 2],
    /// Declared keys, where there are any and they are known.
    keys: [Vec<Key>; 2],
}

impl<'a> Job<'a, '_> {
    /// Infers among every open element that has parts. A scalar is only ever itself.
    pub(crate) fn infer_among_all(&mut self) {
        let has_parts = |element: View<'_>| element.has_names() || element.is_sequence();
        let open = [BEFORE, AFTER].map(|side| {
            self.pairing.open(side).filter(|&index| has_parts(self.sides[side].child(index))).collect()
        });
        if !open.iter().any(Vec::is_empty) {
            let settled: Vec<usize> =
                (0..self.sides[BEFORE].count()).filter(|&i| !self.pairing.is_open(BEFORE, i)).collect();
            self.infer(open, &settled);
        }
    }

    /// Pairs `open` elements, whose positions rise. `settled` ones count towards rarity.
    fn infer(&mut self, mut open: [Vec<usize>; 2], settled: &[usize]) {
        let shape = self.sides[AFTER].shape();
        let mut ranks =
            [BEFORE, AFTER].map(|side| open[side].iter().map(|&index| self.rank(side, index)).collect());
        let mut keys = [BEFORE, AFTER].map(|side| {
            let keyed = open[side].iter().filter(|_| has_key(shape));
            keyed.map(|&index| key_of(self.comparer, shape, self.sides[side].child(index))).collect()
        });
        let (profiles, places) = Profiles::new(self.sides, self.pairing.order(), &open, settled);
        renumber(&mut open[AFTER], &places);
        renumber(&mut ranks[AFTER], &places);
        renumber(&mut keys[AFTER], &places);
        let mut inference = Inference { open: &open, settled, profiles, ranks, keys };
        let mut incomplete = false;
        for thorough in [false, true, true] {
            let playing: [Vec<u32>; 2] = [BEFORE, AFTER].map(|side| {
                (0..)
                    .zip(&open[side])
                    .filter(|&(_, &index)| self.pairing.is_open(side, index))
                    .map(|e| e.0)
                    .collect()
            });
            if playing.iter().any(Vec::is_empty) {
                return;
            }
            let (paired, left_some_out) = self.round(&mut inference, &playing, thorough);
            incomplete = left_some_out && playing.iter().all(|side| side.len() > paired);
            if thorough && (paired == 0 || !incomplete) {
                break;
            }
        }
        self.pairing.hit_bound |= incomplete;
    }

    /// Returns how many pairs it made, and whether a bound kept out some candidates.
    fn round(
        &mut self,
        inference: &mut Inference<'_, 'a>,
        playing: &[Vec<u32>; 2],
        thorough: bool,
    ) -> (usize, bool) {
        let Inference { open, profiles, ranks, keys, .. } = &*inference;
        let mut candidates = Candidates::find(profiles, Field { playing, ranks }, thorough);
        let in_place = self.in_place(open, &playing[AFTER]);
        candidates.pairs.extend(&in_place);
        candidates.pairs.sort_unstable();
        candidates.pairs.dedup();
        candidates.pairs.shrink_to_fit();

        let alone = self.sides.iter().all(|side| side.count() == 1);
        let (mut edges, mut weak) = (Vec::new(), Vec::new());
        let batches =
            candidates.pairs.chunks(32).inspect(|batch| profiles.read_ahead(batch.iter().map(|pair| pair.1)));
        for &(a, b) in batches.flatten() {
            if let (Some(x), Some(y)) = (keys[BEFORE].get(a as usize), keys[AFTER].get(b as usize))
                && x.excludes(*y)
            {
                continue;
            }
            let evidence =
                Evidence::gather(profiles, profiles.get(BEFORE, a as usize), profiles.get(AFTER, b as usize));
            let edge = |score: u32| Edge { ends: [a, b], score };
            match evidence.verdict(profiles, in_place.binary_search(&(a, b)).is_ok(), alone) {
                Verdict::Related(score) => edges.push(edge(score)),
                // One unknown element in place of several stands for none of them in particular.
                Verdict::Blank if thorough && playing[BEFORE].len() <= playing[AFTER].len() => {
                    edges.push(edge(2))
                }
                Verdict::OneDifference if thorough => {
                    weak.extend(evidence.difference.map(|held| (edge(1), held)))
                }
                _ => {}
            }
        }
        drop(candidates.pairs);
        edges.extend(self.without_other_reading(inference, weak));
        edges.shrink_to_fit();
        let assignment = assign(edges, &inference.ranks);
        self.pairing.hit_bound |= assignment.approximate;
        for Edge { ends: [a, b], score } in &assignment.chosen {
            self.pairing.join(
                inference.open[BEFORE][*a as usize],
                inference.open[AFTER][*b as usize],
                Stage::Inferred,
                if *score > 2 { Strength::Strong } else { Strength::Weak },
            );
        }
        (assignment.chosen.len(), candidates.incomplete)
    }

    /// The open elements of a list that stand at the same distance behind a pair, sorted.
    fn in_place(&self, open: &[Vec<usize>; 2], playing_after: &[u32]) -> Vec<(u32, u32)> {
        const LOOK_BACK: usize = 16;
        let same_length = self.sides[BEFORE].count() == self.sides[AFTER].count();
        if self.pairing.order() == Order::Unordered || (self.pairing.order() == Order::Unsure && !same_length)
        {
            return Vec::new();
        }
        let twin = |&number: &u32| {
            let after = open[AFTER][number as usize];
            let behind = |gap: usize| Some(self.pairing.before_of(after - gap)? + gap);
            let before = (1..=after.min(LOOK_BACK)).find_map(behind).unwrap_or(after);
            let found =
                open[BEFORE].binary_search(&before).ok().filter(|_| self.pairing.is_open(BEFORE, before))?;
            Some((found as u32, number))
        };
        let mut twins: Vec<_> = playing_after.iter().filter_map(twin).collect();
        twins.sort_unstable();
        twins
    }

    /// Keeps the one-difference edges that are the only ones of their elements. Text may be what
    /// identifies an element, so where text differs the rest must be unique in the collection.
    fn without_other_reading(
        &self,
        inference: &mut Inference<'_, 'a>,
        mut weak: Vec<(Edge, Held)>,
    ) -> Vec<Edge> {
        if weak.is_empty() {
            return Vec::new();
        }
        drop_rivals(&mut weak, inference.open);
        let Inference { open, settled, profiles, .. } = inference;
        let remainder = |(edge, difference): &(Edge, Held)| {
            let held = profiles.get(BEFORE, edge.ends[BEFORE] as usize).held.iter();
            let rest =
                held.filter(|h| !h.is_hint && !profiles.is_masked(h.column) && h.column != difference.column);
            rest.fold(0_u64, |sum, held| sum.wrapping_add(profiles.key(held)))
        };
        let wanted: Vec<u64> = weak.iter().map(remainder).collect();
        let mut holders: HashMap<u64, u32, ahash::RandomState> =
            wanted.iter().map(|&rest| (rest, 0)).collect();
        if weak.iter().any(|(_, difference)| difference.is_string) {
            let (mut leaves, mut keys) = (Vec::new(), Vec::<(ColumnId, u64)>::new());
            for &index in open[BEFORE].iter().chain(*settled) {
                leaves.clear();
                profiles.columns.flatten(self.sides[BEFORE].child(index), &mut leaves);
                leaves.retain(|leaf| {
                    matches!(leaf.role, Role::Value | Role::Block) && !profiles.is_masked(leaf.column)
                });
                keys.clear();
                keys.extend(leaves.iter().map(|leaf| (leaf.column, feature_key(&profiles.columns, leaf))));
                keys.sort_unstable();
                keys.dedup();
                remainders(keys.iter().copied(), |rest| {
                    _ = holders.entry(rest).and_modify(|count| *count += 1)
                });
            }
        }
        let kept = weak
            .iter()
            .zip(wanted)
            .filter(|((_, difference), rest)| !difference.is_string || holders[rest] == 1);
        kept.map(|((edge, _), _)| *edge).collect()
    }
}

/// Takes the items, if there are any, from these places in turn.
fn renumber<T: Copy>(items: &mut Vec<T>, places: &[u32]) {
    if !items.is_empty() && !places.is_sorted() {
        *items = places.iter().map(|&place| items[place as usize]).collect();
    }
}

/// Drops the edges of every element that has more than one.
fn drop_rivals(edges: &mut Vec<(Edge, Held)>, open: &[Vec<usize>; 2]) {
    let mut degrees = [BEFORE, AFTER].map(|side| vec![0_u32; open[side].len()]);
    for (edge, _) in &*edges {
        [BEFORE, AFTER].into_iter().for_each(|side| degrees[side][edge.ends[side] as usize] += 1);
    }
    edges.retain(|(edge, _)| {
        [BEFORE, AFTER].into_iter().all(|side| degrees[side][edge.ends[side] as usize] == 1)
    });
}
