//! The result of pairing: the partner of each element, and how far each pair can be relied on.

use smallvec::{SmallVec, smallvec};

use crate::{AFTER, BEFORE, Order};

const OPEN: u32 = u32::MAX;
const EXCLUDED: u32 = u32::MAX - 1;

/// What made a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The elements are equivalent, attributes that the API withholds aside.
    Equivalent,
    /// They alone have their declared key.
    Key,
    /// They share values that are rare in their collection, or nothing else could pair.
    Inferred,
}

/// How far a pair can be relied on, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Strength {
    /// The likeliest pairing, but another is plausible. It is good only for showing a diff.
    Weak,
    /// Inferred, with a clear margin over every alternative, and the elements differ in nothing that
    /// could be their identity.
    Strong,
    /// The elements are equivalent (and no other equivalent element was added or removed), or share a
    /// known and unique declared key, or are a block of which the schema allows one.
    Certain,
}

impl Strength {
    /// Whether a value such as a password or an id may be copied from one element of the pair to the
    /// other.
    pub fn carries(self) -> bool {
        self >= Self::Strong
    }
}

/// The positions of one element's earlier and later versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The position in the earlier collection.
    pub before: usize,
    /// The position in the later one.
    pub after: usize,
    /// What made the pair.
    pub stage: Stage,
    /// How far it can be relied on.
    pub strength: Strength,
}

/// What is known about the pair of one later element.
#[derive(Clone, Copy, Debug)]
struct Grade {
    stage: Stage,
    strength: Strength,
    is_identical: bool,
}

/// The partner of each element of two collections.
#[derive(Clone, Debug)]
pub struct Pairing {
    partners: [SmallVec<[u32; 8]>; 2],
    /// By position in the later collection.
    grades: SmallVec<[Grade; 8]>,
    open: [usize; 2],
    /// By position in the later collection, once there is any: see [`Self::nearest`].
    near_matches: Vec<u32>,
    order: Order,
    pub(crate) hit_bound: bool,
}

impl Pairing {
    pub(crate) fn new(before: usize, after: usize, order: Order) -> Self {
        Self {
            partners: [smallvec![OPEN; before], smallvec![OPEN; after]],
            grades: smallvec![Grade { stage: Stage::Inferred, strength: Strength::Weak, is_identical: false }; after],
            open: [before, after],
            near_matches: Vec::new(),
            order,
            hit_bound: false,
        }
    }

    pub(crate) fn join(&mut self, before: usize, after: usize, stage: Stage, strength: Strength) {
        debug_assert!(self.is_open(BEFORE, before) && self.is_open(AFTER, after));
        self.partners[BEFORE][before] = after as u32;
        self.partners[AFTER][after] = before as u32;
        self.grades[after] = Grade { stage, strength, is_identical: false };
        self.open = self.open.map(|count| count - 1);
    }

    /// Pairs two equivalent elements.
    pub(crate) fn join_equivalent(&mut self, before: usize, after: usize, is_identical: bool) {
        self.join(before, after, Stage::Equivalent, Strength::Certain);
        self.grades[after].is_identical = is_identical;
    }

    pub(crate) fn weaken(&mut self, after: usize) {
        self.grades[after].strength = Strength::Weak;
    }

    pub(crate) fn strengthen(&mut self, after: usize) {
        self.grades[after].strength = Strength::Strong;
    }

    /// Records that an added element may be a removed one under a new name, unless a candidate is
    /// recorded already.
    pub(crate) fn near_match(&mut self, before: usize, after: usize) {
        if self.is_open(BEFORE, before) && self.is_open(AFTER, after) {
            self.near_matches.resize(self.grades.len(), OPEN);
            if self.near_matches[after] == OPEN {
                self.near_matches[after] = before as u32;
            }
        }
    }

    pub(crate) fn exclude(&mut self, after: usize) {
        self.partners[AFTER][after] = EXCLUDED;
        self.open[AFTER] -= 1;
    }

    #[inline]
    pub(crate) fn is_open(&self, side: usize, index: usize) -> bool {
        self.partners[side][index] == OPEN
    }

    /// Whether another pair could be made.
    pub(crate) fn has_open(&self) -> bool {
        self.open[BEFORE] > 0 && self.open[AFTER] > 0
    }

    pub(crate) fn open(&self, side: usize) -> impl Iterator<Item = usize> {
        (0..self.partners[side].len()).filter(move |&index| self.is_open(side, index))
    }

    /// The position of the earlier element that goes with a later one.
    #[inline]
    pub fn before_of(&self, after: usize) -> Option<usize> {
        let partner = self.partners[AFTER][after];
        (partner < EXCLUDED).then_some(partner as usize)
    }

    /// As [`Self::before_of`], or else a removed element from which this added one differs in just one
    /// attribute. No value may be copied from that element, but the user should be told that one was
    /// withheld.
    #[inline]
    pub fn nearest(&self, after: usize) -> Option<usize> {
        let near_match =
            || self.near_matches.get(after).filter(|&&before| before != OPEN).map(|&before| before as usize);
        self.before_of(after).or_else(near_match)
    }

    /// The position of the later element that goes with an earlier one.
    #[inline]
    pub fn after_of(&self, before: usize) -> Option<usize> {
        let partner = self.partners[BEFORE][before];
        (partner < EXCLUDED).then_some(partner as usize)
    }

    /// The pairs, in the order of the later collection.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.grades.iter().enumerate().filter_map(|(after, &Grade { stage, strength, .. })| {
            Some(Pair { before: self.before_of(after)?, after, stage, strength })
        })
    }

    /// Whether a later element has a partner whose values it may take.
    #[inline]
    pub fn carries(&self, after: usize) -> bool {
        self.grades[after].strength.carries()
    }

    /// Whether stage 1 found a later element [identical](setwise_zero::identical) to its partner, so that
    /// neither needs to be read again.
    #[inline]
    pub fn is_identical(&self, after: usize) -> bool {
        self.grades[after].is_identical
    }

    /// The earlier elements that have no partner.
    pub fn removed(&self) -> impl Iterator<Item = usize> {
        self.open(BEFORE)
    }

    /// The later elements that have no partner.
    pub fn added(&self) -> impl Iterator<Item = usize> {
        self.open(AFTER)
    }

    /// What position means in these collections.
    pub fn order(&self) -> Order {
        self.order
    }

    /// Whether a bound on work was reached, so that some pairs may be missing or not the best.
    pub fn hit_bound(&self) -> bool {
        self.hit_bound
    }
}
