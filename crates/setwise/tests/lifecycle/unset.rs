//! `computed`, `unknown`, `only` and defaults inside a set, around a provider that is a closure.

use serde_json::{Value as Json, json};
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Next, Request};
use setwise::{Schema, Step};

use crate::support::{rules, unknown};

struct Resource {
    schema: Schema,
    lifecycle: Lifecycle,
    is_sdk: bool,
}

/// A request's prior state, configuration and planned state.
type Values = [Json; 3];

impl Resource {
    fn new(is_sdk: bool, list: Json) -> Self {
        let [optional, either] =
            [false, true].map(|computed| json!({"type": "string", "optional": true, "computed": computed}));
        let member = json!({"attributes": {"name": {"type": "string", "required": true}, "mode": either, "wait": either}});
        let block = json!({
            "attributes": {
                "id": {"type": "string", "optional": is_sdk, "computed": true},
                "name": optional, "note": optional, "catalog": optional, "zone": either,
            },
            "block_types": {"member": {"nesting_mode": "set", "block": member}},
        });
        let lifecycle = Lifecycle::new(block.to_string(), "acme_thing", &rules(list)).unwrap();
        Self { schema: Schema::from_json(block.to_string()).unwrap(), lifecycle, is_sdk }
    }

    /// The state that Terraform gets, and whether the resource is replaced. `catalog` forces that.
    fn call(
        &self,
        call: Call,
        values: Values,
        mut provider: impl FnMut(Call, Values) -> Json,
    ) -> (Json, bool) {
        let wire = |value: &Json| self.schema.read_json(value.to_string()).unwrap().to_msgpack().unwrap();
        let read = |bytes: &[u8]| {
            serde_json::from_str::<Json>(&self.schema.read_msgpack(bytes).unwrap().to_json()).unwrap()
        };
        let (bytes, mut request) = (values.each_ref().map(wire), Request::new(call));
        [request.prior, request.config, request.planned] =
            bytes.each_ref().map(|bytes| Encoded::msgpack(bytes));
        request.is_first_plan = call == Call::Plan;
        let (forcing, mut answers) = ([vec![Step::Field("catalog".into())]], Vec::new());
        let mut next = self.lifecycle.begin(&request);
        loop {
            let exchange = match next {
                Next::Send(exchange) => exchange,
                Next::Done(outcome) => {
                    assert_eq!((&outcome.error, &outcome.warnings[..]), (&None, &[][..]));
                    let state =
                        read(outcome.state.as_ref().unwrap_or_else(|| &answers[outcome.answer.unwrap()]));
                    let replaces =
                        state["catalog"] != values[0]["catalog"] && !outcome.clears_requires_replace;
                    return (state, replaces);
                }
            };
            let sent = exchange.outgoing();
            let sides = [&sent.prior, &sent.config, &sent.planned];
            assert!(
                sent.call == call || sent.prior.is_some(),
                "a new request needs a prior state, if only null"
            );
            let asked = [0, 1, 2].map(|side| match sides[side] {
                Some(bytes) => read(bytes),
                None if sent.call == call => read(&bytes[side]),
                None => Json::Null,
            });
            answers.push(wire(&provider(sent.call, asked)));
            let mut answer = Answer::new(Encoded::msgpack(&answers[answers.len() - 1]));
            (answer.legacy, answer.requires_replace) = (self.is_sdk, &forcing);
            next = exchange.resume(&answer);
        }
    }

    /// A plan of `config`, which Terraform has proposed as it is.
    fn plan(&self, prior: &Json, config: Json, provider: impl Fn(Values) -> Json) -> (Json, bool) {
        self.call(Call::Plan, [prior.clone(), config.clone(), config], |_, values| provider(values))
    }

    fn read(&self, prior: Json, remote: &Json) -> Json {
        self.call(Call::Read, [prior, Json::Null, Json::Null], |_, _| remote.clone()).0
    }
}

fn with(mut value: Json, name: &str, part: Json) -> Json {
    value[name] = part;
    value
}

fn as_proposed([_, _, proposed]: Values) -> Json {
    proposed
}

#[test]
fn computed_ends_the_replacement_of_an_sdk_resource_and_no_other_change() {
    let resource = Resource::new(true, json!([{"path": "catalog", "computed": true}]));
    let prior = json!({"name": "a", "catalog": "derived"});
    let planned = |config| {
        let (state, replaces) = resource.plan(&prior, config, as_proposed);
        (state["name"].clone(), state["catalog"].clone(), replaces)
    };
    assert_eq!(planned(json!({"name": "a"})), (json!("a"), json!("derived"), false));
    assert_eq!(planned(json!({"name": "b"})), (json!("b"), json!("derived"), false));
    assert_eq!(planned(json!({"name": "a", "catalog": "own"})), (json!("a"), json!("own"), true));
    assert_eq!(resource.read(prior.clone(), &json!({"catalog": "other"}))["catalog"], "other");
}

#[test]
fn computed_plans_nothing_by_itself_for_a_value_that_the_framework_always_forgets() {
    let resource = Resource::new(false, json!([{"path": "zone", "computed": true}]));
    let forgetful = |[_, _, proposed]: Values| with(proposed, "zone", unknown());
    let prior = json!({"name": "a"});
    assert_eq!(resource.plan(&prior, json!({"name": "a"}), forgetful).0["zone"], Json::Null);
    assert_eq!(resource.plan(&prior, json!({"name": "b"}), forgetful).0["zone"], unknown());
}

#[test]
fn outside_the_sdk_a_value_that_terraform_would_refuse_stays_out_of_the_state_and_in_the_api() {
    let resource = Resource::new(false, json!([{"path": "catalog", "computed": true}]));
    let (prior, remote) = (json!({"name": "a"}), json!({"name": "a", "catalog": "derived"}));
    assert_eq!(resource.read(prior.clone(), &remote)["catalog"], Json::Null);
    assert_eq!(resource.read(json!({"catalog": "own"}), &remote)["catalog"], "derived", "drift");

    let (renamed, mut written) = (json!({"name": "b"}), Json::Null);
    let (state, _) =
        resource.call(Call::Apply, [prior.clone(), renamed.clone(), renamed], |call, [_, _, planned]| {
            written = if call == Call::Read { remote.clone() } else { planned };
            written.clone()
        });
    assert_eq!(
        (&written["name"], &written["catalog"], &state["catalog"]),
        (&json!("b"), &json!("derived"), &Json::Null)
    );

    let provider = |call, values| if call == Call::Read { remote.clone() } else { as_proposed(values) };
    assert!(!resource.call(Call::Plan, [prior, remote.clone(), remote.clone()], provider).1, "written out");
}

#[test]
fn terraform_gets_an_unknown_and_the_provider_its_own_forecast() {
    let resource = Resource::new(false, json!([{"path": "zone", "unknown": true}]));
    let forecast = |[_, config, proposed]: Values| match config["zone"] {
        Json::Null => with(proposed, "zone", json!("guess")),
        _ => proposed,
    };
    for prior in [Json::Null, json!({"name": "a", "zone": "guess"})] {
        let config = json!({"name": "b"});
        let (planned, _) = resource.plan(&prior, config.clone(), forecast);
        assert_eq!(planned["zone"], unknown());
        let (state, _) =
            resource.call(Call::Apply, [prior.clone(), config, planned], |call, values| match call {
                Call::Plan => forecast(values),
                _ => {
                    assert_eq!(values[2]["zone"], "guess");
                    with(as_proposed(values), "zone", json!("actual"))
                }
            });
        assert_eq!(state["zone"], "actual");
        assert_eq!(resource.plan(&prior, json!({"zone": "own"}), forecast).0["zone"], "own");
    }
    assert_eq!(
        resource.plan(&json!({"name": "a", "zone": "guess"}), json!({"name": "a"}), forecast).0["zone"],
        "guess"
    );
}

#[test]
fn a_create_whose_name_is_unknown_plans_what_any_final_plan_agrees_with() {
    let resource = Resource::new(false, json!([{"only": {"name": "a"}, "path": "zone", "unknown": true}]));
    let zone = |name: Json| {
        resource
            .plan(&Json::Null, json!({"name": name}), |values| {
                with(as_proposed(values), "zone", json!("guess"))
            })
            .0["zone"]
            .take()
    };
    assert_eq!([json!("a"), unknown(), json!("b")].map(zone), [unknown(), unknown(), json!("guess")]);
}

#[test]
fn only_goes_by_the_values_that_the_state_will_have() {
    let resource = Resource::new(true, json!([{"only": {"id": "r-1"}, "path": "note", "mask": ""}]));
    let config = json!({"note": "kept"});
    let created = |id: &str| {
        let values = [Json::Null, config.clone(), with(config.clone(), "id", unknown())];
        resource.call(Call::Apply, values, |_, _| json!({"id": id, "note": ""})).0["note"].take()
    };
    assert_eq!([created("r-1"), created("r-2")], ["kept", ""]);
    let read = |id: &str| {
        resource.read(json!({"id": "r-1", "note": "kept"}), &json!({"id": id, "note": ""}))["note"].take()
    };
    assert_eq!([read("r-1"), read("r-2")], ["kept", ""]);
}

/// As the framework plans: an element that is not in the configuration gets every default, and any change
/// makes the id unknown.
fn with_defaults([prior, config, mut plan]: Values) -> Json {
    for member in plan["member"].as_array_mut().unwrap() {
        let is_found = config["member"].as_array().unwrap().contains(member);
        for (name, default) in [("mode", "off"), ("wait", "30")] {
            if !is_found || member[name].is_null() {
                member[name] = default.into();
            }
        }
    }
    if plan == prior { plan } else { with(plan, "id", unknown()) }
}

#[test]
fn a_key_keeps_configured_values_from_their_defaults() {
    let member = |name: &str, mode: &str, wait: &str| json!({"name": name, "mode": mode, "wait": wait});
    let prior = json!({"id": "1", "member": [member("a", "on", "30"), member("b", "off", "60")]});
    let plan = |list: Json, first: Json| {
        let config = json!({"member": [{"name": "b", "wait": "60"}, first]});
        let (state, _) = Resource::new(false, list).call(
            Call::Plan,
            [prior.clone(), config, prior.clone()],
            |_, values| with_defaults(values),
        );
        (state["id"].clone(), state["member"].clone())
    };
    let key = || json!([{"path": "member", "key": "name"}]);
    let configured = || json!({"name": "a", "mode": "on"});
    let reset = json!([member("a", "off", "30"), member("b", "off", "30")]);
    assert_eq!(plan(json!([{"path": "note", "local": true}]), configured()), (unknown(), reset), "the fault");
    assert_eq!(plan(key(), configured()), (json!("1"), prior["member"].clone()));
    let returned = json!([member("a", "off", "30"), member("b", "off", "60")]);
    assert_eq!(plan(key(), json!({"name": "a"})), (unknown(), returned));
}

#[test]
fn a_key_keeps_an_element_that_terraform_did_not_recognise() {
    let prior = json!({"id": "1", "member": [{"name": "a", "mode": "on", "wait": "from the API"}]});
    let config = json!({"member": [{"name": "a", "mode": "on"}]});
    let resource = Resource::new(false, json!([{"path": "member", "key": "name"}]));
    let (state, _) = resource.plan(&prior, with(config, "id", json!("1")), as_proposed);
    assert_eq!(state["member"], prior["member"]);
}

#[test]
fn a_forecast_that_was_unknown_stays_so_in_each_element() {
    let resource = Resource::new(true, json!([{"path": "member.mode", "unknown": true}]));
    let member = |name: &str, mode: Json| json!({"name": name, "mode": mode, "wait": unknown()});
    let forecast = json!({"member": [member("b", unknown()), member("a", json!("guess"))]});
    let config = json!({"member": [{"name": "a"}, {"name": "b"}]});
    let planned = json!({"member": [member("a", unknown()), member("b", unknown())]});
    let mut sent = Json::Null;
    resource.call(Call::Apply, [Json::Null, config.clone(), planned], |call, [_, _, planned]| {
        sent = planned;
        if call == Call::Plan { forecast.clone() } else { config.clone() }
    });
    assert_eq!(sent["member"], json!([member("a", json!("guess")), member("b", unknown())]));
}
