//! Plans an unknown in place of a value that the provider predicts, under the rules `unknown` and
//! `computed`.
//!
//! Only Terraform may see those unknowns. A provider that planned a value may read it back in Apply, and
//! would send a zero for an unknown. So Apply asks for the plan once more, and gives the provider its own
//! values.

use std::sync::Arc;

use setwise_model::{Builder, Has, Kind, Node, View};
use setwise_reconcile::check;
use setwise_reconcile::walk::{counterpart, equal_elements, with_unknowns};

use super::{Decision, Question, Result, Stop, plan};
use crate::provider::Provider;
use crate::values::{Value, config, is_equal, or_unchanged, replace};
use crate::{Call, Diagnostic};

const RULES: Has = Has::FILLED_BY_API.union(Has::PLANNED_UNKNOWN);

/// Handles Terraform's Plan, and puts unknowns into the result where the rules ask for them.
pub(super) async fn plan(provider: &mut Provider<'_>) -> Result<Decision> {
    let (rules, request) = (provider.rules, &provider.input.question);
    let mut decision = plan::plan(provider, request).await?;
    let reply = decision.reply.clone().filter(|reply| !reply.failed && !reply.deferred);
    let (Some(reply), Some(config), Some(planned)) = (reply, &request.config, decision.state.clone()) else {
        return Ok(decision);
    };
    let prior = request.prior.as_ref().map(|prior| rules.view(prior));
    let replaces = |state: &Value| {
        prior.is_some_and(|prior| replace::is_forced(&reply.requires_replace, prior, rules.view(state)))
    };
    // Terraform plans the create of a replacement in a call of its own.
    if !rules.ruled().has(RULES)
        || prior.is_some_and(|prior| is_equal(prior, rules.view(&planned)))
        || (replaces(&planned) && !decision.clears_requires_replace)
    {
        return Ok(decision);
    }
    if let Some(opened) = with_unknowns(rules.view(config), rules.view(&planned), reply.legacy)? {
        let opened = or_unchanged(rules, &planned, opened);
        decision.clears_requires_replace |= replaces(&opened);
        decision.state = Some(opened);
    }
    Ok(decision)
}

/// The planned state of Terraform's Apply, with the provider's values in place of those unknowns.
pub(super) async fn restored(provider: &mut Provider<'_>, planned: &Value) -> Result<Value> {
    let (rules, request) = (provider.rules, &provider.input.question);
    let Some(config) = request.config.as_ref().filter(|_| has_ruled_unknown(rules.view(planned))) else {
        return Ok(Arc::clone(planned));
    };
    let prior =
        request.prior.as_ref().map_or(View::empty(rules.ruled(), Kind::Null), |prior| rules.view(prior));
    let proposed = Some(Arc::new(config::propose(prior, rules.view(config))?));
    let again =
        plan::plan(provider, &Question { call: Call::Plan, planned: proposed, ..request.clone() }).await?;
    let is_sound = again.reply.is_some_and(|reply| !reply.failed && !reply.deferred);
    let mut agrees = true;
    let restored = again.state.filter(|_| is_sound).map(|forecast| {
        Builder::build(rules.view(planned), |out| {
            restore(out, rules.view(planned), rules.view(&forecast), &mut agrees)
        })
    });
    match restored.transpose()?.filter(|_| agrees) {
        Some(restored) => Ok(or_unchanged(rules, planned, restored)),
        None => Err(Stop::Refusal(Diagnostic::forecast_lost(&rules.type_name))),
    }
}

fn is_ruled_unknown(value: View<'_>) -> bool {
    value.is_unknown() && value.shape().own_summary().intersects(RULES)
}

fn has_ruled_unknown(value: View<'_>) -> bool {
    value.shape().has(RULES) && (is_ruled_unknown(value) || value.children().any(has_ruled_unknown))
}

fn restore(
    out: &mut Builder,
    planned: View<'_>,
    forecast: View<'_>,
    agrees: &mut bool,
) -> setwise_model::Result<Node> {
    if !has_ruled_unknown(planned) {
        return out.copy(planned);
    } else if planned.is_unknown() {
        return out.copy(forecast);
    }
    let in_set = (planned.kind() == Kind::Set).then(|| equal_elements(forecast, planned)).transpose()?;
    if in_set.as_ref().is_some_and(|twins| twins.contains(&None)) {
        // Nothing tells some elements apart, so the set is taken whole if it is the one that was planned.
        *agrees &= check(planned, forecast)?.violations.iter().all(|found| found.applied.holds_unknown());
        return out.copy(forecast);
    }
    out.rebuild(planned, |out, index, child| {
        let position = in_set.as_ref().and_then(|twins| twins[index]).unwrap_or(index);
        let own = counterpart(forecast, planned, position);
        *agrees &= own.is_some();
        restore(out, child, own.unwrap_or(child), agrees)
    })
}
