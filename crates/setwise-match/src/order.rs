//! What position means in a collection, and which elements moved.

use std::cmp::Ordering;

use setwise_model::{Kind, Type, View, number};

use crate::Pair;

/// What an element's position means in a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// It is part of the value, as in a list.
    Ordered,
    /// It means nothing, as in a set.
    Unordered,
    /// There is no schema, and the arrays could be lists or sets.
    Unsure,
}

impl Order {
    pub(crate) fn of(before: View<'_>, after: View<'_>) -> Self {
        if before.is_unordered() || after.is_unordered() {
            Self::Unordered
        } else if matches!(after.shape().ty, Type::Untyped) && could_be_set(before) && could_be_set(after) {
            Self::Unsure
        } else {
            Self::Ordered
        }
    }
}

/// Terraform writes a set sorted, so an array that is plainly out of that order is a list.
fn could_be_set(array: View<'_>) -> bool {
    array.children().zip(array.children().skip(1)).all(|(a, b)| {
        let order = match (a.kind(), b.kind()) {
            (Kind::String, Kind::String) => Some(a.text().cmp(b.text())),
            (Kind::Int, Kind::Int) => number::compare(a.text(), b.text()),
            (Kind::Map, Kind::Map) => order_of_text(a, b),
            _ => None,
        };
        order != Some(Ordering::Greater)
    })
}

/// Terraform sorts objects by a text that lists their values. This gives that order where
/// the first difference leaves no doubt about it.
fn order_of_text(a: View<'_>, b: View<'_>) -> Option<Ordering> {
    let ended = |end: u8| a.text().bytes().chain([end]).cmp(b.text().bytes().chain([end]));
    let is_plain = |text: &str| text.bytes().all(|b| (b' '..=b'~').contains(&b) && b != b'"' && b != b'\\');
    match (a.kind(), b.kind()) {
        (x, y) if x == y && a.count() + b.count() == 0 && a.text() == b.text() => Some(Ordering::Equal),
        (Kind::Null, _) => Some(Ordering::Greater),
        (_, Kind::Null) => Some(Ordering::Less),
        (Kind::String, Kind::String) if is_plain(a.text()) && is_plain(b.text()) => Some(ended(b'"')),
        (Kind::Int, Kind::Int) if a.text().len().max(b.text().len()) <= 10 => Some(ended(b';')),
        (Kind::Bool, Kind::Bool) => Some(ended(b';')),
        (Kind::Map, Kind::Map) | (Kind::List, Kind::List) => {
            for index in 0..a.count().min(b.count()) {
                if a.has_names() && a.name(index) != b.name(index) {
                    return None;
                }
                match order_of_text(a.child(index), b.child(index))? {
                    Ordering::Equal => {}
                    decided => return Some(decided),
                }
            }
            (a.count() == b.count()).then_some(Ordering::Equal)
        }
        _ => None,
    }
}

/// The fewest pairs that must move to turn the earlier order into the later one: those outside
/// a longest increasing run. `pairs` come in the later order. O(n log n).
pub fn moves(pairs: impl Iterator<Item = Pair>) -> Vec<Pair> {
    let pairs: Vec<Pair> = pairs.collect();
    if pairs.is_sorted_by_key(|pair| pair.before) {
        return Vec::new();
    }
    let mut run_ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let length = run_ends.partition_point(|&end| pairs[end].before < pair.before);
        previous.push(length.checked_sub(1).map(|shorter| run_ends[shorter]));
        match run_ends.get_mut(length) {
            Some(end) => *end = index,
            None => run_ends.push(index),
        }
    }
    let mut stays = vec![false; pairs.len()];
    for index in std::iter::successors(run_ends.last().copied(), |&index| previous[index]) {
        stays[index] = true;
    }
    pairs.into_iter().zip(stays).filter(|(_, stays)| !stays).map(|(pair, _)| pair).collect()
}
