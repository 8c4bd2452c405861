//! Each call, from its bytes to its outcome.

use std::collections::BTreeSet;

use setwise_model::{Arena, Kind, View};
use setwise_reconcile::Carried;
use setwise_reconcile::lifecycle::{self as steps, is_equal};
use setwise_wire::msgpack;

use super::private::{is_sdks, reading_zero_at};
use super::warning::within_schema;
use super::{Answer, Lifecycle, Outcome, Request, Warning};
use crate::error::Public;
use crate::{Result, Value};

impl Lifecycle {
    pub(super) fn after_read(&self, request: &Request<'_>, answer: &Answer<'_>) -> Result<Outcome> {
        let (Some(prior), Some(remote)) = (self.read(request.prior)?, self.read(answer.state)?) else {
            return Ok(Outcome::default());
        };
        let state = steps::state_after_read(view(&prior), view(&remote), request.prior_is_stub).public()?;
        self.answering(&remote, &state)
    }

    pub(super) fn before_plan(&self, request: &Request<'_>) -> Result<Outcome> {
        let (Some(prior), Some(config), Some(proposed)) =
            (self.read(request.prior)?, self.read(request.config)?, self.read(request.planned)?)
        else {
            return Ok(Outcome::default());
        };
        let sent = steps::config_to_send(view(&prior), view(&config), is_sdks(request.private)).public()?;
        let configs = [view(&config), View::root(&sent.value, &self.ruled.shape)];
        let proposal = steps::proposal_to_send(view(&prior), configs, view(&proposed)).public()?;
        Ok(Outcome {
            config: replacing(&config, &sent.value)?,
            planned: replacing(&proposed, &proposal)?,
            warnings: self.withheld(&sent),
            ..Outcome::default()
        })
    }

    pub(super) fn after_plan(&self, request: &Request<'_>, answer: &Answer<'_>) -> Result<Outcome> {
        let (Some(prior), Some(config), Some(planned)) =
            (self.read(request.prior)?, self.read(request.config)?, self.read(answer.state)?)
        else {
            return Ok(Outcome::default());
        };
        let legacy = answer.legacy.then_some(&*self.bare.shape);
        let state = steps::planned_state(view(&prior), view(&config), view(&planned), legacy).public()?;
        self.answering(&planned, &state)
    }

    pub(super) fn before_apply(&self, request: &Request<'_>) -> Result<Outcome> {
        let (Some(prior), Some(planned)) = (self.read(request.prior)?, self.read(request.planned)?) else {
            return Ok(Outcome::default());
        };
        let private = reading_zero_at(request.private, &steps::shadowed_keys(view(&prior), view(&planned)));
        let mut outcome = Outcome { private, ..Outcome::default() };
        if let Some(config) = self.read(request.config)? {
            let sent =
                steps::config_to_send(view(&prior), view(&config), is_sdks(request.private)).public()?;
            outcome.config = replacing(&config, &sent.value)?;
        }
        Ok(outcome)
    }

    pub(super) fn after_apply(&self, request: &Request<'_>, answer: &Answer<'_>) -> Result<Outcome> {
        let (Some(planned), Some(applied)) = (self.read(request.planned)?, self.read(answer.state)?) else {
            return Ok(Outcome::default());
        };
        let (prior, config) = (self.read(request.prior)?, self.read(request.config)?);
        let before = prior.as_ref().map_or(View::empty(&self.ruled.shape, Kind::Null), view);
        let config = view(config.as_ref().unwrap_or(&planned));
        let state = steps::state_after_apply(before, config, view(&planned), view(&applied), answer.legacy)
            .public()?;
        let result = View::root(&state.value, &self.ruled.shape);
        // Only the prior state, null included, tells a lost write from SDKv2's habits.
        let departures = match &prior {
            _ if !answer.legacy || request.prior.is_missing() => self.violations(view(&planned), result)?,
            Some(_) => {
                steps::lost_edits(before, config, view(&planned), result, &self.bare.shape).public()?
            }
            None => BTreeSet::new(),
        };
        let mut outcome = self.answering(&applied, &state)?;
        outcome.warnings.extend(Warning::differs_from_plan(&self.type_name, &departures));
        Ok(outcome)
    }

    fn answering(&self, answered: &Value, state: &Carried) -> Result<Outcome> {
        Ok(Outcome {
            state: replacing(answered, &state.value)?,
            warnings: self.withheld(state),
            ..Outcome::default()
        })
    }

    fn withheld(&self, carried: &Carried) -> Vec<Warning> {
        carried
            .withheld
            .iter()
            .map(|place| Warning::withheld(&self.type_name, &self.bare.shape, place))
            .collect()
    }

    /// What Terraform will refuse. Its own error names no attribute inside a set.
    fn violations(&self, planned: View<'_>, result: View<'_>) -> Result<BTreeSet<String>> {
        let check = setwise_reconcile::check(planned, result).public()?;
        let attributes = check.violations.iter().map(|found| check.trail.attribute(found.place, false));
        Ok(attributes.map(|attribute| within_schema(&self.bare.shape, &attribute)).collect())
    }
}

pub(super) fn view(value: &Value) -> View<'_> {
    value.root().0
}

/// The bytes of `new`, unless Terraform could not tell it from `old`.
pub(super) fn replacing(old: &Value, new: &Arena) -> Result<Option<Vec<u8>>> {
    let new = View::root(new, &old.schema.shape);
    if is_equal(view(old), new) { Ok(None) } else { msgpack::write(new).map(Some).public() }
}
