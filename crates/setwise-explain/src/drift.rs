//! What drift has to do with the plan.
//!
//! Refresh also finds what the last apply did through other resources, and what the configuration
//! ignores. Like Terraform, a review shows in full only the drift that a change may follow from.

use std::collections::{BTreeSet, HashMap};

use setwise_reconcile::Op;
use setwise_report::json::without_nulls;
use setwise_report::{Change, Value};
use setwise_wire::plan::Section;

use crate::address::{split_key, top_level};
use crate::inputs::{Inputs, Scanned};
use crate::{Action, Bearing, Resource, Review, Verdict};

type ByAddress<'a, T> = HashMap<(usize, &'a str), T, ahash::RandomState>;

/// No plan says that it is refresh-only. Any other lists even the resources that do not change.
pub(crate) fn is_refresh_only(scanned: &Scanned<'_>) -> bool {
    scanned.plan.resources.iter().all(|(section, _)| *section == Section::Drift)
}

/// Sets the bearing of all drift, and says which planned changes undo some.
pub(crate) fn relate(review: &mut Review, inputs: &Inputs<'_>) {
    let refresh_only: Vec<bool> = inputs.plans.iter().map(is_refresh_only).collect();
    // The top-level attributes that something refers to; `None` for the whole resource.
    let mut referred: ByAddress<'_, BTreeSet<Option<&str>>> = HashMap::default();
    for (plan, scanned) in inputs.plans.iter().enumerate() {
        for (address, path) in &scanned.plan.relevant {
            referred.entry((plan, address)).or_default().insert(top_level(path));
        }
    }
    let current = review.resources.iter().enumerate().filter(|(_, resource)| resource.deposed.is_none());
    let planned: ByAddress<'_, usize> =
        current.map(|(index, resource)| ((resource.plan, &*resource.address), index)).collect();
    let judged = crate::map_all(&review.drift, |drift| {
        let position = planned.get(&(drift.plan, &*drift.address)).copied();
        let own = position.map(|index| &review.resources[index]);
        // A reference to a resource with `count` has no key.
        let holders = [&*drift.address, split_key(&drift.address).0];
        let references = holders.into_iter().filter_map(|address| referred.get(&(drift.plan, address)));
        let is_referred = |name: Option<&str>| {
            references.clone().any(|names| name.is_none() || names.contains(&None) || names.contains(&name))
        };
        let (bearing, is_undone) = bearing(drift, own, refresh_only[drift.plan], is_referred);
        (bearing, position.filter(|_| is_undone))
    });
    for (drift, (bearing, undone_by)) in review.drift.iter_mut().zip(judged) {
        drift.bearing = Some(bearing);
        undone_by.into_iter().for_each(|index| review.resources[index].undoes_drift = true);
    }
}

/// Also whether the planned change undoes any of the drift.
fn bearing(
    drift: &Resource,
    planned: Option<&Resource>,
    is_refresh_only: bool,
    is_referred: impl Fn(Option<&str>) -> bool,
) -> (Bearing, bool) {
    let is_moved =
        drift.previous_address.is_some() && (is_refresh_only || drift.verdict == Verdict::Untouched);
    if !drift.verdict.is_real() && !is_moved {
        return (Bearing::Noise, false);
    } else if is_refresh_only || is_moved || (drift.action != Action::Update && planned.is_some()) {
        return (Bearing::Relevant, false);
    }
    let own: Vec<&Change> = planned.into_iter().flat_map(|resource| resource.differences.changes()).collect();
    let mut reversals: Vec<_> =
        own.iter().filter_map(|change| edit(change, &change.after, &change.before)).collect();
    reversals.sort_unstable();
    let touched: BTreeSet<Option<&str>> = own.iter().map(|change| top_level(&change.path)).collect();
    let (mut all_undone, mut any_undone, mut matters) = (true, false, false);
    for change in drift.differences.changes() {
        let is_undone = !reversals.is_empty()
            && edit(change, &change.before, &change.after)
                .is_some_and(|edit| reversals.binary_search(&edit).is_ok());
        let name = top_level(&change.path);
        (all_undone, any_undone) = (all_undone && is_undone, any_undone || is_undone);
        matters |= touched.contains(&name) || is_referred(name);
    }
    let bearing = match (all_undone, matters) {
        (true, _) => Bearing::Undone,
        (false, true) => Bearing::Relevant,
        (false, false) => Bearing::Unrelated,
    };
    (bearing, any_undone)
}

/// An edit from one value to another, whichever element it is in.
fn edit<'c>(change: &'c Change, from: &Value, to: &Value) -> Option<(&'c str, String, String)> {
    let is_comparable = !change.sensitive && !matches!(change.op, Op::Move { .. });
    is_comparable.then(|| (&*change.attribute, meaning(from), meaning(to)))
}

/// An API returns zeros that the configuration leaves null.
fn meaning(value: &Value) -> String {
    match value {
        Value::Block(_) => setwise_report::words::inline(value),
        _ => without_nulls(value),
    }
}
