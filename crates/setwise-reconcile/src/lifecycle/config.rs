//! The configuration that the provider is handed.
//!
//! It holds prior's value where `ignore_changes` says so, and where a rule calls the two the same.
//! Read keeps the prior spelling, so a user who then wrote the API's would otherwise get an update,
//! or a replacement, that the bare provider does not plan.

use setwise_match::Purpose;
use setwise_model::{Arena, Builder, Kind, Node, Result, Shape, Syntax, View};
use setwise_zero::{Comparer, Lens};

use super::partners::{has_moved, in_place, paired};
use super::{build, is_equal};
use crate::settled::{is_settled, is_unset};
use crate::valid_plan::is_nested;
use crate::{Carried, keep_ignored};

/// `legacy`: Terraform will accept any plan from this provider.
pub fn config_to_send(prior: View<'_>, config: View<'_>, legacy: bool) -> Result<Carried> {
    let kept = keep_ignored(prior, config, legacy)?;
    let config = kept.as_ref().map_or(config, |kept| View::root(&kept.value, config.shape()));
    let value = build(config, |out| respell(&mut Comparer::default(), out, Some(prior), config))?;
    Ok(Carried { value, withheld: kept.map_or_else(Vec::new, |kept| kept.withheld) })
}

fn is_ruled(shape: &Shape) -> bool {
    shape.any(&|shape| !shape.rules().named_by.is_empty())
}

/// Terraform lets a plan hold prior's value of a whole attribute, at the same position of a list,
/// if neither is null. Nothing else is touched.
fn respell<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: Option<View<'a>>,
    config: View<'a>,
) -> Result<Node> {
    let shape = config.shape();
    let Some(prior) = prior.filter(|_| is_ruled(shape)) else { return out.copy(config) };
    if shape.innermost().fields().is_empty() {
        let is_whole = |value: View<'_>| !value.is_null() && !value.children().any(View::is_null);
        let is_same = is_whole(prior) && is_whole(config) && comparer.same(Lens::MEANING, prior, config);
        return out.copy(if is_same { prior } else { config });
    } else if shape.flags.syntax == Syntax::Attribute && !is_nested(config) {
        return out.copy(config);
    }
    let partners = paired(comparer, Purpose::Propose, Some(prior), config);
    out.rebuild(config, |out, index, child| {
        let is_in_place = config.kind() == Kind::Set || !has_moved(&partners, index);
        respell(comparer, out, partners.of(index).filter(|_| is_in_place).map(|partner| partner.value), child)
    })
}

/// The proposed new state that Terraform would have sent with `sent` in place of `config`.
pub fn proposal_to_send<'a>(
    prior: View<'a>,
    [config, sent]: [View<'a>; 2],
    proposed: View<'a>,
) -> Result<Arena> {
    let mut comparer = Comparer::default();
    build(proposed, |out| {
        out.rebuild(proposed, |out, slot, field| match is_equal(config.child(slot), sent.child(slot)) {
            true => out.copy(field),
            false => propose(&mut comparer, out, Some(prior.child(slot)), sent.child(slot)),
        })
    })
}

/// The configuration, with prior's values for what it leaves to the provider.
fn propose<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: Option<View<'a>>,
    config: View<'a>,
) -> Result<Node> {
    let flags = &config.shape().flags;
    let Some(prior) = prior.filter(|_| !flags.write_only) else { return out.copy(config) };
    if is_unset(config) {
        return out.copy(if flags.optional && was_configured(prior) { config } else { prior });
    } else if config.kind() == Kind::Set && is_settled(comparer, prior, config) {
        return out.copy(prior);
    }
    let partner_of = in_place(comparer, Some(prior), config);
    out.rebuild(config, |out, index, child| {
        // An edited element of a set is a new one to Terraform.
        let fits = |&partner: &View<'a>| config.kind() != Kind::Set || is_settled(comparer, partner, child);
        let partner = partner_of(index).filter(fits);
        propose(comparer, out, partner, child)
    })
}

/// Whether a nested attribute holds a value that only a configuration can have set.
fn was_configured(prior: View<'_>) -> bool {
    prior.any(&|value| {
        let flags = &value.shape().flags;
        flags.syntax == Syntax::Attribute && !flags.computed && !value.is_null()
    })
}
