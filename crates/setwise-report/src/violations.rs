//! The ways in which a result breaks its plan.

use setwise_model::{Step, View};
use setwise_reconcile::Check;

use crate::{Value, Verbosity, value};

/// One way in which a result breaks its plan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Violation {
    /// The path, with the labels of elements: `probe[name="http"].timeout`.
    pub path: Vec<Step>,
    /// The path with attribute names only: `probe.timeout`.
    pub attribute: String,
    /// What the plan promised.
    pub planned: Value,
    /// What the result holds.
    pub applied: Value,
    /// Whether the values are sensitive as a whole.
    pub sensitive: bool,
}

/// Converts the violations that `check` found, hiding secrets unless `reveal`.
pub fn violations(check: &Check<'_>, reveal: bool) -> Vec<Violation> {
    let violation = |found: setwise_reconcile::Violation<'_>| {
        let sensitive = found.planned.is_sensitive() || found.applied.is_sensitive();
        let side = |view: View<'_>| match sensitive && !reveal {
            true => Value::Sensitive,
            false => value(view, false, Verbosity { secrets: reveal, noise: true }),
        };
        Violation {
            path: check.trail.path(found.place, reveal).into_steps(),
            attribute: check.trail.attribute(found.place, reveal),
            planned: side(found.planned),
            applied: side(found.applied),
            sensitive,
        }
    };
    check.shown(reveal).map(violation).collect()
}
