//! The table that stage 3 works on: a row for each element, holding its [facts](crate::facts).
//!
//! The rows are numbered in three runs: the earlier elements that have no partner yet, the later
//! ones that have none, and the earlier ones that stages 1 and 2 paired. The last take no part in
//! pairing, but they show how common each value is.

use std::hint::black_box;
use std::ops::Range;

use setwise_model::{Kind, View};

use crate::facts::{Element, Facts, READ_AHEAD};
use crate::leaves::{ColumnId, Columns, Leaf, Role};
use crate::spacing::Spacing;
use crate::{AFTER, BEFORE};

/// So many of the paired elements are enough to say which words are common.
const WORD_SAMPLE: usize = 256;

/// The elements of one run of inference.
pub(crate) struct ElementTable<'a> {
    sides: [View<'a>; 2],
    /// By element: its position in its collection.
    positions: Vec<u32>,
    /// How many elements of each side were open at the start.
    open: [usize; 2],
    pub(crate) columns: Columns<'a>,
    pub(crate) values: Facts,
    /// By column, over the earlier elements, as far as they have numbers.
    pub(crate) spacings: Vec<Spacing>,
    /// The columns in which an element fits anything: by element, and then sorted.
    wildcards: Vec<ColumnId>,
    /// Where each element's wildcards start, and then the end.
    wildcard_starts: Vec<u32>,
    /// The two open elements of each value that no other open element has. Sorted.
    pub(crate) sole_holders: Vec<[Element; 2]>,
}

impl<'a> ElementTable<'a> {
    /// `open` holds positions in each side, and `paired_before` those of the earlier elements that are paired.
    pub(crate) fn new(
        sides: [View<'a>; 2],
        columns: Columns<'a>,
        open: [Vec<u32>; 2],
        paired_before: &[u32],
    ) -> Self {
        let positions = [&open[BEFORE], &open[AFTER], paired_before].concat();
        let mut this = Self {
            sides,
            values: Facts::with_capacity(positions.len()),
            wildcard_starts: Vec::with_capacity(positions.len() + 1),
            positions,
            open: open.map(|side| side.len()),
            columns,
            spacings: Vec::new(),
            wildcards: Vec::new(),
            sole_holders: Vec::new(),
        };
        let mut leaves = Vec::with_capacity(16);
        for element in 0..this.positions.len() as Element {
            let first_wildcard = this.wildcards.len();
            this.wildcard_starts.push(first_wildcard as u32);
            leaves.clear();
            this.columns.flatten(this.view(element), &mut leaves);
            for leaf in &leaves {
                match leaf.role {
                    Role::Wildcard => this.wildcards.push(leaf.column),
                    _ => this.values.add_value(&this.columns, leaf),
                }
            }
            this.wildcards[first_wildcard..].sort_unstable();
            this.values.end_element();
            if !this.side(AFTER).contains(&element) {
                this.note_numbers(&leaves);
            }
        }
        this.wildcard_starts.push(this.wildcards.len() as u32);
        this.sole_holders = this.values.count(this.open);
        this
    }

    fn note_numbers(&mut self, leaves: &[Leaf<'_>]) {
        self.spacings.resize(self.columns.len(), Spacing::default());
        for leaf in leaves.iter().filter(|leaf| leaf.value.kind() == Kind::Int) {
            leaf.value
                .text()
                .parse()
                .into_iter()
                .for_each(|number| self.spacings[leaf.column as usize].add(number));
        }
    }

    /// The elements of a side that were open at the start.
    pub(crate) fn side(&self, side: usize) -> Range<Element> {
        let start = if side == BEFORE { 0 } else { self.open[BEFORE] };
        start as Element..(start + self.open[side]) as Element
    }

    /// The elements that were paired at the start.
    pub(crate) fn paired_before(&self) -> Range<Element> {
        self.side(AFTER).end..self.positions.len() as Element
    }

    #[inline]
    pub(crate) fn position(&self, element: Element) -> usize {
        self.positions[element as usize] as usize
    }

    /// The element of a side at a position, if it was open at the start.
    pub(crate) fn at(&self, side: usize, position: usize) -> Option<Element> {
        let Range { start, end } = self.side(side);
        let found = self.positions[start as usize..end as usize].binary_search(&(position as u32)).ok()?;
        Some(start + found as Element)
    }

    #[inline]
    pub(crate) fn view(&self, element: Element) -> View<'a> {
        self.sides[usize::from(self.side(AFTER).contains(&element))].child(self.position(element))
    }

    /// The columns in which an element fits anything.
    #[inline]
    pub(crate) fn wildcards(&self, element: Element) -> &[ColumnId] {
        let [start, end] = [element, element + 1].map(|at| self.wildcard_starts[at as usize] as usize);
        &self.wildcards[start..end]
    }

    pub(crate) fn all_wildcards(&self) -> &[ColumnId] {
        &self.wildcards
    }

    /// Whether the element is unknown or missing in this column, or in one that holds it.
    #[inline]
    pub(crate) fn fits_anything(&self, element: Element, column: ColumnId) -> bool {
        let is_wildcard = |id| self.wildcards(element).binary_search(&id).is_ok();
        !self.wildcards.is_empty() && self.columns.ancestry(column).any(is_wildcard)
    }

    /// Prefetches for a loop over `pairs` that has reached `step`: loads the rows of the next batch of
    /// later elements. They lie in no order, and this way their cache misses overlap.
    #[inline]
    pub(crate) fn read_ahead(&self, pairs: &[[Element; 2]], step: usize) {
        if step.is_multiple_of(READ_AHEAD) && self.values.outgrows_cache() {
            let batch = pairs[step..].iter().take(READ_AHEAD).map(|pair| pair[AFTER]);
            self.values.read_ahead(batch.clone());
            if !self.wildcards.is_empty() {
                black_box(batch.fold(0, |sum, element| sum ^ self.wildcards(element).first().unwrap_or(&0)));
            }
        }
    }

    /// The words of the `left` elements, which are sorted.
    pub(crate) fn words(&mut self, left: &[Vec<Element>; 2]) -> Words {
        let paired = self.side(BEFORE).filter(|element| left[BEFORE].binary_search(element).is_err());
        // Chosen by value, so that the order of a set does not matter.
        let mut sample: Vec<(u64, Element)> =
            paired.chain(self.paired_before()).map(|e| (self.values.digest(e), e)).collect();
        if sample.len() > WORD_SAMPLE {
            sample.select_nth_unstable(WORD_SAMPLE);
            sample.truncate(WORD_SAMPLE);
        }
        let mut facts = Facts::with_capacity(left[BEFORE].len() + left[AFTER].len() + sample.len());
        let mut numbers = vec![0; self.side(AFTER).end as usize];
        (0..).zip(left.iter().flatten()).for_each(|(number, &element)| numbers[element as usize] = number);
        let mut leaves = Vec::with_capacity(16);
        for &element in left.iter().flatten().chain(sample.iter().map(|entry| &entry.1)) {
            leaves.clear();
            self.columns.flatten(self.view(element), &mut leaves);
            leaves.iter().for_each(|leaf| facts.add_words(&self.columns, leaf));
            facts.end_element();
        }
        facts.count([left[BEFORE].len(), left[AFTER].len()]);
        Words { facts, numbers }
    }
}

/// The words in the text of some elements.
pub(crate) struct Words {
    pub(crate) facts: Facts,
    /// By element: its number in `facts`.
    numbers: Vec<Element>,
}

impl Words {
    pub(crate) fn of(&self, element: Element) -> &[crate::facts::Fact] {
        self.facts.of(self.numbers[element as usize])
    }
}
