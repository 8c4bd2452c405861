//! Stable values that SDKv2's Update would read from the wrong element.
//!
//! SDKv2 reads a computed attribute that has no planned value from the prior state, by position. An
//! element put first in a list would so get the id that the plan has moved on to the second.

use setwise_model::{Kind, View};

/// The flat keys, such as `rule.0.id`, of the stable values in lists that the plan leaves unknown or
/// empty while the prior state has one at that position. A list's key is that of its length.
pub fn shadowed_keys(prior: View<'_>, planned: View<'_>) -> Vec<String> {
    let mut keys = Vec::new();
    for ((name, before), after) in prior.named().zip(planned.children()) {
        collect_below(before, after, name, &mut keys);
    }
    keys
}

fn collect_below(prior: View<'_>, planned: View<'_>, key: &str, keys: &mut Vec<String>) {
    if planned.kind() != Kind::List || !planned.shape().any(&|shape| shape.flags.stable) {
        return;
    }
    for (position, (before, after)) in prior.children().zip(planned.children()).enumerate() {
        for ((name, old), new) in before.named().zip(after.children()) {
            let key = format!("{key}.{position}.{name}");
            let is_shadowed = new.shape().flags.stable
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
