//! `drop_phantoms`, on either side of Apply.

use setwise_model::View;
use setwise_reconcile::lifecycle::{PriorToSend, prior_to_send, state_after_failure};

use super::calls::{replacing, view};
use super::private::is_sdks;
use super::{Answer, Lifecycle, Outcome, Request, Warning};
use crate::error::Public;
use crate::{Result, Value};

impl Lifecycle {
    /// Adds to `outcome` the prior state with which Update reads no phantom.
    pub(super) fn dropping_phantoms(&self, request: &Request<'_>, mut outcome: Outcome) -> Result<Outcome> {
        let Some((prior, sent)) = self.prior_to_send(request)? else { return Ok(outcome) };
        outcome.prior = replacing(&prior, &sent.value)?;
        outcome.warnings.extend(sent.spared.iter().map(|path| Warning {
            summary: "A phantom element was not dropped".into(),
            detail: format!(
                "In {}, an element that leaves `{path}` differs only in its maps from one that stays. \
                 Without its phantom, the provider would have seen no change.",
                self.type_name
            ),
        }));
        Ok(outcome)
    }

    /// Keeps what [`Self::dropping_phantoms`] sent out of the state.
    pub(super) fn after_failed_apply(&self, request: &Request<'_>, answer: &Answer<'_>) -> Result<Outcome> {
        let Some((prior, sent)) = self.prior_to_send(request)? else { return Ok(Outcome::default()) };
        let Some(answered) = self.read(answer.state)? else { return Ok(Outcome::default()) };
        let sent = View::root(&sent.value, &self.ruled.shape);
        let state = state_after_failure(view(&prior), sent, view(&answered)).public()?;
        Ok(Outcome { state: replacing(&answered, &state)?, ..Outcome::default() })
    }

    /// With the true prior state. `None` unless the rule holds and this is an update by SDKv2.
    fn prior_to_send(&self, request: &Request<'_>) -> Result<Option<(Value, PriorToSend)>> {
        if !self.ruled.shape.any(&|shape| shape.flags.drops_phantoms) || !is_sdks(request.private) {
            return Ok(None);
        }
        let (Some(prior), Some(planned)) = (self.read(request.prior)?, self.read(request.planned)?) else {
            return Ok(None);
        };
        let sent = prior_to_send(view(&prior), view(&planned), &self.bare.shape).public()?;
        Ok(Some((prior, sent)))
    }
}
