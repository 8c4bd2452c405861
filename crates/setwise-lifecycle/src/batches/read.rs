//! Empties the sets of a prior state whose elements a rule says that Read does not need.
//!
//! The framework's Read takes time quadratic in the prior set's size, even if it never looks at it.

use setwise_model::{Arena, Result, Shape, View};

use super::{Route, at, routes, without_elements};

/// The sets of a prior state that Read need not be handed.
#[derive(Debug)]
pub(crate) struct Unread<'a> {
    prior: View<'a>,
    routes: Vec<Route>,
}

/// `None` if no set with the rule has elements.
pub(crate) fn unread<'a>(prior: View<'a>, has_rule: &impl Fn(&Shape) -> bool) -> Option<Unread<'a>> {
    let mut routes = routes(prior, has_rule);
    routes.retain(|route| has_elements(prior, route));
    (!routes.is_empty()).then_some(Unread { prior, routes })
}

impl<'a> Unread<'a> {
    /// The shapes of those sets.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = &'a Shape> {
        self.routes.iter().filter_map(|route| at(self.prior, route)).map(View::shape)
    }

    /// The prior state in which they are empty.
    pub(crate) fn prior(&self) -> Result<Arena> {
        without_elements(self.prior, self.routes.iter())
    }

    /// Whether Read has filled each of those sets. One that is still empty may be just the empty set that
    /// Read was given.
    pub(crate) fn is_filled_in(&self, state: View<'_>) -> bool {
        self.routes.iter().all(|route| has_elements(state, route))
    }
}

fn has_elements(value: View<'_>, route: &[usize]) -> bool {
    at(value, route).is_some_and(|set| set.count() > 0)
}
