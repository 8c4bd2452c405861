//! Handles Plan: prepares the request for the provider, and the plan for Terraform.
//!
//! The planned values always come from the configuration, so an unknown cannot change them between a plan
//! and the *final plan* that Terraform makes during apply. The one exception is an empty plan, which has
//! no final plan. `replan` deals with a change that the provider sees only because of the rules.

use std::sync::Arc;

use setwise_model::Has;
use setwise_reconcile::walk::{changes_only_api_values, with_api_values};

use super::replan::{after_refusal, without_false_changes};
use super::{Decision, Question, Reply, Result, Stop, warn_of};
use crate::Diagnostic;
use crate::lifecycle::Compiled;
use crate::private::is_sdkv2;
use crate::provider::Provider;
use crate::values::{
    Value, are_equal, block_zeros, config, is_equal, maybe_null, or_unchanged, planned, replace, set_defaults,
};

/// A plan of the provider's, with the prior state that it was made from.
pub(super) struct Plan {
    pub(super) prior: Value,
    pub(super) planned: Value,
    pub(super) reply: Arc<Reply>,
}

impl Plan {
    /// `None` if the provider gave no plan.
    pub(super) fn of(rules: &Compiled, question: &Question, reply: &Arc<Reply>) -> Result<Option<Self>> {
        let plan = question.prior.clone().zip(planned_state(rules, question, reply)?);
        Ok(plan.map(|(prior, planned)| Self { prior, planned, reply: Arc::clone(reply) }))
    }

    pub(super) fn replaces(&self, rules: &Compiled) -> bool {
        replace::is_forced(&self.reply.requires_replace, rules.view(&self.prior), rules.view(&self.planned))
    }
}

/// What the provider planned, with null where SDKv2 only wrote a zero for it.
fn planned_state(rules: &Compiled, question: &Question, reply: &Reply) -> Result<Option<Value>> {
    let planned = reply.sound_state()?;
    let is_change = |_: &&Value| reply.legacy && !are_equal(&rules.bare, &question.prior, &planned);
    let Some((config, state)) = question.config.as_ref().filter(is_change).zip(planned.as_ref()) else {
        return Ok(planned);
    };
    let nulled = block_zeros::unset_as_null(rules.view(config), rules.view(state), &rules.bare)?;
    Ok(nulled.map(|nulled| or_unchanged(rules, state, nulled)).or(planned))
}

/// The answer to `request`, which is Terraform's own or one that Apply repeats.
pub(super) async fn plan(provider: &mut Provider<'_>, request: &Question) -> Result<Decision> {
    let rules = provider.rules;
    let (Some(prior), Some(written), Some(proposed)) = (&request.prior, &request.config, &request.planned)
    else {
        let reply = provider.ask(request.clone()).await?;
        let (planned, decision) = (planned_state(rules, request, &reply)?, Decision::passing(reply));
        return Ok(Decision { state: planned.or(decision.state), ..decision });
    };
    let legacy = is_sdkv2(&request.private);
    let prepare = |accepts_any_plan: bool| {
        let filled = with_api_values(rules.view(prior), rules.view(written), accepts_any_plan)?;
        let sent =
            config::to_send(rules.view(prior), rules.view(filled.as_ref().unwrap_or(written)), legacy)?;
        let config = or_unchanged(rules, written, sent.value);
        let proposal =
            config::proposal([prior, prior, written, &config, proposed].map(|side| rules.view(side)))?;
        let planned = Some(or_unchanged(rules, proposed, proposal));
        let question = Question { config: Some(Arc::clone(&config)), planned, ..request.clone() };
        Result::Ok((question, config, warn_of(rules, &sent.withheld)))
    };
    let (mut question, mut config, mut warnings) = prepare(true)?;
    let mut reply = ask(provider, &question).await?;
    // Only the answer shows for sure that the provider is not SDKv2's, in which case Terraform requires
    // the plan to match the configuration.
    if !reply.legacy && rules.ruled().has(Has::FILLED_BY_API) {
        (question, config, warnings) = prepare(false)?;
        reply = ask(provider, &question).await?;
    }
    let plan = match Plan::of(rules, &question, &reply)? {
        Some(plan) => plan,
        None if reply.failed
            && let Some(plan) = after_refusal(provider, &question).await? =>
        {
            plan
        }
        None => return Ok(Decision { warnings, ..Decision::passing(reply) }),
    };
    let mut plan = without_false_changes(provider, &question, plan).await?;
    // SDKv2's first plan shows these values as known, so its final plan must keep them.
    if (provider.input.is_first_plan || !plan.reply.legacy)
        && changes_only_api_values(rules.view(&plan.prior), rules.view(written), rules.view(&plan.planned))?
    {
        plan.planned = Arc::clone(&plan.prior);
    }
    if plan.replaces(rules) {
        return Ok(Decision { warnings, ..Decision::passing(plan.reply) });
    }
    let is_strict = !legacy && !plan.reply.legacy;
    if is_strict
        && let Some(path) =
            config::undecided_place(rules.view(prior), rules.view(written), rules.view(&config))?
    {
        return Err(Stop::Refusal(Diagnostic::ignore_changes_undecided(&rules.type_name, &path)));
    }
    let mut decision = in_place(provider, [prior, written, &config], plan)?;
    decision.warnings.splice(..0, warnings);
    if let Some(state) = &mut decision.state
        && is_strict
        && rules.ruled().has(Has::IGNORE_CHANGES)
        && rules.view(written).holds_unknown()
        && !is_equal(rules.view(prior), rules.view(state))
    {
        *state = allowing_nulls(provider, &question, written, state).await?;
    }
    Ok(decision)
}

/// The planned state of an update, with an unknown for each ignored attribute that may yet turn out null.
/// The plan is refused if that null would replace the resource, since an update cannot become a replacement.
async fn allowing_nulls(
    provider: &mut Provider<'_>,
    question: &Question,
    written: &Value,
    state: &Value,
) -> Result<Value> {
    let rules = provider.rules;
    let as_unknown = |value: &Value| maybe_null::as_unknown(rules.view(written), rules.view(value));
    let (shown, Some(path)) = as_unknown(state)? else { return Ok(Arc::clone(state)) };
    let mut changed = question.clone();
    for value in [&mut changed.config, &mut changed.planned].into_iter().flatten() {
        *value = Arc::new(as_unknown(value)?.0);
    }
    let reply = provider.ask(changed.clone()).await?;
    if Plan::of(rules, &changed, &reply)?.is_some_and(|plan| plan.replaces(rules)) {
        return Err(Stop::Refusal(Diagnostic::ignore_changes_undecided(&rules.type_name, &path)));
    }
    Ok(Arc::new(shown))
}

/// Asks for a plan in which the framework's defaults change nothing in a set that has a `key`.
pub(super) async fn ask(provider: &mut Provider<'_>, question: &Question) -> Result<Arc<Reply>> {
    let (rules, is_first_plan) = (provider.rules, provider.input.is_first_plan);
    let first = ask_findably(provider, question).await?;
    // A plan from the retry below is used only if it is empty, since then there is no final plan that it
    // must agree with.
    let planned = first.sound_state()?.filter(|_| is_first_plan && !first.legacy);
    let (Some(prior), Some(config), Some(proposed)) = (&question.prior, &question.config, &question.planned)
    else {
        return Ok(first);
    };
    let is_empty = |planned: &Value| is_equal(rules.view(prior), rules.view(planned));
    if planned.is_none_or(|planned| is_empty(&planned)) {
        return Ok(first);
    }
    let Some(matched) =
        set_defaults::with_unedited_sets([prior, config, proposed].map(|side| rules.view(side)))?
    else {
        return Ok(first);
    };
    let planned = Some(or_unchanged(rules, proposed, matched));
    let second = ask_findably(provider, &Question { planned, ..question.clone() }).await?;
    Ok(if second.sound_state()?.is_some_and(|planned| is_empty(&planned)) { second } else { first })
}

/// Asks for a plan, and asks again if the framework reset configured values in a set to their defaults.
async fn ask_findably(provider: &mut Provider<'_>, question: &Question) -> Result<Arc<Reply>> {
    let rules = provider.rules;
    let first = provider.ask(question.clone()).await?;
    let planned = first.sound_state()?.filter(|_| !first.legacy);
    let (Some(config), Some(proposed), Some(planned)) = (&question.config, &question.planned, &planned)
    else {
        return Ok(first);
    };
    let Some([new_config, new_proposal]) =
        set_defaults::findable([config, proposed, planned].map(|side| rules.view(side)))?
    else {
        return Ok(first);
    };
    let config = Some(or_unchanged(rules, config, new_config));
    let planned = Some(or_unchanged(rules, proposed, new_proposal));
    let second = provider.ask(Question { config, planned, ..question.clone() }).await?;
    Ok(if second.failed { first } else { second })
}

/// Turns a plan that replaces nothing into the answer for Terraform.
fn in_place(provider: &Provider<'_>, [prior, written, config]: [&Value; 3], plan: Plan) -> Result<Decision> {
    let (rules, legacy) = (provider.rules, plan.reply.legacy);
    let (before, planned) = (rules.view(prior), rules.view(&plan.planned));
    let bare = legacy.then_some(&*rules.bare);
    let (state, warnings) = if !is_equal(rules.view(&plan.prior), planned) {
        let state = planned::state(before, rules.view(config), planned, bare)?;
        (Arc::new(state.value), warn_of(rules, &state.withheld))
    } else if provider.input.is_first_plan && (legacy || planned::may_stay(before, rules.view(written))) {
        (Arc::clone(prior), Vec::new())
    } else {
        // If this differs from the prior state, Apply stores it without calling the provider.
        let state = planned::with_unedited_elements(before, rules.view(config), planned, bare)?;
        (Arc::new(state), Vec::new())
    };
    // Terraform compares these paths with its own prior state, not with the one that was sent.
    let clears_requires_replace =
        replace::is_forced(&plan.reply.requires_replace, before, rules.view(&state));
    Ok(Decision { state: Some(state), warnings, clears_requires_replace, ..Decision::passing(plan.reply) })
}
