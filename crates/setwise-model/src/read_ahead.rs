//! Visiting the members of a large collection out of order, without waiting for each in turn.

use std::hint::black_box;
use std::ops::Range;

use crate::View;

/// A smaller arena stays in the processor's cache.
const FEWEST_NODES: usize = 1 << 15;
const BATCH: usize = 32;

/// Loads these values and drops them. No branch waits for any, so their cache misses overlap, and
/// the loop that then needs them finds them in the cache.
#[inline]
pub fn touch(values: impl Iterator<Item = u32>) {
    black_box(values.fold(0, |sum, value| sum ^ value));
}

impl View<'_> {
    /// For a loop that has `steps` still to take, and visits `member_at(step)` in each: now and
    /// then loads the next few members in one go, so that their cache misses overlap. It
    /// changes nothing but the time.
    #[inline]
    pub fn read_ahead(self, steps: Range<usize>, member_at: impl Fn(usize) -> Option<usize>) {
        if !steps.start.is_multiple_of(BATCH) || self.arena().nodes().len() < FEWEST_NODES {
            return;
        }
        let (nodes, text) = (self.arena().nodes(), self.arena().bytes());
        let members = self.arena().children(self.node());
        let mut sum = 0_u8;
        for member in steps.take(BATCH).filter_map(member_at).filter_map(|index| members.get(index)) {
            // What is loaded matters only for where it lies, so a node's kind is not asked.
            for offset in [0, member.len() / 2, member.len().saturating_sub(1)] {
                let field = nodes.get(member.start() + offset);
                sum ^= field.and_then(|field| text.get(field.start())).unwrap_or(&0);
            }
        }
        black_box(sum);
    }
}
