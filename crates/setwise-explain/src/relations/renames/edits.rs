//! Decides which edits an object can have and still count as renamed.
//!
//! A `moved` block helps only if the provider can make the edits in place, and no schema says which it
//! can. So in general an object may only gain or lose tags. One that is identified by its name or its
//! module may also differ in attributes that do not say what or where it is.

use setwise_model::{NameHint, View, zip_named};

use super::likeness::fits;
use super::objects::{Object, Objects};
use crate::relations::Set;
use crate::relations::changed::Instance;
use crate::relations::mentions::mentions;

/// Words in the names of attributes that few APIs can change: where an object is, and what it is.
const FIXED: [&str; 26] = [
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
    "range",
    "region",
    "triggers",
    "type",
    "zone",
];

/// What says that two objects are one, apart from their other values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KnownBy {
    Nothing,
    Name,
    /// It has the same address inside a module that is renamed.
    Module,
}

pub(super) struct Edits<'c> {
    /// The types and attributes that force a replacement somewhere in the plan.
    forcing: Set<(&'c str, &'c str)>,
    /// The types and attributes in which some old object has several members.
    repeated: Set<(usize, &'c str)>,
}

impl<'c> Edits<'c> {
    pub(super) fn new(objects: &Objects<'c>) -> Self {
        let of_instance =
            |instance: &'c Instance<'c>| instance.forcing().map(|name| (&*instance.findings.type_name, name));
        let mut repeated = Set::default();
        for old in objects.all_stored() {
            let several = old.values.named().filter(|(_, value)| value.is_sequence() && value.count() > 1);
            repeated.extend(several.map(|(name, _)| (old.type_number, name)));
        }
        Self { forcing: objects.changed.instances.iter().flat_map(of_instance).collect(), repeated }
    }

    /// An API often fills in a single block where none is written, and a plan to create shows it as empty.
    fn may_be_default_block(&self, old: Object<'_, '_>, name: &str) -> bool {
        let is_one_block =
            |value: View<'_>| value.is_sequence() && value.count() == 1 && value.child(0).has_names();
        old.values.get(name).is_some_and(is_one_block) && !self.repeated.contains(&(old.type_number, name))
    }

    /// The attributes in which two objects differ, or `None` if that makes them two objects.
    pub(super) fn between<'o>(
        &self,
        old: Object<'o, '_>,
        new: Object<'o, '_>,
        known_by: KnownBy,
    ) -> Option<Vec<&'o str>> {
        let ids = ["id", "arn"].map(|name| old.values.get(name).map_or("", View::text));
        let mut edited = Vec::new();
        for (name, before, after) in zip_named(old.likeness, new.likeness) {
            let stored = old.values.get(name);
            if fits(before, after) || (after.is_none() && self.may_be_default_block(old, name)) {
                continue;
            }
            let is_in_id = || stored.is_some_and(|value| ids.iter().any(|id| mentions(id, value.text())));
            let is_required =
                stored.is_some_and(|value| value.shape().flags.required && !value.text().starts_with('{'));
            let is_harmless = match name {
                _ if self.forcing.contains(&(old.type_name, name)) => false,
                "tags" | "labels" => known_by != KnownBy::Nothing || !retags(before, after),
                // As under `ignore_changes`, where the state holds what the configuration never set.
                _ if known_by == KnownBy::Module && after.is_none() => true,
                _ if known_by == KnownBy::Nothing || NameHint::of(name) >= NameHint::Reference => false,
                _ => !is_required && !is_in_id() && !name.split('_').any(|word| FIXED.contains(&word)),
            };
            edited.push(is_harmless.then_some(name)?);
        }
        Some(edited)
    }
}

/// Whether a tag has another value, or the `Name` tag comes or goes.
pub(super) fn retags(before: Option<View<'_>>, after: Option<View<'_>>) -> bool {
    let keeps = |key: &str| fits(before.and_then(|tags| tags.get(key)), after.and_then(|tags| tags.get(key)));
    let changes =
        |(before, after)| zip_named(before, after).any(|(_, a, b)| a.is_some() && b.is_some() && !fits(a, b));
    !after.is_some_and(View::is_unknown)
        && (!keeps("Name") || !keeps("name") || before.zip(after).is_some_and(changes))
}
