//! Plan: the provider's plan of an update, with no change that only the rules would cause.
//!
//! Under the rules, the state is not what the bare provider would have stored: it keeps a null where
//! the API has a default, or lacks an element that the server added. If the user then writes what
//! the API has, the provider sees a change where there is none, and may ask for a replacement. So a
//! plan that changes something is made again from a corrected prior state:
//!
//! 1. with the values that differ only by a rule written as the plan writes them;
//! 2. with the hidden elements and keys that the plan adds, if a Read finds them in the API;
//! 3. if it still replaces, with the attributes to blame exactly as that Read returns them.
//!
//! The planned values always come from the configuration, so an unknown cannot change them between a
//! plan and its final plan. The one exception is an empty plan, which has no final plan.

use std::sync::Arc;

use setwise_model::Has;
use setwise_reconcile::walk::{changes_only_api_values, with_api_values};

use super::read::read_remote;
use super::{Decision, Question, Reply, Result, Stop, warn_of};
use crate::lifecycle::Compiled;
use crate::private::is_sdkv2;
use crate::provider::Provider;
use crate::values::hidden::{self, Target};
use crate::values::{self, Value, align, config, is_equal, or_unchanged, planned, replace, set_defaults};
use crate::{Call, Diagnostic};

/// A plan of the provider's, with the prior state that it was made from.
pub(super) struct Plan {
    pub(super) prior: Value,
    pub(super) planned: Value,
    pub(super) reply: Arc<Reply>,
}

impl Plan {
    pub(super) fn replaces(&self, rules: &Compiled) -> bool {
        replace::is_forced(&self.reply.requires_replace, rules.view(&self.prior), rules.view(&self.planned))
    }
}

/// The answer to `request`, which is Terraform's own or one that Apply repeats.
pub(super) async fn plan(provider: &mut Provider<'_>, request: &Question) -> Result<Decision> {
    let rules = provider.rules;
    let (Some(prior), Some(written), Some(proposed)) = (&request.prior, &request.config, &request.planned)
    else {
        return Ok(Decision::passing(provider.ask(request.clone()).await?));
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
    // Only the answer says for sure that Terraform will hold the plan to the configuration.
    if !reply.legacy && rules.ruled().has(Has::FILLED_BY_API) {
        (question, config, warnings) = prepare(false)?;
        reply = ask(provider, &question).await?;
    }
    let Some(planned) = reply.sound_state()? else {
        return Ok(Decision { warnings, ..Decision::passing(reply) });
    };
    let plan = Plan { prior: Arc::clone(prior), planned, reply };
    let mut plan = without_false_changes(provider, &question, plan).await?;
    // SDKv2's first plan shows these values as known, so its final plan must keep them.
    if (provider.input.is_first_plan || !plan.reply.legacy)
        && changes_only_api_values(rules.view(&plan.prior), rules.view(written), rules.view(&plan.planned))?
    {
        plan.planned = Arc::clone(&plan.prior);
    }
    if plan.replaces(rules) {
        return Ok(Decision { warnings, ..Decision::passing(plan.reply) });
    } else if !legacy
        && !plan.reply.legacy
        && let Some(path) =
            config::undecided_place(rules.view(prior), rules.view(written), rules.view(&config))?
    {
        return Err(Stop::Refusal(Diagnostic::ignore_changes_undecided(&rules.type_name, &path)));
    }
    let mut decision = in_place(provider, [prior, written, &config], plan)?;
    decision.warnings.splice(..0, warnings);
    Ok(decision)
}

/// Asks for a plan, and asks again if the framework reset configured values in a set to their defaults.
async fn ask(provider: &mut Provider<'_>, question: &Question) -> Result<Arc<Reply>> {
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
    let (state, warnings) = if !is_equal(rules.view(&plan.prior), planned) {
        let state = planned::state(before, rules.view(config), planned, legacy.then_some(&*rules.bare))?;
        (Arc::new(state.value), warn_of(rules, &state.withheld))
    } else if provider.input.is_first_plan && (legacy || planned::may_stay(before, rules.view(written))) {
        (Arc::clone(prior), Vec::new())
    } else {
        // If this differs from the prior state, Apply stores it without calling the provider.
        (Arc::clone(&plan.planned), Vec::new())
    };
    // Terraform compares these paths with its own prior state, not with the one that was sent.
    let clears_requires_replace =
        replace::is_forced(&plan.reply.requires_replace, before, rules.view(&state));
    Ok(Decision { state: Some(state), warnings, clears_requires_replace, ..Decision::passing(plan.reply) })
}

/// The three steps of the module's doc. `question` is the one that `first` answers.
async fn without_false_changes(
    provider: &mut Provider<'_>,
    question: &Question,
    first: Plan,
) -> Result<Plan> {
    let rules = provider.rules;
    let (prior, planned) = (Arc::clone(&first.prior), Arc::clone(&first.planned));
    let (before, after) = (rules.view(&prior), rules.view(&planned));
    if !values::alters_state(rules.ruled()) || is_equal(before, after) {
        return Ok(first);
    }
    let mut corrected = align::prior(before, after)?;
    let mut at_risk = None;
    // A failed Read can be passed over here: an update reads again, and so does step 3.
    if hidden::may_be_edited(rules.view(&corrected), after)
        && let Ok(Some(remote)) = read_remote(provider).await
    {
        let found = hidden::restore([before, after, rules.view(&remote)], Target::PriorOfPlan)?;
        (corrected, at_risk) = (align::prior(rules.view(&found.value), after)?, found.at_risk);
    }
    let corrected = or_unchanged(rules, &prior, corrected);
    let plan = match plan_from(provider, question, &corrected).await? {
        Some(second) if !second.replaces(rules) => second,
        _ if !first.replaces(rules) => first,
        second => match as_bare(provider, question, second.as_ref().unwrap_or(&first)).await? {
            Some(third) => third,
            None => return Ok(first),
        },
    };
    at_risk.map_or(Ok(plan), |path| {
        Err(Stop::Refusal(Diagnostic::hidden_value_at_risk(&rules.type_name, &path)))
    })
}

/// The plan from the attributes as the bare provider would have stored them, if that spares the
/// resource which `replacing` would replace.
pub(super) async fn as_bare(
    provider: &mut Provider<'_>,
    question: &Question,
    replacing: &Plan,
) -> Result<Option<Plan>> {
    let rules = provider.rules;
    let (prior, planned) = (rules.view(&replacing.prior), rules.view(&replacing.planned));
    let slots = replace::ruled_attributes(&replacing.reply.requires_replace, prior, planned);
    if slots.is_empty() {
        return Ok(None);
    }
    let Some(remote) = read_remote(provider).await? else { return Ok(None) };
    let bare = values::build(prior, |out| {
        out.rebuild(prior, |out, slot, field| {
            out.copy(if slots.contains(&slot) { rules.view(&remote).child(slot) } else { field })
        })
    })?;
    Ok(plan_from(provider, question, &Arc::new(bare)).await?.filter(|plan| !plan.replaces(rules)))
}

/// Asks a Plan's `question` with another prior state. `None` if the provider gives no plan.
pub(super) async fn plan_from(
    provider: &mut Provider<'_>,
    question: &Question,
    prior: &Value,
) -> Result<Option<Plan>> {
    let rules = provider.rules;
    let (Some(asked), Some(config), Some(proposed)) = (&question.prior, &question.config, &question.planned)
    else {
        return Ok(None);
    };
    let proposal = config::proposal([asked, prior, config, config, proposed].map(|side| rules.view(side)))?;
    let question = Question {
        call: Call::Plan,
        prior: Some(Arc::clone(prior)),
        planned: Some(or_unchanged(rules, proposed, proposal)),
        ..question.clone()
    };
    let reply = ask(provider, &question).await?;
    Ok(reply.sound_state()?.map(|planned| Plan { prior: Arc::clone(prior), planned, reply }))
}
