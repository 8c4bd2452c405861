//! Scores a pair: the log of how much likelier its agreements and differences are for one element
//! that was edited than for one that was replaced by another. Each column adds its part.

use std::cmp::Ordering;

use crate::describe::{Description, Words};
use crate::facts::{Element, Fact, Facts, Sort, zip_columns};
use crate::leaves::ColumnId;
use crate::weights::*;
use crate::worth::{Worth, appraise};
use crate::{AFTER, BEFORE};

/// The mass of an attribute, which its members share out.
const WHOLE: i64 = 1 << 16;

/// About so many pairs are enough to say which columns were edited.
const CHURN_SAMPLE: usize = 256;

/// How good a pair is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Score {
    /// Above 0, it reads better as an edit than as a removal and an addition.
    pub(crate) total: Points,
    /// Just one column differs, so one may be the other renamed.
    pub(crate) is_close: bool,
}

pub(crate) struct Scorer {
    worths: Vec<Worth>,
    /// Without them, text is either equal or different.
    pub(crate) words: Option<Words>,
    /// How many elements of each side are still to pair.
    pub(crate) left: [usize; 2],
}

/// A score in the making. Its points are multiplied by mass.
#[derive(Default)]
struct Tab {
    points: i64,
    differences: u32,
    shares_any: bool,
    has_other_case: bool,
}

impl Scorer {
    pub(crate) fn new(description: &Description<'_>) -> Self {
        let left = [BEFORE, AFTER].map(|side| description.side(side).len());
        Self { worths: appraise(description), words: None, left }
    }

    /// `in_place`: from how many directions the two stand at one place in a list.
    pub(crate) fn score(&self, description: &Description<'_>, pair: [Element; 2], in_place: usize) -> Score {
        let mut tab = Tab::default();
        zip_columns(pair.map(|element| description.values.of(element)), |column, own| {
            let worth = &self.worths[column as usize];
            let unshared = tab.add_agreements(&description.values, worth, own);
            let unexcused = |side: usize| match unshared[side] {
                0 => 0,
                _ if description.fits_anything(pair[1 - side], column) => 0,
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
            tab.differences += 1;
            tab.points -= mass * worth.differs * (100 - near.max(worth.churn)) / 100;
            // Members that only came or went resemble nothing.
            let exchanged = unshared[BEFORE].min(unshared[AFTER]).min(mass);
            tab.points += exchanged * worth.agrees * near / 100;
        });
        let differences = tab.differences + u32::from(tab.has_other_case);
        let whole = match differences {
            // One element that is all unknown, in place of several, stands for none in particular.
            0 if !tab.shares_any && self.left[BEFORE] > self.left[AFTER] => return Score::default(),
            0 => NO_DIFFERENCE,
            1 => ONE_DIFFERENCE,
            _ => 0,
        };
        Score {
            total: tab.points / WHOLE + whole + IN_PLACE * in_place as Points,
            is_close: differences == 1,
        }
    }

    /// Learns from likely pairs which columns were edited across the collection, and says whether any was.
    pub(crate) fn learn_churn(&mut self, description: &Description<'_>, pairs: &[[Element; 2]]) -> bool {
        let mut counts = vec![(0, 0); self.worths.len()];
        let one_in = (pairs.len() / CHURN_SAMPLE).max(1) as u64;
        for pair in pairs.iter().filter(|pair| description.values.digest(pair[BEFORE]).is_multiple_of(one_in))
        {
            zip_columns(pair.map(|element| description.values.of(element)), |column, [a, b]| {
                let (compared, changed) = &mut counts[column as usize];
                *compared += 1;
                *changed += i64::from(!a.iter().map(|fact| fact.key).eq(b.iter().map(|fact| fact.key)));
            });
        }
        for (worth, (compared, changed)) in self.worths.iter_mut().zip(counts) {
            // A pair's own difference must not excuse it.
            worth.churn = 100 * (changed - 1).max(0) / (compared + 1);
        }
        self.worths.iter().any(|worth| worth.churn > MOSTLY_EDITED)
    }
}

impl Tab {
    /// Adds what two elements share in one column, and returns the mass that each does not share.
    #[inline]
    fn add_agreements(&mut self, values: &Facts, worth: &Worth, own: [&[Fact]; 2]) -> [i64; 2] {
        let mut unshared = [0; 2];
        let counted = |fact: Option<&Fact>| fact.filter(|fact| fact.sort != Sort::Hint).map_or(0, mass);
        zip_facts(own, |a, b| {
            let (Some(a), Some(b)) = (a, b) else {
                unshared = [unshared[BEFORE] + counted(a), unshared[AFTER] + counted(b)];
                return;
            };
            // Half of all elements share a flag by chance, however few show it here.
            if a.sort != Sort::Flag {
                let points = worth.agrees * values.rarity(a) * (100 - worth.churn) / 10_000;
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
