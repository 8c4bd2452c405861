//! Scores a candidate pair. Above 0, it reads better as one edited element than as a removal and an addition.
//!
//! Each column adds points if the two agree in it and takes points away if they differ, by its
//! [weight](crate::column_weights). As in record linkage, points stand for the logarithm of odds, which
//! is why they add up. Scoring takes time linear in the two elements' values.

use std::cmp::Ordering;

use crate::column_weights::{ColumnWeight, weigh_columns};
use crate::facts::{Element, Fact, FactKind, Facts, zip_columns};
use crate::leaves::ColumnId;
use crate::table::{ElementTable, Words};
use crate::weights::*;
use crate::{AFTER, BEFORE};

/// The fixed-point weight, or *mass*, of one attribute. The members of a collection divide it among them.
const WHOLE: i64 = 1 << 16;

/// A sample of about this many pairs is enough to tell which columns were edited.
const EDIT_RATE_SAMPLE: usize = 256;

/// How good a pair is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Score {
    /// Above 0, an edit is likelier than a removal and an addition.
    pub(crate) total: Points,
    /// Just one column differs, so one may be the other renamed.
    pub(crate) is_close: bool,
}

pub(crate) struct Scorer {
    column_weights: Vec<ColumnWeight>,
    /// The words of the elements' text. Without them, text is either equal or different.
    pub(crate) words: Option<Words>,
    /// How many elements of each side are still to pair.
    pub(crate) left: [usize; 2],
}

/// A running total for one pair. Its points are multiplied by mass.
#[derive(Default)]
struct Tally {
    points: i64,
    differences: u32,
    shares_any: bool,
    has_other_case: bool,
}

impl Scorer {
    pub(crate) fn new(table: &ElementTable<'_>) -> Self {
        let left = [BEFORE, AFTER].map(|side| table.side(side).len());
        Self { column_weights: weigh_columns(table), words: None, left }
    }

    /// Scores one pair. `in_place` is 0, 1 or 2: from how many directions the two elements have the same
    /// position in a list.
    pub(crate) fn score(&self, table: &ElementTable<'_>, pair: [Element; 2], in_place: usize) -> Score {
        let mut tally = Tally::default();
        zip_columns(pair.map(|element| table.values.of(element)), |column, own| {
            let weight = &self.column_weights[column as usize];
            let unshared = tally.add_agreements(&table.values, weight, own);
            let unexcused = |side: usize| match unshared[side] {
                0 => 0,
                _ if table.fits_anything(pair[1 - side], column) => 0,
                mass => mass.min(WHOLE),
            };
            let mass = unexcused(BEFORE).max(unexcused(AFTER));
            if mass == 0 {
                return;
            }
            // Words have no letter case, so they would call such twins the same.
            let are_twins = || own.iter().all(|facts| facts.iter().any(|fact| fact.case_counts));
            let words = self.words.as_ref().filter(|_| !are_twins());
            let near = words.map_or(0, |words| nearness(words, pair, column));
            tally.differences += 1;
            tally.points -= mass * weight.differs * (100 - near.max(weight.edit_rate)) / 100;
            // Members that only came or went resemble nothing.
            let exchanged = unshared[BEFORE].min(unshared[AFTER]).min(mass);
            tally.points += exchanged * weight.agrees * near / 100;
        });
        let differences = tally.differences + u32::from(tally.has_other_case);
        let whole = match differences {
            // One element that is all unknown, in place of several, stands for none in particular.
            0 if !tally.shares_any && self.left[BEFORE] > self.left[AFTER] => return Score::default(),
            0 => NO_DIFFERENCE,
            1 => ONE_DIFFERENCE,
            _ => 0,
        };
        Score {
            total: tally.points / WHOLE + whole + IN_PLACE * in_place as Points,
            is_close: differences == 1,
        }
    }

    /// Learns from likely pairs which columns were edited across the collection, and says whether any was.
    pub(crate) fn learn_edit_rates(&mut self, table: &ElementTable<'_>, pairs: &[[Element; 2]]) -> bool {
        let mut counts = vec![(0, 0); self.column_weights.len()];
        let one_in = (pairs.len() / EDIT_RATE_SAMPLE).max(1) as u64;
        for pair in pairs.iter().filter(|pair| table.values.digest(pair[BEFORE]).is_multiple_of(one_in)) {
            zip_columns(pair.map(|element| table.values.of(element)), |column, [a, b]| {
                let (compared, changed) = &mut counts[column as usize];
                *compared += 1;
                *changed += i64::from(!a.iter().map(|fact| fact.key).eq(b.iter().map(|fact| fact.key)));
            });
        }
        for (weight, (compared, changed)) in self.column_weights.iter_mut().zip(counts) {
            // One change is not counted, so that a pair's own difference cannot make its column look
            // widely edited.
            weight.edit_rate = 100 * (changed - 1).max(0) / (compared + 1);
        }
        self.column_weights.iter().any(|weight| weight.edit_rate > MOSTLY_EDITED)
    }
}

impl Tally {
    /// Adds what two elements share in one column, and returns the mass that each does not share.
    #[inline]
    fn add_agreements(&mut self, values: &Facts, weight: &ColumnWeight, own: [&[Fact]; 2]) -> [i64; 2] {
        let mut unshared = [0; 2];
        let counted = |fact: Option<&Fact>| fact.filter(|fact| fact.kind != FactKind::Hint).map_or(0, mass);
        zip_facts(own, |a, b| {
            let (Some(a), Some(b)) = (a, b) else {
                unshared = [unshared[BEFORE] + counted(a), unshared[AFTER] + counted(b)];
                return;
            };
            // Half of all elements share a flag by chance, however few show it here.
            if a.kind != FactKind::Flag {
                let points = weight.agrees * values.rarity(a) * (100 - weight.edit_rate) / 10_000;
                self.points += points * mass(a).min(mass(b));
            }
            self.shares_any = true;
            self.has_other_case |= a.spelling != b.spelling;
        });
        unshared
    }
}

/// A long list weighs no more than one attribute.
#[inline]
fn mass(fact: &Fact) -> i64 {
    if fact.siblings == 1 { WHOLE } else { WHOLE / i64::from(fact.siblings) }
}

/// How nearly one text contains the other, by their rare words.
fn nearness(words: &Words, pair: [Element; 2], column: ColumnId) -> Percent {
    let own = pair.map(|element| {
        let all = words.of(element);
        &all[all.partition_point(|word| word.column < column)
            ..all.partition_point(|word| word.column <= column)]
    });
    let (mut shared, mut totals) = (0, [0; 2]);
    zip_facts(own, |a, b| {
        let weight = a.or(b).map_or(0, |word| COMMON_WORD + words.facts.rarity(word));
        totals[BEFORE] += a.map_or(0, |_| weight);
        totals[AFTER] += b.map_or(0, |_| weight);
        shared += a.and(b).map_or(0, |_| weight);
    });
    let contained = 100 * shared / totals[BEFORE].min(totals[AFTER]).max(1);
    (100 * (contained - NEAR_FROM) / (100 - NEAR_FROM)).max(0)
}

/// Calls `visit` with each key of one column, and the fact that each element has for it.
#[inline]
fn zip_facts([mut a, mut b]: [&[Fact]; 2], mut visit: impl FnMut(Option<&Fact>, Option<&Fact>)) {
    loop {
        let order = match (a.first(), b.first()) {
            (Some(x), Some(y)) => x.key.cmp(&y.key),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => return,
        };
        let x = if order.is_le() { a.split_off_first() } else { None };
        visit(x, if order.is_ge() { b.split_off_first() } else { None });
    }
}
