//! A resource in an API, and a provider for it that has no faults of its own.

use serde_json::{Value as Json, json};
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Next, Outcome, Request};
use setwise::{Schema, Step};

use crate::support::{block, rules, wire};

#[derive(Clone, Default)]
pub struct World {
    pub rules: Json,
    /// What the provider's Read returns.
    pub api: Json,
    /// The attributes that its Plan always lists in `requires_replace`.
    pub forcing: &'static [&'static str],
    pub legacy: bool,
    /// The entries of the table in SDKv2's private data.
    pub overrides: &'static str,
    /// The attribute that its Plan refuses to change.
    pub immutable: Option<&'static str>,
    /// The call that fails, and the state that it answers with.
    pub failing: Option<(Call, Json)>,
}

pub struct Sent {
    pub call: Call,
    pub prior: Json,
    pub config: Json,
    pub planned: Json,
    pub private: String,
}

pub struct Finished {
    pub sent: Vec<Sent>,
    pub outcome: Outcome,
    /// The state that Terraform gets.
    pub state: Json,
}

impl World {
    pub fn plan(&self, prior: &Json, config: &Json) -> Finished {
        self.run(Call::Plan, [prior, config, &proposal(prior, config)], true)
    }

    pub fn final_plan(&self, prior: &Json, config: &Json) -> Finished {
        self.run(Call::Plan, [prior, config, &proposal(prior, config)], false)
    }

    pub fn apply(&self, prior: &Json, config: &Json) -> Finished {
        let planned = Self { failing: None, ..self.clone() }.final_plan(prior, config).state;
        self.run(Call::Apply, [prior, config, if planned.is_null() { config } else { &planned }], false)
    }

    pub fn refresh(&self, prior: &Json) -> Json {
        self.run(Call::Read, [prior, &Json::Null, &Json::Null], false).state
    }

    /// What Terraform makes of a plan.
    pub fn action(&self, prior: &Json, plan: &Finished) -> &'static str {
        let is_forced = self.forcing.iter().any(|&name| plan.state[name] != plain(prior)[name]);
        match &plan.outcome {
            Outcome { error: Some(_), .. } => "error",
            Outcome { clears_requires_replace: false, .. } if is_forced => "replace",
            _ if plan.state == plain(prior) => "no-op",
            _ => "update",
        }
    }

    fn run(&self, call: Call, values: [&Json; 3], is_first_plan: bool) -> Finished {
        let lifecycle = Lifecycle::new(block(), "acme_thing", &rules(self.rules.clone())).unwrap();
        let (bytes, table) = (values.map(wire), format!(r#"{{"_new_extra_shim":{{{}}}}}"#, self.overrides));
        let mut request = Request::new(call);
        [request.prior, request.config, request.planned] =
            bytes.each_ref().map(|bytes| Encoded::msgpack(bytes));
        (request.private, request.is_first_plan) =
            (if self.legacy { table.as_bytes() } else { b"" }, is_first_plan);
        let paths: Vec<_> = self.forcing.iter().map(|&name| vec![Step::Field(name.into())]).collect();
        let (mut sent, mut states, mut next) = (Vec::new(), Vec::<Json>::new(), lifecycle.begin(&request));
        loop {
            let exchange = match next {
                Next::Send(exchange) => exchange,
                Next::Done(outcome) => {
                    let own = outcome.answer.map_or(Json::Null, |answer| plain(&states[answer]));
                    return Finished { sent, state: outcome.state.as_deref().map_or(own, decoded), outcome };
                }
            };
            let outgoing = exchange.outgoing();
            let [prior, config, planned] =
                [(&outgoing.prior, 0), (&outgoing.config, 1), (&outgoing.planned, 2)]
                    .map(|(new, old)| decoded(new.as_ref().unwrap_or(&bytes[old])));
            let failure = self.failing.as_ref().filter(|(call, _)| *call == outgoing.call);
            states.push(match outgoing.call {
                _ if let Some((_, state)) = failure => state.clone(),
                Call::Plan => proposal(&prior, &config),
                Call::Apply => planned.clone(),
                Call::Read | Call::Validate => self.api.clone(),
            });
            let is_refused =
                self.immutable.is_some_and(|name| outgoing.call == Call::Plan && prior[name] != config[name]);
            let private =
                String::from_utf8_lossy(outgoing.private.as_deref().unwrap_or(request.private)).into();
            sent.push(Sent { call: outgoing.call, prior, config, planned, private });
            let state = wire(states.last().unwrap());
            let mut answer = Answer::new(Encoded::msgpack(&state));
            (answer.legacy, answer.failed, answer.private) =
                (self.legacy, failure.is_some() || is_refused, b"planned anew");
            answer.requires_replace = &paths;
            next = exchange.resume(&answer);
        }
    }
}

impl Finished {
    pub fn calls(&self) -> Vec<Call> {
        self.sent.iter().map(|sent| sent.call).collect()
    }

    /// The Apply that the provider got.
    #[track_caller]
    pub fn update(&self) -> &Sent {
        self.sent.iter().find(|sent| sent.call == Call::Apply).expect("the provider got no update")
    }
}

/// The plan of a provider that keeps every computed value, and leaves those of new elements null.
fn proposal(prior: &Json, config: &Json) -> Json {
    let mut planned = plain(config);
    for name in ["list", "set"] {
        let earlier = prior[name].as_array().cloned().unwrap_or_default();
        for (position, element) in planned[name].as_array_mut().into_iter().flatten().enumerate() {
            let same = earlier.iter().find(|other| other["name"] == element["name"]);
            let origin = if name == "list" { earlier.get(position) } else { same };
            origin
                .iter()
                .filter(|origin| !origin["id"].is_null())
                .for_each(|origin| element["id"] = origin["id"].clone());
        }
    }
    plain(&planned)
}

fn decoded(bytes: &[u8]) -> Json {
    fn tidy(value: &mut Json) {
        value.as_array_mut().into_iter().flatten().for_each(tidy);
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|_, field| !field.is_null() && *field != json!([]));
            fields.values_mut().for_each(tidy);
        }
    }
    let text = Schema::from_json(block()).unwrap().read_msgpack(bytes).unwrap().to_json();
    let mut value: Json = serde_json::from_str(&text).unwrap();
    tidy(&mut value);
    value
        .get_mut("set")
        .and_then(Json::as_array_mut)
        .into_iter()
        .for_each(|set| set.sort_by_key(|element| element["name"].to_string()));
    value
}

/// Without its null attributes, and with its set sorted by name.
pub fn plain(value: &Json) -> Json {
    decoded(&wire(value))
}
