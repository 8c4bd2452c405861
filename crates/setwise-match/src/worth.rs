//! What an agreement or a difference in each column is worth, judged from the collection itself.
//!
//! A column is *distinct* as far as every element has a value of its own in it. Of the distinct
//! ones, that which the schema favours is taken for the *identity*.

use setwise_model::NameHint;

use crate::BEFORE;
use crate::describe::Description;
use crate::facts::Sort;
use crate::leaves::{Column, ColumnId, Columns};
use crate::weights::*;

/// What one column's values are worth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Worth {
    /// For sharing a value that no other element has.
    pub(crate) agrees: Points,
    /// Against having different values.
    pub(crate) differs: Points,
    /// The share of the likely pairs that differ here. A column that was edited across the
    /// collection says little, whether it agrees or not.
    pub(crate) churn: Percent,
}

/// One column, over the earlier elements.
#[derive(Clone, Copy, Default)]
struct Census {
    /// Elements that have a value here.
    filled: i64,
    values: i64,
    /// Values that only one element has.
    unique: i64,
    texts: i64,
    numbers: i64,
    hints: i64,
    evenness: Percent,
}

/// The worth of each column.
pub(crate) fn appraise(description: &Description<'_>) -> Vec<Worth> {
    let elements = (description.side(BEFORE).len() + description.settled().len()) as i64;
    let censuses = take_census(description);
    let claim =
        |(id, census): (ColumnId, &Census)| census.distinct(elements) * favour(&description.columns, id);
    let best = (0..).zip(&censuses).filter(|entry| entry.1.hints == 0).map(claim).max().unwrap_or(0);
    let worth = |entry @ (id, census): (ColumnId, &Census)| {
        let column = &description.columns[id];
        let distinct = census.distinct(elements);
        let identity = distinct * claim(entry) / best.max(claim(entry)).max(1);
        let required = if column.is_required { 100 * census.texts / census.values.max(1) } else { 0 };
        Worth {
            agrees: AGREES + (AGREES_DISTINCT * distinct + AGREES_IDENTITY * identity) / 100,
            differs: DIFFERS
                + (DIFFERS_REQUIRED * required + DIFFERS_DISTINCT * distinct + DIFFERS_IDENTITY * identity)
                    / 100,
            churn: 0,
        }
    };
    (0..).zip(&censuses).map(worth).collect()
}

fn take_census(description: &Description<'_>) -> Vec<Census> {
    let mut censuses = vec![Census::default(); description.columns.len()];
    for elements in [description.side(BEFORE), description.settled()] {
        let facts = description.values.of_all(elements);
        for own in facts.chunk_by(|a, b| (a.element, a.column) == (b.element, b.column)) {
            let census = &mut censuses[own[0].column as usize];
            census.filled += 1;
            for fact in own {
                census.values += 1;
                census.unique += i64::from(fact.holders == 1);
                census.texts += i64::from(fact.sort == Sort::Text);
                census.numbers += i64::from(fact.sort == Sort::Number);
                census.hints += i64::from(fact.sort == Sort::Hint);
            }
        }
    }
    for (census, spacing) in censuses.iter_mut().zip(&description.spacings) {
        census.evenness = spacing.evenness();
    }
    censuses
}

impl Census {
    /// 100 for text that each of the `elements` has, with a value of its own.
    fn distinct(&self, elements: i64) -> Percent {
        let unique = 100 * (self.unique + 1) / (self.values + 1);
        let sort = (100 * (self.texts + self.hints) + NUMBER * self.numbers) / self.values.max(1);
        // A few repeats already show that a column identifies nothing, hence the square.
        product([unique, unique, 100 * self.filled / elements, sort, 100 - self.evenness])
    }
}

/// How much the schema suggests that a column identifies its element.
fn favour(columns: &Columns<'_>, id: ColumnId) -> Percent {
    let column = &columns[id];
    let only_if = |holds: bool, factor: Percent| if holds { factor } else { 100 };
    product([
        only_if(!column.is_required, OPTIONAL),
        only_if(columns.ancestry(id).any(|id| columns[id].is_secret), SECRET),
        only_if(column.naming == NameHint::Name, NAME),
        only_if(column.is_pointer(), POINTER),
        only_if(is_caption(column), 0),
    ])
}

/// A description or a `value` is edited freely, and identifies nothing.
fn is_caption(column: &Column<'_>) -> bool {
    column.naming == NameHint::Caption || column.name == "value"
}

fn product(factors: impl IntoIterator<Item = Percent>) -> Percent {
    factors.into_iter().fold(10_000, |product, factor| product * factor / 100) / 100
}
