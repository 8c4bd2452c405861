//! The finding `sensitive`: one sensitive attribute hides the diff of the whole set.
//!
//! Terraform cannot mark a part of a set element as sensitive, so it marks the whole set.

use super::{Collection, Definition, Trouble, listed};
use crate::walk::{Visit, places};

pub(super) const DEFINITION: Definition = Definition {
    name: "sensitive",
    symptom: "One sensitive attribute makes Terraform hide the whole set. A plan shows that something in it \
        changes, but neither which element nor which attribute.",
    fix: "In the schema, make the set a list, with the rule `ordered = false`, or move the secret to an attribute \
        outside the set. No rule alone mends it.",
};

pub(super) fn check(set: &Collection<'_>) -> Option<Trouble> {
    let element = set.outermost_element().filter(|_| !set.shape.flags.sensitive)?;
    let secrets = places(element, |shape| match () {
        () if shape.flags.write_only => Visit::Skip,
        () if shape.flags.sensitive => Visit::Take,
        () => Visit::Enter,
    });
    let open = || {
        places(element, |shape| match () {
            () if shape.flags.sensitive || shape.flags.computed_only() => Visit::Skip,
            () if shape.innermost().fields().is_empty() => Visit::Take,
            () => Visit::Enter,
        })
    };
    (!secrets.is_empty() && !open().is_empty()).then(|| Trouble {
        message: format!(
            "a plan hides every edit of this set, because of the sensitive {}",
            listed(&secrets)
        ),
        attributes: secrets,
        rules: Vec::new(),
    })
}
