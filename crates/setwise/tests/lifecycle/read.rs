use serde_json::json;
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Outcome, Request};

use crate::support::{Exchange, block, expect, rules, wire};

#[test]
fn the_providers_zeros_and_nulls_stay_without_a_zero_rule() {
    let zeros = json!({"label": "", "size": 0, "tags": {}, "set": [{"name": "a", "note": ""}]});
    let nulls = json!({"set": [{"name": "a"}]});
    let rules = json!([{"path": "label", "compare": "ignore-case"}, {"path": "set", "key": "name"}]);
    for (prior, answer) in [(nulls.clone(), zeros.clone()), (zeros, nulls)] {
        let read = Exchange { rules: rules.clone(), prior, answer, ..Exchange::default() };
        assert_eq!(read.after(Call::Read), Outcome::default());
    }
}

#[test]
fn a_zero_rule_holds_at_its_path_alone() {
    let read = Exchange {
        rules: json!([{"path": "set", "key": "name"}, {"path": "set.note", "zero": "same"}, {"path": "token", "local": true}]),
        prior: json!({"set": [{"name": "a"}]}),
        answer: json!({"size": 0, "set": [{"name": "a", "note": "", "port": 0}]}),
        ..Exchange::default()
    };
    expect(&read.after(Call::Read).state, json!({"size": 0, "set": [{"name": "a", "port": 0}]}));
    assert_eq!(read.fired(Call::Read), [1]);
}

#[test]
fn elements_that_differ_in_zeros_alone_still_pair() {
    let read = Exchange {
        rules: json!([{"path": "set.note", "local": true}]),
        prior: json!({"set": [{"name": "a", "note": "of a"}, {"name": "b", "note": "of b"}]}),
        answer: json!({"set": [{"name": "b", "port": 0}, {"name": "a", "port": 0}]}),
        ..Exchange::default()
    };
    let wanted =
        json!({"set": [{"name": "a", "note": "of a", "port": 0}, {"name": "b", "note": "of b", "port": 0}]});
    expect(&read.after(Call::Read).state, wanted);
}

#[test]
fn a_stub_keeps_what_it_has_and_no_null() {
    let read = Exchange {
        rules: json!([{"zero": "same"}, {"path": "label", "local": true}]),
        prior: json!({"label": "moved along"}),
        answer: json!({"size": 0}),
        stub: true,
        ..Exchange::default()
    };
    expect(&read.after(Call::Read).state, json!({"label": "moved along", "size": 0}));
}

#[test]
fn a_mark_survives_terraforms_encoding() {
    let lifecycle = Lifecycle::new(block(), "acme_thing", &rules(json!([{"zero": "distinct"}]))).unwrap();
    let mark = |state| lifecycle.mark(Encoded::msgpack(&wire(&state)));
    assert_eq!(lifecycle.mark(Encoded::json(br#"{"label": "a"}"#)), mark(json!({"label": "a", "list": []})));
    assert_ne!(mark(json!({"token": "a"})), mark(json!({"token": "b"})));
    assert_eq!(mark(json!(null)), None);
}

#[test]
fn errors_and_deferrals_are_left_alone_and_bad_bytes_only_warn() {
    let lifecycle = Lifecycle::new(block(), "acme_thing", &rules(json!([{"zero": "same"}]))).unwrap();
    let mut request = Request::new(Call::Read);
    request.prior = Encoded::json(b"{}");
    let sound = Answer::new(Encoded::json(br#"{"size": 0}"#));
    assert!(!lifecycle.after(&request, &sound).changes_nothing());
    let [mut failed, mut deferred] = [sound; 2];
    (failed.failed, deferred.deferred) = (true, true);
    for answer in [failed, deferred, Answer::new(Encoded::json(b"null")), Answer::default()] {
        assert_eq!(lifecycle.after(&request, &answer), Outcome::default(), "{answer:?}");
    }

    let outcome = lifecycle.after(&request, &Answer::new(Encoded::json(br#"{"tags": {"SECRET": []}}"#)));
    assert!(outcome.changes_nothing());
    assert_eq!(
        outcome.warnings[0].detail,
        "setwise could not process this acme_thing (value error), and kept the provider's answer as it was."
    );
}
