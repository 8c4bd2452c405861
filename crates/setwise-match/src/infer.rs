//! Stage 3: pairs the elements that were edited and have no key, by the values that they share.
//!
//! It lists each element's values in a [table](crate::table), [nominates](crate::nominate) candidate
//! pairs, [scores](crate::score) each, and [assigns](crate::assign) partners so that the total is highest.
//!
//! It makes two passes. The first compares whole values only, and takes the pairs that have no close
//! rival. It also shows whether some attribute was edited in most elements, as when all priorities
//! are renumbered. If so, it is repeated with little weight on that attribute. The second pass also
//! compares the words in texts, and decides the rest.
//!
//! Every pair begins weak. One becomes strong if no other pairing comes close, and something
//! [identifies](crate::identity) it.

use setwise_model::View;
use setwise_zero::Lens;

use crate::assign::{Edge, TopScores, assign, margins};
use crate::facts::Element;
use crate::identity::identified;
use crate::key::{Key, has_key, key_of};
use crate::leaves::Columns;
use crate::score::Scorer;
use crate::table::ElementTable;
use crate::weights::{CLEAR, Points, STRONG_MARGIN, STRONG_SCORE};
use crate::{AFTER, BEFORE, Matcher, Order, Stage, Strength, nominate};

struct Inference<'a> {
    table: ElementTable<'a>,
    scorer: Scorer,
    /// By element, if the collection declares a key.
    keys: Vec<Key>,
    /// The pairs made so far that are well ahead of every alternative.
    clear: Vec<[Element; 2]>,
}

impl Inference<'_> {
    /// Scores the candidates, and keeps those that may be one element.
    fn edges(&self, candidates: &[[Element; 2]], in_place: &[[Element; 2]]) -> Vec<Edge> {
        let may_pair = |&&[a, b]: &&[Element; 2]| {
            self.keys.is_empty() || !self.keys[a as usize].excludes(self.keys[b as usize])
        };
        let edge = |&ends: &[Element; 2]| {
            let directions = in_place[in_place.partition_point(|other| *other < ends)..]
                .iter()
                .take_while(|&&other| other == ends);
            Edge { ends, score: self.scorer.score(&self.table, ends, directions.count()) }
        };
        candidates
            .iter()
            .enumerate()
            .inspect(|&(step, _)| self.table.read_ahead(candidates, step))
            .map(|(_, ends)| ends)
            .filter(may_pair)
            .map(edge)
            .filter(|edge| edge.score.total > 0 || edge.score.is_close)
            .collect()
    }
}

impl<'a> Matcher<'a, '_> {
    /// Runs inference on the unpaired elements that have attributes or members. A scalar pairs only with
    /// an equivalent one.
    pub(crate) fn infer_among_all(&mut self) {
        let Some(mut inference) = self.tabulate() else { return };
        let candidates = nominate::by_sole_values(&mut inference.table);
        let likely = self.first_pass(&mut inference, &candidates);
        if self.left(&inference.table).is_some()
            && inference.scorer.learn_edit_rates(&inference.table, &likely)
        {
            self.first_pass(&mut inference, &candidates);
        }
        if let Some(left) = self.left(&inference.table) {
            self.second_pass(&mut inference, &left);
        }
        self.grade(&inference);
    }

    /// Marks each clear pair as strong if `identity` finds that something identifies it.
    fn grade(&mut self, Inference { table, clear, .. }: &Inference<'a>) {
        if clear.is_empty() {
            return;
        }
        let keeps_positions =
            self.pairing.order() == Order::Ordered && self.sides[BEFORE].count() == self.sides[AFTER].count();
        let found = identified(table, clear, keeps_positions);
        for (pair, _) in clear.iter().zip(found).filter(|(_, is_identified)| *is_identified) {
            self.pairing.strengthen(table.position(pair[AFTER]));
        }
    }

    /// The described elements that are still open, if both sides have some.
    fn left(&self, table: &ElementTable<'_>) -> Option<[Vec<Element>; 2]> {
        let left: [Vec<Element>; 2] = [BEFORE, AFTER].map(|side| {
            table.side(side).filter(|&e| self.pairing.is_open(side, table.position(e))).collect()
        });
        (!left.iter().any(Vec::is_empty)).then_some(left)
    }

    fn tabulate(&mut self) -> Option<Inference<'a>> {
        let has_parts = |element: View<'_>| element.has_names() || element.is_sequence();
        let open: [Vec<u32>; 2] = [BEFORE, AFTER].map(|side| {
            let open = self.pairing.open(side).filter(|&index| has_parts(self.sides[side].child(index)));
            open.map(|index| index as u32).collect()
        });
        if open.iter().any(Vec::is_empty) {
            return None;
        }
        let earlier = 0..self.sides[BEFORE].count() as u32;
        let paired_before: Vec<u32> =
            earlier.filter(|&index| !self.pairing.is_open(BEFORE, index as usize)).collect();
        let order = self.pairing.order();
        let columns =
            Columns::new(order, Lens { outputs: self.purpose.outputs(order), ..self.purpose.lens() });
        let table = ElementTable::new(self.sides, columns, open, &paired_before);
        let shape = self.sides[AFTER].shape();
        let keyed = (0..table.side(AFTER).end).filter(|_| has_key(shape));
        let keys = keyed.map(|element| key_of(self.comparer, shape, table.view(element))).collect();
        Some(Inference { scorer: Scorer::new(&table), table, keys, clear: Vec::new() })
    }

    /// Returns the pairs in which each element is the other's best candidate.
    fn first_pass(
        &mut self,
        inference: &mut Inference<'a>,
        candidates: &[[Element; 2]],
    ) -> Vec<[Element; 2]> {
        let edges = inference.edges(candidates, &[]);
        let top_scores = TopScores::new(&edges, inference.table.side(AFTER).end as usize);
        for edge in edges.iter().filter(|edge| top_scores.lead(edge) >= CLEAR) {
            if [BEFORE, AFTER]
                .iter()
                .all(|&side| self.pairing.is_open(side, inference.table.position(edge.ends[side])))
            {
                self.join(inference, edge, top_scores.lead(edge));
            }
        }
        edges.iter().filter(|edge| top_scores.lead(edge) > 0).map(|edge| edge.ends).collect()
    }

    fn second_pass(&mut self, inference: &mut Inference<'a>, left: &[Vec<Element>; 2]) {
        let table = &mut inference.table;
        let mut ranks = vec![0; table.side(AFTER).end as usize];
        for side in [BEFORE, AFTER] {
            left[side].iter().for_each(|&e| ranks[e as usize] = self.rank(side, table.position(e)));
        }
        let words = table.words(left);
        let mut candidates = nominate::by_anything(table, &words, left, &ranks);
        let in_place = self.in_place(table);
        candidates.pairs.extend(&in_place);
        candidates.pairs.sort_unstable();
        candidates.pairs.dedup();
        candidates.samples.retain(|pair| in_place.binary_search(pair).is_err());

        inference.scorer.words = Some(words);
        inference.scorer.left = [left[BEFORE].len(), left[AFTER].len()];
        let mut edges = inference.edges(&candidates.pairs, &in_place);
        edges.extend(inference.edges(&candidates.samples, &[]));
        let mut rejected: Vec<Edge> = edges.extract_if(.., |edge| edge.score.total <= 0).collect();
        let assignment = assign(&mut edges, &ranks);
        for (edge, margin) in assignment.chosen.iter().zip(margins(&edges, &assignment.chosen, &ranks)) {
            let is_sample = candidates.samples.binary_search(&edge.ends).is_ok();
            self.join(inference, edge, if is_sample { 0 } else { margin });
            self.pairing.hit_bound |= is_sample;
        }
        rejected.sort_unstable_by_key(|edge| (-edge.score.total, edge.ends.map(|end| ranks[end as usize])));
        for edge in rejected {
            let [before, after] = edge.ends.map(|element| inference.table.position(element));
            self.pairing.near_match(before, after);
        }
        let some_left = left.iter().all(|side| side.len() > assignment.chosen.len());
        self.pairing.hit_bound |= assignment.approximate || (candidates.incomplete && some_left);
    }

    fn join(&mut self, inference: &mut Inference<'a>, edge: &Edge, margin: Points) {
        if edge.score.total >= STRONG_SCORE && margin >= STRONG_MARGIN {
            inference.clear.push(edge.ends);
        }
        let [before, after] = edge.ends.map(|element| inference.table.position(element));
        self.pairing.join(before, after, Stage::Inferred, Strength::Weak);
    }

    /// The open elements of a list that stand equally far from the nearest pair, or from the end.
    /// Sorted; those for which this holds in both directions come twice.
    fn in_place(&self, table: &ElementTable<'_>) -> Vec<[Element; 2]> {
        let [before, after] = self.sides.map(|side| side.count() as isize);
        let mut found = Vec::new();
        if self.pairing.order() == Order::Unordered
            || (self.pairing.order() == Order::Unsure && before != after)
        {
            return found;
        }
        let mut walk = |mut shift: isize, indexes: &mut dyn Iterator<Item = usize>| {
            for index in indexes {
                if let Some(partner) = self.pairing.before_of(index) {
                    shift = partner as isize - index as isize;
                } else if let Some(twin) = index.checked_add_signed(shift)
                    && let Some((a, b)) = table.at(BEFORE, twin).zip(table.at(AFTER, index))
                    && self.pairing.is_open(BEFORE, twin)
                {
                    found.push([a, b]);
                }
            }
        };
        walk(0, &mut (0..after as usize));
        walk(before - after, &mut (0..after as usize).rev());
        found.sort_unstable();
        found
    }
}
