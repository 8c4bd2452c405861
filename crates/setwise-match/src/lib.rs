//! Pairs the elements of two versions of a list or set. Internal to setwise: depend on the `setwise`
//! crate instead.
//!
//! Terraform identifies a set element by its whole value, so an edit looks like a removal and an
//! addition. It identifies a list element by its position, so an insertion looks like an edit of
//! every later element. Pairing finds which earlier element each later one is, in three stages:
//!
//! 1. `equivalent` pairs the elements that have not changed.
//! 2. `key` pairs those that have the same declared key.
//! 3. `infer` pairs the rest by the values that they share, and `identity` decides which of those
//!    pairs are sure enough for a password or an id to be copied across them.
//!
//! An element is *open* until it is paired. A [`Purpose`] says which attributes both sides hold, and each
//! pair gets a [`Strength`]. `label` names an element for a path, as in `ingress[name="web"]`.
//!
//! # Guarantees
//!
//! - Each element belongs to at most one pair.
//! - Reordering a set never changes which values are paired: ties break by value.
//!
//! Time is near linear in the size of the elements. Where a bound on work may have cost a pair,
//! [`Pairing::hit_bound`] says so.

mod assign;
mod column_weights;
mod equivalent;
mod facts;
mod identity;
mod infer;
mod key;
mod label;
mod label_size;
mod leaves;
mod lookalikes;
mod nominate;
mod order;
mod pairing;
mod purpose;
mod score;
mod spacing;
mod table;
mod weights;

use setwise_model::View;
use setwise_zero::Comparer;

use crate::key::has_key;

pub use key::{Key, key_of, possible_keys};
pub use label::{Positions, labels};
pub use label_size::{LONGEST_LABEL, longest_label};
pub use order::{Order, moves};
pub use pairing::{Pair, Pairing, Stage, Strength};
pub use purpose::Purpose;

/// The state of one pairing in progress.
struct Matcher<'a, 'c> {
    comparer: &'c mut Comparer<'a>,
    purpose: Purpose,
    /// Before, then after.
    sides: [View<'a>; 2],
    pairing: Pairing,
}

const BEFORE: usize = 0;
const AFTER: usize = 1;

/// Pairs the members of two lists or sets of one shape. A null or unknown one has no members.
pub fn pair<'a>(comparer: &mut Comparer<'a>, purpose: Purpose, before: View<'a>, after: View<'a>) -> Pairing {
    pair_except(comparer, purpose, before, after, |_| false)
}

/// As [`pair`], but the members of `after` that are `excluded` pair with nothing.
pub fn pair_except<'a>(
    comparer: &mut Comparer<'a>,
    purpose: Purpose,
    before: View<'a>,
    after: View<'a>,
    excluded: impl Fn(usize) -> bool,
) -> Pairing {
    let order = Order::of(before, after);
    let mut pairing = Pairing::new(before.count(), after.count(), order);
    (0..after.count()).filter(|&index| excluded(index)).for_each(|index| pairing.exclude(index));
    let mut matcher = Matcher { comparer, purpose, sides: [before, after], pairing };
    if matcher.pairing.has_open() {
        matcher.pair_equivalent();
    }
    if matcher.pairing.has_open() {
        let is_lone = matcher.sides.iter().all(|side| side.count() == 1 && side.child(0).has_names());
        if is_lone && after.shape().flags.at_most_one {
            matcher.pairing.join(0, 0, Stage::Inferred, Strength::Certain);
        } else if has_key(after.shape()) {
            matcher.pair_by_key();
        } else {
            matcher.infer_among_all();
            if is_lone && matcher.pairing.has_open() && stays_in_place(before, after) {
                matcher.pairing.join(0, 0, Stage::Inferred, Strength::Weak);
            }
        }
    }
    matcher.pairing
}

/// Whether two lone blocks share a list position, and no name tells them apart.
fn stays_in_place(before: View<'_>, after: View<'_>) -> bool {
    let (a, b) = (before.child(0), after.child(0));
    let renamed = || {
        ["name", "key"]
            .into_iter()
            .filter_map(|name| a.get(name).zip(b.get(name)))
            .any(|(x, y)| x.is_scalar() && y.is_scalar() && x.scalar_bytes() != y.scalar_bytes())
    };
    !after.is_unordered() && !renamed()
}
