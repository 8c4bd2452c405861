use serde_json::{Value as Json, json};
use setwise::Schema;
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Next, Request};

use crate::support::{Case, Changes, expect, rules, unknown};

fn stable(collection: &str) -> Json {
    json!([{"path": collection, "key": "name"}, {"path": format!("{collection}.id"), "stable": true}])
}

#[test]
fn a_key_may_hold_a_default_that_only_the_plan_has() {
    let plan = Case {
        rules: json!([{"path": "list", "key": ["name", "note"]}, {"path": "list.id", "stable": true}]),
        prior: json!({"list": [{"name": "a", "note": "tcp", "id": "1"}]}),
        config: json!({"list": [{"name": "new"}, {"name": "a"}]}),
        answer: json!({"list": [{"name": "new", "note": "tcp", "id": "1"}, {"name": "a", "note": "tcp"}]}),
        legacy: true,
        ..Case::default()
    };
    let wanted = json!({"list": [{"name": "new", "note": "tcp", "id": unknown()}, {"name": "a", "note": "tcp", "id": "1"}]});
    expect(&plan.run(Call::Plan).state, wanted);
}

/// What SDKv2 plans when `b`'s port is edited.
fn one_edit(rules: Json, port: Json) -> Case {
    Case {
        rules,
        prior: json!({"set": [{"name": "a", "note": "", "id": "1"}, {"name": "b", "note": "", "port": 1, "id": "2"}]}),
        config: json!({"set": [{"name": "a"}, {"name": "b", "port": port}]}),
        answer: json!({"set": [{"name": "a", "id": unknown()}, {"name": "b", "port": port, "id": unknown()}]}),
        legacy: true,
        ..Case::default()
    }
}

#[test]
fn unedited_elements_are_put_back() {
    let wanted = json!({"set": [{"name": "a", "note": "", "id": "1"}, {"name": "b", "port": 2, "id": "2"}]});
    for first in [json!({"path": "set", "key": "name"}), json!({"zero": "same"})] {
        let plan = one_edit(json!([first, {"path": "set.id", "stable": true}]), json!(2));
        expect(&plan.run(Call::Plan).state, wanted.clone());
    }
}

#[test]
fn nothing_is_put_back_unasked() {
    let id = json!({"path": "set.id", "stable": true});
    let distinct = json!([{"path": "set", "key": "name"}, {"path": "set.note", "zero": "distinct"}, id]);
    let framework = Case { legacy: false, ..one_edit(stable("set"), json!(2)) };
    for plan in [one_edit(json!([id]), json!(2)), one_edit(distinct, json!(2)), framework] {
        let wanted = json!({"set": [{"name": "a", "id": "1"}, {"name": "b", "port": 2, "id": "2"}]});
        expect(&plan.run(Call::Plan).state, wanted);
    }
    // The ids may change, for all that the rule says.
    assert_eq!(
        one_edit(json!([{"path": "set", "key": "name"}]), json!(2)).run(Call::Plan),
        Changes::default()
    );
}

#[test]
fn an_element_that_may_be_put_back_at_apply_promises_no_null() {
    let wanted = json!({"set": [
        {"name": "a", "note": "", "id": "1"},
        {"name": "b", "note": unknown(), "port": unknown(), "id": "2"},
    ]});
    expect(&one_edit(stable("set"), unknown()).run(Call::Plan).state, wanted);
}

#[test]
fn an_empty_plan_stays_empty() {
    let prior = json!({"list": [{"name": "a", "id": "2"}, {"name": "a", "id": "1"}]});
    let config = json!({"list": [{"name": "a"}, {"name": "a"}]});
    let plan = Case { rules: stable("list"), answer: prior.clone(), prior, config, ..Case::default() };
    assert_eq!(plan.run(Call::Plan), Changes::default());
}

#[test]
fn the_apis_spelling_of_a_string_is_kept_out_of_the_plan() {
    let plan = Case {
        rules: json!([{"path": "label", "compare": "ignore-case"}, {"path": "list.name", "compare": "ignore-case"}]),
        prior: json!({"label": "north", "size": 1, "list": [{"name": "web", "id": "1"}]}),
        config: json!({"label": "NORTH", "size": 2, "list": [{"name": "WEB"}]}),
        ..Case::default()
    };
    let changes = plan.run(Call::Plan);
    expect(&changes.config, json!({"label": "north", "size": 2, "list": [{"name": "web"}]}));
    expect(&changes.planned, json!({"label": "north", "size": 2, "list": [{"name": "web", "id": "1"}]}));
    assert_eq!(plan.run(Call::Apply).config, changes.config);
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
        let plan = Case { rules: rules.clone(), prior, planned: config.clone(), config, ..Case::default() };
        assert_eq!(plan.run(Call::Plan), Changes::default(), "{name}");
    }
}

fn ignoring_ports(collection: &str, config: Json, private: &'static str) -> Changes {
    let rules = json!([{"path": collection, "key": "name"}, {"path": format!("{collection}.port"), "ignore_changes": true}]);
    let (prior, config) =
        (json!({collection: [{"name": "a", "port": 9, "id": "1"}]}), json!({collection: config}));
    Case { rules, prior, planned: config.clone(), config, private, ..Case::default() }.run(Call::Plan)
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
    assert_eq!((&outcome.config, &outcome.planned), (&None, &None));
    assert!(
        outcome.warnings[0].detail.starts_with("In acme_thing, `list.port`: `ignore_changes` was skipped")
    );
}

#[test]
fn sdkv2s_zero_for_an_unset_default_in_a_set_is_planned_null() {
    let create = Case {
        rules: json!([{"path": "set.port", "implied": 80}]),
        config: json!({"set": [{"name": "unset"}, {"name": "zero", "port": 0}]}),
        answer: json!({"set": [{"name": "zero", "port": 0, "note": ""}, {"name": "unset", "port": 0, "note": ""}]}),
        legacy: true,
        ..Case::default()
    };
    let wanted = json!({"set": [{"name": "zero", "port": 0, "note": ""}, {"name": "unset", "note": ""}]});
    expect(&create.run(Call::Plan).state, wanted);
}

#[test]
fn a_zero_that_an_empty_final_plan_would_turn_into_a_rules_null_is_unknown() {
    let plan = Case {
        rules: json!([{"path": "set.port", "local": true}]),
        prior: json!({"label": "x", "set": [{"name": "a"}]}),
        config: json!({"label": unknown(), "set": [{"name": "a"}]}),
        answer: json!({"label": unknown(), "set": [{"name": "a", "port": 0}]}),
        legacy: true,
        ..Case::default()
    };
    let wanted = json!({"label": unknown(), "set": [{"name": "a", "port": unknown()}]});
    expect(&plan.run(Call::Plan).state, wanted);
}

#[test]
fn a_configured_zero_is_not_taken_for_the_unset_value_of_a_lookalike() {
    let element = json!({"attributes": {
        "port": {"type": "number", "optional": true},
        "host": {"type": "string", "optional": true, "computed": true},
        "zone": {"type": "string", "optional": true, "computed": true},
    }});
    let block = json!({"block_types": {"set": {"nesting_mode": "set", "block": element}}}).to_string();
    let schema = Schema::from_json(&block).unwrap();
    let rules = rules(json!([{"zero": "same"}, {"path": "set.zone", "stable": true}]));
    let lifecycle = Lifecycle::new(&block, "acme_thing", &rules).unwrap();
    for (own, other) in [(json!(null), json!(0)), (json!(0), json!(null)), (json!(1), json!(1))] {
        let set = |unset: Json| json!({"set": [{"host": unset, "port": own, "zone": ""}, {"host": unset, "port": other, "zone": unset}]});
        let [prior, config, planned] = [json!({"set": []}), set(json!(null)), set(unknown())]
            .map(|value| schema.read_json(value.to_string()).unwrap().to_msgpack().unwrap());
        let mut request = Request::new(Call::Plan);
        [request.prior, request.config, request.planned] =
            [&prior, &config, &config].map(|bytes| Encoded::msgpack(bytes));
        let mut next = lifecycle.begin(&request);
        let outcome = loop {
            match next {
                Next::Send(exchange) => next = exchange.resume(&Answer::new(Encoded::msgpack(&planned))),
                Next::Done(outcome) => break outcome,
            }
        };
        assert_eq!((outcome.error, outcome.state), (None, None), "ports {own} and {other}");
    }
}
