//! The finding `computed`: an edited element loses its computed values.
//!
//! Terraform matches a set element to its prior version only if everything configured in it is unchanged.
//! After any edit it takes the element for a new one, which has no computed values yet.

use super::{Collection, Definition, Trouble, listed};
use crate::walk::{Visit, places};

pub(super) const DEFINITION: Definition = Definition {
    name: "computed",
    symptom: "After a user edits one attribute of an element, Terraform cannot match it with its prior self. The \
        plan drops the element's computed values, such as an id or a default that the server chose, and Update \
        does not get them.",
    fix: "Give each value that lasts as long as its element the rule `stable = true`, and the set a `key` if one \
        attribute names its elements. In the schema, make the set a map by that name.",
};

pub(super) fn check(set: &Collection<'_>) -> Option<Trouble> {
    let element = set.outermost_element()?;
    let lost = |has_options: bool| {
        places(element, |shape| match () {
            () if !shape.flags.computed => Visit::Enter,
            () if shape.flags.filled_by_api || shape.flags.planned_unknown => Visit::Skip,
            () if shape.flags.stable || shape.rules().default.is_some() => Visit::Skip,
            () if shape.flags.computed_only() || has_options => Visit::Take,
            () => Visit::Skip,
        })
    };
    let configurable = places(element, |shape| match () {
        () if shape.flags.computed_only() => Visit::Skip,
        () if shape.flags.computed || shape.innermost().fields().is_empty() => Visit::Take,
        () => Visit::Enter,
    });
    // Some configurable attribute must be left to identify the edited element, unless the set holds at
    // most one.
    let needed = if set.shape.flags.at_most_one { 1 } else { 2 };
    let lost = if configurable.len() < needed { Vec::new() } else { lost(configurable.len() > needed) };
    (!lost.is_empty()).then(|| Trouble {
        message: format!("after any edit of an element, the plan drops its computed {}", listed(&lost)),
        rules: lost.iter().map(|path| (path.clone(), "stable = true".into())).collect(),
        attributes: lost,
    })
}
