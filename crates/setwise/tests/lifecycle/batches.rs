//! How a call is split and joined. `go/setwise6` tries it around a real framework server.

use serde_json::{Value as Json, json};
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Next, Request};
use setwise::{Rule, Rules, Schema};

fn block(limits: Json) -> String {
    let mut set = json!({"nesting_mode": "set", "block": {"attributes": {
        "name": {"type": "string", "required": true},
        "port": {"type": "number", "optional": true},
    }}});
    set.as_object_mut().unwrap().extend(limits.as_object().unwrap().clone());
    let texts = json!({"type": ["set", "string"], "optional": true});
    let spec = json!({"nesting_mode": "list", "block": {"block_types": {"rule": set}}});
    json!({"attributes": {"hosts": texts, "other": texts}, "block_types": {"spec": spec}}).to_string()
}

fn lifecycle(limits: Json) -> Lifecycle {
    let rules = Rules::new().with(Rule::at("spec.rule").independent()).with(Rule::at("hosts").independent());
    Lifecycle::new(block(limits), "acme_firewall", &rules).unwrap()
}

fn texts(count: usize) -> Json {
    (0..count).map(|index| format!("{index:03}")).collect()
}

fn resource(rules: usize) -> Json {
    let rules: Json =
        texts(rules).as_array().unwrap().iter().map(|name| json!({"name": name, "port": 1})).collect();
    json!({"hosts": null, "other": null, "spec": [{"rule": rules}]})
}

fn wire(value: &Json) -> Vec<u8> {
    Schema::from_json(block(json!({}))).unwrap().read_json(value.to_string()).unwrap().to_msgpack().unwrap()
}

/// With its sets sorted.
fn plain(bytes: &[u8]) -> Json {
    let mut value: Json =
        Schema::from_json(block(json!({}))).unwrap().read_msgpack(bytes).unwrap().to_serde().unwrap();
    for set in ["/hosts", "/spec/0/rule"] {
        value
            .pointer_mut(set)
            .and_then(Json::as_array_mut)
            .into_iter()
            .for_each(|set| set.sort_by_key(Json::to_string));
    }
    value
}

fn validated(limits: Json, config: &Json) -> Option<Vec<Json>> {
    let (mut request, config) = (Request::new(Call::Validate), wire(config));
    request.config = Encoded::msgpack(&config);
    let (mut batches, mut next) = (Vec::new(), lifecycle(limits).begin(&request));
    while let Next::Send(exchange) = next {
        batches.push(plain(exchange.outgoing().config.as_ref()?));
        next = exchange.resume(&agreeing(b""));
    }
    Some(batches)
}

fn agreeing(state: &[u8]) -> Answer<'_> {
    let mut answer = Answer::new(Encoded::msgpack(state));
    answer.same_as_last = true;
    answer
}

/// Has `provider` plan each batch from its number and its proposal. `None` if the whole is sent after all.
fn planned(prior: &Json, config: &Json, provider: impl Fn(usize, &mut Json)) -> Option<Json> {
    let (lifecycle, [prior, config]) = (lifecycle(json!({})), [prior, config].map(wire));
    let mut request = Request::new(Call::Plan);
    [request.prior, request.config, request.planned] =
        [&prior, &config, &config].map(|bytes| Encoded::msgpack(bytes));
    let (mut number, mut next) = (0, lifecycle.begin(&request));
    loop {
        let exchange = match next {
            Next::Send(exchange) => exchange,
            Next::Done(outcome) => return Some(plain(&outcome.state.unwrap())),
        };
        let batch = exchange.outgoing();
        let (before, mut plan) = (plain(batch.prior.as_ref()?), plain(batch.planned.as_ref()?));
        assert_eq!(before == plan, prior == config, "a change must show in every batch");
        provider(number, &mut plan);
        (number, next) = (number + 1, exchange.resume(&agreeing(&wire(&plan))));
    }
}

#[test]
fn every_element_of_each_set_is_in_a_small_valid_batch() {
    let mut config = resource(100);
    config["hosts"] = texts(40);
    let batches = validated(json!({"min_items": 3, "max_items": 100}), &config).unwrap();
    for (set, sizes) in [("/spec/0/rule", 3..=11), ("/hosts", 1..=9)] {
        let sets = batches.iter().map(|batch| batch.pointer(set).unwrap().as_array().unwrap());
        assert!(sets.clone().all(|set| sizes.contains(&set.len())), "{set}");
        let mut seen: Vec<Json> = sets.flatten().cloned().collect();
        seen.sort_by_key(Json::to_string);
        seen.dedup();
        assert_eq!(&Json::Array(seen), config.pointer(set).unwrap());
    }
}

#[test]
fn a_set_is_sent_whole_unless_batches_are_safe_and_cheaper() {
    let with = |name: &str, value: Json| {
        let mut config = resource(100);
        config[name] = value;
        config
    };
    let cases = [
        ("small", json!({}), resource(32)),
        ("too many", json!({"max_items": 99}), resource(100)),
        ("too few", json!({"min_items": 101}), resource(100)),
        ("unknown", json!({}), with("spec", json!([{"rule": {"$unknown": true}}]))),
        (
            "in one of several blocks",
            json!({}),
            with("spec", json!([resource(100)["spec"][0], {"rule": []}])),
        ),
        ("outweighed by the rest", json!({}), with("other", texts(200))),
    ];
    for (case, limits, config) in cases {
        assert_eq!(validated(limits, &config), None, "{case}");
    }
}

#[test]
fn plans_that_agree_are_joined() {
    let mut edited = resource(100);
    edited["spec"][0]["rule"][70]["port"] = json!(2);
    for config in [resource(100), edited, resource(101), resource(99)] {
        assert_eq!(planned(&resource(100), &config, |_, _| {}), Some(config));
    }
}

#[test]
fn plans_that_show_a_dependence_are_not() {
    type Provider = fn(&mut Json);
    let cases: [(&str, Provider); 5] = [
        ("the rest differs", |plan| plan["other"] = texts(1)),
        ("an element is missing", |plan| _ = plan["spec"][0]["rule"].as_array_mut().unwrap().pop()),
        ("the set is unknown", |plan| plan["spec"][0]["rule"] = json!({"$unknown": true})),
        ("the shared element differs", |plan| {
            plan["spec"][0]["rule"].as_array_mut().unwrap().last_mut().unwrap()["port"] = json!(2);
        }),
        ("two elements become one", |plan| plan["spec"][0]["rule"][0]["name"] = json!("099")),
    ];
    for (case, provider) in cases {
        let in_one_batch = |batch: usize, plan: &mut Json| _ = (batch == 2).then(|| provider(plan));
        assert_eq!(planned(&resource(100), &resource(101), in_one_batch), None, "{case}");
    }
    let one_default = |batch: usize, plan: &mut Json| {
        _ = (batch == 2).then(|| plan["spec"][0]["rule"][5]["port"] = json!(2))
    };
    assert_eq!(planned(&resource(100), &resource(100), one_default), None, "only one batch changes");
}
