//! Chooses among competing candidate pairs so that the total score is highest, and says how far each
//! choice is ahead of the best alternative.

use std::cmp::Reverse;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use crate::facts::Element;
use crate::score::Score;
use crate::weights::{ANOTHER_PAIR, Points};
use crate::{AFTER, BEFORE};

/// The exact method is cubic, so a larger group of competing elements is settled best pair first.
const MOST_COMPETING: usize = 64;

/// A candidate pair of two unpaired elements, with its score.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) ends: [Element; 2],
    pub(crate) score: Score,
}

impl Edge {
    fn gain(&self) -> Points {
        self.score.total + ANOTHER_PAIR
    }
}

/// The two best scores of each element's edges. 0 stands for staying unpaired.
pub(crate) struct TopScores(Vec<[Points; 2]>);

impl TopScores {
    pub(crate) fn new(edges: &[Edge], elements: usize) -> Self {
        let mut top_scores = vec![[0; 2]; elements];
        for edge in edges {
            for end in edge.ends {
                let [first, second] = top_scores[end as usize];
                top_scores[end as usize] =
                    [first.max(edge.score.total), second.max(first.min(edge.score.total))];
            }
        }
        Self(top_scores)
    }

    /// How far an edge's score is ahead of the best other option of its element on this `side`.
    fn lead_at(&self, edge: &Edge, side: usize) -> Points {
        let [first, second] = self.0[edge.ends[side] as usize];
        edge.score.total - if edge.score.total == first { second } else { first }
    }

    /// The smaller of an edge's leads at its two ends.
    pub(crate) fn lead(&self, edge: &Edge) -> Points {
        self.lead_at(edge, BEFORE).min(self.lead_at(edge, AFTER))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Assignment {
    pub(crate) chosen: Vec<Edge>,
    /// Whether some group was too large, and its pairs may not be the best.
    pub(crate) approximate: bool,
}

/// `ranks`, by element, break ties, so the result does not depend on the order of `edges`.
pub(crate) fn assign(edges: &mut [Edge], ranks: &[u64]) -> Assignment {
    let mut groups = Groups((0..ranks.len() as u32).collect());
    edges.iter().for_each(|edge| groups.join(edge.ends));
    let roots: Vec<u32> = (0..ranks.len() as u32).map(|element| groups.root(element)).collect();
    let root = |edge: &Edge| roots[edge.ends[BEFORE] as usize];
    edges.sort_unstable_by_key(root);

    let mut result = Assignment::default();
    let (mut taken, mut seen) = (vec![false; ranks.len()], vec![false; ranks.len()]);
    for group in edges.chunk_by_mut(|a, b| root(a) == root(b)) {
        group.sort_unstable_by_key(|edge| {
            (Reverse(edge.gain()), edge.ends.map(|end| ranks[end as usize]), edge.ends)
        });
        let start = result.chosen.len();
        // The sum of each element's best gain, on either side, bounds any assignment's.
        let (mut total, mut bounds, mut sizes) = (0, [0; 2], [0; 2]);
        for edge in &*group {
            let ends = edge.ends.map(|end| end as usize);
            for side in [BEFORE, AFTER] {
                if !std::mem::replace(&mut seen[ends[side]], true) {
                    bounds[side] += edge.gain();
                    sizes[side] += 1;
                }
            }
            if ends.iter().all(|&end| !taken[end]) {
                ends.iter().for_each(|&end| taken[end] = true);
                total += edge.gain();
                result.chosen.push(*edge);
            }
        }
        if bounds.contains(&total) {
            continue;
        } else if sizes.iter().any(|&size| size > MOST_COMPETING) {
            result.approximate = true;
            continue;
        }
        let best = optimal(group, ranks);
        if best.iter().map(Edge::gain).sum::<Points>() > total {
            result.chosen.truncate(start);
            result.chosen.extend(best);
        }
    }
    result
}

fn optimal(group: &[Edge], ranks: &[u64]) -> Vec<Edge> {
    let place = |edge: &Edge, side: usize| (ranks[edge.ends[side] as usize], edge.ends[side]);
    let members = [BEFORE, AFTER].map(|side| {
        let mut members: Vec<_> = group.iter().map(|edge| place(edge, side)).collect();
        members.sort_unstable();
        members.dedup();
        members
    });
    let cell = |edge: &Edge| {
        let [row, column] =
            [BEFORE, AFTER].map(|side| members[side].partition_point(|&m| m < place(edge, side)));
        (row, column)
    };
    let mut gains = Matrix::new(members[BEFORE].len(), members[BEFORE].len().max(members[AFTER].len()), 0);
    group.iter().for_each(|edge| gains[cell(edge)] = edge.gain());
    let (_, columns) = kuhn_munkres(&gains);
    group.iter().copied().filter(|edge| columns[cell(edge).0] == cell(edge).1).collect()
}

/// For each chosen edge, the least that is lost by giving one of its ends another partner.
///
/// Taking a rival from its own partner costs what that partner loses by its next best choice. Later
/// elements of the same rank are equal, so exchanging their partners does not count as an alternative.
pub(crate) fn margins(edges: &[Edge], chosen: &[Edge], ranks: &[u64]) -> Vec<Points> {
    let top_scores = TopScores::new(edges, ranks.len());
    let mut pair_of = vec![None; ranks.len()];
    for (index, edge) in chosen.iter().enumerate() {
        edge.ends.iter().for_each(|&end| pair_of[end as usize] = Some(index));
    }
    let mut margins: Vec<Points> = chosen.iter().map(|edge| edge.score.total).collect();
    for rival in edges {
        let pairs = rival.ends.map(|end| pair_of[end as usize]);
        let later_ranks = pairs.map(|pair| pair.map(|index| ranks[chosen[index].ends[AFTER] as usize]));
        for side in [BEFORE, AFTER].into_iter().filter(|_| later_ranks[BEFORE] != later_ranks[AFTER]) {
            let Some(own) = pairs[side] else { continue };
            let regret = pairs[1 - side].map_or(0, |other| top_scores.lead_at(&chosen[other], side).max(0));
            margins[own] = margins[own].min(chosen[own].score.total - rival.score.total + regret);
        }
    }
    margins
}

/// Elements that compete, directly or through others: a union-find forest.
struct Groups(Vec<Element>);

impl Groups {
    fn root(&mut self, mut element: Element) -> Element {
        while self.0[element as usize] != element {
            self.0[element as usize] = self.0[self.0[element as usize] as usize];
            element = self.0[element as usize];
        }
        element
    }

    fn join(&mut self, ends: [Element; 2]) {
        let [a, b] = ends.map(|end| self.root(end));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
