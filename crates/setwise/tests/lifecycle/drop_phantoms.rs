//! The prior state that SDKv2's Update is handed under `drop_phantoms`.

use serde_json::{Value as Json, json};
use setwise::lifecycle::{Answer, Call, Diagnostic, Encoded, Lifecycle, Next, Outcome, Request};
use setwise::{Rule, Rules, Schema};

const SDK_PRIVATE: &str = r#"{"_new_extra_shim":{}}"#;

fn block() -> String {
    let labels = json!({"type": ["map", "string"], "optional": true});
    let selector = json!({"nesting_mode": "set", "block": {"attributes": {"labels": labels}}});
    let metric = json!({"nesting_mode": "set", "block": {"block_types": {"selector": selector}, "attributes": {
        "name": {"type": "string", "required": true},
        "zone": {"type": "string", "optional": true, "computed": true},
        "id": {"type": "string", "computed": true},
        "labels": labels,
    }}});
    let spec = json!({"nesting_mode": "list", "block": {"block_types": {"metric": metric, "other": metric}}});
    json!({"attributes": {"tags": labels}, "block_types": {"spec": spec}}).to_string()
}

fn lifecycle(path: &str) -> setwise::Result<Lifecycle> {
    Lifecycle::new(block(), "acme_scaler", &Rules::new().with(Rule::at(path).drop_phantoms()))
}

/// The set without the rule loses its element too.
fn resource(metrics: &Json, is_prior: bool) -> String {
    let other = if is_prior { json!([{"name": "o", "labels": {"k": "v"}}]) } else { json!([]) };
    json!({"tags": {"k": "v"}, "spec": [{"metric": metrics, "other": other}]}).to_string()
}

fn apply(prior: &Json, planned: &Json, private: &str, failed_with: Option<&Json>) -> Changes {
    let (prior, planned) = (resource(prior, true), resource(planned, false));
    let mut request = Request::new(Call::Apply);
    (request.prior, request.planned) = (Encoded::json(prior.as_bytes()), Encoded::json(planned.as_bytes()));
    request.private = private.as_bytes();
    let Next::Send(exchange) = lifecycle("spec.metric").unwrap().begin(&request) else { panic!("not sent") };
    let prior = exchange.outgoing().prior.clone();
    let state = failed_with.map(|state| resource(state, true)).unwrap_or_default();
    let mut answer = Answer::new(Encoded::json(state.as_bytes()));
    answer.failed = failed_with.is_some();
    let Next::Done(Outcome { state, warnings, .. }) = exchange.resume(&answer) else { panic!("sent twice") };
    Changes { prior, state, warnings }
}

#[derive(Debug, Default, PartialEq)]
struct Changes {
    prior: Option<Vec<u8>>,
    state: Option<Vec<u8>>,
    warnings: Vec<Diagnostic>,
}

#[track_caller]
fn expect(bytes: Option<Vec<u8>>, metrics: Option<&Json>, case: &str) {
    let schema = Schema::from_json(block()).unwrap();
    assert_eq!(
        bytes.map(|bytes| schema.read_msgpack(&bytes).unwrap().to_json()),
        metrics.map(|metrics| schema.read_json(resource(metrics, true)).unwrap().to_json()),
        "{case}"
    );
}

fn labelled(name: &str, value: &str) -> Json {
    json!({"name": name, "labels": {"k": value}})
}

#[test]
fn only_the_elements_that_leave_lose_their_maps() {
    let (a, b, unknown) = (labelled("a", "1"), labelled("b", "1"), json!({"$unknown": true}));
    let cases = [
        ("removed", json!([a, b]), json!([a]), Some(json!([a, {"name": "b"}]))),
        ("all removed", json!([a]), json!([]), Some(json!([{"name": "a"}]))),
        ("edited", json!([a, b]), json!([a, labelled("b", "2")]), Some(json!([a, {"name": "b"}]))),
        (
            "a map further down",
            json!([{"name": "a", "id": "7", "selector": [{"labels": {"k": "v"}}]}]),
            json!([]),
            Some(json!([{"name": "a", "id": "7", "selector": [{}]}])),
        ),
        ("added", json!([a]), json!([a, b]), None),
        ("removed, with no map", json!([a, {"name": "b"}]), json!([a]), None),
        (
            "the same to the SDK",
            json!([{"name": "a", "id": "7", "zone": "", "labels": {"k": "1"}}]),
            json!([{"name": "a", "id": unknown, "zone": unknown, "labels": {"k": "1"}}, b]),
            None,
        ),
    ];
    for (case, prior, planned, sent) in cases {
        expect(apply(&prior, &planned, SDK_PRIVATE, None).prior, sent.as_ref(), case);
    }
}

#[test]
fn the_removal_of_a_map_is_still_a_change() {
    let (a, b) = (labelled("a", "1"), labelled("b", "1"));
    let planned = json!([a, {"name": "b", "zone": {"$unknown": true}}]);
    expect(apply(&json!([a, b]), &planned, SDK_PRIVATE, None).prior, Some(&json!([a])), "edited");

    let outcome = apply(&json!([{"name": "b"}, b]), &json!([{"name": "b"}]), SDK_PRIVATE, None);
    assert_eq!(outcome.prior, None);
    assert!(outcome.warnings[0].detail.contains("`spec.metric`"), "{outcome:?}");
}

#[test]
fn the_framework_gets_the_true_prior_state() {
    assert_eq!(apply(&json!([labelled("a", "1")]), &json!([]), "", None), Changes::default());
}

#[test]
fn a_failed_update_stores_no_emptied_map() {
    let (prior, planned) = (json!([labelled("a", "1"), labelled("b", "1")]), json!([labelled("a", "1")]));
    let as_sent = json!([labelled("a", "1"), {"name": "b", "labels": {}}]);
    expect(apply(&prior, &planned, SDK_PRIVATE, Some(&as_sent)).state, Some(&prior), "nothing was written");
    expect(apply(&prior, &planned, SDK_PRIVATE, Some(&planned)).state, None, "the set was written");
}

#[test]
fn the_rule_is_for_an_outermost_set_of_blocks() {
    for (path, cause) in [("spec", "applies to a set"), ("spec.metric.selector", "name the outermost")] {
        let error = lifecycle(path).unwrap_err().to_string();
        assert!(error.starts_with("rule[0].drop_phantoms: ") && error.contains(cause), "{error}");
    }
}
