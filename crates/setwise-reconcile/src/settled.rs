//! Whether a configuration asks for no change.
//!
//! This is an equality, so it cannot rest on pairing, which guesses: one wrong guess would plan
//! an update for ever. Set elements are lined up by their part that is never computed.

use setwise_match::{Pairing, pair};
use setwise_model::{Kind, View};
use setwise_zero::{Comparer, Lens, hash_bytes, mix};

use crate::refresh::counterpart;

/// Elements that differ only in computed attributes are all tried against each other, up to
/// this many. Beyond it, each is tried against its partner only.
const MOST_LOOKALIKES: usize = 64;

/// Whether the configuration leaves this value to the provider.
pub(crate) fn is_unset(config: View<'_>) -> bool {
    config.is_null() && config.shape().flags.computed
}

/// Whether `config`, with prior's values for what it leaves to the provider, is exactly prior.
pub(crate) fn is_settled<'a>(comparer: &mut Comparer<'a>, prior: View<'a>, config: View<'a>) -> bool {
    if config.shape().flags.write_only {
        prior.is_null()
    } else if is_unset(config) {
        !prior.holds_unknown()
    } else if config.is_unknown() || prior.count() != config.count() {
        false
    } else if config.count() == 0 || prior.kind() != config.kind() {
        comparer.same(Lens::Exact, prior, config)
    } else if config.kind() == Kind::Set && config.count() > 1 {
        is_set_settled(comparer, prior, config)
    } else {
        (0..config.count()).all(|index| {
            counterpart(prior, config, index)
                .is_some_and(|partner| is_settled(comparer, partner, config.child(index)))
        })
    }
}

fn is_set_settled<'a>(comparer: &mut Comparer<'a>, prior: View<'a>, config: View<'a>) -> bool {
    let [earlier, later] = [prior, config].map(|set| {
        let mut keyed: Vec<(u64, usize)> =
            set.children().map(|e| never_computed(comparer, e)).zip(0..).collect();
        keyed.sort_unstable();
        keyed
    });
    if earlier.iter().zip(&later).any(|(a, b)| a.0 != b.0) {
        return false;
    }
    let mut pairing: Option<Pairing> = None;
    let same_key = |a: &(u64, usize), b: &(u64, usize)| a.0 == b.0;
    earlier.chunk_by(same_key).zip(later.chunk_by(same_key)).all(|runs| match runs {
        ([a], [b]) => is_settled(comparer, prior.child(a.1), config.child(b.1)),
        (earlier, later) if later.len() <= MOST_LOOKALIKES => {
            let mut row = |to: usize| {
                earlier.iter().map(|a| is_settled(comparer, prior.child(a.1), config.child(to))).collect()
            };
            has_perfect_matching(&later.iter().map(|b| row(b.1)).collect::<Vec<_>>())
        }
        (_, later) => later.iter().all(|&(_, to)| {
            let from = pairing.get_or_insert_with(|| pair(comparer, prior, config)).before_of(to);
            from.is_some_and(|from| is_settled(comparer, prior.child(from), config.child(to)))
        }),
    })
}

/// A fingerprint that is equal for a configuration and any prior that it settles on.
fn never_computed<'a>(comparer: &mut Comparer<'a>, value: View<'a>) -> u64 {
    let flags = &value.shape().flags;
    if flags.computed || flags.write_only {
        return 0;
    } else if value.count() == 0 {
        return comparer.fingerprint(Lens::Exact, value);
    }
    value.children().enumerate().fold(1, |state, (index, child)| {
        let part = never_computed(comparer, child);
        match value.kind() {
            Kind::Set => state.wrapping_add(mix(1, part)),
            Kind::Map => mix(hash_bytes(state, value.name(index).as_bytes()), part),
            _ => mix(state, part),
        }
    })
}

/// Whether each row of a square table can have a column of its own, by augmenting paths.
fn has_perfect_matching(fits: &[Vec<bool>]) -> bool {
    fn place(row: usize, fits: &[Vec<bool>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        let column = (0..fits.len()).find(|&column| {
            fits[row][column]
                && !std::mem::replace(&mut tried[column], true)
                && owners[column].is_none_or(|owner| place(owner, fits, owners, tried))
        });
        column.inspect(|&column| owners[column] = Some(row)).is_some()
    }
    let mut owners = vec![None; fits.len()];
    (0..fits.len()).all(|row| place(row, fits, &mut owners, &mut vec![false; fits.len()]))
}
