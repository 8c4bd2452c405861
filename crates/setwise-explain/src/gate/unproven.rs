//! Finds the noise that `--fail-on update` must not trust.
//!
//! A review calls a difference noise if that is the likely reading, such as null against zero without
//! a schema. A gate needs proof, so it stops these, and the review says why.

use std::collections::BTreeSet;

use setwise_reconcile::{Diff, Noise, Place};

use super::allow::{covers_edits, covers_path};
use crate::{Action, Doubt, Finding, Gate, Resource, ReviewConfig, Unjudged};

/// The differences that stop an update which would otherwise pass. `maybe_configured` are the
/// positions in the diff of the unknowns that may come from the configuration.
pub(crate) fn unproven_noise(
    config: &ReviewConfig<'_>,
    resource: &Resource,
    diff: &Diff<'_>,
    maybe_configured: &[usize],
) -> Vec<Unjudged> {
    if !config.gates.contains(&Gate::Update)
        || resource.action != Action::Update
        || (resource.findings().any(|finding| finding == Finding::Update)
            && !covers_edits(&config.allowed, resource))
    {
        return Vec::new();
    }
    let flips = (0..diff.entries.len()).filter(|&at| {
        !resource.has_schema && diff.entries[at].noise == Some(Noise::Zero) && !ends_a_removal(diff, at)
    });
    let doubts = (flips.map(|at| (diff.entries[at].place, Doubt::NullOrZero)))
        .chain(maybe_configured.iter().map(|&at| (diff.entries[at].place, Doubt::MaybeConfigured)))
        .chain(diff.maybe_reordered.iter().map(|&place| (place, Doubt::MaybeReordered)));
    let reveal = config.verbosity.secrets;
    let is_allowed =
        |place: Place| covers_path(&config.allowed, &diff.trail.path(place, reveal).into_steps());
    let found: BTreeSet<Unjudged> = doubts
        .filter(|&(place, _)| !is_allowed(place))
        .map(|(place, doubt)| Unjudged { attribute: diff.trail.attribute(place, reveal), doubt })
        .collect();
    found.into_iter().collect()
}

/// A collection that loses its last member and becomes null has one more entry, from empty to null,
/// after those of its members. It is part of their removal.
fn ends_a_removal(diff: &Diff<'_>, at: usize) -> bool {
    let entry = &diff.entries[at];
    let path = |place: Place| diff.trail.path(place, true).into_steps();
    let previous = at.checked_sub(1).map(|at| &diff.entries[at]).filter(|previous| previous.noise.is_none());
    entry.after.is_null()
        && previous.is_some_and(|previous| path(previous.place).starts_with(&path(entry.place)))
}
