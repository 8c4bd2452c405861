//! Gates: the kinds of finding that `--fail-on` stops a plan for.
//!
//! # Guarantees
//!
//! - If a gate passes, the selected part of the plans has nothing of its kind, other than what was
//!   allowed or accepted by name.
//! - A gate fails closed: what may be of its kind, but cannot be judged, trips it too.

mod allow;
mod unproven;

use std::collections::HashMap;

pub(crate) use unproven::unproven_noise;

use crate::address::split_key;
use crate::{Finding, Review, ReviewConfig};

/// Something that a plan may be stopped for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Gate {
    /// A resource is created. A replacement is not, unless it leaves the old object.
    Create,
    /// One is updated in place, for more than noise. An action may do that, so it counts too.
    Update,
    /// One is replaced.
    Replace,
    /// An object is destroyed, replaced or not.
    Destroy,
    /// An object is removed from the state, and left as it is.
    Forget,
    /// An action is invoked.
    Action,
    /// Refresh found more than noise.
    Drift,
    /// A resource has a warning, or a check fails.
    Warning,
    /// A policy becomes wider, or cannot be judged.
    Widening,
    /// Planning failed, so the plan may lack anything. Any other gate brings this one with it.
    Errored,
}

impl Gate {
    /// The gates that a user can ask for.
    pub const KINDS: &[Self] = &[
        Self::Create,
        Self::Update,
        Self::Replace,
        Self::Destroy,
        Self::Forget,
        Self::Action,
        Self::Drift,
        Self::Warning,
        Self::Widening,
    ];

    /// Its name in every format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Destroy => "destroy",
            Self::Forget => "forget",
            Self::Action => "action",
            Self::Drift => "drift",
            Self::Warning => "warning",
            Self::Widening => "widening",
            Self::Errored => "errored",
        }
    }
}

/// A gate, and what trips it in the selected part of the plans.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breach {
    /// The gate.
    pub gate: Gate,
    /// The resources, actions and checks; for [`Gate::Errored`], the names of the plans.
    pub addresses: Vec<String>,
}

/// Records what each gate stops, what it lets pass because it was accepted, and the acceptances
/// that were not needed.
pub(crate) fn apply(review: &mut Review, config: &ReviewConfig<'_>) {
    let mut gates = config.gates.clone();
    gates.extend((!gates.is_empty()).then_some(Gate::Errored));
    gates.sort_unstable();
    gates.dedup();
    let mut is_used: HashMap<(Gate, String), bool> =
        config.accepted.iter().map(|&(gate, address)| ((gate, address.into()), false)).collect();
    for gate in gates {
        // The name of a resource with `count` or `for_each` stands for its instances.
        let is_accepted = |address: &String| {
            let names = [address, split_key(address).0].into_iter().filter(|_| gate != Gate::Errored);
            names.filter_map(|name| is_used.get_mut(&(gate, name.into())).map(|used| *used = true)).count()
                > 0
        };
        let (accepted, stopped): (Vec<_>, Vec<_>) = tripping(gate, review, config).partition(is_accepted);
        for (list, addresses) in [(&mut review.accepted, accepted), (&mut review.breaches, stopped)] {
            list.extend((!addresses.is_empty()).then_some(Breach { gate, addresses }));
        }
    }
    let unused = is_used.into_iter().filter(|(_, is_used)| !is_used);
    review.unused_acceptances = unused.map(|(acceptance, _)| acceptance).collect();
    review.unused_acceptances.sort_unstable();
}

/// The address of each thing that trips the gate.
fn tripping(gate: Gate, review: &Review, config: &ReviewConfig<'_>) -> impl Iterator<Item = String> {
    let trips = move |finding: &Finding<'_>| finding.gates().contains(&gate);
    // Drift is not something that the plan does, so it trips only its own gate.
    let resources = if gate == Gate::Drift { &review.drift } else { &review.resources };
    let resources = resources.iter().filter(move |resource| {
        let is_allowed = |finding| {
            matches!(finding, Finding::Update | Finding::Drift)
                && allow::covers_edits(&config.allowed, resource)
        };
        resource.findings().filter(trips).any(|finding| !is_allowed(finding))
    });
    let of_plans = review.plans.iter().flat_map(|plan| {
        let actions = plan.invocations.iter().filter(|action| {
            config.selects(&action.address) || action.trigger.as_ref().is_some_and(|own| config.selects(own))
        });
        let checks = plan.failed_checks.iter().filter(|check| config.selects(&check.address));
        (actions.map(|action| (&action.address, Finding::Invocation)))
            .chain(checks.map(|check| (&check.address, Finding::FailedCheck)))
            .chain(plan.errored.then_some((&plan.name, Finding::FailedPlan)))
    });
    let of_plans = of_plans.filter(move |(_, finding)| trips(finding)).map(|(address, _)| address);
    resources.map(|resource| &resource.address).chain(of_plans).cloned()
}
