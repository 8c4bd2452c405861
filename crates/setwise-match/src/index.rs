//! Which later elements hold each feature.

use setwise_model::touch;

use crate::AFTER;
use crate::profile::{Held, Profiles};

/// The elements' numbers, sorted by feature.
pub(crate) struct Index {
    /// Where each feature's holders begin, and then the end.
    starts: Vec<u32>,
    holders: Vec<u32>,
}

impl Index {
    /// A counting sort of the `later` elements.
    pub(crate) fn new(profiles: &Profiles<'_>, later: &[u32]) -> Self {
        let features = |number: &u32| {
            profiles.get(AFTER, *number as usize).held.iter().map(|held| held.feature as usize)
        };
        let mut starts = vec![0_u32; profiles.features.len() + 1];
        later.iter().flat_map(features).for_each(|feature| starts[feature] += 1);
        let total = starts.iter_mut().fold(0, |sum, start| {
            *start += sum;
            *start
        });
        let mut holders = vec![0; total as usize];
        for batch in later.chunks(32) {
            let ends = batch.iter().flat_map(features).map(|feature| starts[feature]);
            touch(ends.clone());
            touch(ends.map(|end| holders[end as usize - 1]));
            for number in batch {
                for feature in features(number) {
                    starts[feature] -= 1;
                    holders[starts[feature] as usize] = *number;
                }
            }
        }
        Self { starts, holders }
    }

    #[inline]
    pub(crate) fn holders(&self, held: &Held) -> &[u32] {
        let feature = held.feature as usize;
        &self.holders[self.starts[feature] as usize..self.starts[feature + 1] as usize]
    }
}
