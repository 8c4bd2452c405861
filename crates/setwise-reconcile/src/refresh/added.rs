//! Recognises what the server adds: the elements that an `ignore` rule describes, and the keys that
//! an `extra` rule describes.

use setwise_model::{RuleIndex, Shape, View};
use setwise_zero::Comparer;

/// Whether an `ignore` rule describes the element, or may once its unknowns are known.
pub fn matches_ignore<'a>(
    comparer: &mut Comparer<'a>,
    collection: &'a Shape,
    element: View<'a>,
    or_unknown: bool,
) -> bool {
    let rules = collection.rules();
    RuleIndex::candidates(rules.ignore_index.as_deref(), &rules.ignore, "", element).any(|pattern| {
        pattern.iter().all(|(route, wanted)| {
            let mut found = false;
            element.visit_along(route, &mut |value, arrived| {
                found |= (or_unknown && value.holds_unknown())
                    || (arrived && comparer.fits(value, View::root(wanted, value.shape())));
            });
            found
        })
    })
}

/// Whether an `extra` rule describes a key of `map`. In a map without a partner, such as an imported
/// one, "any key" would describe all that it holds, so only narrower patterns count.
pub fn is_extra(map: &Shape, key: &str, has_partner: bool) -> bool {
    map.rules().extra_matching(key).any(|pattern| has_partner || pattern != "*")
}
