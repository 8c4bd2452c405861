//! Pairs the elements of two collections. Internal to setwise: depend on the `setwise` crate
//! instead.
//!
//! Editing one attribute changes a set element's identity, and inserting into a list changes
//! every later element's. Pairing recovers the edit, in three stages: equivalent elements,
//! then a declared key, then inferred identity. A [`Purpose`] says what counts as evidence, and
//! each pair gets a [`Strength`].
//!
//! To read stage 3, start at `infer`. It has elements described (`describe`, `facts`), nominates
//! candidates from an index (`nominate`), scores each pair (`score`, by the `worth` of its columns)
//! and assigns (`assign`). The constants are in `weights`. Last, `identity` decides which of those
//! pairs a value may cross.
//!
//! # Guarantees
//!
//! - Each element belongs to at most one pair.
//! - Reordering a set never changes which values are paired: ties break by value.
//! - Time is near linear in the size of the elements. Where a bound on work may have cost a
//!   pair, [`Pairing::hit_bound`] says so.

mod assign;
mod describe;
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
mod weights;
mod worth;

use setwise_model::View;
use setwise_zero::Comparer;

use crate::key::has_key;

pub use key::{Key, key_of, possible_keys};
pub use label::{Positions, labels};
pub use label_size::{LONGEST_LABEL, longest_label};
pub use order::{Order, moves};
pub use pairing::{Pair, Pairing, Stage, Strength};
pub use purpose::Purpose;

/// Two collections on their way to being paired.
struct Job<'a, 'c> {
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
    let mut job = Job { comparer, purpose, sides: [before, after], pairing };
    if job.pairing.has_open() {
        job.pair_equivalent();
    }
    if job.pairing.has_open() {
        let is_lone = job.sides.iter().all(|side| side.count() == 1 && side.child(0).has_names());
        if is_lone && after.shape().flags.at_most_one {
            job.pairing.join(0, 0, Stage::Inferred, Strength::Certain);
        } else if has_key(after.shape()) {
            job.pair_by_key();
        } else {
            job.infer_among_all();
            if is_lone && job.pairing.has_open() && stays_in_place(before, after) {
                job.pairing.join(0, 0, Stage::Inferred, Strength::Weak);
            }
        }
    }
    job.pairing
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
