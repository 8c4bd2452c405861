use serde_json::{Value as Json, json};
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Next, Outcome, Request};

use crate::support::{Case, Changes, block, expect, rules, wire};

#[test]
fn the_providers_zeros_and_nulls_stay_without_a_zero_rule() {
    let zeros = json!({"label": "", "size": 0, "tags": {}, "set": [{"name": "a", "note": ""}]});
    let nulls = json!({"set": [{"name": "a"}]});
    let rules = json!([{"path": "label", "compare": "ignore-case"}, {"path": "set", "key": "name"}]);
    for (prior, answer) in [(nulls.clone(), zeros.clone()), (zeros, nulls)] {
        let read = Case { rules: rules.clone(), prior, answer, ..Case::default() };
        assert_eq!(read.run(Call::Read), Changes::default());
    }
}

#[test]
fn a_zero_rule_holds_at_its_path_alone() {
    let read = Case {
        rules: json!([{"path": "set", "key": "name"}, {"path": "set.note", "zero": "same"}, {"path": "token", "local": true}]),
        prior: json!({"set": [{"name": "a"}]}),
        answer: json!({"size": 0, "set": [{"name": "a", "note": "", "port": 0}]}),
        ..Case::default()
    };
    expect(&read.run(Call::Read).state, json!({"size": 0, "set": [{"name": "a", "port": 0}]}));
    assert_eq!(read.outcome(Call::Read).fired(|_| false), [1]);
}

#[test]
fn elements_that_differ_in_zeros_alone_still_pair() {
    let read = Case {
        rules: json!([{"path": "set.note", "local": true}]),
        prior: json!({"set": [{"name": "a", "note": "of a"}, {"name": "b", "note": "of b"}]}),
        answer: json!({"set": [{"name": "b", "port": 0}, {"name": "a", "port": 0}]}),
        ..Case::default()
    };
    let wanted =
        json!({"set": [{"name": "a", "note": "of a", "port": 0}, {"name": "b", "note": "of b", "port": 0}]});
    expect(&read.run(Call::Read).state, wanted);
}

#[test]
fn an_imported_state_keeps_what_it_has_and_no_null() {
    let read = Case {
        rules: json!([{"zero": "same"}, {"path": "label", "local": true}]),
        prior: json!({"label": "moved along"}),
        answer: json!({"size": 0}),
        imported: Some(json!({"label": "moved along"})),
        ..Case::default()
    };
    expect(&read.run(Call::Read).state, json!({"label": "moved along", "size": 0}));
}

#[test]
fn an_import_is_known_by_its_content_and_used_up() {
    let lifecycle = Lifecycle::new(block(), "acme_thing", &rules(json!([{"zero": "same"}]))).unwrap();
    lifecycle.note_import(Encoded::json(br#"{"label": "a"}"#));
    let is_filled = |prior: Json| {
        let (mut request, prior) = (Request::new(Call::Read), wire(&prior));
        request.prior = Encoded::msgpack(&prior);
        answered(&lifecycle, &request, &Answer::new(Encoded::json(br#"{"size": 0}"#))).state.is_none()
    };
    assert!(!is_filled(json!({"label": "b"})));
    assert!(is_filled(json!({"label": "a", "list": []})));
    assert!(!is_filled(json!({"label": "a"})));
}

fn answered(lifecycle: &Lifecycle, request: &Request<'_>, answer: &Answer<'_>) -> Outcome {
    let Next::Send(exchange) = lifecycle.begin(request) else { panic!("the provider was not asked") };
    let Next::Done(outcome) = exchange.resume(answer) else { panic!("the provider was asked twice") };
    assert_eq!(outcome.answer, Some(0));
    outcome
}

#[test]
fn errors_and_deferrals_are_left_alone_and_bad_bytes_only_warn() {
    let lifecycle = Lifecycle::new(block(), "acme_thing", &rules(json!([{"zero": "same"}]))).unwrap();
    let mut request = Request::new(Call::Read);
    request.prior = Encoded::json(b"{}");
    let sound = Answer::new(Encoded::json(br#"{"size": 0}"#));
    assert!(answered(&lifecycle, &request, &sound).state.is_some());
    let [mut failed, mut deferred] = [sound; 2];
    (failed.failed, deferred.deferred) = (true, true);
    for answer in [failed, deferred, Answer::new(Encoded::json(b"null")), Answer::default()] {
        let outcome = answered(&lifecycle, &request, &answer);
        assert_eq!((outcome.state, outcome.warnings), (None, vec![]), "{answer:?}");
    }

    let bad = Encoded::json(br#"{"tags": {"SECRET": []}}"#);
    let mut bad_request = request;
    bad_request.prior = bad;
    for outcome in
        [answered(&lifecycle, &request, &Answer::new(bad)), answered(&lifecycle, &bad_request, &sound)]
    {
        assert_eq!(outcome.state, None);
        assert_eq!(
            outcome.warnings[0].detail,
            "setwise could not process this acme_thing (value error), and kept the provider's answer as it was."
        );
    }
}

#[test]
fn a_call_that_no_rule_can_act_on_needs_no_engine() {
    let cases = [
        (json!([]), [false; 4]),
        (json!([{"path": "set.id", "stable": true}]), [false, false, true, true]),
        (json!([{"path": "label", "local": true}]), [false, true, true, true]),
        (json!([{"path": "set", "independent": true}]), [true, false, true, true]),
    ];
    for (file, wanted) in cases {
        let lifecycle = Lifecycle::new(block(), "acme_thing", &rules(file.clone())).unwrap();
        let calls = [Call::Validate, Call::Read, Call::Plan, Call::Apply];
        assert_eq!(calls.map(|call| lifecycle.handles(call)), wanted, "{file}");
    }
}
