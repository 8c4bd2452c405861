//! Turns plans into a [`Review`]. Internal to setwise: depend on the `setwise` crate instead.
//!
//! # Guarantees
//!
//! - A review is plain data. Whether a resource really changes, and how much it matters, is
//!   decided here and nowhere else.
//! - Unless the caller asks for them, it holds no secret of any part of any of the plans,
//!   whatever was selected.
//! - It is the same for any number of threads.
//!
//! Each resource is read and compared on its own. What needs all of them, such as groups and
//! ranking, works on the findings, in near-linear time.

mod action;
mod address;
mod authorship;
mod budget;
mod config;
mod context;
mod describe;
mod drift;
mod examine;
mod explicit_values;
mod expressions;
mod finding;
mod gate;
mod groups;
mod inputs;
mod lines;
mod names;
mod overview;
mod patterns;
mod policies;
mod rank;
mod rarity;
mod relations;
mod respelling;
mod review;
mod schemas;
mod secrets;
mod state;
mod strings;
mod updates;
mod verdict;
mod warnings;

use rayon::prelude::*;
use setwise_wire::plan::Section;

pub use action::{Action, Summary};
pub use config::{Failure, Input, ReviewConfig, Source};
pub use describe::describe;
pub use finding::{Doubt, Finding, Unjudged, Warning, WarningKind};
pub use gate::{Breach, Gate};
pub use patterns::Patterns;
pub use policies::Widening;
pub use relations::{Move, Rename, RenameKind};
pub use respelling::is_widened_float;
pub use review::{
    Attention, Bearing, Conclusion, Deferral, FailedCheck, Invocation, Item, Note, Output, Plan, Resource,
    Review, Verdict,
};
pub use secrets::Secrets;
pub use state::survey_state;
pub use updates::{Update, UpdatedType, Updates, updates};

use budget::{Budget, RESOURCE_BYTES};
use examine::Examiner;
use inputs::{Entry, Inputs};

/// Fewer resources than this are not worth a second thread.
const BATCH: usize = 64;

/// Reviews the plans of a review as one.
pub fn explain(config: &ReviewConfig<'_>) -> Result<Review, Failure> {
    let inputs = Inputs::open(config)?;
    let budget = Budget::for_plans_of(config.plans.iter().map(|source| source.text.len()).sum());
    let authorship: Vec<_> = inputs.plans.iter().map(authorship::Authorship::new).collect();
    let examiner = Examiner::new(&inputs, &authorship, config, &budget);
    let is_shown = |entry: &Entry<'_>| {
        action::is_worth_showing(entry.resource) && config.selects(&entry.resource.address)
    };
    let (drifted, changed): (Vec<Entry<'_>>, Vec<Entry<'_>>) =
        inputs.entries().filter(is_shown).partition(|entry| entry.section == Section::Drift);
    let count = drifted.len() + changed.len();
    budget.spend(count * RESOURCE_BYTES).map_err(|error| Input::Plan(0).fails(error))?;

    let mut fallbacks = overview::Fallbacks::default();
    let resources = fallbacks.take_from(&changed, map_all(&changed, |&entry| examiner.resource(entry)))?;
    // Relating the changes is mostly one thread's work, so the others examine the drift meanwhile.
    let (relations, (items, drift)) = both(
        count,
        || {
            relations::find(&resources, config, &inputs, |entry| {
                Some(examiner.resource(entry).ok()?.resource)
            })
        },
        || {
            let items = rank::items(&resources, groups::find(&resources));
            (items, map_all(&drifted, |&entry| examiner.resource(entry)))
        },
    );
    let mut review = Review { resources, drift: fallbacks.take_from(&drifted, drift)?, ..Review::default() };
    overview::fill(&mut review, config, &inputs, &examiner, fallbacks)?;
    drift::relate(&mut review, &inputs);
    review.items = items;
    budget.spend(relations.bytes()).map_err(|error| Input::Plan(0).fails(error))?;
    relations.record(&mut review);
    gate::apply(&mut review, config);
    Ok(review)
}

/// `work` on each item, in order.
fn map_all<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    if items.len() <= BATCH {
        return items.iter().map(work).collect();
    }
    items.par_iter().with_min_len(BATCH).with_max_len(2 * BATCH).map(&work).collect()
}

/// Runs `a` and `b`, in parallel if the number of `items` that they work on is large.
fn both<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items <= BATCH { (a(), b()) } else { rayon::join(a, b) }
}
