//! The order of events in each call: what the provider is asked, and what Terraform is told.
//!
//! `read`, `plan` and `apply` each take one call from Terraform's [`Question`] to a [`Decision`].
//! How any value is worked out is left to `values`.

mod apply;
mod decoded;
mod forecast;
mod plan;
mod read;
mod replan;

use std::sync::Arc;

pub(crate) use decoded::{Input, Question, Reply};
use setwise_model::{Error, ErrorKind, Shape, View};
use setwise_reconcile::Withheld;
use setwise_wire::msgpack;

use crate::fired::Record;
use crate::lifecycle::Compiled;
use crate::provider::{Log, Provider};
use crate::values::{Value, are_equal, hidden};
use crate::{Call, Diagnostic, Outcome};

type Result<T> = std::result::Result<T, Stop>;

/// Why a call cannot be handled normally.
enum Stop {
    /// A value does not fit the schema, or is past a limit.
    Fault(Error),
    /// To go on would do harm.
    Refusal(Diagnostic),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

/// An [`Outcome`] before it is encoded.
#[derive(Default)]
pub(crate) struct Decision {
    reply: Option<Arc<Reply>>,
    /// The state for Terraform, which may be the reply's own.
    state: Option<Value>,
    clears_requires_replace: bool,
    warnings: Vec<Diagnostic>,
    error: Option<Diagnostic>,
}

/// Handles one call. If a value cannot be processed, the call still goes on, because the answer to Apply
/// is the only record of a create.
pub(crate) async fn decide(provider: &mut Provider<'_>) -> Decision {
    let error = match attempt(provider).await {
        Ok(decision) => return decision,
        Err(error) => error,
    };
    let reply = match provider.applied() {
        Some(reply) => Some(reply),
        None if would_delete_hidden(provider) => {
            return Decision::refusing(Diagnostic::not_prepared(&provider.rules.type_name, &error));
        }
        None => provider.ask(provider.input.question.clone()).await.ok(),
    };
    let warnings = vec![Diagnostic::not_reconciled(&provider.rules.type_name, &error)];
    Decision { warnings, ..reply.map(Decision::passing).unwrap_or_default() }
}

/// Whether the call is an update that is not safe to pass on as it came.
fn would_delete_hidden(provider: &Provider<'_>) -> bool {
    let Question { call, prior, planned, .. } = &provider.input.question;
    *call == Call::Apply && prior.is_some() && planned.is_some() && hidden::can_exist(provider.rules.ruled())
}

pub(crate) async fn attempt(provider: &mut Provider<'_>) -> setwise_model::Result<Decision> {
    let input = provider.input;
    let decided = match input.question.call {
        Call::Validate => forward(provider).await,
        _ if let Some(error) = &input.fault => match error.kind() {
            // An apply always follows a plan, which has reported this.
            ErrorKind::Rule if input.question.call == Call::Plan => {
                Err(Stop::Refusal(Diagnostic::unusable_rules(&provider.rules.type_name, error)))
            }
            _ => Err(error.clone().into()),
        },
        _ if !provider.rules.may_act_on(&input.question) => forward(provider).await,
        Call::Read => read::read(provider).await,
        Call::Plan => forecast::plan(provider).await,
        Call::Apply => apply::apply(provider).await,
    };
    decided.or_else(|stop| match stop {
        Stop::Refusal(refusal) => Ok(Decision::refusing(refusal)),
        Stop::Fault(error) => Err(error),
    })
}

async fn forward(provider: &mut Provider<'_>) -> Result<Decision> {
    Ok(Decision::passing(provider.ask(provider.input.question.clone()).await?))
}

fn warn_of(rules: &Compiled, withheld: &[Withheld]) -> Vec<Diagnostic> {
    withheld.iter().map(|place| Diagnostic::withheld(&rules.type_name, &rules.bare, place)).collect()
}

impl Decision {
    /// The decision to pass the reply on unchanged.
    pub(crate) fn passing(reply: Arc<Reply>) -> Self {
        Self { state: reply.state.clone().ok().flatten(), reply: Some(reply), ..Self::default() }
    }

    fn refusing(error: Diagnostic) -> Self {
        Self { error: Some(error), ..Self::default() }
    }

    /// Whether Terraform would get the same from both, warnings aside.
    pub(crate) fn equals(&self, other: &Self, shape: &Shape) -> bool {
        let rest = |decision: &Self| {
            let answer = decision.reply.as_ref().map(|reply| reply.index);
            (answer, decision.clears_requires_replace, decision.error.is_some())
        };
        rest(self) == rest(other) && are_equal(shape, &self.state, &other.state)
    }

    pub(crate) fn into_outcome(mut self, rules: Arc<Compiled>, input: Input, log: Log) -> Outcome {
        let mut warnings = Vec::new();
        for warning in std::mem::take(&mut self.warnings) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        let is_in_answer = self.reply.as_ref().is_some_and(|reply| {
            !reply.is_joined && reply.state.as_ref().is_ok_and(|own| are_equal(&rules.bare, own, &self.state))
        });
        let new = self.state.as_ref().filter(|_| !is_in_answer);
        let state = new.and_then(|state| {
            let written = msgpack::write(View::root(state, &rules.bare));
            written.map_err(|error| warnings.push(Diagnostic::not_reconciled(&rules.type_name, &error))).ok()
        });
        Outcome {
            answer: self.reply.as_ref().map(|reply| reply.index),
            state,
            clears_requires_replace: self.clears_requires_replace,
            warnings,
            error: self.error.clone(),
            record: Box::new(Record { rules, input, log, decision: self }),
        }
    }
}
