//! Reconciles null and zero inside SDKv2's nested blocks, where a rule keeps a null that SDKv2 would not.
//!
//! In a plan that changes anything, SDKv2 may write zeros for the unset attributes of a list's or
//! set's elements. In a plan that changes nothing, it returns the prior state as it is. The bare provider's
//! state has those zeros already, so it never notices. A state under `implied` or `local` does not.

use std::collections::HashSet;

use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Shape, View};
use setwise_reconcile::walk::counterpart;
use setwise_zero::{Comparer, Lens};

use super::partners::in_config;
use super::{alters_state, zero_is_null};

/// The plan with null for each zero in an element that is unset under `implied`. As a zero, it would be a
/// choice against the server's default. `None` if the type has no such rule.
pub(crate) fn unset_as_null<'a>(
    config: View<'a>,
    planned: View<'a>,
    bare: &'a Shape,
) -> Result<Option<Arena>> {
    fn walk<'a>(
        out: &mut Builder,
        config: View<'a>,
        planned: View<'a>,
        bare: &'a Shape,
        in_element: bool,
    ) -> Result<Node> {
        let shape = planned.shape();
        if in_element && config.is_null() && is_zero_attribute(planned) && shape.rules().implied.is_some() {
            return Ok(Node::NULL);
        } else if !shape.has(Has::MAY_KEEP_PRIOR) {
            return out.copy(planned);
        }
        // Without the rules, an element pairs with its configuration although they differ in zeros.
        let origin_of =
            in_config(&mut Comparer::default(), Some(config.with_shape(bare)), planned.with_shape(bare));
        out.rebuild(planned, |out, index, child| match origin_of(index) {
            Some(config) => walk(out, config, child, bare.child(index), in_element || planned.is_sequence()),
            None => out.copy(child),
        })
    }
    let has_rule = planned.shape().any(&|shape| shape.rules().implied.is_some());
    has_rule.then(|| Builder::build(planned, |out| walk(out, config, planned, bare, false))).transpose()
}

fn is_zero_attribute(value: View<'_>) -> bool {
    value.is_null_or_zero() && !value.shape().is_block_collection()
}

/// For a configuration that holds unknowns. The final plan may turn out to change nothing, and then
/// has the prior state's nulls. So the empty values in elements that could then differ are planned unknown.
pub(crate) fn leave_open<'a>(prior: View<'a>, planned: View<'a>) -> Result<Arena> {
    fn find_elements<'a>(out: &mut Builder, prior: Option<View<'a>>, planned: View<'a>) -> Result<Node> {
        let Some(prior) = prior.filter(|_| may_keep_null(planned.shape())) else { return out.copy(planned) };
        if !planned.is_sequence() {
            return out.rebuild(planned, |out, index, child| {
                find_elements(out, counterpart(prior, planned, index), child)
            });
        }
        let (empties, mut comparer) = (EmptyAttributes::of(prior), Comparer::default());
        let unchanged: HashSet<u64, ahash::RandomState> =
            prior.children().map(|element| comparer.fingerprint(Lens::EXACT, element)).collect();
        let may_move = may_be_reordered(planned);
        out.rebuild(planned, |out, _, element| {
            let at_risk = match planned.kind() {
                _ if may_move => AtRisk::All,
                _ if unchanged.contains(&comparer.fingerprint(Lens::EXACT, element)) => {
                    return out.copy(element);
                }
                Kind::Set if element.holds_unknown() => AtRisk::Zeros,
                _ => AtRisk::Flipped,
            };
            empties.leave_open(out, element, at_risk)
        })
    }
    Builder::build(planned, |out| find_elements(out, Some(prior), planned))
}

fn may_keep_null(shape: &Shape) -> bool {
    alters_state(shape) || shape.has(Has::STAYS_UNSET)
}

/// The names of the attributes that are null in some prior element, and of those that are
/// zero in some. A member of a list or map has the empty name.
#[derive(Default)]
pub(super) struct EmptyAttributes<'a>(HashSet<(&'a str, bool), ahash::RandomState>);

impl<'a> EmptyAttributes<'a> {
    pub(super) fn of(collection: View<'a>) -> Self {
        let mut empties = Self::default();
        empties.add(collection);
        empties
    }

    fn add(&mut self, value: View<'a>) {
        for (index, child) in value.children().enumerate() {
            self.0.extend(empty_child(value, index));
            self.add(child);
        }
    }

    /// The element with an unknown for each empty value that is at risk.
    pub(super) fn leave_open(&self, out: &mut Builder, value: View<'a>, at_risk: AtRisk) -> Result<Node> {
        let at_risk = if may_be_reordered(value) { AtRisk::All } else { at_risk };
        out.rebuild(value, |out, index, child| {
            // Under these rules the provider is handed a null or a zero, whichever its first answer had.
            let follows_provider = zero_is_null(child.shape()) || child.shape().rules().implied.is_some();
            let may_flip = empty_child(value, index).is_some_and(|(name, is_null)| {
                let [same, other] = [is_null, !is_null].map(|is_null| self.0.contains(&(name, is_null)));
                other
                    || match at_risk {
                        AtRisk::Flipped => same && follows_provider,
                        AtRisk::Zeros => same && (follows_provider || !is_null),
                        AtRisk::All => value.has_names(),
                    }
            });
            if may_flip { Ok(Node::UNKNOWN) } else { self.leave_open(out, child, at_risk) }
        })
    }
}

/// Which empty values of an element may flip between null and zero in the final plan.
#[derive(Clone, Copy)]
pub(super) enum AtRisk {
    /// Those that are null where a prior element has a zero, or the reverse, since the final plan may be
    /// the prior state.
    Flipped,
    /// Its zeros too. If it turns out unchanged in a set that changes, SDKv2 plans them null.
    Zeros,
    /// All of them, since the element may be compared with another prior one.
    All,
}

/// SDKv2 plans null or zero by what the prior element at that position holds.
fn may_be_reordered(list: View<'_>) -> bool {
    list.kind() == Kind::List && list.shape().flags.unordered && list.holds_unknown()
}

/// The name of the child, and whether it is null, if it is null or zero.
fn empty_child(holder: View<'_>, index: usize) -> Option<(&str, bool)> {
    let child = holder.child(index);
    let name = if holder.kind() == Kind::Object { holder.name(index) } else { "" };
    is_zero_attribute(child).then_some((name, child.is_null()))
}
