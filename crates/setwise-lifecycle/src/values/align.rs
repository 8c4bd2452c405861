//! Respells the prior state to match the plan, wherever a rule says that the two are the same.
//!
//! Under `implied = 30`, the state holds null while the API holds 30. If the user writes 30, the
//! provider is handed a prior state with 30, and so sees no change. The same goes for a spelling, a
//! zero under `zero = "same"`, and the order of an unordered list.
//!
//! The result always means the same as the prior state, so a wrong pair can do no harm here.

use setwise_match::{Pairing, Purpose, pair};
use setwise_model::{Arena, Builder, Kind, Node, Result, View, zip_named};
use setwise_reconcile::walk::{counterpart, has_elements};
use setwise_zero::{Comparer, Lens, identical};

use super::{alters_state, map_of, typed_like};

pub(crate) fn prior<'a>(prior: View<'a>, planned: View<'a>) -> Result<Arena> {
    Builder::build(prior, |out| value(&mut Comparer::default(), out, prior, planned))
}

fn value<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: View<'a>,
    planned: View<'a>,
) -> Result<Node> {
    let shape = prior.shape();
    if planned.is_unknown()
        || shape.flags.computed_only()
        || identical(prior, planned)
        || !alters_state(shape)
    {
        return out.copy(prior);
    } else if prior.count() == 0
        || planned.count() == 0
        || prior.kind() != planned.kind()
        || shape.is_schemaless()
    {
        return out.copy(if is_same_by_rule(comparer, prior, planned) { planned } else { prior });
    } else if prior.kind() == Kind::Map {
        let mut entries = Vec::new();
        for (key, before, after) in zip_named(prior, planned) {
            let node = if before.zip(after).is_some() || prior.entry(key).shape().flags.absent_is_null {
                value(comparer, out, prior.entry(key), planned.entry(key))?
            } else {
                out.copy(prior.entry(key))?
            };
            entries.push((key, node));
        }
        return map_of(out, &entries, prior);
    } else if !(has_elements(prior) && prior.is_unordered()) {
        return out.rebuild(prior, |out, index, child| match counterpart(planned, prior, index) {
            Some(later) => value(comparer, out, child, later),
            None => out.copy(child),
        });
    }
    let pairing = pair(comparer, Purpose::Propose, prior, planned);
    let mut elements = Vec::new();
    for index in in_planned_order(&pairing, prior) {
        elements.push(match pairing.after_of(index) {
            Some(after) => value(comparer, out, prior.child(index), planned.child(after))?,
            None => out.copy(prior.child(index))?,
        });
    }
    let collection = out.container(prior.kind(), &elements)?;
    typed_like(out, collection, prior)
}

/// Whether a rule makes the two values the same. Null against zero is left to the provider, unless a
/// `zero` or `implied` rule covers it.
fn is_same_by_rule<'a>(comparer: &mut Comparer<'a>, prior: View<'a>, planned: View<'a>) -> bool {
    let shape = prior.shape();
    let is_null_against_zero = prior.is_null_or_zero() && planned.is_null_or_zero();
    let is_excused =
        !is_null_against_zero || !shape.flags.remote_zero_wins || shape.rules().implied.is_some();
    is_excused && !planned.holds_unknown() && comparer.same(Lens::MEANING, prior, planned)
}

/// The positions of the prior elements, with those that stay in the plan's order. An element that is
/// removed keeps its place.
fn in_planned_order(pairing: &Pairing, prior: View<'_>) -> Vec<usize> {
    let mut staying = pairing.pairs().map(|pair| pair.before);
    let mut next = |index: usize| {
        pairing.after_of(index).filter(|_| prior.kind() == Kind::List).and_then(|_| staying.next())
    };
    (0..prior.count()).map(|index| next(index).unwrap_or(index)).collect()
}
