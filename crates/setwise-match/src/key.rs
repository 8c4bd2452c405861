//! Stage 2 of pairing: pairs the elements that have the same declared key.

use std::cmp::Reverse;
use std::collections::HashSet;

use setwise_model::{Field, Kind, NameHint, Shape, View};
use setwise_zero::{Comparer, Lens, mix, scalar_fingerprint};
use smallvec::SmallVec;

use crate::equivalent::{Keyed, for_each_shared};
use crate::{AFTER, BEFORE, Matcher, Stage, Strength};

/// What an element's declared key says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// Its fingerprint.
    Known(u64),
    /// It is null or empty, or none is declared, so it identifies nothing.
    Unset,
    /// Part of it is unknown or still to be computed.
    Unknown,
}

impl Key {
    /// Whether elements with these keys cannot be one.
    pub(crate) fn excludes(self, other: Self) -> bool {
        self != other && self != Self::Unknown && other != Self::Unknown
    }
}

pub(crate) fn has_key(collection: &Shape) -> bool {
    !collection.rules().key.is_empty()
}

/// The declared key of an element of a collection.
pub fn key_of<'a>(comparer: &mut Comparer<'a>, collection: &Shape, element: View<'a>) -> Key {
    let (mut is_known, mut is_set) = (true, false);
    let fingerprint = collection.rules().key.iter().fold(0, |state, route| {
        let mut sum = 0_u64;
        element.visit_along(route, &mut |part, _| {
            let flags = &part.shape().flags;
            is_known &= !(part.holds_unknown() || (part.is_null() && flags.computed));
            // SDKv2 reads an unset number as 0, but a required one was written.
            is_set |= !(part.is_null_or_zero() || Lens::MEANING.counts_as_null(part))
                || (flags.compared_by_rule && part.implied().is_some())
                || (matches!(part.kind(), Kind::Int | Kind::Bool) && (flags.required || flags.zero_distinct));
            if !Lens::MEANING.counts_as_null(part) {
                sum = sum.wrapping_add(comparer.fingerprint(Lens::MEANING, part));
            }
        });
        mix(state, sum)
    });
    match (is_known, is_set) {
        (false, _) => Key::Unknown,
        (true, false) => Key::Unset,
        (true, true) => Key::Known(fingerprint),
    }
}

/// The attributes that could be declared as a collection's key: their values are unique among the
/// elements, and are not secret. Those whose name or schema suggests an identity come first.
pub fn possible_keys(collection: View<'_>) -> Vec<String> {
    let Some(member) = collection.shape().member().filter(|_| collection.is_sequence()) else {
        return Vec::new();
    };
    let is_key = |&(slot, field): &(usize, &Field)| {
        let flags = &field.shape.flags;
        let mut seen = HashSet::<_, ahash::RandomState>::default();
        let mut is_own = |value: View<'_>| {
            matches!(value.kind(), Kind::String | Kind::Int)
                && (value.kind() == Kind::Int || !value.is_null_or_zero())
                && seen.insert(scalar_fingerprint(Lens::MEANING, value))
        };
        field.is_identifier
            && !(flags.sensitive || flags.local_or_masked || flags.write_only || flags.computed_only())
            && collection
                .children()
                .all(|element| element.kind() == Kind::Object && is_own(element.child(slot)))
    };
    let mut fields: Vec<&Field> =
        member.fields().iter().enumerate().filter(is_key).map(|entry| entry.1).collect();
    fields.sort_by_key(|field| {
        Reverse((field.naming == NameHint::Name, field.shape.flags.required, field.naming))
    });
    fields.into_iter().map(|field| field.name.to_string()).collect()
}

impl Matcher<'_, '_> {
    /// Pairs the elements whose key is unique. Those whose key is repeated, unset or unknown are left to
    /// inference.
    pub(crate) fn pair_by_key(&mut self) {
        let shape = self.sides[AFTER].shape();
        let (mut some_unknown, mut some_unset) = (false, [false; 2]);
        let keyed = [BEFORE, AFTER].map(|side| {
            let mut keyed = Keyed::new();
            // An earlier element that is paired already still makes its key a repeated one.
            for index in
                (0..self.sides[side].count()).filter(|&i| side == BEFORE || self.pairing.is_open(side, i))
            {
                let is_open = self.pairing.is_open(side, index);
                match key_of(self.comparer, shape, self.sides[side].child(index)) {
                    Key::Known(key) => keyed.push((key, index as u32)),
                    Key::Unset => some_unset[side] |= is_open,
                    Key::Unknown => some_unknown |= is_open,
                }
            }
            keyed.sort_unstable();
            keyed
        });
        let keyed = [&keyed[BEFORE][..], &keyed[AFTER][..]];
        let mut some_repeated = false;
        for_each_shared(keyed, |before, after| match (before, after) {
            ([a], [b]) if self.pairing.is_open(BEFORE, a.1 as usize) => {
                self.pairing.join(a.1 as usize, b.1 as usize, Stage::Key, Strength::Certain);
            }
            _ => some_repeated = true,
        });
        if some_repeated || some_unknown || some_unset == [true; 2] {
            self.infer_among_all();
        }
        if some_repeated {
            for_each_shared(keyed, |before, after| self.pair_last_of_key([before, after]));
        }
    }

    /// If only one element with a repeated key is left on each side, pairs the two as an edit.
    fn pair_last_of_key(&mut self, runs: [&[(u64, u32)]; 2]) {
        let [before, after] = [BEFORE, AFTER].map(|side| {
            let indexes = runs[side].iter().map(|entry| entry.1 as usize);
            indexes.filter(|&index| self.pairing.is_open(side, index)).take(2).collect::<SmallVec<[_; 2]>>()
        });
        if let (&[before], &[after]) = (&before[..], &after[..]) {
            self.pairing.join(before, after, Stage::Inferred, Strength::Weak);
        }
    }
}
