//! The state to store after a read: remote wins every real difference, prior wins on spelling.
//!
//! # Guarantees
//!
//! - `refresh(x, x)` is `x`.
//! - The result is equivalent to remote, except where a `local`, `mask` or `ignore` rule applies.

use setwise_match::pair_except;
use setwise_model::{Arena, Builder, Kind, Node, Result, Shape, Type, View};
use setwise_zero::{Comparer, Lens};

/// Reconciles what the API returned with the prior state, or with a plan.
pub fn refresh(prior: View<'_>, remote: View<'_>) -> Result<Arena> {
    let mut out = Builder::sized_for(remote);
    let root = merge(&mut Comparer::default(), &mut out, Some(prior), remote)?;
    Ok(out.finish(root))
}

/// `prior` is `None` in an element that has no partner.
fn merge<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: Option<View<'a>>,
    remote: View<'a>,
) -> Result<Node> {
    let shape = remote.shape();
    let prior = prior.filter(|prior| !prior.is_unknown());
    let node = match prior {
        Some(prior) if is_withheld(remote) && !prior.holds_unknown() => out.copy(prior)?,
        _ if shape.flags.output => out.copy(remote)?,
        // A dynamic value has one type, so its parts cannot come from two.
        Some(prior) if shape.is_schemaless() || remote.is_scalar() || remote.is_null_or_zero() => {
            out.copy(if comparer.same(Lens::Meaning, prior, remote) { prior } else { remote })?
        }
        _ if remote.is_sequence() && shape.member().is_some() => elements(comparer, out, prior, remote)?,
        _ => out.rebuild(remote, |out, index, child| {
            let partner = prior.and_then(|prior| counterpart(prior, remote, index));
            merge(comparer, out, partner, child)
        })?,
    };
    Ok(node.marked(remote.is_sensitive() || prior.is_some_and(View::is_sensitive)))
}

/// The child of `other` with the name or position of `holder`'s child at `index`.
pub(crate) fn counterpart<'a>(other: View<'a>, holder: View<'_>, index: usize) -> Option<View<'a>> {
    match holder.kind() {
        Kind::Map => other.get(holder.name(index)),
        _ => (index < other.count()).then(|| other.child(index)),
    }
}

fn is_withheld(remote: View<'_>) -> bool {
    let rules = remote.shape().rules();
    rules.local || (remote.kind() == Kind::String && rules.mask.as_deref() == Some(remote.text()))
}

fn elements<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: Option<View<'a>>,
    remote: View<'a>,
) -> Result<Node> {
    let shape = remote.shape();
    let earlier = prior.unwrap_or(View::empty(shape, Kind::Null));
    let mut implicit = |collection: View<'a>, or_unknown: bool| -> Vec<bool> {
        let candidates = collection.children().filter(|_| !shape.rules().ignore.is_empty());
        candidates.map(|element| is_implicit(comparer, shape, element, or_unknown)).collect()
    };
    let (prior_implicit, remote_implicit) = (implicit(earlier, true), implicit(remote, false));
    let is_set = |flags: &[bool], index: usize| flags.get(index) == Some(&true);
    // The server's element must not take the partner of one of the user's.
    let prior_has_none = !prior_implicit.contains(&true);
    let pairing =
        pair_except(comparer, earlier, remote, |index| prior_has_none && is_set(&remote_implicit, index));

    let mut kept: Vec<usize> = if remote.is_unordered() {
        (0..earlier.count()).filter_map(|index| pairing.after_of(index)).chain(pairing.added()).collect()
    } else {
        (0..remote.count()).collect()
    };
    kept.retain(|&index| {
        !is_set(&remote_implicit, index)
            || pairing.before_of(index).is_some_and(|from| is_set(&prior_implicit, from))
    });
    if let Some(prior) = prior.filter(|prior| kept.is_empty() && prior.is_null_or_zero()) {
        return out.copy(prior);
    }
    let kind = if matches!(shape.ty, Type::Set(_)) { Kind::Set } else { Kind::List };
    let collection = out.open(kind, kept.len())?;
    for (position, &index) in kept.iter().enumerate() {
        remote.read_ahead(position..kept.len(), |position| Some(kept[position]));
        let partner = pairing.before_of(index).map(|from| earlier.child(from));
        let element = merge(comparer, out, partner, remote.child(index)).map_err(|e| e.at_index(index))?;
        out.set(collection, position, element);
    }
    Ok(collection)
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
                        && comparer.same(Lens::Meaning, value, View::root(wanted, shape)));
            });
            found
        })
    })
}
