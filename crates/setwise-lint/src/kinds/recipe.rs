//! The finding `recipe`: a custom hash leaves out a configurable attribute.
//!
//! SDKv2 knows a set element only by its hash code, so it cannot tell apart two elements that differ only
//! there.

use super::{Collection, Definition, Trouble, listed};

pub(super) const DEFINITION: Definition = Definition {
    name: "recipe",
    symptom: "The set's hash function leaves out a configurable attribute. After a user edits only that attribute, \
        the plan says \"No changes\". Two elements that differ only there become one.",
    fix: "Hash the attribute, in the Set function and in the rule `hash`, or delete both and use the default hash.",
};

pub(super) fn check(set: &Collection<'_>) -> Option<Trouble> {
    let missing = setwise_hash::unhashed_fields(set.shape);
    (!missing.is_empty()).then(|| Trouble {
        message: format!("its hash leaves out {}, so an edit of only that is not planned", listed(&missing)),
        attributes: missing,
        rules: Vec::new(),
    })
}
