//! Corrects the provider's plan of an update before Terraform gets it.
//!
//! Two things are changed in the provider's plan. A `stable` value follows its element, where the
//! provider would leave it unknown or copy it by position. And where SDKv2 plans every element of an
//! edited set anew, the elements that nobody edited are put back as they were, so that Terraform
//! prints only the edit.
//!
//! Both depend on which prior element is which, and an unknown can change that before the final plan.
//! So whatever either could still change is planned unknown.

use setwise_match::{Key, Purpose, key_of};
use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Shape, View};
use setwise_reconcile::walk::{counterpart, is_unset, is_valid};
use setwise_reconcile::{Carried, carry_stable};
use setwise_zero::Comparer;

use super::block_zeros::{self, AtRisk, EmptyAttributes};
use super::partners::{in_config, paired};
use super::{CONTENT, zero_is_null};

/// The provider's plan of an update, in which stable values follow their element.
///
/// `legacy` is the shape without rules, if the provider uses the legacy type system. It then
/// plans every element of an edited set anew, and those that were not edited are put back.
pub(crate) fn state<'a>(
    prior: View<'a>,
    config: View<'a>,
    planned: View<'a>,
    legacy: Option<&'a Shape>,
) -> Result<Carried> {
    let shape = planned.shape();
    let needs_opening = config.holds_unknown() && shape.any(&may_change_places);
    let opened = needs_opening
        .then(|| Builder::build(planned, |out| leave_computed_open(out, config, planned, false)))
        .transpose()?;
    let planned = opened.as_ref().map_or(planned, |opened| View::root(opened, shape));
    let carried = carry_stable(prior, View::root(&as_configured(config, planned)?, shape), planned)?;
    let mut value = with_unedited_elements(prior, config, View::root(&carried.value, shape), legacy)?;
    if legacy.is_some() && config.holds_unknown() {
        value = block_zeros::leave_open(prior, View::root(&value, shape))?;
    }
    Ok(Carried { value, withheld: carried.withheld })
}

/// The plan with SDKv2's unedited elements put back. `legacy` is as for [`state`].
pub(crate) fn with_unedited_elements<'a>(
    prior: View<'a>,
    config: View<'a>,
    planned: View<'a>,
    legacy: Option<&'a Shape>,
) -> Result<Arena> {
    let Some(bare) = legacy.filter(|_| planned.shape().any(&keeps_unedited_elements)) else {
        return Builder::detach(planned);
    };
    let mut walk =
        KeepUnedited { comparers: Default::default(), will_be_planned_again: config.holds_unknown() };
    Builder::build(planned, |out| walk.values(out, Some(prior), planned, bare))
}

/// Whether Terraform accepts the prior state as the plan of this configuration, outside SDKv2.
pub(crate) fn may_stay<'a>(prior: View<'a>, config: View<'a>) -> bool {
    is_valid(&mut Comparer::default(), Some(prior), config, prior)
}

/// Whether an unknown can change which prior element the computed values of this list come from.
/// The provider is handed an unordered list in the plan's order, and a `where` may turn `stable` on.
fn may_change_places(shape: &Shape) -> bool {
    shape.flags.unordered || (shape.flags.has_member_rules && shape.has(Has::STABLE))
}

/// The provider copies computed values by position. In a list where an unknown may change that, they
/// are planned unknown.
fn leave_computed_open(
    out: &mut Builder,
    config: View<'_>,
    planned: View<'_>,
    is_open: bool,
) -> Result<Node> {
    if is_open && is_unset(config) {
        return Ok(Node::UNKNOWN);
    }
    let is_open = is_open || (may_change_places(config.shape()) && config.holds_unknown());
    let origin_of = in_config(&mut Comparer::default(), Some(config), planned);
    out.rebuild(planned, |out, index, child| match origin_of(index) {
        Some(config) => leave_computed_open(out, config, child, is_open),
        None => out.copy(child),
    })
}

/// The plan with every value removed that the configuration leaves to the provider. Positions are kept.
///
/// Elements are paired by this, since neither original will do. The configuration lacks SDKv2's defaults,
/// and the plan may hold computed values that were copied from whichever element had that position
/// before.
pub(super) fn as_configured<'a>(config: View<'a>, planned: View<'a>) -> Result<Arena> {
    fn strip<'a>(
        comparer: &mut Comparer<'a>,
        out: &mut Builder,
        config: Option<View<'a>>,
        planned: View<'a>,
    ) -> Result<Node> {
        let shape = planned.shape();
        if shape.flags.computed_only() || config.is_some_and(is_unset) {
            return Ok(Node::NULL);
        }
        let is_needed = |_: &View<'_>| shape.has(Has::OPTIONAL_COMPUTED);
        let origin_of = in_config(comparer, config.filter(is_needed), planned);
        out.rebuild(planned, |out, index, child| strip(comparer, out, origin_of(index), child))
    }
    Builder::build(planned, |out| strip(&mut Comparer::default(), out, Some(config), planned))
}

/// Whether it is a set of blocks with a `key`, or with `zero = "same"`.
fn keeps_unedited_elements(shape: &Shape) -> bool {
    shape.zero_kind() == Kind::Set
        && !shape.innermost().fields().is_empty()
        && (zero_is_null(shape) || !shape.rules().key.is_empty())
}

struct KeepUnedited<'a> {
    /// With the rules, and without.
    comparers: [Comparer<'a>; 2],
    /// Whether the configuration holds unknowns, so that the plan at apply may put back more.
    will_be_planned_again: bool,
}

impl<'a> KeepUnedited<'a> {
    fn values(
        &mut self,
        out: &mut Builder,
        prior: Option<View<'a>>,
        planned: View<'a>,
        bare: &'a Shape,
    ) -> Result<Node> {
        match prior {
            Some(prior) if planned.kind() == Kind::Set && keeps_unedited_elements(planned.shape()) => {
                self.set(out, prior, planned, bare.child(0))
            }
            // Terraform prints an edited element of a set whole, so the sets inside one are left as planned.
            Some(prior) if planned.kind() != Kind::Set => out.rebuild(planned, |out, index, child| {
                self.values(out, counterpart(prior, planned, index), child, bare.child(index))
            }),
            _ => out.copy(planned),
        }
    }

    fn set(
        &mut self,
        out: &mut Builder,
        prior: View<'a>,
        planned: View<'a>,
        bare: &'a Shape,
    ) -> Result<Node> {
        let [ruled, plain] = &mut self.comparers;
        let partners = paired(ruled, Purpose::Propose, Some(prior), planned);
        // An element that is not known yet may turn out unedited, and be put back in the final plan.
        let empties =
            if self.will_be_planned_again { EmptyAttributes::of(prior) } else { EmptyAttributes::default() };
        let without_rules = |value: View<'a>| View::new(value.arena(), bare, value.node());
        out.rebuild(planned, |out, index, element| match partners.of(index).map(|partner| partner.value) {
            // Both must agree: only the rules know where zero differs from null, and only the comparison
            // without rules sees a change of spelling.
            Some(partner)
                if ruled.same(CONTENT, partner, element)
                    && plain.same(CONTENT, without_rules(partner), without_rules(element)) =>
            {
                out.copy(partner)
            }
            None if matches!(key_of(ruled, planned.shape(), element), Key::Known(_)) => out.copy(element),
            _ if element.holds_unknown() => empties.leave_open(out, element, AtRisk::Flipped),
            _ => out.copy(element),
        })
    }
}
