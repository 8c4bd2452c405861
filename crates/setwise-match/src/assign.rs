//! Chooses among competing candidates, so that the scores of the chosen pairs add up to the most.

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use crate::buckets::Buckets;
use crate::{AFTER, BEFORE};

/// The exact method is cubic, so a larger knot of competing elements is settled best pair first.
const MOST_COMPETING: usize = 64;

/// Two open elements that may pair, by their numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edge {
    pub(crate) ends: [u32; 2],
    pub(crate) score: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Assignment {
    pub(crate) chosen: Vec<Edge>,
    /// Whether some knot was too large, and its pairs may not be the best.
    pub(crate) approximate: bool,
}

/// `ranks` break ties, so the result does not depend on the order of `edges`.
pub(crate) fn assign(edges: Vec<Edge>, ranks: &[Vec<u64>; 2]) -> Assignment {
    if edges.len() <= 1 {
        return Assignment { chosen: edges, approximate: false };
    }
    let node = |edge: &Edge, side: usize| edge.ends[side] as usize + side * ranks[BEFORE].len();
    let mut knots = Knots((0..(ranks[BEFORE].len() + ranks[AFTER].len()) as u32).collect());
    edges.iter().for_each(|edge| knots.join(node(edge, BEFORE), node(edge, AFTER)));
    // A root is the least node of its knot, and so an earlier element.
    let roots: Vec<u32> = (0..ranks[BEFORE].len()).map(|node| knots.root(node)).collect();
    let mut by_root = Buckets::new(roots.len(), edges.iter().map(|edge| (roots[node(edge, BEFORE)], *edge)));
    drop(edges);

    let mut result = Assignment::default();
    let mut taken = vec![false; knots.0.len()];
    let mut seen = taken.clone();
    for root in 0..roots.len() as u32 {
        let knot = by_root.get_mut(root);
        let rank = |edge: &Edge, side: usize| ranks[side][edge.ends[side] as usize];
        // Ranks lie far apart in memory, so they are read only for a tie.
        let tie = |edge: &Edge| (rank(edge, BEFORE), rank(edge, AFTER), edge.ends);
        knot.sort_unstable_by(|a, b| b.score.cmp(&a.score).then_with(|| tie(a).cmp(&tie(b))));
        let start = result.chosen.len();
        // The sum of each element's best score, on either side, bounds any assignment's.
        let (mut total, mut bounds, mut sizes) = (0, [0; 2], [0; 2]);
        for edge in &*knot {
            for side in [BEFORE, AFTER] {
                if !std::mem::replace(&mut seen[node(edge, side)], true) {
                    bounds[side] += u64::from(edge.score);
                    sizes[side] += 1;
                }
            }
            if !taken[node(edge, BEFORE)] && !taken[node(edge, AFTER)] {
                taken[node(edge, BEFORE)] = true;
                taken[node(edge, AFTER)] = true;
                total += u64::from(edge.score);
                result.chosen.push(*edge);
            }
        }
        if bounds.contains(&total) {
            continue;
        } else if sizes.iter().any(|&size| size > MOST_COMPETING) {
            result.approximate = true;
            continue;
        }
        let best = optimal(knot, ranks);
        if best.iter().map(|edge| u64::from(edge.score)).sum::<u64>() > total {
            result.chosen.truncate(start);
            result.chosen.extend(best);
        }
    }
    result
}

fn optimal(knot: &[Edge], ranks: &[Vec<u64>; 2]) -> Vec<Edge> {
    let place = |edge: &Edge, side: usize| (ranks[side][edge.ends[side] as usize], edge.ends[side]);
    let members = [BEFORE, AFTER].map(|side| {
        let mut members: Vec<_> = knot.iter().map(|edge| place(edge, side)).collect();
        members.sort_unstable();
        members.dedup();
        members
    });
    let cell = |edge: &Edge| {
        let [row, column] =
            [BEFORE, AFTER].map(|side| members[side].partition_point(|&m| m < place(edge, side)));
        (row, column)
    };
    let mut scores =
        Matrix::new(members[BEFORE].len(), members[BEFORE].len().max(members[AFTER].len()), 0_i64);
    knot.iter().for_each(|edge| scores[cell(edge)] = edge.score.into());
    let (_, columns) = kuhn_munkres(&scores);
    knot.iter().copied().filter(|edge| columns[cell(edge).0] == cell(edge).1).collect()
}

/// Elements that compete, directly or through others: a union-find forest.
struct Knots(Vec<u32>);

impl Knots {
    fn root(&mut self, mut node: usize) -> u32 {
        while self.0[node] as usize != node {
            self.0[node] = self.0[self.0[node] as usize];
            node = self.0[node] as usize;
        }
        node as u32
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
