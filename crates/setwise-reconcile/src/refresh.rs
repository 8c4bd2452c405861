//! The state to store after a read: remote wins every real difference, prior wins on spelling.
//!
//! # Guarantees
//!
//! - `refresh(x, x)` is `x`.
//! - The result is equivalent to remote, except where a `local`, `mask` or `ignore` rule applies.
//! - A `local` or masked value crosses only a certain or strong pair. A spelling crosses any,
//!   since it cannot change what the result means.

use setwise_match::{Purpose, pair_except};
use setwise_model::{Builder, Kind, Node, Result, Shape, Type, View};
use setwise_zero::{Comparer, Lens};

use crate::partners::{Partner, Partners, counterpart, element_partner, has_elements};
use crate::withheld::{Carried, Ledger};

/// Reconciles what the API returned with the prior state, or with a plan.
pub fn refresh(prior: View<'_>, remote: View<'_>) -> Result<Carried> {
    let mut out = Builder::sized_for(remote);
    let mut walk = Walk::default();
    let root = walk.merge(&mut out, Partner::root(prior), remote, false)?;
    Ok(walk.ledger.close(out.finish(root)))
}

#[derive(Default)]
struct Walk<'a> {
    comparer: Comparer<'a>,
    ledger: Ledger<'a>,
}

impl<'a> Walk<'a> {
    /// `prior` is `None` in an element that has no partner. `in_output`: a computed-only attribute
    /// is around, so that prior gives nothing but what the API withholds.
    fn merge(
        &mut self,
        out: &mut Builder,
        prior: Option<Partner<'a>>,
        remote: View<'a>,
        in_output: bool,
    ) -> Result<Node> {
        let shape = remote.shape();
        let prior = prior.filter(|prior| !prior.value.is_unknown());
        let in_output = in_output || shape.flags.output;
        let is_whole = shape.is_schemaless() || remote.is_scalar() || remote.is_null_or_zero();
        let node = match prior {
            Some(prior) if is_withheld(remote) && prior.carries => {
                known_part(out, prior.value, Some(remote))?
            }
            Some(prior) if is_withheld(remote) => {
                if !self.comparer.same(Lens::MEANING, prior.value, remote) {
                    self.ledger.withhold();
                }
                out.copy(remote)?
            }
            _ if in_output && (is_whole || !shape.any(&|inner| inner.flags.withheld)) => out.copy(remote)?,
            // A dynamic value has one type, so its parts cannot come from two.
            Some(Partner { value: prior, .. }) if is_whole => {
                let may_keep = !shape.flags.remote_zero_wins || prior.is_null() == remote.is_null();
                let is_kept = may_keep && self.comparer.same(Lens::MEANING, prior, remote);
                out.copy(if is_kept { prior } else { remote })?
            }
            _ if has_elements(remote) && !in_output => self.elements(out, prior, remote)?,
            _ => {
                let partners = Partners::new(&mut self.comparer, Purpose::Refresh, prior, remote);
                out.rebuild(remote, |out, index, child| {
                    let entered = self.ledger.enter();
                    let node = self.merge(out, partners.of(index), child, in_output);
                    self.ledger.leave(entered, prior, remote, index);
                    node
                })?
            }
        };
        Ok(node.marked(remote.is_sensitive() || prior.is_some_and(|prior| prior.value.is_sensitive())))
    }

    fn elements(&mut self, out: &mut Builder, prior: Option<Partner<'a>>, remote: View<'a>) -> Result<Node> {
        let (shape, comparer) = (remote.shape(), &mut self.comparer);
        let earlier = prior.map_or(View::empty(shape, Kind::Null), |prior| prior.value);
        let mut implicit = |collection: View<'a>, or_unknown: bool| -> Vec<bool> {
            let candidates = collection.children().filter(|_| !shape.rules().ignore.is_empty());
            candidates.map(|element| is_implicit(comparer, shape, element, or_unknown)).collect()
        };
        let (prior_implicit, remote_implicit) = (implicit(earlier, true), implicit(remote, false));
        let is_set = |flags: &[bool], index: usize| flags.get(index) == Some(&true);
        // The server's element must not take the partner of one of the user's.
        let prior_has_none = !prior_implicit.contains(&true);
        let pairing = pair_except(comparer, Purpose::Refresh, earlier, remote, |index| {
            prior_has_none && is_set(&remote_implicit, index)
        });

        let mut kept: Vec<usize> = if remote.is_unordered() {
            (0..earlier.count()).filter_map(|index| pairing.after_of(index)).chain(pairing.added()).collect()
        } else {
            (0..remote.count()).collect()
        };
        kept.retain(|&index| {
            !is_set(&remote_implicit, index)
                || pairing.before_of(index).is_some_and(|from| is_set(&prior_implicit, from))
        });
        if prior.is_some() && kept.is_empty() && earlier.is_null_or_zero() {
            return out.copy(earlier);
        }
        let kind = if matches!(shape.ty, Type::Set(_)) { Kind::Set } else { Kind::List };
        let collection = out.open(kind, kept.len())?;
        for (position, &index) in kept.iter().enumerate() {
            remote.read_ahead(position..kept.len(), |position| Some(kept[position]));
            let partner = prior.and_then(|prior| element_partner(&pairing, prior, index));
            let entered = self.ledger.enter();
            let element =
                self.merge(out, partner, remote.child(index), false).map_err(|e| e.at_index(index))?;
            self.ledger.leave(entered, prior, remote, index);
            out.set(collection, position, element);
        }
        Ok(collection)
    }
}

fn is_withheld(remote: View<'_>) -> bool {
    let rules = remote.shape().rules();
    rules.local || (remote.kind() == Kind::String && rules.mask.as_deref() == Some(remote.text()))
}

/// A copy of a `local` value. State holds no unknown, so one becomes what the API gave in its
/// place, or else null.
fn known_part(out: &mut Builder, prior: View<'_>, remote: Option<View<'_>>) -> Result<Node> {
    let shape = prior.shape();
    if prior.is_unknown() {
        let nothing = if shape.is_block_collection() { shape.zero_kind() } else { Kind::Null };
        let value = remote.filter(|remote| !remote.is_null()).unwrap_or(View::empty(shape, nothing));
        return out.copy(value.marked(prior.is_sensitive()));
    }
    // Among several elements, or in a dynamic value, nothing says which place is the unknown's.
    let has_places = |remote: &View<'_>| {
        !shape.is_schemaless() && (!has_elements(prior) || prior.count().max(remote.count()) == 1)
    };
    if let Some(whole) = remote.filter(|remote| remote.count() > 0 && !has_places(remote)) {
        return out.copy(if prior.holds_unknown() { whole } else { prior });
    }
    let remote = remote.filter(has_places);
    out.rebuild(prior, |out, index, child| {
        known_part(out, child, remote.and_then(|remote| counterpart(remote, prior, index)))
    })
}

/// Whether an `ignore` rule describes the element, or may once its unknowns are known.
fn is_implicit<'a>(
    comparer: &mut Comparer<'a>,
    collection: &'a Shape,
    element: View<'a>,
    or_unknown: bool,
) -> bool {
    collection.rules().ignore.iter().any(|pattern| {
        pattern.iter().all(|(slots, wanted)| {
            let shape = element.shape().at(slots);
            let mut found = false;
            element.visit_at(slots, &mut |value| {
                found |= (or_unknown && value.holds_unknown())
                    || (std::ptr::eq(value.shape(), shape)
                        && comparer.same(Lens::MEANING, value, View::root(wanted, shape)));
            });
            found
        })
    })
}
