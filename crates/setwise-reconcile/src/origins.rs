//! Finds the *origin* of each element of a planned set: the configured element that it was planned from.
//!
//! Pairing alone is not enough, since it overlooks null against zero and other spellings. It may give
//! `{ zone = "" }` the origin `{ zone = null }`, and the configured `""` would then be replaced as if it
//! were unset. So a pair whose planned element does not keep its configuration is corrected.

use setwise_match::{Purpose, pair};
use setwise_model::View;
use setwise_zero::Comparer;

use crate::settled::{MOST_LOOKALIKES, STEPS_PER_NODE, Search};

/// A configured element that a planned one comes from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// Its position in the configured set.
    pub index: usize,
    /// False for an element that pairs with none, and only differs from this one in a single attribute.
    pub is_paired: bool,
    /// Whether a prior value may be carried through it.
    pub is_sure: bool,
}

/// The origin of each element of `planned`.
pub fn origins<'a>(comparer: &mut Comparer<'a>, config: View<'a>, planned: View<'a>) -> Vec<Option<Origin>> {
    let pairing = pair(comparer, Purpose::Propose, config, planned);
    let paired = |at: usize| {
        let is_paired = pairing.before_of(at).is_some();
        Some(Origin { index: pairing.nearest(at)?, is_paired, is_sure: pairing.carries(at) })
    };
    let mut origins: Vec<Option<Origin>> = (0..planned.count()).map(paired).collect();
    if planned.count() < 2 || config.count() < 2 {
        return origins;
    }
    let mut search =
        Search { comparer, steps_left: size(config).saturating_mul(STEPS_PER_NODE), is_of_plan: true };
    let (of_plan, of_config) = (search.keyed(planned), search.keyed(config));
    // For each configured element, the planned one that a correction gave it to.
    let mut owners = vec![None; config.count()];
    for filled in of_plan.chunk_by(|a, b| a.0 == b.0) {
        let rest = &of_config[of_config.partition_point(|other| other.0 < filled[0].0)..];
        let configured = &rest[..rest.partition_point(|other| other.0 == filled[0].0)];
        let is_kept = |&(_, at): &(u64, usize)| {
            origins[at].is_none_or(|origin| search.fits(planned.child(at), config.child(origin.index)))
        };
        // SDKv2 plans defaults and zeros, so there an element may have no exact origin.
        if configured.len() != filled.len() || filled.iter().all(is_kept) {
            continue;
        }
        let is_small = filled.len() <= MOST_LOOKALIKES;
        let matching = is_small.then(|| search.matching([planned, config], [filled, configured])).flatten();
        for (&(_, at), place) in filled.iter().zip(matching.into_iter().flatten().flatten()) {
            let index = configured[place].1;
            let was_sure = origins[at].is_some_and(|origin| origin.index == index && origin.is_sure);
            origins[at] = Some(Origin { index, is_paired: true, is_sure: was_sure || filled.len() == 1 });
            owners[index] = Some(at);
        }
    }
    for (at, origin) in origins.iter_mut().enumerate() {
        origin.take_if(|origin| owners[origin.index].is_some_and(|owner| owner != at));
    }
    origins
}

fn size(value: View<'_>) -> usize {
    1 + value.children().map(size).sum::<usize>()
}
