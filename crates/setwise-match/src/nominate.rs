//! Chooses the candidate pairs to score, so that a large collection does not need all pairs tried.
//!
//! The first pass takes the pairs that share a value which no other element has. The second takes every
//! pair if few elements are left. Otherwise it indexes each element under its values and the rare words
//! in its text, and also under combinations of values, since a combination such as protocol and port can
//! be rare when neither value is. Two elements are candidates if they share an index entry that few
//! others have.
//!
//! Each element gets a bounded number of candidates. [`Candidates::incomplete`] says whether that left
//! any out.

use std::cmp::Reverse;

use setwise_zero::mix;
use smallvec::SmallVec;

use crate::facts::{Element, Fact, FactKind};
use crate::table::{ElementTable, Words};
use crate::{AFTER, BEFORE};

/// Up to this many elements a side, every pair is a candidate.
const FEW: usize = 64;
/// An index entry that more elements of one side share is too common to nominate all of their pairs.
const MOST_HOLDERS: usize = 16;
/// Scoring takes time in the size of both elements, so none is scored against more than this many.
const MOST_CANDIDATES: usize = 32;
/// This many of an element's common values, the rarest of them, are combined in twos for the index.
const COMBINED_VALUES: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct Candidates {
    /// Sorted.
    pub(crate) pairs: Vec<[Element; 2]>,
    /// Pairs picked from among very many alike, whose rivals go unscored. Sorted, and not in `pairs`.
    pub(crate) samples: Vec<[Element; 2]>,
    /// Whether a bound kept out a pair that shares something.
    pub(crate) incomplete: bool,
}

/// The pairs that share a value which no other open element has: the first pass needs no more.
pub(crate) fn by_sole_values(table: &mut ElementTable<'_>) -> Vec<[Element; 2]> {
    let mut pairs = std::mem::take(&mut table.sole_holders);
    // An element that was split into very many, or merged from them, is left to the second pass.
    let mut counts = vec![0_u32; table.side(AFTER).end as usize];
    pairs.iter().flatten().for_each(|&element| counts[element as usize] += 1);
    pairs.retain(|pair| pair.iter().all(|&element| counts[element as usize] as usize <= MOST_CANDIDATES));
    pairs
}

/// The candidates among the `left` elements. `ranks`, by element, break ties.
pub(crate) fn by_anything(
    table: &ElementTable<'_>,
    words: &Words,
    left: &[Vec<Element>; 2],
    ranks: &[u64],
) -> Candidates {
    let mut found = Candidates::default();
    if left.iter().all(|side| side.len() <= FEW) {
        found.pairs = left[BEFORE].iter().flat_map(|&a| left[AFTER].iter().map(move |&b| [a, b])).collect();
        return found;
    }
    let index = index(table, words, left);
    let first_later = table.side(AFTER).start;
    // For each earlier element, the later ones under each of its entries.
    let mut groups: Vec<(Element, &[Entry])> = Vec::new();
    for run in index.chunk_by(|a, b| a.key == b.key) {
        let (before, after) = run.split_at(run.partition_point(|entry| entry.element < first_later));
        if before.is_empty() || after.is_empty() {
            continue;
        } else if before.len().max(after.len()) <= MOST_HOLDERS {
            groups.extend(before.iter().map(|entry| (entry.element, after)));
        } else if run[0].is_whole {
            found.sample([before, after], ranks);
        } else {
            // A value that half of the elements have is a default, so skipping it loses nothing.
            found.incomplete |= 2 * before.len() < table.values.population() as usize;
        }
    }
    groups.sort_unstable_by_key(|&(element, after)| (element, after.len(), after[0].key));
    let mut nominated = Vec::new();
    for own in groups.chunk_by(|a, b| a.0 == b.0) {
        found.incomplete |= rarest_first(own, &mut nominated);
    }
    nominated.sort_unstable_by_key(|&([a, b], entries)| (b, Reverse(entries), ranks[a as usize], a));
    for rivals in nominated.chunk_by(|x, y| x.0[AFTER] == y.0[AFTER]) {
        found.incomplete |= rivals.len() > MOST_CANDIDATES;
        found.pairs.extend(rivals.iter().take(MOST_CANDIDATES).map(|rival| rival.0));
    }
    found.pairs.sort_unstable();
    found.pairs.dedup();
    found.samples.sort_unstable();
    found.samples.dedup();
    found.samples.retain(|pair| found.pairs.binary_search(pair).is_err());
    found
}

/// Adds one earlier element's candidates, each with the number of entries that they share.
/// Returns whether it had too many.
fn rarest_first(groups: &[(Element, &[Entry])], nominated: &mut Vec<([Element; 2], u32)>) -> bool {
    let start = nominated.len();
    for &(a, after) in groups {
        if nominated.len() - start >= MOST_CANDIDATES {
            return true;
        }
        for pair in after.iter().map(|entry| [a, entry.element]) {
            match nominated[start..].iter_mut().find(|known| known.0 == pair) {
                Some(known) => known.1 += 1,
                None => nominated.push((pair, 1)),
            }
        }
    }
    false
}

impl Candidates {
    /// The index cannot tell these elements apart, so each is offered one of the others.
    fn sample(&mut self, sides: [&[Entry]; 2], ranks: &[u64]) {
        let [before, after] = sides.map(|side| {
            let mut ranked: Vec<_> =
                side.iter().map(|entry| (ranks[entry.element as usize], entry.element)).collect();
            ranked.sort_unstable();
            ranked
        });
        // Among as many equal elements, every other choice gives the same result.
        let is_any_as_good = before.len() == after.len() && after[0].0 == after[after.len() - 1].0;
        self.incomplete |= !is_any_as_good;
        let chosen = if is_any_as_good { &mut self.pairs } else { &mut self.samples };
        chosen.extend(before.iter().zip(&after).map(|(a, b)| [a.1, b.1]));
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    key: u64,
    element: Element,
    /// Whether it is an *outline*: a hash of the whole element, or of all of it but one column.
    is_whole: bool,
}

fn index(table: &ElementTable<'_>, words: &Words, left: &[Vec<Element>; 2]) -> Vec<Entry> {
    // An entry for a whole element leaves out the columns in which some element fits anything.
    let mut has_wildcards = vec![false; table.columns.len()];
    for &column in left.iter().flatten().flat_map(|&element| table.wildcards(element)) {
        has_wildcards[column as usize] = true;
    }
    // A parent always comes before its children.
    for column in 1..has_wildcards.len() {
        has_wildcards[column] |= has_wildcards[table.columns[column as u32].parent as usize];
    }
    let sum = |facts: &[Fact]| facts.iter().fold(0_u64, |sum, fact| sum.wrapping_add(fact.key));
    let shared = common_to_both(table, left);
    let mut index = Vec::new();
    for &element in left.iter().flatten() {
        let mut file = |key: u64, is_whole: bool| index.push(Entry { key, element, is_whole });
        let values = table.values.of(element);
        let rare_words = words.of(element).iter().filter(|word| word.holders as usize <= MOST_HOLDERS);
        values.iter().chain(rare_words).for_each(|fact| file(fact.key, false));

        let columns = values.chunk_by(|a, b| a.column == b.column);
        let columns =
            columns.filter(|own| own[0].kind != FactKind::Hint && !has_wildcards[own[0].column as usize]);
        let whole = columns.clone().map(sum).fold(1, u64::wrapping_add);
        file(whole, true);
        columns.for_each(|own| file(whole.wrapping_sub(sum(own)), true));

        let common = values.iter().filter(|fact| is_common(fact) && shared.binary_search(&fact.key).is_ok());
        let mut rarest: SmallVec<[(u32, u64); 16]> = common.map(|fact| (fact.holders, fact.key)).collect();
        rarest.sort_unstable();
        rarest.truncate(COMBINED_VALUES);
        for (at, first) in rarest.iter().enumerate() {
            rarest[at + 1..]
                .iter()
                .for_each(|second| file(mix(first.1.min(second.1), first.1.max(second.1)), false));
        }
    }
    index.sort_unstable();
    index.dedup();
    index
}

fn is_common(fact: &Fact) -> bool {
    fact.holders as usize > MOST_HOLDERS
}

/// The keys, sorted, of the common values that both sides hold. A combination with any other value, such
/// as one that was edited away everywhere, would match nothing.
fn common_to_both(table: &ElementTable<'_>, left: &[Vec<Element>; 2]) -> Vec<u64> {
    let [mut before, after] = left.each_ref().map(|side| {
        let values = side.iter().flat_map(|&element| table.values.of(element));
        let mut keys: Vec<u64> = values.filter(|fact| is_common(fact)).map(|fact| fact.key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    });
    before.retain(|key| after.binary_search(key).is_ok());
    before
}
