//! The state to store after Apply.
//!
//! It is the provider's result, refreshed against the plan: the result wins every real difference,
//! and the plan supplies spellings and the `local` and masked values.
//!
//! A `local` value that the provider computes needs more, since the plan may hold an old one. If Apply
//! returns a new value, such as a rotated token, that is stored. Otherwise the element keeps its own.

use std::collections::HashSet;

use setwise_match::Purpose;
use setwise_model::{Builder, Node, Result, View};
use setwise_reconcile::{Carried, refresh};
use setwise_zero::{Comparer, Lens, identical};

use super::holds_local;
use super::partners::paired;
use super::planned::as_configured;

/// `prior` is null in a create.
pub(crate) fn state<'a>(
    prior: View<'a>,
    config: View<'a>,
    planned: View<'a>,
    applied: View<'a>,
    legacy: bool,
) -> Result<Carried> {
    let shape = planned.shape();
    if !shape.any(&|shape| shape.flags.computed && holds_local(shape)) {
        return refresh(planned, applied);
    }
    let configured = as_configured(config, planned)?;
    let mut walk = Expected { comparer: Comparer::default(), known: HashSet::default(), legacy };
    walk.note(prior);
    let configured = Some(View::root(&configured, shape));
    let expected =
        Builder::build(planned, |out| walk.value(out, planned, configured, Some(prior), Some(applied)))?;
    refresh(View::root(&expected, shape), applied)
}

/// Makes the plan into what the result is expected to hold.
struct Expected<'a> {
    comparer: Comparer<'a>,
    /// The `local` and masked values of the prior state, by their first rule and their fingerprint.
    known: HashSet<(Option<usize>, u64), ahash::RandomState>,
    legacy: bool,
}

impl<'a> Expected<'a> {
    /// `configured` is `None` in what the provider computes.
    fn value(
        &mut self,
        out: &mut Builder,
        planned: View<'a>,
        configured: Option<View<'a>>,
        prior: Option<View<'a>>,
        applied: Option<View<'a>>,
    ) -> Result<Node> {
        let shape = planned.shape();
        let configured = configured.filter(|configured| !configured.is_null() || !shape.flags.computed);
        if shape.flags.local_or_masked && configured.is_none() {
            return match applied.filter(|&applied| shape.rules().local && self.is_new(applied)) {
                Some(applied) => out.copy(applied),
                // Only the legacy type system lets a result depart from a known plan.
                None if self.legacy || planned.is_unknown() => {
                    prior.map_or(Ok(Node::UNKNOWN), |prior| out.copy(prior))
                }
                None => out.copy(planned),
            };
        } else if planned.count() == 0 || !holds_local(shape) {
            return out.copy(planned);
        }
        let identity = configured.unwrap_or(planned);
        // Pairing could swap the values of look-alikes that the plan left as they were.
        let is_unchanged = prior.is_some_and(|prior| identical(prior, planned));
        let earlier = paired(&mut self.comparer, Purpose::Propose, prior.filter(|_| !is_unchanged), identity);
        let later = paired(&mut self.comparer, Purpose::Refresh, applied, identity);
        out.rebuild(planned, |out, index, child| {
            let configured = configured.map(|configured| configured.child(index));
            let [prior, applied] = [&earlier, &later].map(|partners| {
                partners.of(index).filter(|partner| partner.carries).map(|partner| partner.value)
            });
            self.value(out, child, configured, if is_unchanged { Some(child) } else { prior }, applied)
        })
    }

    fn note(&mut self, prior: View<'a>) {
        if prior.shape().flags.local_or_masked {
            let identity = self.identify(prior);
            self.known.insert(identity);
        }
        prior.children().for_each(|child| self.note(child));
    }

    /// Whether Apply returned a new value. One from anywhere in the prior state is not new, even if it is
    /// now in another element.
    fn is_new(&mut self, applied: View<'a>) -> bool {
        let identity = self.identify(applied);
        !applied.is_null_or_zero() && !self.known.contains(&identity)
    }

    fn identify(&mut self, value: View<'a>) -> (Option<usize>, u64) {
        (value.shape().rules().named_by.first().copied(), self.comparer.fingerprint(Lens::EXACT, value))
    }
}
