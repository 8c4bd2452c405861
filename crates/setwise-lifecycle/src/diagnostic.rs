//! The wording of every warning and error.

use std::collections::BTreeSet;

use setwise_model::{Error, Shape};
use setwise_reconcile::Withheld;

const WOULD_DELETE: &str = "The update would delete values that a rule hides";

/// A warning or an error for Terraform to show. It holds names from the schema and nothing from a
/// value, since a provider is not told which values the configuration marks sensitive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its heading.
    pub summary: String,
    /// Its text.
    pub detail: String,
}

impl Diagnostic {
    fn new(summary: &str, detail: String) -> Self {
        Self { summary: summary.into(), detail }
    }

    pub(crate) fn differs_from_plan(type_name: &str, attributes: &BTreeSet<String>) -> Option<Self> {
        let names =
            attributes.iter().map(|name| if name.is_empty() { "the resource as a whole" } else { name });
        let detail = format!(
            "After apply, {type_name} does not hold what was planned for: {}.\n\n\
             The API may have ignored or altered the value.",
            names.collect::<Vec<_>>().join(", ")
        );
        (!attributes.is_empty()).then(|| Self::new("Result differs from the plan", detail))
    }

    pub(crate) fn withheld(type_name: &str, shape: &Shape, place: &Withheld) -> Self {
        let [whole, cut] =
            [place.collection(), &within_schema(shape, place.collection())].map(|path| format!("`{path}`"));
        let sentence = place.to_string().replace(&whole, &cut);
        Self::new("Values were not carried over", format!("In {type_name}, {sentence}."))
    }

    pub(crate) fn phantom_stays(type_name: &str, path: &str) -> Self {
        let detail = format!(
            "In {type_name}, an element that leaves `{path}` differs only in its maps from one that stays. \
             Without its phantom, the provider would have seen no change."
        );
        Self::new("A phantom element was not dropped", detail)
    }

    pub(crate) fn not_reconciled(type_name: &str, error: &Error) -> Self {
        let kind = kind_of(error);
        let detail = format!(
            "setwise could not process this {type_name} ({kind} error), and kept the provider's answer as it was."
        );
        Self::new("Nested blocks were not reconciled", detail)
    }

    pub(crate) fn unusable_rules(type_name: &str, error: &Error) -> Self {
        Self::new("The setwise rules cannot be used", format!("{error} (in {type_name})"))
    }

    pub(crate) fn masked_value_left_out(type_name: &str, path: &str) -> Self {
        let detail = format!(
            "In {type_name}, `{path}` holds something that an `ignore` or `extra` rule hides, and the API \
             masks a part of it. The update was handed it without that part, rather than with the placeholder."
        );
        Self::new("A masked value was left out of the update", detail)
    }

    pub(crate) fn read_failed(type_name: &str) -> Self {
        let detail = format!(
            "A rule keeps some of this {type_name} out of the state, so setwise reads it before it is \
             changed. That read failed. Nothing was changed."
        );
        Self::new("The resource could not be read", detail)
    }

    pub(crate) fn plan_failed(type_name: &str) -> Self {
        let detail = format!(
            "A rule keeps some of this {type_name} out of the state, so setwise adds it to the update. The \
             provider would not plan the update with it. Nothing was changed."
        );
        Self::new(WOULD_DELETE, detail)
    }

    pub(crate) fn forecast_lost(type_name: &str) -> Self {
        let detail = format!(
            "An `unknown` or `computed` rule keeps a value that the provider planned for this {type_name} out \
             of the plan, so setwise asked for the plan again to hand that value back. The provider gave no \
             plan, or another one. Nothing was changed."
        );
        Self::new("The provider did not repeat its plan", detail)
    }

    pub(crate) fn not_prepared(type_name: &str, error: &Error) -> Self {
        let detail = format!(
            "A rule keeps some of this {type_name} out of the state, and setwise could not add it to the \
             update ({} error). Nothing was changed.",
            kind_of(error)
        );
        Self::new(WOULD_DELETE, detail)
    }

    pub(crate) fn hidden_value_at_risk(type_name: &str, path: &str) -> Self {
        let detail = format!(
            "In {type_name}, the API holds values in `{path}` that a rule keeps out of the state, and this \
             update cannot be made to keep them. Nothing was changed.\n\n\
             If they are inside an edited element, give its list a `key`. If they are inside a document, \
             put no other spelling before `json`, `yaml` or `policy`. Or write them in the configuration."
        );
        Self::new(WOULD_DELETE, detail)
    }

    pub(crate) fn ignore_changes_undecided(type_name: &str, path: &str) -> Self {
        let detail = format!(
            "In {type_name}, whether `ignore_changes` can keep the prior value in `{path}` depends on a value \
             that is not known until apply. Terraform lets this provider plan only one of the two outcomes, \
             and would stop halfway through the apply if the other came true.\n\n\
             First apply what that value depends on, with -target."
        );
        Self::new("A rule depends on an unknown value", detail)
    }
}

/// A diagnostic gives only an error's kind, because its path may hold a secret map key.
fn kind_of(error: &Error) -> String {
    format!("{:?}", error.kind()).to_lowercase()
}

/// Cuts a dotted path where it leaves the schema, as it does at a map's key.
pub(crate) fn within_schema(mut shape: &Shape, attribute: &str) -> String {
    let known = attribute.split('.').take_while(|name| {
        let object = shape.innermost();
        object.slot(name).map(|slot| shape = object.child(slot)).is_some()
    });
    known.collect::<Vec<_>>().join(".")
}
