//! Prepares the configuration that the provider receives, and the proposed new state that goes with it.
//!
//! The configuration gets the prior value where `ignore_changes` says so. It also gets it where the user
//! wrote another spelling of the prior value, which keeps that respelling out of a plan that has other
//! changes.
//!
//! Terraform plans again at apply, and stops if a known value differs. So only a whole string or number
//! is respelled, by its position alone: no unknown elsewhere can change that decision.

use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Syntax, View};
use setwise_reconcile::walk::{counterpart, is_nested, is_settled, is_unset};
use setwise_reconcile::{Carried, check, keep_ignored};
use setwise_zero::{Comparer, Lens};

use super::is_equal;
use super::partners::in_place;

/// The configuration to send. `legacy` means that Terraform accepts any plan from this provider, as it
/// does from SDKv2.
pub(crate) fn to_send(prior: View<'_>, config: View<'_>, legacy: bool) -> Result<Carried> {
    let kept = keep_ignored(prior, config, legacy)?;
    let config = kept.as_ref().map_or(config, |kept| View::root(&kept.value, config.shape()));
    let value = Builder::build(config, |out| respell(&mut Comparer::default(), out, Some(prior), config))?;
    Ok(Carried { value, withheld: kept.map_or_else(Vec::new, |kept| kept.withheld) })
}

fn respell<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: Option<View<'a>>,
    config: View<'a>,
) -> Result<Node> {
    let shape = config.shape();
    let Some(prior) = prior.filter(|_| shape.has(Has::MAY_KEEP_PRIOR)) else { return out.copy(config) };
    if config.is_scalar() {
        let is_same = prior.is_scalar() && comparer.same(Lens::MEANING, prior, config);
        return out.copy(if is_same { prior } else { config });
    }
    // An unknown could change an element's partner in a set, or which `where` it satisfies. And
    // Terraform accepts no mix of prior and configured members in one attribute.
    let is_one_attribute = shape.flags.syntax == Syntax::Attribute && !is_nested(config);
    if config.kind() == Kind::Set || shape.flags.has_member_rules || is_one_attribute {
        return out.copy(config);
    }
    out.rebuild(config, |out, index, child| respell(comparer, out, counterpart(prior, config, index), child))
}

/// The path of an attribute where `ignore_changes` had to be skipped because of an unknown, and may
/// hold in the final plan. Outside SDKv2, no plan agrees with both outcomes.
pub(crate) fn undecided_place<'a>(
    prior: View<'a>,
    written: View<'a>,
    sent: View<'a>,
) -> Result<Option<String>> {
    fn find([prior, sent, wanted]: [View<'_>; 3]) -> Result<Option<Vec<String>>> {
        if prior.is_null() || sent.is_null() || !wanted.holds_unknown() || is_equal(sent, wanted) {
            return Ok(None);
        } else if sent.shape().flags.syntax == Syntax::Attribute && (!is_nested(sent) || wanted.is_unknown())
        {
            let may_become_prior = |value| check(value, prior).map(|check| check.violations.is_empty());
            return Ok((may_become_prior(wanted)? && !may_become_prior(sent)?).then(Vec::new));
        }
        for (index, child) in sent.children().enumerate().filter(|_| sent.kind() != Kind::Set) {
            let sides = counterpart(prior, sent, index).zip(counterpart(wanted, sent, index));
            if let Some(mut names) = sides.map_or(Ok(None), |(prior, wanted)| find([prior, child, wanted]))? {
                names.splice(..0, (sent.kind() == Kind::Object).then(|| sent.name(index).into()));
                return Ok(Some(names));
            }
        }
        Ok(None)
    }
    let wanted = if written.holds_unknown() { keep_ignored(prior, written, true)? } else { None };
    let Some(wanted) = wanted else { return Ok(None) };
    Ok(find([prior, sent, View::root(&wanted.value, sent.shape())])?.map(|names| names.join(".")))
}

/// The proposed new state that Terraform would have sent for another prior state and configuration.
/// Attributes in which neither differs stay as Terraform `proposed` them.
pub(crate) fn proposal([prior, new_prior, config, new_config, proposed]: [View<'_>; 5]) -> Result<Arena> {
    let mut comparer = Comparer::default();
    Builder::build(proposed, |out| {
        out.rebuild(proposed, |out, slot, field| {
            let [prior, new_prior, config, new_config] =
                [prior, new_prior, config, new_config].map(|side| side.child(slot));
            if is_equal(prior, new_prior) && is_equal(config, new_config) {
                out.copy(field)
            } else {
                with_computed(&mut comparer, out, Some(new_prior), new_config)
            }
        })
    })
}

/// A whole proposed new state, as Terraform makes it.
pub(crate) fn propose<'a>(prior: View<'a>, config: View<'a>) -> Result<Arena> {
    Builder::build(config, |out| with_computed(&mut Comparer::default(), out, Some(prior), config))
}

/// The configuration, with the prior values for what it leaves to the provider.
fn with_computed<'a>(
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
        with_computed(comparer, out, partner, child)
    })
}

/// Whether a nested attribute holds a value that only a configuration can have set.
fn was_configured(prior: View<'_>) -> bool {
    prior.any(&|value| {
        let flags = &value.shape().flags;
        flags.syntax == Syntax::Attribute && !flags.computed && !value.is_null()
    })
}
