//! The wording of warnings.

use std::collections::BTreeSet;

use setwise_model::Shape;
use setwise_reconcile::Withheld;

use super::Warning;
use crate::Error;

impl Warning {
    pub(super) fn differs_from_plan(type_name: &str, attributes: &BTreeSet<String>) -> Option<Self> {
        Some(Self {
            summary: "Result differs from the plan".into(),
            detail: format!(
                "After apply, {type_name} does not hold what was planned for: {}.\n\n\
                 The API may have ignored or altered the value.",
                listed(attributes)?
            ),
        })
    }

    pub(super) fn withheld(type_name: &str, shape: &Shape, place: &Withheld) -> Self {
        let [whole, cut] =
            [place.collection(), &within_schema(shape, place.collection())].map(|path| format!("`{path}`"));
        Self {
            summary: "Values were not carried over".into(),
            detail: format!("In {type_name}, {}.", place.to_string().replace(&whole, &cut)),
        }
    }

    /// The error's path is left out: it may hold a map's key.
    pub(super) fn not_reconciled(type_name: &str, error: &Error) -> Self {
        let kind = format!("{:?}", error.kind()).to_lowercase();
        Self {
            summary: "Nested blocks were not reconciled".into(),
            detail: format!(
                "setwise could not process this {type_name} ({kind} error), and kept the provider's answer as it was."
            ),
        }
    }
}

fn listed(attributes: &BTreeSet<String>) -> Option<String> {
    let names = attributes.iter().map(|name| if name.is_empty() { "the resource as a whole" } else { name });
    (!attributes.is_empty()).then(|| names.collect::<Vec<_>>().join(", "))
}

/// Cuts a dotted path where it leaves the schema, as it does at a map's key.
pub(super) fn within_schema(mut shape: &Shape, attribute: &str) -> String {
    let known = attribute.split('.').take_while(|name| {
        let object = shape.innermost();
        object.slot(name).map(|slot| shape = object.child(slot)).is_some()
    });
    known.collect::<Vec<_>>().join(".")
}
