use serde_json::{Value as Json, json};
use setwise::lifecycle::{Call, Outcome};

use crate::support::{Exchange, expect, unknown};

fn stable(collection: &str) -> Json {
    json!([{"path": collection, "key": "name"}, {"path": format!("{collection}.id"), "stable": true}])
}

#[test]
fn a_key_may_hold_a_default_that_only_the_plan_has() {
    let plan = Exchange {
        rules: json!([{"path": "list", "key": ["name", "note"]}, {"path": "list.id", "stable": true}]),
        prior: json!({"list": [{"name": "a", "note": "tcp", "id": "1"}]}),
        config: json!({"list": [{"name": "new"}, {"name": "a"}]}),
        answer: json!({"list": [{"name": "new", "note": "tcp", "id": "1"}, {"name": "a", "note": "tcp"}]}),
        legacy: true,
        ..Exchange::default()
    };
    let wanted = json!({"list": [{"name": "new", "note": "tcp", "id": unknown()}, {"name": "a", "note": "tcp", "id": "1"}]});
    expect(&plan.after(Call::Plan).state, wanted);
}

/// What SDKv2 plans when `b`'s port is edited.
fn one_edit(rules: Json, port: Json) -> Exchange {
    Exchange {
        rules,
        prior: json!({"set": [{"name": "a", "note": "", "id": "1"}, {"name": "b", "note": "", "port": 1, "id": "2"}]}),
        config: json!({"set": [{"name": "a"}, {"name": "b", "port": port}]}),
        answer: json!({"set": [{"name": "a", "id": unknown()}, {"name": "b", "port": port, "id": unknown()}]}),
        legacy: true,
        ..Exchange::default()
    }
}

#[test]
fn unedited_elements_are_put_back() {
    let wanted = json!({"set": [{"name": "a", "note": "", "id": "1"}, {"name": "b", "port": 2, "id": "2"}]});
    for first in [json!({"path": "set", "key": "name"}), json!({"zero": "same"})] {
        let plan = one_edit(json!([first, {"path": "set.id", "stable": true}]), json!(2));
        expect(&plan.after(Call::Plan).state, wanted.clone());
    }
}

#[test]
fn nothing_is_put_back_unasked() {
    let id = json!({"path": "set.id", "stable": true});
    let distinct = json!([{"path": "set", "key": "name"}, {"path": "set.note", "zero": "distinct"}, id]);
    let framework = Exchange { legacy: false, ..one_edit(stable("set"), json!(2)) };
    for plan in [one_edit(json!([id]), json!(2)), one_edit(distinct, json!(2)), framework] {
        let wanted = json!({"set": [{"name": "a", "id": "1"}, {"name": "b", "port": 2, "id": "2"}]});
        expect(&plan.after(Call::Plan).state, wanted);
    }
    // The ids may change, for all that the rule says.
    assert_eq!(
        one_edit(json!([{"path": "set", "key": "name"}]), json!(2)).after(Call::Plan),
        Outcome::default()
    );
}

#[test]
fn an_element_that_may_be_put_back_at_apply_promises_no_null() {
    let wanted = json!({"set": [
        {"name": "a", "note": "", "id": "1"},
        {"name": "b", "note": unknown(), "port": unknown(), "id": "2"},
    ]});
    expect(&one_edit(stable("set"), unknown()).after(Call::Plan).state, wanted);
}

#[test]
fn an_empty_plan_stays_empty() {
    let prior = json!({"list": [{"name": "a", "id": "2"}, {"name": "a", "id": "1"}]});
    let config = json!({"list": [{"name": "a"}, {"name": "a"}]});
    let plan =
        Exchange { rules: stable("list"), answer: prior.clone(), prior, config, ..Exchange::default() };
    assert_eq!(plan.after(Call::Plan), Outcome::default());
}

#[test]
fn writing_the_apis_spelling_is_no_edit() {
    let prior =
        json!({"label": "north", "hosts": ["a", "b"], "token": "t", "set": [{"name": "web", "id": "1"}]});
    let config = json!({"label": "NORTH", "hosts": ["b", "a"], "set": [{"name": "WEB"}]});
    let plan = Exchange {
        rules: json!([
            {"path": "label", "compare": "ignore-case"},
            {"path": "set.name", "compare": "ignore-case"},
            {"path": "hosts", "ordered": false},
        ]),
        prior: prior.clone(),
        planned: json!({"label": "NORTH", "hosts": ["b", "a"], "token": "t", "set": [{"name": "WEB"}]}),
        config,
        ..Exchange::default()
    };
    let outcome = plan.before(Call::Plan);
    expect(&outcome.config, json!({"label": "north", "hosts": ["a", "b"], "set": [{"name": "web"}]}));
    expect(&outcome.planned, prior);
    assert_eq!(plan.before(Call::Apply).config, outcome.config);
}

#[test]
fn other_edits_reach_the_provider_as_written() {
    let rules = json!([{"zero": "same"}, {"path": "label", "compare": "ignore-case"}, {"path": "list.name", "compare": "ignore-case"}]);
    let cases = [
        ("another value", json!({"label": "north"}), json!({"label": "south"})),
        ("a zero for a null", json!({}), json!({"label": "", "size": 0})),
        ("an attribute without a spelling", json!({"hosts": ["a"]}), json!({"hosts": ["A"]})),
        (
            "a moved element",
            json!({"list": [{"name": "a"}]}),
            json!({"list": [{"name": "b"}, {"name": "A"}]}),
        ),
    ];
    for (name, prior, config) in cases {
        let plan =
            Exchange { rules: rules.clone(), prior, planned: config.clone(), config, ..Exchange::default() };
        assert_eq!(plan.before(Call::Plan), Outcome::default(), "{name}");
    }
}

fn ignoring_ports(collection: &str, config: Json, private: &'static str) -> Outcome {
    let rules = json!([{"path": collection, "key": "name"}, {"path": format!("{collection}.port"), "ignore_changes": true}]);
    let (prior, config) =
        (json!({collection: [{"name": "a", "port": 9, "id": "1"}]}), json!({collection: config}));
    Exchange { rules, prior, planned: config.clone(), config, private, ..Exchange::default() }
        .before(Call::Plan)
}

#[test]
fn an_ignored_change_does_not_reach_the_provider() {
    let outcome = ignoring_ports("set", json!([{"name": "a", "port": 1}, {"name": "new", "port": 2}]), "");
    expect(&outcome.config, json!({"set": [{"name": "a", "port": 9}, {"name": "new", "port": 2}]}));
    expect(
        &outcome.planned,
        json!({"set": [{"name": "a", "port": 9, "id": "1"}, {"name": "new", "port": 2}]}),
    );
    assert_eq!(outcome.warnings, []);
}

#[test]
fn only_sdkv2_may_ignore_a_change_in_a_moved_element() {
    let moved = json!([{"name": "new", "port": 2}, {"name": "a", "port": 1}]);
    for private in ["null", r#"{"schema_version":"1"}"#] {
        let outcome = ignoring_ports("list", moved.clone(), private);
        expect(&outcome.config, json!({"list": [{"name": "new", "port": 2}, {"name": "a", "port": 9}]}));
    }
    let outcome = ignoring_ports("list", moved, "");
    assert!(outcome.changes_nothing());
    assert!(
        outcome.warnings[0].detail.starts_with("In acme_thing, `list.port`: `ignore_changes` was skipped")
    );
}
