//! Finds each prior element among those that the API returned, whatever is hidden inside them.

use setwise_match::{Pair, Pairing, Stage};
use setwise_model::{Builder, Has, Kind, Result, View};
use setwise_reconcile::refresh;
use setwise_reconcile::walk::pair_with_remote;
use setwise_zero::{Comparer, Lens};

/// The prior elements of a list or set, paired with the remote ones.
pub(super) struct Returned {
    pub(super) pairing: Pairing,
    /// For each remote element, whether `ignore` keeps it out of the state.
    pub(super) is_hidden: Vec<bool>,
    pub(super) trust: Trust,
}

/// Which pairs can be relied on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    /// In every pair, the remote element is the prior one with hidden values added.
    All,
    /// Those for which [`is_sure`] holds.
    Sure,
    /// Some elements may have been taken for each other.
    None,
}

/// Whether a pair is reliable. Equivalent elements are interchangeable here, so it does not matter which
/// goes with which.
pub(super) fn is_sure(pair: Pair) -> bool {
    pair.strength.carries() || pair.stage == Stage::Equivalent
}

impl Returned {
    /// The hidden elements inside an element can make its pair look doubtful. If any does, they are
    /// paired again without all that `ignore` describes.
    pub(super) fn new<'a>(prior: View<'a>, remote: View<'a>) -> Result<Self> {
        let whole = Self::paired(prior, remote)?;
        let ignores_inside = |element: View<'_>| element.shape().has(Has::IGNORE);
        if whole.pairing.pairs().filter(|&pair| is_sure(pair)).count() == prior.count()
            || !remote.children().any(ignores_inside)
        {
            return Ok(whole);
        }
        let visible = |collection: View<'_>| {
            Builder::build(collection, |out| {
                out.rebuild(collection, |out, _, element| {
                    let shape = element.shape();
                    out.copy(View::root(&refresh(View::empty(shape, Kind::Null), element)?.value, shape))
                })
            })
        };
        let (shape, earlier, later) = (remote.shape(), visible(prior)?, visible(remote)?);
        let earlier = View::root(&earlier, shape);
        let stripped = Self::paired(earlier, View::root(&later, shape))?;
        // The user may have written what `ignore` describes, and that may be all that tells two elements apart.
        if !remote.is_unordered() || count_distinct(earlier) == count_distinct(prior) {
            return Ok(stripped);
        } else if stripped.only_adds_hidden(prior, remote)? {
            return Ok(Self { trust: Trust::All, ..stripped });
        }
        let trust = if whole.only_adds_hidden(prior, remote)? { Trust::All } else { Trust::None };
        Ok(Self { trust, ..whole })
    }

    fn paired<'a>(prior: View<'a>, remote: View<'a>) -> Result<Self> {
        let (pairing, is_hidden) = pair_with_remote(&mut Comparer::default(), prior, remote)?;
        Ok(Self { pairing, is_hidden, trust: Trust::Sure })
    }

    /// Whether every prior element is what a refresh makes of its partner.
    fn only_adds_hidden(&self, prior: View<'_>, remote: View<'_>) -> Result<bool> {
        for (index, element) in prior.children().enumerate() {
            let Some(partner) = self.pairing.after_of(index) else { return Ok(false) };
            let refreshed = refresh(element, remote.child(partner))?.value;
            if !Comparer::default().same(Lens::MEANING, element, View::root(&refreshed, element.shape())) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The number of elements, counting equivalent ones once.
fn count_distinct(collection: View<'_>) -> usize {
    let mut comparer = Comparer::default();
    let mut fingerprints: Vec<u64> =
        collection.children().map(|element| comparer.fingerprint(Lens::MEANING, element)).collect();
    fingerprints.sort_unstable();
    fingerprints.dedup();
    fingerprints.len()
}
