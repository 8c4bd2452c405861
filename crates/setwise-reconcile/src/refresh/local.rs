//! Recognises the values that the API does not return, under `local` and `mask`, which a refresh takes
//! from the prior state instead.

use setwise_model::{Builder, Kind, Node, Placeholder, Result, View};

use crate::partners::{counterpart, has_elements};

pub(super) fn is_withheld(remote: View<'_>) -> bool {
    remote.shape().rules().local || remote.is_masked()
}

fn may_be_left_out(value: View<'_>) -> bool {
    let rules = value.shape().rules();
    rules.local || rules.mask == Some(Placeholder::Null)
}

/// Whether the API would return nothing of this value, and so may leave it out.
pub(super) fn is_all_local(prior: View<'_>) -> bool {
    may_be_left_out(prior)
        || (prior.kind() == Kind::Map
            && prior.count() > 0
            && prior.named().all(|(key, entry)| is_local_entry(prior, key, entry)))
}

/// The same for an entry of `map`. Under a key that only a `*` stands for, an entry that merely
/// holds `local` values is one item among many, and has been deleted if it is missing.
pub(super) fn is_local_entry(map: View<'_>, key: &str, entry: View<'_>) -> bool {
    may_be_left_out(entry) || (map.has_rule_naming(key) && is_all_local(entry))
}

/// A copy of a `local` value. State holds no unknown, so one becomes what the API gave in its
/// place, or else null.
pub(super) fn known_part(out: &mut Builder, prior: View<'_>, remote: Option<View<'_>>) -> Result<Node> {
    let shape = prior.shape();
    if prior.is_unknown() {
        let nothing = if shape.is_block_collection() { shape.zero_kind() } else { Kind::Null };
        let value = remote.filter(|remote| !remote.is_null()).unwrap_or(View::empty(shape, nothing));
        return out.copy(value.marked(prior.is_sensitive()));
    }
    // Among several elements, or in a dynamic value, nothing says which place is the unknown's.
    let has_places = |remote: &View<'_>| {
        !shape.is_schemaless() && (!has_elements(prior) || prior.count().max(remote.count()) == 1)
    };
    if let Some(whole) = remote.filter(|remote| remote.count() > 0 && !has_places(remote)) {
        return out.copy(if prior.holds_unknown() { whole } else { prior });
    }
    let remote = remote.filter(has_places);
    out.rebuild(prior, |out, index, child| {
        known_part(out, child, remote.and_then(|remote| counterpart(remote, prior, index)))
    })
}
