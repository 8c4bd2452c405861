//! Which edits an object can have along with a new address.
//!
//! A `moved` block helps only if the provider can make the edits in place, and no schema says
//! which it can. So tags may differ, and other attributes only under a name that stays, unless
//! something suggests that they say which object it is.

use setwise_model::{Kind, NameHint, View};

use super::likeness::fits;
use super::pairs::HINT;
use crate::relations::Set;
use crate::relations::changed::{Changed, Instance};
use crate::relations::mentions::mentions;

/// Words in the names of attributes that few APIs can change: where an object is, and what it is.
const FIXED: [&str; 25] = [
    "account",
    "bucket",
    "cidr",
    "class",
    "cluster",
    "description",
    "encrypted",
    "encryption",
    "engine",
    "fifo",
    "keepers",
    "kind",
    "location",
    "metadata",
    "namespace",
    "network",
    "path",
    "port",
    "prefix",
    "project",
    "protocol",
    "region",
    "triggers",
    "type",
    "zone",
];

pub(super) struct Edits<'c> {
    /// The types and attributes that force a replacement somewhere in the plan.
    forcing: Set<(&'c str, &'c str)>,
}

impl<'c> Edits<'c> {
    pub(super) fn new(changed: &'c Changed<'c>) -> Self {
        let of_instance =
            |instance: &'c Instance<'c>| instance.forcing().map(|name| (&*instance.findings.type_name, name));
        Self { forcing: changed.instances.iter().flat_map(of_instance).collect() }
    }

    /// The attributes in which two likenesses differ, or `None` if that makes them two objects.
    pub(super) fn between(&self, stored: &Instance<'_>, [old, new]: [View<'_>; 2]) -> Option<Vec<String>> {
        let mut edited: Vec<&str> = old.named().chain(new.named()).map(|(name, _)| name).collect();
        edited.sort_unstable();
        edited.dedup();
        edited.retain(|name| !fits(old.get(name), new.get(name)));

        let values = stored.before();
        let [id, arn] = ["id", "arn"].map(|name| values.get(name).map_or("", View::text));
        let names_it = |(name, value): (&str, View<'_>)| {
            let is_name = name == "name" || (value.text() == id && name != "id");
            is_name && value.kind() == Kind::String && !edited.contains(&name)
        };
        let keeps_its_name = new.named().any(names_it);
        let is_harmless = |name: &&str| {
            let value = values.get(name);
            let is_in_id = value.is_some_and(|value| [id, arn].iter().any(|id| mentions(id, value.text())));
            let is_required =
                value.is_some_and(|value| value.shape().flags.required && !value.text().starts_with('{'));
            let keeps = |key: &str| {
                fits(
                    old.get(name).and_then(|tags| tags.get(key)),
                    new.get(name).and_then(|tags| tags.get(key)),
                )
            };
            match *name {
                _ if *name == HINT || self.forcing.contains(&(&stored.findings.type_name, name)) => false,
                "tags" | "labels" => keeps_its_name || (keeps("Name") && keeps("name")),
                _ if NameHint::of(name) >= NameHint::Reference || is_in_id || is_required => false,
                _ => keeps_its_name && !name.split('_').any(|word| FIXED.contains(&word)),
            }
        };
        edited.iter().all(is_harmless).then(|| edited.iter().map(|&name| name.into()).collect())
    }
}
