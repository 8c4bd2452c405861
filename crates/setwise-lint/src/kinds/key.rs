//! The finding `key`: a declared key leaves out the attribute that names an element.
//!
//! setwise takes elements with the same key for one element, so values would pass from the old one to the
//! new.

use setwise_model::{NameHint, RouteStep, Shape};

use super::{Collection, Definition, Trouble, listed};
use crate::walk::{Visit, dotted, places};

pub(super) const DEFINITION: Definition = Definition {
    name: "key",
    symptom: "The declared key leaves out the attribute that names an element. When a user replaces an element \
        by another with the same key, the new one is given the old one's stable, local or masked values.",
    fix: "Add that attribute to the rule `key`.",
};

pub(super) fn check(collection: &Collection<'_>) -> Option<Trouble> {
    let (key, element) = (&collection.shape.rules().key, collection.shape.innermost());
    if key.is_empty()
        || collection.shape.flags.at_most_one
        || key.iter().any(|route| names_something(element, route))
    {
        return None;
    }
    let names = element.fields().iter().filter(|field| {
        let flags = field.shape.flags;
        flags.required
            && !flags.local_or_masked
            && field.shape.member().is_none()
            && field.naming >= NameHint::Reference
    });
    let names: Vec<String> = names.map(|field| dotted(&[&field.name])).collect();
    let carried = places(element, |shape| match shape.flags {
        flags if flags.stable || flags.local_or_masked => Visit::Take,
        _ => Visit::Enter,
    });
    (!names.is_empty() && !carried.is_empty()).then(|| Trouble {
        message: format!(
            "its key leaves out {}, so an element that differs there is given the old one's {}",
            listed(&names),
            listed(&carried)
        ),
        attributes: names,
        rules: Vec::new(),
    })
}

/// Whether one attribute of a key is a name or an id. One inside a map or a document may be anything.
fn names_something(element: &Shape, route: &[RouteStep]) -> bool {
    let (mut shape, mut hint) = (element, NameHint::Plain);
    for step in route {
        let RouteStep::Field(slot) = step else { return true };
        let field = &shape.innermost().fields()[*slot];
        (shape, hint) = (&field.shape, field.naming);
    }
    hint >= NameHint::Reference || shape.flags.computed_only()
}
