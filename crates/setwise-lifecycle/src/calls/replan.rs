//! Plans again to remove a change that the provider sees only because of the rules.
//!
//! Under the rules, the state is not what the bare provider would have stored: it keeps a null where
//! the API has a default, or lacks an element that the server added. If the user then writes what
//! the API has, the provider sees a change where there is none, and may ask for a replacement. So a
//! plan that changes something is made again from a corrected prior state:
//!
//! 1. with the values that differ only by a rule written as the plan writes them;
//! 2. with the hidden elements and keys that the plan adds, if a Read finds them in the API;
//! 3. if it still replaces, with the attributes to blame exactly as that Read returns them.

use std::sync::Arc;

use setwise_model::Builder;

use super::plan::{Plan, ask};
use super::read::read_remote;
use super::{Question, Result, Stop};
use crate::provider::Provider;
use crate::values::hidden::{self, Target};
use crate::values::{self, Value, align, config, is_equal, or_unchanged, replace};
use crate::{Call, Diagnostic};

/// Retries a Plan that failed, from a prior state that is spelled like the proposed one. A provider may
/// refuse a difference that is only one of spelling, as in an attribute that cannot be changed.
pub(super) async fn after_refusal(provider: &mut Provider<'_>, question: &Question) -> Result<Option<Plan>> {
    let rules = provider.rules;
    let (Some(prior), Some(proposed)) = (&question.prior, &question.planned) else { return Ok(None) };
    let corrected = or_unchanged(rules, prior, align::prior(rules.view(prior), rules.view(proposed))?);
    if Arc::ptr_eq(prior, &corrected) { Ok(None) } else { plan_from(provider, question, &corrected).await }
}

/// The three steps of the module's doc. `question` is the one that `first` answers.
pub(super) async fn without_false_changes(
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

/// Plans from a prior state in which the attributes that force `replacing` are as the provider would have
/// stored them without rules. `None` unless that avoids the replacement.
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
    let bare = Builder::build(prior, |out| {
        out.rebuild(prior, |out, slot, field| {
            out.copy(if slots.contains(&slot) { rules.view(&remote).child(slot) } else { field })
        })
    })?;
    let bare = Arc::new(align::prior(rules.view(&bare), planned)?);
    Ok(plan_from(provider, question, &bare).await?.filter(|plan| !plan.replaces(rules)))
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
    Plan::of(rules, &question, &reply)
}
