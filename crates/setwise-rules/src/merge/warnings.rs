//! Rules that load, but are risky or have no effect.

use std::collections::BTreeSet;

use setwise_model::{Has, Shape};

use crate::Setting;
use crate::keys::Surroundings;

/// What is allowed but risky, or has no effect, in the rules that were merged into `shape`.
pub fn warnings(shape: &Shape) -> Vec<String> {
    let mut idle = idle_keys(shape);
    idle.extend(shape.rules().per_resource.iter().flat_map(|table| table.warnings()).cloned());
    setwise_hash::recipe_warnings(shape).into_iter().chain(idle).collect()
}

pub(super) fn idle_keys(root: &Shape) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    if root.has(Has::RULE) {
        let around = Surroundings { plans_strictly: root.flags.plans_strictly, ..Surroundings::default() };
        visit(root, "", around, &mut found);
    }
    found
}

fn visit(shape: &Shape, path: &str, mut around: Surroundings, found: &mut BTreeSet<String>) {
    let rules = shape.rules();
    around.is_local |= rules.local;
    around.is_write_only |= shape.flags.write_only;
    found.extend(
        Setting::idle(shape, around).map(|(key, why)| format!("`{key}` has no effect on `{path}`: {why}")),
    );
    let cases = rules.cases.iter().map(|case| &case.shape);
    let document = rules.document.as_ref().map(|document| &document.shape);
    for inner in shape.member().into_iter().chain(cases).chain(&rules.inner).chain(document) {
        visit(inner, path, around, found);
    }
    for field in shape.fields().iter().filter(|field| field.shape.has(Has::RULE)) {
        let dot = if path.is_empty() { "" } else { "." };
        visit(&field.shape, &format!("{path}{dot}{}", field.name), around, found);
    }
}
