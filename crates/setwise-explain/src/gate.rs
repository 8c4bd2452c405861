//! Which of the things that a pipeline must stop for are in a review.

use setwise_model::{Step, matches_pattern};
use setwise_report::{Change, Value};

use crate::{Finding, Resource, Review, ReviewConfig};

/// Something that a plan may be stopped for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Gate {
    /// A resource is created. A replacement is not.
    Create,
    /// One is updated in place, for more than noise.
    Update,
    /// One is replaced.
    Replace,
    /// An object is destroyed, replaced or not.
    Destroy,
    /// Refresh found more than noise.
    Drift,
    /// A resource has a warning, or a check fails.
    Warning,
    /// A policy becomes wider.
    Widening,
    /// Planning failed, so the plan may lack anything. Any other gate brings this one with it.
    Errored,
}

impl Gate {
    /// Its name in every format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Replace => "replace",
            Self::Destroy => "destroy",
            Self::Drift => "drift",
            Self::Warning => "warning",
            Self::Widening => "widening",
            Self::Errored => "errored",
        }
    }
}

/// A gate that the selected part of the plans does not pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breach {
    /// The gate.
    pub gate: Gate,
    /// The resources and checks that it stops; for [`Gate::Errored`], the names of the plans.
    pub addresses: Vec<String>,
}

pub(crate) fn breaches(review: &Review, config: &ReviewConfig<'_>) -> Vec<Breach> {
    let mut gates = config.gates.clone();
    gates.extend((!gates.is_empty()).then_some(Gate::Errored));
    gates.sort_unstable();
    gates.dedup();
    let breach = |gate: Gate| {
        let resources = if gate == Gate::Drift { &review.drift } else { &review.resources };
        let stopped = resources.iter().filter(|resource| stops(gate, resource, &config.allowed));
        let checks = review.plans.iter().flat_map(|plan| &plan.failed_checks).map(|check| &check.address);
        let checks = checks.filter(|address| gate == Gate::Warning && config.selects(address));
        let plans =
            review.plans.iter().filter(|plan| gate == Gate::Errored && plan.errored).map(|plan| &plan.name);
        Breach {
            gate,
            addresses: stopped
                .map(|resource| &resource.address)
                .chain(checks)
                .chain(plans)
                .cloned()
                .collect(),
        }
    };
    gates.into_iter().map(breach).filter(|breach| !breach.addresses.is_empty()).collect()
}

fn stops(gate: Gate, resource: &Resource, allowed: &[&str]) -> bool {
    let is_excused = |finding: Finding<'_>| {
        matches!(finding, Finding::Update | Finding::Drift)
            && !resource.action.destroys()
            && resource.verdict.is_real()
            && resource.differences.changes().all(|change| is_allowed(change, allowed))
    };
    resource.findings().any(|finding| finding.gates().contains(&gate) && !is_excused(finding))
}

fn is_allowed(change: &Change, allowed: &[&str]) -> bool {
    let matches = |path: &str| {
        let as_tags = path.strip_prefix("tags_all").filter(|rest| rest.is_empty() || rest.starts_with('.'));
        let spellings = [Some(path.to_owned()), as_tags.map(|rest| format!("tags{rest}"))];
        spellings.iter().flatten().any(|path| allowed.iter().any(|pattern| matches_pattern(pattern, path)))
    };
    // A pattern covers all that lies in what it names. `tags.*` also covers the map as a whole.
    let mut path = String::new();
    for step in &change.path {
        if let Step::Field(name) | Step::Key(name) = step {
            path.push_str(name);
            if matches(&path) || matches(&format!("{path}.")) {
                return true;
            }
            path.push('.');
        }
    }
    // A map that comes or goes as a whole is a change to each of its keys.
    let sides = [&change.before, &change.after];
    let mut keys = sides.into_iter().flat_map(Value::entries).peekable();
    sides.iter().all(|side| matches!(side, Value::Map(_) | Value::Null | Value::Absent))
        && keys.peek().is_some()
        && keys.all(|(key, _)| matches(&format!("{path}{key}")))
}
