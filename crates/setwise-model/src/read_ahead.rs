//! Prefetching for loops that visit the members of a large collection out of order.
//!
//! Such a loop would wait for one cache miss after another. Loading a batch of members first lets the
//! misses overlap, which keeps growth near linear. It never changes a result, and small values skip it.

use std::hint::black_box;
use std::ops::Range;

use crate::{Arena, Node, View};

/// A smaller arena stays in the processor's cache.
const FEWEST_NODES: usize = 1 << 15;
const BATCH: usize = 64;

impl View<'_> {
    /// Prefetches for a loop that visits the member `member_at(step)` for each of the remaining `steps`.
    /// Call it on every iteration: it loads one batch of members whenever a new batch begins.
    #[inline]
    pub fn read_ahead(self, steps: Range<usize>, member_at: impl Fn(usize) -> Option<usize>) {
        if !steps.start.is_multiple_of(BATCH) || self.arena().nodes().len() < FEWEST_NODES {
            return;
        }
        let members = self.arena().children(self.node());
        let mut batch = [Node::NULL; BATCH];
        for (copy, index) in batch.iter_mut().zip(steps.take(BATCH).filter_map(member_at)) {
            *copy = members.get(index).copied().unwrap_or(Node::NULL);
        }
        read_members(self.arena(), &batch);
    }
}

/// Each level is loaded for all members before the next, whose addresses depend on it.
#[inline(never)]
fn read_members(arena: &Arena, members: &[Node; BATCH]) {
    // Only the memory access matters, so there is no need to check a node's kind.
    let text_start = |index: usize| arena.nodes().get(index).map_or(0, |field| field.start());
    let starts = members.map(|member| {
        [0, member.len() / 2, member.len().saturating_sub(1)]
            .map(|offset| text_start(member.start() + offset))
    });
    // No branch waits for a byte, so their cache misses overlap.
    black_box(
        starts.as_flattened().iter().fold(0, |sum, &start| sum ^ arena.bytes().get(start).unwrap_or(&0)),
    );
}
