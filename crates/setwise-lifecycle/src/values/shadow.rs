//! Computed values that SDKv2's Update would read from the wrong element.
//!
//! SDKv2 reads a computed attribute that has no planned value from the prior state, by position. An
//! element put first in a list would so get the id that the plan has moved on to the second. The
//! prior value is said to *shadow* the planned one.

use setwise_model::{Has, Kind, View};
use setwise_reconcile::walk::matches_ignore;
use setwise_zero::Comparer;

/// The flat keys, such as `rule.0.id`, of the values in lists that the plan leaves unknown or empty
/// while the prior state has one at that position. They are those that are `stable`, and those of
/// an element that the server added. A list's key is that of its length.
pub(crate) fn keys<'a>(prior: View<'a>, planned: View<'a>) -> Vec<String> {
    let mut keys = Vec::new();
    for ((name, before), after) in prior.named().zip(planned.children()) {
        collect_below(before, after, name, &mut keys);
    }
    keys
}

fn collect_below<'a>(prior: View<'a>, planned: View<'a>, key: &str, keys: &mut Vec<String>) {
    let shape = planned.shape();
    if planned.kind() != Kind::List || !shape.has(Has::STABLE | Has::IGNORE) {
        return;
    }
    let mut comparer = Comparer::default();
    for (position, (before, after)) in prior.children().zip(planned.children()).enumerate() {
        let [was_servers, is_servers] =
            [before, after].map(|element| matches_ignore(&mut comparer, shape, element, false));
        for ((name, old), new) in before.named().zip(after.children()) {
            let (key, flags) = (format!("{key}.{position}.{name}"), &new.shape().flags);
            let is_shadowed = (flags.stable || (flags.computed && was_servers != is_servers))
                && (new.is_unknown() || new.is_null_or_zero())
                && !old.is_null_or_zero();
            match old.kind() {
                Kind::List if is_shadowed => keys.push(key + ".#"),
                _ if is_shadowed && old.is_scalar() => keys.push(key),
                _ => collect_below(old, new, &key, keys),
            }
        }
    }
}
