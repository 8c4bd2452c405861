//! The prior state with which SDKv2's Update reads no phantom element, under `drop_phantoms`.
//!
//! SDKv2 keeps a state as flat keys. When an element leaves a set, the key that holds the size of each
//! of its maps stays behind, and the SDK reads that as one more, empty element: a *phantom*. Update is
//! therefore handed a prior state in which the maps of such elements are empty.

use std::collections::HashSet;

use setwise_match::{Purpose, pair};
use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Shape, View};
use setwise_reconcile::walk::{counterpart, holds_map};
use setwise_zero::{Comparer, Lens};

/// What Update is to be handed.
#[derive(Debug)]
pub(crate) struct PriorToSend {
    /// The prior state.
    pub(crate) value: Arena,
    /// The sets that keep their phantom, since without it Update would see no change in them.
    pub(crate) spared: Vec<String>,
}

/// The prior state of an update. `bare` is the shape without rules, which the SDK knows nothing of.
pub(crate) fn prior_to_send<'a>(prior: View<'a>, planned: View<'a>, bare: &Shape) -> Result<PriorToSend> {
    let mut spared = Vec::new();
    let mut rewrite = |out: &mut Builder, [prior, planned]: [View<'_>; 2], bare: &Shape, path: &str| {
        let kept = without_phantoms(out, prior, planned, bare)?;
        spared.extend(kept.is_none().then(|| path.to_owned()));
        kept.map_or_else(|| out.copy(prior), Ok)
    };
    let value = Builder::build(prior, |out| at_each_set(out, [prior, planned], bare, "", &mut rewrite))?;
    Ok(PriorToSend { value, spared })
}

/// A failed Update may answer with the prior state that it was `sent`. This is that answer with
/// the true elements.
pub(crate) fn state_after_failure<'a>(prior: View<'a>, sent: View<'a>, answer: View<'a>) -> Result<Arena> {
    fn restore<'a>(out: &mut Builder, [prior, sent, answer]: [View<'a>; 3]) -> Result<Node> {
        if answer.shape().flags.drops_phantoms {
            return out.copy(if Comparer::default().same(Lens::MEANING, sent, answer) {
                prior
            } else {
                answer
            });
        }
        out.rebuild(answer, |out, index, child| {
            let earlier = counterpart(prior, answer, index).zip(counterpart(sent, answer, index));
            match earlier.filter(|_| has_rule(child.shape())) {
                Some((prior, sent)) => restore(out, [prior, sent, child]),
                None => out.copy(child),
            }
        })
    }
    Builder::build(answer, |out| restore(out, [prior, sent, answer]))
}

pub(crate) fn has_rule(shape: &Shape) -> bool {
    shape.has(Has::DROP_PHANTOMS)
}

/// Copies `prior`, but for the sets with the rule. The SDK compares lists by position.
fn at_each_set(
    out: &mut Builder,
    [prior, planned]: [View<'_>; 2],
    bare: &Shape,
    path: &str,
    rewrite: &mut impl FnMut(&mut Builder, [View<'_>; 2], &Shape, &str) -> Result<Node>,
) -> Result<Node> {
    if prior.shape().flags.drops_phantoms && prior.kind() == Kind::Set && !planned.is_unknown() {
        return rewrite(out, [prior, planned], bare, path);
    }
    out.rebuild(prior, |out, index, child| {
        let Some(later) = counterpart(planned, prior, index).filter(|_| has_rule(child.shape())) else {
            return out.copy(child);
        };
        let path = match prior.kind() {
            Kind::Object if path.is_empty() => prior.name(index).into(),
            Kind::Object => format!("{path}.{}", prior.name(index)),
            _ => path.into(),
        };
        at_each_set(out, [child, later], bare.child(index), &path, rewrite)
    })
}

/// `None` if the SDK would then see no change.
fn without_phantoms(
    out: &mut Builder,
    prior: View<'_>,
    planned: View<'_>,
    bare: &Shape,
) -> Result<Option<Node>> {
    let known = Builder::build(planned, |out| nulling(out, planned, &|value| value.is_unknown()))?;
    let emptied = Builder::build(prior, |out| {
        nulling(out, prior, &|value| value.kind() == Kind::Map && holds_map(value))
    })?;
    let (known, emptied) = (View::root(&known, planned.shape()), View::root(&emptied, prior.shape()));
    let code = |element: View<'_>| {
        Comparer::default()
            .fingerprint(Lens::MEANING, View::new(element.arena(), bare.child(0), element.node()))
    };
    let wanted: HashSet<u64, ahash::RandomState> = known.children().map(code).collect();
    let leaves_phantom = |element: View<'_>| holds_map(element) && !wanted.contains(&code(element));
    if !prior.children().any(leaves_phantom) {
        return out.copy(prior).map(Some);
    }
    let pairing = pair(&mut Comparer::default(), Purpose::Propose, prior, known);
    let sent: Vec<View<'_>> = (0..prior.count())
        .filter_map(|index| {
            let (element, emptied) = (prior.child(index), emptied.child(index));
            if !leaves_phantom(element) {
                return Some(element);
            }
            // If the edit is the loss of its maps, an element without them would look unedited.
            let loses_maps = pairing.after_of(index).is_some_and(|after| !holds_map(known.child(after)));
            (!loses_maps && !wanted.contains(&code(emptied))).then_some(emptied)
        })
        .collect();
    if sent.iter().copied().map(code).collect::<HashSet<_, _>>() == wanted {
        return Ok(None);
    }
    let nodes = sent.into_iter().map(|element| out.copy(element)).collect::<Result<Vec<_>>>()?;
    out.container(Kind::Set, &nodes).map(Some)
}

/// A copy with null wherever `test` holds.
fn nulling(out: &mut Builder, value: View<'_>, test: &impl Fn(View<'_>) -> bool) -> Result<Node> {
    if test(value) { Ok(Node::NULL) } else { out.rebuild(value, |out, _, child| nulling(out, child, test)) }
}
