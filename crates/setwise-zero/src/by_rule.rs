//! Equivalence of values that a rule lets differ in their bytes.
//!
//! It covers `compare`, `implied`, and the entries of a map that `local` or `zero` leave out. A string that
//! holds a document is parsed, and the two documents are compared like any other values.

use std::borrow::Cow;

use setwise_model::{Kind, View, zip_named};

use crate::{Comparer, Lens, hash_bytes, mix};

/// The text of a scalar, in the spelling that stands for all that are equivalent to it.
#[inline]
pub fn canonical_text(scalar: View<'_>) -> Cow<'_, str> {
    if !scalar.shape().flags.compared_by_rule {
        return scalar.text().into();
    }
    scalar.document().map_or_else(|| scalar.spelled().1, |document| document.write(document.root()).into())
}

/// Whether the value is the same as null.
#[inline(never)]
pub(crate) fn is_nothing(lens: Lens, view: View<'_>) -> bool {
    if view.is_null() || (view.is_scalar() && view.scalar_meaning().is_none()) {
        return true;
    }
    let is_empty = match view.kind() {
        Kind::Map => shown(lens, view).next().is_none(),
        _ => view.is_sequence() && view.count() == 0,
    };
    let is_implied = |implied| {
        let mut comparer = Comparer::default();
        comparer.same_content(Lens::MEANING, view, implied) || comparer.fits_as_sets(view, implied)
    };
    (is_empty && !view.shape().flags.zero_distinct) || view.implied().is_some_and(is_implied)
}

/// The entries of a map that count in a comparison through `lens`.
pub(crate) fn shown(lens: Lens, map: View<'_>) -> impl Iterator<Item = (&str, View<'_>)> {
    let is_by_rule = map.shape().flags.compared_by_rule && !lens.spelling;
    map.named().filter(move |&(_, entry)| {
        !is_by_rule
            || (lens.sees(entry.shape())
                && !(entry.shape().flags.absent_is_null && lens.counts_as_null(entry)))
    })
}

#[inline(never)]
pub(crate) fn scalar_hash(lens: Lens, scalar: View<'_>) -> u64 {
    if let Some(document) = scalar.document() {
        return mix(Kind::String as u64, Comparer::default().fingerprint(lens, document.root()));
    }
    let (kind, text) = scalar.spelled();
    hash_bytes(kind as u64, text.as_bytes())
}

impl<'a> Comparer<'a> {
    #[inline(never)]
    pub(crate) fn same_by_rule(&mut self, lens: Lens, a: View<'a>, b: View<'a>) -> bool {
        match (lens.counts_as_null(a), lens.counts_as_null(b)) {
            (false, false) => self.same_content(lens, a, b),
            (a, b) => a && b,
        }
    }

    /// Whether a value is the one that a rule gives for its place.
    pub fn fits(&mut self, value: View<'a>, given: View<'a>) -> bool {
        let given = given.with_shape(value.shape());
        self.same(Lens::MEANING, value, given) || self.fits_as_sets(value, given)
    }

    /// As [`Self::fits`], for a set that has no schema, such as a policy's actions. A rule cannot write a
    /// set, so it gives the members as a list, or a single member by itself.
    fn fits_as_sets(&mut self, value: View<'a>, given: View<'a>) -> bool {
        match (value.kind(), given.kind()) {
            _ if !value.shape().is_schemaless() => false,
            (Kind::Set, Kind::List) => {
                value.count() == given.count()
                    && value.children().all(|x| given.children().any(|y| self.fits(x, y)))
                    && given.children().all(|y| value.children().any(|x| self.fits(x, y)))
            }
            (Kind::Set, _) => value.count() == 1 && self.fits(value.child(0), given),
            (Kind::Map, Kind::Map) => {
                zip_named(value, given).all(|(_, x, y)| x.zip(y).is_some_and(|(x, y)| self.fits(x, y)))
            }
            _ => false,
        }
    }

    /// Compares two values without asking whether they are the same as null.
    fn same_content(&mut self, lens: Lens, a: View<'a>, b: View<'a>) -> bool {
        if a.is_scalar() && b.is_scalar() {
            return crate::identical(a, b)
                || match (a.document(), b.document()) {
                    (Some(x), Some(y)) => Comparer::default().same(lens, x.root(), y.root()),
                    (None, None) => a.spelled() == b.spelled(),
                    _ => false,
                };
        } else if a.kind() != b.kind() {
            return false;
        } else if a.kind() != Kind::Map {
            return a.count() == b.count() && self.same_children(lens, a, b);
        }
        let mut later = shown(lens, b);
        shown(lens, a)
            .all(|(key, x)| later.next().is_some_and(|(name, y)| key == name && self.same(lens, x, y)))
            && later.next().is_none()
    }
}
