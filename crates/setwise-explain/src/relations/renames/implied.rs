//! The moves that Terraform makes by itself, and that a `moved` block would switch off.
//!
//! When a resource gains or loses `count`, Terraform moves `a` to `a[0]` or back, but only while no
//! block mentions that resource. OpenTofu does the same for a module call. A plan shows such a move
//! as `previous_address`.

use crate::address::{containers, name_ends, names, split_key};
use crate::relations::Set;
use crate::relations::changed::Changed;

/// The implied moves of the resources and module calls that these addresses mention, each once.
pub(super) fn switched_off_by<'a>(
    changed: &Changed<'_>,
    mentioned: impl Iterator<Item = &'a str>,
) -> Vec<(String, String)> {
    let with_containers = |address| containers(address).chain([address]).map(|own| split_key(own).0);
    let mentioned: Set<&str> = mentioned.flat_map(with_containers).collect();
    let (mut found, mut seen) = (Vec::new(), Set::default());
    for resource in changed.listed() {
        let (Some(previous), address) = (resource.previous_address.as_deref(), &*resource.address) else {
            continue;
        };
        let bare = |name| str::strip_suffix(name, "[0]").unwrap_or(name);
        if !names(previous).map(bare).eq(names(address).map(bare)) {
            continue;
        }
        let before = names(previous).zip(name_ends(previous));
        for ((old, old_end), (new, new_end)) in before.zip(names(address).zip(name_ends(address))) {
            let from = &previous[..old_end];
            let is_mentioned =
                [from, &address[..new_end]].iter().any(|own| mentioned.contains(split_key(own).0));
            if old != new && is_mentioned && seen.insert(from) {
                found.push((from.into(), format!("{}{new}", &previous[..old_end - old.len()])));
            }
        }
    }
    found
}
