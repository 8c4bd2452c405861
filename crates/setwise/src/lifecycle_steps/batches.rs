//! One call as several smaller ones, under `independent` and `read_ignores_prior`.

use setwise_model::{Arena, Shape, View};
use setwise_reconcile::lifecycle::{Batches, Sides, unread};
use setwise_rules::Setting;
use setwise_wire::msgpack;

use super::{Call, Encoded, Lifecycle, Outcome, Request};
use crate::Value;

/// The calls to make in place of one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Split {
    /// For each call, the fields to replace in the request.
    pub batches: Vec<Outcome>,
    /// The positions of the rules that ask for it.
    pub rules: Vec<usize>,
}

impl Lifecycle {
    /// Cheaper calls for a request that already has the changes of [`Self::before`], if rules allow any.
    ///
    /// Make them in turn. If none fails, and their answers are equal in all but the state, hand the
    /// states to [`Self::join`]. Otherwise forget them, and send the request whole.
    pub fn split(&self, request: &Request<'_>) -> Option<Split> {
        let values = self.values_to_split(request)?;
        let bytes = |value: Option<Arena>| {
            value.map(|value| msgpack::write(View::root(&value, &self.ruled.shape))).transpose().ok()
        };
        if request.call == Call::Read {
            let unread = unread(views(&values).prior?)?;
            let batch = Outcome { prior: bytes(Some(unread.prior().ok()?))?, ..Outcome::default() };
            let rules =
                self.rules_at(unread.shapes(), |setting| matches!(setting, Setting::ReadIgnoresPrior(true)));
            return Some(Split { batches: vec![batch], rules });
        }
        let cut = Batches::of(views(&values))?;
        let batch = |number: usize| {
            let Sides { prior, proposed, config } = cut.request(number).ok()?;
            Some(Outcome {
                prior: bytes(prior)?,
                planned: bytes(proposed)?,
                config: bytes(config)?,
                ..Outcome::default()
            })
        };
        let rules = self.rules_at(cut.shapes(), |setting| matches!(setting, Setting::Independent(true)));
        Some(Split { batches: (0..cut.count()).map(batch).collect::<Option<_>>()?, rules })
    }

    /// What to change in the first batch's answer to make it the answer to `request`, which then goes
    /// to [`Self::after`]. `None` if the states do not add up, and the request must be sent whole.
    pub fn join(&self, request: &Request<'_>, states: &[Encoded<'_>]) -> Option<Outcome> {
        if request.call == Call::Validate {
            return Some(Outcome::default());
        }
        let values = self.values_to_split(request)?;
        let states = states.iter().map(|&state| self.read(state).ok()).collect::<Option<Vec<_>>>()?;
        if let (Call::Read, [state]) = (request.call, &states[..]) {
            let unread = unread(views(&values).prior?)?;
            // A null state is a deleted object.
            return state
                .as_ref()
                .is_none_or(|state| unread.is_filled_in(state.root().0))
                .then(Outcome::default);
        }
        let plans = states.iter().map(|state| Some(state.as_ref()?.root().0)).collect::<Option<Vec<_>>>()?;
        let joined = Batches::of(views(&values))?.join(&plans).ok()??;
        Some(Outcome {
            state: Some(msgpack::write(View::root(&joined, &self.ruled.shape)).ok()?),
            ..Outcome::default()
        })
    }

    fn values_to_split(&self, request: &Request<'_>) -> Option<Sides<Value>> {
        let has_rule = |shape: &Shape| match request.call {
            Call::Read => shape.flags.read_ignores_prior,
            Call::Validate | Call::Plan => shape.flags.independent,
            Call::Apply => false,
        };
        if !self.ruled.shape.any(&has_rule) {
            return None;
        }
        let [prior, proposed, config] =
            [request.prior, request.planned, request.config].map(|value| self.read(value).ok());
        let values = Sides { prior: prior?, proposed: proposed?, config: config? };
        (request.call != Call::Plan || values.proposed.is_some()).then_some(values)
    }

    fn rules_at<'a>(&self, sets: impl Iterator<Item = &'a Shape>, is_it: fn(&Setting) -> bool) -> Vec<usize> {
        let named = sets.flat_map(|set| set.rules().named_by.iter().copied());
        named.filter(|&rule| self.rules.rules[rule].settings.iter().any(is_it)).collect()
    }
}

fn views(values: &Sides<Value>) -> Sides<View<'_>> {
    let [prior, proposed, config] = [&values.prior, &values.proposed, &values.config]
        .map(|value| value.as_ref().map(|value| value.root().0));
    Sides { prior, proposed, config }
}
