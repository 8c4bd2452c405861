//! Decides whether a configuration asks for no change, which is called being *settled*.
//!
//! It is settled if filling its unset computed attributes from the prior state gives exactly that
//! state. This is an equality, so it does not rest on pairing, where one wrong guess would plan an
//! update for ever. Set elements are lined up by their attributes that are never computed.

use setwise_match::{Pairing, Purpose, pair};
use setwise_model::{Kind, View};
use setwise_zero::{Comparer, Lens, hash_bytes, mix};

use crate::partners::counterpart;

/// Elements that differ only in computed attributes are tried against each other, up to this
/// many. Beyond it, each is tried against its partner only.
pub(crate) const MOST_LOOKALIKES: usize = 64;
/// Each element is also tried only against its partner once this many values have been visited, beyond
/// [`STEPS_PER_NODE`] for each node. In nested sets the tries multiply.
const STEPS: usize = 1 << 22;
pub(crate) const STEPS_PER_NODE: usize = 256;

/// Whether the configuration leaves this value to the provider.
pub fn is_unset(config: View<'_>) -> bool {
    config.is_null() && config.shape().flags.computed
}

/// Whether `config`, with prior's values for what it leaves to the provider, is exactly prior.
pub fn is_settled<'a>(comparer: &mut Comparer<'a>, prior: View<'a>, config: View<'a>) -> bool {
    let steps_left = STEPS.saturating_add(config.arena().nodes().len().saturating_mul(STEPS_PER_NODE));
    let mut search = Search { comparer, steps_left, is_of_plan: false };
    let is_settled = search.fits(prior, config);
    // A search that ran out of steps starts again, by partners alone.
    is_settled || (search.steps_left == 0 && search.fits(prior, config))
}

/// Tests whether a value is a configuration with its unset computed attributes filled in.
pub(crate) struct Search<'a, 'c> {
    pub(crate) comparer: &'c mut Comparer<'a>,
    pub(crate) steps_left: usize,
    /// The value is a plan and not a state, so it may hold unknowns.
    pub(crate) is_of_plan: bool,
}

impl<'a> Search<'a, '_> {
    pub(crate) fn fits(&mut self, prior: View<'a>, config: View<'a>) -> bool {
        if config.shape().flags.write_only {
            prior.is_null()
        } else if is_unset(config) {
            self.is_of_plan || !prior.holds_unknown()
        } else if config.is_unknown() {
            self.is_of_plan && prior.is_unknown()
        } else if prior.count() != config.count() {
            false
        } else if config.count() == 0 || prior.kind() != config.kind() {
            self.comparer.same(Lens::EXACT, prior, config)
        } else if config.kind() == Kind::Set && config.count() > 1 {
            self.set_fits(prior, config)
        } else {
            (0..config.count()).all(|index| {
                counterpart(prior, config, index)
                    .is_some_and(|partner| self.fits(partner, config.child(index)))
            })
        }
    }

    fn set_fits(&mut self, prior: View<'a>, config: View<'a>) -> bool {
        let [earlier, later] = [prior, config].map(|set| self.keyed(set));
        if earlier.iter().zip(&later).any(|(a, b)| a.0 != b.0) {
            return false;
        }
        let mut pairing: Option<Pairing> = None;
        let same_key = |a: &(u64, usize), b: &(u64, usize)| a.0 == b.0;
        earlier.chunk_by(same_key).zip(later.chunk_by(same_key)).all(|runs| match runs {
            ([a], [b]) => self.fits(prior.child(a.1), config.child(b.1)),
            (earlier, later) if later.len() <= MOST_LOOKALIKES && self.steps_left > 0 => {
                self.matching([prior, config], [earlier, later]).is_some()
            }
            (_, later) => later.iter().all(|&(_, to)| {
                let pairing =
                    pairing.get_or_insert_with(|| pair(self.comparer, Purpose::Propose, prior, config));
                pairing.before_of(to).is_some_and(|from| self.fits(prior.child(from), config.child(to)))
            }),
        })
    }

    /// The positions of a set's elements, sorted by their attributes that are never computed.
    pub(crate) fn keyed(&mut self, set: View<'a>) -> Vec<(u64, usize)> {
        let mut keyed: Vec<(u64, usize)> = set.children().map(|e| self.never_computed(e)).zip(0..).collect();
        keyed.sort_unstable();
        keyed
    }

    /// For each of the `filled` elements, the place in `configured` of one that it fits, each used once. The
    /// two are parts of [`Self::keyed`] of equal length.
    pub(crate) fn matching(
        &mut self,
        [value, config]: [View<'a>; 2],
        [filled, configured]: [&[(u64, usize)]; 2],
    ) -> Option<Vec<Option<usize>>> {
        perfect_matching(configured.len(), |row, column| {
            self.steps_left > 0 && self.fits(value.child(filled[column].1), config.child(configured[row].1))
        })
    }

    /// A fingerprint that is equal for a configuration and any prior that it settles on.
    fn never_computed(&mut self, value: View<'a>) -> u64 {
        self.steps_left = self.steps_left.saturating_sub(1);
        let flags = &value.shape().flags;
        if flags.computed || flags.write_only {
            return 0;
        } else if value.count() == 0 {
            return self.comparer.fingerprint(Lens::EXACT, value);
        }
        value.children().enumerate().fold(1, |state, (index, child)| {
            let part = self.never_computed(child);
            match value.kind() {
                Kind::Set => state.wrapping_add(mix(1, part)),
                Kind::Map => mix(hash_bytes(state, value.name(index).as_bytes()), part),
                _ => mix(state, part),
            }
        })
    }
}

/// The row of each column of a square table, if each row can have a column of its own. It is found by
/// augmenting paths. A cell is asked for only when needed, and at most once: the first row without a place
/// ends the search.
fn perfect_matching(size: usize, mut ask: impl FnMut(usize, usize) -> bool) -> Option<Vec<Option<usize>>> {
    fn place(
        row: usize,
        fits: &mut impl FnMut(usize, usize) -> bool,
        owners: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        let free = (0..owners.len()).find(|&column| owners[column].is_none() && fits(row, column));
        let column = free.or_else(|| {
            (0..owners.len()).find(|&column| {
                owners[column].is_some_and(|owner| {
                    !tried[column] && fits(row, column) && {
                        tried[column] = true;
                        place(owner, fits, owners, tried)
                    }
                })
            })
        });
        column.inspect(|&column| owners[column] = Some(row)).is_some()
    }
    let mut known = vec![None; size * size];
    let mut fits =
        |row: usize, column: usize| *known[row * size + column].get_or_insert_with(|| ask(row, column));
    let mut owners = vec![None; size];
    (0..size).all(|row| place(row, &mut fits, &mut owners, &mut vec![false; size])).then_some(owners)
}
