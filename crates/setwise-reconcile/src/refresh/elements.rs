//! Refreshes a list, a set, or an array in a document.
//!
//! Each element that the API returned is paired with a prior one and refreshed against it. Those that
//! `ignore` describes are dropped unless the prior state has them, and an unordered list takes the
//! prior order.

use std::collections::BTreeSet;

use setwise_match::{Pairing, Purpose, pair_except};
use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Shape, View};
use setwise_zero::Comparer;

use super::Walk;
use super::added::{is_extra, matches_ignore};
use crate::partners::{Partner, element_partner};

impl<'a> Walk<'a> {
    pub(super) fn elements(
        &mut self,
        out: &mut Builder,
        prior: Option<Partner<'a>>,
        remote: View<'a>,
    ) -> Result<Node> {
        let shape = remote.shape();
        let earlier = prior.map_or(View::empty(shape, Kind::Null), |prior| prior.value);
        if let Some(prior) = prior.filter(|_| is_masked_row(earlier, remote)) {
            return out.rebuild(remote, |out, index, member| {
                self.merge(out, Some(Partner { value: earlier.child(index), ..prior }), member, false)
            });
        }
        let (pairing, is_hidden) = pair_with_remote(&mut self.comparer, earlier, remote)?;

        let mut kept: Vec<usize> = if remote.is_unordered() {
            (0..earlier.count()).filter_map(|index| pairing.after_of(index)).chain(pairing.added()).collect()
        } else {
            (0..remote.count()).collect()
        };
        kept.retain(|&index| !is_hidden[index]);
        if prior.is_some() && kept.is_empty() && earlier.is_null_or_zero() {
            return out.copy(earlier);
        }
        let collection = out.open(remote.kind(), kept.len())?;
        for (position, &index) in kept.iter().enumerate() {
            remote.read_ahead(position..kept.len(), |position| Some(kept[position]));
            let partner = prior.and_then(|prior| element_partner(&pairing, prior, index));
            let entered = self.withheld.enter();
            let element =
                self.merge(out, partner, remote.child(index), false).map_err(|e| e.at_index(index))?;
            self.withheld.leave(entered, prior, remote, index);
            out.set(collection, position, element);
        }
        Ok(collection)
    }
}

/// Pairs prior elements with those that the API returned. Also says, for each remote element, whether
/// `ignore` keeps it out of the state.
pub fn pair_with_remote<'a>(
    comparer: &mut Comparer<'a>,
    prior: View<'a>,
    remote: View<'a>,
) -> Result<(Pairing, Vec<bool>)> {
    let shape = remote.shape();
    let mut implicit = |collection: View<'a>, or_unknown: bool| -> Vec<bool> {
        if shape.rules().ignore.is_empty() {
            return vec![false; collection.count()];
        }
        collection.children().map(|element| matches_ignore(comparer, shape, element, or_unknown)).collect()
    };
    let (in_prior, mut is_hidden) = (implicit(prior, true), implicit(remote, false));
    // The server's element must not take the partner of one of the user's.
    let prior_has_none = !in_prior.contains(&true);
    let pairing = pair_returned(comparer, prior, remote, |index| prior_has_none && is_hidden[index])?;
    for (index, is_hidden) in is_hidden.iter_mut().enumerate().filter(|(_, is_hidden)| **is_hidden) {
        *is_hidden = !pairing.before_of(index).is_some_and(|from| in_prior[from]);
    }
    Ok((pairing, is_hidden))
}

/// Whether an ordered array is wholly masked and as long as before. Its members can then be paired only
/// by position.
fn is_masked_row(prior: View<'_>, remote: View<'_>) -> bool {
    !remote.is_unordered() && prior.count() == remote.count() && remote.children().all(View::is_masked)
}

/// Pairs prior and remote elements, leaving out the keys that the server adds or masks. Those differ in
/// every element, and would count against each pair.
pub fn pair_returned<'a>(
    comparer: &mut Comparer<'a>,
    prior: View<'a>,
    remote: View<'a>,
    excluded: impl Fn(usize) -> bool,
) -> Result<Pairing> {
    let mut misleading = BTreeSet::new();
    if prior.count() > 0 && remote.shape().has(Has::SERVER_KEYS) {
        let mut held = BTreeSet::new();
        visit_entries(prior, &mut |_, key, _| _ = held.insert(key.to_owned()));
        visit_entries(remote, &mut |map, key, entry| {
            if entry.is_masked() || (is_extra(map, key, true) && !held.contains(key)) {
                misleading.insert(key.to_owned());
            }
        });
    }
    if misleading.is_empty() {
        return Ok(pair_except(comparer, Purpose::Refresh, prior, remote, excluded));
    }
    let (earlier, later) = (without(prior, &misleading)?, without(remote, &misleading)?);
    let (earlier, later) = (View::root(&earlier, prior.shape()), View::root(&later, remote.shape()));
    Ok(pair_except(&mut Comparer::default(), Purpose::Refresh, earlier, later, excluded))
}

/// Calls `visit` with each map's shape, key and entry, in documents too.
fn visit_entries(value: View<'_>, visit: &mut dyn FnMut(&Shape, &str, View<'_>)) {
    if let Some(document) = value.document() {
        visit_entries(document.root(), visit);
    }
    for (index, child) in value.children().enumerate() {
        if value.kind() == Kind::Map {
            visit(value.shape(), value.name(index), child);
        }
        visit_entries(child, visit);
    }
}

/// The value without those of `keys` that a rule lets the server add or mask.
fn without(value: View<'_>, keys: &BTreeSet<String>) -> Result<Arena> {
    fn copy(out: &mut Builder, value: View<'_>, keys: &BTreeSet<String>) -> Result<Node> {
        if let Some(document) = value.document() {
            let inside = without(document.root(), keys)?;
            return out.string(&document.write(View::root(&inside, document.root().shape())));
        } else if value.kind() != Kind::Map {
            return out.rebuild(value, |out, _, child| copy(out, child, keys));
        }
        let mut children = Vec::new();
        for (key, entry) in value.named() {
            let is_covered = entry.shape().rules().mask.is_some() || is_extra(value.shape(), key, true);
            if !(is_covered && keys.contains(key)) {
                children.extend([out.string(key)?, copy(out, entry, keys)?]);
            }
        }
        out.container(Kind::Map, &children)
    }
    let mut out = Builder::default();
    let root = copy(&mut out, value, keys)?;
    Ok(out.finish(root))
}
