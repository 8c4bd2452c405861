//! Decides which drift a reviewer must see.
//!
//! Refresh also finds what the last apply did through other resources, and what the configuration
//! ignores. Like Terraform, a review shows in full only the drift that a planned change may follow
//! from. The rest is only named, or is noted beside the change that undoes it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

use setwise_model::Step;
use setwise_reconcile::Op;
use setwise_report::json::without_nulls;
use setwise_report::{Change, Value};
use setwise_wire::plan::Section;

use crate::action::is_worth_showing;
use crate::address::{split_key, top_level};
use crate::inputs::{Inputs, ScannedPlan};
use crate::{Action, Bearing, Resource, Review, Verdict};

type ByAddress<'a, T> = HashMap<(usize, &'a str), T, ahash::RandomState>;

/// Whether the plan is refresh-only. No plan says so, but any other kind lists even the resources that do
/// not change.
pub(crate) fn is_refresh_only(scanned: &ScannedPlan<'_>) -> bool {
    scanned.plan.resources.iter().all(|(section, _)| *section == Section::Drift)
}

/// Sets the bearing of all drift, and says which planned changes undo some.
pub(crate) fn relate(review: &mut Review, inputs: &Inputs<'_>) {
    let refresh_only: Vec<bool> = inputs.plans.iter().map(is_refresh_only).collect();
    let mut referred: ByAddress<'_, BTreeSet<Vec<&str>>> = HashMap::default();
    // A plan that does nothing depends on nothing, whatever its expressions refer to.
    for (plan, scanned) in inputs.plans.iter().enumerate().filter(|(_, scanned)| does_something(scanned)) {
        for (address, path) in &scanned.plan.relevant {
            referred.entry((plan, address)).or_default().insert(leading_names(path));
        }
    }
    let planned_edits = OnceLock::new();
    let current = review.resources.iter().enumerate().filter(|(_, resource)| resource.deposed.is_none());
    let planned: ByAddress<'_, usize> =
        current.map(|(index, resource)| ((resource.plan, &*resource.address), index)).collect();
    let judged = crate::map_all(&review.drift, |drift| {
        let position = planned.get(&(drift.plan, &*drift.address)).copied();
        let own = position.map(|index| &review.resources[index]);
        let [of_instance, of_resource] = [&*drift.address, split_key(&drift.address).0]
            .map(|address| referred.get(&(drift.plan, address)));
        let is_referred = |change: &Change| {
            let names = leading_names(&change.path);
            // For `a[*].id` or `a[count.index].id`, a plan names only `a`. That says nothing of what is
            // read, so it counts only if some planned change repeats the drift.
            let is_repeated = || {
                let planned = planned_edits.get_or_init(|| edits_of(&review.resources));
                edit(change, &change.before, &change.after)
                    .is_some_and(|(_, from, to)| planned.contains(&(from, to)))
            };
            of_instance.is_some_and(|paths| paths.contains(&Vec::new()) || overlaps(paths, &names))
                || of_resource.is_some_and(|paths| {
                    overlaps(paths, &names) || (paths.contains(&Vec::new()) && is_repeated())
                })
        };
        let (bearing, is_undone) = bearing(drift, own, refresh_only[drift.plan], is_referred);
        (bearing, position.filter(|_| is_undone))
    });
    for (drift, (bearing, undone_by)) in review.drift.iter_mut().zip(judged) {
        drift.bearing = Some(bearing);
        undone_by.into_iter().for_each(|index| review.resources[index].undoes_drift = true);
    }
}

fn does_something(scanned: &ScannedPlan<'_>) -> bool {
    let plan = &scanned.plan;
    plan.resources
        .iter()
        .any(|(section, resource)| *section == Section::Changes && is_worth_showing(resource))
        || plan.outputs.iter().any(|(_, change)| !change.is(&["no-op"]))
        || !plan.invocations.is_empty()
}

/// The names and keys of a path, up to its first element of a list or set.
fn leading_names(path: &[Step]) -> Vec<&str> {
    path.iter().map_while(|step| top_level(std::slice::from_ref(step))).collect()
}

/// Whether one of the paths, other than the empty one, lies around or inside the place of `names`.
fn overlaps<'n>(paths: &BTreeSet<Vec<&'n str>>, names: &[&'n str]) -> bool {
    let next = paths.range(names.to_vec()..).next();
    next.is_some_and(|path| path.starts_with(names))
        || (1..names.len()).any(|end| paths.contains(&names[..end]))
}

/// The old and new value of each planned change.
fn edits_of(resources: &[Resource]) -> HashSet<(String, String), ahash::RandomState> {
    let changes = resources.iter().flat_map(|resource| resource.differences.changes());
    let edits = changes.filter(|change| !change.path.is_empty());
    edits
        .filter_map(|change| edit(change, &change.before, &change.after))
        .map(|(_, from, to)| (from, to))
        .collect()
}

/// How the drift bears on the plan, and whether the planned change undoes any of it.
fn bearing(
    drift: &Resource,
    planned: Option<&Resource>,
    is_refresh_only: bool,
    is_referred: impl Fn(&Change) -> bool,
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
        matters |= touched.contains(&name) || is_referred(change);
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

/// The value as text for comparing. A block's zeros are left out, because an API returns zeros that the
/// configuration leaves null.
fn meaning(value: &Value) -> String {
    match value {
        Value::Block(_) => setwise_report::words::inline(value),
        _ => without_nulls(value),
    }
}
