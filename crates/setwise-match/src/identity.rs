//! Decides which inferred pairs are *identified*, so that a password or an id may be copied from one
//! element to the other.
//!
//! A score says which pairing is likeliest, and that is enough to show a diff. It is not enough here: a
//! new account that takes over a deleted one's role scores just like a renamed account. So this check
//! does not use scores. A pair is identified when both of these hold:
//!
//! 1. The values that the two elements share belong to no other element.
//! 2. They differ in no column that could be their identity, unless they agree in a likelier one. See
//!    [`Claim`].
//!
//! It takes time linear in the elements' values.

use std::collections::HashMap;

use setwise_model::NameHint;
use smallvec::SmallVec;

use crate::facts::{Element, Fact, FactKind, zip_columns};
use crate::leaves::{Column, ColumnId};
use crate::table::ElementTable;
use crate::{AFTER, BEFORE};

/// Checking a combination of columns reads every element. This many combinations are always checked.
const FEWEST_COMBINATIONS: usize = 8;
/// More combinations are checked while they read no more elements than this in all. The other pairs stay
/// in doubt.
const MOST_ELEMENTS_READ: usize = 1 << 14;

/// How strongly the schema says that a column identifies its element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// A flag or a description identifies nothing.
    #[default]
    None,
    /// Any other value might.
    Possible,
    /// Text that must be configured.
    RequiredText,
    /// The element's `name` or `key`.
    Name,
}

/// What the elements of both sides hold in one column.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// How many elements have a value here, or an unknown.
    filled: usize,
    /// Some element has no value here that is unique to it.
    repeats: bool,
    has_text: bool,
    has_numbers: bool,
    has_several: bool,
    /// In how many pairs the column differs. It is counted only if some column may hold priorities.
    edits: usize,
}

/// Columns, in order.
type ColumnSet = SmallVec<[ColumnId; 4]>;

enum Verdict {
    Identified,
    InDoubt,
    /// No single shared value is unique to the pair, but the combination of all values outside these
    /// columns may be.
    UnlessSharedWithout(ColumnSet),
}

/// Whether each pair is identified. `keeps_positions`: the collection is a list that kept its length.
pub(crate) fn identified(
    table: &ElementTable<'_>,
    pairs: &[[Element; 2]],
    keeps_positions: bool,
) -> Vec<bool> {
    let check = Check::new(table, pairs);
    let mut result = vec![false; pairs.len()];
    let mut combinations: Vec<(ColumnSet, usize)> = Vec::new();
    for (index, &pair) in pairs.iter().enumerate() {
        table.read_ahead(pairs, index);
        match check.verdict(pair) {
            Verdict::Identified => result[index] = true,
            Verdict::InDoubt => {}
            Verdict::UnlessSharedWithout(columns) => combinations.push((columns, index)),
        }
    }
    if combinations.is_empty() {
        return result;
    }
    combinations.sort_unstable();
    let mut groups: Vec<_> = combinations.chunk_by(|a, b| a.0 == b.0).collect();
    // Columns are numbered in the input's order, so their hashes break ties.
    let hash = |columns: &ColumnSet| columns.iter().fold(0, |all, &id| all ^ table.columns[id].hash);
    groups.sort_unstable_by_key(|group| (usize::MAX - group.len(), hash(&group[0].0)));
    let most = FEWEST_COMBINATIONS.max(MOST_ELEMENTS_READ / table.paired_before().end as usize);
    for group in groups.into_iter().take(most) {
        let holders = Holders::new(table, &group[0].0);
        for &(_, index) in group {
            result[index] = holders.of(pairs[index][BEFORE]) == [1, 1];
        }
    }
    if keeps_positions {
        // An element that has an equivalent twin can be identified only by its position.
        let holders = Holders::new(table, &[]);
        for &(_, index) in &combinations {
            let [before, after] = pairs[index].map(|element| table.position(element));
            result[index] |= before == after && holders.of(pairs[index][BEFORE])[BEFORE] > 1;
        }
    }
    result
}

struct Check<'d, 'a> {
    table: &'d ElementTable<'a>,
    usages: Vec<Usage>,
    /// The number of elements, of both sides.
    elements: usize,
    required_numbers: usize,
}

impl<'d, 'a> Check<'d, 'a> {
    fn new(table: &'d ElementTable<'a>, pairs: &[[Element; 2]]) -> Self {
        let all = 0..table.paired_before().end;
        let mut usages = vec![Usage::default(); table.columns.len()];
        for own in table.values.by_column(all.clone()) {
            let usage = &mut usages[own[0].column as usize];
            usage.filled += 1;
            usage.repeats |= !is_own(own);
            usage.has_several |= own[0].siblings > 1;
            usage.has_text |= !matches!(own[0].kind, FactKind::Number | FactKind::Flag);
            usage.has_numbers |= own[0].kind == FactKind::Number;
        }
        for &column in table.all_wildcards() {
            usages[column as usize].filled += 1;
        }
        let has_priorities = (0..table.spacings.len()).any(|id| may_be_priority(table, id as ColumnId));
        for (step, pair) in pairs.iter().enumerate().filter(|_| has_priorities) {
            table.read_ahead(pairs, step);
            zip_columns(pair.map(|element| table.values.of(element)), |column, own| {
                usages[column as usize].edits += usize::from(!agree(own));
            });
        }
        let is_required_number =
            |&(id, usage): &(ColumnId, &Usage)| usage.has_numbers && table.columns[id].is_required;
        let required_numbers = (0..).zip(&usages).filter(is_required_number).count();
        Self { table, usages, elements: all.len(), required_numbers }
    }

    /// Whether each side has just one element.
    fn is_sole(&self) -> bool {
        self.elements == 2
    }

    fn verdict(&self, pair: [Element; 2]) -> Verdict {
        let Self { table, usages, .. } = self;
        let mut unshared = ColumnSet::new();
        let mut differences = SmallVec::<[(ColumnId, [&[Fact]; 2]); 4]>::new();
        let (mut shares_any, mut shares_own, mut shares_required_key) = (false, false, false);
        let mut keys = ColumnSet::new();
        zip_columns(pair.map(|element| table.values.of(element)), |column, own| {
            if !agree(own) {
                unshared.push(column);
                let is_excused = own.iter().any(|facts| facts.iter().any(|fact| fact.kind == FactKind::Hint))
                    || pair.iter().any(|&element| table.fits_anything(element, column));
                differences.extend((!is_excused).then_some((column, own)));
                return;
            }
            let usage = &usages[column as usize];
            shares_any = true;
            shares_own |= is_own(own[BEFORE]);
            if !usage.repeats && usage.filled >= self.elements && (usage.has_text || usage.has_numbers) {
                keys.push(column);
                shares_required_key |= table.columns[column].is_required;
            }
        });
        if differences.is_empty() {
            return Verdict::Identified;
        }
        // An element that loses one possible identity and gains another has exchanged them.
        let mut only_on = [false; 2];
        for (id, own) in differences {
            let (column, usage, claim) = (&table.columns[id], &usages[id as usize], self.claim(id));
            if claim == Claim::None || keys.iter().any(|&key| self.outranks(key, id, pair[BEFORE])) {
                continue;
            }
            let filled = own.map(|facts| !facts.is_empty());
            let could_identify = if claim >= Claim::RequiredText {
                // The column could be part of a composite identity, even if some elements share a value
                // in it.
                !shares_required_key || own.iter().all(|facts| facts.is_empty() || is_own(facts))
            } else if usage.repeats || shares_own_member(own) || self.is_renumbered(id) {
                false
            } else if filled == [true; 2] {
                // An optional number that some elements do without is a setting, such as an age.
                usage.has_text || column.is_required || usage.filled >= self.elements
            } else {
                only_on[usize::from(filled[AFTER])] = true;
                // A zero leaves no fact, but it is a number like any other.
                let is_zero = usage.has_numbers && !self.is_sole() && usage.filled + 1 >= self.elements;
                only_on == [true; 2] || column.is_required || is_zero
            };
            if could_identify {
                return Verdict::InDoubt;
            }
        }
        match (shares_own, shares_any || self.elements > 2) {
            (true, _) => Verdict::Identified,
            (false, true) => Verdict::UnlessSharedWithout(unshared),
            (false, false) => Verdict::InDoubt,
        }
    }

    /// How much a difference in this column speaks against a pair.
    fn claim(&self, id: ColumnId) -> Claim {
        let (column, usage) = (&self.table.columns[id], &self.usages[id as usize]);
        let is_text = usage.has_text && !usage.has_several && !column.is_collection;
        let is_required = column.is_required && !column.is_secret && column.name != "value";
        if column.naming == NameHint::Name {
            Claim::Name
        } else if column.name == "description" || !(usage.has_text || usage.has_numbers) {
            Claim::None
        } else if is_text && (is_called_a_name(column) || is_required) {
            Claim::RequiredText
        } else {
            Claim::Possible
        }
    }

    /// Whether agreement in `key`, where each element has a value of its own, settles a pair that
    /// differs in `other`. `element` is one of the pair.
    fn outranks(&self, key: ColumnId, other: ColumnId, element: Element) -> bool {
        let columns = &self.table.columns;
        let column = &columns[key];
        match self.claim(key) {
            Claim::Name => self.claim(other) < Claim::Name,
            // A few elements often differ in their type, or in what they refer to, by chance.
            _ if !column.is_required || column.is_pointer() => false,
            _ if column.name == "type" && !self.is_sole() && self.usages[other as usize].has_text => false,
            Claim::RequiredText if columns[other].is_required && self.usages[other as usize].has_numbers => {
                // A host outranks its port. A protocol does not: one word may be a choice from a list.
                let text = columns.attribute(self.table.view(element), key);
                let is_word = text.is_none_or(|text| text.text().chars().all(char::is_alphabetic));
                !is_word || (self.is_sole() && self.required_numbers < 2)
            }
            Claim::RequiredText => self.claim(other) < Claim::RequiredText,
            _ => false,
        }
    }

    /// Whether the column holds optional priorities, of which several were changed at once.
    fn is_renumbered(&self, id: ColumnId) -> bool {
        self.usages[id as usize].edits > 1 && may_be_priority(self.table, id)
    }
}

fn may_be_priority(table: &ElementTable<'_>, id: ColumnId) -> bool {
    !table.columns[id].is_required
        && table.spacings.get(id as usize).is_some_and(|spacing| spacing.evenness() >= 50)
}

/// `username` and `host_name` may name the element itself, even where they are optional.
fn is_called_a_name(column: &Column<'_>) -> bool {
    column.depth == 1
        && column.naming == NameHint::Reference
        && (!column.name.contains('_') || column.name.ends_with("_name"))
}

fn agree([a, b]: [&[Fact]; 2]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.key == b.key)
}

/// Whether no other element of its side has one of these values.
fn is_own(facts: &[Fact]) -> bool {
    facts.iter().any(|fact| fact.holders == 1)
}

/// Whether two collections that differ still share a member that no other element has.
fn shares_own_member([a, b]: [&[Fact]; 2]) -> bool {
    a.iter().any(|fact| fact.holders == 1 && b.binary_search_by_key(&fact.key, |other| other.key).is_ok())
}

/// How many elements of each side have the same values outside some columns.
struct Holders {
    /// By element.
    digests: Vec<u64>,
    counts: HashMap<u64, [u32; 2], ahash::RandomState>,
}

impl Holders {
    fn new(table: &ElementTable<'_>, without: &[ColumnId]) -> Self {
        let digest = |element| {
            let facts = table.values.of(element).iter();
            let kept = facts.filter(|fact| without.binary_search(&fact.column).is_err());
            kept.fold(0_u64, |sum, fact| sum.wrapping_add(fact.key))
        };
        let digests: Vec<u64> = (0..table.paired_before().end).map(digest).collect();
        let mut counts: HashMap<u64, [u32; 2], _> = HashMap::default();
        for side in [BEFORE, AFTER] {
            for element in table.side(side).chain(table.paired_before()) {
                counts.entry(digests[element as usize]).or_default()[side] += 1;
            }
        }
        Self { digests, counts }
    }

    fn of(&self, element: Element) -> [u32; 2] {
        self.counts[&self.digests[element as usize]]
    }
}
