//! Describes the elements that are still to pair: their features, weighted by rarity.
//!
//! A *feature* is a value in a column. Weights are integers, so that every platform pairs alike.

use setwise_model::{Kind, Naming, View, touch};

use crate::batch::Batch;
use crate::leaves::{ColumnId, Columns, Leaf, Role};
use crate::tally::{LastHolder, Tally};
use crate::{AFTER, BEFORE, Order};

/// The weight of a string that only one element has.
pub(crate) const UNIQUE_STRING: u64 = 100 * FULL_RARITY as u64 * SCALE as u64;
const FULL_RARITY: u32 = 256;
/// Keeps some precision when a weight is shared among the members of a collection.
const SCALE: u32 = 64;

/// A feature, as one element has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Held {
    pub(crate) column: ColumnId,
    /// An index into [`Profiles::features`].
    pub(crate) feature: u32,
    pub(crate) weight: u32,
    pub(crate) is_hint: bool,
    /// It is the only value in its column.
    pub(crate) is_alone: bool,
    pub(crate) is_string: bool,
    pub(crate) spread: Spread,
}

/// What [`Feature`] says of a rare one, kept beside each holder to spare a look-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spread {
    /// One open element of each side has it, and no other element.
    OnePair,
    /// One open element of each side has it, and some that are paired already.
    OneOpenPair,
    Other,
}

/// A feature, across the collection.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Feature {
    /// How many open elements of each side have it.
    pub(crate) open: [u32; 2],
    settled: u32,
    last_holder: LastHolder,
}

impl Feature {
    /// How many elements have it, on the side where most do.
    pub(crate) fn holders(&self) -> u32 {
        self.settled + self.open[BEFORE].max(self.open[AFTER])
    }
}

/// One open element.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Profile<'p> {
    /// Sorted by column, then feature.
    pub(crate) held: &'p [Held],
    /// Sorted.
    pub(crate) wildcards: &'p [ColumnId],
}

#[derive(Debug)]
struct Side {
    held: Vec<Held>,
    wildcards: Vec<ColumnId>,
    /// Where each element's part of the two vectors ends.
    ends: Vec<(u32, u32)>,
}

#[derive(Debug)]
pub(crate) struct Profiles<'a> {
    pub(crate) columns: Columns<'a>,
    /// With their keys.
    pub(crate) features: Vec<(u64, Feature)>,
    sides: [Side; 2],
    /// By column: whether every earlier element has exactly one value in it.
    always_filled: Vec<bool>,
    /// By column: whether a wildcard of some open element covers it.
    masked: Vec<bool>,
}

impl<'a> Profiles<'a> {
    /// Describes the `open` members of each side. The `settled` members of the earlier side
    /// are paired already, and only make what they hold less rare.
    ///
    /// The later elements are numbered anew, so it also returns the place in `open` of each.
    pub(crate) fn new(
        sides: [View<'a>; 2],
        order: Order,
        open: &[Vec<usize>; 2],
        settled: &[usize],
    ) -> (Self, Vec<u32>) {
        let mut columns = Columns::new(order);
        let mut features = Tally::<Feature>::with_capacity(6 * open[BEFORE].len().max(open[AFTER].len()));
        let mut filled: Vec<u32> = Vec::new();
        let mut count_filled = |leaf: &Leaf<'_>| {
            filled.resize(filled.len().max(leaf.column as usize + 1), 0);
            filled[leaf.column as usize] += u32::from(leaf.siblings == 1 && leaf.role == Role::Value);
        };
        let mut batch = Batch::new();
        let mut holder = 0;
        let mut described = [BEFORE, AFTER].map(|side| {
            let mut described = Side::with_capacity(open[side].len());
            let mut elements = open[side].iter().map(|&index| sides[side].child(index));
            while batch.refill(&mut columns, &mut elements) {
                features.read_ahead(batch.keys());
                for leaves in batch.elements() {
                    holder += 1;
                    for (leaf, key) in leaves {
                        if leaf.role == Role::Wildcard {
                            described.wildcards.push(leaf.column);
                            continue;
                        }
                        let (number, feature) = features.entry(key);
                        feature.open[side] += feature.last_holder.count(holder);
                        described.held.push(Held::new(&columns, leaf, number));
                        if side == BEFORE {
                            count_filled(leaf);
                        }
                    }
                    described.close_element();
                }
            }
            described
        });
        let mut elements = settled.iter().map(|&index| sides[BEFORE].child(index));
        while batch.refill(&mut columns, &mut elements) {
            features.read_ahead(batch.keys());
            for leaves in batch.elements() {
                holder += 1;
                for (leaf, key) in leaves.filter(|(leaf, _)| leaf.role != Role::Wildcard) {
                    count_filled(leaf);
                    if let Some((_, feature)) = features.find(key) {
                        feature.settled += feature.last_holder.count(holder);
                    }
                }
            }
        }
        let features = features.into_records();
        let places = described[AFTER].line_up(features.partition_point(|entry| entry.1.open[BEFORE] > 0));
        let earlier = (settled.len() + open[BEFORE].len()) as u32;
        let always_filled = filled.iter().map(|&count| count == earlier && earlier > 1).collect();
        let mut profiles = Self { columns, features, sides: described, always_filled, masked: Vec::new() };
        profiles.weigh(earlier.max((settled.len() + open[AFTER].len()) as u32));
        profiles.mask();
        (profiles, places)
    }

    /// Scales each weight by how few of `population` elements share the feature.
    fn weigh(&mut self, population: u32) {
        let everyone = log2(population);
        for batch in self.sides.iter_mut().flat_map(|side| side.held.chunks_mut(256)) {
            touch(batch.iter().map(|held| self.features[held.feature as usize].1.settled));
            for held in batch {
                let feature = &self.features[held.feature as usize].1;
                held.weight *= match feature.holders() {
                    1 => FULL_RARITY,
                    holders => (FULL_RARITY * (everyone - log2(holders)) / everyone).max(2),
                };
                held.spread = match (feature.open, feature.settled) {
                    ([1, 1], 0) => Spread::OnePair,
                    ([1, 1], _) => Spread::OneOpenPair,
                    _ => Spread::Other,
                };
            }
        }
    }

    fn mask(&mut self) {
        self.masked = vec![false; self.columns.len()];
        for &column in self.sides.iter().flat_map(|side| &side.wildcards) {
            self.masked[column as usize] = true;
        }
        // A parent always comes before its children.
        for column in 1..self.columns.len() {
            self.masked[column] |= self.masked[self.columns[column as ColumnId].parent as usize];
        }
    }

    /// The description of the `number`th open element of a side.
    #[inline]
    pub(crate) fn get(&self, side: usize, number: usize) -> Profile<'_> {
        self.sides[side].get(number)
    }

    /// Changes nothing but the time that getting these later elements will take.
    pub(crate) fn read_ahead(&self, later: impl Iterator<Item = u32> + Clone) {
        self.sides[AFTER].read_ahead(later);
    }

    #[inline]
    pub(crate) fn feature(&self, held: &Held) -> &Feature {
        &self.features[held.feature as usize].1
    }

    /// The hash of the feature's column and value.
    #[inline]
    pub(crate) fn key(&self, held: &Held) -> u64 {
        self.features[held.feature as usize].0
    }

    pub(crate) fn is_always_filled(&self, column: ColumnId) -> bool {
        self.always_filled.get(column as usize).is_some_and(|&filled| filled)
    }

    /// Whether some open element has a wildcard in or above this column.
    #[inline]
    pub(crate) fn is_masked(&self, column: ColumnId) -> bool {
        self.masked.get(column as usize).is_some_and(|&masked| masked)
    }

    /// Whether one of these sorted wildcards is in or above the column.
    #[inline]
    pub(crate) fn covers(&self, wildcards: &[ColumnId], column: ColumnId) -> bool {
        self.is_masked(column) && self.columns.ancestry(column).any(|id| wildcards.binary_search(&id).is_ok())
    }
}

impl Side {
    fn with_capacity(elements: usize) -> Self {
        Self {
            held: Vec::with_capacity(10 * elements),
            wildcards: Vec::new(),
            ends: Vec::with_capacity(elements),
        }
    }

    #[inline]
    fn get(&self, number: usize) -> Profile<'_> {
        let (start, end) = (number.checked_sub(1).map_or((0, 0), |last| self.ends[last]), self.ends[number]);
        Profile {
            held: &self.held[start.0 as usize..end.0 as usize],
            wildcards: &self.wildcards[start.1 as usize..end.1 as usize],
        }
    }

    /// Loads some descriptions in one go, so that their cache misses overlap.
    fn read_ahead(&self, numbers: impl Iterator<Item = u32> + Clone) {
        let lasts = numbers.map(|number| self.ends[number as usize].0.saturating_sub(1) as usize);
        touch(lasts.clone().map(|last| last as u32));
        // Most descriptions lie within three cache lines.
        let load = |index: usize| self.held.get(index).map_or(0, |held| held.feature);
        touch(lasts.map(|last| load(last) ^ load(last.saturating_sub(4)) ^ load(last.saturating_sub(8))));
    }

    /// Puts the elements in about the order of their partners, so that later passes read both
    /// sides mostly front to back, and returns their old numbers. Identical ones keep their order.
    ///
    /// The first `earlier_features` were numbered as the earlier elements brought them. The
    /// highest of those that an element has is thus most likely its partner's own.
    fn line_up(&mut self, earlier_features: usize) -> Vec<u32> {
        let newest = |number: u32| {
            let features = self.get(number as usize).held.iter().map(|held| held.feature);
            features.map(|feature| if (feature as usize) < earlier_features { feature } else { 0 }).max()
        };
        let mut numbers: Vec<u32> = (0..self.ends.len() as u32).collect();
        numbers.sort_by_cached_key(|&number| newest(number).unwrap_or(0));
        if numbers.is_sorted() {
            return numbers;
        }
        let mut lined_up = Self {
            held: Vec::with_capacity(self.held.len()),
            wildcards: Vec::with_capacity(self.wildcards.len()),
            ends: Vec::with_capacity(numbers.len()),
        };
        for batch in numbers.chunks(32) {
            self.read_ahead(batch.iter().copied());
            for profile in batch.iter().map(|&number| self.get(number as usize)) {
                lined_up.held.extend_from_slice(profile.held);
                lined_up.wildcards.extend_from_slice(profile.wildcards);
                lined_up.ends.push((lined_up.held.len() as u32, lined_up.wildcards.len() as u32));
            }
        }
        *self = lined_up;
        numbers
    }

    /// Sorts what the last element added, and merges its repeats.
    fn close_element(&mut self) {
        let (held, wildcards) = self.ends.last().map_or((0, 0), |end| (end.0 as usize, end.1 as usize));
        self.held[held..].sort_unstable_by_key(|held| (held.column, held.feature));
        let mut kept = held;
        for index in held..self.held.len() {
            let next = self.held[index];
            match self.held[held..kept].last_mut().filter(|last| last.feature == next.feature) {
                Some(last) => last.weight += next.weight,
                None => (self.held[kept], kept) = (next, kept + 1),
            }
        }
        self.held.truncate(kept);
        if self.wildcards.len() > wildcards + 1 {
            let mut own = self.wildcards.split_off(wildcards);
            own.sort_unstable();
            own.dedup();
            self.wildcards.append(&mut own);
        }
        self.ends.push((self.held.len() as u32, self.wildcards.len() as u32));
    }
}

impl Held {
    /// Before rarity: a name outweighs other text, and text outweighs a port, priority or flag.
    #[inline]
    fn new(columns: &Columns<'_>, leaf: &Leaf<'_>, feature: u32) -> Self {
        let is_string = leaf.value.kind() == Kind::String;
        let is_token = || {
            matches!(
                leaf.value.scalar_bytes(),
                [_] | [_, _] | b"true" | b"false" | [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']
            )
        };
        let points = match (leaf.role, columns[leaf.column].naming) {
            (Role::Block, _) => 40,
            _ if leaf.value.kind() == Kind::Bool => 25,
            (_, Naming::Name) => 200,
            // It mostly points at something else, such as the target of a route.
            (_, Naming::Reference)
                if ["_id", "_arn"].iter().any(|end| columns[leaf.column].name.ends_with(end)) =>
            {
                90
            }
            (_, Naming::Reference) => 150,
            _ if is_string && !is_token() => 100,
            _ => 60,
        };
        let weight = if leaf.siblings == 1 { points * SCALE } else { points * SCALE / leaf.siblings };
        let (is_hint, is_alone) = (leaf.role == Role::Hint, leaf.siblings == 1);
        Self { column: leaf.column, feature, weight, is_hint, is_alone, is_string, spread: Spread::Other }
    }
}

/// The base 2 logarithm in 256ths, straight between powers of two.
fn log2(value: u32) -> u32 {
    let whole = value.max(1).ilog2();
    whole * 256 + ((u64::from(value.max(1)) << 8 >> whole) as u32 - 256)
}
