//! Lines up the prior, the proposed and the configured version of each element of a set, so that
//! they can go in one batch. A *row* is an element's position in each of the three.

use std::collections::HashMap;

use setwise_match::{Purpose, pair};
use setwise_model::View;
use setwise_reconcile::walk::is_settled;
use setwise_zero::{Comparer, Lens};

use super::Sides;

/// An element's position in each version of its set.
pub(super) type Row = Sides<usize>;

/// Every element, and first a changed one if there is any. `None` unless each proposed element can
/// be told to come from one configured element.
pub(super) fn rows<'a>(
    prior: Option<View<'a>>,
    proposed: Option<View<'a>>,
    config: View<'a>,
) -> Option<Vec<Row>> {
    let mut rows: Vec<Row> =
        (0..config.count()).map(|index| Row { prior: None, proposed: None, config: Some(index) }).collect();
    let Some(proposed) = proposed else { return Some(rows) };
    if proposed.count() != config.count() {
        return None;
    }
    let comparer = &mut Comparer::default();
    for (index, origin) in origins(comparer, proposed, config).into_iter().enumerate() {
        let origin = origin?;
        if !origin.is_equal && !is_settled(comparer, proposed.child(origin.index), config.child(index)) {
            return None;
        }
        rows[index].proposed = Some(origin.index);
    }
    let Some(prior) = prior else { return Some(rows) };
    let origins = origins(comparer, prior, proposed);
    let (mut is_removed, mut changed) = (vec![true; prior.count()], None);
    for (position, row) in rows.iter_mut().enumerate() {
        let origin = origins[row.proposed?];
        row.prior = origin.map(|origin| origin.index);
        row.prior.iter().for_each(|&index| is_removed[index] = false);
        changed = changed.or((!origin.is_some_and(|origin| origin.is_equal)).then_some(position));
    }
    let removed = (0..prior.count()).filter(|&index| is_removed[index]);
    rows.extend(removed.map(|index| Row { prior: Some(index), proposed: None, config: None }));
    if let Some(changed) = changed.or((rows.len() > config.count()).then_some(config.count())) {
        rows.swap(0, changed);
    }
    Some(rows)
}

#[derive(Clone, Copy)]
struct Origin {
    index: usize,
    is_equal: bool,
}

/// The earlier version of each later element. Equal ones come first, since the pairing may cross
/// look-alikes, and two unchanged elements would then seem changed.
fn origins<'a>(comparer: &mut Comparer<'a>, earlier: View<'a>, later: View<'a>) -> Vec<Option<Origin>> {
    let mut unused: HashMap<u64, Vec<usize>, ahash::RandomState> = HashMap::default();
    for (index, element) in earlier.children().enumerate() {
        unused.entry(comparer.fingerprint(Lens::EXACT, element)).or_default().push(index);
    }
    let mut is_used = vec![false; earlier.count()];
    let mut equal = |element: View<'a>| {
        let index = unused.get_mut(&comparer.fingerprint(Lens::EXACT, element))?.pop()?;
        is_used[index] = comparer.same(Lens::EXACT, earlier.child(index), element);
        is_used[index].then_some(Origin { index, is_equal: true })
    };
    let mut origins: Vec<Option<Origin>> = later.children().map(&mut equal).collect();
    if origins.iter().any(Option::is_none) {
        let pairing = pair(comparer, Purpose::Propose, earlier, later);
        for (position, origin) in origins.iter_mut().enumerate().filter(|(_, origin)| origin.is_none()) {
            let index = pairing.before_of(position).filter(|&index| !is_used[index]);
            *origin = index.map(|index| Origin { index, is_equal: false });
        }
    }
    origins
}
