//! The state to store after an update that failed, so that the next plan tries again.
//!
//! SDKv2 stores the planned values, and counts on the next Read to correct them. The framework stores
//! the prior ones, though the update may have been half made. Either way, a rule would keep that Read
//! from correcting anything. So the state claims nothing that Read cannot check:
//!
//! - An edited masked value becomes its placeholder, and an edited `local` one null, as the bare
//!   provider would store them. Both the new value and the old one then plan an update.
//! - A `local` value that the update was to remove stays.
//! - An element or key that the update was to remove stays, if `ignore` or `extra` would hide it.

use setwise_match::Purpose;
use setwise_model::{Arena, Builder, Kind, Node, Result, View, zip_named};
use setwise_reconcile::walk::{Partner, is_unset};
use setwise_zero::{Comparer, Lens, identical};

use super::hidden::{self, Target};
use super::partners::paired;
use super::planned::as_configured;
use super::{applied, holds_local, is_rewritable, map_of};

pub(crate) fn state([prior, config, planned, answered]: [View<'_>; 4]) -> Result<Arena> {
    let shape = planned.shape();
    let stored = applied::state(prior, config, planned, answered, true)?.value;
    // The plan lacks what it removes, just as a state lacks hidden values, so the same code puts those
    // parts back.
    let stored = hidden::restore([planned, View::root(&stored, shape), prior], Target::Plan)?.value;
    let (stored, configured) = (View::root(&stored, shape), as_configured(config, planned)?);
    let configured = Some(View::root(&configured, shape));
    Builder::build(stored, |out| {
        unconfirm(&mut Comparer::default(), out, stored, Partner::root(prior), configured)
    })
}

/// Replaces each edited `local` or masked value with null or its placeholder. `planned` is `None` in an
/// element that the update was to remove.
fn unconfirm<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    stored: View<'a>,
    prior: Option<Partner<'a>>,
    planned: Option<View<'a>>,
) -> Result<Node> {
    let (shape, own) = (stored.shape(), prior.filter(|prior| prior.carries).map(|prior| prior.value));
    let is_edit = |&planned: &View<'a>| {
        !planned.is_unknown() && !is_unset(planned) && !own.is_some_and(|own| identical(own, planned))
    };
    let Some(planned) = planned.filter(|planned| holds_local(shape) && is_edit(planned)) else {
        return out.copy(stored);
    };
    if shape.flags.local_or_masked {
        let is_removal = planned.is_null_or_zero();
        let mask = shape.rules().mask.as_ref().map(|mask| mask.to_node(out, shape)).transpose()?;
        return match own {
            Some(own) if comparer.same(Lens::MEANING, own, planned) => out.copy(stored),
            None if is_removal => out.copy(stored),
            _ if let Some(mask) = mask.filter(|mask| !is_removal || !mask.is_empty()) => Ok(mask),
            Some(own) if is_removal => out.copy(own),
            _ if shape.is_block_collection() => out.copy(View::empty(shape, shape.zero_kind())),
            _ => Ok(Node::NULL),
        };
    } else if let Some((text, wanted)) = stored.document().zip(planned.document()) {
        if !is_rewritable(stored) {
            return out.copy(own.unwrap_or(stored));
        }
        let earlier = own.and_then(View::document);
        let prior = earlier.as_ref().and_then(|earlier| Partner::root(earlier.root()));
        let inside = Builder::build(text.root(), |out| {
            unconfirm(&mut Comparer::default(), out, text.root(), prior, Some(wanted.root()))
        })?;
        let inside = View::root(&inside, text.root().shape());
        return if identical(inside, text.root()) {
            out.copy(stored)
        } else {
            out.string(&text.write(inside))
        };
    } else if stored.kind() == Kind::Map
        || (stored.is_null() && own.is_some_and(|own| own.kind() == Kind::Map))
    {
        return entries(comparer, out, stored, prior, planned);
    }
    let earlier = prior.map(|prior| Partner { value: prior.value, carries: true });
    let [before, after] = [earlier.map(|earlier| earlier.value), Some(planned)]
        .map(|other| paired(comparer, Purpose::Refresh, other, stored));
    out.rebuild(stored, |out, index, child| {
        let prior =
            before.of(index).map(|found| Partner { carries: found.carries && own.is_some(), ..found });
        unconfirm(comparer, out, child, prior, after.of(index).map(|found| found.value))
    })
}

/// A key that the update was to remove counts too, and a `local` key that is unsure is left out.
fn entries<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    stored: View<'a>,
    prior: Option<Partner<'a>>,
    planned: View<'a>,
) -> Result<Node> {
    let earlier = prior.map_or(View::empty(stored.shape(), Kind::Null), |prior| prior.value);
    let mut entries = Vec::new();
    for (key, ..) in zip_named(stored, earlier) {
        let (entry, prior) =
            (stored.entry(key), prior.map(|prior| Partner { value: earlier.entry(key), ..prior }));
        let node = unconfirm(comparer, out, entry, prior, Some(planned.entry(key)))?;
        entries.push((
            key,
            if node.is_null() && entry.shape().flags.local_or_masked { Node::ABSENT } else { node },
        ));
    }
    let is_empty = entries.iter().all(|(_, node)| node.kind() == Kind::Absent);
    if is_empty && stored.count() == 0 { out.copy(stored) } else { map_of(out, &entries, stored) }
}

/// Whether the plan has fewer `local` values than the prior state, in some top-level attribute.
pub(crate) fn drops_local_value(prior: View<'_>, planned: View<'_>) -> bool {
    fn count(value: View<'_>) -> usize {
        match value.document() {
            _ if value.shape().rules().local => usize::from(!value.is_null_or_zero() || value.is_unknown()),
            Some(document) => count(document.root()),
            None => value.children().map(count).sum(),
        }
    }
    let mut fields = prior.children().zip(planned.children());
    fields.any(|(before, after)| {
        holds_local(before.shape()) && !after.is_unknown() && count(after) < count(before)
    })
}
