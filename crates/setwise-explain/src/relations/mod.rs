//! Relates the changes of a plan to each other: [`renames`] finds the destroy and the create that are
//! one object, and [`causes`] finds the change that brings about another.
//!
//! Both look at the whole plan, whatever `--address` selects. Both only advise, so a resource that
//! cannot be read here gets no advice and causes no error.

mod causes;
mod changed;
mod mentions;
mod references;
mod renames;

use setwise_wire::plan::Section;

pub use renames::{Move, Rename, RenameKind};

use crate::action::is_worth_showing;
use crate::inputs::{Entry, Inputs};
use crate::{Resource, Review, ReviewConfig};
use changed::Changed;
use references::References;

type Map<K, V> = std::collections::HashMap<K, V, ahash::RandomState>;
type Set<K> = std::collections::HashSet<K, ahash::RandomState>;

#[derive(Default)]
pub(crate) struct Relations {
    /// For each plan.
    causes: Vec<causes::Causes>,
    /// For each plan.
    renames: Vec<renames::Found>,
}

impl Relations {
    /// Roughly what recording them adds to a review.
    pub(crate) fn bytes(&self) -> usize {
        self.causes.iter().map(causes::Causes::bytes).sum()
    }

    /// The review must have its items, since a root moves ahead of what it causes.
    pub(crate) fn record(self, review: &mut Review) {
        self.causes.into_iter().for_each(|causes| causes.record(review));
        self.renames.into_iter().for_each(|found| found.record(review));
        causes::put_roots_first(review);
    }
}

/// `examine` gives the findings on a resource that is not among the selected `resources`.
pub(crate) fn find(
    resources: &[Resource],
    request: &ReviewConfig<'_>,
    inputs: &Inputs<'_>,
    examine: impl Fn(Entry<'_>) -> Option<Resource> + Sync,
) -> Relations {
    let mut relations = Relations::default();
    if resources.is_empty() {
        return relations;
    }
    let is_planned =
        |entry: &Entry<'_>| entry.section == Section::Changes && is_worth_showing(entry.resource);
    let (selected, others): (Vec<Entry<'_>>, Vec<Entry<'_>>) =
        inputs.entries().filter(is_planned).partition(|entry| request.selects(&entry.resource.address));
    let unselected = crate::map_all(&others, |&entry| examine(entry));

    let mut by_plan: Vec<Vec<_>> = inputs.plans.iter().map(|_| Vec::new()).collect();
    for (position, (entry, findings)) in selected.into_iter().zip(resources).enumerate() {
        by_plan[entry.plan].push((entry, findings, Some(position)));
    }
    for (entry, findings) in others.into_iter().zip(&unselected) {
        by_plan[entry.plan].extend(findings.as_ref().map(|findings| (entry, findings, None)));
    }
    for (plan, instances) in by_plan.iter().enumerate() {
        // Each reads the values that it needs, so they share nothing.
        let find_causes = || {
            let changed = Changed::new(inputs, plan, instances);
            causes::find(&changed, &mut References::new(&changed))
        };
        let find_renames = || {
            let changed = Changed::new(inputs, plan, instances);
            renames::find(&changed, &mut References::new(&changed))
        };
        let (causes, renamed) = crate::both(instances.len(), find_causes, find_renames);
        relations.causes.push(causes);
        relations.renames.push(renamed);
    }
    relations
}
