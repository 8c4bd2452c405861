//! Read: the provider's answer, reconciled with the prior state.

use std::sync::Arc;

use setwise_model::Builder;
use setwise_reconcile::refresh;

use super::{Decision, Question, Result, Stop, forward, warn_of};
use crate::provider::Provider;
use crate::values::Value;
use crate::{Call, Diagnostic};

pub(super) async fn read(provider: &mut Provider<'_>) -> Result<Decision> {
    let (rules, input) = (provider.rules, provider.input);
    let decision = forward(provider).await?;
    let remote = decision.reply.as_ref().map_or(Ok(None), |reply| reply.sound_state())?;
    let (Some(prior), Some(remote)) = (&input.question.prior, &remote) else { return Ok(decision) };
    // The state is stored under the rules that its own values select. An import has few values yet.
    let rules = &if input.follows_import {
        rules.for_sides(&[remote])?
    } else {
        rules.for_sides(&[prior, remote])?
    };
    let (prior, remote) = (rules.view(prior), rules.view(remote));
    let state = if input.follows_import {
        // An empty attribute of an imported state has not been read yet, so the API's value replaces it.
        let filled = Builder::build(remote, |out| {
            out.rebuild(prior, |out, slot, field| {
                out.copy(if field.is_null_or_zero() { remote.child(slot) } else { field })
            })
        })?;
        refresh(rules.view(&filled), remote)?
    } else {
        refresh(prior, remote)?
    };
    Ok(Decision { warnings: warn_of(rules, &state.withheld), state: Some(Arc::new(state.value)), ..decision })
}

/// Reads the resource during a Plan or an Apply, to learn what the rules keep out of the state.
/// `None` if it is gone. If it cannot be read, the call is refused.
pub(super) async fn read_remote(provider: &mut Provider<'_>) -> Result<Option<Value>> {
    let Question { prior, private, .. } = provider.input.question.clone();
    let reply = provider.ask(Question { prior, private, ..Question::new(Call::Read) }).await?;
    let state = reply.state.clone().ok().filter(|_| !reply.failed && !reply.deferred);
    state.ok_or_else(|| Stop::Refusal(Diagnostic::read_failed(&provider.rules.type_name)))
}
