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
mod context;
mod describe;
mod drift;
mod examine;
mod gate;
mod groups;
mod inputs;
mod marks;
mod outline;
mod policies;
mod rank;
mod rarity;
mod relations;
mod request;
mod review;
mod schemas;
mod secrets;
mod state;
mod strings;
mod suggest;
mod warnings;
mod written;

use rayon::prelude::*;
use setwise_wire::plan::Section;

pub use action::{Action, Summary};
pub use describe::describe;
pub use gate::{Breach, Gate};
pub use policies::Widening;
pub use relations::{Move, Rename, RenameKind};
pub use request::{Failure, Input, Request, Source};
pub use review::{
    Attention, Bearing, Conclusion, Deferral, FailedCheck, Invocation, Item, Note, Output, Plan, Resource,
    Review, Verdict, Warning, WarningKind,
};
pub use state::survey_state;
pub use suggest::{RealChange, Suggestion, Suggestions, suggest};

use budget::Budget;
use examine::{Examined, Examiner};
use inputs::{Entry, Inputs};

/// Fewer resources than this are not worth a second thread.
const BATCH: usize = 64;

/// Reviews the plans of a request as one.
pub fn explain(request: &Request<'_>) -> Result<Review, Failure> {
    let inputs = Inputs::open(request)?;
    let budget = Budget::for_plans_of(request.plans.iter().map(|source| source.text.len()).sum());
    let authorship: Vec<_> = inputs.plans.iter().map(authorship::Authorship::new).collect();
    let examiner = || Examiner::new(&inputs, &authorship, request.verbosity, &budget);

    let is_shown = |entry: &Entry<'_>| {
        action::is_worth_showing(entry.resource) && request.selects(&entry.resource.address)
    };
    let shown: Vec<Entry<'_>> = inputs.entries().filter(is_shown).collect();
    let examined = in_batches(&shown, |batch| {
        let mut examiner = examiner();
        batch.iter().map(|&entry| examiner.resource(entry)).collect::<Result<Vec<Examined>, Failure>>()
    })?;

    let mut review = Review::default();
    let planned = shown.iter().filter(|entry| entry.section == Section::Changes).count();
    review.resources.reserve_exact(planned);
    review.drift.reserve_exact(shown.len() - planned);
    let mut fallbacks = outline::Fallbacks::default();
    for (entry, Examined { resource, fallback }) in shown.iter().zip(examined.into_iter().flatten()) {
        fallbacks.add(entry.resource, fallback);
        if entry.section == Section::Changes { &mut review.resources } else { &mut review.drift }
            .push(resource);
    }
    outline::fill(&mut review, request, &inputs, &examiner(), fallbacks)?;
    drift::relate(&mut review, &inputs);
    relations::add(&mut review, request, &inputs, |entry| Some(examiner().resource(entry).ok()?.resource));
    review.items = rank::items(&review.resources, groups::find(&review.resources));
    relations::put_roots_first(&mut review);
    review.breaches = gate::breaches(&review, request);
    Ok(review)
}

/// The results of `work` on batches of the items, in order. The first failure wins.
fn in_batches<I: Sync, T: Send, E: Send>(
    items: &[I],
    work: impl Fn(&[I]) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    if items.len() <= BATCH {
        return Ok(vec![work(items)?]);
    }
    items.par_chunks(BATCH).map(&work).collect::<Vec<_>>().into_iter().collect()
}

/// `work` on each item, in order.
fn map_all<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    if items.len() <= BATCH {
        return items.iter().map(work).collect();
    }
    items.par_iter().with_min_len(BATCH).map(&work).collect()
}

/// Does two things that each concern so many items, at once if they are many.
fn both<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items <= BATCH { (a(), b()) } else { rayon::join(a, b) }
}
