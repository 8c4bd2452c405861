//! Decides whether printing one value would reveal a secret of another.
//!
//! When a list element is replaced by one with a sensitive attribute, the old element may hold the same
//! text unmarked. `diff` then hides the old element too.

use std::collections::BTreeMap;

use setwise_model::View;

/// Whether `value` has something in the open at a place where `other` has a secret. All members of
/// a list or set are one place, since a secret may change its position.
pub(crate) fn reveals_secret_of(value: View<'_>, other: View<'_>) -> bool {
    let mut places = Places::default();
    places.add(other);
    places.are_shown_by(value)
}

/// A tree of places. A member's name is `None`.
#[derive(Default)]
struct Places<'a> {
    is_secret: bool,
    below: BTreeMap<Option<&'a str>, Self>,
}

fn parts(value: View<'_>) -> impl Iterator<Item = (Option<&str>, View<'_>)> {
    value
        .children()
        .enumerate()
        .map(move |(index, child)| (value.has_names().then(|| value.name(index)), child))
}

impl<'a> Places<'a> {
    fn add(&mut self, value: View<'a>) {
        self.is_secret |= value.is_sensitive();
        if !self.is_secret {
            for (name, part) in parts(value).filter(|(_, part)| part.is_sensitive() || part.count() > 0) {
                self.below.entry(name).or_default().add(part);
            }
        }
    }

    fn are_shown_by(&self, value: View<'a>) -> bool {
        let shows = |(name, part)| self.below.get(&name).is_some_and(|places| places.are_shown_by(part));
        !value.is_sensitive() && !value.is_null_or_zero() && (self.is_secret || parts(value).any(shows))
    }
}
