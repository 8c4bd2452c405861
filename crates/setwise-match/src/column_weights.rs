//! Works out, from the collection itself, how much an agreement or a difference in each column counts.
//!
//! A column is *distinct* to the degree that each element has a value of its own in it, as names
//! usually are and protocols are not. Distinct columns count more. The one of them that the schema
//! prefers, for being required or called `name`, is taken for the *identity* and counts most.

use setwise_model::NameHint;

use crate::BEFORE;
use crate::facts::FactKind;
use crate::leaves::{Column, ColumnId, Columns};
use crate::table::ElementTable;
use crate::weights::*;

/// What one column's values are worth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColumnWeight {
    /// For sharing a value that no other element has.
    pub(crate) agrees: Points,
    /// Against having different values.
    pub(crate) differs: Points,
    /// The share of the likely pairs that differ here. A column that was edited across the
    /// collection says little, whether it agrees or not.
    pub(crate) edit_rate: Percent,
}

/// One column, over the earlier elements.
#[derive(Clone, Copy, Default)]
struct ColumnStats {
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
pub(crate) fn weigh_columns(table: &ElementTable<'_>) -> Vec<ColumnWeight> {
    let elements = (table.side(BEFORE).len() + table.paired_before().len()) as i64;
    let all_stats = column_stats(table);
    let claim = |(id, stats): (ColumnId, &ColumnStats)| {
        stats.distinct(elements) * schema_preference(&table.columns, id)
    };
    let best = (0..).zip(&all_stats).filter(|entry| entry.1.hints == 0).map(claim).max().unwrap_or(0);
    let weight = |entry @ (id, stats): (ColumnId, &ColumnStats)| {
        let column = &table.columns[id];
        let distinct = stats.distinct(elements);
        let identity = distinct * claim(entry) / best.max(claim(entry)).max(1);
        let required = if column.is_required { 100 * stats.texts / stats.values.max(1) } else { 0 };
        ColumnWeight {
            agrees: AGREES + (AGREES_DISTINCT * distinct + AGREES_IDENTITY * identity) / 100,
            differs: DIFFERS
                + (DIFFERS_REQUIRED * required + DIFFERS_DISTINCT * distinct + DIFFERS_IDENTITY * identity)
                    / 100,
            edit_rate: 0,
        }
    };
    (0..).zip(&all_stats).map(weight).collect()
}

fn column_stats(table: &ElementTable<'_>) -> Vec<ColumnStats> {
    let mut all_stats = vec![ColumnStats::default(); table.columns.len()];
    for elements in [table.side(BEFORE), table.paired_before()] {
        for own in table.values.by_column(elements) {
            let stats = &mut all_stats[own[0].column as usize];
            stats.filled += 1;
            for fact in own {
                stats.values += 1;
                stats.unique += i64::from(fact.holders == 1);
                stats.texts += i64::from(fact.kind == FactKind::Text);
                stats.numbers += i64::from(matches!(fact.kind, FactKind::Number | FactKind::ShortText));
                stats.hints += i64::from(fact.kind == FactKind::Hint);
            }
        }
    }
    for (stats, spacing) in all_stats.iter_mut().zip(&table.spacings) {
        stats.evenness = spacing.evenness();
    }
    all_stats
}

impl ColumnStats {
    /// 100 for text that each of the `elements` has, with a value of its own.
    fn distinct(&self, elements: i64) -> Percent {
        let unique = 100 * (self.unique + 1) / (self.values + 1);
        let sort = (100 * (self.texts + self.hints) + NUMBER * self.numbers) / self.values.max(1);
        // A few repeats already show that a column identifies nothing, hence the square.
        product([unique, unique, 100 * self.filled / elements, sort, 100 - self.evenness])
    }
}

/// How much the schema suggests that a column identifies its element.
fn schema_preference(columns: &Columns<'_>, id: ColumnId) -> Percent {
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
