//! Counts how many elements share each value.
//!
//! A *fact* is one value in one column of an element, such as `protocol = "tcp"`, kept as a hash. The
//! words of a text can be facts too. A fact that few elements have is good evidence for a pair.
//!
//! Counting is one sort, which reads memory in order however large the collection is.

use std::collections::BTreeSet;
use std::mem::replace;
use std::ops::Range;

use setwise_model::{Kind, NameHint};
use setwise_zero::{Comparer, Lens, canonical_text, fold_case, hash_bytes, mix, scalar_fingerprint};

use crate::leaves::{ColumnId, Columns, Leaf, Role};
use crate::weights::Percent;

/// An element's number in a table. The unpaired earlier elements come first, then the unpaired later
/// ones, and then those already paired, which count only toward how common a value is.
pub(crate) type Element = u32;

/// An entry of the index is the top of a fact's key, and then this many bits of its position.
const POSITION_BITS: u32 = 27;

/// While facts are counted, each has a 4-byte note. At first that is its element, with this bit set if
/// its text has capitals.
const HAS_CAPITALS: u32 = 1 << 30;
/// Later the note is the number of elements that hold the fact, with this bit set.
const IS_COUNT: u32 = 1 << 31;

/// The number of elements whose facts are prefetched together.
pub(crate) const READ_AHEAD: usize = 32;

/// A longer text is taken for a document or a cryptographic key, and is not split into words.
const LONGEST_WORDED: usize = 1024;

/// What kind of thing a fact is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FactKind {
    Text,
    /// A text as short and as easily repeated as a number.
    ShortText,
    Number,
    /// A bool, or the presence of a block.
    Flag,
    /// Computed-only text: it counts when shared, and a difference says nothing.
    Hint,
}

/// A value, or a word of one, in a column of an element.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fact {
    /// The hash of its column and its value, whatever the letter case unless [`Self::case_counts`].
    pub(crate) key: u64,
    pub(crate) column: ColumnId,
    /// How many elements have it, on the side where most do.
    pub(crate) holders: u32,
    /// How many values it shares its attribute with, itself included.
    pub(crate) siblings: u16,
    /// A hash of its text with the letter case, or zero if that is all lower.
    pub(crate) spelling: u32,
    /// Another element has the same value in different letter case, so case must count.
    pub(crate) case_counts: bool,
    pub(crate) kind: FactKind,
}

/// The facts of some elements.
#[derive(Debug)]
pub(crate) struct Facts {
    /// By element, then column, then key.
    all: Vec<Fact>,
    /// Where each element's facts start, and then the end.
    starts: Vec<u32>,
    /// The number of elements on the larger side.
    population: u32,
}

impl Facts {
    pub(crate) fn with_capacity(elements: usize) -> Self {
        let mut starts = Vec::with_capacity(elements + 1);
        starts.push(0);
        Self { all: Vec::with_capacity(10 * elements), starts, population: 0 }
    }

    #[inline]
    fn add(&mut self, leaf: &Leaf<'_>, key: u64, spelling: u32, kind: FactKind) {
        let siblings = leaf.siblings.min(u16::MAX.into()) as u16;
        let column = leaf.column;
        self.all.push(Fact { key, column, holders: 1, siblings, spelling, case_counts: false, kind });
    }

    /// Adds a leaf's value to the next element.
    #[inline]
    pub(crate) fn add_value(&mut self, columns: &Columns<'_>, leaf: &Leaf<'_>) {
        let column = columns[leaf.column].hash;
        match leaf.value.kind() {
            // The lens says which members of a document count.
            Kind::String
                if leaf.role == Role::Value
                    && leaf.value.shape().flags.compared_by_rule
                    && leaf.value.document().is_some() =>
            {
                let document = Comparer::default().fingerprint(columns.lens, leaf.value);
                self.add(leaf, mix(column, document), 0, FactKind::Text);
            }
            Kind::String => {
                let text = canonical_text(leaf.value);
                let folded = fold_case(&text);
                let spelling = if folded == text { 0 } else { 1 | hash_bytes(0, text.as_bytes()) as u32 };
                let kind = match folded.as_bytes() {
                    _ if leaf.role == Role::Hint => FactKind::Hint,
                    _ if columns[leaf.column].naming == NameHint::Name => FactKind::Text,
                    b"true" | b"false" | b"0" | b"1" => FactKind::Flag,
                    [_] | [_, _] | [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => FactKind::ShortText,
                    _ => FactKind::Text,
                };
                self.add(leaf, mix(column, hash_bytes(0, folded.as_bytes())), spelling, kind);
            }
            Kind::Int | Kind::Decimal => {
                self.add(
                    leaf,
                    mix(column, scalar_fingerprint(Lens::MEANING, leaf.value)),
                    0,
                    FactKind::Number,
                );
            }
            kind => self.add(leaf, mix(column, kind as u64), 0, FactKind::Flag),
        }
    }

    /// Adds the words of a leaf's text to the next element.
    pub(crate) fn add_words(&mut self, columns: &Columns<'_>, leaf: &Leaf<'_>) {
        if leaf.role == Role::Value
            && leaf.value.kind() == Kind::String
            && leaf.value.text().len() <= LONGEST_WORDED
        {
            let text = canonical_text(leaf.value);
            let mut numbers = 0;
            for word in fold_case(&text).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
            {
                // In an address or a version, a number means something only at its place.
                let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
                numbers += u64::from(is_number);
                let seed = columns[leaf.column].hash ^ if is_number { numbers } else { 0 };
                self.add(leaf, hash_bytes(seed, word.as_bytes()), 0, FactKind::Text);
            }
        }
    }

    /// Ends an element: sorts what it added, and merges its repeats.
    #[inline]
    pub(crate) fn end_element(&mut self) {
        let start = self.starts[self.starts.len() - 1] as usize;
        if !self.all[start..].is_sorted_by(|a, b| (a.column, a.key) < (b.column, b.key)) {
            let mut own = self.all.split_off(start);
            own.sort_unstable_by_key(|fact| (fact.column, fact.key, fact.siblings, fact.spelling));
            own.dedup_by_key(|fact| fact.key);
            self.all.append(&mut own);
        }
        self.starts.push(self.all.len() as u32);
    }

    /// Counts the elements that hold each fact, given how many of each side are unpaired (`open`).
    /// Returns, sorted, each pair of unpaired elements that share a fact which no other unpaired element
    /// has.
    pub(crate) fn count(&mut self, open: [usize; 2]) -> Vec<[Element; 2]> {
        self.population = (self.starts.len() - 1 - open[0].min(open[1])) as u32;
        let mut index: Vec<u64> =
            (0..).zip(&self.all).map(|(at, fact)| fact.key << POSITION_BITS | at).collect();
        index.sort_unstable();
        let position = |entry: &u64| (entry & ((1 << POSITION_BITS) - 1)) as usize;
        let [later, paired_before] =
            [open[0], open[0] + open[1]].map(|element| self.starts[element] as usize);
        // The loop visits facts in no order, so it works on 4 bytes of each, which stay in the cache longer.
        let mut notes = Vec::with_capacity(self.all.len());
        for element in 0..self.starts.len() as Element - 1 {
            let capitals =
                |fact: &Fact| if fact.spelling != 0 && !fact.case_counts { HAS_CAPITALS } else { 0 };
            notes.extend(self.of(element).iter().map(|fact| element | capitals(fact)));
        }
        let (mut sole, mut twins): (Vec<u64>, Vec<usize>) = (Vec::new(), Vec::new());
        for run in index.chunk_by(|a, b| (a ^ b) >> POSITION_BITS == 0).filter(|run| run.len() > 1) {
            let before = run.partition_point(|entry| position(entry) < later);
            let after = run[before..].partition_point(|entry| position(entry) < paired_before);
            if (before, after) == (1, 1) {
                let element = |entry: &u64| u64::from(notes[position(entry)] & !HAS_CAPITALS);
                sole.push(element(&run[0]) << 32 | element(&run[1]));
            }
            let holders = (run.len() - before.min(after)) as u32;
            if holders > 1 {
                let mut has_capitals = false;
                for entry in run {
                    has_capitals |=
                        replace(&mut notes[position(entry)], IS_COUNT | holders) & HAS_CAPITALS != 0;
                }
                let (open, paired) = run.split_at(before + after);
                let differ_in_case = |side: &[u64]| {
                    let mut seen = BTreeSet::new();
                    side.iter().chain(paired).all(|entry| seen.insert(self.all[position(entry)].spelling))
                };
                if has_capitals && differ_in_case(&open[..before]) && differ_in_case(&open[before..]) {
                    twins.extend(run.iter().map(position));
                }
            }
        }
        for (fact, note) in self.all.iter_mut().zip(notes).filter(|(_, note)| note & IS_COUNT != 0) {
            fact.holders = note & !IS_COUNT;
        }
        if !twins.is_empty() {
            self.tell_apart(&twins);
            return self.count(open);
        }
        sole.sort_unstable();
        sole.dedup();
        sole.into_iter().map(|pair| [(pair >> 32) as Element, pair as Element]).collect()
    }

    /// Where one side holds both `Admin` and `admin`, they are two values.
    fn tell_apart(&mut self, twins: &[usize]) {
        for &at in twins {
            let fact = &mut self.all[at];
            (fact.key, fact.case_counts, fact.holders) = (mix(fact.key, fact.spelling.into()), true, 1);
        }
        for own in self.starts.windows(2) {
            self.all[own[0] as usize..own[1] as usize].sort_unstable_by_key(|fact| (fact.column, fact.key));
        }
    }

    /// A hash of all of an element's facts, by which to choose it whatever its position.
    pub(crate) fn digest(&self, element: Element) -> u64 {
        self.of(element).iter().fold(0, |sum, fact| sum.wrapping_add(fact.key))
    }

    #[inline]
    pub(crate) fn of(&self, element: Element) -> &[Fact] {
        &self.all[self.starts[element as usize] as usize..self.starts[element as usize + 1] as usize]
    }

    /// The facts that each of these elements has in each column.
    #[inline]
    pub(crate) fn by_column(&self, elements: Range<Element>) -> impl Iterator<Item = &[Fact]> {
        elements.flat_map(|element| self.of(element).chunk_by(|a, b| a.column == b.column))
    }

    /// Whether the facts are too many to stay in the processor's cache.
    pub(crate) fn outgrows_cache(&self) -> bool {
        self.all.len() >= 1 << 15
    }

    /// Loads the facts of up to [`READ_AHEAD`] elements into the cache.
    pub(crate) fn read_ahead(&self, elements: impl Iterator<Item = Element>) {
        const FACTS_IN_CACHE_LINE: usize = 64 / size_of::<Fact>();
        let mut batch: [&[Fact]; READ_AHEAD] = [&[]; READ_AHEAD];
        batch.iter_mut().zip(elements).for_each(|(facts, element)| *facts = self.of(element));
        let lines = batch
            .iter()
            .flat_map(|facts| facts.iter().step_by(FACTS_IN_CACHE_LINE).take(8).chain(facts.last()));
        std::hint::black_box(lines.fold(0, |sum, fact| sum ^ fact.key));
    }

    pub(crate) fn population(&self) -> u32 {
        self.population
    }

    /// 100 for a fact that only one element has, falling to about 0 for one that all have.
    #[inline]
    pub(crate) fn rarity(&self, fact: &Fact) -> Percent {
        if fact.holders == 1 {
            return 100;
        }
        // Half an element more, so that what all have is not quite worthless among a few.
        let everyone = log2(2 * self.population + 1);
        100 * (everyone - log2(2 * fact.holders)).max(0) / (everyone - log2(2))
    }
}

/// Calls `visit` with each column that either element has facts in, and with those facts.
#[inline]
pub(crate) fn zip_columns<'f>(
    [mut a, mut b]: [&'f [Fact]; 2],
    mut visit: impl FnMut(ColumnId, [&'f [Fact]; 2]),
) {
    #[inline]
    fn take<'f>(rest: &mut &'f [Fact], column: ColumnId) -> &'f [Fact] {
        let own;
        (own, *rest) = rest.split_at(rest.iter().take_while(|fact| fact.column == column).count());
        own
    }
    let next = |facts: &[Fact]| facts.first().map_or(ColumnId::MAX, |fact| fact.column);
    while !(a.is_empty() && b.is_empty()) {
        let column = next(a).min(next(b));
        visit(column, [take(&mut a, column), take(&mut b, column)]);
    }
}

/// The base 2 logarithm in hundredths, straight between powers of two.
#[inline]
fn log2(value: u32) -> i64 {
    let whole = value.max(1).ilog2();
    100 * i64::from(whole) + ((100 * i64::from(value.max(1))) >> whole) - 100
}
