//! Sends one request as several cheaper ones, under the rules `independent` and `read_ignores_prior`.

use std::sync::Arc;

use setwise_model::{Shape, View};
use setwise_rules::Setting;

use super::read::unread;
use super::{Batches, Sides};
use crate::Call;
use crate::calls::{Question, Reply};
use crate::lifecycle::Compiled;
use crate::provider::Provider;

/// Whether a rule lets this kind of call be split or shortened for some set of this type.
pub(crate) fn apply_to(call: Call, shape: &Shape) -> bool {
    match call {
        Call::Read => shape.any(&|shape| shape.flags.read_ignores_prior),
        Call::Validate | Call::Plan => shape.any(&|shape| shape.flags.independent),
        Call::Apply => false,
    }
}

/// The reply, and the positions of the rules that allowed it. `None` if the question must be sent whole.
pub(crate) async fn ask(provider: &Provider<'_>, question: &Question) -> Option<(Reply, Vec<usize>)> {
    match question.call {
        call if !apply_to(call, provider.rules.ruled()) => None,
        Call::Read => without_prior_elements(provider, question).await,
        Call::Plan if question.planned.is_none() => None,
        _ => in_batches(provider, question).await,
    }
}

async fn without_prior_elements(provider: &Provider<'_>, question: &Question) -> Option<(Reply, Vec<usize>)> {
    let rules = provider.rules;
    let unread = unread(rules.view(question.prior.as_ref()?), &|shape| shape.flags.read_ignores_prior)?;
    let smaller = Question { prior: Some(Arc::new(unread.prior().ok()?)), ..question.clone() };
    let reply = provider.send(&smaller).await.ok().filter(|reply| !reply.failed)?;
    // A null state is a deleted resource.
    let is_whole =
        reply.state.as_ref().ok()?.as_ref().is_none_or(|state| unread.is_filled_in(rules.view(state)));
    let is_it = |setting: &Setting| matches!(setting, Setting::ReadIgnoresPrior(true));
    is_whole.then(|| (reply, rules_at(rules, unread.shapes(), is_it)))
}

async fn in_batches(provider: &Provider<'_>, question: &Question) -> Option<(Reply, Vec<usize>)> {
    let rules = provider.rules;
    let [prior, proposed, config] = [&question.prior, &question.planned, &question.config]
        .map(|side| side.as_ref().map(|value| rules.view(value)));
    let batches = Batches::of(Sides { prior, proposed, config })?;
    let mut replies = Vec::new();
    for batch in 0..batches.count() {
        let Sides { prior, proposed, config } = batches.request(batch).ok()?;
        let [prior, planned, config] = [prior, proposed, config].map(|side| side.map(Arc::new));
        let reply = provider.send(&Question { prior, planned, config, ..question.clone() }).await.ok()?;
        if reply.failed || (batch > 0 && !reply.same_as_last) {
            return None;
        }
        replies.push(reply);
    }
    if question.call == Call::Plan {
        let plans = replies.iter().map(|reply| Some(rules.view(reply.state.as_ref().ok()?.as_ref()?)));
        let joined = batches.join(&plans.collect::<Option<Vec<View<'_>>>>()?).ok()??;
        (replies[0].state, replies[0].is_joined) = (Ok(Some(Arc::new(joined))), true);
    }
    let is_it = |setting: &Setting| matches!(setting, Setting::Independent(true));
    Some((replies.swap_remove(0), rules_at(rules, batches.shapes(), is_it)))
}

/// The positions of the rules that name one of these sets, and have such a setting.
fn rules_at<'a>(
    rules: &Compiled,
    sets: impl Iterator<Item = &'a Shape>,
    is_it: fn(&Setting) -> bool,
) -> Vec<usize> {
    let has_setting = |&position: &usize| rules.file[position].settings.iter().any(is_it);
    sets.flat_map(|set| set.rules().named_by.iter().copied()).filter(has_setting).collect()
}
