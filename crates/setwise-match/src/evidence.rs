//! Weighs whether two elements are one.

use std::cmp::Ordering;

use setwise_model::Naming;

use crate::leaves::ColumnId;
use crate::profile::{Held, Profile, Profiles, Spread, UNIQUE_STRING};

// Likeness is the shared part of two elements' weight, in thousandths.
const LIKE_ENOUGH: u64 = 300;
/// When they also share a position, or a value that could be a key.
const LIKE_ENOUGH_WITH_SUPPORT: u64 = 150;
const LIKE_ENOUGH_UNDER_ANOTHER_NAME: u64 = 400;
/// What a rename must leave shared: more than a flag, or a short text such as "1".
const RENAME_WEIGHT: u64 = UNIQUE_STRING * 7 / 10;
/// The least that a number weighs if only one element has it.
const UNIQUE_NUMBER: u64 = UNIQUE_STRING * 6 / 10;
/// Puts a shared unique name above any two pairs without one.
const NAME_BONUS: u32 = 3000;

/// What two elements share and where they differ.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evidence {
    /// Both elements' weights, summed.
    shared: u64,
    differing: u64,
    /// Of the features that a wildcard on the other side may or may not turn out to equal.
    excused: u64,
    pub(crate) differing_columns: u32,
    /// A feature in the last column that differs.
    pub(crate) difference: Option<Held>,
    same_unique_name: bool,
    renamed: bool,
    shares_likely_key: bool,
    shares_unique_number: bool,
}

/// How far the evidence goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// They may pair; a higher score wins.
    Related(u32),
    /// Nothing rare is shared, yet only one plain attribute differs.
    OneDifference,
    /// Nothing differs and nothing is shared, as with an element that is all unknown.
    Blank,
    Unrelated,
}

impl Evidence {
    pub(crate) fn gather(profiles: &Profiles<'_>, a: Profile<'_>, b: Profile<'_>) -> Self {
        let mut evidence = Self::default();
        let place = |held: &Held| (held.column, held.feature);
        let (mut left, mut right) = (a.held, b.held);
        loop {
            let order = match (left.first(), right.first()) {
                (Some(x), Some(y)) => place(x).cmp(&place(y)),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return evidence,
            };
            match order {
                Ordering::Equal => evidence.share(profiles, &left[0], &right[0]),
                Ordering::Less => evidence.miss(profiles, &left[0], b.wildcards),
                Ordering::Greater => evidence.miss(profiles, &right[0], a.wildcards),
            }
            left = &left[usize::from(order.is_le())..];
            right = &right[usize::from(order.is_ge())..];
        }
    }

    fn share(&mut self, profiles: &Profiles<'_>, a: &Held, b: &Held) {
        self.shared += u64::from(a.weight) + u64::from(b.weight);
        if a.is_alone && b.is_alone && a.spread == Spread::OnePair {
            self.same_unique_name |= profiles.columns[a.column].naming == Naming::Name;
            self.shares_unique_number |= !a.is_string && u64::from(a.weight) >= UNIQUE_NUMBER;
            self.shares_likely_key |= profiles.is_always_filled(a.column);
        }
    }

    #[inline(always)]
    fn miss(&mut self, profiles: &Profiles<'_>, held: &Held, other_wildcards: &[ColumnId]) {
        if held.is_hint {
            return;
        }
        if profiles.covers(other_wildcards, held.column) {
            self.excused += u64::from(held.weight);
            return;
        }
        self.differing += u64::from(held.weight);
        self.renamed |= profiles.columns[held.column].naming == Naming::Name;
        self.differing_columns += u32::from(self.difference.is_none_or(|last| last.column != held.column));
        // A dynamic column may hold text on one side only, and which side comes last means nothing.
        let has_text = self.difference.is_some_and(|last| last.column == held.column && last.is_string);
        self.difference = Some(Held { is_string: held.is_string || has_text, ..*held });
    }

    /// `in_place`: they are at the same place in a list. `alone`: nothing else is in it.
    pub(crate) fn verdict(&self, profiles: &Profiles<'_>, in_place: bool, alone: bool) -> Verdict {
        let likeness = |against: u64| 1000 * self.shared / (self.shared + against).max(1);
        // An excused feature counts a little against, so that known agreement beats possible agreement.
        let score = 10 + likeness(self.differing + self.excused / 4) as u32 + 5 * u32::from(in_place);
        let likeness = likeness(self.differing);
        let one_difference = self.differing_columns == 1;
        let names_something = |held: Held| {
            let column = &profiles.columns[held.column];
            column.depth == 1 && column.naming >= Naming::Reference
        };
        let related = if self.same_unique_name {
            return Verdict::Related(score + NAME_BONUS);
        } else if self.differing_columns == 0 {
            return if self.shared > 0 || in_place { Verdict::Related(score) } else { Verdict::Blank };
        } else if self.renamed {
            let rare_enough = self.shared >= 2 * RENAME_WEIGHT;
            (one_difference && (self.shares_unique_number || (in_place && alone)))
                || (rare_enough && (one_difference || likeness >= LIKE_ENOUGH_UNDER_ANOTHER_NAME))
        } else if in_place || self.shares_likely_key {
            likeness >= LIKE_ENOUGH_WITH_SUPPORT
        } else {
            likeness >= LIKE_ENOUGH
        };
        if related {
            Verdict::Related(score)
        } else if !one_difference || self.difference.is_some_and(names_something) {
            Verdict::Unrelated
        } else if in_place {
            Verdict::Related(score)
        } else {
            Verdict::OneDifference
        }
    }
}
