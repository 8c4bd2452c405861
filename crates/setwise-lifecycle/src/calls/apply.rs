//! Handles Apply: prepares the update for the provider, and the state for Terraform.
//!
//! The values that the rules keep out of the state are added to both the prior and the planned state of
//! an update. An API that replaces the whole object therefore gets those values back, and a provider that
//! sends only differences sees none there. A create needs none of that, and a delete is sent as it is.

use std::collections::BTreeSet;
use std::sync::Arc;

use setwise_model::{Arena, Kind, View};
use setwise_reconcile::walk::with_api_values;

use super::read::read_remote;
use super::replan::{as_bare, plan_from};
use super::{Decision, Question, Reply, Result, Stop, forecast, forward, warn_of};
use crate::diagnostic::within_schema;
use crate::lifecycle::Compiled;
use crate::private::{has_overrides, is_sdkv2, reading_zero_at};
use crate::provider::Provider;
use crate::values::hidden::{self, Target};
use crate::values::{Value, align, applied, config, failed, is_equal, lost, or_unchanged, phantoms, shadow};
use crate::{Call, Diagnostic};

/// The values of an update, on their way to the provider.
struct Update {
    prior: Value,
    config: Option<Value>,
    planned: Value,
    private: Arc<[u8]>,
    warnings: Vec<Diagnostic>,
}

pub(super) async fn apply(provider: &mut Provider<'_>) -> Result<Decision> {
    let (rules, request) = (provider.rules, &provider.input.question);
    let Some(planned) = &request.planned else { return forward(provider).await };
    let restored = forecast::restored(provider, planned).await?;
    let Some(prior) = &request.prior else {
        let reply = provider.ask(Question { planned: Some(restored), ..request.clone() }).await?;
        return after_success(provider, planned, reply);
    };
    let mut update = Update::new(rules, request, prior, &restored)?;
    let is_change = !is_equal(rules.view(prior), rules.view(planned));
    if is_change && !update.changes_nothing(rules)? {
        update.keep_hidden(provider).await?;
        update.avoid_forced_change(provider).await?;
    }
    if is_change && update.changes_nothing(rules)? {
        return Ok(Decision { state: Some(restored), ..Decision::default() });
    }
    let true_prior = or_unchanged(rules, &update.prior, update.aligned_prior(rules)?);
    let sent_prior = update.for_sdkv2(rules, &true_prior)?;
    let Update { config, planned: sent_plan, private, warnings, .. } = update;
    let question = Question {
        call: Call::Apply,
        prior: Some(Arc::clone(&sent_prior)),
        config,
        planned: Some(sent_plan),
        private,
    };
    let reply = provider.ask(question).await?;
    let mut decision = match reply.state.clone()? {
        Some(answered) if reply.failed => {
            let [true_prior, sent_prior, answered] =
                [&true_prior, &sent_prior, &answered].map(|side| rules.view(side));
            let answered = phantoms::state_after_failure(true_prior, sent_prior, answered)?;
            let config = request.config.as_ref().unwrap_or(planned);
            let state = failed::state([prior, config, planned, &answered].map(|side| rules.view(side)))?;
            Decision { state: Some(Arc::new(state)), ..Decision::passing(reply) }
        }
        _ => after_success(provider, planned, reply)?,
    };
    decision.warnings.splice(..0, warnings);
    Ok(decision)
}

impl Update {
    fn new(rules: &Compiled, request: &Question, prior: &Value, planned: &Value) -> Result<Self> {
        let to_send = |written: &Value| {
            let legacy = is_sdkv2(&request.private);
            let filled = with_api_values(rules.view(prior), rules.view(written), legacy)?;
            let sent =
                config::to_send(rules.view(prior), rules.view(filled.as_ref().unwrap_or(written)), legacy);
            sent.map(|sent| or_unchanged(rules, written, sent.value))
        };
        Ok(Self {
            prior: Arc::clone(prior),
            config: request.config.as_ref().map(to_send).transpose()?,
            planned: Arc::clone(planned),
            private: Arc::clone(&request.private),
            warnings: Vec::new(),
        })
    }

    fn aligned_prior(&self, rules: &Compiled) -> Result<Arena> {
        Ok(align::prior(rules.view(&self.prior), rules.view(&self.planned))?)
    }

    /// Whether the plan differs from the prior state only in what the rules call the same.
    fn changes_nothing(&self, rules: &Compiled) -> Result<bool> {
        Ok(is_equal(rules.view(&self.aligned_prior(rules)?), rules.view(&self.planned)))
    }

    /// Reads the resource, and adds what the rules hide to each value.
    async fn keep_hidden(&mut self, provider: &mut Provider<'_>) -> Result<()> {
        let rules = provider.rules;
        if !hidden::can_exist(rules.ruled()) {
            return Ok(());
        }
        let Some(remote) = read_remote(provider).await? else { return Ok(()) };
        let (prior, planned) = (Arc::clone(&self.prior), Arc::clone(&self.planned));
        let sides = |later| [&prior, later, &remote].map(|side| rules.view(side));
        let restored = hidden::restore(sides(&planned), Target::Plan)?;
        if let Some(path) = restored.at_risk {
            return Err(Stop::Refusal(Diagnostic::hidden_value_at_risk(&rules.type_name, &path)));
        }
        self.warnings
            .extend(restored.masked.map(|path| Diagnostic::masked_value_left_out(&rules.type_name, &path)));
        self.planned = or_unchanged(rules, &planned, restored.value);
        self.prior =
            or_unchanged(rules, &prior, hidden::restore(sides(&planned), Target::PriorOfUpdate)?.value);
        if let Some(config) = &self.config.clone() {
            let sides = [&prior, config, &remote].map(|side| rules.view(side));
            self.config = Some(or_unchanged(rules, config, hidden::restore(sides, Target::Config)?.value));
        }
        // SDKv2's Update would read the configured text of a document from this table, without the
        // hidden keys, and its entries for a list's elements may now be at other positions.
        if !Arc::ptr_eq(&planned, &self.planned) && has_overrides(&self.private) {
            let prior = Arc::new(self.aligned_prior(rules)?);
            let Some(plan) = plan_from(provider, &self.as_plan(rules, &prior)?, &prior).await? else {
                return Err(Stop::Refusal(Diagnostic::plan_failed(&rules.type_name)));
            };
            self.private = Arc::clone(&plan.reply.private);
        }
        Ok(())
    }

    /// If Plan avoided a replacement by hiding the removal of a `local` value, this hides the removal in
    /// Apply too, because the provider cannot make it in place.
    async fn avoid_forced_change(&mut self, provider: &mut Provider<'_>) -> Result<()> {
        let rules = provider.rules;
        if !failed::drops_local_value(rules.view(&self.prior), rules.view(&self.planned)) {
            return Ok(());
        }
        let prior = Arc::new(self.aligned_prior(rules)?);
        let question = self.as_plan(rules, &prior)?;
        let Some(plan) = plan_from(provider, &question, &prior).await?.filter(|plan| plan.replaces(rules))
        else {
            return Ok(());
        };
        self.prior = as_bare(provider, &question, &plan).await?.map_or(prior, |bare| bare.prior);
        Ok(())
    }

    /// The request that Terraform would make to plan this update from `prior`.
    fn as_plan(&self, rules: &Compiled, prior: &Value) -> Result<Question> {
        let proposal = |config: &Value| config::propose(rules.view(prior), rules.view(config)).map(Arc::new);
        Ok(Question {
            call: Call::Plan,
            prior: Some(Arc::clone(prior)),
            config: self.config.clone(),
            planned: self.config.as_ref().map(proposal).transpose()?,
            private: Arc::clone(&self.private),
        })
    }

    /// Keeps SDKv2's Update from reading another element's values, or phantom elements. Returns the
    /// prior state to send.
    fn for_sdkv2(&mut self, rules: &Compiled, prior: &Value) -> Result<Value> {
        let (before, planned) = (rules.view(prior), rules.view(&self.planned));
        if let Some(private) = reading_zero_at(&self.private, &shadow::keys(before, planned)) {
            self.private = private.into();
        }
        if !is_sdkv2(&self.private) || !phantoms::has_rule(rules.ruled()) {
            return Ok(Arc::clone(prior));
        }
        let sent = phantoms::prior_to_send(before, planned, &rules.bare)?;
        self.warnings
            .extend(sent.spared.iter().map(|path| Diagnostic::phantom_stays(&rules.type_name, path)));
        Ok(or_unchanged(rules, prior, sent.value))
    }
}

/// Reconciles the result with the plan, and warns of what departs from it.
fn after_success(provider: &Provider<'_>, planned: &Value, reply: Arc<Reply>) -> Result<Decision> {
    let (rules, input) = (provider.rules, provider.input);
    let Some(answered) = reply.sound_state()? else { return Ok(Decision::passing(reply)) };
    // Only the result of a create has the `id` that an `only` may ask for.
    let created =
        input.question.prior.is_none().then(|| rules.for_sides(&[planned, &answered])).transpose()?;
    let rules = created.as_ref().unwrap_or(rules);
    let prior = input.question.prior.as_ref().map(|prior| rules.view(prior));
    let config = rules.view(input.question.config.as_ref().unwrap_or(planned));
    let (before, planned) = (prior.unwrap_or(View::empty(rules.ruled(), Kind::Null)), rules.view(planned));
    let state = applied::state(before, config, planned, rules.view(&answered), reply.legacy)?;
    let result = rules.view(&state.value);
    // The prior state is needed to tell a lost write from the differences that SDKv2 results normally
    // have.
    let departures = match prior {
        _ if !reply.legacy || input.lacks_prior => violations(rules, planned, result)?,
        Some(prior) => lost::edits(prior, config, planned, result, &rules.bare)?,
        None => BTreeSet::new(),
    };
    let mut warnings = warn_of(rules, &state.withheld);
    warnings.extend(Diagnostic::differs_from_plan(&rules.type_name, &departures));
    Ok(Decision { state: Some(Arc::new(state.value)), warnings, ..Decision::passing(reply) })
}

/// The attributes that Terraform will refuse. Its own error names none inside a set.
fn violations(rules: &Compiled, planned: View<'_>, result: View<'_>) -> Result<BTreeSet<String>> {
    let check = setwise_reconcile::check(planned, result)?;
    let attributes = check.violations.iter().map(|found| check.trail.attribute(found.place, false));
    Ok(attributes.map(|attribute| within_schema(&rules.bare, &attribute)).collect())
}
