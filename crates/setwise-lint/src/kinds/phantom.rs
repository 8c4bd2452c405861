//! The finding `phantom`: Update reads an extra, empty element.
//!
//! When an element that holds a map is edited or removed, SDKv2 leaves the map's size behind in its flat
//! state, and reads that as an element. A computed map leaves nothing behind.

use setwise_model::{Shape, Type};

use super::{Collection, Definition, Trouble, listed};
use crate::walk::{Visit, places};

pub(super) const DEFINITION: Definition = Definition {
    name: "phantom",
    symptom: "After a user edits or removes an element whose map has entries, d.Get in Update returns an extra \
        empty element. The plan does not show it, and the provider sends it to the API.",
    fix: "Add the rule `drop_phantoms = true`, or read the set with setwisesdk's GetSet. In the schema, make the \
        set a list.",
};

pub(super) fn check(set: &Collection<'_>) -> Option<Trouble> {
    let element = set.outermost_element().filter(|_| set.is_sdk && !set.shape.flags.drops_phantoms)?;
    if is_or_holds_maps(element) {
        let message =
            "its members are maps, so after one is edited or removed, Update reads an extra empty member";
        return Some(Trouble { message: message.into(), attributes: Vec::new(), rules: Vec::new() });
    }
    let maps = places(element, |shape| match () {
        () if shape.flags.computed => Visit::Skip,
        () if is_or_holds_maps(shape) => Visit::Take,
        () => Visit::Enter,
    });
    let rule = matches!(element.ty, Type::Object(_)).then(|| (String::new(), "drop_phantoms = true".into()));
    (!maps.is_empty()).then(|| Trouble {
        message: format!(
            "after an element with entries in {} is edited or removed, Update reads an extra empty element",
            listed(&maps)
        ),
        attributes: maps,
        rules: Vec::from_iter(rule),
    })
}

/// Whether it is a map, or a list or set of maps.
fn is_or_holds_maps(shape: &Shape) -> bool {
    matches!(shape.ty, Type::Map(_)) || shape.member().is_some_and(is_or_holds_maps)
}
